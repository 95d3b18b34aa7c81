//! What a user sees of the skills: lists, one in full, their health, and the work that waits for a draft.

use pawl_protocol::console::answer::{
    List, PendingDraft, PendingDrafts, SkillDetails, SkillHealth, SkillItem, SkillTier, SkillsHealth,
};
use pawl_protocol::console::query::SkillsShow;
use pawl_protocol::library::SkillState;
use pawl_protocol::settings::{IDLE_DAYS, MAX_ENABLED, MAX_SKILL};

use super::format::{self, Skill};
use super::library::{self, Record};
use super::{change, collect, drafting};
use crate::base::error::Result;
use crate::base::hash::{jaccard, set};
use crate::base::order::Order;
use crate::base::redact::{Source, redact_as};
use crate::base::time::DAY;
use crate::base::{text, words};
use crate::settings::Settings;
use crate::store::Tx;

const SIMILAR_NAME: f64 = 0.8;
const SIMILAR_DESCRIPTION: f64 = 0.55;

fn item(tx: &mut Tx, settings: &Settings, state: SkillState, file: &str, record: &Record) -> Result<SkillItem> {
    let project = match state {
        SkillState::Candidate => record.home(tx)?.map(|(project, _)| project),
        _ => record.source(tx)?.filter(|_| record.local),
    };
    Ok(SkillItem {
        project: project.map(|project| project.name),
        roots: record.roots.iter().filter(|_| record.local).cloned().collect(),
        name: record.name.clone(),
        state,
        description: redact_as(Source::Skill, &Skill::parse(file).unwrap_or_default().description),
        chars: text::length(file),
        at: record.at,
        uses: record.uses,
        last_used: record.last_used,
        successes: record.successes,
        failures: record.failures,
        recurring: record.recurring > 1,
        problems: format::problems(file, &record.name, settings.number(MAX_SKILL)),
    })
}

fn shelf(tx: &mut Tx, state: SkillState) -> Result<Vec<(Record, String)>> {
    library::names(tx, state)?
        .iter()
        .map(|name| Ok((Record::of(tx, name)?, library::require(tx, name, &[state])?.1)))
        .collect()
}

pub fn list(tx: &mut Tx, settings: &Settings) -> Result<List<SkillItem>> {
    let mut items = Vec::new();
    for state in SkillState::ALL {
        let mut shelf = shelf(tx, state)?;
        shelf.order_by_key(|(record, _)| {
            std::cmp::Reverse(if state == SkillState::Candidate { record.recurring.max(1) } else { 0 })
        });
        for (record, file) in &shelf {
            items.push(item(tx, settings, state, file, record)?);
        }
    }
    Ok(List { items })
}

pub fn show(tx: &mut Tx, settings: &Settings, request: &SkillsShow) -> Result<SkillDetails> {
    let (name, against) = (request.name.as_str(), request.against.as_deref());
    let ((state, file), record) = (library::require_on(tx, name, request.state)?, Record::of(tx, name)?);
    let mut namesakes = Vec::new();
    for other in SkillState::ALL.into_iter().filter(|&other| other != state) {
        namesakes
            .extend(library::find(tx, name, &[other])?.map(|_| format!("{} has the same name", other.folder(name))));
    }

    let subject = |file: &str| set(words::tokens(&Skill::parse(file).unwrap_or_default().description));
    let is_similar = |(other, own_file): &(Record, String)| {
        (state != SkillState::Enabled || other.name != name)
            && (strsim::normalized_levenshtein(name, &other.name) >= SIMILAR_NAME
                || jaccard(&subject(&file), &subject(own_file)) >= SIMILAR_DESCRIPTION)
    };
    let similar: Vec<(Record, String)> = shelf(tx, SkillState::Enabled)?.into_iter().filter(is_similar).collect();
    let base = match against {
        Some(other) => library::require_on(tx, other, None)?.1,
        None => similar.first().map(|(_, file)| file.clone()).unwrap_or_default(),
    };
    let resemblances = similar.iter().map(|(other, _)| format!("it resembles the enabled skill `{}`", other.name));
    Ok(SkillDetails {
        item: item(tx, settings, state, &file, &record)?,
        path: state.file(name),
        version: library::version(&file),
        warnings: record
            .warnings_for(&file)
            .into_iter()
            .chain(format::cautions(&file))
            .chain(resemblances)
            .chain(namesakes)
            .collect(),
        similar: similar.iter().map(|(other, _)| other.name.clone()).collect(),
        diff: change::diff(&state.file(name), &base, &file),
        text: file,
        turns: record.turns,
        fail_reasons: record.fail_reasons,
    })
}

fn health_of(record: &Record, now: u64, idle_limit: u64) -> SkillHealth {
    let idle_days = now.saturating_sub(record.last_used.max(record.enabled_at).unwrap_or(record.at)) / DAY;
    let Record { successes, failures, .. } = *record;
    let judged = successes + failures;
    // By rate and sample size: two failures among many successes are no problem.
    let (tier, advice) = match () {
        () if failures >= 3 && successes == 0 => (SkillTier::Problem, "It has never worked: archive it."),
        () if failures >= 2 && failures * 10 > judged * 3 => {
            (SkillTier::Problem, "Read the reasons, and add the trap or mend the step.")
        }
        () if idle_days >= idle_limit => (SkillTier::Idle, "Archive it, or keep it."),
        () if successes >= 3 && failures * 10 <= judged => (SkillTier::Good, "Keep it."),
        () => (SkillTier::Ok, ""),
    };
    let freshness =
        40.0 * (1.0 - idle_days.saturating_sub(3) as f64 / idle_limit.saturating_sub(3).max(1) as f64).max(0.0);
    let usage = 30.0 * (record.uses as f64 / 10.0).min(1.0) * if record.weak { 0.5 } else { 1.0 };
    let reliability = if judged < 2 { 15.0 } else { 30.0 * successes as f64 / judged as f64 };
    SkillHealth {
        name: record.name.clone(),
        tier,
        score: (freshness + usage + reliability).round() as u32,
        uses: record.uses,
        successes,
        failures,
        idle_days,
        fail_reasons: record.fail_reasons.clone(),
        advice: advice.to_owned(),
    }
}

pub fn health(tx: &mut Tx, settings: &Settings) -> Result<SkillsHealth> {
    let items: Vec<SkillHealth> = shelf(tx, SkillState::Enabled)?
        .iter()
        .map(|(record, _)| health_of(record, tx.now, settings.number(IDLE_DAYS) as u64))
        .collect();
    Ok(SkillsHealth { enabled: items.len(), limit: settings.number(MAX_ENABLED), items })
}

pub fn pending_draft(tx: &mut Tx, settings: &Settings, window: collect::Window) -> Result<PendingDraft> {
    let prompt = drafting::prompt(tx, settings, &window)?.text;
    let (ticket, sessions) = (window.ticket, window.sessions);
    Ok(PendingDraft { id: ticket.id, at: ticket.at, sessions, recurring: sessions > 1, prompt })
}

pub fn pending(tx: &mut Tx, settings: &Settings) -> Result<PendingDrafts> {
    let items =
        collect::ready(tx)?.into_iter().map(|window| pending_draft(tx, settings, window)).collect::<Result<_>>()?;
    Ok(PendingDrafts { items, instructions: drafting::instructions(settings) })
}
