//! Codex's hook payloads.

use std::path::Path;

use anyhow::Result;
use pawl_machine::environment::variable;
use pawl_protocol::session::Effect;
use pawl_protocol::{Step, ToolKind};
use serde_json::Value;

use super::{Codex, log, output};
use crate::Harness;
use crate::hooks::payload::{self, Payload, Variant, printed};
use crate::hooks::tail::{self, Blocks, TAIL_BYTES, newest_first};
use crate::hooks::{HookCall, Hooks, reply};
use crate::launch::DIRECT_VARIABLE;
use crate::logs::json::{joined, text};

/// Codex keeps up to 1 MiB of a command's output, on the line that has its exit code.
const LONG_TAIL_BYTES: u64 = 8 << 20;

const CANNOT_END: &str = "The model keeps making a call that pawl has denied. Press Esc to end the turn: pawl can end it for you only under `pawl run -- codex`.";

impl Hooks for Codex {
    fn read(&self, payload: Value) -> Result<Option<HookCall>> {
        payload::read(self, payload)
    }

    /// Codex runs the call of a hook that asks it to stop, so only the proxy can end its turn.
    fn reply(&self, call: &HookCall, effects: &[Effect]) -> Option<Value> {
        let mut reply = reply::of(&call.name, &call.event, effects)?;
        let fields = reply.as_object_mut()?;
        if reply::ends_turn(effects) && fields.remove("systemMessage").is_some() && variable(DIRECT_VARIABLE).is_none()
        {
            fields.insert("systemMessage".to_owned(), CANNOT_END.into());
        }
        Some(reply)
    }
}

impl Variant for Codex {
    const LOG_MAY_LAG: bool = false;

    fn turn(&self, payload: &Payload) -> Option<String> {
        payload.field("turn_id").map(str::to_owned)
    }

    fn has_turn_ids(&self, _: &Payload) -> bool {
        true
    }

    fn own_words(&self, payload: &Payload) -> Option<String> {
        log::own_words(payload.field("prompt")?)
    }

    fn result(&self, payload: &Payload, call: &Step, transcript: Option<&Path>) -> (Option<bool>, String) {
        if self.kind_of(&call.tool) == Some(ToolKind::Shell) {
            // Codex leaves the exit status out of the payload, but has written it to the transcript.
            let ok = transcript.zip(payload.field("tool_use_id")).and_then(|(log, id)| command_succeeded(log, id));
            (ok, printed(payload.response()))
        } else if payload.response().is_string() {
            let output = output::read(payload.response());
            (output.ok, output.text)
        } else {
            payload.flagged_result()
        }
    }

    fn reasoning(&self, transcript: &Path, call: &str) -> Option<String> {
        tail::reasoning(transcript, call, blocks_before)
    }
}

/// Whether a command of Codex's exited with 0.
fn command_succeeded(transcript: &Path, call: &str) -> Option<bool> {
    [TAIL_BYTES, LONG_TAIL_BYTES].into_iter().find_map(|bytes| {
        let tail = tail::tail(transcript, bytes);
        newest_first(&tail, call).find_map(|line| match &line["payload"] {
            event if event["item"]["id"] == call => output::succeeded(&event["item"]),
            event if event["type"] == "exec_command_end" && event["call_id"] == call => output::succeeded(event),
            item if item["call_id"] == call => output::read(&item["output"]).ok,
            _ => None,
        })
    })
}

fn blocks_before(tail: &str, call: &str) -> Option<Blocks> {
    let mut payloads =
        newest_first(tail, "").map(|mut line| line.get_mut("payload").map(Value::take).unwrap_or_default());
    let is_call = |item: &Value| ["function_call", "custom_tool_call"].contains(&text(&item["type"]));
    if newest_first(tail, call).any(|line| is_call(&line["payload"])) {
        payloads.find(|item| is_call(item) && item["call_id"] == call)?;
    } else {
        // In code mode the call is one of a script's, and has only an event of its own.
        payloads.find(|event| event["item"]["id"] == call)?;
        let is_sibling = |event: &Value| ["CommandExecution", "FileChange"].contains(&text(&event["item"]["type"]));
        payloads.find(|payload| is_call(payload) || is_sibling(payload)).filter(is_call)?;
    }
    let (mut reasoning, mut said) = Blocks::default();
    for item in payloads {
        match text(&item["type"]) {
            _ if is_call(&item) => return None,
            "reasoning" => reasoning.push(log::reasoning(&item)),
            "message" if item["role"] == "assistant" => said.push(joined(&item["content"])),
            "message" | "function_call_output" | "custom_tool_call_output" => break,
            _ => {}
        }
    }
    Some((reasoning, said))
}

#[test]
fn each_call_has_the_reasoning_of_its_own_response() {
    let log = include_str!("../../../../fixtures/transcripts/codex/tool-failure-then-fix.jsonl");
    assert_eq!(blocks_before(log, "call_0002"), Some((vec!["Wrong folder; try conf/.".to_owned()], Vec::new())));
}

#[test]
fn only_the_first_of_parallel_calls_has_reasoning() {
    let tail = r#"{"payload":{"type":"reasoning","summary":[{"text":"Both."}]}}
{"payload":{"type":"function_call","call_id":"first"}}
{"payload":{"type":"function_call","call_id":"second"}}"#;
    assert_eq!(blocks_before(tail, "first"), Some((vec!["Both.".to_owned()], Vec::new())));
    assert_eq!(blocks_before(tail, "second"), None);
}
