//! opencode, versions 1 and 2. Its plugin is in `hosts/node/src/opencode`.

mod database;
mod install;
mod log;

use std::io::BufRead;
use std::path::{Path, PathBuf};

use anyhow::Result;
use pawl_machine::environment::{typed_path, user_home, variable};
use pawl_machine::home::Home;
use serde_json::Value;

use crate::hooks::Hooks;
use crate::launch::Proxied;
use crate::logs::{Claim, Reader};
use crate::setup::findings::Findings;
use crate::setup::{Change, Installer};
use crate::{Facts, Harness, Instructions, SkillFolder, Tools};

pub struct Opencode;

const FACTS: Facts = Facts {
    name: "opencode",
    title: "opencode",
    command: "opencode",
    folder_variable: None,
    default_folder: ".config/opencode",
    log_folders: &[],
    settings_file: None,
    skill_folder: SkillFolder::Shared,
    instructions: Instructions { groups: &[&["AGENTS.md"]], imports: &[] },
    tools: Tools(include_str!("tools.json")),
    next_step: "Restart opencode.",
};

/// It keeps to the XDG folders on every system.
fn xdg_folder(name: &str, default: &str) -> Result<PathBuf> {
    Ok(variable(name).map_or_else(|| Ok(user_home()?.join(default)), |folder| typed_path(&folder))?.join(FACTS.name))
}

impl Harness for Opencode {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn folder(&self) -> Result<PathBuf> {
        xdg_folder("XDG_CONFIG_HOME", ".config")
    }

    fn claims_log(&self, _: &Value) -> Claim {
        Claim::No
    }

    fn log_reader(&self) -> Option<Box<dyn Reader>> {
        Some(Box::new(log::Rows::default()))
    }

    fn log_folders(&self) -> Result<Vec<PathBuf>> {
        let file = variable("OPENCODE_DB").unwrap_or_else(|| "opencode.db".to_owned());
        Ok(vec![xdg_folder("XDG_DATA_HOME", ".local/share")?.join(file)])
    }

    fn database_lines(&self, path: &Path) -> Result<Option<Box<dyn BufRead>>> {
        database::lines(path)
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

    fn uninstall(&self, _: &Home) -> Result<Vec<Change>> {
        install::uninstall()
    }

    fn examine(&self, installer: &Installer, findings: &mut Findings) -> Result<bool> {
        install::examine(installer, findings)
    }

    fn extensions(&self) -> Result<Vec<String>> {
        install::extensions()
    }
}
