//! Codex's rollouts: the bare items of the first releases, and the `{type, payload}` lines of later ones.
//! Those say most things twice, as the model's items and as events for display. The user's words and exit
//! codes are taken from the events, and the rest from the items.

use std::collections::HashMap;

use pawl_protocol::Channel;
use serde_json::{Value, json};

use super::output::{self, Output, succeeded};
use crate::logs::Reader;
use crate::logs::draft::{Draft, Drafts};
use crate::logs::json::{between, joined, parse, text, texts, time};

/// How the texts begin that Codex writes in the user's name.
const NOT_HUMAN: &[&str] = &[
    "<environment_context>",
    "<user_instructions>",
    "# AGENTS.md instructions",
    "<skill>",
    "<hook_prompt",
    "<turn_aborted>",
    "<subagent_notification>",
    "<user_shell_command>",
    "<user_action>",
];

/// Code mode's tool is `exec`, but a step of that name would be read as a shell command.
const SCRIPT: &str = "script";

#[derive(Default)]
pub struct Rollout {
    /// The file's own id. A sub-agent's `session_id` is its parent's.
    thread: String,
    is_delegated: bool,
    /// The `ordinal` of its first own line. A sub-agent's log may begin with a copy of its parent's turns.
    own_from: u64,
    turns: u32,
    /// The time of the newest line that has one, and the offset of the newest line.
    at: Option<u64>,
    offset: u64,
    /// The id and offset of a turn that Codex has announced, and whose task is not known yet.
    announced: Option<(String, u64)>,
    /// Whether the open turn was announced and has not ended, so that a message steers it.
    is_running: bool,
    /// A message of the user's that no event has repeated yet.
    unconfirmed: Option<String>,
    is_responding: bool,
    /// In code mode: the newest script, to which the commands that complete belong.
    script: Option<String>,
    /// For each process that outlived its call, that call.
    processes: HashMap<u64, String>,
}

impl Reader for Rollout {
    fn take(&mut self, line: &Value, offset: u64, drafts: &mut Drafts) {
        (self.at, self.offset) = (time(&line["timestamp"]).or(self.at), offset);
        if line["ordinal"].as_u64().is_some_and(|ordinal| ordinal < self.own_from) {
            return;
        }
        let payload = &line["payload"];
        match line["type"].as_str() {
            Some("session_meta") => self.header(payload, drafts),
            Some("turn_context") => {
                drafts.move_to(payload["cwd"].as_str());
                self.announce(payload, drafts);
            }
            Some("event_msg") => self.event(payload, drafts),
            Some("response_item") if line["metadata"]["compaction_output"] == true => {}
            Some("response_item") => self.item(payload, drafts),
            Some("token_usage_record") => self.is_responding = false,
            // Older releases write the summary as a turn's answer.
            Some("compacted") if self.announced.is_none() => {
                let Some(open) = drafts.open().map(|open| open.id.clone()) else { return };
                if drafts.discard_idle() {
                    (self.announced, self.is_running) = (Some((open, offset)), false);
                }
            }
            Some(_) if payload.is_null() => {
                self.item(line, drafts);
                if let Some(words) = self.unconfirmed.take() {
                    self.begin(&words, drafts);
                }
            }
            None if line["id"].is_string() => self.header(line, drafts),
            _ => {}
        }
    }
}

/// A prompt as the user typed it, or none if the harness wrote it.
pub fn own_words(prompt: &str) -> Option<String> {
    // The editor extension puts the open files first.
    let request = prompt.split_once("## My request for Codex:").filter(|_| prompt.trim_start().starts_with("# "));
    let words = request.map_or(prompt, |(_, request)| request).trim();
    (!words.is_empty() && !NOT_HUMAN.iter().any(|start| words.starts_with(start))).then(|| words.to_owned())
}

/// The text of a `reasoning` item: the model's own if the provider gave it, else the summary.
pub fn reasoning(item: &Value) -> String {
    Some(joined(&item["content"])).filter(|raw| !raw.is_empty()).unwrap_or_else(|| joined(&item["summary"]))
}

