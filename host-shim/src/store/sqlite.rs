//! The default store: one SQLite file in WAL mode, laid out as `docs/internals/hosting.md` says.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, params};

use super::{Access, Change, Entry, Store, StoreError, StoreResult, prefix_end};
use crate::platform;

/// SQLite's own back-off sleeps up to 100 ms, and so would miss the short gaps that bulk work leaves.
const POLL: Duration = Duration::from_millis(1);

const SCHEMA: &str =
    "PRAGMA journal_mode = WAL; CREATE TABLE IF NOT EXISTS kv (key TEXT PRIMARY KEY NOT NULL, value BLOB NOT NULL)";
const PRAGMAS: &str = "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 16777216";

/// A store in a file that several processes may share.
pub struct SqliteStore {
    connection: Connection,
    path: PathBuf,
    wait: Duration,
    lock_wait: Duration,
    access: Access,
}

fn describe(path: &Path, error: &rusqlite::Error) -> StoreError {
    let message = format!("{}: {error}", path.display());
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => StoreError::Busy,
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => StoreError::Corrupt(message),
        _ => StoreError::Failed(message),
    }
}

impl SqliteStore {
    /// Opens the file, making it and its folder if need be. A writer waits up to `wait` for the lock.
    pub fn open(path: &Path, wait: Duration) -> StoreResult<Self> {
        if !path.exists() {
            // SQLite gives its log files the mode of the main one.
            let created = path
                .parent()
                .map_or(Ok(()), platform::create_private_folder)
                .and_then(|()| platform::private_file().append(true).create(true).open(path));
            created
                .map_err(|error| StoreError::Failed(format!("{}: cannot create the store: {error}", path.display())))?;
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let store = Self::connect(path, Connection::open_with_flags(path, flags), wait)?;
        store.run(PRAGMAS)?;
        store.run(SCHEMA)?;
        Ok(store)
    }

    /// Opens a file in a folder that cannot be written to, as under a sandbox. Only reads work.
    pub fn open_read_only(path: &Path) -> StoreResult<Self> {
        let log = PathBuf::from(format!("{}-wal", path.display()));
        // Without a log there is no writer, and SQLite must be told not to make the files that it would share with one.
        let query = if log.exists() { "mode=ro" } else { "immutable=1" };
        let escaped = path.to_string_lossy().replace('%', "%25").replace('?', "%3f").replace('#', "%23");
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let store = Self::connect(
            path,
            Connection::open_with_flags(format!("file:{escaped}?{query}"), flags),
            Duration::from_secs(5),
        )?;
        store.run("SELECT 1 FROM kv WHERE 0")?;
        Ok(store)
    }

    fn connect(path: &Path, connection: rusqlite::Result<Connection>, wait: Duration) -> StoreResult<Self> {
        let connection = connection.and_then(|connection| connection.busy_timeout(Duration::ZERO).map(|()| connection));
        Ok(Self {
            connection: connection.map_err(|error| describe(path, &error))?,
            path: path.to_owned(),
            wait,
            lock_wait: wait,
            access: Access::Read,
        })
    }

    fn ask<T>(&self, question: impl Fn(&Connection) -> rusqlite::Result<T>) -> StoreResult<T> {
        self.ask_within(self.wait, question)
    }

    fn ask_within<T>(&self, wait: Duration, question: impl Fn(&Connection) -> rusqlite::Result<T>) -> StoreResult<T> {
        let mut waiting_since = None;
        loop {
            match question(&self.connection).map_err(|error| describe(&self.path, &error)) {
                Err(StoreError::Busy) if waiting_since.get_or_insert_with(Instant::now).elapsed() < wait => {
                    std::thread::sleep(POLL)
                }
                answer => return answer,
            }
        }
    }

    fn run(&self, sql: &str) -> StoreResult<()> {
        self.ask(|connection| connection.execute_batch(sql))
    }

    /// Reads the whole file, and fails with [`StoreError::Corrupt`] if SQLite finds damage.
    pub fn check(&self) -> StoreResult<()> {
        match self
            .ask(|connection| connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0)))?
        {
            answer if answer == "ok" => Ok(()),
            answer => Err(StoreError::Corrupt(format!("{}: {}", self.path.display(), answer.replace('\n', " ")))),
        }
    }

    /// Writes a consistent copy to a new file.
    pub fn back_up(&self, to: &Path) -> StoreResult<()> {
        platform::private_file()
            .write(true)
            .create_new(true)
            .open(to)
            .map_err(|error| StoreError::Failed(format!("{}: {error}", to.display())))?;
        self.ask(|connection| connection.execute("VACUUM INTO ?1", [to.to_string_lossy()]).map(drop))
    }
}

impl Store for SqliteStore {
    fn begin(&mut self, access: Access) -> StoreResult<()> {
        self.access = access;
        match access {
            Access::Read => self.run("BEGIN"),
            Access::Write => self.ask_within(self.lock_wait, |connection| connection.execute_batch("BEGIN IMMEDIATE")),
        }
    }

    fn set_lock_wait(&mut self, wait: Duration) {
        self.lock_wait = wait;
    }

    fn commit(&mut self) -> StoreResult<()> {
        self.run("COMMIT")
    }

    fn rollback(&mut self) {
        // It fails only when SQLite has rolled back already.
        self.connection.execute_batch("ROLLBACK").ok();
    }

    fn get_many(&mut self, keys: &[String]) -> StoreResult<Vec<Option<Vec<u8>>>> {
        self.ask(|connection| {
            let mut select = connection.prepare_cached("SELECT value FROM kv WHERE key = ?1")?;
            keys.iter().map(|key| select.query_row([key], |row| row.get(0)).optional()).collect()
        })
    }

    fn scan(&mut self, prefix: &str, after: Option<&str>, limit: u32) -> StoreResult<Vec<Entry>> {
        let start = after.map_or(prefix, |after| after.max(prefix));
        self.ask(|connection| {
            let mut select = connection.prepare_cached("SELECT key, value FROM kv WHERE key >= ?1 AND key IS NOT ?2 AND key < CAST(?3 AS TEXT) ORDER BY key LIMIT ?4")?;
            select.query_map(params![start, after, prefix_end(prefix), limit], |row| Ok((row.get(0)?, row.get(1)?)))?.collect()
        })
    }

    fn write(&mut self, changes: &[Change]) -> StoreResult<()> {
        if self.access == Access::Read {
            return Err(StoreError::Failed("this transaction only reads".to_owned()));
        }
        self.ask(|connection| {
            let mut put = connection.prepare_cached(
                "INSERT INTO kv VALUES (?1, ?2) ON CONFLICT (key) DO UPDATE SET value = excluded.value",
            )?;
            let mut delete = connection.prepare_cached("DELETE FROM kv WHERE key = ?1")?;
            changes.iter().try_for_each(|(key, value)| {
                if let Some(value) = value { put.execute(params![key, value]) } else { delete.execute([key]) }.map(drop)
            })
        })
    }

    fn purge(&mut self) -> StoreResult<()> {
        // A reader in the way shows in the answer, not as an error.
        self.ask(|connection| match connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))? {
            true => Err(rusqlite::Error::SqliteFailure(rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_BUSY), None)),
            false => Ok(()),
        })
    }
}
