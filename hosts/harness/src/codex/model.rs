//! Codex as a backend: the user's own login, with tools, hooks and transcripts off.

use anyhow::{Context, Result};
use pawl_machine::files::read_text;
use pawl_machine::json::plain;
use serde_json::Value;
use toml_edit::{DocumentMut, Item};

use super::Codex;
use crate::Harness;
use crate::model::{Call, Reply, child, command, excerpt, with_usage};

const ARGUMENTS: &[&str] = &["exec", "--json", "--skip-git-repo-check", "--ephemeral", "-s", "read-only"];
const FEATURES_OFF: &[&str] = &["hooks", "shell_tool", "multi_agent", "goals", "view_image", "apps", "plugins"];
const SETTINGS: &[&str] = &[
    "web_search=disabled",
    "project_doc_max_bytes=0",
    "skills.include_instructions=false",
    "model_reasoning_effort=low",
    "notify=[]",
];

pub fn ask(model: Option<&str>, call: &Call) -> Result<Reply> {
    let mut command = command("codex", ARGUMENTS, model)?;
    command.args(FEATURES_OFF.iter().copied().flat_map(|feature| ["--disable", feature]));
    command.args(SETTINGS.iter().copied().flat_map(|setting| ["-c", setting]));
    for server in mcp_servers()? {
        command.args(["-c", &format!("mcp_servers.{server}.enabled=false")]);
    }
    command.arg("-");
    child::run("codex", command, call.as_one_text(), call).map(read)
}

/// Codex has no one switch for these, and their tools run outside its sandbox.
fn mcp_servers() -> Result<Vec<String>> {
    let config = config()?;
    let servers = config.get("mcp_servers").and_then(Item::as_table_like);
    Ok(servers.map(|servers| servers.iter().map(|(name, _)| name.to_owned()).collect()).unwrap_or_default())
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
