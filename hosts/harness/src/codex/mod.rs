//! Codex.

mod hooks;
mod launch;
mod log;
mod mcp;
pub mod model;
mod output;
mod trust;

use anyhow::Result;
use pawl_machine::home::Home;
use serde_json::Value;

use crate::hooks::entries::{Layout, Registration};
use crate::hooks::{Hooks, checks};
use crate::launch::Proxied;
use crate::logs::json::has_any;
use crate::logs::{Claim, Reader};
use crate::setup::findings::Findings;
use crate::setup::{Change, Installer};
use crate::{Facts, Harness, Instructions, SkillFolder, Tools};

pub struct Codex;

const FACTS: Facts = Facts {
    name: "codex",
    title: "Codex",
    command: "codex",
    folder_variable: Some("CODEX_HOME"),
    default_folder: ".codex",
    log_folders: &["sessions", "archived_sessions"],
    settings_file: Some("hooks.json"),
    skill_folder: SkillFolder::Shared,
    instructions: Instructions { groups: &[&["AGENTS.override.md"], &["AGENTS.md"]], imports: &[] },
    tools: Tools(include_str!("tools.json")),
    next_step: "Restart Codex, and approve pawl's hooks if it asks: until then it skips them. \
        To cut looping streams too, start it with `pawl run -- codex`.",
};

const HOOKS: Registration = Registration {
    harness: &Codex,
    events: &[
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "Stop",
        "Interrupt",
        "SubagentStart",
        "SubagentStop",
        "SessionEnd",
    ],
    // The most that Codex allows these events. It warns at each start if more is asked for.
    layout: Layout::GROUPED,
    short_timeouts: &[("SessionEnd", 3), ("Interrupt", 3)],
};

impl Harness for Codex {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn claims_log(&self, line: &Value) -> Claim {
        let is_old_header =
            has_any(line, &["id"]) && has_any(line, &["timestamp"]) && has_any(line, &["instructions", "git"]);
        match line["type"].as_str() {
            Some("session_meta" | "response_item" | "event_msg" | "turn_context") => Claim::Surely,
            None if is_old_header || has_any(line, &["record_type"]) => Claim::Surely,
            _ => Claim::No,
        }
    }

    fn log_reader(&self) -> Option<Box<dyn Reader>> {
        Some(Box::new(log::Rollout::default()))
    }

    fn hooks(&self) -> Option<&dyn Hooks> {
        Some(self)
    }

    fn proxied(&self) -> Option<&dyn Proxied> {
        Some(self)
    }

    fn install(&self, installer: &Installer) -> Result<Vec<Change>> {
        Ok(HOOKS.install(installer.home)?.into_iter().chain(mcp::install(installer.home)?).collect())
    }

    fn uninstall(&self, home: &Home) -> Result<Vec<Change>> {
        Ok(HOOKS.uninstall(home)?.into_iter().chain(mcp::uninstall(home)?).collect())
    }

    fn uninstall_warnings(&self) -> Result<Vec<String>> {
        let warning = |command| {
            format!(
                "your hook `{command}` moves up its list, so Codex will skip it until you trust it again in /hooks."
            )
        };
        Ok(trust::following(&self.settings()?.value).into_iter().map(warning).collect())
    }

    fn examine(&self, _: &Installer, findings: &mut Findings) -> Result<bool> {
        let hooks = checks::examine(&HOOKS, findings)?;
        if !hooks.is_empty() {
            trust::examine(&self.folder()?, &hooks, findings)?;
            mcp::examine(findings)?;
        }
        Ok(!hooks.is_empty())
    }

    fn extensions(&self) -> Result<Vec<String>> {
        HOOKS.extensions()
    }
}
