//! What any console request may carry.

use pawl_protocol::console::Request;
use pawl_protocol::console::answer::Page;
use pawl_protocol::{Project as Place, Values};

use crate::base::error::{Error, Result};
use crate::project::{GLOBAL, Project};
use crate::settings::Settings;
use crate::store::Tx;

const DEFAULT_PAGE: usize = 50;
const LARGEST_PAGE: usize = 1000;

pub struct Context {
    pub place: Option<Place>,
    pub utc_offset: i32,
    pub overrides: Values,
    pub cursor: Option<String>,
    pub limit: usize,
    pub as_typed: bool,
}

impl Context {
    pub fn split<T>(request: Request<T>) -> (Self, T) {
        let Request { project, utc_offset, settings, cursor, limit, as_typed, op } = request;
        let limit = limit.unwrap_or(DEFAULT_PAGE).clamp(1, LARGEST_PAGE);
        (Self { place: project, utc_offset, overrides: settings, cursor, limit, as_typed }, op)
    }

    /// The request's project, or all of them.
    pub fn projects(&self, tx: &mut Tx) -> Result<Vec<Project>> {
        Project::chosen(tx, self.place.as_ref())
    }

    /// What is global holds in every project, so it goes with each.
    pub fn projects_with_global(&self, tx: &mut Tx) -> Result<Vec<Project>> {
        let mut projects = self.projects(tx)?;
        if projects.iter().all(|project| project.id != GLOBAL) {
            projects.push(Project::global(tx)?);
        }
        Ok(projects)
    }

    pub fn project(&self, tx: &mut Tx) -> Result<Project> {
        Project::resolve(tx, self.place.as_ref().ok_or_else(|| Error::invalid("this request needs a project"))?)
    }

    /// The request's project, made known as a place where the user works.
    pub fn entered_project(&self, tx: &mut Tx) -> Result<Option<Project>> {
        let Some(place) = &self.place else { return Ok(None) };
        let mut project = Project::resolve(tx, place)?;
        project.enter(tx, place)?;
        Ok(Some(project))
    }

    pub fn project_or_global(&self, tx: &mut Tx) -> Result<Project> {
        if self.place.is_some() { self.project(tx) } else { Project::global(tx) }
    }

    pub fn project_id(&self, tx: &mut Tx) -> Result<Option<String>> {
        self.place.as_ref().map(|place| Project::resolve(tx, place).map(|project| project.id)).transpose()
    }

    pub fn settings(&self, tx: &mut Tx) -> Result<Settings> {
        let project = self.project_id(tx)?;
        Settings::load(tx, project.as_deref(), None)?.with(&self.overrides)
    }

    /// The request's project, which must be in the store.
    pub fn stored_project(&self, tx: &mut Tx) -> Result<Project> {
        let project = self.project(tx)?;
        if project.id == GLOBAL || !project.is_stored(tx)? {
            return Err(Error::not_found("project", &project.name));
        }
        Ok(project)
    }

    /// A page of items that are sorted by their keys.
    pub fn page<T>(&self, items: impl Iterator<Item = (String, T)>) -> Page<T> {
        let mut items: Vec<_> =
            items.filter(|(key, _)| Some(key) > self.cursor.as_ref()).take(self.limit + 1).collect();
        let has_more = items.len() > self.limit;
        items.truncate(self.limit);
        let next = items.last().filter(|_| has_more).map(|(key, _)| key.clone());
        Page { items: items.into_iter().map(|(_, item)| item).collect(), next }
    }
}
