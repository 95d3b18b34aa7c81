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

    /// The turn's id, without the harness's name.
    fn turn(&self, payload: &Payload) -> Option<String>;

    /// Whether the turns of a session that ends had ids.
    fn has_turn_ids(&self, payload: &Payload) -> bool;

    /// The log of the agent that an event is about, given the one that the payload names.
    fn transcript(&self, payload: &Payload, named: &Path) -> PathBuf;

    /// A prompt without what the harness added, unless all of it is the harness's own.
    fn own_words(&self, prompt: &str) -> Option<String>;

    /// Whether a call that was not reported as failed worked, and what it printed.
    fn result(&self, payload: &Payload, call: &Step, transcript: Option<&Path>) -> (Option<bool>, String);

    fn reasoning(&self, transcript: &Path, call: &str) -> Option<String>;
}

pub struct Payload(Value);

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

pub fn read(harness: &impl Variant, payload: Value) -> Result<Option<HookCall>> {
    let payload = Payload(payload);
    let (name, session) = (payload.required("hook_event_name")?, payload.required("session_id")?);
    let transcript = match name.as_str() {
        "SubagentStop" => payload.field("agent_transcript_path").map(PathBuf::from),
        _ => payload.field("transcript_path").map(|path| harness.transcript(&payload, Path::new(path))),
    };
    let Some(event) = event(harness, &payload, &name, transcript.as_deref()) else { return Ok(None) };
    Ok(Some(HookCall {
        name,
        event,
        session,
        agent: payload.owned("agent_id"),
        folder: payload.owned("cwd"),
        model: payload.owned("model"),
        turn: harness.turn(&payload).map(|turn| format!("{}:{turn}", harness.name())),
        transcript,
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
        "UserPromptSubmit" => Event::Prompt {
            text: payload.field("prompt").and_then(|prompt| harness.own_words(prompt)).as_deref().map(cut),
        },
        "PreToolUse" => Event::ToolCall { id, step: payload.call(harness) },
        "PostToolUse" | "PostToolUseFailure" => {
            let call = payload.call(harness);
            let (ok, output) = match name {
                "PostToolUseFailure" => (Some(false), printed(&payload.0["error"])),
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
