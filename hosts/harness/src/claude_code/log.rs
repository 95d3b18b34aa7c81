//! Claude Code's transcripts. Lines are taken in the order written: parallel calls fork the chain of parents, so
//! walking it back would lose real calls.

use pawl_machine::json::items;
use pawl_protocol::Channel;
use serde_json::Value;

use crate::logs::Reader;
use crate::logs::draft::{Draft, Drafts};
use crate::logs::json::{between, media, text, texts, time, without_element};

/// How the texts begin that Claude Code writes in the user's name.
const NOT_HUMAN: &[&str] = &[
    "<task-notification>",
    "<local-command-",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    "<teammate-message",
    "<cross-session-message",
    "<agent-message",
    "<channel source=",
    "Another Claude session sent a message",
    "<user-memory-input>",
    "<user-prompt-submit-hook>",
    "<session-start-hook>",
    "<post-tool-use-hook>",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
    INTERRUPTED,
];
const INTERRUPTED: &str = "[Request interrupted";

/// The elements that it adds to a prompt or a tool's result.
const ADDED: &[&str] = &["system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics"];

#[derive(Default)]
pub struct Transcript {
    /// A typed `/command`, with its parent entry. It is a turn only if the model answers: most are local.
    command: Option<(Draft, Option<String>)>,
}

impl Reader for Transcript {
    fn take(&mut self, line: &Value, offset: u64, drafts: &mut Drafts) {
        let (entry, parent) = (text(&line["uuid"]), text(&line["parentUuid"]));
        if drafts.holds(entry) {
            return;
        }
        let is_side = line["isSidechain"] == true;
        let is_model = line["type"] == "assistant" && line["message"]["model"] != "<synthetic>";
        if line["type"] == "user" && self.prompt(line, offset, drafts) {
            return;
        }
        if let Some((draft, parent)) = self.command.take_if(|_| is_model && !is_side) {
            drafts.begin(draft, parent.as_deref());
        }
        let is_conversation = is_model || line["type"] == "user";
        let draft = if is_conversation && !is_side { drafts.open() } else { drafts.holder(parent, is_side) };
        let Some(draft) = draft else { return };
        if !entry.is_empty() {
            draft.entries.insert(entry.to_owned());
        }
        match text(&line["type"]) {
            "assistant" if line["isApiErrorMessage"] == true && self.command.is_none() => draft.end_as("error"),
            "assistant" if is_model => response(draft, &line["message"]),
            "user" if self.command.is_none() || is_side => results(draft, &line["message"]["content"]),
            "attachment" => draft.steered |= is_steering(&line["attachment"]),
            _ => {}
        }
    }
}

impl Transcript {
    /// Begins a turn, if the line is the user's prompt or a sub-agent's brief.
    fn prompt(&mut self, line: &Value, offset: u64, drafts: &mut Drafts) -> bool {
        let content = &line["message"]["content"];
        let is_side = line["isSidechain"] == true;
        let is_result = items(content).iter().any(|block| block["type"] == "tool_result");
        if is_result || line["isMeta"] == true || line["isCompactSummary"] == true || !(is_side || is_human(line)) {
            return false;
        }
        let words: Vec<String> = texts(content).filter_map(own_words).collect();
        if words.is_empty() && !items(content).iter().any(|block| block["type"] == "image") {
            return false;
        }
        let entry = text(&line["uuid"]);
        let id = match (line["promptId"].as_str(), line["agentId"].as_str().filter(|_| is_side)) {
            (Some(prompt), Some(agent)) => format!("{prompt}:{agent}"),
            (Some(prompt), None) if !is_side => prompt.to_owned(),
            _ => entry.to_owned(),
        };
        let same_turn = if is_side { drafts.holder(text(&line["parentUuid"]), true) } else { drafts.open() };
        if let Some(draft) = same_turn.filter(|draft| draft.id == id) {
            draft.steered |= draft.requests > 0 && !is_side;
            return false;
        }
        drafts.move_to(line["cwd"].as_str());
        text(&line["sessionId"]).clone_into(&mut drafts.session);
        let mut draft = Draft::new(id, &words.join("\n"), time(&line["timestamp"]), offset);
        draft.delegated = is_side;
        let parent = line["parentUuid"].as_str();
        if texts(content).any(is_command) && !is_side {
            self.command = Some((draft, parent.map(str::to_owned)));
            return false;
        }
        draft.entries.extend(line["uuid"].as_str().map(str::to_owned));
        if is_side {
            drafts.begin_side(draft);
        } else {
            self.command = None;
            drafts.begin(draft, parent);
        }
        true
    }
}

fn is_human(line: &Value) -> bool {
    let is_scheduled =
        ["system", "loop_wakeup", "schedule_wakeup", "poll_event"].contains(&text(&line["promptSource"]));
    !is_scheduled && matches!(line["origin"]["kind"].as_str(), None | Some("human" | "user"))
}

fn is_command(prompt: &str) -> bool {
    prompt.starts_with("<command-name>") || prompt.starts_with("<command-message>")
}

fn is_steering(attachment: &Value) -> bool {
    attachment["type"] == "queued_command"
        && attachment["commandMode"] == "prompt"
        && is_human(attachment)
        && texts(&attachment["prompt"]).any(|prompt| own_words(prompt).is_some())
}

/// A prompt as the user typed it, or none if the harness wrote it.
pub fn own_words(prompt: &str) -> Option<String> {
    let words = match between(prompt, "command-name").filter(|_| is_command(prompt)) {
        Some(name) => format!("{name} {}", between(prompt, "command-args").unwrap_or_default()),
        None => without_additions(prompt),
    };
    let words = words.trim();
    (!words.is_empty() && !NOT_HUMAN.iter().any(|start| words.starts_with(start))).then(|| words.to_owned())
}

fn without_additions(text: &str) -> String {
    ADDED.iter().fold(text.to_owned(), |text, tag| without_element(&text, tag))
}

/// Each block of a response has a line of its own.
fn response(draft: &mut Draft, message: &Value) {
    let id = text(&message["id"]);
    if id.is_empty() || draft.response != id {
        id.clone_into(&mut draft.response);
        draft.respond();
    }
    let blocks = items(&message["content"]);
    draft.say(Channel::Text, text(&message["content"]));
    for block in blocks {
        match text(&block["type"]) {
            "thinking" => draft.say(Channel::Reasoning, text(&block["thinking"])),
            "text" => draft.say(Channel::Text, text(&block["text"])),
            "tool_use" if draft.step(text(&block["id"])).is_none() => {
                draft.request_call(text(&block["id"]), text(&block["name"]), &block["input"]);
            }
            _ => {}
        }
    }
    match message["stop_reason"].as_str() {
        Some("max_tokens" | "model_context_window_exceeded") => draft.end_as("max-tokens"),
        Some("refusal") => draft.end_as("blocked"),
        Some("end_turn" | "stop_sequence") => draft.end_as("completed"),
        // Older versions write a block before they know why the response stopped.
        None if blocks.last().is_none_or(|block| block["type"] == "text") => draft.end_as("completed"),
        _ => draft.end = None,
    }
}

fn results(draft: &mut Draft, content: &Value) {
    for block in items(content).iter().filter(|block| block["type"] == "tool_result") {
        let parts = texts(&block["content"]).map(without_additions).chain(media(&block["content"]));
        let output = parts.collect::<Vec<_>>().join("\n");
        draft.result(text(&block["tool_use_id"]), Some(block["is_error"] != true), &output);
    }
    if texts(content).any(|text| text.starts_with(INTERRUPTED)) {
        draft.end_as("aborted");
    }
}
