//! Assembles a session's turns, gives them experience, and learns from them.

use pawl_protocol::session::{Effect, TurnEnd};
use pawl_protocol::settings::{MEMORY, SKILLS};
use pawl_protocol::{Rating, TurnDetails};

use super::state::{ClosedTurn, LATEST, OpenTurn};
use super::{Session, health};
use crate::base::error::Result;
use crate::base::language::Language;
use crate::base::text;
use crate::memory::learn;
use crate::memory::records::tombstones;
use crate::memory::records::turn_log;
use crate::skills::{collect, usage};
use crate::trace::call::{Call, Step};
use crate::turn::reading::{self, Reading};
use crate::turn::{Turn, kind, outcome, reply};

impl Session<'_, '_> {
    /// Whether anything here would be learned from, and so may be kept until the turn ends.
    pub(super) fn keeps_text(&self) -> bool {
        self.settings.records(MEMORY) || self.settings.records(SKILLS)
    }

    pub(super) fn prompt(&mut self, id: &str, text: &str) -> Result<()> {
        let (id, task) = (reading::read_id(id)?, reading::read_task(&self.project, &mut self.private, text));
        // The user has seen the state of things, so repeating a call may be just what they want.
        (self.state.history, self.state.thoughts) = Default::default();
        if !self.state.is_delegated {
            self.state.language = Language::of_prompt(&task).or(self.state.language);
            self.note_preferences(&id, &task)?;
        }
        if let Some(open) = self.state.open.as_mut().filter(|open| open.id == id) {
            open.steered |= open.task != task;
            open.ended = None;
            return Ok(());
        }
        self.abandon_turn()?;
        if let Some(closed) = self.state.closed.clone().filter(|closed| closed.id != id && !self.state.is_delegated) {
            self.revise(&closed.id, |outcome| outcome.hear(&closed.words, &task, closed.asked))?;
            // A "no" to a question says nothing of a skill.
            let is_answer = reply::is_correction(&task) && !reply::is_correction_after(&task, closed.asked);
            usage::hear(self.tx, &mut self.state.skills, &closed.id, None, if is_answer { "" } else { &task })?;
        }
        let pattern = kind::of_task(&task).map(str::to_owned);
        let kept = if self.keeps_text() { task.clone() } else { String::new() };
        let earlier = self.state.closed.clone().filter(|_| reply::is_follow_up(&task));
        let (earlier_task, follows) = earlier.map(|closed| (closed.task, closed.follows.unwrap_or(closed.id))).unzip();
        self.state.open =
            Some(OpenTurn { id, at: self.tx.now, task: kept, earlier_task, follows, pattern, ..OpenTurn::default() });
        if !self.state.is_delegated {
            self.tx.put(format!("{LATEST}{}", self.project.id), &self.state.key);
        }
        self.recall(&task)?;
        self.announce_drafts()
    }

    /// Counts a call towards the open turn.
    pub(super) fn keep_call(&mut self, call: &Call) {
        let keeps_text = self.keeps_text();
        let Some(open) = &mut self.state.open else { return };
        let number = open.calls;
        (open.calls, open.failed) = (open.calls + 1, open.failed + u32::from(call.failed));
        if keeps_text {
            let hidden = reading::without_private(call, &self.private);
            self.state.keep_step(self.tx, number, &hidden.as_ref().unwrap_or(call).step());
        }
    }

    pub(super) fn abandon_turn(&mut self) -> Result<()> {
        if self.state.open.is_none() {
            return Ok(());
        }
        self.end_turn(TurnEnd { end: Some("aborted".to_owned()), ..TurnEnd::default() })
    }

