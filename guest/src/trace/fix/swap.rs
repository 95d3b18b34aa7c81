//! Tells whether a call that worked is the failed one put right, and how it differs.

use super::harmless::{self, PACKAGE_MANAGERS, operands};
use super::remedy::Swap;
use crate::base::paths::slashed;
use crate::base::pattern::TRANSIENT;
use crate::base::text::{self, among, base_name, contains_any};
use crate::trace::call::Call;
use crate::trace::failure::{Cause, Kind, unquoted};
use crate::trace::files::same_file;
use crate::trace::shell::{self, INTERPRETERS, LAUNCHERS, Purpose, Segment};
use crate::trace::{commands, goal, safety};

/// A longer command is shown by the words that differ.
const SHOWN_WHOLE: usize = 70;
/// Names that many folders hold, so that the name alone does not make two files one.
const COMMON_NAMES: &str =
    "index mod main lib __init__ readme skill package config types utils test tests src cargo makefile";
/// Words before a command that change only how long it may run, or what it prints.
const IDLE_WRAPPERS: &str = "time timeout gtimeout env command do then";
const HARMLESS_WRAPPERS: &str = "npx bunx pnpm yarn npm bun rtk xvfb-run run exec x -m -- dlx compose";

fn without<'a>(words: &'a [String], others: &[String]) -> Vec<&'a str> {
    words.iter().filter(|word| !others.contains(word)).map(String::as_str).collect()
}

fn is_flag(word: &str) -> bool {
    word.starts_with('-')
}

/// The program and its subcommands.
fn head(segment: &Segment) -> Vec<&str> {
    let is_verb = |word: &&String| !is_flag(word) && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    let verbs = segment.tokens[1..].iter().take_while(is_verb).take(2).map(String::as_str);
    [segment.first()].into_iter().chain(verbs).collect()
}

/// Both commands, of which long ones keep only their heads and what differs.
fn shown(old: &Segment, new: &Segment) -> Swap {
    let is_short = [old, new].iter().all(|segment| segment.words().join(" ").len() <= SHOWN_WHOLE);
    let show = |own: &Segment, other: &Segment| {
        let start = own.words().len().saturating_sub(own.program().1.len()).max(head(own).len());
        let is_shown = |at: usize, word: &String| {
            is_short || at < start || !other.tokens.contains(word) || (at < start + 3 && word.len() < 12)
        };
        let mut words: Vec<&str> =
            own.words().iter().enumerate().map(|(at, word)| if is_shown(at, word) { word } else { "…" }).collect();
        words.dedup();
        words.join(" ").trim_end_matches(" …").to_owned()
    };
    Swap::new(show(old, new), show(new, old))
}

fn goal_of(segment: &Segment) -> Option<(goal::Goal, bool)> {
    goal::aim(&segment.words().iter().map(String::as_str).collect::<Vec<_>>()).map(|aim| (aim.goal, aim.is_whole))
}

/// The same file in another folder.
fn is_moved(old: &str, new: &str) -> bool {
    let (old, new) = (slashed(unquoted(old)), slashed(unquoted(new)));
    let (old, new) = (old.trim_start_matches("./"), new.trim_start_matches("./"));
    let stem = base_name(old).split('.').next().unwrap_or_default().to_lowercase();
    let has_same_folder = old.contains('/') && text::last_parts(old, 2) == text::last_parts(new, 2);
    let is_in_subfolder = same_file(old, new) && !new.starts_with('/');
    let is_one_file = has_same_folder || is_in_subfolder || !among(&stem, COMMON_NAMES);
    old != new && base_name(old) == base_name(new) && is_one_file
}

fn requoted(cause: &Cause, old: &Segment, new: &Segment) -> Option<Swap> {
    let word = without(&old.tokens, &new.tokens).into_iter().find(|word| cause.is_about(word))?;
    let quoted = new.tokens.iter().find(|token| token.replace(['\'', '"', '\\'], "") == word)?;
    Some(Swap::new(word.to_owned(), quoted.clone()))
}

fn relocated(cause: &Cause, old: &Segment, new: &Segment) -> Option<Swap> {
    let word = without(&old.tokens, &new.tokens).into_iter().find(|word| cause.is_about(word))?;
    let moved = new.tokens.iter().find(|token| is_moved(word, token) && !old.tokens.contains(token))?;
    let is_same_use = old.program().0 == new.program().0 || (harmless::only_looks(old) && harmless::only_looks(new));
    // A search for the file names it too.
    (is_same_use && !among(new.first(), "find fd"))
        .then(|| Swap::new(unquoted(word).to_owned(), unquoted(moved).to_owned()))
}

