//! Describes how a call that worked differs from the one that failed.

use serde_json::Value;

use super::call::Call;
use super::safety::weakenings;
use super::shell::{Purpose, Segment, chain};
use crate::base::hash::{jaccard, set};
use crate::base::pattern::{MISSING_FILE, SURE_ERROR};
use crate::base::text::{self, base_name, contains_any, quote};

/// How surely something is what got past an error.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// Another test or script passed, which says nothing of this error.
    Unrelated,
    /// Other arguments, or an edit.
    Weak,
    /// Another program, flag or set-up step.
    Plausible,
    /// The very word that the error names was changed.
    Blamed,
    /// A set-up step named what the error names.
    Named,
}

pub struct Change {
    pub rank: Rank,
    pub text: String,
}

pub fn similarity(a: &str, b: &str) -> f64 {
    jaccard(&set(text::words(a)), &set(text::words(b)))
}

pub fn between(failed: &Call, worked: &Call, error: &str) -> Option<Change> {
    if failed.is_shell() {
        of_commands(failed, worked, error)
    } else if !failed.arguments.is_empty() && !worked.arguments.is_empty() {
        of_arguments(failed, worked, error)
    } else {
        of_plain_text(failed, worked)
    }
}

/// The tokens of `own`. In a long command, runs that `other` has too become `…`, so that what differs is what is read.
fn brief(own: &[&str], other: &[&str], long: usize) -> String {
    let whole = own.join(" ");
    if whole.len() <= long && other.join(" ").len() <= long && weakenings(&whole).is_empty() {
        return whole;
    }
    let mut shown: Vec<&str> = Vec::new();
    let mut position = 0;
    for &token in own {
        let is_shown = !other.contains(&token) || (position < 3 && token.len() < 12 && weakenings(token).is_empty());
        position = if token == "&&" { 0 } else { position + 1 };
        match token {
            _ if !is_shown && shown.last() == Some(&"…") => {}
            _ if !is_shown => shown.push("…"),
            _ if token.starts_with(['\'', '"']) && token.len() > 30 => shown.push("\"…\""),
            _ => shown.push(token),
        }
    }
    shown.join(" ")
}

fn only_in<'a>(own: &'a Call, other: &Call, is_check: bool) -> Vec<&'a Segment> {
    let is_scaffolding = |segment: &Segment| {
        segment.first() == "echo" || (segment.purpose == Purpose::Write && (is_check || segment.target().is_some()))
    };
    own.segments.iter().filter(|segment| !other.segments.contains(segment) && !is_scaffolding(segment)).collect()
}

fn of_commands(failed: &Call, worked: &Call, error: &str) -> Option<Change> {
    let (mut old, mut new) = (only_in(failed, worked, failed.is_check()), only_in(worked, failed, failed.is_check()));
    // Of a chain, keep the part that the error names, and its counterpart.
    if let Some(&named) =
        old.iter().find(|segment| old.len() > 1 && error.contains(&format!("{}:", segment.program().0)))
    {
        let likeness = |segment: &Segment| similarity(&segment.text(), &named.text());
        new = new.into_iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).into_iter().collect();
        old = vec![named];
    }
    let (old_tokens, new_tokens) = (chain(old.iter().copied()), chain(new.iter().copied()));
    let mut prepared: Vec<&Segment> =
        new.iter().copied().filter(|segment| segment.purpose == Purpose::Setup || segment.first() == "cd").collect();
    text::keep_last(&mut prepared, 2);
    let show = |own: &[&str], other: &[&str]| quote(&brief(own, other, 70), 110);
    let (was, is) = match (old.first(), new.first()) {
        (None, _) => {
            return (!prepared.is_empty()).then(|| Change {
                rank: Rank::Plausible,
                text: format!("it worked with {} first", show(&chain(prepared), &[])),
            });
        }
        (_, None) => {
            return Some(Change { rank: Rank::Weak, text: format!("it worked without {}", show(&old_tokens, &[])) });
        }
        (Some(was), Some(is)) => (was, is),
    };
    let removed: Vec<&str> = old_tokens.iter().copied().filter(|token| !new_tokens.contains(token)).collect();
    let added: Vec<&str> = new_tokens.iter().copied().filter(|token| !old_tokens.contains(token)).collect();
    let differs = |test: fn(&str) -> bool| removed.iter().chain(&added).any(|token| test(token));
    let is_other_way = was.program().0 != is.program().0
        || was.first() != is.first()
        || differs(|token| {
            token.starts_with('-') || (text::head(token, 24).contains('=') && !token.starts_with(['\'', '"']))
        });
    let is_blamed = !error.contains(&failed.command)
        && removed.iter().any(|token| token.len() > 1 && error.contains(token.trim_matches(['\'', '"'])));
    let packages = was.program().1.iter().skip(1).flat_map(|argument| text::words(argument)).collect::<Vec<_>>();
    let installs_another = old_tokens.contains(&"install")
        && !packages.is_empty()
        && !text::words(&new_tokens.join(" ")).any(|word| packages.contains(&word));
    // Running fewer tests gets round a failure, not past it.
    let narrows = |token: &&str| {
        added.iter().any(|longer| longer.strip_prefix(token).is_some_and(|rest| rest.starts_with(['.', ':', '/'])))
    };
    let runs_fewer_tests =
        was.purpose == Purpose::Suite && removed.iter().any(narrows) && !MISSING_FILE.is_match(error);
    let rank = if installs_another || runs_fewer_tests {
        Rank::Unrelated
    } else if is_blamed {
        Rank::Blamed
    } else if differs(|token| token.starts_with(['\'', '"']) && token.contains('\n')) {
        Rank::Unrelated
    } else if is_other_way || was.purpose == Purpose::Setup {
        // Unless they were alike only in a shared `cd`.
        if prepared.is_empty() && similarity(&old_tokens.join(" "), &new_tokens.join(" ")) < 0.2 {
            Rank::Unrelated
        } else {
            Rank::Plausible
        }
    } else if failed.is_check() || (SURE_ERROR.is_match(error) && !differs(|token| token.contains(['/', '.']))) {
        Rank::Unrelated
    } else {
        Rank::Weak
    };
    let text = if added.is_empty() && !removed.is_empty() && old.len() == 1 {
        format!("it worked without {}", quote(&removed.join(" "), 110))
    } else {
        format!("{} worked in place of {}", show(&new_tokens, &old_tokens), show(&old_tokens, &new_tokens))
    };
    Some(Change { rank, text })
}

