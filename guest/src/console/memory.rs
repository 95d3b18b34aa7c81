//! Looking at experiences, and editing or forgetting them.

use std::ops::Range;

use serde_json::{Value, json};

use super::Context;
use crate::base::error::{Error, Result};
use crate::base::project::Project;
use crate::base::redact::redact;
use crate::base::store::{Tx, last_part};
use crate::base::time::newest_first;
use crate::base::{hash, text};
use crate::memory::experience::Experience;
use crate::memory::facts::Facts;
use crate::memory::outcome::Rating;
use crate::memory::preferences::Profile;
use crate::memory::records::{self, BY_TIME};
use crate::memory::terms::Tokenizer;
use crate::memory::{forget, groups, lesson, rank, recall, retention, turn_log};
use crate::session::state::State;
use crate::settings::Settings;
use crate::settings::schema::EXCLUDED;

/// Experiences forgotten in one transaction.
const BATCH: usize = 40;

fn item(project: &Project, experience: &Experience) -> Value {
    let outcome = &experience.outcome;
    let (lesson_by, heading) = match (&experience.note, &experience.reflection) {
        (Some(note), _) => ("user", note.as_str()),
        (_, Some(reflection)) => ("model", reflection.reusable_lesson.as_str()),
        _ => ("rules", ""),
    };
    let is_scored = experience.is_scored();
    json!({
        "id": experience.id,
        "project": project.id,
        "projectName": project.name,
        "at": experience.at,
        "title": lesson::title(if experience.task.is_empty() { heading } else { &experience.task }),
        "text": lesson::text(experience, None, false),
        "origin": experience.origin,
        "harness": experience.harness,
        "pattern": experience.pattern,
        "score": is_scored.then(|| outcome.score()),
        "estimate": is_scored.then(|| outcome.estimate()),
        "verdict": outcome.verdict(),
        "difficulty": outcome.difficulty(),
        "confidence": experience.confidence,
        "uses": experience.uses,
        "pinned": experience.pinned,
        "generation": if experience.old { "old" } else { "young" },
        "lessonBy": lesson_by,
        "sources": experience.sources,
    })
}

/// What is global holds in every project, so it is listed with each.
fn projects_with_global(tx: &mut Tx, context: &Context) -> Result<Vec<Project>> {
    let mut projects = context.projects(tx)?;
    let global = Project::global(tx)?;
    if projects.iter().all(|project| project.id != global.id) {
        projects.push(global);
    }
    Ok(projects)
}

pub fn list(tx: &mut Tx, context: &Context) -> Result<Value> {
    let projects = projects_with_global(tx, context)?;
    let mut newest: Vec<(String, &Project)> = Vec::new();
    for project in &projects {
        let prefix = project.key(BY_TIME);
        let after = context.cursor.as_ref().map(|cursor| format!("{prefix}{cursor}"));
        newest.extend(
            tx.scan_keys(&prefix, after.as_deref(), context.limit + 1)?
                .iter()
                .map(|key| (key[prefix.len()..].to_owned(), project)),
        );
    }
    newest.sort_by(|a, b| a.0.cmp(&b.0));
    let mut items = Vec::new();
    for (position, project) in newest.into_iter().take(context.limit + 1) {
        items.extend(
            records::load(tx, project, last_part(&position))?.map(|experience| (position, item(project, &experience))),
        );
    }
    let mut page = context.page(items.into_iter());
    page["total"] = projects.iter().map(|project| project.count("experiences")).sum::<usize>().into();
    Ok(page)
}

