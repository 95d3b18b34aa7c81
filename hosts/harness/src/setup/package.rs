//! The npm package that this command carries for the harnesses that load plugins, kept in the home's `plugin` folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flate2::read::GzDecoder;
use pawl_machine::files::{create_private_folder, read_text, write_atomically};
use pawl_machine::home::Home;
use serde_json::Value;

use super::Change;
use super::findings::{Findings, Status};

pub const NAME: &str = "pawl";

/// In the unpacked folder: the name of the tarball that it came from.
const ORIGIN: &str = ".tarball";

pub fn folder(home: &Home) -> PathBuf {
    home.folder.join("plugin")
}

pub fn unpacked(home: &Home) -> PathBuf {
    folder(home).join("package")
}

/// The `package.json` of a folder, or null.
pub fn manifest(folder: &Path) -> Value {
    let text = read_text(&folder.join("package.json")).ok().flatten();
    text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}

#[derive(Clone, Copy)]
pub struct Package(pub &'static [u8]);

impl Package {
    /// It changes with the content, or pnpm would take an upgrade for what it already has.
    fn file_name(self) -> String {
        let mut checksum = flate2::Crc::new();
        checksum.update(self.0);
        format!("{NAME}-{:08x}.tgz", checksum.sum())
    }

    pub fn tarball(self, home: &Home) -> PathBuf {
        folder(home).join(self.file_name())
    }

    pub fn write(self, home: &Home) -> Option<Change> {
        let path = self.tarball(home);
        let summary = format!("write the plugin to {}", path.display());
        (!path.exists()).then(|| Change::new(summary, move || write_atomically(&path, self.0)))
    }

    pub fn is_unpacked(self, home: &Home) -> bool {
        let is_this_build =
            fs::read_to_string(unpacked(home).join(ORIGIN)).is_ok_and(|origin| origin == self.file_name());
        is_this_build && manifest(&unpacked(home)).is_object()
    }

    pub fn unpack(self, home: &Home) -> Option<Change> {
        let (folder, target) = (folder(home), unpacked(home));
        let summary = format!("unpack the extension into {}", target.display());
        let unpack = move || -> Result<()> {
            create_private_folder(&folder)?;
            let scratch = tempfile::tempdir_in(&folder)?;
            tar::Archive::new(GzDecoder::new(self.0)).unpack(scratch.path())?;
            let fresh = scratch.path().join("package");
            fs::write(fresh.join(ORIGIN), self.file_name())?;
            if target.exists() {
                fs::rename(&target, scratch.path().join("replaced"))?;
            }
            Ok(fs::rename(fresh, &target)?)
        };
        (!self.is_unpacked(home)).then(|| Change::new(summary, move || unpack().context("cannot unpack the extension")))
    }
}

/// Reports on the copy of the package that a harness lists. It has a version if it will load.
pub fn report(harness: &str, place: &str, version: Option<String>, is_stale: bool, findings: &mut Findings) {
    match version {
        None => findings.needs_install(
            harness,
            Status::Broken,
            &format!("the plugin in {place} is listed, but will not load"),
        ),
        Some(version) if is_stale => {
            let detail = format!("plugin {version} in {place} is not the one that this command carries");
            findings.needs_install(harness, Status::Warning, &detail);
        }
        Some(version) => findings.ok(harness, &format!("plugin {version} in {place}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_is_the_npm_packages() {
        assert_eq!(manifest(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../node"))["name"], NAME);
    }
}
