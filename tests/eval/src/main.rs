//! `./x eval`: runs the corpora through the built component, and prints the figures beside the baselines.
//!
//! Usage: `pawl-eval CORPUS [--record | --fit | --samples]`. The flags write the figures as the new record,
//! print the estimate's weights, or print the texts that would have been injected.

mod estimate;
mod figures;
mod guard;
mod hints;
mod recall;
mod yardstick;

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use pawl_eval::{Run, read_folder};
use yardstick::Yardstick;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (corpus, flag) = match &arguments[..] {
        [corpus] => (Path::new(corpus), ""),
        [corpus, flag] if ["--record", "--fit", "--samples"].contains(&flag.as_str()) => {
            (Path::new(corpus), flag.as_str())
        }
        _ => bail!("usage: pawl-eval CORPUS [--record | --fit | --samples]"),
    };
    if !corpus.is_dir() {
        println!("Skipped: there is no corpus in {}. `./x eval FOLDER` names another.", corpus.display());
        return Ok(());
    }
    let (runtime, runs) = (pawl_eval::runtime()?, read_folder::<Run>(&corpus.join("turns"))?);
    let yardstick = Yardstick::read(&corpus.join("turns/README.md"))?;
    let workspaces = recall::learn(&runtime, &runs)?;
    let rows = estimate::rows(&workspaces);
    if flag == "--fit" {
        println!("{:.3?}", estimate::weights(&rows));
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
    print!("{}", figures.text);
    if flag == "--record" { figures.record() } else { figures.compare() }
}
