//! A folder of projects, each with its files and its tasks.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use include_dir::{Dir, include_dir};
use pawl_machine::files::{entries, read_text};
use pawl_machine::platform;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

static SHIPPED: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../fixtures/ab");

const LIST: &str = "tasks.json";
const LIST_BYTES: u64 = 16 << 20;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Project {
    #[serde(skip_deserializing)]
    pub name: String,
    #[serde(skip)]
    pub folder: PathBuf,
    #[serde(default)]
    pub warm_up: Vec<Task>,
    pub graded: Vec<Task>,
}

#[derive(Serialize, Deserialize)]
pub struct Task {
    pub id: String,
    pub prompt: String,
    /// A program and its arguments, in which `{project}` stands for the project's folder.
    pub check: Vec<String>,
}

/// Unpacks the tasks that come with pawl.
pub fn shipped(to: &Path) -> Result<Vec<Project>> {
    SHIPPED.extract(to).with_context(|| format!("cannot write {}", to.display()))?;
    read(to)
}

/// The folder may also be one project.
pub fn read(folder: &Path) -> Result<Vec<Project>> {
    let folder = dunce::canonicalize(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let folders = if folder.join(LIST).exists() { vec![folder.clone()] } else { entries(&folder) };
    let lists = folders.iter().map(|folder| folder.join(LIST)).filter(|list| list.exists());
    let projects = lists.map(|list| Project::read(&list).with_context(|| list.display().to_string()));
    let projects = projects.collect::<Result<Vec<_>>>()?;
    ensure!(!projects.is_empty(), "there is no {LIST} in {} or in the folders that it holds", folder.display());
    Ok(projects)
}

impl Project {
    fn read(list: &Path) -> Result<Self> {
        ensure!(list.metadata()?.len() <= LIST_BYTES, "it is larger than {} MiB", LIST_BYTES >> 20);
        let mut project: Self = serde_json::from_str(&read_text(list)?.unwrap_or_default())?;
        project.folder = list.parent().unwrap_or(list).to_owned();
        project.name = project.folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        ensure!(project.folder.join("files").is_dir(), "there is no folder `files` beside it");
        ensure!(!project.graded.is_empty(), "it has no graded task");
        let mut ids = BTreeSet::new();
        for Task { id, prompt, check } in project.warm_up.iter().chain(&project.graded) {
            let is_plain = !id.is_empty() && id.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_');
            ensure!(is_plain, "the id `{id}` must be made of letters, digits, - and _");
            // Ids name files, and some file systems ignore case.
            ensure!(ids.insert(id.to_lowercase()), "two tasks have the id `{id}`");
            ensure!(!prompt.trim().is_empty() && !check.is_empty(), "the task `{id}` needs a prompt and a check");
        }
        let repeated =
            project.graded.iter().find(|task| project.warm_up.iter().any(|other| other.prompt == task.prompt));
        ensure!(repeated.is_none(), "a graded task has the prompt of a warm-up task, which would give its answer away");
        Ok(project)
    }

    pub fn copy_files(&self, to: &Path) -> Result<()> {
        let files = self.folder.join("files");
        for entry in WalkDir::new(&files) {
            let entry = entry?;
            let (from, to) = (entry.path(), to.join(entry.path().strip_prefix(&files)?));
            let copied = if entry.file_type().is_dir() || entry.depth() == 0 {
                fs::create_dir_all(to)
            } else if entry.path_is_symlink() {
                platform::copy_link(from, &to)
            } else {
                fs::copy(from, to).map(drop)
            };
            copied.with_context(|| format!("cannot copy {}", from.display()))?;
        }
        Ok(())
    }
}
