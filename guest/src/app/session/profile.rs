//! The profile: the user's preferences and `USER.md` as one list without repeats, and confirmed facts.

use pawl_protocol::session::{Effect, Slot};
use pawl_protocol::settings::{MEMORY, RECALL};

use super::Session;
use super::state::State;
use crate::base::error::Result;
use crate::base::redact::excerpt;
use crate::base::text::{self, comparable};
use crate::memory::brief::{Brief, Reader};
use crate::memory::leads::held;
use crate::memory::profile::facts::{CONFIRMED, Facts};
use crate::memory::profile::preferences::Profile;
use crate::project::injection;
use crate::skills::notes;

/// Within every harness's limit for one piece of context.
const BUDGET_BYTES: usize = 6000;
const MOST_FACTS: usize = 6;

impl Session<'_, '_> {
    /// The profile and then the brief, each in its own wrapper, since only the first is the user's word.
    pub(super) fn give_profile(&mut self, instructions: &str) -> Result<()> {
        if !self.settings.on(MEMORY) {
            return Ok(());
        }
        if self.state.profile.is_none() {
            self.state.profile = Some(self.profile_lines()?);
        }
        if self.state.brief.is_none() && self.settings.records(MEMORY) && self.settings.flag(RECALL) {
            let State { harness, session, is_delegated, .. } = &self.state;
            let reader = Reader { harness, session, is_delegated: *is_delegated, instructions };
            self.state.brief = Some(Brief::write(self.tx, &self.project, &reader)?);
        }
        let lines = self.state.profile.as_ref().filter(|lines| !lines.is_empty());
        let brief = self.state.brief.as_ref();
        let blocks = [
            lines.map(|lines| self.wrap(injection::PROFILE, lines)),
            brief.and_then(|brief| brief.text(&self.project)),
        ];
        let text = blocks.into_iter().flatten().collect::<Vec<_>>().join("\n");
        if !text.is_empty() {
            let files = brief.map(|brief| brief.files.clone()).unwrap_or_default();
            self.effects.push(Effect::Inject { slot: Slot::Profile, text, files });
        }
        Ok(())
    }

    pub(super) fn give_profile_without(&mut self, gone: &[String]) -> Result<()> {
        if let Some(brief) = &mut self.state.brief {
            brief.files.retain(|path| !gone.contains(path));
        }
        self.note_seen(gone.iter().map(|path| held::mark(path)));
        self.give_profile("")
    }

    fn profile_lines(&mut self) -> Result<Vec<String>> {
        let profile = Profile::load(self.tx)?;
        // Nothing inferred enters the profile.
        let facts = Facts::load(self.tx, &self.project)?
            .facts
            .into_iter()
            .rev()
            .filter(|fact| fact.claim.source == CONFIRMED)
            .take(MOST_FACTS);
        let facts = facts.map(|fact| format!("{}: {}", fact.predicate, text::quote(&fact.claim.object, 300)));
        // The newest first, so that the budget drops the oldest.
        let texts = profile
            .applying(&self.project.id)
            .into_iter()
            .map(|preference| preference.text.clone())
            .chain(notes::profile_lines(self.tx)?)
            .chain(facts);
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
