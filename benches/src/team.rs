//! 32 clients at once on a store of 100,000 experiences: PostgreSQL beside SQLite.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use pawl_eval::{NOW, Run, read_folder};
use pawl_host::store::{self, Access, MemoryStore, SqliteStore, Store};
use pawl_host::{Pawl, Project, Query, Runtime, Turn};
use pawl_postgres::PostgresStore;

use crate::memory::{on_disk, synthetic};
use crate::timed;

const CLIENTS: usize = 32;
const PROJECTS: usize = 16;
const EXPERIENCES: usize = 100_000;
const DURATION: Duration = Duration::from_secs(20);
const WAIT: Duration = Duration::from_secs(60);

fn project(number: usize) -> Project {
    Project::named(format!("project-{}", number % PROJECTS))
}

/// Recalls for a task and then learns it, over and over. Gives the seconds of each pair.
fn client(mut pawl: Pawl, runs: &[&Run], number: usize) -> Result<Vec<(f64, f64)>> {
    let (mut random, start, mut times) = (fastrand::Rng::with_seed(2 + number as u64), Instant::now(), Vec::new());
    while start.elapsed() < DURATION {
        let id = EXPERIENCES + times.len() * CLIENTS + number;
        let turn = Turn { project: project(number), ..synthetic(runs, id, &mut random) };
        let recall =
            timed(|| Ok(pawl.select_experiences(&Query::task(project(number), &turn.task), NOW).map(drop)?))?;
        times.push((recall, timed(|| Ok(pawl.evaluate_turn(&turn, NOW).map(drop)?))?));
    }
    Ok(times)
}

fn percentiles(mut seconds: Vec<f64>) -> String {
    seconds.sort_by(f64::total_cmp);
    format!("{:.1} | {:.1}", 1e3 * seconds[seconds.len() / 2], 1e3 * seconds[seconds.len() * 99 / 100])
}

fn measure(name: &str, runtime: &Runtime, runs: &[&Run], stores: Vec<impl Store + 'static>) -> Result<()> {
    let start = Instant::now();
    let times = std::thread::scope(|scope| {
        let start = |(number, store)| scope.spawn(move || client(Pawl::new(runtime, store), runs, number));
        let clients: Vec<_> = stores.into_iter().enumerate().map(start).collect();
        let times = clients.into_iter().map(|client| client.join().map_err(|_| anyhow!("a client panicked"))?);
        times.collect::<Result<Vec<_>>>()
    })?;
    let (recalls, learns): (Vec<_>, Vec<_>) = times.concat().into_iter().unzip();
    let rate = learns.len() as f64 / start.elapsed().as_secs_f64();
    println!("| {name} | {rate:.0} | {} | {} |", percentiles(recalls), percentiles(learns));
    Ok(())
}

pub fn run(corpus: &Path) -> Result<()> {
    let url = std::env::var("PAWL_TEST_POSTGRES").context("run this with `./x bench`, which starts a server")?;
    let (runtime, folder) = (pawl_eval::runtime()?, tempfile::tempdir()?);
    let all = read_folder::<Run>(&corpus.join("turns"))?;
    let runs: Vec<&Run> = all.iter().filter(|run| run.steps.len() >= 3).collect();
    let (mut filling, mut random) = (Pawl::new(&runtime, MemoryStore::default()), fastrand::Rng::with_seed(1));
    for number in 0..EXPERIENCES {
        filling.evaluate_turn(&Turn { project: project(number), ..synthetic(&runs, number, &mut random) }, NOW)?;
    }
    let file = folder.path().join("store.sqlite");
    on_disk(filling.store(), &file)?;
    let mut server = PostgresStore::open(&url, "filler", WAIT)?;
    for batch in store::dump(filling.store())?.chunks(10_000) {
        server.begin(Access::Write)?;
        server.write(&batch.iter().map(|(key, value)| (key.clone(), Some(value.clone()))).collect::<Vec<_>>())?;
        server.commit()?;
    }

    println!("\n| Store | Turns a second | Recall, median ms | 99th percentile | Learn, median ms | 99th percentile |");
    println!("|---|---|---|---|---|---|");
    let files = (0..CLIENTS).map(|_| SqliteStore::open(&file, WAIT)).collect::<Result<_, _>>()?;
    measure("SQLite", &runtime, &runs, files)?;
    let members = (0..CLIENTS).map(|number| PostgresStore::open(&url, &format!("client-{number}"), WAIT));
    measure("PostgreSQL, over TLS", &runtime, &runs, members.collect::<Result<_, _>>()?)
}
