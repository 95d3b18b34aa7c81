//! The items of pawl's own export.

use serde_json::Value;

use super::{Taken, add_experience, add_journal_entry, read, require_included};
use crate::app::Context;
use crate::base::error::{Error, Result};
use crate::base::redact::excerpt;
use crate::base::typed;
use crate::guard::pardon::{self, Spared};
use crate::memory::notes::Notes;
use crate::memory::notes::pitfalls::Pitfalls;
use crate::memory::notes::recent::Recent;
use crate::memory::notes::recipes::Recipes;
use crate::memory::profile::facts::{Fact, Facts};
use crate::memory::profile::preferences::{LONGEST_TYPED, Preference, Profile};
use crate::memory::records::exchanges::{self, Exchange};
use crate::memory::records::groups::{self, Group};
use crate::memory::records::turn_log::{self, Logged};
use crate::memory::records::{self, tombstones};
use crate::memory::search::documents;
use crate::project::derived::Derived;
use crate::project::{GLOBAL, Project};
use crate::skills::library::{Record, is_safe_path};
use crate::store::{FORMAT, Tx};

/// Ids and hashes become parts of keys.
fn hex(value: &Value) -> Result<&str> {
    let is_hex = |text: &&str| {
        *text == GLOBAL || ((12..=16).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit()))
    };
    value.as_str().filter(is_hex).ok_or_else(|| Error::invalid("an id is missing, or is not made of hex digits"))
}

/// Takes the `project` field out of an item.
fn project_of(tx: &mut Tx, context: &Context, item: &mut Value) -> Result<Project> {
    let Some(id) = item.as_object_mut().and_then(|fields| fields.remove("project")) else {
        return context.project_or_global(tx);
    };
    let id = hex(&id)?;
    Ok(Project::load(tx, id)?.unwrap_or_else(|| Project::new(id.to_owned(), &format!(":{id}"), tx.now)))
}

pub fn item(tx: &mut Tx, context: &Context, changes: &mut Vec<String>, kind: &str, mut item: Value) -> Taken {
    match kind {
        "pawl-export" if item["format"].as_u64() > Some(FORMAT.into()) => {
            Err(Error::new("newer-format", "a later pawl wrote this export; upgrade pawl"))
        }
        "pawl-export" => Ok(false),
        "project" => project(tx, &item),
        "alias" => {
            let (id, target) = (hex(&item["id"])?, hex(&item["of"])?);
            let is_new = id != target && Project::load(tx, id)?.is_none() && Project::load(tx, target)?.is_some();
            is_new.then(|| {
                Project { id: id.to_owned(), alias_of: Some(target.to_owned()), ..Project::default() }.save(tx)
            });
            Ok(is_new)
        }
        "journal" => add_journal_entry(tx, &read(item)?),
        "spared" => hex(&item["project"]).map(drop).and_then(|()| pardon::spare(tx, read::<Spared>(item)?)),
        "preference" => preference(tx, changes, read(item)?),
        "declined" => {
            let (mut profile, id) = (Profile::load(tx)?, hex(&item["id"])?);
            let is_new = !profile.declined.iter().any(|known| known == id) && profile.find(id).is_err();
            is_new.then(|| profile.decline(id));
            profile.save(tx);
            Ok(is_new)
        }
        "skill-record" => {
            let record: Record = read(item)?;
            let is_new = is_safe_path(&record.name) && Record::load(tx, &record.name)?.is_none();
            is_new.then(|| Record { rejected: None, roots: Vec::new(), ..record }.save(tx));
            Ok(is_new)
        }
        "forgotten" | "experience" | "group" | "turn" | "exchange" | "fact" | "pitfalls" | "recipes" | "recent" => {
            let project = project_of(tx, context, &mut item)?;
            project_item(tx, project, changes, kind, item)
        }
        other => Err(Error::invalid(format!("`{}` is no type of item that this pawl knows", excerpt(other, 40)))),
    }
}

fn project(tx: &mut Tx, item: &Value) -> Taken {
    let id = hex(&item["id"])?;
    if Project::load(tx, id)?.is_some() {
        return Ok(false);
    }
    let text = |field: &str| excerpt(item[field].as_str().unwrap_or_default(), 1000);
    let (name, origin, stamp) = (text("name"), text("origin"), text("stamp"));
    Project {
        id: id.to_owned(),
        name,
        origin,
        stamp,
        renamed: item["renamed"] == true,
        last_capture: item["lastCapture"].as_u64(),
        derived: Derived::of_empty(),
        ..Project::default()
    }
    .save(tx);
    Ok(true)
}

/// What the user is told of a preference that sessions will now get.
pub fn in_effect(preference: &Preference) -> Option<String> {
    let scope = if preference.project.is_some() { "its project" } else { "every project" };
    preference.active.then(|| format!("this preference now holds in {scope}: {}", preference.text))
}

