//! `pawl jobs`.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use pawl_client::Client;
use pawl_client::jobs::backend::Backend;
use pawl_client::jobs::worker::{self, Outcome, Worker};
use pawl_machine::environment::is_off;
use pawl_machine::home::Home;
use pawl_machine::words::{count, local_time};
use pawl_protocol::console::answer::Status;
use pawl_protocol::console::query;
use serde_json::json;

use super::Format;
use crate::output::{self, say};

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

pub fn run(args: Args) -> Result<ExitCode> {
    let (home, format) = (Home::locate()?, Format { json: args.json });
    match args.action {
        Action::Run { time_limit, no_wait } => {
            let time_limit = Duration::from_secs(time_limit);
            let report = |outcome: &Outcome| {
                format.print(outcome, || {
                    format!("{} {}: {}", outcome.purpose, outcome.id, outcome.error.as_deref().unwrap_or("answered"))
                })
            };
            work(
                &Worker { home: &home, time_limit, report: &report },
                if no_wait { HANDOVER } else { time_limit },
                format,
            )
        }
        Action::List => list(&home, args.json).map(|()| ExitCode::SUCCESS),
    }
}

fn work(worker: &Worker, wait: Duration, format: Format) -> Result<ExitCode> {
    if is_off() {
        eprintln!("pawl: PAWL_OFF is set, so no job was run");
        return Ok(ExitCode::SUCCESS);
    }
    let Some(_lock) = worker::lock(worker.home, wait)? else {
        eprintln!("pawl: another worker is doing the jobs");
        return Ok(ExitCode::SUCCESS);
    };
    let tally = worker.run()?;
    if !format.json {
        say!("Made {}.", count(tally.calls, "model call"));
        summarise(worker.home)?;
    }
    Ok(ExitCode::from(u8::from(tally.failures > 0)))
}

fn list(home: &Home, as_json: bool) -> Result<()> {
    let jobs = Client::reader(home)?.query(query::JobsList {})?.items;
    if as_json {
        return jobs.iter().try_for_each(|job| output::json_line(&json!(job)));
    }
    if !jobs.is_empty() {
        let mut rows = vec![["ID", "PURPOSE", "QUEUED", "ATTEMPTS"].map(str::to_owned).to_vec()];
        for job in jobs {
            rows.push(vec![job.id, job.purpose, local_time(job.at), job.attempts.to_string()]);
        }
        output::table(&rows)?;
    }
    summarise(home)
}

/// Says what waits, and why.
fn summarise(home: &Home) -> Result<()> {
    let Status { jobs, candidates, .. } = Client::reader(home)?.query(query::Status {})?;
    say!("Jobs waiting: {}. Model calls today: {} of {}.", jobs.waiting + jobs.windows, jobs.today, jobs.cap);
    if candidates > 0 {
        say!("Drafts waiting for your review: {candidates}. `pawl skills` lists them.");
    }
    if jobs.paused_until.is_some() {
        say!("After a failure, calls are paused until {}. `pawl doctor` says more.", local_time(jobs.paused_until));
    }
    if !Backend::load(home)?.is_some_and(|backend| backend.has_model()) {
        say!("No model backend is chosen. `pawl backend --help` lists the choices.");
    }
    Ok(())
}