pub fn search(tx: &mut Tx, context: &Context, words: &str) -> Result<Value> {
    let (tokenizer, words) = (Tokenizer::new(), redact(words));
    let mut found = Vec::new();
    for project in projects_with_global(tx, context)? {
        for hit in rank::matches(tx, &project, &tokenizer, &words, context.limit)? {
            let mut item = item(&project, &hit.experience);
            (item["reason"], item["clearsFloor"]) =
                (recall::reason(&hit, &tokenizer, &words).into(), hit.clears_floor.into());
            found.push((hit.score, item));
        }
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(
        json!({ "items": found.into_iter().take(context.limit).map(|(_, item)| item).collect::<Vec<_>>(), "next": null }),
    )
}

pub fn show(tx: &mut Tx, id: &str) -> Result<Value> {
    let (project, experience) = records::find(tx, id)?;
    let (mut shown, record) = (item(&project, &experience), json!(experience));
    for field in
        ["task", "files", "checks", "commands", "obstacles", "report", "reflection", "note", "outcome", "lastReason"]
    {
        shown[field] = record[field].clone();
    }
    shown["group"] = json!(groups::load_many(tx, &project, experience.group.as_deref())?.pop());
    Ok(shown)
}

pub fn add(tx: &mut Tx, context: &Context, note: &str) -> Result<Value> {
    let mut project = context.project_or_global(tx)?;
    let settings = Settings::load(tx, Some(&project.id), None)?;
    if note.trim().is_empty() || settings.flag(EXCLUDED) {
        return Err(Error::invalid(if note.trim().is_empty() {
            "the lesson is empty"
        } else {
            "this project is excluded, so nothing is recorded for it"
        }));
    }
    let mut id = hash::id(&[&project.id, &redact(note)]);
    // The user's word brings a forgotten lesson back, under an id of its own.
    while forget::is_forgotten(tx, &project, &id)? {
        id = hash::id(&[&id]);
    }
    if records::load(tx, &project, &id)?.is_none() {
        records::put(tx, &mut project, &Experience::written(id.clone(), "user", note, tx.now))?;
        retention::collect(tx, &mut project, &settings, Some(&id))?;
    }
    Ok(json!({ "id": id }))
}

pub fn edit(tx: &mut Tx, id: &str, note: Option<&str>, pinned: Option<bool>, rating: Option<Rating>) -> Result<Value> {
    let (mut project, mut experience) = records::find(tx, id)?;
    if let Some(note) = note {
        let note = Some(text::clip(redact(note).trim(), 2000)).filter(|note| !note.is_empty());
        let tokenizer = Tokenizer::new();
        experience.terms = match &note {
            Some(note) if experience.task.is_empty() => tokenizer.document(note, &[], "", &[]),
            Some(note) => tokenizer.document(&format!("{note}\n{}", experience.task), &[], "", &experience.files),
            None if experience.task.is_empty() => {
                return Err(Error::invalid("this lesson has no other text; forget it instead"));
            }
            None => tokenizer.document(
                &experience.task,
                &[],
                experience.report.as_deref().unwrap_or_default(),
                &experience.files,
            ),
        };
        (experience.note, experience.touched, experience.confidence) = (note, tx.now, 1.0);
    }
    experience.pinned = pinned.unwrap_or(experience.pinned);
    experience.outcome.rating = rating.or(experience.outcome.rating);
    records::put(tx, &mut project, &experience)?;
    if let Some(turn) = experience.sources.first().filter(|_| rating.is_some()) {
        let settings = Settings::load(tx, Some(&project.id), None)?;
        let key = turn_log::key(turn, experience.harness.is_none().then_some(&experience.task));
        turn_log::revise(tx, &mut project, &settings, &key, |outcome| outcome.rating = rating)?;
    }
    let mut shown = show(tx, &experience.id)?;
    shown["erased"] = note.is_some().into();
    Ok(shown)
}

fn forget_fact(tx: &mut Tx, id: &str) -> Result<bool> {
    let mut was_found = false;
    for project in Project::known(tx)? {
        let mut facts = Facts::load(tx, &project)?;
        if let Some(at) = facts.facts.iter().position(|fact| fact.id_in(&project) == id) {
            facts.facts.remove(at).bury(tx, &project);
            facts.save(tx, &project);
            was_found = true;
        }
    }
    Ok(was_found)
}

pub fn forget_ids(tx: &mut Tx, ids: &[String]) -> Result<Value> {
    let ids = hash::set(ids);
    for id in &ids {
        let mut profile = Profile::load(tx)?;
        match (records::find(tx, id), profile.find(id).map(|preference| preference.id.clone())) {
            (Ok((mut project, experience)), _) => drop(forget::forget(tx, &mut project, &[experience.id])?),
            (_, Ok(preference)) => {
                profile.decline(&preference);
                profile.save(tx);
                forget::erase_derived(tx, &[])?;
            }
            (Err(error), _) => forget_fact(tx, id)?.then_some(()).ok_or(error)?,
        }
    }
    Ok(json!({ "forgotten": ids.len(), "more": false, "erased": true, "work": true }))
}

pub fn forget_span(tx: &mut Tx, context: &Context, span: Range<u64>) -> Result<Value> {
    for mut project in context.projects(tx)? {
        let prefix = project.key(BY_TIME);
        // `~` sorts after every id.
        let bound = |at: u64| format!("{prefix}{}/~", newest_first(at));
        let after = (span.end <= crate::base::time::LATEST).then(|| bound(span.end));
        let keys = tx.scan_keys(&prefix, after.as_deref(), BATCH)?;
        let ids: Vec<String> =
            keys.iter().filter(|key| **key < bound(span.start)).map(|key| last_part(key).to_owned()).collect();
        if !ids.is_empty() {
            let forgotten = forget::forget(tx, &mut project, &ids)?;
            // An entry without a record would otherwise come up for ever.
            keys.iter().take(ids.len()).for_each(|key| tx.delete(key));
            return Ok(json!({ "forgotten": forgotten, "more": true }));
        }
    }
    for project in context.projects(tx)? {
        super::profile::forget_span(tx, &project, &span)?;
        let unstored = State::unstored_turns(tx, &project, &span)?;
        State::erase_turns(tx, &|turn| unstored.iter().any(|id| id == turn))?;
    }
    Ok(json!({ "forgotten": 0, "more": false, "erased": true, "work": true }))
}

pub fn collect(tx: &mut Tx, context: &Context) -> Result<Value> {
    for mut project in context.projects(tx)? {
        let settings = Settings::load(tx, Some(&project.id), None)?;
        if retention::collect(tx, &mut project, &settings, None)? {
            return Ok(json!({ "more": true }));
        }
    }
    Ok(json!({ "more": false }))
}
