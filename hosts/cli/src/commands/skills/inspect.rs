//! The commands of `pawl skills` that only look.

use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};

use super::Format;
use crate::commands::{cells, collect};
use crate::home::Home;
use crate::library::Library;
use crate::output::{self, items, plain, say};

pub fn ask(home: &Home, request: Value) -> Result<Value> {
    Library::new(home).reader()?.query(request)
}

pub fn list(home: &Home, format: Format) -> Result<()> {
    let skills = ask(home, json!({ "op": "skills.list" }))?;
    format.list(
        items(&skills["items"]),
        "NAME|STATE|USES|DESCRIPTION",
        "There are no skills or candidates yet.",
        |skill| cells(skill, "name state uses description"),
    )
}

fn findings(skill: &Value) -> String {
    [("problems", "problem"), ("warnings", "warning")]
        .iter()
        .flat_map(|(field, label)| {
            items(&skill[field]).iter().map(move |finding| format!("\n  {label}: {}", plain(finding)))
        })
        .collect()
}

pub fn show(home: &Home, name: &str, format: Format) -> Result<()> {
    let skill = ask(home, json!({ "op": "skills.show", "name": name }))?;
    let turns: String =
        items(&skill["turns"]).iter().map(|turn| format!("\n  drafted from: {}", plain(turn))).collect();
    let recurs = if skill["recurring"] == true { ", recurs across sessions" } else { "" };
    format.print(&skill, || {
        format!(
            "{} ({}{recurs}){turns}{}\n\n{}",
            home.library().join(plain(&skill["path"])).display(),
            plain(&skill["state"]),
            findings(&skill),
            plain(&skill["text"])
        )
    })
}

pub fn check(home: &Home, name: Option<String>, format: Format) -> Result<ExitCode> {
    let mut client = Library::new(home).reader()?;
    let names = match name {
        Some(name) => vec![name],
        None => items(&client.query(json!({ "op": "skills.list" }))?["items"])
            .iter()
            .map(|skill| plain(&skill["name"]))
            .collect(),
    };
    let mut has_problem = false;
    for name in names {
        let skill = client.query(json!({ "op": "skills.show", "name": name }))?;
        let is_valid = items(&skill["problems"]).is_empty();
        has_problem |= !is_valid;
        let checked = json!({ "name": name, "state": skill["state"], "valid": is_valid, "problems": skill["problems"], "warnings": skill["warnings"] });
        format.print(&checked, || {
            format!("{name}: {}{}", if is_valid { "valid" } else { "not valid" }, findings(&skill))
        })?;
    }
    Ok(ExitCode::from(u8::from(has_problem)))
}

pub fn diff(home: &Home, name: &str, against: Option<String>, format: Format) -> Result<()> {
    let skill = ask(home, json!({ "op": "skills.show", "name": name, "against": against }))?;
    format.print(&json!({ "name": name, "similar": skill["similar"], "diff": skill["diff"] }), || plain(&skill["diff"]))
}

pub fn health(home: &Home, format: Format) -> Result<()> {
    let health = ask(home, json!({ "op": "skills.health" }))?;
    let skills = items(&health["items"]);
    format.list(skills, "NAME|TIER|SCORE|USES|WORKED|FAILED|IDLE DAYS|ADVICE", "No skill is enabled.", |skill| {
        cells(skill, "name tier score uses successes failures idleDays advice")
    })?;
    for skill in skills.iter().filter(|skill| !format.json && skill["tier"] == "problem") {
        items(&skill["failReasons"])
            .iter()
            .try_for_each(|reason| output::line(&format!("{} failed: {}", plain(&skill["name"]), plain(reason))))?;
    }
    if health["enabled"].as_u64() > health["limit"].as_u64() {
        eprintln!(
            "{} skills are enabled. Past about {}, merge or archive some: each description costs context.",
            health["enabled"], health["limit"]
        );
    }
    Ok(())
}

pub fn log(home: &Home, format: Format) -> Result<()> {
    let entries =
        collect(&mut Library::new(home).reader()?, json!({ "op": "skills.log" }), (!format.json).then_some(40))?;
    format.list(&entries, "ID|TIME|ACTION|UNDOABLE|SUMMARY", "Nothing has changed yet.", |entry| {
        [cells(entry, "id at action undoable"), vec![plain(&entry["summary"])]].concat()
    })
}

pub fn pending(home: &Home, format: Format) -> Result<()> {
    let pending = ask(home, json!({ "op": "skills.pending" }))?;
    let windows = items(&pending["items"]);
    if !format.json {
        say!(
            "{}",
            if windows.is_empty() {
                "No work waits to be drafted.".to_owned()
            } else {
                plain(&pending["instructions"])
            }
        );
    }
    for mut window in windows.iter().cloned() {
        window["instructions"] = pending["instructions"].clone();
        format.print(&window, || format!("\nWindow {}\n{}", plain(&window["id"]), plain(&window["prompt"])))?;
    }
    Ok(())
}
