//! DeepSeek Harness. Its plugin is in `hosts/node/src/dsh`.

mod install;
mod log;

use anyhow::Result;
use pawl_machine::home::Home;
use serde_json::Value;

use crate::hooks::Hooks;
use crate::launch::Proxied;
use crate::logs::json::has_any;
use crate::logs::{Claim, Reader};
use crate::setup::findings::Findings;
use crate::setup::{Change, Installer};
use crate::{Facts, Harness, Instructions, SkillFolder, Tools};

pub struct Dsh;

const FACTS: Facts = Facts {
    name: "dsh",
    title: "DSH",
    command: "dsh",
    folder_variable: Some("DSH_HOME"),
    default_folder: ".dsh",
    log_folders: &["sessions"],
    settings_file: None,
    skill_folder: SkillFolder::Shared,
    instructions: Instructions {
        groups: &[&["AGENTS.md", "CLAUDE.md", "AGENTS.local.md", "CLAUDE.local.md"]],
        imports: &[],
    },
    tools: Tools(include_str!("tools.json")),
    next_step: "Restart DSH.",
};

impl Harness for Dsh {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn claims_log(&self, line: &Value) -> Claim {
        if line["type"] == "session" && has_any(line, &["createdAt"]) { Claim::Surely } else { Claim::No }
    }

    fn log_reader(&self) -> Option<Box<dyn Reader>> {
        Some(Box::new(log::Session::default()))
    }

    fn hooks(&self) -> Option<&dyn Hooks> {
        None
    }

    fn proxied(&self) -> Option<&dyn Proxied> {
        None
    }

    fn install(&self, installer: &Installer) -> Result<Vec<Change>> {
        install::install(installer.home, installer.require_package()?)
    }

    fn finish_install(&self, home: &Home) -> Result<()> {
        install::drop_unused_tarballs(home)
    }

    fn uninstall(&self, home: &Home) -> Result<Vec<Change>> {
        install::uninstall(home)
    }

    fn examine(&self, installer: &Installer, findings: &mut Findings) -> Result<bool> {
        install::examine(installer, findings)
    }

    fn extensions(&self) -> Result<Vec<String>> {
        install::extensions()
    }
}
