//! `pawl install`: puts pawl into the harnesses on this machine.

mod change;
pub mod dsh;
pub mod hooks;
pub mod neighbours;
pub mod package;
pub mod pi;
pub mod program;
mod purge;
mod settings;
mod slash_command;
pub mod uninstall;

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;
use serde_json::json;

use self::change::{Change, Consent, Plan};
use self::hooks::Hooks;
use crate::home::{self, Home, Patience};
use crate::jobs::backend::Backend;
use crate::library::Library;
use crate::output::{ask, say};
use crate::transcripts::Harness;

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
    PossibleValuesParser::new(Harness::ALL.map(Harness::name).into_iter().chain([ALL]))
}

/// The command that starts a harness.
pub fn command_of(harness: Harness) -> &'static str {
    if harness == Harness::ClaudeCode { "claude" } else { harness.name() }
}

pub fn is_found(harness: Harness) -> bool {
    harness.folder().is_ok_and(|folder| folder.is_dir()) || which::which(command_of(harness)).is_ok()
}

fn selected(names: &[String]) -> Vec<Harness> {
    let has = |wanted: &str| names.iter().any(|name| name == wanted);
    let is_selected = |&harness: &Harness| has(harness.name()) || ((names.is_empty() || has(ALL)) && is_found(harness));
    Harness::ALL.into_iter().filter(is_selected).collect()
}

fn changes(home: &Home, harness: Harness) -> Result<Vec<Change>> {
    let hooks = || hooks::settings(harness)?.adding(home, &Hooks::new(home, harness));
    match harness {
        Harness::ClaudeCode => Ok(hooks()?.into_iter().chain(slash_command::install(home)?).collect()),
        Harness::Codex => hooks().map(Vec::from_iter),
        Harness::Pi => pi::install(home),
        Harness::Dsh => dsh::install(home),
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let home = Home::locate()?;
    let harnesses = selected(&args.harnesses);
    ensure!(
        !harnesses.is_empty(),
        "no harness was found; to install all the same, name one: `pawl install claude-code`"
    );
    let mut plan = Plan::new(&harnesses, |harness| changes(&home, harness));
    ensure!(!plan.harnesses().is_empty(), "nothing was changed");

    let mut own = Vec::from_iter(program::install(&home)?);
    own.extend(choose_backend(&home, &args)?);
    change::show("pawl", &own)?;
    plan.show()?;
    say!("The review skill is kept in {}, and linked into the harnesses' skill folders.", home.library().display());
    for neighbour in plan.harnesses().into_iter().flat_map(neighbours::find) {
        say!("Note: {}: {}.", neighbour.description, neighbour.advice);
    }
    if !args.consent.is_given(plan.has_changes() || !own.is_empty())? {
        return Ok(ExitCode::from(u8::from(plan.has_failed || !args.consent.dry_run)));
    }

    change::make(own)?;
    // Compiling takes seconds, which the first hook must not have to spend.
    home.runtime()?;
    plan.make();
    ensure!(!plan.done.is_empty(), "pawl was installed in no harness");
    if plan.done.contains(&Harness::Dsh) {
        dsh::drop_unused_tarballs(&home)?;
    }
    if let Ok(Some(backend)) = Backend::saved(&home) {
        // So that the plugins start the worker from the copy.
        backend.save(&home)?;
    }
    let setup = json!({ "op": "library.setup", "command": program::word(&home) });
    let setup = home.client(Patience::Command).and_then(|mut client| Library::new(&home).command(&mut client, setup));
    say_what_is_next(&home, &plan.done)?;
    setup.context("the review skill could not be set up")?;
    Ok(ExitCode::from(u8::from(plan.has_failed)))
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
    let (backend, home): (Backend, _) = (serde_json::from_value(choice)?, home.clone());
    Ok(Some(Change::new(format!("choose the model backend: {backend}"), move || backend.save(&home))))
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

fn say_what_is_next(home: &Home, installed: &[Harness]) -> Result<()> {
    say!("\nInstalled. Next:");
    for harness in installed {
        let step = match harness {
            Harness::ClaudeCode => {
                "Restart Claude Code. To cut looping streams too, start it with `pawl run -- claude`."
            }
            Harness::Codex => {
                "Restart Codex, and approve pawl's hooks if it asks: until then it skips them. To cut looping streams too, start it with `pawl run -- codex`."
            }
            Harness::Pi => "Restart pi, or type /reload in it.",
            Harness::Dsh => "Restart DSH.",
        };
        say!("  - {step}");
    }
    if home::named_home()?.is_some() && installed.iter().any(|harness| matches!(harness, Harness::Pi | Harness::Dsh)) {
        say!("  - Set PAWL_HOME to {} wherever pi or DSH starts.", home.folder.display());
    }
    if home::variable("PAWL_STORE").is_some() {
        say!("  - Set PAWL_STORE wherever a harness starts.");
    }
    if matches!(Backend::load(home), Ok(None)) {
        say!("  - `pawl backend` chooses a model to write lessons and draft skills, if you want one.");
    }
    say!("  - `pawl learn --all` learns from the logs that you already have, and `pawl doctor` checks each link.");
    Ok(())
}
