//! Writes what the user picked into their repository. The component makes the text; this reads and writes the files.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use pawl_harness::registry;
use pawl_machine::environment::user_home;
use pawl_machine::files::{entries, followed, write_atomically};
use pawl_machine::home::Home;
use pawl_protocol::Project;
use pawl_protocol::console::answer::{Shareable, Shared};
use pawl_protocol::console::{Operation, query};
use pawl_protocol::library::{MAX_FILE_BYTES, SKILL_FILE, SkillState};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::library::Library;
use crate::{Client, brief};

const AGENTS: &str = "AGENTS.md";
const CLAUDE: &str = "CLAUDE.md";
const BLOCK: &str = "<!-- pawl:begin -->";

#[derive(Clone, Deserialize)]
pub struct Request {
    pub project: Project,
    /// The default is all that is not personal.
    pub ids: Option<Vec<String>>,
    /// An enabled skill, to be written in place of the block.
    pub skill: Option<String>,
    /// That of the change which the user agreed to. Without it, nothing is written.
    pub version: Option<String>,
}

#[derive(Default, Serialize)]
pub struct Outcome {
    pub items: Vec<Shareable>,
    pub diff: String,
    pub version: String,
    pub path: PathBuf,
    pub written: bool,
    pub warnings: Vec<String>,
}

pub(crate) fn refusal(kind: &str, message: String) -> anyhow::Error {
    pawl_host::Error::Refused { kind: kind.to_owned(), message }.into()
}

/// Its text exactly as it is, or empty text if it does not exist.
fn read(path: &Path) -> Result<String> {
    let refuse = |why: &str| Err(refusal("invalid", format!("{} {why}, and was left as it is", path.display())));
    if path.metadata().is_ok_and(|file| !file.is_file() || file.len() > MAX_FILE_BYTES as u64) {
        return refuse("is not a file of at most 1 MiB");
    }
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        Err(error) if error.kind() == ErrorKind::InvalidData => refuse("is not UTF-8 text"),
        text => text.with_context(|| format!("cannot read {}", path.display())),
    }
}

/// A repository is someone else's work, and a link in it may lead anywhere.
fn require_inside(root: &Path, path: &Path) -> Result<()> {
    let real = followed(path).ancestors().find_map(|nearest| nearest.canonicalize().ok());
    match real.zip(root.canonicalize().ok()) {
        Some((real, root)) if real.starts_with(&root) && !real.starts_with(root.join(".git")) => Ok(()),
        _ => Err(refusal("invalid", format!("{} leads out of the project, so nothing was written", path.display()))),
    }
}

/// Unlike pawl's own files, a new one is not private.
fn write(path: &Path, text: &str) -> Result<()> {
    let made = fs::create_dir_all(path.with_file_name(""))
        .and_then(|()| fs::File::options().append(true).create(true).open(path));
    made.with_context(|| format!("cannot write {}", path.display()))?;
    write_atomically(path, text.as_bytes())
}

/// The one that has the block, else `AGENTS.md`, unless there is only a `CLAUDE.md`.
fn instruction_file(root: &Path) -> PathBuf {
    let all = entries(root);
    let named = |name: &str| {
        let is_it = |path: &&PathBuf| path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name));
        all.iter().find(is_it).cloned()
    };
    let present: Vec<PathBuf> = [AGENTS, CLAUDE].into_iter().filter_map(named).collect();
    let with_block = present.iter().find(|path| read(path).is_ok_and(|text| text.contains(BLOCK)));
    with_block.or(present.first()).cloned().unwrap_or_else(|| root.join(AGENTS))
}

struct Sharing<'a> {
    client: &'a mut Client,
    request: &'a Request,
    root: PathBuf,
}

