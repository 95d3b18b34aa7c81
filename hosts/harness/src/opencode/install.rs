//! pawl's plugin in opencode: one file in its `plugins` folder, which loads the unpacked package.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use pawl_machine::files::{entries, read_text};
use pawl_machine::home::Home;
use serde_json::json;

use super::Opencode;
use crate::Harness;
use crate::setup::findings::Findings;
use crate::setup::own_file::{self, SIGNATURE};
use crate::setup::package::{self, Package};
use crate::setup::{Change, Installer};

fn loader() -> Result<PathBuf> {
    Ok(Opencode.folder()?.join("plugins").join("pawl.js"))
}

fn export_line(home: &Home) -> String {
    let entry = package::unpacked(home).join("lib").join("opencode").join("index.js");
    // An import takes a drive letter for a URL's scheme.
    let url = url::Url::from_file_path(&entry).ok().filter(|_| cfg!(windows));
    format!(
        "export {{ default }} from {};",
        json!(url.map_or_else(|| entry.to_string_lossy().into_owned(), String::from))
    )
}

pub fn install(home: &Home, package: Package) -> Result<Vec<Change>> {
    let (path, line) = (loader()?, export_line(home));
    let may_be_written = read_text(&path)?.is_none_or(|text| text.contains(SIGNATURE) || text.contains(&line));
    ensure!(may_be_written, "{} is not pawl's, and was left as it is; rename it", path.display());
    let changes =
        [package.unpack(home), own_file::write(path, format!("// {SIGNATURE}\n{line}\n"), "the plugin's loader")?];
    Ok(changes.into_iter().flatten().collect())
}

pub fn uninstall() -> Result<Vec<Change>> {
    Ok(Vec::from_iter(own_file::delete(loader()?)?))
}

pub fn examine(installer: &Installer, findings: &mut Findings) -> Result<bool> {
    let (home, path) = (installer.home, loader()?);
    let text = read_text(&path)?.unwrap_or_default();
    let loads_this_home = text.contains(&export_line(home));
    if !loads_this_home && !text.contains(SIGNATURE) {
        return Ok(false);
    }
    let is_stale = !loads_this_home || installer.package.is_some_and(|package| !package.is_unpacked(home));
    let version = package::manifest(&package::unpacked(home))["version"].as_str().map(str::to_owned);
    package::report(Opencode.name(), &path.to_string_lossy(), version, is_stale, findings);
    Ok(true)
}

pub fn extensions() -> Result<Vec<String>> {
    let files = entries(&Opencode.folder()?.join("plugins"));
    Ok(files.iter().filter_map(|file| Some(file.file_name()?.to_str()?.to_owned())).collect())
}
