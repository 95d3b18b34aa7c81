//! Looking at experiences, and adding or editing them.

use pawl_protocol::console::answer::{
    Added, Author, EditedExperience, ExperienceDetails, ExperienceGroup, ExperienceItem, ExperiencePage,
    FoundExperience, Generation, ModelLesson, ObstacleItem, Page, Part, Progress, TouchedFile, TurnOutcome,
};
use pawl_protocol::console::command::MemoryEdit;
use pawl_protocol::settings::EXCLUDED;

use crate::app::Context;
use crate::base::error::{Error, Result};
use crate::base::order::Order;
use crate::base::redact::redact;
use crate::base::typed::{self, Typing};
use crate::base::{hash, prose, text};
use crate::memory::lessons::lesson::{self, LONGEST_NOTE};
use crate::memory::notes::Notes;
use crate::memory::notes::pitfalls::Pitfalls;
use crate::memory::records::experience::{Experience, LESSON_ORIGIN, Reflection};
use crate::memory::records::{self, BY_TIME, groups, tombstones, turn_log};
use crate::memory::search::documents::Document;
use crate::memory::search::find::{self, Hit};
use crate::memory::upkeep::retention;
use crate::project::Project;
use crate::settings::Settings;
use crate::store::{Tx, last_part};
use crate::trace::files::File;
use crate::trace::fix::Obstacle;
use crate::turn::outcome::Outcome;

fn item(project: &Project, experience: &Experience) -> ExperienceItem {
    let outcome = &experience.outcome;
    let lesson_by = match (&experience.note, &experience.reflection) {
        (Some(_), _) => Author::User,
        (_, Some(_)) => Author::Model,
        _ if experience.agents_note().is_some() => Author::Agent,
        _ => Author::Rules,
    };
    let is_scored = experience.is_scored();
    ExperienceItem {
        id: experience.id.clone(),
        project: project.id.clone(),
        project_name: project.name.clone(),
        at: experience.at,
        title: experience.heading(),
        text: lesson::text(experience, None, false),
        origin: experience.origin.clone(),
        harness: experience.harness.clone(),
        pattern: experience.pattern.clone(),
        score: is_scored.then(|| outcome.score()),
        estimate: is_scored.then(|| outcome.estimate()),
        verdict: outcome.verdict(),
        difficulty: outcome.difficulty().to_owned(),
        confidence: experience.confidence,
        uses: experience.uses,
        pinned: experience.pinned,
        generation: if experience.old { Generation::Old } else { Generation::Young },
        lesson_by,
        sources: experience.sources.clone(),
    }
}

pub fn list(tx: &mut Tx, context: &Context) -> Result<ExperiencePage> {
    let projects = context.projects_with_global(tx)?;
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
    newest.order_by(|a, b| a.0.cmp(&b.0));
    let mut items = Vec::new();
    for (position, project) in newest.into_iter().take(context.limit + 1) {
        items.extend(
            records::load(tx, project, last_part(&position))?.map(|experience| (position, item(project, &experience))),
        );
    }
    let total = projects.iter().map(|project| project.count("experiences")).sum();
    Ok(ExperiencePage { page: context.page(items.into_iter()), total })
}

pub fn search(tx: &mut Tx, context: &Context, words: &str) -> Result<Page<FoundExperience>> {
    let projects = context.projects_with_global(tx)?;
    let found = |Hit { project, document, reason, is_recalled, part, passage, .. }| {
        let answer = document.answer().filter(|_| part != Part::Answer);
        FoundExperience {
            item: item(&project, &document.experience),
            reason,
            clears_floor: is_recalled,
            passage,
            part,
            answer: answer.map(|answer| prose::shorten(&text::one_line(text::head(answer, 600)), 300)),
            log: document.log(),
        }
    };
    let hits = find::search(tx, &projects, &redact(words), context.limit)?;
    Ok(Page { items: hits.into_iter().map(found).collect(), next: None })
}

fn outcome_view(outcome: Outcome) -> TurnOutcome {
    TurnOutcome {
        end: outcome.end,
        goal: outcome.goal,
        calls: outcome.calls,
        failed: outcome.failed,
        steps: outcome.steps,
        guards: outcome.guards,
        edited: outcome.edited,
        last_check: outcome.last_check,
        verified: outcome.verified,
        rating: outcome.rating,
        steered: outcome.steered,
        restated: outcome.restated,
        corrected: outcome.corrected,
        correction: outcome.correction,
        judged: outcome.judged,
        imported_score: outcome.imported_score,
    }
}

fn lesson_view(lesson: Reflection) -> ModelLesson {
    let Reflection { what_worked, what_failed, what_to_try_differently, reusable_lesson, .. } = lesson;
    ModelLesson { what_worked, what_failed, what_to_try_differently, reusable_lesson }
}

