//! Listing and renaming projects.

use pawl_protocol::Project as Place;
use pawl_protocol::console::answer::{List, ProjectItem, ProjectName};
use pawl_protocol::settings::EXCLUDED;

use crate::app::Context;
use crate::base::error::{Error, Result};
use crate::base::redact::excerpt;
use crate::project::Project;
use crate::settings::Layers;
use crate::store::Tx;

pub fn list(tx: &mut Tx) -> Result<List<ProjectItem>> {
    let layers = Layers::load(tx)?;
    let mut projects = Project::known(tx)?;
    projects.sort_by(|a, b| a.name.cmp(&b.name));
    let item = |project: Project| ProjectItem {
        experiences: project.count("experiences"),
        turns: project.count("turns"),
        last_capture: project.last_capture,
        excluded: layers.resolve(Some(&project.id), None).flag(EXCLUDED),
        id: project.id,
        name: project.name,
        origin: project.origin,
    };
    Ok(List { items: projects.into_iter().map(item).collect() })
}

/// Lets `name` stand for a project, unless it already names another.
fn alias(tx: &mut Tx, name: &str, project: &Project) -> Result<bool> {
    let named = Project::resolve(tx, &Place::named(name))?;
    let is_free = !named.is_stored(tx)?;
    if is_free && named.id != project.id {
        Project { alias_of: Some(project.id.clone()), ..named.clone() }.save(tx);
    }
    Ok(is_free || named.id == project.id)
}

pub fn rename(tx: &mut Tx, context: &Context, name: &str) -> Result<ProjectName> {
    let project = Project { name: excerpt(name, 200), renamed: true, ..context.stored_project(tx)? };
    if project.name.is_empty() || !alias(tx, &project.name, &project)? {
        return Err(Error::invalid(format!(
            "the name `{}` is empty or taken; to join two projects, merge them",
            project.name
        )));
    }
    project.save(tx);
    Ok(ProjectName { id: project.id, name: project.name })
}
