//! pawl's extension in pi: an entry in `packages`, as `pi install FOLDER` would add it.

use std::path::PathBuf;

use anyhow::{Context, Result};
use jsonc_parser::cst::CstObject;
use pawl_machine::environment::user_home;
use pawl_machine::files::entries;
use pawl_machine::home::Home;
use pawl_machine::json::items;
use serde_json::Value;

use super::Pi;
use crate::Harness;
use crate::setup::findings::Findings;
use crate::setup::package::{self, Package};
use crate::setup::settings::{Entries, remove_if_empty, value_of};
use crate::setup::{Change, Installer};

/// An entry is a source, or an object with one.
fn source_of(entry: &Value) -> Option<&str> {
    entry.as_str().or(entry["source"].as_str())
}

/// The folder of an entry that is pawl's extension, wherever it was unpacked and whether or not it is still there.
fn extension_in(home: &Home, entry: &Value) -> Option<PathBuf> {
    let source = source_of(entry)?;
    let folder = match source.strip_prefix("~/") {
        Some(rest) => user_home().ok()?.join(rest),
        None => Pi.folder().ok()?.join(source),
    };
    (folder == package::unpacked(home) || package::manifest(&folder)["name"] == package::NAME).then_some(folder)
}

fn installed(home: &Home) -> Result<Option<PathBuf>> {
    Ok(items(&Pi.settings()?.value["packages"]).iter().find_map(|entry| extension_in(home, entry)))
}

struct Extension<'a>(&'a Home);

impl Entries for Extension<'_> {
    fn describe(&self) -> String {
        format!("the package {}, in place of any other copy of it", package::unpacked(self.0).display())
    }

    fn add(&self, settings: &CstObject) -> Result<()> {
        let packages = settings.array_value_or_create("packages").context("its `packages` is not a list")?;
        let wanted = package::unpacked(self.0);
        let mut is_present = false;
        for entry in packages.elements() {
            match extension_in(self.0, &value_of(&entry)) {
                Some(folder) if folder == wanted => is_present = true,
                // pi would load both.
                Some(_) => entry.remove(),
                None => {}
            }
        }
        if !is_present {
            packages.append(wanted.to_string_lossy().into_owned().into());
        }
        Ok(())
    }

    fn remove(&self, settings: &CstObject) {
        for entry in settings.array_value("packages").map(|packages| packages.elements()).unwrap_or_default() {
            if extension_in(self.0, &value_of(&entry)).is_some() {
                entry.remove();
                remove_if_empty(settings, "packages");
            }
        }
    }
}

pub fn install(home: &Home, package: Package) -> Result<Vec<Change>> {
    let changes = [package.unpack(home), Pi.settings()?.adding(home, &Extension(home))?];
    Ok(changes.into_iter().flatten().collect())
}

pub fn uninstall(home: &Home) -> Result<Vec<Change>> {
    Ok(Vec::from_iter(Pi.settings()?.removing(home, &Extension(home))?))
}

pub fn examine(installer: &Installer, findings: &mut Findings) -> Result<bool> {
    let home = installer.home;
    let Some(folder) = installed(home)? else { return Ok(false) };
    let is_this_build = |package: Package| folder == package::unpacked(home) && package.is_unpacked(home);
    let is_stale = installer.package.is_some_and(|package| !is_this_build(package));
    let version = package::manifest(&folder)["version"].as_str().map(str::to_owned);
    package::report(Pi.name(), &folder.to_string_lossy(), version, is_stale, findings);
    Ok(true)
}

pub fn extensions() -> Result<Vec<String>> {
    let settings = Pi.settings()?.value;
    let listed = items(&settings["packages"]).iter().chain(items(&settings["extensions"])).filter_map(source_of);
    let files = entries(&Pi.folder()?.join("extensions"));
    let files = files.iter().filter_map(|file| file.file_name()?.to_str());
    Ok(listed.chain(files).map(str::to_owned).collect())
}
