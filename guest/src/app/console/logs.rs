//! How far a host has read each log. The marks are kept with what was learned, so a new store has none.

use pawl_protocol::Values;
use pawl_protocol::console::answer::{LogMarks, Progress};
use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::base::hash;
use crate::settings::Layers;
use crate::store::tables::Table;
use crate::store::{Tx, decode, last_part};

const TABLE: &str = Table::LogMarks.prefix();
const LONGEST_NAME: usize = 64;

/// A hash of the settings that decide what is kept of a turn.
fn basis(tx: &mut Tx) -> Result<String> {
    let layers = Layers::load(tx)?;
    let scopes = layers.projects.iter().map(|(project, values)| (project.as_str(), values));
    let mut deciding = Vec::new();
    for (scope, values) in scopes.chain([("", &layers.user)]) {
        let decides = |name: &str| name == "enabled" || name.starts_with("memory.");
        let values = values.iter().filter(|(name, _)| decides(name));
        deciding.extend(values.map(|(name, value)| format!("{scope} {name} {value}")));
    }
    Ok(hash::key(&[&deciding.join("\n")]))
}

pub fn marks(tx: &mut Tx) -> Result<LogMarks> {
    let entries = tx.scan_bytes(TABLE, None, usize::MAX)?;
    let marks = entries.iter().filter_map(|(key, mark)| Some((last_part(key).to_owned(), decode::<Value>(mark)?)));
    Ok(LogMarks { marks: marks.collect(), basis: basis(tx)? })
}

pub fn mark(tx: &mut Tx, marks: &Values) -> Result<Progress> {
    for (name, mark) in marks {
        if !(1..=LONGEST_NAME).contains(&name.len()) || !name.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Err(Error::invalid(format!("a log's name must be from 1 to {LONGEST_NAME} letters and digits")));
        }
        match mark {
            Value::Null => tx.delete(format!("{TABLE}{name}")),
            mark => tx.put(format!("{TABLE}{name}"), mark),
        }
    }
    Ok(Progress { more: false })
}
