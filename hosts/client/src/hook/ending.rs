//! The end of a turn. The transcript shows calls that fire no hook, and whole turns that the hooks missed.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use pawl_harness::Harness;
use pawl_harness::hooks::HookCall;
use pawl_harness::hooks::tail::{FLUSH_POLL, FLUSH_WAIT};
use pawl_harness::logs::{self, LoggedTurn};
use pawl_protocol::limits;
use pawl_protocol::session::{EventKind, TurnEnd};
use serde::{Deserialize, Serialize};

use super::Hook;

/// A hook that ends a session has about a second. What lies further back is left to `pawl learn`.
const CATCH_UP_BYTES: u64 = 64 << 20;
const CATCH_UP_TURNS: usize = 20;

/// Where the last scored turn begins. It is read again next time, as a turn may go on after it seemed to end.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    offset: u64,
    turn: String,
    calls: usize,
}

impl Cursor {
    pub fn at_end(call: &HookCall) -> Self {
        Self { offset: call.transcript.as_deref().map_or(0, length), ..Self::default() }
    }

    fn at(turn: &LoggedTurn) -> Self {
        Self { offset: turn.offset, turn: turn.id.clone(), calls: turn.steps.len() }
    }

    fn has_scored(&self, turn: &LoggedTurn) -> bool {
        self.turn == turn.id && self.calls == turn.steps.len()
    }
}

/// What the component knows of the session.
struct Progress {
    cursor: Cursor,
    /// The id of the turn that is open.
    open: Option<String>,
}

fn length(path: &Path) -> u64 {
    path.metadata().map_or(0, |metadata| metadata.len())
}

