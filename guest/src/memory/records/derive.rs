//! What today's rules derive from a record: its postings, look-up keys and share of the totals.

use std::collections::BTreeMap;

use pawl_protocol::Rating;

use super::experience::Experience;
use super::{BY_CONTENT, BY_GOAL, BY_TIME, BY_USE, OLD, YOUNG};
use crate::base::time::{newest_first, oldest_first};
use crate::memory::search::{index, terms};
use crate::project::derived::RULES;
use crate::trace::fix::Obstacle;

const FIRST_RULES_WITH_STEMS: u32 = 2;

impl Experience {
    pub fn postings(&self) -> BTreeMap<String, u8> {
        let words = terms::decode(&self.terms).map(|(term, weight)| (term.to_owned(), weight));
        let fixed = self.obstacles.iter().filter(|obstacle| obstacle.fix.is_some());
        let errors = fixed.flat_map(|obstacle| obstacle.keys.iter().map(|key| (index::error_term(key), obstacle.rank)));
        words.chain(errors).filter(|_| !self.absorbed).collect()
    }

    pub fn lookup_keys(&self) -> Vec<String> {
        let (id, touched) = (&self.id, oldest_first(self.touched));
        let mut keys = vec![format!("{BY_TIME}{}/{id}", newest_first(self.at))];
        keys.extend((self.origin == "turn").then(|| format!("{BY_CONTENT}{}/{id}", self.content_key())));
        keys.extend(self.goal.iter().map(|goal| format!("{BY_GOAL}{}/{id}", crate::base::hash::key(&[goal]))));
        // What the user wrote or pinned is never collected.
        if !self.pinned && self.note.is_none() {
            keys.push(format!("{}{:03}/{touched}/{id}", if self.old { OLD } else { YOUNG }, self.worth()));
            // A hard-won lesson does not expire.
            let lasts = self.has_lesson() && self.outcome.difficulty() == "high";
            keys.extend((self.old && !lasts).then(|| format!("{BY_USE}{touched}/{id}")));
        }
        keys
    }

    pub fn totals(&self) -> Vec<(String, i64)> {
        let is_scored = !self.absorbed && self.is_scored();
        let score = if is_scored { (self.outcome.score() * 10_000.0).round() as i64 } else { 0 };
        let pattern = self.pattern.as_deref().unwrap_or("none");
        let flags = [
            ("experiences", true),
            (if self.old { "old" } else { "young" }, true),
            ("scored", is_scored),
            (&format!("scored/{pattern}"), is_scored),
            ("positive", self.outcome.rating == Some(Rating::Positive)),
            ("negative", self.outcome.rating == Some(Rating::Negative)),
            ("withLessons", self.has_lesson()),
            ("modelLessons", self.reflection.is_some()),
            ("highDifficulty", self.outcome.difficulty() == "high"),
            ("merged", self.absorbed || self.group.is_some()),
            ("pinned", self.pinned),
        ];
        let sums = [("score".to_owned(), score), (format!("score/{pattern}"), score)];
        flags.into_iter().map(|(name, flag)| (name.to_owned(), i64::from(flag))).chain(sums).collect()
    }

    /// The record as it is stored: under today's rules unless a later release made it, and with its look-up keys.
    pub fn indexed(mut self) -> Self {
        if self.rules < FIRST_RULES_WITH_STEMS {
            self.terms = terms::with_task(&self.terms, self.note.as_deref().unwrap_or(&self.task));
        }
        if self.rules < RULES {
            self.obstacles.iter_mut().filter(|obstacle| obstacle.fix.is_some()).for_each(Obstacle::add_todays_keys);
        }
        self.rules = self.rules.max(RULES);
        self.indexed_under = self.lookup_keys();
        self
    }
}

#[test]
fn a_change_to_what_is_derived_raises_the_version() {
    use crate::trace::call::bash;
    use crate::trace::{files, fix};

    let task = "Parsing the invoices' totals fails; die Rechnungen prüfen; 修复登录超时";
    let calls = [
        bash("npm test", false, "Error: Cannot find module './generated/prices'"),
        bash("npm run codegen && sed -i s/a/b/ src/invoiceTotals.ts", true, ""),
        bash("npm test", true, "9 passed"),
    ];
    let files = files::of_turn(&calls, None);
    let mut derived = String::new();
    for (calls_made, confidence) in [(3, 1.0), (12, 0.7), (60, 0.4)] {
        let mut experience = Experience::written("0123456789ab".to_owned(), "turn", task, 1);
        experience.note = None;
        experience.terms = terms::document(task, &calls, "Regenerated the prices.", &files);
        experience.obstacles = fix::obstacles(&calls, task);
        (experience.outcome.calls, experience.outcome.steps) = (calls_made, calls_made);
        experience.confidence = confidence;
        derived += &format!("{:?}", (experience.postings(), experience.lookup_keys(), experience.totals()));
    }
    let fingerprint = crate::base::hash::key(&[&derived]);
    assert_eq!((RULES, fingerprint.as_str()), (3, "c9df41d2a34b197e"), "raise RULES, and put both new values here");
}
