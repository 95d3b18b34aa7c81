//! The figures of the real histories, through the component.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use pawl_eval::histories::{self, Counts, History};
use pawl_host::store::MemoryStore;
use pawl_host::{Pawl, Runtime};

use crate::figures::{Better, Figures, share};
use crate::file_chance;
use crate::report::{self, Standing};

const COLUMNS: [&str; 9] =
    ["Project", "spoke", "useful", "reach", "warned", "answered", "stray", "characters", "denied"];

/// The shares, each as its name, its part and its whole.
fn shares(counts: &Counts) -> [(&'static str, usize, usize, Better); 6] {
    [
        ("spoke", counts.recalls, counts.prompts, Better::Lower),
        ("useful", counts.useful, counts.recalls, Better::Higher),
        ("reach", counts.reached, counts.needs, Better::Higher),
        ("warned", counts.warned, counts.repeats, Better::Higher),
        ("answered", counts.answered, counts.repeats, Better::Higher),
        ("stray", counts.stray, counts.hints, Better::Lower),
    ]
}

/// For each prompt. A half goes to the even number, as in Python.
fn characters(counts: &Counts) -> f64 {
    share(counts.characters, counts.prompts).round_ties_even()
}

fn row(name: &str, counts: &Counts) -> String {
    let cells = shares(counts).map(|(_, part, whole, _)| format!("{:.3} ({part}/{whole})", share(part, whole)));
    format!("| {name} | {} | {} | {} |", cells.join(" | "), characters(counts), counts.denied)
}

fn measure_project(runtime: &Runtime, history: &History, told_folder: Option<&Path>) -> Result<(Counts, Standing)> {
    let mut pawl = Pawl::new(runtime, MemoryStore::default());
    let told = histories::replay(&history.turns, |event, now| Ok(pawl.handle(event, now)?))?;
    if let Some(folder) = told_folder {
        fs::write(folder.join(format!("{}.json", history.name)), serde_json::to_string_pretty(&told)?)?;
    }
    Ok((histories::count(history, &told), Standing::of(&mut pawl, history)?))
}

/// With `told_folder`, it also keeps all that pawl said there, in a file for each project.
pub fn measure(runtime: &Runtime, corpus: &Path, told_folder: Option<&Path>) -> Result<Figures> {
    let projects = histories::read(&corpus.join("histories"))?;
    if let Some(folder) = told_folder {
        fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    }
    let counted = histories::each_project(&projects, |history| measure_project(runtime, history, told_folder))?;

    let (mut figures, mut total) = (Figures::default(), Counts::default());
    figures.table("Real histories, replayed as sessions", &COLUMNS);
    for (history, (counts, _)) in projects.iter().zip(&counted) {
        figures.line(row(&history.name, counts));
        total += *counts;
    }
    figures.line(row("All", &total));
    for (name, part, whole, better) in shares(&total) {
        figures.check(&format!("histories: {name}"), share(part, whole), better);
    }
    figures.check("histories: characters", characters(&total), Better::Lower);
    figures.check("histories: denied", total.denied as f64, Better::Lower);
    Ok(figures.join(report::figures(counted.iter().map(|(_, standing)| standing))))
}

/// The weights of a file's chance, and the figures to expect of them on a new project.
pub fn fit(corpus: &Path) -> Result<String> {
    let projects = histories::read(&corpus.join("histories"))?;
    let samples = file_chance::samples(&projects)?;
    let mut total = Counts::default();
    for counts in file_chance::left_out(&projects, &samples)? {
        total += counts;
    }
    let mut figures = Figures::default();
    figures.line(format!("A file's chance: {:.2?}", file_chance::fit(&samples.iter().flatten().collect::<Vec<_>>())));
    figures.table("Real histories, each left out of its own fit", &COLUMNS);
    figures.line(row("All", &total));
    Ok(figures.text)
}
