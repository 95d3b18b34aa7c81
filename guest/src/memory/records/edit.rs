//! The user's own text in a record. It adds to the terms by which the record is found, and can be taken back whole.

use serde::{Deserialize, Serialize};

use super::experience::Experience;
use crate::base::error::{Error, Result};
use crate::memory::search::terms;
use crate::store::Unknown;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Unedited {
    terms: String,
    confidence: f64,
    touched: u64,
    #[serde(flatten)]
    unknown: Unknown,
}

impl Experience {
    /// Its terms without those of the user's note.
    pub fn own_terms(&self) -> &str {
        self.unedited.as_ref().map_or(&self.terms, |unedited| &unedited.terms)
    }

    pub fn set_own_terms(&mut self, own: String) {
        let Some(note) = &self.note else {
            (self.terms, self.unedited) = (own, None);
            return;
        };
        self.terms = terms::with_note(&own, note);
        let (confidence, touched) = (self.confidence, self.touched);
        self.unedited.get_or_insert_with(|| Unedited { confidence, touched, ..Unedited::default() }).terms = own;
    }

    /// Whether the note is all that it has.
    fn is_only_a_note(&self) -> bool {
        self.task.is_empty() && !self.is_scored() && self.agents_note().is_none()
    }

    pub fn set_note(&mut self, note: String, now: u64) {
        let own = self.own_terms().to_owned();
        self.terms = terms::of_note(&note);
        self.note = Some(note);
        if !self.is_only_a_note() {
            self.set_own_terms(own);
        }
        (self.touched, self.confidence) = (now, 1.0);
    }

    pub fn remove_note(&mut self) -> Result<()> {
        if self.is_only_a_note() {
            return Err(Error::invalid("this lesson has no other text; forget it instead"));
        }
        match (self.note.take(), self.unedited.take()) {
            (_, Some(was)) => (self.terms, self.confidence, self.touched) = (was.terms, was.confidence, was.touched),
            // An earlier release's edit did not keep the terms.
            (Some(_), None) => {
                self.terms = terms::document(&self.task, &[], self.report.as_deref().unwrap_or_default(), &self.files)
            }
            (None, None) => {}
        }
        Ok(())
    }
}
