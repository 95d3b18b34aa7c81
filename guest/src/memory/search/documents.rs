//! What a search finds: an experience, a turn's exchange, or both where they have one id.

use std::collections::BTreeMap;

use pawl_protocol::console::answer::Part;

use super::{terms, word_index};
use crate::base::error::{Error, Result};
use crate::base::redact::{Source, redact_as};
use crate::base::words::{self, Languages};
use crate::base::{hash, text};
use crate::memory::lessons::lesson;
use crate::memory::records::exchanges::{self, Exchange};
use crate::memory::records::experience::Experience;
use crate::memory::records::turn_log::{self, Logged};
use crate::memory::records::{self, tombstones};
use crate::project::Project;
use crate::project::derived::RULES;
use crate::store::{Tx, last_part};
use crate::turn::kind;

/// The terms of an ordinary turn, repeats included. A longer one needs more of a word for the same weight.
const USUAL_TERMS: f64 = 200.0;
const LONGEST_LITERAL: usize = 60;
const BATCH: usize = 40;

pub struct Document {
    /// For a turn too small to have one, a stand-in.
    pub experience: Experience,
    pub is_stand_in: bool,
    pub exchange: Option<Exchange>,
    /// The log's entry of that exchange.
    pub logged: Option<Logged>,
}

/// The texts to search, in the order in which they make the better passage.
pub fn parts(experience: Option<&Experience>, exchange: Option<&Exchange>) -> Vec<(Part, String)> {
    let none = Experience::default();
    let record = experience.filter(|record| !record.absorbed).unwrap_or(&none);
    let said = exchange.filter(|exchange| !exchange.answer.is_empty()).map(|exchange| &exchange.answer);
    let report = record.report.as_ref().filter(|_| record.agents_note().is_none());
    let asked = exchange.map(|exchange| &exchange.task).filter(|_| record.task.is_empty()).unwrap_or(&record.task);
    let lessons = [
        // A secret that the user chose to keep stays out of the index.
        record.note.as_ref().map(|note| redact_as(Source::Typed, note)),
        record.agents_note().map(str::to_owned),
        record.reflection.as_ref().map(|lesson| lesson.reusable_lesson.clone()),
    ];
    let mut parts = Vec::from_iter(said.or(report).map(|answer| (Part::Answer, answer.clone())));
    parts.extend(lessons.into_iter().flatten().map(|lesson| (Part::Lesson, lesson)));
    for obstacle in &record.obstacles {
        let fix = obstacle.fix.iter().map(|fix| format!(" Fix: {fix}")).collect::<String>();
        parts.push((Part::Error, format!("{} (from {}){fix}", obstacle.error, text::quote(&obstacle.call, 160))));
    }
    parts.push((Part::Prompt, asked.clone()));
    parts.push((Part::Files, record.files.iter().map(|file| file.path.as_str()).collect::<Vec<_>>().join(", ")));
    parts.push((Part::Commands, [&record.checks[..], &record.commands[..]].concat().join("; ")));
    parts.retain(|(_, text)| !text.is_empty());
    parts
}

/// Numbers and files' names, which are looked for whole. Recall has no use for them.
pub fn literals(text: &str) -> impl Iterator<Item = String> {
    let runs = text.split(|c: char| !c.is_ascii_alphanumeric());
    let numbers = runs.filter(|run| run.starts_with(|c: char| c.is_ascii_digit()));
    let is_file = |run: &&str| {
        let (name, ending) = run.rsplit_once('.').unwrap_or_default();
        name.len() > 1 && ending.len() <= 6 && ending.starts_with(|c: char| c.is_ascii_lowercase())
    };
    let names = text.split(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c));
    let files = names.map(|run| run.trim_end_matches('.')).filter(is_file);
    numbers.chain(files).filter(|literal| literal.len() <= LONGEST_LITERAL).map(str::to_lowercase)
}

/// Recall marks the term of a whole identifier. To a search, `SQLite` and `sqlite` are one word.
pub fn whatever_the_case(term: &str) -> &str {
    term.trim_start_matches('_')
}

/// Each term's count, saturated as in BM25.
fn weights(parts: &[(Part, String)]) -> BTreeMap<String, u16> {
    let prompt = parts.iter().find(|(part, _)| *part == Part::Prompt).map_or("", |(_, text)| text);
    let mut counts: BTreeMap<String, f64> = BTreeMap::new();
    for (part, text) in parts {
        let terms = match part {
            Part::Files | Part::Commands | Part::Error => words::code_tokens(text),
            _ => words::tokens_in(text, &Languages::in_context(text, prompt)),
        };
        for term in terms.into_iter().chain(literals(text)) {
            *counts.entry(whatever_the_case(&term).to_owned()).or_default() += 1.0;
        }
    }
    let half_at = 0.6 + 0.6 * counts.values().sum::<f64>() / USUAL_TERMS;
    let weight = |count: f64| (f64::from(word_index::HEAVIEST) * count / (count + half_at)).ceil() as u16;
    counts.into_iter().map(|(term, count)| (term, weight(count))).collect()
}

/// Brings the index up to date with whatever has this id now.
pub fn refresh(tx: &mut Tx, project: &Project, id: &str) -> Result<()> {
    let parts = parts(records::load(tx, project, id)?.as_ref(), exchanges::load(tx, project, id)?.as_ref());
    let rules = RULES.to_string();
    let digest = hash::key(&parts.iter().map(|(_, text)| text.as_str()).chain([rules.as_str()]).collect::<Vec<_>>());
    match word_index::filed(tx, project, id)? {
        Some(filed) if filed.digest == digest => Ok(()),
        None if parts.is_empty() => Ok(()),
        filed => word_index::file(tx, project, id, filed, &weights(&parts), digest),
    }
}

