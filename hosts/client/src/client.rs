//! The component's JSON calls, typed, with what this machine adds to each: the time, the locale and `SE_*` settings.

use std::time::{Duration, Instant};

use anyhow::Result;
use pawl_host::store::{MemoryStore, Store};
use pawl_host::{Pawl, Runtime};
use pawl_machine::environment::{now, variable};
use pawl_protocol::console::answer::Paged;
use pawl_protocol::console::query::Preview;
use pawl_protocol::console::{Command, Operation, Query, Request, SUMMED};
use pawl_protocol::jobs::{Job, JobResult, Worker};
use pawl_protocol::session::{Effect, Event, ModelRequest, Plan};
use pawl_protocol::settings;
use serde::Serialize;
use serde_json::{Value, json};

const PAGE_ITEMS: usize = 200;

pub struct Client {
    pub pawl: Pawl,
    /// Since when bulk work has kept the store's lock busy.
    busy_since: Instant,
}

fn completed(request: Value) -> String {
    with_environment(request).to_string()
}

pub(crate) fn with_environment(mut request: Value) -> Value {
    for name in settings::variables() {
        if let Some(value) = variable(name) {
            request["settings"][name] = value.into();
        }
    }
    request["locale"] = json!(["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().find_map(variable));
    request
}

fn utc_offset() -> i32 {
    jiff::ZonedDateTime::now().offset().seconds() / 60
}

fn completed_for_console(mut request: Value) -> String {
    if request.get("utcOffset").is_none() {
        request["utcOffset"] = utc_offset().into();
    }
    completed(request)
}

/// A request as JSON, with its `op`, in this machine's time zone.
pub(crate) fn as_json<Group: Serialize>(request: Request<impl Into<Group>>) -> Value {
    json!(Request { utc_offset: utc_offset(), ..request.map(Into::into) })
}

impl Client {
    pub fn new(runtime: &Runtime, store: Box<dyn Store>) -> Self {
        Self { pawl: Pawl::boxed(runtime, store), busy_since: Instant::now() }
    }

    /// Over an empty store in memory.
    pub fn without_store(runtime: &Runtime) -> Self {
        Self::new(runtime, Box::new(MemoryStore::default()))
    }

    pub fn handle(&mut self, event: &Event) -> Result<Vec<Effect>> {
        Ok(serde_json::from_str(&self.pawl.handle(&completed(json!(event)), now())?)?)
    }

    pub fn plan(&mut self, request: &ModelRequest) -> Result<Plan> {
        Ok(serde_json::from_str(&self.pawl.plan(&json!(request).to_string(), now())?)?)
    }

    pub fn next_job(&mut self, worker: &Worker) -> Result<Option<Job>> {
        Ok(self.pawl.next_job(&completed(json!(worker)), now())?.as_deref().map(serde_json::from_str).transpose()?)
    }

    pub fn complete_job(&mut self, result: &JobResult) -> Result<()> {
        Ok(self.pawl.complete_job(&completed(json!(result)), now())?)
    }

    pub fn query<O: Operation + Into<Query>>(&mut self, request: impl Into<Request<O>>) -> Result<O::Answer> {
        Ok(serde_json::from_value(self.query_json(as_json::<Query>(request.into()))?)?)
    }

    /// Sends a command until it has no `more` to do. The answer's counts are the sums of all its batches.
    pub fn command<O: Operation + Into<Command>>(&mut self, request: impl Into<Request<O>>) -> Result<O::Answer> {
        Ok(serde_json::from_value(self.command_json(as_json::<Command>(request.into()))?)?)
    }

    /// What a command would answer, with nothing changed.
    pub fn preview<O: Operation + Into<Command>>(&mut self, request: impl Into<Request<O>>) -> Result<O::Answer> {
        let preview = request.into().map(|command| Preview { command: Box::new(command.into()) });
        Ok(serde_json::from_value(self.query::<Preview>(preview)?)?)
    }

    /// For passing on another program's request, which the component checks.
    pub(crate) fn query_json(&mut self, request: Value) -> Result<Value> {
        Ok(serde_json::from_str(&self.pawl.query(&completed_for_console(request), now())?)?)
    }

    pub(crate) fn command_json(&mut self, request: Value) -> Result<Value> {
        let request = completed_for_console(request);
        let mut earlier = Value::Null;
        loop {
            let mut answer: Value = serde_json::from_str(&self.pawl.command(&request, now())?)?;
            for count in SUMMED {
                if let Some((before, now)) = earlier[count].as_u64().zip(answer[count].as_u64()) {
                    answer[count] = (before + now).into();
                }
            }
            if answer["more"] != true {
                return Ok(answer);
            }
            earlier = answer;
            self.let_others_in();
        }
    }

    /// Visits the items of a list, page by page, until there are no more or `limit` were seen.
    pub fn each<O: Operation<Answer: Paged> + Into<Query>>(
        &mut self,
        mut request: Request<O>,
        limit: Option<usize>,
        mut visit: impl FnMut(<O::Answer as Paged>::Item) -> Result<()>,
    ) -> Result<()> {
        let mut left = limit.unwrap_or(usize::MAX);
        while left > 0 {
            request.limit = Some(left.min(PAGE_ITEMS));
            let page = self.query::<O>(request.clone())?.into_page();
            for item in page.items.into_iter().take(left) {
                left -= 1;
                visit(item)?;
            }
            request.cursor = page.next;
            if request.cursor.is_none() {
                break;
            }
        }
        Ok(())
    }

    /// The items of a list, up to a limit.
    pub fn collect<O: Operation<Answer: Paged> + Into<Query>>(
        &mut self,
        request: Request<O>,
        limit: Option<usize>,
    ) -> Result<Vec<<O::Answer as Paged>::Item>> {
        let mut items = Vec::new();
        self.each(request, limit, |item| {
            items.push(item);
            Ok(())
        })?;
        Ok(items)
    }

    /// To be called between the transactions of bulk work. Hooks poll for the lock each millisecond.
    pub fn let_others_in(&mut self) {
        if self.busy_since.elapsed() > Duration::from_millis(25) {
            std::thread::sleep(Duration::from_millis(4));
            self.busy_since = Instant::now();
        }
    }
}
