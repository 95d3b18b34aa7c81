//! Tells the proxy of `pawl run` which session its agent is in, for a harness whose requests do not say. The hooks
//! write it in a file that is named after the harness.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use pawl_machine::environment::variable;
use tempfile::TempDir;

/// Names the folder of that file.
pub const VARIABLE: &str = "PAWL_RUN_FOLDER";

/// It is deleted with the value.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Result<Self> {
        Ok(Self(tempfile::Builder::new().prefix("pawl-run-").tempdir()?))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

#[derive(Clone)]
pub struct Note {
    pub harness: &'static str,
    pub folder: PathBuf,
}

impl Note {
    pub fn session(&self) -> Option<String> {
        fs::read_to_string(self.folder.join(self.harness)).ok().filter(|session| !session.is_empty())
    }
}

/// The run may have ended, and then there is nobody to tell.
pub fn write(harness: &str, session: &str) {
    if let Some(folder) = variable(VARIABLE) {
        fs::write(Path::new(&folder).join(harness), session).ok();
    }
}