impl Rollout {
    /// A fork may repeat its parent's header after its own.
    fn header(&mut self, header: &Value, drafts: &mut Drafts) {
        if self.thread.is_empty() {
            text(&header["id"]).clone_into(&mut self.thread);
            header["session_id"].as_str().unwrap_or(&self.thread).clone_into(&mut drafts.session);
            self.is_delegated = header["thread_source"] == "subagent" || header["source"].get("subagent").is_some();
            self.own_from = header["subagent_history_start_ordinal"].as_u64().unwrap_or(0);
            drafts.move_to(header["cwd"].as_str());
            drafts.remote = header["git"]["repository_url"].as_str().filter(|url| !url.is_empty()).map(str::to_owned);
        }
    }

    fn announce(&mut self, payload: &Value, drafts: &mut Drafts) {
        let Some(id) = payload["turn_id"].as_str() else { return };
        let is_announced = self.announced.as_ref().is_some_and(|(announced, _)| announced == id);
        if !is_announced && drafts.open().is_none_or(|open| open.id != id) {
            self.announced = Some((id.to_owned(), self.offset));
            self.is_running = false;
        }
    }

    fn begin(&mut self, task: &str, drafts: &mut Drafts) {
        self.turns += 1;
        self.is_running = self.announced.is_some();
        let numbered = (format!("{}:{}", self.thread, self.turns), self.offset);
        let (id, offset) = self.announced.take().unwrap_or(numbered);
        let mut draft = Draft::new(id, task, self.at, offset);
        draft.delegated = self.is_delegated;
        drafts.begin(draft, None);
        (self.is_responding, self.script) = (false, None);
        self.processes.clear();
    }

    fn event(&mut self, event: &Value, drafts: &mut Drafts) {
        let item = &event["item"];
        match text(&event["type"]) {
            "task_started" | "turn_started" => self.announce(event, drafts),
            "user_message" => self.prompt(text(&event["message"]), drafts),
            "item_completed" if item["type"] == "UserMessage" => {
                self.announce(event, drafts);
                self.prompt(&joined(&item["content"]), drafts);
            }
            "item_completed" => self.completed(text(&item["id"]), item, drafts),
            "exec_command_end" | "patch_apply_end" => self.completed(text(&event["call_id"]), event, drafts),
            "task_complete" | "turn_complete" if event["error"].is_null() => self.end("completed", drafts),
            "task_complete" | "turn_complete" => self.end("error", drafts),
            "turn_aborted" => self.end("aborted", drafts),
            _ => {}
        }
    }

    fn prompt(&mut self, prompt: &str, drafts: &mut Drafts) {
        let Some(words) = own_words(prompt) else { return };
        self.unconfirmed = None;
        let is_new = self.announced.is_some();
        match drafts.open() {
            Some(open) if !is_new && open.requests == 0 && open.end.is_none() && open.task == words => {}
            Some(open) if self.is_running => open.steered |= !open.delegated,
            _ => self.begin(&words, drafts),
        }
    }

    fn end(&mut self, end: &str, drafts: &mut Drafts) {
        // A turn that never began, such as a compaction, says nothing about the one before.
        if self.announced.take().is_none()
            && let Some(open) = drafts.open().filter(|open| open.end.as_deref() != Some("aborted"))
        {
            open.end_as(end);
        }
        (self.is_running, self.unconfirmed) = (false, None);
    }

    fn item(&mut self, item: &Value, drafts: &mut Drafts) {
        let call = text(&item["call_id"]);
        match text(&item["type"]) {
            "message" if item["role"] != "assistant" => self.message(item, drafts),
            "function_call_output" | "custom_tool_call_output" | "tool_search_output" => {
                self.is_responding = false;
                if let Some(open) = drafts.open() {
                    self.output(call, &output::read(&item["output"]), open);
                }
            }
            kind @ ("message" | "reasoning" | "function_call" | "custom_tool_call" | "local_shell_call"
            | "web_search_call" | "tool_search_call") => {
                if let Some(open) = self.responding(drafts) {
                    self.model_item(kind, item, open);
                }
            }
            _ => {}
        }
    }

