//! Codex as a backend: the user's own login, with tools, hooks and transcripts off.

use anyhow::{Context, Result};
use pawl_machine::files::read_text;
use pawl_machine::json::plain;
use serde_json::Value;
use toml_edit::{DocumentMut, InlineTable, Item};

use super::Codex;
use crate::Harness;
use crate::model::{Call, Reply, child, command, excerpt, with_usage};

const ARGUMENTS: &[&str] = &["exec", "--json", "--skip-git-repo-check", "--ephemeral", "-s", "read-only"];
const FEATURES_OFF: &[&str] = &["hooks", "shell_tool", "multi_agent", "goals", "apps", "plugins"];
const SETTINGS: &[&str] = &[
    // Not with `--disable`, which older releases refuse for a feature that they lack.
    "features.view_image=false",
    "web_search=disabled",
    "project_doc_max_bytes=0",
    "skills.include_instructions=false",
    "model_reasoning_effort=low",
    "notify=[]",
];

/// `multi_agent` governs only the first kind of sub-agent.
const NO_AGENTS: &str = "agents.enabled=false";

pub fn ask(model: Option<&str>, call: &Call) -> Result<Reply> {
    let reply = run(model, call, &[NO_AGENTS])?;
    // Before 0.145, Codex takes that key for the name of a role, and does not start.
    let is_too_old = reply.error.as_ref().is_some_and(|error| error.contains("AgentRoleToml"));
    if is_too_old { run(model, call, &[]) } else { Ok(reply) }
}

fn run(model: Option<&str>, call: &Call, more_settings: &[&str]) -> Result<Reply> {
    let mut command = command("codex", ARGUMENTS, model)?;
    command.args(FEATURES_OFF.iter().copied().flat_map(|feature| ["--disable", feature]));
    command.args(SETTINGS.iter().chain(more_settings).copied().flat_map(|setting| ["-c", setting]));
    command.args(["-c", &format!("mcp_servers={}", mcp_servers_off()?), "-"]);
    child::run("codex", command, call.as_one_text(), call).map(read)
}

/// Codex has no one switch for these, and their tools run outside its sandbox. It is a table, since `-c` splits its
/// key at dots, which a server's name may hold.
fn mcp_servers_off() -> Result<InlineTable> {
    let config = config()?;
    let servers =
        config.get("mcp_servers").and_then(Item::as_table_like).into_iter().flat_map(|servers| servers.iter());
    Ok(servers.map(|(name, _)| (name, InlineTable::from_iter([("enabled", false)]))).collect())
}

/// The user's `config.toml`.
pub fn config() -> Result<DocumentMut> {
    let path = Codex.folder()?.join("config.toml");
    // The parser's own message quotes a line, which may hold a key.
    let config: Option<DocumentMut> = read_text(&path)?.unwrap_or_default().parse().ok();
    config.with_context(|| format!("{} is not valid TOML", path.display()))
}

fn read(printed: Reply) -> Reply {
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
    use crate::model::printed;

    #[test]
    fn codex_keeps_what_it_said_before_it_failed() {
        let said = r#"{"type":"item.completed","item":{"type":"agent_message","text":"Half"}}"#;
        let failed = r#"{"type":"turn.failed","error":{"message":"quota"}}"#;
        let reply = read(printed(&format!("{said}\n{failed}\n")));
        assert_eq!(reply, Reply { error: Some("codex failed: quota".to_owned()), ..printed("Half") });
    }
}