pub fn show(tx: &mut Tx, id: &str) -> Result<ExperienceDetails> {
    let (project, document) = Document::find(tx, id)?;
    let (answer, log, experience) = (document.answer().map(str::to_owned), document.log(), document.experience);
    let group = groups::load_many(tx, &project, experience.group.as_deref())?.pop();
    let file = |File { path, weight, edited, .. }| TouchedFile { path, weight, edited };
    let obstacle = |Obstacle { error, call, keys, fix, withheld, rank, .. }| ObstacleItem {
        error,
        call,
        keys,
        fix,
        withheld,
        rank,
    };
    Ok(ExperienceDetails {
        item: item(&project, &experience),
        files: experience.files.into_iter().map(file).collect(),
        obstacles: experience.obstacles.into_iter().map(obstacle).collect(),
        reflection: experience.reflection.map(lesson_view),
        outcome: outcome_view(experience.outcome),
        group: group.map(|group| ExperienceGroup { id: group.id, members: group.members, lesson: group.lesson }),
        task: experience.task,
        answer,
        log,
        checks: experience.checks,
        commands: experience.commands,
        report: experience.report,
        note: experience.note,
        last_reason: experience.last_reason,
    })
}

pub fn add(tx: &mut Tx, context: &Context, typing: &mut Typing, note: &str) -> Result<Added> {
    let note = typing.take("the lesson", note, LONGEST_NOTE)?;
    if note.is_empty() {
        return Err(Error::invalid("the lesson is empty"));
    }
    let mut project = context.entered_project(tx)?.map_or_else(|| Project::global(tx), Ok)?;
    let settings = Settings::load(tx, Some(&project.id), None)?;
    if settings.flag(EXCLUDED) {
        return Err(Error::invalid("this project is excluded, so nothing is recorded for it"));
    }
    // The same lesson has the same id, unless that one was forgotten or edited since.
    let mut id = hash::id(&[&project.id, &note]);
    loop {
        match records::load(tx, &project, &id)? {
            Some(known) if known.note.as_ref() == Some(&note) => {
                return Ok(Added { id, warnings: vec!["this lesson was there already".to_owned()] });
            }
            None if !tombstones::is_forgotten(tx, &project, &id)? => {
                let written = Experience::written(id.clone(), "user", &note, tx.now);
                records::put(tx, &mut project, &Experience { as_typed: typing.has_kept, ..written })?;
                retention::collect(tx, &mut project, &settings, Some(&id))?;
                break;
            }
            _ => id = hash::id(&[&id]),
        }
    }
    Ok(Added { id, warnings: Vec::new() })
}

fn change_note(tx: &mut Tx, project: &Project, experience: &mut Experience, note: String) -> Result<()> {
    let is_edited = !note.is_empty();
    if is_edited {
        experience.set_note(note, tx.now);
    } else {
        experience.remove_note()?;
    }
    // It no longer says what the file does, so it must outlast that entry.
    if experience.origin == LESSON_ORIGIN {
        "user".clone_into(&mut experience.origin);
    }
    for holder in [project.clone(), Project::global(tx)?] {
        Pitfalls::change(tx, &holder, |pitfalls| pitfalls.mark_edited(&project.id, &experience.sources, is_edited))?;
    }
    Ok(())
}

pub fn edit(tx: &mut Tx, typing: &mut Typing, request: &MemoryEdit) -> Result<EditedExperience> {
    let (note, pinned, rating) = (request.text.as_deref(), request.pinned, request.rating);
    let (mut project, document) = Document::find(tx, &request.id)?;
    let mut experience = document.into_record(tx, &mut project)?;
    typed::require_unchanged("this record", request.was.as_deref(), experience.note.as_deref().unwrap_or_default())?;
    if let Some(note) = note {
        change_note(tx, &project, &mut experience, typing.take("the text", note, LONGEST_NOTE)?)?;
        experience.as_typed = typing.has_kept;
    }
    experience.pinned = pinned.unwrap_or(experience.pinned);
    experience.outcome.rating = rating.or(experience.outcome.rating);
    records::put(tx, &mut project, &experience)?;
    if let Some(turn) = experience.sources.first().filter(|_| rating.is_some()) {
        let settings = Settings::load(tx, Some(&project.id), None)?;
        let key = experience.turn_key(turn);
        turn_log::revise(tx, &mut project, &settings, &key, |outcome| outcome.rating = rating)?;
    }
    Ok(EditedExperience { details: show(tx, &experience.id)?, erased: note.is_some(), warnings: Vec::new() })
}

pub fn collect(tx: &mut Tx, context: &Context) -> Result<Progress> {
    for mut project in context.projects(tx)? {
        let settings = Settings::load(tx, Some(&project.id), None)?;
        if retention::collect(tx, &mut project, &settings, None)? {
            return Ok(Progress { more: true });
        }
    }
    Ok(Progress { more: false })
}
