//! Hooks: a harness runs `pawl hook NAME` for each event, and reads its reply.
//!
//! [`entries`], [`checks`], [`payload`] and [`reply`] are one family of formats, for the harnesses that choose it.

pub mod checks;
pub mod command;
pub mod entries;
pub mod payload;
pub mod reply;
pub mod setup;
pub mod tail;

use std::path::PathBuf;

use anyhow::Result;
use pawl_protocol::Step;
use pawl_protocol::session::Effect;
use serde_json::Value;

/// A harness's side of a hook.
pub trait Hooks {
    /// Reads a hook's input. None for an event that pawl has no use for.
    fn read(&self, payload: Value) -> Result<Option<HookCall>>;

    /// The hook's output, if it has any.
    fn reply(&self, call: &HookCall, effects: &[Effect]) -> Option<Value>;

    /// Whether it is this harness that has run a hook which was registered for the one that is named.
    fn has_borrowed(&self, _registered_for: &str, _payload: &Value) -> bool {
        false
    }

    /// The number of equal calls in a row at which the harness steps in by itself.
    fn repeat_limit(&self) -> Option<u32> {
        None
    }

    fn briefing(&self) -> Briefing {
        Briefing::FirstStart
    }
}

/// When a session is given the preferences and the brief.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Briefing {
    /// When it starts. They stay in its history.
    FirstStart,
    /// Also when it is resumed, since the harness does not keep them.
    EachStart,
    /// With its first prompt.
    FirstPrompt,
}

/// One run of a hook, in no harness's format.
pub struct HookCall {
    /// The harness's name for the event.
    pub name: String,
    pub event: Event,
    pub session: String,
    pub agent: Option<String>,
    /// The working folder.
    pub folder: Option<String>,
    pub model: Option<String>,
    /// The turn's id as the log's reader gives it.
    pub turn: Option<String>,
    /// The log of the agent that the event is about. It may not exist.
    pub transcript: Option<PathBuf>,
    /// As it came, for the reply.
    pub payload: Value,
    pub stopped_agent: Option<Box<StoppedAgent>>,
}

/// A sub-agent whose turn pawl has ended, and whose parent hears of it in this event.
pub struct StoppedAgent {
    /// The end of that turn, for which the harness ran no hook.
    pub end: HookCall,
    /// Why it was ended, which the harness has not shown to the user.
    pub notice: Option<String>,
}

pub enum Event {
    SessionStart {
        is_resumed: bool,
    },
    SubagentStart,
    Compaction,
    /// Without text if the prompt is the harness's own, such as the news that a background task has ended.
    Prompt {
        text: Option<String>,
    },
    ToolCall {
        id: Option<String>,
        step: Step,
    },
    ToolResult {
        id: Option<String>,
        step: Step,
        /// That of the response which made the call.
        reasoning: Option<String>,
    },
    TurnEnd {
        end: &'static str,
        answer: Option<String>,
        /// Whether the harness may write the turn's last lines to its log only after this event.
        log_may_lag: bool,
    },
    SessionEnd {
        /// Whether the session's turns had the same ids live as they have in its log.
        has_turn_ids: bool,
    },
}
