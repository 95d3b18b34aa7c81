//! Status and statistics.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Context, holdout};
use crate::base::error::Result;
use crate::base::project::Project;
use crate::base::store::{FORMAT, Tx};
use crate::base::time::{self, DAY};
use crate::guard::journal::{self, Action};
use crate::jobs::spending::Spending;
use crate::jobs::{files, queue};
use crate::memory::outcome::{Verdict, round};
use crate::memory::preferences::Profile;
use crate::memory::{lesson, records, turn_log};
use crate::session::health;
use crate::session::state::{self, LATEST, State};
use crate::settings::schema::{DAILY_CAP, ENABLED, GUARD, HOLDOUT, MEMORY, SKILLS};
use crate::skills::{collect, library};

pub fn status(tx: &mut Tx, context: &Context) -> Result<Value> {
    let (settings, projects, mut spending) = (context.settings(tx)?, context.projects(tx)?, Spending::load(tx)?);
    Ok(json!({
        "format": FORMAT,
        "enabled": { "guard": settings.on(GUARD), "memory": settings.records(MEMORY), "skills": settings.records(SKILLS) },
        "lastCapture": projects.iter().filter_map(|project| project.last_capture).max(),
        "harnesses": health::summary(tx)?,
        "jobs": {
            "waiting": queue::waiting(tx)?.len(),
            "windows": collect::ready(tx)?.len(),
            "files": files::waiting(tx)?,
            "today": spending.today(tx.now).calls,
            "cap": settings.number(DAILY_CAP),
            "pausedUntil": (spending.paused_until > tx.now).then_some(spending.paused_until),
            "lastError": spending.last_error,
            "fallbacks": spending.fallbacks,
            "dropped": projects.iter().map(|project| project.count("jobsDropped")).sum::<usize>(),
        },
        "candidates": library::names(tx, library::State::Candidate)?.len(),
        "pendingPreferences": Profile::load(tx)?.preferences.iter().filter(|preference| !preference.active).count(),
    }))
}

#[derive(Default)]
struct Day {
    turns: u32,
    score: f64,
    recalls: u32,
    hints: usize,
    cuts: u32,
}

fn average(sum: f64, count: f64) -> f64 {
    if count == 0.0 { 0.0 } else { round(sum / count) }
}

pub fn stats(tx: &mut Tx, context: &Context, span_days: u64) -> Result<Value> {
    let (settings, projects) = (context.settings(tx)?, context.projects(tx)?);
    let from = tx.now.saturating_sub(span_days.saturating_mul(DAY));
    let mut days: BTreeMap<String, Day> = BTreeMap::new();
    let (mut in_arms, mut verdicts) = (Vec::new(), [0; 3]);
    for project in &projects {
        for turn in turn_log::since(tx, project, 0)? {
            if turn.at >= from {
                let day = days.entry(time::day(turn.at, context.utc_offset)).or_default();
                day.turns += 1;
                day.score += turn.outcome.score();
                day.recalls += u32::from(turn.help.given.iter().any(|given| !given.hint));
                day.hints += turn.help.given.iter().filter(|given| given.hint).count();
                verdicts[turn.outcome.verdict() as usize] += 1;
            }
            in_arms.extend(Some(turn).filter(|turn| turn.help.arm.is_some()));
        }
    }
    let project = context.project_id(tx)?;
    for entry in journal::entries(tx, project.as_deref())?
        .iter()
        .filter(|entry| entry.at >= from && matches!(entry.action, Action::Retried | Action::Stopped | Action::Denied))
    {
        days.entry(time::day(entry.at, context.utc_offset)).or_default().cuts += 1;
    }
    let spending = Spending::load(tx)?.days.split_off(&time::day(from, 0)).into_iter().map(|(day, spent)| {
        let mut spent = json!(spent);
        spent["day"] = day.into();
        spent
    });
    let total = |name: &str| projects.iter().map(|project| project.count(name)).sum::<usize>();
    let day = |(name, day): (&String, &Day)| json!({ "day": name, "turns": day.turns, "avgScore": average(day.score, day.turns.into()), "recalls": day.recalls, "hints": day.hints, "cuts": day.cuts });
    Ok(json!({
        "total": total("experiences"),
        "avgScore": average(projects.iter().map(|project| project.sum("score")).sum::<f64>() / 10_000.0, total("scored") as f64),
        "positiveCount": total("positive"),
        "negativeCount": total("negative"),
        "withLessons": total("withLessons"),
        "modelLessons": total("modelLessons"),
        "youngGenCount": total("young"),
        "oldGenCount": total("old"),
        "highDifficultyCount": total("highDifficulty"),
        "mergedCount": total("merged"),
        "collected": total("collected"),
        "turns": verdicts.iter().sum::<u32>(),
        "verdicts": { "pass": verdicts[Verdict::Pass as usize], "fail": verdicts[Verdict::Fail as usize], "unknown": verdicts[Verdict::Unknown as usize] },
        "days": days.iter().map(day).collect::<Vec<_>>(),
        "spending": spending.collect::<Vec<_>>(),
        "holdout": holdout::compare(&in_arms, settings.share(HOLDOUT)),
    }))
}

pub fn session(
    tx: &mut Tx,
    context: &Context,
    session: Option<(String, String)>,
    agent: Option<&str>,
) -> Result<Value> {
    let key = match session {
        Some((harness, session)) => state::key(&harness, &session, agent),
        None => context.project(tx).and_then(|project| tx.get_or_default(&format!("{LATEST}{}", project.id)))?,
    };
    let state = State::load(tx, &key)?
        .unwrap_or_else(|| State { place: context.place.clone().unwrap_or_default(), ..State::default() });
    let (project, global) = (Project::resolve(tx, &state.place)?, Project::global(tx)?);
    let is_on = !state.off && crate::settings::Settings::load(tx, Some(&project.id), None)?.flag(ENABLED);
    let is_open = state.open.is_some();
    let (turn, help) =
        state.open.map(|open| (open.id, open.help)).or(state.closed.map(|closed| (closed.id, closed.help))).unzip();
    let help = help.unwrap_or_default();
    let mut given = Vec::new();
    for item in &help.given {
        let experience = records::load(tx, &project, &item.id)?.or(records::load(tx, &global, &item.id)?);
        let text = experience.map(|experience| {
            let obstacle = experience
                .obstacles
                .iter()
                .find(|obstacle| item.hint && Some(crate::base::hash::id(&[&lesson::hint(obstacle)])) == item.mark);
            obstacle.map_or_else(|| lesson::text(&experience, None, false), lesson::hint)
        });
        given.push(json!({ "id": item.id, "text": text, "reason": item.reason, "hint": item.hint }));
    }
    Ok(json!({
        "on": is_on, "project": { "id": project.id, "name": project.name }, "turn": turn, "given": given,
        "withheld": help.is_withheld(), "cursor": state.cursor, "open": is_open,
    }))
}

pub fn jobs(tx: &mut Tx) -> Result<Value> {
    let memory = queue::waiting(tx)?.into_iter().map(|job| (job.work.purpose(), job.ticket));
    let drafts = collect::ready(tx)?.into_iter().map(|window| ("draft", window.ticket));
    let item = |(purpose, ticket): (&str, queue::Ticket)| json!({ "id": ticket.id, "purpose": purpose, "project": ticket.project, "harness": ticket.harness, "at": ticket.at, "attempts": ticket.attempts, "due": ticket.due.max(ticket.at) });
    Ok(json!({ "items": memory.chain(drafts).map(item).collect::<Vec<_>>() }))
}
