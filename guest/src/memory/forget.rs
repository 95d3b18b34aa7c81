//! Forgetting at the user's word: the experience goes, with all that was derived from it, and a tombstone
//! without text keeps a later learn or import from bringing it back.

use super::experience::Experience;
use super::facts::Facts;
use super::learn::Reading;
use super::preferences::Profile;
use super::{records, turn_log};
use crate::base::error::Result;
use crate::base::hash;
use crate::base::project::Project;
use crate::base::store::Tx;

pub const TABLE: &str = "forgotten/";

fn tombstone(project: &Project, id: &str) -> String {
    project.key(&format!("{TABLE}{}", hash::key(&[id])))
}

/// `id` is a turn's or an experience's.
pub fn is_forgotten(tx: &mut Tx, project: &Project, id: &str) -> Result<bool> {
    tx.has(&tombstone(project, id))
}

/// A project's id changes when it gets a remote, so a turn is also buried for the user, where its id alone may not be unique.
fn own_tombstone(id: &str, task: &str) -> String {
    format!("u/{TABLE}{}", hash::key(&[id, task]))
}

pub fn is_turn_forgotten(tx: &mut Tx, project: &Project, turn: &Reading) -> Result<bool> {
    let keys = [tombstone(project, &turn.id), own_tombstone(&turn.id, &turn.task)];
    Ok(tx.get_many_bytes(&keys)?.iter().any(Option::is_some))
}

/// Whether an experience, or any turn of it, was forgotten.
pub fn covers(tx: &mut Tx, project: &Project, experience: &Experience) -> Result<bool> {
    let keys: Vec<String> =
        experience.sources.iter().chain([&experience.id]).map(|id| tombstone(project, id)).collect();
    Ok(tx.get_many_bytes(&keys)?.iter().any(Option::is_some))
}

pub fn bury(tx: &mut Tx, project: &Project, id: &str) {
    tx.put_bytes(tombstone(project, id), Vec::new());
}

/// For what was forgotten and has since been stated or learned anew.
pub fn lift(tx: &mut Tx, project: &Project, id: &str) {
    tx.delete(tombstone(project, id));
}

pub fn forget(tx: &mut Tx, project: &mut Project, ids: &[String]) -> Result<usize> {
    let (mut facts, mut turns, mut count) = (Facts::load(tx, project)?, Vec::new(), 0);
    for id in ids {
        // Loaded one at a time, since removing a group's member changes the others.
        let Some(experience) = records::load(tx, project, id)? else { continue };
        records::remove(tx, project, &experience)?;
        facts.retract(id);
        for turn in &experience.sources {
            tx.put_bytes(own_tombstone(turn, &experience.task), Vec::new());
            turn_log::remove(
                tx,
                project,
                &turn_log::key(turn, experience.harness.is_none().then_some(&experience.task)),
            )?;
        }
        experience.sources.iter().chain([id]).for_each(|id| bury(tx, project, id));
        turns.extend(experience.sources);
        count += 1;
    }
    facts.save(tx, project);
    crate::jobs::queue::cancel_joint_jobs(tx, project)?;
    erase_derived(tx, &hash::set(turns))?;
    Ok(count)
}

/// Erases what the user's own tables hold of these turns, whose ids are sorted.
pub fn erase_derived(tx: &mut Tx, turns: &[String]) -> Result<()> {
    let is_gone = |turn: &str| turns.binary_search_by(|known| known.as_str().cmp(turn)).is_ok();
    let mut profile = Profile::load(tx)?;
    let derived = profile.preferences.iter().filter(|preference| preference.turns.iter().any(|turn| is_gone(turn)));
    let derived: Vec<String> = derived.map(|preference| preference.id.clone()).collect();
    if !derived.is_empty() {
        derived.iter().for_each(|id| profile.decline(id));
        profile.save(tx);
    }
    crate::session::state::State::erase_turns(tx, &is_gone)?;
    crate::guard::journal::erase_turns(tx, &is_gone)?;
    crate::skills::collect::erase_turns(tx, &is_gone)
}
