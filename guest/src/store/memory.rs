//! A store for tests and fuzzers that run the guest natively.

use std::collections::BTreeMap;

use super::{Entry, Store};
use crate::base::error::Result;

/// Entries in memory.
#[derive(Default)]
pub struct MemoryStore(pub BTreeMap<String, Vec<u8>>);

impl Store for MemoryStore {
    fn get(&mut self, key: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.0.get(key).cloned())
    }

    fn get_many(&mut self, keys: &[String]) -> Result<Vec<Option<Vec<u8>>>> {
        keys.iter().map(|key| self.get(key)).collect()
    }

    fn scan(&mut self, prefix: &str, after: Option<&str>, limit: u32) -> Result<Vec<Entry>> {
        let entries = self.0.iter().filter(|(key, _)| key.starts_with(prefix) && Some(key.as_str()) > after);
        Ok(entries.take(limit as usize).map(|(key, value)| (key.clone(), value.clone())).collect())
    }

    fn write(&mut self, changes: Vec<(String, Option<Vec<u8>>)>) -> Result<()> {
        for (key, value) in changes {
            match value {
                Some(value) => self.0.insert(key, value),
                None => self.0.remove(&key),
            };
        }
        Ok(())
    }
}

#[test]
fn a_scan_sees_the_calls_own_writes() {
    let mut store = MemoryStore(
        ["u/job/1", "u/job/2", "u/job/3", "u/job/5", "u/journal/1"].map(|key| (key.to_owned(), vec![])).into(),
    );
    let keys = super::transact(&mut store, 0, |tx| {
        tx.delete("u/job/1");
        tx.delete("u/job/2");
        tx.put_bytes("u/job/4", vec![]);
        tx.put_bytes("u/job/6", vec![]);
        tx.scan_keys("u/job/", None, 3)
    });
    assert_eq!(keys.unwrap(), ["u/job/3", "u/job/4", "u/job/5"]);
}