fn of_arguments(failed: &Call, worked: &Call, error: &str) -> Option<Change> {
    let value = |call: &Call, name: &str| {
        call.arguments.get(name).map(|value| value.as_str().map_or_else(|| Value::to_string(value), str::to_owned))
    };
    let mut names = set(worked.arguments.keys().chain(failed.arguments.keys()));
    names.retain(|name| failed.arguments.get(*name) != worked.arguments.get(*name));
    // The argument that the error names, else a path, is the likely cause. The rest is the next question asked.
    let lower = error.to_lowercase();
    let is_named = |name: &str| {
        value(failed, name).is_some_and(|old| old.len() > 3 && error.contains(&old))
            || lower.contains(name.split('_').next().unwrap_or(name))
    };
    let mut blamed: Vec<&String> = names.iter().copied().filter(|name| is_named(name)).collect();
    if blamed.is_empty() {
        blamed = names.iter().copied().filter(|name| contains_any(&name.to_lowercase(), &["path", "dir"])).collect();
    }
    let keeps_file_name =
        |name: &&String| value(failed, name).as_deref().map(base_name) == value(worked, name).as_deref().map(base_name);
    let rank = match () {
        () if blamed.iter().any(keeps_file_name) => Rank::Blamed,
        () if blamed.is_empty() => Rank::Weak,
        () => Rank::Plausible,
    };
    let describe = |name: &&String| match (value(failed, name), value(worked, name)) {
        (Some(old), Some(new)) => {
            let (old, new): (Vec<&str>, Vec<&str>) =
                (old.split_whitespace().collect(), new.split_whitespace().collect());
            match (brief(&old, &new, 90), brief(&new, &old, 90)) {
                (old, new) if old == new => format!("other white space in {name}"),
                (old, new) => format!("{name} {} in place of {}", quote(&new, 90), quote(&old, 90)),
            }
        }
        (_, Some(new)) => format!("{name} {}", quote(&new, 60)),
        _ => format!("no {name}"),
    };
    let parts: Vec<String> = if blamed.is_empty() { &names } else { &blamed }.iter().take(2).map(describe).collect();
    (!parts.is_empty()).then(|| Change { rank, text: format!("{} worked with {}", failed.tool, parts.join(", ")) })
}

/// For tools that take a head line and then a body.
fn of_plain_text(failed: &Call, worked: &Call) -> Option<Change> {
    let (old, new): (Vec<&str>, Vec<&str>) = (failed.input.split('\n').collect(), worked.input.split('\n').collect());
    let added: Vec<&str> =
        new[1..].iter().copied().filter(|line| !line.trim().is_empty() && !old.contains(line)).collect();
    let shift = added.iter().find_map(|line| {
        let before = old[1..].iter().find(|before| before.trim() == line.trim())?;
        Some(line.trim_end().len() as i64 - before.trim_end().len() as i64)
    });
    let head = (old[0] != new[0]).then(|| format!("{} in place of {}", quote(new[0], 110), quote(old[0], 110)));
    let body = match shift {
        Some(shift) => {
            Some(format!("the same lines indented {} {}", shift.abs(), if shift > 0 { "more" } else { "less" }))
        }
        None => added.first().map(|line| format!("{} in the text", quote(line, 60))),
    };
    let parts: Vec<String> = head.into_iter().chain(body).collect();
    let rank = if shift.is_some() || added.is_empty() { Rank::Plausible } else { Rank::Weak };
    (!parts.is_empty()).then(|| Change { rank, text: format!("{} worked with {}", failed.tool, parts.join(" and ")) })
}
