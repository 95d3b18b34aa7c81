//! Which fixes and procedures a project's sessions have met, and which of them a model has been asked about.
//! Each is known only by a hash.

use super::collect::Window;
use crate::base::error::Result;
use crate::base::{hash, text};
use crate::store::Tx;
use crate::store::tables::Table;

const KEPT: usize = 1000;

/// Pairs of a thing and a session.
type Sightings = Vec<(u32, u32)>;

pub fn short(text: &str) -> u32 {
    hash::of(&[text]) as u32
}

/// It is filed as another thing, which earlier releases never ask about.
fn drafted(thing: u32) -> (u32, u32) {
    (!thing, 0)
}

fn key(project: &str) -> String {
    format!("{}{project}", Table::Recurring.prefix())
}

fn add(tx: &mut Tx, project: &str, new: impl Iterator<Item = (u32, u32)>) -> Result<Sightings> {
    let mut sightings: Sightings = tx.get_or_default(&key(project))?;
    let before = sightings.len();
    new.for_each(|sighting| text::push_new(&mut sightings, sighting, usize::MAX));
    if sightings.len() > before {
        text::keep_last(&mut sightings, KEPT);
        tx.put(key(project), &sightings);
    }
    Ok(sightings)
}

/// Notes that a session did these things, and says in how many sessions the commonest of them was done.
pub fn count_sessions(tx: &mut Tx, project: &str, session: &str, things: &[u32]) -> Result<usize> {
    let sightings = add(tx, project, things.iter().map(|&thing| (thing, short(session))))?;
    Ok(things.iter().map(|thing| sightings.iter().filter(|(seen, _)| seen == thing).count()).max().unwrap_or(1))
}

/// Notes that a model has seen a window's turns and, if that settles them, its fixes and procedures.
pub fn note_drafted(tx: &mut Tx, window: &Window, is_settled: bool) -> Result<()> {
    let turns = window.pieces.iter().map(|piece| short(&piece.turn));
    let things = window.pieces.iter().flat_map(|piece| piece.things.iter().copied()).filter(|_| is_settled);
    add(tx, &window.ticket.project, turns.chain(things).map(drafted)).map(drop)
}

/// Those of some things that a model has been asked about.
pub fn drafted_among(tx: &mut Tx, project: &str, things: impl Iterator<Item = u32>) -> Result<Vec<u32>> {
    let sightings: Sightings = tx.get_or_default(&key(project))?;
    Ok(things.filter(|&thing| sightings.contains(&drafted(thing))).collect())
}
