//! `pawl project`.

use anyhow::Result;
use serde_json::json;

use super::{Format, cells, reader, writer};
use crate::output::{items, plain};
use crate::project::from_argument;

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
            let projects = reader()?.query(json!({ "op": "projects.list" }))?;
            format.list(
                items(&projects["items"]),
                "ID|NAME|EXPERIENCES|LAST TURN|EXCLUDED|KNOWN BY",
                "There are no projects yet.",
                |item| cells(item, "id name experiences lastCapture excluded origin"),
            )
        }
        Action::Rename { project, name } => {
            let renamed = writer()?
                .command(json!({ "op": "projects.rename", "project": from_argument(Some(&project))?, "name": name }))?;
            format.print(&renamed, || format!("The project is now {}.", plain(&renamed["name"])))
        }
        Action::Merge { from, into } => {
            let merged = writer()?.command(json!({ "op": "projects.merge", "project": from_argument(Some(&from))?, "into": from_argument(Some(&into))? }))?;
            format.print(&merged, || format!("Moved {} experiences into {}.", merged["moved"], plain(&merged["into"])))
        }
        Action::Exclude { project, off } => {
            let set = writer()?.command(json!({ "op": "settings.set", "project": from_argument(project.as_deref())?, "values": { "memory.excluded": (!off).then_some(true) } }))?;
            let excluded =
                "Nothing more is recorded for the project. `pawl memory forget --project P` removes what is there.";
            format.print(&set, || if off { "The project is recorded again." } else { excluded }.to_owned())
        }
    }
}
