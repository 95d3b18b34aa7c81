//! Writes an experience together with all that is derived from it: postings, look-up keys and totals.

mod derive;
mod edit;
pub mod exchanges;
pub mod experience;
pub mod groups;
pub mod tombstones;
pub mod turn_log;

use std::ops::Range;

use self::experience::Experience;
use super::search::{documents, index};
use crate::base::error::Result;
use crate::base::time::{self, newest_first};
use crate::project::Project;
use crate::store::tables::Table;
use crate::store::{Tx, last_part};

pub const TABLE: &str = Table::Experiences.prefix();
pub const LOOKUPS: &str = Table::Lookups.prefix();
/// Newest first.
pub const BY_TIME: &str = "by/time/";
/// In the order of collection.
pub const YOUNG: &str = "by/young/";
pub const OLD: &str = "by/old/";
/// The old generation, longest unused first.
pub const BY_USE: &str = "by/use/";
pub const BY_CONTENT: &str = "by/content/";
pub const BY_GOAL: &str = "by/goal/";

pub fn key(project: &Project, id: &str) -> String {
    project.key(&format!("{TABLE}{id}"))
}

pub fn load(tx: &mut Tx, project: &Project, id: &str) -> Result<Option<Experience>> {
    Ok(load_many(tx, project, [id])?.pop())
}

pub fn load_many<S: AsRef<str>>(
    tx: &mut Tx,
    project: &Project,
    ids: impl IntoIterator<Item = S>,
) -> Result<Vec<Experience>> {
    tx.get_many(&ids.into_iter().map(|id| key(project, id.as_ref())).collect::<Vec<_>>())
}

/// The first experiences of one of the orders above.
pub fn first(tx: &mut Tx, project: &Project, order: &str, limit: usize) -> Result<Vec<Experience>> {
    let keys = tx.scan_keys(&project.key(order), None, limit)?;
    load_many(tx, project, keys.iter().map(|key| last_part(key)))
}

/// The look-up keys of the newest experiences of a span of time.
pub fn keys_in_span(tx: &mut Tx, project: &Project, span: &Range<u64>, limit: usize) -> Result<Vec<String>> {
    const PAGE: usize = 500;
    let prefix = project.key(BY_TIME);
    // `~` sorts after every id.
    let bound = |at: u64| format!("{prefix}{}/~", newest_first(at));
    let (mut after, mut keys) = ((span.end <= time::LATEST).then(|| bound(span.end)), Vec::new());
    while keys.len() < limit {
        let mut page = tx.scan_keys(&prefix, after.as_deref(), PAGE.min(limit - keys.len()))?;
        page.retain(|key| *key < bound(span.start));
        let Some(last) = page.last() else { break };
        after = Some(last.clone());
        keys.extend(page);
    }
    Ok(keys)
}

/// Brings the derived entries from one state of an experience to another, which must be `indexed`.
/// The caller saves the project.
pub fn reindex(
    tx: &mut Tx,
    project: &mut Project,
    id: &str,
    old: Option<&Experience>,
    new: Option<&Experience>,
) -> Result<()> {
    if project.rebuilt_to.as_deref().is_some_and(|rebuilt| id > rebuilt) {
        return Ok(());
    }
    let postings = |state: Option<&Experience>| state.map(Experience::postings).unwrap_or_default();
    index::update(tx, project, id, &postings(old), &postings(new))?;
    let kept = new.map_or(&[][..], |new| &new.indexed_under);
    // A record that another release wrote may not list its keys, or may list those of an earlier state.
    let (listed, computed) = old.map(|old| (old.indexed_under.clone(), old.lookup_keys())).unwrap_or_default();
    for key in listed.iter().chain(&computed).filter(|key| !kept.contains(key)) {
        tx.delete(project.key(key));
    }
    for key in kept.iter().filter(|key| !(listed.contains(key) && computed.contains(key))) {
        tx.put_bytes(project.key(key), Vec::new());
    }
    for (state, sign) in [(old, -1), (new, 1)] {
        for (name, amount) in state.into_iter().flat_map(Experience::totals) {
            project.add(&name, sign * amount);
            if let Some(rebuild) = project.derived.rebuild_past(id) {
                *rebuild.totals.entry(name).or_default() += sign * amount;
            }
        }
    }
    Ok(())
}

pub fn write_lookup_keys(tx: &mut Tx, project: &Project, experience: &Experience) {
    for key in &experience.indexed_under {
        tx.put_bytes(project.key(key), Vec::new());
    }
}

pub fn put(tx: &mut Tx, project: &mut Project, experience: &Experience) -> Result<()> {
    let old = load(tx, project, &experience.id)?;
    let experience = &experience.clone().indexed();
    if old.as_ref() != Some(experience) {
        reindex(tx, project, &experience.id, old.as_ref(), Some(experience))?;
        tx.put(key(project, &experience.id), experience);
        project.save(tx);
        if old.is_none() || documents::parts(old.as_ref(), None) != documents::parts(Some(experience), None) {
            documents::refresh(tx, project, &experience.id)?;
        }
    }
    Ok(())
}

pub fn remove(tx: &mut Tx, project: &mut Project, experience: &Experience) -> Result<()> {
    reindex(tx, project, &experience.id, Some(experience), None)?;
    tx.delete(key(project, &experience.id));
    project.save(tx);
    documents::refresh(tx, project, &experience.id)?;
    groups::leave(tx, project, experience)
}

/// Changes an experience if it still exists.
pub fn update(
    tx: &mut Tx,
    project: &mut Project,
    id: &str,
    change: impl FnOnce(&mut Experience),
) -> Result<Option<Experience>> {
    let Some(mut experience) = load(tx, project, id)? else { return Ok(None) };
    change(&mut experience);
    put(tx, project, &experience)?;
    Ok(Some(experience))
}

/// Changes an experience that was recalled in a project, and so is its own or global.
pub fn update_here_or_global(
    tx: &mut Tx,
    project: &mut Project,
    id: &str,
    change: impl FnOnce(&mut Experience),
) -> Result<Option<Experience>> {
    if tx.has(&key(project, id))? {
        return update(tx, project, id, change);
    }
    let mut global = Project::global(tx)?;
    update(tx, &mut global, id, change)
}