    pub(super) fn end_turn(&mut self, ending: TurnEnd) -> Result<()> {
        let named = ending.turn.as_deref().map(reading::read_id).transpose()?;
        let live_steps = self.state.take_steps(self.tx)?;
        let is_live = self.state.open.is_some();
        // A turn that went on after it seemed to end comes whole from a transcript.
        let from_transcript = || {
            Some(OpenTurn { id: named.clone()?, at: self.tx.now, task: ending.task.clone()?, ..OpenTurn::default() })
        };
        let Some(open) = self.state.open.take().or_else(from_transcript) else { return Ok(()) };
        let guarded_as = (open.guards > 0).then(|| open.id.clone());
        let uses_live_steps = open.calls as usize > ending.steps.len();
        let turn = Turn {
            id: named.unwrap_or(open.id),
            project: self.state.place.clone(),
            task: open.task,
            steps: if uses_live_steps { live_steps } else { Step::all(ending.steps, &ending.tool_kinds) },
            answer: ending.answer,
            end: ending.end,
            details: TurnDetails {
                at: Some(open.at),
                harness: Some(self.state.harness.clone()),
                session: Some(self.state.session.clone()),
                requests: ending.requests.max(Some(open.requests)).filter(|&requests| requests > 0),
                guards: open.guards.saturating_add(ending.guards),
                steered: open.steered,
                rating: open.rating,
                goal: ending.goal,
                jobs: self.has_worker,
                delegated: self.state.is_delegated,
                log: ending.log,
                ..TurnDetails::default()
            },
        };
        let mut reading = Reading::of(&self.project, &mut self.private, &turn)?;
        reading.earlier_task = open.earlier_task.filter(|task| !task.is_empty());
        reading.follows = open.follows.filter(|_| reading.earlier_task.is_some());
        if uses_live_steps {
            (reading.outcome.calls, reading.outcome.failed) = (open.calls, open.failed);
        }
        learn::learn(self.tx, &mut self.project, &self.settings, &turn, &reading, is_live.then(|| open.help.clone()))?;
        if is_live {
            self.state.held.note_turn(&reading);
        }
        if self.settings.records(SKILLS)
            && !collect::is_review(&reading)
            && !tombstones::has_turn(self.tx, &self.project, &turn, &reading)?
        {
            usage::note_turn(self.tx, &mut self.state.skills, &reading)?;
            collect::add_turn(
                self.tx,
                &mut self.project,
                &self.settings,
                &self.state.harness,
                &self.state.key,
                &reading,
            )?;
        }
        let help =
            if is_live { open.help } else { self.state.closed.take().map(|closed| closed.help).unwrap_or_default() };
        let task = reading.earlier_task.as_ref().unwrap_or(&reading.task);
        let task = text::head(task, if self.keeps_text() { reading::EARLIER_TASK_KEPT } else { 0 }).to_owned();
        self.state.closed = Some(ClosedTurn {
            id: reading.id,
            words: reply::words(&reading.task),
            task,
            follows: reading.follows,
            asked: reply::asks(&reading.answer),
            guarded_as,
            help,
            ..ClosedTurn::default()
        });
        health::note(self.tx, &self.state.harness, &self.project, |health, now| {
            (health.last_seen, health.last_capture) = (Some(now), Some(now))
        })?;
        self.effects.retain(|effect| !matches!(effect, Effect::Work { .. }));
        self.announce_work()
    }

    pub(super) fn missed_turn(&mut self, mut turn: Turn) -> Result<()> {
        turn.project = self.state.place.clone();
        turn.details.harness = Some(self.state.harness.clone());
        turn.details.session = Some(self.state.session.clone());
        (turn.details.delegated, turn.details.jobs) = (self.state.is_delegated, self.has_worker);
        learn::from_log(self.tx, self.project.clone(), &mut self.private, &turn).map(drop)
    }

    pub(super) fn feedback(
        &mut self,
        turn: Option<String>,
        rating: Option<Rating>,
        remark: Option<&str>,
    ) -> Result<()> {
        let turn = turn.as_deref().map(reading::read_id).transpose()?;
        let remark = reading::screened(&self.project, &self.private, remark.unwrap_or_default());
        let is_correction = reply::is_correction(&remark);
        if let Some(open) = self.state.open.as_mut().filter(|open| turn.as_ref().is_none_or(|turn| *turn == open.id)) {
            open.rating = open.rating.filter(|&earlier| earlier == Rating::Negative).or(rating).or(open.rating);
            open.steered |= is_correction;
            return Ok(());
        }
        let Some(turn) = turn.or_else(|| self.state.closed.as_ref().map(|closed| closed.id.clone())) else {
            return Ok(());
        };
        self.revise(&turn, |outcome| {
            rating.into_iter().for_each(|rating| outcome.rate(rating));
            outcome.corrected |= is_correction;
        })?;
        usage::hear(self.tx, &mut self.state.skills, &turn, rating, &remark)
    }

    pub(super) fn revise(&mut self, turn: &str, news: impl FnOnce(&mut outcome::Outcome)) -> Result<()> {
        turn_log::revise(self.tx, &mut self.project, &self.settings, &turn_log::key(turn, None), news).map(drop)
    }
}
