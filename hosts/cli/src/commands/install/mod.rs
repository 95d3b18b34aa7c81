//! `pawl install`: puts pawl into the harnesses on this machine.

mod plan;
mod purge;
pub mod uninstall;

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;
use pawl_client::Client;
use pawl_client::jobs::backend::Backend;
use pawl_client::library::Library;
use pawl_harness::setup::{Change, neighbours, program};
use pawl_harness::{Harness, logs, registry};
use pawl_machine::environment::variable;
use pawl_machine::files;
use pawl_machine::home::{Home, named_home};
use pawl_machine::words::count;
use pawl_protocol::console::command::LibrarySetup;
use serde_json::json;

use self::plan::{Consent, Plan};
use super::{backend, installer, learn};
use crate::output::{ask, can_ask, confirm, say};

const ALL: &str = "all";

#[derive(clap::Args)]
pub struct Args {
    /// Where to install. The default, `all`, is every harness that is found
    #[arg(value_name = "HARNESS", value_parser = harness_names())]
    harnesses: Vec<String>,
    /// The model that writes lessons and drafts skills. `pawl backend` has more choices
    #[arg(long, value_parser = ["none", "claude", "codex"])]
    backend: Option<String>,
    #[command(flatten)]
    consent: Consent,
}

fn harness_names() -> PossibleValuesParser {
    PossibleValuesParser::new(registry::ALL.iter().map(|harness| harness.name()).chain([ALL]))
}

fn selected(names: &[String]) -> Vec<&'static dyn Harness> {
    let has = |wanted: &str| names.iter().any(|name| name == wanted);
    let wants_all = names.is_empty() || has(ALL);
    registry::ALL.iter().copied().filter(|harness| has(harness.name()) || (wants_all && harness.is_found())).collect()
}

/// `A, B or C`.
pub fn titles(harnesses: &[&dyn Harness]) -> String {
    let titles: Vec<&str> = harnesses.iter().map(|harness| harness.facts().title).collect();
    match titles.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} or {last}", rest.join(", ")),
        _ => titles.concat(),
    }
}

/// Removes the temporary files that a run which was killed has left in the harnesses' folders.
fn sweep(harnesses: &[&dyn Harness]) {
    harnesses.iter().filter_map(|harness| harness.folder().ok()).for_each(|folder| files::sweep(&folder));
}

/// Earlier releases kept up to four compiled copies of the component in the cache.
fn remove_compiled_copies(home: &Home) {
    for path in files::entries(&home.cache).iter().filter(|path| path.to_string_lossy().ends_with(".rs.cwasm")) {
        std::fs::remove_file(path).ok();
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let home = Home::locate()?;
    let harnesses = selected(&args.harnesses);
    ensure!(
        !harnesses.is_empty(),
        "no harness was found; to install all the same, name one: `pawl install claude-code`"
    );
    if !args.consent.dry_run {
        sweep(&harnesses);
    }
    let mut plan = Plan::new(&harnesses, |harness| harness.install(&installer(&home)));
    ensure!(!plan.harnesses().is_empty(), "nothing was changed");

    let mut own = Vec::from_iter(program::install(&home)?);
    own.extend(choose_backend(&home, &args)?);
    plan::show("pawl", &own)?;
    plan.show()?;
    say!("The review skill is kept in {}, and linked into the harnesses' skill folders.", home.library().display());
    for neighbour in plan.harnesses().into_iter().flat_map(neighbours::find) {
        say!("Note: {}: {}.", neighbour.description, neighbour.advice);
    }
    if !args.consent.is_given(plan.has_changes() || !own.is_empty())? {
        return Ok(ExitCode::from(u8::from(plan.has_failed || !args.consent.dry_run)));
    }

    plan::make(own)?;
    remove_compiled_copies(&home);
    plan.make();
    ensure!(!plan.done.is_empty(), "pawl was installed in no harness");
    for harness in &plan.done {
        harness.finish_install(&home)?;
    }
    if let Ok(Some(backend)) = Backend::saved(&home) {
        // So that the plugins start the worker from the copy.
        backend.save(&home)?;
    }
    let setup = LibrarySetup { command: program::word(&home) };
    let setup = Client::open(&home).and_then(|mut client| Library::new(&home).command(&mut client, setup));
    say_what_is_next(&home, &plan.done)?;
    setup.context("the review skill could not be set up")?;
    if !args.consent.yes && can_ask() {
        offer_to_learn()?;
    }
    Ok(ExitCode::from(u8::from(plan.has_failed)))
}

fn offer_to_learn() -> Result<()> {
    let logs = logs::discover()?.len();
    let question = format!(
        "\nLearn from your {} now, and see what keeps going wrong? Nothing leaves this machine.",
        count(logs, "log")
    );
    let is_local = Home::locate()?.store_file().is_some();
    if logs > 0 && is_local && confirm(&question, false)? { learn::run_all() } else { Ok(()) }
}

/// With `--yes` or without a terminal, only the flag chooses.
fn choose_backend(home: &Home, args: &Args) -> Result<Option<Change>> {
    let may_ask = !args.consent.yes && !args.consent.dry_run && std::io::stdin().is_terminal();
    let name = match &args.backend {
        None if may_ask && matches!(Backend::load(home), Ok(None)) => ask_for_backend()?,
        name => name.clone(),
    };
    let Some(name) = name else { return Ok(None) };
    let choice = json!({ "kind": name });
    if Backend::saved(home).is_ok_and(|saved| json!(saved)["kind"] == choice["kind"]) {
        return Ok(None);
    }
    let (chosen, home): (Backend, _) = (serde_json::from_value(choice)?, home.clone());
    Ok(Some(Change::new(format!("choose the model backend: {chosen}"), move || backend::choose(&home, &chosen))))
}

fn ask_for_backend() -> Result<Option<String>> {
    eprintln!(
        "A model can write better lessons and draft skills. It is sent redacted excerpts of finished turns, 20 times a day at most.
  claude, codex  that command and its login
  none           no model, in any harness
  (Enter)        decide later with `pawl backend`, which has more choices; until then only pi and DSH call a model, each its own"
    );
    loop {
        match ask("Which backend?")?.filter(|answer| !answer.is_empty()) {
            Some(answer) if !["none", "claude", "codex"].contains(&answer.as_str()) => {}
            answer => return Ok(answer),
        }
    }
}

fn say_what_is_next(home: &Home, installed: &[&dyn Harness]) -> Result<()> {
    say!("\nInstalled. Next:");
    for harness in installed {
        say!("  - {}", harness.facts().next_step);
    }
    // Hooks run a copy of the command that knows its home. Plugins have only the variable.
    let with_plugins: Vec<_> = installed.iter().copied().filter(|harness| harness.hooks().is_none()).collect();
    if named_home()?.is_some() && !with_plugins.is_empty() {
        say!("  - Set PAWL_HOME to {} wherever {} starts.", home.folder.display(), titles(&with_plugins));
    }
    if !program::is_on_path() {
        let folder = home.program().parent().map(|folder| folder.display().to_string()).unwrap_or_default();
        say!(
            "  - `pawl` is not on your PATH. The hooks work without that. To type its commands, add {folder} to PATH."
        );
    }
    if variable("PAWL_STORE").is_some() {
        say!("  - Set PAWL_STORE wherever a harness starts.");
    }
    if matches!(Backend::load(home), Ok(None)) {
        say!("  - `pawl backend` chooses a model to write lessons and draft skills, if you want one.");
    }
    say!("  - `pawl learn --all` learns from the logs that you already have, and `pawl doctor` checks each link.");
    Ok(())
}
