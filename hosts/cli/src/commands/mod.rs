//! The commands that are little more than a call to the component and a way to print its answer.

pub mod config;
pub mod export;
pub mod import;
pub mod journal;
pub mod learn;
pub mod memory;
pub mod projects;
pub mod recall;
pub mod replay;
pub mod scan;
pub mod skills;
pub mod stats;

use anyhow::Result;
use pawl_host::Project;
use serde_json::Value;

use crate::client::Client;
use crate::home::{Home, Patience};
use crate::output::{self, say};

#[derive(clap::Args, Clone, Copy)]
pub struct Format {
    /// Print one JSON object a line
    #[arg(long, global = true)]
    pub json: bool,
}

impl Format {
    /// Prints an answer as JSON, or as the text made from it.
    fn print(self, answer: &Value, text: impl FnOnce() -> String) -> Result<()> {
        if self.json { output::json_line(answer) } else { Ok(output::line(&text())?) }
    }

    /// Prints items as JSON, or as a table whose heading has `|` between the columns.
    fn list(self, items: &[Value], heading: &str, if_empty: &str, row: impl Fn(&Value) -> Vec<String>) -> Result<()> {
        if self.json {
            return items.iter().try_for_each(output::json_line);
        }
        if items.is_empty() {
            say!("{if_empty}");
            return Ok(());
        }
        Ok(output::table(
            &[heading.split('|').map(str::to_owned).collect()]
                .into_iter()
                .chain(items.iter().map(row))
                .collect::<Vec<_>>(),
        )?)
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
        self.project.as_deref().map(|project| crate::project::from_argument(Some(project))).transpose()
    }

    fn project_or_here(&self) -> Result<Project> {
        crate::project::from_argument(self.project.as_deref())
    }
}

fn reader() -> Result<Client> {
    Home::locate()?.reader()
}

fn writer() -> Result<Client> {
    Home::locate()?.client(Patience::Command)
}

/// The items of a list, up to a limit.
fn collect(client: &mut Client, request: Value, limit: Option<usize>) -> Result<Vec<Value>> {
    let mut items = Vec::new();
    client.each(request, limit, |item| {
        items.push(item);
        Ok(())
    })?;
    Ok(items)
}

/// The named fields of an item, as cells of a table.
fn cells(item: &Value, fields: &str) -> Vec<String> {
    let cell = |field: &str| match field {
        "at" | "lastUsed" | "lastCapture" => output::local_time(&item[field]),
        _ => console::truncate_str(&output::plain(&item[field]).replace(['\n', '\t'], " "), 100, "…").into_owned(),
    };
    fields.split(' ').map(cell).collect()
}

/// For clap: `KEY=VALUE`.
fn parse_assignment(text: &str) -> Result<(String, String), String> {
    text.split_once('=')
        .map(|(key, value)| (key.to_owned(), value.to_owned()))
        .ok_or_else(|| "expected KEY=VALUE".to_owned())
}
