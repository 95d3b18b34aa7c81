//! The user's ways out of a false alarm: letting the next one through, and sparing a pattern for good.

use pawl_protocol::console::answer::{Allowance, BugCase, FalseAlarm};
use serde::{Deserialize, Serialize};

use super::journal::{self, Entry};
use crate::base::error::Result;
use crate::base::hash::{jaccard, sketch};
use crate::base::text;
use crate::base::time::DAY;
use crate::store::tables::Table;
use crate::store::{Tx, Unknown};

const ALLOWED_UNTIL: &str = Table::Allowance.prefix();
pub const SPARED: &str = Table::Spared.prefix();
const SPARED_KEPT: usize = 200;

/// Low enough for the same text cut at another point of its cycle.
const SAME_PATTERN: f64 = 0.4;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Spared {
    pub project: String,
    pub pattern: Vec<u32>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// Stands for a repeated text, whatever its counters have reached.
pub fn pattern_of(evidence: &str) -> Vec<u32> {
    let evidence = text::head(evidence, 2000);
    // Without its digits, one run of them would stand for all.
    let is_mostly_digits = 4 * evidence.bytes().filter(u8::is_ascii_digit).count() >= 3 * evidence.len();
    if is_mostly_digits { sketch(evidence) } else { sketch(&crate::base::pattern::NUMBER.replace(evidence, "0")) }
}

pub fn allowed_until(tx: &mut Tx) -> Result<Option<u64>> {
    Ok(tx.get::<u64>(ALLOWED_UNTIL)?.filter(|&until| until > tx.now))
}

pub fn cancel_allowance(tx: &mut Tx) -> Allowance {
    tx.delete(ALLOWED_UNTIL);
    Allowance { until: 0 }
}

pub fn allow_next(tx: &mut Tx) -> Allowance {
    let until = tx.now + DAY;
    tx.put(ALLOWED_UNTIL, &until);
    Allowance { until }
}

/// Whether the user's `allow` covers this cut or denial. It covers only one.
pub fn take_allowance(tx: &mut Tx) -> Result<bool> {
    let Some(until) = tx.get::<u64>(ALLOWED_UNTIL)? else { return Ok(false) };
    tx.delete(ALLOWED_UNTIL);
    Ok(until > tx.now)
}

pub fn is_spared(tx: &mut Tx, project: &str, pattern: &[u32]) -> Result<bool> {
    let spared: Vec<Spared> = tx.get_or_default(&format!("{SPARED}{project}"))?;
    Ok(spared.iter().any(|spared| jaccard(&spared.pattern, pattern) >= SAME_PATTERN))
}

/// Says whether the pattern was new.
pub fn spare(tx: &mut Tx, new: Spared) -> Result<bool> {
    let key = format!("{SPARED}{}", new.project);
    let mut spared: Vec<Spared> = tx.get_or_default(&key)?;
    let is_new = !spared.contains(&new);
    text::push_new(&mut spared, new, usize::MAX);
    text::keep_last(&mut spared, SPARED_KEPT);
    tx.put(key, &spared);
    Ok(is_new)
}

/// Takes back the marks of all that spare an entry's pattern.
fn unspare(tx: &mut Tx, project: &str, pattern: &[u32]) -> Result<()> {
    let (key, is_same) = (format!("{SPARED}{project}"), |other: &[u32]| jaccard(other, pattern) >= SAME_PATTERN);
    let mut spared: Vec<Spared> = tx.get_or_default(&key)?;
    spared.retain(|spared| !is_same(&spared.pattern));
    tx.put(key, &spared);
    for entry in journal::entries(tx, Some(project))?.into_iter().filter(|entry| entry.wrong && is_same(&entry.pattern))
    {
        tx.put(entry.key(), &Entry { wrong: false, ..entry });
    }
    Ok(())
}

/// The case for a bug report leaves out whatever names the user's project or session.
pub fn mark(tx: &mut Tx, id: &str, wrong: bool) -> Result<FalseAlarm> {
    let entry = Entry { wrong, ..journal::find(tx, id)? };
    tx.put(entry.key(), &entry);
    match entry.project.clone() {
        Some(project) if wrong => {
            _ = spare(tx, Spared { project, pattern: entry.pattern.clone(), unknown: Unknown::new() })?
        }
        Some(project) => unspare(tx, &project, &entry.pattern)?,
        None => {}
    }
    let Entry { id, rule, channel, reason, offset, onset, period, evidence, lead, model, preset, project_name, .. } =
        entry;
    // So that `pawl scan` reads the case. The rule still tells which guard it was.
    let channel = match channel.as_str() {
        "calls" => "tool",
        "steps" => "reasoning",
        channel => channel,
    };
    let case = BugCase {
        id: id.clone(),
        label: "healthy".to_owned(),
        version: env!("CARGO_PKG_VERSION").to_owned(),
        rule,
        channel: channel.to_owned(),
        reason,
        offset,
        onset,
        period,
        model,
        preset,
        text: lead + &evidence,
    };
    Ok(FalseAlarm { id, project_name, case })
}
