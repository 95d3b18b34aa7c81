//! Atomic facts about a project, such as its test command. Each key has one value, and keeps its history.

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::number::round;
use crate::base::redact::excerpt;
use crate::base::{hash, text};
use crate::memory::records::experience::Experience;
use crate::memory::records::tombstones;
use crate::project::Project;
use crate::store::tables::Table;
use crate::store::{Tx, Unknown};
use crate::trace::commands::{self, Goal};

const KEY: &str = Table::Facts.prefix();
const KEPT: usize = 200;
pub const LONGEST_NAME: usize = 100;
pub const LONGEST_VALUE: usize = 1000;
/// Imported tool sequences are many and say little, so they get only a part of the room.
const SEQUENCES_KEPT: usize = 12;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Claim {
    pub object: String,
    /// `user-confirmed`, `tool-derived`, `model-inferred`, `merged` or `chat-mention`.
    pub source: String,
    pub confidence: f64,
    pub at: u64,
    /// The experience that it was derived from.
    pub experience: Option<String>,
    /// Whether the user chose to keep what looks like a secret in it.
    #[serde(rename = "asTyped", skip_serializing_if = "std::ops::Not::not")]
    pub as_typed: bool,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fact {
    pub id: String,
    pub subject: String,
    pub predicate: String,
    pub claim: Claim,
    /// Claims that were superseded or outweighed, oldest first.
    pub history: Vec<Claim>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Fact {
    /// The id by which a user names it. Its own is the same in every project.
    pub fn id_in(&self, project: &Project) -> String {
        hash::id(&[&project.id, &self.id])
    }

    /// Whether it is a tool sequence, a kind of task or a narrow test run that the first release took from a turn.
    pub fn is_noise(&self) -> bool {
        self.claim.experience.is_some() && commands::run_of(&self.claim.object).is_none()
    }

    /// What a tombstone names. It covers one value, since the fact itself may be set or learned anew.
    pub fn mark_of(&self, claim: &Claim) -> String {
        hash::id(&[&self.id, &claim.object])
    }

    /// Keeps an import from bringing back any value that this fact has had.
    pub fn bury(&self, tx: &mut Tx, project: &Project) {
        for claim in self.history.iter().chain([&self.claim]) {
            tombstones::bury(tx, project, &self.mark_of(claim));
        }
    }
}

pub const PROJECT: &str = Table::Project.prefix();
pub const CONFIRMED: &str = "user-confirmed";

fn weight(source: &str) -> u8 {
    match source {
        CONFIRMED => 4,
        "tool-derived" => 3,
        "model-inferred" | "merged" => 2,
        "chat-mention" => 1,
        _ => 0,
    }
}

fn subject_form(subject: &str) -> String {
    let subject = excerpt(subject, 200);
    match subject.split_once(':') {
        Some((kind, rest)) if text::among(&kind.to_lowercase(), "workspace project") => {
            format!("{}:{rest}", kind.to_lowercase())
        }
        _ => subject,
    }
}

pub fn predicate_form(predicate: &str) -> String {
    let lower = excerpt(predicate, LONGEST_NAME).to_lowercase();
    let joined = lower.split([' ', '_', '-']).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-");
    let alias = match joined.as_str() {
        "deploy" | "deploy-cmd" | "deployment-command" => "deploy-command",
        "build" => "build-tool",
        "test" | "run-tests" => "test-command",
        "effective-tools" => "effective-tool-sequence",
        "failed-tools" => "failed-tool-sequence",
        "task-pattern" => "task-type",
        other => other,
    };
    alias.to_owned()
}

/// A project's facts, the least recently updated first.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    pub facts: Vec<Fact>,
    #[serde(flatten)]
    unknown: Unknown,
}

impl Facts {
    pub fn load(tx: &mut Tx, project: &Project) -> Result<Self> {
        Ok(tx.get_many(&[project.key(KEY)])?.pop().unwrap_or_default())
    }

    pub fn save(mut self, tx: &mut Tx, project: &Project) {
        let is_sequence = |fact: &Fact| fact.predicate.contains("-tool-sequence");
        let mut excess = self.facts.iter().filter(|fact| is_sequence(fact)).count().saturating_sub(SEQUENCES_KEPT);
        self.facts.retain(|fact| {
            let goes = excess > 0 && is_sequence(fact);
            excess -= usize::from(goes);
            !goes
        });
        while self.facts.len() > KEPT {
            let weakest = (0..self.facts.len()).min_by_key(|&at| weight(&self.facts[at].claim.source));
            // What the user set is never dropped.
            let Some(weakest) = weakest.filter(|&at| self.facts[at].claim.source != CONFIRMED) else { break };
            self.facts.remove(weakest);
        }
        if self.facts.is_empty() { tx.delete(project.key(KEY)) } else { tx.put(project.key(KEY), &self) }
    }

    /// The same value again gains confidence. Another replaces it, unless its source is weaker.
    pub fn claim(&mut self, subject: &str, predicate: &str, mut claim: Claim) -> &Fact {
        let (subject, predicate) = (subject_form(subject), predicate_form(predicate));
        if claim.source != CONFIRMED {
            claim.object = excerpt(&claim.object, 300);
        }
        let id = hash::id(&[&subject, &predicate]);
        let Some(at) = self.facts.iter().position(|fact| fact.id == id) else {
            return self.facts.push_mut(Fact { id, subject, predicate, claim, ..Fact::default() });
        };
        let mut fact = self.facts.remove(at);
        let is_weaker = weight(&claim.source) < weight(&fact.claim.source);
        if claim.object == fact.claim.object {
            let confidence =
                if claim == fact.claim { claim.confidence } else { round((fact.claim.confidence + 0.1).min(1.0)) };
            fact.claim = Claim { confidence, ..if is_weaker { fact.claim } else { claim } };
        } else {
            let is_older = weight(&claim.source) == weight(&fact.claim.source) && claim.at < fact.claim.at;
            let loser = if is_weaker || is_older { claim } else { std::mem::replace(&mut fact.claim, claim) };
            fact.history.retain(|earlier| earlier.object != loser.object);
            fact.history.push(loser);
            text::keep_last(&mut fact.history, 5);
        }
        self.facts.push_mut(fact)
    }

    /// Takes in a fact from elsewhere, with its history. Gives a sentence if a value that the user set has lost.
    pub fn join(&mut self, new: Fact) -> Option<String> {
        let Some(known) = self.facts.iter().find(|known| known.id == new.id).map(|known| known.claim.clone()) else {
            self.facts.push(new);
            return None;
        };
        let fact = self.claim(&new.subject, &new.predicate, new.claim.clone());
        let lost = [known, new.claim]
            .into_iter()
            .find(|claim| claim.source == CONFIRMED && claim.object != fact.claim.object)?;
        Some(format!("the fact `{}` is now `{}`, in place of `{}`", fact.predicate, fact.claim.object, lost.object))
    }

    /// Drops what was derived from an experience. The claim before it, if there is one, stands again.
    pub fn retract(&mut self, experience: &str) {
        let is_derived = |claim: &Claim| claim.experience.as_deref() == Some(experience);
        self.facts.retain_mut(|fact| {
            fact.history.retain(|claim| !is_derived(claim));
            !is_derived(&fact.claim) || fact.history.pop().map(|earlier| fact.claim = earlier).is_some()
        });
    }
}

pub fn learn(tx: &mut Tx, project: &Project, experience: &Experience) -> Result<()> {
    let runs: Vec<_> = experience.checks.iter().filter_map(|check| commands::run_of(check)).collect();
    if runs.is_empty() {
        return Ok(());
    }
    let mut facts = Facts::load(tx, project)?;
    let mut claim = |predicate: &str, object: &str, source: &str| {
        let claim = Claim {
            object: object.to_owned(),
            source: source.to_owned(),
            confidence: 0.5,
            at: experience.at,
            experience: Some(experience.id.clone()),
            ..Claim::default()
        };
        let fact = facts.claim(PROJECT, predicate, claim);
        tombstones::lift(tx, project, &fact.mark_of(&fact.claim));
    };
    for run in runs {
        claim(if run.goal == Goal::Test { "test-command" } else { "check-command" }, &run.command, "tool-derived");
    }
    facts.save(tx, project);
    Ok(())
}

#[test]
fn a_weak_source_cannot_overwrite_a_strong_one() {
    let claim = |object: &str, source: &str, at| Claim {
        object: object.into(),
        source: source.into(),
        confidence: 0.5,
        at,
        ..Claim::default()
    };
    let mut facts = Facts::default();
    facts.claim("Project:shop", "deploy", claim("make ship", "tool-derived", 1));
    facts.claim("project:shop", " Deploy_Command", claim("make ship", "tool-derived", 2));
    assert_eq!((facts.facts.len(), facts.facts[0].claim.confidence), (1, 0.6));
    facts.claim("project:shop", "deploy cmd", claim("./release", CONFIRMED, 3));
    facts.claim("project:shop", "deploy", claim("scp", "model-inferred", 4));
    let fact = &facts.facts[0];
    assert_eq!((fact.predicate.as_str(), fact.claim.object.as_str()), ("deploy-command", "./release"));
    assert_eq!(fact.history.iter().map(|claim| claim.object.as_str()).collect::<Vec<_>>(), ["make ship", "scp"]);
}
