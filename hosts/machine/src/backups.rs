//! Dated copies of one file, in the home's `backups` folder. Only the last few are kept.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::files::{create_private_folder, entries};
use crate::home::Home;
use crate::words::file_time;

pub struct Backups {
    folder: PathBuf,
    /// What follows the time in each copy's name.
    ending: String,
    kept: usize,
}

impl Backups {
    pub fn new(home: &Home, name: &str, kept: usize) -> Self {
        Self { folder: home.backups(), ending: format!("-{name}"), kept }
    }

    pub fn newest_first(&self) -> Vec<PathBuf> {
        entries(&self.folder).into_iter().rev().filter(|path| path.to_string_lossy().ends_with(&self.ending)).collect()
    }

    /// Has `write` make a new copy at the path that it is given, and then drops the oldest.
    pub fn add(&self, write: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        create_private_folder(&self.folder).with_context(|| format!("cannot create {}", self.folder.display()))?;
        let path = self.folder.join(format!("{}{}", file_time(), self.ending));
        ensure!(!path.exists(), "{} is in the way", path.display());
        if let Err(error) = write(&path) {
            fs::remove_file(&path).ok();
            return Err(error);
        }
        self.newest_first().iter().filter(|copy| **copy != path).skip(self.kept - 1).try_for_each(fs::remove_file)?;
        Ok(path)
    }
}
