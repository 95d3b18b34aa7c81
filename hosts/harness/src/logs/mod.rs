//! Reads the harnesses' own logs as turns. A log is streamed: only its newest turns are held, until the
//! user's next message shows how they were received.

pub mod draft;
pub mod json;
pub mod parts;
mod thinning;

use std::io::BufRead;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use pawl_protocol::{Channel, Step, TurnDetails};
use serde_json::Value;
use walkdir::WalkDir;

use self::draft::Drafts;
use self::json::Lines;
use crate::{Harness, registry};

/// A turn, finished or not, with the id that it has live.
#[derive(Debug, Clone)]
pub struct LoggedTurn {
    pub id: String,
    /// The working folder, or the log's own folder if the log names none.
    pub folder: String,
    pub start: Start,
    pub task: String,
    pub steps: Vec<Step>,
    pub answer: String,
    pub end: Option<String>,
    pub details: TurnDetails,
    pub streams: Vec<Stream>,
    /// Reading on from this many bytes into the input gives this turn again.
    pub offset: u64,
}

/// Where a log began.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Start {
    pub folder: String,
    /// The URL of the repository's remote, if the log names it.
    pub remote: Option<String>,
}

/// One channel of one model response. It is never cut, so that a verdict's offsets are the live ones.
#[derive(Debug, Clone)]
pub struct Stream {
    /// `<turn id>/<number of the response>/<channel>`.
    pub id: String,
    pub channel: Channel,
    pub text: String,
}

/// How surely a line is from a harness's log.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    No,
    /// It has fields that another harness may have too.
    Perhaps,
    Surely,
}

/// One harness's format.
pub trait Reader {
    /// Takes what the log's place says.
    fn begin(&mut self, _path: &Path, _drafts: &mut Drafts) {}

    /// Takes the line that starts `offset` bytes into the input.
    fn take(&mut self, line: &Value, offset: u64, drafts: &mut Drafts);
}

/// Whose log a file is, from one of its first lines.
pub fn recognise(line: &Value) -> Option<&'static dyn Harness> {
    if json::has_any(line, &["id"]) && json::has_any(line, &["text", "calls", "steps", "task"]) {
        // One of pawl's own records.
        return None;
    }
    let claims = registry::ALL.iter().map(|&harness| (harness.claims_log(line), harness));
    claims.filter(|(claim, _)| *claim != Claim::No).max_by_key(|(claim, _)| *claim).map(|(_, harness)| harness)
}

/// The harness whose log a SQLite file is, with its rows as lines.
pub fn open_database(path: &Path) -> Result<(&'static dyn Harness, Box<dyn BufRead>)> {
    for &harness in registry::ALL {
        if let Some(lines) = harness.database_lines(path)? {
            return Ok((harness, lines));
        }
    }
    bail!("it is a database, and no harness's log")
}

/// Visits a log's turns in order. Lines of unknown types and a half-written last line are passed over. So is a
/// damaged line, with a warning, since a harness that was killed and resumed leaves one behind.
pub fn read(
    harness: &'static dyn Harness,
    path: &Path,
    input: impl BufRead,
    mut visit: impl FnMut(LoggedTurn) -> Result<()>,
) -> Result<()> {
    let log = path.is_file().then(|| std::path::absolute(path)).transpose()?;
    let mut visit = |mut turn: LoggedTurn| {
        turn.details.log = log.as_ref().map(|log| log.to_string_lossy().into_owned());
        visit(turn)
    };
    let Some(mut reader) = harness.log_reader() else { return Ok(()) };
    let mut drafts = Drafts::new(harness, path);
    reader.begin(path, &mut drafts);
    let mut lines = Lines::new(path, input);
    let outcome = loop {
        match lines.read() {
            Ok(Some((offset, line))) => reader.take(&line, offset, &mut drafts),
            other => break other.map(drop),
        }
        drafts.finished.drain(..).try_for_each(&mut visit)?;
    };
    drafts.finish_all().into_iter().try_for_each(visit)?;
    outcome
}

/// A log's first turn as soon as it has begun, which is enough to tell where the log belongs.
pub fn first_turn(harness: &'static dyn Harness, path: &Path, input: impl BufRead) -> Option<LoggedTurn> {
    let (mut reader, mut drafts) = (harness.log_reader()?, Drafts::new(harness, path));
    reader.begin(path, &mut drafts);
    let mut lines = Lines::quiet(path, input);
    while !drafts.has_turn()
        && let Ok(Some((offset, line))) = lines.read()
    {
        reader.take(&line, offset, &mut drafts);
    }
    drafts.finish_all().into_iter().next()
}

/// Every harness's log files, the oldest first. A few may be other JSON Lines, which [`recognise`] turns down.
pub fn discover() -> Result<Vec<PathBuf>> {
    let mut logs = Vec::new();
    for harness in registry::ALL {
        let roots = harness.log_folders()?.into_iter().filter(|root| root.exists());
        for entry in roots.flat_map(|root| WalkDir::new(root).follow_links(true)) {
            match entry {
                Ok(entry) if entry.file_type().is_file() && (entry.depth() == 0 || is_lines(entry.path())) => {
                    let modified = entry.metadata().ok().and_then(|metadata| metadata.modified().ok());
                    logs.push((modified, entry.into_path()));
                }
                Ok(_) => {}
                Err(error) => eprintln!("pawl: skipped: {error}"),
            }
        }
    }
    logs.sort();
    logs.dedup();
    Ok(logs.into_iter().map(|(_, path)| path).collect())
}

/// Whether a file is named as JSON Lines. A harness's other logs are databases.
pub fn is_lines(path: &Path) -> bool {
    let name = path.to_string_lossy();
    [".jsonl", ".jsonl.zstd", ".jsonl.zst", ".jsonl.gz"].iter().any(|ending| name.ends_with(ending))
}
