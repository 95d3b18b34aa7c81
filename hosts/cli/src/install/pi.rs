//! pawl's extension in pi: an entry in `packages`, as `pi install FOLDER` would add it.

use std::path::PathBuf;

use anyhow::{Context, Result};
use jsonc_parser::cst::CstObject;
use serde_json::Value;

use super::change::Change;
use super::package::{self, Package};
use super::settings::{Entries, Settings, remove_if_empty, value_of};
use crate::home::{Home, user_home};
use crate::output::items;
use crate::transcripts::Harness;

pub fn settings() -> Result<Settings> {
    Settings::read(Harness::Pi, Harness::Pi.folder()?.join("settings.json"))
}

/// An entry is a source, or an object with one.
pub fn source_of(entry: &Value) -> Option<&str> {
    entry.as_str().or(entry["source"].as_str())
}

/// The folder of an entry that is pawl's extension, wherever it was unpacked and whether or not it is still there.
fn extension_in(home: &Home, entry: &Value) -> Option<PathBuf> {
    let source = source_of(entry)?;
    let folder = match source.strip_prefix("~/") {
        Some(rest) => user_home().ok()?.join(rest),
        None => Harness::Pi.folder().ok()?.join(source),
    };
    (folder == package::unpacked(home) || package::manifest(&folder)["name"] == package::NAME).then_some(folder)
}

pub fn installed(home: &Home) -> Result<Option<PathBuf>> {
    Ok(items(&settings()?.value["packages"]).iter().find_map(|entry| extension_in(home, entry)))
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

pub fn install(home: &Home) -> Result<Vec<Change>> {
    let changes = [Package::embedded()?.unpack(home), settings()?.adding(home, &Extension(home))?];
    Ok(changes.into_iter().flatten().collect())
}

pub fn uninstall(home: &Home) -> Result<Vec<Change>> {
    Ok(Vec::from_iter(settings()?.removing(home, &Extension(home))?))
}
