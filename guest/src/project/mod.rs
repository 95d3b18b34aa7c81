//! The record that heads a project's part of the store.

pub mod block;
pub mod derived;
mod identity;
pub mod injection;
pub mod place;
mod remote;

use std::collections::BTreeMap;

use pawl_protocol::Project as Place;
use serde::{Deserialize, Serialize};

use self::derived::Derived;
use crate::base::error::{Error, Result};
use crate::base::{hash, redact, text};
use crate::store::tables::{GLOBAL_SCOPE, PROJECT_SCOPE, Table};
use crate::store::{Tx, Unknown, last_part};

const HEAD: &str = Table::Project.prefix();
const KNOWN: &str = Table::KnownProjects.prefix();

/// Holds what the user chose to recall in every project.
pub const GLOBAL: &str = "global";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Project {
    pub id: String,
    pub name: String,
    /// Whether the user chose the name, which then also names the project.
    pub renamed: bool,
    /// What it is known by, such as `remote:host/team/shop`.
    pub origin: String,
    /// Set on a name or a merged project, which then stands for the other.
    pub alias_of: Option<String>,
    /// Signs what pawl injects, so that it can be told from text that only looks like it.
    pub stamp: String,
    /// Running totals by name, so that no call has to scan the project.
    pub counts: BTreeMap<String, i64>,
    pub last_capture: Option<u64>,
    /// While a repair makes the index anew: the last id that it covers.
    pub rebuilt_to: Option<String>,
    pub derived: Derived,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Project {
    pub fn global(tx: &mut Tx) -> Result<Self> {
        Ok(Self::load(tx, GLOBAL)?.unwrap_or_else(|| Self::new(GLOBAL.to_owned(), ":(global)", tx.now)))
    }

    fn of_new_origin(origin: &str, now: u64) -> Self {
        Self::new(hash::id(&[origin]), origin, now)
    }

    pub fn new(id: String, origin: &str, now: u64) -> Self {
        let origin = text::clip(&redact::redact(origin), 1000);
        let name = origin
            .strip_prefix(place::PATH)
            .map(text::base_name)
            .or(origin.split_once(':').map(|(_, name)| name))
            .unwrap_or_default()
            .to_owned();
        let stamp = hash::key(&[&id, &now.to_string()]);
        Self { stamp, id, name, origin, derived: Derived::of_empty(), ..Self::default() }
    }

    /// Follows aliases, which a merge of a merged project can chain.
    pub fn load(tx: &mut Tx, id: &str) -> Result<Option<Self>> {
        let mut id = id.to_owned();
        for _ in 0..16 {
            match tx.get::<Self>(&key(&id, HEAD))? {
                Some(Self { alias_of: Some(target), .. }) => id = target,
                found => return Ok(found),
            }
        }
        Err(Error::new("damaged", format!("the aliases of project {id} do not end")))
    }

    pub fn known(tx: &mut Tx) -> Result<Vec<Self>> {
        Ok(Self::listed(tx)?.into_iter().filter(|project| project.alias_of.is_none()).collect())
    }

    pub fn aliases(tx: &mut Tx) -> Result<Vec<Self>> {
        Ok(Self::listed(tx)?.into_iter().filter(|project| project.alias_of.is_some()).collect())
    }

    /// Its id, and those that were merged into it.
    pub fn all_ids(&self, tx: &mut Tx) -> Result<Vec<String>> {
        let (mut ids, mut aliases) = (vec![self.id.clone()], Self::aliases(tx)?);
        while let Some(at) = aliases.iter().position(|alias| ids.iter().any(|id| Some(id) == alias.alias_of.as_ref())) {
            ids.push(aliases.swap_remove(at).id);
        }
        Ok(ids)
    }

    fn listed(tx: &mut Tx) -> Result<Vec<Self>> {
        let ids = tx.scan_keys(KNOWN, None, usize::MAX)?;
        tx.get_many(&ids.iter().map(|id| key(last_part(id), HEAD)).collect::<Vec<_>>())
    }

    /// The project of a place or, without one, every known project.
    pub fn chosen(tx: &mut Tx, place: Option<&Place>) -> Result<Vec<Self>> {
        match place {
            Some(place) => Ok(vec![Self::resolve(tx, place)?]),
            None => Self::known(tx),
        }
    }

    pub fn save(&self, tx: &mut Tx) {
        tx.put(self.key(HEAD), self);
        tx.put_bytes(format!("{KNOWN}{}", self.id), Vec::new());
    }

    pub fn is_stored(&self, tx: &mut Tx) -> Result<bool> {
        tx.has(&self.key(HEAD))
    }

    pub fn key(&self, rest: &str) -> String {
        key(&self.id, rest)
    }

    pub fn count(&self, name: &str) -> usize {
        self.counts.get(name).map_or(0, |&count| count.max(0) as usize)
    }

    /// A count that may outgrow 32 bits.
    pub fn sum(&self, name: &str) -> f64 {
        self.counts.get(name).map_or(0.0, |&sum| sum as f64)
    }

    pub fn add(&mut self, name: &str, amount: i64) {
        *self.counts.entry(name.to_owned()).or_default() += amount;
        self.derived.note_count(name, amount);
        self.counts.retain(|_, count| *count != 0);
    }
}

fn key(project: &str, rest: &str) -> String {
    if project == GLOBAL { format!("{GLOBAL_SCOPE}{rest}") } else { format!("{PROJECT_SCOPE}{project}/{rest}") }
}
