//! What a user sees of the skills: lists, one in full, their health, and the work that waits for a draft.

use serde_json::{Value, json};

use super::format::{self, Skill};
use super::library::{self, Record, State};
use super::{change, collect, drafting};
use crate::base::error::Result;
use crate::base::hash::{jaccard, set};
use crate::base::redact::redact;
use crate::base::store::Tx;
use crate::base::text;
use crate::base::time::DAY;
use crate::memory::terms::Tokenizer;
use crate::settings::Settings;
use crate::settings::schema::{IDLE_DAYS, MAX_ENABLED, MAX_SKILL};

const SIMILAR_NAME: f64 = 0.8;
const SIMILAR_DESCRIPTION: f64 = 0.55;

fn item(settings: &Settings, state: State, file: &str, record: &Record) -> Value {
    json!({
        "name": record.name,
        "state": state,
        "description": redact(&Skill::parse(file).unwrap_or_default().description),
        "chars": text::length(file),
        "at": record.at,
        "uses": record.uses,
        "lastUsed": record.last_used,
        "successes": record.successes,
        "failures": record.failures,
        "recurring": record.recurring > 1,
        "problems": format::problems(file, &record.name, settings.number(MAX_SKILL)),
    })
}

fn shelf(tx: &mut Tx, state: State) -> Result<Vec<(Record, String)>> {
    library::names(tx, state)?
        .iter()
        .map(|name| Ok((Record::of(tx, name)?, library::require(tx, name, &[state])?.1)))
        .collect()
}

pub fn list(tx: &mut Tx, settings: &Settings) -> Result<Value> {
    let mut items = Vec::new();
    for state in State::ALL {
        let mut shelf = shelf(tx, state)?;
        shelf.sort_by_key(|(record, _)| {
            std::cmp::Reverse(if state == State::Candidate { record.recurring.max(1) } else { 0 })
        });
        items.extend(shelf.iter().map(|(record, file)| item(settings, state, file, record)));
    }
    Ok(json!({ "items": items }))
}

pub fn show(tx: &mut Tx, settings: &Settings, name: &str, against: Option<&str>) -> Result<Value> {
    let ((state, file), record) = (library::require(tx, name, &State::ALL)?, Record::of(tx, name)?);
    let tokenizer = Tokenizer::new();
    let subject = |file: &str| set(tokenizer.tokens(&Skill::parse(file).unwrap_or_default().description));
    let is_similar = |(other, own_file): &(Record, String)| {
        (state != State::Enabled || other.name != name)
            && (strsim::normalized_levenshtein(name, &other.name) >= SIMILAR_NAME
                || jaccard(&subject(&file), &subject(own_file)) >= SIMILAR_DESCRIPTION)
    };
    let similar: Vec<(Record, String)> = shelf(tx, State::Enabled)?.into_iter().filter(is_similar).collect();
    let base = match against {
        Some(other) => library::require(tx, other, &[State::Enabled, State::Candidate, State::Archived])?.1,
        None => similar.first().map(|(_, file)| file.clone()).unwrap_or_default(),
    };
    let resemblances = similar.iter().map(|(other, _)| format!("it resembles the enabled skill `{}`", other.name));
    let mut shown = item(settings, state, &file, &record);
    shown["path"] = state.file(name).into();
    shown["text"] = redact(&file).into();
    shown["turns"] = json!(record.turns);
    shown["warnings"] = record.warnings.iter().cloned().chain(format::cautions(&file)).chain(resemblances).collect();
    shown["similar"] = similar.iter().map(|(other, _)| other.name.clone()).collect();
    shown["diff"] = change::diff(&state.file(name), &base, &file).into();
    shown["failReasons"] = json!(record.fail_reasons);
    Ok(shown)
}

fn health_of(record: &Record, now: u64, idle_limit: u64) -> Value {
    let idle_days = now.saturating_sub(record.last_used.max(record.enabled_at).unwrap_or(record.at)) / DAY;
    let Record { successes, failures, .. } = *record;
    let judged = successes + failures;
    // By rate and sample size: two failures among many successes are no problem.
    let (tier, advice) = match () {
        () if failures >= 3 && successes == 0 => ("problem", "It has never worked: archive it."),
        () if failures >= 2 && failures * 10 > judged * 3 => {
            ("problem", "Read the reasons, and add the trap or mend the step.")
        }
        () if idle_days >= idle_limit => ("idle", "Archive it, or keep it."),
        () if successes >= 3 && failures * 10 <= judged => ("good", "Keep it."),
        () => ("ok", ""),
    };
    let freshness =
        40.0 * (1.0 - idle_days.saturating_sub(3) as f64 / idle_limit.saturating_sub(3).max(1) as f64).max(0.0);
    let usage = 30.0 * (record.uses as f64 / 10.0).min(1.0) * if record.weak { 0.5 } else { 1.0 };
    let reliability = if judged < 2 { 15.0 } else { 30.0 * successes as f64 / judged as f64 };
    json!({
        "name": record.name, "tier": tier, "score": (freshness + usage + reliability).round() as u32, "uses": record.uses, "successes": successes,
        "failures": failures, "idleDays": idle_days, "failReasons": record.fail_reasons, "advice": advice,
    })
}

pub fn health(tx: &mut Tx, settings: &Settings) -> Result<Value> {
    let items: Vec<Value> = shelf(tx, State::Enabled)?
        .iter()
        .map(|(record, _)| health_of(record, tx.now, settings.number(IDLE_DAYS) as u64))
        .collect();
    Ok(json!({ "enabled": items.len(), "limit": settings.number(MAX_ENABLED), "items": items }))
}

pub fn pending(tx: &mut Tx, settings: &Settings) -> Result<Value> {
    let mut items = Vec::new();
    for window in collect::ready(tx)? {
        let prompt = drafting::prompt(tx, settings, &window)?.text;
        items.push(json!({ "id": window.ticket.id, "at": window.ticket.at, "sessions": window.sessions, "recurring": window.sessions > 1, "prompt": prompt }));
    }
    Ok(json!({ "items": items, "instructions": drafting::instructions(settings) }))
}
