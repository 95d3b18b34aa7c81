//! A turn as a host gives it, and what pawl answers.

use serde::{Deserialize, Serialize};

use super::outcome::Rating;
use crate::base::project::Place;
use crate::trace::call::Step;

/// The WIT's `turn`.
#[derive(Debug, Clone, Default)]
pub struct Turn {
    /// Unique in the project.
    pub id: String,
    /// Where it ran.
    pub project: Place,
    /// What the user asked for.
    pub task: String,
    /// Its tool calls.
    pub steps: Vec<Step>,
    /// The agent's last words.
    pub answer: String,
    /// How it ended, if that is known.
    pub end: Option<String>,
    /// Anything else that is known.
    pub details: TurnDetails,
}

/// The `details` of a turn given to `evaluate-turn`. Every field is optional.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct TurnDetails {
    /// When the turn began. The default is `now`.
    pub at: Option<u64>,
    /// The harness that ran it. With one, the id alone identifies the turn; without, the id and the task do.
    pub harness: Option<String>,
    /// The harness's id for the session.
    pub session: Option<String>,
    /// How many model requests it took. The default is the number of calls.
    pub requests: Option<u32>,
    /// How many times a loop guard fired.
    pub guards: u32,
    /// Whether the user spoke again while it ran.
    pub steered: bool,
    /// The user's rating.
    pub rating: Option<Rating>,
    /// The user's next message, which may correct or restate the task.
    pub reply: Option<String>,
    /// The goal that it worked towards.
    pub goal: Option<Goal>,
    /// Whether the task came from another agent, and so holds no preference of the user's.
    pub delegated: bool,
    /// Whether to queue model jobs for it.
    pub jobs: bool,
}

/// A goal of the harness's. The turns under one goal are one unit of work, and share its end.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Goal {
    /// The harness's id for it.
    pub id: String,
    /// `active`, `paused`, `blocked` or `complete`.
    pub phase: String,
}

/// The WIT's `evaluation`.
#[derive(Debug, Clone, PartialEq)]
pub struct Evaluation {
    /// The turn's id.
    pub id: String,
    /// How smoothly it went.
    pub score: f64,
    /// The chance that the task was done.
    pub estimate: f64,
    /// `pass`, `fail` or `unknown`.
    pub verdict: &'static str,
    /// `low`, `medium` or `high`.
    pub difficulty: &'static str,
    /// The kind of task.
    pub pattern: Option<&'static str>,
    /// All calls.
    pub calls: u32,
    /// Failed calls.
    pub failed: u32,
    /// The experience that holds it.
    pub experience: Option<String>,
}