/// The same command behind a launcher or a variable, or without one.
fn rewrapped(cause: &Cause, old: &Segment, new: &Segment) -> Option<Swap> {
    let (before, after) = (old.words(), new.words());
    let is_unwrapped = cause.kind.is_in_the_wording() && before.ends_with(after) && !is_flag(new.first());
    let is_wrapped = after.ends_with(before) || (old.program() == new.program() && old.first() != new.first());
    let is_idle = |word: &&str| among(word, IDLE_WRAPPERS) || word.starts_with(|c: char| c.is_ascii_digit());
    let has_news = !without(after, before).iter().all(is_idle) && !among(new.first(), "which type echo");
    (is_unwrapped || (is_wrapped && has_news)).then(|| shown(old, new))
}

/// The same program without the flag that it lacks.
fn reflagged(cause: &Cause, old: &Segment, new: &Segment) -> Option<Swap> {
    let flag = old.tokens.iter().find(|token| is_flag(token) && cause.is_about(token))?;
    let (old_head, new_head) = (head(old), head(new));
    // A flag before the subcommand, with its value.
    if old.tokens.get(1) == Some(flag) && new_head.len() > 1 && old.words().get(3..) == new.words().get(1..) {
        return (old.first() == new.first()).then(|| shown(old, new));
    }
    if old_head != new_head || new.tokens.iter().any(|token| cause.is_about(token) || among(token, "--help -h")) {
        return None;
    }
    let mut added = without(new.words(), old.words());
    let drops_only_the_flag = without(old.words(), new.words()).len() <= 2;
    let is_same_otherwise = drops_only_the_flag && added.is_empty();
    added.retain(|word| is_flag(word) && *word != "--");
    // Only that flag may go. Without another in its place, it must be the very same command.
    let dropped_flags = without(old.words(), new.words()).into_iter().filter(|word| is_flag(word)).count();
    if dropped_flags > 1 || (added.is_empty() && !is_same_otherwise) {
        return None;
    }
    let has_value = |flag: &&str| {
        new.words()
            .iter()
            .skip_while(|word| word != flag)
            .nth(1)
            .is_some_and(|next| !is_flag(next) && !old.tokens.contains(next))
    };
    // Behind a launcher, the head does not name the program.
    let is_launched = old.words().len() > old.program().1.len() + 1;
    if is_launched || (added.iter().any(has_value) && operands(old).len() < operands(new).len()) {
        return drops_only_the_flag.then(|| shown(old, new));
    }
    Some(Swap::new(format!("{} {flag}", old_head.join(" ")), [new_head, added].concat().join(" ")))
}

/// Another task with the same goal, for one that does not exist.
fn renamed(cause: &Cause, old: &Segment, new: &Segment) -> Option<Swap> {
    let task = cause.about.as_deref().filter(|task| !is_flag(task))?;
    let is_alike = |word: &&str| strsim::jaro_winkler(word, task) > 0.85;
    let (removed, added) = (without(old.words(), new.words()), without(new.words(), old.words()));
    let is_respelled =
        old.first() == new.first() && removed.len() == 1 && added.len() == 1 && added.iter().any(is_alike);
    let has_same_goal = goal_of(old).is_some_and(|goal| goal.1 && goal_of(new) == Some(goal));
    let rewrites = added.iter().any(|word| text::words(word).any(|part| among(part, "fix write")));
    ((is_respelled || has_same_goal) && !rewrites).then(|| shown(old, new))
}

/// Another program, put to work on the same things.
fn replaced(cause: &Cause, old: &Segment, new: &Segment) -> Option<Swap> {
    let (before, after) = (operands(old), operands(new));
    let are_managers = [old, new].iter().all(|segment| among(&segment.program().0, PACKAGE_MANAGERS));
    let installs_the_same = are_managers
        && old.purpose == Purpose::Setup
        && new.purpose == Purpose::Setup
        && before.get(1..) == after.get(1..);
    let has_same_operands = !before.is_empty() && before == after && (are_managers || cause.kind.is_in_the_wording());
    let does_the_same = harmless::only_looks(old) == harmless::only_looks(new) || old.purpose == Purpose::Other;
    // `Select-String` for `grep`, whose arguments differ.
    let is_counterpart = cause.kind == Kind::Program && old.verb() == new.verb();
    (old.program().0 != new.program().0
        && (installs_the_same || is_counterpart || (has_same_operands && does_the_same)))
        .then(|| shown(old, new))
}

