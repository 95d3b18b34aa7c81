//! pawl's entries in the folders from which harnesses load skills. Any other entry is never touched.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use pawl_harness::registry;
use pawl_machine::files::entries;
use pawl_machine::platform;
use pawl_protocol::jobs::SkillPlaces;
use pawl_protocol::library::SkillState;
use walkdir::WalkDir;

use super::{contents, unlisted};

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

    pub fn is_own(&self, entry: &Path) -> bool {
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

    /// Where a skill's links belong: each path, with the root of its work tree if it lies in one.
    fn wanted<'b>(&self, name: &str, places: Option<&'b SkillPlaces>) -> Result<Vec<(PathBuf, Option<&'b Path>)>> {
        let Some(places) = places.filter(|places| places.local) else {
            return Ok(self.folders.iter().map(|folder| (folder.join(name), None)).collect());
        };
        let folders = registry::project_skill_folders(false)?;
        let roots = places.roots.iter().map(Path::new).filter(|root| root.is_dir());
        Ok(roots.flat_map(|root| folders.iter().map(move |own| (root.join(own).join(name), Some(root)))).collect())
    }

    /// Without those of a skill that was written into the repository: a link's line in `info/exclude` would hide it from git.
    fn linkable<'b>(&self, name: &str, places: Option<&'b SkillPlaces>) -> Result<Vec<(PathBuf, Option<&'b Path>)>> {
        let mut wanted = self.wanted(name, places)?;
        let within = |(link, root): &(PathBuf, Option<&Path>)| Some(link.strip_prefix((*root)?).ok()?.to_owned());
        let is_written = |(link, _): &&(PathBuf, Option<&Path>)| link.exists() && !self.is_own(link);
        let written: Vec<PathBuf> = wanted.iter().filter(is_written).filter_map(within).collect();
        wanted.retain(|place| within(place).is_none_or(|path| !written.contains(&path)));
        Ok(wanted)
    }

    pub fn own(&self, local: &BTreeMap<String, SkillPlaces>) -> Result<Vec<PathBuf>> {
        let mut own = self.entries().0;
        for (name, places) in local {
            own.extend(
                self.wanted(name, Some(places))?.into_iter().map(|(link, _)| link).filter(|link| self.is_own(link)),
            );
        }
        Ok(own)
    }

    /// The links that enabled skills should have, and that are gone or lead nowhere.
    pub fn missing(&self, local: &BTreeMap<String, SkillPlaces>) -> Result<Vec<PathBuf>> {
        let mut missing = Vec::new();
        for skill in contents::skill_folders(&self.library.join(SkillState::Enabled.shelf())) {
            let name = skill.file_name().unwrap_or_default().to_string_lossy();
            let links = self.linkable(&name, local.get(name.as_ref()))?.into_iter().map(|(link, _)| link);
            missing.extend(links.filter(|link| !link.exists()));
        }
        Ok(missing)
    }

    pub fn add(&self, name: &str, target: &Path, places: Option<&SkillPlaces>) -> Result<()> {
        self.remove(name, places)?;
        for (link, root) in
            self.linkable(name, places)?.into_iter().filter(|(link, _)| link.symlink_metadata().is_err())
        {
            root.map_or(Ok(()), |root| unlisted::set(root, &link, true))?;
            let linked = fs::create_dir_all(link.with_file_name(""))
                .and_then(|()| platform::link_folder(target, &link).or_else(|_| copy(target, &link)));
            linked.with_context(|| format!("cannot link {}", link.display()))?;
        }
        Ok(())
    }

    pub fn remove(&self, name: &str, places: Option<&SkillPlaces>) -> Result<()> {
        let mut own = self.folders.iter().map(|folder| folder.join(name)).filter(|entry| self.is_own(entry));
        own.try_for_each(|entry| remove_link(&entry))?;
        places.iter().flat_map(|places| &places.roots).try_for_each(|root| self.remove_in(Path::new(root), name))
    }

    pub fn remove_in(&self, root: &Path, name: &str) -> Result<()> {
        for folder in registry::project_skill_folders(true)? {
            let link = root.join(folder).join(name);
            if self.is_own(&link) {
                remove_link(&link)?;
                unlisted::set(root, &link, false)?;
                // This fails, as it should, at a folder that holds anything else.
                link.ancestors().skip(1).take_while(|folder| *folder != root).try_for_each(fs::remove_dir).ok();
            }
        }
        Ok(())
    }
}

/// Given a link, this removes the link and not what it leads to.
fn remove_link(entry: &Path) -> Result<()> {
    fs::remove_dir_all(entry).with_context(|| format!("cannot remove {}", entry.display()))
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
