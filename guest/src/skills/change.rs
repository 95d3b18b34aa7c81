//! One change to the library: its file operations, its diff, its row in the log, and a ledger entry that can undo it.

use pawl_protocol::console::answer::{LedgerEntry, LibraryChange};
use pawl_protocol::jobs::FileOp;
use pawl_protocol::library::{LOG, SkillState};
use serde::{Deserialize, Serialize};

use super::library::{self, Index, Record};
use crate::base::error::{Error, Result};
use crate::base::redact::excerpt;
use crate::base::{hash, time};
use crate::queue::files;
use crate::store::tables::Table;
use crate::store::{Tx, Unknown};

pub const LEDGER: &str = Table::Ledger.prefix();
const LEDGER_KEPT: u64 = 1000;

const LOG_HEADER: &str =
    "# Experience log\n\n| Time | Change | Kind | Summary | Destination |\n|---|---|---|---|---|\n";
/// Past so many rows, all but the newest move to the month's archive.
const LOG_ROWS: usize = 100;
const LOG_ROWS_STAYING: usize = 40;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub id: u64,
    pub at: u64,
    pub action: String,
    pub name: String,
    pub summary: String,
    /// In the order in which to apply them.
    pub undo: Vec<FileOp>,
    /// A hash of each file as the change left it. If one differs now, undoing would lose an edit.
    pub left: Vec<(String, String)>,
    pub undone: bool,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// Notes that a host failed to make a change, which can then not be undone.
pub fn give_up(tx: &mut Tx, id: u64, error: &str) -> Result<()> {
    if let Some(entry) = tx.get::<Entry>(&Entry::key(id))? {
        let summary = format!("given up part-way: {}: {}", entry.summary, excerpt(error, 300));
        tx.put(Entry::key(id), &Entry { summary, undo: Vec::new(), ..entry });
    }
    Ok(())
}

impl Entry {
    pub fn key(id: u64) -> String {
        format!("{LEDGER}{}", time::newest_first(id))
    }

    pub fn view(self) -> LedgerEntry {
        let Self { id, at, action, name, summary, undo, undone, .. } = self;
        LedgerEntry { id: id.to_string(), at, action, name, summary, undoable: !undo.is_empty() && !undone, undone }
    }
}

pub fn digest(tx: &mut Tx, path: &str) -> Result<String> {
    Ok(library::read(tx, path)?.map(|text| library::version(&text)).unwrap_or_default())
}

pub fn diff(path: &str, old: &str, new: &str) -> String {
    diffy::DiffOptions::new()
        .set_original_filename(format!("a/{path}"))
        .set_modified_filename(format!("b/{path}"))
        .create_patch(old, new)
        .to_string()
}

pub struct Change<'a, 'b> {
    pub tx: &'a mut Tx<'b>,
    pub warnings: Vec<String>,
    pub diff: String,
    ops: Vec<FileOp>,
    undo: Vec<FileOp>,
    touched: Vec<String>,
}

pub fn write_op(path: &str, text: &str) -> FileOp {
    FileOp::Write { path: path.to_owned(), text: text.to_owned(), base64: false, executable: false }
}

impl<'a, 'b> Change<'a, 'b> {
    pub fn new(tx: &'a mut Tx<'b>) -> Self {
        Self { tx, warnings: Vec::new(), diff: String::new(), ops: Vec::new(), undo: Vec::new(), touched: Vec::new() }
    }

    pub fn write(&mut self, path: &str, text: &str) -> Result<()> {
        self.apply(write_op(path, text))
    }

    pub fn rename(&mut self, from: &str, to: &str) -> Result<()> {
        self.apply(FileOp::Move { from: from.to_owned(), to: to.to_owned() })
    }

