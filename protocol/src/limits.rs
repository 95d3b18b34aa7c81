//! The WIT's limits on the size of arguments. `pawl-host` applies them to turns and queries;
//! whoever builds an event's JSON applies them to its texts.

use std::borrow::Cow;

use crate::{Step, Turn};

/// The most bytes in one text.
pub const TEXT_BYTES: usize = 256 << 10;

/// The most bytes in all the texts of a turn.
pub const TURN_BYTES: usize = 32 << 20;

/// Cuts the middle out of a text past `limit` bytes, at line ends where it can.
pub fn cut(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return text.into();
    }
    let head = &text[..text.floor_char_boundary(limit / 2)];
    let tail = &text[text.ceil_char_boundary(text.len() - limit / 2)..];
    let head = head.rsplit_once('\n').map_or(head, |(lines, _)| lines);
    let tail = tail.split_once('\n').map(|(_, lines)| lines).filter(|lines| !lines.is_empty()).unwrap_or(tail);
    format!("{head}\n[...]\n{tail}").into()
}

/// The steps of a turn, each text within its share.
pub fn cut_steps(steps: &[Step]) -> Vec<Step> {
    let limit = share(steps);
    let cut_step = |step: &Step| Step {
        tool: cut(&step.tool, limit).into(),
        input: cut(&step.input, limit).into(),
        ok: step.ok,
        output: cut(&step.output, limit).into(),
    };
    steps.iter().map(cut_step).collect()
}

fn share(steps: &[Step]) -> usize {
    TEXT_BYTES.min(TURN_BYTES / (2 * steps.len() + 2))
}

/// A turn, each text within its share.
pub fn cut_turn(turn: &Turn) -> Turn {
    let limit = share(&turn.steps);
    Turn {
        id: turn.id.clone(),
        project: turn.project.clone(),
        task: cut(&turn.task, limit).into(),
        steps: cut_steps(&turn.steps),
        answer: cut(&turn.answer, limit).into(),
        end: turn.end.clone(),
        details: turn.details.clone(),
    }
}
