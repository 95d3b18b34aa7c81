//! The console requests that read.

use serde::{Deserialize, Serialize};

use super::Command;
use super::command::LibrarySync;
use crate::library::SkillState;
use crate::session::Event;
use crate::{Step, ToolKinds, Values};

/// What is switched on, when each harness last called, and what waits.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Status {}

/// Totals, recent days, spending and the measured benefit.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Stats {
    /// How far back turns, days and spending go. The default is 30. The holdout uses all turns.
    pub days: Option<u64>,
}

/// What a session's last turn was given. Without a session, it is about the project's last turn.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SessionStatus {
    /// The session's harness.
    pub harness: Option<String>,
    /// Its id.
    pub session: Option<String>,
    /// A sub-agent's id.
    pub agent: Option<String>,
    /// The session's kept events, oldest first. The answer is as it will be once they are handled.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier: Vec<Values>,
}

/// What `handle` would answer, for when another process holds the write lock. The host carries out the effects, keeps the answer's `keep`, and gives that to `handle` later.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SessionRehearse {
    /// An `Event`.
    #[cfg_attr(feature = "schema", schemars(with = "Values"))]
    pub event: Box<Event>,
    /// A name for it that no other event of the session has.
    pub id: String,
    /// The session's kept events, oldest first.
    #[serde(default)]
    pub earlier: Vec<Values>,
    /// The fields of a `library.sync` that met the lock too.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Values>"))]
    pub library: Option<LibrarySync>,
}

/// The journal, newest first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct JournalList {
    /// Only this rule.
    pub rule: Option<String>,
    /// Only this action.
    pub action: Option<String>,
    /// Only models whose name holds this.
    pub model: Option<String>,
    /// Only this session.
    pub session: Option<String>,
    /// Only from this time on.
    pub since: Option<u64>,
}

/// The journal, counted by rule, model, action and day.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct JournalStats {}

/// The settings, with the values in force.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SettingsList {
    /// Only this setting.
    pub key: Option<String>,
    /// The values in force for this model.
    pub model: Option<String>,
}

/// The experiences, newest first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct MemoryList {}

/// The experiences that match some words, best first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct MemorySearch {
    /// Words to look for.
    pub text: String,
}

/// One experience in full.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct MemoryShow {
    /// The id, or four or more of its first digits.
    pub id: String,
}

/// The preferences, newest first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PreferencesList {}

/// The facts, last updated first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct FactsList {
    /// Only facts that hold this text.
    pub text: Option<String>,
}

/// The projects, by name.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ProjectsList {}

/// The model jobs that wait.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct JobsList {}

/// A list of all that is stored, as items for `import`. The library's files are not in it: the host adds each memory
/// file and log as `{type: "file", path, text}`, and each skill as `{type: "skill", state, name, files: [{path, text, base64?, executable?}]}`,
/// with their text redacted.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Export {}

/// Removes the secrets from a text.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Redact {
    /// Any text.
    pub text: String,
    /// The name of the library's file that it is from, which is then read as typed. A script loses only what is unmistakably a secret.
    #[serde(default)]
    pub path: String,
    /// Whether a person wrote it for pawl. A plain word after a label, as in `password: press Enter`, then stays.
    #[serde(default)]
    pub typed: bool,
}

/// Runs the tool-call guard over a turn. It uses only the request's `settings`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CallsScan {
    /// The calls in order.
    pub steps: Vec<Step>,
    /// The kinds of their tools.
    #[serde(default)]
    pub tool_kinds: ToolKinds,
}

/// The skills. Candidates come first, with those that recur across sessions at their head.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SkillsList {}

/// One skill in full.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SkillsShow {
    /// The skill.
    pub name: String,
    /// Its shelf, where two have its name. The default is the enabled one.
    pub state: Option<SkillState>,
    /// Compare with this skill instead.
    pub against: Option<String>,
}

/// The enabled skills, judged by their use.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SkillsHealth {}

/// The changes to the library, newest first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SkillsLog {}

/// Work that waits to be drafted.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SkillsPending {}

/// Today's work that no summary has covered.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SkillsToday {}

/// Checks one project's records against its index.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct StoreCheck {}

/// What a command would answer, with nothing changed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Preview {
    /// A `Command`, with its `op`. The fields that any request may carry go beside `command`, not in it.
    #[cfg_attr(feature = "schema", schemars(with = "crate::Values"))]
    pub command: Box<Command>,
}

/// The errors that sessions are warned of, the most often met first. `memory.forget` dismisses one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PitfallsList {}
