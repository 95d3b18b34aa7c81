//! Moves all that one project holds into another, a batch at a time. A merge that is interrupted goes on when it
//! is asked for again.

use pawl_protocol::Project as Place;
use pawl_protocol::console::answer::Merged;

use super::Context;
use super::tables::upkeep;
use crate::base::error::{Error, Result};
use crate::guard::journal;
use crate::guard::pardon::{self, SPARED, Spared};
use crate::memory::notes::Notes;
use crate::memory::notes::pitfalls::Pitfalls;
use crate::memory::profile::facts::Facts;
use crate::memory::profile::preferences::Profile;
use crate::memory::records::turn_log::{self, Logged};
use crate::memory::records::{self, tombstones};
use crate::project::Project;
use crate::settings::Layers;
use crate::store::tables::Table;
use crate::store::{self, Tx, decode, last_part};

const EXPERIENCES_BATCH: usize = 40;
const LOG_BATCH: usize = 400;

/// One table's part in a merge. It says whether it used up the batch, and so must be asked again.
pub type Merge = fn(&mut Tx, &mut Merging) -> Result<bool>;

pub struct Merging {
    from: Project,
    into: Project,
    /// Experiences in this batch.
    moved: usize,
}

pub fn run(tx: &mut Tx, context: &Context, into: &Place) -> Result<Merged> {
    let mut merging = Merging { from: context.stored_project(tx)?, into: Project::resolve(tx, into)?, moved: 0 };
    if merging.from.id == merging.into.id {
        return Err(Error::invalid("these are already one project"));
    }
    for merge in Table::ALL.iter().filter_map(|&table| upkeep(table).merge) {
        if merge(tx, &mut merging)? {
            return Ok(Merged { moved: merging.moved, more: true, into: None });
        }
    }
    let Merging { from, mut into, moved } = merging;
    into.last_capture = into.last_capture.max(from.last_capture);
    into.save(tx);
    Project { alias_of: Some(into.id.clone()), counts: Default::default(), ..from }.save(tx);
    Ok(Merged { moved, more: false, into: Some(into.name) })
}

/// Deletes the first entries of one of a project's tables, and gives them.
fn take_batch(tx: &mut Tx, project: &Project, table: Table) -> Result<Vec<store::Entry>> {
    let entries = tx.scan_bytes(&project.key(table.prefix()), None, LOG_BATCH)?;
    for (key, _) in &entries {
        tx.delete(key);
    }
    Ok(entries)
}

pub fn tombstones(tx: &mut Tx, Merging { from, into, .. }: &mut Merging) -> Result<bool> {
    let entries = take_batch(tx, from, Table::Tombstones)?;
    for (key, _) in &entries {
        tx.put_bytes(into.key(&format!("{}{}", tombstones::TABLE, last_part(key))), Vec::new());
    }
    Ok(entries.len() == LOG_BATCH)
}

pub fn notes<N: Notes>(tx: &mut Tx, Merging { from, into, .. }: &mut Merging) -> Result<bool> {
    let moved = N::load(tx, from)?;
    N::change(tx, into, |notes| notes.merge(moved))?;
    tx.delete(from.key(N::TABLE.prefix()));
    Ok(false)
}

pub fn pitfalls(tx: &mut Tx, merging: &mut Merging) -> Result<bool> {
    let global = Project::global(tx)?;
    Pitfalls::change(tx, &global, |pitfalls| pitfalls.rename_project(&merging.from.id, &merging.into.id))?;
    notes::<Pitfalls>(tx, merging)
}

pub fn experiences(tx: &mut Tx, Merging { from, into, moved }: &mut Merging) -> Result<bool> {
    let keys = tx.scan_keys(&from.key(records::TABLE), None, EXPERIENCES_BATCH)?;
    let is_unnoted = from.needs_rebuild();
    for key in &keys {
        let Some(mut experience) = tx.get(key)? else { continue };
        records::remove(tx, from, &experience)?;
        experience.group = None;
        if !tombstones::covers(tx, into, &experience)? {
            records::put(tx, into, &experience)?;
            *moved += 1;
            if is_unnoted {
                crate::memory::notes::fill(tx, into, &[experience])?;
            }
        }
    }
    Ok(!keys.is_empty())
}

pub fn turns(tx: &mut Tx, Merging { from, into, .. }: &mut Merging) -> Result<bool> {
    let entries = take_batch(tx, from, Table::Turns)?;
    for logged in entries.iter().filter_map(|(_, bytes)| decode::<Logged>(bytes)) {
        turn_log::save(tx, into, &logged)?;
    }
    Ok(entries.len() == LOG_BATCH)
}

/// Moving a turn has made its entry anew.
pub fn turns_by_time(tx: &mut Tx, merging: &mut Merging) -> Result<bool> {
    Ok(take_batch(tx, &merging.from, Table::TurnsByTime)?.len() == LOG_BATCH)
}

pub fn facts(tx: &mut Tx, Merging { from, into, .. }: &mut Merging) -> Result<bool> {
    let mut facts = Facts::load(tx, into)?;
    for fact in Facts::load(tx, from)?.facts {
        facts.claim(&fact.subject, &fact.predicate, fact.claim);
    }
    facts.save(tx, into);
    Facts::default().save(tx, from);
    Ok(false)
}

pub fn preferences(tx: &mut Tx, Merging { from, into, .. }: &mut Merging) -> Result<bool> {
    let mut profile = Profile::load(tx)?;
    for preference in &mut profile.preferences {
        if preference.project.as_ref() == Some(&from.id) {
            preference.project = Some(into.id.clone());
        }
    }
    profile.save(tx);
    Ok(false)
}

pub fn settings(tx: &mut Tx, Merging { from, into, .. }: &mut Merging) -> Result<bool> {
    let mut layers = Layers::load(tx)?;
    for (key, value) in layers.projects.remove(&from.id).unwrap_or_default() {
        layers.projects.entry(into.id.clone()).or_default().entry(key).or_insert(value);
    }
    layers.save(tx)?;
    Ok(false)
}

pub fn spared(tx: &mut Tx, Merging { from, into, .. }: &mut Merging) -> Result<bool> {
    for spared in tx.get_or_default::<Vec<Spared>>(&format!("{SPARED}{}", from.id))? {
        pardon::spare(tx, Spared { project: into.id.clone(), ..spared })?;
    }
    Ok(false)
}

pub fn journal(tx: &mut Tx, Merging { from, into, .. }: &mut Merging) -> Result<bool> {
    for mut entry in journal::entries(tx, Some(&from.id))? {
        entry.project = Some(into.id.clone());
        entry.project_name = Some(into.name.clone());
        tx.put(entry.key(), &entry);
    }
    Ok(false)
}
