//! A tombstone, which holds no text, keeps a later learn or import from bringing back what the user had pawl forget.

use super::experience::Experience;
use crate::base::error::Result;
use crate::base::hash;
use crate::project::Project;
use crate::store::Tx;
use crate::store::tables::Table;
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

/// A project's id changes when it gets a remote, so a turn is also buried for the user, where its id alone may not be unique.
fn own_tombstone(id: &str, task: &str) -> String {
    format!("{}{}", Table::OwnTombstones.prefix(), hash::key(&[id, task]))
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

pub fn bury_for_user(tx: &mut Tx, turn: &str, task: &str) {
    tx.put_bytes(own_tombstone(turn, task), Vec::new());
}

/// For what was forgotten and has since been stated or learned anew.
pub fn lift(tx: &mut Tx, project: &Project, id: &str) {
    tx.delete(tombstone(project, id));
}
