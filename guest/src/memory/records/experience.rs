//! The stored record of what a turn taught.

use pawl_protocol::console::answer::TurnVerdict;
use serde::{Deserialize, Serialize};

use super::edit::Unedited;
use super::turn_log;
use crate::base::number::round;
use crate::base::{hash, text};
use crate::memory::lessons::title;
use crate::memory::search::terms;
use crate::project::derived::RULES;
use crate::store::Unknown;
use crate::trace::files::{self, File};
use crate::trace::fix::Obstacle;
use crate::turn::outcome::Outcome;

/// The origin of the experiences that stand for the entries of `LESSONS.md`.
pub const LESSON_ORIGIN: &str = "lessons-file";

/// The origin of what an agent saved. Its text is the `report`, which earlier releases quote as history too.
const AGENT_ORIGIN: &str = "agent";

/// What a model made of a turn.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Reflection {
    pub what_worked: String,
    pub what_failed: String,
    pub what_to_try_differently: String,
    pub reusable_lesson: String,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Experience {
    pub id: String,
    /// The ids of the turns that it holds: one, and its exact repeats.
    pub sources: Vec<String>,
    /// When the latest of those turns began.
    pub at: u64,
    /// When it was last learned, given to an agent or edited.
    pub touched: u64,
    /// `turn`, `user`, `agent`, `lessons-file`, or the source that an imported record names.
    pub origin: String,
    pub harness: Option<String>,
    pub session: Option<String>,
    /// The id of the goal that the turn worked towards.
    pub goal: Option<String>,
    pub task: String,
    /// The id of the turn whose task begins `task`, if this one only went on with it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub follows: Option<String>,
    pub pattern: Option<String>,
    pub outcome: Outcome,
    pub files: Vec<File>,
    /// Checks that passed.
    pub checks: Vec<String>,
    /// Other commands that worked.
    pub commands: Vec<String>,
    /// The tools in order, with runs of one tool collapsed.
    pub tools: Vec<String>,
    pub obstacles: Vec<Obstacle>,
    /// The sentence of the agent's answer that says most.
    pub report: Option<String>,
    pub reflection: Option<Reflection>,
    /// The user's own text, which is shown in place of all else.
    pub note: Option<String>,
    /// Whether the user chose to keep what looks like a secret in it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub as_typed: bool,
    /// What taking the note away restores.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unedited: Option<Unedited>,
    pub terms: String,
    /// Whether its terms were made under rules that know passwords in commands. Earlier ones may hold any.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub screened: bool,
    pub confidence: f64,
    /// How often it was given to an agent.
    pub uses: u32,
    /// Why it was last given to an agent.
    pub last_reason: Option<String>,
    pub pinned: bool,
    /// Whether it has proved useful, and so is collected after those that have not.
    pub old: bool,
    /// The group of alike experiences that it was merged into.
    pub group: Option<String>,
    /// Set on an imported record that a merged one stands for. It is kept, but never recalled.
    pub absorbed: bool,
    /// The version of the rules that its terms and errors were derived under.
    pub rules: u32,
    /// The look-up keys that it is filed under. A change of weights would make them impossible to work out again.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub indexed_under: Vec<String>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Experience {
    /// A record with no turn behind it.
    pub fn written(id: String, origin: &str, text: &str, now: u64) -> Self {
        Self {
            id,
            at: now,
            touched: now,
            origin: origin.to_owned(),
            note: Some(text.to_owned()),
            terms: terms::of_note(text),
            screened: true,
            confidence: 1.0,
            old: true,
            rules: RULES,
            ..Self::default()
        }
    }

    /// A note of an agent's, which has none of the standing of the user's own text.
    pub fn saved_by_agent(project: &str, text: &str, at: u64) -> Self {
        let written = Self::written(hash::id(&[project, AGENT_ORIGIN, text]), AGENT_ORIGIN, text, at);
        Self { note: None, report: Some(text.to_owned()), ..written }
    }

    pub fn agents_note(&self) -> Option<&str> {
        self.report.as_deref().filter(|_| self.origin == AGENT_ORIGIN)
    }

    /// The key of one of its turns in the turn log.
    pub fn turn_key(&self, turn: &str) -> String {
        turn_log::key(turn, self.harness.is_none().then_some(&self.task))
    }

    /// What it was about, if its task or its answer says.
    pub fn title(&self) -> Option<String> {
        title::title(&self.task, self.report.as_deref().filter(|_| self.origin != AGENT_ORIGIN).unwrap_or_default())
    }

    /// Its title or else the start of its task, for a list in which every record has a line.
    pub fn heading(&self) -> String {
        let text = match (&self.note, &self.reflection) {
            (Some(note), _) if self.task.is_empty() => note,
            (_, Some(reflection)) if self.task.is_empty() => &reflection.reusable_lesson,
            _ => self.agents_note().unwrap_or(&self.task),
        };
        self.title().unwrap_or_else(|| text::clip(&text::one_line(text), 100))
    }

    /// The files that it edited and that another task could be pointed to.
    pub fn edited_paths(&self) -> impl Iterator<Item = String> {
        self.files.iter().filter(|file| file.edited).filter_map(|file| files::portable(&file.path)).map(str::to_owned)
    }

    /// Whether a turn stands behind it.
    pub fn is_scored(&self) -> bool {
        self.origin == "turn" || self.outcome.imported_score.is_some()
    }

    pub fn has_lesson(&self) -> bool {
        let is_written = self.note.is_some() || self.reflection.is_some() || self.agents_note().is_some();
        is_written || self.obstacles.iter().any(|obstacle| obstacle.fix.is_some())
    }

    pub fn is_failure(&self) -> bool {
        self.note.is_none() && self.outcome.verdict() == TurnVerdict::Fail
    }

    pub fn shift_confidence(&mut self, by: f64) {
        self.confidence = round((self.confidence + by).clamp(0.05, 1.0));
    }

    /// Equal for turns that had the same task and went the same way.
    pub fn content_key(&self) -> String {
        let task = text::one_line(&self.task).to_lowercase();
        let edited = hash::set(self.files.iter().filter(|file| file.edited).map(|file| file.path.as_str()));
        let errors = self.obstacles.iter().flat_map(|obstacle| {
            [obstacle.keys.first().map_or("", String::as_str), obstacle.fix.as_deref().unwrap_or_default()]
        });
        let polarity = if self.is_failure() { "failed" } else { "" };
        hash::key(
            &[task.as_str(), polarity]
                .into_iter()
                .chain(edited)
                .chain(errors)
                .chain(self.checks.iter().map(String::as_str))
                .collect::<Vec<_>>(),
        )
    }

    /// From 0 to 999. When space runs out, the least worthy experiences of a generation go first.
    pub fn worth(&self) -> u32 {
        let outcome = match self.outcome.verdict() {
            TurnVerdict::Pass => (1.0 + self.outcome.estimate()) / 2.0,
            _ => (self.outcome.score() + self.outcome.estimate()) / 2.0,
        };
        let substance = f64::from(self.has_lesson()) + f64::from(self.outcome.difficulty() != "low");
        // Coarse, so that age decides among the roughly equal.
        let worth = ((0.2 * substance + 0.6 * outcome) * self.confidence * 5.0).round() * 199.0;
        if self.absorbed { 0 } else { worth as u32 }
    }
}
