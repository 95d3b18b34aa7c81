//! Installing into a harness whose hooks and MCP servers are in JSON files of its folder.

use anyhow::Result;
use jsonc_parser::cst::CstInputValue;
use pawl_machine::home::Home;

use super::checks;
use super::entries::Registration;
use crate::setup::Change;
use crate::setup::findings::Findings;
use crate::setup::mcp::Server;
use crate::setup::settings::Settings;

pub struct Setup {
    pub hooks: Registration,
    /// The file of its MCP servers, if that is not the one with the hooks.
    pub servers_file: Option<&'static str>,
    /// Its form of a server's entry, given the program.
    pub server: fn(&str) -> CstInputValue,
}

impl Setup {
    fn servers(&self) -> Result<Settings> {
        let harness = self.hooks.harness;
        match self.servers_file {
            Some(file) => Settings::read(harness.name(), harness.folder()?.join(file)),
            None => harness.settings(),
        }
    }

    pub fn install(&self, home: &Home) -> Result<Vec<Change>> {
        let (file, server) = (self.servers()?, Server::new(home, self.server));
        Ok(match self.servers_file {
            Some(_) => self.hooks.install(home)?.into_iter().chain(file.adding(home, &server)?).collect(),
            None => Vec::from_iter(file.adding(home, &(self.hooks.entries(home), server))?),
        })
    }

    pub fn uninstall(&self, home: &Home) -> Result<Vec<Change>> {
        let (file, server) = (self.servers()?, Server::new(home, self.server));
        Ok(match self.servers_file {
            Some(_) => self.hooks.uninstall(home)?.into_iter().chain(file.removing(home, &server)?).collect(),
            None => Vec::from_iter(file.removing(home, &(self.hooks.entries(home), server))?),
        })
    }

    pub fn examine(&self, findings: &mut Findings) -> Result<bool> {
        let is_installed = !checks::examine(&self.hooks, findings)?.is_empty();
        if is_installed {
            Server::examine(self.hooks.harness.name(), &self.servers()?, findings);
        }
        Ok(is_installed)
    }
}
