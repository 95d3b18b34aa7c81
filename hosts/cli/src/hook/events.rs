//! Translates a hook's event into the component's.

use std::path::Path;

use anyhow::Result;
use pawl_host::store::StoreError;
use serde_json::{Value, json};

use super::ending::Cursor;
use super::payload::{Event, Payload};
use super::tail;
use crate::client::{self, Client, Effect};
use crate::home::{Home, Patience};
use crate::jobs::backend::Backend;
use crate::library::Library;
use crate::{jobs, project};

pub struct Hook<'a> {
    pub payload: &'a Payload,
    pub client: Client,
    /// Whether the user has chosen a backend that can do model jobs.
    pub has_model: bool,
    pub effects: Vec<Effect>,
    home: Home,
    /// The fields that every event has.
    caller: Value,
}

fn is_locked(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(pawl_host::Error::Store(StoreError::Busy)))
}

impl<'a> Hook<'a> {
    pub fn open(payload: &'a Payload, event: Event) -> Result<Self> {
        let home = Home::locate()?;
        let client = home.client(Patience::Hook)?;
        let may_queue_jobs = !matches!(event, Event::ToolCall | Event::ToolResult);
        let has_model = may_queue_jobs
            && Backend::load(&home)
                .inspect_err(|error| home.record_fault(payload.harness.name(), error))
                .is_ok_and(|backend| backend.is_some_and(|backend| backend.has_model()));
        let folder = payload.field("cwd").map(|folder| project::of_folder(Path::new(folder)));
        let caller = json!({
            "harness": payload.harness.name(),
            "session": payload.field("session_id"),
            "agent": payload.agent(),
            "project": folder.or_else(|| project::from_argument(None).ok()),
            "model": payload.field("model"),
            "jobs": has_model,
        });
        Ok(Self { payload, client, has_model, effects: Vec::new(), home, caller })
    }

    /// Stops at the first fault, so that a locked store is waited for only once.
    pub fn handle(&mut self, event: Event) -> Result<()> {
        match event {
            Event::SessionStart if self.payload.field("source") == Some("compact") => {
                self.send("compaction", json!({}))
            }
            Event::SessionStart => self.start(),
            Event::SubagentStart => self.send("start", json!({ "version": env!("CARGO_PKG_VERSION") })),
            Event::Prompt => self.prompt(),
            Event::ToolCall => self.tool("tool-call", json!(self.payload.call())),
            Event::ToolResult => {
                if let Some(reasoning) = tail::reasoning(self.payload) {
                    self.send("step", json!({ "reasoning": reasoning }))?;
                }
                self.tool("tool-result", json!(self.payload.result()))
            }
            Event::TurnEnd(end) => self.end_turn(end),
            Event::SessionEnd => self.end_session(),
        }
    }

    pub fn send(&mut self, kind: &str, mut event: Value) -> Result<()> {
        event["type"] = kind.into();
        for (name, value) in self.caller.as_object().into_iter().flatten() {
            event[name] = value.clone();
        }
        let effects = self.client.handle(event)?;
        self.effects.extend(effects);
        Ok(())
    }

    pub fn status(&mut self) -> Result<Value> {
        let mut query = self.caller.clone();
        query["op"] = "session.status".into();
        self.client.query(query)
    }

    /// For a fault that the hook can work round.
    pub fn record_fault(&self, error: &anyhow::Error) {
        self.home.record_fault(self.payload.harness.name(), error);
    }

    pub fn start_work(&self) -> Result<()> {
        if self.has_model && self.effects.contains(&Effect::Work) { jobs::start_worker() } else { Ok(()) }
    }

    fn start(&mut self) -> Result<()> {
        match Library::new(&self.home).sync(&mut self.client) {
            Err(error) if is_locked(&error) => return Err(error),
            // An unreadable skill must not cost the user their preferences.
            Err(error) => self.record_fault(&error),
            Ok(()) => {}
        }
        let is_resumed = matches!(self.payload.field("source"), Some("resume" | "fork"));
        let is_known = is_resumed && !self.status()?["cursor"].is_null();
        // What a session did before pawl met it is learned only when the user asks, with `pawl learn`.
        let cursor = (!is_known).then(|| if is_resumed { Cursor::at_end(self.payload) } else { Cursor::default() });
        self.send("start", json!({ "version": env!("CARGO_PKG_VERSION"), "hasProfile": is_known, "cursor": cursor }))
    }

    fn prompt(&mut self) -> Result<()> {
        let Some(text) = self.payload.own_words() else { return Ok(()) };
        // Without an id from the harness, the transcript gives the turn its real one when it ends.
        let provisional = || {
            let session = self.payload.field("session_id").unwrap_or_default();
            format!("{}:{session}:{}", self.payload.harness.name(), client::now())
        };
        let turn = self.payload.turn().unwrap_or_else(provisional);
        self.send("prompt", json!({ "turn": turn, "text": text }))
    }

    fn tool(&mut self, kind: &str, mut step: Value) -> Result<()> {
        step["id"] = json!(self.payload.field("tool_use_id"));
        self.send(kind, step)
    }
}
