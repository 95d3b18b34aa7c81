//! The parts of a session's state that change with each call. They are stored in small pieces beside the rest, so
//! that what an event writes does not grow with the session.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::state::State;
use crate::base::error::Result;
use crate::base::hash;
use crate::guard::calls::{Entry, History};
use crate::store::tables::Table;
use crate::store::{Tx, decode, encode};

const CALLS_IN_PIECE: u32 = 8;

/// Values by the rest of their keys.
pub type Pieces = BTreeMap<String, Vec<u8>>;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Counts {
    /// The id of the turn that was open. An earlier release may have begun another since.
    turn: Option<String>,
    calls: u32,
    failed: u32,
    requests: u32,
    history: History,
    /// The keys of the turn's thoughts, oldest first.
    thoughts: Vec<String>,
}

fn prefix(state: &State) -> String {
    format!("{}{}/", Table::SessionPulses.prefix(), state.key)
}

/// Completes a state, and gives the pieces as they are stored.
pub fn load(tx: &mut Tx, state: &mut State) -> Result<Pieces> {
    let prefix = prefix(state);
    let entries = tx.scan_bytes(&prefix, None, usize::MAX)?;
    let stored: Pieces = entries.into_iter().map(|(key, bytes)| (key[prefix.len()..].to_owned(), bytes)).collect();
    let counts = stored.get("counts").and_then(|bytes| decode::<Counts>(bytes));
    let Some(counts) = counts.filter(|counts| counts.turn.as_ref() == state.open.as_ref().map(|open| &open.id)) else {
        return Ok(stored);
    };
    if let Some(open) = &mut state.open {
        (open.calls, open.failed, open.requests) = (counts.calls, counts.failed, counts.requests);
    }
    let calls = stored.iter().filter(|(key, _)| key.starts_with("calls/"));
    state.history = counts.history;
    state.history.entries = calls.filter_map(|(_, bytes)| decode::<Vec<Entry>>(bytes)).flatten().collect();
    state.thoughts.0 = counts.thoughts.iter().filter_map(|key| decode(stored.get(key)?)).collect();
    Ok(stored)
}

fn pieces(state: &State) -> Pieces {
    let mut pieces = Pieces::new();
    for calls in state.history.entries.chunk_by(|a, b| a.at / CALLS_IN_PIECE == b.at / CALLS_IN_PIECE) {
        pieces.insert(format!("calls/{:08}", calls[0].at / CALLS_IN_PIECE), encode(&calls));
    }
    let mut counts = Counts { history: state.history.clone(), ..Counts::default() };
    for thought in &state.thoughts.0 {
        let key = format!("thought/{}", hash::id(&[&format!("{thought:?}")]));
        pieces.insert(key.clone(), encode(thought));
        counts.thoughts.push(key);
    }
    if let Some(open) = &state.open {
        counts.turn = Some(open.id.clone());
        (counts.calls, counts.failed, counts.requests) = (open.calls, open.failed, open.requests);
    }
    pieces.insert("counts".to_owned(), encode(&counts));
    pieces
}

/// Writes the pieces that differ from those that `load` gave.
pub fn save(tx: &mut Tx, state: &State, stored: &Pieces) {
    let (prefix, pieces) = (prefix(state), pieces(state));
    for key in stored.keys().filter(|key| !pieces.contains_key(*key)) {
        tx.delete(format!("{prefix}{key}"));
    }
    for (key, bytes) in pieces.into_iter().filter(|(key, bytes)| stored.get(key) != Some(bytes)) {
        tx.put_bytes(format!("{prefix}{key}"), bytes);
    }
}
