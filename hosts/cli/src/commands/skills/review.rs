//! `pawl skills review`: the steps of the bundled skill, for a person at a terminal.

use anyhow::{Result, ensure};
use pawl_protocol::console::answer::{PreferenceItem, SkillHealth, SkillTier};
use pawl_protocol::console::{command, query};
use pawl_protocol::library::SkillState;

use super::change::{Change, Changer};
use super::inspect::{self, ask};
use crate::commands::{cell, writer};
use crate::output::{self, say};

pub fn run(changer: Changer) -> Result<()> {
    ensure!(!changer.yes, "a review asks about each skill; with --yes, use the single commands instead");
    // The answer to each question is the consent.
    let changer = Changer { yes: true, ..changer };
    for skill in ask(changer.home, query::SkillsList {})?.items {
        if skill.state == SkillState::Candidate {
            review_candidate(changer, skill.name)?;
        }
    }
    for skill in ask(changer.home, query::SkillsHealth {})?.items {
        if matches!(skill.tier, SkillTier::Problem | SkillTier::Idle) {
            review_unhealthy(changer, skill)?;
        }
    }
    for preference in ask(changer.home, query::PreferencesList {})?.items {
        if !preference.active {
            review_preference(changer, preference)?;
        }
    }
    changer.finish()
}

fn review_candidate(changer: Changer, name: String) -> Result<()> {
    inspect::show(changer.home, &name, Some(SkillState::Candidate), changer.format)?;
    match answer(&format!("{name}: [e]nable, enable [g]lobally, [m]erge, [r]eject or [s]kip?"))? {
        Some(choice @ ('e' | 'g')) => {
            attempt(changer, command::SkillsEnable { name, global: choice == 'g' });
        }
        Some('r') => {
            let reason = output::ask("Why?")?.filter(|reason| !reason.is_empty());
            attempt(changer, command::SkillsReject { name, reason });
        }
        Some('m') => {
            let merge = command::SkillsMerge {
                name,
                into: output::ask("Into which skill?")?.unwrap_or_default(),
                ..Default::default()
            };
            if attempt(Changer { dry_run: true, ..changer }, merge.clone()) && answer("Merge? [y/N]")? == Some('y') {
                attempt(changer, merge);
            }
        }
        _ => {}
    }
    Ok(())
}

fn review_unhealthy(changer: Changer, skill: SkillHealth) -> Result<()> {
    let SkillHealth { name, tier, uses, idle_days, advice, fail_reasons, .. } = skill;
    let reasons = inspect::labelled("failed", &fail_reasons);
    say!("{name} is {}: used {uses} times, last {idle_days} days ago. {advice}{reasons}", cell(&tier));
    if answer("[a]rchive or [k]eep?")? == Some('a') {
        attempt(changer, command::SkillsArchive { name });
    }
    Ok(())
}

fn review_preference(changer: Changer, preference: PreferenceItem) -> Result<()> {
    let PreferenceItem { id, text, project_name, source, .. } = preference;
    say!("A preference for {} ({source}): {text}", project_name.as_deref().unwrap_or("every project"));
    match answer("[a]pprove, [f]orget or [s]kip?")? {
        Some('a') if !changer.dry_run => writer()?.command(command::PreferencesApprove { id }).map(drop),
        Some('f') if !changer.dry_run => {
            writer()?.command(command::MemoryForget { ids: vec![id], ..Default::default() }).map(drop)
        }
        _ => Ok(()),
    }
}

/// The first letter of the answer.
fn answer(question: &str) -> Result<Option<char>> {
    Ok(output::ask(question)?.and_then(|answer| answer.to_lowercase().chars().next()))
}

/// One change that is refused does not end the review.
fn attempt(changer: Changer, request: impl Change) -> bool {
    changer.change(request).inspect_err(|error| eprintln!("pawl: {error:#}")).is_ok()
}
