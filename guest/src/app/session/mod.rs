//! What adapters call: events in, effects out.

mod advice;
mod guarding;
pub mod health;
pub mod late;
mod plan;
mod preferences;
mod profile;
mod pulse;
mod skills;
pub mod state;
mod turns;

pub use plan::plan;

use pawl_protocol::session::{Effect, Event, EventKind, Slot};
use pawl_protocol::settings::{ENABLED, NOTIFY};

use self::late::Kept;
use self::state::State;
use crate::base::error::Result;
use crate::base::language::Language;
use crate::project::{Project, injection};
use crate::settings::Settings;
use crate::store::Tx;
use crate::trace::call::Step;
use crate::turn::Turn;
use crate::turn::private::Private;

/// One event being handled.
struct Session<'a, 'b> {
    tx: &'a mut Tx<'b>,
    state: State,
    /// The pulse as it is stored.
    pulse: pulse::Pieces,
    private: Private,
    /// Whether the event's text was redacted before it was handled.
    is_inexact: bool,
    project: Project,
    settings: Settings,
    locale: Language,
    provider: Option<String>,
    has_worker: bool,
    effects: Vec<Effect>,
}

pub fn handle(tx: &mut Tx, event: Event) -> Result<Vec<Effect>> {
    let mut state = State::of(tx, &event.caller)?;
    let kept = Kept::of(&event)?;
    if let Some(kept) = &kept {
        if !kept.take_receipt(tx, &state)? {
            return Ok(Vec::new());
        }
        tx.now = kept.at.min(tx.now);
    }
    let cursor = event.cursor.filter(|cursor| cursor.to_string().len() <= 16 << 10);
    let has_cursor = cursor.is_some();
    state.cursor = cursor.or(state.cursor);
    if let EventKind::Switch { on } = event.kind {
        state.off = !on;
        state.open = None;
        state.take_steps(tx)?;
        return state.save(tx).map(|()| Vec::new());
    }
    let is_new = state.day == 0;
    let mut session = Session::new(tx, state)?;
    if session.state.off || !session.settings.flag(ENABLED) {
        // The host must not come back later for what happened meanwhile.
        if has_cursor {
            session.state.save(session.tx)?;
        }
        return Ok(Vec::new());
    }
    // A mistyped variable must not cost the user the guard.
    session.settings = session.settings.with_valid(&event.settings);
    session.locale = Language::of_locale(&event.locale.unwrap_or_default());
    (session.provider, session.has_worker) = (event.caller.provider, event.jobs);
    session.state.history.repeat_limit = event.repeat_limit;
    session.private = Private::of_session(session.tx, &event.caller.harness, &event.caller.session)?;
    if let Some(kept) = kept {
        session.private.add(kept.private);
        session.is_inexact = kept.changed;
    }
    if session.state.has_moved || !session.project.is_stored(session.tx)? {
        // Its stamp signs what is injected below.
        session.project.enter(session.tx, &session.state.place)?;
    }
    if !matches!(event.kind, EventKind::FilesGone { .. }) {
        session.state.leads.clear();
    }
    match event.kind {
        EventKind::Start { version, has_profile, instructions } => {
            session.start(version, has_profile, &instructions.unwrap_or_default())?
        }
        EventKind::FilesGone { slot: Slot::Profile, files } => session.give_profile_without(&files)?,
        EventKind::FilesGone { slot: Slot::Recall, files } => session.recall_without(&files),
        EventKind::FilesGone { .. } => {}
        EventKind::Prompt { turn, text } => session.prompt(&turn, &text)?,
        EventKind::Step { reasoning } => session.step(&reasoning)?,
        EventKind::ToolCall { id, kind, step } => session.tool_call(id, &Step::new(step, kind))?,
        EventKind::ToolResult { id, kind, step } => session.tool_result(id, &Step::new(step, kind))?,
        EventKind::Cut { verdict, attempt, last, details } => session.cut(verdict, attempt, last, details)?,
        EventKind::Compaction {} => session.compaction()?,
        EventKind::TurnEnd(ending) => session.end_turn(ending)?,
        EventKind::MissedTurn { turn, task, steps, answer, end, details } => {
            let steps = Step::all(steps, &details.tool_kinds);
            session.missed_turn(Turn { id: turn, task, steps, answer, end, details: *details, ..Turn::default() })?
        }
        EventKind::Feedback { turn, rating, text, goal } => {
            crate::memory::learn::close_goal(session.tx, &mut session.project, goal.as_ref())?;
            session.feedback(turn, rating, text.as_deref())?;
        }
        EventKind::End {} => session.abandon_turn()?,
        EventKind::Switch { .. } => {}
    }
    if session.keeps_text() {
        session.private.save(session.tx)?;
    }
    let Session { tx, mut state, pulse, effects, .. } = session;
    state.save(tx)?;
    pulse::save(tx, &state, &pulse);
    if is_new {
        retire_old_sessions(tx)?;
    }
    Ok(effects)
}

