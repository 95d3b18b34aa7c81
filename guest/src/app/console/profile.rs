//! Looking at and editing preferences and facts.

use pawl_protocol::console::answer::{Added, FactClaim, FactItem, List, PreferenceItem};
use pawl_protocol::console::command::{FactsSet, PreferencesAdd};

use crate::app::Context;
use crate::app::profile::Lines;
use crate::base::error::{Error, Result};
use crate::base::language::Language;
use crate::base::order::Order;
use crate::base::redact::{self, Source};
use crate::base::typed::Typing;
use crate::memory::profile::facts::{self, Claim, Fact, Facts};
use crate::memory::profile::preferences::{LONGEST_TYPED, Preference, Profile};
use crate::memory::records::tombstones;
use crate::project::Project;
use crate::store::Tx;

pub fn preferences(tx: &mut Tx, context: &Context) -> Result<List<PreferenceItem>> {
    let (chosen, projects) = (context.project_id(tx)?, Project::known(tx)?);
    let applies =
        |preference: &Preference| chosen.is_none() || preference.project.is_none() || preference.project == chosen;
    let item = |Preference { id, text, project, active, source, at, .. }| {
        let project_name =
            projects.iter().find(|known| Some(&known.id) == project.as_ref()).map(|known| known.name.clone());
        PreferenceItem { id, text, project, project_name, active, source, at }
    };
    Ok(List { items: Profile::load(tx)?.preferences.into_iter().rev().filter(applies).map(item).collect() })
}

pub fn add_preference(tx: &mut Tx, context: &Context, typing: &mut Typing, request: &PreferencesAdd) -> Result<Added> {
    let text = typing.take("the preference", &request.text, LONGEST_TYPED)?;
    if text.is_empty() {
        return Err(Error::invalid("the preference is empty"));
    }
    if let Some(id) = &request.replaces {
        let mut profile = Profile::load(tx)?;
        profile.decline(&profile.find(id)?.id.clone());
        profile.save(tx);
    }
    let project = context.entered_project(tx)?.map(|project| project.id);
    activate(
        tx,
        Preference { as_typed: typing.has_kept, ..Preference::typed(text, project.as_deref(), "user", true, tx.now) },
    )
}

pub fn approve(tx: &mut Tx, id: &str) -> Result<Added> {
    let preference = Profile::load(tx)?.find(id)?.clone();
    activate(tx, preference)
}

fn activate(tx: &mut Tx, preference: Preference) -> Result<Added> {
    let mut profile = Profile::load(tx)?;
    let (asked, before) = (preference.id.clone(), profile.preferences.clone());
    let (preference, replaced) = profile.put_in_effect(preference, None)?;
    profile.preferences.retain(|known| known.active || known.id != asked);
    profile.save(tx);
    let mut warnings: Vec<String> =
        replaced.iter().map(|old| format!("it replaces the preference: {}", old.text)).collect();
    if before.iter().any(|known| known.active && known.id == preference.id) {
        let scope = if preference.project.is_some() { "this project" } else { "every project" };
        warnings.push(format!("it was in effect already, in {scope}"));
    }
    let projects = match &preference.project {
        Some(id) => Project::load(tx, id)?.into_iter().collect(),
        None => [vec![Project::global(tx)?], Project::known(tx)?].concat(),
    };
    warnings.extend(overflow(tx, &projects)?);
    Ok(Added { id: preference.id, warnings })
}

/// A warning, if a session in one of the projects would not get all of the profile.
fn overflow(tx: &mut Tx, projects: &[Project]) -> Result<Option<String>> {
    for project in projects {
        if let warning @ Some(_) = Lines::of(tx, project, "")?.warning(Language::En) {
            return Ok(warning);
        }
    }
    Ok(None)
}

fn fact_item(project: &Project, fact: Fact) -> FactItem {
    let earlier = |Claim { object, source, confidence, at, experience, .. }| FactClaim {
        object,
        source,
        confidence,
        at,
        experience,
    };
    FactItem {
        id: fact.id_in(project),
        project: project.id.clone(),
        project_name: project.name.clone(),
        subject: fact.subject,
        predicate: fact.predicate,
        object: fact.claim.object,
        source: fact.claim.source,
        confidence: fact.claim.confidence,
        at: fact.claim.at,
        history: fact.history.into_iter().map(earlier).collect(),
    }
}

pub fn facts(tx: &mut Tx, context: &Context, wanted: Option<&str>) -> Result<List<FactItem>> {
    let wanted = wanted.unwrap_or_default().to_lowercase();
    let mut items = Vec::new();
    for project in context.projects(tx)? {
        let facts = Facts::load(tx, &project)?.facts.into_iter().filter(|fact| !wanted.is_empty() || !fact.is_noise());
        items.extend(facts.map(|fact| fact_item(&project, fact)));
    }
    items
        .retain(|fact| format!("{} {} {}", fact.subject, fact.predicate, fact.object).to_lowercase().contains(&wanted));
    items.order_by_key(|fact| std::cmp::Reverse(fact.at));
    Ok(List { items })
}

pub fn set_fact(tx: &mut Tx, context: &Context, typing: &mut Typing, request: &FactsSet) -> Result<Added> {
    let name = typing.take("the fact's name", &request.predicate, facts::LONGEST_NAME)?;
    let object = typing.take("the fact's value", &request.object, facts::LONGEST_VALUE)?;
    let predicate = facts::predicate_form(&name);
    if !predicate.contains(char::is_alphanumeric) || object.is_empty() {
        return Err(Error::invalid("a fact needs a name with a letter or a digit in it, and a value"));
    }
    if !typing.has_kept && !redact::secrets(Source::Typed, &format!("{predicate}: {object}")).is_empty() {
        typing
            .warnings
            .push("by its name the fact is a secret, and every session of this project will get it".to_owned());
    }
    let project = context.entered_project(tx)?.map_or_else(|| context.project(tx), Ok)?;
    let mut facts = Facts::load(tx, &project)?;
    let source = facts::CONFIRMED.to_owned();
    let claim = Claim { object, source, confidence: 1.0, at: tx.now, as_typed: typing.has_kept, ..Claim::default() };
    let fact = Facts::default().claim(facts::PROJECT, &predicate, claim).clone();
    tombstones::lift(tx, &project, &fact.mark_of(&fact.claim));
    let id = fact.id_in(&project);
    let replaced = facts.join(fact);
    facts.save(tx, &project);
    Ok(Added { id, warnings: replaced.into_iter().chain(overflow(tx, &[project])?).collect() })
}
