//! `pawl learn`.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use indicatif::ProgressBar;
use pawl_client::input;
use pawl_client::input::records::{self, Kind};
use pawl_client::jobs::backend::Backend;
use pawl_client::{Client, Patience, rebuild, runtime};
use pawl_harness::logs::{self, LoggedTurn};
use pawl_machine::environment::{is_off, now};
use pawl_machine::home::Home;
use pawl_machine::project;
use pawl_machine::words::count;
use pawl_protocol::console::answer::ProjectName;
use pawl_protocol::console::{Operation, query};
use pawl_protocol::{Evaluation, Project, Turn, TurnDetails};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Format, cell};
use crate::output::{self, say};

#[derive(clap::Args)]
#[command(
    after_help = "A FILE holds JSON Lines of {id, workspace, task, steps: [{tool, input, ok, output}], final, end}, or a harness's log.\nA turn may also have session, harness and at (Unix milliseconds).\nA FILE may be gzipped, a folder, or - for standard input. Learning a turn again changes nothing."
)]
pub struct Args {
    /// What to learn from
    #[arg(value_name = "FILE", required_unless_present = "all", conflicts_with = "all")]
    files: Vec<PathBuf>,
    /// Learn from the logs of every harness on this machine
    #[arg(long)]
    all: bool,
    /// Store nothing. With --all, only list the projects and their turns
    #[arg(long)]
    dry_run: bool,
    /// Only logged turns from this date on, or from this long ago (7d)
    #[arg(long, value_name = "WHEN", value_parser = output::parse_time)]
    since: Option<u64>,
    /// With --all, only this project's turns. With files, the project to put them in
    #[arg(long, value_name = "P")]
    project: Option<String>,
    /// Queue model jobs for logged turns too
    #[arg(long)]
    reflect: bool,
    #[command(flatten)]
    format: Format,
}

/// A project in the harnesses' logs.
#[derive(Serialize)]
struct Found {
    project: String,
    name: String,
    folder: String,
    turns: usize,
}

struct Learner<'a> {
    args: &'a Args,
    client: Client,
    chosen: Option<Project>,
    /// Each working folder's project, with its id and name.
    projects: HashMap<String, (Project, ProjectName)>,
    has_backend: bool,
    stores: bool,
    progress: ProgressBar,
    turns: usize,
    stored: usize,
}

pub fn run(args: Args) -> Result<()> {
    let home = Home::locate()?;
    let files = if args.all { logs::discover()? } else { input::files(&args.files, &["jsonl", "ndjson"])? };
    let stores = !args.dry_run && !is_off();
    let mut client = match (stores, args.all && args.dry_run) {
        (true, _) => Client::open(&home, Patience::Command)?,
        (_, true) => Client::reader(&home)?,
        _ => Client::without_store(&runtime(&home)?),
    };
    if stores {
        rebuild::if_needed(&home, &mut client)?;
    }
    let chosen = args.project.as_deref().map(|project| project::from_argument(Some(project))).transpose()?;
    let has_backend = Backend::load(&home)?.is_some_and(|backend| backend.has_model());
    let mut learner = Learner {
        args: &args,
        client,
        chosen,
        projects: HashMap::new(),
        has_backend,
        stores,
        progress: ProgressBar::hidden(),
        turns: 0,
        stored: 0,
    };
    if args.all {
        learner.survey(&files)?;
        if args.dry_run {
            return Ok(());
        }
    }
    learner.progress = input::progress(&files);
    let outcome = match args.all {
        true => learner.each_logged(&files, Learner::logged),
        false => files.iter().try_for_each(|path| learner.file(path)),
    };
    learner.progress.finish_and_clear();
    if !args.format.json && (outcome.is_ok() || learner.turns > 0) {
        say!(
            "Learned {}; {} worth storing{}.",
            count(learner.turns, "turn"),
            learner.stored,
            if stores { "" } else { ", but nothing was stored" }
        );
        if has_backend && learner.client.query(query::Status {})?.jobs.waiting != 0 {
            say!("`pawl jobs run` has your model write their lessons.");
        }
    }
    outcome
}

