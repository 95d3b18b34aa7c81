//! What registering `pawl mcp` has in common in every harness.

use std::path::Path;

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstInputValue, CstObject};
use jsonc_parser::json;
use pawl_machine::home::Home;
use pawl_machine::platform;
use serde_json::Value;

use super::Change;
use super::findings::Findings;
use super::settings::{Entries, Settings, remove_if_empty, value_of};

/// The name under which it is registered, which harnesses put before the names of its tools.
pub const NAME: &str = "pawl";

const SERVERS: &str = "mcpServers";

/// The program of a server's entry, if that is `pawl mcp` and not something of the user's under the same name.
pub fn program_of(entry: &Value) -> Option<&Path> {
    let program = Path::new(entry["command"].as_str()?);
    (program.file_stem()? == "pawl" && entry["args"][0] == "mcp").then_some(program)
}

/// A running harness keeps writing to this file, so the change is worked out again when it is made.
pub fn planned(plan: impl Fn() -> Result<Option<Change>> + 'static) -> Result<Option<Change>> {
    Ok(plan()?.map(|change| Change::new(change.summary, move || plan()?.map_or(Ok(()), Change::make))))
}

pub fn examine(harness: &str, file: &Path, entry: &Value, findings: &mut Findings) {
    let (check, file, install) = (format!("{harness}.mcp"), file.display(), format!("run `pawl install {harness}`"));
    match program_of(entry) {
        None if entry.is_null() => {
            findings.warning(&check, &format!("{file} does not name `pawl mcp`, so the agent cannot search"), &install)
        }
        None => {
            let detail = format!("the server `{NAME}` in {file} is not pawl's");
            findings.warning(&check, &detail, &format!("rename that server, and {install}"))
        }
        Some(program) if !platform::is_executable(program) && which::which(program).is_err() => {
            findings.broken(&check, &format!("the server runs {}, which is missing", program.display()), &install)
        }
        Some(_) if entry["enabled"] == false => {
            findings.warning(&check, "the server is switched off", &format!("remove its `enabled` from {file}"))
        }
        Some(_) => findings.ok(&check, &format!("`pawl mcp` is registered in {file}")),
    }
}

/// pawl's entry among the `mcpServers` of a JSON file.
pub struct Server {
    program: String,
    /// The harness's form of it, given the program.
    entry: fn(&str) -> CstInputValue,
}

/// The form that most harnesses take.
pub fn plain_entry(program: &str) -> CstInputValue {
    json!({ "command": program, "args": ["mcp"] })
}

impl Server {
    pub fn new(home: &Home, entry: fn(&str) -> CstInputValue) -> Self {
        Self { program: home.program().to_string_lossy().into_owned(), entry }
    }

    pub fn examine(harness: &str, settings: &Settings, findings: &mut Findings) {
        examine(harness, &settings.path, &settings.value[SERVERS][NAME], findings);
    }
}

fn own_entry(servers: &CstObject) -> Option<CstObject> {
    servers.get(NAME)?.value().filter(|entry| program_of(&value_of(entry)).is_some())?.as_object()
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
            servers.append(NAME, (self.entry)(program));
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
