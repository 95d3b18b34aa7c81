//! `select-experiences`: chooses what to tell an agent, for a task or for an error.

use pawl_protocol::settings::{FORGET_CONFIDENCE, MEMORY, RECALL_BUDGET, RECALL_LIMIT, RECALL_MIN_SCORE};
use pawl_protocol::{Cue, Item, Query, Selection};

use super::rank::{self, Match};
use super::{index, terms};
use crate::base::error::Result;
use crate::base::redact::redact;
use crate::base::{text, words};
use crate::memory::lessons::lesson;
use crate::memory::records::experience::Experience;
use crate::memory::records::{self, groups};
use crate::memory::upkeep::retention;
use crate::project::{Project, injection};
use crate::settings::Settings;
use crate::store::Tx;
use crate::trace::{failure, fix};

/// The share of the best score that an item needs. What is far behind costs tokens and is mostly wrong.
const BEHIND: f64 = 0.6;
const MAX_LIMIT: usize = 1000;

pub fn select(tx: &mut Tx, query: &Query) -> Result<Selection> {
    let project = Project::resolve(tx, &query.project)?;
    let settings = Settings::load(tx, Some(&project.id), None)?;
    if !settings.records(MEMORY) {
        return Ok(Selection::default());
    }
    select_unseen(tx, &project, &settings, query, &|_| false)
}

/// `is_seen` tells which items the agent already has.
pub fn select_unseen(
    tx: &mut Tx,
    project: &Project,
    settings: &Settings,
    query: &Query,
    is_seen: &dyn Fn(&Item) -> bool,
) -> Result<Selection> {
    let limit = query.limit.map_or_else(|| settings.number(RECALL_LIMIT), |limit| limit as usize).min(MAX_LIMIT);
    let budget = query.budget.map_or_else(|| settings.number(RECALL_BUDGET), |budget| budget as usize);
    let cue = redact(&injection::strip(project, &query.text));
    let (heading, ranked) = match query.cue {
        Cue::Error => (injection::FIXES, fixes(tx, project, settings, &cue)?),
        Cue::Task => (injection::EXPERIENCE, lessons(tx, project, settings, &cue, limit, query.floor)?),
    };
    let mut room = budget.saturating_sub(text::length(&injection::wrap(project, heading, &[])));
    let (mut items, mut lines) = (Vec::new(), Vec::new());
    // What is seen is not replaced by something weaker.
    for item in ranked.into_iter().take(limit).filter(|item| !is_seen(item)) {
        let line = injection::line(&format!("[{}] {} ({})", item.id, item.text, item.reason));
        if let Some(left) = room.checked_sub(text::length(&line) + 1) {
            room = left;
            lines.push(line);
            items.push(Item { text: injection::defuse(&item.text), ..item });
        }
    }
    let text = if items.is_empty() { String::new() } else { injection::wrap(project, heading, &lines) };
    Ok(Selection { items, text })
}

fn is_trusted(experience: &Experience, settings: &Settings) -> bool {
    experience.pinned || experience.note.is_some() || experience.confidence >= settings.share(FORGET_CONFIDENCE)
}

fn lessons(
    tx: &mut Tx,
    project: &Project,
    settings: &Settings,
    prompt: &str,
    limit: usize,
    floor: bool,
) -> Result<Vec<Item>> {
    let global = Project::global(tx)?;
    let mut matches = rank::matches(tx, project, prompt, limit)?;
    if project.id != global.id {
        matches.extend(rank::matches(tx, &global, prompt, limit)?);
    }
    if floor {
        let best = matches.iter().map(|found| found.score).fold(0.0, f64::max);
        let is_fit = |found: &Match| {
            let experience = &found.experience;
            found.clears_floor
                && found.score >= BEHIND * best
                && is_trusted(experience, settings)
                && lesson::is_specific(experience)
                && !is_stale_warning(found, &matches, settings, tx.now)
        };
        let fit: Vec<bool> = matches.iter().map(is_fit).collect();
        matches = matches.into_iter().zip(fit).filter_map(|(found, is_fit)| is_fit.then_some(found)).collect();
    }
    // The closest member stands for its group.
    let mut chosen: Vec<(Match, Vec<String>)> = Vec::new();
    for found in rank::order(matches) {
        let group = &found.experience.group;
        match chosen.iter_mut().find(|(first, _)| {
            group.is_some()
                && first.experience.group == *group
                && first.experience.is_failure() == found.experience.is_failure()
        }) {
            Some((_, sources)) => sources.extend(found.experience.sources),
            None => {
                let sources = found.experience.sources.clone();
                chosen.push((found, sources));
            }
        }
    }
    chosen.truncate(limit);
    let groups =
        groups::load_many(tx, project, chosen.iter().filter_map(|(found, _)| found.experience.group.as_deref()))?;
    let item = |(found, sources): (Match, Vec<String>)| {
        let experience = &found.experience;
        let merged = groups
            .iter()
            .find(|group| Some(&group.id) == experience.group.as_ref())
            .and_then(|group| group.lesson.as_deref());
        let text = lesson::text(experience, merged, experience.outcome.score() < settings.share(RECALL_MIN_SCORE));
        Item { id: experience.id.clone(), text, reason: reason(&found, prompt), sources }
    };
    Ok(chosen.into_iter().map(item).collect())
}

