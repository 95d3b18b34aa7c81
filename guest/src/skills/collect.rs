//! Gathers a session's turns into windows that are worth a draft. Short turns add up, and a window stays
//! until it has been drafted or declined.

use pawl_protocol::jobs::FileOp;
use pawl_protocol::library::SkillState;
use pawl_protocol::settings::MIN_TOOL_CALLS;
use serde::{Deserialize, Serialize};

use super::change::Change;
use super::library::{self, Record};
use super::recurrence::{self, short};
use crate::base::error::Result;
use crate::base::order::Order;
use crate::base::{hash, text};
use crate::project::Project;
use crate::queue::Ticket;
use crate::settings::Settings;
use crate::store::tables::Table;
use crate::store::{Tx, Unknown};
use crate::trace::call::Call;
use crate::trace::fix::Obstacle;
use crate::trace::shell::Purpose;
use crate::trace::{commands, files, fix, private_files};
use crate::turn::reading::Reading;

pub const READY: &str = Table::Windows.prefix();
const OPEN: &str = Table::OpenWindows.prefix();

const READY_KEPT: usize = 50;
const TURNS_KEPT: usize = 5;
const FORCED_TURNS_KEPT: usize = 50;
const ACTIONS_KEPT: usize = 25;
const ERRORS_KEPT: usize = 3;
const VOCABULARY_KEPT: usize = 1000;

/// One turn's part of a trace.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Piece {
    pub turn: String,
    pub request: String,
    pub actions: Vec<String>,
    /// Each with its fix.
    pub errors: Vec<String>,
    pub calls: usize,
    pub has_fix: bool,
    /// Hashes of its fixes and its procedure.
    pub things: Vec<u32>,
    /// Hashes of the words in its calls, to check a draft against.
    pub vocabulary: Vec<u32>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Window {
    pub ticket: Ticket,
    /// The key of its session.
    pub session: String,
    pub pieces: Vec<Piece>,
    /// In how many sessions its fix or procedure has come up.
    pub sessions: usize,
    /// Why the session's last window was declined, so that the model does not change its mind for no reason.
    pub declined: Option<String>,
    /// Whether the session has opened a private file. Nothing more of it is drafted.
    pub private: bool,
    /// Whether the user asked for it to be drafted.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub forced: bool,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Window {
    pub fn key(&self) -> String {
        format!("{READY}{}", self.ticket.id)
    }

    pub fn turns(&self) -> Vec<String> {
        self.pieces.iter().map(|piece| piece.turn.clone()).collect()
    }
}

pub fn load(tx: &mut Tx, id: &str) -> Result<Option<Window>> {
    Ok(ready(tx)?.into_iter().find(|window| window.ticket.id == id))
}

/// What the user asked for comes first, then what recurs, and then the oldest.
pub fn ready(tx: &mut Tx) -> Result<Vec<Window>> {
    let mut windows: Vec<Window> = tx.all(READY)?;
    windows.order_by_key(|window| std::cmp::Reverse((window.forced, window.sessions)));
    Ok(windows)
}

/// A review reads many skills and does none of their work.
pub fn is_review(turn: &Reading) -> bool {
    turn.calls.iter().any(|call| {
        (call.asks_pawl() && call.command.contains(" skills ")) || call.input.contains(super::review::SKILL_NAME)
    })
}

/// The words of a command or path, as they are compared between a draft and its turns.
pub fn word_hashes(text: &str) -> impl Iterator<Item = u32> {
    let words = text
        .split(|c: char| c.is_whitespace() || "\"'`/\\=,;:()[]{}|&".contains(c))
        .map(|word| word.trim_end_matches('.'));
    words.filter(|word| !word.is_empty()).map(|word| hash::of(&[word]) as u32)
}

fn action(call: &Call) -> String {
    let paths: Vec<String> = files::touches(call).into_iter().map(|(_, path)| path).take(3).collect();
    let what = match () {
        () if call.is_shell() => format!("$ {}", call.command),
        () if paths.is_empty() => format!("{} {}", call.tool, call.input),
        () => format!("{} {}", call.tool, paths.join(" ")),
    };
    format!("{}{}", text::clip(&text::one_line(&what), 200), if call.failed { " (failed)" } else { "" })
}

pub fn error_line(obstacle: &Obstacle) -> String {
    let fix = obstacle.fix.as_deref().unwrap_or("none to recommend");
    format!("{} gave: {} Fix: {fix}", obstacle.call, obstacle.error)
}

fn fix_hash(obstacle: &Obstacle) -> Option<u32> {
    obstacle.fix.as_ref().map(|_| short(obstacle.keys.first().unwrap_or(&obstacle.error)))
}

