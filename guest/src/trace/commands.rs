//! The commands that worked in a turn and would work again.

use serde::{Deserialize, Serialize};

use super::call::Call;
use super::files::is_scratch;
pub use super::goal::Goal;
use super::shell::{self, Link, Purpose, Segment};
use super::{failure, goal, safety};
use crate::base::paths;
use crate::base::pattern::URL;
use crate::base::redact::MARK;
use crate::base::text::{self, among, base_name, contains_any, starts_with_any};

const LONGEST: usize = 150;
/// A longer command is seldom typed twice, and would crowd the others out of the brief.
const LONGEST_RUN: usize = 110;
const MOST_RUNS: usize = 8;

/// Options that change only what is printed. Without them, the spellings of one command count together.
const COSMETIC: &str = "-q -v -vv --quiet --verbose --silent --tb --color --no-color --no-header";
/// What shells and task runners say of a command that does not exist.
const MISSING: &[&str] = &[
    "command not found",
    "is not recognized as",
    "missing script",
    "script not found",
    "no rule to make target",
    "no such command",
    "unknown command",
    "does not contain recipe",
    "don't know how to build task",
];

/// How a command that tests, lints or builds the whole project ended.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    pub goal: Goal,
    /// As it would be typed in the project's root.
    pub command: String,
    pub passed: bool,
    /// Whether it failed because there is no such command, and not because of the code.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_missing: bool,
}

pub fn is_cosmetic(option: &str) -> bool {
    among(option.split('=').next().unwrap_or_default(), COSMETIC)
}

/// Whether a call ran tests, and not only a linter or a build.
pub fn runs_tests(call: &Call) -> bool {
    let is_test = |segment: &Segment| match goal::aim(&words(segment)) {
        Some(aim) => aim.goal == Goal::Test,
        None => {
            let text = segment.text();
            segment.purpose == Purpose::Suite
                && contains_any(&text, &["test", "spec"])
                && !contains_any(&text, &["--no-run", "--co", "--list", "-DskipTests"])
        }
    };
    // `make ci` and `gradle build` may run tests too.
    call.segments.iter().any(is_test) || (call.does(Purpose::Suite) && counts_tests(&call.output))
}

/// Whether an output has a total such as "12 passed".
fn counts_tests(output: &str) -> bool {
    let words: Vec<&str> = text::words(output).collect();
    let is_total = |pair: &[&str]| {
        pair[0].parse::<u32>().is_ok_and(|count| count > 0) && among(pair[1], "passed passing pass tests examples")
    };
    words.windows(2).any(is_total) || output.contains("Tests run: ")
}

/// Whether a check passed. `Call::passed` reads the output only of programs that are known to run code.
pub fn check_passed(call: &Call) -> bool {
    call.passed && (call.does(Purpose::Suite) || !failure::looks_failed(&call.output))
}

/// The whole-project commands of a turn, each once. One that passed at any time counts as passed.
pub fn recipes(calls: &[Call]) -> Vec<Run> {
    // Paths under the project's root were made relative, so a folder that still leads a path is another.
    let is_root = |folder: &str| {
        let leads_path = |inside: &String| calls.iter().any(|call| call.input.contains(inside));
        !paths::prefixes(folder).iter().any(|inside| is_scratch(inside) || leads_path(inside))
    };
    let mut runs: Vec<Run> = Vec::new();
    let mut shell_folder = Some(String::new());
    for call in calls.iter().filter(|call| call.is_shell()) {
        let start = match call.argument("workdir") {
            Some(folder) => place(folder, &is_root),
            None => shell_folder.clone(),
        };
        for run in runs_in_call(call, start, &is_root) {
            match runs.iter_mut().find(|known| known.command == run.command) {
                Some(known) if !known.passed => *known = run,
                Some(_) => {}
                None => text::push_new(&mut runs, run, MOST_RUNS),
            }
        }
        // Some harnesses keep the shell's folder between calls and some do not, so after a `cd` it is unknown.
        if let Some(folder) = call.segments.iter().rev().find_map(entered_folder) {
            shell_folder = place(folder, &is_root).filter(String::is_empty);
        }
    }
    runs
}

/// A stored check, which passed, if it is a whole-project command.
pub fn run_of(command: &str) -> Option<Run> {
    let segments = shell::segments(command);
    let joint = if command.contains("&&") { " && " } else { "; " };
    let (goal, command) = whole_command(&segments, Some(String::new()), &|_| false, joint)?;
    Some(Run { goal, command, passed: true, is_missing: false })
}

