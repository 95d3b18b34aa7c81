//! The project that an argument names.

use anyhow::{Result, bail};
use pawl_client::Client;
use pawl_machine::project::from_argument;
use pawl_protocol::Project;
use pawl_protocol::console::answer::ProjectItem;
use pawl_protocol::console::{Operation, query};

use crate::commands::reader;
use crate::output;

/// The id that a place has, or would get.
pub fn identify(client: &mut Client, place: &Project) -> Result<String> {
    Ok(client.query(query::SessionStatus::default().about(place.clone()))?.project.id)
}

/// A folder, a literal name if such a project exists, or else a name that `pawl project list` shows.
pub fn choose(argument: Option<&str>) -> Result<Project> {
    find(argument, false)
}

/// Refuses a new name that looks like a known project's, where taking it would leave that project unprotected.
pub fn choose_surely(argument: Option<&str>) -> Result<Project> {
    find(argument, true)
}

fn find(argument: Option<&str>, must_be_sure: bool) -> Result<Project> {
    let place = from_argument(argument)?;
    let Some(name) = place.name.as_deref().filter(|_| place.folder.is_none()) else { return Ok(place) };
    let mut client = reader()?;
    let (known, literal) = (client.query(query::ProjectsList {})?.items, identify(&mut client, &place)?);
    if let Some(own) = known.iter().find(|item| item.id == literal) {
        // An earlier release made an empty project of a listed name that it did not know.
        let meant =
            own.part_of.as_ref().filter(|_| own.origin.starts_with("name:") && own.id != name && own.experiences == 0);
        return Ok(meant.map_or(place.clone(), Project::named));
    }
    let with = |is_meant: &dyn Fn(&ProjectItem) -> bool| known.iter().filter(|item| is_meant(item)).collect::<Vec<_>>();
    match with(&|item| item.name == name || item.label == name)[..] {
        [only] => return Ok(Project::named(&only.id)),
        [] => {}
        ref several => {
            bail!("several projects are named `{name}`; name one by its label or its id:{}", listed(several))
        }
    }
    let alike = with(&|item| item.name.rsplit('/').next().is_some_and(|last| last.eq_ignore_ascii_case(name)));
    let advice = if alike.is_empty() {
        "`pawl project list` shows those that do".to_owned()
    } else {
        format!("perhaps you mean:{}", listed(&alike))
    };
    if must_be_sure && !alike.is_empty() {
        bail!("no project is named `{name}`; {advice}");
    }
    output::warn(&format!("no project named `{name}` exists yet; {advice}"));
    Ok(place)
}

fn listed(projects: &[&ProjectItem]) -> String {
    projects.iter().map(|item| format!("\n  {}  {}  {}", item.id, item.label, item.origin)).collect()
}
