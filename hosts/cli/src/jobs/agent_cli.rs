//! Claude Code and Codex as backends: the user's own login, with tools, hooks and transcripts off.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;
use toml_edit::{DocumentMut, Item};

use super::child;
use super::model::{Call, Reply, excerpt};
use crate::home::read_text;
use crate::output::plain;
use crate::transcripts::Harness;

const CLAUDE_ARGUMENTS: &[&str] =
    &["-p", "--safe-mode", "--tools", "", "--no-session-persistence", "--effort", "low", "--output-format", "json"];

const CODEX_ARGUMENTS: &[&str] = &["exec", "--json", "--skip-git-repo-check", "--ephemeral", "-s", "read-only"];
const CODEX_FEATURES_OFF: &[&str] = &["hooks", "shell_tool", "multi_agent", "goals", "view_image", "apps", "plugins"];
const CODEX_SETTINGS: &[&str] = &[
    "web_search=disabled",
    "project_doc_max_bytes=0",
    "skills.include_instructions=false",
    "model_reasoning_effort=low",
    "notify=[]",
];

pub fn locate(name: &str) -> Result<PathBuf> {
    which::which(name).ok().with_context(|| format!("`{name}` is not on PATH"))
}

fn command(name: &str, arguments: &[&str], model: Option<&str>) -> Result<Command> {
    let mut command = Command::new(locate(name)?);
    command.args(arguments).args(model.into_iter().flat_map(|model| ["--model", model]));
    Ok(command)
}

pub fn ask_claude(model: Option<&str>, call: &Call) -> Result<Reply> {
    let mut command = command("claude", CLAUDE_ARGUMENTS, model)?;
    command.args(["--system-prompt", &call.system]);
    child::run("claude", command, call.prompt.clone(), call).map(read_claude)
}

pub fn ask_codex(model: Option<&str>, call: &Call) -> Result<Reply> {
    let mut command = command("codex", CODEX_ARGUMENTS, model)?;
    command.args(CODEX_FEATURES_OFF.iter().copied().flat_map(|feature| ["--disable", feature]));
    command.args(CODEX_SETTINGS.iter().copied().flat_map(|setting| ["-c", setting]));
    for server in codex_mcp_servers()? {
        command.args(["-c", &format!("mcp_servers.{server}.enabled=false")]);
    }
    command.arg("-");
    child::run("codex", command, call.as_one_text(), call).map(read_codex)
}

/// Codex has no one switch for these, and their tools run outside its sandbox.
fn codex_mcp_servers() -> Result<Vec<String>> {
    let config = codex_config()?;
    let servers = config.get("mcp_servers").and_then(Item::as_table_like);
    Ok(servers.map(|servers| servers.iter().map(|(name, _)| name.to_owned()).collect()).unwrap_or_default())
}

/// The user's `config.toml`.
pub fn codex_config() -> Result<DocumentMut> {
    let path = Harness::Codex.folder()?.join("config.toml");
    // The parser's own message quotes a line, which may hold a key.
    let config: Option<DocumentMut> = read_text(&path)?.unwrap_or_default().parse().ok();
    config.with_context(|| format!("{} is not valid TOML", path.display()))
}

fn with_usage(reply: Reply, usage: &Value) -> Reply {
    Reply { input_tokens: usage["input_tokens"].as_u64(), output_tokens: usage["output_tokens"].as_u64(), ..reply }
}

fn read_claude(printed: Reply) -> Reply {
    let answer: Value = serde_json::from_str(&printed.text).unwrap_or_default();
    // With `verbose` in the user's settings, the result ends a list of all messages.
    let result = answer.as_array().and_then(|messages| messages.last()).unwrap_or(&answer);
    let reply = match result["result"].as_str() {
        Some(text) if result["is_error"] == true => {
            Reply { error: Some(format!("claude failed: {}", excerpt(text))), ..Reply::default() }
        }
        Some(text) => Reply { text: text.to_owned(), ..printed },
        None => printed,
    };
    with_usage(reply, &result["usage"])
}

fn read_codex(printed: Reply) -> Reply {
    let events: Vec<Value> = printed.text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    if !events.iter().any(|event| event["type"].is_string()) {
        return printed;
    }
    events.iter().fold(Reply { text: String::new(), ..printed }, |reply, event| match event["type"].as_str() {
        Some("item.completed") if event["item"]["type"] == "agent_message" => {
            Reply { text: plain(&event["item"]["text"]), ..reply }
        }
        Some("turn.completed") => with_usage(reply, &event["usage"]),
        Some("turn.failed") => {
            Reply { error: Some(format!("codex failed: {}", excerpt(&plain(&event["error"]["message"])))), ..reply }
        }
        _ => reply,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(text: &str) -> Reply {
        Reply { text: text.to_owned(), ..Reply::default() }
    }

    #[test]
    fn a_logged_out_claude_is_a_failure_and_not_a_lesson() {
        let reply = read_claude(printed(r#"{"is_error":true,"result":"Not logged in"}"#));
        assert_eq!((reply.text.as_str(), reply.error.as_deref()), ("", Some("claude failed: Not logged in")));
    }

    #[test]
    fn a_verbose_claude_ends_with_its_result() {
        let reply = read_claude(printed(r#"[{"type":"system"},{"result":"Done","usage":{"output_tokens":3}}]"#));
        assert_eq!(reply, Reply { output_tokens: Some(3), ..printed("Done") });
    }

    #[test]
    fn codex_keeps_what_it_said_before_it_failed() {
        let said = r#"{"type":"item.completed","item":{"type":"agent_message","text":"Half"}}"#;
        let failed = r#"{"type":"turn.failed","error":{"message":"quota"}}"#;
        let reply = read_codex(printed(&format!("{said}\n{failed}\n")));
        assert_eq!(reply, Reply { error: Some("codex failed: quota".to_owned()), ..printed("Half") });
    }
}
