//! pawl's entries in the folders from which harnesses load skills. Any other entry is never touched.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use pawl_harness::registry;
use pawl_machine::files::entries;
use pawl_machine::platform;
use pawl_protocol::library::SkillState;
use walkdir::WalkDir;

use super::contents;

/// Marks a copy that stands in for a link.
const COPY_MARK: &str = ".pawl-copy";

pub struct Links<'a> {
    library: &'a Path,
    folders: Vec<PathBuf>,
}

impl<'a> Links<'a> {
    pub fn new(library: &'a Path) -> Result<Self> {
        Ok(Self { library, folders: registry::skill_folders()? })
    }

    fn is_own(&self, entry: &Path) -> bool {
        let Ok(target) = fs::read_link(entry) else { return entry.join(COPY_MARK).exists() };
        // What a home that was moved has left behind.
        let is_in_a_library = |shelf: &Path| shelf.ends_with("library/skills") || shelf.ends_with("library/bundled");
        target.starts_with(self.library) || (!entry.exists() && target.parent().is_some_and(is_in_a_library))
    }

    /// pawl's entries, and the names of the others.
    pub fn entries(&self) -> (Vec<PathBuf>, Vec<String>) {
        let (own, foreign): (Vec<PathBuf>, Vec<PathBuf>) =
            self.folders.iter().flat_map(|folder| entries(folder)).partition(|entry| self.is_own(entry));
        (own, foreign.iter().filter_map(|entry| Some(entry.file_name()?.to_str()?.to_owned())).collect())
    }

    /// The links that enabled skills should have, and that are gone or lead nowhere.
    pub fn missing(&self) -> Vec<PathBuf> {
        let skills = contents::skill_folders(&self.library.join(SkillState::Enabled.shelf()));
        let links = skills.flat_map(|skill| {
            self.folders.iter().map(move |folder| folder.join(skill.file_name().unwrap_or_default()))
        });
        links.filter(|link| !link.exists()).collect()
    }

    pub fn add(&self, name: &str, target: &Path) -> Result<()> {
        self.remove(name)?;
        for folder in self.folders.iter().filter(|folder| folder.join(name).symlink_metadata().is_err()) {
            let link = folder.join(name);
            let linked = fs::create_dir_all(folder)
                .and_then(|()| platform::link_folder(target, &link).or_else(|_| copy(target, &link)));
            linked.with_context(|| format!("cannot link {}", link.display()))?;
        }
        Ok(())
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        // Given a link, this removes the link and not what it leads to.
        let mut own = self.folders.iter().map(|folder| folder.join(name)).filter(|entry| self.is_own(entry));
        own.try_for_each(|entry| {
            fs::remove_dir_all(&entry).with_context(|| format!("cannot remove {}", entry.display()))
        })
    }
}

/// The mark comes first, so that a copy that was interrupted is still known as pawl's.
fn copy(from: &Path, to: &Path) -> std::io::Result<()> {
    fs::create_dir(to)?;
    fs::write(to.join(COPY_MARK), "")?;
    for entry in WalkDir::new(from).min_depth(1) {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from).map_err(std::io::Error::other)?);
        if entry.file_type().is_dir() { fs::create_dir(target)? } else { fs::copy(entry.path(), target).map(drop)? }
    }
    Ok(())
}
