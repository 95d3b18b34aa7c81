//! The requests about skills that are more than one call into `skills`.

use pawl_protocol::console::answer::{LedgerEntry, LibraryChange, Page, PendingDraft};
use pawl_protocol::console::command::{SkillsCollect, SkillsDraft};
use pawl_protocol::library::SkillState;
use pawl_protocol::settings::SKILLS;

use crate::app::Context;
use crate::base::error::{Error, Result};
use crate::base::{hash, text};
use crate::memory::notes::session_hash;
use crate::memory::records::turn_log;
use crate::memory::search::documents::Document;
use crate::project::Project;
use crate::skills::change::{Entry, LEDGER};
use crate::skills::collect::{self, Piece};
use crate::skills::{drafting, inspect, review};
use crate::store::{Tx, decode};

pub fn log(tx: &mut Tx, context: &Context) -> Result<Page<LedgerEntry>> {
    let entries = tx.scan_bytes(LEDGER, context.cursor.as_deref(), context.limit + 1)?;
    Ok(context.page(entries.into_iter().filter_map(|(key, bytes)| Some((key, decode::<Entry>(&bytes)?.view())))))
}

pub fn enable(tx: &mut Tx, context: &Context, name: &str, from: SkillState, global: bool) -> Result<LibraryChange> {
    let settings = context.settings(tx)?;
    review::enable(tx, &settings, name, from, global)
}

pub fn draft(tx: &mut Tx, context: &Context, request: &SkillsDraft) -> Result<LibraryChange> {
    let window = match &request.window {
        Some(id) => Some(collect::load(tx, id)?.ok_or_else(|| Error::not_found("waiting work", id))?),
        None => None,
    };
    let settings = context.settings(tx)?;
    let change = drafting::accept(tx, &settings, window.as_ref(), &request.text)?;
    // Whoever wrote it is there to mend it, so the window is kept.
    if change.action.as_deref() == Some("refuse") { Err(Error::invalid(change.summary)) } else { Ok(change) }
}

/// A turn as a draft is written from it, from what memory has kept.
fn piece(Document { experience, exchange, .. }: &Document) -> Piece {
    let last_commands = exchange.iter().flat_map(|exchange| &exchange.commands);
    let mut actions = Vec::new();
    for path in experience.edited_paths() {
        text::push_new(&mut actions, format!("edit {path}"), 8);
    }
    for command in experience.commands.iter().chain(&experience.checks).chain(last_commands) {
        text::push_new(&mut actions, format!("$ {command}"), usize::MAX);
    }
    Piece {
        turn: experience.sources.first().unwrap_or(&experience.id).clone(),
        request: text::clip(&text::one_line(&experience.task), 300),
        errors: experience.obstacles.iter().map(collect::error_line).collect(),
        calls: experience.outcome.calls as usize,
        vocabulary: hash::set(actions.iter().chain([&experience.task]).flat_map(|text| collect::word_hashes(text))),
        actions,
        ..Piece::default()
    }
}

/// Oldest first.
fn of_session(tx: &mut Tx, project: &Project, session: Option<&str>) -> Result<Vec<Document>> {
    let turns = turn_log::since(tx, project, 0)?;
    let session = session.map(session_hash).or_else(|| turns.last()?.session.clone());
    let is_last = |key: &String| turns.last().is_some_and(|last| last.key == *key);
    let own = turns.iter().filter(|turn| if session.is_some() { turn.session == session } else { is_last(&turn.key) });
    let ids = own.filter_map(|turn| turn.exchange.as_ref().or(turn.experience.as_ref()));
    ids.filter_map(|id| Document::load(tx, project, id).transpose()).collect()
}

pub fn collect(tx: &mut Tx, context: &Context, request: &SkillsCollect) -> Result<PendingDraft> {
    let (project, documents) = match &request.id {
        Some(id) => Document::find(tx, id).map(|(project, document)| (project, vec![document]))?,
        None => {
            let project = context.project(tx)?;
            let documents = of_session(tx, &project, request.session.as_deref())?;
            (project, documents)
        }
    };
    let settings = crate::settings::Settings::load(tx, Some(&project.id), None)?.with(&context.overrides)?;
    let pieces: Vec<Piece> = documents.iter().map(piece).collect();
    if !settings.records(SKILLS) {
        return Err(Error::invalid("skills are switched off in this project"));
    }
    if documents.iter().any(|document| document.exchange.as_ref().is_some_and(|exchange| exchange.private)) {
        return Err(Error::invalid("this work opened a file of keys or passwords, so nothing is drafted from it"));
    }
    if pieces.iter().all(|piece| piece.actions.is_empty() && piece.errors.is_empty()) {
        return Err(Error::invalid("there is no finished work with commands or edits to draft from"));
    }
    let harness = request.harness.as_deref().or_else(|| documents.last()?.experience.harness.as_deref());
    let window = collect::force(tx, &project, harness, pieces)?;
    inspect::pending_draft(tx, &settings, window)
}
