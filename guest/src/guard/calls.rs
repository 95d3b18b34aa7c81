//! Loops among tool calls. A call is stale if it was made before with the same result. Anything new is
//! progress and clears the count, so batch work, advancing polls and edit-test cycles never add up.

use pawl_protocol::ToolKind;
use pawl_protocol::console::answer::CallsVerdict;
use serde::{Deserialize, Serialize};

use super::policy::{Mode, Policy};
use crate::base::hash::set;
use crate::base::pattern::{TRANSIENT, WAITING};
use crate::base::text;
use crate::settings::Settings;
use crate::store::Unknown;
use crate::trace::call::{Call, Step};
use crate::trace::failure::{Cause, headline};
use crate::trace::fingerprint;

/// Enough for many rounds of a long cycle.
const KEPT: usize = 160;

/// Stale repeats that earn a reminder, and a denial of the next: the third try, and the sixth.
const REMIND_AT: usize = 2;
const DENY_AT: usize = 4;
/// A long cycle is denied after this many stale calls, if it has gone round often enough for a reminder.
const DENY_STREAK: usize = 12;

/// The denial that ends the turn: the first, and three more.
const END_AT: usize = 4;

/// How many times more patience a loop gets when it may be honest.
const POLLING: usize = 2;
const TRANSIENT_FAILURE: usize = 3;
const WAIT: usize = 25;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    /// Its number in the turn.
    pub at: u32,
    exact: u32,
    loose: u32,
    /// The loose call with its result.
    pair: u32,
    /// The same but for the call's numbers, if it failed. Otherwise `pair` again.
    family: u32,
    failed: bool,
    transient: bool,
    waits: bool,
    edits: bool,
}

/// A turn's recent calls, as hashes. A session stores the entries apart, since most of them do not change.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct History {
    #[serde(skip_serializing)]
    pub entries: Vec<Entry>,
    /// The number of equal calls in a row at which the harness steps in, as the event in hand gives it.
    #[serde(skip)]
    pub repeat_limit: Option<u32>,
    /// How many of the last entries are stale.
    streak: usize,
    calls: u32,
    /// The last call, if it was bookkeeping. The very same again does count.
    last_note: Option<u32>,
    /// Whether this streak has had its reminder, and its first denial.
    reminded: bool,
    denied: bool,
    /// The calls that were denied in this streak, as hashes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    denials: Vec<u32>,
    /// The key of this streak's one entry in the journal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub journalled: Option<String>,
    #[serde(flatten)]
    unknown: Unknown,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    pub rule: &'static str,
    /// Counted in calls.
    pub offset: u32,
    pub onset: u32,
    pub period: u32,
    /// How often the call has been made with this result.
    pub times: usize,
    /// Stands for the calls of one round, to spare them after a false alarm. Sorted.
    pub pattern: Vec<u32>,
    /// False for the denials that follow the first of a streak.
    pub is_first: bool,
}

impl Finding {
    pub fn reason(&self) -> String {
        let Self { times, period, .. } = self;
        match self.rule {
            "repeated-failure" => {
                format!("The same call failed in the same way {times} times, with nothing new in between.")
            }
            "edit-revert" => format!("An edit was made and taken back {times} times, with the same results each time."),
            "call-cycle" => format!("A cycle of {period} calls went round {times} times with the same results."),
            _ => format!("The same call gave the same result {times} times, with nothing new in between."),
        }
    }
}

