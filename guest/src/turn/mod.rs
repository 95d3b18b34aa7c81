//! A turn as read, its score and verdict, and what the user's reply says of it.

pub mod kind;
pub mod outcome;
pub mod private;
pub mod reading;
pub mod reply;

use pawl_protocol::{Project as Place, TurnDetails};

use crate::base::error::{Result, parse};
use crate::trace::call::Step;

/// The WIT's `turn`, with its details parsed.
#[derive(Debug, Clone, Default)]
pub struct Turn {
    pub id: String,
    pub project: Place,
    pub task: String,
    pub steps: Vec<Step>,
    pub answer: String,
    pub end: Option<String>,
    pub details: TurnDetails,
}

impl Turn {
    pub fn parse(turn: pawl_protocol::Turn) -> Result<Self> {
        let pawl_protocol::Turn { id, project, task, steps, answer, end, details } = turn;
        let details: TurnDetails = parse("details", details.as_deref().unwrap_or("{}"))?;
        Ok(Self { id, project, task, steps: Step::all(steps, &details.tool_kinds), answer, end, details })
    }
}
