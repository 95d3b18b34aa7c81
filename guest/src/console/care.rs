//! Finds damage, and rebuilds what is derived from a project's records.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Context;
use crate::base::error::Result;
use crate::base::hash::{self, Map};
use crate::base::project::Project;
use crate::base::store::{Tx, decode, last_part};
use crate::jobs::spending::{self, Spending};
use crate::memory::experience::Experience;
use crate::memory::index::{self, Postings};
use crate::memory::preferences::{self, Profile};
use crate::memory::{records, turn_log};
use crate::settings::{self, Layers};
use crate::skills::library::{self, Index};

const PAGE: usize = 500;
const REBUILD_BATCH: usize = 40;
const LOOKUPS: &str = "by/";
/// Counts that no record accounts for.
const HISTORY: [&str; 3] = ["turns", "collected", "jobsDropped"];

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

/// The user's own records that cannot be read.
fn unreadable(tx: &mut Tx) -> Result<Vec<&'static str>> {
    fn probe<T: DeserializeOwned>(tx: &mut Tx, key: &'static str) -> Result<Option<&'static str>> {
        Ok(tx.get_bytes(key)?.is_some_and(|bytes| decode::<T>(&bytes).is_none()).then_some(key))
    }
    let probes = [
        probe::<Layers>(tx, settings::KEY)?,
        probe::<Profile>(tx, preferences::KEY)?,
        probe::<Spending>(tx, spending::KEY)?,
        probe::<Index>(tx, library::INDEX)?,
    ];
    Ok(probes.into_iter().flatten().collect())
}

pub fn check(tx: &mut Tx, context: &Context) -> Result<Value> {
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
    let findings = [
        (damaged > 0, format!("{damaged} records cannot be read")),
        (
            wrong_terms + frequencies.len() > 0,
            format!("{} terms of the index disagree with the records", wrong_terms + frequencies.len()),
        ),
        (lookups != 0, "the look-up keys disagree with the records".to_owned()),
        (!counted.eq(&totals), "the totals disagree with the records".to_owned()),
        (project.rebuilt_to.is_some(), "a repair was interrupted".to_owned()),
    ];
    problems.extend(findings.into_iter().filter_map(|(is_so, problem)| is_so.then_some(problem)));
    Ok(json!({ "project": project.id, "checked": ids.len(), "problems": problems }))
}

/// A record that cannot be read is kept under another key, never destroyed.
fn set_aside(tx: &mut Tx, key: &str, scope: &str) -> Result<()> {
    let bytes = tx.get_bytes(key)?.unwrap_or_default();
    tx.put_bytes(format!("{scope}damaged/{}", last_part(key)), bytes);
    tx.delete(key);
    Ok(())
}

/// First clears all that is derived, then derives it again in the order of ids. Meanwhile, writers leave
/// the records beyond `rebuilt_to` to this.
pub fn repair(tx: &mut Tx, context: &Context) -> Result<Value> {
    unreadable(tx)?.iter().try_for_each(|key| set_aside(tx, key, "u/"))?;
    let mut project = context.project_or_global(tx)?;
    let done = project.rebuilt_to.take().unwrap_or_default();
    let stale = if done.is_empty() {
        [tx.scan_keys(&project.key(index::TABLE), None, PAGE)?, tx.scan_keys(&project.key(LOOKUPS), None, PAGE)?]
            .concat()
    } else {
        Vec::new()
    };
    stale.iter().for_each(|key| tx.delete(key));
    if done.is_empty() {
        project.counts.retain(|name, _| HISTORY.contains(&name.as_str()));
    }
    let reached = if stale.is_empty() { rebuild(tx, &mut project, &done)? } else { Some(done) };
    if reached.is_none() {
        let turns = tx.scan_keys(&project.key(turn_log::BY_TIME), None, usize::MAX)?.len();
        project.add("turns", turns as i64 - project.count("turns") as i64);
    }
    project.rebuilt_to = reached;
    project.save(tx);
    Ok(json!({ "more": project.rebuilt_to.is_some() }))
}

/// The last id of the batch after `done`, or none at the end.
fn rebuild(tx: &mut Tx, project: &mut Project, done: &str) -> Result<Option<String>> {
    let entries = tx.scan_bytes(&project.key(records::TABLE), Some(&records::key(project, done)), REBUILD_BATCH)?;
    for (key, bytes) in &entries {
        match decode::<Experience>(bytes) {
            Some(experience) => records::reindex(tx, project, &experience.id, None, Some(&experience))?,
            None => set_aside(tx, key, &project.key(""))?,
        }
    }
    Ok(entries.last().map(|(key, _)| last_part(key).to_owned()))
}