impl Learner<'_> {
    fn file(&mut self, path: &Path) -> Result<()> {
        match records::open(path, &self.progress)? {
            (Kind::Empty, _) => bail!("{}: it is empty", input::name(path)),
            (Kind::Log(harness), log) => {
                logs::read(harness, path, log, |turn| if self.is_recent(&turn) { self.logged(turn) } else { Ok(()) })
            }
            (Kind::Records | Kind::Text, lines) => records::each(path, lines, |record| self.record(record)),
        }
    }

    fn is_recent(&self, turn: &LoggedTurn) -> bool {
        self.args.since.is_none() || turn.details.at >= self.args.since
    }

    /// Visits the wanted turns of the harnesses' logs. A log that cannot be read costs only a warning.
    fn each_logged(
        &mut self,
        logs: &[PathBuf],
        mut visit: impl FnMut(&mut Self, LoggedTurn) -> Result<()>,
    ) -> Result<()> {
        let wanted = self.chosen.clone().map(|project| self.identify(&project)).transpose()?;
        for path in logs {
            let mut has_failed = false;
            let read = records::open(path, &self.progress).and_then(|(kind, log)| {
                let Kind::Log(harness) = kind else { return Ok(()) };
                logs::read(harness, path, log, |turn| {
                    let identity = self.project_of(&turn.folder)?.1;
                    let is_wanted = wanted.as_ref().is_none_or(|wanted| {
                        wanted.id == identity.id || self.args.project.as_ref() == Some(&identity.name)
                    });
                    if is_wanted && self.is_recent(&turn) {
                        visit(self, turn).inspect_err(|_| has_failed = true)
                    } else {
                        Ok(())
                    }
                })
            });
            match read {
                Err(error) if !has_failed => eprintln!("pawl: {error:#}"),
                outcome => outcome?,
            }
        }
        Ok(())
    }

    fn identify(&mut self, project: &Project) -> Result<ProjectName> {
        Ok(self.client.query(query::SessionStatus::default().about(project.clone()))?.project)
    }

    fn project_of(&mut self, workspace: &str) -> Result<(Project, ProjectName)> {
        if !self.projects.contains_key(workspace) {
            let project = project::of_workspace(workspace);
            let identity = self.identify(&project)?;
            self.projects.insert(workspace.to_owned(), (project, identity));
        }
        Ok(self.projects[workspace].clone())
    }

    /// Lists the projects and their turns before anything is learned.
    fn survey(&mut self, logs: &[PathBuf]) -> Result<()> {
        let mut projects: BTreeMap<String, Found> = BTreeMap::new();
        self.each_logged(logs, |learner, turn| {
            let identity = learner.project_of(&turn.folder)?.1;
            let first = Found { project: identity.id.clone(), name: identity.name, folder: turn.folder, turns: 0 };
            projects.entry(identity.id).or_insert(first).turns += 1;
            Ok(())
        })?;
        let items: Vec<Found> = projects.into_values().collect();
        if self.args.format.json && !self.args.dry_run {
            items.iter().for_each(|item| eprintln!("{}: {} turns", item.name, item.turns));
            return Ok(());
        }
        self.args.format.list(
            &items,
            ["PROJECT", "TURNS", "FOLDER"],
            "No turns were found in the harnesses' logs.",
            |item| [cell(&item.name), cell(&item.turns), cell(&item.folder)],
        )
    }

    fn logged(&mut self, mut turn: LoggedTurn) -> Result<()> {
        let project = self
            .chosen
            .clone()
            .filter(|_| !self.args.all)
            .map_or_else(|| self.project_of(&turn.folder).map(|(project, _)| project), Ok)?;
        turn.details.jobs = self.args.reflect;
        let LoggedTurn { id, task, steps, answer, end, details, .. } = turn;
        self.learn(&Turn { id, project, task, steps, answer, end, details: Some(json!(details).to_string()) })
    }

    fn record(&mut self, mut record: Value) -> Result<()> {
        let id = records::id(&mut record)?;
        let (task, steps) = (records::required(&mut record, "task")?, records::steps(&mut record, "steps")?);
        let project = match self.chosen.clone() {
            Some(project) => project,
            None => {
                self.project_of(
                    &records::required::<String>(&mut record, "workspace")
                        .context("a turn needs its project, or give --project")?,
                )?
                .0
            }
        };
        let (answer, end) =
            (records::optional(&mut record, "final")?.unwrap_or_default(), records::optional(&mut record, "end")?);
        let details = TurnDetails {
            at: records::optional(&mut record, "at")?,
            harness: records::optional(&mut record, "harness")?,
            session: records::optional(&mut record, "session")?,
            jobs: self.has_backend || self.args.reflect,
            ..TurnDetails::default()
        };
        self.learn(&Turn { id, project, task, steps, answer, end, details: Some(json!(details).to_string()) })
    }

    fn learn(&mut self, turn: &Turn) -> Result<()> {
        let Evaluation { id, score, estimate, verdict, difficulty, pattern, calls, failed, experience } =
            self.client.pawl.evaluate_turn(turn, now())?;
        self.client.let_others_in();
        self.turns += 1;
        self.stored += usize::from(experience.is_some());
        let experience = experience.filter(|_| self.stores);
        if self.args.format.json {
            let stored = experience.is_some();
            return output::json_line(&json!({
                "id": id, "score": score, "estimate": estimate, "verdict": verdict, "calls": calls, "failed": failed, "stored": stored,
                "difficulty": difficulty, "pattern": pattern, "experience": experience,
            }));
        }
        // With a bar to watch, a line for each turn is only noise.
        if self.progress.is_hidden() && !self.args.all {
            let kept =
                experience.map_or_else(|| "not stored".to_owned(), |experience| format!("stored as {experience}"));
            say!("{id}: {verdict}, score {score:.2}, {failed} of {} failed, {kept}", count(calls as usize, "call"));
        }
        Ok(())
    }
}
