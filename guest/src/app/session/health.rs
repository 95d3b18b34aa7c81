//! When each harness was last heard from, for `pawl doctor`. There is an entry for each project, so that
//! projects write no key in common.

use std::collections::BTreeMap;

use pawl_protocol::console::answer::HarnessStatus;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::hash;
use crate::base::order::Order;
use crate::project::Project;
use crate::store::tables::Table;
use crate::store::{Tx, Unknown};

const TABLE: &str = Table::Harnesses.prefix();

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Health {
    pub name: String,
    pub version: Option<String>,
    pub last_seen: Option<u64>,
    pub last_capture: Option<u64>,
    pub last_cut: Option<u64>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

pub fn note(tx: &mut Tx, harness: &str, project: &Project, change: impl FnOnce(&mut Health, u64)) -> Result<()> {
    let key = format!("{TABLE}{}/{}", project.id, hash::key(&[harness]));
    let mut health: Health = tx.get_many(std::slice::from_ref(&key))?.pop().unwrap_or_default();
    health.name = harness.to_owned();
    change(&mut health, tx.now);
    tx.put(key, &health);
    Ok(())
}

/// The latest news of each harness, over all projects.
pub fn summary(tx: &mut Tx) -> Result<Vec<HarnessStatus>> {
    let mut entries: Vec<Health> = tx.all(TABLE)?;
    entries.order_by_key(|entry| entry.last_seen);
    let mut harnesses: BTreeMap<String, Health> = BTreeMap::new();
    for mut entry in entries {
        if let Some(earlier) = harnesses.remove(&entry.name) {
            (entry.last_capture, entry.last_cut) =
                (entry.last_capture.max(earlier.last_capture), entry.last_cut.max(earlier.last_cut));
            entry.version = entry.version.or(earlier.version);
        }
        harnesses.insert(entry.name.clone(), entry);
    }
    let status = |Health { name, version, last_seen, last_capture, last_cut, .. }| HarnessStatus {
        name,
        version,
        last_seen,
        last_capture,
        last_cut,
    };
    Ok(harnesses.into_values().map(status).collect())
}
