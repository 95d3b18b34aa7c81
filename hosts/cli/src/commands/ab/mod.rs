//! `pawl ab`: runs the user's agent on tasks with and without pawl, in pairs.

mod comparison;
mod report;
mod tasks;
mod trial;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use pawl_machine::files::{read_text, write_atomically};
use pawl_machine::home::Home;
use pawl_machine::json::plain;
use serde::Serialize;
use serde_json::{Value, json};

use self::report::Report;
use self::tasks::{Project, Task};
use self::trial::{Arm, Bench, Run, Scratch};
use crate::output::{self, say};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  pawl ab --repeat 3 -- claude -p {prompt} --permission-mode acceptEdits\n\n\
    pawl must be installed in that harness. The runs spend your model's tokens, and leave your own store as it is.")]
pub struct Args {
    /// A folder of projects, each with tasks.json and files/. The default is the 20 tasks that come with pawl
    tasks: Option<PathBuf>,
    /// Where the results go. Given the same folder again, it goes on where it stopped
    #[arg(long, value_name = "FOLDER", default_value = "pawl-ab")]
    out: PathBuf,
    /// How many pairs of runs for each task
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=1000))]
    repeat: u32,
    /// How long the agent, and then the check, may take. A run that takes longer fails
    #[arg(long, value_name = "SECONDS", default_value_t = 600, value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// The agent's command. {prompt} stands for the task, which otherwise goes to its standard input
    #[arg(last = true, required = true, value_name = "AGENT")]
    agent: Vec<String>,
}

pub fn run(args: Args) -> Result<()> {
    let out = std::path::absolute(&args.out)?;
    let projects = match &args.tasks {
        Some(folder) => tasks::read(folder)?,
        None => tasks::shipped(&out.join("tasks"))?,
    };
    keep_plan(&out, &json!({ "agent": args.agent, "timeout": args.timeout, "projects": projects }))?;
    let bench = Bench::new(&Home::locate()?, &args.agent, Duration::from_secs(args.timeout))?;

    let mut runs = Vec::new();
    for project in &projects {
        runs.extend(warm_up(&bench, &out, project)?);
    }
    let graded = projects.iter().flat_map(|project| project.graded.iter().map(move |task| (project, task)));
    for round in 1..=args.repeat {
        for (number, (project, task)) in graded.clone().enumerate() {
            // Neither arm always has the second go, when the provider's cache is warm.
            let mut arms = [Arm::With, Arm::Without];
            arms.rotate_left((number + round as usize) % 2);
            for arm in arms {
                runs.push(grade(&bench, &out, project, task, round, arm)?);
            }
        }
    }

    let report = Report::new(&args.agent, args.repeat, runs);
    save(&out.join("report.json"), &report)?;
    write_atomically(&out.join("report.html"), report.html().as_bytes())?;
    if args.json {
        return output::json_line(&report);
    }
    say!("{}\nThe report is {}, and report.json is beside it.", report.text(), out.join("report.html").display());
    Ok(())
}

fn save(path: &Path, content: &impl Serialize) -> Result<()> {
    write_atomically(path, &serde_json::to_vec_pretty(content)?)
}

fn saved<T: serde::de::DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let read = read_text(path)?.map(|text| serde_json::from_str(&text)).transpose();
    read.with_context(|| format!("{} is damaged; delete it, and that step is done again", path.display()))
}

/// Runs of another agent or of other tasks must not end up in one report.
fn keep_plan(out: &Path, plan: &Value) -> Result<()> {
    let path = out.join("plan.json");
    let is_same = saved::<Value>(&path)?.is_none_or(|earlier| earlier == *plan);
    ensure!(is_same, "{} holds runs of another command, time-out or tasks; choose another --out", out.display());
    save(&path, plan)
}

fn warm_store(out: &Path, project: &Project) -> PathBuf {
    out.join("runs").join(&project.name).join("warm.sqlite")
}

/// All of a project's warm-up tasks share a store, so they are done, and kept, together.
fn warm_up(bench: &Bench, out: &Path, project: &Project) -> Result<Vec<Run>> {
    let store = warm_store(out, project);
    let record = store.with_extension("json");
    if let Some(runs) = saved(&record)?.filter(|_| store.exists()) {
        return Ok(runs);
    }
    let scratch = Scratch::new(bench, None)?;
    let run = |task: &Task| {
        bench.run(&scratch, project, task, 0, Arm::WarmUp, &store.with_file_name(format!("{}.log", task.id)))
    };
    let runs = project.warm_up.iter().map(run).collect::<Result<Vec<_>>>()?;
    pawl_machine::files::create_private_folder(store.parent().unwrap_or(out))?;
    fs::remove_file(&store).ok();
    scratch.copy_store(&store)?;
    save(&record, &runs).map(|()| runs)
}

/// Each run starts from the warm store, so that no graded task teaches another.
fn grade(bench: &Bench, out: &Path, project: &Project, task: &Task, round: u32, arm: Arm) -> Result<Run> {
    let store = warm_store(out, project);
    let record = store.with_file_name(format!("{}.{round}.{}.json", task.id, plain(&json!(arm))));
    if let Some(run) = saved(&record)? {
        return Ok(run);
    }
    let run =
        bench.run(&Scratch::new(bench, Some(&store))?, project, task, round, arm, &record.with_extension("log"))?;
    save(&record, &run).map(|()| run)
}
