//! GitHub Copilot CLI. VS Code's own agent runs the same hooks.

mod hooks;
mod log;

use anyhow::Result;
use jsonc_parser::json;
use pawl_machine::home::Home;
use serde_json::Value;

use crate::hooks::Hooks;
use crate::hooks::entries::{Layout, Registration};
use crate::hooks::setup::Setup;
use crate::launch::Proxied;
use crate::logs::{Claim, Reader};
use crate::setup::findings::Findings;
use crate::setup::{Change, Installer};
use crate::{Facts, Harness, Instructions, SkillFolder, Tools};

pub struct Copilot;

const FACTS: Facts = Facts {
    name: "copilot",
    title: "Copilot CLI",
    command: "copilot",
    folder_variable: Some("COPILOT_HOME"),
    default_folder: ".copilot",
    log_folders: &["session-state"],
    settings_file: Some("hooks/pawl.json"),
    skill_folder: SkillFolder::Shared,
    instructions: Instructions {
        groups: &[&["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"]],
        imports: &[],
    },
    tools: Tools(include_str!("tools.json")),
    next_step: "Restart Copilot CLI.",
};

const SETUP: Setup = Setup {
    hooks: Registration {
        harness: &Copilot,
        events: &[
            "SessionStart",
            "UserPromptSubmit",
            "PreToolUse",
            "PostToolUse",
            "PostToolUseFailure",
            "Stop",
            "SessionEnd",
        ],
        layout: Layout { is_grouped: false, timeout_field: "timeoutSec", must_not_fail: true, ..Layout::GROUPED },
        short_timeouts: &[],
    },
    servers_file: Some("mcp-config.json"),
    server: |program| json!({ "type": "local", "command": program, "args": ["mcp"], "tools": ["*"] }),
};

impl Harness for Copilot {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn claims_log(&self, line: &Value) -> Claim {
        if line["type"] == "session.start" && line["data"]["sessionId"].is_string() { Claim::Surely } else { Claim::No }
    }

    fn log_reader(&self) -> Option<Box<dyn Reader>> {
        Some(Box::new(log::Events))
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
