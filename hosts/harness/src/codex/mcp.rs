//! `pawl mcp` among the servers in Codex's `config.toml`.

use anyhow::{Context, Result};
use pawl_machine::files::in_style_of;
use pawl_machine::home::Home;
use serde_json::{Value, json};
use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::{Codex, model};
use crate::Harness;
use crate::setup::Change;
use crate::setup::findings::Findings;
use crate::setup::mcp::{self, NAME};
use crate::setup::settings::{Edit, Settings};

const SERVERS: &str = "mcp_servers";
/// Codex gives a server only the variables that its entry names.
const VARIABLES: [&str; 7] =
    ["PAWL_HOME", "PAWL_STORE", "PAWL_MEMBER", "PAWL_PROJECT", "PAWL_OFF", "XDG_DATA_HOME", "XDG_CACHE_HOME"];

fn entry(config: &DocumentMut) -> Value {
    let Some(entry) = config.get(SERVERS).and_then(|servers| servers.get(NAME)) else { return Value::Null };
    json!({
        "command": entry.get("command").and_then(Item::as_str),
        "args": [entry.get("args").and_then(|args| args.get(0)).and_then(Item::as_str)],
        "enabled": entry.get("enabled").and_then(Item::as_bool),
    })
}

fn settings() -> Result<Settings> {
    let value = json!({ NAME: entry(&model::config()?) });
    Settings::read_as(Codex.name(), Codex.folder()?.join("config.toml"), value)
}

struct Server {
    program: String,
}

impl Server {
    fn of(home: &Home) -> Self {
        Self { program: home.program().to_string_lossy().into_owned() }
    }
}

fn parsed(text: &str) -> Result<DocumentMut> {
    text.trim_start_matches('\u{feff}').parse().ok().context("it is not valid TOML")
}

impl Edit for Server {
    fn summary(&self) -> String {
        format!("the MCP server `{} mcp`", self.program)
    }

    fn with(&self, text: Option<&str>) -> Result<String> {
        let text = text.unwrap_or_default();
        let mut config = parsed(text)?;
        let present = entry(&config);
        if present.is_null() {
            let mut server = Table::new();
            server["command"] = value(&self.program);
            server["args"] = value(Array::from_iter(["mcp"]));
            server["env_vars"] = value(Array::from_iter(VARIABLES));
            let mut servers = Table::new();
            servers.set_implicit(true);
            let servers = config.entry(SERVERS).or_insert(servers.into());
            servers.as_table_like_mut().context("its `mcp_servers` is not a table")?.insert(NAME, server.into());
        } else if mcp::program_of(&present).is_some() && present["command"] != *self.program {
            config[SERVERS][NAME]["command"] = value(&self.program);
        } else {
            return Ok(text.to_owned());
        }
        Ok(in_style_of(text, &config.to_string()))
    }

    fn without(&self, text: &str) -> Result<String> {
        let mut config = parsed(text)?;
        if mcp::program_of(&entry(&config)).is_none() {
            return Ok(text.to_owned());
        }
        config[SERVERS].as_table_like_mut().and_then(|servers| servers.remove(NAME));
        Ok(in_style_of(text, &config.to_string()))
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
    mcp::examine(Codex.name(), &settings.path, &settings.value[NAME], findings);
    Ok(())
}
