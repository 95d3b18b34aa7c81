//! What a session is told at its start of those before it.

use serde::{Deserialize, Serialize};

use super::lessons::lesson::{listed, said};
use super::notes::pitfalls::{Pitfall, Pitfalls};
use super::notes::recent::{Recent, Stop};
use super::notes::recipes::Recipes;
use super::notes::{self, Noted, Notes};
use crate::base::error::Result;
use crate::base::language::Language;
use crate::base::order::Order;
use crate::base::{prose, text, time};
use crate::project::{Project, block, injection};
use crate::store::{Tx, Unknown};
use crate::trace::commands::Goal;
use crate::trace::safety;

/// For all the lines. With the wrapper that is about 1,000 characters.
const BUDGET: usize = 900;
const PITFALLS_BUDGET: usize = 560;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Brief {
    lines: Vec<String>,
    /// The line on the last session, which `files` end.
    stop: Option<String>,
    pub files: Vec<String>,
    /// The ids of the pitfalls that begin `lines`.
    pitfalls: Vec<String>,
    /// Those of the pitfalls whose lines hold the user's own advice.
    advised: Vec<String>,
    /// Those that the project's own files tell of.
    #[serde(skip)]
    told_elsewhere: Vec<String>,
    #[serde(flatten)]
    unknown: Unknown,
}

/// Who a brief is for.
pub struct Reader<'a> {
    pub harness: &'a str,
    pub session: &'a str,
    pub is_delegated: bool,
    /// What the project's own files tell the agent.
    pub instructions: &'a str,
}

/// The pitfalls that sessions are warned of.
pub fn pitfalls(
    tx: &mut Tx,
    project: &Project,
    stored: &[Noted],
    harness: Option<&str>,
) -> Result<Vec<(String, Pitfall)>> {
    let mut found = recurring(tx, project, stored, harness)?;
    found.retain(|(_, pitfall)| !pitfall.is_gone());
    Ok(found)
}

/// The pitfalls of a project and of the machine, each with its id, the most often met first.
pub fn recurring(
    tx: &mut Tx,
    project: &Project,
    stored: &[Noted],
    harness: Option<&str>,
) -> Result<Vec<(String, Pitfall)>> {
    let global = Project::global(tx)?;
    let (mut own, mut machines) =
        (notes::read::<Pitfalls>(tx, project, project)?, notes::read::<Pitfalls>(tx, &global, project)?);
    own.fill(stored);
    machines.fill_for_machine(stored);
    let mut found = Vec::new();
    for (holder, pitfalls) in [(project, &own), (&global, &machines)] {
        let holding = pitfalls.recurring().filter(|pitfall| pitfall.holds_in(&project.id, harness));
        found.extend(holding.map(|pitfall| (pitfall.id(&holder.id), pitfall.clone())));
    }
    found.order_by_key(|(_, pitfall)| {
        std::cmp::Reverse((pitfall.note.is_some(), pitfall.sessions(), pitfall.last_met()))
    });
    Ok(found)
}

/// Whether a text holds a command whole, and not as the start of a longer word.
fn names(instructions: &str, command: &str) -> bool {
    let goes_on = |c: char| c.is_alphanumeric() || c == ':' || c == '-';
    instructions.match_indices(command).any(|(at, _)| {
        !instructions[at + command.len()..].starts_with(goes_on) && !instructions[..at].ends_with(char::is_alphanumeric)
    })
}

fn commands_line(recipes: &Recipes, instructions: &str) -> Option<String> {
    let best = recipes.best();
    let of_goal = |goal: Goal| {
        let is_told = |command: &str| names(instructions, command) || block::has(instructions, command);
        let commands = best.iter().filter(|(own, command)| *own == goal && !is_told(command));
        let commands: Vec<String> = commands.map(|(_, command)| (*command).to_owned()).collect();
        (!commands.is_empty()).then(|| format!("{} {}", goal.name(), listed(&commands)))
    };
    let goals: Vec<String> = Goal::ALL.into_iter().filter_map(of_goal).collect();
    (!goals.is_empty()).then(|| format!("Commands that worked: {}.", goals.join("; ")))
}

fn stop_line(stop: &Stop) -> String {
    let quoted = |text: &str, limit| safety::advice_is_safe(text, "").then(|| said(&prose::shorten(text, limit)));
    let title = stop.title.and_then(|title| quoted(title, 70)).map(|title| format!(": {title}"));
    let undone = stop
        .undone
        .and_then(|undone| quoted(undone.trim_end_matches(['.', '。']), 200))
        .map(|undone| format!(" Left undone: {undone}."));
    format!("Last session, {}{}.{}", time::day(stop.at, 0), title.unwrap_or_default(), undone.unwrap_or_default())
}

