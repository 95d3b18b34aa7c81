//! Where a skill is linked: in the work trees of the project that it came from, or for the user.

use std::collections::BTreeMap;

use pawl_protocol::jobs::{FileOp, SkillPlaces};
use pawl_protocol::library::SkillState;

use super::library::{self, Index, Record};
use crate::base::error::Result;
use crate::project::Project;
use crate::queue::files;
use crate::store::Tx;

/// Work trees come and go. A link in one that drops out leads nowhere once the skill is archived.
const ROOTS_KEPT: usize = 100;

impl Record {
    /// The project that it came from, and that project's root. Without a root there is nowhere to link it but for the user.
    pub fn home(&self, tx: &mut Tx) -> Result<Option<(Project, String)>> {
        let Some(project) = self.source(tx)? else { return Ok(None) };
        Ok(project.root(tx)?.map(|root| (project, root)))
    }

    pub fn source(&self, tx: &mut Tx) -> Result<Option<Project>> {
        Ok(self.project.as_deref().map(|id| Project::load(tx, id)).transpose()?.flatten())
    }

    pub fn holds_in(&self, tx: &mut Tx, project: &str) -> Result<bool> {
        Ok(!self.local || self.source(tx)?.is_some_and(|own| own.id == project))
    }

    /// Says whether the root was new.
    pub fn add_root(&mut self, root: &str) -> bool {
        let is_new = self.roots.iter().all(|known| known != root);
        if is_new {
            self.roots.push(root.to_owned());
        }
        // The first is the main work tree.
        if self.roots.len() > ROOTS_KEPT {
            self.roots.remove(1);
        }
        is_new
    }
}

/// They are worked out when a job is handed out, so that an undone change links by what holds then.
pub fn of_job(tx: &mut Tx, ops: &[FileOp]) -> Result<BTreeMap<String, SkillPlaces>> {
    let mut places = BTreeMap::new();
    for op in ops {
        if let FileOp::Link { name, .. } | FileOp::Unlink { name } = op
            && let Some(Record { roots, local, .. }) = Record::load(tx, name)?
            && (local || !roots.is_empty())
        {
            places.insert(name.clone(), SkillPlaces { roots, local });
        }
    }
    Ok(places)
}

/// Has the host link a project's skills in a work tree that has not had them.
pub fn link_in(tx: &mut Tx, project: &Project, root: &str) -> Result<()> {
    let mut links = Vec::new();
    for mut record in Record::all(tx)?.into_iter().filter(|record| record.local) {
        if record.add_root(root)
            && record.holds_in(tx, &project.id)?
            && library::find(tx, &record.name, &[SkillState::Enabled])?.is_some()
        {
            record.save(tx);
            links.push(FileOp::Link { path: SkillState::Enabled.folder(&record.name), name: record.name });
        }
    }
    if !links.is_empty() {
        let last = Index::load(tx)?.changes;
        files::add_upkeep(tx, last, links)?;
    }
    Ok(())
}
