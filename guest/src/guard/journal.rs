//! The record of cuts, reminders and denials: redacted, bounded, and personal even in a team's store.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::base::store::{Tx, Unknown};
use crate::base::{hash, redact, text, time};
use crate::settings::Settings;
use crate::settings::schema::{EXCLUDED, JOURNAL, JOURNAL_MAX, JOURNAL_PREVIEW};

pub const TABLE: &str = "u/journal/";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Retried,
    #[default]
    Stopped,
    Reminded,
    Denied,
    /// It would have been cut or denied, but the mode is `watch`.
    Watched,
    /// It was let through at the user's word.
    Allowed,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Entry {
    pub id: String,
    pub at: u64,
    pub action: Action,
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

    pub fn view(&self) -> Value {
        let mut view = json!(self);
        view.as_object_mut().map(|fields| fields.remove("pattern"));
        view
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

pub fn trim(tx: &mut Tx, settings: &Settings) -> Result<usize> {
    tx.truncate(TABLE, settings.number(JOURNAL_MAX))
}

/// Newest first.
pub fn entries(tx: &mut Tx, project: Option<&str>) -> Result<Vec<Entry>> {
    let mut entries: Vec<Entry> = tx.all(TABLE)?;
    entries.retain(|entry| project.is_none() || entry.project.as_deref() == project);
    Ok(entries)
}

/// `last` is the latest entry that stood, or would have stood, in the agent's way.
pub fn find(tx: &mut Tx, id: &str) -> Result<Entry> {
    let is_wanted =
        |entry: &Entry| if id == "last" { entry.action != Action::Allowed } else { entry.id.eq_ignore_ascii_case(id) };
    entries(tx, None)?.into_iter().find(is_wanted).ok_or_else(|| Error::not_found("journal entry", id))
}

pub fn stats(entries: &[Entry], utc_offset: i32) -> Value {
    const MOST_KEYS: usize = 500;
    let table = |name_of: &dyn Fn(&Entry) -> String, by_count: bool| {
        let mut counts: BTreeMap<String, usize> = BTreeMap::new();
        entries.iter().for_each(|entry| *counts.entry(name_of(entry)).or_default() += 1);
        let mut rows: Vec<_> = counts.into_iter().collect();
        if by_count {
            rows.sort_by_key(|(_, count)| std::cmp::Reverse(*count))
        } else {
            rows.reverse()
        }
        rows.into_iter()
            .take(MOST_KEYS)
            .map(|(name, count)| json!({ "name": name, "count": count }))
            .collect::<Vec<_>>()
    };
    json!({
        "count": entries.len(),
        "wrong": entries.iter().filter(|entry| entry.wrong).count(),
        "byRule": table(&|entry| entry.rule.clone(), true),
        "byModel": table(&|entry| entry.model.clone().unwrap_or_else(|| "unknown".to_owned()), true),
        "byAction": table(&|entry| json!(entry.action).as_str().unwrap_or_default().to_owned(), true),
        "byDay": table(&|entry| time::day(entry.at, utc_offset), false),
        "earliest": entries.last().map(|entry| entry.at),
        "latest": entries.first().map(|entry| entry.at),
    })
}

pub fn clear(tx: &mut Tx, project: Option<&str>) -> Result<usize> {
    match project {
        None => tx.truncate(TABLE, 0),
        Some(_) => Ok(entries(tx, project)?.iter().map(|entry| tx.delete(entry.key())).count()),
    }
}

/// Keeps the entries of forgotten turns, without their text.
pub fn erase_turns(tx: &mut Tx, is_gone: &dyn Fn(&str) -> bool) -> Result<()> {
    for entry in entries(tx, None)?.into_iter().filter(|entry| entry.turn.as_deref().is_some_and(is_gone)) {
        tx.put(entry.key(), &Entry { evidence: String::new(), lead: String::new(), ..entry });
    }
    Ok(())
}