    fn message(&mut self, message: &Value, drafts: &mut Drafts) {
        self.is_responding = false;
        if message["role"] != "user" {
            return;
        }
        let kinds = &message["internal_chat_message_metadata_passthrough"]["content_item_kinds"];
        let is_users = kinds.as_array().is_none_or(|kinds| kinds.iter().any(|kind| text(kind).starts_with("user.")));
        let words: Vec<String> = texts(&message["content"]).filter_map(own_words).collect();
        if is_users && !words.is_empty() {
            self.unconfirmed = Some(words.join("\n"));
        }
        for context in texts(&message["content"]).filter(|text| text.starts_with("<environment_context>")) {
            let oldest_form = context.lines().find_map(|line| line.strip_prefix("Current working directory: "));
            drafts.move_to(between(context, "cwd").or(oldest_form));
        }
    }

    /// The turn that the model is answering. If no event gave its task, it begins here.
    fn responding<'a>(&mut self, drafts: &'a mut Drafts) -> Option<&'a mut Draft> {
        let unconfirmed = self.unconfirmed.take();
        let is_idle = !self.is_running && drafts.open().is_none_or(|open| open.end.is_some());
        if self.announced.is_some() || (is_idle && unconfirmed.is_some()) {
            self.begin(&unconfirmed.unwrap_or_default(), drafts);
        }
        let open = drafts.open()?;
        if !std::mem::replace(&mut self.is_responding, true) {
            open.respond();
        }
        Some(open)
    }

    fn model_item(&mut self, kind: &str, item: &Value, open: &mut Draft) {
        let (call, name) = (text(&item["call_id"]), text(&item["name"]));
        open.end = None;
        match kind {
            "reasoning" => open.say(Channel::Reasoning, &reasoning(item)),
            "message" => {
                open.say(Channel::Text, &joined(&item["content"]));
                if item["phase"] != "commentary" {
                    open.end_as("completed");
                }
            }
            "custom_tool_call" if name == "exec" => {
                open.request_call(call, SCRIPT, &item["input"]);
                self.script = Some(call.to_owned());
            }
            "custom_tool_call" => open.request_call(call, name, &item["input"]),
            "local_shell_call" => open.request_call(call, "shell", &item["action"]),
            "tool_search_call" => open.request_call(call, "tool_search", &item["arguments"]),
            "web_search_call" => {
                open.request_call(call, "web_search", &item["action"]);
                open.result(call, Some(item["status"] != "failed"), "");
            }
            _ => open.request_call(call, name, &item["arguments"]),
        }
    }

    fn output(&mut self, call: &str, output: &Output, open: &mut Draft) {
        let Some(step) = open.step(call) else { return };
        let is_settled = step.ok.is_some();
        let polled = (step.tool == "write_stdin").then(|| parse(step.input.as_bytes()).ok()).flatten();
        let starter = polled.and_then(|arguments| self.processes.get(&arguments["session_id"].as_u64()?).cloned());
        if let Some(starter) = starter {
            // The exit status is the command's, and not that of the call that waited for it.
            if let Some(started) = open.step(&starter).filter(|step| step.ok.is_none()) {
                let whole = format!("{}{}", started.output, output.text);
                open.result(&starter, output.ok, &whole);
            }
            open.result(call, Some(true), &output.text);
        } else if !is_settled {
            // A script that failed by itself is a step. One that failed because its last command did is not.
            if output.ok == Some(false) && !open.last_step_failed() {
                open.hidden.remove(call);
            }
            open.result(call, output.ok, &output.text);
            self.processes.extend(output.process.map(|process| (process, call.to_owned())));
        }
    }

    /// A command, patch or MCP call has completed. In code mode nothing else shows it, and it replaces its script.
    fn completed(&mut self, call: &str, item: &Value, drafts: &mut Drafts) {
        let (tool, arguments) = match text(&item["type"]) {
            _ if item["source"] == "user_shell" => return,
            "CommandExecution" | "exec_command_end" => ("exec_command".into(), json!({ "command": item["command"] })),
            "FileChange" | "patch_apply_end" => ("apply_patch".into(), output::patch(&item["changes"]).into()),
            "McpToolCall" => {
                (format!("mcp__{}__{}", text(&item["server"]), text(&item["tool"])), item["arguments"].clone())
            }
            _ => return,
        };
        let Some(open) = drafts.open() else { return };
        if open.step(call).is_none() {
            let Some(script) = &self.script else { return };
            open.hidden.insert(script.clone());
            open.call(call, &tool, &arguments);
        }
        open.result(call, succeeded(item), &output::printed(item));
    }
}
