//! Gemini CLI's chat logs. A message is written again each time that it changes. Edits of the history are passed
//! over, since a turn that was rewound was really run.

use std::collections::HashSet;
use std::path::Path;

use pawl_machine::files::read_text;
use pawl_machine::json::items;
use pawl_protocol::{Channel, ToolKind};
use serde_json::Value;

use super::GeminiCli;
use crate::Harness;
use crate::logs::Reader;
use crate::logs::draft::{Draft, Drafts};
use crate::logs::json::{joined, text, texts, time, without_element};
use crate::logs::parts::{function_response, shell_output};

/// How the texts begin that Gemini CLI writes in the user's name.
const NOT_HUMAN: &[&str] = &["<session_context>", "<state_snapshot>", "System: ", "[System: "];
const OWN_GUARD: &str = "System: Potential loop";
/// What it writes in the model's name for a response that never came.
const NO_RESPONSE: &str = "[The previous response was interrupted before it completed.]";

#[derive(Default)]
pub struct Chat {
    /// The hooks cannot tell a sub-agent's calls from its parent's, so its own log would count them again.
    is_delegated: bool,
    /// The ids of the messages so far.
    seen: HashSet<String>,
    /// Whether the newest response's words have been taken.
    has_spoken: bool,
}

/// A prompt as the user typed it, or none if the harness wrote it.
pub fn own_words(prompt: &str) -> Option<String> {
    let words = without_element(prompt, "hook_context");
    let words = words.trim();
    (!words.is_empty() && !NOT_HUMAN.iter().any(|start| words.starts_with(start))).then(|| words.to_owned())
}

/// To Gemini CLI, a command that exits with an error has worked.
pub fn outcome(tool: &str, has_worked: bool, result: String) -> (Option<bool>, String) {
    if GeminiCli.kind_of(tool) != Some(ToolKind::Shell) {
        return (Some(has_worked), result);
    }
    let (code, output) = shell_output(&result);
    (Some(has_worked && code.is_none_or(|code| code == 0)), output.to_owned())
}

impl Reader for Chat {
    fn begin(&mut self, path: &Path, drafts: &mut Drafts) {
        let chats = std::path::absolute(path)
            .ok()
            .and_then(|path| Some(path.ancestors().find(|folder| folder.ends_with("chats"))?.to_owned()));
        let root = chats.and_then(|chats| read_text(&chats.with_file_name(".project_root")).ok().flatten());
        drafts.move_to(root.as_deref().map(str::trim));
    }

    fn take(&mut self, line: &Value, offset: u64, drafts: &mut Drafts) {
        if let Some(session) = line["sessionId"].as_str() {
            session.clone_into(&mut drafts.session);
            self.is_delegated = line["kind"] == "subagent";
        }
        let Some(id) = line["id"].as_str().filter(|_| !self.is_delegated) else { return };
        let is_new = self.seen.insert(id.to_owned());
        if line["type"] == "user" && is_new {
            return Self::prompt(id, line, offset, drafts);
        }
        let Some(draft) = drafts.open() else { return };
        match text(&line["type"]) {
            "gemini" if joined(&line["content"]) == NO_RESPONSE => {}
            "gemini" if is_new || draft.response == id => self.response(id, line, draft),
            "error" if is_new => draft.end_as("error"),
            _ => {}
        }
    }
}

impl Chat {
    fn prompt(id: &str, line: &Value, offset: u64, drafts: &mut Drafts) {
        let content = &line["content"];
        if let Some(open) = drafts.open().filter(|_| joined(content).starts_with(OWN_GUARD)) {
            open.guards += 1;
        }
        let words: Vec<String> = texts(content).filter_map(own_words).collect();
        if !words.is_empty() && items(content).iter().all(|part| part["functionResponse"].is_null()) {
            // A file that the user named with `@` follows in parts of its own.
            drafts.begin(Draft::new(id, &words[0], time(&line["timestamp"]), offset), None);
        }
    }

    fn response(&mut self, id: &str, line: &Value, draft: &mut Draft) {
        if draft.response != id {
            (draft.response, self.has_spoken) = (id.to_owned(), false);
            draft.respond();
        }
        let (said, thoughts) = (joined(&line["content"]), items(&line["thoughts"]));
        if !self.has_spoken {
            thoughts.iter().for_each(|thought| draft.say(Channel::Reasoning, text(&thought["description"])));
            draft.say(Channel::Text, &said);
            self.has_spoken = !said.is_empty() || !thoughts.is_empty();
        }
        let calls = items(&line["toolCalls"]);
        draft.end = (calls.is_empty() && !said.is_empty()).then(|| "completed".to_owned());
        for call in calls {
            let (id, tool) = (text(&call["id"]), text(&call["name"]));
            if draft.step(id).is_none() {
                draft.request_call(id, tool, &call["args"]);
            }
            match text(&call["status"]) {
                "cancelled" => draft.end_as("aborted"),
                "success" | "error" => {
                    let (has_worked, result) = function_response(&call["result"][0]["functionResponse"]);
                    let (ok, output) = outcome(tool, has_worked, result);
                    draft.result(id, ok, &output);
                }
                _ => {}
            }
        }
    }
}