fn preference(tx: &mut Tx, changes: &mut Vec<String>, mut preference: Preference) -> Taken {
    typed::require_within("a preference", &preference.text, LONGEST_TYPED)?;
    hex(&preference.id.as_str().into())?;
    if preference.text.trim().is_empty() {
        return Err(Error::invalid("a preference needs a text"));
    }
    if let Some(project) =
        preference.project.as_deref().map(|id| Project::load(tx, hex(&id.into())?)).transpose()?.flatten()
    {
        require_included(tx, &project)?;
        preference.project = Some(project.id.clone());
        for turn in &preference.turns {
            if tombstones::is_forgotten(tx, &project, turn)? {
                return Ok(false);
            }
        }
    }
    let mut profile = Profile::load(tx)?;
    let change = in_effect(&preference);
    let is_new = profile.restore(preference)?;
    changes.extend(change.filter(|_| is_new));
    profile.save(tx);
    Ok(is_new)
}

fn project_item(tx: &mut Tx, mut project: Project, changes: &mut Vec<String>, kind: &str, item: Value) -> Taken {
    if kind == "forgotten" {
        let key = project.key(&format!("{}{}", tombstones::TABLE, hex(&item["hash"])?));
        let is_new = !tx.has(&key)?;
        tx.put_bytes(key, Vec::new());
        return Ok(is_new);
    }
    require_included(tx, &project)?;
    match kind {
        "experience" => add_experience(tx, project, read(item)?),
        "pitfalls" => notes::<Pitfalls>(tx, &project, item),
        "recipes" => notes::<Recipes>(tx, &project, item),
        "recent" => notes::<Recent>(tx, &project, item),
        "group" => {
            let key = groups::key(&project, hex(&item["id"])?);
            let group: Group = read(item)?;
            // Its lesson may hold what a forgotten member said.
            let is_whole = records::load_many(tx, &project, &group.members)?
                .iter()
                .filter(|member| member.group.as_ref() == Some(&group.id))
                .count()
                == group.members.len();
            let is_new = is_whole && !tx.has(&key)?;
            is_new.then(|| tx.put(key, &group));
            Ok(is_new)
        }
        "turn" => {
            hex(&item["key"])?;
            let logged: Logged = read(item)?;
            let is_new = turn_log::load(tx, &project, &logged.key)?.is_none()
                && !tombstones::is_forgotten(tx, &project, &logged.id)?;
            is_new.then(|| turn_log::save(tx, &mut project, &logged)).transpose()?;
            Ok(is_new)
        }
        "exchange" => {
            hex(&item["id"]).and(hex(&item["key"]))?;
            let exchange: Exchange = read(item)?;
            let is_new = documents::live_turn(tx, &project, &exchange)?.is_some()
                && !tx.has(&exchanges::key(&project, &exchange.id))?;
            is_new.then(|| exchanges::put(tx, &project, &exchange)).transpose()?;
            Ok(is_new)
        }
        _ => fact(tx, &project, changes, read(item)?),
    }
}

fn notes<N: Notes>(tx: &mut Tx, project: &Project, item: Value) -> Taken {
    let mut new: N = read(item)?;
    // The machine's pitfalls hold turns of every project.
    let owners = if project.id == GLOBAL { Project::known(tx)? } else { vec![project.clone()] };
    for owner in owners {
        let gone = new.forgotten(tx, &owner)?;
        new.forget_turns(&|turn| gone.iter().any(|id| id == turn));
    }
    N::change(tx, project, |notes| notes.merge(new))
}

pub fn fact(tx: &mut Tx, project: &Project, changes: &mut Vec<String>, mut new: Fact) -> Taken {
    if new.id.is_empty() {
        if new.predicate.trim().is_empty() {
            return Err(Error::invalid("a fact needs a predicate"));
        }
        let named = Facts::default().claim(&new.subject, &new.predicate, new.claim).clone();
        new = Fact { history: new.history, unknown: new.unknown, ..named };
    }
    let sources: Vec<&str> =
        new.history.iter().chain([&new.claim]).filter_map(|claim| claim.experience.as_deref()).collect();
    let gone = tombstones::forgotten_among(tx, project, &sources)?;
    let mut alone = Facts::default();
    alone.facts.push(new);
    gone.iter().for_each(|experience| alone.retract(experience));
    let Some(new) = alone.facts.pop() else { return Ok(false) };
    let mut facts = Facts::load(tx, project)?;
    let known = facts.facts.iter().find(|known| known.id == new.id);
    let is_known = known
        .is_some_and(|known| known.history.iter().chain([&known.claim]).any(|claim| claim.object == new.claim.object));
    if is_known || tombstones::is_forgotten(tx, project, &new.mark_of(&new.claim))? {
        return Ok(false);
    }
    changes.extend(facts.join(new));
    facts.save(tx, project);
    project.save(tx);
    Ok(true)
}
