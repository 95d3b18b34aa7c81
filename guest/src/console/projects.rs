//! Listing, renaming and merging projects.

use serde_json::{Value, json};

use super::Context;
use crate::base::error::{Error, Result};
use crate::base::project::{GLOBAL, Place, Project};
use crate::base::redact::excerpt;
use crate::base::store::{Tx, decode, last_part};
use crate::guard::journal;
use crate::guard::pardon::{self, SPARED, Spared};
use crate::memory::facts::Facts;
use crate::memory::preferences::Profile;
use crate::memory::turn_log::{self, Logged};
use crate::memory::{forget, records};
use crate::settings::Layers;
use crate::settings::schema::EXCLUDED;

const BATCH: usize = 40;

pub fn list(tx: &mut Tx) -> Result<Value> {
    let layers = Layers::load(tx)?;
    let mut projects = Project::known(tx)?;
    projects.sort_by(|a, b| a.name.cmp(&b.name));
    let item = |project: &Project| {
        json!({
            "id": project.id, "name": project.name, "origin": project.origin, "experiences": project.count("experiences"), "turns": project.count("turns"),
            "lastCapture": project.last_capture, "excluded": layers.resolve(Some(&project.id), None).flag(EXCLUDED),
        })
    };
    Ok(json!({ "items": projects.iter().map(item).collect::<Vec<_>>() }))
}

fn existing(tx: &mut Tx, context: &Context) -> Result<Project> {
    let project = context.project(tx)?;
    if project.id == GLOBAL || !tx.has(&project.key("project"))? {
        return Err(Error::not_found("project", &project.name));
    }
    Ok(project)
}

/// Lets `name` stand for a project, unless it already names another.
fn alias(tx: &mut Tx, name: &str, project: &Project) -> Result<bool> {
    let named = Project::resolve(tx, &Place::named(name))?;
    let is_free = !tx.has(&named.key("project"))?;
    if is_free && named.id != project.id {
        Project { alias_of: Some(project.id.clone()), ..named.clone() }.save(tx);
    }
    Ok(is_free || named.id == project.id)
}

pub fn rename(tx: &mut Tx, context: &Context, name: &str) -> Result<Value> {
    let project = Project { name: excerpt(name, 200), renamed: true, ..existing(tx, context)? };
    if project.name.is_empty() || !alias(tx, &project.name, &project)? {
        return Err(Error::invalid(format!(
            "the name `{}` is empty or taken; to join two projects, merge them",
            project.name
        )));
    }
    project.save(tx);
    Ok(json!({ "id": project.id, "name": project.name }))
}

/// Moves a batch, so a merge that is interrupted goes on when it is asked for again.
pub fn merge(tx: &mut Tx, context: &Context, into: &Place) -> Result<Value> {
    let (mut from, mut into) = (existing(tx, context)?, Project::resolve(tx, into)?);
    if from.id == into.id {
        return Err(Error::invalid("these are already one project"));
    }
    let ids: Vec<String> =
        tx.scan_keys(&from.key(records::TABLE), None, BATCH)?.iter().map(|key| last_part(key).to_owned()).collect();
    let mut moved = 0;
    for id in &ids {
        let Some(mut experience) = tx.get(&records::key(&from, id))? else { continue };
        records::remove(tx, &mut from, &experience)?;
        experience.group = None;
        if !forget::covers(tx, &into, &experience)? {
            records::put(tx, &mut into, &experience)?;
            moved += 1;
        }
    }
    if !ids.is_empty() || move_logs(tx, &from, &mut into)? {
        return Ok(json!({ "moved": moved, "more": true }));
    }
    move_the_rest(tx, &from, &into)?;
    into.last_capture = into.last_capture.max(from.last_capture);
    into.save(tx);
    Project { alias_of: Some(into.id.clone()), counts: Default::default(), ..from }.save(tx);
    Ok(json!({ "moved": 0, "more": false, "into": into.name }))
}

/// Says whether there was anything to move.
fn move_logs(tx: &mut Tx, from: &Project, into: &mut Project) -> Result<bool> {
    let mut has_moved = false;
    for table in [forget::TABLE, turn_log::TABLE, turn_log::BY_TIME] {
        for (key, bytes) in tx.scan_bytes(&from.key(table), None, 10 * BATCH)? {
            match decode::<Logged>(&bytes) {
                _ if table == forget::TABLE => tx.put_bytes(into.key(&format!("{table}{}", last_part(&key))), bytes),
                Some(logged) => turn_log::save(tx, into, &logged)?,
                None => {}
            }
            tx.delete(key);
            has_moved = true;
        }
    }
    Ok(has_moved)
}

fn move_the_rest(tx: &mut Tx, from: &Project, into: &Project) -> Result<()> {
    let mut facts = Facts::load(tx, into)?;
    for fact in Facts::load(tx, from)?.facts {
        facts.claim(&fact.subject, &fact.predicate, fact.claim);
    }
    facts.save(tx, into);
    Facts::default().save(tx, from);

    let mut profile = Profile::load(tx)?;
    profile
        .preferences
        .iter_mut()
        .filter(|preference| preference.project.as_ref() == Some(&from.id))
        .for_each(|preference| preference.project = Some(into.id.clone()));
    profile.save(tx);

    let mut layers = Layers::load(tx)?;
    for (key, value) in layers.projects.remove(&from.id).unwrap_or_default() {
        layers.projects.entry(into.id.clone()).or_default().entry(key).or_insert(value);
    }
    crate::settings::edit::save(tx, layers)?;

    for spared in tx.get_or_default::<Vec<Spared>>(&format!("{SPARED}{}", from.id))? {
        pardon::spare(tx, Spared { project: into.id.clone(), ..spared })?;
    }
    for entry in journal::entries(tx, Some(&from.id))? {
        tx.put(
            entry.key(),
            &journal::Entry { project: Some(into.id.clone()), project_name: Some(into.name.clone()), ..entry },
        );
    }
    Ok(())
}
