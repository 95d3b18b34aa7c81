//! Text that a person wrote for pawl. It is never cut, and never changed without a warning.

use super::error::{Error, Result};
use super::pattern::splice;
use super::redact::{self, MARK, Source};
use super::text;

/// The texts of one request, and what the user must be told of them.
#[derive(Debug, Default)]
pub struct Typing {
    /// Whether the user has chosen to keep what looks like a secret.
    keeps_secrets: bool,
    /// Whether that choice has made a difference.
    pub has_kept: bool,
    pub warnings: Vec<String>,
}

pub fn require_within(what: &str, typed: &str, limit: usize) -> Result<()> {
    match text::length(typed) {
        length if length > limit => Err(Error::invalid(format!(
            "{what} has {length} characters, and the limit is {limit}; nothing was saved, so shorten it or split it"
        ))),
        _ => Ok(()),
    }
}

/// For a request that names the version of a text which the user saw.
pub fn require_unchanged<T: PartialEq>(what: &str, seen: Option<T>, now: T) -> Result<()> {
    match seen {
        Some(seen) if seen != now => {
            Err(Error::new("changed", format!("{what} has been changed since you opened it; nothing was saved")))
        }
        _ => Ok(()),
    }
}

impl Typing {
    pub fn new(keeps_secrets: bool) -> Self {
        Self { keeps_secrets, ..Self::default() }
    }

    /// `what` names the text in errors and warnings, as in "the lesson".
    pub fn take(&mut self, what: &str, typed: &str, limit: usize) -> Result<String> {
        let typed = text::clean_file(typed);
        require_within(what, typed.trim(), limit)?;
        Ok(self.screen(what, Source::Typed, typed.trim(), ""))
    }

    /// Redacts a text, except in the lines that its earlier version had too.
    pub fn screen(&mut self, what: &str, source: Source, typed: &str, earlier: &str) -> String {
        let mut secrets = redact::secrets(source, typed);
        secrets.retain(|secret| earlier.is_empty() || !earlier.contains(lines_around(typed, secret)));
        if secrets.is_empty() || self.keeps_secrets {
            self.has_kept |= !secrets.is_empty();
            return typed.to_owned();
        }
        self.warnings.push(format!("{what} seems to hold a secret, which was replaced with {MARK}"));
        splice(typed, secrets, MARK)
    }
}

fn lines_around<'a>(text: &'a str, part: &std::ops::Range<usize>) -> &'a str {
    let start = text[..part.start].rfind('\n').map_or(0, |at| at + 1);
    let end = text[part.end..].find('\n').map_or(text.len(), |at| part.end + at);
    &text[start..end]
}
