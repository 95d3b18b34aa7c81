//! The version of what is derived from a project's records, and whether another release has written since.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Project;
use crate::base::hash;
use crate::store::Unknown;

/// Raise this with any change to stemming, weights or error signatures. The first release counts as 0.
pub const RULES: u32 = 3;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Derived {
    rules: u32,
    /// A checksum of the project's counts. Only these rules keep it up, so a write under any other leaves it wrong.
    seal: u32,
    pub rebuild: Option<Rebuild>,
    #[serde(flatten)]
    unknown: Unknown,
}

/// How far a rebuild has come.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Rebuild {
    /// The id of the last record that was brought up to date.
    pub last_record: String,
    /// The totals of the records up to that one.
    pub totals: BTreeMap<String, i64>,
    /// Once all records are done: the last look-up key that was checked.
    pub last_key: Option<String>,
    /// Once those are done too: the key of the last turn that was filed.
    pub last_turn: Option<String>,
    /// After that: the last id whose words were indexed.
    pub last_document: Option<String>,
    #[serde(flatten)]
    unknown: Unknown,
}

fn share_of_seal(name: &str, amount: i64) -> u32 {
    (hash::of(&[name]) as u32 | 1).wrapping_mul(amount as u32)
}

impl Derived {
    /// That of a project with no records.
    pub fn of_empty() -> Self {
        Self { rules: RULES, ..Self::default() }
    }

    pub(super) fn note_count(&mut self, name: &str, amount: i64) {
        if self.rules == RULES {
            self.seal = self.seal.wrapping_add(share_of_seal(name, amount));
        }
    }

    /// The rebuild that has already counted this record, and so must hear of changes to it.
    pub fn rebuild_past(&mut self, id: &str) -> Option<&mut Rebuild> {
        self.rebuild.as_mut().filter(|rebuild| rebuild.last_key.is_some() || id <= rebuild.last_record.as_str())
    }
}

impl Project {
    fn seal_of_counts(&self) -> u32 {
        self.counts.iter().fold(0, |seal, (name, count)| seal.wrapping_add(share_of_seal(name, *count)))
    }

    /// Whether all that is derived follows today's rules.
    pub fn is_up_to_date(&self) -> bool {
        self.derived.rules == RULES && self.derived.rebuild.is_none() && self.derived.seal == self.seal_of_counts()
    }

    /// A later release's work is never undone, and an interrupted repair is for a repair to finish.
    pub fn needs_rebuild(&self) -> bool {
        !self.is_up_to_date() && self.derived.rules <= RULES && self.rebuilt_to.is_none()
    }

    /// Takes out the rebuild that is under way, or begins one.
    pub fn take_rebuild(&mut self) -> Rebuild {
        let begun = self.derived.rebuild.take().filter(|_| self.derived.rules == RULES);
        if begun.is_none() {
            self.adopt_rules();
        }
        begun.unwrap_or_default()
    }

    pub fn adopt_rules(&mut self) {
        self.derived.rules = RULES;
        self.derived.seal = self.seal_of_counts();
        self.derived.rebuild = None;
    }
}