/// Each new session clears away a few old ones, learning any turn that they left open.
fn retire_old_sessions(tx: &mut Tx) -> Result<()> {
    for state in State::expired(tx)? {
        let mut session = Session::new(tx, state)?;
        session.abandon_turn()?;
        session.state.delete(session.tx)?;
    }
    Ok(())
}

impl<'a, 'b> Session<'a, 'b> {
    fn new(tx: &'a mut Tx<'b>, mut state: State) -> Result<Self> {
        let pulse = pulse::load(tx, &mut state)?;
        let project = Project::resolve(tx, &state.place)?;
        let settings = Settings::load(tx, Some(&project.id), state.model.as_deref())?;
        Ok(Self {
            tx,
            state,
            pulse,
            private: Private::default(),
            is_inexact: false,
            project,
            settings,
            locale: Language::En,
            provider: None,
            has_worker: false,
            effects: Vec::new(),
        })
    }

    fn language(&self) -> Language {
        self.settings.language(self.state.language, self.locale)
    }

    fn wrap(&self, heading: &str, lines: &[String]) -> String {
        injection::wrap(&self.project, heading, lines)
    }

    /// `files` are those that the text points to, relative to the session's own folder.
    fn inject_recalled(&mut self, slot: Slot, text: String, files: Vec<String>, notice: String) {
        let root = self.state.place.folder.clone().filter(|_| !files.is_empty());
        let notice = Some(notice).filter(|_| self.settings.flag(NOTIFY) && !self.state.is_delegated);
        self.effects.push(Effect::Inject { slot, text, files, root, notice });
    }

    fn inject(&mut self, slot: Slot, text: String) {
        self.effects.push(Effect::Inject { slot, text, files: Vec::new(), root: None, notice: None });
    }

    fn start(&mut self, version: Option<String>, has_profile: bool, instructions: &str) -> Result<()> {
        health::note(self.tx, &self.state.harness, &self.project, |health, now| {
            health.last_seen = Some(now);
            health.version =
                version.map(|version| crate::base::redact::excerpt(&version, 40)).or(health.version.take());
        })?;
        if !has_profile {
            self.give_profile(instructions)?;
        }
        self.link_skills()?;
        self.announce_drafts()?;
        if !self.state.is_delegated && self.project.needs_rebuild() {
            self.effects.push(Effect::Work { rebuild: true });
            return Ok(());
        }
        self.announce_work()
    }

    fn compaction(&mut self) -> Result<()> {
        self.state.seen.clear();
        self.give_profile("")?;
        // In mid-turn, the summary has taken the place of what was recalled.
        let task = self.state.open.as_ref().map(|open| open.task.clone());
        task.map_or(Ok(()), |task| self.recall(&task))
    }

    fn announce_work(&mut self) -> Result<()> {
        if crate::queue::is_any_due(self.tx, self.has_worker)? {
            self.effects.push(Effect::Work { rebuild: false });
        }
        Ok(())
    }
}
