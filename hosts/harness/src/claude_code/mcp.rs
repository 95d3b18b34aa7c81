//! `pawl mcp` among Claude Code's servers for the user.

use anyhow::Result;
use jsonc_parser::json;
use pawl_machine::environment::{user_home, variable};
use pawl_machine::home::Home;

use super::ClaudeCode;
use crate::Harness;
use crate::setup::Change;
use crate::setup::findings::Findings;
use crate::setup::mcp::{self, Server};
use crate::setup::settings::Settings;

/// The file lies beside Claude Code's folder, unless a variable has moved that.
fn settings() -> Result<Settings> {
    let is_moved = ClaudeCode.facts().folder_variable.and_then(variable).is_some();
    let folder = if is_moved { ClaudeCode.folder()? } else { user_home()? };
    Settings::read(ClaudeCode.name(), folder.join(".claude.json"))
}

fn server(home: &Home) -> Server {
    Server::new(home, |program| json!({ "type": "stdio", "command": program, "args": ["mcp"] }))
}

pub fn install(home: &Home) -> Result<Option<Change>> {
    let home = home.clone();
    mcp::planned(move || settings()?.adding(&home, &server(&home)))
}

pub fn uninstall(home: &Home) -> Result<Option<Change>> {
    let home = home.clone();
    mcp::planned(move || settings()?.removing(&home, &server(&home)))
}

pub fn examine(findings: &mut Findings) -> Result<()> {
    Server::examine(ClaudeCode.name(), &settings()?, findings);
    Ok(())
}
