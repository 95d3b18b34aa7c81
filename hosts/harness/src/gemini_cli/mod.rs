//! Gemini CLI.

mod hooks;
mod launch;
mod log;

use std::path::PathBuf;

use anyhow::Result;
use pawl_machine::environment::{typed_path, user_home, variable};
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

pub struct GeminiCli;

const FACTS: Facts = Facts {
    name: "gemini-cli",
    title: "Gemini CLI",
    command: "gemini",
    folder_variable: None,
    default_folder: ".gemini",
    log_folders: &["tmp"],
    settings_file: Some("settings.json"),
    skill_folder: SkillFolder::Shared,
    instructions: Instructions { groups: &[&["GEMINI.md"]], imports: &["AGENTS.md"] },
    tools: Tools(include_str!("tools.json")),
    next_step: "Restart Gemini CLI, in a folder that it trusts. To cut looping streams too, start it with `pawl run -- gemini`.",
};

const SETUP: Setup = Setup {
    hooks: Registration {
        harness: &GeminiCli,
        events: &["SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent", "SessionEnd"],
        layout: Layout { per_second: 1000, must_not_fail: true, takes_comments: true, ..Layout::GROUPED },
        short_timeouts: &[],
    },
    servers_file: None,
    server: mcp::plain_entry,
};

/// Its variable replaces the user's home, and not its own folder.
fn home_folder() -> Result<PathBuf> {
    variable("GEMINI_CLI_HOME").map_or_else(user_home, |home| typed_path(&home))
}

impl Harness for GeminiCli {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn claims_log(&self, line: &Value) -> Claim {
        if line["sessionId"].is_string() && line["projectHash"].is_string() { Claim::Surely } else { Claim::No }
    }

    fn log_reader(&self) -> Option<Box<dyn Reader>> {
        Some(Box::new(log::Chat::default()))
    }

    fn folder(&self) -> Result<PathBuf> {
        Ok(home_folder()?.join(FACTS.default_folder))
    }

    fn hooks(&self) -> Option<&dyn Hooks> {
        Some(self)
    }

    fn proxied(&self) -> Option<&dyn Proxied> {
        Some(self)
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
