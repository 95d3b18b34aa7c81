//! pawl's plugin in DSH. Each profile has packages of its own, and only `dsh plugin` may change them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use pawl_machine::backups::Backups;
use pawl_machine::files::{entries, write_atomically};
use pawl_machine::home::Home;
use pawl_machine::json::items;
use serde_json::Value;

use super::Dsh;
use crate::Harness;
use crate::setup::findings::{Findings, Status};
use crate::setup::package::{self, NAME, Package};
use crate::setup::{Change, Installer};

/// DSH makes these on first use, which may come after pawl is installed.
const SHIPPED_PROFILES: [&str; 2] = ["headless", "web"];

const KEPT_BACKUPS: usize = 2;

pub struct Profile {
    pub name: String,
    folder: PathBuf,
    pub manifest: Value,
}

/// The user's profiles, and the shipped ones whether or not they exist yet.
pub fn profiles() -> Result<Vec<Profile>> {
    let root = Dsh.folder()?.join("profiles");
    let existing = entries(&root).into_iter().filter(|folder| folder.join("package.json").exists());
    let mut names: BTreeSet<String> =
        existing.filter_map(|folder| Some(folder.file_name()?.to_str()?.to_owned())).collect();
    names.extend(SHIPPED_PROFILES.map(str::to_owned));
    let profile =
        |name: String| Profile { manifest: package::manifest(&root.join(&name)), folder: root.join(&name), name };
    Ok(names.into_iter().map(profile).collect())
}

impl Profile {
    pub fn lists_pawl(&self) -> bool {
        self.manifest["dependencies"][NAME].is_string()
    }

    /// The tarball that pawl was installed from.
    pub fn tarball(&self) -> Option<PathBuf> {
        Some(self.folder.join(self.manifest["dependencies"][NAME].as_str()?.strip_prefix("file:")?))
    }

    /// The version that DSH will load, if it will load one.
    pub fn mounted_version(&self) -> Option<String> {
        let is_bundled = items(&self.manifest["dsh"]["profile"]["bundles"]).iter().any(|bundle| bundle == NAME);
        let manifest = package::manifest(&self.folder.join("node_modules").join(NAME));
        manifest["version"].as_str().filter(|_| is_bundled).map(str::to_owned)
    }

    /// `dsh plugin` with these arguments, after a backup of the profile's manifest.
    fn plugin_command(&self, home: &Home, arguments: &[&str]) -> Result<Change> {
        let arguments = [&["plugin", "--profile", self.name.as_str()][..], arguments].concat();
        let line = format!("dsh {}", arguments.join(" "));
        let missing = |program: &str| format!("`{program}` is not on PATH, and is needed for `{line}`");
        let mut command = Command::new(which::which("dsh").ok().with_context(|| missing("dsh"))?);
        which::which("pnpm").ok().with_context(|| missing("pnpm"))?;
        command.args(&arguments).stdin(Stdio::null());
        let manifest = self.folder.join("package.json");
        let backups = Backups::new(home, &format!("dsh-{}-package.json", self.name), KEPT_BACKUPS);
        Ok(Change::new(format!("run `{line}`"), move || {
            if let Ok(before) = fs::read(manifest) {
                backups.add(|copy| write_atomically(copy, &before))?;
            }
            let output = command.output().with_context(|| format!("cannot run `{line}`"))?;
            let printed = [output.stdout, output.stderr].concat();
            ensure!(output.status.success(), "`{line}` failed:\n{}", String::from_utf8_lossy(&printed).trim());
            Ok(())
        }))
    }
}

pub fn install(home: &Home, package: Package) -> Result<Vec<Change>> {
    let tarball = package.tarball(home);
    let mut changes = Vec::from_iter(package.write(home));
    for profile in profiles()? {
        match profile.tarball() {
            Some(present) if present == tarball && profile.mounted_version().is_some() => continue,
            // pnpm adds nothing while a tarball that the profile names is missing, and does not mend one that it has.
            Some(present) if present == tarball || !present.exists() => {
                changes.push(profile.plugin_command(home, &["remove", NAME])?);
            }
            _ => {}
        }
        changes.push(profile.plugin_command(home, &["add", "--prefer-offline", &tarball.to_string_lossy()])?);
    }
    Ok(changes)
}

pub fn uninstall(home: &Home) -> Result<Vec<Change>> {
    let profiles = profiles()?.into_iter().filter(Profile::lists_pawl);
    profiles.map(|profile| profile.plugin_command(home, &["remove", NAME])).collect()
}

/// Deletes the tarballs of earlier versions, once no profile names them.
pub fn drop_unused_tarballs(home: &Home) -> Result<()> {
    let used: Vec<_> = profiles()?.iter().filter_map(Profile::tarball).collect();
    let is_used = |file: &Path| used.iter().any(|tarball| tarball.file_name() == file.file_name());
    let is_unused = |file: &PathBuf| file.extension().is_some_and(|ending| ending == "tgz") && !is_used(file);
    Ok(entries(&package::folder(home)).into_iter().filter(is_unused).try_for_each(fs::remove_file)?)
}

pub fn examine(installer: &Installer, findings: &mut Findings) -> Result<bool> {
    let profiles = profiles()?;
    if !profiles.iter().any(Profile::lists_pawl) {
        return Ok(false);
    }
    for profile in profiles {
        let place = format!("the profile {}", profile.name);
        let is_stale =
            installer.package.is_some_and(|package| profile.tarball() != Some(package.tarball(installer.home)));
        if profile.lists_pawl() {
            package::report(Dsh.name(), &place, profile.mounted_version(), is_stale, findings);
        } else {
            findings.needs_install(Dsh.name(), Status::Warning, &format!("pawl is not installed in {place}"));
        }
    }
    Ok(true)
}

pub fn extensions() -> Result<Vec<String>> {
    let profiles = profiles()?;
    let dependencies = profiles.iter().filter_map(|profile| profile.manifest["dependencies"].as_object());
    Ok(dependencies.flat_map(|dependencies| dependencies.keys().cloned()).collect())
}