fn runs_in_call(call: &Call, start: Option<String>, is_root: &dyn Fn(&str) -> bool) -> Vec<Run> {
    let is_detached = call.arguments.get("run_in_background").is_some_and(|value| value.as_bool() == Some(true));
    let has_fallback = call.segments.iter().any(|segment| matches!(segment.link, Link::Or));
    if is_detached
        || call.is_unsure
        || has_fallback
        || call.command.contains("stash")
        || safety::runs_download(&call.command)
    {
        return Vec::new();
    }
    let found: Vec<(Goal, String)> = (1..=call.segments.len())
        .filter_map(|end| whole_command(&call.segments[..end], start.clone(), is_root, call.joint()))
        .collect();
    if found.is_empty() {
        return Vec::new();
    }
    let passed = check_passed(call);
    // Of several commands, any may be the one that failed.
    if !passed && call.segments.iter().filter(|segment| !among(segment.verb(), "cd echo")).count() > 1 {
        return Vec::new();
    }
    let is_missing = !passed && contains_any(&text::head(&call.output, 300).to_lowercase(), MISSING);
    found.into_iter().map(|(goal, command)| Run { goal, command, passed, is_missing }).collect()
}

/// A simple command without its redirections, and without wrappers that only time it.
fn words(segment: &Segment) -> Vec<&str> {
    let is_timing =
        |word: &&str| among(word, "time timeout gtimeout") || word.starts_with(|c: char| c.is_ascii_digit());
    let tokens = segment.tokens.iter().map(String::as_str).skip_while(is_timing);
    tokens.take_while(|word| !starts_with_any(word, &[">", "&>", "1>", "2>"])).collect()
}

fn sets_environment(segment: &Segment) -> bool {
    among(segment.first(), "source . export") || segment.first().starts_with("$env:")
}

fn entered_folder(segment: &Segment) -> Option<&str> {
    let folder = || segment.tokens[1..].iter().find(|token| !among(token, "-Path -LiteralPath /d"));
    among(segment.verb(), "cd pushd").then(|| folder().map_or("~", String::as_str))
}

/// A folder as seen from the project's root, which is itself the empty string. Nothing if it may be outside.
fn place(folder: &str, is_root: &dyn Fn(&str) -> bool) -> Option<String> {
    let bare = &*paths::slashed(folder.trim_matches(['"', '\'']));
    if bare.starts_with('/') || bare.contains(':') {
        return is_root(bare).then(String::new);
    }
    if bare.starts_with(['~', '$', '%', '-']) || bare.contains("..") || bare.contains(' ') {
        return None;
    }
    let relative = bare.trim_start_matches("./").trim_end_matches('/');
    Some(if relative == "." { String::new() } else { relative.to_owned() })
}

/// The last of these commands with the folder and environment that the others gave it, if it is fit to recommend.
fn whole_command(
    segments: &[Segment],
    start: Option<String>,
    is_root: &dyn Fn(&str) -> bool,
    joint: &str,
) -> Option<(Goal, String)> {
    let (last, before) = segments.split_last()?;
    let mut words = words(last);
    let aim = goal::aim(&words).filter(|aim| aim.is_whole)?;
    let (mut folder, mut steps) = (start, Vec::new());
    for (at, segment) in before.iter().enumerate() {
        if let Some(entered) = entered_folder(segment) {
            // A second `cd` may start from the first, or from the root if that was in a subshell.
            let is_second = match folder.as_deref() {
                Some(known) => !known.is_empty(),
                None => before[..at].iter().any(|earlier| entered_folder(earlier).is_some()),
            };
            folder = place(entered, is_root).filter(|_| !is_second);
        } else if sets_environment(segment) || segment.text().starts_with("conda activate") {
            steps.push(segment.text());
        }
    }
    let folder = folder?;
    if !folder.is_empty() {
        steps.insert(0, format!("cd {folder}"));
    }
    words.retain(|word| !is_cosmetic(word) || last.first() == "docker");
    steps.push(words.join(" "));
    let command = steps.join(joint);
    is_fit(&command).then_some((aim.goal, command))
}

/// Whether a command is safe, and means the same in another session.
fn is_fit(command: &str) -> bool {
    let unexpanded = command.replace("$PWD", "").replace("$PATH", "").replace("$HOME", "");
    // `$env:CI=1` sets a variable, and `$env:CI` alone reads one.
    let is_setting = |step: &&str| step.starts_with("$env:") && step.contains('=');
    let steps = unexpanded.split("; ").map(|step| if is_setting(&step) { &step[1..] } else { step });
    let unexpanded = steps.collect::<Vec<_>>().join("; ");
    text::length(command) <= LONGEST_RUN
        && !contains_any(&unexpanded, &["$", "`", "<", "\n", "/tmp/", "/var/folders/", MARK])
        && !URL.is_match(command)
        && safety::weakenings(command).is_empty()
        && !safety::runs_download(command)
}

