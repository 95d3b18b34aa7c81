//! How a project is tested, linted and built: the whole commands that worked in most of its recent sessions.

use serde::{Deserialize, Serialize};

use super::{Noted, Notes};
use crate::base::order::Order;
use crate::base::{hash, text};
use crate::store::Unknown;
use crate::store::tables::Table;
use crate::trace::commands::{self, Goal, Run};

/// The record is read at the start of every session. This holds about sixty sessions.
const LARGEST_BYTES: usize = 20_000;
/// What JSON adds to the texts of a turn, and to that of a run.
const TURN_BYTES: usize = 70;
const RUN_BYTES: usize = 65;
/// The code points that the commands may take in the brief.
const BUDGET: usize = 200;

/// A session weighs this share of the next one that had the same goal.
const DECAY: f64 = 0.9;
/// A goal's second command needs this share of the first one's weight, and two sessions.
const SECOND_SHARE: f64 = 0.3;
/// Tests often fail for a session or two. After this many without a pass, the command is at fault.
const FAILING_SESSIONS: usize = 3;
/// A command is replaced by one that began after its last pass, and has worked in this many sessions.
const REPLACING_SESSIONS: usize = 3;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Recipes {
    /// Newest first.
    turns: Vec<NotedTurn>,
    #[serde(flatten)]
    unknown: Unknown,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct NotedTurn {
    id: String,
    /// A hash of the session's id.
    session: String,
    at: u64,
    runs: Vec<Run>,
    #[serde(flatten)]
    unknown: Unknown,
}

/// What is known of one command.
#[derive(Default)]
struct Standing<'a> {
    command: &'a str,
    weight: f64,
    /// The times at which it passed, newest first, and one for each session.
    passes: Vec<u64>,
    failures_since_pass: usize,
    is_missing: bool,
}

impl Notes for Recipes {
    const TABLE: Table = Table::Recipes;

    fn turns(&self) -> Vec<&str> {
        self.turns.iter().map(|turn| turn.id.as_str()).collect()
    }

    fn note(&mut self, turn: &Noted) {
        self.note_runs(turn.id, &turn.session, turn.at, &turn.runs);
    }

    fn forget_turns(&mut self, is_gone: &dyn Fn(&str) -> bool) {
        self.turns.retain(|turn| !is_gone(&turn.id));
    }

    fn merge(&mut self, other: Self) {
        for mut turn in other.turns {
            turn.runs.retain(|run| commands::run_of(&run.command).is_some_and(|fit| fit.command == run.command));
            if self.turns.iter().all(|known| known.id != turn.id) {
                self.turns.push(turn);
            }
        }
        self.tidy();
    }
}

impl Recipes {
    fn note_runs(&mut self, turn: &str, session: &str, at: u64, runs: &[Run]) {
        self.turns.retain(|known| known.id != turn);
        let (id, session) = (turn.to_owned(), session.to_owned());
        self.turns.push(NotedTurn { id, session, at, runs: runs.to_vec(), unknown: Unknown::new() });
        self.tidy();
    }

    /// At most two commands for each goal, in the order of the goals.
    pub fn best(&self) -> Vec<(Goal, &str)> {
        let leaders = Goal::ALL.map(|goal| (goal, self.leaders(goal)));
        let (mut best, mut room) = (Vec::new(), BUDGET);
        // Every goal gets its first command before any gets a second.
        for rank in 0..2 {
            for (goal, commands) in &leaders {
                if let Some(&command) = commands.get(rank)
                    && let Some(left) = room.checked_sub(text::length(command))
                    && (rank == 0 || best.contains(&(*goal, commands[0])))
                {
                    room = left;
                    best.push((*goal, command));
                }
            }
        }
        best.order_by_key(|(goal, _)| *goal);
        best
    }

    /// Sorts the turns, keeps a session's last pass of each command and its last failure since, and bounds the size.
    fn tidy(&mut self) {
        self.turns.order_by(|a, b| (b.at, &b.id).cmp(&(a.at, &a.id)));
        let mut seen: Vec<(u64, bool)> = Vec::new();
        let mut bytes = 0;
        self.turns.retain_mut(|NotedTurn { id, session, runs, .. }| {
            runs.retain(|run| {
                let key = hash::of(&[session.as_str(), run.command.as_str()]);
                let is_news = !seen.contains(&(key, true)) && !seen.contains(&(key, run.passed));
                seen.push((key, run.passed));
                is_news
            });
            if runs.is_empty() {
                return false;
            }
            bytes += TURN_BYTES + id.len() + runs.iter().map(|run| RUN_BYTES + run.command.len()).sum::<usize>();
            bytes <= LARGEST_BYTES
        });
    }