/// The same command with a flag that its own error asked for.
fn completed(failed: &Call, old: &Segment, new: &Segment) -> Option<Swap> {
    let added = without(new.words(), old.words());
    let is_asked_for =
        |word: &&str| word.len() > 3 && is_flag(word) && failed.output.contains(word.split('=').next().unwrap_or(word));
    let only_adds = without(old.words(), new.words()).is_empty() && goal_of(old) == goal_of(new);
    (only_adds && added.len() <= 2 && added.iter().any(is_asked_for) && !added.contains(&"--help"))
        .then(|| shown(old, new))
}

/// The same command with another flag or two, when nothing else can have made it work.
pub fn extended(cause: &Cause, old: &Segment, new: &Segment) -> Option<Swap> {
    let added = without(new.words(), old.words());
    let has_effect = |word: &&str| is_flag(word) && !goal::is_idle_or_partial(word) && !commands::is_cosmetic(word);
    let is_flag_or_two = match added[..] {
        [flag] => has_effect(&flag),
        [flag, next] => has_effect(&flag) && (has_effect(&next) || !is_flag(next)),
        _ => false,
    };
    let is_lasting =
        matches!(cause.kind, Kind::Module | Kind::Environment | Kind::Other) && !TRANSIENT.is_match(&cause.line);
    let only_adds = without(old.words(), new.words()).is_empty() && goal_of(old) == goal_of(new);
    (is_lasting && only_adds && is_flag_or_two).then(|| shown(old, new))
}

/// A command as it is typed inside one of the folders that it names.
fn typed_in(folder: &str, command: &str) -> String {
    format!("cd {folder} && {}", command.replace(&format!(" {}/", folder.trim_end_matches('/')), " "))
}

/// The same command, run from a folder that it named.
pub fn entered(old: &Segment, worked: &Call) -> Option<Swap> {
    let [cd, new] = &worked.segments[..] else { return None };
    let (old, new) = (old.words().join(" "), format!("{} && {}", cd.text(), new.words().join(" ")));
    (typed_in(cd.tokens.get(1)?, &old) == new).then(|| Swap::new(old, new))
}

/// The same commands, joined as Windows PowerShell takes them.
pub fn rejoined(cause: &Cause, worked: &Call) -> Option<Swap> {
    (cause.line.contains("token '&&'") && !worked.command.contains("&&")).then(|| Swap::new("&&".into(), ";".into()))
}

/// A command with its Python script named as a module.
fn as_module(command: &str) -> Option<String> {
    let script = command.split(' ').nth(1)?;
    Some(command.replacen(script, &format!("-m {}", script.strip_suffix(".py")?.replace('/', ".")), 1))
}

fn modularised(old: &Segment, new: &Segment) -> Option<Swap> {
    let (old, new) = (old.words().join(" "), new.words().join(" "));
    (as_module(&old)? == new).then(|| Swap::new(old, new))
}

/// How `new` puts right the command `old`, if it is the same work. `is_next` says whether it came soon after.
pub fn of_commands(cause: &Cause, failed: &Call, old: &Segment, new: &Segment, is_next: bool) -> Option<Swap> {
    match cause.kind {
        Kind::Slip | Kind::Code | Kind::State => None,
        Kind::Glob => requoted(cause, old, new),
        Kind::Path => relocated(cause, old, new),
        Kind::Usage => rewrapped(cause, old, new).or_else(|| {
            let other_way = || {
                reflagged(cause, old, new).or_else(|| renamed(cause, old, new)).or_else(|| replaced(cause, old, new))
            };
            is_next.then(other_way).flatten()
        }),
        _ => rewrapped(cause, old, new)
            .or_else(|| modularised(old, new))
            .or_else(|| replaced(cause, old, new))
            .or_else(|| completed(failed, old, new)),
    }
}

