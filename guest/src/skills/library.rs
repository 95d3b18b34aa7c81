//! The component's copy of the library folder. The files are the truth: the host reports them, so edits
//! by hand are picked up, and what files cannot hold, such as use and evidence, is kept beside the copy.

use std::collections::BTreeMap;

use pawl_protocol::console::answer::Synced;
use pawl_protocol::jobs::FileOp;
use pawl_protocol::library::{MAX_FILE_BYTES, NOTES, SkillState};
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::queue::files;
use crate::store::tables::Table;
use crate::store::{Tx, Unknown, last_part};

const FILES: &str = Table::LibraryFiles.prefix();
const RECORDS: &str = Table::SkillRecords.prefix();
pub const INDEX: &str = Table::LibraryIndex.prefix();

fn noun(state: SkillState) -> &'static str {
    match state {
        SkillState::Candidate => "candidate",
        SkillState::Enabled => "enabled skill",
        SkillState::Archived => "archived skill",
    }
}

/// What is known of the library as a whole.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Index {
    /// The number of the last ledger entry, and of the last that ended a review.
    pub changes: u64,
    pub reviewed: u64,
    pub last_review: Option<u64>,
    pub summarised_until: u64,
    pub utc_offset: i32,
    /// Names in the harnesses' skill folders that are not pawl's.
    pub foreign: Vec<String>,
    /// The ids of the experiences that stand for the entries of `LESSONS.md`.
    pub lessons: Vec<String>,
    /// Hashes of imported files that the copy does not hold.
    pub imported: Vec<String>,
    /// How often each action was taken, with those of an imported folder under their own names.
    pub totals: BTreeMap<String, u64>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Index {
    pub fn load(tx: &mut Tx) -> Result<Self> {
        tx.get_or_default(INDEX)
    }

    pub fn save(&self, tx: &mut Tx) {
        tx.put(INDEX, self);
    }
}

/// What is known of one skill, in whatever state.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Record {
    pub name: String,
    pub at: u64,
    pub enabled_at: Option<u64>,
    /// The turns behind its draft, and in how many sessions the same thing was done.
    pub turns: Vec<String>,
    pub recurring: usize,
    /// What was repaired in its draft, and what in it no turn bears out.
    pub warnings: Vec<String>,
    /// Where its folder went when it was rejected or merged.
    pub rejected: Option<String>,
    pub uses: i64,
    pub last_used: Option<u64>,
    /// Whether its latest use was only a mention.
    pub weak: bool,
    pub successes: i64,
    pub failures: i64,
    pub fail_reasons: Vec<String>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Record {
    pub fn load(tx: &mut Tx, name: &str) -> Result<Option<Self>> {
        Ok(tx.get_many(&[format!("{RECORDS}{name}")])?.pop())
    }

    pub fn of(tx: &mut Tx, name: &str) -> Result<Self> {
        Ok(Self::load(tx, name)?.unwrap_or_else(|| Self { name: name.to_owned(), at: tx.now, ..Self::default() }))
    }

    pub fn all(tx: &mut Tx) -> Result<Vec<Self>> {
        tx.all(RECORDS)
    }

    pub fn save(&self, tx: &mut Tx) {
        tx.put(format!("{RECORDS}{}", self.name), self);
    }

    pub fn delete(&self, tx: &mut Tx) {
        tx.delete(format!("{RECORDS}{}", self.name));
    }
}

/// Whether a path stays inside the library, and means the same on every system.
pub fn is_safe_path(path: &str) -> bool {
    let is_safe = |part: &str| {
        !part.is_empty()
            && !part.ends_with(['.', ' '])
            && !part.eq_ignore_ascii_case(".git")
            && !part.contains(|c: char| c.is_control() || "\\:".contains(c))
    };
    path.len() <= 500 && path.split('/').all(is_safe)
}

/// Whether hosts report this file.
fn is_reported(path: &str) -> bool {
    match path.split('/').collect::<Vec<_>>()[..] {
        [shelf, name, "SKILL.md"] => {
            SkillState::ALL.iter().any(|state| state.shelf() == shelf) && !name.starts_with('.') && is_safe_path(name)
        }
        _ => NOTES.contains(&path),
    }
}