/// A warning lapses with time, and a later success at the same thing retracts it.
fn is_stale_warning(found: &Match, matches: &[Match], settings: &Settings, now: u64) -> bool {
    let warning = &found.experience;
    let retracts = |later: &Match| {
        let same_task = later.experience.task == warning.task
            || (later.overlap(found) >= 0.8 && terms::cosine(&later.experience.terms, &warning.terms) >= 0.6);
        !later.experience.is_failure() && later.experience.at >= warning.at && same_task
    };
    let has_lapsed =
        || retention::has_lapsed(&Experience { touched: warning.at, ..Experience::default() }, settings, now);
    warning.is_failure() && !warning.pinned && (has_lapsed() || matches.iter().any(retracts))
}

/// Terms are stems, so the prompt's own words are shown instead.
pub fn reason(found: &Match, prompt: &str) -> String {
    let spoken = |term: &String| match term.starts_with(text::is_cjk) {
        true => Some(term.clone()),
        false => {
            let mut words =
                text::head(prompt, 4000).split(|c: char| text::is_cjk(c) || !(c.is_alphanumeric() || c == '_'));
            let start = text::head(term.trim_start_matches('_'), 1);
            words
                .find(|word| word.to_lowercase().contains(start) && words::tokens(word).contains(term))
                .map(str::to_owned)
        }
    };
    let mut words: Vec<String> = Vec::new();
    for word in found.shared.iter().take(6).filter_map(spoken) {
        if words.len() < 4 && !words.iter().any(|known| known.eq_ignore_ascii_case(&word)) {
            words.push(word);
        }
    }
    match &found.named_file {
        Some(file) => format!("the task names {}", text::quote(file, 80)),
        None if words.is_empty() => "shares only common words".to_owned(),
        None => format!("shares: {}", words.join(", ")),
    }
}

fn fixes(tx: &mut Tx, project: &Project, settings: &Settings, output: &str) -> Result<Vec<Item>> {
    const READ: usize = 8;
    let keys: Vec<String> = failure::signatures(&text::ends(output, 3000)).iter().map(fix::key).collect();
    let terms: Vec<String> = keys.iter().map(|key| index::error_term(key)).collect();
    let postings = index::read(tx, project, &terms.iter().map(String::as_str).collect::<Vec<_>>())?;
    let Some((key, postings)) = keys.iter().zip(postings).find(|(_, postings)| postings.frequency() > 0) else {
        return Ok(Vec::new());
    };
    // The surest fixes, and among those the newest.
    let mut best: Vec<(u64, u16)> = postings.iter().rev().collect();
    best.sort_by_key(|(_, rank)| std::cmp::Reverse(*rank));
    let mut experiences =
        records::load_many(tx, project, best.iter().take(READ).map(|(experience, _)| index::id(*experience)))?;
    experiences.retain(|experience| is_trusted(experience, settings));
    experiences.sort_by_key(|experience| (!experience.pinned, experience.confidence < 0.5));
    let reason = match postings.frequency() {
        1 => "an earlier task got past this error".to_owned(),
        count => format!("{count} earlier tasks got past this error"),
    };
    let mut items: Vec<Item> = Vec::new();
    for experience in experiences {
        let Some(obstacle) =
            experience.obstacles.iter().find(|obstacle| obstacle.fix.is_some() && obstacle.keys.contains(key))
        else {
            continue;
        };
        let text = lesson::hint(obstacle);
        match items.iter_mut().find(|item| item.text == text) {
            Some(item) => item.sources.extend(experience.sources),
            None => items.push(Item { id: experience.id, text, reason: reason.clone(), sources: experience.sources }),
        }
    }
    Ok(items)
}
