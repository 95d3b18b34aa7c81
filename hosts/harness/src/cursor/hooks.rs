//! Cursor's hook payloads.

use std::path::{Path, PathBuf};

use anyhow::Result;
use pawl_protocol::Step;
use pawl_protocol::session::Effect;
use serde_json::{Map, Value};

use super::Cursor;
use crate::Harness;
use crate::claude_code::ClaudeCode;
use crate::hooks::payload::{self, Payload, Variant, printed};
use crate::hooks::reply::{self, Said};
use crate::hooks::tail::{TAIL_BYTES, newest_first, tail};
use crate::hooks::{Event, HookCall, Hooks};
use crate::logs::json::{cut, joined, parse, text};

/// The end of a turn does not bring it.
fn last_answer(transcript: &Path) -> Option<String> {
    let tail = tail(transcript, TAIL_BYTES);
    let last = newest_first(&tail, "\"role\"").next().filter(|line| line["role"] == "assistant")?;
    Some(cut(&joined(&last["message"]["content"])))
}

impl Hooks for Cursor {
    fn read(&self, mut payload: Value) -> Result<Option<HookCall>> {
        // `session_id` is promised only at the ends of a session, and `cwd` may be empty.
        for (common, own) in [("session_id", "/conversation_id"), ("cwd", "/workspace_roots/0")] {
            if let Some(value) = payload.pointer(own).filter(|value| !text(value).is_empty()).cloned() {
                payload[common] = value;
            }
        }
        let mut call = payload::read(self, payload)?;
        if let Some(HookCall { event: Event::TurnEnd { end, answer, .. }, payload, .. }) = &mut call {
            *end = ["aborted", "error"].into_iter().find(|status| payload["status"] == *status).unwrap_or("completed");
            *answer = payload["transcript_path"].as_str().and_then(|path| last_answer(Path::new(path)));
        }
        Ok(call)
    }

    fn reply(&self, call: &HookCall, effects: &[Effect]) -> Option<Value> {
        let Said { context, denial, notice } = Said::of(&call.event, effects);
        let mut reply = Map::new();
        let mut say =
            |field: &str, text: Option<String>| reply.extend(text.map(|text| (field.to_owned(), text.into())));
        say("additional_context", context);
        if denial.is_some() {
            say("permission", Some("deny".to_owned()));
            say("agent_message", denial);
            say("user_message", reply::asking_to_end(notice, effects));
        }
        if matches!(call.event, Event::Prompt { .. }) {
            reply.insert("continue".to_owned(), true.into());
        }
        (!reply.is_empty()).then(|| reply.into())
    }

    fn has_borrowed(&self, registered_for: &str, payload: &Value) -> bool {
        registered_for == ClaudeCode.name() && !payload["cursor_version"].is_null()
    }
}

impl Variant for Cursor {
    const LOG_MAY_LAG: bool = false;

    const EVENT_NAMES: &[(&str, &str)] = &[
        ("sessionStart", "SessionStart"),
        ("beforeSubmitPrompt", "UserPromptSubmit"),
        ("preToolUse", "PreToolUse"),
        ("postToolUse", "PostToolUse"),
        ("postToolUseFailure", "PostToolUseFailure"),
        ("stop", "Stop"),
        ("sessionEnd", "SessionEnd"),
    ];

    fn turn(&self, payload: &Payload) -> Option<String> {
        payload.field("generation_id").map(str::to_owned)
    }

    fn transcript(&self, _: &Payload) -> Option<PathBuf> {
        None
    }

    fn own_words(&self, payload: &Payload) -> Option<String> {
        Some(payload.field("prompt")?.trim().to_owned()).filter(|words| !words.is_empty())
    }

    /// The output is JSON within a string.
    fn result(&self, payload: &Payload, _: &Step, _: Option<&Path>) -> (Option<bool>, String) {
        let given = &payload.0["tool_output"];
        let parsed = given.as_str().and_then(|json| parse(json.as_bytes()).ok()).filter(Value::is_object);
        let output = parsed.as_ref().unwrap_or(given);
        let has_worked = output["exitCode"].as_i64().is_none_or(|code| code == 0) && output["isError"] != true;
        (Some(has_worked), printed(output.get("output").unwrap_or(output)))
    }

    fn failure(&self, payload: &Payload, _: &Step) -> String {
        printed(&payload.0["error_message"])
    }
}
