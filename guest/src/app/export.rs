//! Everything that is stored, as items that `import` takes back. Live sessions, cursors and the paths
//! of this machine's projects stay behind, and what is derived is derived again.

use pawl_protocol::console::answer::{ExportItem, Page};
use serde::Serialize;
use serde_json::json;

use super::Context;
use super::tables::upkeep;
use crate::base::error::Result;
use crate::base::text;
use crate::guard::journal;
use crate::guard::pardon::{SPARED, Spared};
use crate::memory::notes::Notes;
use crate::memory::profile::facts::Facts;
use crate::memory::profile::preferences::Profile;
use crate::memory::records::exchanges::Exchange;
use crate::memory::records::experience::{Experience, LESSON_ORIGIN};
use crate::memory::records::groups::Group;
use crate::memory::records::turn_log::Logged;
use crate::memory::search::documents;
use crate::project::{GLOBAL, Project};
use crate::settings::Layers;
use crate::skills::library::Record;
use crate::store::tables::Table;
use crate::store::{Entry, FORMAT, Tx, decode, last_part};
use crate::turn::kind;

/// One table's part in an export.
pub enum Export {
    StaysBehind,
    /// A table of the user's, which is small enough for the first page.
    Whole(fn(&mut Tx, &Chosen) -> Result<Vec<ExportItem>>),
    /// A table of each project. This gives the items of one entry.
    Paged(fn(&str, &[u8]) -> Vec<ExportItem>),
    /// A table with one entry in each project. This reads it.
    Single(fn(&mut Tx, &Project, &Chosen) -> Result<Vec<ExportItem>>),
}

/// The projects to export.
pub struct Chosen {
    projects: Vec<Project>,
    /// Whether what belongs to no project goes too.
    is_everything: bool,
}

impl Chosen {
    fn has(&self, project: Option<&String>) -> bool {
        self.is_everything || self.projects.iter().any(|chosen| Some(&chosen.id) == project)
    }
}

fn item(kind: &str, record: &impl Serialize) -> ExportItem {
    ExportItem { kind: kind.to_owned(), fields: serde_json::from_value(json!(record)).unwrap_or_default() }
}

/// The cursor is the last key that was read. The first page holds the user's own records.
pub fn page(tx: &mut Tx, context: &Context, pattern: Option<&str>) -> Result<Page<ExportItem>> {
    let pattern = pattern.map(kind::named).transpose()?;
    let mut page = page_of_all(tx, context)?;
    if let Some(pattern) = pattern {
        let is_wanted = |item: &ExportItem| match item.kind.as_str() {
            "experience" => item.fields.get("pattern").is_some_and(|own| own == pattern),
            kind => text::among(kind, "pawl-export project alias"),
        };
        page.items.retain(is_wanted);
        // The notes stay behind, so an import must make them.
        page.items.iter_mut().for_each(|item| _ = item.fields.remove("noted"));
    }
    Ok(page)
}

fn page_of_all(tx: &mut Tx, context: &Context) -> Result<Page<ExportItem>> {
    let chosen = Chosen { projects: context.projects(tx)?, is_everything: context.place.is_none() };
    let Some(cursor) = &context.cursor else {
        return Ok(Page { items: first_page(tx, &chosen)?, next: Some(String::new()) });
    };
    let mut tables = Vec::new();
    for project in &chosen.projects {
        for &table in Table::ALL {
            if let export @ (Export::Paged(_) | Export::Single(_)) = upkeep(table).export {
                tables.push((project, project.key(table.prefix()), export));
            }
        }
    }
    let resumed = tables.iter().position(|(_, prefix, _)| cursor.starts_with(prefix));
    for (at, (project, prefix, export)) in tables.iter().enumerate().skip(resumed.unwrap_or(0)) {
        let entries = tx.scan_bytes(prefix, (Some(at) == resumed).then_some(cursor), context.limit)?;
        if let Some((last, _)) = entries.last() {
            let entries = without_forgotten(tx, project, &entries)?;
            let mut items = match export {
                Export::Paged(items_of) => entries.iter().flat_map(|(key, bytes)| items_of(key, bytes)).collect(),
                Export::Single(items_of) => items_of(tx, project, &chosen)?,
                Export::StaysBehind | Export::Whole(_) => Vec::new(),
            };
            for item in &mut items {
                item.fields.insert("project".to_owned(), project.id.as_str().into());
                // The notes that came before it have all that it would add to them.
                if item.kind == "experience" && !project.needs_rebuild() {
                    item.fields.insert("noted".to_owned(), true.into());
                }
            }
            return Ok(Page { items, next: Some(last.clone()) });
        }
    }
    Ok(Page { items: Vec::new(), next: None })
}

/// A release without exchanges leaves that of a turn which it forgets.
fn without_forgotten<'a>(tx: &mut Tx, project: &Project, entries: &'a [Entry]) -> Result<Vec<&'a Entry>> {
    let mut kept = Vec::new();
    for entry @ (key, bytes) in entries {
        let may_be_left = project.needs_rebuild() && Table::of(key) == Some(Table::Exchanges);
        match may_be_left.then(|| decode::<Exchange>(bytes)).flatten() {
            Some(exchange) if documents::live_turn(tx, project, &exchange)?.is_none() => {}
            _ => kept.push(entry),
        }
    }
    Ok(kept)
}

