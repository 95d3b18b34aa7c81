//! `pawl memory`.

mod describe;
mod others;

use anyhow::Result;
use pawl_client::library::Library;
use pawl_machine::home::Home;
use pawl_machine::words::local_time;
use pawl_protocol::Rating;
use pawl_protocol::console::answer::{Added, Dependant, ExperienceItem, Forgotten};
use pawl_protocol::console::{Operation, Request, command, query};

use self::others::Other;
use super::typed::{self, Typed};
use super::{Format, Scope, cell, reader, writer};
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// The most items. The default is 20; for a search without --json 5; and for a list with --json all
    #[arg(long, global = true, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    scope: Scope,
    #[command(flatten)]
    typed: Typed,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List experiences, newest first
    List,
    /// Search prompts, answers and lessons by words, an error, a file or an id
    Search {
        /// What to look for
        #[arg(required = true)]
        words: Vec<String>,
    },
    /// Show an experience, turn, preference, pitfall or fact in full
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
    /// Put your own text in an experience, a preference or a fact, or in place of a pitfall's fix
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
        /// Ids of experiences, preferences, pitfalls or facts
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
        /// Do not ask before forgetting many, or a record that takes something else with it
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
    /// List the errors that sessions are warned of. Forgetting one dismisses it
    Pitfalls,
    /// List facts such as the test command, or set one for this project
    Facts {
        /// Text to look for or, with a value, the fact's name
        name: Option<String>,
        /// The fact's value, which every session then gets
        value: Option<String>,
    },
}

const HEADING: [&str; 5] = ["ID", "LEARNED", "PROJECT", "VERDICT", "TITLE"];
const DEFAULT_LIMIT: usize = 20;
const RESULTS_SHOWN: usize = 5;

fn row(item: &ExperienceItem) -> [String; 5] {
    [cell(&item.id), local_time(item.at), cell(&item.project_name), cell(&item.verdict), cell(&item.title)]
}

