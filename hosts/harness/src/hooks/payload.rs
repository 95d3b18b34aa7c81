//! A hook's input, in the format that has `hook_event_name` and `session_id`.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use pawl_protocol::Step;
use serde_json::Value;

use super::{Event, HookCall};
use crate::Harness;
use crate::logs::json::{arguments_text, cut, media, step_input, texts};

/// What differs among the harnesses that use this format.
pub trait Variant: Harness {
    /// Whether a turn's end may be announced before it is in the log.
    const LOG_MAY_LAG: bool;

    /// Its own names for events, each with the one that is read here.
    const EVENT_NAMES: &[(&str, &str)] = &[];

    /// The turn's id, without the harness's name. Without one, a turn gets its id from the log when it ends.
    fn turn(&self, _payload: &Payload) -> Option<String> {
        None
    }

    /// Whether the turns of a session that ends had ids.
    fn has_turn_ids(&self, _payload: &Payload) -> bool {
        false
    }

    /// The log of the agent that an event is about.
    fn transcript(&self, payload: &Payload) -> Option<PathBuf> {
        payload.named_transcript()
    }

    /// A prompt without what the harness added, unless all of it is the harness's own.
    fn own_words(&self, payload: &Payload) -> Option<String>;

    /// Whether a call that was not reported as failed worked, and what it printed.
    fn result(&self, payload: &Payload, call: &Step, transcript: Option<&Path>) -> (Option<bool>, String);

    /// What a call that was reported as failed printed.
    fn failure(&self, payload: &Payload, _call: &Step) -> String {
        printed(&payload.0["error"])
    }

    fn reasoning(&self, _transcript: &Path, _call: &str) -> Option<String> {
        None
    }
}

pub struct Payload(pub Value);

impl Payload {
    /// A field that holds text.
    pub fn field(&self, name: &str) -> Option<&str> {
        self.0[name].as_str().filter(|text| !text.is_empty())
    }

    fn owned(&self, name: &str) -> Option<String> {
        self.field(name).map(str::to_owned)
    }

    fn required(&self, name: &str) -> Result<String> {
        self.owned(name).ok_or_else(|| anyhow!("the hook's payload has no `{name}`"))
    }

    pub fn named_transcript(&self) -> Option<PathBuf> {
        let is_subagents = self.field("hook_event_name") == Some("SubagentStop");
        self.field(if is_subagents { "agent_transcript_path" } else { "transcript_path" }).map(PathBuf::from)
    }

    pub fn response(&self) -> &Value {
        &self.0["tool_response"]
    }

    /// A result that says itself whether it failed.
    pub fn flagged_result(&self) -> (Option<bool>, String) {
        let response = self.response();
        (Some(response["isError"] != true && response["interrupted"] != true), printed(response))
    }

    fn call(&self, harness: &impl Harness) -> Step {
        let tool = self.field("tool_name").unwrap_or_default();
        let input = step_input(tool, harness.kind_of(tool), &self.0["tool_input"]);
        Step { tool: cut(tool), input: cut(&input), ..Step::default() }
    }
}

pub fn read<H: Variant>(harness: &H, payload: Value) -> Result<Option<HookCall>> {
    let payload = Payload(payload);
    let (name, session) = (payload.required("hook_event_name")?, payload.required("session_id")?);
    let transcript = harness.transcript(&payload);
    let common = H::EVENT_NAMES.iter().find(|(own, _)| *own == name).map_or(name.as_str(), |(_, common)| common);
    let Some(event) = event(harness, &payload, common, transcript.as_deref()) else { return Ok(None) };
    Ok(Some(HookCall {
        name,
        event,
        session,
        agent: payload.owned("agent_id"),
        folder: payload.owned("cwd"),
        model: payload.owned("model"),
        turn: harness.turn(&payload).map(|turn| format!("{}:{turn}", harness.name())),
        transcript,
        payload: payload.0,
        stopped_agent: None,
    }))
}

fn event<H: Variant>(harness: &H, payload: &Payload, name: &str, transcript: Option<&Path>) -> Option<Event> {
    let (id, source) = (payload.owned("tool_use_id"), payload.field("source"));
    let turn_end = |end| Event::TurnEnd {
        end,
        answer: payload.field("last_assistant_message").map(cut),
        log_may_lag: H::LOG_MAY_LAG,
    };
    Some(match name {
        "SessionStart" if source == Some("compact") => Event::Compaction,
        "SessionStart" => Event::SessionStart { is_resumed: matches!(source, Some("resume" | "fork")) },
        "SubagentStart" => Event::SubagentStart,
        // A peer's message, a timer or a poll is not the user, whatever it says.
        "UserPromptSubmit" if !matches!(source, None | Some("user" | "sdk")) => Event::Prompt { text: None },
        "UserPromptSubmit" => Event::Prompt { text: harness.own_words(payload).as_deref().map(cut) },
        "PreToolUse" => Event::ToolCall { id, step: payload.call(harness) },
        "PostToolUse" | "PostToolUseFailure" => {
            let call = payload.call(harness);
            let (ok, output) = match name {
                "PostToolUseFailure" => (Some(false), harness.failure(payload, &call)),
                _ => harness.result(payload, &call, transcript),
            };
            let reasoning = transcript.zip(id.as_deref()).and_then(|(log, id)| harness.reasoning(log, id));
            Event::ToolResult { id, step: Step { ok, output: cut(&output), ..call }, reasoning }
        }
        "Stop" | "SubagentStop" => turn_end("completed"),
        "StopFailure" => turn_end("error"),
        "Interrupt" => turn_end("aborted"),
        "SessionEnd" => Event::SessionEnd { has_turn_ids: harness.has_turn_ids(payload) },
        _ => return None,
    })
}

/// A tool's response as text: a shell's two streams, an MCP tool's blocks, or else its JSON.
pub fn printed(response: &Value) -> String {
    let sources = [response, &response["stdout"], &response["stderr"], &response["content"]];
    let mut parts: Vec<&str> = sources.into_iter().flat_map(texts).collect();
    if parts.is_empty() {
        return arguments_text(response);
    }
    let media: Vec<String> = sources.into_iter().flat_map(media).collect();
    parts.extend(media.iter().map(String::as_str));
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}
