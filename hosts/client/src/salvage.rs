//! Replaces a corrupt SQLite file with what can still be read of it. The file itself is only copied and renamed.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use pawl_host::store::{Access, Change, SqliteStore, Store};
use rusqlite::Connection;

/// The endings of a store's three files. The logs come first: left behind, they would be applied to the new store.
pub const ENDINGS: [&str; 3] = ["-wal", "-shm", ""];

/// SQLite's default, which no host changes.
const PAGE_BYTES: usize = 4096;

/// Where the file's header gives its number of pages. Zero means that the file's length decides.
const PAGE_COUNT: std::ops::Range<usize> = 28..32;

/// Reads that may fail in a row. Each skips further than the last, so together they pass some 20 million rows.
const MOST_MISSES: i64 = 100_000;

const BATCH: usize = 1000;

pub struct Salvaged {
    pub entries: usize,
    pub set_aside: PathBuf,
}

pub fn with_ending(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

/// A link to the store stays, and the file that it leads to is replaced.
pub fn replace(path: &Path) -> Result<Salvaged> {
    let path = &pawl_machine::files::followed(path);
    let scratch = tempfile::tempdir_in(path.parent().context("the store has no folder")?)?;
    let (copy, new) = (scratch.path().join("copy"), scratch.path().join("new"));
    for ending in ["", "-wal"].into_iter().filter(|ending| with_ending(path, ending).exists()) {
        io::copy(&mut File::open(with_ending(path, ending))?, &mut File::create(with_ending(&copy, ending))?)?;
    }

    drop(SqliteStore::open(&new, Duration::ZERO)?);
    let mut first_page = [0; PAGE_BYTES];
    File::open(&new)?.read_exact(&mut first_page)?;
    first_page[PAGE_COUNT].fill(0);

    let mut store = SqliteStore::open(&new, Duration::ZERO)?;
    store.begin(Access::Write)?;
    let mut entries = copy_rows(&copy, &mut store)?;
    if entries == 0 {
        // Every store has the same schema, so an empty one's first page can stand in for a destroyed one.
        File::options().write(true).open(&copy)?.write_all(&first_page)?;
        entries = copy_rows(&copy, &mut store)?;
    }
    store.commit()?;
    store.purge()?;
    drop(store);

    let set_aside = with_ending(path, &format!(".corrupt-{}", pawl_machine::words::file_time()));
    ensure!(!set_aside.exists(), "{} is in the way", set_aside.display());
    for ending in ENDINGS.into_iter().filter(|ending| with_ending(path, ending).exists()) {
        fs::rename(with_ending(path, ending), with_ending(&set_aside, ending))?;
    }
    fs::rename(&new, path)?;
    Ok(Salvaged { entries, set_aside })
}

/// Walks the table by row id, which needs no index, and steps over what cannot be read.
fn copy_rows(damaged: &Path, store: &mut SqliteStore) -> Result<usize> {
    let connection = Connection::open(damaged)?;
    // With this on, SQLite reads a file that is shorter than its header says.
    connection.execute_batch("PRAGMA writable_schema = ON").ok();
    let Ok(mut select) = connection.prepare("SELECT rowid, key, value FROM kv WHERE rowid > ?1 ORDER BY rowid") else {
        return Ok(0);
    };
    let (mut after, mut misses, mut copied) = (0_i64, 0, 0);
    while misses < MOST_MISSES {
        let start = after;
        let mut batch: Vec<Change> = Vec::new();
        let reached_end = select.query([after]).and_then(|mut rows| {
            while batch.len() < BATCH {
                let Some(row) = rows.next()? else { return Ok(true) };
                let id: i64 = row.get(0)?;
                if id <= after {
                    break;
                }
                after = id;
                if let (Ok(key), Ok(value)) = (row.get(1), row.get(2)) {
                    batch.push((key, Some(value)));
                }
            }
            Ok(false)
        });
        store.write(&batch)?;
        copied += batch.len();
        if reached_end.unwrap_or(false) {
            break;
        }
        misses = if after == start { misses + 1 } else { 0 };
        if misses > 0 {
            after = after.saturating_add(1 + misses / 256);
        }
    }
    Ok(copied)
}