impl Sharing<'_> {
    fn changed(&mut self, path: &Path, text: String) -> Result<Shared> {
        let Request { project, ids, skill, .. } = self.request.clone();
        let path = path.strip_prefix(&self.root)?.to_string_lossy().replace('\\', "/");
        let home = user_home().ok().map(|home| home.to_string_lossy().into_owned());
        self.client.query(query::Share { ids, skill, path, text, home }.about(project))
    }

    /// Whether to write.
    fn is_agreed(&self, outcome: &Outcome) -> Result<bool> {
        match &self.request.version {
            Some(seen) if *seen != outcome.version => {
                let message =
                    format!("{} or its new text has changed meanwhile; nothing was written", outcome.path.display());
                Err(refusal("changed", message))
            }
            seen => Ok(seen.is_some() && !outcome.diff.is_empty()),
        }
    }

    /// The harnesses that give their model some file of this project, but not this one.
    fn unread_by(&self, path: &Path, text: &str) -> Vec<String> {
        let misses = |given: String| {
            text.lines()
                .find(|line| !line.trim().is_empty())
                .is_some_and(|line| !given.contains(line.trim_start_matches('\u{feff}')))
        };
        let others = registry::ALL.iter().map(|harness| harness.facts());
        let others = others.filter(|facts| facts.instructions.read(&self.root).is_some_and(misses));
        others
            .map(|facts| format!("{} reads another file of this project, and not {}", facts.title, path.display()))
            .collect()
    }

    fn block(&mut self) -> Result<Outcome> {
        let path = instruction_file(&self.root);
        require_inside(&self.root, &path)?;
        let old = read(&path)?;
        let warnings = self.unread_by(&path, &old);
        let Shared { items, text, diff, version } = self.changed(&path, old)?;
        let mut outcome = Outcome { items, diff, version, path, written: false, warnings };
        if self.is_agreed(&outcome)? {
            write(&outcome.path, &text)?;
            outcome.written = true;
        }
        Ok(outcome)
    }

    /// Into the folder of each harness, in place of pawl's link there. The skill's other files are copied as they are.
    fn skill(&mut self, home: &Home, name: &str) -> Result<Outcome> {
        self.client.query(query::SkillsShow {
            name: name.to_owned(),
            state: Some(SkillState::Enabled),
            against: None,
        })?;
        let (library, source) = (Library::new(home), home.library().join(SkillState::Enabled.folder(name)));
        let files =
            WalkDir::new(&source).sort_by_file_name().into_iter().flatten().filter(|entry| entry.file_type().is_file());
        let others: Vec<PathBuf> = files
            .filter_map(|entry| Some(entry.path().strip_prefix(&source).ok()?.to_owned()))
            .filter(|path| path != SKILL_FILE)
            .collect();
        let (mut outcome, mut texts) = (Outcome::default(), Vec::new());
        for shelf in registry::project_skill_folders(true)? {
            let folder = self.root.join(&shelf).join(name);
            let is_link = library.has_link(&folder)?;
            require_inside(&self.root, &if is_link { self.root.join(&shelf) } else { folder.join(SKILL_FILE) })?;
            let old = if is_link { String::new() } else { read(&folder.join(SKILL_FILE))? };
            let shared = self.changed(&folder.join(SKILL_FILE), old)?;
            outcome.diff += &shared.diff;
            outcome.version += &shared.version;
            for other in others
                .iter()
                .filter(|other| is_link || fs::read(folder.join(other)).ok() != fs::read(source.join(other)).ok())
            {
                require_inside(&self.root, &if is_link { self.root.clone() } else { folder.join(other) })?;
                outcome.diff += &format!("copy to {shelf}/{name}/{}\n", other.display());
            }
            texts.push((folder, shared.text));
        }
        outcome.path = texts.first().map(|(folder, _)| folder.join(SKILL_FILE)).unwrap_or_default();
        outcome.warnings.extend(
            (!others.is_empty()).then(|| "the skill's other files are copied as they are; read them first".to_owned()),
        );
        if self.is_agreed(&outcome)? {
            library.unlink_in(&self.root, name)?;
            for (folder, text) in texts {
                write(&folder.join(SKILL_FILE), &text)?;
                for other in &others {
                    fs::create_dir_all(folder.join(other).with_file_name(""))?;
                    fs::copy(source.join(other), folder.join(other))?;
                }
            }
            outcome.written = true;
        }
        Ok(outcome)
    }
}

pub fn share(home: &Home, client: &mut Client, request: &Request) -> Result<Outcome> {
    let missing = || refusal("no-folder", "this project's folder is not known here; run `pawl share` in it".to_owned());
    let root = brief::root_of(client, &request.project)?.ok_or_else(missing)?;
    let mut sharing = Sharing { client, request, root };
    match &request.skill {
        Some(name) => sharing.skill(home, name),
        None => sharing.block(),
    }
}
