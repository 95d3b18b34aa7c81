//! `pawl mcp` among Claude Code's servers for the user.

use anyhow::{Context, Result};
use jsonc_parser::cst::CstObject;
use jsonc_parser::json;
use pawl_machine::environment::{user_home, variable};
use pawl_machine::home::Home;

use super::ClaudeCode;
use crate::Harness;
use crate::setup::Change;
use crate::setup::findings::Findings;
use crate::setup::mcp::{self, NAME};
use crate::setup::settings::{Entries, Settings, remove_if_empty, value_of};

const SERVERS: &str = "mcpServers";

/// The file lies beside Claude Code's folder, unless a variable has moved that.
fn settings() -> Result<Settings> {
    let is_moved = variable(ClaudeCode.facts().folder_variable).is_some();
    let folder = if is_moved { ClaudeCode.folder()? } else { user_home()? };
    Settings::read(ClaudeCode.name(), folder.join(".claude.json"))
}

struct Server {
    program: String,
}

impl Server {
    fn of(home: &Home) -> Self {
        Self { program: home.program().to_string_lossy().into_owned() }
    }
}

fn own_entry(servers: &CstObject) -> Option<CstObject> {
    servers.get(NAME)?.value().filter(|entry| mcp::program_of(&value_of(entry)).is_some())?.as_object()
}

impl Entries for Server {
    fn describe(&self) -> String {
        format!("the MCP server `{} mcp`", self.program)
    }

    fn add(&self, settings: &CstObject) -> Result<()> {
        let servers = settings.object_value_or_create(SERVERS).context("its `mcpServers` is not an object")?;
        let program = self.program.as_str();
        if let Some(command) = own_entry(&servers).and_then(|entry| entry.get("command")) {
            command.set_value(program.into());
        } else if servers.get(NAME).is_none() {
            servers.append(NAME, json!({ "type": "stdio", "command": program, "args": ["mcp"] }));
        }
        Ok(())
    }

    fn remove(&self, settings: &CstObject) {
        let servers = settings.object_value(SERVERS).filter(|servers| own_entry(servers).is_some());
        if let Some(entry) = servers.and_then(|servers| servers.get(NAME)) {
            entry.remove();
            remove_if_empty(settings, SERVERS);
        }
    }
}

pub fn install(home: &Home) -> Result<Option<Change>> {
    let home = home.clone();
    mcp::planned(move || settings()?.adding(&home, &Server::of(&home)))
}

pub fn uninstall(home: &Home) -> Result<Option<Change>> {
    let home = home.clone();
    mcp::planned(move || settings()?.removing(&home, &Server::of(&home)))
}

pub fn examine(findings: &mut Findings) -> Result<()> {
    let settings = settings()?;
    mcp::examine(ClaudeCode.name(), &settings.path, &settings.value[SERVERS][NAME], findings);
    Ok(())
}
