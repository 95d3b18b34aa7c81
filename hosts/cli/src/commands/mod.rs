//! The commands. Each reads its arguments, calls the libraries, and prints the answer.

pub mod ab;
pub mod backend;
pub mod config;
pub mod doctor;
pub mod export;
pub mod hook;
pub mod import;
pub mod install;
pub mod jobs;
pub mod journal;
pub mod learn;
pub mod mcp;
pub mod memory;
pub mod projects;
pub mod proxy;
pub mod recall;
pub mod replay;
pub mod report;
pub mod run;
pub mod scan;
pub mod share;
pub mod skills;
pub mod stats;
mod typed;
pub mod ui;

use anyhow::Result;
use pawl_client::Client;
use pawl_harness::setup::Installer;
use pawl_harness::setup::package::Package;
use pawl_machine::home::Home;
use pawl_machine::json::plain;
use pawl_protocol::Project;
use serde::Serialize;
use serde_json::json;

use crate::output::{self, say};

#[derive(clap::Args, Clone, Copy)]
pub struct Format {
    /// Print one JSON object a line
    #[arg(long, global = true)]
    pub json: bool,
}

impl Format {
    /// Prints an answer as JSON, or as the text made from it.
    fn print(self, answer: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        if self.json { output::json_line(&json!(answer)) } else { Ok(output::line(&text())?) }
    }

    /// Ends a list that does not show all that there is.
    fn say_if_cut(self, shown: usize, total: usize) -> Result<()> {
        if !self.json && shown < total {
            say!("These are the newest {shown} of {total}. --limit shows more.");
        }
        Ok(())
    }

    /// Prints items as JSON, or as a table.
    fn list<T: Serialize, const COLUMNS: usize>(
        self,
        items: &[T],
        heading: [&str; COLUMNS],
        if_empty: &str,
        row: impl Fn(&T) -> [String; COLUMNS],
    ) -> Result<()> {
        if self.json {
            return items.iter().try_for_each(|item| output::json_line(&json!(item)));
        }
        if items.is_empty() {
            say!("{if_empty}");
            return Ok(());
        }
        let mut rows = vec![heading.map(str::to_owned).to_vec()];
        rows.extend(items.iter().map(|item| row(item).to_vec()));
        Ok(output::table(&rows)?)
    }
}

#[derive(clap::Args)]
pub struct Scope {
    /// Only this project: an absolute folder, a name, or with no value the working folder's
    #[arg(long, global = true, value_name = "P", num_args = 0..=1, default_missing_value = ".")]
    project: Option<String>,
}

impl Scope {
    /// None means every project.
    fn project(&self) -> Result<Option<Project>> {
        self.project.as_deref().map(|project| projects::choose(Some(project))).transpose()
    }

    fn project_or_here(&self) -> Result<Project> {
        projects::choose(self.project.as_deref())
    }
}

fn reader() -> Result<Client> {
    Client::reader(&Home::locate()?)
}

fn writer() -> Result<Client> {
    Client::open(&Home::locate()?)
}

/// A value on one line, short enough for a table.
fn cell(value: &impl Serialize) -> String {
    console::truncate_str(&plain(&json!(value)).replace(['\n', '\t'], " "), 100, "…").into_owned()
}

/// For clap: `KEY=VALUE`.
fn parse_assignment(text: &str) -> Result<(String, String), String> {
    text.split_once('=')
        .map(|(key, value)| (key.to_owned(), value.to_owned()))
        .ok_or_else(|| "expected KEY=VALUE".to_owned())
}

/// The npm package, which only a build by `./x dist` holds.
const NPM_PACKAGE: Option<&[u8]> = match include_bytes!(concat!(env!("OUT_DIR"), "/pawl.tgz")).as_slice() {
    [] => None,
    package => Some(package),
};

fn installer(home: &Home) -> Installer<'_> {
    Installer { home, package: NPM_PACKAGE.map(Package) }
}
