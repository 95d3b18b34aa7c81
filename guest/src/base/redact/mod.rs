//! Removes secrets and `<private>` text. It runs before any clipping, and expects text that a host or
//! harness has already cut, so half a key or a lone tag counts.
//!
//! Each rule passes over the text once. It looks a bounded way ahead until it has found a secret, and then goes on
//! from the secret's end, so no text makes it slow.

pub mod blocks;
mod commands;
mod keys;
mod labels;
mod names;
#[cfg(test)]
mod tests;
mod values;

use std::ops::Range;

use serde_json::Value;

use super::pattern::{self, splice};
use super::text;
use crate::base::order::Order;

pub const MARK: &str = "[redacted]";

/// Where a text is from, which decides how much doubt is enough.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// A session. Nobody is there to ask.
    Captured,
    /// A person who wrote it for pawl. A plain word after a label stays.
    Typed,
    /// A skill's text. A lone `<private>` stays too, since harnesses read the file as it is.
    Skill,
    /// A skill's script. What follows `token =` is mostly code, and replacing that would break it.
    Script,
}

impl Source {
    pub fn of_library_file(path: &str) -> Self {
        match path.rsplit_once('.') {
            Some((_, ending)) if text::among(ending, "py js mjs cjs ts rb go rs java php") => Self::Script,
            _ if text::starts_with_any(path, &["memory/", "logs/"]) => Self::Typed,
            _ => Self::Skill,
        }
    }
}

/// Colour codes go too, since they hide secrets and errors from every pattern.
pub fn redact(text: &str) -> String {
    redact_as(Source::Captured, &pattern::COLOUR.replace(text, ""))
}

pub fn redact_as(source: Source, text: &str) -> String {
    splice(text, secrets(source, text), MARK)
}

/// A part of a text, redacted by what surrounds it too.
pub fn part(text: &str, part: Range<usize>) -> String {
    let all = secrets(Source::Captured, text);
    let inside = all.into_iter().filter(|secret| secret.start < part.end && secret.end > part.start);
    let shifted = inside.map(|secret| secret.start.saturating_sub(part.start)..secret.end.min(part.end) - part.start);
    splice(&text[part.clone()], shifted, MARK)
}

/// Changes every text in a JSON value.
pub fn each_text(value: &mut Value, change: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(text) => change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_text(item, change)),
        Value::Object(fields) => fields.values_mut().for_each(|field| each_text(field, change)),
        _ => {}
    }
}

/// Redacts every text in a JSON value.
pub fn json(value: &mut Value) {
    each_text(value, &mut |text| *text = redact(text));
}

/// Sorted by their start. They may overlap.
pub fn secrets(source: Source, text: &str) -> Vec<Range<usize>> {
    let words: Vec<Range<usize>> = pattern::SECRET_WORD.ranges(text).collect();
    let mut guessed = keys::in_urls(text);
    if source != Source::Script {
        guessed.extend(labels::values(text, &words));
        guessed.extend(commands::passwords(text));
    }
    guessed.retain(|secret| source == Source::Captured || !values::is_plain(&text[secret.clone()]));
    let mut secrets =
        [guessed, blocks::of(source, text), keys::of_vendors(text), labels::random_nearby(text, &words)].concat();
    secrets.order_by_key(|range| range.start);
    secrets
}

/// Redacted text on one line, of at most `limit` code points.
pub fn excerpt(text: &str, limit: usize) -> String {
    text::clip(&text::one_line(&redact(text)), limit)
}

/// At most `bytes` of a text, from `at` on.
fn ahead(text: &str, at: usize, bytes: usize) -> &str {
    &text[at..text.floor_char_boundary(at + bytes)]
}

/// At most `bytes` of a text, up to `at`.
fn behind(text: &str, at: usize, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(at.saturating_sub(bytes))..at]
}

/// How many bytes at the start of a text pass a test. The test must treat all bytes past ASCII alike.
fn span(text: &str, is_part: impl Fn(u8) -> bool) -> usize {
    text.bytes().position(|byte| !is_part(byte)).unwrap_or(text.len())
}

/// `task-…` holds `sk-`, but in JSON a word can follow the letter of an escape.
fn starts_word(text: &str, at: usize) -> bool {
    match text.as_bytes()[..at] {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', b'2' | b'3', b'0' | b'2' | b'A' | b'D'] | [] => true,
        [.., before] => !before.is_ascii_alphanumeric(),
    }
}
