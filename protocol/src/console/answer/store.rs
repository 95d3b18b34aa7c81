//! Projects, and the store as a whole.

use serde::{Deserialize, Serialize};

use crate::Values;

/// A project's id and name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ProjectName {
    /// Its id.
    pub id: String,
    /// Its name.
    pub name: String,
}

/// A project in a list.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ProjectItem {
    /// Its id.
    pub id: String,
    /// Its name.
    pub name: String,
    /// Its name with as much before it as tells it from every other project, such as `work/api`.
    pub label: String,
    /// The id of the project that it seems to have been split from, and could be merged into.
    pub part_of: Option<String>,
    /// What its id was derived from, such as `remote:host/team/shop`.
    pub origin: String,
    /// Its root on this machine, as last seen.
    pub folder: Option<String>,
    /// Experiences that it holds.
    pub experiences: usize,
    /// Turns in its log.
    pub turns: usize,
    /// When its latest turn began.
    pub last_turn: Option<u64>,
    /// When a turn was last learned.
    pub last_capture: Option<u64>,
    /// Whether nothing is recorded for it.
    pub excluded: bool,
}

/// One batch of a merge.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Merged {
    /// Experiences that were moved.
    pub moved: usize,
    /// Whether to send the command again.
    pub more: bool,
    /// On the last batch, the name of the project that is kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub into: Option<String>,
    /// On the last batch, the facts and settings for which the two had different values.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// One stored record, as `import` takes it back.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ExportItem {
    /// The kind of record, such as `experience`.
    #[serde(rename = "type")]
    pub kind: String,
    /// The record's own fields.
    #[serde(flatten)]
    pub fields: Values,
}

/// What became of the items of an import.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Imported {
    /// Those that were taken.
    pub imported: usize,
    /// Those that were already there, or forgotten.
    pub skipped: usize,
    /// Those that were wrong.
    pub refused: Vec<Refusal>,
    /// Old entries that a full journal dropped.
    pub journal_dropped: usize,
    /// A sentence for each change that reaches beyond the new records: a setting, a preference put into effect, a fact replaced, or a secret redacted from the user's own text.
    #[serde(default)]
    pub changes: Vec<String>,
    /// Always true: file jobs may wait.
    pub work: bool,
}

/// An item that an import refused.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Refusal {
    /// Its place among the request's items.
    pub index: usize,
    /// What is wrong with it.
    pub reason: String,
}

/// A redacted text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Redacted {
    /// The text.
    pub text: String,
}

/// One batch of `store.redact`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Redaction {
    /// Records that lost a secret.
    pub redacted: usize,
    /// The `cursor` for the next batch, or `null` after the last.
    pub next: Option<String>,
    /// Set on the last batch: the host purges the store's logs.
    pub erased: bool,
}

/// What a check of one project found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct StoreCheck {
    /// Its id.
    pub project: String,
    /// The experiences that were read.
    pub checked: usize,
    /// What `store.repair` would mend.
    pub problems: Vec<String>,
}
