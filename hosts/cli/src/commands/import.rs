//! `pawl import`. This finds the items in a file or folder; the component recognises and judges each.

use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, bail};
use pawl_client::Client;
use pawl_client::input::lines::Lines;
use pawl_client::input::{self, records};
use pawl_client::library::{self, Library};
use pawl_harness::Harness;
use pawl_harness::claude_code::ClaudeCode;
use pawl_harness::claude_code::memory::{self, Memory};
use pawl_machine::environment::{user_home, variable};
use pawl_machine::files::{entries, read_text};
use pawl_machine::home::Home;
use pawl_machine::json::plain;
use pawl_machine::project;
use pawl_protocol::Project;
use pawl_protocol::console::{Operation, Request, command};
use pawl_protocol::library::MAX_FILE_BYTES;
use rusqlite::types::ValueRef;
use serde_json::{Value, json};

use super::{Format, Scope, typed};

const BATCH_ITEMS: usize = 25;
const BATCH_BYTES: usize = 4 << 20;
const DOCUMENT_BYTES: usize = 256 << 20;
/// Where the original guard keeps its files, within DSH's home.
const GUARD_FOLDER: &str = "dsh-reasoning-loop-guard";
const ORIGINAL_FILES: [&str; 5] = ["fires.jsonl.1", "fires.jsonl", "config.json", "experiences.db", "preferences.md"];

#[derive(clap::Args)]
#[command(
    after_help = "PATH is pawl's export; fires.jsonl or config.json of dsh-reasoning-loop-guard; the JSON export, experiences.db or\npreferences.md of dsh-self-improving; a folder of those; a data folder of agent-self-evolution;\nor Claude Code's folder, or a memory folder in it. It is left untouched.\nItems that name no project go to --project, or to the working folder's."
)]
pub struct Args {
    /// What to import. The default is the folder that SE_ROOT names, else agent-self-evolution's own and Claude Code's memory
    path: Option<PathBuf>,
    /// Only say what would be imported
    #[arg(long)]
    dry_run: bool,
    /// Let items that name no project hold in every project
    #[arg(long, conflicts_with = "project")]
    global: bool,
    /// Keep what looks like a secret in your own lessons, preferences, facts and files. Otherwise it is redacted
    #[arg(long)]
    as_typed: bool,
    #[command(flatten)]
    scope: Scope,
    #[command(flatten)]
    format: Format,
}

struct Importer {
    client: Client,
    as_typed: bool,
    default_project: Option<Project>,
    /// Whether the user named that, which then holds for an agent's memory too.
    is_project_chosen: bool,
    /// The batch's.
    project: Option<Project>,
    /// Items with where each came from.
    batch: Vec<(String, Value)>,
    batch_bytes: usize,
    imported: usize,
    skipped: usize,
    refused: Vec<Value>,
    changes: Vec<String>,
}

fn default_paths() -> Result<Vec<PathBuf>> {
    if let Some(root) = variable("SE_ROOT") {
        return Ok(vec![root.into()]);
    }
    let (original, claude) = (user_home()?.join(".config/agent-self-evolution"), ClaudeCode.folder()?.join("projects"));
    Ok(match (original.exists(), !memory::within(&claude).is_empty()) {
        (_, false) => vec![original],
        (true, true) => vec![original, claude],
        (false, true) => vec![claude],
    })
}

pub fn run(args: Args) -> Result<()> {
    let (paths, home) = (args.path.map_or_else(default_paths, |path| Ok(vec![path]))?, Home::locate()?);
    let library = Library::new(&home);
    let mut client = if args.dry_run { library.scratch_copy()? } else { Client::open(&home)? };
    if !args.dry_run {
        library.sync(&mut client)?;
    }
    let project = (!args.global).then(|| args.scope.project_or_here()).transpose()?;
    let mut importer = Importer {
        client,
        as_typed: args.as_typed,
        default_project: project.clone(),
        is_project_chosen: args.global || args.scope.project.is_some(),
        project,
        batch: Vec::new(),
        batch_bytes: 0,
        imported: 0,
        skipped: 0,
        refused: Vec::new(),
        changes: Vec::new(),
    };
    let outcome =
        paths.iter().try_for_each(|path| if path.is_dir() { importer.folder(path) } else { importer.file(path) });
    importer.flush()?;
    if !args.dry_run {
        library.sync(&mut importer.client)?;
        pawl_client::held_back::refresh(&home, &mut importer.client)?;
    }
    let Importer { imported, skipped, refused, changes, .. } = importer;
    typed::warn(&changes);
    if imported > 0 && !args.dry_run && outcome.is_err() {
        crate::output::warn(&format!("{imported} items were imported before this; importing again skips them"));
    }
    outcome?;
    refused.iter().for_each(|item| eprintln!("pawl: {}: refused: {}", plain(&item["from"]), plain(&item["reason"])));
    let verb = if args.dry_run { "Would import" } else { "Imported" };
    args.format
        .print(&json!({ "imported": imported, "skipped": skipped, "refused": refused, "changes": changes, "dryRun": args.dry_run }), || {
            format!("{verb} {imported}; {skipped} already there or forgotten; {} refused.", refused.len())
        })
}

