//! Brings a project under today's rules, a batch at a time. Nothing is cleared, so recall goes on meanwhile.

use std::collections::BTreeMap;

use crate::base::error::Result;
use crate::base::hash;
use crate::memory::notes;
use crate::memory::records::experience::Experience;
use crate::memory::records::turn_log::{self, Logged};
use crate::memory::records::{self, LOOKUPS};
use crate::memory::search::documents;
use crate::project::Project;
use crate::project::derived::Rebuild;
use crate::store::{Tx, decode, last_part};

const RECORDS_BATCH: usize = 40;
const KEYS_BATCH: usize = 200;
/// Counts that no record accounts for.
pub const HISTORY: [&str; 3] = ["turns", "collected", "jobsDropped"];

/// First the records are indexed again and counted. Then the look-up keys that none of them has are deleted,
/// the turns are filed, and last the words are indexed.
pub fn step(tx: &mut Tx, project: &mut Project) -> Result<()> {
    let mut rebuild = project.take_rebuild();
    let has_more = match (rebuild.last_key.clone(), rebuild.last_turn.clone()) {
        (None, _) => {
            index_records(tx, project, &mut rebuild)?;
            true
        }
        (Some(after), None) => {
            match sweep_keys(tx, project, &after)? {
                None => rebuild.last_turn = Some(String::new()),
                last => rebuild.last_key = last,
            }
            true
        }
        (_, Some(after)) if rebuild.last_document.is_none() => {
            match file_turns(tx, project, &after, KEYS_BATCH)? {
                None => rebuild.last_document = Some(String::new()),
                last => rebuild.last_turn = last,
            }
            true
        }
        _ => {
            rebuild.last_document =
                documents::catch_up(tx, project, &rebuild.last_document.take().unwrap_or_default())?;
            rebuild.last_document.is_some()
        }
    };
    if has_more {
        project.derived.rebuild = Some(rebuild);
    } else {
        correct_totals(project, &rebuild.totals);
        notes::drop_forgotten(tx, project)?;
    }
    project.save(tx);
    Ok(())
}

fn index_records(tx: &mut Tx, project: &mut Project, rebuild: &mut Rebuild) -> Result<()> {
    let after = records::key(project, &rebuild.last_record);
    let entries = tx.scan_bytes(&project.key(records::TABLE), Some(&after), RECORDS_BATCH)?;
    let experiences: Vec<Experience> = entries.iter().filter_map(|(_, bytes)| decode(bytes)).collect();
    notes::fill(tx, project, &experiences)?;
    for experience in experiences {
        let experience = experience.indexed();
        records::put(tx, project, &experience)?;
        // Another release may have deleted one.
        records::write_lookup_keys(tx, project, &experience);
        for (name, amount) in experience.totals() {
            *rebuild.totals.entry(name).or_default() += amount;
        }
    }
    match entries.last().filter(|_| entries.len() == RECORDS_BATCH) {
        Some((key, _)) => rebuild.last_record = last_part(key).to_owned(),
        None => rebuild.last_key = Some(String::new()),
    }
    Ok(())
}

/// Gives the last key of the batch, or none at the end.
fn sweep_keys(tx: &mut Tx, project: &Project, after: &str) -> Result<Option<String>> {
    let scope = project.key("");
    let keys = tx.scan_keys(&project.key(LOOKUPS), Some(&project.key(after)), KEYS_BATCH)?;
    let owners = records::load_many(tx, project, hash::set(keys.iter().map(|key| last_part(key))))?;
    // A record that another release has changed meanwhile keeps its keys until the next rebuild.
    let is_changed = |owner: &&Experience| owner.indexed_under != owner.lookup_keys();
    let spared: Vec<&str> = owners.iter().filter(is_changed).map(|owner| owner.id.as_str()).collect();
    let wanted = hash::set(owners.iter().flat_map(|owner| &owner.indexed_under).map(String::as_str));
    for key in &keys {
        if wanted.binary_search(&&key[scope.len()..]).is_err() && !spared.contains(&last_part(key)) {
            tx.delete(key);
        }
    }
    // A short batch is the last, or sessions that keep adding keys at the end would keep this going for ever.
    Ok(keys.last().filter(|_| keys.len() == KEYS_BATCH).map(|key| key[scope.len()..].to_owned()))
}

/// Gives the last key of the batch, or none at the end.
pub fn file_turns(tx: &mut Tx, project: &Project, after: &str, limit: usize) -> Result<Option<String>> {
    let prefix = project.key(turn_log::TABLE);
    let entries = tx.scan_bytes(&prefix, Some(&format!("{prefix}{after}")), limit)?;
    entries.iter().filter_map(|(_, bytes)| decode::<Logged>(bytes)).for_each(|logged| logged.file(tx, project));
    Ok(entries.last().filter(|_| entries.len() == limit).map(|(key, _)| last_part(key).to_owned()))
}

fn correct_totals(project: &mut Project, totals: &BTreeMap<String, i64>) {
    for name in hash::set(project.counts.keys().chain(totals.keys()).cloned()) {
        if !HISTORY.contains(&name.as_str()) {
            let of = |counts: &BTreeMap<String, i64>| counts.get(&name).copied().unwrap_or_default();
            project.add(&name, of(totals) - of(&project.counts));
        }
    }
}
