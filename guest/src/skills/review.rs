//! The changes that a user makes in a review.

use pawl_protocol::console::answer::LibraryChange;
use pawl_protocol::console::command::{SkillsEdit, SkillsMerge};
use pawl_protocol::jobs::FileOp;
use pawl_protocol::library::{LESSONS, SkillState, USER};
use pawl_protocol::settings::{MAX_ENABLED, MAX_SKILL};

use super::change::{self, Change, Entry, LEDGER};
use super::format::{self, Skill};
use super::library::{self, Index, Record};
use super::notes;
use crate::base::error::{Error, Result};
use crate::base::redact::{Source, excerpt};
use crate::base::text;
use crate::base::typed::{self, Typing};
use crate::settings::Settings;
use crate::store::Tx;

/// The bundled skill that leads an agent through a review.
pub const SKILL_NAME: &str = "pawl-evolve";
const MADE_GLOBAL: &str = "global";

pub fn set_up(tx: &mut Tx, command: &str) -> Result<LibraryChange> {
    let mut change = Change::new(tx);
    for (path, template) in [(USER, notes::USER_TEMPLATE), (LESSONS, notes::LESSONS_TEMPLATE)] {
        if library::read(change.tx, path)?.is_none() && !library::is_unreadable(change.tx, path)? {
            change.write(path, template)?;
        }
    }
    let folder = format!("bundled/{SKILL_NAME}");
    change
        .write(&format!("{folder}/SKILL.md"), &include_str!("review.md").replace("{pawl}", &text::one_line(command)))?;
    change.apply(FileOp::Link { name: SKILL_NAME.to_owned(), path: folder })?;
    for name in library::names(change.tx, SkillState::Enabled)? {
        change.refresh_link(&name);
    }
    if change.diff.is_empty() { change.repeat() } else { change.commit("setup", SKILL_NAME, "set the library up") }
}

fn require_valid(file: &str, name: &str, settings: &Settings) -> Result<()> {
    match &format::problems(file, name, settings.number(MAX_SKILL))[..] {
        [] => Ok(()),
        problems => Err(Error::invalid(format!("`{name}` is not a valid skill: {}", problems.join("; ")))),
    }
}

fn require_free(tx: &mut Tx, name: &str, state: SkillState) -> Result<()> {
    if library::find(tx, name, &[state])?.is_some() {
        return Err(Error::invalid(format!("{} already exists; merge the two, or rename one", state.folder(name))));
    }
    if state == SkillState::Enabled && Index::load(tx)?.foreign.iter().any(|foreign| foreign == name) {
        return Err(Error::invalid(format!(
            "a harness already has a skill named `{name}` that pawl did not put there; rename one of them"
        )));
    }
    Ok(())
}

fn make_global(tx: &mut Tx, name: &str) -> Result<LibraryChange> {
    let record = Record::of(tx, name)?;
    let mut change = Change::new(tx);
    if !record.local {
        return change.repeat();
    }
    Record { local: false, ..record }.save(change.tx);
    change.refresh_link(name);
    change.commit(MADE_GLOBAL, name, &format!("enabled {name} in every project"))
}

/// Enables a candidate, or restores an archived skill to where it was.
pub fn enable(tx: &mut Tx, settings: &Settings, name: &str, from: SkillState, global: bool) -> Result<LibraryChange> {
    if global && library::require(tx, name, &[from, SkillState::Enabled])?.0 == SkillState::Enabled {
        return make_global(tx, name);
    }
    let (_, file) = library::require_on(tx, name, Some(from))?;
    if from == SkillState::Candidate {
        require_valid(&file, name, settings)?;
    }
    require_free(tx, name, SkillState::Enabled)?;
    let mut record = Record { enabled_at: Some(tx.now), rejected: None, ..Record::of(tx, name)? };
    let mut place = String::new();
    if from == SkillState::Candidate {
        let home = record.home(tx)?.filter(|_| !global);
        record.local = home.is_some();
        if let Some((project, root)) = home {
            record.add_root(&root);
            place = format!(" in {}", project.name);
        }
    }
    record.save(tx);
    let (enabled, limit) = (library::names(tx, SkillState::Enabled)?.len(), settings.number(MAX_ENABLED));
    let mut change = Change::new(tx);
    change.warnings = [record.warnings_for(&file), format::cautions(&file)].concat();
    change.warnings.extend((enabled >= limit).then(|| format!("{enabled} skills are already enabled, and each description costs context; about {limit} is the most that is advised")));
    change.rename(&from.folder(name), &SkillState::Enabled.folder(name))?;
    change.apply(FileOp::Link { name: name.to_owned(), path: SkillState::Enabled.folder(name) })?;
    change.diff += &change::diff(&SkillState::Enabled.file(name), "", &file);
    let (action, done) = if from == SkillState::Candidate { ("enable", "enabled") } else { ("restore", "restored") };
    change.commit(action, name, &format!("{done} {name}{place}"))
}

