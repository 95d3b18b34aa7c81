//! `pawl project`.

use anyhow::Result;
use pawl_machine::project::from_argument;
use pawl_machine::words::local_time;
use pawl_protocol::Values;
use pawl_protocol::console::{Operation, command, query};
use pawl_protocol::settings::EXCLUDED;
use serde_json::json;

use super::{Format, cell, reader, writer};

#[derive(clap::Args)]
#[command(after_help = "A project is named by an absolute folder, by `.`, by a name or by its id.")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the projects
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
        from: String,
        /// The project to keep
        into: String,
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
        Action::List => {
            let heading = ["ID", "NAME", "EXPERIENCES", "LAST TURN", "EXCLUDED", "KNOWN BY"];
            format.list(
                &reader()?.query(query::ProjectsList {})?.items,
                heading,
                "There are no projects yet.",
                |item| {
                    [
                        cell(&item.id),
                        cell(&item.name),
                        cell(&item.experiences),
                        local_time(item.last_capture),
                        cell(&item.excluded),
                        cell(&item.origin),
                    ]
                },
            )
        }
        Action::Rename { project, name } => {
            let renamed = writer()?.command(command::ProjectsRename { name }.about(from_argument(Some(&project))?))?;
            format.print(&renamed, || format!("The project is now {}.", renamed.name))
        }
        Action::Merge { from, into } => {
            let request = command::ProjectsMerge { into: from_argument(Some(&into))? };
            let merged = writer()?.command(request.about(from_argument(Some(&from))?))?;
            let into = merged.into.as_deref().unwrap_or_default();
            format.print(&merged, || format!("Moved {} experiences into {into}.", merged.moved))
        }
        Action::Exclude { project, off } => {
            let values = Values::from([(EXCLUDED.key.to_owned(), json!((!off).then_some(true)))]);
            let set = writer()?
                .command(command::SettingsSet { values, model: None }.about(from_argument(project.as_deref())?))?;
            let excluded =
                "Nothing more is recorded for the project. `pawl memory forget --project P` removes what is there.";
            format.print(&set, || if off { "The project is recorded again." } else { excluded }.to_owned())
        }
    }
}