/// Indexes a batch of ids, and drops what a release without exchanges has forgotten.
/// Gives the last id of the batch, or none at the end.
pub fn catch_up(tx: &mut Tx, project: &Project, after: &str) -> Result<Option<String>> {
    let mut ids = Vec::new();
    for prefix in [project.key(records::TABLE), project.key(exchanges::TABLE), word_index::filed_prefix(project)] {
        let keys = tx.scan_keys(&prefix, Some(&format!("{prefix}{after}")), BATCH)?;
        ids.extend(keys.iter().map(|key| last_part(key).to_owned()));
    }
    let mut ids = hash::set(ids);
    ids.truncate(BATCH);
    for exchange in exchanges::load_many(tx, project, &ids)? {
        if live_turn(tx, project, &exchange)?.is_none() {
            tx.delete(exchanges::key(project, &exchange.id));
        }
    }
    ids.iter().try_for_each(|id| refresh(tx, project, id))?;
    Ok(ids.last().filter(|_| ids.len() == BATCH).cloned())
}

/// None if its turn has been forgotten.
pub fn live_turn(tx: &mut Tx, project: &Project, exchange: &Exchange) -> Result<Option<Logged>> {
    let logged = turn_log::load(tx, project, &exchange.key)?;
    let is_buried = project.needs_rebuild() && tombstones::is_forgotten(tx, project, &exchange.id)?;
    Ok(logged.filter(|logged| logged.exchange.as_ref() == Some(&exchange.id) && !is_buried))
}

fn stand_in(exchange: &Exchange, logged: &Logged) -> Experience {
    Experience {
        id: exchange.id.clone(),
        sources: vec![logged.id.clone()],
        at: logged.at,
        touched: logged.at,
        origin: "turn".to_owned(),
        harness: logged.harness.clone(),
        task: exchange.task.clone(),
        pattern: kind::of_task(&exchange.task).map(str::to_owned),
        outcome: logged.outcome.clone(),
        report: lesson::report(&exchange.answer),
        screened: true,
        confidence: 1.0,
        rules: RULES,
        ..Experience::default()
    }
}

impl Document {
    pub fn load(tx: &mut Tx, project: &Project, id: &str) -> Result<Option<Self>> {
        let record = records::load(tx, project, id)?;
        Self::of(tx, project, id, record)
    }

    /// For a caller that has read the experience already.
    pub fn of(tx: &mut Tx, project: &Project, id: &str, record: Option<Experience>) -> Result<Option<Self>> {
        let exchange = exchanges::load(tx, project, id)?;
        let logged = exchange.as_ref().map(|exchange| live_turn(tx, project, exchange)).transpose()?.flatten();
        let exchange = exchange.filter(|_| logged.is_some());
        let is_stand_in = record.is_none();
        let experience = record.or_else(|| Some(stand_in(exchange.as_ref()?, logged.as_ref()?)));
        Ok(experience.map(|experience| Self { experience, is_stand_in, exchange, logged }))
    }

    /// Those of a project whose ids begin so.
    pub fn starting_with(tx: &mut Tx, project: &Project, start: &str) -> Result<Vec<Self>> {
        let mut ids = Vec::new();
        for table in [records::TABLE, exchanges::TABLE].into_iter().filter(|_| start.len() >= 4) {
            let keys = tx.scan_keys(&project.key(&format!("{table}{}", start.to_lowercase())), None, 2)?;
            ids.extend(keys.iter().map(|key| last_part(key).to_owned()));
        }
        hash::set(ids).iter().filter_map(|id| Self::load(tx, project, id).transpose()).collect()
    }

    /// Looks in every project for an id, or for the start of one.
    pub fn find(tx: &mut Tx, id: &str) -> Result<(Project, Self)> {
        let mut found = Vec::new();
        for project in Project::known(tx)? {
            found.extend(Self::starting_with(tx, &project, id)?.into_iter().map(|own| (project.clone(), own)));
        }
        if found.windows(2).any(|pair| pair[0].1.experience.id != pair[1].1.experience.id) {
            return Err(Error::invalid(format!("more than one experience starts with `{id}`")));
        }
        found.pop().ok_or_else(|| Error::not_found("experience", id))
    }

    /// Its own experience or, for a repeat of an earlier turn, that turn's.
    pub fn record(&self, tx: &mut Tx, project: &Project) -> Result<Option<Experience>> {
        if !self.is_stand_in {
            return Ok(Some(self.experience.clone()));
        }
        Ok(records::load_many(tx, project, self.logged.iter().flat_map(|logged| &logged.experience))?.pop())
    }

    /// An experience that can be edited, which a stand-in becomes.
    pub fn into_record(self, tx: &mut Tx, project: &mut Project) -> Result<Experience> {
        if let Some(record) = self.record(tx, project)? {
            return Ok(record);
        }
        if let Some(logged) = self.logged.clone() {
            turn_log::save(tx, project, &Logged { experience: Some(self.experience.id.clone()), ..logged })?;
        }
        let terms = terms::document(&self.experience.task, &[], self.answer().unwrap_or_default(), &[]);
        Ok(Experience { terms, ..self.experience })
    }

    pub fn answer(&self) -> Option<&str> {
        self.exchange.as_ref().map(|exchange| exchange.answer.as_str()).filter(|answer| !answer.is_empty())
    }

    pub fn log(&self) -> Option<String> {
        self.exchange.as_ref()?.log.clone()
    }

    pub fn parts(&self) -> Vec<(Part, String)> {
        parts(Some(&self.experience), self.exchange.as_ref())
    }
}
