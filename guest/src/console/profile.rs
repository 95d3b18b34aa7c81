//! Looking at and editing preferences and facts.

use std::ops::Range;

use serde_json::{Value, json};

use super::Context;
use crate::base::error::{Error, Result};
use crate::base::project::Project;
use crate::base::store::Tx;
use crate::memory::facts::{self, Claim, Facts};
use crate::memory::preferences::{Preference, Profile};

pub fn preferences(tx: &mut Tx, context: &Context) -> Result<Value> {
    let (chosen, projects) = (context.project_id(tx)?, Project::known(tx)?);
    let applies =
        |preference: &&Preference| chosen.is_none() || preference.project.is_none() || preference.project == chosen;
    let item = |Preference { id, text, project, active, source, at, .. }: &Preference| {
        let name = projects.iter().find(|known| Some(&known.id) == project.as_ref()).map(|known| &known.name);
        json!({ "id": id, "text": text, "project": project, "projectName": name, "active": active, "source": source, "at": at })
    };
    Ok(json!({ "items": Profile::load(tx)?.preferences.iter().rev().filter(applies).map(item).collect::<Vec<_>>() }))
}

pub fn add_preference(tx: &mut Tx, context: &Context, text: &str) -> Result<Value> {
    let project = context.place.as_ref().map(|_| context.project(tx)).transpose()?;
    let preference = Preference::new(text, project.as_ref().map(|project| project.id.as_str()), "user", true, tx.now);
    if preference.text.is_empty() {
        return Err(Error::invalid("the preference is empty"));
    }
    project.inspect(|project| project.save(tx));
    activate(tx, preference)
}

pub fn approve(tx: &mut Tx, id: &str) -> Result<Value> {
    let preference = Profile::load(tx)?.find(id)?.clone();
    activate(tx, Preference { active: true, ..preference })
}

fn activate(tx: &mut Tx, preference: Preference) -> Result<Value> {
    let (mut profile, answer) = (Profile::load(tx)?, json!({ "id": preference.id }));
    profile.add(preference, true)?;
    profile.save(tx);
    Ok(answer)
}

pub fn facts(tx: &mut Tx, context: &Context, wanted: Option<&str>) -> Result<Value> {
    let wanted = wanted.unwrap_or_default().to_lowercase();
    let mut items = Vec::new();
    for project in context.projects(tx)? {
        for fact in Facts::load(tx, &project)?.facts {
            let Claim { object, source, confidence, at, .. } = &fact.claim;
            if format!("{} {} {object}", fact.subject, fact.predicate).to_lowercase().contains(&wanted) {
                items.push(json!({
                    "id": fact.id_in(&project), "project": project.id, "projectName": project.name, "subject": fact.subject, "predicate": fact.predicate,
                    "object": object, "source": source, "confidence": confidence, "at": at, "history": fact.history,
                }));
            }
        }
    }
    items.sort_by_key(|item| std::cmp::Reverse(item["at"].as_u64()));
    Ok(json!({ "items": items }))
}

pub fn set_fact(tx: &mut Tx, context: &Context, predicate: &str, object: &str) -> Result<Value> {
    if predicate.trim().is_empty() || object.trim().is_empty() {
        return Err(Error::invalid("a fact needs a name and a value"));
    }
    let project = context.project(tx)?;
    let mut facts = Facts::load(tx, &project)?;
    let claim = Claim {
        object: object.to_owned(),
        source: facts::CONFIRMED.to_owned(),
        confidence: 1.0,
        at: tx.now,
        experience: None,
    };
    let fact = facts.claim(facts::PROJECT, predicate, claim);
    crate::memory::forget::lift(tx, &project, &fact.mark_of(&fact.claim));
    let id = fact.id_in(&project);
    facts.save(tx, &project);
    project.save(tx);
    Ok(json!({ "id": id }))
}

/// Forgets what else a project holds from a span of time: its facts, its preferences, and traces of turns too small to be stored.
pub fn forget_span(tx: &mut Tx, project: &Project, span: &Range<u64>) -> Result<()> {
    let mut facts = Facts::load(tx, project)?;
    for fact in facts.facts.extract_if(.., |fact| span.contains(&fact.claim.at)).collect::<Vec<_>>() {
        fact.bury(tx, project);
    }
    facts.save(tx, project);
    let mut profile = Profile::load(tx)?;
    let is_within =
        |preference: &&Preference| preference.project.as_ref() == Some(&project.id) && span.contains(&preference.at);
    let ids: Vec<String> =
        profile.preferences.iter().filter(is_within).map(|preference| preference.id.clone()).collect();
    ids.iter().for_each(|id| profile.decline(id));
    profile.save(tx);
    let turns =
        crate::memory::turn_log::since(tx, project, span.start)?.into_iter().filter(|turn| span.contains(&turn.at));
    crate::memory::forget::erase_derived(tx, &crate::base::hash::set(turns.map(|turn| turn.id)))
}
