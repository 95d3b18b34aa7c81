//! Turns one run of a hook into the component's events.

mod ending;

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use pawl_harness::Harness;
use pawl_harness::hooks::{Briefing, Event, HookCall, StoppedAgent};
use pawl_harness::launch::session_note;
use pawl_machine::environment::now;
use pawl_machine::home::Home;
use pawl_machine::project;
use pawl_protocol::console::{Operation, answer, query};
use pawl_protocol::session::{self, Caller, Effect, EventKind, Slot};
use serde_json::json;

use self::ending::Cursor;
use crate::jobs::backend::Backend;
use crate::library::Library;
use crate::pending::{Courier, Pending, SHORT_WAIT};
use crate::{Client, Patience, is_busy, jobs, open_store, runtime};

/// What a hook at the start or end of work spends on the kept events of other sessions.
const FOR_OTHERS: Duration = Duration::from_millis(50);

pub struct Hook<'a> {
    harness: &'static dyn Harness,
    call: &'a HookCall,
    client: Client,
    courier: Courier,
    /// Whether the user has chosen a backend that can do model jobs.
    has_model: bool,
    pub effects: Vec<Effect>,
    home: Home,
    caller: Caller,
}

impl<'a> Hook<'a> {
    pub fn open(harness: &'static dyn Harness, call: &'a HookCall) -> Result<Self> {
        let home = Home::locate()?;
        let (client, can_read) = match open_store(&home, Patience::Hook) {
            Err(error) if is_busy(&error) => (Client::without_store(&runtime()?), false),
            store => (Client::new(&runtime()?, store?), true),
        };
        let may_queue_jobs = !matches!(call.event, Event::ToolCall { .. } | Event::ToolResult { .. });
        let has_model = may_queue_jobs
            && Backend::load(&home)
                .inspect_err(|error| home.record_fault(harness.name(), error))
                .is_ok_and(|backend| backend.is_some_and(|backend| backend.has_model()));
        let project = call.folder.as_ref().map(|folder| project::of_folder(Path::new(folder)));
        let caller = Caller {
            harness: harness.name().to_owned(),
            session: call.session.clone(),
            agent: call.agent.clone(),
            project: project.or_else(|| project::from_argument(None).ok()),
            model: call.model.clone(),
            provider: None,
        };
        let mut courier = Courier::new(&home, &caller);
        courier.can_read = can_read;
        Ok(Self { harness, call, client, courier, has_model, effects: Vec::new(), home, caller })
    }

    /// Stops at the first fault.
    pub fn handle(&mut self) -> Result<()> {
        self.client.pawl.store().set_lock_wait(SHORT_WAIT);
        let is_between_work =
            matches!(self.call.event, Event::SessionStart { .. } | Event::TurnEnd { .. } | Event::SessionEnd { .. });
        if is_between_work && self.courier.can_read {
            Pending::of(&self.home).catch_up(&mut self.client, FOR_OTHERS);
        }
        if matches!(self.call.event, Event::SessionStart { .. } | Event::Prompt { .. }) {
            session_note::write(self.harness.name(), &self.call.session);
        }
        if let Some(stopped) = &self.call.stopped_agent {
            self.end_for(stopped);
        }
        match &self.call.event {
            Event::SessionStart { is_resumed } => self.start(*is_resumed),
            Event::SubagentStart => self.send(self.start_event(false), None),
            Event::Compaction => self.send(EventKind::Compaction {}, None),
            Event::Prompt { text: None } => Ok(()),
            Event::Prompt { text: Some(text) } => self.prompt(text),
            Event::ToolCall { id, step } => {
                let kind = self.harness.kind_of(&step.tool);
                self.send(EventKind::ToolCall { id: id.clone(), kind, step: step.clone() }, None)
            }
            Event::ToolResult { id, step, reasoning } => {
                if let Some(reasoning) = reasoning.clone() {
                    self.send(EventKind::Step { reasoning }, None)?;
                }
                let kind = self.harness.kind_of(&step.tool);
                self.send(EventKind::ToolResult { id: id.clone(), kind, step: step.clone() }, None)
            }
            Event::TurnEnd { end, answer, log_may_lag } => self.end_turn(end, answer.as_deref(), *log_may_lag),
            Event::SessionEnd { has_turn_ids } => self.end_session(*has_turn_ids),
        }
    }

    pub fn start_work(&self) -> Result<()> {
        let has_jobs = self.has_model && self.effects.iter().any(|effect| matches!(effect, Effect::Work { .. }));
        let can_rebuild = self.effects.contains(&Effect::Work { rebuild: true }) && self.home.store_file().is_some();
        if has_jobs || can_rebuild { jobs::start_worker() } else { Ok(()) }
    }

