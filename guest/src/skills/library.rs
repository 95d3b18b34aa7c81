//! The component's copy of the library folder. The files are the truth: the host reports them, so edits
//! by hand are picked up, and what files cannot hold, such as use and evidence, is kept beside the copy.

use std::collections::BTreeMap;

use pawl_protocol::console::answer::Synced;
use pawl_protocol::console::command::LibrarySync;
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

/// How a warning begins that quotes a command or a path of a draft.
pub const UNFOUNDED: &str = "no turn behind it holds ";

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
    /// The paths of the files that are not UTF-8 text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unreadable: Vec<String>,
    /// The candidates that the user has been told of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub announced: Vec<String>,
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
    /// The id of the project of those turns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// Whether it is linked in that project alone.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub local: bool,
    /// The roots of the work trees in which it is, or was, linked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub roots: Vec<String>,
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
    /// The failures that its last edits set aside, which undoing one brings back.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mended: Vec<Mended>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mended {
    /// The edit's number in the ledger.
    change: u64,
    failures: i64,
    reasons: Vec<String>,
}

impl Record {
    /// Its warnings, without those about a command or a path that its text no longer has.
    pub fn warnings_for(&self, file: &str) -> Vec<String> {
        let file = text::one_line(file).replace('`', "'");
        let applies = |warning: &&String| {
            let claim = warning.strip_prefix(UNFOUNDED).map(|claim| claim.trim_matches('`').trim_end_matches('…'));
            claim.is_none_or(|claim| file.contains(claim))
        };
        self.warnings.iter().filter(applies).cloned().collect()
    }

    /// The failures were those of the text that a change has now mended.
    pub fn mend(&mut self, change: u64) {
        let (failures, reasons) = (std::mem::take(&mut self.failures), std::mem::take(&mut self.fail_reasons));
        self.mended.extend((failures > 0).then_some(Mended { change, failures, reasons }));
        text::keep_last(&mut self.mended, 10);
    }

    pub fn undo_mending(&mut self, change: u64) {
        for Mended { failures, reasons, .. } in self.mended.extract_if(.., |mended| mended.change == change) {
            self.failures += failures;
            self.fail_reasons.splice(..0, reasons);
        }
    }

    /// Says whether there were any.
    pub fn drop_reasons(&mut self, is_gone: impl Fn(&str) -> bool) -> bool {
        let lists = self.mended.iter_mut().map(|mended| &mut mended.reasons).chain([&mut self.fail_reasons]);
        lists.map(|reasons| reasons.extract_if(.., |reason| is_gone(reason)).count()).sum::<usize>() > 0
    }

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

/// The candidates that the user has yet to be told of, and now will be.
pub fn take_unannounced(tx: &mut Tx) -> Result<Vec<String>> {
    let (waiting, index) = (names(tx, SkillState::Candidate)?, Index::load(tx)?);
    let new = waiting.iter().filter(|name| !index.announced.contains(name)).cloned().collect();
    if waiting != index.announced {
        Index { announced: waiting, ..index }.save(tx);
    }
    Ok(new)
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

pub fn is_unreadable(tx: &mut Tx, path: &str) -> Result<bool> {
    Ok(Index::load(tx)?.unreadable.iter().any(|own| own == path))
}

pub fn require_readable(tx: &mut Tx, path: &str) -> Result<()> {
    match is_unreadable(tx, path)? {
        true => Err(Error::invalid(format!("{path} is not UTF-8 text, and was left as it is; save it as UTF-8"))),
        false => Ok(()),
    }
}

/// A skill on the shelf that a request names or, without one, the enabled skill before its namesakes.
pub fn require_on(tx: &mut Tx, name: &str, state: Option<SkillState>) -> Result<(SkillState, String)> {
    let any = [SkillState::Enabled, SkillState::Candidate, SkillState::Archived];
    let states = if state.is_some() { state.as_slice() } else { &any };
    for &state in states {
        require_readable(tx, &state.file(name))?;
        if let Some(found) = find(tx, name, &[state])? {
            return Ok(found);
        }
    }
    require(tx, name, states)
}

/// What tells one text of a file from another.
pub fn version(text: &str) -> String {
    crate::base::hash::key(&[text])
}

pub fn require(tx: &mut Tx, name: &str, states: &[SkillState]) -> Result<(SkillState, String)> {
    find(tx, name, states)?
        .ok_or_else(|| Error::not_found(if let [state] = states { noun(*state) } else { "skill" }, name))
}

/// Writes nothing if nothing differs. While changes wait to be applied, the files are behind the copy.
pub fn sync(tx: &mut Tx, report: &LibrarySync, utc_offset: i32) -> Result<Synced> {
    let LibrarySync { files: reported, foreign, unreadable } = report;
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
        let copy = read(tx, path)?;
        if unreadable.iter().any(|own| own == path) {
            // The last text that could be read stays, unless an earlier release garbled it.
            if copy.is_some_and(|copy| copy.contains(char::REPLACEMENT_CHARACTER)) {
                set_copy(tx, path, None);
            }
            continue;
        }
        if copy == text {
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
    let foreign = crate::base::hash::set(foreign.iter().take(5000).cloned());
    let unreadable = crate::base::hash::set(unreadable.iter().filter(|path| is_reported(path)).cloned());
    let updated = Index { foreign, unreadable, utc_offset, ..index.clone() };
    changed |= updated.unreadable != index.unreadable;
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
        files::add_upkeep(tx, index.changes, links)?;
    }
    Ok(Synced { changed, work })
}
