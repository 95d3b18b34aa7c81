//! Pairs each error of a turn with what got past it. A fix is built only from the agent's own calls.

mod harmless;
mod remedy;
mod steps;
mod stored;
mod swap;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub use self::remedy::Remedy;
use self::remedy::Swap;
use self::steps::Subject;
use super::call::Call;
use super::failure::{self, Cause, Kind};
use super::files::same_file;
use super::safety::{self, Evidence};
use super::shell::{Link, Purpose, Segment};
use crate::base::pattern::{DOWNLOAD, TRANSIENT};
use crate::base::text;
use crate::store::Unknown;

/// Later calls that may still be the failed one, tried again.
const REACH: usize = 12;
/// Those among which another way of doing the same is looked for.
const NEXT: usize = 4;
const KEPT: usize = 16;

/// Ranks: how surely a fix was the cause. An edit of the code is the work itself, and makes no hint.
const EDIT: u8 = 1;
pub const PLAUSIBLE: u8 = 2;
const SWAPPED: u8 = 3;
const NAMED: u8 = 4;

/// An error that a turn met.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Obstacle {
    /// The line that says what went wrong.
    pub error: String,
    /// The call that failed or, of a chain of commands, the one that did.
    pub call: String,
    /// Hashes under which it is looked up. A failed assertion and a slip have none.
    pub keys: Vec<String>,
    /// The first release's records lack this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    /// The program, flag, path or module that the error complains of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub about: Option<String>,
    /// What got past it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<Remedy>,
    /// The remedy in words, for people and for other releases.
    pub fix: Option<String>,
    /// Why what got past it is not recommended.
    pub withheld: Option<String>,
    /// From 1 to 4: how surely the fix was the cause.
    pub rank: u8,
    /// For each time that an agent tried the fix as a hint, whether it worked. The latest is last.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub trials: Vec<bool>,
    /// How many of the turn's calls met it. The turn's log keeps this.
    #[serde(skip)]
    pub calls: u32,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Obstacle {
    pub fn is_unresolved(&self) -> bool {
        self.fix.is_none() && self.withheld.is_none()
    }

    /// Whether the fix is one that another task could use.
    pub fn has_hint(&self) -> bool {
        self.remedy.is_some() && self.rank >= PLAUSIBLE && !self.keys.is_empty()
    }

    /// Whether the fix is about the same file, module or flag as an error that has just come.
    pub fn answers(&self, cause: &Cause) -> bool {
        let is_about_the_same = match (&self.about, &cause.about) {
            (Some(own), Some(other)) => {
                cause.kind == Kind::Glob || same_file(own, other) || same_file(text::last_parts(own, 3), other)
            }
            _ => cause.kind != Kind::Path,
        };
        let swap = self.remedy.as_ref().and_then(|remedy| remedy.swap.as_ref());
        self.has_hint() && is_about_the_same && swap.is_none_or(|swap| swap::applies(swap, cause))
    }

    /// If a turn tried the fix after meeting the error: whether the error then stayed away.
    pub fn trial(&self, calls: &[Call]) -> Option<bool> {
        let is_this =
            |call: &Call| Cause::of(call).is_some_and(|cause| cause.keys.iter().any(|key| self.keys.contains(key)));
        let remedy = self.remedy.as_ref()?;
        let met = calls.iter().position(is_this)?;
        let tried = met + 1 + calls[met + 1..].iter().position(|call| remedy.is_tried_by(call))?;
        let failed = Cause::of(&calls[met])?.blamed;
        let is_again =
            |call: &&Call| is_this(call) || remedy.swap.is_some() || same_call(&calls[met], failed.as_ref(), call);
        calls[tried..].iter().find(is_again).map(|call| !is_this(call))
    }
}

/// A turn's distinct errors in order, each with its best safe fix.
pub fn obstacles(calls: &[Call], task: &str) -> Vec<Obstacle> {
    let turn = Turn { calls, causes: calls.iter().map(Cause::of).collect(), task };
    let mut found: Vec<Obstacle> = Vec::new();
    for obstacle in (0..calls.len()).filter_map(|at| turn.obstacle(at)) {
        let is_same = |known: &&mut Obstacle| {
            known.error == obstacle.error || (!known.keys.is_empty() && known.keys.first() == obstacle.keys.first())
        };
        match found.iter_mut().find(is_same) {
            Some(known) if obstacle.rank >= known.rank && !obstacle.is_unresolved() => {
                *known = Obstacle { calls: known.calls + 1, ..obstacle }
            }
            Some(known) => known.calls += 1,
            None => found.push(Obstacle { calls: 1, ..obstacle }),
        }
    }
    while found.len() > KEPT {
        let weakest = (0..found.len()).min_by_key(|&at| (!found[at].keys.is_empty(), found[at].rank));
        found.remove(weakest.unwrap_or_default());
    }
    found
}

