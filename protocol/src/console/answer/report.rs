//! The report, the brief, and what is shared with a team.

use serde::{Deserialize, Serialize};

use super::NamedCount;

/// What the turns of a period show. In each row `project` is the project's name.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// The projects that have turns in the period, the busiest first.
    pub projects: Vec<ReportedProject>,
    /// Costliest first.
    pub pitfalls: Vec<ReportedPitfall>,
    /// How each project is tested, linted and built today.
    pub commands: Vec<ReportedCommand>,
    /// The files that most sessions edited.
    pub files: Vec<ReportedFile>,
    /// What the user asked for in most sessions.
    pub asks: Vec<ReportedAsk>,
    /// One row for each project that had loops.
    pub loops: Vec<ReportedLoops>,
}

/// The work on a project.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ReportedProject {
    /// Its name.
    pub project: String,
    /// Its id.
    pub project_id: String,
    /// Its turns.
    pub turns: usize,
    /// Its sessions.
    pub sessions: usize,
    /// When the first of those turns began.
    pub first: u64,
    /// When the last did.
    pub last: u64,
    /// What its last session was about.
    pub last_title: Option<String>,
    /// What that session left undone.
    pub undone: Option<String>,
}

/// What has become of a pitfall.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum PitfallState {
    /// No session has been warned of it yet.
    #[default]
    Unwarned,
    /// Sessions are warned, and too few have run since to tell.
    Warned,
    /// Three or more sessions have run since the first warning, and none met it.
    Stopped,
    /// A session has met it since the first warning.
    Continues,
    /// The call that failed has since worked, so sessions are not warned.
    Gone,
}

/// An error that has returned in separate sessions.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ReportedPitfall {
    /// The project's name.
    pub project: String,
    /// Its id.
    pub project_id: String,
    /// The pitfall's id. One that belongs to the machine has the same id in every project.
    pub id: String,
    /// The line that says what went wrong.
    pub error: String,
    /// A call that failed with it.
    pub call: String,
    /// The user's own advice, else what worked, if that is known.
    pub fix: Option<String>,
    /// Whether `fix` is the user's.
    pub edited: bool,
    /// The sessions that met it.
    pub sessions: usize,
    /// The calls that failed with it.
    pub calls: usize,
    /// When it was last met.
    pub at: u64,
    /// What has become of it.
    pub state: PitfallState,
    /// When a session was first warned of it.
    pub warned_at: Option<u64>,
    /// The project's sessions since then.
    pub sessions_since: usize,
    /// Those of them that met it.
    pub met_since: usize,
}

/// A command that has worked.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ReportedCommand {
    /// The project's name.
    pub project: String,
    /// Its id.
    pub project_id: String,
    /// For `share`.
    pub id: String,
    /// What it is for, such as `test` or `build`.
    pub goal: String,
    /// The command.
    pub command: String,
}

/// A file that work returns to.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ReportedFile {
    /// The project's name.
    pub project: String,
    /// Its id.
    pub project_id: String,
    /// From the project's root.
    pub path: String,
    /// The sessions that edited it.
    pub sessions: usize,
}

/// What would spare the user a request.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Offer {
    /// `preferences.add` with its text.
    #[default]
    Preference,
    /// `skills.collect` with its id.
    Skill,
}

/// Something that the user keeps asking for.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ReportedAsk {
    /// The project's name.
    pub project: String,
    /// Its id.
    pub project_id: String,
    /// The id of a turn that had it.
    pub id: String,
    /// The user's words.
    pub text: String,
    /// The sessions that had it.
    pub sessions: usize,
    /// What would spare it.
    pub offer: Offer,
}

/// A project's loops, from the journal and from learned logs. False alarms are left out.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ReportedLoops {
    /// The project's name.
    pub project: String,
    /// Its id.
    pub project_id: String,
    /// The loops.
    pub count: usize,
    /// Those that pawl cut or denied.
    pub stopped: usize,
    /// The characters that models wrote while repeating themselves.
    pub characters: u64,
    /// The calls that were repeats.
    pub calls: u64,
    /// Largest first.
    pub by_rule: Vec<NamedCount>,
}

/// What a session is told at its start.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct BriefText {
    /// The profile and the brief, or empty text.
    pub text: String,
    /// The files that it points to, from the project's root.
    pub files: Vec<String>,
}

/// Something that can be written into the repository.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Shareable {
    /// Its id.
    pub id: String,
    /// `pitfall`, `command` or `preference`.
    pub kind: String,
    /// The line that would be written.
    pub text: String,
    /// Whether it is about the user's machine or all their projects, and so is shared only if named.
    pub personal: bool,
    /// Whether the file has it already.
    pub shared: bool,
}

/// A file of the repository with what was picked.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Shared {
    /// All that could be picked.
    pub items: Vec<Shareable>,
    /// The whole file, for the host to write.
    pub text: String,
    /// The change to it, or empty text if there is none.
    pub diff: String,
    /// A hash of the file before and after, by which a host knows that it writes what the user saw.
    pub version: String,
}
