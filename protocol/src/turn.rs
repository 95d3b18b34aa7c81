//! What a host may know of a turn and its tools, beyond the WIT's records.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A user's explicit judgement of a turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Rating {
    /// The turn did what was asked.
    Positive,
    /// It did not.
    Negative,
}

/// What a tool does. Without one, pawl guesses from the tool's name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum ToolKind {
    /// It runs a command line.
    Shell,
    /// It changes or creates a file.
    Edit,
    /// It shows a file.
    Read,
    /// It keeps a plan or a list, and changes nothing else.
    Note,
    /// It waits, or looks in on a job that runs in the background.
    Wait,
    /// It asks pawl, whose answers must not be learned again.
    Own,
    /// It does anything else. A kind that this release does not know is read as this one.
    #[serde(other)]
    Other,
}

/// The kinds of tools, by their names.
pub type ToolKinds = BTreeMap<String, ToolKind>;

/// The `details` of a turn given to `evaluate-turn`. Every field is optional.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct TurnDetails {
    /// When the turn began. The default is `now`.
    pub at: Option<u64>,
    /// The harness that ran it. With one, the id alone identifies the turn; without, the id and the task do.
    pub harness: Option<String>,
    /// The harness's id for the session.
    pub session: Option<String>,
    /// How many model requests it took. The default is the number of calls.
    pub requests: Option<u32>,
    /// How many times a loop guard fired.
    pub guards: u32,
    /// Whether the user spoke again while it ran.
    pub steered: bool,
    /// The user's rating.
    pub rating: Option<Rating>,
    /// The user's next message, which may correct or restate the task.
    pub reply: Option<String>,
    /// The goal that it worked towards.
    pub goal: Option<Goal>,
    /// Whether the task came from another agent, and so holds no preference of the user's.
    pub delegated: bool,
    /// Whether to queue model jobs for it.
    pub jobs: bool,
    /// The kinds of the tools that it called.
    pub tool_kinds: ToolKinds,
    /// The path of the log that holds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
    /// The loops that a scan of its log found.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub loops: Vec<LoggedLoop>,
}

/// A loop that nothing stopped.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct LoggedLoop {
    /// The shape of the loop.
    pub rule: String,
    /// The characters from its onset on, if it is in a stream.
    #[serde(default)]
    pub characters: u32,
    /// The repeated calls, if it is among calls.
    #[serde(default)]
    pub calls: u32,
}

/// A goal of the harness's. The turns under one goal are one unit of work, and share its end.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Goal {
    /// The harness's id for it.
    pub id: String,
    /// `active`, `paused`, `blocked` or `complete`.
    pub phase: String,
}
