//! Showing and editing by an id that is a preference's, a pitfall's or a fact's.

use anyhow::Result;
use pawl_client::Client;
use pawl_machine::words::{count, local_time};
use pawl_protocol::Project;
use pawl_protocol::console::answer::{Added, FactItem, PitfallItem, PreferenceItem, ReportedPitfall};
use pawl_protocol::console::{Operation, command, query};
use serde::Serialize;

use crate::commands::typed::Typed;
use crate::commands::writer;

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Other {
    Preference(PreferenceItem),
    Pitfall(PitfallItem),
    Fact(FactItem),
}

impl Other {
    /// None if the id is an experience's, or nothing's.
    pub fn find(client: &mut Client, id: &str) -> Result<Option<Self>> {
        if id.len() < 4 || client.query(query::MemoryShow { id: id.to_owned() }).is_ok() {
            return Ok(None);
        }
        let is_it = |own: &String| own.starts_with(&id.to_lowercase());
        let preference = client.query(query::PreferencesList {})?.items.into_iter().find(|item| is_it(&item.id));
        let pitfall = client.query(query::PitfallsList {})?.items.into_iter().find(|item| is_it(&item.id));
        let fact = client.query(query::FactsList::default())?.items.into_iter().find(|item| is_it(&item.id));
        let found = preference.map(Self::Preference).or(pitfall.map(Self::Pitfall)).or(fact.map(Self::Fact));
        if found.is_some() {
            return Ok(found);
        }
        // Only the report still names a pitfall that is gone.
        let reported = client.query(query::Report::default())?.pitfalls.into_iter().find(|row| is_it(&row.id));
        Ok(reported.map(|ReportedPitfall { id, project, project_id, error, call, fix, sessions, at, .. }| {
            let (project, project_name) = (Some(project_id), Some(project));
            Self::Pitfall(PitfallItem { id, project, project_name, error, call, fix, sessions, at })
        }))
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Preference(PreferenceItem { id, text, project_name, active, at, .. }) => {
                let state = if *active { "in effect" } else { "waiting for approval" };
                let project = project_name.as_deref().unwrap_or("every project");
                format!("{id}, a preference for {project}, {state} since {}\n\n{text}", local_time(*at))
            }
            Self::Pitfall(PitfallItem { id, project_name, error, call, fix, sessions, .. }) => {
                let (place, fix) =
                    (project_name.as_deref().unwrap_or("this machine"), fix.as_deref().unwrap_or("none is known"));
                format!(
                    "{id}, a pitfall of {place}, met in {}\n\nerror  {error}\ncall   {call}\nfix    {fix}",
                    count(*sessions, "session")
                )
            }
            Self::Fact(FactItem { id, project_name, predicate, object, .. }) => {
                format!("{id}, a fact of {project_name}\n\n{predicate}: {object}")
            }
        }
    }

    pub fn edit(self, typed: Typed, text: &str) -> Result<Added> {
        let own = text.to_owned();
        match self {
            Self::Preference(PreferenceItem { id, project, .. }) => {
                let request =
                    command::PreferencesAdd { text: own, replaces: Some(id) }.about(project.map(Project::named));
                writer()?.command(typed.settle(request, text)?)
            }
            Self::Pitfall(PitfallItem { id, .. }) => {
                writer()?.command(typed.settle(command::PitfallsEdit { id, text: own, was: None }, text)?)
            }
            Self::Fact(FactItem { project, predicate, .. }) => {
                let request = command::FactsSet { predicate, object: own }.about(Project::named(project));
                writer()?.command(typed.settle(request, text)?)
            }
        }
    }
}
