//! The requests about skills that are more than one call into `skills`.

use pawl_protocol::console::answer::{LedgerEntry, LibraryChange, Page};
use pawl_protocol::console::command::SkillsDraft;
use pawl_protocol::library::SkillState;

use crate::app::Context;
use crate::base::error::{Error, Result};
use crate::skills::change::{Entry, LEDGER};
use crate::skills::{collect, drafting, review};
use crate::store::{Tx, decode};

pub fn log(tx: &mut Tx, context: &Context) -> Result<Page<LedgerEntry>> {
    let entries = tx.scan_bytes(LEDGER, context.cursor.as_deref(), context.limit + 1)?;
    Ok(context.page(entries.into_iter().filter_map(|(key, bytes)| Some((key, decode::<Entry>(&bytes)?.view())))))
}

pub fn enable(tx: &mut Tx, context: &Context, name: &str, from: SkillState) -> Result<LibraryChange> {
    let settings = context.settings(tx)?;
    review::enable(tx, &settings, name, from)
}

pub fn draft(tx: &mut Tx, context: &Context, request: &SkillsDraft) -> Result<LibraryChange> {
    let window = match &request.window {
        Some(id) => Some(collect::load(tx, id)?.ok_or_else(|| Error::not_found("waiting work", id))?),
        None => None,
    };
    let settings = context.settings(tx)?;
    let change = drafting::accept(tx, &settings, window.as_ref(), &request.text)?;
    // Whoever wrote it is there to mend it, so the window is kept.
    if change.action.as_deref() == Some("refuse") { Err(Error::invalid(change.summary)) } else { Ok(change) }
}
