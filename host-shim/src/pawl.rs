//! The calls that use the store, each in one transaction.

use std::time::Duration;

use serde::Serialize;

use crate::bindings::{self, wit};
use crate::error::{Error, Result};
use crate::instance::{Context, Instance};
use crate::limits::{self, TEXT_BYTES};
use crate::recording::{self, Line, Traffic};
use crate::runtime::Runtime;
use crate::store::{Access, MemoryStore, Store};
use pawl_protocol::{Evaluation, Query, Selection, Turn};

/// An instance of the component with its store. JSON arguments and results are those of `docs/reference/protocol.md`,
/// and `now` is in Unix milliseconds.
pub struct Pawl {
    runtime: Runtime,
    instance: Option<Instance>,
    store: Box<dyn Store>,
}

type Reply<T> = wasmtime::Result<std::result::Result<T, wit::types::Failure>>;

impl Pawl {
    /// Costs nothing until the first call.
    pub fn new(runtime: &Runtime, store: impl Store + 'static) -> Self {
        Self::boxed(runtime, Box::new(store))
    }

    /// For a store that is chosen at run time.
    pub fn boxed(runtime: &Runtime, store: Box<dyn Store>) -> Self {
        Self { runtime: runtime.clone(), instance: None, store }
    }

    /// The store, with no transaction open.
    pub fn store(&mut self) -> &mut dyn Store {
        self.store.as_mut()
    }

    /// The size of the instance's memory, which never shrinks.
    pub fn memory_bytes(&self) -> usize {
        self.instance.as_ref().map_or(0, |instance| instance.context.data().memory_bytes)
    }

    /// Scores a turn and stores what is worth keeping. Long texts are cut first.
    pub fn evaluate_turn(&mut self, turn: &Turn, now: u64) -> Result<Evaluation> {
        let turn = limits::cut_turn(turn);
        let argument = turn.clone().into();
        self.transact("evaluate-turn", Access::Write, &turn, now, |exports, context| {
            Ok(exports.pawl_core_turns().call_evaluate_turn(context, &argument, now)?.map(Into::into))
        })
    }

    /// Recalls experience for a task, or fixes for an error. It changes nothing.
    pub fn select_experiences(&mut self, query: &Query, now: u64) -> Result<Selection> {
        let query =
            Query { text: limits::cut(&query.text, TEXT_BYTES).into(), project: query.project.clone(), ..*query };
        let argument = query.clone().into();
        self.transact("select-experiences", Access::Read, &query, now, |exports, context| {
            Ok(exports.pawl_core_experiences().call_select_experiences(context, &argument, now)?.map(Into::into))
        })
    }

    /// Takes an `Event` and returns a list of `Effect`s.
    pub fn handle(&mut self, event: &str, now: u64) -> Result<String> {
        self.transact("handle", Access::Write, &event, now, |exports, context| {
            exports.pawl_core_session().call_handle(context, event, now)
        })
    }

    /// Takes a `ModelRequest` and returns its `Plan`.
    pub fn plan(&mut self, request: &str, now: u64) -> Result<String> {
        self.transact("plan", Access::Read, &request, now, |exports, context| {
            exports.pawl_core_session().call_plan(context, request, now)
        })
    }

    /// Takes a `Worker` and leases it a `Job`, if one is due.
    pub fn next_job(&mut self, worker: &str, now: u64) -> Result<Option<String>> {
        self.transact("next-job", Access::Write, &worker, now, |exports, context| {
            exports.pawl_core_jobs().call_next_job(context, worker, now)
        })
    }

    /// Takes a `JobResult`.
    pub fn complete_job(&mut self, result: &str, now: u64) -> Result<()> {
        self.transact("complete-job", Access::Write, &result, now, |exports, context| {
            exports.pawl_core_jobs().call_complete_job(context, result, now)
        })
    }

    /// Answers a console `Query`.
    pub fn query(&mut self, request: &str, now: u64) -> Result<String> {
        self.transact("query", Access::Read, &request, now, |exports, context| {
            exports.pawl_core_console().call_query(context, request, now)
        })
    }

    /// Carries out a console `Command`, and purges the store if the command erased text.
    pub fn command(&mut self, request: &str, now: u64) -> Result<String> {
        let answer = self.transact("command", Access::Write, &request, now, |exports, context| {
            exports.pawl_core_console().call_command(context, request, now)
        })?;
        if serde_json::from_str::<serde_json::Value>(&answer).is_ok_and(|answer| answer["erased"] == true) {
            self.store.purge()?;
        }
        Ok(answer)
    }

    fn transact<T: Serialize>(
        &mut self,
        name: &str,
        access: Access,
        input: &impl Serialize,
        now: u64,
        call: impl Fn(&bindings::Pawl, &mut Context) -> Reply<T>,
    ) -> Result<T> {
        let mut conflicts = 0;
        let (result, traffic) = loop {
            let (result, traffic) = self.attempt(access, &call);
            let pause = result.as_ref().err().and_then(|error| self.retry_after(error, conflicts));
            let Some(pause) = pause else { break (result, traffic) };
            std::thread::sleep(pause);
            conflicts += 1;
        };
        if let (Some(recorder), Some(output)) =
            (&self.runtime.0.recorder, traffic.as_ref().and_then(|_| recording::output(&result.as_ref())))
        {
            let input = serde_json::json!(input);
            recorder.append(&Line {
                call: name.to_owned(),
                input,
                now: Some(now),
                output,
                traffic: traffic.unwrap_or_default(),
                watch: None,
            })?;
        }
        result
    }

    fn retry_after(&mut self, error: &Error, conflicts: u32) -> Option<Duration> {
        matches!(error, Error::Store(crate::store::StoreError::Busy))
            .then(|| self.store.retry_after(conflicts))
            .flatten()
    }

    fn attempt<T>(
        &mut self,
        access: Access,
        call: &impl Fn(&bindings::Pawl, &mut Context) -> Reply<T>,
    ) -> (Result<T>, Option<Traffic>) {
        let mut instance = match self.instance.take().map_or_else(|| Instance::new(&self.runtime), Ok) {
            Ok(instance) => instance,
            Err(error) => return (Err(error), None),
        };
        if let Err(error) = self.store.begin(access) {
            self.instance = Some(instance);
            return (Err(error.into()), None);
        }
        let state = instance.context.data_mut();
        state.store = Some(std::mem::replace(&mut self.store, Box::new(MemoryStore::default())));
        state.traffic = self.runtime.0.recorder.as_ref().map(|_| Traffic::default());

        let reply = instance.call(call);

        let state = instance.context.data_mut();
        let (failure, traffic) = (state.failure.take(), state.traffic.take());
        if let Some(store) = state.store.take() {
            self.store = store;
        }
        self.instance = reply.is_ok().then_some(instance);
        let result = match failure {
            Some(failure) => Err(failure.into()),
            None => reply.and_then(|reply| reply.map_err(Error::from)),
        };
        let result = result.and_then(|value| Ok(self.store.commit().map(|()| value)?));
        if result.is_err() {
            self.store.rollback();
        }
        (result, traffic)
    }
}
