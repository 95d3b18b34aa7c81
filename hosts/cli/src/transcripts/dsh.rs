//! DeepSeek Harness's session logs, versions 0 to 4.

use pawl_host::Channel;
use serde_json::{Value, json};

use super::Reader;
use super::draft::{Draft, Drafts};
use super::json::{arguments_text, cut, is_shell, joined, text, time};
use crate::output::items;

#[derive(Default)]
pub struct Session {
    is_delegated: bool,
    /// A fork begins with a copy of its parent's events, whose turns the parent's log already gives.
    is_in_seed: bool,
    /// A turn that has started. It is begun once its task is known, or the model answers without one.
    starting: Option<Draft>,
    /// Whether the open response came as lines of chunks (version 0), which its message then repeats.
    is_streamed: bool,
    goal: Option<Value>,
}

impl Reader for Session {
    fn take(&mut self, line: &Value, offset: u64, drafts: &mut Drafts) {
        let data = &line["data"];
        match text(&line["type"]) {
            "session" => {
                text(&line["id"]).clone_into(&mut drafts.session);
                drafts.move_to(line["cwd"].as_str());
                self.is_delegated = line["origin"] == "subagent" || line["delegationDepth"].as_u64() > Some(0);
                self.is_in_seed = line["isSeeded"] == true || line["seedLength"].as_u64() > Some(0);
            }
            "session/end-seed" => self.is_in_seed = false,
            _ if self.is_in_seed => {}
            "turn/start" => {
                let mut draft =
                    Draft::new(format!("{}:{}", drafts.session, data["turn"]), "", time(&line["time"]), offset);
                draft.delegated = self.is_delegated;
                (self.starting, self.is_streamed) = (Some(draft), false);
            }
            "user/message" => self.message(data, drafts),
            "goal/change" => self.goal = data["goal"]["id"].as_str().map(|id| goal(id, &data["goal"])),
            "feedback/message-put" => rate(&data["item"], drafts),
            "feedback/record" => {
                if let Some(open) = drafts.open() {
                    open.reply = Some(cut(text(&data["text"])));
                }
            }
            kind if kind.starts_with("assistant/") || kind.starts_with("tool/") || kind.ends_with("-chunks") => {
                self.begin("", drafts);
                if let Some(open) = drafts.open() {
                    self.work(kind, data, open);
                }
            }
            "turn/end" => {
                self.begin("", drafts);
                if let Some(open) = drafts.open() {
                    self.end(text(&data["reason"]["kind"]), open);
                }
            }
            _ => {}
        }
    }
}

impl Session {
    fn begin(&mut self, task: &str, drafts: &mut Drafts) {
        if let Some(mut draft) = self.starting.take() {
            draft.task = cut(task.trim());
            drafts.begin(draft, None);
        }
    }

    fn message(&mut self, message: &Value, drafts: &mut Drafts) {
        let source = &message["source"];
        let is_human = source["kind"] == "user";
        if is_human && self.starting.is_some() {
            self.begin(&joined(&message["content"]), drafts);
        } else if let Some(open) = drafts.open().filter(|_| self.starting.is_none()) {
            open.steered |= is_human && open.requests > 0;
            let producer = source["plugin"].as_str().unwrap_or(text(&source["kind"]));
            open.guards += u32::from(producer.ends_with("repeat-tool-reminder"));
        }
    }

    fn end(&mut self, kind: &str, open: &mut Draft) {
        open.end_as(if ["interrupted", "forked"].contains(&kind) { "aborted" } else { kind });
        open.goal.clone_from(&self.goal);
        self.goal.take_if(|goal| goal["phase"] != "active");
    }

    fn work(&mut self, kind: &str, data: &Value, open: &mut Draft) {
        match kind {
            "assistant/message" => {
                open.entries.extend(data["message"]["id"].as_str().map(str::to_owned));
                if !std::mem::take(&mut self.is_streamed) {
                    response(&data["message"], open);
                }
            }
            "assistant/attempt" => {
                open.respond();
                for item in items(&data["stream"]) {
                    chunks(text(&item["type"]), item, open);
                }
            }
            "tool/call" => open.call(text(&data["callId"]), text(&data["name"]), &data["arguments"]),
            "tool/result" => result(&data["message"], open),
            _ if kind == "assistant/chunk" || kind.ends_with("-chunks") => {
                if !self.is_streamed {
                    open.respond();
                }
                chunks(kind, data, open);
                // A response that failed has no message, and the next chunk is a retry's.
                self.is_streamed = data["chunk"]["reason"]["kind"] != "error";
            }
            _ => {}
        }
    }
}

fn goal(id: &str, goal: &Value) -> Value {
    json!({ "id": id, "phase": goal["phase"].as_str().unwrap_or("active") })
}

fn rate(item: &Value, drafts: &mut Drafts) {
    let (message, rating) = (text(&item["messageId"]), text(&item["rating"]));
    if let Some(draft) = drafts.holder(message, false).filter(|draft| draft.entries.contains(message))
        && ["positive", "negative"].contains(&rating)
    {
        draft.rating = Some(rating.to_owned());
    }
}

fn response(message: &Value, open: &mut Draft) {
    open.respond();
    for block in items(&message["content"]) {
        match text(&block["type"]) {
            "reasoning" => open.say(Channel::Reasoning, text(&block["text"])),
            "text" => open.say(Channel::Text, text(&block["text"])),
            "tool-call" => open.say(Channel::Tool, &arguments_text(&block["arguments"])),
            _ => {}
        }
    }
}

/// Takes one chunk of a stream, or a packed run of deltas.
fn chunks(kind: &str, item: &Value, open: &mut Draft) {
    let chunk = &item["chunk"];
    open.guards += u32::from(text(&chunk["reason"]["failure"]["code"]).starts_with("PAWL_"));
    let (channel, deltas) = match chunk["type"].as_str().unwrap_or(kind) {
        "reasoning-chunks" => (Channel::Reasoning, items(&item["texts"])),
        "text-chunks" => (Channel::Text, items(&item["texts"])),
        "tool-call-chunks" => (Channel::Tool, items(&item["args"])),
        "reasoning-delta" => (Channel::Reasoning, std::slice::from_ref(&chunk["text"])),
        "text-delta" => (Channel::Text, std::slice::from_ref(&chunk["text"])),
        "tool-call-delta" => (Channel::Tool, std::slice::from_ref(&chunk["argumentsDelta"])),
        _ => return,
    };
    for delta in deltas {
        open.stream(channel, text(delta));
    }
}

fn result(message: &Value, open: &mut Draft) {
    // Before version 4 a result is a block inside a message.
    let result = items(&message["content"]).iter().find(|block| block["type"] == "tool-result").unwrap_or(message);
    let (call, output) = (text(&result["toolCallId"]), joined(&result["content"]));
    // A command that fails is not an error to DSH; only the last line of its output tells.
    let last_line = output.trim_end().lines().next_back().unwrap_or_default();
    let has_failed_exit = last_line.starts_with("[exit code: ") && last_line != "[exit code: 0]";
    let was_killed = last_line.starts_with("[killed by signal") || last_line.starts_with("[timed out after");
    let command_failed = (has_failed_exit || was_killed) && open.step(call).is_some_and(|step| is_shell(&step.tool));
    open.result(call, Some(result["isError"] != true && !command_failed), &output);
}
