//! A search beside SQLite's FTS5 over the same text, and the store that a real turn takes.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use pawl_eval::{NOW, histories, project};
use pawl_host::store::SqliteStore;
use pawl_host::{Pawl, Project, Runtime, Turn};
use rusqlite::Connection;
use serde_json::json;

use crate::{best_of, memory};

const RESULTS: usize = 5;
/// Like pawl, it gives a passage for each result.
const BEST_PASSAGES: &str =
    "SELECT snippet(texts, 0, '', '', '', 64) FROM texts WHERE texts MATCH ?1 ORDER BY rank LIMIT 5";

/// A line's longest words, which are mostly its rarest.
fn longest_words(line: &str, count: usize) -> String {
    let mut words: Vec<&str> = line.split(|c: char| !c.is_alphanumeric()).collect();
    words.sort_by_key(|word| std::cmp::Reverse(word.len()));
    words[..count.min(words.len())].join(" ")
}

pub fn table(pawl: &mut Pawl, fts: &Connection, size: usize, lines: &[&str]) -> Result<String> {
    let mut table = format!("\n| A search of {size} records for | pawl, ms | FTS5, ms | Ratio |\n|---|---|---|---|\n");
    for (name, words) in [("A task's first line", usize::MAX), ("Its three longest words", 3), ("Its longest word", 1)]
    {
        let mut queries: Vec<String> = lines.iter().map(|line| longest_words(line, words)).collect();
        queries.retain(|query| memory::search(fts, BEST_PASSAGES, query).is_ok());
        let mut search = |query: &String| {
            let request = json!({ "op": "memory.search", "project": project(), "text": query, "limit": RESULTS });
            ensure!(pawl.query(&request.to_string(), NOW)?.contains("passage"), "nothing was found for {query}");
            Ok(())
        };
        let own = best_of(3, || queries.iter().try_for_each(&mut search))?;
        let peer = best_of(3, || queries.iter().try_for_each(|query| memory::search(fts, BEST_PASSAGES, query)))?;
        let each = |seconds: f64| 1e3 * seconds / queries.len() as f64;
        table += &format!("| {name} | {:.2} | {:.2} | {:.2} |\n", each(own), each(peer), own / peer);
    }
    Ok(table)
}

pub fn print_store_size(runtime: &Runtime, corpus: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("histories.sqlite");
    let (mut pawl, mut turns) = (Pawl::new(runtime, SqliteStore::open(&path, Duration::ZERO)?), 0);
    for past in histories::read(&corpus.join("histories"))?.into_iter().flat_map(|history| history.turns) {
        let project = Project { folder: Some(past.cwd), ..Project::named(past.workspace) };
        let details = Some(json!({ "at": past.at, "harness": past.harness, "session": past.session }).to_string());
        let (id, task, steps, answer, end) = (past.id, past.task, past.steps, past.answer, Some(past.end));
        pawl.evaluate_turn(&Turn { id, project, task, steps, answer, end, details }, NOW)?;
        turns += 1;
    }
    pawl.store().purge()?;
    println!(
        "The {turns} real turns take {:.1} KB of the store's file each.",
        path.metadata()?.len() as f64 / 1e3 / turns as f64
    );
    Ok(())
}
