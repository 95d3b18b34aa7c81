//! Finds what the component needs to identify a project, as `docs/internals/hosting.md` says. It reads git's files
//! itself, since starting git would cost a hook more than all its other work.

use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use pawl_protocol::Project;

use crate::environment::variable;

/// An absolute path is a working folder, as is `.` or no argument. Anything else is a literal name.
pub fn from_argument(argument: Option<&str>) -> Result<Project> {
    match argument {
        None | Some(".") => Ok(of_folder(&std::env::current_dir().context("the working folder is unknown")?)),
        Some(argument) => Ok(of_workspace(argument)),
    }
}

pub fn of_workspace(workspace: &str) -> Project {
    let path = Path::new(workspace);
    let is_of_windows = workspace.starts_with(r"\\")
        || matches!(workspace.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic());
    match (path.has_root(), is_of_windows) {
        (true, _) => of_folder(path),
        // From another machine's log, so there is no repository to look for.
        (false, true) => {
            Project { name: variable("PAWL_PROJECT"), folder: Some(workspace.to_owned()), ..Project::default() }
        }
        (false, false) => Project::named(workspace),
    }
}

pub fn of_folder(folder: &Path) -> Project {
    let folder = resolved(folder);
    let root = folder.ancestors().find(|ancestor| ancestor.join(".git").exists());
    let repository = root.map(common_directory);
    let config = repository
        .as_ref()
        .and_then(|repository| fs::read_to_string(repository.join("config")).ok())
        .unwrap_or_default();
    let text = |path: &Path| path.to_string_lossy().into_owned();
    Project {
        name: variable("PAWL_PROJECT").or_else(|| config_value(&config, "pawl]", "project")),
        folder: Some(text(root.unwrap_or(&folder))),
        repository: repository.as_deref().map(text),
        remote: config_value(&config, "remote \"origin\"]", "url")
            .or_else(|| config_value(&config, "remote \"", "url")),
    }
}

/// The project of a log. Its folder may be gone or hold another repository by now, so the log's own remote counts,
/// unless the folder's has the same name: then the repository has only moved.
pub fn of_log(folder: &str, remote: Option<&str>) -> Project {
    let found = of_workspace(folder);
    let name = |url: &str| {
        url.trim_end_matches('/').rsplit(['/', ':']).next().map(|name| name.to_lowercase().replace(".git", ""))
    };
    let Some(remote) = remote.filter(|&remote| found.remote.as_deref().and_then(name) != name(remote)) else {
        return found;
    };
    let is_own_repository = found.remote.is_none() && found.repository.is_some() && Path::new(folder).exists();
    match is_own_repository {
        true => Project { remote: Some(remote.to_owned()), ..found },
        false => {
            Project { folder: Some(folder.to_owned()), repository: None, remote: Some(remote.to_owned()), ..found }
        }
    }
}

/// Those of a project's files that are known to be gone. A root that shows nothing, such as a volume that is not
/// mounted, tells nothing. Nor does a submodule that is not checked out.
pub fn gone_files(root: &Path, files: &[String]) -> Vec<String> {
    let mut gone: Vec<String> = files.iter().filter(|file| is_gone(root, Path::new(file))).cloned().collect();
    if gone.is_empty() || !has_visible_entry(root) {
        return Vec::new();
    }
    for submodule in submodules(root).iter().filter(|submodule| !has_visible_entry(&root.join(submodule))) {
        gone.retain(|file| !Path::new(file).starts_with(submodule));
    }
    gone
}

fn submodules(root: &Path) -> Vec<String> {
    let config = fs::read_to_string(root.join(".gitmodules")).unwrap_or_default();
    let paths =
        config.split(['\n', '\r']).filter_map(|line| line.split_once('=')).filter(|(name, _)| name.trim() == "path");
    paths.map(|(_, path)| path.trim().trim_matches('"').to_owned()).collect()
}

fn is_gone(root: &Path, file: &Path) -> bool {
    let is_inside = file.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    let is_missing = |error: std::io::Error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
    is_inside && root.join(file).metadata().is_err_and(is_missing)
}

fn has_visible_entry(folder: &Path) -> bool {
    let Ok(entries) = fs::read_dir(folder) else { return false };
    entries.flatten().any(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
}

fn resolved(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

fn common_directory(root: &Path) -> PathBuf {
    let follow = |file: PathBuf, base: &Path| {
        fs::read_to_string(file).ok().map(|text| base.join(text.trim_start_matches("gitdir:").trim()))
    };
    let git = follow(root.join(".git"), root).unwrap_or_else(|| root.join(".git"));
    resolved(&follow(git.join("commondir"), &git).unwrap_or(git))
}

/// The first value of `key` in a section whose header starts with `section`.
fn config_value(config: &str, section: &str, key: &str) -> Option<String> {
    let mut is_inside = false;
    config.trim_start_matches('\u{feff}').lines().map(str::trim).find_map(|line| {
        if let Some(header) = line.strip_prefix('[') {
            is_inside = header.to_lowercase().starts_with(section);
        }
        let (_, value) = line.split_once('=').filter(|(name, _)| is_inside && name.trim().eq_ignore_ascii_case(key))?;
        Some(value.trim().trim_matches('"').to_owned())
    })
}
