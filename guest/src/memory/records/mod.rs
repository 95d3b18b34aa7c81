//! Writes an experience together with all that is derived from it: postings, look-up keys and totals.

pub mod experience;
pub mod groups;
pub mod tombstones;
pub mod turn_log;

use std::collections::BTreeMap;

use pawl_protocol::Rating;

use self::experience::Experience;
use super::search::{index, terms};
use crate::base::error::{Error, Result};
use crate::base::time::{newest_first, oldest_first};
use crate::project::Project;
use crate::store::tables::Table;
use crate::store::{Tx, last_part};

pub const TABLE: &str = Table::Experiences.prefix();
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

/// Looks in every project for an id, or for the start of one.
pub fn find(tx: &mut Tx, id: &str) -> Result<(Project, Experience)> {
    let mut found = Vec::new();
    for project in Project::known(tx)?.into_iter().filter(|_| id.len() >= 4) {
        let matches = first(tx, &project, &format!("{TABLE}{}", id.to_lowercase()), 2)?;
        found.extend(matches.into_iter().map(|experience| (project.clone(), experience)));
    }
    if found.windows(2).any(|pair| pair[0].1.id != pair[1].1.id) {
        return Err(Error::invalid(format!("more than one experience starts with `{id}`")));
    }
    found.pop().ok_or_else(|| Error::not_found("experience", id))
}

impl Experience {
    pub fn postings(&self) -> BTreeMap<String, u8> {
        let words = terms::decode(&self.terms).map(|(term, weight)| (term.to_owned(), weight));
        let fixed = self.obstacles.iter().filter(|obstacle| obstacle.fix.is_some());
        let errors = fixed.flat_map(|obstacle| obstacle.keys.iter().map(|key| (index::error_term(key), obstacle.rank)));
        words.chain(errors).filter(|_| !self.absorbed).collect()
    }

    pub fn lookup_keys(&self) -> Vec<String> {
        let (id, touched) = (&self.id, oldest_first(self.touched));
        let mut keys = vec![format!("{BY_TIME}{}/{id}", newest_first(self.at))];
        keys.extend((self.origin == "turn").then(|| format!("{BY_CONTENT}{}/{id}", self.content_key())));
        keys.extend(self.goal.iter().map(|goal| format!("{BY_GOAL}{}/{id}", crate::base::hash::key(&[goal]))));
        if !self.pinned {
            keys.push(format!("{}{:03}/{touched}/{id}", if self.old { OLD } else { YOUNG }, self.worth()));
            // A hard-won lesson, or the user's own, does not expire.
            let lasts = self.note.is_some() || (self.has_lesson() && self.outcome.difficulty() == "high");
            keys.extend((self.old && !lasts).then(|| format!("{BY_USE}{touched}/{id}")));
        }
        keys
    }

    pub fn totals(&self) -> Vec<(String, i64)> {
        let is_scored = !self.absorbed && self.is_scored();
        let score = if is_scored { (self.outcome.score() * 10_000.0).round() as i64 } else { 0 };
        let pattern = self.pattern.as_deref().unwrap_or("none");
        let flags = [
            ("experiences", true),
            (if self.old { "old" } else { "young" }, true),
            ("scored", is_scored),
            (&format!("scored/{pattern}"), is_scored),
            ("positive", self.outcome.rating == Some(Rating::Positive)),
            ("negative", self.outcome.rating == Some(Rating::Negative)),
            ("withLessons", self.has_lesson()),
            ("modelLessons", self.reflection.is_some()),
            ("highDifficulty", self.outcome.difficulty() == "high"),
            ("merged", self.absorbed || self.group.is_some()),
            ("pinned", self.pinned),
        ];
        let sums = [("score".to_owned(), score), (format!("score/{pattern}"), score)];
        flags.into_iter().map(|(name, flag)| (name.to_owned(), i64::from(flag))).chain(sums).collect()
    }
}

/// Brings the derived entries from one state of an experience to another. The caller saves the project.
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
    let (old_keys, new_keys) =
        (old.map(Experience::lookup_keys).unwrap_or_default(), new.map(Experience::lookup_keys).unwrap_or_default());
    old_keys.iter().filter(|key| !new_keys.contains(key)).for_each(|key| tx.delete(project.key(key)));
    new_keys.iter().filter(|key| !old_keys.contains(key)).for_each(|key| tx.put_bytes(project.key(key), Vec::new()));
    for (state, sign) in [(old, -1), (new, 1)] {
        state.into_iter().flat_map(Experience::totals).for_each(|(name, amount)| project.add(&name, sign * amount));
    }
    Ok(())
}

pub fn put(tx: &mut Tx, project: &mut Project, experience: &Experience) -> Result<()> {
    let old = load(tx, project, &experience.id)?;
    if old.as_ref() != Some(experience) {
        reindex(tx, project, &experience.id, old.as_ref(), Some(experience))?;
        tx.put(key(project, &experience.id), experience);
        project.save(tx);
    }
    Ok(())
}

pub fn remove(tx: &mut Tx, project: &mut Project, experience: &Experience) -> Result<()> {
    reindex(tx, project, &experience.id, Some(experience), None)?;
    tx.delete(key(project, &experience.id));
    project.save(tx);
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
