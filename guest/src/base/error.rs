//! Failures are values: a panic would reach the host as a bare trap.

use serde::de::DeserializeOwned;

/// The WIT's `failure`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    /// One of the kinds that the WIT lists.
    pub kind: &'static str,
    /// One sentence for a person.
    pub message: String,
}

/// The result of a call.
pub type Result<T> = std::result::Result<T, Error>;

const MAX_JSON_BYTES: usize = 64 << 20;

impl Error {
    pub(crate) fn new(kind: &'static str, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new("invalid", message)
    }

    pub(crate) fn not_found(what: &str, id: &str) -> Self {
        Self::new("not-found", format!("there is no {what} `{}`", super::text::clip(id, 80)))
    }
}

/// Parses a JSON argument, naming it if it is wrong.
pub fn parse<T: DeserializeOwned>(what: &str, json: &str) -> Result<T> {
    if json.len() > MAX_JSON_BYTES {
        return Err(Error::invalid(format!("the {what} has {} bytes; the limit is {MAX_JSON_BYTES}", json.len())));
    }
    serde_json::from_str(json).map_err(|error| {
        // serde quotes the offending value, which may be a secret.
        Error::invalid(format!("invalid {what}: {}", super::redact::excerpt(&error.to_string(), 600)))
    })
}
