//! Reads a library folder: pawl's own, or that of agent-self-evolution, which has the same layout.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use pawl_machine::files::entries;
use pawl_machine::platform;
use pawl_protocol::console::command::LibrarySync;
use pawl_protocol::library::{File, Folder, MAX_FILE_BYTES, NOTES, SKILL_FILE, SkillState};
use serde_json::{Value, json};
use walkdir::WalkDir;

const CARRIED_BYTES: u64 = 16 << 20;

fn relative(path: &Path, base: &Path) -> String {
    path.strip_prefix(base).unwrap_or(path).iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

fn sorted_entries(folder: &Path) -> Vec<PathBuf> {
    let mut found: Vec<PathBuf> =
        entries(folder).into_iter().filter(|path| !relative(path, folder).starts_with('.')).collect();
    found.sort();
    found
}

pub(super) fn skill_folders(shelf: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    sorted_entries(shelf).into_iter().filter(|folder| folder.join(SKILL_FILE).is_file())
}

/// The files that `library.sync` is given.
pub fn reported(library: &Path) -> Result<LibrarySync> {
    let skills = SkillState::ALL
        .iter()
        .flat_map(|state| skill_folders(&library.join(state.shelf())))
        .map(|folder| folder.join(SKILL_FILE));
    let mut report = LibrarySync::default();
    for path in NOTES.map(|path| library.join(path)).into_iter().chain(skills) {
        let Ok(metadata) = path.metadata() else { continue };
        // The component would take a file that is left out for one that does not exist, and write over it.
        anyhow::ensure!(
            metadata.len() <= MAX_FILE_BYTES as u64,
            "{} is larger than the limit of {MAX_FILE_BYTES} bytes; shorten it",
            path.display()
        );
        // One stray byte in one file must not stop the whole library.
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        match String::from_utf8(bytes).ok().filter(|text| !text.contains('\0')) {
            Some(text) => {
                _ = report.files.insert(relative(&path, library), text.trim_start_matches('\u{feff}').to_owned())
            }
            None => report.unreadable.push(relative(&path, library)),
        }
    }
    Ok(report)
}

fn file(path: &Path, base: &Path) -> Result<File> {
    let read = || {
        anyhow::ensure!(
            path.metadata()?.len() <= CARRIED_BYTES,
            "it is larger than the limit of {CARRIED_BYTES} bytes"
        );
        Ok(fs::read(path)?)
    };
    let bytes = read().with_context(|| path.display().to_string())?;
    let (text, base64) = String::from_utf8(bytes)
        .map_or_else(|binary| (BASE64_STANDARD.encode(binary.as_bytes()), true), |text| (text, false));
    Ok(File { path: relative(path, base), text, base64, executable: platform::is_executable(path) })
}

/// The memory files, logs and whole skills, as items for `import`.
pub fn items(library: &Path) -> Result<Vec<Value>> {
    let logs =
        ["logs/archive", "logs/session-summaries"].into_iter().flat_map(|folder| sorted_entries(&library.join(folder)));
    let mut items = Vec::new();
    for path in NOTES.map(|path| library.join(path)).into_iter().chain(logs).filter(|path| path.is_file()) {
        let mut item = json!(file(&path, library)?);
        item["type"] = "file".into();
        items.push(item);
    }
    for state in [SkillState::Enabled, SkillState::Archived, SkillState::Candidate] {
        let shelf = state.shelf();
        for folder in skill_folders(&library.join(shelf)) {
            let mut files = Vec::new();
            for entry in
                WalkDir::new(&folder).sort_by_file_name().into_iter().filter_entry(|entry| entry.file_name() != ".git")
            {
                files.extend(
                    Some(entry?)
                        .filter(|entry| entry.path().is_file())
                        .map(|entry| file(entry.path(), &folder))
                        .transpose()?,
                );
            }
            let mut item = json!(Folder { state, name: relative(&folder, &library.join(shelf)), files });
            item["type"] = "skill".into();
            items.push(item);
        }
    }
    Ok(items)
}
