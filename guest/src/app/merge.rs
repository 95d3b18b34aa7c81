//! Moves all that one project holds into another, a batch at a time. A merge that is interrupted goes on when it
//! is asked for again.

use pawl_protocol::Project as Place;
use pawl_protocol::console::answer::Merged;
use pawl_protocol::settings::EXCLUDED;

use super::Context;
use super::tables::upkeep;
use crate::base::error::{Error, Result};
use crate::guard::journal;
use crate::guard::pardon::{self, SPARED, Spared};
use crate::memory::notes::Notes;
use crate::memory::notes::pitfalls::Pitfalls;
use crate::memory::profile::facts::Facts;
use crate::memory::profile::preferences::Profile;
use crate::memory::records::experience::Experience;
use crate::memory::records::turn_log::{self, Logged};
use crate::memory::records::{self, exchanges, tombstones};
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
    warnings: Vec<String>,
}

pub fn run(tx: &mut Tx, context: &Context, into: &Place) -> Result<Merged> {
    let (from, into) = (context.stored_project(tx)?, Project::resolve(tx, into)?);
    let mut merging = Merging { from, into, moved: 0, warnings: Vec::new() };
    if merging.from.id == merging.into.id {
        return Err(Error::invalid("these are already one project"));
    }
    for merge in Table::ALL.iter().filter_map(|&table| upkeep(table).merge) {
        if merge(tx, &mut merging)? {
            return Ok(Merged { moved: merging.moved, more: true, into: None, warnings: merging.warnings });
        }
    }
    let Merging { from, mut into, moved, warnings } = merging;
    into.last_capture = into.last_capture.max(from.last_capture);
    into.save(tx);
    Project { alias_of: Some(into.id.clone()), counts: Default::default(), ..from }.save(tx);
    Ok(Merged { moved, more: false, into: Some(into.name), warnings })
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

/// Whether the other project has a record of each of its turns. One that the user has touched is kept all the same.
fn is_copy(tx: &mut Tx, from: &Project, into: &Project, experience: &Experience) -> Result<bool> {
    for key in experience.sources.iter().map(|turn| experience.turn_key(turn)) {
        let Some((own, other)) = turn_log::load(tx, from, &key)?.zip(turn_log::load(tx, into, &key)?) else {
            return Ok(false);
        };
        let is_same = own.harness.is_none() || own.is_same_turn(&other);
        if !is_same
            || own.outcome.calls > other.outcome.calls
            || records::load_many(tx, into, &other.experience)?.is_empty()
        {
            return Ok(false);
        }
    }
    Ok(!experience.sources.is_empty() && experience.note.is_none() && !experience.pinned)
}

pub fn experiences(tx: &mut Tx, Merging { from, into, moved, .. }: &mut Merging) -> Result<bool> {
    let keys = tx.scan_keys(&from.key(records::TABLE), None, EXPERIENCES_BATCH)?;
    let is_unnoted = from.needs_rebuild();
    for key in &keys {
        let Some(mut experience) = tx.get(key)? else { continue };
        records::remove(tx, from, &experience)?;
        experience.group = None;
        if !tombstones::covers(tx, into, &experience)? && !is_copy(tx, from, into, &experience)? {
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
        tx.delete(logged.filed_key(from));
        let exchange = exchanges::load_many(tx, from, &logged.exchange)?.pop();
        exchange.iter().try_for_each(|exchange| exchanges::remove(tx, from, &exchange.id))?;
        let is_lost = logged.experience.is_some() && records::load_many(tx, into, &logged.experience)?.is_empty();
        let is_known = turn_log::load(tx, into, &logged.key)?.is_some();
        let is_forgotten = !is_known && tombstones::is_forgotten(tx, into, &logged.id)?;
        let is_bare = is_lost || logged.experience.is_none();
        if !((is_lost && is_known) || (is_bare && is_forgotten)) {
            turn_log::remove(tx, into, &logged.key)?;
            turn_log::save(tx, into, &logged)?;
            exchange.iter().try_for_each(|exchange| exchanges::put(tx, into, exchange))?;
        }
    }
    Ok(entries.len() == LOG_BATCH)
}

/// Moving a turn has made its entry anew.
pub fn turns_by_time(tx: &mut Tx, merging: &mut Merging) -> Result<bool> {
    Ok(take_batch(tx, &merging.from, Table::TurnsByTime)?.len() == LOG_BATCH)
}

pub fn facts(tx: &mut Tx, Merging { from, into, warnings, .. }: &mut Merging) -> Result<bool> {
    let mut facts = Facts::load(tx, into)?;
    for fact in Facts::load(tx, from)?.facts {
        warnings.extend(facts.join(fact));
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

pub fn settings(tx: &mut Tx, Merging { from, into, warnings, .. }: &mut Merging) -> Result<bool> {
    let mut layers = Layers::load(tx)?;
    for (key, value) in layers.projects.remove(&from.id).unwrap_or_default() {
        if key == EXCLUDED.key && !layers.resolve(Some(&into.id), None).flag(EXCLUDED) {
            warnings.push(format!("{} was excluded, so {} now is", from.name, into.name));
        }
        let kept = layers.projects.entry(into.id.clone()).or_default().entry(key.clone()).or_insert(value.clone());
        if *kept != value {
            warnings.push(format!("the setting `{key}` stays {kept}, and was {value} in {}", from.name));
        }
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
