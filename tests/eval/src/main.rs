//! `./x eval`: runs the corpora through the built component, and prints the figures beside the baselines.
//!
//! Usage: `pawl-eval CORPUS [FLAG]`.
//!
//! - `--record` writes the figures as the new record.
//! - `--fit` prints the weights of the estimate, and those of a file's chance with their figures on left-out projects.
//! - `--samples` prints the texts that would have been injected in the benchmark runs.
//! - `--histories [--told FOLDER]` measures only the real histories, and can keep all that pawl said in them.

mod estimate;
mod figures;
mod file_chance;
mod guard;
mod hints;
mod real_work;
mod recall;
mod report;
mod yardstick;

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use pawl_eval::{Run, read_folder};
use yardstick::Yardstick;

const USAGE: &str = "usage: pawl-eval CORPUS [--record | --fit | --samples | --histories [--told FOLDER]]";

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let (corpus, flag, told_folder) = match arguments[..] {
        [corpus] => (Path::new(corpus), "", None),
        [corpus, flag @ ("--record" | "--fit" | "--samples" | "--histories")] => (Path::new(corpus), flag, None),
        [corpus, flag @ "--histories", "--told", folder] => (Path::new(corpus), flag, Some(Path::new(folder))),
        _ => bail!("{USAGE}"),
    };
    if !corpus.is_dir() {
        println!("Skipped: there is no corpus in {}. `./x eval FOLDER` names another.", corpus.display());
        return Ok(());
    }
    let runtime = pawl_eval::runtime()?;
    if flag == "--histories" {
        let figures = real_work::measure(&runtime, corpus, told_folder)?;
        print!("{}", figures.text);
        return figures.compare();
    }
    let runs = read_folder::<Run>(&corpus.join("turns"))?;
    let yardstick = Yardstick::read(&corpus.join("turns/README.md"))?;
    let workspaces = recall::learn(&runtime, &runs)?;
    let rows = estimate::rows(&workspaces);
    if flag == "--fit" {
        println!("The estimate: {:.3?}", estimate::weights(&rows));
        print!("{}", real_work::fit(corpus)?);
        return Ok(());
    }
    if flag == "--samples" {
        println!("{}", recall::measure(&runtime, &yardstick, &workspaces)?.1.join("\n\n"));
        return Ok(());
    }
    let (guard, recall) = std::thread::scope(|scope| {
        let guard = scope.spawn(|| guard::measure(&runtime, corpus, &runs));
        let recall = recall::measure(&runtime, &yardstick, &workspaces);
        (guard.join(), recall)
    });
    let figures =
        guard.map_err(|_| anyhow!("the guard's measurement panicked"))??.join(recall?.0).join(estimate::measure(&rows));
    let figures = figures.join(hints::measure(&runtime, &yardstick, &workspaces)?);
    let figures = figures.join(real_work::measure(&runtime, corpus, None)?);
    print!("{}", figures.text);
    if flag == "--record" { figures.record() } else { figures.compare() }
}
