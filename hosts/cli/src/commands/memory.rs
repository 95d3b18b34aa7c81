//! `pawl memory`.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Format, Scope, cells, collect, reader, writer};
use crate::home::{Home, Patience};
use crate::library::Library;
use crate::output::{self, items, local_time, plain};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// The most items. The default is 20, and for a list with --json all
    #[arg(long, global = true, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    scope: Scope,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List experiences, newest first
    List,
    /// Find experiences by their words
    Search {
        /// What to look for
        #[arg(required = true)]
        words: Vec<String>,
    },
    /// Show one experience in full
    Show {
        /// Its id, or the start of it
        id: String,
    },
    /// Add a lesson of your own to this project
    Add {
        /// The lesson
        #[arg(required = true)]
        text: Vec<String>,
        /// Add it to every project
        #[arg(long)]
        global: bool,
        /// Add a preference, which every session gets, instead of a lesson that is recalled when it matches
        #[arg(long)]
        preference: bool,
    },
    /// Replace what an experience says with your own text
    Edit {
        /// Its id
        id: String,
        /// The new text. An empty one restores pawl's
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Keep an experience from being collected, and rank it higher
    Pin {
        /// Its id
        id: String,
        /// Unpin it
        #[arg(long)]
        off: bool,
    },
    /// Say whether an experience's turn went well
    Rate {
        /// Its id
        id: String,
        /// Your rating
        #[arg(value_parser = ["good", "bad", "positive", "negative", "up", "down"], ignore_case = true)]
        rating: String,
    },
    /// Forget for good, with all that was derived. A later learn or import does not bring it back
    Forget {
        /// Ids of experiences, preferences or facts
        #[arg(conflicts_with_all = ["all", "since", "before"])]
        ids: Vec<String>,
        /// Everything, or with --project everything of that project
        #[arg(long)]
        all: bool,
        /// What was learned from this date on, or from this long ago (7d)
        #[arg(long, value_name = "WHEN", value_parser = output::parse_time)]
        since: Option<u64>,
        /// What was learned before this date
        #[arg(long, value_name = "WHEN", value_parser = output::parse_time)]
        before: Option<u64>,
        /// Do not ask before forgetting many
        #[arg(long, short)]
        yes: bool,
    },
    /// List preferences, and those that wait for your approval
    Preferences,
    /// Put a waiting preference into effect
    Approve {
        /// Its id
        id: String,
    },
    /// List facts such as the test command, or set one for this project
    Facts {
        /// Text to look for or, with a value, the fact's name
        name: Option<String>,
        /// The fact's value, which every session then gets
        value: Option<String>,
    },
}

const HEADING: &str = "ID|LEARNED|PROJECT|VERDICT|TITLE";
const COLUMNS: &str = "id at projectName verdict title";