    /// Adds an operation, brings the copy of the files up to date with it, and notes how to take it back.
    pub fn apply(&mut self, op: FileOp) -> Result<()> {
        let paths = match &op {
            FileOp::Write { path, .. } | FileOp::Append { path, .. } | FileOp::Remove { path } => vec![path],
            FileOp::Move { from, to } => vec![from, to],
            FileOp::Link { name, path } => vec![name, path],
            FileOp::Unlink { name } => vec![name],
        };
        if let Some(path) = paths.into_iter().find(|path| !library::is_safe_path(path)) {
            return Err(Error::invalid(format!("`{}` is no path inside the library", excerpt(path, 80))));
        }
        let inverse = match &op {
            FileOp::Write { path, text, base64, .. } => {
                library::require_readable(self.tx, path)?;
                let old = self.set(path, (!base64).then_some(text), true)?;
                // The log only grows.
                (path != LOG)
                    .then(|| old.map_or_else(|| FileOp::Remove { path: path.clone() }, |old| write_op(path, &old)))
            }
            FileOp::Remove { path } => {
                self.set(&format!("{path}/SKILL.md"), None, true)?;
                self.set(path, None, true)?.map(|old| write_op(path, &old))
            }
            FileOp::Move { from, to } => {
                let text = self.set(&format!("{from}/SKILL.md"), None, false)?;
                self.set(&format!("{to}/SKILL.md"), text.as_deref(), false)?;
                self.diff += &format!("rename from {from}\nrename to {to}\n");
                Some(FileOp::Move { from: to.clone(), to: from.clone() })
            }
            FileOp::Append { path, text } => {
                self.diff += &diff(path, "", text);
                None
            }
            FileOp::Link { name, .. } => Some(FileOp::Unlink { name: name.clone() }),
            FileOp::Unlink { name } => {
                Some(FileOp::Link { name: name.clone(), path: SkillState::Enabled.folder(name) })
            }
        };
        self.undo.splice(..0, inverse);
        self.ops.push(op);
        Ok(())
    }

    /// Undoing will move a new folder away, and not delete its files: the copy of the files does not show edits to its scripts.
    pub fn undo_by_setting_aside(&mut self, name: &str, folder: &str) -> Result<()> {
        self.undo.retain(|op| !matches!(op, FileOp::Remove { .. }));
        self.touched.retain(|path| path.ends_with("/SKILL.md"));
        let to = format!("rejected/{name}-{}", Index::load(self.tx)?.changes + 1);
        self.undo.push(FileOp::Move { from: folder.to_owned(), to });
        Ok(())
    }

    /// Makes the change final. Nor can the earlier changes to a skill bring back any of its text.
    pub fn for_good(&mut self, name: &str) -> Result<()> {
        self.undo.clear();
        self.diff.clear();
        for entry in self.tx.all::<Entry>(LEDGER)?.into_iter().filter(|entry| entry.name == name) {
            self.tx.put(Entry::key(entry.id), &Entry { undo: Vec::new(), ..entry });
        }
        Ok(())
    }

    /// Refreshes the copies of an enabled skill, where links are not permitted. Undoing must do the same, last.
    pub fn refresh_link(&mut self, name: &str) {
        let link = FileOp::Link { name: name.to_owned(), path: SkillState::Enabled.folder(name) };
        self.undo.push(link.clone());
        self.ops.push(link);
    }

    fn set(&mut self, path: &str, text: Option<&str>, shows: bool) -> Result<Option<String>> {
        let old = library::read(self.tx, path)?;
        library::set_copy(self.tx, path, text);
        if old.as_deref() != text {
            self.touched.push(path.to_owned());
            self.diff.extend(shows.then(|| diff(path, old.as_deref().unwrap_or_default(), text.unwrap_or_default())));
        }
        Ok(old)
    }

