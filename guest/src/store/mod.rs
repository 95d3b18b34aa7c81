//! One call's view of the host's store: typed records, and writes held back until the call succeeds.

mod memory;
pub mod tables;

use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;

use self::tables::{FORMAT_KEY, Table};
use crate::base::error::{Error, Result};
use crate::base::time;

pub use self::memory::MemoryStore;

/// The version of the store's layout. Adding keys or record fields does not change it.
pub const FORMAT: u32 = 1;

/// A key and its value.
pub type Entry = (String, Vec<u8>);

/// The fields of a record that a later release added. Keeping them lets releases share a store.
pub type Unknown = BTreeMap<String, serde_json::Value>;

/// The WIT's `store`.
pub trait Store {
    /// The value of a key.
    fn get(&mut self, key: &str) -> Result<Option<Vec<u8>>>;
    /// One answer for each key.
    fn get_many(&mut self, keys: &[String]) -> Result<Vec<Option<Vec<u8>>>>;
    /// The first entries under a prefix and after a key.
    fn scan(&mut self, prefix: &str, after: Option<&str>, limit: u32) -> Result<Vec<Entry>>;
    /// Puts values, and deletes the keys that have none.
    fn write(&mut self, changes: Vec<(String, Option<Vec<u8>>)>) -> Result<()>;
}

pub struct Tx<'a> {
    pub now: u64,
    store: &'a mut dyn Store,
    pending: BTreeMap<String, Option<Vec<u8>>>,
    /// How many puts and deletes there have been.
    pub writes: usize,
}

/// Runs `work`, and sends its writes to the store in one batch if it succeeds.
pub fn transact<T>(store: &mut dyn Store, now: u64, work: impl FnOnce(&mut Tx) -> Result<T>) -> Result<T> {
    let mut tx = Tx { now: now.min(time::LATEST), store, pending: BTreeMap::new(), writes: 0 };
    let format = tx.get::<u32>(FORMAT_KEY)?;
    if let Some(newer) = format.filter(|&format| format > FORMAT) {
        let message = format!("the store has format {newer} and this pawl reads format {FORMAT}; upgrade pawl");
        return Err(Error::new("newer-format", message));
    }
    let result = work(&mut tx)?;
    if let Some((key, _)) = tx.pending.iter().find(|(key, value)| value.is_some() && Table::of(key).is_none()) {
        return Err(Error::invalid(format!("the key `{key}` belongs to no table")));
    }
    if !tx.pending.is_empty() {
        if format.is_none() {
            tx.put(FORMAT_KEY, &FORMAT);
        }
        tx.store.write(tx.pending.into_iter().collect())?;
    }
    Ok(result)
}

pub fn encode<T: Serialize>(record: &T) -> Vec<u8> {
    rmp_serde::to_vec_named(record).expect("records are plain data")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    rmp_serde::from_slice(bytes).ok()
}

/// What follows the last `/` of a key, which is the id in an index entry.
pub fn last_part(key: &str) -> &str {
    key.rsplit('/').next().unwrap_or(key)
}

impl Tx<'_> {
    pub fn get_bytes(&mut self, key: &str) -> Result<Option<Vec<u8>>> {
        match self.pending.get(key) {
            Some(value) => Ok(value.clone()),
            None => self.store.get(key),
        }
    }

    pub fn has(&mut self, key: &str) -> Result<bool> {
        Ok(self.get_bytes(key)?.is_some())
    }

    pub fn get<T: DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>> {
        let damaged =
            || Error::new("damaged", format!("the record `{key}` cannot be read; run `pawl doctor --repair`"));
        self.get_bytes(key)?.map(|bytes| decode(&bytes).ok_or_else(damaged)).transpose()
    }

    pub fn get_or_default<T: DeserializeOwned + Default>(&mut self, key: &str) -> Result<T> {
        Ok(self.get(key)?.unwrap_or_default())
    }

    pub fn get_many_bytes(&mut self, keys: &[String]) -> Result<Vec<Option<Vec<u8>>>> {
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        let stored = self.store.get_many(keys)?;
        Ok(keys.iter().zip(stored).map(|(key, value)| self.pending.get(key).cloned().unwrap_or(value)).collect())
    }

    /// The records that exist and can be read, so that one damaged record breaks no list.
    pub fn get_many<T: DeserializeOwned>(&mut self, keys: &[String]) -> Result<Vec<T>> {
        Ok(self.get_many_bytes(keys)?.iter().flatten().filter_map(|bytes| decode(bytes)).collect())
    }

    pub fn scan_bytes(&mut self, prefix: &str, after: Option<&str>, limit: usize) -> Result<Vec<Entry>> {
        let changes = self.pending.range(prefix.to_owned()..).take_while(|(key, _)| key.starts_with(prefix));
        let changes: Vec<_> = changes.filter(|(key, _)| after.is_none_or(|after| key.as_str() > after)).collect();
        let deleted = changes.iter().filter(|(_, value)| value.is_none()).count();
        let wanted = u32::try_from(limit.saturating_add(deleted)).unwrap_or(u32::MAX);
        let mut entries: BTreeMap<_, _> = self.store.scan(prefix, after, wanted)?.into_iter().collect();
        for (key, value) in changes {
            match value {
                Some(value) => entries.insert(key.clone(), value.clone()),
                None => entries.remove(key),
            };
        }
        Ok(entries.into_iter().take(limit).collect())
    }

    pub fn scan_keys(&mut self, prefix: &str, after: Option<&str>, limit: usize) -> Result<Vec<String>> {
        Ok(self.scan_bytes(prefix, after, limit)?.into_iter().map(|(key, _)| key).collect())
    }

    /// The readable records of a table whose size is bounded by whoever writes it.
    pub fn all<T: DeserializeOwned>(&mut self, prefix: &str) -> Result<Vec<T>> {
        Ok(self.scan_bytes(prefix, None, usize::MAX)?.iter().filter_map(|(_, bytes)| decode(bytes)).collect())
    }

    pub fn put_bytes(&mut self, key: impl Into<String>, value: Vec<u8>) {
        self.writes += 1;
        self.pending.insert(key.into(), Some(value));
    }

    pub fn put<T: Serialize>(&mut self, key: impl Into<String>, record: &T) {
        self.put_bytes(key, encode(record));
    }

    pub fn put_if_changed<T: Serialize>(&mut self, key: String, record: &T) -> Result<()> {
        let bytes = encode(record);
        if self.get_bytes(&key)?.as_ref() != Some(&bytes) {
            self.put_bytes(key, bytes);
        }
        Ok(())
    }

    pub fn delete(&mut self, key: impl Into<String>) {
        self.writes += 1;
        self.pending.insert(key.into(), None);
    }

    /// Takes back everything that this call has written, for a dry run.
    pub fn discard(&mut self) {
        self.pending.clear();
    }

    /// Deletes the entries under `prefix` after the first `keep`, and says how many there were.
    pub fn truncate(&mut self, prefix: &str, keep: usize) -> Result<usize> {
        let keys = self.scan_keys(prefix, None, usize::MAX)?;
        for key in keys.iter().skip(keep) {
            self.delete(key);
        }
        Ok(keys.len().saturating_sub(keep))
    }
}