fn procedure_hash(turn: &Reading) -> Option<u32> {
    let purposes = [Purpose::Setup, Purpose::Run, Purpose::Suite].into_iter();
    let procedure: Vec<String> = purposes.flat_map(|purpose| commands::that_worked(&turn.calls, purpose)).collect();
    (procedure.len() > 1).then(|| short(&procedure.join("\n")))
}

fn piece(turn: &Reading, obstacles: &[Obstacle], things: Vec<u32>) -> Piece {
    let mut actions: Vec<String> = turn.calls.iter().map(action).collect();
    actions.dedup();
    text::keep_last(&mut actions, ACTIONS_KEPT);
    let mut vocabulary = Vec::new();
    let outputs = turn.calls.iter().rev().flat_map(|call| crate::base::pattern::PATH.find_all(&call.output));
    for word in turn.calls.iter().rev().map(Call::text).chain([turn.task.as_str()]).chain(outputs).flat_map(word_hashes)
    {
        text::push_new(&mut vocabulary, word, VOCABULARY_KEPT);
    }
    let request = if turn.task.starts_with('/') { String::new() } else { text::clip(&text::one_line(&turn.task), 300) };
    Piece {
        turn: turn.id.clone(),
        request,
        actions,
        errors: obstacles.iter().map(error_line).collect(),
        calls: turn.outcome.calls as usize,
        has_fix: obstacles.iter().any(|obstacle| obstacle.fix.is_some()),
        things,
        vocabulary,
        ..Piece::default()
    }
}

/// Those of a turn's things that are drafted already, or wait to be. A window that has one now recurs.
fn known_things(tx: &mut Tx, project: &Project, things: &[u32], sessions: usize) -> Result<Vec<u32>> {
    let mut known = recurrence::drafted_among(tx, &project.id, things.iter().copied())?;
    for window in ready(tx)?.into_iter().filter(|window| window.ticket.project == project.id) {
        let own = window.pieces.iter().flat_map(|piece| &piece.things);
        let shared: Vec<u32> = own.filter(|thing| things.contains(thing)).copied().collect();
        if !shared.is_empty() && window.sessions < sessions {
            tx.put(window.key(), &Window { sessions, ..window });
        }
        known.extend(shared);
    }
    Ok(known)
}

/// Queues pieces as they are, at the user's word.
pub fn force(tx: &mut Tx, project: &Project, harness: Option<&str>, mut pieces: Vec<Piece>) -> Result<Window> {
    text::keep_last(&mut pieces, FORCED_TURNS_KEPT);
    let is_covered = |piece: &Piece| pieces.iter().any(|own| own.turn == piece.turn);
    for window in ready(tx)?.iter().filter(|window| window.ticket.project == project.id && !window.ticket.leased) {
        if window.pieces.iter().all(is_covered) {
            tx.delete(window.key());
        }
    }
    let ticket = Ticket::new(tx.now, project, harness, "forced");
    let window = Window { ticket, pieces, sessions: 1, forced: true, ..Window::default() };
    tx.put(window.key(), &window);
    Ok(window)
}

