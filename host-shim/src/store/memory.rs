//! A store that lasts as long as its value.

use std::collections::BTreeMap;
use std::ops::Bound;

use super::{Access, Change, Entry, Store, StoreError, StoreResult};

/// A store in memory, for tests and for hosts whose own store has failed.
#[derive(Debug, Clone, Default)]
pub struct MemoryStore {
    entries: BTreeMap<String, Vec<u8>>,
    /// Present in a transaction that writes.
    undo: Option<Vec<Change>>,
}

impl MemoryStore {
    fn set(&mut self, (key, value): Change) -> Change {
        let before = match value {
            Some(value) => self.entries.insert(key.clone(), value),
            None => self.entries.remove(&key),
        };
        (key, before)
    }
}

impl FromIterator<Entry> for MemoryStore {
    fn from_iter<T: IntoIterator<Item = Entry>>(entries: T) -> Self {
        Self { entries: entries.into_iter().collect(), undo: None }
    }
}

impl Store for MemoryStore {
    fn begin(&mut self, access: Access) -> StoreResult<()> {
        self.undo = (access == Access::Write).then(Vec::new);
        Ok(())
    }

    fn commit(&mut self) -> StoreResult<()> {
        self.undo = None;
        Ok(())
    }

    fn rollback(&mut self) {
        for change in self.undo.take().into_iter().flatten().rev() {
            self.set(change);
        }
    }

    fn get_many(&mut self, keys: &[String]) -> StoreResult<Vec<Option<Vec<u8>>>> {
        Ok(keys.iter().map(|key| self.entries.get(key).cloned()).collect())
    }

    fn scan(&mut self, prefix: &str, after: Option<&str>, limit: u32) -> StoreResult<Vec<Entry>> {
        let start = after.filter(|after| *after >= prefix).map_or(Bound::Included(prefix), Bound::Excluded);
        let entries =
            self.entries.range::<str, _>((start, Bound::Unbounded)).take_while(|(key, _)| key.starts_with(prefix));
        Ok(entries.take(limit as usize).map(|(key, value)| (key.clone(), value.clone())).collect())
    }

    fn write(&mut self, changes: &[Change]) -> StoreResult<()> {
        let mut undo = self.undo.take().ok_or_else(|| StoreError::Failed("this transaction only reads".to_owned()))?;
        undo.extend(changes.iter().map(|change| self.set(change.clone())));
        self.undo = Some(undo);
        Ok(())
    }
}
