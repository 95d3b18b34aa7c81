//! Finds the projects of logs before any turn is learned, so that the order of the logs does not matter.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use indicatif::ProgressBar;
use pawl_client::input::records::{self, Kind};
use pawl_harness::Harness;
use pawl_harness::logs::{self, LoggedTurn, Start};
use pawl_machine::project;
use pawl_protocol::console::answer::ProjectName;
use pawl_protocol::console::command::ProjectsEnter;
use pawl_protocol::console::query;
use serde::Serialize;

use super::reading::{Changed, Opening};
use super::{Learner, marks};
use crate::commands::{cell, projects};

/// A project in the harnesses' logs.
#[derive(Serialize)]
struct Found {
    project: String,
    name: String,
    folder: String,
    turns: usize,
}

/// The beginning of a log's first turn. None if the file is no log, or cannot be read.
fn first_turn(path: &Path) -> Option<(&'static dyn Harness, LoggedTurn)> {
    let (Kind::Log(harness), log) = records::open(path, &ProgressBar::hidden()).ok()? else { return None };
    Some((harness, logs::first_turn(harness, path, log)?))
}

impl Learner<'_> {
    fn enter(&mut self, starts: impl IntoIterator<Item = Start>) -> Result<()> {
        let places = starts.into_iter().map(|start| self.places.of_start(&start)).collect();
        if self.stores && self.client.query(query::Status {})?.enabled.memory {
            self.client.command(ProjectsEnter { places })?;
        }
        Ok(())
    }

    /// For files that the user named. Standard input can be read only once.
    pub(super) fn survey_files(&mut self, files: &[PathBuf]) -> Result<()> {
        if files.len() < 2 || self.chosen.is_some() {
            return Ok(());
        }
        for (_, turn) in files.iter().filter(|path| path.is_file()).filter_map(|path| first_turn(path)) {
            self.places.note(&turn, true);
        }
        self.enter(self.places.starts().into_keys())
    }

    /// Notes all the turns of a log. A fault is reported when the log is learned, unless it will not be.
    fn survey_whole(&mut self, path: &Path) {
        let read = records::open(path, &self.progress).and_then(|(kind, log)| {
            let Kind::Log(harness) = kind else { return Ok(()) };
            logs::read(harness, path, log, |turn| {
                self.places.note(&turn, self.is_recent(&turn));
                Ok(())
            })
        });
        if let Some(error) = read.err().filter(|_| self.args.dry_run) {
            eprintln!("pawl: {error:#}");
        }
    }

    /// A sub-agent's turns belong where its parent began, which may be far into a log or in one that has not changed.
    fn survey_parents<'a>(&mut self, logs: impl Iterator<Item = &'a Changed>) {
        let missing: Vec<String> = self.places.missing_parents().into_iter().map(|(_, session)| session).collect();
        let hashes: BTreeSet<u64> = missing.iter().map(|session| marks::session_hash(session)).collect();
        for log in logs {
            let name = log.path.file_stem().unwrap_or_default();
            if !log.mark.sessions.is_disjoint(&hashes) || missing.iter().any(|session| name == session.as_str()) {
                self.survey_whole(&log.path);
            }
        }
    }

    /// Enters the projects of the changed logs, and fills in their openings. With `--project`, gives its logs' starts.
    pub(super) fn survey_logs(
        &mut self,
        changed: &mut [Changed],
        unchanged: &[Changed],
    ) -> Result<Option<BTreeSet<Start>>> {
        let has_to_count = self.args.dry_run || self.args.project.is_some() || self.args.since.is_some();
        for log in changed.iter_mut() {
            let is_database = !logs::is_lines(&log.path);
            if let Some((harness, turn)) = (!is_database).then(|| first_turn(&log.path)).flatten() {
                self.places.note(&turn, !has_to_count);
                log.opening = Some(Opening { harness, start: turn.start, offset: turn.offset });
            }
            if is_database || has_to_count {
                self.survey_whole(&log.path);
            }
        }
        self.survey_parents(unchanged.iter().chain(changed.iter().filter(|_| !has_to_count)));

        let (starts, names) = self.named_starts()?;
        let project = self.args.project.as_deref().map(|argument| self.wanted(argument, &names)).transpose()?;
        let named = || starts.iter().zip(&names);
        let with_turns: BTreeSet<&String> =
            named().filter(|((_, turns), _)| **turns > 0).map(|(_, name)| &name.id).collect();
        let is_chosen = |id: &String| with_turns.contains(id) && project.as_ref().is_none_or(|project| project == id);
        let chosen: BTreeSet<Start> =
            named().filter(|(_, name)| is_chosen(&name.id)).map(|((start, _), _)| start.clone()).collect();
        if !chosen.is_empty() {
            self.enter(chosen.clone())?;
        }
        Ok(project.map(|_| chosen))
    }

    /// Where the noted turns began, with their numbers, and the project of each place.
    pub(super) fn named_starts(&mut self) -> Result<(BTreeMap<Start, usize>, Vec<ProjectName>)> {
        let starts = self.places.starts();
        let places = starts.keys().map(|start| self.places.of_start(start)).collect();
        Ok((starts, self.client.preview(ProjectsEnter { places })?.items))
    }

    /// Lists the projects of the noted turns.
    pub(super) fn show_projects(&mut self, wanted: Option<&BTreeSet<Start>>, has_learned_before: bool) -> Result<()> {
        let (starts, names) = self.named_starts()?;
        let mut found: BTreeMap<&String, Found> = BTreeMap::new();
        for ((start, turns), ProjectName { id, name }) in starts.iter().zip(&names) {
            if wanted.is_some_and(|wanted| !wanted.contains(start)) {
                continue;
            }
            let first = || Found { project: id.clone(), name: name.clone(), folder: start.folder.clone(), turns: 0 };
            let item = found.entry(id).or_insert_with(first);
            item.turns += turns;
            if start.folder.len() < item.folder.len() {
                item.folder.clone_from(&start.folder);
            }
        }
        let if_empty = match has_learned_before {
            true => "Nothing is new in the harnesses' logs.",
            false => "No turns were found in the harnesses' logs.",
        };
        self.show(found.into_values().filter(|item| item.turns > 0).collect(), if_empty)
    }

    /// The id of the project that `--project` means. It may be one that only the logs have so far.
    fn wanted(&mut self, argument: &str, names: &[ProjectName]) -> Result<String> {
        let named: BTreeSet<&String> = names
            .iter()
            .filter(|found| found.name == argument || found.id == argument)
            .map(|found| &found.id)
            .collect();
        match Vec::from_iter(named)[..] {
            [only] => Ok(only.clone()),
            [] => projects::identify(&mut self.client, &projects::choose(Some(argument))?),
            ref several => {
                let starts =
                    self.places.starts().into_keys().zip(names).filter(|(_, name)| several.contains(&&name.id));
                let folders: BTreeSet<String> =
                    starts.filter_map(|(start, _)| project::of_workspace(&start.folder).folder).collect();
                bail!(
                    "several projects are named `{argument}`; name one by its folder: {}",
                    Vec::from_iter(folders).join(", ")
                )
            }
        }
    }

    fn show(&self, mut found: Vec<Found>, if_empty: &str) -> Result<()> {
        found.sort_by_key(|item| std::cmp::Reverse(item.turns));
        if self.args.format.json && !self.args.dry_run {
            found.iter().for_each(|item| eprintln!("{}: {} turns", item.name, item.turns));
            return Ok(());
        }
        self.args.format.list(&found, ["PROJECT", "TURNS", "FOLDER"], if_empty, |item| {
            [cell(&item.name), cell(&item.turns), cell(&item.folder)]
        })
    }
}
