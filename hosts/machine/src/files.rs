//! Reading and writing files that are the user's alone.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use crate::environment::random_name;
pub use crate::platform::{create_private_folder, private_file};

const MOST_LINKS: usize = 40;
const BYTE_ORDER_MARK: &str = "\u{feff}";
/// How the names of pawl's temporary files begin, so that those of a process that was killed can be found.
const TEMPORARY: &str = ".pawl-tmp";

/// Where links lead, even if nothing is there yet.
pub fn followed(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS).last().unwrap_or_default()
}

/// Removes the temporary files that no process is writing any more.
pub fn sweep(folder: &Path) {
    let is_temporary =
        |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(TEMPORARY));
    for path in entries(folder).into_iter().filter(is_temporary) {
        if let Ok(file) = fs::File::open(&path)
            && file.try_lock().is_ok()
        {
            fs::remove_file(path).ok();
        }
    }
}

/// A private file in a folder, which is made if need be. It is locked for as long as it is open.
pub fn temporary_in(folder: &Path) -> std::io::Result<NamedTempFile> {
    create_private_folder(folder)?;
    sweep(folder);
    loop {
        let file = tempfile::Builder::new().prefix(TEMPORARY).tempfile_in(folder)?;
        // Some network file systems have no locks.
        file.as_file().lock().ok();
        // Another process may have swept it away before it was locked.
        if file.path().try_exists()? {
            return Ok(file);
        }
    }
}

/// Takes a file's name away, and leaves the file to a later [`sweep`]. Windows allows that while a program runs.
pub fn set_aside(path: &Path) -> Result<()> {
    Ok(fs::rename(path, path.with_file_name(format!("{TEMPORARY}{}", random_name()?)))?)
}

/// A text with the byte-order mark and the kind of line end that an earlier one had.
pub fn in_style_of(old: &str, text: &str) -> String {
    let mark = if old.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
    let text = if old.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text.to_owned() };
    format!("{mark}{text}")
}

/// Replaces a text file, which keeps its style.
pub fn rewrite_text(path: &Path, text: &str) -> Result<()> {
    let old = fs::read(path).unwrap_or_default();
    write_atomically(path, in_style_of(&String::from_utf8_lossy(&old), text).as_bytes())
}

/// Replaces a file by way of a temporary one, making its folders. A new file is private; an old one keeps its mode.
/// A link stays, and the file that it leads to is replaced.
pub fn write_atomically(path: &Path, content: &[u8]) -> Result<()> {
    let path = &followed(path);
    let write = || -> std::io::Result<()> {
        let mut file = temporary_in(path.parent().unwrap_or(Path::new(".")))?;
        file.write_all(content)?;
        if let Ok(metadata) = path.metadata() {
            file.as_file().set_permissions(metadata.permissions())?;
        }
        file.as_file().sync_all()?;
        Ok(file.persist(path).map(drop)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// A text file without its byte-order mark, or none if it does not exist.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Ok(text) => Ok(Some(text.trim_start_matches('\u{feff}').to_owned())),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// What a folder holds, sorted. Nothing, if it cannot be read.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

#[test]
fn a_file_that_is_being_written_is_never_swept_away() {
    let folder = tempfile::tempdir().unwrap();
    std::thread::scope(|scope| {
        for writer in 0..8 {
            let (folder, path) = (folder.path(), folder.path().join(writer.to_string()));
            scope.spawn(move || (0..500).for_each(|_| _ = temporary_in(folder).unwrap().persist(&path).unwrap()));
        }
    });
    assert_eq!(entries(folder.path()).len(), 8);
}
