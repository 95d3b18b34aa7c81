//! What each pitfall has cost, and whether warning of it has helped.

use pawl_protocol::console::answer::{PitfallState, ReportedPitfall};

use super::{Past, count_sessions};
use crate::base::error::Result;
use crate::base::hash;
use crate::memory::brief;
use crate::memory::notes::Noted;
use crate::memory::notes::pitfalls::Pitfall;
use crate::memory::records;
use crate::project::Project;
use crate::store::Tx;

/// Fewer sessions without it may be chance.
const SESSIONS_TO_TELL: usize = 3;
const EXAMPLES_READ: usize = 5;

/// The turns of the sessions that began at a time or later.
fn since(all: &[Past], at: u64) -> Vec<&Past> {
    let earlier = hash::set(all.iter().filter(|turn| turn.logged.at < at).map(|turn| &turn.session));
    all.iter().filter(|turn| earlier.binary_search(&&turn.session).is_err()).collect()
}

fn state(pitfall: &Pitfall, sessions_since: usize, met_since: usize) -> PitfallState {
    match pitfall.warned_at {
        _ if pitfall.is_gone() => PitfallState::Gone,
        None => PitfallState::Unwarned,
        Some(_) if met_since > 0 => PitfallState::Continues,
        Some(_) if sessions_since >= SESSIONS_TO_TELL => PitfallState::Stopped,
        Some(_) => PitfallState::Warned,
    }
}

/// A project's report quotes its own errors, and not those that the machine gave elsewhere.
fn example(tx: &mut Tx, project: &Project, pitfall: &Pitfall, met: &[&Past]) -> Result<Pitfall> {
    if pitfall.has_example_in(&project.id) {
        return Ok(pitfall.clone());
    }
    let ids = met.iter().rev().filter_map(|turn| turn.logged.experience.as_ref()).take(EXAMPLES_READ);
    let experiences = records::load_many(tx, project, ids)?;
    let own = Noted::of_records(project, &experiences);
    let mut examples: Vec<Pitfall> = own.iter().map(|turn| pitfall.clone().with_example_from(turn)).collect();
    examples.retain(|example| example.has_example_in(&project.id));
    let has_fix = |example: &Pitfall| example.parts(&project.id).is_some_and(|(.., fix)| fix.is_some());
    Ok(examples.into_iter().max_by_key(has_fix).unwrap_or_else(|| pitfall.clone()))
}

/// `turns` are those of `all` that lie in the period.
pub fn rows(
    tx: &mut Tx,
    project: &Project,
    stored: &[Noted],
    all: &[Past],
    turns: &[&Past],
) -> Result<Vec<ReportedPitfall>> {
    let mut rows = Vec::new();
    for (id, pitfall) in brief::recurring(tx, project, stored, None)? {
        let calls = |turn: &Past| turn.logged.errors.get(&pitfall.key).map_or(0, |&calls| calls as usize);
        let met: Vec<&Past> = turns.iter().copied().filter(|turn| calls(turn) > 0).collect();
        let Some(last) = met.last() else { continue };
        let Some((error, call, fix)) = example(tx, project, &pitfall, &met)?.parts(&project.id) else { continue };
        let warned = pitfall.warned_at.map(|at| since(all, at)).unwrap_or_default();
        let sessions_since = count_sessions(warned.iter().copied());
        let met_since = count_sessions(warned.into_iter().filter(|turn| calls(turn) > 0));
        rows.push(ReportedPitfall {
            project: project.name.clone(),
            project_id: project.id.clone(),
            id,
            error,
            call,
            fix,
            edited: pitfall.note.is_some(),
            sessions: count_sessions(met.iter().copied()),
            calls: met.iter().map(|turn| calls(turn)).sum(),
            at: last.logged.at,
            state: state(&pitfall, sessions_since, met_since),
            warned_at: pitfall.warned_at,
            sessions_since,
            met_since,
        });
    }
    Ok(rows)
}
