//! One run of the agent, in a fresh copy of a project and with a pawl home that is not the user's.

use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use futures_util::future::{BoxFuture, FutureExt, Shared};
use pawl_client::{Client, signals};
use pawl_host::store::SqliteStore;
use pawl_machine::files::{create_private_folder, private_file};
use pawl_machine::home::Home;
use pawl_machine::json::plain;
use pawl_machine::platform;
use pawl_protocol::Values;
use pawl_protocol::console::answer::{HarnessStatus, SettingSource};
use pawl_protocol::console::{command, query};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tempfile::TempDir;

use super::tasks::{Project, Task};

const PROMPT: &str = "{prompt}";

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Arm {
    WarmUp,
    With,
    Without,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    pub project: String,
    pub task: String,
    pub prompt: String,
    pub round: u32,
    pub arm: Arm,
    pub passed: bool,
    pub seconds: f64,
    pub timed_out: bool,
    pub agent_exit: Option<i32>,
    /// Whether the harness called pawl at all.
    pub pawl_ran: bool,
    /// How often pawl gave experience or a hint, or made a cut.
    pub interventions: u64,
}

/// What all runs have in common.
pub struct Bench {
    agent: Vec<String>,
    timeout: Duration,
    settings: Values,
    runtime: tokio::runtime::Runtime,
    /// Made once, so that a request which comes between two runs is not lost.
    stop: Shared<BoxFuture<'static, ()>>,
}

/// A pawl home that lasts for one run, or for one project's warm-up.
pub struct Scratch {
    home: Home,
    folder: TempDir,
}

impl Scratch {
    pub fn new(bench: &Bench, store: Option<&Path>) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let scratch = Self { home: Home::at(folder.path().to_owned()), folder };
        if let Some(store) = store {
            fs::copy(store, scratch.store()?)?;
        } else {
            Client::open(&scratch.home)?
                .command(command::SettingsSet { values: bench.settings.clone(), ..Default::default() })?;
        }
        Ok(scratch)
    }

    fn store(&self) -> Result<&Path> {
        self.home.store_file().context("a scratch home keeps its store in a file")
    }

    pub fn copy_store(&self, to: &Path) -> Result<()> {
        Ok(SqliteStore::open(self.store()?, Duration::from_secs(60))?.back_up(to)?)
    }

    /// When harnesses last called pawl, and how often it has stepped in.
    fn activity(&self) -> Result<(Vec<HarnessStatus>, u64)> {
        let mut client = Client::reader(&self.home)?;
        let stats = client.query(query::Stats { days: Some(3650) })?;
        let counts = stats.days.iter().map(|day| u64::from(day.recalls + day.cuts) + day.hints as u64);
        Ok((client.query(query::Status {})?.harnesses, counts.sum()))
    }
}

/// A program named by a relative path is found from here, not from the copy in which it runs.
fn located(mut arguments: Vec<String>) -> Result<Vec<String>> {
    let program = which::which(&arguments[0]).with_context(|| format!("cannot find the program `{}`", arguments[0]))?;
    arguments[0] = std::path::absolute(program)?.to_string_lossy().into_owned();
    Ok(arguments)
}

fn command(arguments: &[String], placeholder: &str, text: &str, folder: &Path, log: &File) -> Result<Command> {
    let mut arguments = arguments.iter().map(|argument| argument.replace(placeholder, text));
    let mut command = Command::new(arguments.next().unwrap_or_default());
    command.args(arguments).current_dir(folder).env("PWD", folder);
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
    Ok(command)
}

impl Bench {
    /// The user's own settings carry over, apart from two that would blur the comparison or reach outside it.
    pub fn new(home: &Home, agent: &[String], timeout: Duration) -> Result<Self> {
        let listed = Client::reader(home)?.query(query::SettingsList::default())?;
        let own = listed.items.into_iter().filter(|item| item.source == SettingSource::User);
        let mut settings: Values = own.map(|item| (item.key, item.value)).collect();
        settings.extend([("holdout".to_owned(), 0.into()), ("skills.enabled".to_owned(), false.into())]);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let stop = runtime.block_on(async { signals::stop_request() })?.boxed().shared();
        Ok(Self { agent: located(agent.to_vec())?, timeout, settings, runtime, stop })
    }

    pub fn run(
        &self,
        scratch: &Scratch,
        project: &Project,
        task: &Task,
        round: u32,
        arm: Arm,
        log: &Path,
    ) -> Result<Run> {
        let copy = tempfile::tempdir()?;
        let folder = copy.path().join(&project.name);
        project.copy_files(&folder)?;
        log.parent().map(create_private_folder).transpose()?;
        let log = private_file().write(true).create(true).truncate(true).open(log)?;

        let mut agent = command(&self.agent, PROMPT, &task.prompt, &folder, &log)?;
        if !self.agent.iter().any(|argument| argument.contains(PROMPT)) {
            let mut prompt = tempfile::tempfile()?;
            prompt.write_all(task.prompt.as_bytes()).and_then(|()| prompt.rewind())?;
            agent.stdin(prompt);
        }
        agent.env("PAWL_HOME", scratch.folder.path()).env_remove("PAWL_STORE").env("PAWL_PROJECT", &project.name);
        agent.env("PAWL_OFF", if arm == Arm::Without { "1" } else { "0" });

        let (before, start) = (scratch.activity()?, Instant::now());
        let status = self.finish(agent)?;
        let seconds = start.elapsed().as_millis() as f64 / 1000.0;
        let check = command(&task.check, "{project}", &project.folder.to_string_lossy(), &folder, &log)?;
        let passed = status.is_some() && self.finish(check)?.is_some_and(|status| status.success());
        let after = scratch.activity()?;

        let outcome = if passed { "passed" } else { "failed" };
        eprintln!("{}/{}, {}: {outcome} in {seconds:.1} s", project.name, task.id, plain(&json!(arm)));
        Ok(Run {
            project: project.name.clone(),
            task: task.id.clone(),
            prompt: task.prompt.clone(),
            round,
            arm,
            passed,
            seconds,
            timed_out: status.is_none(),
            agent_exit: status.and_then(|status| status.code()),
            pawl_ran: after != before,
            interventions: after.1.saturating_sub(before.1),
        })
    }

    /// No status after a time-out. Nothing that the program started outlives it.
    fn finish(&self, mut command: Command) -> Result<Option<ExitStatus>> {
        platform::lead_group(&mut command);
        let name = command.get_program().to_string_lossy().into_owned();
        self.runtime.block_on(async {
            let mut child =
                tokio::process::Command::from(command).spawn().with_context(|| format!("cannot start {name}"))?;
            let leader = child.id();
            let ended = tokio::select! {
                status = tokio::time::timeout(self.timeout, child.wait()) => Some(status.ok()),
                () = self.stop.clone() => None,
            };
            leader.into_iter().for_each(platform::kill_group);
            let Some(status) = ended else { bail!("interrupted; the same command goes on from here") };
            Ok(status.transpose()?)
        })
    }
}
