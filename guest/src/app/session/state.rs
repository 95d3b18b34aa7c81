//! What a session keeps between events. It lives in the store, since each hook is a process of its own.

use std::collections::BTreeMap;

use pawl_protocol::Project as Place;
use pawl_protocol::session::Caller;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::error::Result;
use crate::base::hash;
use crate::base::language::Language;
use crate::base::time::{DAY, oldest_first};
use crate::guard::calls::History;
use crate::guard::steps::Thoughts;
use crate::memory::brief::Brief;
use crate::memory::leads::Lead;
use crate::memory::leads::held::Held;
use crate::memory::records::turn_log::Help;
use crate::project::{Project, place};
use crate::skills::usage::Use;
use crate::store::tables::Table;
use crate::store::{Tx, Unknown, last_part};
use crate::trace::call::Step;
use crate::turn::private::Private;
use crate::turn::reading::{FIRST_CALLS, LAST_CALLS};

const TABLE: &str = Table::Sessions.prefix();
const STEPS: &str = Table::SessionSteps.prefix();
const BY_DAY: &str = Table::SessionsByDay.prefix();
pub const LATEST: &str = Table::LatestSessions.prefix();

/// A session that is resumed later than this starts afresh.
const KEPT_DAYS: u64 = 30;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct OpenTurn {
    pub id: String,
    pub at: u64,
    pub task: String,
    /// The task of the turn before, if this prompt only answers or corrects that turn.
    pub earlier_task: Option<String>,
    /// The id of the turn that had that task.
    pub follows: Option<String>,
    pub pattern: Option<String>,
    /// Like the next two, it is stored in the pulse. Earlier releases stored it here.
    #[serde(skip_serializing)]
    pub calls: u32,
    #[serde(skip_serializing)]
    pub failed: u32,
    #[serde(skip_serializing)]
    pub requests: u32,
    pub guards: u32,
    /// Why the guard has ended it, for a host that sees its next request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended: Option<String>,
    pub steered: bool,
    pub rating: Option<pawl_protocol::Rating>,
    pub help: Help,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// The turn before, which the next prompt may correct.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ClosedTurn {
    pub id: String,
    /// Hashes of its task's words.
    pub words: Vec<u32>,
    /// The start of its task, for a next prompt that says only "go ahead".
    pub task: String,
    /// The id of the turn whose task that is, if this one only went on with it.
    pub follows: Option<String>,
    /// Whether its answer ended in a question, to which "no" is no correction.
    pub asked: bool,
    /// If the guard stepped in, the turn's id in the journal. pi gives a turn another one when it ends.
    pub guarded_as: Option<String>,
    pub help: Help,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct State {
    pub key: String,
    pub harness: String,
    pub session: String,
    pub is_delegated: bool,
    pub place: Place,
    pub model: Option<String>,
    /// That of the user's prompts, once one has shown it.
    pub language: Option<Language>,
    pub off: bool,
    /// The start of the day of its last event.
    pub day: u64,
    /// The lines of the profile, fixed at the start so that prompt caches hold.
    pub profile: Option<Vec<String>>,
    /// What it is told of earlier sessions, which is fixed likewise.
    pub brief: Option<Brief>,
    /// The recall that it has just got, until the host has checked its files.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub leads: Vec<Lead>,
    pub held: Held,
    /// What the agent has been given since the last compaction.
    pub seen: Vec<String>,
    pub open: Option<OpenTurn>,
    pub closed: Option<ClosedTurn>,
    /// Like the thoughts, it is stored in the pulse.
    #[serde(skip_serializing)]
    pub history: History,
    #[serde(skip_serializing)]
    pub thoughts: Thoughts,
    /// Ids of calls that pawl denied, whose results are not the tool's.
    pub denied: Vec<String>,
    pub skills: BTreeMap<String, Use>,
    pub cursor: Option<Value>,
    /// Whether the event in hand gave it its place.
    #[serde(skip)]
    pub has_moved: bool,
    #[serde(flatten)]
    pub unknown: Unknown,
}

pub fn key(harness: &str, session: &str, agent: Option<&str>) -> String {
    hash::key(&[harness, session, agent.unwrap_or_default()])
}

impl State {
    /// A damaged state is only a session forgotten.
    pub fn load(tx: &mut Tx, key: &str) -> Result<Option<Self>> {
        Ok(tx.get_many(&[format!("{TABLE}{key}")])?.pop())
    }

    /// The caller's state, made if need be. A sub-agent follows its parent's switch, and starts in its project.
    pub fn of(tx: &mut Tx, caller: &Caller) -> Result<Self> {
        let own = key(&caller.harness, &caller.session, caller.agent.as_deref());
        let mut state = Self::load(tx, &own)?.unwrap_or_else(|| Self {
            key: own,
            harness: crate::base::redact::excerpt(&caller.harness, 40),
            session: crate::base::redact::excerpt(&caller.session, 200),
            is_delegated: caller.agent.is_some(),
            ..Self::default()
        });
        if let Some(parent) = caller
            .agent
            .as_ref()
            .map(|_| Self::load(tx, &key(&caller.harness, &caller.session, None)))
            .transpose()?
            .flatten()
        {
            (state.off, state.language) = (parent.off, parent.language);
            if state.place == Place::default() {
                state.place = parent.place;
            }
        }
        if let Some(place) = caller.project.as_ref().map(place::without_credentials)
            && state.follows_to(tx, &place)?
        {
            (state.place, state.has_moved) = (place, true);
        }
        state.model = caller.model.as_deref().map(|model| crate::base::redact::excerpt(model, 200)).or(state.model);
        Ok(state)
    }

    /// A session stays in the project in which it began. Between turns it may move to another work tree of that.
    /// A bare name does not come from a change of folder, so there the host's choice holds.
    fn follows_to(&self, tx: &mut Tx, place: &Place) -> Result<bool> {
        if self.place == Place::default() {
            return Ok(true);
        }
        if self.open.is_some() || *place == self.place {
            return Ok(false);
        }
        if place.repository.is_none() {
            return Ok(place.name.is_some() && place.folder.is_none());
        }
        Ok(Project::resolve(tx, place)?.id == Project::resolve(tx, &self.place)?.id)
    }

    pub fn all(tx: &mut Tx) -> Result<Vec<Self>> {
        tx.all(TABLE)
    }

    /// Without counting as an event.
    pub fn rewrite(&self, tx: &mut Tx) -> Result<()> {
        tx.put_if_changed(format!("{TABLE}{}", self.key), self)
    }

    pub fn save(&mut self, tx: &mut Tx) -> Result<()> {
        let today = tx.now / DAY * DAY;
        if self.day != today {
            tx.delete(self.day_key());
            self.day = today;
            tx.put_bytes(self.day_key(), Vec::new());
        }
        self.rewrite(tx)
    }

    pub fn delete(&self, tx: &mut Tx) -> Result<()> {
        tx.delete(self.day_key());
        tx.delete(format!("{TABLE}{}", self.key));
        crate::skills::collect::close_session(tx, &self.key);
        if !self.is_delegated {
            Private::drop_session(tx, &self.harness, &self.session);
        }
        for table in [Table::SessionSteps, Table::SessionPulses, Table::SessionReceipts] {
            tx.truncate(&format!("{}{}/", table.prefix(), self.key), 0)?;
        }
        Ok(())
    }

    fn day_key(&self) -> String {
        format!("{BY_DAY}{}/{}", oldest_first(self.day), self.key)
    }

    /// A few of the sessions that have been silent for too long.
    pub fn expired(tx: &mut Tx) -> Result<Vec<Self>> {
        let horizon = format!("{BY_DAY}{}", oldest_first(tx.now.saturating_sub(KEPT_DAYS * DAY)));
        let mut expired = Vec::new();
        for key in tx.scan_keys(BY_DAY, None, 4)?.into_iter().filter(|key| *key < horizon) {
            expired.extend(Self::load(tx, last_part(&key))?);
            tx.delete(key);
        }
        Ok(expired)
    }

    /// Drops each session's profile, brief and recall, which may quote what has been forgotten.
    pub fn drop_quotations(tx: &mut Tx) -> Result<()> {
        for state in Self::all(tx)? {
            Self { profile: None, brief: None, leads: Vec::new(), ..state }.rewrite(tx)?;
        }
        Ok(())
    }

    /// Keeps step `number` of the open turn, and lets go of those that learning would not read.
    pub fn keep_step(&self, tx: &mut Tx, number: u32, step: &Step) {
        let key = |number: usize| format!("{STEPS}{}/{number:08}", self.key);
        tx.put(key(number as usize), step);
        if let Some(middle) = (number as usize).checked_sub(LAST_CALLS).filter(|&middle| middle >= FIRST_CALLS) {
            tx.delete(key(middle));
        }
    }

    /// The open turn's last steps, and a few before them.
    pub fn last_steps(&self, tx: &mut Tx, count: u32) -> Result<Vec<Step>> {
        let calls = self.open.as_ref().map_or(0, |open| open.calls);
        let numbers = calls.saturating_sub(count.min(40) + 8)..calls;
        tx.get_many(&numbers.map(|number| format!("{STEPS}{}/{number:08}", self.key)).collect::<Vec<_>>())
    }

    pub fn take_steps(&self, tx: &mut Tx) -> Result<Vec<Step>> {
        let entries = tx.scan_bytes(&format!("{STEPS}{}/", self.key), None, usize::MAX)?;
        entries.iter().for_each(|(key, _)| tx.delete(key));
        Ok(entries.iter().filter_map(|(_, bytes)| crate::store::decode(bytes)).collect())
    }
}
