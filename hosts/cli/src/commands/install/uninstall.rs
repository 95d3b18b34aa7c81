//! `pawl uninstall`: takes pawl's entries out of the harnesses, and nothing else.

use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use pawl_client::library::Library;
use pawl_harness::setup::Change;
use pawl_harness::{Harness, registry};
use pawl_machine::home::Home;

use super::plan::{self, Consent, Plan};
use super::{harness_names, purge, selected};
use crate::output::{confirm, say};

/// The skill that `library.setup` links. Unlike the user's own skills, it is of no use without pawl.
const REVIEW_SKILL: &str = "pawl-evolve";

#[derive(clap::Args)]
pub struct Args {
    /// Where to uninstall. The default is all
    #[arg(value_name = "HARNESS", value_parser = harness_names())]
    harnesses: Vec<String>,
    /// Also unlink the skills that you enabled, so that no harness loads them. Their files stay
    #[arg(long)]
    unlink_skills: bool,
    /// Also delete all of pawl's data: memory, skills, settings and backups
    #[arg(long)]
    purge: bool,
    #[command(flatten)]
    consent: Consent,
}

/// A harness whose settings cannot be read may still have pawl.
fn may_be_installed(home: &Home, harness: &'static dyn Harness) -> bool {
    !harness.uninstall(home).is_ok_and(|changes| changes.is_empty())
}

fn linked_skills(home: &Home) -> BTreeSet<String> {
    Library::new(home).links().iter().filter_map(|link| Some(link.file_name()?.to_str()?.to_owned())).collect()
}

fn listed(names: BTreeSet<String>) -> String {
    Vec::from_iter(names).join(", ")
}

/// The skill folders are shared, so the review skill goes only with the last harness.
fn unlinking(home: &Home, args: &Args, is_last: bool) -> Result<Vec<Change>> {
    let mut skills = linked_skills(home);
    let review = skills.take(REVIEW_SKILL).filter(|_| is_last);
    let may_ask = is_last && !args.consent.yes && !args.consent.dry_run && std::io::stdin().is_terminal();
    let question = format!("Unlink the skills that you enabled ({})? They work without pawl.", listed(skills.clone()));
    if !(args.purge || args.unlink_skills || (may_ask && !skills.is_empty() && confirm(&question, false)?)) {
        skills.clear();
    }
    let unlink = |name: String| {
        let home = home.clone();
        Change::new(format!("unlink the skill {name}"), move || Library::new(&home).unlink(&name))
    };
    Ok(review.into_iter().chain(skills).map(unlink).collect())
}

pub fn run(args: Args) -> Result<ExitCode> {
    let home = Home::locate()?;
    if !args.consent.dry_run {
        super::sweep(&selected(&args.harnesses));
    }
    let mut plan = Plan::new(&selected(&args.harnesses), |harness| harness.uninstall(&home));
    let leaving = plan.harnesses();
    let staying =
        registry::ALL.iter().copied().find(|&harness| !leaving.contains(&harness) && may_be_installed(&home, harness));
    if let Some(harness) = staying {
        ensure!(!args.purge, "nothing was changed: --purge would delete what {} may still use", harness.name());
        ensure!(!leaving.is_empty() || !plan.has_failed, "nothing was changed");
    }

    let mut own = unlinking(&home, &args, staying.is_none())?;
    if args.purge {
        own.extend(purge::plan(&home)?);
    }
    plan.show()?;
    plan::show("pawl", &own)?;
    for harness in &leaving {
        for warning in harness.uninstall_warnings()? {
            say!("Warning: {warning}");
        }
    }
    if !args.consent.is_given(plan.has_changes() || !own.is_empty())? {
        return Ok(ExitCode::from(u8::from(plan.has_failed || !args.consent.dry_run)));
    }

    plan.make();
    ensure!(plan.done == leaving, "pawl is still in a harness, so its skills and data were kept");
    plan::make(own)?;
    say!("\nUninstalled. Restart any harness that is running.");
    match staying {
        Some(harness) => say!("pawl is still in {}, so its data and skills remain.", harness.name()),
        None => say_what_remains(&home, args.purge)?,
    }
    Ok(ExitCode::from(u8::from(plan.has_failed)))
}

fn say_what_remains(home: &Home, is_purged: bool) -> Result<()> {
    let skills = linked_skills(home);
    if !skills.is_empty() {
        say!("These skills are still linked: {}. --unlink-skills unlinks those that you enabled.", listed(skills));
    }
    match (home.folder.exists(), is_purged) {
        (true, true) if home.program().exists() => {
            say!("{} is running, and cannot be deleted. Delete it when it has ended.", home.program().display())
        }
        (true, true) => say!("{} remains, with files that are not pawl's.", home.folder.display()),
        (true, false) => say!(
            "Memory, skills, settings, backups and a copy of the command remain in {}. `pawl uninstall --purge` deletes them.",
            home.folder.display()
        ),
        (false, _) => say!("No data remains in {}.", home.folder.display()),
    }
    if home.store_file().is_none_or(|store| store.exists() && (is_purged || !store.starts_with(&home.folder))) {
        say!("The store that PAWL_STORE names was left as it is.");
    }
    Ok(())
}