pub fn archive(tx: &mut Tx, name: &str) -> Result<LibraryChange> {
    library::require(tx, name, &[SkillState::Enabled])?;
    require_free(tx, name, SkillState::Archived)?;
    let mut change = Change::new(tx);
    change.apply(FileOp::Unlink { name: name.to_owned() })?;
    change.rename(&SkillState::Enabled.folder(name), &SkillState::Archived.folder(name))?;
    change.commit("archive", name, &format!("archived {name}"))
}

/// The folder is kept for as long as the ledger can undo this.
fn set_aside(change: &mut Change, name: &str) -> Result<()> {
    let folder = format!("rejected/{name}-{}", Index::load(change.tx)?.changes + 1);
    Record { rejected: Some(folder.clone()), ..Record::of(change.tx, name)? }.save(change.tx);
    change.rename(&SkillState::Candidate.folder(name), &folder)
}

pub fn reject(tx: &mut Tx, name: &str, reason: Option<&str>) -> Result<LibraryChange> {
    library::require(tx, name, &[SkillState::Candidate])?;
    let mut change = Change::new(tx);
    set_aside(&mut change, name)?;
    let reason = reason.unwrap_or("no reason was given");
    let logged = excerpt(reason, 300);
    change
        .warnings
        .extend((logged != text::one_line(reason)).then(|| format!("the log keeps the reason as: {logged}")));
    change.commit("reject", name, &format!("rejected {name}: {logged}"))
}

/// The skill, then the candidate's paragraphs that it lacks.
fn joined(skill: &str, candidate: &str, name: &str) -> String {
    let body = Skill::parse(candidate).map_or_else(|_| candidate.to_owned(), |candidate| candidate.body);
    let new: Vec<&str> = body
        .split("\n\n")
        .filter(|paragraph| paragraph.matches("```").count() % 2 == 1 || !skill.contains(paragraph.trim()))
        .collect();
    if new.is_empty() {
        skill.to_owned()
    } else {
        format!("{}\n\n## From {name}\n\n{}\n", skill.trim_end(), new.join("\n\n"))
    }
}

/// The candidate under the skill's name.
fn renamed(candidate: &str, name: &str) -> String {
    let line = candidate.lines().find(|line| line.starts_with("name:"));
    line.map_or_else(|| candidate.to_owned(), |line| candidate.replacen(line, &format!("name: {name}"), 1))
}

pub fn merge(tx: &mut Tx, settings: &Settings, typing: &mut Typing, request: &SkillsMerge) -> Result<LibraryChange> {
    let SkillsMerge { name, into, .. } = request;
    let (_, candidate) = library::require_on(tx, name, Some(SkillState::Candidate))?;
    let (_, skill) = library::require_on(tx, into, Some(SkillState::Enabled))?;
    typed::require_unchanged(&SkillState::Enabled.file(into), request.version.clone(), library::version(&skill))?;
    let merged = match &request.text {
        Some(own) => typing.screen("the skill", Source::Skill, &text::clean_file(own), &format!("{skill}{candidate}")),
        None if request.replace => renamed(&candidate, into),
        None => joined(&skill, &candidate, name),
    };
    require_valid(&merged, into, settings)?;
    let mut change = Change::new(tx);
    change.warnings = [Record::of(change.tx, name)?.warnings_for(&merged), format::cautions(&merged)].concat();
    change.write(&SkillState::Enabled.file(into), &merged)?;
    change.refresh_link(into);
    set_aside(&mut change, name)?;
    change.commit("merge", name, &format!("merged {name} into {into}"))
}

