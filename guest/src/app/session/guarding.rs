//! What a session does about loops: reminding, denying, and deciding what follows a cut.

use pawl_protocol::Verdict;
use pawl_protocol::console::answer::GuardAction;
use pawl_protocol::session::{Effect, Slot};
use pawl_protocol::settings::{NOTIFY, RETRY, RETRY_MAX, RETRY_MESSAGE};

use super::{Session, health};
use crate::base::error::Result;
use crate::base::redact::{excerpt, redact};
use crate::base::text;
use crate::guard::calls::{self, Finding};
use crate::guard::journal::{self, Entry};
use crate::guard::policy::{Mode, Policy};
use crate::guard::{messages, pardon, steps};
use crate::memory::strategy;
use crate::project::injection;
use crate::store::Unknown;
use crate::trace::call::{Call, Step};
use crate::trace::fingerprint;
use crate::turn::reading;

/// A finding as it was journalled.
struct Ruling {
    entry: Entry,
    /// The user's line, if the action is to be taken.
    notice: Option<String>,
}

impl Session<'_, '_> {
    /// The turn's last calls show the whole round and its errors, unless pawl keeps no text here.
    fn call_entry(&mut self, finding: &Finding, call: &Call, policy: &Policy) -> Result<Entry> {
        let steps = self.state.last_steps(self.tx, finding.offset.saturating_sub(finding.onset))?;
        let mut round: Vec<Step> = Vec::new();
        // A call that was denied has no output.
        for step in steps.into_iter().rev().filter(|step| step.ok != Some(false) || !step.output.is_empty()) {
            if round.len() < finding.period as usize && round.iter().all(|known| known.input != step.input) {
                round.insert(0, step);
            }
        }
        let round: Vec<Call> = round.into_iter().map(Call::read).collect();
        Ok(Entry {
            rule: finding.rule.to_owned(),
            channel: "calls".to_owned(),
            reason: finding.reason(),
            offset: finding.offset,
            onset: finding.onset,
            period: finding.period,
            evidence: if round.is_empty() { calls::evidence(call) } else { calls::evidence_of_round(&round) },
            pattern: finding.pattern.clone(),
            thresholds: policy.thresholds(&self.settings, None),
            ..Entry::default()
        })
    }

    pub(super) fn cut(&mut self, verdict: Verdict, attempt: u32, is_last: bool, mut details: Unknown) -> Result<()> {
        let policy = Policy::of_channel(&self.settings, verdict.channel);
        let may_retry = self.settings.flag(RETRY) && !is_last && (attempt as usize) < self.settings.number(RETRY_MAX);
        details.insert("attempt".to_owned(), attempt.into());
        let Verdict { rule, channel, offset, onset, period, evidence, lead, reason } = verdict;
        let (rule, pattern) = (excerpt(&rule, 40), pardon::pattern_of(&evidence));
        let entry = Entry {
            rule,
            channel: channel.name().to_owned(),
            reason,
            offset,
            onset,
            period,
            evidence,
            lead,
            pattern,
            details,
            thresholds: policy.thresholds(&self.settings, Some(channel)),
            ..Entry::default()
        };
        let action = if may_retry { GuardAction::Retried } else { GuardAction::Stopped };
        let Some(Ruling { entry, notice: Some(notice) }) = self.intervene(entry, &policy, action, None)? else {
            return Ok(());
        };
        self.announce(&entry, &notice);
        health::note(self.tx, &self.state.harness, &self.project, |health, now| health.last_cut = Some(now))?;
        let own = Some(self.settings.text(RETRY_MESSAGE)).filter(|message| !message.trim().is_empty());
        let effect = match may_retry {
            true => Effect::Retry { text: self.guard_text(own.unwrap_or_else(|| messages::CORRECTION.to_owned())) },
            false => Effect::Stop { text: notice },
        };
        self.effects.insert(0, effect);
        Ok(())
    }

