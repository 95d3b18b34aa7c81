//! The ordered key-value store that the component imports, with transactions around it.

mod memory;
mod sqlite;

use std::time::Duration;

pub use memory::MemoryStore;
pub use sqlite::SqliteStore;

/// A key and its value.
pub type Entry = (String, Vec<u8>);

/// A key and its new value, or none to delete it.
pub type Change = (String, Option<Vec<u8>>);

/// The result of a store's method.
pub type StoreResult<T> = Result<T, StoreError>;

/// What a transaction may do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// See one snapshot, and take no write lock.
    Read,
    /// Read and write, as if no other writer ran meanwhile.
    Write,
}

/// Why a store could not answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// Another writer is in the way.
    #[error("the store is locked by another process")]
    Busy,
    /// The file is not a database, or is damaged.
    #[error("{0}; run `pawl doctor --repair`")]
    Corrupt(String),
    /// Anything else.
    #[error("{0}")]
    Failed(String),
}

/// The WIT's `store`. Keys sort by their bytes. The reads and `write` are called only between `begin` and
/// `commit` or `rollback`.
pub trait Store: Send {
    /// Opens a transaction.
    fn begin(&mut self, access: Access) -> StoreResult<()>;

    /// Makes its writes last.
    fn commit(&mut self) -> StoreResult<()>;

    /// Takes its writes back. It is also called after a `commit` that failed.
    fn rollback(&mut self);

    /// One answer for each key, in order.
    fn get_many(&mut self, keys: &[String]) -> StoreResult<Vec<Option<Vec<u8>>>>;

    /// The first `limit` entries whose key starts with `prefix` and is greater than `after`.
    fn scan(&mut self, prefix: &str, after: Option<&str>, limit: u32) -> StoreResult<Vec<Entry>>;

    /// Applies changes in order.
    fn write(&mut self, changes: &[Change]) -> StoreResult<()>;

    /// Destroys any copy of deleted values in logs or free space. It is called outside a transaction.
    fn purge(&mut self) -> StoreResult<()> {
        Ok(())
    }

    /// Changes how long a writer waits for the write lock. Other waits stay as they are.
    fn set_lock_wait(&mut self, _wait: Duration) {}

    /// How long to pause before running a call again that met [`StoreError::Busy`], after so many earlier
    /// tries. A store that has already waited in `begin` gives up.
    fn retry_after(&mut self, _conflicts: u32) -> Option<Duration> {
        None
    }
}

/// Every entry of a store.
pub fn dump(store: &mut dyn Store) -> StoreResult<Vec<Entry>> {
    store.begin(Access::Read)?;
    let entries = store.scan("", None, u32::MAX);
    store.rollback();
    entries
}

/// The least key that is greater than every key with this prefix, for stores that scan by range.
pub fn prefix_end(prefix: &str) -> Vec<u8> {
    // No UTF-8 text holds this byte.
    [prefix.as_bytes(), &[0xff]].concat()
}
