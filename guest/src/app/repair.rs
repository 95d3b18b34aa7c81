//! Finds damage, and rebuilds what is derived from a project's records.

use std::collections::BTreeMap;

use pawl_protocol::console::answer::{Progress, StoreCheck};
use serde::de::DeserializeOwned;

use super::Context;
use super::tables::upkeep;
use crate::base::error::Result;
use crate::base::hash::{self, Map};
use crate::memory::notes;
use crate::memory::records::experience::Experience;
use crate::memory::records::{self, LOOKUPS, turn_log};
use crate::memory::search::documents;
use crate::memory::search::index::{self, Postings};
use crate::memory::upkeep::rebuild::{self, HISTORY};
use crate::project::Project;
use crate::store::tables::Table;
use crate::store::{Tx, decode, last_part};

const PAGE: usize = 500;
const REBUILD_BATCH: usize = 40;
/// Begins `rebuilt_to` while the words are indexed. It sorts after every id.
const PAST_RECORDS: &str = "~";

fn each(tx: &mut Tx, prefix: &str, mut visit: impl FnMut(&str, &[u8])) -> Result<()> {
    let mut after = None;
    loop {
        let entries = tx.scan_bytes(prefix, after.as_deref(), PAGE)?;
        entries.iter().for_each(|(key, bytes)| visit(key, bytes));
        after = entries.into_iter().nth(PAGE - 1).map(|(key, _)| key);
        if after.is_none() {
            return Ok(());
        }
    }
}

/// What a repair does with a table.
#[derive(Clone, Copy)]
pub enum Repair {
    /// Readers pass over an entry that they cannot read.
    Skipped,
    /// It is one record that every call needs. If this says that it cannot be read, it is set aside.
    SetAside(fn(&[u8]) -> bool),
    /// It is cleared. Indexing each experience again fills it.
    Derived,
}

pub fn reads<T: DeserializeOwned>(bytes: &[u8]) -> bool {
    decode::<T>(bytes).is_some()
}

/// The keys of the user's own records that cannot be read.
fn unreadable(tx: &mut Tx) -> Result<Vec<&'static str>> {
    let mut keys = Vec::new();
    for &table in Table::ALL {
        if let Repair::SetAside(is_readable) = upkeep(table).repair
            && tx.get_bytes(table.prefix())?.is_some_and(|bytes| !is_readable(&bytes))
        {
            keys.push(table.prefix());
        }
    }
    Ok(keys)
}

pub fn check(tx: &mut Tx, context: &Context) -> Result<StoreCheck> {
    let mut problems: Vec<String> =
        unreadable(tx)?.iter().map(|key| format!("the record `{key}` cannot be read")).collect();
    let project = context.project_or_global(tx)?;
    let (mut damaged, mut ids, mut lookups) = (0, Vec::new(), 0_u64);
    let (mut frequencies, mut totals) = (Map::<u64, u64>::default(), BTreeMap::<String, i64>::new());
    each(tx, &project.key(records::TABLE), |_, bytes| {
        let Some(experience) = decode::<Experience>(bytes) else { return damaged += 1 };
        ids.push(index::number(&experience.id));
        experience.postings().keys().for_each(|term| *frequencies.entry(hash::of(&[term])).or_default() += 1);
        experience.lookup_keys().iter().for_each(|key| lookups = lookups.wrapping_add(hash::of(&[&project.key(key)])));
        experience.totals().into_iter().for_each(|(name, amount)| *totals.entry(name).or_default() += amount);
    })?;
    let (index_prefix, mut wrong_terms) = (project.key(index::TABLE), 0);
    each(tx, &index_prefix, |key, bytes| {
        let postings = Postings::read(Some(bytes));
        let is_right = frequencies.remove(&hash::of(&[&key[index_prefix.len()..]])) == Some(postings.frequency());
        wrong_terms += usize::from(!is_right || postings.iter().any(|(id, _)| ids.binary_search(&id).is_err()));
    })?;
    each(tx, &project.key(LOOKUPS), |key, _| lookups = lookups.wrapping_sub(hash::of(&[key])))?;
    totals.retain(|_, total| *total != 0);
    let counted = project.counts.iter().filter(|(name, _)| !HISTORY.contains(&name.as_str()));
    // Under another release's weights these two differ with nothing damaged.
    let is_comparable = project.is_up_to_date();
    let findings = [
        (damaged > 0, format!("{damaged} records cannot be read")),
        (
            wrong_terms + frequencies.len() > 0,
            format!("{} terms of the index disagree with the records", wrong_terms + frequencies.len()),
        ),
        (is_comparable && lookups != 0, "the look-up keys disagree with the records".to_owned()),
        (is_comparable && !counted.eq(&totals), "the totals disagree with the records".to_owned()),
        (project.rebuilt_to.is_some(), "a repair was interrupted".to_owned()),
    ];
    problems.extend(findings.into_iter().filter_map(|(is_so, problem)| is_so.then_some(problem)));
    Ok(StoreCheck { project: project.id, checked: ids.len(), problems })
}

