//! One implementation behind the command, the page and the agent's tool.

mod care;
mod export;
mod holdout;
mod import;
mod memory;
mod profile;
mod projects;
pub mod protocol;
mod stats;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::base::project::{Place, Project};
use crate::base::redact::redact_by_name;
use crate::base::store::{Tx, decode};
use crate::guard::{calls, journal, pardon};
use crate::settings::{self, Settings, Values};
use crate::skills::change::{self, LEDGER};
use crate::skills::library::{self, State};
use crate::skills::{collect, drafting, inspect, notes, review, summary};
use protocol::{Command, Query, Request};

/// What any request may carry.
struct Context {
    place: Option<Place>,
    utc_offset: i32,
    overrides: Values,
    cursor: Option<String>,
    limit: usize,
}

impl<T> Request<T> {
    fn split(self) -> (Context, T) {
        let limit = self.limit.unwrap_or(50).clamp(1, 1000);
        (
            Context {
                place: self.project,
                utc_offset: self.utc_offset,
                overrides: self.settings,
                cursor: self.cursor,
                limit,
            },
            self.op,
        )
    }
}

impl Context {
    /// The request's project, or all of them.
    fn projects(&self, tx: &mut Tx) -> Result<Vec<Project>> {
        Project::chosen(tx, self.place.as_ref())
    }

    fn project(&self, tx: &mut Tx) -> Result<Project> {
        Project::resolve(tx, self.place.as_ref().ok_or_else(|| Error::invalid("this request needs a project"))?)
    }

    fn project_or_global(&self, tx: &mut Tx) -> Result<Project> {
        if self.place.is_some() { self.project(tx) } else { Project::global(tx) }
    }

    fn project_id(&self, tx: &mut Tx) -> Result<Option<String>> {
        self.place.as_ref().map(|place| Project::resolve(tx, place).map(|project| project.id)).transpose()
    }

    fn settings(&self, tx: &mut Tx) -> Result<Settings> {
        let project = self.project_id(tx)?;
        Settings::load(tx, project.as_deref(), None)?.with(&self.overrides)
    }

    /// A page of items that are sorted by their keys.
    fn page(&self, items: impl Iterator<Item = (String, Value)>) -> Value {
        let mut items: Vec<_> =
            items.filter(|(key, _)| Some(key) > self.cursor.as_ref()).take(self.limit + 1).collect();
        let has_more = items.len() > self.limit;
        items.truncate(self.limit);
        let next = items.last().filter(|_| has_more).map(|(key, _)| key.clone());
        json!({ "items": items.into_iter().map(|(_, item)| item).collect::<Vec<_>>(), "next": next })
    }
}

pub fn query(tx: &mut Tx, request: Request<Query>) -> Result<Value> {
    let (context, query) = request.split();
    let context = &context;
    match query {
        Query::Status {} => stats::status(tx, context),
        Query::Stats { days } => stats::stats(tx, context, days.unwrap_or(30)),
        Query::SessionStatus { harness, session, agent } => {
            stats::session(tx, context, harness.zip(session), agent.as_deref())
        }
        Query::JournalList { rule, action, model, session, since } => {
            let project = context.project_id(tx)?;
            let mut entries = journal::entries(tx, project.as_deref())?;
            let total = entries.len();
            entries.retain(|entry| {
                rule.as_ref().is_none_or(|rule| entry.rule.eq_ignore_ascii_case(rule))
                    && action.as_ref().is_none_or(|action| json!(entry.action) == action.to_lowercase())
                    && model.as_ref().is_none_or(|part| {
                        entry.model.as_deref().unwrap_or("unknown").to_lowercase().contains(&part.to_lowercase())
                    })
                    && (session.is_none() || entry.session == session)
                    && Some(entry.at) >= since
            });
            let mut page = context.page(entries.iter().map(|entry| (entry.key(), entry.view())));
            (page["total"], page["matched"]) = (total.into(), entries.len().into());
            Ok(page)
        }
        Query::JournalStats {} => {
            let project = context.project_id(tx)?;
            Ok(journal::stats(&journal::entries(tx, project.as_deref())?, context.utc_offset))
        }
        Query::SettingsList { key, model } => {
            settings::edit::list(tx, context.place.as_ref(), model.as_deref(), key.as_deref())
        }
        Query::MemoryList {} => memory::list(tx, context),
        Query::MemorySearch { text } => memory::search(tx, context, &text),
        Query::MemoryShow { id } => memory::show(tx, &id),
        Query::PreferencesList {} => profile::preferences(tx, context),
        Query::FactsList { text } => profile::facts(tx, context, text.as_deref()),
        Query::ProjectsList {} => projects::list(tx),
        Query::JobsList {} => stats::jobs(tx),
        Query::Export {} => export::page(tx, context),
        Query::Redact { text, path } => Ok(json!({ "text": redact_by_name(&path, &text) })),
        Query::CallsScan { steps } => Ok(calls::scan(&steps, &Settings::default().with(&context.overrides)?)),
        Query::SkillsList {} => context.settings(tx).and_then(|settings| inspect::list(tx, &settings)),
        Query::SkillsShow { name, against } => {
            context.settings(tx).and_then(|settings| inspect::show(tx, &settings, &name, against.as_deref()))
        }
        Query::SkillsHealth {} => context.settings(tx).and_then(|settings| inspect::health(tx, &settings)),
        Query::SkillsPending {} => context.settings(tx).and_then(|settings| inspect::pending(tx, &settings)),
        Query::SkillsToday {} => summary::today(tx, context.utc_offset),
        Query::SkillsLog {} => {
            let entries = tx.scan_bytes(LEDGER, context.cursor.as_deref(), context.limit + 1)?;
            Ok(context.page(
                entries.into_iter().filter_map(|(key, bytes)| Some((key, decode::<change::Entry>(&bytes)?.view()))),
            ))
        }
        Query::StoreCheck {} => care::check(tx, context),
        Query::Preview { command } => {
            let command = Command::deserialize(command).map_err(|error| {
                Error::invalid(format!("invalid command: {}", crate::base::redact::excerpt(&error.to_string(), 600)))
            })?;
            let answer = run(tx, context, command);
            tx.discard();
            answer
        }
    }
}

