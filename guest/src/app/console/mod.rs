//! One implementation behind the command, the page and the agent's tool.

mod holdout;
mod journal;
mod logs;
mod memory;
mod pitfalls;
mod profile;
mod projects;
mod settings;
mod skills;
mod stats;

use pawl_protocol::console::answer::{List, Redacted};
use pawl_protocol::console::{Command, Operation, Query, Request};
use pawl_protocol::library::{LESSONS, SkillState};
use serde_json::{Value, json};

use super::session::late;
use super::{
    Context, export, forget, import, jobs, lessons_file, merge, repair, report, rescreen, share, summary, tools,
};
use crate::base::error::Result;
use crate::base::redact::{self, Source};
use crate::base::typed::Typing;
use crate::guard::{calls, pardon};
use crate::settings::Settings;
use crate::skills::{inspect, library, notes, review};
use crate::store::Tx;
use crate::trace::call::Step;

/// Taking the request makes the compiler check that the answer is of the type that the protocol gives it.
fn reply<O: Operation>(_request: &O, answer: O::Answer) -> Result<Value> {
    Ok(json!(answer))
}

fn with_settings<T>(tx: &mut Tx, context: &Context, work: impl FnOnce(&mut Tx, &Settings) -> Result<T>) -> Result<T> {
    let settings = context.settings(tx)?;
    work(tx, &settings)
}

pub fn query(tx: &mut Tx, request: Request<Query>) -> Result<Value> {
    let (context, query) = &Context::split(request);
    match query {
        Query::Status(op) => reply(op, stats::status(tx, context)?),
        Query::Stats(op) => reply(op, stats::stats(tx, context, op.days.unwrap_or(30))?),
        Query::Report(op) => reply(op, report::write(tx, context, op)?),
        Query::Brief(op) => reply(op, super::profile::of_next_session(tx, context, op)?),
        Query::Share(op) => reply(op, share::file(tx, context, op)?),
        Query::ToolsList(op) => reply(op, List { items: pawl_protocol::tools::all() }),
        Query::ToolsRead(op) => reply(op, tools::read(tx, context, op)?),
        Query::SessionStatus(op) => {
            late::look_ahead(tx, &op.earlier)?;
            let status = stats::session(tx, context, op)?;
            tx.discard();
            reply(op, status)
        }
        Query::SessionRehearse(op) => {
            let rehearsal = late::rehearse(tx, op, context.utc_offset)?;
            tx.discard();
            reply(op, rehearsal)
        }
        Query::JournalList(op) => reply(op, journal::list(tx, context, op)?),
        Query::JournalStats(op) => reply(op, journal::stats(tx, context)?),
        Query::SettingsList(op) => reply(op, settings::list(tx, context, op)?),
        Query::MemoryList(op) => reply(op, memory::list(tx, context)?),
        Query::MemorySearch(op) => reply(op, memory::search(tx, context, &op.text)?),
        Query::MemoryShow(op) => reply(op, memory::show(tx, &op.id)?),
        Query::PreferencesList(op) => reply(op, profile::preferences(tx, context)?),
        Query::PitfallsList(op) => reply(op, pitfalls::list(tx, context)?),
        Query::FactsList(op) => reply(op, profile::facts(tx, context, op.text.as_deref())?),
        Query::ProjectsList(op) => reply(op, projects::list(tx)?),
        Query::JobsList(op) => reply(op, stats::jobs(tx)?),
        Query::LogsMarks(op) => reply(op, logs::marks(tx)?),
        Query::Export(op) => reply(op, export::page(tx, context, op.pattern.as_deref())?),
        Query::Redact(op) => {
            let text = match op.path.as_str() {
                "" if op.typed => redact::redact_as(Source::Typed, &op.text),
                "" => redact::redact(&op.text),
                path => redact::redact_as(Source::of_library_file(path), &op.text),
            };
            reply(op, Redacted { text })
        }
        Query::CallsScan(op) => {
            let settings = Settings::default().with(&context.overrides)?;
            reply(op, calls::scan(&Step::all(op.steps.clone(), &op.tool_kinds), &settings))
        }
        Query::SkillsList(op) => reply(op, with_settings(tx, context, inspect::list)?),
        Query::SkillsShow(op) => {
            let settings = context.settings(tx)?;
            reply(op, inspect::show(tx, &settings, op)?)
        }
        Query::SkillsHealth(op) => reply(op, with_settings(tx, context, inspect::health)?),
        Query::SkillsPending(op) => reply(op, with_settings(tx, context, inspect::pending)?),
        Query::SkillsToday(op) => reply(op, summary::today(tx, context.utc_offset)?),
        Query::SkillsLog(op) => reply(op, skills::log(tx, context)?),
        Query::StoreCheck(op) => reply(op, repair::check(tx, context)?),
        Query::Preview(op) => {
            let answer = run(tx, context, &op.command)?;
            tx.discard();
            reply(op, answer)
        }
    }
}

