//! Errors that return in separate sessions, and that no edit of the code ends.
//! Those that may be the machine's are kept in the global project, and so are never shared with a team.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::{Noted, Notes};
use crate::base::hash;
use crate::base::pattern::URL;
use crate::base::text::{self, among, contains_any, quote};
use crate::store::Unknown;
use crate::store::tables::Table;
use crate::trace::call::Call;
use crate::trace::failure::{Cause, Kind};
use crate::trace::fix::{Obstacle, Remedy};
use crate::trace::{safety, shell};

/// Errors that are kept. Those that have been seen in one session only go first.
const ROWS: usize = 100;
const SESSIONS_KEPT: usize = 12;
/// Programs that come with a system, or that any project may call for.
const GENERAL_TOOLS: &str = "cat grep egrep sed awk ls find xargs date stat head tail sort cp du tar base64 readlink realpath \
    mktemp timeout rg fd jq yq tree wget curl gh docker docker-compose python pip sha256sum md5sum nproc tac ss lsof";
const UNMATCHED_PATTERN: &str = "this shell refuses a whole command if any unquoted pattern in it matches no file";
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
    key: String,
    /// One for each session, newest first.
    sightings: Vec<Sighting>,
    /// When the same call last worked with no help.
    #[serde(skip_serializing_if = "Option::is_none")]
    worked_at: Option<u64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    dismissed: bool,
    #[serde(flatten)]
    unknown: Unknown,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Sighting {
    turn: String,
    session: String,
    at: u64,
    /// Only for an error that may be the machine's.
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<String>,
    /// Only for an error of one of a harness's own tools.
    #[serde(skip_serializing_if = "Option::is_none")]
    harness: Option<String>,
    kind: Kind,
    error: String,
    call: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    about: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    remedy: Option<Remedy>,
    /// Whether the user has put their own text in the turn's record, which may correct this remedy.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    edited: bool,
    #[serde(flatten)]
    unknown: Unknown,
}

fn program(call: &str) -> String {
    shell::with_filters(call).first().map(|segment| segment.program().0).unwrap_or_default()
}

fn may_be_the_machines(obstacle: &Obstacle) -> bool {
    match obstacle.kind {
        Some(Kind::Glob | Kind::Program) => true,
        Some(Kind::Usage) => among(&program(&obstacle.call), GENERAL_TOOLS) && !obstacle.call.starts_with("python"),
        _ => false,
    }
}

/// Whether an error could meet another session, and is not about the code or about this moment.
fn can_return(obstacle: &Obstacle, kind: Kind) -> bool {
    let is_temporary = |word: &str| word.split('/').rev().skip(1).any(|folder| among(folder, "tmp temp"));
    let names_temporary_file = obstacle.error.split([' ', '\'', '"']).any(is_temporary);
    // Where a shell keeps its folder, a relative `cd` fails once it is already there.
    let is_relative_move = obstacle.call.strip_prefix("cd ").is_some_and(|folder| !folder.starts_with(['/', '~']));
    let is_passing = obstacle.remedy.is_none() && (names_temporary_file || is_relative_move);
    match kind {
        Kind::Path => obstacle.about.is_some() && !is_passing,
        Kind::Module => !is_passing,
        _ => kind.is_in_the_surroundings() || kind == Kind::Other,
    }
}

impl Sighting {
    fn is_in_shell(&self) -> bool {
        !self.call.starts_with('{')
    }

    /// A chain is kept whole when its culprit cannot be told, and its start then says nothing of the error.
    fn is_chain(&self) -> bool {
        self.is_in_shell() && shell::segments(&self.call).len() > 1
    }

    /// Looking in a wrong place, a tool's passing trouble, or an error from somewhere in a chain can happen twice by chance.
    fn may_be_chance(&self) -> bool {
        let is_weak = match self.kind {
            Kind::Path => !self.is_in_shell() || among(&program(&self.call), GENERAL_TOOLS),
            Kind::Other => !self.is_in_shell(),
            _ => false,
        };
        (is_weak || self.is_chain()) && self.remedy.is_none()
    }

    /// Whether a call does the very thing that failed.
    fn is_repeated_by(&self, call: &Call) -> bool {
        let about = self.about.as_deref();
        if !self.is_in_shell() {
            let names_it = |value: &serde_json::Value| about.is_some() && value.as_str() == about;
            return !call.is_shell() && (call.arguments.values().any(names_it) || call.input == self.call);
        }
        let first = self.call.split(' ').next().unwrap_or_default();
        if !call.command.contains(first) {
            return false;
        }
        shell::with_filters(&call.command).iter().any(|segment| match (self.kind, about) {
            (Kind::Program, Some(missing)) => segment.first() == missing,
            (Kind::Usage, Some(word)) if among(first, GENERAL_TOOLS) || !word.starts_with('-') => {
                segment.first() == first && segment.tokens.iter().take(3).any(|token| token == word)
            }
            _ => segment.words().join(" ") == self.call,
        })
    }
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

    fn stands(&self) -> bool {
        let by_edits =
            self.sightings.iter().filter(|sighting| sighting.remedy.as_ref().is_some_and(Remedy::is_only_edits));
        let needed = if self.sightings.iter().all(Sighting::may_be_chance) { 3 } else { 2 };
        self.sessions() >= needed
            && 3 * by_edits.count() < self.sessions()
            && self.worked_at.is_none_or(|worked| worked < self.last_met())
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
        self.example(project).map(Self::parts_of)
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
        // The line alone reads as if one file were missing.
        if sighting.kind == Kind::Glob && fix.is_none() && error.contains("no matches") {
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
        self.sightings.sort_by_key(|sighting| Reverse(sighting.at));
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
        for Pitfall { key, sightings, worked_at, dismissed, .. } in other.rows {
            let row = self.row(&key);
            sightings.into_iter().rev().for_each(|sighting| row.add(sighting));
            row.worked_at = row.worked_at.max(worked_at);
            if dismissed {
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
        for row in &mut self.rows {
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
        self.rows.sort_by_key(|row| Reverse((row.dismissed, row.sessions() > 1, row.last_met())));
        self.rows.truncate(ROWS + self.rows.iter().filter(|row| row.dismissed).count());
    }

    pub fn standing(&self) -> impl Iterator<Item = &Pitfall> {
        self.rows.iter().filter(|row| row.stands())
    }

    /// Ends a pitfall for good. Only a hash of its error stays.
    pub fn dismiss(&mut self, holder: &str, id: &str) {
        for row in self.rows.iter_mut().filter(|row| row.id(holder) == id) {
            (row.dismissed, row.sightings) = (true, Vec::new());
        }
    }

    /// `is_gone` takes a sighting's project, if it names one, and its turn.
    pub fn forget_sightings(&mut self, is_gone: &dyn Fn(Option<&str>, &str) -> bool) {
        for row in &mut self.rows {
            row.sightings.retain(|sighting| !is_gone(sighting.project.as_deref(), &sighting.turn));
        }
        self.tidy();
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
