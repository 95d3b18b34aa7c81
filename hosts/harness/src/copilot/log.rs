//! Copilot CLI's events.

use pawl_machine::json::items;
use pawl_protocol::Channel;
use serde_json::Value;

use crate::logs::Reader;
use crate::logs::draft::{Draft, Drafts};
use crate::logs::json::{text, time, without_element};

/// The elements that it writes in the user's name.
const ADDED: &[&str] = &["system_notification", "system_reminder", "current_datetime", "reminder"];

pub struct Events;

/// A prompt as the user typed it, or none if the harness wrote it.
pub fn own_words(prompt: &str) -> Option<String> {
    let words = ADDED.iter().fold(prompt.to_owned(), |text, tag| without_element(&text, tag));
    Some(words.trim().to_owned()).filter(|words| !words.is_empty() && !words.starts_with("<skill-context"))
}

/// A command that exits with an error counts as a success, whose last line has the code and a shell's number.
pub fn outcome(result: &str) -> (bool, &str) {
    let (output, last) = result.trim_end().rsplit_once('\n').unwrap_or(("", result.trim_end()));
    let is_status = last.starts_with("<shellId: ") || last.starts_with("<exited with ");
    match last.strip_suffix('>').and_then(|status| status.rsplit_once(" exit code ")).filter(|_| is_status) {
        Some((_, code)) => (code == "0", output),
        None => (true, result),
    }
}

impl Reader for Events {
    fn take(&mut self, line: &Value, offset: u64, drafts: &mut Drafts) {
        let data = &line["data"];
        // A sub-agent's calls count for the turn, but its brief and its answer are not the turn's.
        let is_delegated = !line["agentId"].is_null() || !data["parentToolCallId"].is_null();
        match text(&line["type"]) {
            "session.start" => {
                text(&data["sessionId"]).clone_into(&mut drafts.session);
                drafts.move_to(data["context"]["cwd"].as_str());
            }
            "session.resume" => drafts.move_to(data["context"]["cwd"].as_str()),
            "user.message" if !is_delegated && matches!(data["source"].as_str(), None | Some("user")) => {
                if let Some(words) = own_words(text(&data["content"])) {
                    drafts.begin(Draft::new(text(&line["id"]), &words, time(&line["timestamp"]), offset), None);
                }
            }
            kind => drafts.open().into_iter().for_each(|draft| event(draft, kind, data, is_delegated)),
        }
    }
}

fn event(draft: &mut Draft, kind: &str, data: &Value, is_delegated: bool) {
    match kind {
        "assistant.message" => {
            draft.respond();
            draft.say(Channel::Reasoning, text(&data["reasoningText"]));
            if !is_delegated {
                draft.say(Channel::Text, text(&data["content"]));
            }
            let calls = items(&data["toolRequests"]);
            for call in calls {
                draft.request_call(text(&call["toolCallId"]), text(&call["name"]), &call["arguments"]);
            }
            if calls.is_empty() && !is_delegated {
                draft.end_as("completed");
            }
        }
        "tool.execution_complete" if data["success"] == true => {
            let content = text(&data["result"]["content"]);
            let own = content
                .split_once("\" succeeded. Additional guidance from ")
                .and_then(|(own, _)| own.rsplit_once("\n\nTool \""));
            let (has_worked, output) = outcome(own.map_or(content, |(own, _)| own));
            draft.result(text(&data["toolCallId"]), Some(has_worked), output);
        }
        "tool.execution_complete" => {
            draft.result(text(&data["toolCallId"]), Some(false), text(&data["error"]["message"]))
        }
        "abort" if !is_delegated => draft.end_as("aborted"),
        "session.error" if draft.end.is_none() => draft.end_as("error"),
        _ => {}
    }
}
