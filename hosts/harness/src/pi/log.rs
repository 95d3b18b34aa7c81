//! pi's session files. An abandoned branch is read too: its turns were really run.

use pawl_machine::json::items;
use pawl_protocol::{Channel, ToolKind};
use serde_json::Value;

use super::Pi;
use crate::Harness;
use crate::logs::Reader;
use crate::logs::draft::{Draft, Drafts};
use crate::logs::json::{joined, media, text, texts, time};

/// pi writes a steering message as soon as the running tools return. One that comes later follows a crash.
const STEERING_MS: u64 = 2000;

#[derive(Default)]
pub struct Session {
    /// When the newest message was written, if it is a tool's result.
    result_at: Option<u64>,
}

impl Reader for Session {
    fn take(&mut self, line: &Value, offset: u64, drafts: &mut Drafts) {
        let message = &line["message"];
        if line["type"] == "session" {
            text(&line["id"]).clone_into(&mut drafts.session);
            return drafts.move_to(line["cwd"].as_str());
        }
        let role = text(&message["role"]);
        if role == "user" {
            self.prompt(line, offset, drafts);
        }
        if ["user", "assistant", "toolResult"].contains(&role) {
            self.result_at = time(&line["timestamp"]).filter(|_| role == "toolResult");
        }
        let is_conversation = !role.is_empty() && role != "system";
        let draft = if is_conversation { drafts.open() } else { drafts.holder(text(&line["parentId"]), false) };
        let Some(draft) = draft else { return };
        draft.entries.extend(line["id"].as_str().map(str::to_owned));
        match role {
            "assistant" => response(draft, message),
            "toolResult" => result(draft, message),
            // The aborted response before it was pawl's doing, and not the user's.
            _ if line["customType"] == "pawl-cut" => {
                draft.guards += 1;
                draft.end_as("error");
            }
            _ => {}
        }
    }
}

impl Session {
    fn prompt(&self, line: &Value, offset: u64, drafts: &mut Drafts) {
        let written = time(&line["timestamp"]);
        let follows_result =
            self.result_at.zip(written).is_some_and(|(result, now)| now.abs_diff(result) < STEERING_MS);
        if let Some(open) = drafts.open().filter(|open| follows_result && open.end.is_none()) {
            open.steered = true;
            return;
        }
        let at = time(&line["message"]["timestamp"]).or(written);
        // The entries of version 1 have no ids.
        let id = format!("{}:{}", line["id"].as_str().unwrap_or(&drafts.session), at.unwrap_or(offset));
        let task = as_typed(&joined(&line["message"]["content"]));
        // A null parent is a new root, which answers nothing.
        drafts.begin(Draft::new(id, &task, at, offset), line.get("parentId").map(text));
    }
}

/// `/skill:name` is stored as the skill's whole text, followed by the user's words.
fn as_typed(prompt: &str) -> String {
    let name = prompt.strip_prefix("<skill name=\"").and_then(|rest| rest.split_once('"'));
    match name.zip(prompt.split_once("\n</skill>")) {
        Some(((name, _), (_, words))) => format!("/skill:{name} {}", words.trim()).trim_end().to_owned(),
        None => prompt.trim().to_owned(),
    }
}

fn response(draft: &mut Draft, message: &Value) {
    draft.respond();
    for block in items(&message["content"]) {
        match text(&block["type"]) {
            "thinking" => draft.say(Channel::Reasoning, text(&block["thinking"])),
            "text" => draft.say(Channel::Text, text(&block["text"])),
            "toolCall" => draft.request_call(text(&block["id"]), text(&block["name"]), &block["arguments"]),
            _ => {}
        }
    }
    match text(&message["stopReason"]) {
        "stop" => draft.end_as("completed"),
        "length" => draft.end_as("max-tokens"),
        end @ ("error" | "aborted") => draft.end_as(end),
        _ => {}
    }
}

fn result(draft: &mut Draft, message: &Value) {
    // A shell's output is one block. Any others are notes that extensions added.
    let blocks = if Pi.kind_of(text(&message["toolName"])) == Some(ToolKind::Shell) { 1 } else { usize::MAX };
    let parts = texts(&message["content"]).take(blocks).map(str::to_owned).chain(media(&message["content"]));
    let output = parts.collect::<Vec<_>>().join("\n");
    let failed = message["isError"] == true || !matches!(message["details"]["error"], Value::Null | Value::Bool(false));
    let script = text(&message["toolCallId"]);
    draft.result(script, Some(!failed), &output);

    // In code mode a script makes the calls. It is a step itself only if it failed where none of them did.
    let nested = items(&message["nestedCalls"]["calls"]);
    for call in nested {
        let id = format!("{script}/{}", text(&call["id"]));
        draft.call(&id, text(&call["name"]), &call["arguments"]);
        draft.result(&id, (call["status"] != "unfinished").then(|| call["status"] == "ok"), text(&call["error"]));
    }
    if !nested.is_empty() && (!failed || draft.last_step_failed()) {
        draft.hidden.insert(script.to_owned());
    }
}
