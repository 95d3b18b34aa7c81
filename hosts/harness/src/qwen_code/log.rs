//! Qwen Code's chat logs.

use std::path::Path;

use pawl_machine::json::items;
use pawl_protocol::{Channel, ToolKind};
use serde_json::Value;

use super::QwenCode;
use crate::Harness;
use crate::logs::Reader;
use crate::logs::draft::{Draft, Drafts};
use crate::logs::json::{joined, text, time, without_element};
use crate::logs::parts::{function_response, shell_output};

/// The elements that it adds to a prompt.
const ADDED: &[&str] = &["qwen:user-prompt-submit-context", "system-reminder", "task-notification"];

#[derive(Default)]
pub struct Chat {
    is_delegated: bool,
}

/// A prompt as the user typed it, or none if the harness wrote it.
pub fn own_words(prompt: &str) -> Option<String> {
    let words = ADDED.iter().fold(prompt.to_owned(), |text, tag| without_element(&text, tag));
    Some(words.trim().to_owned()).filter(|words| !words.is_empty())
}

pub fn printed(tool: &str, result: String) -> String {
    if QwenCode.kind_of(tool) == Some(ToolKind::Shell) { shell_output(&result).1.to_owned() } else { result }
}

impl Reader for Chat {
    fn begin(&mut self, path: &Path, _: &mut Drafts) {
        self.is_delegated = path.ancestors().nth(2).is_some_and(|folder| folder.ends_with("subagents"));
    }

    fn take(&mut self, line: &Value, offset: u64, drafts: &mut Drafts) {
        if line["type"] == "user" {
            return self.prompt(line, offset, drafts);
        }
        let Some(draft) = drafts.open() else { return };
        let parts = items(&line["message"]["parts"]);
        match text(&line["type"]) {
            "assistant" => response(draft, parts),
            "tool_result" => results(draft, parts, text(&line["toolCallResult"]["status"])),
            _ => match text(&line["systemPayload"]["uiEvent"]["event.name"]) {
                "qwen-code.api_error" if draft.end.is_none() => draft.end_as("error"),
                _ => {}
            },
        }
    }
}

impl Chat {
    fn prompt(&self, line: &Value, offset: u64, drafts: &mut Drafts) {
        let is_delegated = self.is_delegated || line["isSidechain"] == true;
        let is_human = matches!(line["provenance"].as_str(), None | Some("real_user"));
        let typed = line["systemPayload"]["displayText"].as_str();
        let words = own_words(&typed.map_or_else(|| joined(&line["message"]["parts"]), str::to_owned));
        let Some(words) = words.filter(|_| is_human || is_delegated) else { return };
        if let Some(open) = drafts.open().filter(|_| line["subtype"] == "mid_turn_user_message") {
            open.steered = true;
            return;
        }
        drafts.move_to(line["cwd"].as_str());
        text(&line["sessionId"]).clone_into(&mut drafts.session);
        let mut draft = Draft::new(text(&line["uuid"]), &words, time(&line["timestamp"]), offset);
        draft.delegated = is_delegated;
        drafts.begin(draft, None);
    }
}

fn response(draft: &mut Draft, parts: &[Value]) {
    draft.respond();
    for part in parts {
        match &part["functionCall"] {
            Value::Null if part["thought"] == true => draft.stream(Channel::Reasoning, text(&part["text"])),
            Value::Null => draft.stream(Channel::Text, text(&part["text"])),
            call => draft.request_call(text(&call["id"]), text(&call["name"]), &call["args"]),
        }
    }
    if parts.iter().all(|part| part["functionCall"].is_null()) {
        draft.end_as("completed");
    }
}

fn results(draft: &mut Draft, parts: &[Value], status: &str) {
    for response in parts.iter().filter_map(|part| part.get("functionResponse")) {
        let (has_worked, result) = function_response(response);
        let output = printed(text(&response["name"]), result);
        draft.result(text(&response["id"]), Some(has_worked && status != "error"), &output);
    }
    if status == "cancelled" {
        draft.end_as("aborted");
    }
}
