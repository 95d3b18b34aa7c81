//! A hook's input. The two harnesses mostly agree on it.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use pawl_host::Step;
use serde_json::Value;

use super::tail;
use crate::transcripts::json::{arguments_text, cut, is_shell, step_input, texts};
use crate::transcripts::{Harness, claude_code, codex};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    SessionStart,
    SubagentStart,
    Prompt,
    ToolCall,
    ToolResult,
    /// With how the turn ended.
    TurnEnd(&'static str),
    SessionEnd,
}

impl Event {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "SessionStart" => Self::SessionStart,
            "SubagentStart" => Self::SubagentStart,
            "UserPromptSubmit" => Self::Prompt,
            "PreToolUse" => Self::ToolCall,
            "PostToolUse" | "PostToolUseFailure" => Self::ToolResult,
            "Stop" | "SubagentStop" => Self::TurnEnd("completed"),
            "StopFailure" => Self::TurnEnd("error"),
            "Interrupt" => Self::TurnEnd("aborted"),
            "SessionEnd" => Self::SessionEnd,
            _ => return None,
        })
    }
}

pub struct Payload {
    pub harness: Harness,
    fields: Value,
}

impl Payload {
    pub fn new(harness: Harness, fields: Value) -> Result<Self> {
        let payload = Self { harness, fields };
        for name in ["hook_event_name", "session_id"] {
            ensure!(payload.field(name).is_some(), "the hook's payload has no `{name}`");
        }
        Ok(payload)
    }

    /// A field that holds text.
    pub fn field(&self, name: &str) -> Option<&str> {
        self.fields[name].as_str().filter(|text| !text.is_empty())
    }

    pub fn event_name(&self) -> &str {
        self.field("hook_event_name").unwrap_or_default()
    }

    pub fn agent(&self) -> Option<&str> {
        self.field("agent_id")
    }

    /// The turn's id as the transcript readers give it. Older releases of Claude Code send none.
    pub fn turn(&self) -> Option<String> {
        let harness = self.harness.name();
        Some(match (self.harness, self.agent()) {
            (Harness::Codex, _) => format!("{harness}:{}", self.field("turn_id")?),
            (_, Some(agent)) => format!("{harness}:{}:{agent}", self.field("prompt_id")?),
            (_, None) => format!("{harness}:{}", self.field("prompt_id")?),
        })
    }

    /// The transcript of the agent that the event is about. It may not exist.
    pub fn transcript(&self) -> Option<PathBuf> {
        if self.event_name() == "SubagentStop" {
            return self.field("agent_transcript_path").map(PathBuf::from);
        }
        let path = Path::new(self.field("transcript_path")?);
        Some(match self.agent().filter(|_| self.harness == Harness::ClaudeCode) {
            Some(agent) => path.with_extension("").join("subagents").join(format!("agent-{agent}.jsonl")),
            None => path.to_owned(),
        })
    }

    /// The prompt, unless it is the harness's own, such as the news that a background task has ended.
    pub fn own_words(&self) -> Option<String> {
        let own_words = if self.harness == Harness::Codex { codex::own_words } else { claude_code::own_words };
        own_words(self.field("prompt")?).as_deref().map(cut)
    }

    pub fn answer(&self) -> Option<String> {
        self.field("last_assistant_message").map(cut)
    }

    pub fn call(&self) -> Step {
        let tool = self.field("tool_name").unwrap_or_default();
        Step { tool: cut(tool), input: cut(&step_input(tool, &self.fields["tool_input"])), ..Step::default() }
    }

    pub fn result(&self) -> Step {
        let call = self.call();
        let response = &self.fields["tool_response"];
        let is_flagged = response["isError"] == true || response["interrupted"] == true;
        let (ok, output) = match self.harness {
            _ if self.event_name() == "PostToolUseFailure" => (Some(false), printed(&self.fields["error"])),
            Harness::Codex if is_shell(&call.tool) => (self.exit_status(), printed(response)),
            Harness::Codex if response.is_string() => {
                let output = codex::read_output(response);
                (output.ok, output.text)
            }
            _ => (Some(!is_flagged), printed(response)),
        };
        Step { ok, output: cut(&output), ..call }
    }

    /// Codex leaves it out of the payload, but has written it to the transcript.
    fn exit_status(&self) -> Option<bool> {
        tail::command_succeeded(&self.transcript()?, self.field("tool_use_id")?)
    }
}

/// A tool's response as text: a shell's two streams, an MCP tool's blocks, or else its JSON.
fn printed(response: &Value) -> String {
    let sources = [response, &response["stdout"], &response["stderr"], &response["content"]];
    let mut parts: Vec<&str> = sources.into_iter().flat_map(texts).collect();
    if parts.is_empty() {
        return arguments_text(response);
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}
