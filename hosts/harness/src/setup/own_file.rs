//! A file in a harness's folder that is wholly pawl's, for as long as it holds pawl's signature.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use pawl_machine::files::{read_text, write_atomically};

use super::Change;

/// To be written in a comment. It tells pawl's file from one of the user's with the same name.
pub const SIGNATURE: &str = "Written by `pawl install`. Delete this line to keep your own changes.";

/// None if the file has that text already, or is the user's. `what` names it in the summary.
pub fn write(path: PathBuf, text: String, what: &str) -> Result<Option<Change>> {
    if path.is_symlink() || read_text(&path)?.is_some_and(|present| present == text || !present.contains(SIGNATURE)) {
        return Ok(None);
    }
    let summary = format!("write {what} to {}", path.display());
    Ok(Some(Change::new(summary, move || write_atomically(&path, text.as_bytes()))))
}

pub fn delete(path: PathBuf) -> Result<Option<Change>> {
    let is_pawls = read_text(&path)?.is_some_and(|present| present.contains(SIGNATURE));
    Ok(is_pawls.then(|| {
        Change::new(format!("delete {}", path.display()), move || {
            fs::remove_file(&path)?;
            // This fails, as it should, if the user has files there too.
            fs::remove_dir(path.with_file_name("")).ok();
            Ok(())
        })
    }))
}
