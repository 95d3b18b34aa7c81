//! Whether pawl's warnings, hints and denials fitted the calls.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use pawl_host::Step;
use regex::Regex;

use super::corpus::History;
use super::counts::Counts;
use super::told::{Around, Told};

const EDIT_TOOLS: [&str; 4] = ["apply_patch", "edit", "multiedit", "write"];
const NOT_FOUND: [&str; 4] = ["ENOENT", "File does not exist", "No such file or directory", "Path does not exist"];

/// Letters and numbers are spelled out, since `\w` would take in combining marks here, and does not in Python.
static PATH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\p{L}\p{N}_./-]+").expect("the pattern is valid"));

/// Adds a project's calls to `counts`.
pub(super) fn count(history: &History, told: &[Told], counts: &mut Counts) {
    let mut fallen_sessions: Vec<HashSet<&str>> = vec![HashSet::new(); history.pitfalls.len()];
    let mut said_in_session: HashMap<&str, String> = HashMap::new();
    for (turn, told) in history.turns.iter().zip(told) {
        let said = said_in_session.entry(turn.session.as_str()).or_default();
        said.push_str(&told.opening());
        for (at, step) in turn.steps.iter().enumerate() {
            let around = told.calls.get(&at);
            let denial = around.map(Around::denial).unwrap_or_default();
            let hint = around.map(Around::hint).unwrap_or_default();
            counts.calls += 1;
            if !hint.is_empty() {
                counts.hints += 1;
                counts.stray += usize::from(is_stray(step, &hint));
            }

            // A pipe can hide a pitfall's exit code, and denying such a call is no mistake.
            let mut has_worked = step.ok == Some(true);
            for (pitfall, sessions) in history.pitfalls.iter().zip(&mut fallen_sessions) {
                if !pitfall.error.is_match(&step.output) {
                    continue;
                }
                has_worked = false;
                let is_first_in_session = sessions.insert(turn.session.as_str());
                if is_first_in_session && sessions.len() > 1 {
                    let is_warned = pitfall.warning.is_match(&format!("{said}{denial}"));
                    counts.repeats += 1;
                    counts.warned += usize::from(is_warned);
                    counts.answered += usize::from(is_warned || !hint.is_empty());
                }
            }
            counts.denied += usize::from(has_worked && !denial.is_empty());

            if let Some(around) = around {
                said.push_str(&around.text());
            }
        }
    }
}

/// No hint helps a failed edit, nor a call that missed a file if the hint is about other files.
fn is_stray(step: &Step, hint: &str) -> bool {
    if EDIT_TOOLS.contains(&step.tool.to_lowercase().as_str()) {
        return true;
    }
    let names: Vec<&str> = PATH.find_iter(&step.input).filter_map(|path| file_name(path.as_str())).collect();
    let has_missed = NOT_FOUND.iter().any(|&phrase| step.output.contains(phrase));
    has_missed && !names.is_empty() && !names.iter().any(|&name| hint.contains(name))
}

/// The last part of a path that ends in `folder/name`.
fn file_name(path: &str) -> Option<&str> {
    let mut parts = path.rsplit('/');
    let (name, folder) = (parts.next()?, parts.next()?);
    (!name.is_empty() && !folder.is_empty()).then_some(name)
}
