//! The profile: the user's preferences and `USER.md` as one list without repeats, and confirmed facts.

use pawl_protocol::session::{Effect, Slot};
use pawl_protocol::settings::MEMORY;

use super::Session;
use crate::base::error::Result;
use crate::base::redact::excerpt;
use crate::base::text::{self, comparable};
use crate::memory::profile::facts::{CONFIRMED, Facts};
use crate::memory::profile::preferences::Profile;
use crate::project::injection;
use crate::skills::notes;

/// Within every harness's limit for one piece of context.
const BUDGET_BYTES: usize = 6000;
const MOST_FACTS: usize = 6;

impl Session<'_, '_> {
    pub(super) fn give_profile(&mut self) -> Result<()> {
        if !self.settings.on(MEMORY) {
            return Ok(());
        }
        if self.state.profile.is_none() {
            self.state.profile = Some(self.profile_lines()?);
        }
        if let Some(lines) = self.state.profile.as_ref().filter(|lines| !lines.is_empty()) {
            self.effects.push(Effect::Inject { slot: Slot::Profile, text: self.wrap(injection::PROFILE, lines) });
        }
        Ok(())
    }

    fn profile_lines(&mut self) -> Result<Vec<String>> {
        let preferences = Profile::load(self.tx)?.preferences;
        let applying = preferences.into_iter().filter(|preference| {
            preference.active && preference.project.as_ref().is_none_or(|id| *id == self.project.id)
        });
        // Nothing inferred enters the profile.
        let facts = Facts::load(self.tx, &self.project)?
            .facts
            .into_iter()
            .rev()
            .filter(|fact| fact.claim.source == CONFIRMED)
            .take(MOST_FACTS);
        let facts = facts.map(|fact| format!("{}: {}", fact.predicate, text::quote(&fact.claim.object, 300)));
        // The newest first, so that the budget drops the oldest.
        let texts = applying.rev().map(|preference| preference.text).chain(notes::profile_lines(self.tx)?).chain(facts);
        let (mut lines, mut known, mut room) = (Vec::new(), Vec::new(), BUDGET_BYTES);
        for text in texts {
            let line = injection::line(&excerpt(&text, 1000));
            if let Some(left) = room.checked_sub(line.len() + 1).filter(|_| !known.contains(&comparable(&text))) {
                room = left;
                known.push(comparable(&text));
                lines.push(line);
            }
        }
        Ok(lines)
    }
}
