//! What a harness must declare and do.

use std::fmt;
use std::io::BufRead;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use pawl_machine::environment::{typed_path, user_home, variable};
use pawl_machine::home::Home;
use pawl_protocol::ToolKind;
use serde_json::Value;

use crate::hooks::Hooks;
use crate::launch::Proxied;
use crate::logs::{Claim, Reader};
use crate::setup::findings::Findings;
use crate::setup::settings::Settings;
use crate::setup::{Change, Installer};
use crate::{Instructions, Tools};

/// What is only data.
pub struct Facts {
    /// Its name on the command line and in the store.
    pub name: &'static str,
    /// Its name for people.
    pub title: &'static str,
    /// The program that starts it.
    pub command: &'static str,
    /// The variable that names its folder, if any does, and where in the user's home that is by default.
    pub folder_variable: Option<&'static str>,
    pub default_folder: &'static str,
    /// These two are within its folder.
    pub log_folders: &'static [&'static str],
    /// None if pawl edits no file of its.
    pub settings_file: Option<&'static str>,
    pub skill_folder: SkillFolder,
    pub instructions: Instructions,
    pub tools: Tools,
    /// What the user does after `pawl install`.
    pub next_step: &'static str,
}

/// Where a harness loads the user's skills from.
#[derive(Clone, Copy)]
pub enum SkillFolder {
    /// `~/.agents/skills`.
    Shared,
    /// A folder within its own.
    Own(&'static str),
}

/// Nothing here falls back on another harness's formats: what is left out, the harness does not get.
pub trait Harness: Sync {
    fn facts(&self) -> &'static Facts;

    /// Whether one of a file's first lines shows it to be this harness's log.
    fn claims_log(&self, line: &Value) -> Claim;

    /// None if its logs hold too little to learn from.
    fn log_reader(&self) -> Option<Box<dyn Reader>>;

    /// For a harness whose log is a SQLite file: its rows as the lines that the reader takes, if the file is its own.
    fn database_lines(&self, _path: &Path) -> Result<Option<Box<dyn BufRead>>> {
        Ok(None)
    }

    /// None for a harness that loads pawl as a plugin, which also sees its streams.
    fn hooks(&self) -> Option<&dyn Hooks>;

    /// None if `pawl run` and the proxy treat it as any other client.
    fn proxied(&self) -> Option<&dyn Proxied>;

    fn install(&self, installer: &Installer) -> Result<Vec<Change>>;

    /// Tidies up once the changes of `install` have been made.
    fn finish_install(&self, _home: &Home) -> Result<()> {
        Ok(())
    }

    fn uninstall(&self, home: &Home) -> Result<Vec<Change>>;

    /// What the user should know before `uninstall`.
    fn uninstall_warnings(&self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Whether pawl is installed. If so, this also reports whether it is whole.
    fn examine(&self, installer: &Installer, findings: &mut Findings) -> Result<bool>;

    /// The names of what else is installed in it, among which other tools may do pawl's job.
    fn extensions(&self) -> Result<Vec<String>>;

    fn name(&self) -> &'static str {
        self.facts().name
    }

    fn kind_of(&self, tool: &str) -> Option<ToolKind> {
        self.facts().tools.kind_of(tool)
    }

    /// Where it keeps its settings and logs. The folder may not exist.
    fn folder(&self) -> Result<PathBuf> {
        match self.facts().folder_variable.and_then(variable) {
            Some(folder) => typed_path(&folder),
            None => Ok(within(user_home()?, self.facts().default_folder)),
        }
    }

    /// The folders that may hold its logs, or the files that are one.
    fn log_folders(&self) -> Result<Vec<PathBuf>> {
        let folder = self.folder()?;
        Ok(self.facts().log_folders.iter().map(|name| folder.join(name)).collect())
    }

    fn settings(&self) -> Result<Settings> {
        let file = self.facts().settings_file.ok_or_else(|| anyhow!("{} has no settings file", self.name()))?;
        Settings::read(self.name(), within(self.folder()?, file))
    }

    /// Whether it is on this machine.
    fn is_found(&self) -> bool {
        self.folder().is_ok_and(|folder| folder.is_dir()) || which::which(self.facts().command).is_ok()
    }
}

/// Joins a path that is written with `/`, using this system's separator.
fn within(mut folder: PathBuf, path: &str) -> PathBuf {
    folder.extend(path.split('/'));
    folder
}

impl PartialEq for dyn Harness {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl fmt::Debug for dyn Harness {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
