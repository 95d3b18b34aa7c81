//! The report: what keeps going wrong, how the work is checked, what the user keeps asking for, and loops.
//! It needs no model, and is worked out from the turn log each time, so that forgetting a turn changes it.

mod asks;
mod loops;
mod pitfalls;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use pawl_protocol::console::answer::{Report, ReportedCommand, ReportedFile, ReportedProject};
use pawl_protocol::console::query;

use super::Context;
use crate::base::error::Result;
use crate::base::hash;
use crate::base::order::Order;
use crate::guard::journal;
use crate::memory::notes::recent::Recent;
use crate::memory::notes::recipes::Recipes;
use crate::memory::notes::{self, Noted, Notes};
use crate::memory::records;
use crate::memory::records::turn_log::{self, Logged};
use crate::project::{GLOBAL, Project};
use crate::store::Tx;

/// Files and requests come from this many of a project's newest turns in the period, whose records must be read.
const TURNS_READ: usize = 3000;
const BATCH: usize = 200;
const MOST_FILES: usize = 5;

/// A turn, with what its record adds.
struct Past {
    logged: Logged,
    /// A hash of its session's id.
    session: String,
    edited: Vec<String>,
}

fn count_sessions<'a>(turns: impl Iterator<Item = &'a Past>) -> usize {
    turns.map(|turn| &turn.session).collect::<BTreeSet<_>>().len()
}

/// All of a project's turns, oldest first.
fn past(tx: &mut Tx, project: &Project, span: &Range<u64>) -> Result<Vec<Past>> {
    let bare = |logged: Logged| {
        let session = logged.session.clone().unwrap_or_else(|| notes::session_hash(&logged.id));
        Past { logged, session, edited: Vec::new() }
    };
    let mut turns: Vec<Past> = turn_log::since(tx, project, 0)?.into_iter().map(bare).collect();
    let mut read: Vec<&mut Past> =
        turns.iter_mut().rev().filter(|turn| span.contains(&turn.logged.at)).take(TURNS_READ).collect();
    for batch in read.chunks_mut(BATCH) {
        let ids = hash::set(batch.iter().filter_map(|turn| turn.logged.experience.clone()));
        let experiences = records::load_many(tx, project, ids)?;
        for turn in batch {
            let is_own = |id: &String| turn.logged.experience.as_ref() == Some(id);
            let Some(experience) = experiences.iter().find(|experience| is_own(&experience.id)) else { continue };
            turn.edited = experience.edited_paths().collect();
            // An earlier release logged neither the session nor the errors, and did not count their calls.
            if turn.logged.session.is_none() && experience.sources.first() == Some(&turn.logged.id) {
                turn.session = notes::session_hash(experience.session.as_deref().unwrap_or(&turn.logged.id));
            }
            if turn.logged.exchange.is_none() {
                let keys = experience.obstacles.iter().filter_map(|obstacle| obstacle.judged().keys.into_iter().next());
                turn.logged.errors = keys.map(|key| (key, 1)).collect();
            }
        }
    }
    Ok(turns)
}

pub fn commands(tx: &mut Tx, project: &Project, stored: &[Noted]) -> Result<Vec<ReportedCommand>> {
    let mut recipes = notes::read::<Recipes>(tx, project, project)?;
    recipes.fill(stored);
    let rows = recipes.best().into_iter().map(|(goal, command)| ReportedCommand {
        project: project.name.clone(),
        project_id: project.id.clone(),
        id: hash::id(&[&project.id, command]),
        goal: goal.name().to_owned(),
        command: command.to_owned(),
    });
    Ok(rows.collect())
}

fn files(project: &Project, turns: &[&Past]) -> Vec<ReportedFile> {
    let mut sessions: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for turn in turns {
        for path in &turn.edited {
            sessions.entry(path).or_default().insert(&turn.session);
        }
    }
    let rows = sessions.into_iter().filter(|(_, sessions)| sessions.len() > 1).map(|(path, sessions)| ReportedFile {
        project: project.name.clone(),
        project_id: project.id.clone(),
        path: path.to_owned(),
        sessions: sessions.len(),
    });
    let mut rows: Vec<ReportedFile> = rows.collect();
    rows.order_by_key(|row| Reverse(row.sessions));
    rows.truncate(MOST_FILES);
    rows
}

fn add_project(tx: &mut Tx, report: &mut Report, project: &Project, all: &[Past], span: &Range<u64>) -> Result<()> {
    let turns: Vec<&Past> = all.iter().filter(|turn| span.contains(&turn.logged.at)).collect();
    let Some((first, last)) = turns.first().zip(turns.last()) else { return Ok(()) };
    let unnoted = notes::unnoted(tx, project)?;
    let stored = Noted::of_records(project, &unnoted);
    let mut recent = notes::read::<Recent>(tx, project, project)?;
    recent.fill(&stored);
    let stop = recent.last_stop("").filter(|stop| span.contains(&stop.at));
    report.projects.push(ReportedProject {
        project: project.name.clone(),
        project_id: project.id.clone(),
        turns: turns.len(),
        sessions: count_sessions(turns.iter().copied()),
        first: first.logged.at,
        last: last.logged.at,
        last_title: stop.as_ref().and_then(|stop| stop.title).map(str::to_owned),
        undone: stop.as_ref().and_then(|stop| stop.undone).map(str::to_owned),
    });
    report.pitfalls.extend(pitfalls::rows(tx, project, &stored, all, &turns)?);
    report.commands.extend(commands(tx, project, &stored)?);
    report.files.extend(files(project, &turns));
    report.asks.extend(asks::rows(tx, project, &turns[turns.len().saturating_sub(TURNS_READ)..])?);
    Ok(())
}

pub fn write(tx: &mut Tx, context: &Context, request: &query::Report) -> Result<Report> {
    let span = request.since.unwrap_or(0)..request.before.unwrap_or(u64::MAX);
    let (mut report, entries) = (Report::default(), journal::entries(tx, None)?);
    for project in context.projects(tx)?.iter().filter(|project| project.id != GLOBAL) {
        let turns = past(tx, project, &span)?;
        add_project(tx, &mut report, project, &turns, &span)?;
        report.loops.extend(loops::row(project, &entries, &turns, &span));
    }
    report.projects.order_by_key(|row| Reverse(row.turns));
    report.pitfalls.order_by_key(|row| Reverse((row.calls, row.sessions, row.at)));
    report.files.order_by_key(|row| Reverse(row.sessions));
    report.asks.order_by_key(|row| Reverse(row.sessions));
    report.loops.order_by_key(|row| Reverse(row.count));
    Ok(report)
}
