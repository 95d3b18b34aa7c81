//! How far `pawl learn --all` has read each log. A mark holds hashes and offsets, and no text.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;
use pawl_client::Client;
use pawl_client::salvage::with_ending;
use pawl_harness::logs::LoggedTurn;
use pawl_protocol::console::command::LogsMark;
use pawl_protocol::console::query::LogsMarks;
use pawl_protocol::{Step, Values};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

/// Raise this when a release learns more from the same logs, and they are all read again.
const READING_VERSION: u32 = 1;

/// Marks are saved so many at a time. Losing some to a kill only means that their logs are read again.
const BATCH: usize = 50;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Mark {
    /// Of the file as it was. None if a filter left some of its turns out.
    pub stamp: Option<u64>,
    pub resume: Option<Resume>,
    /// The digests of the turns that were learned.
    pub turns: BTreeSet<u64>,
    /// The hashes of its sessions, by which a sub-agent's log finds its parent's.
    pub sessions: BTreeSet<u64>,
}

/// The earliest turn that later lines can still change.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Resume {
    pub offset: u64,
    pub identity: u64,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    basis: String,
    #[serde(flatten)]
    mark: Mark,
}

fn hash_of<'a>(texts: impl IntoIterator<Item = &'a str>) -> u64 {
    let mut hasher = Xxh3::new();
    for text in texts {
        hasher.update(&(text.len() as u64).to_le_bytes());
        hasher.update(text.as_bytes());
    }
    hasher.digest()
}

/// It changes whenever a file is written to. A database writes to its `-wal` file first.
pub fn stamp(path: &Path) -> u64 {
    let state = |path: &Path| path.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()));
    let journal = state(&with_ending(path, "-wal")).filter(|(length, _)| *length > 0);
    hash_of([format!("{:?} {journal:?}", state(path)).as_str()])
}

pub fn session_hash(session: &str) -> u64 {
    hash_of([session])
}

/// What a turn has from its beginning, and from the lines before it.
pub fn identity(turn: &LoggedTurn) -> u64 {
    let goal = turn.details.goal.as_ref().map_or("", |goal| &goal.id);
    hash_of([&turn.id, &turn.task, &turn.folder, turn.details.session.as_deref().unwrap_or_default(), goal])
}

/// Of all that is learned from a turn.
pub fn digest(turn: &LoggedTurn) -> u64 {
    let outcomes = Vec::from_iter(turn.steps.iter().map(|step| step.ok));
    let rest = json!([turn.end, turn.details, outcomes]).to_string();
    let steps = turn.steps.iter().flat_map(|Step { tool, input, output, .. }| [tool, input, output]);
    let streams = turn.streams.iter().map(|stream| &stream.text);
    let texts = [&turn.id, &turn.task, &turn.folder, &rest].into_iter().chain(steps).chain(streams);
    hash_of(texts.map(String::as_str))
}

fn name_of(log: &Path) -> String {
    format!("{:016x}", xxh3_64(log.as_os_str().as_encoded_bytes()))
}

pub struct Marks {
    basis: String,
    /// Those that still count.
    known: HashMap<String, Mark>,
    unsaved: Values,
}

impl Marks {
    /// The marks of logs that are gone are dropped at the next save.
    pub fn load(client: &mut Client, logs: &[PathBuf]) -> Result<Self> {
        let mut stored = client.query(LogsMarks {})?;
        let mut known = HashMap::new();
        for name in logs.iter().map(|log| name_of(log)) {
            let found = stored.marks.remove(&name).and_then(|mark| Stored::deserialize(mark).ok());
            let counts = |found: &Stored| found.version >= READING_VERSION && found.basis == stored.basis;
            known.extend(found.filter(counts).map(|found| (name, found.mark)));
        }
        let unsaved = stored.marks.into_keys().map(|gone| (gone, Value::Null)).collect();
        Ok(Self { basis: stored.basis, known, unsaved })
    }

    /// Has every log read again.
    pub fn disregard(&mut self) {
        self.known.clear();
    }

    pub fn take(&mut self, log: &Path) -> Mark {
        self.known.remove(&name_of(log)).unwrap_or_default()
    }

    pub fn set(&mut self, client: &mut Client, log: &Path, mark: Mark) -> Result<()> {
        let stored = Stored { version: READING_VERSION, basis: self.basis.clone(), mark };
        self.unsaved.insert(name_of(log), json!(stored));
        if self.unsaved.len() >= BATCH { self.save(client) } else { Ok(()) }
    }

    pub fn save(&mut self, client: &mut Client) -> Result<()> {
        if !self.unsaved.is_empty() {
            client.command(LogsMark { marks: std::mem::take(&mut self.unsaved) })?;
        }
        Ok(())
    }
}