    pub(super) fn step(&mut self, reasoning: &str) -> Result<()> {
        if let Some(open) = &mut self.state.open {
            open.requests += 1;
        }
        let policy = Policy::of_calls(&self.settings);
        let Some(times) =
            self.state.thoughts.record(reasoning, policy.patience()).filter(|_| !self.state.history.is_waiting())
        else {
            return Ok(());
        };
        let evidence = excerpt(reasoning, 240);
        let reason = format!("The same reasoning came {times} times in one turn.");
        let entry = Entry {
            rule: steps::RULE.to_owned(),
            channel: "steps".to_owned(),
            reason,
            pattern: pardon::pattern_of(&evidence),
            evidence,
            ..Entry::default()
        };
        self.remind(entry, &policy, messages::recurring(times)).map(drop)
    }

    pub(super) fn tool_call(&mut self, id: Option<String>, step: &Step) -> Result<()> {
        let call = reading::read_step(&self.project, &Step { ok: Some(false), output: String::new(), ..step.clone() });
        let policy = Policy::of_calls(&self.settings);
        let (entry, message) = if let Some(finding) = self.state.history.check(&call, step, policy.patience()) {
            if !finding.is_first && policy.mode != Mode::Cut {
                return Ok(());
            }
            (self.call_entry(&finding, &call, &policy)?, messages::denial(&finding))
        } else if let Some(turns) = strategy::bad_record(self.tx, &self.project, &self.settings, &call)? {
            let finding = Finding {
                rule: "failing-call",
                offset: 0,
                onset: 0,
                period: 0,
                times: turns,
                pattern: vec![fingerprint::loose(&call, false) as u32],
                is_first: true,
            };
            (
                Entry {
                    reason: format!("The call failed in {turns} recent bad turns."),
                    ..self.call_entry(&finding, &call, &policy)?
                },
                messages::bad_record(turns),
            )
        } else {
            return Ok(());
        };
        let earlier = self.state.history.journalled.take();
        match self.intervene(entry, &policy, GuardAction::Denied, earlier)? {
            Some(Ruling { entry, notice: Some(notice) }) => {
                self.deny(&call, &entry, message, &notice)?;
                self.state.denied.extend(id.map(|id| excerpt(&id, 200)));
                text::keep_last(&mut self.state.denied, 32);
            }
            _ if policy.mode == Mode::Cut => self.start_afresh(),
            _ => {}
        }
        Ok(())
    }

    /// The user hears of a loop's first denial, and of the one that ends the turn.
    fn deny(&mut self, call: &Call, entry: &Entry, message: String, notice: &str) -> Result<()> {
        if self.state.history.denials() == 0 {
            self.announce(entry, notice);
        }
        self.keep_call(call);
        self.state.history.journalled = Some(entry.key());
        let ends_turn = self.state.history.deny(call);
        if ends_turn {
            let text = messages::ending(entry, self.language());
            if self.state.open.as_mut().is_none_or(|open| open.ended.replace(text.clone()).is_none()) {
                self.effects.push(Effect::Notify { text, id: Some(entry.id.clone()) });
            }
        }
        let message = if ends_turn { messages::LAST_DENIAL.to_owned() } else { message };
        self.effects.insert(0, Effect::Deny { text: self.guard_text(message), ends_turn });
        health::note(self.tx, &self.state.harness, &self.project, |health, now| health.last_cut = Some(now))
    }

    fn start_afresh(&mut self) {
        self.state.history.excuse();
        if let Some(open) = &mut self.state.open {
            open.ended = None;
        }
    }

