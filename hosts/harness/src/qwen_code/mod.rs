//! Qwen Code.

mod hooks;
mod launch;
mod log;

use std::path::PathBuf;

use anyhow::Result;
use pawl_machine::environment::{typed_path, variable};
use pawl_machine::home::Home;
use serde_json::Value;

use crate::hooks::Hooks;
use crate::hooks::command::OnWindows;
use crate::hooks::entries::{Layout, Registration};
use crate::hooks::setup::Setup;
use crate::launch::Proxied;
use crate::logs::{Claim, Reader};
use crate::setup::findings::Findings;
use crate::setup::{Change, Installer, mcp};
use crate::{Facts, Harness, Instructions, SkillFolder, Tools};

pub struct QwenCode;

const FACTS: Facts = Facts {
    name: "qwen-code",
    title: "Qwen Code",
    command: "qwen",
    folder_variable: Some("QWEN_HOME"),
    default_folder: ".qwen",
    log_folders: &["projects"],
    settings_file: Some("settings.json"),
    skill_folder: SkillFolder::Shared,
    instructions: Instructions { groups: &[&["QWEN.md", "AGENTS.md"]], imports: &[] },
    tools: Tools(include_str!("tools.json")),
    next_step: "Restart Qwen Code. To cut looping streams too, start it with `pawl run -- qwen`.",
};

const SETUP: Setup = Setup {
    hooks: Registration {
        harness: &QwenCode,
        events: &[
            "SessionStart",
            "UserPromptSubmit",
            "PreToolUse",
            "PostToolUse",
            "PostToolUseFailure",
            "Stop",
            "StopFailure",
            "SubagentStart",
            "SubagentStop",
            "SessionEnd",
        ],
        // Every release reads a number this large as milliseconds.
        layout: Layout {
            per_second: 1000,
            must_not_fail: true,
            takes_comments: true,
            on_windows: OnWindows::NamedPowerShell,
            ..Layout::GROUPED
        },
        short_timeouts: &[],
    },
    servers_file: None,
    server: mcp::plain_entry,
};

impl Harness for QwenCode {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn claims_log(&self, line: &Value) -> Claim {
        if line["sessionId"].is_string() && (line["provenance"].is_string() || line["message"]["parts"].is_array()) {
            Claim::Surely
        } else {
            Claim::No
        }
    }

    fn log_reader(&self) -> Option<Box<dyn Reader>> {
        Some(Box::new(log::Chat::default()))
    }

    fn log_folders(&self) -> Result<Vec<PathBuf>> {
        let folders = variable("QWEN_RUNTIME_DIR").map(|folder| typed_path(&folder)).into_iter().chain([self.folder()]);
        folders.map(|folder| Ok(folder?.join(FACTS.log_folders[0]))).collect()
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
