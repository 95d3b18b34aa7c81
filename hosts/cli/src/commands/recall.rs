//! `pawl recall`.

use std::path::Path;

use anyhow::{Result, bail};
use pawl_client::input;
use pawl_client::library::Library;
use pawl_machine::environment::{is_off, now};
use pawl_machine::home::Home;
use pawl_protocol::{Cue, Query};

use super::{Format, projects};
use crate::output::{self, say};

#[derive(clap::Args)]
pub struct Args {
    /// A task or, with --error, a failed call's output. - reads standard input
    #[arg(required = true)]
    text: Vec<String>,
    /// An absolute folder or a name. The default is the working folder's project
    #[arg(long, value_name = "P")]
    project: Option<String>,
    /// The most items. Without it, what an agent would get
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
    /// Rank weak matches too
    #[arg(long)]
    no_floor: bool,
    /// Recall what got past this error
    #[arg(long)]
    error: bool,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args) -> Result<()> {
    if is_off() {
        eprintln!("pawl: PAWL_OFF is set");
        return Ok(());
    }
    let text = if args.text == ["-"] { input::read_all(Path::new("-"), 256 << 20)? } else { args.text.join(" ") };
    if text.trim().is_empty() && !args.error {
        bail!("the task is empty");
    }
    let home = Home::locate()?;
    let query = Query {
        project: projects::choose(args.project.as_deref())?,
        cue: if args.error { Cue::Error } else { Cue::Task },
        text,
        limit: args.limit,
        // The budget is for an agent's context, and would cut short the list that was asked for.
        budget: (args.limit.is_some() || args.no_floor).then_some(u32::MAX),
        floor: !args.no_floor,
    };
    let items = Library::new(&home).reader()?.pawl.select_experiences(&query, now())?.items;
    if args.format.json {
        return items.iter().try_for_each(output::json_line);
    }
    if items.is_empty() {
        eprintln!("Nothing relevant is known in this project.");
    }
    for item in items {
        say!(
            "[{}] {}\n  why: {}\n  from: {}",
            item.id,
            item.text,
            item.reason,
            console::truncate_str(&item.sources.join(", "), 100, "…")
        );
    }
    Ok(())
}
