//! A small record of every turn, stored or not: how it went and what it was given. It holds no task or
//! output. Statistics are read from it, and later feedback finds its turn through it.

use std::collections::BTreeMap;
use std::ops::Range;

use pawl_protocol::LoggedLoop;
use pawl_protocol::console::answer::TurnVerdict;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::hash;
use crate::base::time::oldest_first;
use crate::memory::records::{self, exchanges};
use crate::memory::upkeep::retention;
use crate::project::Project;
use crate::settings::Settings;
use crate::store::tables::Table;
use crate::store::{Tx, Unknown, last_part};
use crate::turn::outcome::Outcome;

pub const TABLE: &str = Table::Turns.prefix();
pub const BY_TIME: &str = Table::TurnsByTime.prefix();
const FILED: &str = Table::Filed.prefix();
/// A project that may hold very many experiences keeps twice as many turns as it has of those.
const KEPT: usize = 20_000;

/// Confidence moves by this much with the outcome of a turn that was given the experience.
const CREDIT: f64 = 0.2;

/// An item that pawl put before the agent.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Given {
    pub id: String,
    pub reason: String,
    /// Whether it was a fix for an error, rather than experience at the start.
    pub hint: bool,
    /// A hash of a hint's text, which tells it from the experience's other fixes.
    pub mark: Option<String>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// What a live session did for a turn.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Help {
    pub given: Vec<Given>,
    /// `given` or `withheld`, if the turn took part in the holdout.
    pub arm: Option<String>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Help {
    pub const GIVEN: &str = "given";
    pub const WITHHELD: &str = "withheld";

    pub fn is_withheld(&self) -> bool {
        self.arm.as_deref() == Some(Self::WITHHELD)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Logged {
    /// What identifies the turn, hashed.
    pub key: String,
    pub id: String,
    pub at: u64,
    pub harness: Option<String>,
    /// A hash of the session's id. Earlier releases did not keep it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    pub outcome: Outcome,
    pub experience: Option<String>,
    /// The id of what was asked and answered. A turn from a release that kept none lacks the next two as well.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exchange: Option<String>,
    /// How many calls met each error, by its most exact look-up key.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub errors: BTreeMap<String, u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub loops: Vec<LoggedLoop>,
    pub help: Help,
    /// What the given experiences have been credited so far, so that a revision moves only the difference.
    pub credit: f64,
    /// How many of them have had it.
    pub credited: usize,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Logged {
    /// Whether two entries with one key, in different projects, are one turn. An embedder's ids need only be unique
    /// in a project, while those of the harnesses that pawl knows begin with the harness's name.
    pub fn is_same_turn(&self, other: &Self) -> bool {
        let Some(harness) = self.harness.as_ref().filter(|_| self.harness == other.harness) else { return false };
        match self.session.as_ref().zip(other.session.as_ref()) {
            Some((own, others)) => own == others,
            None => self.id.starts_with(&format!("{harness}:")),
        }
    }

    pub fn filed_key(&self, project: &Project) -> String {
        format!("{FILED}{}/{}", self.key, project.id)
    }

    /// Lets the turn be found without knowing its project.
    pub fn file(&self, tx: &mut Tx, project: &Project) {
        if self.harness.is_some() {
            tx.put_bytes(self.filed_key(project), Vec::new());
        }
    }
}

/// The entries that other projects have for the same turn.
pub fn copies(tx: &mut Tx, project: &Project, logged: &Logged) -> Result<Vec<(Project, Logged)>> {
    let mut copies = Vec::new();
    for filed in tx.scan_keys(&format!("{FILED}{}/", logged.key), None, 100)? {
        if let Some(other) = Project::load(tx, last_part(&filed))?.filter(|other| other.id != project.id)
            && let Some(copy) = load(tx, &other, &logged.key)?.filter(|copy| copy.is_same_turn(logged))
        {
            copies.push((other, copy));
        }
    }
    Ok(copies)
}

/// A harness's ids are unique. Those in a file of turns may not be, so there the task counts too.
pub fn key(id: &str, task_unless_from_harness: Option<&str>) -> String {
    hash::key(&[id, task_unless_from_harness.unwrap_or_default()])
}

pub fn load(tx: &mut Tx, project: &Project, key: &str) -> Result<Option<Logged>> {
    Ok(tx.get_many(&[project.key(&format!("{TABLE}{key}"))])?.pop())
}

/// The turns from a time on, oldest first.
pub fn since(tx: &mut Tx, project: &Project, from: u64) -> Result<Vec<Logged>> {
    within(tx, project, from..u64::MAX)
}

pub fn within(tx: &mut Tx, project: &Project, span: Range<u64>) -> Result<Vec<Logged>> {
    let bound = |at: u64| project.key(&format!("{BY_TIME}{}", oldest_first(at)));
    let (mut keys, end) = (tx.scan_keys(&project.key(BY_TIME), Some(&bound(span.start)), usize::MAX)?, bound(span.end));
    keys.retain(|key| span.end == u64::MAX || *key < end);
    tx.get_many(&keys.iter().map(|key| project.key(&format!("{TABLE}{}", last_part(key)))).collect::<Vec<_>>())
}

fn time_key(project: &Project, logged: &Logged) -> String {
    project.key(&format!("{BY_TIME}{}/{}", oldest_first(logged.at), logged.key))
}

pub fn remove(tx: &mut Tx, project: &mut Project, key: &str) -> Result<()> {
    if let Some(logged) = load(tx, project, key)? {
        tx.delete(project.key(&format!("{TABLE}{key}")));
        tx.delete(time_key(project, &logged));
        tx.delete(logged.filed_key(project));
        if let Some(id) = &logged.exchange {
            exchanges::remove(tx, project, id)?;
        }
        project.add("turns", -1);
        project.save(tx);
    }
    Ok(())
}

pub fn save(tx: &mut Tx, project: &mut Project, logged: &Logged) -> Result<()> {
    let key = project.key(&format!("{TABLE}{}", logged.key));
    if !tx.has(&key)? {
        tx.put_bytes(time_key(project, logged), Vec::new());
        logged.file(tx, project);
        project.add("turns", 1);
    }
    tx.put(key, logged);
    if project.count("turns") > KEPT.max(2 * project.count("experiences")) {
        for oldest in tx.scan_keys(&project.key(BY_TIME), None, 1)? {
            remove(tx, project, last_part(&oldest))?;
            tx.delete(oldest);
        }
    }
    project.save(tx);
    Ok(())
}

/// Saves a turn whose outcome may have changed, and passes the change on to what it was given.
pub fn settle(tx: &mut Tx, project: &mut Project, settings: &Settings, logged: &mut Logged) -> Result<()> {
    let credit = match logged.outcome.verdict() {
        TurnVerdict::Fail => -CREDIT,
        TurnVerdict::Unknown if logged.outcome.restated => -CREDIT / 2.0,
        TurnVerdict::Unknown if logged.outcome.score() < 0.7 => 0.0,
        _ => CREDIT,
    };
    for (at, given) in logged.help.given.iter().enumerate() {
        let shift = if at < logged.credited { credit - logged.credit } else { credit };
        if shift == 0.0 || given.hint {
            continue;
        }
        if tx.has(&records::key(project, &given.id))? {
            pass_on_credit(tx, project, settings, &given.id, shift)?;
        } else {
            let mut global = Project::global(tx)?;
            pass_on_credit(tx, &mut global, settings, &given.id, shift)?;
        }
    }
    (logged.credit, logged.credited) = (credit, logged.help.given.len());
    save(tx, project, logged)
}

fn pass_on_credit(tx: &mut Tx, owner: &mut Project, settings: &Settings, id: &str, shift: f64) -> Result<()> {
    let experience = records::update(tx, owner, id, |experience| experience.shift_confidence(shift))?;
    if let Some(spent) = experience.filter(|experience| retention::is_spent(experience, settings)) {
        owner.add("collected", 1);
        records::remove(tx, owner, &spent)?;
    }
    Ok(())
}

/// Applies later news of a turn to its log entry, its experience and what it was given.
pub fn revise(
    tx: &mut Tx,
    project: &mut Project,
    settings: &Settings,
    key: &str,
    news: impl FnOnce(&mut Outcome),
) -> Result<Option<Logged>> {
    let Some(mut logged) = load(tx, project, key)? else { return Ok(None) };
    let before = logged.outcome.clone();
    news(&mut logged.outcome);
    if logged.outcome != before {
        if let Some(id) = &logged.experience {
            records::update(tx, project, id, |experience| experience.outcome = logged.outcome.clone())?;
        }
        settle(tx, project, settings, &mut logged)?;
    }
    Ok(Some(logged))
}
