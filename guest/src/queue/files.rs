//! Changes to the library, committed as intents. The host applies them in order and confirms each, so
//! after a kill at any point the next worker finishes what was begun.

use pawl_protocol::jobs::{FileOp, JobResult, Worker};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::spending::Spending;
use crate::base::error::Result;
use crate::store::tables::Table;
use crate::store::{Tx, Unknown};

pub const TABLE: &str = Table::FileJobs.prefix();
pub const ID_PREFIX: &str = "files-";
const UPKEEP: &str = "upkeep";
const LEASE_MS: u64 = 10_000;
const ATTEMPTS: u32 = 3;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Intent {
    id: String,
    /// The ledger entry that it belongs to.
    change: u64,
    /// As JSON, since a later release may know more kinds of operation.
    ops: Vec<Value>,
    attempts: u32,
    leased_until: u64,
    leased_under_lock: bool,
    #[serde(flatten)]
    unknown: Unknown,
}

fn key(id: &str) -> String {
    format!("{TABLE}{id}")
}

fn as_json(ops: &[FileOp]) -> Vec<Value> {
    ops.iter().map(|op| json!(op)).collect()
}

/// A move begins a new intent: applying again a write that came before it would bring the old folder back.
pub fn add(tx: &mut Tx, change: u64, ops: &[FileOp]) {
    for (part, ops) in ops.chunk_by(|_, next| !matches!(next, FileOp::Move { .. })).enumerate() {
        let id = format!("{ID_PREFIX}{change:010}-{part:05}");
        tx.put(key(&id), &Intent { id, change, ops: as_json(ops), ..Intent::default() });
    }
}

/// Operations that belong to no entry of the ledger. They follow those of the last change.
pub fn add_upkeep(tx: &mut Tx, change: u64, ops: Vec<FileOp>) -> Result<()> {
    let id = format!("{ID_PREFIX}{change:010}-{UPKEEP}");
    let (mut waiting, new) = (tx.get_or_default::<Intent>(&key(&id))?.ops, as_json(&ops));
    waiting.retain(|op| !new.contains(op));
    tx.put(key(&id), &Intent { id, change, ops: [waiting, new].concat(), ..Intent::default() });
    Ok(())
}

pub fn waiting(tx: &mut Tx) -> Result<usize> {
    Ok(tx.scan_keys(TABLE, None, usize::MAX)?.len())
}

/// Leases the next intent, and gives its id and operations.
pub fn next(tx: &mut Tx, worker: &Worker) -> Result<Option<(String, Vec<FileOp>)>> {
    let Some(first) = tx.scan_keys(TABLE, None, 1)?.pop() else { return Ok(None) };
    let intent: Intent = tx.get_or_default(&first)?;
    if intent.leased_until > tx.now && !(intent.leased_under_lock && worker.locked) {
        return Ok(None);
    }
    // The work waits for a host that can do all of it.
    let Ok(ops) = intent.ops.iter().map(FileOp::deserialize).collect() else { return Ok(None) };
    let intent = Intent { leased_until: tx.now + LEASE_MS, leased_under_lock: worker.locked, ..intent };
    tx.put(first, &intent);
    Ok(Some((intent.id, ops)))
}

/// Gives the number of the ledger entry whose change is given up, if this failure was its last.
pub fn complete(tx: &mut Tx, result: &JobResult) -> Result<Option<u64>> {
    let Some(intent) = tx.get::<Intent>(&key(&result.id))?.filter(|intent| intent.leased_until > 0) else {
        return Ok(None);
    };
    let Some(error) = &result.error else {
        tx.delete(key(&intent.id));
        return Ok(None);
    };
    let mut spending = Spending::load(tx)?;
    spending.note_error(tx.now, error);
    spending.save(tx);
    if intent.attempts + 1 < ATTEMPTS {
        tx.put(key(&intent.id), &Intent { attempts: intent.attempts + 1, leased_until: 0, ..intent });
        return Ok(None);
    }
    // The change is given up, so that it does not block later ones. The next sync reads what is really there.
    tx.truncate(&key(&format!("{ID_PREFIX}{:010}-", intent.change)), 0)?;
    Ok(Some(intent.change).filter(|_| !intent.id.ends_with(UPKEEP)))
}