/// A record that cannot be read is kept under another key, never destroyed.
fn set_aside(tx: &mut Tx, key: &str, table: &str) -> Result<()> {
    let bytes = tx.get_bytes(key)?.unwrap_or_default();
    tx.put_bytes(format!("{table}{}", last_part(key)), bytes);
    tx.delete(key);
    Ok(())
}

/// First clears all that is derived, then derives it again in the order of ids. Meanwhile, writers leave
/// the records beyond `rebuilt_to` to this.
pub fn repair(tx: &mut Tx, context: &Context) -> Result<Progress> {
    for key in unreadable(tx)? {
        set_aside(tx, key, Table::OwnDamaged.prefix())?;
    }
    // Turns may have been lost, which the logs still hold.
    tx.truncate(Table::LogMarks.prefix(), 0)?;
    let mut project = context.project_or_global(tx)?;
    let done = project.rebuilt_to.take().unwrap_or_default();
    let mut has_cleared = false;
    if done.is_empty() {
        for table in Table::ALL.iter().filter(|&&table| matches!(upkeep(table).repair, Repair::Derived)) {
            for key in tx.scan_keys(&project.key(table.prefix()), None, PAGE)? {
                tx.delete(key);
                has_cleared = true;
            }
        }
        project.counts.retain(|name, _| HISTORY.contains(&name.as_str()));
    }
    let reached = match done.strip_prefix(PAST_RECORDS) {
        _ if has_cleared => Some(done),
        Some(after) => documents::catch_up(tx, &project, after)?.map(|last| format!("{PAST_RECORDS}{last}")),
        None => refill(tx, &mut project, &done)?.or_else(|| Some(PAST_RECORDS.to_owned())),
    };
    if reached.is_none() {
        let turns = tx.scan_keys(&project.key(turn_log::BY_TIME), None, usize::MAX)?.len();
        project.add("turns", turns as i64 - project.count("turns") as i64);
        rebuild::file_turns(tx, &project, "", usize::MAX)?;
        notes::drop_forgotten(tx, &project)?;
        project.adopt_rules();
    }
    project.rebuilt_to = reached;
    project.save(tx);
    Ok(Progress { more: project.rebuilt_to.is_some() })
}

/// The last id of the batch after `done`, or none at the end.
fn refill(tx: &mut Tx, project: &mut Project, done: &str) -> Result<Option<String>> {
    let entries = tx.scan_bytes(&project.key(records::TABLE), Some(&records::key(project, done)), REBUILD_BATCH)?;
    let mut readable = Vec::new();
    for (key, bytes) in &entries {
        match decode::<Experience>(bytes) {
            Some(experience) => {
                let experience = experience.indexed();
                records::reindex(tx, project, &experience.id, None, Some(&experience))?;
                tx.put(key, &experience);
                readable.push(experience);
            }
            None => set_aside(tx, key, &project.key(Table::Damaged.prefix()))?,
        }
    }
    notes::fill(tx, project, &readable)?;
    Ok(entries.last().map(|(key, _)| last_part(key).to_owned()))
}

/// The request's projects that another release has indexed, the global one among them.
pub fn outdated(tx: &mut Tx, context: &Context) -> Result<Vec<Project>> {
    let mut projects = context.projects_with_global(tx)?;
    projects.retain(Project::needs_rebuild);
    Ok(projects)
}

pub fn rebuild(tx: &mut Tx, context: &Context) -> Result<Progress> {
    let Some(mut project) = outdated(tx, context)?.into_iter().next() else { return Ok(Progress { more: false }) };
    rebuild::step(tx, &mut project)?;
    Ok(Progress { more: true })
}
