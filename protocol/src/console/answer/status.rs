//! Status and statistics.

use serde::{Deserialize, Serialize};

use super::{JournalEntry, ProjectName};
use crate::Values;
use crate::session::Effect;

/// What is switched on, and what waits.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// The store format that this component writes.
    pub format: u32,
    /// The parts that are in force.
    pub enabled: Switches,
    /// When a turn was last learned.
    pub last_capture: Option<u64>,
    /// Each harness that has called.
    pub harnesses: Vec<HarnessStatus>,
    /// The waiting work, and what it has cost today.
    pub jobs: JobsStatus,
    /// Drafts that wait for review.
    pub candidates: usize,
    /// Preferences that wait for approval, in the request's project or in any.
    pub pending_preferences: usize,
    /// When the pass that `allow` gave lapses, if it is unused.
    pub allowed_until: Option<u64>,
    /// Whether `store.rebuild` has work to do.
    pub needs_rebuild: bool,
}

/// The three parts of pawl.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Switches {
    /// Whether loops are watched for.
    pub guard: bool,
    /// Whether turns are learned and recalled.
    pub memory: bool,
    /// Whether skills are drafted and counted.
    pub skills: bool,
}

/// When a harness was last heard from.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct HarnessStatus {
    /// The harness.
    pub name: String,
    /// The version of pawl's host in it.
    pub version: Option<String>,
    /// Its last session or turn.
    pub last_seen: Option<u64>,
    /// Its last turn.
    pub last_capture: Option<u64>,
    /// Its last cut or denial.
    pub last_cut: Option<u64>,
}

/// The waiting work.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct JobsStatus {
    /// Model jobs for memory.
    pub waiting: usize,
    /// Stretches of work that wait for a draft.
    pub windows: usize,
    /// Changes to the library's files.
    pub files: usize,
    /// Model calls made in this UTC day.
    pub today: u32,
    /// The most that may be made.
    pub cap: usize,
    /// The end of the pause that failures earned.
    pub paused_until: Option<u64>,
    /// The last job to fail.
    pub last_error: Option<JobFault>,
    /// Jobs for which the model gave nothing usable.
    pub fallbacks: u32,
    /// Jobs that were dropped from a full queue.
    pub dropped: usize,
}

/// Why a job failed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct JobFault {
    /// When it did.
    pub at: u64,
    /// The redacted error.
    pub message: String,
}

/// A model job that waits.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct JobItem {
    /// Its id.
    pub id: String,
    /// `reflect`, `merge`, `distil` or `draft`.
    pub purpose: String,
    /// Its project's id.
    pub project: String,
    /// The harness that its text came from.
    pub harness: Option<String>,
    /// When it was queued.
    pub at: u64,
    /// How often it has been handed out.
    pub attempts: u32,
    /// When it may next be.
    pub due: u64,
}

/// Totals, recent days, spending and the measured benefit.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Stats {
    /// Experiences.
    pub total: usize,
    /// Their mean score.
    pub avg_score: f64,
    /// Those rated good.
    pub positive_count: usize,
    /// Those rated bad.
    pub negative_count: usize,
    /// Those with a fix or a lesson.
    pub with_lessons: usize,
    /// Those with a lesson from a model.
    pub model_lessons: usize,
    /// Those that have not yet proved useful.
    pub young_gen_count: usize,
    /// Those that have.
    pub old_gen_count: usize,
    /// Those from hard turns.
    pub high_difficulty_count: usize,
    /// Those in a group.
    pub merged_count: usize,
    /// Those deleted for space, or for being of no use.
    pub collected: usize,
    /// Turns in the period.
    pub turns: u32,
    /// When the first turn began, in the period or not.
    pub first_turn: Option<u64>,
    /// When the last did.
    pub last_turn: Option<u64>,
    /// How they ended.
    pub verdicts: VerdictCounts,
    /// The days of the period, oldest first. Quiet ones are left out.
    pub days: Vec<DayStats>,
    /// Model calls by UTC day.
    pub spending: Vec<DaySpending>,
    /// Turns that were given experience against those that were not.
    pub holdout: Holdout,
}

/// Turns by verdict.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct VerdictCounts {
    /// Those that passed.
    pub pass: u32,
    /// Those that failed.
    pub fail: u32,
    /// The others.
    pub unknown: u32,
}

/// One day's work.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct DayStats {
    /// `YYYY-MM-DD`, in the request's offset.
    pub day: String,
    /// Turns.
    pub turns: u32,
    /// Their mean score.
    pub avg_score: f64,
    /// Turns that were given experience.
    pub recalls: u32,
    /// Hints after errors.
    pub hints: usize,
    /// Cuts and denials.
    pub cuts: u32,
}

/// One day's model calls.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct DaySpending {
    /// `YYYY-MM-DD`, in UTC.
    pub day: String,
    /// Calls.
    pub calls: u32,
    /// Those that failed.
    pub failed: u32,
    /// Characters sent.
    pub input_chars: u64,
    /// Characters received.
    pub output_chars: u64,
    /// Tokens sent, as far as the backend said.
    pub input_tokens: u64,
    /// Tokens received, as far as the backend said.
    pub output_tokens: u64,
}

/// The comparison of the two arms, over all turns.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Holdout {
    /// The setting `holdout`.
    pub share: f64,
    /// Turns that were given experience.
    pub given: usize,
    /// Turns from which it was withheld.
    pub withheld: usize,
    /// Turns that each arm needs.
    pub needed: usize,
    /// Whether both have them.
    pub enough: bool,
    /// Empty until there are enough.
    pub measures: Vec<HoldoutMeasure>,
}

/// One measure in both arms. The intervals of all measures hold together 95% of the time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct HoldoutMeasure {
    /// `failedCalls`, `steps`, `corrections` or `passes`.
    pub name: String,
    /// The mean with experience.
    pub given: f64,
    /// The mean without.
    pub withheld: f64,
    /// The first less the second.
    pub difference: f64,
    /// The lower end of its interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// What the interval shows.
    pub effect: Benefit,
}

/// What experience did to a measure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Benefit {
    /// It helped.
    Better,
    /// It did harm.
    Worse,
    /// The interval holds zero.
    None,
}

/// A session's last turn.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SessionStatus {
    /// Whether pawl is on in the session.
    pub on: bool,
    /// Its project.
    pub project: ProjectName,
    /// The turn's id.
    pub turn: Option<String>,
    /// What the turn was given.
    pub given: Vec<GivenItem>,
    /// The lines of the profile and the brief that the session was given at its start.
    #[serde(default)]
    pub brief: Vec<String>,
    /// What the guard did in the turn, oldest first.
    #[serde(default)]
    pub guards: Vec<JournalEntry>,
    /// Whether it fell into the holdout.
    pub withheld: bool,
    /// The last `cursor` that the host sent.
    pub cursor: Option<serde_json::Value>,
    /// Whether the turn is still running.
    pub open: bool,
}

/// What an event will come to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Rehearsal {
    /// What to do now.
    pub effects: Vec<Effect>,
    /// The event without its secrets, to be given to `handle` later, or `null` if it changes nothing. Handling it twice does no harm.
    pub keep: Option<Values>,
}

/// Something that pawl put before the agent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct GivenItem {
    /// The experience's id.
    pub id: String,
    /// Its text, or `null` if it has been forgotten.
    pub text: Option<String>,
    /// Why it was chosen.
    pub reason: String,
    /// Whether it followed an error, and not a prompt.
    pub hint: bool,
}
