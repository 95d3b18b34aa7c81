//! Lets recall find the entries of the library's `LESSONS.md`.

use pawl_protocol::library::LESSONS;

use crate::base::error::Result;
use crate::base::redact::{Source, redact_as};
use crate::base::{hash, text};
use crate::memory::records::experience::{Experience, LESSON_ORIGIN};
use crate::memory::records::{self, tombstones};
use crate::project::Project;
use crate::skills::library::{self, Index};
use crate::skills::notes;
use crate::store::Tx;

/// More than the largest file that a host reports has room for, at a sentence each.
const MOST_LESSONS: usize = 20_000;

/// Keeps one global experience for each entry of `LESSONS.md`.
pub fn index(tx: &mut Tx) -> Result<()> {
    let mut entries =
        notes::lesson_entries(&redact_as(Source::Typed, &library::read(tx, LESSONS)?.unwrap_or_default()));
    text::keep_last(&mut entries, MOST_LESSONS);
    let ids: Vec<String> = entries.iter().map(|entry| hash::id(&[LESSONS, entry])).collect();
    let (mut index, mut global) = (Index::load(tx)?, Project::global(tx)?);
    let (old, new) = (hash::set(&index.lessons), hash::set(&ids));
    for gone in records::load_many(tx, &global, old.iter().filter(|id| new.binary_search(id).is_err()))? {
        // One that the user has edited in pawl is now a lesson of its own.
        if gone.origin == LESSON_ORIGIN {
            records::remove(tx, &mut global, &gone)?;
        }
    }
    for (id, entry) in ids.iter().zip(&entries).filter(|(id, _)| old.binary_search(id).is_err()) {
        if !tombstones::is_forgotten(tx, &global, id)? && !tx.has(&records::key(&global, id))? {
            let entry = entry.trim_start_matches(['#', '-', ' ']);
            records::put(tx, &mut global, &Experience::written(id.clone(), LESSON_ORIGIN, entry, tx.now))?;
        }
    }
    index.lessons = ids;
    index.save(tx);
    Ok(())
}