/// The last passing form of each command with the given purpose, at most two.
pub fn that_worked(calls: &[Call], purpose: Purpose) -> Vec<String> {
    let written = calls.iter().flat_map(|call| &call.segments).filter(|segment| segment.purpose == Purpose::Write);
    let own_scripts: Vec<&str> = written.filter_map(Segment::target).map(base_name).collect();
    let is_own = |token: &String| {
        is_scratch(token) || own_scripts.contains(&base_name(token)) || token.starts_with("<<") || among(token, "-c -e")
    };
    let mut found: Vec<(String, String)> = Vec::new();
    // What passes under a stash is not the turn's work.
    for call in calls
        .iter()
        .filter(|call| call.passed && !call.command.contains("stash") && !safety::runs_download(&call.command))
    {
        for (at, segment) in call.segments.iter().enumerate() {
            if segment.purpose != purpose || segment.tokens.iter().any(is_own) {
                continue;
            }
            let recipe = recipe(&call.segments[..at], segment, call.joint());
            if text::length(&recipe) <= LONGEST
                && safety::weakenings(&recipe).is_empty()
                && !URL.is_match(&recipe)
                && !call.command.contains("||")
            {
                let runner = segment
                    .tokens
                    .iter()
                    .find(|token| token.contains("test"))
                    .map_or_else(|| segment.program().0, |token| base_name(token).to_owned());
                found.retain(|(known, _)| *known != runner);
                found.push((runner, recipe));
            }
        }
    }
    text::keep_last(&mut found, 2);
    found.into_iter().map(|(_, recipe)| recipe).collect()
}

/// A command with the environment that it needed. A relative `cd` is part of that; an absolute one is this machine's.
fn recipe(before: &[Segment], command: &Segment, joint: &str) -> String {
    let is_relative = |folder: &String| !paths::is_anchored(folder) && !folder.contains(':');
    let prepares = |segment: &&Segment| {
        sets_environment(segment) || (segment.verb() == "cd" && segment.tokens.last().is_some_and(is_relative))
    };
    let words: Vec<&str> =
        command.tokens.iter().map(String::as_str).take_while(|token| !token.starts_with('>')).collect();
    before.iter().filter(prepares).map(Segment::text).chain([words.join(" ")]).collect::<Vec<_>>().join(joint)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::call::bash;

    fn commands(calls: &[Call]) -> Vec<String> {
        recipes(calls).into_iter().map(|run| run.command).collect()
    }

    #[test]
    fn a_recipe_keeps_what_it_needs_and_nothing_else() {
        for (command, expected) in [
            ("cd api && RAILS_ENV=test bundle exec rspec 2>&1 | tail -5", "cd api && RAILS_ENV=test bundle exec rspec"),
            ("source .venv/bin/activate && pytest -q --tb=short", "source .venv/bin/activate && pytest"),
            ("cd /srv/shop && timeout 60 mix test > out.log", "mix test"),
        ] {
            assert_eq!(commands(&[bash(command, true, "")]), [expected]);
            assert_eq!(run_of(expected).map(|run| run.command).as_deref(), Some(expected));
        }
    }

    #[test]
    fn narrow_unsafe_and_misplaced_commands_are_no_recipes() {
        for command in [
            "pytest tests/test_cart.py",
            "npm test || true",
            "sudo make",
            "dotnet build -p:TreatWarningsAsErrors=false",
            "cd /tmp/copy && make",
            "cd .. && make",
        ] {
            assert!(commands(&[bash(command, true, "")]).is_empty(), "{command}");
        }
        assert!(commands(&[bash("cd web", true, ""), bash("npm test", true, "")]).is_empty());
        assert!(commands(&[bash("cat /srv/blog/a.c", true, ""), bash("cd /srv/blog && make", true, "")]).is_empty());
    }

    #[test]
    fn a_missing_command_is_told_from_failing_tests() {
        let runs =
            recipes(&[bash("npm test", false, "npm error Missing script"), bash("mix test", false, "1 failure")]);
        assert_eq!(
            runs.iter().map(|run| (run.passed, run.is_missing)).collect::<Vec<_>>(),
            [(false, true), (false, false)]
        );
    }

    #[test]
    fn lint_and_builds_are_not_tests() {
        assert!(runs_tests(&bash("dotnet test --filter Cart", true, "")));
        assert!(runs_tests(&bash("npm run check", true, "14 passed")));
        assert!(!runs_tests(&bash("ruff check tests", true, "All checks passed!")));
        assert!(!runs_tests(&bash("cargo test --no-run", true, "")));
    }
}