pub fn run(args: Args) -> Result<()> {
    let (project, format, home) = (args.scope.project()?, args.format, Home::locate()?);
    let added = |answer: Added, done: &str| {
        typed::warn(&answer.warnings);
        format.print(&answer, || format!("{done} {}.", answer.id))
    };
    let project_or_here = || project.clone().map_or_else(|| args.scope.project_or_here(), Ok);
    let edit = |request: command::MemoryEdit, done: &str| {
        let text = request.text.clone().unwrap_or_default();
        let edited = writer()?.command(args.typed.settle(request, &text)?)?;
        typed::warn(&edited.warnings);
        format.print(&edited, || format!("{done} {}.", edited.details.item.id))
    };
    match args.action.unwrap_or(Action::List) {
        Action::List => {
            let limit = args.limit.or((!format.json).then_some(DEFAULT_LIMIT));
            let (mut client, request) = (Library::new(&home).reader()?, query::MemoryList {}.about(project));
            let total = client.query(Request { limit: Some(1), ..request.clone() })?.total;
            let found = client.collect(request, limit)?;
            let if_empty = "Nothing has been learned yet. `pawl learn --all` reads your harnesses' logs.";
            format.list(&found, HEADING, if_empty, row)?;
            format.say_if_cut(found.len(), total)
        }
        Action::Search { words } => {
            let mut request = query::MemorySearch { text: words.join(" ") }.about(project);
            request.limit = args.limit.or(Some(if format.json { DEFAULT_LIMIT } else { RESULTS_SHOWN }));
            let found = Library::new(&home).reader()?.query(request)?;
            if found.items.is_empty() && !format.json {
                output::line("Nothing matches.")?;
            }
            found.items.iter().try_for_each(|found| format.print(found, || describe::found(found)))
        }
        Action::Show { id } => {
            let mut client = reader()?;
            if let Some(other) = Other::find(&mut client, &id)? {
                return format.print(&other, || other.describe());
            }
            let shown = client.query(query::MemoryShow { id })?;
            format.print(&shown, || describe::experience(&shown))
        }
        Action::Add { text, global, preference } => {
            let (project, text) = ((!global).then(project_or_here).transpose()?, text.join(" "));
            if preference {
                added(
                    writer()?.command(args.typed.settle(
                        command::PreferencesAdd { text: text.clone(), replaces: None }.about(project),
                        &text,
                    )?)?,
                    "Added",
                )
            } else {
                added(
                    writer()?
                        .command(args.typed.settle(command::MemoryAdd { text: text.clone() }.about(project), &text)?)?,
                    "Added",
                )
            }
        }
        Action::Edit { id, text } => match Other::find(&mut reader()?, &id)? {
            Some(other) => added(other.edit(args.typed, &text.join(" "))?, "Edited"),
            None => edit(command::MemoryEdit { id, text: Some(text.join(" ")), ..Default::default() }, "Edited"),
        },
        Action::Pin { id, off } => edit(
            command::MemoryEdit { id, pinned: Some(!off), ..Default::default() },
            if off { "Unpinned" } else { "Pinned" },
        ),
        Action::Rate { id, rating } => {
            let is_good = ["good", "positive", "up"].contains(&rating.to_lowercase().as_str());
            let rating = Some(if is_good { Rating::Positive } else { Rating::Negative });
            edit(command::MemoryEdit { id, rating, ..Default::default() }, "Rated")
        }
        Action::Forget { ids, all, since, before, yes } => {
            let all = ids.is_empty() && (all || project.is_some());
            forget(&home, command::MemoryForget { ids, all, since, before }.about(project), yes, format)
        }
        Action::Preferences => {
            let found = reader()?.query(query::PreferencesList {}.about(project))?;
            format.list(&found.items, ["ID", "PROJECT", "TEXT", "STATE"], "There are no preferences.", |item| {
                let state = if item.active { "in effect" } else { "waits for `pawl memory approve`" };
                [cell(&item.id), cell(&item.project_name), cell(&item.text), state.to_owned()]
            })
        }
        Action::Approve { id } => added(writer()?.command(command::PreferencesApprove { id })?, "Approved"),
        Action::Pitfalls => {
            let found = reader()?.query(query::PitfallsList {}.about(project))?;
            let heading = ["ID", "PROJECT", "SESSIONS", "ERROR", "WHAT WORKED"];
            format.list(&found.items, heading, "No error has come back in a later session.", |item| {
                let place = item.project_name.as_deref().unwrap_or("this machine");
                [
                    cell(&item.id),
                    cell(&place),
                    item.sessions.to_string(),
                    cell(&item.error),
                    cell(&item.fix.as_deref().unwrap_or("-")),
                ]
            })
        }
        Action::Facts { name, value: Some(object) } => {
            let request = command::FactsSet { predicate: name.unwrap_or_default(), object: object.clone() };
            added(writer()?.command(args.typed.settle(request.about(project_or_here()?), &object)?)?, "Set")
        }
        Action::Facts { name, value: None } => {
            let found = reader()?.query(query::FactsList { text: name }.about(project))?;
            format.list(
                &found.items,
                ["ID", "PROJECT", "NAME", "VALUE", "SOURCE"],
                "There are no such facts.",
                |item| [&item.id, &item.project_name, &item.predicate, &item.object, &item.source].map(cell),
            )
        }
    }
}

/// Says first what else will go. A script that names ids is not asked.
fn forget(home: &Home, request: Request<command::MemoryForget>, yes: bool, format: Format) -> Result<()> {
    let library = Library::new(home);
    let also = library.reader()?.preview(request.clone())?.also;
    for Dependant { kind, text } in &also {
        output::warn(&match kind.as_str() {
            "follow-up" => format!("the later turn \"{text}\" stays, but loses the task that it went on with"),
            "pitfall" => format!("this pitfall is the machine's, so it goes in every project: {text}"),
            _ => format!("this {kind} goes too: {text}"),
        });
    }
    let scope = if request.project.is_some() { "this project" } else { "every project" };
    let is_agreed = match request.op.ids.is_empty() {
        true => output::confirm(&format!("Forget all of that in {scope}, with all that was derived, for good?"), yes)?,
        false => also.is_empty() || !output::can_ask() || output::confirm("Forget, for good?", yes)?,
    };
    if !is_agreed {
        return Ok(());
    }
    let answer = Forgotten { also, ..library.command(&mut writer()?, request)? };
    format.print(&answer, || match answer.forgotten {
        0 if !answer.also.is_empty() => "Forgot only what is listed above.".to_owned(),
        forgotten => format!("Forgot {forgotten}."),
    })
}
