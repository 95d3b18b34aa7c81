//! Listing, entering and renaming projects.

use pawl_protocol::Project as Place;
use pawl_protocol::console::answer::{List, ProjectItem, ProjectName};
use pawl_protocol::settings::EXCLUDED;

use crate::app::Context;
use crate::base::error::{Error, Result};
use crate::base::order::Order;
use crate::base::redact::{self, Source};
use crate::base::{text, typed};
use crate::memory::notes::Notes;
use crate::memory::notes::recent::Recent;
use crate::memory::records;
use crate::memory::records::experience::Experience;
use crate::project::{Project, place};
use crate::settings::Layers;
use crate::store::Tx;

const MOST_PLACES: usize = 10_000;
const LONGEST_NAME: usize = 200;

/// Its name, with the folders above it or else its id where another project has the same.
fn label(project: &Project, known: &[Project]) -> String {
    let namesakes: Vec<&Project> =
        known.iter().filter(|other| other.name == project.name && other.id != project.id).collect();
    if namesakes.is_empty() {
        return project.name.clone();
    }
    let is_unique = |ending: &&str| {
        known.iter().all(|other| other.name != *ending)
            && namesakes.iter().all(|other| !other.path().is_some_and(|path| path.ends_with(&format!("/{ending}"))))
    };
    let path = project.path().filter(|_| !project.renamed);
    let ending =
        path.and_then(|path| (2..=path.split('/').count()).map(|parts| text::last_parts(path, parts)).find(is_unique));
    ending.map_or_else(|| format!("{} ({})", project.name, project.id), str::to_owned)
}

/// When its latest turn began. A project that is not rebuilt yet has only its records to tell.
fn last_turn(tx: &mut Tx, project: &Project) -> Result<Option<u64>> {
    let noted = Recent::load(tx, project)?.turns.first().map(|turn| turn.at);
    let stored = records::first(tx, project, records::BY_TIME, 8)?.into_iter().find(Experience::is_scored);
    Ok(noted.max(stored.map(|experience| experience.at)))
}

pub fn list(tx: &mut Tx) -> Result<List<ProjectItem>> {
    let layers = Layers::load(tx)?;
    let mut projects = Project::known(tx)?;
    projects.order_by_key(|project| project.name.to_lowercase());
    let mut items = Vec::new();
    for project in &projects {
        items.push(ProjectItem {
            id: project.id.clone(),
            name: project.name.clone(),
            label: label(project, &projects),
            part_of: project.whole(tx, &projects)?.map(|whole| whole.id),
            origin: project.origin.clone(),
            folder: project.root(tx)?,
            experiences: project.count("experiences"),
            turns: project.count("turns"),
            last_turn: last_turn(tx, project)?,
            last_capture: project.last_capture,
            excluded: layers.resolve(Some(&project.id), None).flag(EXCLUDED),
        });
    }
    Ok(List { items })
}

/// Repositories come first, then folders from the top down, and last what looks like a work tree.
pub fn enter(tx: &mut Tx, places: &[Place]) -> Result<List<ProjectName>> {
    if places.len() > MOST_PLACES {
        return Err(Error::invalid(format!("{} places were sent at once; the limit is {MOST_PLACES}", places.len())));
    }
    let mut in_order: Vec<&Place> = places.iter().collect();
    in_order.sort_by_cached_key(|own| {
        let root = place::root(own).unwrap_or_default();
        (own.remote.is_none(), own.repository.is_none(), !place::names_of_repository(&root).is_empty(), root.len())
    });
    for place in in_order {
        Project::resolve(tx, place)?.enter(tx, place)?;
    }
    let name = |place| Project::resolve(tx, place).map(|project| ProjectName { id: project.id, name: project.name });
    Ok(List { items: places.iter().map(name).collect::<Result<_>>()? })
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
    typed::require_within("the name", name, LONGEST_NAME)?;
    if !redact::secrets(Source::Typed, name).is_empty() {
        return Err(Error::invalid("the name seems to hold a secret; choose another"));
    }
    let project = Project { name: text::one_line(name), renamed: true, ..context.stored_project(tx)? };
    if project.name.is_empty() || !alias(tx, &project.name, &project)? {
        return Err(Error::invalid(format!(
            "the name `{}` is empty or taken; to join two projects, merge them",
            project.name
        )));
    }
    project.save(tx);
    Ok(ProjectName { id: project.id, name: project.name })
}
