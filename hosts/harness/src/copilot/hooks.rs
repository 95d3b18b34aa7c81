//! Copilot CLI's hook payloads. They have no id for a turn or a call.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use pawl_machine::environment::variable;
use pawl_protocol::Step;
use pawl_protocol::session::Effect;
use serde_json::Value;

use super::{Copilot, FACTS, log};
use crate::Harness;
use crate::claude_code::ClaudeCode;
use crate::hooks::payload::{self, Payload, Variant};
use crate::hooks::reply::{self, Said};
use crate::hooks::{Briefing, HookCall, Hooks};
use crate::logs::json::media;

const LOG_FILE: &str = "events.jsonl";
const LOG_WAIT: Duration = Duration::from_secs(2);

/// A session's log is first written about 100 ms after its first turn has ended, and only the log has the turn's id.
fn wait_for_log(path: &Path) {
    let deadline = Instant::now() + LOG_WAIT;
    while !path.metadata().is_ok_and(|file| file.len() > 0) && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(10));
    }
}

impl Hooks for Copilot {
    fn read(&self, mut payload: Value) -> Result<Option<HookCall>> {
        // As in the log, a sub-agent's calls are part of its parent's turn.
        if let Some(parent) = payload["parent_agent_id"].as_str().map(str::to_owned) {
            if !payload["tool_name"].is_string() {
                return Ok(None);
            }
            (payload["session_id"], payload["agent_id"]) = (parent.into(), Value::Null);
        }
        let log = payload["transcript_path"].as_str().map(Path::new).filter(|path| path.ends_with(LOG_FILE));
        if let Some(log) = log.filter(|_| payload["hook_event_name"] == "Stop") {
            wait_for_log(log);
        }
        payload::read(self, payload)
    }

    /// The command reads context only at the top, and VS Code only within `hookSpecificOutput`.
    fn reply(&self, call: &HookCall, effects: &[Effect]) -> Option<Value> {
        let said = Said::of(&call.event, effects);
        let context = said.context.clone();
        let mut reply =
            reply::written(&call.name, Said { notice: reply::asking_to_end(said.notice, effects), ..said })?;
        reply.as_object_mut()?.extend(context.map(|context| ("additionalContext".to_owned(), context.into())));
        Some(reply)
    }

    /// Claude Code's own payloads have no time. Its variable and its ids would show if that changed.
    fn has_borrowed(&self, registered_for: &str, payload: &Value) -> bool {
        let is_claudes = !payload["prompt_id"].is_null()
            || variable("CLAUDE_CODE_SESSION_ID").is_some_and(|id| payload["session_id"] == id);
        let is_cursors = !payload["cursor_version"].is_null();
        registered_for == ClaudeCode.name() && !payload["timestamp"].is_null() && !is_claudes && !is_cursors
    }

    fn briefing(&self) -> Briefing {
        Briefing::EachStart
    }
}

impl Variant for Copilot {
    const LOG_MAY_LAG: bool = true;

    /// Only the end of a turn names it.
    fn transcript(&self, payload: &Payload) -> Option<PathBuf> {
        let sessions = self.folder().ok()?.join(FACTS.log_folders[0]);
        payload.named_transcript().or_else(|| Some(sessions.join(payload.field("session_id")?).join(LOG_FILE)))
    }

    fn own_words(&self, payload: &Payload) -> Option<String> {
        log::own_words(payload.field("prompt")?)
    }

    fn result(&self, payload: &Payload, _: &Step, _: Option<&Path>) -> (Option<bool>, String) {
        let result = &payload.0["tool_result"];
        let Some(text) = result["text_result_for_llm"].as_str() else { return payload.flagged_result() };
        let (has_worked, output) = log::outcome(text);
        let lines = [output.to_owned()].into_iter().chain(media(&result["binary_results_for_llm"]));
        (Some(has_worked), lines.collect::<Vec<_>>().join("\n"))
    }
}