    fn end_for(&mut self, stopped: &StoppedAgent) {
        self.effects.extend(stopped.notice.clone().map(|text| Effect::Notify { text, id: None }));
        if let Err(error) = Hook::open(self.harness, &stopped.end).and_then(|mut hook| hook.handle()) {
            self.record_fault(&error);
        }
    }

    fn send(&mut self, kind: EventKind, cursor: Option<Cursor>) -> Result<()> {
        for effect in self.effects_of(kind, cursor)? {
            let Some(gone) = self.files_gone(&effect) else {
                self.effects.push(effect);
                continue;
            };
            match self.effects_of(gone, None) {
                Ok(effects) => self.effects.extend(effects),
                Err(error) => self.record_fault(&error),
            }
        }
        Ok(())
    }

    fn effects_of(&mut self, kind: EventKind, cursor: Option<Cursor>) -> Result<Vec<Effect>> {
        let cursor = cursor.map(|cursor| json!(cursor));
        let repeat_limit = self.harness.hooks().and_then(|hooks| hooks.repeat_limit());
        let event = session::Event {
            jobs: self.has_model,
            cursor,
            repeat_limit,
            ..session::Event::new(self.caller.clone(), kind)
        };
        self.courier.send(&mut self.client, &event)
    }

    fn root(&self) -> Option<&Path> {
        self.caller.project.as_ref()?.folder.as_deref().map(Path::new)
    }

    /// The event whose effects replace this one, if it points to files that are gone.
    fn files_gone(&self, effect: &Effect) -> Option<EventKind> {
        let Effect::Inject { slot: slot @ (Slot::Profile | Slot::Recall), files, root, .. } = effect else {
            return None;
        };
        let files = project::gone_files(root.as_deref().map(Path::new).or(self.root())?, files);
        (!files.is_empty()).then_some(EventKind::FilesGone { slot: *slot, files })
    }

    fn start_event(&self, has_profile: bool) -> EventKind {
        let instructions = self.root().and_then(|root| self.harness.facts().instructions.read(root));
        EventKind::Start { version: Some(env!("CARGO_PKG_VERSION").to_owned()), has_profile, instructions }
    }

    fn briefing(&self) -> Briefing {
        self.harness.hooks().map_or(Briefing::FirstStart, |hooks| hooks.briefing())
    }

    fn status(&mut self) -> Result<answer::SessionStatus> {
        let Caller { harness, session, agent, project, .. } = self.caller.clone();
        let earlier = self.courier.earlier(&mut self.client).unwrap_or_default();
        let request = query::SessionStatus { harness: Some(harness), session: Some(session), agent, earlier };
        self.client.query(request.about(project))
    }

    /// For a fault that the hook can work round.
    fn record_fault(&self, error: &anyhow::Error) {
        self.home.record_fault(self.harness.name(), error);
    }

    fn start(&mut self, is_resumed: bool) -> Result<()> {
        let library = Library::new(&self.home);
        match if self.courier.can_read { library.sync(&mut self.client) } else { Ok(()) } {
            Err(error) if is_busy(&error) => {
                (self.courier.is_locked, self.courier.library) = (true, library.report().ok())
            }
            // An unreadable skill must not cost the user their preferences.
            Err(error) => self.record_fault(&error),
            Ok(()) => {}
        }
        let is_known = is_resumed && self.status()?.cursor.is_some();
        // What a session did before pawl met it is learned only when the user asks, with `pawl learn`.
        let cursor = (!is_known).then(|| if is_resumed { Cursor::at_end(self.call) } else { Cursor::default() });
        let has_profile = match self.briefing() {
            Briefing::FirstStart => is_known,
            Briefing::EachStart => false,
            Briefing::FirstPrompt => true,
        };
        self.send(self.start_event(has_profile), cursor)?;
        // The project's skills may have yet to be linked in this work tree.
        let has_work = self.effects.iter().any(|effect| matches!(effect, Effect::Work { .. }));
        if has_work
            && !self.courier.is_locked
            && let Err(error) = library.finish_changes(&mut self.client)
            && !is_busy(&error)
        {
            self.record_fault(&error);
        }
        Ok(())
    }

    fn prompt(&mut self, text: &str) -> Result<()> {
        if self.call.turn.is_none() {
            self.end_unannounced_turn(Some(text))?;
        }
        if self.briefing() == Briefing::FirstPrompt {
            let status = self.status()?;
            if status.turn.is_none() && status.brief.is_empty() {
                self.send(self.start_event(false), None)?;
            }
        }
        // Without an id from the harness, the transcript gives the turn its real one when it ends.
        let provisional = || format!("{}:{}:{}", self.harness.name(), self.call.session, now());
        let turn = self.call.turn.clone().unwrap_or_else(provisional);
        self.send(EventKind::Prompt { turn, text: text.to_owned() }, None)
    }
}
