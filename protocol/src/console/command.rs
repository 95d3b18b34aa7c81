//! The console requests that write.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::library::SkillState;
use crate::{Project, Rating, Values};

/// Changes settings, all or none, for the request's project, a model or the user.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SettingsSet {
    /// Names and values. `null` restores the default.
    pub values: Values,
    /// For models whose name holds this.
    pub model: Option<String>,
    /// The values in force that the user saw. If one has changed since, the command fails as `changed`.
    #[serde(default, skip_serializing_if = "Values::is_empty")]
    pub was: Values,
}

/// Lets the next cut or denial through, if it comes within a day.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Allow {
    /// Take back a pass that has not been used.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cancel: bool,
}

/// Marks a false alarm, and spares its pattern in its project.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct JournalWrong {
    /// An entry's id, or `last`.
    pub id: String,
    /// Take the mark back, so that the pattern fires again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub undo: bool,
}

/// Deletes the journal's entries of the request's project, or all of them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct JournalClear {}

/// Adds the user's own lesson to the request's project or, without one, to all.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct MemoryAdd {
    /// The lesson.
    pub text: String,
}

/// Changes an experience.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct MemoryEdit {
    /// The experience.
    pub id: String,
    /// The user's own text, to be recalled in place of pawl's. Empty text restores pawl's.
    pub text: Option<String>,
    /// The `note` that the user saw, or empty text if there was none. If it has changed since, the command fails as `changed`.
    pub was: Option<String>,
    /// Whether to keep it from collection and rank it higher.
    pub pinned: Option<bool>,
    /// A rating of its turn, which replaces any earlier one.
    pub rating: Option<Rating>,
}

/// Forgets for good. Its `preview` says what else will go. Give `ids`, `all`, or a span of time.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct MemoryForget {
    /// Ids of experiences, turns, preferences, pitfalls or facts.
    #[serde(default)]
    pub ids: Vec<String>,
    /// Everything of the request's project, or of every project.
    #[serde(default)]
    pub all: bool,
    /// What was learned from this time on.
    pub since: Option<u64>,
    /// What was learned before this time.
    pub before: Option<u64>,
}

/// Brings projects down to their caps.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct MemoryCollect {}

/// Adds a preference for the request's project or, without one, for all.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PreferencesAdd {
    /// The preference.
    pub text: String,
    /// The id of a preference whose place it takes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces: Option<String>,
}

/// Puts a waiting preference into effect.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PreferencesApprove {
    /// The preference.
    pub id: String,
}

/// Sets a fact of the request's project, as confirmed by the user.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct FactsSet {
    /// Such as `test-command`.
    pub predicate: String,
    /// Its value.
    pub object: String,
}

/// Makes places known before their turns are learned, so that each finds its project whatever the order. The answer names the project of each.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ProjectsEnter {
    /// At most 10,000 places.
    pub places: Vec<Project>,
}

/// Renames the request's project. The new name can then be used to name it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ProjectsRename {
    /// The new name.
    pub name: String,
}

/// Moves all that the request's project holds into another, for which it then stands.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ProjectsMerge {
    /// The other project.
    pub into: Project,
}

/// Imports pawl's export, or the journal lines, settings and experiences of the tools that pawl replaces. Items that
/// name no project go to the request's. A `preferences.md` is `{type: "preferences-file", text}`, and a file of
/// Claude Code's memory is `{type: "agent-memory", harness, text, at}`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Import {
    /// At most 1,000 items.
    pub items: Vec<Value>,
}

/// Rebuilds what is derived from the records of the request's project, a batch at a time.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct StoreRepair {}

/// Applies today's rules for secrets to a batch of what is stored. Send the answer's `next` as the `cursor`, until it is `null`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct StoreRedact {}

/// Brings the records that another release indexed under this one's rules, a batch at a time, in the request's
/// project or in all. Recall goes on meanwhile. Back the store up first, and never make an agent wait for it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct StoreRebuild {}