impl Hook<'_> {
    pub(super) fn end_turn(&mut self, end: &str, answer: Option<&str>, log_may_lag: bool) -> Result<()> {
        let Some(progress) = self.progress()? else { return Ok(()) };
        let named = self.call.turn.clone();
        let answer = answer.filter(|_| end == "completed");
        let mut turns = if log_may_lag && end == "completed" {
            self.flushed_turns(&progress.cursor, answer)
        } else {
            self.turns(&progress.cursor)
        };
        let is_open = progress.open.is_some() && (named.is_none() || named == progress.open);
        // The id may be that of a notification from a background task, which carries on the turn before it.
        let may_be_last = |last: &LoggedTurn| !is_open || (named.is_none() && last.id != progress.cursor.turn);
        let position = turns.iter().position(|turn| Some(&turn.id) == named.as_ref());
        let position = position.or_else(|| turns.back().is_some_and(may_be_last).then(|| turns.len() - 1));
        let logged = position.and_then(|position| turns.remove(position));
        // Without the harness's ids, earlier turns were learned under provisional ones, and would count twice.
        if named.is_some() {
            let ending = logged.as_ref().map(|turn| &turn.id).or(named.as_ref());
            let stale = progress.open.as_ref().filter(|&open| Some(open) != ending);
            self.catch_up(turns, &progress.cursor, stale)?;
        }
        let mut event = logged.as_ref().map(turn_end).unwrap_or_default();
        if end != "completed" || !matches!(event.end.as_deref(), Some("max-tokens" | "blocked")) {
            event.end = Some(end.to_owned());
        }
        if let Some(answer) = answer {
            event.answer = answer.to_owned();
        }
        event.log = self.call.transcript.as_ref().map(|path| path.to_string_lossy().into_owned());
        self.send(EventKind::TurnEnd(event), logged.as_ref().map(Cursor::at))
    }

    /// A turn that was interrupted is still open under its provisional id, and would count again when its log is read.
    /// `next` is the prompt that has just come, which the log may hold already.
    pub(super) fn end_unannounced_turn(&mut self, next: Option<&str>) -> Result<()> {
        let Some(progress) = self.progress()?.filter(|progress| progress.open.is_some()) else { return Ok(()) };
        let mut turns = self.turns(&progress.cursor);
        turns.pop_back_if(|last| Some(last.task.as_str()) == next && last.details.requests == Some(0));
        match turns.back().filter(|last| last.id != progress.cursor.turn) {
            Some(last) => self.send(EventKind::TurnEnd(turn_end(last)), Some(Cursor::at(last))),
            None => Ok(()),
        }
    }

    pub(super) fn end_session(&mut self, has_turn_ids: bool) -> Result<()> {
        if !has_turn_ids {
            self.end_unannounced_turn(None)?;
        }
        let Some(progress) = self.progress()? else { return Ok(()) };
        let turns = if has_turn_ids { self.turns(&progress.cursor) } else { VecDeque::new() };
        let cursor = turns.back().map(Cursor::at);
        self.catch_up(turns, &progress.cursor, progress.open.as_ref())?;
        self.send(EventKind::End {}, cursor)
    }

    /// None if pawl is switched off. The cursor then moves on, so that these turns are not caught up later.
    fn progress(&mut self) -> Result<Option<Progress>> {
        let status = self.status()?;
        if !status.on {
            return self.send(EventKind::End {}, Some(Cursor::at_end(self.call))).map(|()| None);
        }
        // Without the store, the turn that ends is taken to be the open one.
        let open = if self.courier.can_read { status.turn.filter(|_| status.open) } else { self.call.turn.clone() };
        let cursor = status.cursor.and_then(|cursor| Cursor::deserialize(cursor).ok());
        Ok(Some(Progress { cursor: cursor.unwrap_or_default(), open }))
    }

    /// Learns the turns that no hook has scored, and ends the one that is `stale`: still open, though it is over.
    fn catch_up(&mut self, turns: VecDeque<LoggedTurn>, cursor: &Cursor, stale: Option<&String>) -> Result<()> {
        let mut stale_end = TurnEnd { end: Some("aborted".to_owned()), ..TurnEnd::default() };
        for turn in turns {
            if Some(&turn.id) == stale {
                stale_end = turn_end(&turn);
            } else if !cursor.has_scored(&turn) && self.courier.can_read {
                self.learn(turn)?;
                self.client.let_others_in();
            }
        }
        if stale.is_some() { self.send(EventKind::TurnEnd(stale_end), None) } else { Ok(()) }
    }

    fn learn(&mut self, turn: LoggedTurn) -> Result<()> {
        let LoggedTurn { id, task, steps, answer, end, details, .. } = turn;
        let (steps, details) = (limits::cut_steps(&steps), Box::new(details));
        self.send(EventKind::MissedTurn { turn: id, task, steps, answer, end, details }, None)
    }

    /// The turns from the cursor on, once the transcript holds the end, with `answer` if that is known, or it has been waited for long enough.
    fn flushed_turns(&self, cursor: &Cursor, answer: Option<&str>) -> VecDeque<LoggedTurn> {
        let Some(path) = self.call.transcript.as_deref() else { return VecDeque::new() };
        let last_line = answer.and_then(|answer| answer.trim_end().lines().next_back());
        let is_flushed = |turn: &LoggedTurn| {
            turn.end.is_some()
                && last_line.map_or(!cursor.has_scored(turn), |line| turn.answer.trim_end().ends_with(line))
        };
        let deadline = Instant::now() + FLUSH_WAIT;
        loop {
            let read = length(path);
            let turns = self.turns(cursor);
            if read == 0 || turns.back().is_some_and(is_flushed) {
                return turns;
            }
            while length(path) == read && Instant::now() < deadline {
                std::thread::sleep(FLUSH_POLL);
            }
            if Instant::now() >= deadline {
                return turns;
            }
        }
    }

    /// Empty if the transcript cannot be read: the calls that the hooks saw are then all there is.
    fn turns(&self, cursor: &Cursor) -> VecDeque<LoggedTurn> {
        let Some(path) = self.call.transcript.as_deref().filter(|path| path.is_file()) else { return VecDeque::new() };
        let turns = read_on(self.harness, path, cursor.offset).with_context(|| path.display().to_string());
        turns.inspect_err(|error| self.record_fault(error)).unwrap_or_default()
    }
}

fn read_on(harness: &'static dyn Harness, path: &Path, offset: u64) -> Result<VecDeque<LoggedTurn>> {
    let length = length(path);
    let mut start = if offset <= length { offset } else { 0 }.max(length.saturating_sub(CATCH_UP_BYTES));
    let mut input = BufReader::with_capacity(64 << 10, File::open(path)?);
    // From the byte before, so that a line that begins exactly there is not the one passed over.
    if let Some(before) = start.checked_sub(1) {
        input.seek(SeekFrom::Start(before))?;
        start = before + input.skip_until(b'\n')? as u64;
    }
    let mut turns = VecDeque::new();
    logs::read(harness, path, input, |turn| {
        if turns.len() > CATCH_UP_TURNS {
            turns.pop_front();
        }
        turns.push_back(LoggedTurn { offset: start + turn.offset, streams: Vec::new(), ..turn });
        Ok(())
    })?;
    Ok(turns)
}

fn turn_end(turn: &LoggedTurn) -> TurnEnd {
    TurnEnd {
        turn: Some(turn.id.clone()),
        end: Some(turn.end.as_deref().unwrap_or("aborted").to_owned()),
        answer: turn.answer.clone(),
        task: Some(turn.task.clone()),
        steps: limits::cut_steps(&turn.steps),
        requests: turn.details.requests,
        tool_kinds: turn.details.tool_kinds.clone(),
        log: turn.details.log.clone(),
        ..TurnEnd::default()
    }
}
