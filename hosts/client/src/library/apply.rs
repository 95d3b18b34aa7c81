//! The component's file operations. Applying one twice does no harm.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use pawl_machine::files::{create_private_folder, read_text, rewrite_text, write_atomically};
use pawl_machine::platform;
use pawl_protocol::jobs::{FileOp, SkillPlaces};

use super::links::Links;

fn inside(folder: &Path, path: &str) -> Result<PathBuf> {
    ensure!(
        !path.is_empty() && Path::new(path).components().all(|part| matches!(part, Component::Normal(_))),
        "`{path}` leads out of the library"
    );
    Ok(folder.join(path))
}

pub fn all(library: &Path, ops: Vec<FileOp>, places: &BTreeMap<String, SkillPlaces>) -> Result<()> {
    ops.into_iter().try_for_each(|op| one(library, op, places))
}

fn one(library: &Path, op: FileOp, places: &BTreeMap<String, SkillPlaces>) -> Result<()> {
    match op {
        FileOp::Write { path, text, base64, executable } => {
            let path = inside(library, &path)?;
            if base64 { write_atomically(&path, &BASE64_STANDARD.decode(text)?) } else { rewrite_text(&path, &text) }?;
            if executable { Ok(platform::make_executable(&path)?) } else { Ok(()) }
        }
        FileOp::Append { path, text } => {
            let path = inside(library, &path)?;
            let old = read_text(&path)?.unwrap_or_default();
            if old.replace("\r\n", "\n").contains(&text) { Ok(()) } else { rewrite_text(&path, &(old + &text)) }
        }
        FileOp::Move { from, to } => {
            let (from, to) = (inside(library, &from)?, inside(library, &to)?);
            if !from.exists() {
                return Ok(());
            }
            // Renaming replaces an empty folder, and fails on any other.
            let moved = to.parent().map_or(Ok(()), create_private_folder).and_then(|()| fs::rename(&from, &to));
            moved.with_context(|| format!("cannot move {} to {}", from.display(), to.display()))
        }
        FileOp::Remove { path } => {
            let path = inside(library, &path)?;
            let removed = match path.symlink_metadata() {
                Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(&path),
                Ok(_) => fs::remove_file(&path),
                Err(_) => Ok(()),
            };
            removed.with_context(|| format!("cannot remove {}", path.display()))?;
            // Empty folders that were left behind would stand in the way of a move.
            path.ancestors().skip(1).take_while(|folder| *folder != library).try_for_each(fs::remove_dir).ok();
            Ok(())
        }
        FileOp::Link { name, path } => inside(library, &name)
            .and_then(|_| Links::new(library)?.add(&name, &inside(library, &path)?, places.get(&name))),
        FileOp::Unlink { name } => {
            inside(library, &name).and_then(|_| Links::new(library)?.remove(&name, places.get(&name)))
        }
    }
}
