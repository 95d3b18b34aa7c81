//! A store for unit tests.

use std::collections::BTreeMap;

use super::error::Result;
use super::store::{Entry, Store};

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
    let mut store = MemoryStore(["a/1", "a/2", "a/3", "a/5", "b/1"].map(|key| (key.to_owned(), vec![])).into());
    let keys = super::store::transact(&mut store, 0, |tx| {
        tx.delete("a/1");
        tx.delete("a/2");
        tx.put_bytes("a/4", vec![]);
        tx.put_bytes("a/6", vec![]);
        tx.scan_keys("a/", None, 3)
    });
    assert_eq!(keys.unwrap(), ["a/3", "a/4", "a/5"]);
}
