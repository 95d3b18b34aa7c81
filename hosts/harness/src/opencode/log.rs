//! opencode's messages, as [`super::database`] gives them. Version 1 has `parts`, where version 2 has `content`.

use pawl_machine::json::{items, plain};
use pawl_protocol::{Channel, ToolKind};
use serde_json::Value;

use crate::logs::Reader;
use crate::logs::draft::{Draft, Drafts};
use crate::logs::json::{shown, text, texts, time};

/// A message this soon after a response that is to go on steers its turn. A later one follows a crash.
const STEERING_MS: u64 = 2000;

#[derive(Default)]
pub struct Rows {
    is_delegated: bool,
    /// When the newest response ended, if its turn did not end with it.
    paused_at: Option<u64>,
}

impl Reader for Rows {
    fn take(&mut self, line: &Value, offset: u64, drafts: &mut Drafts) {
        let data = &line["data"];
        let parts = items(line.get("parts").unwrap_or(&data["content"]));
        match text(&line["kind"]) {
            "session" => {
                drafts.end_session();
                *self = Self { is_delegated: line["parent"].is_string(), paused_at: None };
                line["parent"].as_str().unwrap_or(text(&line["id"])).clone_into(&mut drafts.session);
                drafts.move_to(line["folder"].as_str());
            }
            "user" => self.prompt(line, parts, offset, drafts),
            // A compaction's summary is no answer.
            "assistant" if data["summary"] != true => {
                let Some(draft) = drafts.open() else { return };
                response(draft, data, parts);
                self.paused_at = time(&data["time"]["completed"]).filter(|_| draft.end.is_none());
            }
            "idle" => {
                self.paused_at = None;
                match (drafts.open(), text(&data["outcome"])) {
                    (Some(draft), "interrupted") => draft.end_as("aborted"),
                    (Some(draft), "failed") => draft.end_as("error"),
                    _ => {}
                }
            }
            _ => {}
        }
    }
}

impl Rows {
    fn prompt(&mut self, line: &Value, parts: &[Value], offset: u64, drafts: &mut Drafts) {
        let typed =
            parts.iter().filter(|part| part["type"] == "text" && part["synthetic"] != true && part["ignored"] != true);
        let words: Vec<&str> = typed.chain([&line["data"]]).filter_map(|holder| holder["text"].as_str()).collect();
        if words.is_empty() {
            return;
        }
        let at = time(&line["data"]["time"]["created"]);
        let is_steering = self.paused_at.zip(at).is_some_and(|(paused, at)| at < paused.saturating_add(STEERING_MS));
        if let Some(open) = drafts.open().filter(|_| is_steering) {
            open.steered = true;
            return;
        }
        let mut draft = Draft::new(text(&line["id"]), unquoted(words.join("\n").trim()), at, offset);
        (draft.delegated, self.paused_at) = (self.is_delegated, None);
        drafts.begin(draft, None);
    }
}

/// `opencode run "two words"` stores the quotes in version 1.
fn unquoted(prompt: &str) -> &str {
    let inside = prompt.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inside.filter(|inside| !inside.replace("\\\"", "").contains('"')).unwrap_or(prompt)
}

fn response(draft: &mut Draft, data: &Value, parts: &[Value]) {
    draft.respond();
    for part in parts {
        match text(&part["type"]) {
            "reasoning" => draft.say(Channel::Reasoning, text(&part["text"])),
            "text" => draft.say(Channel::Text, text(&part["text"])),
            "tool" => call(draft, part),
            _ => {}
        }
    }
    let has_calls = parts.iter().any(|part| part["type"] == "tool");
    match text(&data["finish"]) {
        _ if data["error"]["name"] == "MessageAbortedError" || data["error"]["type"] == "aborted" => {
            draft.end_as("aborted")
        }
        _ if !data["error"].is_null() => draft.end_as("error"),
        "length" => draft.end_as("max-tokens"),
        "content-filter" => draft.end_as("blocked"),
        "stop" if !has_calls => draft.end_as("completed"),
        _ => {}
    }
}

/// A command that exits with an error counts as completed.
fn call(draft: &mut Draft, part: &Value) {
    let either = |first: &str, second: &str| part[first].as_str().unwrap_or(text(&part[second]));
    let (id, tool, state) = (either("callID", "id"), either("tool", "name"), &part["state"]);
    draft.request_call(id, tool, &state["input"]);
    match text(&state["status"]) {
        "error" => draft.result(id, Some(false), &plain(state["error"].get("message").unwrap_or(&state["error"]))),
        "completed" => {
            let content = state.get("output").unwrap_or(&state["content"]);
            // A shell's output is one block. Any others are its exit code and what plugins added.
            let printed = texts(content).next().filter(|_| draft.kind_of(tool) == Some(ToolKind::Shell));
            let has_worked = state["metadata"]["exit"].as_i64().is_none_or(|code| code == 0);
            draft.result(id, Some(has_worked), &printed.map_or_else(|| shown(content), str::to_owned));
        }
        _ => {}
    }
}