pub fn add_turn(
    tx: &mut Tx,
    project: &mut Project,
    settings: &Settings,
    harness: &str,
    session: &str,
    turn: &Reading,
) -> Result<()> {
    if turn.calls.is_empty() {
        return Ok(());
    }
    let open_key = format!("{OPEN}{session}");
    let mut window: Window = tx.get_many(std::slice::from_ref(&open_key))?.pop().unwrap_or_default();
    if window.private {
        return Ok(());
    }
    if let Some(name) = turn.calls.iter().find_map(private_files::opened_by) {
        tx.put(open_key, &Window { session: session.to_owned(), private: true, ..Window::default() });
        return Change::new(tx)
            .commit(
                "decline",
                "",
                &format!("a session opened the private file {}, so no more of it is drafted", text::quote(name, 80)),
            )
            .map(drop);
    }
    let mut obstacles = fix::obstacles(&turn.calls, &turn.task);
    obstacles.order_by_key(|obstacle| obstacle.rank);
    text::keep_last(&mut obstacles, ERRORS_KEPT);
    let procedure = procedure_hash(turn);
    let things: Vec<u32> = obstacles.iter().filter_map(fix_hash).chain(procedure).collect();
    let sessions = recurrence::count_sessions(tx, &project.id, session, &things)?;
    let mut waiting = ready(tx)?;
    // A fuller version of a turn replaces the earlier one.
    let has_turn =
        |window: &&mut Window| window.session == session && window.pieces.iter().any(|known| known.turn == turn.id);
    if let Some(window) = waiting.iter_mut().find(has_turn) {
        window.pieces.retain(|known| known.turn != turn.id);
        window.pieces.push(piece(turn, &obstacles, things));
        tx.put(window.key(), window);
        return Ok(());
    }
    let known = known_things(tx, project, &things, sessions)?;
    let repeats_fix = obstacles.extract_if(.., |own| fix_hash(own).is_some_and(|fix| known.contains(&fix))).count() > 0;
    let is_mostly_that = repeats_fix && (turn.outcome.calls as usize) < 2 * settings.number(MIN_TOOL_CALLS);
    let has_nothing_new = obstacles.iter().all(|obstacle| obstacle.fix.is_none())
        && (is_mostly_that || procedure.is_some_and(|procedure| known.contains(&procedure)));
    if has_nothing_new || !recurrence::drafted_among(tx, &project.id, [short(&turn.id)].into_iter())?.is_empty() {
        return Ok(());
    }
    window.pieces.retain(|known| known.turn != turn.id);
    window.pieces.push(piece(turn, &obstacles, things));
    window.sessions = window.sessions.max(sessions);
    (window.session, window.ticket.project) = (session.to_owned(), project.id.clone());
    let calls: usize = window.pieces.iter().map(|piece| piece.calls).sum();
    let is_worth_it = calls >= settings.number(MIN_TOOL_CALLS) || window.pieces.iter().any(|piece| piece.has_fix);
    text::keep_last(&mut window.pieces, TURNS_KEPT.max(settings.number(MIN_TOOL_CALLS)).min(50));
    if !is_worth_it {
        tx.put(open_key, &window);
        return Ok(());
    }
    tx.delete(open_key);
    window.ticket = Ticket::new(tx.now, project, Some(harness), &turn.id);
    tx.put(window.key(), &window);
    let least = waiting
        .iter()
        .filter(|window| !window.ticket.leased)
        .min_by_key(|window| (window.forced, window.sessions, window.ticket.at));
    if let Some(dropped) = least.filter(|_| waiting.len() >= READY_KEPT) {
        tx.delete(dropped.key());
        project.add("jobsDropped", 1);
        project.save(tx);
    }
    Ok(())
}

/// Passes the model's reason for declining on to the session's next window.
pub fn note_declined(tx: &mut Tx, window: &Window, reason: &str) -> Result<()> {
    let key = format!("{OPEN}{}", window.session);
    if tx.has(&format!("{}{}", Table::Sessions.prefix(), window.session))? {
        let open: Window = tx.get_many(std::slice::from_ref(&key))?.pop().unwrap_or_default();
        tx.put(key, &Window { session: window.session.clone(), declined: Some(reason.to_owned()), ..open });
    }
    Ok(())
}

pub fn close_session(tx: &mut Tx, session: &str) {
    tx.delete(format!("{OPEN}{session}"));
}

/// Removes forgotten turns from a table of windows. `is_gone` takes a project's id and a turn's.
pub fn erase_turns(tx: &mut Tx, table: Table, is_gone: &dyn Fn(&str, &str) -> bool) -> Result<()> {
    for (key, bytes) in tx.scan_bytes(table.prefix(), None, usize::MAX)? {
        let Some(mut window) = crate::store::decode::<Window>(&bytes) else { continue };
        if window.pieces.extract_if(.., |piece| is_gone(&window.ticket.project, &piece.turn)).count() == 0 {
            continue;
        }
        // A draft that is being written from the old text must not be accepted.
        (window.declined, window.ticket.leased) = (None, false);
        if window.pieces.is_empty() { tx.delete(key) } else { tx.put(key, &window) }
    }
    Ok(())
}

/// Removes the drafts that were made from forgotten turns. A skill that the user enabled is theirs.
/// Gives their names.
pub fn erase_drafts(tx: &mut Tx, is_gone: &dyn Fn(Option<&str>, &str) -> bool) -> Result<Vec<String>> {
    let is_derived = |record: &Record| record.turns.iter().any(|turn| is_gone(record.project.as_deref(), turn));
    let mut names = Vec::new();
    for record in Record::all(tx)?.into_iter().filter(is_derived) {
        let candidate =
            library::find(tx, &record.name, &[SkillState::Candidate])?.map(|(state, _)| state.folder(&record.name));
        let Some(path) = candidate.or(record.rejected.clone()) else { continue };
        record.delete(tx);
        let mut change = Change::new(tx);
        change.apply(FileOp::Remove { path })?;
        change.for_good(&record.name)?;
        change.commit("forget", &record.name, "a turn that it was drafted from was forgotten")?;
        names.push(record.name);
    }
    Ok(names)
}
