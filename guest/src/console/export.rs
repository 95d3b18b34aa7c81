//! Everything that is stored, as items that `import` takes back. Live sessions, cursors and the paths
//! of this machine's projects stay behind, and what is derived is derived again.

use serde::Serialize;
use serde_json::{Value, json};

use super::Context;
use crate::base::error::Result;
use crate::base::project::Project;
use crate::base::store::{FORMAT, Tx, decode, last_part};
use crate::guard::journal;
use crate::guard::pardon::{SPARED, Spared};
use crate::memory::experience::Experience;
use crate::memory::facts::Facts;
use crate::memory::groups::{self, Group};
use crate::memory::preferences::Profile;
use crate::memory::turn_log::{self, Logged};
use crate::memory::{forget, records};
use crate::settings::Layers;
use crate::skills::library::Record;
use crate::skills::notes::LESSON_ORIGIN;

/// Tombstones come first, so that an import knows what to leave out.
const TABLES: [&str; 4] = [forget::TABLE, records::TABLE, groups::TABLE, turn_log::TABLE];

fn item(kind: &str, project: Option<&Project>, record: &impl Serialize) -> Value {
    let mut item = json!(record);
    item["type"] = kind.into();
    if let Some(project) = project {
        item["project"] = project.id.clone().into();
    }
    item
}

/// The cursor is the last key that was read. The first page holds the user's own records, and the last the facts.
pub fn page(tx: &mut Tx, context: &Context) -> Result<Value> {
    let projects = context.projects(tx)?;
    let Some(cursor) = &context.cursor else {
        return Ok(json!({ "items": head(tx, context, &projects)?, "next": "" }));
    };
    let tables: Vec<(&Project, &str)> =
        projects.iter().flat_map(|project| TABLES.map(|table| (project, table))).collect();
    let resumed = tables.iter().position(|(project, table)| cursor.starts_with(&project.key(table)));
    for (at, &(project, table)) in tables.iter().enumerate().skip(resumed.unwrap_or(0)) {
        let entries = tx.scan_bytes(&project.key(table), (Some(at) == resumed).then_some(cursor), context.limit)?;
        if let Some((last, _)) = entries.last() {
            return Ok(
                json!({ "items": entries.iter().filter_map(|(key, bytes)| entry(project, table, key, bytes)).collect::<Vec<_>>(), "next": last }),
            );
        }
    }
    let mut facts = Vec::new();
    for project in &projects {
        facts.extend(Facts::load(tx, project)?.facts.iter().map(|fact| item("fact", Some(project), fact)));
    }
    Ok(json!({ "items": facts, "next": null }))
}

fn entry(project: &Project, table: &str, key: &str, bytes: &[u8]) -> Option<Value> {
    Some(match table {
        forget::TABLE => item("forgotten", Some(project), &json!({ "hash": last_part(key) })),
        // The file carries those.
        records::TABLE => item(
            "experience",
            Some(project),
            &decode::<Experience>(bytes).filter(|experience| experience.origin != LESSON_ORIGIN)?,
        ),
        groups::TABLE => item("group", Some(project), &decode::<Group>(bytes)?),
        _ => item("turn", Some(project), &decode::<Logged>(bytes)?),
    })
}

fn head(tx: &mut Tx, context: &Context, projects: &[Project]) -> Result<Vec<Value>> {
    let is_chosen =
        |project: Option<&String>| context.place.is_none() || projects.iter().any(|chosen| Some(&chosen.id) == project);
    let mut items = vec![json!({ "type": "pawl-export", "format": FORMAT })];
    items.extend(projects.iter().map(|project| {
        let origin = Some(&project.origin).filter(|origin| !origin.is_empty() && !origin.starts_with("path:"));
        json!({ "type": "project", "id": project.id, "name": project.name, "renamed": project.renamed, "origin": origin, "stamp": project.stamp, "lastCapture": project.last_capture })
    }));
    let aliases = Project::aliases(tx)?.into_iter().filter(|alias| is_chosen(alias.alias_of.as_ref()));
    items.extend(aliases.map(|alias| json!({ "type": "alias", "id": alias.id, "of": alias.alias_of })));
    let profile = Profile::load(tx)?;
    if context.place.is_none() {
        let layers = Layers::load(tx)?;
        let has_settings = !(layers.user.is_empty() && layers.models.is_empty() && layers.projects.is_empty());
        items.extend(has_settings.then(|| item("settings", None, &layers)));
        items.extend(profile.declined.iter().map(|id| json!({ "type": "declined", "id": id })));
        items.extend(
            Record::all(tx)?
                .iter()
                .filter(|record| record.rejected.is_none())
                .map(|record| item("skill-record", None, record)),
        );
    }
    items.extend(
        profile
            .preferences
            .iter()
            .filter(|preference| is_chosen(preference.project.as_ref()))
            .map(|preference| item("preference", None, preference)),
    );
    let spared = tx.all::<Vec<Spared>>(SPARED)?.concat();
    items.extend(
        spared.iter().filter(|spared| is_chosen(Some(&spared.project))).map(|spared| item("spared", None, spared)),
    );
    items.extend(
        journal::entries(tx, None)?
            .iter()
            .filter(|entry| is_chosen(entry.project.as_ref()))
            .map(|entry| item("journal", None, entry)),
    );
    Ok(items)
}
