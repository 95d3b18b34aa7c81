//! The guard's journal and verdicts.

use serde::{Deserialize, Serialize};

use super::{Page, Paged};
use crate::Values;

/// What the guard did about a loop.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum GuardAction {
    /// It cut the stream and asked again.
    Retried,
    /// It cut the stream and ended the request.
    #[default]
    Stopped,
    /// It reminded the agent.
    Reminded,
    /// It denied a call.
    Denied,
    /// It would have cut or denied, but the mode is `watch`.
    Watched,
    /// It let the loop through at the user's word.
    Allowed,
}

/// A cut, reminder or denial.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct JournalEntry {
    /// Six letters.
    pub id: String,
    /// When it happened.
    pub at: u64,
    /// What was done.
    pub action: GuardAction,
    /// The shape of the loop.
    pub rule: String,
    /// `reasoning`, `text`, `tool`, `calls` or `steps`.
    pub channel: String,
    /// One sentence that explains it.
    pub reason: String,
    /// Characters or calls read when the rule fired.
    pub offset: u32,
    /// Where the repeating began.
    pub onset: u32,
    /// The distance between repeats, or 0.
    pub period: u32,
    /// A redacted sample of what was repeated.
    pub evidence: String,
    /// The text just before the onset.
    pub lead: String,
    /// The project's id.
    pub project: Option<String>,
    /// Its name.
    pub project_name: Option<String>,
    /// The harness.
    pub harness: Option<String>,
    /// The session's id.
    pub session: Option<String>,
    /// The turn's id.
    pub turn: Option<String>,
    /// The model.
    pub model: Option<String>,
    /// Its provider.
    pub provider: Option<String>,
    /// The preset in force.
    pub preset: Option<String>,
    /// The limits that the preset and the settings gave the rules.
    #[serde(default)]
    pub thresholds: Values,
    /// Whether the user marked it as a false alarm.
    pub wrong: bool,
    /// Numbers and short texts from the host.
    pub details: Values,
}

/// A part of the journal, newest first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct JournalPage {
    /// The entries.
    #[serde(flatten)]
    pub page: Page<JournalEntry>,
    /// Entries of the project, or of all.
    pub total: usize,
    /// Those that pass the filters.
    pub matched: usize,
}

impl Paged for JournalPage {
    type Item = JournalEntry;

    fn into_page(self) -> Page<JournalEntry> {
        self.page
    }
}

/// The journal, counted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct JournalStats {
    /// Entries.
    pub count: usize,
    /// Those marked as false alarms.
    pub wrong: usize,
    /// Largest first.
    pub by_rule: Vec<NamedCount>,
    /// Largest first.
    pub by_model: Vec<NamedCount>,
    /// Largest first.
    pub by_action: Vec<NamedCount>,
    /// Newest first.
    pub by_day: Vec<NamedCount>,
    /// The oldest entry's time.
    pub earliest: Option<u64>,
    /// The newest entry's time.
    pub latest: Option<u64>,
}

/// A row of a count.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct NamedCount {
    /// What was counted.
    pub name: String,
    /// How many there are.
    pub count: usize,
}

/// A pass for the next cut or denial.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Allowance {
    /// When it lapses, or 0 if it was cancelled.
    pub until: u64,
}

/// An entry that was marked as wrong.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct FalseAlarm {
    /// The entry's id.
    pub id: String,
    /// The project in which its pattern is now spared.
    pub project_name: Option<String>,
    /// A redacted case for a bug report.
    pub case: BugCase,
}

/// A record that `pawl scan` reads. It names no project or session.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct BugCase {
    /// The entry's id.
    pub id: String,
    /// Always `healthy`.
    pub label: String,
    /// The version of pawl.
    pub version: String,
    /// The rule that fired.
    pub rule: String,
    /// `reasoning`, `text` or `tool`.
    pub channel: String,
    /// What the rule said.
    pub reason: String,
    /// Where it fired.
    pub offset: u32,
    /// Where it took the loop to begin.
    pub onset: u32,
    /// The period that it found.
    pub period: u32,
    /// The model.
    pub model: Option<String>,
    /// The preset in force.
    pub preset: Option<String>,
    /// The lead and the evidence.
    pub text: String,
}

/// A journal that was cleared.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct JournalCleared {
    /// Entries that were deleted.
    pub removed: usize,
    /// Always true: the host purges the store's logs.
    pub erased: bool,
}

/// What the tool-call guard makes of a turn. Positions count calls.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CallsVerdict {
    /// Whether a call would have been denied. Only then are the optional fields there.
    #[serde(rename = "loop")]
    pub is_loop: bool,
    /// The shape of the loop.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// The call that would have been denied.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<u32>,
    /// Where the repeating began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub onset: Option<u32>,
    /// The calls in one round.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub period: Option<u32>,
    /// One sentence that explains it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The call, redacted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<String>,
    /// Reminders that came first.
    pub reminders: u32,
}
