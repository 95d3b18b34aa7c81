//! Converts between the WIT's types and the crate's.

mod no_wasi;

use std::cell::RefCell;

use generated::exports::pawl::core::types::{Failure, Project};
use generated::exports::pawl::core::{console, experiences, guard, jobs, session, turns};
use generated::pawl::core::store;
use pawl_protocol::{Channel, Cue, Evaluation, Item, Project as Place, Query, Step, Turn, Verdict};

use crate::base::error::Error;
use crate::store::{Entry, Store};

#[allow(missing_docs, clippy::all, clippy::undocumented_unsafe_blocks)]
mod generated {
    wit_bindgen::generate!({ path: "../wit", world: "pawl" });

    use super::Component;
    export!(Component);
}

struct Component;
struct HostStore;
pub struct Watch(RefCell<crate::Watch>);

impl From<store::StoreError> for Error {
    fn from(error: store::StoreError) -> Self {
        match error {
            store::StoreError::Busy => Self::new("busy", "the store is locked by another process"),
            store::StoreError::Failed(message) => Self::new("store", message),
        }
    }
}

impl From<Error> for Failure {
    fn from(Error { kind, message }: Error) -> Self {
        Self { kind: kind.to_owned(), message }
    }
}

impl From<Project> for Place {
    fn from(Project { name, folder, repository, remote }: Project) -> Self {
        Self { name, folder, repository, remote }
    }
}

impl Store for HostStore {
    fn get(&mut self, key: &str) -> crate::Result<Option<Vec<u8>>> {
        Ok(store::get(key)?)
    }

    fn get_many(&mut self, keys: &[String]) -> crate::Result<Vec<Option<Vec<u8>>>> {
        Ok(store::get_many(keys)?)
    }

    fn scan(&mut self, prefix: &str, after: Option<&str>, limit: u32) -> crate::Result<Vec<Entry>> {
        Ok(store::scan(prefix, after, limit)?.into_iter().map(|entry| (entry.key, entry.value)).collect())
    }

    fn write(&mut self, changes: Vec<(String, Option<Vec<u8>>)>) -> crate::Result<()> {
        Ok(store::write(&changes.into_iter().map(|(key, value)| store::Change { key, value }).collect::<Vec<_>>())?)
    }
}

impl guard::Guest for Component {
    type Watch = Watch;
}

impl guard::GuestWatch for Watch {
    fn open(settings: String) -> Result<guard::Watch, Failure> {
        Ok(guard::Watch::new(Self(crate::Watch::open(&settings)?.into())))
    }

    fn feed_chunk(&self, channel: guard::Channel, text: String) -> Option<guard::Verdict> {
        let own_channel = match channel {
            guard::Channel::Reasoning => Channel::Reasoning,
            guard::Channel::Text => Channel::Text,
            guard::Channel::Tool => Channel::Tool,
        };
        let Verdict { rule, offset, onset, period, evidence, lead, reason, .. } =
            self.0.borrow_mut().feed_chunk(own_channel, &text)?;
        Some(guard::Verdict { rule, channel, offset, onset, period, evidence, lead, reason })
    }
}

impl turns::Guest for Component {
    fn evaluate_turn(
        turns::Turn { id, project, task, steps, answer, end, details }: turns::Turn,
        now: u64,
    ) -> Result<turns::Evaluation, Failure> {
        let steps =
            steps.into_iter().map(|turns::Step { tool, input, ok, output }| Step { tool, input, ok, output }).collect();
        let turn = Turn { id, project: project.into(), task, steps, answer, end, details };
        let Evaluation { id, score, estimate, verdict, difficulty, pattern, calls, failed, experience } =
            crate::evaluate_turn(&mut HostStore, turn, now)?;
        Ok(turns::Evaluation { id, score, estimate, verdict, difficulty, pattern, calls, failed, experience })
    }
}

impl experiences::Guest for Component {
    fn select_experiences(
        experiences::Query { project, cue, text, limit, budget, floor }: experiences::Query,
        now: u64,
    ) -> Result<experiences::Selection, Failure> {
        let cue = if cue == experiences::Cue::Error { Cue::Error } else { Cue::Task };
        let query = Query { project: project.into(), cue, text, limit, budget, floor };
        let selection = crate::select_experiences(&mut HostStore, &query, now)?;
        let items = selection
            .items
            .into_iter()
            .map(|Item { id, text, reason, sources }| experiences::Item { id, text, reason, sources })
            .collect();
        Ok(experiences::Selection { items, text: selection.text })
    }
}

impl session::Guest for Component {
    fn handle(event: String, now: u64) -> Result<String, Failure> {
        Ok(crate::handle(&mut HostStore, &event, now)?)
    }

    fn plan(request: String, now: u64) -> Result<String, Failure> {
        Ok(crate::plan(&mut HostStore, &request, now)?)
    }
}

impl jobs::Guest for Component {
    fn next_job(worker: String, now: u64) -> Result<Option<String>, Failure> {
        Ok(crate::next_job(&mut HostStore, &worker, now)?)
    }

    fn complete_job(outcome: String, now: u64) -> Result<(), Failure> {
        Ok(crate::complete_job(&mut HostStore, &outcome, now)?)
    }
}

impl console::Guest for Component {
    fn query(request: String, now: u64) -> Result<String, Failure> {
        Ok(crate::query(&mut HostStore, &request, now)?)
    }

    fn command(request: String, now: u64) -> Result<String, Failure> {
        Ok(crate::command(&mut HostStore, &request, now)?)
    }
}
