//! The user's own text, where it seems to hold a secret.

use anyhow::Result;
use pawl_protocol::console::query::Redact;
use pawl_protocol::console::{Operation, Request};

use super::reader;
use crate::output;

#[derive(clap::Args, Clone, Copy)]
pub struct Typed {
    /// Keep what looks like a secret in your own text. Otherwise pawl asks or, with no terminal, redacts it and says so
    #[arg(long, global = true)]
    pub as_typed: bool,
}

impl Typed {
    /// The request, with the user's choice for the text in it.
    pub fn settle<O: Operation>(self, request: impl Into<Request<O>>, text: &str) -> Result<Request<O>> {
        let mut as_typed = self.as_typed;
        if !as_typed && output::can_ask() {
            let redacted = reader()?.query(Redact { text: text.to_owned(), typed: true, ..Redact::default() })?.text;
            as_typed = redacted != text && ask_to_keep(&format!("pawl would save this as:\n{redacted}"))?;
        }
        Ok(Request { as_typed, ..request.into() })
    }
}

pub fn ask_to_keep(otherwise: &str) -> Result<bool> {
    output::warn(&format!("your text seems to hold a secret; {otherwise}"));
    output::confirm("Keep it as you typed it instead?", false)
}

pub fn tells_of_redaction(warning: &str) -> bool {
    warning.ends_with("replaced with [redacted]")
}

/// A warning of the component's, with the way out if it has one.
pub fn explained(warning: &str) -> String {
    if tells_of_redaction(warning) { format!("{warning}; --as-typed keeps it") } else { warning.to_owned() }
}

pub fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| output::warn(&explained(warning)));
}
