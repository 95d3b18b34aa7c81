//! Selecting, searching and learning in a SQLite store of 10,000 and of 100,000 experiences, beside SQLite's FTS5.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use pawl_eval::{NOW, Run, project, read_folder};
use pawl_host::store::{self, Access, MemoryStore, SqliteStore, Store};
use pawl_host::{Pawl, Query, Turn};
use rusqlite::Connection;
use serde_json::json;

use crate::{best_of, timed};

const QUERIES: usize = 40;
const LEARNED: usize = 200;

/// A turn that no other is a repeat of: parts of two real tasks and their answers, and a few calls of one of them.
pub fn synthetic(runs: &[&Run], number: usize, random: &mut fastrand::Rng) -> Turn {
    let (run, other) = (runs[random.usize(..runs.len())], runs[random.usize(..runs.len())]);
    let mut excerpt = |task: &str| {
        let words: Vec<&str> = task.split_whitespace().collect();
        words.iter().skip(random.usize(..=words.len() / 2)).take(30).copied().collect::<Vec<_>>().join(" ")
    };
    let task = format!("{}\n{} ({number})", excerpt(&run.task), excerpt(&other.task));
    let answer = format!("{}\n{}", excerpt(&run.turn(0).answer), excerpt(&other.turn(0).answer));
    let start = random.usize(..=run.steps.len() - 3);
    Turn {
        id: number.to_string(),
        project: project(),
        task,
        steps: run.steps[start..start + 3].to_vec(),
        answer,
        end: Some("completed".into()),
        ..Turn::default()
    }
}

pub fn on_disk(memory: &mut dyn Store, path: &Path) -> Result<SqliteStore> {
    let mut file = SqliteStore::open(path, Duration::ZERO)?;
    file.begin(Access::Write)?;
    file.write(&store::dump(memory)?.into_iter().map(|(key, value)| (key, Some(value))).collect::<Vec<_>>())?;
    file.commit()?;
    file.purge()?;
    Ok(file)
}

const BEST_TEXTS: &str = "SELECT body FROM texts WHERE texts MATCH ?1 ORDER BY rank LIMIT 3";

/// Any of the prompt's words, ranked by BM25.
pub fn search(fts: &Connection, statement: &str, prompt: &str) -> Result<()> {
    let words: BTreeSet<String> = prompt
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| word.len() > 1)
        .map(|word| format!("\"{}\"", word.to_lowercase()))
        .collect();
    let mut select = fts.prepare_cached(statement)?;
    let found =
        select.query_map([words.into_iter().collect::<Vec<_>>().join(" OR ")], |row| row.get::<_, String>(0))?.count();
    ensure!(found > 0, "FTS5 found nothing for {prompt}");
    Ok(())
}

pub fn run(corpus: &Path) -> Result<()> {
    let (runtime, folder, all) =
        (pawl_eval::runtime()?, tempfile::tempdir()?, read_folder::<Run>(&corpus.join("turns"))?);
    let runs: Vec<&Run> = all.iter().filter(|run| run.steps.len() >= 3).collect();
    let tasks: Vec<&str> = runs.iter().step_by(runs.len() / QUERIES).map(|run| run.task.as_str()).collect();
    let first_lines: Vec<&str> = tasks.iter().filter_map(|task| task.lines().next()).collect();
    let mut fts = Connection::open(folder.path().join("fts.sqlite"))?;
    fts.execute_batch("CREATE VIRTUAL TABLE texts USING fts5(body)")?;
    let mut filling = Pawl::new(&runtime, MemoryStore::default());
    filling.command(&json!({ "op": "settings.set", "values": { "memory.max": 1_000_000 } }).to_string(), NOW)?;
    let (mut random, mut filled) = (fastrand::Rng::with_seed(1), 0);

    println!(
        "\n| Experiences | Select for a task, ms | FTS5, ms | Select for its first line, ms | FTS5, ms | Learn a real turn, ms |\n|---|---|---|---|---|---|"
    );
    let mut searches = String::new();
    for size in [10_000, 100_000] {
        let batch = fts.transaction()?;
        for number in filled..size {
            let turn = synthetic(&runs, number, &mut random);
            ensure!(filling.evaluate_turn(&turn, NOW)?.experience.is_some(), "a turn was not stored");
            batch.execute(
                "INSERT INTO texts VALUES (?1)",
                [turn
                    .steps
                    .iter()
                    .fold(format!("{}\n{}", turn.task, turn.answer), |text, step| text + "\n" + &step.input)],
            )?;
        }
        batch.execute("INSERT INTO texts(texts) VALUES ('optimize')", [])?;
        batch.commit()?;
        filled = size;

        let mut pawl = Pawl::new(&runtime, on_disk(filling.store(), &folder.path().join(format!("{size}.sqlite")))?);
        print!("| {size} |");
        for prompts in [&tasks, &first_lines] {
            let mut served = 0;
            let own = best_of(3, || {
                prompts.iter().try_for_each(|prompt| {
                    served += pawl.select_experiences(&Query::task(project(), *prompt), NOW)?.items.len();
                    Ok(())
                })
            })?;
            ensure!(served > 0, "nothing was recalled");
            let peer = best_of(2, || prompts.iter().try_for_each(|prompt| search(&fts, BEST_TEXTS, prompt)))?;
            print!(" {:.2} | {:.2} |", 1e3 * own / prompts.len() as f64, 1e3 * peer / prompts.len() as f64);
        }
        searches = crate::search::table(&mut pawl, &fts, size, &first_lines)?;
        let turns: Vec<Turn> =
            runs.iter().step_by(runs.len() / LEARNED).zip(1_000_000..).map(|(run, number)| run.turn(number)).collect();
        let learning = timed(|| turns.iter().try_for_each(|turn| Ok(pawl.evaluate_turn(turn, NOW).map(drop)?)))?;
        println!(" {:.2} |", 1e3 * learning / turns.len() as f64);
    }
    println!("{searches}");
    crate::search::print_store_size(&runtime, corpus)
}
