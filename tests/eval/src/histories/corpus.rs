//! The projects of the corpus, with their answer keys.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fs;
use std::num::NonZero;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Context, Result, anyhow};
use pawl_host::Step;
use regex::Regex;
use serde::Deserialize;

use crate::{gzipped_files, read_file};

/// All the work on one project.
pub struct History {
    /// The project's name.
    pub name: String,
    /// Oldest first. Sessions overlap.
    pub turns: Vec<PastTurn>,
    /// An answer key, which pawl must not see.
    pub pitfalls: Vec<Pitfall>,
}

/// A prompt, and what the agent did about it.
#[derive(Deserialize)]
pub struct PastTurn {
    /// Unique in the corpus.
    pub id: String,
    /// The project's name.
    pub workspace: String,
    /// The harness's id for the session.
    pub session: String,
    /// The harness's name.
    pub harness: String,
    /// The session's first working folder.
    pub cwd: String,
    /// The prompt's time, in Unix milliseconds.
    pub at: u64,
    /// Whether the context was compacted since the turn before.
    pub compacted: bool,
    /// The prompt.
    pub task: String,
    /// The calls.
    pub steps: Vec<Step>,
    /// The agent's last words.
    #[serde(rename = "final")]
    pub answer: String,
    /// How the turn ended.
    pub end: String,
    /// The files that it changed. An answer key, which pawl must not see.
    pub edited: Vec<String>,
}

/// An error that came back in separate sessions.
pub struct Pitfall {
    /// Matches the output of a call that fell into it.
    pub error: Regex,
    /// Matches a text that names it.
    pub warning: Regex,
}

#[derive(Deserialize)]
struct Patterns {
    error: String,
    warning: String,
}

/// The projects in a folder, in the order of their files' names.
pub fn read(folder: &Path) -> Result<Vec<History>> {
    let key = folder.join("pitfalls.json");
    let text = fs::read_to_string(&key).with_context(|| key.display().to_string())?;
    let mut listed: HashMap<String, Vec<Patterns>> = serde_json::from_str(&text)?;
    let mut histories = Vec::new();
    for path in gzipped_files(folder)? {
        let turns: Vec<PastTurn> = read_file(&path)?;
        let name = turns.first().with_context(|| format!("{} has no turns", path.display()))?.workspace.clone();
        let mut pitfalls = Vec::new();
        for Patterns { error, warning } in listed.remove(&name).unwrap_or_default() {
            pitfalls.push(Pitfall { error: Regex::new(&error)?, warning: Regex::new(&warning)? });
        }
        histories.push(History { name, turns, pitfalls });
    }
    Ok(histories)
}

/// Runs `work` for each project, on all cores. The results are in the order of the projects.
pub fn each_project<T: Send>(histories: &[History], work: impl Fn(&History) -> Result<T> + Sync) -> Result<Vec<T>> {
    // The longest go first, so that no core is left with a long one at the end.
    let mut queue: Vec<usize> = (0..histories.len()).collect();
    queue.sort_by_key(|&at| Reverse(histories[at].turns.len()));
    let taken = AtomicUsize::new(0);
    let drain = || -> Result<Vec<(usize, T)>> {
        let mut done = Vec::new();
        while let Some(&at) = queue.get(taken.fetch_add(1, Ordering::Relaxed)) {
            let history = &histories[at];
            done.push((at, work(history).with_context(|| history.name.clone())?));
        }
        Ok(done)
    };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let shares: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(drain)).collect();
        workers.into_iter().map(|worker| worker.join()).collect()
    });
    let mut done = Vec::new();
    for share in shares {
        done.extend(share.map_err(|_| anyhow!("the work on a project panicked"))??);
    }
    done.sort_by_key(|(at, _)| *at);
    Ok(done.into_iter().map(|(_, result)| result).collect())
}
