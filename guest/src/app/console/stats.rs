//! Status and statistics.

use std::collections::BTreeMap;

use pawl_protocol::console::answer::{
    DaySpending, DayStats, GivenItem, GuardAction, JobItem, JobsStatus, List, ProjectName, SessionStatus, Stats,
    Status, Switches, TurnVerdict, VerdictCounts,
};
use pawl_protocol::console::query;
use pawl_protocol::library::SkillState;
use pawl_protocol::settings::{DAILY_CAP, ENABLED, GUARD, HOLDOUT, MEMORY, SKILLS};

use super::{holdout, pitfalls, profile};
use crate::app::Context;
use crate::app::repair;
use crate::app::session::health;
use crate::app::session::state::{self, LATEST, State};
use crate::base::error::Result;
use crate::base::number::round;
use crate::base::time::{self, DAY};
use crate::guard::{journal, pardon};
use crate::memory::brief::Brief;
use crate::memory::lessons::lesson;
use crate::memory::records::{self, turn_log};
use crate::memory::search::hints;
use crate::project::Project;
use crate::queue::spending::Spending;
use crate::queue::{self, files};
use crate::skills::{collect, library};
use crate::store::{FORMAT, Tx};
use crate::trace::fix::Obstacle;

pub fn status(tx: &mut Tx, context: &Context) -> Result<Status> {
    let (settings, projects, mut spending) = (context.settings(tx)?, context.projects(tx)?, Spending::load(tx)?);
    Ok(Status {
        format: FORMAT,
        enabled: Switches {
            guard: settings.on(GUARD),
            memory: settings.records(MEMORY),
            skills: settings.records(SKILLS),
        },
        last_capture: projects.iter().filter_map(|project| project.last_capture).max(),
        harnesses: health::summary(tx)?,
        jobs: JobsStatus {
            waiting: queue::waiting(tx)?.len(),
            windows: collect::ready(tx)?.len(),
            files: files::waiting(tx)?,
            today: spending.today(tx.now).calls,
            cap: settings.number(DAILY_CAP),
            paused_until: (spending.paused_until > tx.now).then_some(spending.paused_until),
            last_error: spending.last_error,
            fallbacks: spending.fallbacks,
            dropped: projects.iter().map(|project| project.count("jobsDropped")).sum(),
        },
        candidates: library::names(tx, SkillState::Candidate)?.len(),
        pending_preferences: profile::preferences(tx, context)?.items.iter().filter(|item| !item.active).count(),
        allowed_until: pardon::allowed_until(tx)?,
        needs_rebuild: !repair::outdated(tx, context)?.is_empty(),
    })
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

pub fn stats(tx: &mut Tx, context: &Context, span_days: u64) -> Result<Stats> {
    let (settings, projects) = (context.settings(tx)?, context.projects(tx)?);
    let from = tx.now.saturating_sub(span_days.saturating_mul(DAY));
    let mut days: BTreeMap<String, Day> = BTreeMap::new();
    let (mut in_arms, mut verdicts) = (Vec::new(), VerdictCounts::default());
    let (mut first_turn, mut last_turn): (Option<u64>, _) = (None, None);
    for project in &projects {
        for turn in turn_log::since(tx, project, 0)? {
            first_turn = Some(first_turn.map_or(turn.at, |first| first.min(turn.at)));
            last_turn = last_turn.max(Some(turn.at));
            if turn.at >= from {
                let day = days.entry(time::day(turn.at, context.utc_offset)).or_default();
                day.turns += 1;
                day.score += turn.outcome.score();
                day.recalls += u32::from(turn.help.given.iter().any(|given| !given.hint));
                day.hints += turn.help.given.iter().filter(|given| given.hint).count();
                match turn.outcome.verdict() {
                    TurnVerdict::Pass => verdicts.pass += 1,
                    TurnVerdict::Fail => verdicts.fail += 1,
                    TurnVerdict::Unknown => verdicts.unknown += 1,
                }
            }
            in_arms.extend(Some(turn).filter(|turn| turn.help.arm.is_some()));
        }
    }
    let project = context.project_id(tx)?;
    for entry in journal::entries(tx, project.as_deref())?.iter().filter(|entry| {
        entry.at >= from && matches!(entry.action, GuardAction::Retried | GuardAction::Stopped | GuardAction::Denied)
    }) {
        days.entry(time::day(entry.at, context.utc_offset)).or_default().cuts += 1;
    }
    let spending =
        Spending::load(tx)?.days.split_off(&time::day(from, 0)).into_iter().map(|(day, spent)| DaySpending {
            day,
            calls: spent.calls,
            failed: spent.failed,
            input_chars: spent.input_chars,
            output_chars: spent.output_chars,
            input_tokens: spent.input_tokens,
            output_tokens: spent.output_tokens,
        });
    let total = |name: &str| projects.iter().map(|project| project.count(name)).sum::<usize>();
    let day = |(name, day): (String, Day)| DayStats {
        day: name,
        turns: day.turns,
        avg_score: average(day.score, day.turns.into()),
        recalls: day.recalls,
        hints: day.hints,
        cuts: day.cuts,
    };
    let score_sum = projects.iter().map(|project| project.sum("score")).sum::<f64>() / 10_000.0;
    Ok(Stats {
        total: total("experiences"),
        avg_score: average(score_sum, total("scored") as f64),
        positive_count: total("positive"),
        negative_count: total("negative"),
        with_lessons: total("withLessons"),
        model_lessons: total("modelLessons"),
        young_gen_count: total("young"),
        old_gen_count: total("old"),
        high_difficulty_count: total("highDifficulty"),
        merged_count: total("merged"),
        collected: total("collected"),
        turns: verdicts.pass + verdicts.fail + verdicts.unknown,
        first_turn,
        last_turn,
        verdicts,
        days: days.into_iter().map(day).collect(),
        spending: spending.collect(),
        holdout: holdout::compare(&in_arms, settings.share(HOLDOUT)),
    })
}

pub fn session(tx: &mut Tx, context: &Context, request: &query::SessionStatus) -> Result<SessionStatus> {
    let key = match request.harness.as_ref().zip(request.session.as_ref()) {
        Some((harness, session)) => state::key(harness, session, request.agent.as_deref()),
        None => context.project(tx).and_then(|project| tx.get_or_default(&format!("{LATEST}{}", project.id)))?,
    };
    let state = State::load(tx, &key)?
        .unwrap_or_else(|| State { place: context.place.clone().unwrap_or_default(), ..State::default() });
    let (project, global) = (Project::resolve(tx, &state.place)?, Project::global(tx)?);
    let is_on = !state.off && crate::settings::Settings::load(tx, Some(&project.id), None)?.flag(ENABLED);
    let is_open = state.open.is_some();
    let guarded = match &state.open {
        Some(open) => (open.guards > 0).then(|| open.id.clone()),
        None => state.closed.as_ref().and_then(|closed| closed.guarded_as.clone()),
    };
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
                .map(Obstacle::judged)
                .find(|obstacle| item.hint && Some(hints::mark(&lesson::hint(obstacle))) == item.mark);
            obstacle.as_ref().map_or_else(|| lesson::text(&experience, None, false), lesson::hint)
        });
        let text = if text.is_none() && item.hint { pitfalls::hint(tx, [&project, &global], &item.id)? } else { text };
        given.push(GivenItem { id: item.id.clone(), text, reason: item.reason.clone(), hint: item.hint });
    }
    let brief = state.profile.into_iter().flatten().chain(state.brief.iter().flat_map(Brief::all_lines)).collect();
    // Hooks ask at the end of each turn, and the journal is long.
    let mut guards = if guarded.is_some() { journal::entries(tx, Some(&project.id))? } else { Vec::new() };
    guards.retain(|entry| entry.turn == guarded && entry.session.as_ref() == Some(&state.session));
    Ok(SessionStatus {
        brief,
        guards: guards.into_iter().rev().map(journal::Entry::view).collect(),
        on: is_on,
        project: ProjectName { id: project.id, name: project.name },
        turn,
        given,
        withheld: help.is_withheld(),
        cursor: state.cursor,
        open: is_open,
    })
}

pub fn jobs(tx: &mut Tx) -> Result<List<JobItem>> {
    let memory = queue::waiting(tx)?.into_iter().map(|job| (job.work.purpose(), job.ticket));
    let drafts = collect::ready(tx)?.into_iter().map(|window| ("draft", window.ticket));
    let item = |(purpose, ticket): (&str, queue::Ticket)| JobItem {
        id: ticket.id,
        purpose: purpose.to_owned(),
        project: ticket.project,
        harness: ticket.harness,
        at: ticket.at,
        attempts: ticket.attempts,
        due: ticket.due.max(ticket.at),
    };
    Ok(List { items: memory.chain(drafts).map(item).collect() })
}