    fn standings(&self, goal: Goal) -> Vec<Standing<'_>> {
        let mut standings: Vec<Standing> = Vec::new();
        let mut sessions: Vec<(&str, f64)> = Vec::new();
        for turn in &self.turns {
            for run in turn.runs.iter().filter(|run| run.goal == goal) {
                let known = sessions.iter().find(|(session, _)| *session == turn.session).map(|(_, weight)| *weight);
                let weight = known.unwrap_or_else(|| sessions.last().map_or(1.0, |(_, weight)| DECAY * weight));
                if known.is_none() {
                    sessions.push((turn.session.as_str(), weight));
                }
                let at = standings.iter().position(|known| known.command == run.command).unwrap_or(standings.len());
                if at == standings.len() {
                    standings.push(Standing { command: &run.command, ..Standing::default() });
                }
                let standing = &mut standings[at];
                if run.passed {
                    standing.weight += weight;
                    standing.passes.push(turn.at);
                } else if standing.passes.is_empty() {
                    standing.failures_since_pass += 1;
                    standing.is_missing |= run.is_missing;
                }
            }
        }
        standings
    }

    /// The best command for a goal, and perhaps a second that does something else.
    fn leaders(&self, goal: Goal) -> Vec<&str> {
        let mut working = self.standings(goal);
        working.retain(Standing::works);
        working.order_by(|a, b| b.weight.total_cmp(&a.weight));
        let mut current = working.iter().filter(|old| !working.iter().any(|new| new.replaces(old)));
        let Some(first) = current.next() else { return Vec::new() };
        let second = current.find(|other| {
            other.passes.len() >= 2
                && other.weight >= SECOND_SHARE * first.weight
                && !is_variant(first.command, other.command)
        });
        [first].into_iter().chain(second).map(|standing| standing.command).collect()
    }
}

impl Standing<'_> {
    fn works(&self) -> bool {
        !self.passes.is_empty() && !self.is_missing && self.failures_since_pass < FAILING_SESSIONS
    }

    fn replaces(&self, old: &Standing) -> bool {
        self.passes.len() >= REPLACING_SESSIONS
            && self.passes.last() > old.passes.first()
            && folder(self.command) == folder(old.command)
    }
}

fn folder(command: &str) -> Option<&str> {
    command.strip_prefix("cd ")?.split(' ').next()
}

/// Whether two commands differ only in options, or in words that one adds to the other.
fn is_variant(a: &str, b: &str) -> bool {
    let is_within = |part: &str, whole: &str| {
        let words = part.split(' ').take_while(|word| *word != "--");
        words.filter(|word| !word.starts_with('-')).all(|word| text::among(word, whole))
    };
    folder(a) == folder(b) && (is_within(a, b) || is_within(b, a))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(command: &str, passed: bool) -> Run {
        Run { goal: Goal::Test, command: command.to_owned(), passed, is_missing: false }
    }

    fn note(recipes: &mut Recipes, session: u64, run: Run) {
        recipes.note_runs(&format!("t{session}"), &format!("s{session}"), session, &[run]);
    }

    fn best(recipes: &Recipes) -> Vec<&str> {
        recipes.best().into_iter().map(|(_, command)| command).collect()
    }

    #[test]
    fn the_usual_command_wins_in_any_order_of_turns() {
        let commands = ["mix test", "mix test", "mix test --cover"];
        let (mut forward, mut backward) = (Recipes::default(), Recipes::default());
        for at in 0..3 {
            note(&mut forward, at as u64, run(commands[at], true));
            note(&mut backward, 2 - at as u64, run(commands[2 - at], true));
        }
        note(&mut forward, 0, run("mix test", true));
        assert_eq!(forward, backward);
        assert_eq!(best(&forward), ["mix test"]);
        forward.forget_turns(&|turn| turn != "t2");
        assert_eq!(best(&forward), ["mix test --cover"]);
        forward.merge(backward.clone());
        assert_eq!(forward, backward);
    }

    #[test]
    fn a_command_gives_way_when_it_is_replaced_or_gone() {
        let mut recipes = Recipes::default();
        for session in 0..23 {
            note(&mut recipes, session, run(if session < 20 { "mvn test" } else { "./gradlew test" }, true));
        }
        note(&mut recipes, 23, run("./gradlew test", false));
        assert_eq!(best(&recipes), ["./gradlew test"]);
        note(&mut recipes, 24, Run { is_missing: true, ..run("./gradlew test", false) });
        assert_eq!(best(&recipes), ["mvn test"]);
    }

    #[test]
    fn the_record_is_bounded() {
        let mut recipes = Recipes::default();
        for session in 0..400 {
            note(&mut recipes, session, run("make check", true));
        }
        assert!(serde_json::to_vec(&recipes).unwrap().len() <= LARGEST_BYTES);
    }
}