pub fn run(args: Args) -> Result<()> {
    let (project, format, home) = (args.scope.project()?, args.format, Home::locate()?);
    let change = |request: Value, done: &str| {
        writer()?
            .command(request)
            .and_then(|answer| format.print(&answer, || format!("{done} {}.", plain(&answer["id"]))))
    };
    match args.action.unwrap_or(Action::List) {
        Action::List => {
            let found = collect(
                &mut Library::new(&home).reader()?,
                json!({ "op": "memory.list", "project": project }),
                args.limit.or((!format.json).then_some(20)),
            )?;
            format.list(
                &found,
                HEADING,
                "Nothing has been learned yet. `pawl learn --all` reads your harnesses' logs.",
                |item| cells(item, COLUMNS),
            )
        }
        Action::Search { words } => {
            let found = Library::new(&home).reader()?.query(json!({ "op": "memory.search", "project": project, "text": words.join(" "), "limit": args.limit.unwrap_or(20) }))?;
            format.list(items(&found["items"]), HEADING, "Nothing matches.", |item| cells(item, COLUMNS))
        }
        Action::Show { id } => reader()?
            .query(json!({ "op": "memory.show", "id": id }))
            .and_then(|shown| format.print(&shown, || describe(&shown))),
        Action::Add { text, global, preference } => {
            let project = (!global).then(|| args.scope.project_or_here()).transpose()?;
            change(
                json!({ "op": if preference { "preferences.add" } else { "memory.add" }, "project": project, "text": text.join(" ") }),
                "Added",
            )
        }
        Action::Edit { id, text } => change(json!({ "op": "memory.edit", "id": id, "text": text.join(" ") }), "Edited"),
        Action::Pin { id, off } => {
            change(json!({ "op": "memory.edit", "id": id, "pinned": !off }), if off { "Unpinned" } else { "Pinned" })
        }
        Action::Rate { id, rating } => {
            let is_good = ["good", "positive", "up"].contains(&rating.to_lowercase().as_str());
            change(
                json!({ "op": "memory.edit", "id": id, "rating": if is_good { "positive" } else { "negative" } }),
                "Rated",
            )
        }
        Action::Forget { ids, all, since, before, yes } => {
            let all = ids.is_empty() && (all || project.is_some());
            let scope = if project.is_some() { "this project" } else { "every project" };
            if (all || since.is_some() || before.is_some())
                && !output::confirm(&format!("Forget all of that in {scope}, for good?"), yes)?
            {
                return Ok(());
            }
            let request = json!({ "op": "memory.forget", "project": project, "ids": ids, "all": all, "since": since, "before": before });
            let answer = Library::new(&home).command(&mut home.client(Patience::Command)?, request)?;
            format.print(&answer, || format!("Forgot {}.", answer["forgotten"]))
        }
        Action::Preferences => {
            let found = reader()?.query(json!({ "op": "preferences.list", "project": project }))?;
            format.list(items(&found["items"]), "ID|PROJECT|TEXT|STATE", "There are no preferences.", |item| {
                [
                    cells(item, "id projectName text"),
                    vec![
                        if item["active"] == true { "in effect" } else { "waits for `pawl memory approve`" }.to_owned(),
                    ],
                ]
                .concat()
            })
        }
        Action::Approve { id } => change(json!({ "op": "preferences.approve", "id": id }), "Approved"),
        Action::Facts { name, value: Some(value) } => change(
            json!({ "op": "facts.set", "project": args.scope.project_or_here()?, "predicate": name, "object": value }),
            "Set",
        ),
        Action::Facts { name, value: None } => {
            let found = reader()?.query(json!({ "op": "facts.list", "project": project, "text": name }))?;
            format.list(items(&found["items"]), "ID|PROJECT|NAME|VALUE|SOURCE", "There are no such facts.", |item| {
                cells(item, "id projectName predicate object source")
            })
        }
    }
}

fn describe(shown: &Value) -> String {
    let mut lines = vec![
        format!("{} in {}, learned {}", plain(&shown["id"]), plain(&shown["projectName"]), local_time(&shown["at"])),
        String::new(),
        plain(&shown["text"]),
        String::new(),
    ];
    let fields = "task verdict score estimate confidence uses pinned generation lessonBy lastReason"
        .split(' ')
        .map(|field| (field, plain(&shown[field])));
    lines.extend(fields.filter(|(_, value)| !value.is_empty()).map(|(field, value)| format!("{field:<11} {value}")));
    lines.extend(items(&shown["files"]).iter().map(|file| {
        format!("{:<11} {}", if file["edited"] == true { "edited" } else { "read" }, plain(&file["path"]))
    }));
    for obstacle in items(&shown["obstacles"]) {
        let withheld = obstacle["withheld"].as_str().map(|why| format!("withheld, as {why}"));
        let fix =
            obstacle["fix"].as_str().map(str::to_owned).or(withheld).unwrap_or_else(|| "none was found".to_owned());
        lines.push(format!("error       {}\n  fix       {fix}", plain(&obstacle["error"])));
    }
    lines.extend(items(&shown["sources"]).iter().map(|turn| format!("turn        {}", plain(turn))));
    lines.join("\n")
}
