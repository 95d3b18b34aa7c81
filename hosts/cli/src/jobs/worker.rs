//! The one process that calls a backend, so that no hook ever waits for a model.

use std::fs::{File, TryLockError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use pawl_host::platform::{create_private_folder, private_file};
use serde_json::json;

use super::backend::Backend;
use super::model::Call;
use crate::client::Client;
use crate::home::{Home, Patience};
use crate::library::Library;
use crate::output::{self, say};

/// The time that a worker has past its limit for reporting its last job. Then it is ended, whatever it waits for.
const OVERTIME: Duration = Duration::from_secs(90);

/// The name under which its faults are recorded.
const HOST: &str = "jobs";

/// The lock that makes the worker single, or none if another worker keeps it for all of `wait`.
pub fn lock(home: &Home, wait: Duration) -> Result<Option<File>> {
    let path = home.folder.join("worker.lock");
    let failed = || format!("cannot lock {}", path.display());
    create_private_folder(&home.folder).with_context(failed)?;
    let file = private_file().write(true).create(true).truncate(false).open(&path).with_context(failed)?;
    let since = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(Some(file)),
            Err(TryLockError::WouldBlock) if since.elapsed() < wait => thread::sleep(Duration::from_millis(20)),
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(error)) => return Err(error).with_context(failed),
        }
    }
}

#[derive(Default)]
pub struct Tally {
    pub calls: usize,
    pub failures: usize,
}

pub struct Worker<'a> {
    pub home: &'a Home,
    pub time_limit: Duration,
    pub as_json: bool,
}

impl Worker<'_> {
    /// Does the jobs that are due. Nobody may be watching, so every fault is also recorded for `pawl doctor`.
    pub fn run(&self) -> Result<Tally> {
        let (home, time_limit) = (self.home.clone(), self.time_limit);
        thread::spawn(move || {
            thread::sleep(time_limit + OVERTIME);
            home.record_fault(HOST, &anyhow!("the worker overran its time limit and was ended"));
            std::process::exit(2);
        });
        self.work().inspect_err(|error| self.home.record_fault(HOST, error))
    }

    fn work(&self) -> Result<Tally> {
        let since = Instant::now();
        let mut client = self.home.client(Patience::Command)?;
        let mut tally = Tally::default();
        self.sync(&mut client, &mut tally);
        let Some(backend) = Backend::load(self.home)?.filter(Backend::has_model) else { return Ok(tally) };
        // A job that began later would have too little time, and its failure would be charged to the daily cap.
        let last_start = since.elapsed() + self.time_limit / 2;
        while since.elapsed() < last_start && Backend::load(self.home)?.as_ref() == Some(&backend) {
            let Some(job) = client.next_job(json!({ "model": true }))? else { break };
            let mut call: Call = serde_json::from_value(job).context("the job is not a model call")?;
            call.timeout_ms = call.timeout_ms.min(self.time_limit.saturating_sub(since.elapsed()).as_millis() as u64);
            tally.calls += 1;
            tally.failures += usize::from(!self.answer(&mut client, &backend, &call)?);
        }
        self.sync(&mut client, &mut tally);
        Ok(tally)
    }

    /// A library that cannot be written to must not hold up lessons.
    fn sync(&self, client: &mut Client, tally: &mut Tally) {
        if let Err(error) = Library::new(self.home).sync(client) {
            eprintln!("pawl: {error:#}");
            self.home.record_fault(HOST, &error);
            tally.failures += 1;
        }
    }

    /// Whether the backend answered.
    fn answer(&self, client: &mut Client, backend: &Backend, call: &Call) -> Result<bool> {
        let reply = backend.call(call);
        let mut result = json!(reply);
        result["id"] = call.id.as_str().into();
        client.complete_job(result)?;

        // A backend's complaint may quote a key.
        let redacted = reply.error.map(|error| client.query(json!({ "op": "redact", "text": error }))).transpose()?;
        let error = redacted.map(|answer| output::plain(&answer["text"]));
        if let Some(error) = &error {
            self.home.record_fault(HOST, &anyhow!("a {} job failed: {error}", call.purpose));
        }
        if self.as_json {
            output::json_line(&json!({
                "id": call.id, "purpose": call.purpose, "ok": error.is_none(), "error": error,
                "inputTokens": reply.input_tokens, "outputTokens": reply.output_tokens,
            }))?;
        } else {
            say!("{} {}: {}", call.purpose, call.id, error.as_deref().unwrap_or("answered"));
        }
        Ok(error.is_none())
    }
}
