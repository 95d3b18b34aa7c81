//! Claude Code's own memory: Markdown files in `projects/NAME/memory/`, where NAME is the project's path with a dash
//! for every other character than a letter or a digit.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use pawl_machine::files::entries;

use crate::logs::json::Lines;

/// A log names its working folder on its first line that is a message.
const LINES_READ: usize = 20;

pub struct Memory {
    pub files: Vec<PathBuf>,
    /// The working folder that it is about, if that can be told.
    pub project: Option<PathBuf>,
}

fn has_ending(path: &Path, ending: &str) -> bool {
    path.is_file() && path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
}

fn dashed(path: &Path) -> String {
    path.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}

fn folder_in_log(log: &Path) -> Option<PathBuf> {
    let mut lines = Lines::new(log, BufReader::new(File::open(log).ok()?));
    (0..LINES_READ).map_while(|_| lines.read().ok()?).find_map(|(_, line)| line["cwd"].as_str().map(PathBuf::from))
}

/// The folder below `above` that has this name. Logs are deleted after a month, and memory is not.
fn folder_named(above: &Path, name: &str) -> Option<PathBuf> {
    entries(above).into_iter().find_map(|folder| match name.strip_prefix(&dashed(&folder))? {
        "" => Some(folder),
        rest => rest.starts_with('-').then(|| folder_named(&folder, name))?,
    })
}

/// The memory in a folder, if it is one.
pub fn at(folder: &Path) -> Option<Memory> {
    let folder = std::path::absolute(folder).ok()?;
    let files: Vec<PathBuf> = entries(&folder).into_iter().filter(|path| has_ending(path, "md")).collect();
    let is_index = |file: &PathBuf| file.file_name().is_some_and(|name| name.eq_ignore_ascii_case("MEMORY.md"));
    let beside = folder.parent()?;
    let is_in_place = folder.ends_with("memory") && beside.parent().is_some_and(|above| above.ends_with("projects"));
    if files.is_empty() || !(is_in_place || files.iter().any(is_index)) {
        return None;
    }
    let logged = || entries(beside).iter().filter(|path| has_ending(path, "jsonl")).find_map(|log| folder_in_log(log));
    let named = || folder_named(beside.ancestors().last()?, beside.file_name()?.to_str()?);
    Some(Memory { files, project: is_in_place.then(|| named().or_else(logged)).flatten() })
}

/// The memories in a folder, which may be one, a project's, `projects`, or Claude Code's own.
pub fn within(folder: &Path) -> Vec<Memory> {
    let projects = if folder.ends_with("projects") { folder.to_owned() } else { folder.join("projects") };
    let holders = [folder.to_owned()].into_iter().chain(entries(&projects));
    at(folder).into_iter().chain(holders.filter_map(|holder| at(&holder.join("memory")))).collect()
}
