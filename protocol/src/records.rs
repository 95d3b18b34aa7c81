//! The records of the WIT. They serialise with its field names.

use serde::{Deserialize, Serialize};

/// The part of a model's output that a text belongs to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Channel {
    /// The model's reasoning.
    #[default]
    Reasoning,
    /// The answer that the user reads.
    Text,
    /// The arguments of tool calls.
    Tool,
}

impl Channel {
    /// Every channel.
    pub const ALL: [Self; 3] = [Self::Reasoning, Self::Text, Self::Tool];

    /// Its name in the WIT and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Reasoning => "reasoning",
            Self::Text => "text",
            Self::Tool => "tool",
        }
    }
}

/// A loop. Positions count the code points of one channel.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Verdict {
    /// The shape of the loop, such as `cycle`.
    pub rule: String,
    /// Where it was found.
    pub channel: Channel,
    /// How much had been read when the rule fired.
    pub offset: u32,
    /// Where the text began to repeat itself.
    pub onset: u32,
    /// The distance between repeats, or 0.
    pub period: u32,
    /// A redacted sample of the repeated text.
    pub evidence: String,
    /// The redacted text just before the onset.
    pub lead: String,
    /// One sentence that explains the verdict.
    pub reason: String,
}

/// What is known about a project. The first of `name`, `remote`, `repository` and `folder` decides its identity.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Project {
    /// A literal name, or the id of a known project.
    pub name: Option<String>,
    /// The root of the work tree.
    pub folder: Option<String>,
    /// Git's common directory.
    pub repository: Option<String>,
    /// The URL of the remote.
    pub remote: Option<String>,
}

impl Project {
    /// A project known only by name.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..Self::default() }
    }
}

/// One tool call and its result.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Step {
    /// The tool's name.
    pub tool: String,
    /// The shell command, or the arguments as JSON.
    pub input: String,
    /// False for an error flag, a non-zero exit, or a cancelled or denied call. Inferred from the output if absent.
    pub ok: Option<bool>,
    /// The result.
    pub output: String,
}

/// A user's request and all that the agent did about it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    /// Unique in the project.
    pub id: String,
    /// Where it ran.
    pub project: Project,
    /// What the user asked for.
    pub task: String,
    /// The tool calls.
    pub steps: Vec<Step>,
    /// The agent's last words.
    pub answer: String,
    /// `completed`, `error`, `aborted`, `blocked` or `max-tokens`, if known.
    pub end: Option<String>,
    /// `TurnDetails`, as JSON.
    pub details: Option<String>,
}

/// What pawl made of a turn.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    /// The turn's id.
    pub id: String,
    /// How smoothly it went, from 0 to 1.
    pub score: f64,
    /// The chance that the task was done.
    pub estimate: f64,
    /// `pass`, `fail` or `unknown`.
    pub verdict: String,
    /// `low`, `medium` or `high`.
    pub difficulty: String,
    /// The kind of task.
    pub pattern: Option<String>,
    /// All calls.
    pub calls: u32,
    /// Failed calls.
    pub failed: u32,
    /// The experience that holds the turn, if it was stored.
    pub experience: Option<String>,
}

/// What the text of a query is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cue {
    /// A task that is about to begin.
    Task,
    /// The output of a failed call.
    Error,
}

/// What to recall.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Query {
    /// Where to look.
    pub project: Project,
    /// What `text` is.
    pub cue: Cue,
    /// The task or the output.
    pub text: String,
    /// The most items. The default is a setting.
    pub limit: Option<u32>,
    /// The most code points to inject. The default is a setting.
    pub budget: Option<u32>,
    /// Whether to leave out weak matches.
    pub floor: bool,
}

impl Query {
    /// Experience for a task, within the user's settings.
    pub fn task(project: Project, text: impl Into<String>) -> Self {
        Self { project, cue: Cue::Task, text: text.into(), limit: None, budget: None, floor: true }
    }

    /// Fixes for a failed call's output, within the user's settings.
    pub fn error(project: Project, output: impl Into<String>) -> Self {
        Self { cue: Cue::Error, ..Self::task(project, output) }
    }
}

/// One recalled lesson or fix.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    /// The experience's id.
    pub id: String,
    /// The lesson or fix.
    pub text: String,
    /// Why it was chosen.
    pub reason: String,
    /// The turns that it came from, the closest first.
    pub sources: Vec<String>,
}

/// The answer to a query.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selection {
    /// Best first.
    pub items: Vec<Item>,
    /// What to give the agent. Empty if there are no items.
    pub text: String,
}
