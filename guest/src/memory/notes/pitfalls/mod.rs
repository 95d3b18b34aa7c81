//! Errors that return in separate sessions, and that no edit of the code ends.
//! Those that may be the machine's are kept in the global project, and so are never shared with a team.

mod sighting;

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use self::sighting::{GENERAL_TOOLS, Sighting, can_return, is_passing_suite, may_be_the_machines};
use super::{Noted, Notes};
use crate::base::hash;
use crate::base::order::Order;
use crate::base::pattern::URL;
use crate::base::text::{self, among, contains_any, quote};
use crate::project::injection::defuse;
use crate::store::Unknown;
use crate::store::tables::Table;
use crate::trace::call::Call;
use crate::trace::failure::{Cause, Kind};
use crate::trace::fix::Remedy;
use crate::trace::safety;

/// Errors that are kept. Those that have been seen in one session only go first.
const ROWS: usize = 100;
const SESSIONS_KEPT: usize = 12;
const UNMATCHED_PATTERN: &str = "this shell refuses a whole command if any unquoted pattern in it matches no file";
const QUOTE_PATTERNS: &str = "quote any pattern that may match no file";
/// Arguments by which an agent has a call run outside its sandbox.
const ESCALATIONS: &[&str] = &["dangerouslyDisableSandbox\":true", "dangerouslyDisableSandbox\": true", "escalated"];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pitfalls {
    rows: Vec<Pitfall>,
    #[serde(flatten)]
    unknown: Unknown,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Pitfall {
    /// The error's most exact look-up key.
    pub key: String,
    /// One for each session, newest first.
    sightings: Vec<Sighting>,
    /// When the same call last worked with no help.
    #[serde(skip_serializing_if = "Option::is_none")]
    worked_at: Option<u64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    dismissed: bool,
    /// Whether tests have printed its line and passed, so that it is not why they fail.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    harmless: bool,
    /// When a session was first warned of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warned_at: Option<u64>,
    /// The user's own advice, which is given in place of what worked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Whether the user chose to keep what looks like a secret in it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub as_typed: bool,
    #[serde(flatten)]
    unknown: Unknown,
}

impl Pitfall {
    /// The id by which a user names it. `holder` is the id of the project that keeps it.
    pub fn id(&self, holder: &str) -> String {
        hash::id(&[holder, &self.key])
    }

    /// Those that are kept, which are the latest.
    pub fn sessions(&self) -> usize {
        self.sightings.len()
    }

    pub fn last_met(&self) -> u64 {
        self.sightings.first().map_or(0, |sighting| sighting.at)
    }

    /// Whether the call that failed has since worked with no help.
    pub fn is_gone(&self) -> bool {
        self.worked_at.is_some_and(|worked| worked >= self.last_met())
    }

    fn recurs(&self) -> bool {
        let by_edits =
            self.sightings.iter().filter(|sighting| sighting.remedy.as_ref().is_some_and(Remedy::is_only_edits));
        let needed = if self.sightings.iter().all(Sighting::may_be_chance) { 3 } else { 2 };
        (self.note.is_some() || (self.sessions() >= needed && 3 * by_edits.count() < self.sessions() && !self.harmless))
            && self.sightings.iter().all(|sighting| safety::advice_is_safe(&sighting.error, &sighting.error))
    }

    /// Whether a session of this project and harness could fall into it.
    pub fn holds_in(&self, project: &str, harness: Option<&str>) -> bool {
        let projects = hash::set(self.sightings.iter().map(|sighting| sighting.project.as_deref().unwrap_or(project)));
        // A project's own tool may be missing there alone.
        let is_general = |sighting: &Sighting| {
            sighting.kind != Kind::Program || sighting.about.as_deref().is_some_and(|name| among(name, GENERAL_TOOLS))
        };
        let has_tool = |sighting: &Sighting| {
            harness.is_none() || sighting.harness.is_none() || sighting.harness.as_deref() == harness
        };
        (projects.len() > 1 || projects.contains(&project) || self.sightings.iter().any(is_general))
            && self.sightings.iter().any(has_tool)
    }

    /// The sighting whose fix was found most often, else the shortest. Those of `project` come first.
    fn example(&self, project: &str) -> Option<(&Sighting, Option<&Remedy>)> {
        fn fix(sighting: &Sighting) -> Option<&Remedy> {
            sighting.remedy.as_ref().filter(|remedy| !remedy.is_only_edits())
        }
        let times = |own: &Sighting| {
            self.sightings.iter().filter(|other| fix(other).is_some() && fix(other) == fix(own)).count()
        };
        let is_here = |sighting: &Sighting| sighting.project.as_ref().is_none_or(|own| own == project);
        let plainness = |sighting: &Sighting| {
            let advice = fix(sighting).map_or(0, |remedy| remedy.words().len());
            Reverse((sighting.is_chain(), advice + sighting.error.len() + sighting.call.len()))
        };
        let best =
            self.sightings.iter().max_by_key(|sighting| (is_here(sighting), times(sighting), plainness(sighting)))?;
        let is_corrected = self.sightings.iter().any(|other| other.edited && fix(other) == fix(best));
        Some((best, fix(best).filter(|remedy| remedy.is_harmless() && !is_corrected)))
    }

    /// The error line, the call, and what worked. An address in an error is not for the agent to follow.
    pub fn parts(&self, project: &str) -> Option<(String, String, Option<String>)> {
        let (error, call, fix) = Self::parts_of(self.example(project)?);
        let is_unmatched = self.sightings.iter().any(Sighting::is_unmatched_pattern);
        Some((error, call, self.note.clone().or(fix).or_else(|| is_unmatched.then(|| QUOTE_PATTERNS.to_owned()))))
    }

    /// Whether a sighting in this project is still kept. The machine's may all be from others.
    pub fn has_example_in(&self, project: &str) -> bool {
        self.sightings.iter().any(|sighting| sighting.project.as_ref().is_none_or(|own| own == project))
    }

    /// The same pitfall, with a project's own meeting with it for its example.
    pub fn with_example_from(mut self, turn: &Noted) -> Self {
        let mut own = Pitfalls::default();
        own.note_errors(turn, true);
        if let Some(row) = own.rows.into_iter().find(|row| row.key == self.key) {
            self.sightings = row.sightings;
        }
        self
    }

    pub fn advice_as_hint(&self) -> Option<String> {
        let (error, ..) = self.parts("")?;
        Some(format!("On {}, the user advises: {}", defuse(&quote(&error, 160)), self.note.as_ref()?))
    }

    fn parts_of((sighting, remedy): (&Sighting, Option<&Remedy>)) -> (String, String, Option<String>) {
        let path = sighting.about.as_ref().filter(|_| sighting.kind == Kind::Path && !sighting.is_in_shell());
        (
            URL.replace(&sighting.error, "[address]"),
            URL.replace(path.unwrap_or(&sighting.call), "[address]"),
            remedy.map(Remedy::words),
        )
    }

    /// As the brief has it.
    pub fn line(&self, project: &str) -> Option<String> {
        let example @ (sighting, _) = self.example(project)?;
        let (error, call, fix) = Self::parts_of(example);
        let error = quote(&error, 140);
        let names_call = fix.as_ref().map_or(error.contains(&call), |fix| fix.contains(" in place of "));
        if let Some(note) = &self.note {
            return Some(format!("Recurring error {}. The user advises: {note}", defuse(&error)));
        }
        // The line alone reads as if one file were missing.
        if sighting.is_unmatched_pattern() && fix.is_none() {
            return Some(format!("Recurring error {error}: {UNMATCHED_PATTERN}."));
        }
        let origin =
            if names_call || sighting.is_chain() { String::new() } else { format!(" from {}", quote(&call, 50)) };
        Some(match fix {
            Some(fix) => format!("Recurring error {error}{origin}: {fix}."),
            None => format!("Recurring error {error}{origin}."),
        })
    }

    fn add(&mut self, new: Sighting) {
        if self.dismissed {
            return;
        }
        match self.sightings.iter_mut().find(|known| known.session == new.session || known.turn == new.turn) {
            Some(known) if new.remedy.is_some() || known.remedy.is_none() => {
                *known = Sighting { edited: new.edited || (known.edited && known.turn == new.turn), ..new }
            }
            Some(_) => {}
            None => self.sightings.insert(0, new),
        }
        self.sightings.order_by_key(|sighting| Reverse(sighting.at));
        self.sightings.truncate(SESSIONS_KEPT);
    }

    /// Whether the turn shows that the error is gone, rather than that the agent got round it.
    fn is_ended_by(&self, turn: &Noted) -> bool {
        let works = |call: &Call| {
            call.passed
                && self.sightings.iter().any(|sighting| sighting.is_repeated_by(call))
                && !contains_any(&call.input, ESCALATIONS)
                && !contains_any(&call.command, &["||", "/dev/null"])
                && Cause::of(call).is_none()
        };
        let Some(worked) = turn.calls.iter().rposition(works) else { return false };
        let is_heeded = |remedy: &Remedy| turn.calls[..=worked].iter().any(|call| remedy.is_tried_by(call));
        let is_program = self.sightings.iter().all(|sighting| sighting.kind == Kind::Program);
        let met_here = self.sightings.iter().any(|sighting| sighting.session == turn.session);
        // A program that has been installed stays so, while other steps may be needed in every session.
        let mut remedies = self.sightings.iter().filter_map(|sighting| sighting.remedy.as_ref());
        let is_installed = |remedy: &Remedy| remedy.ran.iter().any(|step| step.contains("install"));
        match is_program {
            true => remedies.all(|remedy| is_installed(remedy) || !is_heeded(remedy)),
            false => !met_here && !remedies.any(is_heeded),
        }
    }
}

impl Notes for Pitfalls {
    const TABLE: Table = Table::Pitfalls;

    fn turns(&self) -> Vec<&str> {
        self.rows.iter().flat_map(|row| &row.sightings).map(|sighting| sighting.turn.as_str()).collect()
    }

    fn note(&mut self, turn: &Noted) {
        self.note_errors(turn, false);
    }

    fn forget_turns(&mut self, is_gone: &dyn Fn(&str) -> bool) {
        self.forget_sightings(&|_, turn| is_gone(turn));
    }

    fn merge(&mut self, other: Self) {
        for Pitfall { key, sightings, worked_at, dismissed, harmless, warned_at, note, as_typed, .. } in other.rows {
            let row = self.row(&key);
            sightings.into_iter().rev().for_each(|sighting| row.add(sighting));
            row.worked_at = row.worked_at.max(worked_at);
            row.warned_at = row.warned_at.into_iter().chain(warned_at).min();
            row.as_typed |= as_typed;
            row.harmless |= harmless;
            // Neither side's advice is dropped.
            row.note = match (row.note.take(), note) {
                (Some(own), Some(other)) if !own.contains(&other) => Some(format!("{own}\n{other}")),
                (own, other) => own.or(other),
            };
            if dismissed && row.note.is_none() {
                (row.dismissed, row.sightings) = (true, Vec::new());
            }
        }
        self.tidy();
    }
}

impl Pitfalls {
    pub fn note_for_machine(&mut self, turn: &Noted) {
        self.note_errors(turn, true);
    }

    pub fn fill_for_machine(&mut self, stored: &[Noted]) {
        let known = hash::set(self.turns().into_iter().map(str::to_owned));
        for turn in stored.iter().filter(|turn| !known.iter().any(|id| id == turn.id)) {
            self.note_errors(turn, true);
        }
    }

    fn note_errors(&mut self, turn: &Noted, for_machine: bool) {
        for obstacle in turn.obstacles.iter().filter(|obstacle| may_be_the_machines(obstacle) == for_machine) {
            let (Some(key), Some(kind)) = (obstacle.keys.first(), obstacle.kind) else { continue };
            if !can_return(obstacle, kind) {
                continue;
            }
            let is_own_tool = obstacle.call.starts_with('{') && kind != Kind::Path;
            self.row(key).add(Sighting {
                turn: turn.id.to_owned(),
                session: turn.session.clone(),
                at: turn.at,
                project: for_machine.then(|| turn.project.to_owned()),
                harness: turn.harness.filter(|_| is_own_tool).map(str::to_owned),
                kind,
                error: obstacle.error.clone(),
                call: obstacle.call.clone(),
                about: obstacle.about.clone(),
                remedy: obstacle.remedy.clone(),
                edited: false,
                unknown: Unknown::new(),
            });
        }
        let passing: Vec<&Call> = turn.calls.iter().filter(|call| is_passing_suite(call)).collect();
        for row in &mut self.rows {
            row.harmless |=
                row.sightings.iter().any(|sighting| passing.iter().any(|call| sighting.is_printed_by(call)));
            if row.last_met() <= turn.at
                && row.worked_at < Some(row.last_met())
                && row.holds_in(turn.project, turn.harness)
                && row.is_ended_by(turn)
            {
                row.worked_at = Some(turn.at);
            }
        }
        self.tidy();
    }

    fn row(&mut self, key: &str) -> &mut Pitfall {
        match self.rows.iter().position(|row| row.key == key) {
            Some(at) => &mut self.rows[at],
            None => self.rows.push_mut(Pitfall { key: text::head(key, 16).to_owned(), ..Pitfall::default() }),
        }
    }

    fn tidy(&mut self) {
        self.rows.retain(|row| row.dismissed || !row.sightings.is_empty());
        let is_users = |row: &Pitfall| row.dismissed || row.note.is_some();
        self.rows.order_by_key(|row| Reverse((is_users(row), row.sessions() > 1, row.last_met())));
        self.rows.truncate(ROWS + self.rows.iter().filter(|row| is_users(row)).count());
    }

    /// Those that have returned in separate sessions, whether or not they are gone.
    pub fn recurring(&self) -> impl Iterator<Item = &Pitfall> {
        self.rows.iter().filter(|row| !row.dismissed && row.recurs())
    }

    pub fn with_key(&self, key: &str) -> Option<&Pitfall> {
        self.recurring().find(|row| row.key == text::head(key, 16))
    }

    pub fn with_id(&mut self, holder: &str, id: &str) -> Option<&mut Pitfall> {
        self.rows.iter_mut().find(|row| !row.dismissed && row.id(holder) == id)
    }

    /// Ends a pitfall for good. Only a hash of its error stays.
    pub fn dismiss(&mut self, holder: &str, id: &str) {
        if let Some(row) = self.with_id(holder, id) {
            (row.dismissed, row.sightings, row.note) = (true, Vec::new(), None);
        }
    }

    /// `is_gone` takes a sighting's project, if it names one, and its turn. Gives the user's advice that goes too.
    pub fn forget_sightings(&mut self, is_gone: &dyn Fn(Option<&str>, &str) -> bool) -> Vec<String> {
        for row in &mut self.rows {
            row.sightings.retain(|sighting| !is_gone(sighting.project.as_deref(), &sighting.turn));
        }
        let advice =
            self.rows.iter().filter(|row| row.sightings.is_empty()).filter_map(|row| row.note.clone()).collect();
        self.tidy();
        advice
    }

    pub fn mark_edited(&mut self, project: &str, turns: &[String], edited: bool) {
        let sightings = self.rows.iter_mut().flat_map(|row| &mut row.sightings);
        let is_own = |sighting: &Sighting| sighting.project.as_ref().is_none_or(|own| own == project);
        for sighting in sightings.filter(|sighting| is_own(sighting) && turns.contains(&sighting.turn)) {
            sighting.edited = edited;
        }
    }

    /// Follows a merge of projects.
    pub fn rename_project(&mut self, from: &str, into: &str) {
        let sightings = self.rows.iter_mut().flat_map(|row| &mut row.sightings);
        for sighting in sightings.filter(|sighting| sighting.project.as_deref() == Some(from)) {
            sighting.project = Some(into.to_owned());
        }
    }
}
