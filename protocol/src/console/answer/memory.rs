//! Experiences, preferences and facts.

use serde::{Deserialize, Serialize};

use super::{Page, Paged};
use crate::Rating;

/// Whether a turn did what was asked, as far as the evidence shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum TurnVerdict {
    /// It did.
    Pass,
    /// It did not.
    Fail,
    /// Nothing shows it.
    Unknown,
}

/// Whether an experience has proved useful.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Generation {
    /// Not yet.
    Young,
    /// It has, and is collected later.
    Old,
}

/// Who wrote an experience's text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Author {
    /// pawl, from the turn.
    Rules,
    /// A model.
    Model,
    /// The user.
    User,
    /// An agent, with its tool or in its harness's own memory.
    Agent,
}

/// An experience in a list.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ExperienceItem {
    /// Its id.
    pub id: String,
    /// Its project's id.
    pub project: String,
    /// Its project's name.
    pub project_name: String,
    /// When its latest turn began.
    pub at: u64,
    /// Its task in a line.
    pub title: String,
    /// What an agent would be told.
    pub text: String,
    /// `turn`, `user`, `agent`, `lessons-file`, or the source that an imported record names.
    pub origin: String,
    /// The harness that ran the turn.
    pub harness: Option<String>,
    /// The kind of task.
    pub pattern: Option<String>,
    /// How smoothly the turn went, if there was one.
    pub score: Option<f64>,
    /// The chance that its task was done.
    pub estimate: Option<f64>,
    /// How it ended.
    pub verdict: TurnVerdict,
    /// `low`, `medium` or `high`.
    pub difficulty: String,
    /// How well it has served, from 0 to 1.
    pub confidence: f64,
    /// How often it was given to an agent.
    pub uses: u32,
    /// Whether it is kept from collection.
    pub pinned: bool,
    /// Whether it has proved useful.
    pub generation: Generation,
    /// Who wrote its text.
    pub lesson_by: Author,
    /// The ids of its turns.
    pub sources: Vec<String>,
}

/// A part of the experiences, newest first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ExperiencePage {
    /// The experiences.
    #[serde(flatten)]
    pub page: Page<ExperienceItem>,
    /// How many there are in all.
    pub total: usize,
}

impl Paged for ExperiencePage {
    type Item = ExperienceItem;

    fn into_page(self) -> Page<ExperienceItem> {
        self.page
    }
}

/// An experience that a search found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct FoundExperience {
    /// The experience.
    #[serde(flatten)]
    pub item: ExperienceItem,
    /// Why it matches.
    pub reason: String,
    /// Whether the match is strong enough for it to be recalled.
    pub clears_floor: bool,
    /// The text that matches.
    pub passage: String,
    /// Where that stands.
    pub part: Part,
    /// How the agent's answer begins, if the passage is from elsewhere.
    pub answer: Option<String>,
    /// The log that the turn was read from.
    pub log: Option<String>,
}

/// A part of a turn or a lesson.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Part {
    /// What the agent answered.
    #[default]
    Answer,
    /// A lesson or a note.
    Lesson,
    /// An error, with its fix.
    Error,
    /// What the user asked for.
    Prompt,
    /// The files.
    Files,
    /// The commands that worked.
    Commands,
}

/// An experience in full.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ExperienceDetails {
    /// What a list shows of it.
    #[serde(flatten)]
    pub item: ExperienceItem,
    /// What the user asked for.
    pub task: String,
    /// What the agent answered, if that was kept.
    pub answer: Option<String>,
    /// The log that the turn was read from.
    pub log: Option<String>,
    /// The files that mattered, heaviest first.
    pub files: Vec<TouchedFile>,
    /// Checks that passed.
    pub checks: Vec<String>,
    /// Other commands that worked.
    pub commands: Vec<String>,
    /// The errors that the turn met.
    pub obstacles: Vec<ObstacleItem>,
    /// The sentence of the agent's answer that says most.
    pub report: Option<String>,
    /// What a model made of the turn.
    pub reflection: Option<ModelLesson>,
    /// The user's own text.
    pub note: Option<String>,
    /// The evidence behind its score and verdict.
    pub outcome: TurnOutcome,
    /// Why it was last recalled.
    pub last_reason: Option<String>,
    /// The alike experiences that it is recalled with.
    pub group: Option<ExperienceGroup>,
}

/// An experience after an edit.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct EditedExperience {
    /// The experience.
    #[serde(flatten)]
    pub details: ExperienceDetails,
    /// Whether its text was replaced, so that the host purges the store's logs.
    pub erased: bool,
    /// What the user should be told, such as that a secret was redacted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// A file of a turn.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TouchedFile {
    /// Its path.
    pub path: String,
    /// How much the turn was about it, from 0 to 1.
    pub weight: f64,
    /// Whether it was edited, and not only read.
    pub edited: bool,
}

