//! pi. Its extension is in `hosts/node/src/pi`.

mod install;
mod log;

use std::path::PathBuf;

use anyhow::Result;
use pawl_machine::environment::{typed_path, variable};
use pawl_machine::home::Home;
use serde_json::Value;

use crate::hooks::Hooks;
use crate::launch::Proxied;
use crate::logs::json::has_any;
use crate::logs::{Claim, Reader};
use crate::setup::findings::Findings;
use crate::setup::{Change, Installer};
use crate::{Facts, Harness, Instructions, SkillFolder, Tools};

pub struct Pi;

const FACTS: Facts = Facts {
    name: "pi",
    title: "pi",
    command: "pi",
    folder_variable: Some("PI_CODING_AGENT_DIR"),
    default_folder: ".pi/agent",
    log_folders: &["sessions"],
    settings_file: Some("settings.json"),
    skill_folder: SkillFolder::Shared,
    instructions: Instructions {
        groups: &[&["AGENTS.override.md"], &["AGENTS.md"], &["AGENTS.MD"], &["CLAUDE.md"], &["CLAUDE.MD"]],
        imports: &[],
    },
    tools: Tools(include_str!("tools.json")),
    next_step: "Restart pi, or type /reload in it.",
};

impl Harness for Pi {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn claims_log(&self, line: &Value) -> Claim {
        if line["type"] == "session" && !has_any(line, &["createdAt"]) { Claim::Surely } else { Claim::No }
    }

    fn log_reader(&self) -> Option<Box<dyn Reader>> {
        Some(Box::new(log::Session::default()))
    }

    /// The default one too, which holds the sessions from before another was chosen.
    fn log_folders(&self) -> Result<Vec<PathBuf>> {
        let set = self.settings().ok().and_then(|settings| settings.value["sessionDir"].as_str().map(str::to_owned));
        let chosen =
            [variable("PI_CODING_AGENT_SESSION_DIR"), set].into_iter().flatten().filter(|path| !path.is_empty());
        chosen.map(|path| typed_path(&path)).chain([Ok(self.folder()?.join(FACTS.log_folders[0]))]).collect()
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