    /// Commits the change as an intent for the host, and answers the console.
    pub fn commit(mut self, action: &str, name: &str, summary: &str) -> Result<LibraryChange> {
        let mut index = Index::load(self.tx)?;
        index.changes += 1;
        *index.totals.entry(action.to_owned()).or_default() += 1;
        index.save(self.tx);
        let left = hash::set(self.touched.drain(..))
            .into_iter()
            .map(|path| Ok((path.clone(), digest(self.tx, &path)?)))
            .collect::<Result<_>>()?;
        let undo = std::mem::take(&mut self.undo);
        let entry = Entry {
            id: index.changes,
            at: self.tx.now,
            action: action.to_owned(),
            name: name.to_owned(),
            summary: excerpt(summary, 400),
            undo,
            left,
            ..Entry::default()
        };
        self.tx.put(Entry::key(entry.id), &entry);
        let answer = LibraryChange {
            id: entry.id.to_string(),
            action: Some(action.to_owned()),
            name: Some(name.to_owned()),
            summary: entry.summary.clone(),
            diff: self.diff.clone(),
            warnings: self.warnings.clone(),
            work: true,
        };
        self.expire(entry.id.saturating_sub(LEDGER_KEPT))?;
        if !library::is_unreadable(self.tx, LOG)? {
            self.log(&entry, index.utc_offset)?;
        }
        files::add(self.tx, entry.id, &self.ops);
        Ok(answer)
    }

    /// Has the host make sure of the files and links, when there is nothing new to record.
    pub fn repeat(self) -> Result<LibraryChange> {
        let last = Index::load(self.tx)?.changes;
        files::add_upkeep(self.tx, last, self.ops)?;
        Ok(LibraryChange {
            id: last.to_string(),
            summary: "nothing changed".to_owned(),
            work: true,
            ..LibraryChange::default()
        })
    }

    /// With the entry that could undo a rejection goes the rejected folder.
    fn expire(&mut self, id: u64) -> Result<()> {
        let Some(old) = self.tx.get_many::<Entry>(&[Entry::key(id)])?.pop() else { return Ok(()) };
        self.tx.delete(Entry::key(id));
        for op in old.undo.iter().filter(|_| !old.undone) {
            if let FileOp::Move { from, .. } = op
                && from.starts_with("rejected/")
            {
                self.apply(FileOp::Remove { path: from.clone() })?;
                if let Some(record) = Record::load(self.tx, &old.name)?
                    && record.rejected.as_ref() == Some(from)
                {
                    record.delete(self.tx);
                }
            }
        }
        Ok(())
    }

    fn log(&mut self, entry: &Entry, utc_offset: i32) -> Result<()> {
        let cell =
            |text: &str| if text.is_empty() { "-".to_owned() } else { text.replace('|', "\\|").replace('<', "&lt;") };
        let when = time::local(entry.at, utc_offset).replace('T', " ");
        let row = format!(
            "| {when} | {} | {} | {} | {} |\n",
            entry.id,
            entry.action,
            cell(&entry.summary),
            cell(&entry.name)
        );
        let old = library::read(self.tx, LOG)?.unwrap_or_else(|| LOG_HEADER.to_owned());
        let log = format!("{}\n{row}", old.trim_end());
        let count = log.lines().filter_map(row_month).count();
        let mut leaving = if count > LOG_ROWS { count - LOG_ROWS_STAYING } else { 0 };
        let mut staying = String::new();
        for line in log.split_inclusive('\n') {
            match row_month(line).filter(|_| leaving > 0) {
                Some(month) => {
                    leaving -= 1;
                    let path = format!("logs/archive/experience-log-{month}.md");
                    self.ops.extend(
                        [LOG_HEADER, line].map(|text| FileOp::Append { path: path.clone(), text: text.to_owned() }),
                    );
                }
                None => staying.push_str(line),
            }
        }
        library::set_copy(self.tx, LOG, Some(&staying));
        self.ops.push(write_op(LOG, &staying));
        Ok(())
    }
}

/// `YYYY-MM` of a row of the log, or none for any other line.
pub fn row_month(line: &str) -> Option<String> {
    let mut parts = line.strip_prefix('|')?.trim_start().split(['-', '/']);
    let (year, month): (u16, u8) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
    Some(format!("{year:04}-{month:02}"))
}
