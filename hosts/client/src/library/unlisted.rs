//! Keeps pawl's links out of `git status`, by lines in the repository's `info/exclude`, which is never committed.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use pawl_machine::project;

pub fn set(root: &Path, link: &Path, is_unlisted: bool) -> Result<()> {
    let Some(repository) = project::of_folder(root).repository else { return Ok(()) };
    let path = Path::new(&repository).join("info").join("exclude");
    let line = format!("/{}\n", link.strip_prefix(root)?.to_string_lossy().replace('\\', "/"));
    // As bytes, since the user's own patterns may be in any encoding.
    let old = fs::read(&path).unwrap_or_default();
    let is_own = |own: &&[u8]| own.trim_ascii() == line.trim().as_bytes();
    let mut new = old.split_inclusive(|&byte| byte == b'\n').filter(|own| !is_own(own)).collect::<Vec<_>>().concat();
    if is_unlisted {
        new.extend(new.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
        new.extend(line.as_bytes());
    }
    if new == old {
        return Ok(());
    }
    let written = fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(&path, new));
    written.with_context(|| format!("cannot write {}", path.display()))
}
