//! The commands that worked in a turn and would work again.

use super::call::Call;
use super::files::is_scratch;
use super::safety;
use super::shell::{Purpose, Segment};
use crate::base::pattern::URL;
use crate::base::text::{self, among, base_name};

const LONGEST: usize = 150;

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
            let recipe = recipe(&call.segments[..at], segment);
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
fn recipe(before: &[Segment], command: &Segment) -> String {
    let is_relative = |folder: &String| !folder.starts_with(['/', '~', '$']) && !folder.contains(':');
    let prepares = |segment: &&Segment| {
        among(segment.first(), "source . export")
            || (segment.first() == "cd" && segment.tokens.last().is_some_and(is_relative))
    };
    let words: Vec<&str> =
        command.tokens.iter().map(String::as_str).take_while(|token| !token.starts_with('>')).collect();
    before.iter().filter(prepares).map(Segment::text).chain([words.join(" ")]).collect::<Vec<_>>().join(" && ")
}