impl Brief {
    pub fn write(tx: &mut Tx, project: &Project, reader: &Reader) -> Result<Self> {
        let unnoted = notes::unnoted(tx, project)?;
        let stored = Noted::of_records(project, &unnoted);
        let mut brief = Self::default();
        let mut room = PITFALLS_BUDGET;
        for (id, pitfall) in pitfalls(tx, project, &stored, Some(reader.harness))? {
            let Some(((error, ..), line)) = pitfall.parts(&project.id).zip(pitfall.line(&project.id)) else { continue };
            let left = room.checked_sub(text::length(&line) + 3);
            if reader.instructions.contains(&error) || block::has(reader.instructions, &pitfall.key) {
                brief.told_elsewhere.push(id);
            } else if left.is_some() || pitfall.note.is_some() {
                room = left.unwrap_or(0);
                brief.advised.extend(pitfall.note.map(|_| id.clone()));
                brief.pitfalls.push(id);
                brief.lines.push(line);
            }
        }
        let mut recipes = notes::read::<Recipes>(tx, project, project)?;
        recipes.fill(&stored);
        brief.lines.extend(commands_line(&recipes, reader.instructions));
        if reader.is_delegated {
            return Ok(brief);
        }
        let mut recent = notes::read::<Recent>(tx, project, project)?;
        recent.fill(&stored);
        if let Some(stop) = recent.last_stop(&notes::session_hash(reader.session)) {
            (brief.stop, brief.files) = (Some(stop_line(&stop)), stop.edited);
        }
        brief.shorten();
        Ok(brief)
    }

    /// Notes when each pitfall was first warned of, so that the report can tell whether it has stopped.
    pub fn note_warnings(&self, tx: &mut Tx, project: &Project) -> Result<()> {
        let (now, ids) = (tx.now, [&self.pitfalls[..], &self.told_elsewhere[..]].concat());
        for holder in [project.clone(), Project::global(tx)?].iter().filter(|_| !ids.is_empty()) {
            Pitfalls::change(tx, holder, |pitfalls| {
                for id in &ids {
                    pitfalls.with_id(&holder.id, id).map(|pitfall| pitfall.warned_at.get_or_insert(now));
                }
            })?;
        }
        Ok(())
    }

    /// What it tells of, in a few words each.
    pub fn topics(&self, language: Language) -> Vec<String> {
        let (count, plural) = (self.pitfalls.len(), if self.pitfalls.len() == 1 { "" } else { "s" });
        let topics = [
            (count > 0, language.pick(format!("{count} pitfall{plural}"), format!("{count} 个常见错误"))),
            (self.lines.len() > count, language.pick("commands that worked", "可用的命令").to_owned()),
            (self.all_lines().len() > self.lines.len(), language.pick("the last session", "上次会话").to_owned()),
        ];
        topics.into_iter().filter_map(|(is_told, topic)| is_told.then_some(topic)).collect()
    }

    /// The files go first, and then the rarest pitfalls. The user's own advice stays.
    fn shorten(&mut self) {
        while self.all_lines().iter().map(|line| text::length(line) + 1).sum::<usize>() > BUDGET {
            if self.files.pop().is_none() {
                if self.pitfalls.len() == self.advised.len() {
                    return;
                }
                self.pitfalls.pop();
                self.lines.remove(self.pitfalls.len());
            }
        }
    }

    pub fn all_lines(&self) -> Vec<String> {
        let edited = if self.files.is_empty() { String::new() } else { format!(" Edited {}.", listed(&self.files)) };
        // A date alone tells nothing.
        let stop = self
            .stop
            .iter()
            .filter(|stop| stop.contains('"') || !edited.is_empty())
            .map(|stop| format!("{stop}{edited}"));
        let (advised, others) = self.lines.split_at(self.advised.len().min(self.lines.len()));
        let others = others.iter().cloned().chain(stop).map(|line| injection::line(&line));
        advised.iter().map(|line| injection::typed_line(line)).chain(others).collect()
    }

    pub fn text(&self, project: &Project) -> Option<String> {
        let lines = self.all_lines();
        (!lines.is_empty()).then(|| injection::wrap(project, injection::BRIEF, &lines))
    }
}