/// Tells the component what the library holds. It is put off while file jobs wait.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct LibrarySync {
    /// Text by path.
    pub files: BTreeMap<String, String>,
    /// Names in the harnesses' skill folders that are not pawl's.
    #[serde(default)]
    pub foreign: Vec<String>,
    /// The paths of files that are not UTF-8 text. They are neither read nor written.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unreadable: Vec<String>,
}

/// Creates the memory files that are missing, and writes and links the review skill.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct LibrarySetup {
    /// How the agent is to run pawl, quoted for a shell.
    pub command: String,
}

/// Enables a candidate, in the project that it came from.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SkillsEnable {
    /// The candidate.
    pub name: String,
    /// Enable it in every project. With this, the skill may be one that is enabled already.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub global: bool,
}

/// Folds a candidate into an enabled skill, and removes the candidate.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SkillsMerge {
    /// The candidate.
    pub name: String,
    /// The enabled skill.
    pub into: String,
    /// The merged `SKILL.md`. The default adds the candidate's new lines to the skill.
    pub text: Option<String>,
    /// Without `text`: put the candidate's text in place of the skill's, under the skill's name.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub replace: bool,
    /// The `version` of the enabled skill that the user saw. If it has changed since, the command fails as `changed`.
    pub version: Option<String>,
}

/// Rejects a candidate.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SkillsReject {
    /// The candidate.
    pub name: String,
    /// Why.
    pub reason: Option<String>,
}

/// Archives an enabled skill.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SkillsArchive {
    /// The skill.
    pub name: String,
}

/// Enables an archived skill again.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SkillsRestore {
    /// The skill.
    pub name: String,
}

/// Replaces the text of a skill or candidate.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SkillsEdit {
    /// The skill.
    pub name: String,
    /// Its shelf, where two have its name. The default is the enabled one.
    pub state: Option<SkillState>,
    /// The new `SKILL.md`.
    pub text: String,
    /// The `version` that the user saw. If the file has changed since, the command fails as `changed`.
    pub version: Option<String>,
}

/// Adds a candidate that an agent or a person drafted.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SkillsDraft {
    /// The item of `skills.pending` that it answers.
    pub window: Option<String>,
    /// A `SKILL.md`, or `SKIP:` and a reason.
    pub text: String,
}

/// Adds a line to `USER.md` or an entry to `LESSONS.md`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SkillsNote {
    /// With a title it is a lesson; without, a line of the profile.
    pub title: Option<String>,
    /// The text.
    pub text: String,
}

/// Saves today's summary.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SkillsSummary {
    /// The default is the text of `skills.today`.
    pub text: Option<String>,
}

/// Takes a change back.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SkillsUndo {
    /// A ledger entry. The default is the user's last change that still stands.
    pub id: Option<String>,
}

/// Ends a review. Its `summary` is the report, and the message of the commit that the host makes if the library is a repository.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SkillsFinish {}

/// Puts the user's own advice in place of a pitfall's fix.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PitfallsEdit {
    /// The pitfall.
    pub id: String,
    /// The advice. Empty text restores pawl's.
    pub text: String,
    /// The user's advice as they saw it, or empty text if there was none. If it has changed since, the command fails as `changed`.
    pub was: Option<String>,
}

/// Runs one of the agent's tools that write, in the request's project.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ToolsWrite {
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

/// Ends the pause that a backend's failures earned. A host sends this when the user has chosen another.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct JobsResume {}

/// Queues work to be drafted as a skill, however little of it there is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SkillsCollect {
    /// One turn or experience. The default is a whole session.
    pub id: Option<String>,
    /// That session's harness.
    pub harness: Option<String>,
    /// Its id. The default is the session of the last turn in the request's project.
    pub session: Option<String>,
}

/// Notes how far the host has read its logs. Marks are not exported, and `store.repair` drops them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct LogsMark {
    /// For each log a name of up to 64 letters and digits, such as a hash of its path, and any JSON. `null` removes a mark.
    pub marks: Values,
}
