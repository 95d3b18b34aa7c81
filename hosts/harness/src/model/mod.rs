//! A model call and its reply, as every backend sees them.

pub mod child;

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::Value;

/// The most that is read from a backend. The longest skill that can be allowed is 100,000 characters.
pub const REPLY_BYTES: usize = 1 << 20;

/// The component's `model` job.
#[derive(Debug)]
pub struct Call {
    pub id: String,
    pub purpose: String,
    pub system: String,
    pub prompt: String,
    pub max_tokens: usize,
    pub timeout_ms: u64,
}

/// The component's `JobResult`, without the id.
#[derive(Debug, Default, PartialEq)]
pub struct Reply {
    /// Whole, or as far as it came before the error.
    pub text: String,
    pub error: Option<String>,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
}

#[cfg(test)]
pub(crate) fn printed(text: &str) -> Reply {
    Reply { text: text.to_owned(), ..Reply::default() }
}

impl Call {
    pub fn timeout(&self) -> Duration {
        Duration::from_millis(self.timeout_ms)
    }

    /// For a backend that has no system prompt of its own.
    pub fn as_one_text(&self) -> String {
        format!("{}\n\n{}", self.system, self.prompt)
    }

    pub fn timed_out(&self) -> String {
        format!("timed out after {:.0} s", self.timeout().as_secs_f64().ceil())
    }
}

pub fn too_long() -> String {
    format!("sent more than {} MiB", REPLY_BYTES >> 20)
}

/// A backend's complaint on one line. A long one loses whole words from its start, so that no key is cut in half.
pub fn excerpt(complaint: &str) -> String {
    let mut length = 0;
    let fits = |word: &&str| {
        length += word.len() + 1;
        length <= 400
    };
    let mut words: Vec<&str> = complaint.split_whitespace().rev().take_while(fits).collect();
    words.reverse();
    words.join(" ")
}

pub fn locate(name: &str) -> Result<PathBuf> {
    which::which(name).ok().with_context(|| format!("`{name}` is not on PATH"))
}

/// A harness's own command, for one model call.
pub fn command(name: &str, arguments: &[&str], model: Option<&str>) -> Result<Command> {
    let mut command = Command::new(locate(name)?);
    command.args(arguments).args(model.into_iter().flat_map(|model| ["--model", model]));
    Ok(command)
}

pub fn with_usage(reply: Reply, usage: &Value) -> Reply {
    Reply { input_tokens: usage["input_tokens"].as_u64(), output_tokens: usage["output_tokens"].as_u64(), ..reply }
}