fn first_page(tx: &mut Tx, chosen: &Chosen) -> Result<Vec<ExportItem>> {
    let mut items = vec![item("pawl-export", &json!({ "format": FORMAT }))];
    items.extend(chosen.projects.iter().map(project));
    for alias in Project::aliases(tx)? {
        let target = Project::load(tx, &alias.id)?.map(|target| target.id);
        items.extend(chosen.has(target.as_ref()).then(|| item("alias", &json!({ "id": alias.id, "of": target }))));
    }
    for &table in Table::ALL {
        if let Export::Whole(items_of) = upkeep(table).export {
            items.extend(items_of(tx, chosen)?);
        }
    }
    Ok(items)
}

fn project(project: &Project) -> ExportItem {
    let origin = Some(&project.origin).filter(|origin| !origin.is_empty() && !origin.starts_with("path:"));
    let fields = json!({
        "id": project.id,
        "name": project.name,
        "renamed": project.renamed,
        "origin": origin,
        "stamp": project.stamp,
        "lastCapture": project.last_capture,
    });
    item("project", &fields)
}

pub fn tombstone(key: &str, _: &[u8]) -> Vec<ExportItem> {
    vec![item("forgotten", &json!({ "hash": last_part(key) }))]
}

pub fn experience(_: &str, bytes: &[u8]) -> Vec<ExportItem> {
    // `LESSONS.md` carries its own, but not their pins.
    let experience = decode::<Experience>(bytes).filter(|record| record.origin != LESSON_ORIGIN || record.pinned);
    let without_keys = |experience| Experience { indexed_under: Vec::new(), ..experience };
    experience.map(without_keys).iter().map(|experience| item("experience", experience)).collect()
}

/// The global project's notes hold turns of every project.
pub fn notes<N: Notes>(tx: &mut Tx, holder: &Project, chosen: &Chosen) -> Result<Vec<ExportItem>> {
    let mut notes = N::load(tx, holder)?;
    for project in chosen.projects.iter().filter(|project| project.id == holder.id || holder.id == GLOBAL) {
        notes.catch_up(tx, project)?;
    }
    Ok(vec![item(N::TABLE.prefix(), &notes)])
}

pub fn group(_: &str, bytes: &[u8]) -> Vec<ExportItem> {
    decode::<Group>(bytes).iter().map(|group| item("group", group)).collect()
}

pub fn turn(_: &str, bytes: &[u8]) -> Vec<ExportItem> {
    decode::<Logged>(bytes).iter().map(|turn| item("turn", turn)).collect()
}

pub fn exchange(_: &str, bytes: &[u8]) -> Vec<ExportItem> {
    decode::<Exchange>(bytes).iter().map(|exchange| item("exchange", exchange)).collect()
}

pub fn facts(_: &str, bytes: &[u8]) -> Vec<ExportItem> {
    decode::<Facts>(bytes).unwrap_or_default().facts.iter().map(|fact| item("fact", fact)).collect()
}

pub fn settings(tx: &mut Tx, chosen: &Chosen) -> Result<Vec<ExportItem>> {
    let layers = Layers::load(tx)?;
    let is_empty = layers.user.is_empty() && layers.models.is_empty() && layers.projects.is_empty();
    Ok(if chosen.is_everything && !is_empty { vec![item("settings", &layers)] } else { Vec::new() })
}

pub fn profile(tx: &mut Tx, chosen: &Chosen) -> Result<Vec<ExportItem>> {
    let profile = Profile::load(tx)?;
    let declined =
        profile.declined.iter().filter(|_| chosen.is_everything).map(|id| item("declined", &json!({ "id": id })));
    let preferences = profile.preferences.iter().filter(|preference| chosen.has(preference.project.as_ref()));
    Ok(declined.chain(preferences.map(|preference| item("preference", preference))).collect())
}

pub fn skill_records(tx: &mut Tx, chosen: &Chosen) -> Result<Vec<ExportItem>> {
    let records = Record::all(tx)?.into_iter().filter(|record| chosen.is_everything && record.rejected.is_none());
    Ok(records.map(|record| item("skill-record", &Record { roots: Vec::new(), ..record })).collect())
}

pub fn spared(tx: &mut Tx, chosen: &Chosen) -> Result<Vec<ExportItem>> {
    let spared = tx.all::<Vec<Spared>>(SPARED)?.concat();
    Ok(spared.iter().filter(|spared| chosen.has(Some(&spared.project))).map(|spared| item("spared", spared)).collect())
}

pub fn journal(tx: &mut Tx, chosen: &Chosen) -> Result<Vec<ExportItem>> {
    let entries = journal::entries(tx, None)?;
    Ok(entries.iter().filter(|entry| chosen.has(entry.project.as_ref())).map(|entry| item("journal", entry)).collect())
}
