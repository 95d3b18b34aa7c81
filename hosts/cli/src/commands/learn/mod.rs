//! `pawl learn`.

mod all;
mod loops;
mod marks;
mod places;
mod reading;
mod survey;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use indicatif::ProgressBar;
use pawl_client::input;
use pawl_client::input::records::{self, Kind};
use pawl_client::jobs::backend::Backend;
use pawl_client::pending::Pending;
use pawl_client::{Client, rebuild, runtime};
use pawl_harness::logs::{self, LoggedTurn};
use pawl_machine::environment::{is_off, now};
use pawl_machine::home::Home;
use pawl_machine::words::count;
use pawl_protocol::console::{Operation, query};
use pawl_protocol::{Evaluation, Project, ToolKinds, Turn, TurnDetails};
use serde_json::{Value, json};

use self::loops::Finder;
use self::places::Places;
use super::{Format, projects, report};
use crate::output::{self, say};

#[derive(clap::Args)]
#[command(
    after_help = "A FILE holds JSON Lines of {id, workspace, task, steps: [{tool, input, ok, output}], final, end}, or a harness's log.\nA turn may also have session, harness, at (Unix milliseconds) and, if its workspace is a name, cwd.\nA FILE may be gzipped, a folder, or - for standard input. Learning a turn again changes nothing."
)]
pub struct Args {
    /// What to learn from
    #[arg(value_name = "FILE", required_unless_present = "all", conflicts_with = "all")]
    files: Vec<PathBuf>,
    /// Learn what is new in the logs of every harness on this machine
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

struct Learner<'a> {
    args: &'a Args,
    client: Client,
    loops: Finder,
    /// The project for all the turns of the files.
    chosen: Option<Project>,
    places: Places,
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
    let runtime = runtime()?;
    let mut client = match (stores, args.all && args.dry_run) {
        (true, _) => Client::open(&home)?,
        (_, true) => Client::reader(&home)?,
        _ => Client::without_store(&runtime),
    };
    if stores {
        rebuild::if_needed(&home, &mut client)?;
    }
    let chosen = args.project.as_deref().filter(|_| !args.all).map(|name| projects::choose(Some(name))).transpose()?;
    let has_backend = Backend::load(&home)?.is_some_and(|backend| backend.has_model());
    let mut learner = Learner {
        args: &args,
        client,
        loops: Finder::new(&runtime),
        chosen,
        places: Places::default(),
        has_backend,
        stores,
        progress: ProgressBar::hidden(),
        turns: 0,
        stored: 0,
    };
    let outcome = if args.all { learner.all(&home, &runtime, files) } else { learner.files(&files) };
    if args.all && args.dry_run {
        return outcome;
    }
    learner.progress.finish_and_clear();
    if stores {
        // What hooks had to keep while this held the lock.
        Pending::of(&home).catch_up(&mut learner.client, Duration::MAX);
    }
    if !args.format.json && (outcome.is_ok() || learner.turns > 0) {
        say!(
            "Learned {}; {} worth storing{}.",
            count(learner.turns, "turn"),
            indicatif::HumanCount(learner.stored as u64),
            if stores { "" } else { ", but nothing was stored" }
        );
        if has_backend && learner.client.query(query::Status {})?.jobs.waiting != 0 {
            say!("`pawl jobs run` has your model write their lessons.");
        }
        if args.all && stores && outcome.is_ok() && learner.turns > 0 {
            learner.say_top_of_report()?;
        }
    }
    outcome
}

/// `pawl learn --all`.
pub fn run_all() -> Result<()> {
    let format = Format { json: false };
    run(Args { files: Vec::new(), all: true, dry_run: false, since: None, project: None, reflect: false, format })
}

impl Learner<'_> {
    fn say_top_of_report(&mut self) -> Result<()> {
        let project = self.args.project.as_deref().map(|name| projects::choose(Some(name))).transpose()?;
        let report = self.client.query(query::Report { since: self.args.since, before: None }.about(project))?;
        let lines = report::top_lines(&report, 3);
        if !lines.is_empty() {
            say!("\nFrom `pawl report`:\n{}", lines.join("\n"));
        }
        Ok(())
    }

    fn files(&mut self, files: &[PathBuf]) -> Result<()> {
        self.survey_files(files)?;
        self.progress = input::progress(files);
        files.iter().try_for_each(|path| self.file(path))
    }

    fn file(&mut self, path: &Path) -> Result<()> {
        match records::open(path, &self.progress)? {
            (Kind::Empty, _) => bail!("{}: it is empty", input::name(path)),
            (Kind::Log(harness), log) => logs::read(harness, path, log, |mut turn| {
                if !self.is_recent(&turn) {
                    return Ok(());
                }
                self.loops.note_in(&mut turn)?;
                self.logged(turn)
            }),
            (Kind::Records | Kind::Text, lines) => records::each(path, lines, |record| self.record(path, record)),
        }
    }

    fn is_recent(&self, turn: &LoggedTurn) -> bool {
        self.args.since.is_none() || turn.details.at >= self.args.since
    }

    fn logged(&mut self, mut turn: LoggedTurn) -> Result<()> {
        let project = self.chosen.clone().unwrap_or_else(|| self.places.of_turn(&turn));
        turn.details.jobs = self.args.reflect;
        let LoggedTurn { id, task, steps, answer, end, details, .. } = turn;
        self.learn(&Turn { id, project, task, steps, answer, end, details: Some(json!(details).to_string()) })
    }

    fn record(&mut self, path: &Path, mut record: Value) -> Result<()> {
        let id = records::id(&mut record)?;
        let (task, steps) = (records::required(&mut record, "task")?, records::steps(&mut record, "steps")?);
        let log = path.is_file().then(|| std::path::absolute(path)).transpose()?;
        let mut project = match self.chosen.clone() {
            Some(project) => project,
            None => self.places.of_workspace(
                &records::required::<String>(&mut record, "workspace")
                    .context("a turn needs its project, or give --project")?,
            ),
        };
        // Paths are kept relative to it.
        project.folder = project.folder.or(record["cwd"].as_str().map(str::to_owned));
        let (answer, end) =
            (records::optional(&mut record, "final")?.unwrap_or_default(), records::optional(&mut record, "end")?);
        let details = TurnDetails {
            at: records::optional(&mut record, "at")?,
            harness: records::optional(&mut record, "harness")?,
            session: records::optional(&mut record, "session")?,
            jobs: self.has_backend || self.args.reflect,
            log: log.map(|log| log.to_string_lossy().into_owned()),
            loops: Vec::from_iter(self.loops.among_calls(&steps, &ToolKinds::new())?),
            ..TurnDetails::default()
        };
        self.learn(&Turn { id, project, task, steps, answer, end, details: Some(json!(details).to_string()) })
    }

    fn learn(&mut self, turn: &Turn) -> Result<()> {
        let Evaluation { id, score, estimate, verdict, difficulty, pattern, calls, failed, experience } =
            self.client.pawl.evaluate_turn(turn, now())?;
        if !self.args.all {
            self.client.let_others_in();
        }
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
            let kept = experience.map_or_else(
                || "not stored as an experience".to_owned(),
                |experience| format!("stored as {experience}"),
            );
            say!("{id}: {verdict}, score {score:.2}, {failed} of {} failed, {kept}", count(calls as usize, "call"));
        }
        Ok(())
    }
}
