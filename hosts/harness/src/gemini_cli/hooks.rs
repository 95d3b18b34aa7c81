//! Gemini CLI's hook payloads. They have no id for a turn, a call or a sub-agent.

use std::path::Path;

use anyhow::Result;
use pawl_machine::environment::variable;
use pawl_protocol::Step;
use pawl_protocol::session::Effect;
use serde_json::{Value, json};

use super::{GeminiCli, log};
use crate::Harness;
use crate::claude_code::ClaudeCode;
use crate::hooks::payload::{self, Payload, Variant};
use crate::hooks::reply::{self, Said};
use crate::hooks::{Briefing, HookCall, Hooks};
use crate::logs::parts::result_text;

impl Hooks for GeminiCli {
    fn read(&self, payload: Value) -> Result<Option<HookCall>> {
        payload::read(self, payload)
    }

    fn reply(&self, call: &HookCall, effects: &[Effect]) -> Option<Value> {
        let mut said = Said::of(&call.event, effects);
        // After a tool's own error, context is dropped. Only a refusal, which replaces the result, can carry it.
        let error = call.payload["tool_response"]["error"]["message"].as_str();
        let with_hint = error.and_then(|error| Some(format!("{error}\n\n{}", said.context.take()?)));
        let Some(reason) = said.denial.take().or(with_hint) else { return reply::written(&call.name, said) };
        let mut reply = reply::written(&call.name, said).unwrap_or_else(|| json!({}));
        (reply["decision"], reply["reason"]) = ("deny".into(), reason.into());
        Some(if reply::ends_turn(effects) { reply::ending_turn(reply) } else { reply })
    }

    /// `gemini hooks migrate` copies Claude Code's.
    fn has_borrowed(&self, registered_for: &str, payload: &Value) -> bool {
        registered_for == ClaudeCode.name()
            && variable("GEMINI_SESSION_ID").is_some_and(|id| payload["session_id"] == id)
    }

    fn repeat_limit(&self) -> Option<u32> {
        Some(5)
    }

    /// Under `-p`, the context of a session's start is put before the prompt, and a resume drops both.
    fn briefing(&self) -> Briefing {
        Briefing::FirstPrompt
    }
}

impl Variant for GeminiCli {
    const LOG_MAY_LAG: bool = false;

    const EVENT_NAMES: &[(&str, &str)] = &[
        ("BeforeAgent", "UserPromptSubmit"),
        ("BeforeTool", "PreToolUse"),
        ("AfterTool", "PostToolUse"),
        ("AfterAgent", "Stop"),
    ];

    fn own_words(&self, payload: &Payload) -> Option<String> {
        log::own_words(payload.field("prompt")?)
    }

    fn result(&self, payload: &Payload, call: &Step, _: Option<&Path>) -> (Option<bool>, String) {
        let response = payload.response();
        match response["error"]["message"].as_str() {
            Some(error) => log::outcome(&call.tool, false, error.to_owned()),
            None => log::outcome(&call.tool, true, result_text(&response["llmContent"])),
        }
    }
}
