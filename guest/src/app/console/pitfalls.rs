//! Listing and editing pitfalls.

use pawl_protocol::console::answer::{Added, List, PitfallItem};
use pawl_protocol::console::command::PitfallsEdit;

use crate::app::Context;
use crate::base::error::{Error, Result};
use crate::base::typed::{self, Typing};
use crate::memory::brief;
use crate::memory::notes::pitfalls::Pitfalls;
use crate::memory::notes::{self, Noted, Notes};
use crate::project::{GLOBAL, Project};
use crate::store::Tx;

/// Every session gets it.
const LONGEST_ADVICE: usize = 300;

pub fn list(tx: &mut Tx, context: &Context) -> Result<List<PitfallItem>> {
    let mut items: Vec<PitfallItem> = Vec::new();
    for project in context.projects(tx)?.iter().filter(|project| project.id != GLOBAL) {
        let unnoted = notes::unnoted(tx, project)?;
        for (id, pitfall) in brief::pitfalls(tx, project, &Noted::of_records(project, &unnoted), None)? {
            let Some((error, call, fix)) = pitfall.parts(&project.id) else { continue };
            // The machine's hold in several projects.
            if items.iter().all(|item| item.id != id) {
                let owner = (id != pitfall.id(GLOBAL)).then_some(project);
                let (project, project_name) = owner.map(|owner| (owner.id.clone(), owner.name.clone())).unzip();
                items.push(PitfallItem {
                    id,
                    project,
                    project_name,
                    error,
                    call,
                    fix,
                    sessions: pitfall.sessions(),
                    at: pitfall.last_met(),
                });
            }
        }
    }
    Ok(List { items })
}

pub fn edit(tx: &mut Tx, typing: &mut Typing, request: &PitfallsEdit) -> Result<Added> {
    let advice = typing.take("the advice", &request.text, LONGEST_ADVICE)?;
    for holder in Project::known(tx)? {
        let mut pitfalls = Pitfalls::load(tx, &holder)?;
        let Some(pitfall) = pitfalls.with_id(&holder.id, &request.id) else { continue };
        typed::require_unchanged("this pitfall", request.was.as_deref(), pitfall.note.as_deref().unwrap_or_default())?;
        (pitfall.note, pitfall.as_typed) = (Some(advice).filter(|advice| !advice.is_empty()), typing.has_kept);
        Pitfalls::change(tx, &holder, |stored| *stored = pitfalls)?;
        return Ok(Added { id: request.id.clone(), warnings: Vec::new() });
    }
    Err(Error::not_found("pitfall", &request.id))
}

/// The user's advice on a pitfall, as a hint gives it.
pub fn hint(tx: &mut Tx, holders: [&Project; 2], id: &str) -> Result<Option<String>> {
    for holder in holders {
        if let Some(pitfall) = Pitfalls::load(tx, holder)?.with_id(&holder.id, id) {
            return Ok(pitfall.advice_as_hint());
        }
    }
    Ok(None)
}
