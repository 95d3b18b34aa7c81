//! The one `.env` file that Gemini CLI or Qwen Code loads. It sets only variables that are not set already.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use pawl_machine::environment::variable;

pub struct DotEnv {
    values: BTreeMap<String, String>,
    /// The file, if it belongs to a project and not to the user.
    project_file: Option<PathBuf>,
}

impl DotEnv {
    /// The nearest, from the working folder upwards and then in the home. `name` is that of the harness's folders.
    pub fn find(name: &str, own_folder: &Path, home: &Path) -> Result<Self> {
        let users = [own_folder.join(".env"), home.join(".env")];
        let working = std::env::current_dir()?;
        let nearby = working.ancestors().flat_map(|folder| [folder.join(name).join(".env"), folder.join(".env")]);
        let file = nearby.chain(users.clone()).find(|file| file.is_file());
        let values = file.iter().flat_map(dotenvy::from_path_iter).flatten().flatten().collect();
        Ok(Self { values, project_file: file.filter(|file| !users.contains(file)) })
    }

    pub fn variable(&self, name: &str) -> Option<String> {
        variable(name).or_else(|| self.values.get(name).cloned()).filter(|value| !value.is_empty())
    }

    /// For a harness that asks whether to trust a folder before it heeds one. pawl must not send a login there sooner.
    pub fn refuse_from_project<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let name = names.into_iter().find(|name| variable(name).is_none() && self.variable(name).is_some());
        if let Some((file, name)) = self.project_file.as_ref().zip(name) {
            bail!("{} sets {name}; if you trust that server, set the variable to the same value", file.display());
        }
        Ok(())
    }
}