    pub(super) fn tool_result(&mut self, id: Option<String>, step: &Step) -> Result<()> {
        if let Some(at) = self.state.denied.iter().position(|denied| Some(denied) == id.as_ref()) {
            self.state.denied.remove(at);
            return Ok(());
        }
        self.private.note_output(&step.output);
        let call = reading::read_step(&self.project, step);
        self.keep_call(&call);
        self.hint(&call)?;
        let policy = Policy::of_calls(&self.settings);
        match self.state.history.record(&call, step, policy.patience()) {
            // What was redacted may have been all that was new.
            _ if self.is_inexact => self.start_afresh(),
            Some(finding) => {
                let entry = self.call_entry(&finding, &call, &policy)?;
                self.state.history.journalled = self.remind(entry, &policy, messages::reminder(&finding))?;
            }
            None => {}
        }
        if let Some(open) = self.state.open.as_mut().filter(|_| self.state.history.denials() == 0) {
            open.ended = None;
        }
        Ok(())
    }

    fn guard_text(&self, message: String) -> String {
        self.wrap(injection::GUARD, &[injection::defuse(&message)])
    }

    /// Gives the key of its entry in the journal.
    fn remind(&mut self, entry: Entry, policy: &Policy, message: String) -> Result<Option<String>> {
        let Some(ruling) = self.intervene(entry, policy, GuardAction::Reminded, None)? else { return Ok(None) };
        if ruling.notice.is_some() {
            self.inject(Slot::Reminder, self.guard_text(message));
        }
        Ok(Some(ruling.entry.key()))
    }

    fn announce(&mut self, entry: &Entry, notice: &str) {
        if self.settings.flag(NOTIFY) {
            self.effects.push(Effect::Notify { text: notice.to_owned(), id: Some(entry.id.clone()) });
        }
    }

    /// Journals a finding, unless it is spared. `earlier` is the key of the entry that the same loop already has.
    fn intervene(
        &mut self,
        entry: Entry,
        policy: &Policy,
        action: GuardAction,
        earlier: Option<String>,
    ) -> Result<Option<Ruling>> {
        if policy.mode == Mode::Off || pardon::is_spared(self.tx, &self.project.id, &entry.pattern)? {
            return Ok(None);
        }
        let taken = match action {
            _ if policy.mode == Mode::Watch => GuardAction::Watched,
            GuardAction::Reminded => action,
            _ if pardon::take_allowance(self.tx)? => GuardAction::Allowed,
            _ => action,
        };
        let mut entry = Entry {
            at: self.tx.now,
            action: taken,
            project: Some(self.project.id.clone()),
            project_name: Some(self.project.name.clone()),
            harness: Some(self.state.harness.clone()),
            session: Some(self.state.session.clone()),
            turn: self.state.open.as_ref().map(|open| open.id.clone()),
            model: self.state.model.clone(),
            provider: self.provider.clone(),
            preset: Some(policy.preset.clone()),
            evidence: self.private.hide(&redact(&entry.evidence)),
            lead: self.private.hide(&redact(&entry.lead)),
            ..entry
        };
        match self.tx.get_many::<Entry>(earlier.as_slice())?.pop() {
            Some(earlier) if earlier.action != GuardAction::Denied => (entry.id, entry.at) = (earlier.id, earlier.at),
            Some(earlier) if taken == GuardAction::Denied => entry = earlier,
            _ => self.name(&mut entry)?,
        }
        if taken == GuardAction::Denied {
            entry.details.insert("denials".to_owned(), (self.state.history.denials() + 1).into());
        }
        let is_journalled = journal::put(self.tx, &self.settings, &entry);
        journal::trim(self.tx)?;
        if let Some(open) = self.state.open.as_mut().filter(|_| taken == action) {
            open.guards += 1;
        }
        let notice = (taken == action).then(|| messages::notice(&entry, is_journalled, self.language()));
        Ok(Some(Ruling { entry, notice }))
    }

    /// Two findings of one millisecond must stay two, and in order.
    fn name(&mut self, entry: &mut Entry) -> Result<()> {
        entry.name(&[&self.state.key]);
        while !self.tx.scan_keys(entry.key().trim_end_matches(char::is_alphabetic), None, 1)?.is_empty() {
            entry.at += 1;
            entry.name(&[&self.state.key]);
        }
        Ok(())
    }
}
