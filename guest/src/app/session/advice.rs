//! Gives a session its recalls and hints, and charges exactly what it gives.

use pawl_protocol::session::Slot;
use pawl_protocol::settings::{HINTS, HOLDOUT, MEMORY, RECALL, RECALL_BUDGET};

use super::Session;
use crate::base::error::Result;
use crate::base::number::round;
use crate::base::{hash, text};
use crate::memory::leads::{self, held};
use crate::memory::records;
use crate::memory::records::turn_log::{Given, Help};
use crate::memory::search::{hints, recall};
use crate::project::injection;
use crate::trace::call::Call;
use crate::trace::failure::Cause;
use crate::turn::reading;

const SEEN_KEPT: usize = 500;
/// Past this, an agent that is failing everywhere gains nothing from more hints.
const MOST_GIVEN: usize = 24;
/// Each recall costs an experience this share of its confidence, which a good outcome more than repays.
const DECAY: f64 = 0.9;

impl Session<'_, '_> {
    fn takes_advice(&self) -> bool {
        let help = self.state.open.as_ref().map(|open| &open.help);
        self.settings.records(MEMORY) && !help.is_some_and(|help| help.is_withheld() || help.given.len() >= MOST_GIVEN)
    }

    pub(super) fn recall(&mut self, prompt: &str) -> Result<()> {
        if !self.settings.flag(RECALL) || !self.takes_advice() {
            return Ok(());
        }
        let state = &self.state;
        let leads =
            leads::advise(self.tx, &self.project, &self.settings, prompt, &state.held, &state.session, &state.seen)?;
        if leads.is_empty() || self.withholds() {
            return Ok(());
        }
        for lead in &leads {
            self.note_seen(lead.files.iter().map(|path| held::mark(path)).chain(lead.id.clone()));
            if let Some(id) = lead.id.clone() {
                self.charge(Given { id, reason: lead.reason.clone(), ..Given::default() })?;
            }
        }
        self.state.leads = leads;
        self.give_leads();
        Ok(())
    }

    fn give_leads(&mut self) {
        let leads = &self.state.leads;
        if !leads.is_empty() {
            let files = leads.iter().flat_map(|lead| lead.files.clone()).collect();
            let notice = leads::notice(leads, self.language());
            self.inject_recalled(Slot::Recall, leads::text(&self.project, leads), files, notice);
        }
    }

    pub(super) fn recall_without(&mut self, gone: &[String]) {
        for lead in &mut self.state.leads {
            lead.files.retain(|path| !gone.contains(path));
            if let Some(open) = self.state.open.as_mut().filter(|_| lead.is_empty()) {
                open.help.given.retain(|given| Some(&given.id) != lead.id.as_ref());
            }
        }
        self.state.leads.retain(|lead| !lead.is_empty());
        self.give_leads();
    }

    pub(super) fn hint(&mut self, call: &Call) -> Result<()> {
        if !self.settings.flag(HINTS) || !self.takes_advice() || Cause::of(call).is_none() {
            return Ok(());
        }
        // Errors are stored with paths relative to the project.
        let call = Call::read(reading::relative_to(&self.state.place, &call.step()));
        let Some(cause) = Cause::of(&call) else { return Ok(()) };
        let mut best = hints::find(self.tx, &self.project, &cause)?;
        best.truncate(1);
        best.retain(|found| !self.state.seen.contains(&hints::mark(&found.item.text)));
        let Some(mark) = best.first().map(|found| hints::mark(&found.item.text)) else { return Ok(()) };
        let selection = recall::fit(&self.project, injection::FIXES, best, self.settings.number(RECALL_BUDGET));
        if let Some(item) = selection.items.into_iter().next() {
            self.note_seen([mark.clone()]);
            self.charge(Given { id: item.id, reason: item.reason, hint: true, mark: Some(mark), ..Given::default() })?;
            let error = text::quote(&cause.line, 60);
            let notice = self
                .language()
                .pick(format!("pawl recalled a fix for {error}"), format!("pawl 回忆了 {error} 的解决办法"));
            self.inject_recalled(Slot::Hint, selection.text, Vec::new(), self.private.hide(&notice));
        }
        Ok(())
    }

    pub(super) fn note_seen(&mut self, marks: impl IntoIterator<Item = String>) {
        self.state.seen.extend(marks);
        text::keep_last(&mut self.state.seen, SEEN_KEPT);
    }

    fn charge(&mut self, given: Given) -> Result<()> {
        // What comes again after a compaction is charged to the turn once.
        let is_same = |earlier: &Given| earlier.id == given.id && earlier.mark == given.mark;
        if self.state.open.as_ref().is_some_and(|open| open.help.given.iter().any(is_same)) {
            return Ok(());
        }
        let now = self.tx.now;
        records::update_here_or_global(self.tx, &mut self.project, &given.id, |experience| {
            (experience.uses, experience.touched, experience.old) = (experience.uses.saturating_add(1), now, true);
            experience.last_reason = Some(given.reason.clone());
            // A hint is judged by whether it works when tried, not by how the turn ends.
            if !given.hint {
                experience.confidence = round((DECAY * experience.confidence).max(0.1));
            }
        })?;
        if let Some(open) = &mut self.state.open {
            open.help.given.push(given);
        }
        Ok(())
    }

    /// Assigns a turn that has experience coming to an arm of the holdout, by a hash of its id.
    fn withholds(&mut self) -> bool {
        let share = self.settings.share(HOLDOUT);
        let Some(open) = self.state.open.as_mut().filter(|_| share > 0.0) else { return false };
        let draw = (hash::of(&["holdout", &open.id]) >> 11) as f64 / (1_u64 << 53) as f64;
        open.help.arm = Some(if draw < share { Help::WITHHELD } else { Help::GIVEN }.to_owned());
        draw < share
    }
}