pub fn command(tx: &mut Tx, request: Request<Command>) -> Result<Value> {
    let (context, command) = Context::split(request);
    let lessons = library::read(tx, LESSONS)?;
    let answer = run(tx, &context, &command)?;
    if library::read(tx, LESSONS)? != lessons {
        lessons_file::index(tx)?;
    }
    Ok(answer)
}

fn run(tx: &mut Tx, context: &Context, command: &Command) -> Result<Value> {
    let mut typing = Typing::new(context.as_typed);
    let mut answer = carry_out(tx, context, &mut typing, command)?;
    // Each command that takes typed text has `warnings` in its answer.
    if !typing.warnings.is_empty() {
        let own = answer["warnings"].as_array().cloned().unwrap_or_default();
        answer["warnings"] = typing.warnings.into_iter().map(Value::from).chain(own).collect();
    }
    Ok(answer)
}

fn carry_out(tx: &mut Tx, context: &Context, typing: &mut Typing, command: &Command) -> Result<Value> {
    let utc_offset = context.utc_offset;
    match command {
        Command::SettingsSet(op) => reply(op, settings::change(tx, context, typing, op)?),
        Command::Allow(op) if op.cancel => reply(op, pardon::cancel_allowance(tx)),
        Command::Allow(op) => reply(op, pardon::allow_next(tx)),
        Command::JournalWrong(op) => reply(op, pardon::mark(tx, &op.id, !op.undo)?),
        Command::JournalClear(op) => reply(op, journal::clear(tx, context)?),
        Command::MemoryAdd(op) => reply(op, memory::add(tx, context, typing, &op.text)?),
        Command::MemoryEdit(op) => reply(op, memory::edit(tx, typing, op)?),
        Command::MemoryForget(op) => reply(op, forget::run(tx, context, op)?),
        Command::MemoryCollect(op) => reply(op, memory::collect(tx, context)?),
        Command::PreferencesAdd(op) => reply(op, profile::add_preference(tx, context, typing, op)?),
        Command::PreferencesApprove(op) => reply(op, profile::approve(tx, &op.id)?),
        Command::PitfallsEdit(op) => reply(op, pitfalls::edit(tx, typing, op)?),
        Command::ToolsWrite(op) => reply(op, tools::write(tx, context, op)?),
        Command::JobsResume(op) => reply(op, jobs::resume(tx)?),
        Command::LogsMark(op) => reply(op, logs::mark(tx, &op.marks)?),
        Command::FactsSet(op) => reply(op, profile::set_fact(tx, context, typing, op)?),
        Command::ProjectsEnter(op) => reply(op, projects::enter(tx, &op.places)?),
        Command::ProjectsRename(op) => reply(op, projects::rename(tx, context, &op.name)?),
        Command::ProjectsMerge(op) => reply(op, merge::run(tx, context, &op.into)?),
        Command::Import(op) => reply(op, import::import(tx, context, typing, &op.items)?),
        Command::StoreRepair(op) => reply(op, repair::repair(tx, context)?),
        Command::StoreRedact(op) => reply(op, rescreen::batch(tx, context)?),
        Command::StoreRebuild(op) => reply(op, repair::rebuild(tx, context)?),
        Command::LibrarySync(op) => reply(op, library::sync(tx, op, utc_offset)?),
        Command::LibrarySetup(op) => reply(op, review::set_up(tx, &op.command)?),
        Command::SkillsEnable(op) => {
            reply(op, skills::enable(tx, context, &op.name, SkillState::Candidate, op.global)?)
        }
        Command::SkillsRestore(op) => reply(op, skills::enable(tx, context, &op.name, SkillState::Archived, false)?),
        Command::SkillsMerge(op) => {
            let settings = context.settings(tx)?;
            reply(op, review::merge(tx, &settings, typing, op)?)
        }
        Command::SkillsEdit(op) => {
            let settings = context.settings(tx)?;
            reply(op, review::edit(tx, &settings, typing, op)?)
        }
        Command::SkillsReject(op) => reply(op, review::reject(tx, &op.name, op.reason.as_deref())?),
        Command::SkillsArchive(op) => reply(op, review::archive(tx, &op.name)?),
        Command::SkillsCollect(op) => reply(op, skills::collect(tx, context, op)?),
        Command::SkillsDraft(op) => reply(op, skills::draft(tx, context, op)?),
        Command::SkillsNote(op) => reply(op, notes::add(tx, typing, op.title.as_deref(), &op.text, utc_offset)?),
        Command::SkillsSummary(op) => reply(op, summary::save(tx, typing, op.text.as_deref(), utc_offset)?),
        Command::SkillsUndo(op) => reply(op, review::undo(tx, op.id.as_deref())?),
        Command::SkillsFinish(op) => reply(op, review::finish(tx)?),
    }
}
