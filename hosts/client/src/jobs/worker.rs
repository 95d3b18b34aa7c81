//! The one process that calls a backend or rebuilds an index, so that no hook ever waits for either.

use std::fs::{File, TryLockError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use pawl_harness::model::{Call, Reply};
use pawl_machine::files::{create_private_folder, private_file};
use pawl_machine::home::Home;
use pawl_protocol::console::query::Redact;
use pawl_protocol::jobs::{self, Job, JobResult};
use serde::Serialize;

use super::backend::Backend;
use crate::library::Library;
use crate::{Client, rebuild};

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
    /// Is told of each model call.
    pub report: &'a dyn Fn(&Outcome) -> Result<()>,
}

/// How a model call went.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub id: String,
    pub purpose: String,
    pub ok: bool,
    /// Redacted.
    pub error: Option<String>,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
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
        let mut client = Client::open(self.home)?;
        let mut tally = Tally::default();
        self.sync(&mut client, &mut tally);
        // A full disk that stops the backup must not hold up lessons.
        if let Err(error) = rebuild::if_needed(self.home, &mut client) {
            self.note_failure(&error, &mut tally);
        }
        let Some(backend) = Backend::load(self.home)?.filter(Backend::has_model) else { return Ok(tally) };
        // A job that began later would have too little time, and its failure would be charged to the daily cap.
        let last_start = since.elapsed() + self.time_limit / 2;
        while since.elapsed() < last_start && Backend::load(self.home)?.as_ref() == Some(&backend) {
            let worker = jobs::Worker { model: true, ..jobs::Worker::default() };
            let Some(Job::Model { id, purpose, system, prompt, max_tokens, timeout_ms, .. }) =
                client.next_job(&worker)?
            else {
                break;
            };
            let timeout_ms = timeout_ms.min(self.time_limit.saturating_sub(since.elapsed()).as_millis() as u64);
            let call = Call { id, purpose, system, prompt, max_tokens, timeout_ms };
            tally.calls += 1;
            tally.failures += usize::from(!self.answer(&mut client, &backend, &call)?);
        }
        self.sync(&mut client, &mut tally);
        Ok(tally)
    }

    /// A library that cannot be written to must not hold up lessons.
    fn sync(&self, client: &mut Client, tally: &mut Tally) {
        if let Err(error) = Library::new(self.home).sync(client) {
            self.note_failure(&error, tally);
        }
    }

    fn note_failure(&self, error: &anyhow::Error, tally: &mut Tally) {
        eprintln!("pawl: {error:#}");
        self.home.record_fault(HOST, error);
        tally.failures += 1;
    }

    /// Whether the backend answered.
    fn answer(&self, client: &mut Client, backend: &Backend, call: &Call) -> Result<bool> {
        let Reply { text, error, input_tokens, output_tokens } = backend.call(call);
        let (id, purpose) = (call.id.clone(), call.purpose.clone());
        client.complete_job(&JobResult {
            id: id.clone(),
            text,
            error: error.clone(),
            input_tokens,
            output_tokens,
            ..JobResult::default()
        })?;
        // A backend's complaint may quote a key.
        let redacted = error.map(|text| client.query(Redact { text, ..Redact::default() })).transpose()?;
        let error = redacted.map(|redacted| redacted.text);
        if let Some(error) = &error {
            self.home.record_fault(HOST, &anyhow!("a {purpose} job failed: {error}"));
        }
        let ok = error.is_none();
        (self.report)(&Outcome { id, purpose, ok, error, input_tokens, output_tokens })?;
        Ok(ok)
    }
}