/// Whether `later` holds the command that failed, word for word.
fn same_call(failed: &Call, blamed: Option<&Segment>, later: &Call) -> bool {
    let is_held = |segment: &Segment| later.with_filters.iter().any(|own| own.words() == segment.words());
    match blamed {
        Some(blamed) => is_held(blamed),
        None if failed.is_shell() => failed.segments.iter().all(is_held),
        None => failed.input == later.input,
    }
}

struct Turn<'a> {
    calls: &'a [Call],
    causes: Vec<Option<Cause>>,
    task: &'a str,
}

impl Turn<'_> {
    fn obstacle(&self, at: usize) -> Option<Obstacle> {
        let failed = &self.calls[at];
        let cause = match &self.causes[at] {
            Some(cause) => cause.clone(),
            None if failed.passed || failed.is_unsure => return None,
            None => {
                let line = text::clip(&text::one_line(&failure::headline(&failed.output)), 240);
                let kind = if failed.is_shell() { Kind::Code } else { Kind::Slip };
                let only = failed.segments.first().filter(|_| failed.segments.len() == 1);
                let blamed = failed.segments.iter().find(|segment| segment.purpose == Purpose::Suite).or(only).cloned();
                Cause { line, kind, about: None, blamed, keys: Vec::new() }
            }
        };
        let call = cause.blamed.as_ref().map_or_else(|| failed.text().to_owned(), |blamed| blamed.words().join(" "));
        let mut obstacle = Obstacle {
            error: cause.line.clone(),
            call: text::clip(&text::one_line(&call), 160),
            keys: cause.keys.clone(),
            kind: Some(cause.kind),
            about: cause.about.as_deref().map(|about| text::tail(about, 200).to_owned()),
            ..Obstacle::default()
        };
        let reach = if cause.kind == Kind::Slip { at } else { self.calls.len().min(at + 1 + REACH) };
        for later in at + 1..reach {
            let worked = &self.calls[later];
            if worked.tool == failed.tool
                && worked.passed
                && self.causes[later].is_none()
                // After `||`, success is the fallback's.
                && worked.segments.iter().all(|segment| segment.link != Link::Or)
                && self.explain(at, later, &cause, &mut obstacle)
            {
                break;
            }
        }
        (!obstacle.error.is_empty()).then_some(obstacle)
    }

    /// Where the failed call ran again before `later`, after only a setup, and got as far as another failure.
    fn cleared(&self, at: usize, later: usize, cause: &Cause) -> Option<usize> {
        let again =
            (at + 1..later).find(|&again| same_call(&self.calls[at], cause.blamed.as_ref(), &self.calls[again]))?;
        let is_gone = self.causes[again].as_ref().is_none_or(|new| new.kind == Kind::Code);
        let steps = &self.calls[at + 1..again];
        let is_setup = steps.iter().any(|call| call.does(Purpose::Setup)) && !steps.iter().any(Call::is_edit);
        (cause.kind.is_in_the_surroundings() && is_gone && is_setup).then_some(again)
    }

    /// Says whether the call at `later` is the failed one done successfully, and fills in what made it so.
    fn explain(&self, at: usize, later: usize, cause: &Cause, obstacle: &mut Obstacle) -> bool {
        let (failed, worked) = (&self.calls[at], &self.calls[later]);
        let end = self.cleared(at, later, cause).unwrap_or(later);
        let between: Vec<&Call> = self.calls[at + 1..end].iter().filter(|call| !call.failed).collect();
        let edits: Vec<&Call> = between.iter().copied().chain([worked]).filter(|call| call.is_edit()).collect();
        let mut evidence =
            Evidence { task: self.task, before: &self.calls[..later], failed, used: vec![worked], edits: Vec::new() };
        if !same_call(failed, cause.blamed.as_ref(), worked) {
            // After an edit, another form of a command may work for that reason alone.
            let is_telling = edits.is_empty() || cause.kind.is_in_the_surroundings();
            let only_looks = |call: &&Call| !call.is_edit() && call.segments.iter().all(harmless::only_looks);
            let is_only_change = later - at <= NEXT && between.iter().all(only_looks);
            let swap = changed_call(cause, failed, worked, later - at <= NEXT)
                .or_else(|| is_only_change.then(|| extended_call(cause, worked)).flatten());
            let Some(swap) = swap.filter(|swap| is_telling && swap.can_be_reused()) else {
                let forces = is_same_work(cause, worked) && safety::weakens(&evidence);
                obstacle.withheld = forces.then(|| safety::WEAKENS.to_owned());
                return forces;
            };
            if swap::evades_hook(&swap, cause, failed) {
                obstacle.withheld = Some(safety::WEAKENS.to_owned());
                return true;
            }
            settle(obstacle, Remedy { swap: Some(swap), ..Remedy::default() }, SWAPPED, &evidence);
            return true;
        }
        if let Some(swap) = swap::rejoined(cause, worked) {
            settle(obstacle, Remedy { swap: Some(swap), ..Remedy::default() }, SWAPPED, &evidence);
            return true;
        }

        let is_new = |segment: &&Segment| failed.segments.iter().all(|own| own.tokens != segment.tokens);
        // In a chain of its own, `cd` is about that chain.
        let earlier = between
            .iter()
            .flat_map(|call| call.segments.iter().filter(|segment| segment.verb() != "cd" || call.segments.len() == 1));
        let leading = worked.segments.iter().take_while(is_new).filter(|segment| segment.link != Link::Pipe);
        let done: Vec<&Segment> = earlier.filter(is_new).chain(leading).collect();
        let (ran, is_named) = steps::preparations(cause, &done, !edits.is_empty());
        let mut remedy = Remedy { ran: ran.iter().map(|step| step.text()).collect(), ..Remedy::default() };
        let rank = if !ran.is_empty() {
            // A download in one call may be run by the next.
            let is_used = |call: &&Call| {
                DOWNLOAD.is_match(&call.command) || call.segments.iter().any(|own| remedy.ran.contains(&own.text()))
            };
            evidence.used.extend(between.iter().copied().filter(is_used));
            if is_named { NAMED } else { PLAUSIBLE }
        } else if !edits.is_empty() {
            let subject = Subject::of(&cause.line, cause.about.as_deref());
            remedy.edited = steps::edited_paths(&edits);
            remedy.added = steps::added_line(&edits, &subject, &self.calls[at.saturating_sub(20)..=at]);
            evidence.edits = edits;
            let is_setting = matches!(cause.kind, Kind::Module | Kind::Environment) && remedy.added.is_some();
            if remedy.edited.is_empty() {
                return true;
            }
            if is_setting { PLAUSIBLE } else { EDIT }
        } else if done.is_empty() && TRANSIENT.is_match(&cause.line) && failed.arguments == worked.arguments {
            PLAUSIBLE
        } else {
            return true;
        };
        settle(obstacle, remedy, rank, &evidence);
        true
    }
}

