//! Claude Code's hook payloads.

use std::path::{Path, PathBuf};

use anyhow::Result;
use pawl_machine::json::items;
use pawl_protocol::Step;
use pawl_protocol::session::Effect;
use serde_json::Value;

use super::{ClaudeCode, log, stopped};
use crate::hooks::payload::{self, Payload, Variant};
use crate::hooks::tail::{self, Blocks, newest_first};
use crate::hooks::{HookCall, Hooks, reply};
use crate::logs::json::text;

impl Hooks for ClaudeCode {
    fn read(&self, payload: Value) -> Result<Option<HookCall>> {
        let stopped_agent = stopped::agent_in(&payload).map(Box::new);
        Ok(payload::read(self, payload)?.map(|call| HookCall { stopped_agent, ..call }))
    }

    fn reply(&self, call: &HookCall, effects: &[Effect]) -> Option<Value> {
        let reply = reply::of(&call.name, &call.event, effects)?;
        Some(if reply::ends_turn(effects) { reply::ending_turn(reply) } else { reply })
    }
}

impl Variant for ClaudeCode {
    /// It writes its transcript in batches, and may fire `Stop` before the last one.
    const LOG_MAY_LAG: bool = true;

    /// Older releases send none.
    fn turn(&self, payload: &Payload) -> Option<String> {
        let prompt = payload.field("prompt_id")?;
        Some(payload.field("agent_id").map_or_else(|| prompt.to_owned(), |agent| format!("{prompt}:{agent}")))
    }

    fn has_turn_ids(&self, payload: &Payload) -> bool {
        payload.field("prompt_id").is_some()
    }

    /// Only the end of a sub-agent names its own.
    fn transcript(&self, payload: &Payload) -> Option<PathBuf> {
        let named = payload.named_transcript()?;
        Some(match payload.field("agent_id").filter(|_| payload.field("hook_event_name") != Some("SubagentStop")) {
            Some(agent) => named.with_extension("").join("subagents").join(format!("agent-{agent}.jsonl")),
            None => named,
        })
    }

    fn own_words(&self, payload: &Payload) -> Option<String> {
        log::own_words(payload.field("prompt")?)
    }

    fn result(&self, payload: &Payload, _: &Step, _: Option<&Path>) -> (Option<bool>, String) {
        payload.flagged_result()
    }

    fn reasoning(&self, transcript: &Path, call: &str) -> Option<String> {
        tail::reasoning(transcript, call, blocks_before)
    }
}

fn blocks_before(tail: &str, call: &str) -> Option<Blocks> {
    let has_call = |line: &Value| items(&line["message"]["content"]).iter().any(|block| block["id"] == call);
    let line = newest_first(tail, call).find(has_call)?;
    let response = line["message"]["id"].as_str()?;
    let lines = newest_first(tail, response).filter(|line| line["message"]["id"] == response);
    let blocks = lines.flat_map(|line| items(&line["message"]["content"]).iter().rev().cloned().collect::<Vec<_>>());
    let (mut reasoning, mut said) = Blocks::default();
    for block in blocks.skip_while(|block| block["id"] != call).skip(1) {
        match text(&block["type"]) {
            "tool_use" => return None,
            "thinking" => reasoning.push(text(&block["thinking"]).to_owned()),
            _ => said.push(text(&block["text"]).to_owned()),
        }
    }
    Some((reasoning, said))
}

#[test]
fn each_call_has_the_reasoning_of_its_own_response() {
    let log = include_str!("../../../../fixtures/transcripts/claude-code/tool-failure-then-fix.jsonl");
    assert_eq!(blocks_before(log, "toolu_0002"), Some((vec!["Wrong folder; try conf/.".to_owned()], Vec::new())));
}
