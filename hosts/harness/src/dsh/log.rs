//! DeepSeek Harness's session logs, versions 0 to 4.

use pawl_machine::json::items;
use pawl_protocol::{Channel, Goal, ToolKind};
use serde_json::Value;

use super::Dsh;
use crate::Harness;
use crate::logs::Reader;
use crate::logs::draft::{Draft, Drafts};
use crate::logs::json::{arguments_text, cut, joined, shown, text, time};

#[derive(Default)]
pub struct Session {
    is_delegated: bool,
    /// When it was forked, if it was. Earlier events are copies, whose turns the parent's log already gives.
    forked_at: Option<u64>,
    /// A turn that has started. It is begun once its task is known, or the model answers without one.
    starting: Option<Draft>,
    /// Whether the open response came as lines of chunks (version 0), which its message then repeats.
    is_streamed: bool,
    /// The goal that is active.
    goal: Option<Goal>,
    /// Its objective, until a turn has worked on it. That turn has it as its task if nobody spoke.
    objective: Option<String>,
}

impl Reader for Session {
    fn take(&mut self, line: &Value, offset: u64, drafts: &mut Drafts) {
        let data = &line["data"];
        match text(&line["type"]) {
            "session" => {
                text(&line["id"]).clone_into(&mut drafts.session);
                drafts.move_to(line["cwd"].as_str());
                self.is_delegated = line["origin"] == "subagent" || line["delegationDepth"].as_u64() > Some(0);
                let is_fork = line["isSeeded"] == true || line["seedLength"].as_u64() > Some(0);
                self.forked_at = time(&line["createdAt"]).filter(|_| is_fork);
            }
            _ if time(&line["time"])
                .or(time(&line["time0"]))
                .zip(self.forked_at)
                .is_some_and(|(at, fork)| at < fork) => {}
            "turn/start" => {
                let mut draft =
                    Draft::new(format!("{}:{}", drafts.session, data["turn"]), "", time(&line["time"]), offset);
                draft.delegated = self.is_delegated;
                (self.starting, self.is_streamed) = (Some(draft), false);
            }
            "user/message" => self.message(data, drafts),
            "goal/change" => self.change_goal(&data["goal"], drafts),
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
                    let kind = text(&data["reason"]["kind"]);
                    open.end_as(if ["interrupted", "forked"].contains(&kind) { "aborted" } else { kind });
                }
            }
            _ => {}
        }
    }
}

impl Session {
    fn begin(&mut self, task: &str, drafts: &mut Drafts) {
        if let Some(mut draft) = self.starting.take() {
            let objective = self.objective.take().filter(|_| task.is_empty());
            draft.task = cut(objective.as_deref().unwrap_or(task).trim());
            draft.goal.clone_from(&self.goal);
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

    fn change_goal(&mut self, changed: &Value, drafts: &mut Drafts) {
        let goal = changed["id"].as_str().zip(changed["phase"].as_str());
        let goal = goal.map(|(id, phase)| Goal { id: id.to_owned(), phase: phase.to_owned() });
        let is_new = self.goal.as_ref().is_none_or(|active| changed["id"] != active.id);
        if is_new || changed["phase"] != "active" {
            self.objective = changed["objective"].as_str().filter(|_| changed["phase"] == "active").map(cut);
        }
        // A goal may also end after the last turn that worked on it.
        let is_concerned = |open: &&mut Draft| open.end.is_none() || (open.goal.is_some() && !is_new);
        if let Some(open) = drafts.open().filter(is_concerned).filter(|_| goal.is_some()) {
            open.goal.clone_from(&goal);
            self.objective = None;
        }
        self.goal = goal.filter(|goal| goal.phase == "active");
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

fn rate(item: &Value, drafts: &mut Drafts) {
    let (message, rating) = (text(&item["messageId"]), &item["rating"]);
    if let Some(draft) = drafts.holder(message, false).filter(|draft| draft.entries.contains(message))
        && let Ok(rating) = serde_json::from_value(rating.clone())
    {
        draft.rating = Some(rating);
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
    let (call, output) = (text(&result["toolCallId"]), shown(&result["content"]));
    // A command that fails is not an error to DSH; only the last line of its output tells.
    let last_line = output.trim_end().lines().next_back().unwrap_or_default();
    let has_failed_exit = last_line.starts_with("[exit code: ") && last_line != "[exit code: 0]";
    let was_killed = last_line.starts_with("[killed by signal") || last_line.starts_with("[timed out after");
    let command_failed = (has_failed_exit || was_killed)
        && open.step(call).is_some_and(|step| Dsh.kind_of(&step.tool) == Some(ToolKind::Shell));
    open.result(call, Some(result["isError"] != true && !command_failed), &output);
}
