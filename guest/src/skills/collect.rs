//! Gathers a session's turns into windows that are worth a draft. Short turns add up, and a window stays
//! until it has been drafted or declined.

use pawl_protocol::jobs::FileOp;
use pawl_protocol::library::SkillState;
use pawl_protocol::settings::MIN_TOOL_CALLS;
use serde::{Deserialize, Serialize};

use super::change::Change;
use super::library::{self, Record};
use crate::base::error::Result;
use crate::base::{hash, text};
use crate::project::Project;
use crate::queue::Ticket;
use crate::settings::Settings;
use crate::store::tables::Table;
use crate::store::{Tx, Unknown};
use crate::trace::call::Call;
use crate::trace::shell::Purpose;
use crate::trace::{commands, files, fix};
use crate::turn::reading::Reading;

pub const READY: &str = Table::Windows.prefix();
const OPEN: &str = Table::OpenWindows.prefix();
const RECURRING: &str = Table::Recurring.prefix();

const READY_KEPT: usize = 50;
const TURNS_KEPT: usize = 5;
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

/// What recurs comes first, and then the oldest.
pub fn ready(tx: &mut Tx) -> Result<Vec<Window>> {
    let mut windows: Vec<Window> = tx.all(READY)?;
    windows.sort_by_key(|window| std::cmp::Reverse(window.sessions));
    Ok(windows)
}

/// A review reads many skills and does none of their work.
pub fn is_review(turn: &Reading) -> bool {
    turn.calls.iter().any(|call| {
        (call.asks_pawl() && call.command.contains(" skills ")) || call.input.contains(super::review::SKILL_NAME)
    })
}

/// A file of keys or passwords that a tool opened, or a command printed. A mere mention does not count.
fn private_file(call: &Call) -> Option<&str> {
    const PRINTERS: &str = "cat head tail less more nl bat sed awk grep rg type get-content bash sh zsh";
    let printed = call
        .segments
        .iter()
        .filter(|segment| text::among(&segment.program().0, PRINTERS))
        .flat_map(|segment| {
            let (program, arguments) = segment.program();
            let operands = arguments.iter().filter(|argument| !argument.starts_with('-'));
            // The first is what to look for.
            operands.skip(text::among(&program, "grep rg sed awk").into()).flat_map(|operand| operand.split(' '))
        })
        .map(|token| token.trim_matches(['\'', '"']));
    let opened = ["path", "file_path"].into_iter().filter_map(|name| call.argument(name));
    opened.chain(printed).filter_map(|path| path.rsplit(['/', '\\']).next()).find(|name| {
        let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
        let is_env = name.starts_with(".env.") && !text::among(ending, "example sample template dist");
        is_env
            || text::among(ending, "env pem key p12 pfx")
            || text::among(
                name,
                "credentials credentials.json .git-credentials .netrc .pgpass id_rsa id_ecdsa id_ed25519",
            )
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

/// The turn's piece, and the names of its fixes and its procedure.
fn piece(turn: &Reading) -> (Piece, Vec<String>) {
    let mut obstacles = fix::obstacles(&turn.calls, &turn.task);
    obstacles.sort_by_key(|obstacle| obstacle.rank);
    text::keep_last(&mut obstacles, ERRORS_KEPT);
    let errors = obstacles.iter().map(|obstacle| {
        format!(
            "{} gave: {} Fix: {}",
            obstacle.call,
            obstacle.error,
            obstacle.fix.as_deref().unwrap_or("none to recommend")
        )
    });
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
    let fixes: Vec<String> = obstacles
        .iter()
        .filter(|obstacle| obstacle.fix.is_some())
        .map(|obstacle| obstacle.keys.first().unwrap_or(&obstacle.error).clone())
        .collect();
    let piece = Piece {
        turn: turn.id.clone(),
        request,
        actions,
        errors: errors.collect(),
        calls: turn.outcome.calls as usize,
        has_fix: !fixes.is_empty(),
        vocabulary,
        ..Piece::default()
    };
    let procedure: Vec<String> = [Purpose::Setup, Purpose::Run, Purpose::Suite]
        .into_iter()
        .flat_map(|purpose| commands::that_worked(&turn.calls, purpose))
        .collect();
    (piece, fixes.into_iter().chain((procedure.len() > 1).then(|| procedure.join("\n"))).collect())
}

/// Notes that a session did these things, and says in how many sessions the commonest of them was done.
fn count_sessions(tx: &mut Tx, project: &Project, session: &str, things: &[String]) -> Result<usize> {
    if things.is_empty() {
        return Ok(1);
    }
    let key = format!("{RECURRING}{}", project.id);
    let mut sightings: Vec<(u32, u32)> = tx.get_or_default(&key)?;
    let short = |text: &str| hash::of(&[text]) as u32;
    things.iter().for_each(|thing| text::push_new(&mut sightings, (short(thing), short(session)), usize::MAX));
    text::keep_last(&mut sightings, 1000);
    tx.put(key, &sightings);
    Ok(things.iter().map(|thing| sightings.iter().filter(|(seen, _)| *seen == short(thing)).count()).max().unwrap_or(1))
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
    if let Some(name) = turn.calls.iter().find_map(private_file) {
        tx.put(open_key, &Window { session: session.to_owned(), private: true, ..Window::default() });
        return Change::new(tx)
            .commit(
                "decline",
                "",
                &format!("a session opened the private file {}, so no more of it is drafted", text::quote(name, 80)),
            )
            .map(drop);
    }
    let (piece, things) = piece(turn);
    let sessions = count_sessions(tx, project, session, &things)?;
    let mut waiting = ready(tx)?;
    // A fuller version of a turn replaces the earlier one.
    let has_turn =
        |window: &&mut Window| window.session == session && window.pieces.iter().any(|known| known.turn == piece.turn);
    if let Some(window) = waiting.iter_mut().find(has_turn) {
        window.pieces.retain(|known| known.turn != piece.turn);
        window.pieces.push(piece);
        tx.put(window.key(), window);
        return Ok(());
    }
    window.pieces.retain(|known| known.turn != piece.turn);
    window.pieces.push(piece);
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
    let least =
        waiting.iter().filter(|window| !window.ticket.leased).min_by_key(|window| (window.sessions, window.ticket.at));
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
