//! The end of a turn. The transcript shows calls that fire no hook, and whole turns that the hooks missed.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use pawl_host::{Turn, limits};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::events::Hook;
use super::payload::Payload;
use crate::transcripts::{self, Harness, LoggedTurn};
use crate::{client, project};

/// A hook that ends a session has about a second. What lies further back is left to `pawl learn`.
const CATCH_UP_BYTES: u64 = 64 << 20;
const CATCH_UP_TURNS: usize = 20;

/// Claude Code writes its transcript in batches, and may fire `Stop` before the last one.
const FLUSH_WAIT: Duration = Duration::from_millis(250);
const FLUSH_POLL: Duration = Duration::from_millis(10);

/// Where the last scored turn begins. It is read again next time, as a turn may go on after it seemed to end.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    offset: u64,
    turn: String,
    calls: usize,
}

impl Cursor {
    pub fn at_end(payload: &Payload) -> Self {
        Self { offset: payload.transcript().map_or(0, |path| length(&path)), ..Self::default() }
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
    pub fn end_turn(&mut self, end: &str) -> Result<()> {
        let Some(progress) = self.progress()? else { return Ok(()) };
        let named = self.payload.turn();
        let answer = self.payload.answer();
        let mut turns = self.flushed_turns(&progress.cursor, answer.as_deref().filter(|_| end == "completed"));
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
        let mut event = logged.as_ref().map_or_else(|| json!({}), turn_end);
        if end != "completed" || !matches!(event["end"].as_str(), Some("max-tokens" | "blocked")) {
            event["end"] = end.into();
        }
        if let Some(answer) = answer.filter(|_| end == "completed") {
            event["answer"] = answer.into();
        }
        event["cursor"] = json!(logged.as_ref().map(Cursor::at));
        self.send("turn-end", event)
    }

    pub fn end_session(&mut self) -> Result<()> {
        let Some(progress) = self.progress()? else { return Ok(()) };
        let turns = if self.payload.harness == Harness::Codex || self.payload.turn().is_some() {
            self.turns(&progress.cursor)
        } else {
            VecDeque::new()
        };
        let cursor = turns.back().map(Cursor::at);
        self.catch_up(turns, &progress.cursor, progress.open.as_ref())?;
        self.send("end", json!({ "cursor": cursor }))
    }

    /// None if pawl is switched off. The cursor then moves on, so that these turns are not caught up later.
    fn progress(&mut self) -> Result<Option<Progress>> {
        let status = self.status()?;
        if status["on"] == false {
            return self.send("end", json!({ "cursor": Cursor::at_end(self.payload) })).map(|()| None);
        }
        let open = status["turn"].as_str().filter(|_| status["open"] == true).map(str::to_owned);
        Ok(Some(Progress { cursor: Cursor::deserialize(&status["cursor"]).unwrap_or_default(), open }))
    }

    /// Learns the turns that no hook has scored, and ends the one that is `stale`: still open, though it is over.
    fn catch_up(&mut self, turns: VecDeque<LoggedTurn>, cursor: &Cursor, stale: Option<&String>) -> Result<()> {
        let mut stale_end = json!({ "end": "aborted" });
        for turn in turns {
            if Some(&turn.id) == stale {
                stale_end = turn_end(&turn);
            } else if !cursor.has_scored(&turn) {
                self.learn(turn)?;
                self.client.let_others_in();
            }
        }
        if stale.is_some() { self.send("turn-end", stale_end) } else { Ok(()) }
    }

    fn learn(&mut self, turn: LoggedTurn) -> Result<()> {
        let LoggedTurn { id, folder, task, steps, answer, end, mut details, .. } = turn;
        // Reading began after the transcript's header.
        details["session"] = json!(self.payload.field("session_id"));
        details["delegated"] = self.payload.agent().is_some().into();
        details["jobs"] = self.has_model.into();
        let is_unnamed = self.payload.transcript().is_some_and(|path| path.parent() == Some(Path::new(&folder)));
        let folder = self.payload.field("cwd").filter(|_| is_unnamed).unwrap_or(&folder);
        let project = project::of_folder(Path::new(folder));
        let turn = Turn { id, project, task, steps, answer, end, details: Some(details.to_string()) };
        self.client.pawl.evaluate_turn(&turn, client::now())?;
        Ok(())
    }

    /// The turns from the cursor on, once the transcript holds `answer` or it has been waited for long enough.
    fn flushed_turns(&self, cursor: &Cursor, answer: Option<&str>) -> VecDeque<LoggedTurn> {
        let Some(path) = self.payload.transcript() else { return VecDeque::new() };
        let last_line = answer.and_then(|answer| answer.trim_end().lines().next_back());
        let is_flushed = |turn: &LoggedTurn| {
            last_line.is_none_or(|line| turn.end.is_some() && turn.answer.trim_end().ends_with(line))
        };
        let deadline = Instant::now() + FLUSH_WAIT;
        loop {
            let read = length(&path);
            let turns = self.turns(cursor);
            if read == 0 || self.payload.harness != Harness::ClaudeCode || turns.back().is_some_and(is_flushed) {
                return turns;
            }
            while length(&path) == read && Instant::now() < deadline {
                std::thread::sleep(FLUSH_POLL);
            }
            if Instant::now() >= deadline {
                return turns;
            }
        }
    }

    /// Empty if the transcript cannot be read: the calls that the hooks saw are then all there is.
    fn turns(&self, cursor: &Cursor) -> VecDeque<LoggedTurn> {
        let Some(path) = self.payload.transcript().filter(|path| path.is_file()) else { return VecDeque::new() };
        let turns = read_on(self.payload.harness, &path, cursor.offset).with_context(|| path.display().to_string());
        turns.inspect_err(|error| self.record_fault(error)).unwrap_or_default()
    }
}

fn read_on(harness: Harness, path: &Path, offset: u64) -> Result<VecDeque<LoggedTurn>> {
    let length = length(path);
    let mut start = if offset <= length { offset } else { 0 }.max(length.saturating_sub(CATCH_UP_BYTES));
    let mut input = BufReader::with_capacity(64 << 10, File::open(path)?);
    // From the byte before, so that a line that begins exactly there is not the one passed over.
    if let Some(before) = start.checked_sub(1) {
        input.seek(SeekFrom::Start(before))?;
        start = before + input.skip_until(b'\n')? as u64;
    }
    let mut turns = VecDeque::new();
    transcripts::read(harness, path, input, |turn| {
        if turns.len() > CATCH_UP_TURNS {
            turns.pop_front();
        }
        turns.push_back(LoggedTurn { offset: start + turn.offset, streams: Vec::new(), ..turn });
        Ok(())
    })?;
    Ok(turns)
}

fn turn_end(turn: &LoggedTurn) -> Value {
    json!({
        "turn": turn.id,
        "end": turn.end.as_deref().unwrap_or("aborted"),
        "answer": turn.answer,
        "task": turn.task,
        "steps": limits::cut_steps(&turn.steps),
        "requests": turn.details["requests"],
    })
}
