//! The generated bindings, and conversions that keep them out of the public interface.

use crate::error::Error;
use pawl_protocol::*;

wasmtime::component::bindgen!({ path: "../wit", world: "pawl" });

pub use self::exports::pawl::core as wit;

impl From<wit::types::Failure> for Error {
    fn from(wit::types::Failure { kind, message }: wit::types::Failure) -> Self {
        Self::Refused { kind, message }
    }
}

impl From<Channel> for wit::guard::Channel {
    fn from(channel: Channel) -> Self {
        match channel {
            Channel::Reasoning => Self::Reasoning,
            Channel::Text => Self::Text,
            Channel::Tool => Self::Tool,
        }
    }
}

pub fn verdict(
    channel: Channel,
    wit::guard::Verdict { rule, offset, onset, period, evidence, lead, reason, .. }: wit::guard::Verdict,
) -> Verdict {
    Verdict { rule, channel, offset, onset, period, evidence, lead, reason }
}

impl From<Project> for wit::types::Project {
    fn from(Project { name, folder, repository, remote }: Project) -> Self {
        Self { name, folder, repository, remote }
    }
}

impl From<Turn> for wit::turns::Turn {
    fn from(Turn { id, project, task, steps, answer, end, details }: Turn) -> Self {
        let steps = steps
            .into_iter()
            .map(|Step { tool, input, ok, output }| wit::turns::Step { tool, input, ok, output })
            .collect();
        Self { id, project: project.into(), task, steps, answer, end, details }
    }
}

impl From<wit::turns::Evaluation> for Evaluation {
    fn from(
        wit::turns::Evaluation { id, score, estimate, verdict, difficulty, pattern, calls, failed, experience }: wit::turns::Evaluation,
    ) -> Self {
        Self { id, score, estimate, verdict, difficulty, pattern, calls, failed, experience }
    }
}

impl From<Query> for wit::experiences::Query {
    fn from(Query { project, cue, text, limit, budget, floor }: Query) -> Self {
        let cue = if cue == Cue::Error { wit::experiences::Cue::Error } else { wit::experiences::Cue::Task };
        Self { project: project.into(), cue, text, limit, budget, floor }
    }
}

impl From<wit::experiences::Selection> for Selection {
    fn from(wit::experiences::Selection { items, text }: wit::experiences::Selection) -> Self {
        let items = items
            .into_iter()
            .map(|wit::experiences::Item { id, text, reason, sources }| Item { id, text, reason, sources })
            .collect();
        Self { items, text }
    }
}