fn changed_call(cause: &Cause, failed: &Call, worked: &Call, is_next: bool) -> Option<Swap> {
    if !failed.is_shell() {
        return swap::of_arguments(cause, failed, worked);
    }
    let old = cause.blamed.as_ref()?;
    let is_new = |new: &&Segment| failed.with_filters.iter().all(|own| own.words() != new.words());
    worked.with_filters.iter().filter(is_new).find_map(|new| swap::of_commands(cause, failed, old, new, is_next))
}

/// Changes that count only when nothing else came between the two calls.
fn extended_call(cause: &Cause, worked: &Call) -> Option<Swap> {
    let old = cause.blamed.as_ref()?;
    match &worked.segments[..] {
        [new] => swap::extended(cause, old, new),
        _ => swap::entered(old, worked).filter(|_| cause.kind != Kind::Code),
    }
}

/// Whether a call runs the failed program on the same things, whatever its flags.
fn is_same_work(cause: &Cause, later: &Call) -> bool {
    let work =
        |segment: &Segment| (segment.program().0, harmless::operands(segment).first().map(|word| (*word).to_owned()));
    cause.blamed.as_ref().is_some_and(|blamed| later.segments.iter().any(|segment| work(segment) == work(blamed)))
}

fn settle(obstacle: &mut Obstacle, remedy: Remedy, rank: u8, evidence: &Evidence) {
    let objection = safety::objection(evidence).or((!remedy.is_harmless()).then_some("it is not known to be harmless"));
    match objection {
        Some(reason) => obstacle.withheld = Some(reason.to_owned()),
        None => (obstacle.fix, obstacle.remedy, obstacle.rank) = (Some(remedy.words()), Some(remedy), rank),
    }
}
