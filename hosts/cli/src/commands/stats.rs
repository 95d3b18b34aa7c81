//! `pawl stats` and `pawl why`.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Format, Scope, reader};
use crate::output::{items, local_time, plain};

#[derive(clap::Args)]
pub struct Args {
    /// How far back turns and spending go
    #[arg(long, value_name = "N", default_value = "30")]
    days: u64,
    #[command(flatten)]
    scope: Scope,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Args)]
pub struct Why {
    #[command(flatten)]
    scope: Scope,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args) -> Result<()> {
    let (mut client, project) = (reader()?, args.scope.project()?);
    let mut stats = client.query(json!({ "op": "stats", "project": project, "days": args.days }))?;
    stats["jobs"] = client.query(json!({ "op": "status", "project": project }))?["jobs"].take();
    args.format.print(&stats, || describe(&stats, args.days))
}

fn describe(stats: &Value, days: u64) -> String {
    let sum = |table: &str, field: &str| items(&stats[table]).iter().filter_map(|day| day[field].as_u64()).sum::<u64>();
    let (verdicts, jobs) = (&stats["verdicts"], &stats["jobs"]);
    let mut lines = vec![
        format!(
            "Experiences  {}: {} with a fix or lesson, {} of those from a model; average score {}",
            stats["total"], stats["withLessons"], stats["modelLessons"], stats["avgScore"]
        ),
        format!(
            "             {} young, {} old, {} merged; {} collected so far",
            stats["youngGenCount"], stats["oldGenCount"], stats["mergedCount"], stats["collected"]
        ),
        format!(
            "Turns        {} in {days} days: {} passed, {} failed, {} unknown",
            stats["turns"], verdicts["pass"], verdicts["fail"], verdicts["unknown"]
        ),
        format!(
            "Help         {} turns given experience, {} hints after errors, {} cuts and denials",
            sum("days", "recalls"),
            sum("days", "hints"),
            sum("days", "cuts")
        ),
        format!(
            "Model calls  {} ({} failed), {} characters in and {} out; today {} of {}",
            sum("spending", "calls"),
            sum("spending", "failed"),
            sum("spending", "inputChars"),
            sum("spending", "outputChars"),
            jobs["today"],
            jobs["cap"]
        ),
        format!(
            "Jobs         {} lessons and {} drafts waiting, {} dropped for space, {} fell back to rules",
            jobs["waiting"], jobs["windows"], jobs["dropped"], jobs["fallbacks"]
        ),
    ];
    if jobs["lastError"].is_object() {
        lines.push(format!(
            "Last error   {}: {}",
            local_time(&jobs["lastError"]["at"]),
            plain(&jobs["lastError"]["message"])
        ));
    }
    let holdout = &stats["holdout"];
    lines.push(match (holdout["enough"] == true, holdout["share"] == 0.0) {
        (true, _) => format!(
            "Benefit      {} turns given experience against {} withheld, with intervals that hold together at 95%",
            holdout["given"], holdout["withheld"]
        ),
        (false, true) => "Benefit      not enough data: `pawl config set holdout 0.2` starts measuring it".to_owned(),
        (false, false) => format!(
            "Benefit      not enough data: {} turns given and {} withheld, of {} each",
            holdout["given"], holdout["withheld"], holdout["needed"]
        ),
    });
    lines.extend(items(&holdout["measures"]).iter().map(|measure| {
        let effect = if measure["effect"] == "none" { "no clear effect".to_owned() } else { plain(&measure["effect"]) };
        format!(
            "  {:<11} {} against {}, a difference of {} to {}: {effect}",
            plain(&measure["name"]),
            measure["given"],
            measure["withheld"],
            measure["low"],
            measure["high"]
        )
    }));
    lines.join("\n")
}

pub fn why(args: Why) -> Result<()> {
    let status = reader()?.query(json!({ "op": "session.status", "project": args.scope.project_or_here()? }))?;
    let given = items(&status["given"]).iter().map(|item| {
        format!(
            "\n[{}] {}\n  why: {}",
            plain(&item["id"]),
            item["text"].as_str().unwrap_or("(since forgotten)"),
            plain(&item["reason"])
        )
    });
    let given: String = given.collect();
    args.format.print(&status, || match status["turn"].as_str() {
        None => format!("No turn has run with pawl in {}.", plain(&status["project"]["name"])),
        Some(turn) if status["withheld"] == true => format!("Turn {turn} was given nothing: it fell into the holdout."),
        Some(turn) if given.is_empty() => {
            format!("Turn {turn} was given nothing: no new experience was relevant enough.")
        }
        Some(turn) => format!("Turn {turn} was given:{given}"),
    })
}