pub fn edit(tx: &mut Tx, settings: &Settings, typing: &mut Typing, request: &SkillsEdit) -> Result<LibraryChange> {
    let name = &request.name;
    let (state, old) = library::require_on(tx, name, request.state)?;
    typed::require_unchanged(&state.file(name), request.version.clone(), library::version(&old))?;
    let file = typing.screen("the skill", Source::Skill, &text::clean_file(&request.text), &old);
    if file == old {
        return Change::new(tx).repeat();
    }
    require_valid(&file, name, settings)?;
    // A draft that has an enabled skill's name shares its record, but not its failures.
    if state == SkillState::Enabled || library::find(tx, name, &[SkillState::Enabled])?.is_none() {
        let mut record = Record::of(tx, name)?;
        record.mend(Index::load(tx)?.changes + 1);
        record.save(tx);
    }
    let mut change = Change::new(tx);
    change.warnings = format::cautions(&file);
    change.write(&state.file(name), &file)?;
    if state == SkillState::Enabled {
        change.refresh_link(name);
    }
    change.commit("edit", name, &format!("edited {name}"))
}

pub fn undo(tx: &mut Tx, id: Option<&str>) -> Result<LibraryChange> {
    let ledger: Vec<Entry> = tx.all(LEDGER)?;
    let stands = |entry: &Entry| !entry.undone && !entry.undo.is_empty();
    let is_wanted = |entry: &Entry| {
        id.map_or_else(
            || stands(entry) && !text::among(&entry.action, "draft setup undo"),
            |id| entry.id.to_string() == id,
        )
    };
    let entry =
        ledger.into_iter().find(is_wanted).ok_or_else(|| Error::not_found("change to undo", id.unwrap_or("last")))?;
    if !stands(&entry) {
        return Err(Error::invalid(format!(
            "change {} {}",
            entry.id,
            if entry.undone { "is already undone" } else { "changed no file that can be put back" }
        )));
    }
    for (path, digest) in &entry.left {
        // A skill that is only moved back keeps its edits.
        let is_moved =
            entry.undo.iter().any(|op| matches!(op, FileOp::Move { from, .. } if *path == format!("{from}/SKILL.md")));
        let now = change::digest(tx, path)?;
        if now != *digest && (now.is_empty() || !is_moved) {
            return Err(Error::invalid(format!(
                "{path} has changed since; undo the later change first, or edit the file by hand"
            )));
        }
    }
    tx.put(Entry::key(entry.id), &Entry { undone: true, ..entry.clone() });
    if let Some(mut record) = Record::load(tx, &entry.name)? {
        record.undo_mending(entry.id);
        record.local |= entry.action == MADE_GLOBAL;
        record.save(tx);
    }
    let enabled = library::names(tx, SkillState::Enabled)?;
    let mut change = Change::new(tx);
    for op in entry.undo {
        match op {
            // It was linked before, so taking this back must not unlink it.
            FileOp::Link { name, .. } if enabled.contains(&name) => change.refresh_link(&name),
            op => change.apply(op)?,
        }
    }
    change.commit("undo", &entry.name, &format!("undid change {}: {}", entry.id, entry.summary))
}

pub fn finish(tx: &mut Tx) -> Result<LibraryChange> {
    let mut index = Index::load(tx)?;
    let ledger: Vec<Entry> = tx.all(LEDGER)?;
    let by_user =
        |entry: &&Entry| entry.id > index.reviewed && !text::among(&entry.action, "draft decline refuse setup");
    let done: Vec<&str> = ledger.iter().rev().filter(by_user).map(|entry| entry.summary.as_str()).collect();
    (index.reviewed, index.last_review) = (index.changes + 1, Some(tx.now));
    index.save(tx);
    Change::new(tx).commit(
        "review",
        "",
        &format!("Review: {}", if done.is_empty() { "no changes".to_owned() } else { done.join("; ") }),
    )
}
