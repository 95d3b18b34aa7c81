//! A model call and its reply, as every backend sees them.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The most that is read from a backend. The longest skill that can be allowed is 100,000 characters.
pub const REPLY_BYTES: usize = 1 << 20;

/// The component's `model` job.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Call {
    pub id: String,
    pub purpose: String,
    pub system: String,
    pub prompt: String,
    pub max_tokens: u64,
    pub timeout_ms: u64,
}

/// The component's `JobResult`, without the id.
#[derive(Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    /// Whole, or as far as it came before the error.
    pub text: String,
    pub error: Option<String>,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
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
