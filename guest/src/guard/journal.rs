//! The record of cuts, reminders and denials: redacted, bounded, and personal even in a team's store.

use std::collections::BTreeMap;

use pawl_protocol::console::answer::{GuardAction, JournalEntry, JournalStats, NamedCount};
use pawl_protocol::settings::{EXCLUDED, JOURNAL, JOURNAL_MAX, JOURNAL_PREVIEW};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::base::order::Order;
use crate::base::{hash, redact, text, time};
use crate::settings::{Layers, Settings};
use crate::store::tables::Table;
use crate::store::{Tx, Unknown};

pub const TABLE: &str = Table::Journal.prefix();

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Entry {
    pub id: String,
    pub at: u64,
    pub action: GuardAction,
    pub rule: String,
    pub channel: String,
    pub reason: String,
    pub offset: u32,
    pub onset: u32,
    pub period: u32,
    pub evidence: String,
    pub lead: String,
    /// Hashes that stand for the repeated text or call.
    pub pattern: Vec<u32>,
    pub project: Option<String>,
    pub project_name: Option<String>,
    pub harness: Option<String>,
    pub session: Option<String>,
    pub turn: Option<String>,
    pub model: Option<String>,
    pub provider: Option<String>,
    pub preset: Option<String>,
    #[serde(skip_serializing_if = "Unknown::is_empty")]
    pub thresholds: Unknown,
    pub wrong: bool,
    pub details: Unknown,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Entry {
    pub fn key(&self) -> String {
        format!("{TABLE}{}/{}", time::newest_first(self.at), self.id)
    }

    /// Six letters. Digits could read as an HTTP status, on which some harnesses retry.
    pub fn name(&mut self, seed: &[&str]) {
        let hash = hash::of(&[&hash::key(seed), &self.at.to_string(), &self.rule, &self.offset.to_string()]);
        self.id = (0..6).map(|place| char::from(b"bcdfghjkmnprstvz"[(hash >> (4 * place)) as usize % 16])).collect();
    }

    pub fn view(self) -> JournalEntry {
        JournalEntry {
            id: self.id,
            at: self.at,
            action: self.action,
            rule: self.rule,
            channel: self.channel,
            reason: self.reason,
            offset: self.offset,
            onset: self.onset,
            period: self.period,
            evidence: self.evidence,
            lead: self.lead,
            project: self.project,
            project_name: self.project_name,
            harness: self.harness,
            session: self.session,
            turn: self.turn,
            model: self.model,
            provider: self.provider,
            preset: self.preset,
            thresholds: self.thresholds,
            wrong: self.wrong,
            details: self.details,
        }
    }

    /// The action as JSON spells it.
    pub fn action_name(&self) -> String {
        json!(self.action).as_str().unwrap_or_default().to_owned()
    }

    /// Redacted and bounded, whoever supplied it.
    fn kept(&self, preview: usize) -> Self {
        let short = |text: &str| redact::excerpt(text, 300);
        let optional = |text: &Option<String>| text.as_deref().map(short);
        let detail = |(name, value): (&String, &Value)| match value {
            Value::String(text) => Some((short(name), short(text).into())),
            Value::Number(_) | Value::Bool(_) => Some((short(name), value.clone())),
            _ => None,
        };
        Self {
            id: short(&self.id),
            rule: short(&self.rule),
            channel: short(&self.channel),
            reason: short(&self.reason),
            evidence: text::clip(&redact::redact(&self.evidence), preview),
            lead: text::tail(&redact::redact(&self.lead), preview / 2).to_owned(),
            pattern: self.pattern.iter().copied().take(64).collect(),
            session: optional(&self.session),
            model: optional(&self.model),
            provider: optional(&self.provider),
            thresholds: self.thresholds.iter().filter_map(detail).take(40).collect(),
            details: self.details.iter().filter_map(detail).take(40).collect(),
            ..self.clone()
        }
    }
}

/// Says whether the entry was kept. The caller trims the journal.
pub fn put(tx: &mut Tx, settings: &Settings, entry: &Entry) -> bool {
    let is_kept = settings.flag(JOURNAL) && !settings.flag(EXCLUDED);
    if is_kept {
        tx.put(entry.key(), &entry.kept(settings.number(JOURNAL_PREVIEW)));
    }
    is_kept
}

/// A project with a limit of its own is held to that. The others share the user's. Says how many entries went.
pub fn trim(tx: &mut Tx) -> Result<usize> {
    let layers = Layers::load(tx)?;
    let has_own = |project: &&str| layers.projects.get(*project).is_some_and(|own| own.contains_key(JOURNAL_MAX.key));
    let limit = |project: Option<&str>| layers.resolve(project, None).number(JOURNAL_MAX);
    if !layers.projects.keys().any(|project| has_own(&project.as_str())) {
        return tx.truncate(TABLE, limit(None));
    }
    let (entries, mut room, mut dropped) = (entries(tx, None)?, BTreeMap::new(), 0);
    for entry in &entries {
        let owner = entry.project.as_deref().filter(has_own);
        match room.entry(owner).or_insert_with(|| limit(owner)) {
            0 => {
                tx.delete(entry.key());
                dropped += 1;
            }
            left => *left -= 1,
        }
    }
    Ok(dropped)
}

/// Newest first.
pub fn entries(tx: &mut Tx, project: Option<&str>) -> Result<Vec<Entry>> {
    let mut entries: Vec<Entry> = tx.all(TABLE)?;
    entries.retain(|entry| project.is_none() || entry.project.as_deref() == project);
    Ok(entries)
}

/// `last` is the latest entry that stood, or would have stood, in the agent's way.
pub fn find(tx: &mut Tx, id: &str) -> Result<Entry> {
    let is_wanted = |entry: &Entry| {
        if id == "last" { entry.action != GuardAction::Allowed } else { entry.id.eq_ignore_ascii_case(id) }
    };
    entries(tx, None)?.into_iter().find(is_wanted).ok_or_else(|| Error::not_found("journal entry", id))
}

fn count_by(entries: &[Entry], name_of: impl Fn(&Entry) -> String) -> Vec<NamedCount> {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for entry in entries {
        *counts.entry(name_of(entry)).or_default() += 1;
    }
    counts.into_iter().map(|(name, count)| NamedCount { name, count }).collect()
}

pub fn stats(entries: &[Entry], utc_offset: i32) -> JournalStats {
    const MOST_ROWS: usize = 500;
    let largest_first = |mut rows: Vec<NamedCount>| {
        rows.order_by_key(|row| std::cmp::Reverse(row.count));
        rows.truncate(MOST_ROWS);
        rows
    };
    let days = count_by(entries, |entry| time::day(entry.at, utc_offset));
    JournalStats {
        count: entries.len(),
        wrong: entries.iter().filter(|entry| entry.wrong).count(),
        by_rule: largest_first(count_by(entries, |entry| entry.rule.clone())),
        by_model: largest_first(count_by(entries, |entry| entry.model.as_deref().unwrap_or("unknown").to_owned())),
        by_action: largest_first(count_by(entries, Entry::action_name)),
        by_day: days.into_iter().rev().take(MOST_ROWS).collect(),
        earliest: entries.last().map(|entry| entry.at),
        latest: entries.first().map(|entry| entry.at),
    }
}

pub fn clear(tx: &mut Tx, project: Option<&str>) -> Result<usize> {
    match project {
        None => tx.truncate(TABLE, 0),
        Some(_) => Ok(entries(tx, project)?.iter().map(|entry| tx.delete(entry.key())).count()),
    }
}

/// Keeps the entries of forgotten turns, without their text.
pub fn erase_turns(tx: &mut Tx, is_gone: &dyn Fn(&Entry) -> bool) -> Result<()> {
    for entry in entries(tx, None)?.into_iter().filter(is_gone) {
        tx.put(entry.key(), &Entry { evidence: String::new(), lead: String::new(), ..entry });
    }
    Ok(())
}