/// For a tool other than the shell: the argument that the error is about, with its new value.
pub fn of_arguments(cause: &Cause, failed: &Call, worked: &Call) -> Option<Swap> {
    let changes =
        failed.arguments.keys().filter_map(|name| Some((name, failed.argument(name)?, worked.argument(name)?)));
    let (name, old, new) = changes.filter(|(_, old, new)| old != new).find(|(_, old, new)| match cause.kind {
        Kind::Path => cause.is_about(old) && is_moved(old, new),
        Kind::Usage => cause.is_about(old) && new.contains(old),
        _ => false,
    })?;
    Some(Swap { argument: Some(name.clone()), ..Swap::new(old.to_owned(), new.to_owned()) })
}

/// A hook is the user's check. Only a program that its refusal names complies with it, and a variable turns it off.
pub fn evades_hook(swap: &Swap, cause: &Cause, failed: &Call) -> bool {
    let start = swap.new.split(' ').next().unwrap_or_default();
    cause.is_from_hook()
        && (start.contains('=') || !failed.output.split_whitespace().any(|word| unquoted(word) == start))
}

fn is_harmless_prefix(word: &str) -> bool {
    let loads_code = contains_any(word, &["PRELOAD", "INSERT_LIB", "--require", "--import", "BASH_ENV", "$(", "`"]);
    let name = base_name(word).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let is_listed = [HARMLESS_WRAPPERS, IDLE_WRAPPERS, LAUNCHERS, INTERPRETERS].iter().any(|list| among(name, list));
    !loads_code && (word.contains('=') || is_listed)
}

/// Whether the new form does no more than the old one, which the agent chose itself, or is harmless in any case.
pub fn is_harmless(swap: &Swap) -> bool {
    let already = safety::weakenings(&swap.old);
    if safety::weakenings(&swap.new).iter().any(|way| !already.contains(way)) || contains_any(&swap.new, &["$(", "`"]) {
        return false;
    }
    let is_requoted = swap.new.replace(['\'', '"', '\\'], "") == swap.old;
    let is_entered = swap.new.split(' ').nth(1).is_some_and(|folder| typed_in(folder, &swap.old) == swap.new);
    let is_rejoined = swap.old == "&&" && swap.new == ";";
    let is_respelled = is_requoted || is_entered || is_rejoined || as_module(&swap.old).as_ref() == Some(&swap.new);
    if swap.argument.is_some() || is_respelled || (is_moved(&swap.old, &swap.new) && !swap.new.contains(' ')) {
        return true;
    }
    let ([old], [new]) = (&shell::with_filters(&swap.old)[..], &shell::with_filters(&swap.new)[..]) else {
        return false;
    };
    let prefix = &new.tokens[..new.tokens.len() - new.program().1.len()];
    let is_prefix = |word: &&str| prefix.iter().any(|own| own == word);
    let added = without(&new.tokens, &old.tokens);
    let only_wraps = added.iter().all(|word| is_prefix(word) && is_harmless_prefix(word));
    let has_fit_variables =
        added.iter().filter(|word| is_prefix(word) && word.contains('=')).all(|word| is_harmless_prefix(word));
    only_wraps || (has_fit_variables && harmless::is_harmless(new))
}

/// Whether a swap speaks of the command that has just failed.
pub fn applies(swap: &Swap, cause: &Cause) -> bool {
    let Some(blamed) = &cause.blamed else { return true };
    match cause.kind {
        // Quoting helps only where the program, and not the shell, was meant to read the pattern.
        Kind::Glob => {
            let shape = |word: &str| (is_flag(word), word.contains('?') && word.contains('='), word.starts_with('='));
            let pattern = cause.about.as_deref().unwrap_or_default();
            swap.old.ends_with(pattern) || (shape(pattern) == shape(&swap.old) && shape(pattern) != Default::default())
        }
        Kind::Path => true,
        // One rule of a hook may ask for the same wrapper around any program.
        _ if cause.is_from_hook() && swap.new.ends_with(&swap.old) => true,
        // Each subcommand has flags of its own.
        Kind::Usage if cause.about.as_deref().is_some_and(is_flag) => {
            shell::with_filters(&swap.old).first().is_some_and(|old| {
                let (old, failed) = (head(old), head(blamed));
                old.starts_with(&failed) || failed.starts_with(&old)
            })
        }
        _ => shell::segments(&swap.old).first().is_some_and(|old| old.program().0 == blamed.program().0),
    }
}
