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
    /// Whether `model` is the whole name.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub exact_model: bool,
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

/// The turns and lessons that hold some words, an error, a file's name or an id, best first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct MemorySearch {
    /// Words to look for.
    pub text: String,
}

/// One experience, or a turn that a search found, in full.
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
pub struct Export {
    /// Only the experiences of this kind of task, such as `bugfix`, with their projects.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pattern: Option<String>,
}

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

/// What keeps going wrong, how the work is checked, and what the user keeps asking for. Without a span of time it covers all turns.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// Only turns from this time on.
    pub since: Option<u64>,
    /// Only turns before this time.
    pub before: Option<u64>,
}

/// What the next session in the request's project will be told at its start.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Brief {
    /// The session's harness.
    pub harness: String,
    /// As in the event `start`.
    pub instructions: Option<String>,
    /// Files of an earlier answer that no longer exist.
    #[serde(default)]
    pub gone: Vec<String>,
}

/// A file of the request's project as it would be with pitfalls, commands and preferences in pawl's block, or with a skill. The host writes it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Share {
    /// What to add to the block. The default is all that is not personal.
    pub ids: Option<Vec<String>>,
    /// An enabled skill, whose `SKILL.md` the file is to be.
    pub skill: Option<String>,
    /// The file's path from the project's root, for the diff.
    pub path: String,
    /// Its text exactly as it is now, or empty text if it does not exist.
    #[serde(default)]
    pub text: String,
    /// The user's home folder, which is never written.
    pub home: Option<String>,
}

/// The agent's tools.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ToolsList {}

/// Runs one of the agent's tools that only read, in the request's project.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ToolsRead {
    /// The tool.
    pub name: String,
    /// What the model gave it.
    #[serde(default)]
    pub arguments: Values,
    /// The caller's harness, if it is known.
    pub harness: Option<String>,
    /// Its session. The default is the one that last took a prompt in the project.
    pub session: Option<String>,
}

/// The marks that `logs.mark` has left.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct LogsMarks {}
