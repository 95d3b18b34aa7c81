//! Reads the corpora, for the evaluation and the benchmarks. Their READMEs give the formats.

pub mod histories;

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use pawl_host::{Channel, Options, Project, Runtime, Step, Turn};
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// One output of a model.
#[derive(Deserialize)]
pub struct Stream {
    /// It starts with the source's name.
    pub id: String,
    /// `healthy`, `loop` or `unclear`.
    pub label: String,
    /// Where a loop begins.
    pub onset: Option<u32>,
    /// Only the synthetic cases have one.
    #[serde(default)]
    pub channel: Channel,
    /// The output.
    pub text: String,
}

/// One run of an agent, with its labels.
#[derive(Deserialize)]
pub struct Run {
    source: String,
    /// The repository or domain.
    pub workspace: String,
    /// The same for every run of a task.
    pub task_id: String,
    /// The request.
    pub task: String,
    /// The calls.
    pub steps: Vec<Step>,
    #[serde(rename = "final")]
    answer: String,
    end: String,
    /// The benchmark's verdict.
    pub success: bool,
    /// The files that the reference fix changed.
    pub files: Vec<String>,
}

impl Run {
    /// The repository that published the run.
    pub fn source(&self) -> &str {
        self.source.split(':').next().unwrap_or_default()
    }

    /// What the component may see: no label, and a number in place of the id.
    pub fn turn(&self, number: usize) -> Turn {
        let (task, steps, answer, end) =
            (self.task.clone(), self.steps.clone(), self.answer.clone(), Some(self.end.clone()));
        Turn { id: number.to_string(), project: project(), task, steps, answer, end, details: None }
    }
}

/// The one project of each measured store.
pub fn project() -> Project {
    Project::named("corpus")
}

/// The time of every call, so that nothing lapses.
pub const NOW: u64 = 1_800_000_000_000;

/// The component.
pub fn runtime() -> Result<Runtime> {
    Ok(Runtime::new(Options::default())?)
}

/// The records of a JSON Lines file, which may be gzipped.
pub fn read_file<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let file = File::open(path).with_context(|| path.display().to_string())?;
    let input: Box<dyn Read> = if path.extension().is_some_and(|ending| ending == "gz") {
        Box::new(flate2::read::MultiGzDecoder::new(file))
    } else {
        Box::new(file)
    };
    BufReader::new(input)
        .lines()
        .map(|line| serde_json::from_str(&line?).with_context(|| path.display().to_string()))
        .collect()
}

fn gzipped_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths: Vec<_> = fs::read_dir(folder)
        .with_context(|| folder.display().to_string())?
        .flatten()
        .map(|entry| entry.path())
        .collect();
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "gz"));
    paths.sort();
    Ok(paths)
}

/// The records of a folder's gzipped files, in the order of their names.
pub fn read_folder<T: DeserializeOwned>(folder: &Path) -> Result<Vec<T>> {
    let paths = gzipped_files(folder)?;
    Ok(paths.iter().map(|path| read_file(path)).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// A text in deltas of so many code points.
pub fn deltas(text: &str, size: usize) -> Vec<&str> {
    let starts: Vec<usize> = text.char_indices().map(|(at, _)| at).step_by(size).chain([text.len()]).collect();
    starts.windows(2).map(|pair| &text[pair[0]..pair[1]]).collect()
}
