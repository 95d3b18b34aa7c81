//! The component's JSON calls, with what this machine adds to each: the time, the locale and `SE_*` settings.

use std::time::{Duration, Instant};

use anyhow::Result;
use pawl_host::store::{MemoryStore, Store};
use pawl_host::{Pawl, Runtime};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::home::variable;

/// The variables that are other names for settings.
const SETTING_VARIABLES: &[&str] = &[
    "SE_MIN_TOOL_CALLS",
    "SE_MAX_CANDIDATES",
    "SE_MAX_TRACE_CHARS",
    "SE_MAX_OUTPUT_TOKENS",
    "SE_THROTTLE_MS",
    "SE_MAX_SKILL_CHARS",
];

pub fn now() -> u64 {
    jiff::Timestamp::now().as_millisecond().max(0) as u64
}

/// What a session asks the host to do.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Effect {
    Inject {
        text: String,
    },
    Deny {
        text: String,
    },
    Retry {
        text: String,
    },
    Stop {
        text: String,
    },
    Notify {
        text: String,
    },
    Work,
    #[serde(other)]
    Unknown,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    pub watch: Option<Value>,
    pub effort: Option<String>,
    pub strip_before: Option<usize>,
}

pub struct Client {
    pub pawl: Pawl,
    /// Since when bulk work has kept the store's lock busy.
    busy_since: Instant,
}

fn complete(mut request: Value) -> String {
    for name in SETTING_VARIABLES {
        if let Some(value) = variable(name) {
            request["settings"][name] = value.into();
        }
    }
    request["locale"] = json!(["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().find_map(variable));
    request.to_string()
}

fn complete_console(mut request: Value) -> String {
    if request.get("utcOffset").is_none() {
        request["utcOffset"] = (jiff::ZonedDateTime::now().offset().seconds() / 60).into();
    }
    complete(request)
}

impl Client {
    pub fn new(runtime: &Runtime, store: Box<dyn Store>) -> Self {
        Self { pawl: Pawl::boxed(runtime, store), busy_since: Instant::now() }
    }

    /// Over an empty store in memory.
    pub fn without_store(runtime: &Runtime) -> Self {
        Self::new(runtime, Box::new(MemoryStore::default()))
    }

    pub fn handle(&mut self, event: Value) -> Result<Vec<Effect>> {
        Ok(serde_json::from_str(&self.pawl.handle(&complete(event), now())?)?)
    }

    pub fn plan(&mut self, request: Value) -> Result<Plan> {
        Ok(serde_json::from_str(&self.pawl.plan(&request.to_string(), now())?)?)
    }

    pub fn next_job(&mut self, worker: Value) -> Result<Option<Value>> {
        Ok(self.pawl.next_job(&complete(worker), now())?.as_deref().map(serde_json::from_str).transpose()?)
    }

    pub fn complete_job(&mut self, result: Value) -> Result<()> {
        Ok(self.pawl.complete_job(&complete(result), now())?)
    }

    pub fn query(&mut self, request: Value) -> Result<Value> {
        Ok(serde_json::from_str(&self.pawl.query(&complete_console(request), now())?)?)
    }

    /// Sends a command until it has no `more` to do. The answer's counts are the sums of all its batches.
    pub fn command(&mut self, request: Value) -> Result<Value> {
        let request = complete_console(request);
        let mut earlier = Value::Null;
        loop {
            let mut answer: Value = serde_json::from_str(&self.pawl.command(&request, now())?)?;
            for count in ["forgotten", "moved"] {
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
    pub fn each(
        &mut self,
        mut request: Value,
        limit: Option<usize>,
        mut visit: impl FnMut(Value) -> Result<()>,
    ) -> Result<()> {
        let mut left = limit.unwrap_or(usize::MAX);
        while left > 0 {
            request["limit"] = left.min(200).into();
            let mut page = self.query(request.clone())?;
            let items = page["items"].as_array_mut().map(std::mem::take).unwrap_or_default();
            for item in items.into_iter().take(left) {
                left -= 1;
                visit(item)?;
            }
            request["cursor"] = page["next"].take();
            if request["cursor"].is_null() {
                break;
            }
        }
        Ok(())
    }

    /// To be called between the transactions of bulk work. Hooks poll for the lock each millisecond.
    pub fn let_others_in(&mut self) {
        if self.busy_since.elapsed() > Duration::from_millis(25) {
            std::thread::sleep(Duration::from_millis(4));
            self.busy_since = Instant::now();
        }
    }
}