impl Importer {
    fn add(&mut self, from: String, item: Value) -> Result<()> {
        self.add_to(workspace(&item), from, item)
    }

    fn agent_memory(&mut self, memory: &Memory) -> Result<()> {
        let project = memory.project.as_deref().map(project::of_folder).filter(|_| !self.is_project_chosen);
        for file in &memory.files {
            let modified = file.metadata().and_then(|file| file.modified()).ok();
            let at = modified.and_then(|time| time.duration_since(UNIX_EPOCH).ok()).map(|age| age.as_millis() as u64);
            let from = file.display().to_string();
            match input::read_all(file, MAX_FILE_BYTES) {
                Ok(text) => {
                    let item = json!({ "type": "agent-memory", "harness": ClaudeCode.name(), "text": text, "at": at });
                    self.add_to(project.clone(), from, item)?
                }
                Err(error) => self.refused.push(json!({ "from": from, "reason": format!("{error:#}") })),
            }
        }
        Ok(())
    }

    fn add_to(&mut self, project: Option<Project>, from: String, item: Value) -> Result<()> {
        let project = project.or_else(|| self.default_project.clone());
        if project != self.project {
            self.flush()?;
            self.project = project;
        }
        self.batch_bytes += item.to_string().len();
        self.batch.push((from, item));
        if self.batch.len() >= BATCH_ITEMS || self.batch_bytes >= BATCH_BYTES { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        let (places, batch): (Vec<String>, Vec<Value>) = std::mem::take(&mut self.batch).into_iter().unzip();
        self.batch_bytes = 0;
        let request = command::Import { items: batch }.about(self.project.clone());
        let answer = self.client.command(Request { as_typed: self.as_typed, ..request })?;
        self.changes.extend(answer.changes);
        self.client.let_others_in();
        self.imported += answer.imported;
        self.skipped += answer.skipped;
        self.refused
            .extend(answer.refused.iter().map(|item| json!({ "from": places.get(item.index), "reason": item.reason })));
        if answer.journal_dropped != 0 {
            eprintln!(
                "pawl: the journal is full, so {} of its oldest entries were dropped; `journal.max` sets its size",
                answer.journal_dropped
            );
        }
        Ok(())
    }

    fn folder(&mut self, folder: &Path) -> Result<()> {
        let memories = memory::within(folder);
        if !memories.is_empty() {
            return memories.iter().try_for_each(|memory| self.agent_memory(memory));
        }
        let mut found = library::contents::items(folder)?;
        for name in ["usage.json", "state.json"] {
            found.extend(
                read_text(&folder.join(name))?.map(|text| json!({ "type": "file", "path": name, "text": text })),
            );
        }
        let mut files: Vec<PathBuf> = [folder.to_owned(), folder.join(GUARD_FOLDER)]
            .iter()
            .flat_map(|folder| ORIGINAL_FILES.map(|name| folder.join(name)))
            .filter(|path| path.metadata().is_ok_and(|metadata| metadata.len() > 0))
            .collect();
        if found.is_empty() && files.is_empty() {
            // Not from the folders below, where a harness keeps its logs and its packages.
            files = entries(folder);
            files.retain(|path| path.is_file() && ["jsonl", "json"].contains(&input::ending(path).as_str()));
            anyhow::ensure!(!files.is_empty(), "{}: the folder holds no file that pawl imports", folder.display());
        }
        for item in found {
            self.add(folder.join(plain(item.get("path").unwrap_or(&item["name"]))).display().to_string(), item)?;
        }
        files.iter().try_for_each(|path| self.file(path))
    }

    fn file(&mut self, path: &Path) -> Result<()> {
        let is_it = |file: &PathBuf| file.file_name() == path.file_name();
        let beside = std::path::absolute(path).ok().and_then(|path| memory::at(path.parent()?));
        if let Some((file, project)) = beside.and_then(|own| Some((own.files.into_iter().find(is_it)?, own.project))) {
            return self.agent_memory(&Memory { files: vec![file], project });
        }
        let (name, mut input) = (input::name(path), input::open(path)?);
        if input.fill_buf().with_context(|| name.clone())?.starts_with(b"SQLite format 3\0") {
            return self.database(path).with_context(|| name);
        }
        let mut lines = Lines::new(path, input);
        let Some(mut text) = lines.line()? else { bail!("{name}: it is empty") };
        let is_named_lines = path.to_string_lossy().to_lowercase().contains(".jsonl");
        if records::object(&text).is_ok() || is_named_lines {
            return self.json_lines(text, lines);
        }
        while let Some(piece) = lines.piece()? {
            text += &piece;
            anyhow::ensure!(
                text.len() <= DOCUMENT_BYTES,
                "{name}: it is larger than the limit of {DOCUMENT_BYTES} bytes"
            );
        }
        if text.trim_start().starts_with(['#', '-', '*']) || input::ending(path) == "md" {
            return self.add(name, json!({ "type": "preferences-file", "text": text }));
        }
        match serde_json::from_str(&text).with_context(|| format!("{name}: invalid JSON"))? {
            Value::Array(list) => list
                .into_iter()
                .zip(1..)
                .try_for_each(|(item, number)| self.add(format!("{name}: item {number}"), item)),
            item => self.add(name, item),
        }
    }

    /// A line that is not JSON costs only itself, unless no line is.
    fn json_lines(&mut self, first: String, mut lines: Lines<impl BufRead>) -> Result<()> {
        let (mut line, mut first_error, mut has_item) = (Some(first), None, false);
        while let Some(text) = line {
            match records::object(&text) {
                Ok(item) => {
                    has_item = true;
                    self.add(lines.place(), item)?;
                }
                Err(error) => {
                    self.refused.push(json!({ "from": lines.place(), "reason": error.to_string() }));
                    first_error = first_error.or(Some(error.context(lines.place())));
                }
            }
            line = lines.line()?;
        }
        first_error.filter(|_| !has_item).map_or(Ok(()), Err)
    }

    /// Reads a copy, since even a reader of a database in WAL mode writes beside it.
    fn database(&mut self, path: &Path) -> Result<()> {
        let folder = tempfile::tempdir()?;
        for ending in ["", "-wal"] {
            let source = PathBuf::from(format!("{}{ending}", path.display()));
            if source.exists() {
                std::io::copy(
                    &mut std::fs::File::open(source)?,
                    &mut std::fs::File::create(folder.path().join(format!("copy{ending}")))?,
                )?;
            }
        }
        let database = rusqlite::Connection::open(folder.path().join("copy"))?;
        anyhow::ensure!(database.table_exists(None, "experiences")?, "it has no table `experiences`");
        for table in ["experiences", "atomic_facts"] {
            if !database.table_exists(None, table)? {
                continue;
            }
            let mut select = database.prepare(&format!("SELECT * FROM {table}"))?;
            let columns: Vec<String> = select.column_names().map(str::to_owned).collect();
            let mut rows = select.query([])?;
            while let Some(row) = rows.next()? {
                let item = Value::from_iter(
                    columns.iter().enumerate().map(|(at, column)| (column, cell(row.get_ref_unwrap(at)))),
                );
                self.add(format!("{}: {table} {}", path.display(), plain(&item["id"])), item)?;
            }
        }
        Ok(())
    }
}

fn cell(value: ValueRef) -> Value {
    match value {
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(text) => String::from_utf8_lossy(text).into(),
        ValueRef::Null | ValueRef::Blob(_) => Value::Null,
    }
}

/// The project in which one of the originals made a record.
fn workspace(row: &Value) -> Option<Project> {
    if row.get("type").is_some() {
        return None;
    }
    if let Some(folder) = row["cwd"].as_str().map(Path::new).filter(|folder| folder.has_root()) {
        return Some(project::of_folder(folder));
    }
    // This is the last 32 characters of a working folder, so a shorter path is whole.
    let digest = row["workspace_digest"].as_str().or_else(|| row["subject"].as_str()?.strip_prefix("workspace:"))?;
    let path = Path::new(digest);
    (path.has_root() && (digest.chars().count() < 32 || path.is_dir())).then(|| project::of_folder(path))
}
