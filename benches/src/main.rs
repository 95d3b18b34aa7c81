//! `./x bench`: times the built component beside its peers, in one run and on one thread.
//!
//! Usage: `pawl-bench guard|memory|team CORPUS`.

mod guard;
mod memory;
mod search;
mod team;

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, bail};

/// The seconds that `work` takes.
fn timed(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64())
}

/// The shortest of a few runs, which is the least disturbed.
fn best_of(runs: usize, mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    (0..runs).try_fold(f64::INFINITY, |best, _| Ok(best.min(timed(&mut work)?)))
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match &arguments[..] {
        [_, corpus] if !Path::new(corpus).is_dir() => {
            println!("Skipped: there is no corpus in {corpus}. `./x bench FOLDER` names another.")
        }
        [part, corpus] if part == "guard" => guard::run(Path::new(corpus))?,
        [part, corpus] if part == "memory" => memory::run(Path::new(corpus))?,
        [part, corpus] if part == "team" => team::run(Path::new(corpus))?,
        _ => bail!("usage: pawl-bench guard|memory|team CORPUS"),
    }
    Ok(())
}
