//! Skills, and changes to the library.

use serde::{Deserialize, Serialize};

use crate::library::SkillState;

/// A skill or a candidate in a list.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SkillItem {
    /// Its name.
    pub name: String,
    /// Where it stands.
    pub state: SkillState,
    /// Its description.
    pub description: String,
    /// The name of the project that it belongs to or, as a candidate, would. Without one it is global.
    pub project: Option<String>,
    /// The roots of that project's work trees, in which it is linked.
    #[serde(default)]
    pub roots: Vec<String>,
    /// The length of its text.
    pub chars: usize,
    /// When pawl first saw it.
    pub at: u64,
    /// Sessions that used it.
    pub uses: i64,
    /// When one last did.
    pub last_used: Option<u64>,
    /// Uses that went well.
    pub successes: i64,
    /// Uses that went badly.
    pub failures: i64,
    /// Whether its work came up in several sessions.
    pub recurring: bool,
    /// What stops it from being enabled.
    pub problems: Vec<String>,
}

/// A skill in full.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SkillDetails {
    /// What a list shows of it.
    #[serde(flatten)]
    pub item: SkillItem,
    /// Its file, within the library.
    pub path: String,
    /// That file's text.
    pub text: String,
    /// A hash of the text, for `skills.edit` and `skills.merge`.
    pub version: String,
    /// The turns behind its draft.
    pub turns: Vec<String>,
    /// What to look at before enabling it.
    pub warnings: Vec<String>,
    /// Enabled skills that resemble it.
    pub similar: Vec<String>,
    /// Its text against the most similar enabled skill, or against nothing.
    pub diff: String,
    /// Why its last uses went badly.
    pub fail_reasons: Vec<String>,
}

/// The enabled skills, judged.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SkillsHealth {
    /// The skills.
    pub items: Vec<SkillHealth>,
    /// How many there are.
    pub enabled: usize,
    /// The most that is advised.
    pub limit: usize,
}

/// How an enabled skill is doing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SkillHealth {
    /// Its name.
    pub name: String,
    /// The judgement.
    pub tier: SkillTier,
    /// From 0 to 100, by freshness, use and reliability.
    pub score: u32,
    /// Sessions that used it.
    pub uses: i64,
    /// Uses that went well.
    pub successes: i64,
    /// Uses that went badly.
    pub failures: i64,
    /// Days since it was used or enabled.
    pub idle_days: u64,
    /// Why its last uses went badly.
    pub fail_reasons: Vec<String>,
    /// What to do about it.
    pub advice: String,
}

/// A judgement of a skill.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum SkillTier {
    /// It fails too often.
    Problem,
    /// It has long been unused.
    Idle,
    /// It works.
    Good,
    /// Too little is known.
    Ok,
}

/// A past change to the library.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct LedgerEntry {
    /// Its number.
    pub id: String,
    /// When it was made.
    pub at: u64,
    /// Its kind, such as `enable`.
    pub action: String,
    /// The skill or file.
    pub name: String,
    /// What was done.
    pub summary: String,
    /// Whether it can be taken back.
    pub undoable: bool,
    /// Whether it has been.
    pub undone: bool,
}

/// Work that waits to be drafted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PendingDrafts {
    /// The stretches of work.
    pub items: Vec<PendingDraft>,
    /// How to draft a skill from one.
    pub instructions: String,
}

/// A stretch of work that may hold a skill.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PendingDraft {
    /// The `window` for `skills.draft`.
    pub id: String,
    /// When it was queued.
    pub at: u64,
    /// In how many sessions its fix or procedure came up.
    pub sessions: usize,
    /// Whether that is more than one.
    pub recurring: bool,
    /// Its trace.
    pub prompt: String,
}

/// Today's work that no summary has covered.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Today {
    /// `YYYY-MM-DD`.
    pub day: String,
    /// The summary.
    pub text: String,
    /// The turns that it covers.
    pub turns: usize,
}

/// What a report of the library showed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Synced {
    /// Whether anything differed from the last report.
    pub changed: bool,
    /// Whether file jobs wait.
    pub work: bool,
}

/// A change to the library. The host then does its `files` jobs.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct LibraryChange {
    /// Its entry in the ledger.
    pub id: String,
    /// Its kind, unless nothing changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<String>,
    /// The skill or file, unless nothing changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// What was done.
    pub summary: String,
    /// The change to the files.
    pub diff: String,
    /// What the user should look at.
    pub warnings: Vec<String>,
    /// Always true.
    pub work: bool,
}
