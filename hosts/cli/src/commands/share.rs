//! `pawl share`.

use anyhow::{Context, Result};
use pawl_client::library::Library;
use pawl_client::share::{Outcome, Request, share};
use pawl_machine::home::Home;
use pawl_protocol::console::answer::Shareable;

use super::{Format, Scope};
use crate::output::{self, say};

#[derive(clap::Args)]
#[command(
    after_help = "The lines go into one marked block of the repository's AGENTS.md, or of CLAUDE.md if that is what it has.\nWithout ids, pawl asks which to share. With --yes or --dry-run it takes all that are about this project alone."
)]
pub struct Args {
    /// Ids of pitfalls, commands or preferences, as `pawl share --dry-run` lists them
    ids: Vec<String>,
    /// Write this enabled skill into the repository instead
    #[arg(long, value_name = "NAME", conflicts_with = "ids")]
    skill: Option<String>,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    scope: Scope,
    #[command(flatten)]
    format: Format,
}

fn list(items: &[Shareable]) -> String {
    let line = |(item, number): (&Shareable, usize)| {
        let remark = match item {
            Shareable { shared: true, .. } => " (shared already)",
            Shareable { personal: true, .. } => " (about your machine or all your projects, so only if you name it)",
            _ => "",
        };
        format!("{number:>2}  {}  {}{remark}\n", item.id, item.text)
    };
    items.iter().zip(1..).map(line).collect()
}

/// None for the default.
fn ask_which(items: &[Shareable]) -> Result<Option<Vec<String>>> {
    let answer = output::ask("Share which? Give their numbers, or press Enter for all without a remark:")?;
    let id_of = |word: &str| {
        let numbered = word.parse::<usize>().ok().and_then(|number| items.get(number.checked_sub(1)?));
        let item = numbered.or_else(|| items.iter().find(|item| item.id == word));
        item.map(|item| item.id.clone()).with_context(|| format!("nothing was changed: `{word}` is not in the list"))
    };
    let ids = answer
        .unwrap_or_default()
        .split([' ', ','])
        .filter(|word| !word.is_empty())
        .map(id_of)
        .collect::<Result<Vec<_>>>()?;
    Ok(Some(ids).filter(|ids| !ids.is_empty()))
}

fn summary(outcome: &Outcome, is_skill: bool) -> String {
    let path = outcome.path.display();
    match outcome {
        Outcome { written: true, .. } => format!("Wrote {path}. Commit it, and your team's agents will read it."),
        _ if outcome.items.is_empty() && !is_skill => "There is nothing to share in this project yet.".to_owned(),
        _ if outcome.diff.is_empty() => format!("There is nothing new for {path}."),
        _ => "Nothing was changed.".to_owned(),
    }
}

pub fn run(args: Args) -> Result<()> {
    let (home, project) = (Home::locate()?, args.scope.project_or_here()?);
    let mut client = Library::new(&home).reader()?;
    let show = |text: &str| -> Result<()> {
        match args.format.json {
            true => eprint!("{text}"),
            false if !text.is_empty() => say!("{text}"),
            false => {}
        }
        Ok(())
    };
    let ids = Some(args.ids).filter(|ids| !ids.is_empty());
    let mut request = Request { project, ids, skill: args.skill, version: None };
    let mut outcome = share(&home, &mut client, &request)?;
    if request.ids.is_none() && !outcome.items.is_empty() {
        show(&list(&outcome.items))?;
        if !args.yes && !args.dry_run && output::can_ask() {
            request.ids = ask_which(&outcome.items)?;
            outcome = share(&home, &mut client, &request)?;
        }
    }
    show(&outcome.diff)?;
    outcome.warnings.iter().for_each(|warning| output::warn(warning));
    if !outcome.diff.is_empty() && !args.dry_run && output::confirm("Make this change?", args.yes)? {
        request.version = Some(outcome.version);
        outcome = share(&home, &mut client, &request)?;
    }
    args.format.print(&outcome, || summary(&outcome, request.skill.is_some()))
}