pub fn read(tx: &mut Tx, path: &str) -> Result<Option<String>> {
    Ok(tx.get_bytes(&format!("{FILES}{path}"))?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}

/// Changes the copy, not the file.
pub fn set_copy(tx: &mut Tx, path: &str, text: Option<&str>) {
    match text {
        Some(text) if is_reported(path) || path.ends_with("/SKILL.md") => {
            tx.put_bytes(format!("{FILES}{path}"), text.into())
        }
        _ => tx.delete(format!("{FILES}{path}")),
    }
}

pub fn names(tx: &mut Tx, state: SkillState) -> Result<Vec<String>> {
    let keys = tx.scan_keys(&format!("{FILES}{}/", state.shelf()), None, usize::MAX)?;
    let paths = keys.iter().map(|key| &key[FILES.len()..]).filter(|path| is_reported(path));
    Ok(paths.map(|path| last_part(path.trim_end_matches("/SKILL.md")).to_owned()).collect())
}

/// A skill's state and text, looking in `states` in order.
pub fn find(tx: &mut Tx, name: &str, states: &[SkillState]) -> Result<Option<(SkillState, String)>> {
    for &state in states.iter().filter(|state| is_reported(&state.file(name))) {
        if let Some(text) = read(tx, &state.file(name))? {
            return Ok(Some((state, text)));
        }
    }
    Ok(None)
}

pub fn require(tx: &mut Tx, name: &str, states: &[SkillState]) -> Result<(SkillState, String)> {
    find(tx, name, states)?
        .ok_or_else(|| Error::not_found(if let [state] = states { noun(*state) } else { "skill" }, name))
}

/// Writes nothing if nothing differs. While changes wait to be applied, the files are behind the copy.
pub fn sync(tx: &mut Tx, reported: &BTreeMap<String, String>, foreign: Vec<String>, utc_offset: i32) -> Result<Synced> {
    if let Some((path, _)) = reported.iter().find(|(_, text)| text.len() > MAX_FILE_BYTES) {
        let path = text::quote(path, 200);
        return Err(Error::invalid(format!("{path} is larger than {MAX_FILE_BYTES} bytes")));
    }
    if files::waiting(tx)? > 0 {
        return Ok(Synced { changed: false, work: true });
    }
    let copied = tx.scan_keys(FILES, None, usize::MAX)?;
    let paths =
        crate::base::hash::set(copied.iter().map(|key| &key[FILES.len()..]).chain(reported.keys().map(String::as_str)));
    let (mut changed, mut links) = (false, Vec::new());
    for path in paths.into_iter().filter(|path| is_reported(path)) {
        let text = reported.get(path).map(|text| text::clean_file(text));
        if read(tx, path)? == text {
            continue;
        }
        changed = true;
        set_copy(tx, path, text.as_deref());
        // The links follow a folder that was put on this shelf, or taken off it, by hand.
        if let Some(name) = path.strip_prefix("skills/").and_then(|path| path.strip_suffix("/SKILL.md")) {
            let (name, path) = (name.to_owned(), SkillState::Enabled.folder(name));
            links.push(if text.is_some() { FileOp::Link { name, path } } else { FileOp::Unlink { name } });
        }
        if let Some(folder) = path.strip_suffix("/SKILL.md").filter(|_| text.is_some()) {
            // One that was put there by hand is as old as this.
            Record::of(tx, last_part(folder))?.save(tx);
        }
    }
    let index = Index::load(tx)?;
    let updated =
        Index { foreign: crate::base::hash::set(foreign.into_iter().take(5000)), utc_offset, ..index.clone() };
    if updated != index {
        updated.save(tx);
    }
    // Another's skill is news only if one of pawl's has its name.
    let is_taken = |index: &Index, path: &str| {
        path.split('/').nth(1).is_some_and(|name| index.foreign.iter().any(|foreign| foreign == name))
    };
    changed |= reported.keys().any(|path| is_taken(&index, path) != is_taken(&updated, path));
    let work = !links.is_empty();
    if work {
        files::add_upkeep(tx, index.changes, links);
    }
    Ok(Synced { changed, work })
}
