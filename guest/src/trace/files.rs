//! The files that mattered in a turn.

use pawl_protocol::ToolKind;
use serde::{Deserialize, Serialize};

use super::call::Call;
use super::shell::{Purpose, Segment};
use crate::base::order::Order;
use crate::base::paths::{has_drive, is_anchored, slashed};
use crate::base::pattern::*;
use crate::base::redact::MARK;
use crate::base::text::{among, base_name, contains_any, starts_with_any};
use crate::store::Unknown;

const KEPT: usize = 12;
const NOT_SOURCE: &str = ".. .git node_modules .venv target dist tmp scratch";
const LONGEST_PATH_BYTES: usize = 300;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct File {
    pub path: String,
    /// From 0 to 1: how much the turn was about this file.
    pub weight: f64,
    pub edited: bool,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Touch {
    Read,
    Edit,
    /// Written whole by a redirect.
    Create,
    Remove,
    /// Named in the output of `git diff`, which confirms an edit made in some other way.
    Diff,
}

/// Paths with a source file's ending that stand alone, and so are no part of a URL, glob or call.
fn paths(text: &str) -> impl Iterator<Item = &str> {
    PATH.ranges(text)
        .filter(|range| {
            let after = &text[range.end..];
            let goes_on = after.starts_with(['(', '/', '-'])
                || after.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
            !text[..range.start].ends_with(['*', ':']) && !goes_on
        })
        .map(|range| &text[range])
}

fn as_path(token: &str) -> Option<String> {
    // In a pattern, a backslash escapes a dot or a slash.
    if contains_any(token, &["\\/", "\\."]) && !has_drive(token.trim_matches(['\'', '"'])) && !token.starts_with('.') {
        return None;
    }
    let token = slashed(token.trim_start_matches('>').trim_matches(['\'', '"']));
    let past_drive = if has_drive(&token) { &token[2..] } else { &token };
    let is_path = paths(past_drive).next() == Some(past_drive);
    is_path.then(|| token.into_owned())
}

fn segment_touches(segment: &Segment) -> Vec<(Touch, String)> {
    let arguments = segment.tokens[1..].iter().filter(|token| !token.starts_with('-'));
    if segment.verb() == "rm" {
        return arguments.map(|token| (Touch::Remove, slashed(token).trim_end_matches('/').to_owned())).collect();
    }
    let target = segment.target().and_then(as_path);
    let appends = segment.tokens.iter().any(|token| token.starts_with(">>"));
    let touch = |path: &String| match segment.verb() {
        _ if target.as_ref() == Some(path) => Some(if appends { Touch::Edit } else { Touch::Create }),
        "sed" | "perl" if segment.purpose == Purpose::Write => Some(Touch::Edit),
        // `Set-Content` is also how PowerShell edits a file in place.
        "tee" if segment.is_powershell() => Some(Touch::Edit),
        "tee" | "touch" | "create" => Some(Touch::Create),
        program => among(program, "cat sed head tail nl less open grep rg").then_some(Touch::Read),
    };
    arguments.filter_map(|token| as_path(token)).filter_map(|path| Some((touch(&path)?, path))).collect()
}

/// What a call did to which files.
pub fn touches(call: &Call) -> Vec<(Touch, String)> {
    let patch = ["command", "input", "patch"].iter().find_map(|name| call.argument(name)).unwrap_or(&call.input);
    let patched = PATCHED_FILE.find_all(patch).filter_map(|line| line.rsplit(' ').next());
    let patched: Vec<_> =
        patched.map(|path| (Touch::Edit, slashed(path.trim_start_matches("b/")).into_owned())).collect();
    if !patched.is_empty() {
        return patched;
    }
    if !call.is_shell() && call.input.starts_with('{') {
        let writes =
            call.is_edit() || call.argument("command").is_some_and(|verb| among(verb, "create insert str_replace"));
        let values = PATH_ARGUMENT
            .find_all(&call.input)
            .filter_map(|pair| pair.rsplit('"').nth(1))
            .map(|path| slashed(&path.replace("\\\\", "/")).into_owned());
        return values
            .filter(|path| writes || PATH.is_match(path))
            .map(|path| (if writes { Touch::Edit } else { Touch::Read }, path))
            .collect();
    }
    if !call.is_shell() && call.is_edit() {
        // A tool that takes plain text names the file first, or edits the open one and says which that is.
        let named = call.input.split_whitespace().next().and_then(as_path);
        let open = || call.output.strip_prefix("[File: ")?.split(' ').next().map(str::to_owned);
        return named.or_else(open).map(|path| (Touch::Edit, path)).into_iter().collect();
    }
    let own_segments = if call.is_shell() { Vec::new() } else { super::shell::segments(&call.input) };
    let mut found: Vec<_> = call.segments.iter().chain(&own_segments).flat_map(segment_touches).collect();
    if !call.is_shell() && found.is_empty() && call.kind == ToolKind::Read {
        found.extend(as_path(call.input.trim()).map(|path| (Touch::Read, path)));
    }
    // An inline script that reads a file and writes one: the first path that it quotes is its target.
    if contains_any(&call.command, &[".read", "readFile"])
        && contains_any(&call.command, &[".write", "writeFile", "'w'", "\"w\"", ".replace("])
    {
        let quoted =
            |path: &&str| call.command.contains(&format!("'{path}'")) || call.command.contains(&format!("\"{path}\""));
        found.extend(paths(&call.command).find(quoted).map(|path| (Touch::Edit, path.to_owned())));
    }
    found
}

fn diffed(call: &Call) -> impl Iterator<Item = (Touch, String)> {
    let is_history = contains_any(&call.input, &["git show", "git log"]);
    let headers = DIFFED_FILE.find_all(&call.output).filter(move |_| !is_history);
    headers.filter_map(|header| Some((Touch::Diff, header.lines().next()?.rsplit_once(" b/")?.1.to_owned())))
}

#[derive(Default)]
struct Seen {
    path: String,
    /// Whether the turn began by writing it whole.
    born: bool,
    /// Whether the turn began by reading it or changing a part of it.
    existed: bool,
    edited: bool,
    diffed: bool,
    reads: u32,
}

/// One path may be spelled from different roots.
pub fn same_file(a: &str, b: &str) -> bool {
    let ends =
        |long: &str, short: &str| long.strip_suffix(short).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'));
    ends(a, b) || ends(b, a)
}

pub fn is_temporary(path: &str) -> bool {
    starts_with_any(path, &["/tmp/", "/var/tmp/", "/private/tmp/", "/var/folders/", "$env:TEMP", "%TEMP%"])
        || (has_drive(path) && slashed(path).contains("/Temp/"))
}

/// Whether a path looks like that of a throwaway file.
pub fn is_scratch(path: &str) -> bool {
    is_temporary(path) || (is_shallow(path) && SCRATCH_NAME.is_match(base_name(path)))
}

/// A path as another session of the project would type it, unless it is no file for that session to go to.
pub fn portable(path: &str) -> Option<&str> {
    let in_tree = ["worktrees/", ".conductor/"].iter().find_map(|trees| path.rsplit_once(trees)?.1.split_once('/'));
    let path = in_tree.map_or(path, |(_, inside)| inside);
    let is_outside = is_anchored(path) || path.contains(':') || path.contains(MARK);
    let name = base_name(path);
    let is_given = among(name, "CLAUDE.md AGENTS.md") || name.ends_with(".lock") || name.contains("-lock.");
    let is_fit =
        !is_outside && !is_given && !path.split('/').any(|part| among(part, NOT_SOURCE) || part.contains("REDACTED"));
    is_fit.then_some(path)
}

fn is_shallow(path: &str) -> bool {
    path.trim_matches('/').matches('/').count() <= usize::from(path.starts_with('/'))
}

/// The files of a turn, heaviest first, with paths under `root` made relative to it.
pub fn of_turn(calls: &[Call], root: Option<&str>) -> Vec<File> {
    let root = root.map(|root| format!("{}/", slashed(root).trim_end_matches('/')));
    let mut seen: Vec<Seen> = Vec::new();
    let of_call = |call: &Call| {
        let writes_whole = call.input.contains("*** Add File")
            || ["content", "file_text"].iter().any(|name| call.argument(name).is_some())
            || super::tool::writes_whole_file(&call.tool);
        diffed(call).chain(touches(call)).map(|(touch, path)| (touch, path, writes_whole)).collect::<Vec<_>>()
    };
    for (touch, path, writes_whole) in calls.iter().filter(|call| !call.failed).flat_map(of_call) {
        let path = root.as_ref().and_then(|root| path.strip_prefix(root)).unwrap_or(&path).trim_start_matches("./");
        if touch == Touch::Remove {
            seen.retain(|file| {
                !(file.path == path || (file.born && format!("/{}/", file.path).contains(&format!("/{path}/"))))
            });
            continue;
        }
        let known = seen.iter().position(|file| same_file(&file.path, path));
        if path.len() > LONGEST_PATH_BYTES || (known.is_none() && seen.len() >= 500) {
            continue;
        }
        let mut file = known.map_or_else(
            || Seen {
                path: path.to_owned(),
                born: touch == Touch::Create,
                existed: touch != Touch::Create && !writes_whole,
                ..Seen::default()
            },
            |at| seen.remove(at),
        );
        // The shortest spelling that has a folder.
        if path.contains('/') && (!file.path.contains('/') || path.len() < file.path.len()) {
            file.path = path.to_owned();
        }
        file.edited |= matches!(touch, Touch::Edit | Touch::Create);
        file.diffed |= touch == Touch::Diff;
        file.reads += u32::from(touch == Touch::Read);
        seen.push(file);
    }
    let mut files: Vec<File> = seen.into_iter().filter_map(weigh).collect();
    files.order_by(|a, b| b.weight.total_cmp(&a.weight));
    files.truncate(KEPT);
    files
}

fn weigh(seen: Seen) -> Option<File> {
    // A file that shows only in a diff was changed before the turn.
    let edited = seen.edited || (seen.diffed && seen.reads > 0);
    if !(edited || seen.reads > 0) || is_temporary(&seen.path) || (is_scratch(&seen.path) && !seen.existed) {
        return None;
    }
    let mut weight = if edited { 1.0 } else { f64::from(seen.reads.min(3)) / 10.0 };
    if seen.born {
        // What a redirect makes is mostly a helper script.
        weight *= if is_shallow(&seen.path) { 0.1 } else { 0.5 };
    }
    if TEST_PATH.is_match(&seen.path) || [".md", ".rst", ".txt"].iter().any(|ending| seen.path.ends_with(ending)) {
        // Tests and prose go with a change more often than they are it.
        weight *= 0.3;
    }
    Some(File { path: seen.path, weight: (weight * 1000.0_f64).round() / 1000.0, edited, unknown: Unknown::new() })
}

#[cfg(test)]
mod tests {
    use super::super::call::{Step, bash};
    use super::*;

    #[test]
    fn edits_outweigh_reads_and_scratch_files_vanish() {
        let edit = Step {
            tool: "Edit".into(),
            input: r#"{"file_path":"/srv/shop/src/tax.ts","old_string":"a"#.into(),
            ok: Some(true),
            ..Step::default()
        };
        let calls = [
            bash("cat src/cart.ts src/tax.ts", true, ""),
            bash("cat > reproduce.py <<EOF\nx\nEOF", true, ""),
            bash("sed -i 's/a.py/b.py/' tests/test_tax.py", true, ""),
            bash("cat missing.ts", false, ""),
            Call::read(edit),
        ];
        let files: Vec<_> =
            of_turn(&calls, Some("/srv/shop")).into_iter().map(|file| (file.path, file.weight)).collect();
        assert_eq!(files, [("src/tax.ts".into(), 1.0), ("tests/test_tax.py".into(), 0.3), ("src/cart.ts".into(), 0.1)]);
    }
}
