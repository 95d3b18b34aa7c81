//! Qwen Code's hook payloads. Their `prompt_id` is not on a prompt's line in the log, so a turn takes that line's id.

use std::path::{Path, PathBuf};

use anyhow::Result;
use pawl_machine::environment::variable;
use pawl_protocol::Step;
use pawl_protocol::session::Effect;
use serde_json::Value;

use super::{QwenCode, log};
use crate::Harness;
use crate::claude_code::ClaudeCode;
use crate::hooks::payload::{self, Payload, Variant};
use crate::hooks::reply::{self, Said};
use crate::hooks::tail::{TAIL_BYTES, tail};
use crate::hooks::{Briefing, HookCall, Hooks};
use crate::logs::parts::result_text;

impl Hooks for QwenCode {
    fn read(&self, mut payload: Value) -> Result<Option<HookCall>> {
        if payload["last_assistant_message"] == "[no response text]" {
            payload["last_assistant_message"] = Value::Null;
        }
        payload::read(self, payload)
    }

    fn reply(&self, call: &HookCall, effects: &[Effect]) -> Option<Value> {
        let said = Said::of(&call.event, effects);
        reply::written(&call.name, Said { notice: reply::asking_to_end(said.notice, effects), ..said })
    }

    /// It installs Claude Code's plugins as extensions.
    fn has_borrowed(&self, registered_for: &str, payload: &Value) -> bool {
        registered_for == ClaudeCode.name()
            && variable("QWEN_CODE_SESSION_ID").is_some_and(|id| payload["session_id"] == id)
    }

    fn repeat_limit(&self) -> Option<u32> {
        Some(5)
    }

    fn briefing(&self) -> Briefing {
        Briefing::EachStart
    }
}

impl Variant for QwenCode {
    const LOG_MAY_LAG: bool = true;

    /// Every payload names the parent's log, even as a sub-agent's.
    fn transcript(&self, payload: &Payload) -> Option<PathBuf> {
        let named = PathBuf::from(payload.field("transcript_path")?);
        let Some(agent) = payload.field("agent_id") else { return Some(named) };
        let folder = named.parent()?.with_file_name("subagents").join(payload.field("session_id")?);
        Some(folder.join(format!("agent-{agent}.jsonl")))
    }

    /// The event also comes after each batch of results, and when another hook keeps the turn going. Some ways of
    /// typing leave `submitted_prompt` out, and are told from those by an id that the log has not seen.
    fn own_words(&self, payload: &Payload) -> Option<String> {
        let is_new = || {
            let (log, id) = (self.transcript(payload)?, payload.field("prompt_id")?);
            (!tail(&log, TAIL_BYTES).contains(&format!("\"{id}\""))).then_some(())
        };
        log::own_words(
            payload.field("submitted_prompt").or_else(|| payload.field("prompt").filter(|_| is_new().is_some()))?,
        )
    }

    fn result(&self, payload: &Payload, call: &Step, _: Option<&Path>) -> (Option<bool>, String) {
        (Some(true), log::printed(&call.tool, result_text(&payload.response()["llmContent"])))
    }

    fn failure(&self, payload: &Payload, call: &Step) -> String {
        log::printed(&call.tool, result_text(&payload.0["error"]))
    }
}
