//! Reads the harnesses' own logs as turns. A log is streamed: only its newest turns are held, until the
//! user's next message shows how they were received.

pub mod claude_code;
pub mod codex;
mod codex_output;
mod draft;
mod dsh;
pub mod json;
mod pi;

use std::io::BufRead;
use std::path::{Path, PathBuf};

use anyhow::Result;
use pawl_host::{Channel, Step};
use serde_json::Value;
use walkdir::WalkDir;

use crate::home::{user_home, variable};
use draft::Drafts;
use json::Lines;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Harness {
    ClaudeCode,
    Codex,
    Pi,
    Dsh,
}

/// A turn, finished or not, with the id that it has live.
#[derive(Debug, Clone)]
pub struct LoggedTurn {
    pub id: String,
    /// The working folder, or the log's own folder if the log names none.
    pub folder: String,
    pub task: String,
    pub steps: Vec<Step>,
    pub answer: String,
    pub end: Option<String>,
    /// The component's `TurnDetails`.
    pub details: Value,
    pub streams: Vec<Stream>,
    /// Reading on from this many bytes into the input gives this turn again.
    pub offset: u64,
}

/// One channel of one model response. It is never cut, so that a verdict's offsets are the live ones.
#[derive(Debug, Clone)]
pub struct Stream {
    /// `<turn id>/<number of the response>/<channel>`.
    pub id: String,
    pub channel: Channel,
    pub text: String,
}

/// One harness's format.
trait Reader {
    /// Takes the line that starts `offset` bytes into the input.
    fn take(&mut self, line: &Value, offset: u64, drafts: &mut Drafts);
}

impl Harness {
    pub const ALL: [Self; 4] = [Self::ClaudeCode, Self::Codex, Self::Pi, Self::Dsh];

    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::Pi => "pi",
            Self::Dsh => "dsh",
        }
    }

    /// Where the harness keeps its settings and logs. The folder may not exist.
    pub fn folder(self) -> Result<PathBuf> {
        let (name, default) = match self {
            Self::ClaudeCode => ("CLAUDE_CONFIG_DIR", ".claude"),
            Self::Codex => ("CODEX_HOME", ".codex"),
            Self::Pi => ("PI_CODING_AGENT_DIR", ".pi/agent"),
            Self::Dsh => ("DSH_HOME", ".dsh"),
        };
        let Some(folder) = variable(name) else { return Ok(user_home()?.join(default)) };
        match Path::new(&folder).strip_prefix("~") {
            Ok(rest) => Ok(user_home()?.join(rest)),
            Err(_) => Ok(std::path::absolute(&folder)?),
        }
    }

    fn log_folders(self) -> &'static [&'static str] {
        match self {
            Self::ClaudeCode => &["projects"],
            Self::Codex => &["sessions", "archived_sessions"],
            Self::Pi | Self::Dsh => &["sessions"],
        }
    }

    fn reader(self) -> Box<dyn Reader> {
        match self {
            Self::ClaudeCode => Box::new(claude_code::Transcript::default()),
            Self::Codex => Box::new(codex::Rollout::default()),
            Self::Pi => Box::new(pi::Session::default()),
            Self::Dsh => Box::new(dsh::Session::default()),
        }
    }
}

/// Whose log a file is, from its first line.
pub fn recognise(line: &Value) -> Option<Harness> {
    let has = |keys: &[&str]| keys.iter().any(|&key| line.get(key).is_some());
    match line["type"].as_str() {
        _ if has(&["id"]) && has(&["text", "calls", "steps", "task"]) => None,
        Some("session") if has(&["createdAt"]) => Some(Harness::Dsh),
        Some("session") => Some(Harness::Pi),
        Some("session_meta" | "response_item" | "event_msg" | "turn_context") => Some(Harness::Codex),
        Some("summary" | "file-history-snapshot" | "queue-operation") => Some(Harness::ClaudeCode),
        Some(_) if has(&["sessionId", "uuid", "leafUuid", "messageId"]) => Some(Harness::ClaudeCode),
        None if has(&["record_type"]) => Some(Harness::Codex),
        None if has(&["id"]) && has(&["timestamp"]) && has(&["instructions", "git"]) => Some(Harness::Codex),
        _ => None,
    }
}

/// Visits a log's turns in order. Lines of unknown types and a half-written last line are passed over. So is a
/// damaged line, with a warning, since a harness that was killed and resumed leaves one behind.
pub fn read(
    harness: Harness,
    path: &Path,
    input: impl BufRead,
    mut visit: impl FnMut(LoggedTurn) -> Result<()>,
) -> Result<()> {
    let mut reader = harness.reader();
    let mut drafts = Drafts::new(harness, path);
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

/// Every harness's log files, the oldest first. A few may be other JSON Lines, which [`recognise`] turns down.
pub fn discover() -> Result<Vec<PathBuf>> {
    let mut logs = Vec::new();
    for harness in Harness::ALL {
        let folder = harness.folder()?;
        let roots = harness.log_folders().iter().map(|name| folder.join(name)).filter(|root| root.is_dir());
        for entry in roots.flat_map(|root| WalkDir::new(root).follow_links(true)) {
            match entry {
                Ok(entry) if entry.file_type().is_file() && is_log(&entry.file_name().to_string_lossy()) => {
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

fn is_log(name: &str) -> bool {
    [".jsonl", ".jsonl.zstd", ".jsonl.zst", ".jsonl.gz"].iter().any(|ending| name.ends_with(ending))
}
