//! Deletes pawl's data. `PAWL_HOME` may name a folder that holds other things too, so only what pawl makes is deleted.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use pawl_client::jobs::worker;
use pawl_harness::setup::Change;
use pawl_machine::environment::user_home;
use pawl_machine::files::{entries, sweep};
use pawl_machine::home::{HOME_MARK, Home};

const FOLDERS: &[&str] = &["backups", "cache", "cases", "library", "pending", "plugin"];

const FILES: &[&str] = &["backend.json", "errors.jsonl", "errors.jsonl.1", "member", "store.sqlite", "worker.lock"];

/// How the names of the store's logs, and of stores that were set aside, begin.
const STORE_FILES: &[&str] = &["store.sqlite-", "store.sqlite.corrupt-"];

fn is_pawls(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    FOLDERS.contains(&name.as_ref())
        || FILES.contains(&name.as_ref())
        || STORE_FILES.iter().any(|start| name.starts_with(start))
}

fn data(home: &Home) -> Vec<PathBuf> {
    let mut paths = entries(&home.folder);
    paths.retain(|path| is_pawls(path));
    let elsewhere = [home.cache.clone(), home.program().with_file_name(HOME_MARK), home.program()];
    let elsewhere: Vec<_> = elsewhere.into_iter().filter(|path| path.exists() && !paths.contains(path)).collect();
    [paths, elsewhere].concat()
}

pub fn plan(home: &Home) -> Result<Option<Change>> {
    if data(home).is_empty() {
        return Ok(None);
    }
    let (folder, user_home) = (dunce::canonicalize(&home.folder), dunce::canonicalize(user_home()?));
    let holds_user_home = folder.is_ok_and(|folder| user_home.is_ok_and(|user_home| user_home.starts_with(folder)));
    ensure!(
        !holds_user_home,
        "{} is not a folder of pawl's own; delete pawl's files there by hand",
        home.folder.display()
    );

    let names: Vec<_> = data(home).iter().map(|path| format!("\n      {}", path.display())).collect();
    let home = home.clone();
    Ok(Some(Change::new(format!("delete, for good, all memory, skills and backups:{}", names.concat()), move || {
        // A worker that went on would make a new library.
        let lock =
            worker::lock(&home, Duration::from_secs(30))?.context("the worker is busy with a model call; try again")?;
        for path in data(&home) {
            let deleted = if path.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) };
            // Windows cannot delete a program that is running. The user is told so afterwards.
            if cfg!(windows) && path == home.program() {
                continue;
            }
            deleted.with_context(|| format!("cannot delete {}", path.display()))?;
        }
        // Windows keeps a deleted file's name for as long as the file is open.
        drop(lock);
        sweep(&home.program().with_file_name(""));
        // These fail, as they should, if anything else is in them.
        fs::remove_dir(home.program().with_file_name("")).ok();
        fs::remove_dir(&home.folder).ok();
        Ok(())
    })))
}
