//! Cursor, from its documents alone. Its logs have no ids, times or results, so turns are scored from the hooks.

mod hooks;

use anyhow::Result;
use pawl_machine::home::Home;
use serde_json::Value;

use crate::hooks::Hooks;
use crate::hooks::entries::{Layout, Registration};
use crate::hooks::setup::Setup;
use crate::launch::Proxied;
use crate::logs::{Claim, Reader};
use crate::setup::findings::Findings;
use crate::setup::{Change, Installer, mcp};
use crate::{Facts, Harness, Instructions, SkillFolder, Tools};

pub struct Cursor;

const FACTS: Facts = Facts {
    name: "cursor",
    title: "Cursor",
    command: "cursor-agent",
    folder_variable: None,
    default_folder: ".cursor",
    log_folders: &[],
    settings_file: Some("hooks.json"),
    skill_folder: SkillFolder::Shared,
    instructions: Instructions { groups: &[&["AGENTS.md"]], imports: &[] },
    tools: Tools(include_str!("tools.json")),
    next_step: "Restart Cursor. pawl is untested there: it follows Cursor's documents, and `pawl doctor` shows whether it is called.",
};

const SETUP: Setup = Setup {
    hooks: Registration {
        harness: &Cursor,
        events: &[
            "sessionStart",
            "beforeSubmitPrompt",
            "preToolUse",
            "postToolUse",
            "postToolUseFailure",
            "stop",
            "sessionEnd",
        ],
        layout: Layout { is_grouped: false, must_not_fail: true, ..Layout::GROUPED },
        short_timeouts: &[],
    },
    servers_file: Some("mcp.json"),
    server: mcp::plain_entry,
};

impl Harness for Cursor {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn claims_log(&self, _: &Value) -> Claim {
        Claim::No
    }

    fn log_reader(&self) -> Option<Box<dyn Reader>> {
        None
    }

    fn hooks(&self) -> Option<&dyn Hooks> {
        Some(self)
    }

    fn proxied(&self) -> Option<&dyn Proxied> {
        None
    }

    fn install(&self, installer: &Installer) -> Result<Vec<Change>> {
        SETUP.install(installer.home)
    }

    fn uninstall(&self, home: &Home) -> Result<Vec<Change>> {
        SETUP.uninstall(home)
    }

    fn examine(&self, _: &Installer, findings: &mut Findings) -> Result<bool> {
        SETUP.examine(findings)
    }

    fn extensions(&self) -> Result<Vec<String>> {
        SETUP.hooks.extensions()
    }
}
