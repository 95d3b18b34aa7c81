//! A store for bulk work, which holds the write lock only to commit. Several can then work at once, and hooks get in.

use std::time::Duration;

use pawl_host::store::{Access, Change, Entry, Store, StoreError, StoreResult};

/// A question to the store, with its answer.
enum Read {
    Keys { keys: Vec<String>, values: Vec<Option<Vec<u8>>> },
    Range { prefix: String, after: Option<String>, limit: u32, entries: Vec<Entry> },
}

#[derive(Default)]
struct Attempt {
    reads: Vec<Read>,
    changes: Vec<Change>,
}

/// A writer works on a snapshot. It commits if all that it read is still so, and else runs again under the lock.
pub struct Optimistic<S> {
    store: S,
    /// Present while a writer has not taken the lock.
    attempt: Option<Attempt>,
    has_conflict: bool,
}

impl<S: Store> Optimistic<S> {
    pub fn new(store: S) -> Self {
        Self { store, attempt: None, has_conflict: false }
    }

    fn is_still_so(&mut self, read: &Read) -> StoreResult<bool> {
        Ok(match read {
            Read::Keys { keys, values } => self.store.get_many(keys)? == *values,
            Read::Range { prefix, after, limit, entries } => {
                self.store.scan(prefix, after.as_deref(), *limit)? == *entries
            }
        })
    }

    /// Takes the lock, and makes the changes that were held back.
    fn settle(&mut self) -> StoreResult<()> {
        let Some(Attempt { reads, changes }) = self.attempt.take_if(|attempt| !attempt.changes.is_empty()) else {
            return Ok(());
        };
        self.store.rollback();
        self.store.begin(Access::Write)?;
        for read in &reads {
            if !self.is_still_so(read)? {
                self.has_conflict = true;
                return Err(StoreError::Busy);
            }
        }
        self.store.write(&changes)
    }
}

impl<S: Store> Store for Optimistic<S> {
    fn begin(&mut self, access: Access) -> StoreResult<()> {
        let is_second_try = std::mem::take(&mut self.has_conflict);
        self.attempt = (access == Access::Write && !is_second_try).then(Attempt::default);
        self.store.begin(if self.attempt.is_some() { Access::Read } else { access })
    }

    fn commit(&mut self) -> StoreResult<()> {
        self.settle()?;
        self.store.commit()
    }

    fn rollback(&mut self) {
        self.attempt = None;
        self.store.rollback();
    }

    fn get_many(&mut self, keys: &[String]) -> StoreResult<Vec<Option<Vec<u8>>>> {
        self.settle()?;
        let values = self.store.get_many(keys)?;
        if let Some(attempt) = &mut self.attempt {
            attempt.reads.push(Read::Keys { keys: keys.to_vec(), values: values.clone() });
        }
        Ok(values)
    }

    fn scan(&mut self, prefix: &str, after: Option<&str>, limit: u32) -> StoreResult<Vec<Entry>> {
        self.settle()?;
        let entries = self.store.scan(prefix, after, limit)?;
        if let Some(attempt) = &mut self.attempt {
            let (prefix, after) = (prefix.to_owned(), after.map(str::to_owned));
            attempt.reads.push(Read::Range { prefix, after, limit, entries: entries.clone() });
        }
        Ok(entries)
    }

    fn write(&mut self, changes: &[Change]) -> StoreResult<()> {
        match &mut self.attempt {
            Some(attempt) => attempt.changes.extend_from_slice(changes),
            None => self.store.write(changes)?,
        }
        Ok(())
    }

    fn retry_after(&mut self, _conflicts: u32) -> Option<Duration> {
        self.has_conflict.then_some(Duration::ZERO)
    }
}

#[cfg(test)]
mod tests {
    use pawl_host::store::{SqliteStore, dump};

    use super::*;

    fn put(key: &str) -> Vec<Change> {
        vec![(key.to_owned(), Some(b"1".to_vec()))]
    }

    #[test]
    fn it_commits_unless_another_writer_changed_what_it_read() {
        for (other_key, commits) in [("elsewhere", true), ("read", false), ("range/new", false)] {
            let folder = tempfile::tempdir().unwrap();
            let open = || SqliteStore::open(&folder.path().join("store"), Duration::ZERO).unwrap();
            let (mut own, mut other) = (Optimistic::new(open()), open());
            own.begin(Access::Write).unwrap();
            own.get_many(&["read".to_owned()]).unwrap();
            own.scan("range/", None, 10).unwrap();
            own.write(&put("own")).unwrap();

            other
                .begin(Access::Write)
                .and_then(|()| other.write(&put(other_key)))
                .and_then(|()| other.commit())
                .unwrap();
            assert_eq!(own.commit().is_ok(), commits, "{other_key}");
            own.rollback();
            assert_eq!(dump(&mut other).unwrap().len(), 1 + usize::from(commits));
            assert_eq!(own.retry_after(0).is_none(), commits);

            // Only a second try takes the lock at its start.
            own.begin(Access::Write).unwrap();
            assert_eq!(other.begin(Access::Write).is_ok(), commits);
        }
    }
}
