//! A sub-agent that a hook has stopped. Claude Code runs no `SubagentStop` for it, and keeps the hook's notice in the
//! sub-agent's own transcript, so both are made up for when its parent hears that it is back.

use std::path::Path;
use std::time::Instant;

use pawl_machine::json::items;
use serde_json::{Value, json};

use super::ClaudeCode;
use crate::hooks::reply::STOP_REASON;
use crate::hooks::tail::{FLUSH_POLL, FLUSH_WAIT, TAIL_BYTES, newest_first, tail};
use crate::hooks::{StoppedAgent, payload};
use crate::logs::json::{between, text};

pub fn agent_in(event: &Value) -> Option<StoppedAgent> {
    let agent = returned_agent(event)?;
    let end = json!({
        "hook_event_name": "StopFailure",
        "session_id": event["session_id"],
        "transcript_path": event["transcript_path"],
        "cwd": event["cwd"],
        "prompt_id": event["prompt_id"],
        "agent_id": agent,
    });
    let end = payload::read(&ClaudeCode, end).ok().flatten()?;
    let attachments = attachments_of_stop(end.transcript.as_deref()?)?;
    let mut notices = attachments.iter().filter(|attachment| attachment["type"] == "hook_system_message");
    let notice = notices.find(|attachment| text(&attachment["content"]).contains("pawl"));
    let notice = notice.map(|attachment| format!("Sub-agent {agent}: {}", text(&attachment["content"])));
    Some(StoppedAgent { end, notice })
}

/// One in the foreground comes back as the result of a call, and one in the background as a prompt.
fn returned_agent(event: &Value) -> Option<&str> {
    let (response, prompt) = (&event["tool_response"], text(&event["prompt"]));
    let agent = if prompt.starts_with("<task-notification>") {
        between(prompt, "task-id")
    } else {
        response["agentId"].as_str().filter(|_| response["status"] == "completed")
    };
    // It becomes part of a file's name.
    agent.filter(|agent| !agent.is_empty() && !agent.contains(['/', '\\']))
}

/// What was attached to a transcript's last response, the newest first, if pawl stopped the turn there.
fn attachments_of_stop(transcript: &Path) -> Option<Vec<Value>> {
    let deadline = Instant::now() + FLUSH_WAIT;
    loop {
        let lines = tail(transcript, TAIL_BYTES);
        let last = newest_first(&lines, "assistant").find(|line| line["type"] == "assistant")?;
        if !items(&last["message"]["content"]).iter().any(|block| block["type"] == "tool_use") {
            return None;
        }
        let attachments: Vec<Value> = newest_first(&lines, "type")
            .take_while(|line| line["type"] != "assistant" || line["message"]["id"] == last["message"]["id"])
            .map(|line| line["attachment"].clone())
            .collect();
        if attachments.iter().any(|attachment| attachment["message"] == STOP_REASON) {
            return Some(attachments);
        }
        if Instant::now() >= deadline {
            return None;
        }
        std::thread::sleep(FLUSH_POLL);
    }
}
