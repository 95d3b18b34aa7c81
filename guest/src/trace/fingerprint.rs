//! Hashes by which calls and results are compared, blind to changes that mean nothing.

use std::ops::Range;

use serde_json::Value;

use crate::base::hash::{self, set};
use crate::base::pattern::{NONCE, NUMBER, splice};
use crate::base::text::{self, among};
use crate::trace::call::{Call, Step};

/// Arguments that are a remark to the user, or only say how long to wait.
const COSMETIC: &str =
    "description explanation reason justification thought comment title timeout timeout_ms max_output_tokens";

/// A `Call` may hold only a part of a longer text, so that is hashed from the step.
const WHOLE_BYTES: usize = 2500;

/// Each argument's name and text. A shell command has lost its comments and spacing.
fn arguments(call: &Call) -> Vec<(&str, String)> {
    if call.arguments.is_empty() && !call.is_shell() {
        return vec![("", call.input.trim().to_owned())];
    }
    let is_command = |name: &str| call.is_shell() && among(name, "command cmd");
    // What is all that a call says cannot be cosmetic.
    let has_substance = call.is_shell() || call.arguments.keys().any(|name| !among(name, COSMETIC));
    let is_remark =
        |name: &str| has_substance && among(name, COSMETIC) && (call.is_shell() || !among(name, "title comment"));
    let named = call.arguments.iter().filter(|(name, _)| !is_command(name) && !is_remark(name));
    let named = named
        .map(|(name, value)| (name.as_str(), value.as_str().map_or_else(|| Value::to_string(value), str::to_owned)));
    let lines = call
        .command
        .lines()
        .map(|line| if call.command.contains("<<") { line } else { line.split(" # ").next().unwrap_or(line).trim() });
    let command = lines.filter(|line| !line.is_empty() && !line.starts_with('#')).collect::<Vec<_>>().join("\n");
    let command = if command.contains('\n') { command } else { text::one_line(&command) };
    named.chain(call.is_shell().then_some(("command", command))).collect()
}

fn of_arguments(call: &Call, simplify: impl Fn(String) -> String) -> u64 {
    arguments(call)
        .into_iter()
        .fold(hash::of(&[&call.tool]), |sum, (name, value)| sum.wrapping_add(hash::of(&[name, &simplify(value)])))
}

/// Equal for calls that do exactly the same.
pub fn exact(call: &Call) -> u64 {
    of_arguments(call, |value| value)
}

/// Equal also when words are reshuffled, or quotes and case differ. A failing call's numbers are ignored too.
pub fn loose(call: &Call, ignore_numbers: bool) -> u64 {
    of_arguments(call, |value| {
        // In an edit or a script, order and spacing are the point.
        if value.contains('\n') || call.is_edit() {
            return value;
        }
        let lower = value.to_lowercase();
        set(text::words(&if ignore_numbers { NUMBER.replace(&lower, "0") } else { lower })).join(" ")
    })
}

/// Tells apart long calls that begin alike, such as two drafts of a file. It is 0 for a short one.
pub fn long_input(step: &Step) -> u64 {
    if step.input.len() > WHOLE_BYTES { hash::of(&[&step.input]) } else { 0 }
}

pub fn result(call: &Call, step: &Step) -> u64 {
    let output = if step.output.len() > WHOLE_BYTES { &step.output } else { &call.output };
    // In a call that worked, a long number is more likely a size or count that is growing than an id.
    let is_noise = |found: &str| {
        // And a hash from git, or one that is all the output, is the result itself.
        let is_hash = found.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
        let is_result = is_hash && (call.command.contains("git ") || found == output.trim());
        call.failed || !(is_result || found.parse::<u64>().is_ok())
    };
    // So is an address, as in a debugger, but not the one in `<Thing object at 0x7f3a5c>`, which each run chooses anew.
    let is_address = |found: &Range<usize>| {
        let begins_as_one = ["0x", "0000"].iter().any(|start| output[found.clone()].starts_with(start));
        !call.failed && begins_as_one && !output[found.end..].starts_with('>')
    };
    let noise = NONCE.ranges(output).filter(|found| is_noise(&output[found.clone()]) && !is_address(found));
    hash::of(&[if call.failed { "failed" } else { "" }, &text::one_line(&splice(output, noise, ""))])
}
