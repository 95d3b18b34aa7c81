//! Finds the fix for an error, and keeps count of whether fixes work when they are tried.

use pawl_protocol::Item;

use super::index;
use super::recall::Ranked;
use crate::base::error::Result;
use crate::base::hash;
use crate::base::order::Order;
use crate::memory::lessons::lesson;
use crate::memory::notes::Notes;
use crate::memory::notes::pitfalls::Pitfalls;
use crate::memory::records;
use crate::memory::records::turn_log::Help;
use crate::project::Project;
use crate::store::Tx;
use crate::trace::call::Call;
use crate::trace::failure::Cause;
use crate::trace::fix::Obstacle;

/// Records that are read for one key.
const READ: usize = 8;
const TRIALS_KEPT: usize = 8;

/// Tells a hint from the other fixes of its experience.
pub fn mark(text: &str) -> String {
    hash::id(&[text])
}

struct Found {
    item: Item,
    fix: Option<String>,
    is_pinned: bool,
    /// Whether the text is the user's, who has edited a record with this fix.
    is_typed: bool,
    /// Whether it was found for the very command that has failed now.
    is_same_call: bool,
    tasks: usize,
    worked: usize,
    failed: usize,
}

/// The fixes for an error, best first.
pub fn find(tx: &mut Tx, project: &Project, cause: &Cause) -> Result<Vec<Ranked>> {
    let terms: Vec<String> = cause.keys.iter().map(|key| index::error_term(key)).collect();
    let mut ids: Vec<String> = Vec::new();
    for postings in index::read(tx, project, &terms.iter().map(String::as_str).collect::<Vec<_>>())? {
        // The surest fixes, and among those the newest.
        let mut best: Vec<(u64, u16)> = postings.iter().rev().collect();
        best.order_by_key(|(_, rank)| std::cmp::Reverse(*rank));
        for (experience, _) in best.into_iter().take(READ) {
            crate::base::text::push_new(&mut ids, index::id(experience), usize::MAX);
        }
    }
    let failed_call = cause.blamed.as_ref().map(|blamed| blamed.words().join(" "));
    let mut all: Vec<Found> = Vec::new();
    for experience in records::load_many(tx, project, ids)? {
        let is_filed = |obstacle: &&Obstacle| obstacle.keys.iter().any(|key| cause.keys.contains(key));
        let mut obstacles = experience.obstacles.iter().filter(is_filed).map(Obstacle::judged);
        let Some(obstacle) = obstacles.find(|obstacle| obstacle.answers(cause)) else { continue };
        let at = all.iter().position(|found| found.fix == obstacle.fix).unwrap_or(all.len());
        if at == all.len() {
            let item = Item {
                id: experience.id.clone(),
                text: lesson::hint(&obstacle),
                reason: String::new(),
                sources: Vec::new(),
            };
            let (fix, is_pinned, is_same_call) = (obstacle.fix, false, false);
            all.push(Found { item, fix, is_pinned, is_typed: false, is_same_call, tasks: 0, worked: 0, failed: 0 });
        }
        let found = &mut all[at];
        if experience.note.is_some() && !found.is_typed {
            (found.item.id, found.item.text) = (experience.id.clone(), lesson::text(&experience, None, false));
            found.is_typed = true;
        }
        found.is_pinned |= experience.pinned || found.is_typed;
        found.is_same_call |= failed_call.as_ref() == Some(&obstacle.call);
        found.tasks += experience.sources.len().max(1);
        found.worked += obstacle.trials.iter().filter(|&&worked| worked).count();
        found.failed += obstacle.trials.iter().filter(|&&worked| !worked).count();
        found.item.sources.extend(experience.sources);
    }
    all.retain(|found| found.is_pinned || found.failed < 2 || found.failed <= found.worked);
    // Of equal fixes, the shortest holds least of the task that it came from.
    all.order_by_key(|found| found.fix.as_ref().map(String::len));
    all.order_by_key(|found| {
        std::cmp::Reverse((
            found.is_typed,
            found.is_pinned,
            found.failed <= found.worked,
            found.is_same_call,
            found.tasks,
        ))
    });
    let with_reason = |Found { item, tasks, is_typed, .. }| {
        let reason = match tasks {
            _ if is_typed => "the user's note on a task that met this error".to_owned(),
            1 => "an earlier task got past this error".to_owned(),
            _ => format!("{tasks} earlier tasks got past this error"),
        };
        Ranked { item: Item { reason, ..item }, is_typed }
    };
    Ok(users_advice(tx, project, cause)?.into_iter().chain(all.into_iter().map(with_reason)).collect())
}

/// What the user has written of the pitfall that this error is.
fn users_advice(tx: &mut Tx, project: &Project, cause: &Cause) -> Result<Option<Ranked>> {
    let Some(key) = cause.keys.first() else { return Ok(None) };
    for holder in [project.clone(), Project::global(tx)?] {
        if let Some(pitfall) = Pitfalls::load(tx, &holder)?.with_key(key)
            && let Some(text) = pitfall.advice_as_hint().filter(|_| pitfall.holds_in(&project.id, None))
        {
            let reason = "the user's advice on this error".to_owned();
            let item = Item { id: pitfall.id(&holder.id), text, reason, sources: Vec::new() };
            return Ok(Some(Ranked { item, is_typed: true }));
        }
    }
    Ok(None)
}

/// Notes how the hints that a turn was given fared. One that was not tried stays as it was.
pub fn judge(tx: &mut Tx, project: &mut Project, help: &Help, calls: &[Call]) -> Result<()> {
    for given in help.given.iter().filter(|given| given.hint) {
        records::update(tx, project, &given.id, |experience| {
            for obstacle in &mut experience.obstacles {
                let judged = obstacle.judged();
                if given.mark == Some(mark(&lesson::hint(&judged))) {
                    obstacle.trials.extend(judged.trial(calls));
                    crate::base::text::keep_last(&mut obstacle.trials, TRIALS_KEPT);
                }
            }
        })?;
    }
    Ok(())
}
