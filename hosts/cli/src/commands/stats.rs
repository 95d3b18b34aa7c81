//! `pawl stats` and `pawl why`.

use anyhow::Result;
use pawl_machine::words::{local_day, local_time};
use pawl_protocol::console::answer::{self, Benefit, DaySpending, DayStats, Holdout, HoldoutMeasure, JobsStatus};
use pawl_protocol::console::{Operation, query};
use serde_json::json;

use super::{Format, Scope, cell, reader};

const ALL_DAYS: u64 = 1_000_000;

#[derive(clap::Args)]
pub struct Args {
    /// How far back turns and spending go. The default is all the way
    #[arg(long, value_name = "N")]
    days: Option<u64>,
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
    let stats = client.query(query::Stats { days: args.days.or(Some(ALL_DAYS)) }.about(project.clone()))?;
    let jobs = client.query(query::Status {}.about(project))?.jobs;
    let mut shown = json!(stats);
    shown["jobs"] = json!(jobs);
    args.format
        .print(&shown, || [describe(&stats, &jobs, args.days), describe_benefit(&stats.holdout)].concat().join("\n"))
}

fn describe(stats: &answer::Stats, jobs: &JobsStatus, days: Option<u64>) -> Vec<String> {
    let period = match (days, stats.first_turn.zip(stats.last_turn)) {
        (Some(days), _) => format!(" in {days} days"),
        (None, Some((first, last))) => format!(" from {} to {}", local_day(first), local_day(last)),
        (None, None) => String::new(),
    };
    let helped = |count: fn(&DayStats) -> usize| stats.days.iter().map(count).sum::<usize>();
    let spent = |amount: fn(&DaySpending) -> u64| stats.spending.iter().map(amount).sum::<u64>();
    let verdicts = &stats.verdicts;
    let mut lines = vec![
        format!(
            "Experiences  {}: {} with a fix or lesson, {} of those from a model; average score {:?}",
            stats.total, stats.with_lessons, stats.model_lessons, stats.avg_score
        ),
        format!(
            "             {} have proved useful, {} are grouped with alike ones, and {} were deleted as useless or for space",
            stats.old_gen_count, stats.merged_count, stats.collected
        ),
        format!(
            "Turns        {}{period}: {} passed, {} failed, {} unknown",
            stats.turns, verdicts.pass, verdicts.fail, verdicts.unknown
        ),
        format!(
            "Help         {} turns given experience, {} hints after errors, {} cuts and denials",
            helped(|day| day.recalls as usize),
            helped(|day| day.hints),
            helped(|day| day.cuts as usize)
        ),
        format!(
            "Model calls  {} ({} failed), {} characters in and {} out; today {} of {}",
            spent(|day| day.calls.into()),
            spent(|day| day.failed.into()),
            spent(|day| day.input_chars),
            spent(|day| day.output_chars),
            jobs.today,
            jobs.cap
        ),
        format!(
            "Jobs         {} lessons and {} drafts waiting, {} dropped for space, {} fell back to rules",
            jobs.waiting, jobs.windows, jobs.dropped, jobs.fallbacks
        ),
    ];
    if let Some(fault) = &jobs.last_error {
        lines.push(format!("Last error   {}: {}", local_time(fault.at), fault.message));
    }
    lines
}

fn describe_benefit(holdout: &Holdout) -> Vec<String> {
    let Holdout { given, withheld, needed, .. } = holdout;
    let summary = if holdout.enough {
        format!("{given} turns given experience against {withheld} withheld, with intervals that hold together at 95%")
    } else if holdout.share == 0.0 {
        "not enough data: `pawl config set holdout 0.2` starts measuring it".to_owned()
    } else {
        format!("not enough data: {given} turns given and {withheld} withheld, of {needed} each")
    };
    let mut lines = vec![format!("Benefit      {summary}")];
    for HoldoutMeasure { name, given, withheld, low, high, effect, .. } in &holdout.measures {
        let effect = match effect {
            Benefit::Better => "better",
            Benefit::Worse => "worse",
            Benefit::None => "no clear effect",
        };
        lines.push(format!(
            "  {name:<11} {given:?} against {withheld:?}, a difference of {low:?} to {high:?}: {effect}"
        ));
    }
    lines
}

pub fn why(args: Why) -> Result<()> {
    let status = reader()?.query(query::SessionStatus::default().about(args.scope.project_or_here()?))?;
    let mut given = String::new();
    for item in &status.given {
        let text = item.text.as_deref().unwrap_or("(since forgotten)");
        given += &format!("\n[{}] {text}\n  why: {}", item.id, item.reason);
    }
    for entry in &status.guards {
        given += &format!("\n[{}] The guard {}: {}", entry.id, cell(&entry.action), entry.reason);
    }
    let turn = match &status.turn {
        None => format!("No turn has run with pawl in {}.", status.project.name),
        Some(turn) if status.withheld => {
            format!("Turn {turn} was given no experience: it fell into the holdout.{given}")
        }
        Some(turn) if given.is_empty() && status.brief.is_empty() => {
            format!("Turn {turn} was given nothing: no new experience was relevant enough.")
        }
        Some(turn) if given.is_empty() => format!("For turn {turn}, no further experience was relevant enough."),
        Some(turn) => format!("Turn {turn} was given:{given}"),
    };
    args.format.print(&status, || match &status.brief[..] {
        [] => turn,
        brief => format!("At its start, the session was given:\n{}\n\n{turn}", brief.join("\n")),
    })
}
