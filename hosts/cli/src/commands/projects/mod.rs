//! `pawl project`.

mod naming;
pub mod split;

use anyhow::Result;
use pawl_client::Client;
use pawl_machine::words::{count, local_time};
use pawl_protocol::console::{Operation, command, query};
use pawl_protocol::settings::EXCLUDED;
use pawl_protocol::{Project, Values};
use serde_json::json;

pub use self::naming::{choose, identify};
use self::split::Split;
use super::{Format, cell, reader, writer};
use crate::output;

#[derive(clap::Args)]
#[command(after_help = "A project is named by an absolute folder, by `.`, by the name in this list or by its id.")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the projects, the last worked in first
    List,
    /// Give a project a name, by which it can then be named
    Rename {
        /// The project
        project: String,
        /// Its new name
        name: String,
    },
    /// Move all that one project holds into another, for which it then stands
    Merge {
        /// The project to empty
        #[arg(required_unless_present = "split")]
        from: Option<String>,
        /// The project to keep
        #[arg(required_unless_present = "split")]
        into: Option<String>,
        /// Merge every project that is a work tree, a subfolder or another spelling of a known one
        #[arg(long, conflicts_with = "from")]
        split: bool,
        /// Do not ask before merging with --split
        #[arg(long, short)]
        yes: bool,
    },
    /// Record nothing more for a project. Loops are still cut
    Exclude {
        /// The project. The default is the working folder's
        project: Option<String>,
        /// Record for it again
        #[arg(long)]
        off: bool,
    },
}

pub fn run(Args { action, format }: Args) -> Result<()> {
    match action.unwrap_or(Action::List) {
        Action::List => list(format),
        Action::Rename { project, name } => {
            let renamed = writer()?.command(command::ProjectsRename { name }.about(choose(Some(&project))?))?;
            format.print(&renamed, || format!("The project is now {}.", renamed.name))
        }
        Action::Merge { split: true, yes, .. } => merge_split(yes, format),
        Action::Merge { from, into, .. } => {
            merge(&mut writer()?, choose(from.as_deref())?, choose(into.as_deref())?, format)
        }
        Action::Exclude { project, off } => {
            let values = Values::from([(EXCLUDED.key.to_owned(), json!((!off).then_some(true)))]);
            let request =
                command::SettingsSet { values, ..Default::default() }.about(naming::choose_surely(project.as_deref())?);
            let set = writer()?.command(request)?;
            let excluded =
                "Nothing more is recorded for the project. `pawl memory forget --project P` removes what is there.";
            format.print(&set, || if off { "The project is recorded again." } else { excluded }.to_owned())
        }
    }
}

fn list(format: Format) -> Result<()> {
    let mut projects = reader()?.query(query::ProjectsList {})?.items;
    projects.sort_by_key(|item| std::cmp::Reverse(item.last_turn));
    let heading = ["ID", "NAME", "EXPERIENCES", "LAST TURN", "EXCLUDED", "KNOWN BY"];
    format.list(&projects, heading, "There are no projects yet.", |item| {
        [
            cell(&item.id),
            item.label.clone(),
            cell(&item.experiences),
            local_time(item.last_turn),
            cell(&item.excluded),
            cell(&item.origin),
        ]
    })
}

fn merge(client: &mut Client, from: Project, into: Project, format: Format) -> Result<()> {
    let merged = client.command(command::ProjectsMerge { into }.about(from))?;
    merged.warnings.iter().for_each(|warning| output::warn(warning));
    let into = merged.into.as_deref().unwrap_or_default();
    format.print(&merged, || format!("Moved {} into {into}.", count(merged.moved, "experience")))
}

fn merge_split(yes: bool, format: Format) -> Result<()> {
    let splits = split::find(&mut reader()?)?;
    if splits.is_empty() {
        output::warn("no project seems to be a part of another");
        return Ok(());
    }
    for Split { part, whole } in &splits {
        output::warn(&format!("{} ({}) is a part of {}", part.label, part.origin, whole.label));
    }
    if !output::confirm("Merge these? It cannot be undone.", yes)? {
        return Ok(());
    }
    let mut client = writer()?;
    for Split { part, whole } in splits {
        merge(&mut client, Project::named(part.id), Project::named(whole.id), format)?;
    }
    Ok(())
}
