//! Finds the projects of logs before any turn is learned, so that the order of the logs does not matter.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use indicatif::ProgressBar;
use pawl_client::input::records::{self, Kind};
use pawl_harness::logs::{self, LoggedTurn, Start};
use pawl_machine::project;
use pawl_protocol::console::answer::ProjectName;
use pawl_protocol::console::command::ProjectsEnter;
use pawl_protocol::console::query;
use serde::Serialize;

use super::Learner;
use crate::commands::{cell, projects};

/// A project in the harnesses' logs.
#[derive(Serialize)]
struct Found {
    project: String,
    name: String,
    folder: String,
    turns: usize,
}

/// None if the file is no log, or cannot be read.
fn first_turn(path: &Path) -> Option<LoggedTurn> {
    let (Kind::Log(harness), log) = records::open(path, &ProgressBar::hidden()).ok()? else { return None };
    let mut first = None;
    let stop_at = |turn| {
        first = Some(turn);
        bail!("one turn is enough")
    };
    logs::read(harness, path, log, stop_at).ok();
    first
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
        for turn in files.iter().filter(|path| path.is_file()).filter_map(|path| first_turn(path)) {
            self.places.note(&turn, true);
        }
        self.enter(self.places.starts().into_keys())
    }

    /// Lists the projects and their turns. Gives the starts of the logs that are to be learned.
    pub(super) fn survey_all(&mut self, logs: &[PathBuf]) -> Result<BTreeSet<Start>> {
        self.each_logged(logs, |learner, turn| {
            learner.places.note(&turn, learner.is_recent(&turn));
            Ok(())
        })?;
        let starts = self.places.starts();
        let places = starts.keys().map(|start| self.places.of_start(start)).collect();
        let names = self.client.preview(ProjectsEnter { places })?.items;
        let wanted = self.args.project.as_deref().map(|argument| self.wanted(argument, &names)).transpose()?;

        let mut found: BTreeMap<&String, Found> = BTreeMap::new();
        for ((start, turns), ProjectName { id, name }) in starts.iter().zip(&names) {
            let first = || Found { project: id.clone(), name: name.clone(), folder: start.folder.clone(), turns: 0 };
            let item = found.entry(id).or_insert_with(first);
            item.turns += turns;
            if start.folder.len() < item.folder.len() {
                item.folder.clone_from(&start.folder);
            }
        }
        found.retain(|id, item| item.turns > 0 && wanted.as_ref().is_none_or(|wanted| wanted == *id));
        let chosen = starts.into_keys().zip(&names).filter(|(_, name)| found.contains_key(&name.id));
        let chosen: BTreeSet<Start> = chosen.map(|(start, _)| start).collect();
        self.enter(chosen.clone())?;
        self.show(found.into_values().collect())?;
        Ok(chosen)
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

    fn show(&self, mut found: Vec<Found>) -> Result<()> {
        found.sort_by_key(|item| std::cmp::Reverse(item.turns));
        if self.args.format.json && !self.args.dry_run {
            found.iter().for_each(|item| eprintln!("{}: {} turns", item.name, item.turns));
            return Ok(());
        }
        let if_empty = "No turns were found in the harnesses' logs.";
        self.args.format.list(&found, ["PROJECT", "TURNS", "FOLDER"], if_empty, |item| {
            [cell(&item.name), cell(&item.turns), cell(&item.folder)]
        })
    }
}
