//! A tombstone, which holds no text, keeps a later learn or import from bringing back what the user had pawl forget.

use super::experience::Experience;
use crate::base::error::Result;
use crate::base::hash;
use crate::memory::notes::session_hash;
use crate::project::Project;
use crate::store::Tx;
use crate::store::tables::Table;
use crate::turn::Turn;
use crate::turn::reading::Reading;

pub const TABLE: &str = Table::Tombstones.prefix();

fn tombstone(project: &Project, id: &str) -> String {
    project.key(&format!("{TABLE}{}", hash::key(&[id])))
}

/// `id` is a turn's or an experience's.
pub fn is_forgotten(tx: &mut Tx, project: &Project, id: &str) -> Result<bool> {
    tx.has(&tombstone(project, id))
}

pub fn forgotten_among(tx: &mut Tx, project: &Project, ids: &[&str]) -> Result<Vec<String>> {
    let found = tx.get_many_bytes(&ids.iter().map(|id| tombstone(project, id)).collect::<Vec<_>>())?;
    Ok(ids.iter().zip(found).filter(|(_, found)| found.is_some()).map(|(id, _)| (*id).to_owned()).collect())
}

/// A turn may later be filed in another project, so it is also buried for the user. There its id alone may not be
/// unique, and goes with its task or its session.
fn own_tombstone(id: &str, task_or_session: &str) -> String {
    format!("{}{}", Table::OwnTombstones.prefix(), hash::key(&[id, task_or_session]))
}

pub fn has_turn(tx: &mut Tx, project: &Project, turn: &Turn, reading: &Reading) -> Result<bool> {
    let mut keys = vec![tombstone(project, &reading.id), own_tombstone(&reading.id, &reading.task)];
    keys.extend(turn.details.session.as_deref().map(|session| own_tombstone(&reading.id, &session_hash(session))));
    // An earlier release may have buried it in a project of the folder's own.
    if turn.project.repository.is_none() && turn.details.harness.is_some() {
        keys.extend(Project::of_folder_alone(&turn.project).map(|alone| tombstone(&alone, &reading.id)));
    }
    Ok(tx.get_many_bytes(&keys)?.iter().any(Option::is_some))
}

/// Whether an experience, or any turn of it, was forgotten.
pub fn covers(tx: &mut Tx, project: &Project, experience: &Experience) -> Result<bool> {
    let sources: Vec<&str> = experience.sources.iter().map(String::as_str).collect();
    for turn in forgotten_among(tx, project, &sources)? {
        // Without a harness, turns with different tasks may share an id.
        if experience.harness.is_some()
            || experience.task.is_empty()
            || tx.has(&own_tombstone(&turn, &experience.task))?
        {
            return Ok(true);
        }
    }
    is_forgotten(tx, project, &experience.id)
}

pub fn bury(tx: &mut Tx, project: &Project, id: &str) {
    tx.put_bytes(tombstone(project, id), Vec::new());
}

pub fn bury_for_user(tx: &mut Tx, turn: &str, task_or_session: &str) {
    tx.put_bytes(own_tombstone(turn, task_or_session), Vec::new());
}

/// For what was forgotten and has since been stated or learned anew.
pub fn lift(tx: &mut Tx, project: &Project, id: &str) {
    tx.delete(tombstone(project, id));
}