/// An error that a turn met.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ObstacleItem {
    /// The line that says what went wrong.
    pub error: String,
    /// The call that failed.
    pub call: String,
    /// The hashes by which the error is known again.
    pub keys: Vec<String>,
    /// What got past it.
    pub fix: Option<String>,
    /// Why what got past it is not recommended.
    pub withheld: Option<String>,
    /// How surely the fix was the cause, from 1 to 4.
    pub rank: u8,
}

/// A model's lesson.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ModelLesson {
    /// What worked.
    pub what_worked: String,
    /// What did not.
    pub what_failed: String,
    /// What to do another time.
    pub what_to_try_differently: String,
    /// The lesson that is recalled.
    pub reusable_lesson: String,
}

/// The evidence of how a turn went.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TurnOutcome {
    /// How the harness says that it ended.
    pub end: Option<String>,
    /// The phase of its goal.
    pub goal: Option<String>,
    /// Tool calls.
    pub calls: u32,
    /// Those that failed.
    pub failed: u32,
    /// Model requests.
    pub steps: u32,
    /// Cuts, reminders and denials.
    pub guards: u32,
    /// Whether it edited a file.
    pub edited: bool,
    /// Whether its last check passed, if it ran one.
    pub last_check: Option<bool>,
    /// Whether the project's tests passed when last run, and no edit followed.
    pub verified: bool,
    /// The user's rating.
    pub rating: Option<Rating>,
    /// Whether the user spoke again while it ran.
    pub steered: bool,
    /// Whether the user's next message asked for the same thing.
    pub restated: bool,
    /// Whether that message said that it was wrong.
    pub corrected: bool,
    /// How a model says that the user corrected it: `revert`, `redo`, `correction` or `interrupt`.
    pub correction: Option<String>,
    /// Whether a model says that its task was done.
    pub judged: Option<bool>,
    /// The score of an imported record, whose evidence is lost.
    pub imported_score: Option<f64>,
}

/// Alike experiences.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ExperienceGroup {
    /// The group's id.
    pub id: String,
    /// The experiences' ids.
    pub members: Vec<String>,
    /// A model's lesson for all of them.
    pub lesson: Option<String>,
}

/// One batch of forgetting.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Forgotten {
    /// Records that went.
    pub forgotten: usize,
    /// Whether to send the command again.
    pub more: bool,
    /// Set on the last batch: the host purges the store's logs.
    #[serde(default)]
    pub erased: bool,
    /// Set on the last batch: file jobs may wait.
    #[serde(default)]
    pub work: bool,
    /// What goes with them that the user may miss.
    #[serde(default)]
    pub also: Vec<Dependant>,
}

/// Something that was derived from a forgotten turn, and goes with it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Dependant {
    /// `preference`, `fact`, `draft`, `advice` (the user's, on a pitfall), `pitfall` (one of the machine, which goes in every project), `follow-up` (a later record that loses the task it went on with) or `copy` (the same turn, filed in another project).
    pub kind: String,
    /// Its text, name or title.
    pub text: String,
}

/// A lasting wish of the user's.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PreferenceItem {
    /// Its id.
    pub id: String,
    /// The wish.
    pub text: String,
    /// The id of the project that it holds in. Without one it holds in all.
    pub project: Option<String>,
    /// That project's name.
    pub project_name: Option<String>,
    /// Whether it reaches the agent. If not, it waits for approval.
    pub active: bool,
    /// `stated`, `overheard`, `distilled`, `drafted`, `user` or `import`.
    pub source: String,
    /// When it was stated.
    pub at: u64,
}

/// A fact about a project.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct FactItem {
    /// Its id.
    pub id: String,
    /// Its project's id.
    pub project: String,
    /// Its project's name.
    pub project_name: String,
    /// What it is about, mostly `project`.
    pub subject: String,
    /// Its name, such as `test-command`.
    pub predicate: String,
    /// Its value.
    pub object: String,
    /// `user-confirmed`, `tool-derived`, `model-inferred`, `merged` or `chat-mention`.
    pub source: String,
    /// From 0 to 1.
    pub confidence: f64,
    /// When it was last claimed.
    pub at: u64,
    /// Values that were superseded or outweighed, oldest first.
    pub history: Vec<FactClaim>,
}

/// An earlier value of a fact.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct FactClaim {
    /// The value.
    pub object: String,
    /// Where it came from.
    pub source: String,
    /// From 0 to 1.
    pub confidence: f64,
    /// When it was claimed.
    pub at: u64,
    /// The experience that it was derived from.
    pub experience: Option<String>,
}

/// An error that has returned in separate sessions.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PitfallItem {
    /// Its id.
    pub id: String,
    /// Its project's id. One that belongs to the machine has none.
    pub project: Option<String>,
    /// That project's name.
    pub project_name: Option<String>,
    /// The line that says what went wrong.
    pub error: String,
    /// A call that failed with it.
    pub call: String,
    /// The user's own advice, else what worked, if that is known.
    pub fix: Option<String>,
    /// The sessions that met it, counted up to twelve.
    pub sessions: usize,
    /// When it was last met, in Unix milliseconds.
    pub at: u64,
}
