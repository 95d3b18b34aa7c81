//! Claude Code.

mod hooks;
mod launch;
mod log;
mod mcp;
pub mod memory;
pub mod model;
mod plugin;
mod slash_command;
mod stopped;

use anyhow::Result;
use pawl_machine::home::Home;
use serde_json::Value;

use crate::hooks::command::OnWindows;
use crate::hooks::entries::{Layout, Registration};
use crate::hooks::{Hooks, checks};
use crate::launch::Proxied;
use crate::logs::json::has_any;
use crate::logs::{Claim, Reader};
use crate::setup::findings::{Findings, Status};
use crate::setup::{Change, Installer};
use crate::{Facts, Harness, Instructions, SkillFolder, Tools};

pub struct ClaudeCode;

const FACTS: Facts = Facts {
    name: "claude-code",
    title: "Claude Code",
    command: "claude",
    folder_variable: Some("CLAUDE_CONFIG_DIR"),
    default_folder: ".claude",
    log_folders: &["projects"],
    settings_file: Some("settings.json"),
    skill_folder: SkillFolder::Own("skills"),
    instructions: Instructions {
        groups: &[&["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"], &["AGENTS.md"]],
        imports: &["AGENTS.md"],
    },
    tools: Tools(include_str!("tools.json")),
    next_step: "Restart Claude Code. To cut looping streams too, start it with `pawl run -- claude`.",
};

const HOOKS: Registration = Registration {
    harness: &ClaudeCode,
    events: &[
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
        "Stop",
        "StopFailure",
        "Interrupt",
        "SubagentStart",
        "SubagentStop",
        "SessionEnd",
    ],
    layout: Layout { on_windows: OnWindows::Directly, ..Layout::GROUPED },
    short_timeouts: &[],
};

impl Harness for ClaudeCode {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn claims_log(&self, line: &Value) -> Claim {
        match line["type"].as_str() {
            Some("summary" | "file-history-snapshot" | "queue-operation") => Claim::Surely,
            Some(_) if has_any(line, &["sessionId", "uuid", "leafUuid", "messageId"]) => Claim::Perhaps,
            _ => Claim::No,
        }
    }

    fn log_reader(&self) -> Option<Box<dyn Reader>> {
        Some(Box::new(log::Transcript::default()))
    }

    fn hooks(&self) -> Option<&dyn Hooks> {
        Some(self)
    }

    fn proxied(&self) -> Option<&dyn Proxied> {
        Some(self)
    }

    fn install(&self, installer: &Installer) -> Result<Vec<Change>> {
        let home = installer.home;
        // With both, every event would be handled twice.
        if plugin::enabled()?.is_some() {
            return self.uninstall(home);
        }
        Ok([HOOKS.install(home)?, mcp::install(home)?, slash_command::install(home)?].into_iter().flatten().collect())
    }

    fn uninstall(&self, home: &Home) -> Result<Vec<Change>> {
        Ok([HOOKS.uninstall(home)?, mcp::uninstall(home)?, slash_command::uninstall()?].into_iter().flatten().collect())
    }

    fn uninstall_warnings(&self) -> Result<Vec<String>> {
        let warning = |name| format!("pawl's plugin goes on running until you run `claude plugin uninstall {name}`.");
        Ok(Vec::from_iter(plugin::enabled()?.map(warning)))
    }

    fn examine(&self, _: &Installer, findings: &mut Findings) -> Result<bool> {
        let is_installed = !checks::examine(&HOOKS, findings)?.is_empty();
        if is_installed {
            mcp::examine(findings)?;
        }
        let Some(plugin) = plugin::enabled()? else { return Ok(is_installed) };
        if is_installed {
            let detail = format!("the plugin {plugin} brings the same hooks, so every event is handled twice");
            findings.needs_install(self.name(), Status::Warning, &detail);
        } else {
            findings.ok(self.name(), &format!("the plugin {plugin} is enabled"));
        }
        Ok(true)
    }

    fn extensions(&self) -> Result<Vec<String>> {
        HOOKS.extensions()
    }
}