pub fn command(tx: &mut Tx, request: Request<Command>) -> Result<Value> {
    let (context, command) = request.split();
    run(tx, &context, command)
}

fn run(tx: &mut Tx, context: &Context, command: Command) -> Result<Value> {
    match command {
        Command::SettingsSet { values, model } => {
            settings::edit::change(tx, context.place.as_ref(), model.as_deref(), &values)
        }
        Command::Allow {} => Ok(pardon::allow_next(tx)),
        Command::JournalWrong { id } => pardon::mark_wrong(tx, &id),
        Command::JournalClear {} => {
            let project = context.project_id(tx)?;
            Ok(json!({ "removed": journal::clear(tx, project.as_deref())?, "erased": true }))
        }
        Command::MemoryAdd { text } => memory::add(tx, context, &text),
        Command::MemoryEdit { id, text, pinned, rating } => memory::edit(tx, &id, text.as_deref(), pinned, rating),
        Command::MemoryForget { ids, .. } if !ids.is_empty() => memory::forget_ids(tx, &ids),
        Command::MemoryForget { all: false, since: None, before: None, .. } => {
            Err(Error::invalid("say what to forget: ids, all, or a span of time"))
        }
        Command::MemoryForget { since, before, .. } => {
            memory::forget_span(tx, context, since.unwrap_or(0)..before.unwrap_or(u64::MAX))
        }
        Command::MemoryCollect {} => memory::collect(tx, context),
        Command::PreferencesAdd { text } => profile::add_preference(tx, context, &text),
        Command::PreferencesApprove { id } => profile::approve(tx, &id),
        Command::FactsSet { predicate, object } => profile::set_fact(tx, context, &predicate, &object),
        Command::ProjectsRename { name } => projects::rename(tx, context, &name),
        Command::ProjectsMerge { into } => projects::merge(tx, context, &into),
        Command::Import { items } => import::import(tx, context, items),
        Command::StoreRepair {} => care::repair(tx, context),
        Command::LibrarySync { files, foreign } => library::sync(tx, &files, foreign, context.utc_offset),
        Command::LibrarySetup { command } => review::set_up(tx, &command),
        Command::SkillsEnable { name } => {
            context.settings(tx).and_then(|settings| review::enable(tx, &settings, &name, State::Candidate))
        }
        Command::SkillsRestore { name } => {
            context.settings(tx).and_then(|settings| review::enable(tx, &settings, &name, State::Archived))
        }
        Command::SkillsMerge { name, into, text } => {
            context.settings(tx).and_then(|settings| review::merge(tx, &settings, &name, &into, text.as_deref()))
        }
        Command::SkillsEdit { name, text } => {
            context.settings(tx).and_then(|settings| review::edit(tx, &settings, &name, &text))
        }
        Command::SkillsReject { name, reason } => review::reject(tx, &name, reason.as_deref()),
        Command::SkillsArchive { name } => review::archive(tx, &name),
        Command::SkillsDraft { window, text } => {
            let window = window
                .map(|id| collect::load(tx, &id)?.ok_or_else(|| Error::not_found("waiting work", &id)))
                .transpose()?;
            let settings = context.settings(tx)?;
            let answer = drafting::accept(tx, &settings, window.as_ref(), &text)?;
            // Whoever wrote it is there to mend it, so the window is kept.
            if answer["action"] == "refuse" {
                Err(Error::invalid(answer["summary"].as_str().unwrap_or_default()))
            } else {
                Ok(answer)
            }
        }
        Command::SkillsNote { title, text } => notes::add(tx, title.as_deref(), &text, context.utc_offset),
        Command::SkillsSummary { text } => summary::save(tx, text.as_deref(), context.utc_offset),
        Command::SkillsUndo { id } => review::undo(tx, id.as_deref()),
        Command::SkillsFinish {} => review::finish(tx),
    }
}
