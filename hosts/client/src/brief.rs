//! The brief as a project's next session will get it, which depends on the project's files.

use std::path::PathBuf;

use anyhow::Result;
use pawl_harness::registry;
use pawl_machine::project;
use pawl_protocol::Project;
use pawl_protocol::console::answer::BriefText;
use pawl_protocol::console::{Operation, query};

use crate::Client;
use crate::share::refusal;

/// A project's root, if it is on this machine.
pub fn root_of(client: &mut Client, project: &Project) -> Result<Option<PathBuf>> {
    let mut folder = project.folder.clone();
    if folder.is_none() {
        let id = client.query(query::SessionStatus::default().about(project.clone()))?.project.id;
        let known = client.query(query::ProjectsList {})?.items;
        folder = known.into_iter().find(|item| item.id == id).and_then(|item| item.folder);
    }
    Ok(folder.map(PathBuf::from).filter(|folder| folder.is_absolute() && folder.is_dir()))
}

pub fn of_next_session(client: &mut Client, project: &Project, harness: &str) -> Result<BriefText> {
    let facts = registry::named(harness)
        .ok_or_else(|| refusal("invalid", format!("pawl knows no harness `{harness}`")))?
        .facts();
    let root = root_of(client, project)?;
    let instructions = root.as_ref().and_then(|root| facts.instructions.read(root));
    let mut request = query::Brief { harness: harness.to_owned(), instructions, gone: Vec::new() };
    let brief = client.query(request.clone().about(project.clone()))?;
    request.gone = root.map(|root| project::gone_files(&root, &brief.files)).unwrap_or_default();
    if request.gone.is_empty() { Ok(brief) } else { client.query(request.about(project.clone())) }
}
