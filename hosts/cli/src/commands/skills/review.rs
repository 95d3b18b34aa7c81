//! `pawl skills review`: the steps of the bundled skill, for a person at a terminal.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::change::Changer;
use super::inspect::{self, ask};
use crate::home::Patience;
use crate::output::{self, items, plain, say};

pub fn run(changer: Changer) -> Result<()> {
    ensure!(!changer.yes, "a review asks about each skill; with --yes, use the single commands instead");
    // The answer to each question is the consent.
    let changer = Changer { yes: true, ..changer };
    let home = changer.home;
    for skill in
        items(&ask(home, json!({ "op": "skills.list" }))?["items"]).iter().filter(|skill| skill["state"] == "candidate")
    {
        let name = plain(&skill["name"]);
        inspect::show(home, &name, changer.format)?;
        let request = match answer(&format!("{name}: [e]nable, [m]erge, [r]eject or [s]kip?"))? {
            Some('e') => json!({ "op": "skills.enable", "name": name }),
            Some('r') => {
                json!({ "op": "skills.reject", "name": name, "reason": output::ask("Why?")?.filter(|reason| !reason.is_empty()) })
            }
            Some('m') => {
                let merge = json!({ "op": "skills.merge", "name": name, "into": output::ask("Into which skill?")? });
                if !attempt(Changer { dry_run: true, ..changer }, merge.clone()) || answer("Merge? [y/N]")? != Some('y')
                {
                    continue;
                }
                merge
            }
            _ => continue,
        };
        attempt(changer, request);
    }
    for skill in items(&ask(home, json!({ "op": "skills.health" }))?["items"])
        .iter()
        .filter(|skill| skill["tier"] == "problem" || skill["tier"] == "idle")
    {
        let reasons: String =
            items(&skill["failReasons"]).iter().map(|reason| format!("\n  failed: {}", plain(reason))).collect();
        say!(
            "{} is {}: used {} times, last {} days ago. {}{reasons}",
            plain(&skill["name"]),
            plain(&skill["tier"]),
            skill["uses"],
            skill["idleDays"],
            plain(&skill["advice"])
        );
        if answer("[a]rchive or [k]eep?")? == Some('a') {
            attempt(changer, json!({ "op": "skills.archive", "name": skill["name"] }));
        }
    }
    for preference in items(&ask(home, json!({ "op": "preferences.list" }))?["items"])
        .iter()
        .filter(|preference| preference["active"] == false)
    {
        say!(
            "A preference for {} ({}): {}",
            preference["projectName"].as_str().unwrap_or("every project"),
            plain(&preference["source"]),
            plain(&preference["text"])
        );
        let request = match answer("[a]pprove, [f]orget or [s]kip?")? {
            Some('a') if !changer.dry_run => json!({ "op": "preferences.approve", "id": preference["id"] }),
            Some('f') if !changer.dry_run => json!({ "op": "memory.forget", "ids": [preference["id"]] }),
            _ => continue,
        };
        home.client(Patience::Command)?.command(request)?;
    }
    changer.finish()
}

/// The first letter of the answer.
fn answer(question: &str) -> Result<Option<char>> {
    Ok(output::ask(question)?.and_then(|answer| answer.to_lowercase().chars().next()))
}

/// One change that is refused does not end the review.
fn attempt(changer: Changer, request: Value) -> bool {
    changer.change(request).inspect_err(|error| eprintln!("pawl: {error:#}")).is_ok()
}