/// The repeats that earn a reminder and a denial, where nothing speaks for more patience.
pub fn limits(patience: i32) -> [(&'static str, i32); 3] {
    let limits = [("remindAt", REMIND_AT), ("denyAt", DENY_AT), ("denyStreak", DENY_STREAK)];
    limits.map(|(name, base)| (name, (base * patience as usize).div_ceil(100) as i32))
}

/// Plans and notes change nothing, so they neither count nor clear the count.
fn is_bookkeeping(call: &Call) -> bool {
    let only_echoes =
        call.is_shell() && call.segments.iter().all(|segment| segment.verb() == "echo" && segment.target().is_none());
    call.kind == ToolKind::Note || (only_echoes && !call.command.contains('|'))
}

fn waits(call: &Call) -> bool {
    let sleeps = call.is_shell() && WAITING.is_match(&call.command) && !call.is_edit();
    let blocks = call
        .arguments
        .iter()
        .any(|(name, value)| (WAITING.is_match(name) || name == "block") && *value != false && *value != 0);
    // Typing into a running job is not waiting for it.
    let polls = call.kind == ToolKind::Wait && call.argument("chars").is_none_or(str::is_empty);
    sleeps || polls || (blocks && !call.is_shell())
}

impl History {
    fn stale(&self) -> &[Entry] {
        &self.entries[self.entries.len().saturating_sub(self.streak)..]
    }

    pub fn is_waiting(&self) -> bool {
        self.entries.iter().rev().take(4).any(|entry| entry.waits)
    }

    /// Starts the count afresh.
    pub fn excuse(&mut self) {
        (self.streak, self.reminded, self.denied) = (0, false, false);
        (self.denials, self.journalled) = (Vec::new(), None);
    }

    pub fn denials(&self) -> usize {
        self.denials.len()
    }

    /// Counts a denial, and says whether the model insists. Calls that it made together, before it saw any denial,
    /// are no insistence, so this one must have been denied before.
    pub fn deny(&mut self, call: &Call) -> bool {
        let loose = fingerprint::loose(call, true) as u32;
        let was_denied = self.denials.contains(&loose);
        self.denials.push(loose);
        // The notes before and after it are not in a row, and must not pass for something new.
        self.last_note = None;
        text::keep_last(&mut self.denials, KEPT);
        was_denied && self.denials.len() >= END_AT
    }

    /// Takes a finished call, and says whether it earns a reminder.
    pub fn record(&mut self, call: &Call, step: &Step, patience: i32) -> Option<Finding> {
        self.calls += 1;
        let note = is_bookkeeping(call).then(|| fingerprint::exact(call) as u32);
        if std::mem::replace(&mut self.last_note, note) != note && note.is_some() {
            return None;
        }
        let long = fingerprint::long_input(step);
        let (loose, result) = (fingerprint::loose(call, false) ^ long, fingerprint::result(call, step).rotate_left(17));
        let entry = Entry {
            at: self.calls - 1,
            exact: (fingerprint::exact(call) ^ long) as u32,
            loose: loose as u32,
            pair: (loose ^ result) as u32,
            family: (if call.failed { fingerprint::loose(call, true) ^ long } else { loose } ^ result) as u32,
            failed: call.failed,
            transient: call.failed && TRANSIENT.is_match(text::tail(&call.output, 400)),
            waits: waits(call),
            edits: call.is_edit() && !call.failed,
        };
        if self.entries.iter().any(|earlier| earlier.family == entry.family) {
            self.streak += 1
        } else {
            self.excuse()
        }
        self.entries.push(entry.clone());
        text::keep_last(&mut self.entries, KEPT);
        let finding = self.judge(&entry, REMIND_AT, patience).filter(|_| !self.reminded);
        self.reminded |= finding.is_some();
        finding
    }

    /// Says whether a call that is about to run should be denied.
    pub fn check(&mut self, call: &Call, step: &Step, patience: i32) -> Option<Finding> {
        if !self.reminded {
            return None;
        }
        let long = fingerprint::long_input(step);
        let (exact, loose) =
            ((fingerprint::exact(call) ^ long) as u32, (fingerprint::loose(call, false) ^ long) as u32);
        let last = self.stale().iter().rfind(|entry| entry.loose == loose)?;
        // A new spelling may be the mended quote that makes it work, unless spellings are all that has been changing.
        let spellings = set(self.stale().iter().filter(|entry| entry.loose == loose).map(|entry| entry.exact));
        if !spellings.contains(&exact) && spellings.len() < 3 {
            return None;
        }
        let is_long = self.streak * 100 >= DENY_STREAK * patience as usize
            && self.stale().iter().any(|entry| entry.family != last.family);
        let finding = self.judge(last, if is_long { REMIND_AT } else { DENY_AT }, patience)?;
        let is_first = !std::mem::replace(&mut self.denied, true);
        Some(Finding { is_first, ..finding })
    }

    fn judge(&self, entry: &Entry, repeats_allowed: usize, patience: i32) -> Option<Finding> {
        let stale = self.stale();
        let repeats: Vec<&Entry> = stale.iter().filter(|other| other.family == entry.family).collect();
        let period = set(stale.iter().map(|other| other.family)).len();
        let benefit = match entry {
            // Waiting mends a busy service or ends a long job. It may mend any other failure, but less often.
            _ if stale.iter().any(|other| other.waits && (!other.failed || other.transient)) => WAIT,
            _ if stale.iter().any(|other| other.transient || other.waits) => TRANSIENT_FAILURE,
            _ if (period == 1 && !entry.failed) || repeats.iter().any(|other| other.pair != entry.pair) => POLLING,
            _ => 1,
        };
        let mut needed = (repeats_allowed * benefit * patience as usize).div_ceil(100);
        // The model must hear before the harness ends its turn. A call that may be honest gets only the reminder.
        let is_in_a_row = stale.iter().all(|other| other.exact == entry.exact);
        if let Some(limit) = self.repeat_limit.filter(|_| is_in_a_row && (benefit <= POLLING || !self.reminded)) {
            needed = needed.min((limit as usize).saturating_sub(3).max(1));
        }
        if repeats.len() < needed {
            return None;
        }
        let rule = match period {
            1 if entry.failed => "repeated-failure",
            1 => "repeated-call",
            _ if set(stale.iter().filter(|other| other.edits).map(|other| other.pair)).len() > 1 => "edit-revert",
            _ => "call-cycle",
        };
        Some(Finding {
            rule,
            offset: self.calls,
            onset: stale.first()?.at,
            period: period as u32,
            times: repeats.len() + 1,
            pattern: if period == 1 { vec![entry.loose] } else { set(stale.iter().map(|other| other.loose)) },
            is_first: true,
        })
    }
}

/// Whether any call of a finished turn would have been denied.
pub fn scan(steps: &[Step], settings: &Settings) -> CallsVerdict {
    let policy = Policy::of_calls(settings);
    let (mut history, mut reminders) = (History::default(), 0);
    for step in steps.iter().filter(|_| policy.mode != Mode::Off) {
        let call = Call::read(step.kept());
        if let Some(finding) = history.check(&call, step, policy.patience()) {
            return CallsVerdict {
                is_loop: true,
                rule: Some(finding.rule.to_owned()),
                offset: Some(finding.offset),
                onset: Some(finding.onset),
                period: Some(finding.period),
                reason: Some(finding.reason()),
                evidence: Some(evidence(&call)),
                reminders,
            };
        }
        reminders += u32::from(history.record(&call, step, policy.patience()).is_some());
    }
    CallsVerdict { reminders, ..CallsVerdict::default() }
}

pub fn evidence(call: &Call) -> String {
    text::clip(&text::one_line(&format!("{} {}", call.tool, call.text())), 240)
}

/// A line for each call of a round, with its error if it failed.
pub fn evidence_of_round(calls: &[Call]) -> String {
    let room = (240 / calls.len().max(1)).max(40);
    let line = |call: &Call| {
        let error = call.failed.then(|| Cause::of(call).map_or_else(|| headline(&call.output), |cause| cause.line));
        match error.filter(|error| !error.is_empty()) {
            Some(error) => {
                let call = text::clip(&evidence(call), room / 2);
                text::clip(&format!("{call} → {}", text::one_line(&error)), room - 1)
            }
            None => text::clip(&evidence(call), room - 1),
        }
    };
    calls.iter().map(line).collect::<Vec<_>>().join("\n")
}
