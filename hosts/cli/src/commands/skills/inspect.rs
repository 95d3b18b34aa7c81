//! The commands of `pawl skills` that only look.

use std::process::ExitCode;

use anyhow::Result;
use pawl_client::library::Library;
use pawl_machine::home::Home;
use pawl_machine::words::local_time;
use pawl_protocol::console::answer::{PendingDrafts, SkillDetails, SkillItem, SkillTier};
use pawl_protocol::console::{Operation, Query, query};
use pawl_protocol::library::SkillState;
use serde_json::json;

use crate::commands::{Format, cell};
use crate::output::say;

pub fn ask<O: Operation + Into<Query>>(home: &Home, request: O) -> Result<O::Answer> {
    Library::new(home).reader()?.query(request)
}

pub fn list(home: &Home, format: Format) -> Result<()> {
    let skills = ask(home, query::SkillsList {})?.items;
    let heading = ["NAME", "STATE", "PROJECT", "USES", "DESCRIPTION"];
    format.list(&skills, heading, "There are no skills or candidates yet.", |skill| {
        let project = cell(&skill.project.as_deref().unwrap_or("(all)"));
        [cell(&skill.name), cell(&skill.state), project, cell(&skill.uses), cell(&skill.description)]
    })
}

/// An indented line for each text.
pub fn labelled(label: &str, texts: &[String]) -> String {
    texts.iter().map(|text| format!("\n  {label}: {text}")).collect()
}

fn findings(skill: &SkillDetails) -> String {
    labelled("problem", &skill.item.problems) + &labelled("warning", &skill.warnings)
}

pub fn show(home: &Home, name: &str, state: Option<SkillState>, format: Format) -> Result<()> {
    let skill = ask(home, query::SkillsShow { name: name.to_owned(), state, against: None })?;
    let (path, state) = (home.library().join(&skill.path), cell(&skill.item.state));
    let recurs = if skill.item.recurring { ", recurs across sessions" } else { "" };
    let notes = labelled("drafted from", &skill.turns) + &findings(&skill);
    format.print(&skill, || format!("{} ({state}{recurs}){notes}\n\n{}", path.display(), skill.text))
}

pub fn check(home: &Home, name: Option<String>, format: Format) -> Result<ExitCode> {
    let mut client = Library::new(home).reader()?;
    let names = match name {
        Some(name) => vec![(name, None)],
        None => {
            client.query(query::SkillsList {})?.items.into_iter().map(|skill| (skill.name, Some(skill.state))).collect()
        }
    };
    let mut has_problem = false;
    for (name, state) in names {
        let skill = client.query(query::SkillsShow { name: name.clone(), state, against: None })?;
        let SkillItem { state, problems, .. } = &skill.item;
        let is_valid = problems.is_empty();
        has_problem |= !is_valid;
        let checked = json!({ "name": name, "state": state, "valid": is_valid, "problems": problems, "warnings": skill.warnings });
        format.print(&checked, || {
            format!("{name}: {}{}", if is_valid { "valid" } else { "not valid" }, findings(&skill))
        })?;
    }
    Ok(ExitCode::from(u8::from(has_problem)))
}

pub fn diff(home: &Home, name: &str, against: Option<String>, format: Format) -> Result<()> {
    // A draft that has an enabled skill's name is what there is to compare.
    let show = |state| ask(home, query::SkillsShow { name: name.to_owned(), state, against: against.clone() });
    let SkillDetails { similar, diff, .. } = show(Some(SkillState::Candidate)).or_else(|_| show(None))?;
    format.print(&json!({ "name": name, "similar": similar, "diff": diff }), || diff)
}

pub fn health(home: &Home, format: Format) -> Result<()> {
    let health = ask(home, query::SkillsHealth {})?;
    let heading = ["NAME", "TIER", "SCORE", "USES", "WORKED", "FAILED", "IDLE DAYS", "ADVICE"];
    format.list(&health.items, heading, "No skill is enabled.", |skill| {
        [
            cell(&skill.name),
            cell(&skill.tier),
            cell(&skill.score),
            cell(&skill.uses),
            cell(&skill.successes),
            cell(&skill.failures),
            cell(&skill.idle_days),
            cell(&skill.advice),
        ]
    })?;
    for skill in health.items.iter().filter(|skill| !format.json && skill.tier == SkillTier::Problem) {
        for reason in &skill.fail_reasons {
            say!("{} failed: {reason}", skill.name);
        }
    }
    if health.enabled > health.limit {
        eprintln!(
            "{} skills are enabled. Past about {}, merge or archive some: each description costs context.",
            health.enabled, health.limit
        );
    }
    Ok(())
}

pub fn log(home: &Home, format: Format) -> Result<()> {
    let entries =
        Library::new(home).reader()?.collect(query::SkillsLog {}.about(None), (!format.json).then_some(40))?;
    format.list(&entries, ["ID", "TIME", "ACTION", "UNDOABLE", "SUMMARY"], "Nothing has changed yet.", |entry| {
        [cell(&entry.id), local_time(entry.at), cell(&entry.action), cell(&entry.undoable), entry.summary.clone()]
    })
}

pub fn pending(home: &Home, format: Format) -> Result<()> {
    let PendingDrafts { items, instructions } = ask(home, query::SkillsPending {})?;
    if !format.json {
        say!("{}", if items.is_empty() { "No work waits to be drafted." } else { &instructions });
    }
    for window in items {
        let mut shown = json!(window);
        shown["instructions"] = json!(instructions);
        format.print(&shown, || format!("\nWindow {}\n{}", window.id, window.prompt))?;
    }
    Ok(())
}
