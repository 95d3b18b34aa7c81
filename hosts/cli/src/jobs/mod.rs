//! `pawl jobs`: the model calls that the component queues, and the backends that answer them.

pub mod agent_cli;
pub mod backend;
mod child;
pub mod choose;
mod custom;
mod model;
mod openai;
pub mod worker;

use std::process::{Command, ExitCode};
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::json;

use self::backend::Backend;
use self::worker::Worker;
use crate::home::{self, Home};
use crate::output::{self, count, items, local_time, plain, say};
use crate::platform;

/// A worker that is just leaving may have missed the newest job, so the next one waits this long for its lock.
const HANDOVER: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// Print one JSON object for each job
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Do the jobs that are due, with the chosen backend. Exits 1 if one fails
    Run {
        /// Stop after this long. No job begins in the second half
        #[arg(long, value_name = "SECONDS", default_value_t = 1200, value_parser = clap::value_parser!(u64).range(1..=86_400))]
        time_limit: u64,
        /// If a worker is running, leave the jobs to it and do not wait for it to end
        #[arg(long)]
        no_wait: bool,
    },
    /// List the jobs that wait
    List,
}

/// Starts the worker, and does not wait for it.
pub fn start_worker() -> Result<()> {
    if home::is_off() {
        return Ok(());
    }
    let mut command = Command::new(std::env::current_exe()?);
    platform::spawn_detached(command.args(["jobs", "run", "--no-wait"])).context("cannot start the worker")
}

pub fn run(args: Args) -> Result<ExitCode> {
    let home = Home::locate()?;
    match args.action {
        Action::Run { time_limit, no_wait } => {
            let time_limit = Duration::from_secs(time_limit);
            work(&Worker { home: &home, time_limit, as_json: args.json }, if no_wait { HANDOVER } else { time_limit })
        }
        Action::List => list(&home, args.json).map(|()| ExitCode::SUCCESS),
    }
}

fn work(worker: &Worker, wait: Duration) -> Result<ExitCode> {
    if home::is_off() {
        eprintln!("pawl: PAWL_OFF is set, so no job was run");
        return Ok(ExitCode::SUCCESS);
    }
    let Some(_lock) = worker::lock(worker.home, wait)? else {
        eprintln!("pawl: another worker is doing the jobs");
        return Ok(ExitCode::SUCCESS);
    };
    let tally = worker.run()?;
    if !worker.as_json {
        say!("Made {}.", count(tally.calls, "model call"));
        summarise(worker.home)?;
    }
    Ok(ExitCode::from(u8::from(tally.failures > 0)))
}

fn list(home: &Home, as_json: bool) -> Result<()> {
    let jobs = home.reader()?.query(json!({ "op": "jobs.list" }))?;
    let jobs = items(&jobs["items"]);
    if as_json {
        return jobs.iter().try_for_each(output::json_line);
    }
    if !jobs.is_empty() {
        let mut rows = vec![["ID", "PURPOSE", "QUEUED", "ATTEMPTS"].map(str::to_owned).to_vec()];
        for job in jobs {
            rows.push(vec![plain(&job["id"]), plain(&job["purpose"]), local_time(&job["at"]), plain(&job["attempts"])]);
        }
        output::table(&rows)?;
    }
    summarise(home)
}

/// Says what waits, and why.
fn summarise(home: &Home) -> Result<()> {
    let status = home.reader()?.query(json!({ "op": "status" }))?;
    let jobs = &status["jobs"];
    say!("Jobs waiting: {}. Model calls today: {} of {}.", jobs["waiting"], jobs["today"], jobs["cap"]);
    if jobs["pausedUntil"].as_u64().is_some_and(|until| until > crate::client::now()) {
        say!("After a failure, calls are paused until {}. `pawl doctor` says more.", local_time(&jobs["pausedUntil"]));
    }
    if !Backend::load(home)?.is_some_and(|backend| backend.has_model()) {
        say!("No model backend is chosen. `pawl backend --help` lists the choices.");
    }
    Ok(())
}
