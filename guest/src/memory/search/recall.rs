//! `select-experiences`: chooses what to tell an agent, for a task or for an error.

use pawl_protocol::settings::{FORGET_CONFIDENCE, MEMORY, RECALL_BUDGET, RECALL_LIMIT, RECALL_MIN_SCORE};
use pawl_protocol::{Cue, Item, Query, Selection};

use super::rank::{self, Match};
use super::{hints, terms};
use crate::base::error::Result;
use crate::base::redact::redact;
use crate::base::{text, words};
use crate::memory::lessons::lesson;
use crate::memory::records::experience::Experience;
use crate::memory::records::groups;
use crate::memory::upkeep::retention;
use crate::project::{Project, injection};
use crate::settings::Settings;
use crate::store::Tx;
use crate::trace::failure::Cause;
use crate::turn::reading;

/// The share of the best score that an item needs. What is far behind costs tokens and is mostly wrong.
const BEHIND: f64 = 0.6;
const MAX_LIMIT: usize = 1000;

pub struct Ranked {
    pub item: Item,
    /// Whether its text is the user's own.
    pub is_typed: bool,
}

pub fn select(tx: &mut Tx, query: &Query) -> Result<Selection> {
    let project = Project::resolve(tx, &query.project)?;
    let settings = Settings::load(tx, Some(&project.id), None)?;
    if !settings.records(MEMORY) {
        return Ok(Selection::default());
    }
    let limit = query.limit.map_or_else(|| settings.number(RECALL_LIMIT), |limit| limit as usize).min(MAX_LIMIT);
    let budget = query.budget.map_or_else(|| settings.number(RECALL_BUDGET), |budget| budget as usize);
    let cue = redact(&injection::strip(&project, &query.text));
    let (heading, mut ranked) = match query.cue {
        Cue::Error => {
            let cause = Cause::of_output(&text::ends(&reading::without_root(&query.project, &cue), 3000));
            (injection::FIXES, cause.map_or(Ok(Vec::new()), |cause| hints::find(tx, &project, &cause))?)
        }
        Cue::Task => (injection::EXPERIENCE, lessons(tx, &project, &settings, &cue, limit, query.floor)?),
    };
    ranked.truncate(limit);
    Ok(fit(&project, heading, ranked, budget))
}

/// The first items that fit a budget, with their text.
pub fn fit(project: &Project, heading: &str, ranked: Vec<Ranked>, budget: usize) -> Selection {
    let mut room = budget.saturating_sub(text::length(&injection::wrap(project, heading, &[])));
    let (mut items, mut lines) = (Vec::new(), Vec::new());
    for Ranked { item, is_typed } in ranked {
        let whole = format!("[{}] {} ({})", item.id, item.text, injection::defuse(&item.reason));
        let line = if is_typed { injection::typed_line(&whole) } else { injection::line(&whole) };
        if let Some(left) = room.checked_sub(text::length(&line) + 1) {
            room = left;
            lines.push(line);
            let text = if is_typed { injection::defuse_typed(&item.text) } else { injection::defuse(&item.text) };
            items.push(Item { text, ..item });
        }
    }
    let text = if items.is_empty() { String::new() } else { injection::wrap(project, heading, &lines) };
    Selection { items, text }
}

/// For each match, whether it is strong and sound enough to be volunteered.
pub fn fitness(matches: &[Match], settings: &Settings, now: u64) -> Vec<bool> {
    let best = matches.iter().map(|found| found.score).fold(0.0, f64::max);
    let is_fit = |found: &Match| {
        found.clears_floor
            && found.score >= BEHIND * best
            && is_trusted(&found.experience, settings)
            && lesson::is_specific(&found.experience)
            && !is_stale_warning(found, matches, settings, now)
    };
    matches.iter().map(is_fit).collect()
}

pub fn is_trusted(experience: &Experience, settings: &Settings) -> bool {
    experience.pinned || experience.note.is_some() || experience.confidence >= settings.share(FORGET_CONFIDENCE)
}

fn lessons(
    tx: &mut Tx,
    project: &Project,
    settings: &Settings,
    prompt: &str,
    limit: usize,
    floor: bool,
) -> Result<Vec<Ranked>> {
    let global = Project::global(tx)?;
    let mut matches = rank::matches(tx, project, prompt, limit)?;
    if project.id != global.id {
        matches.extend(rank::matches(tx, &global, prompt, limit)?);
    }
    if floor {
        let fit = fitness(&matches, settings, tx.now);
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
        let item = Item { id: experience.id.clone(), text, reason: reason(&found, prompt), sources };
        Ranked { item, is_typed: experience.note.is_some() }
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
    let languages = words::Languages::of(prompt);
    let tokens = words::read(text::head(prompt, 4000), &languages);
    let spoken = |term: &String| {
        if term.starts_with(text::is_cjk) {
            return Some(term.clone());
        }
        let exact = tokens.iter().find(|token| token.term == *term);
        let token = exact.or_else(|| tokens.iter().find(|token| words::variants(token, &languages).contains(term)))?;
        Some(token.written.to_owned())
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
