//! Listing, counting and clearing the guard's journal.

use pawl_protocol::console::answer::{JournalCleared, JournalPage, JournalStats};
use pawl_protocol::console::query::JournalList;

use crate::app::Context;
use crate::base::error::Result;
use crate::guard::journal::{self, Entry};
use crate::store::Tx;

fn entries(tx: &mut Tx, context: &Context) -> Result<Vec<Entry>> {
    let project = context.project_id(tx)?;
    journal::entries(tx, project.as_deref())
}

fn passes(entry: &Entry, filter: &JournalList) -> bool {
    let model = entry.model.as_deref().unwrap_or("unknown").to_lowercase();
    let is_model = |name: &str| if filter.exact_model { model == name } else { model.contains(name) };
    filter.rule.as_ref().is_none_or(|rule| entry.rule.eq_ignore_ascii_case(rule))
        && filter.action.as_ref().is_none_or(|action| entry.action_name().eq_ignore_ascii_case(action))
        && filter.model.as_ref().is_none_or(|name| is_model(&name.to_lowercase()))
        && (filter.session.is_none() || entry.session == filter.session)
        && Some(entry.at) >= filter.since
}

pub fn list(tx: &mut Tx, context: &Context, filter: &JournalList) -> Result<JournalPage> {
    let mut entries = entries(tx, context)?;
    let total = entries.len();
    entries.retain(|entry| passes(entry, filter));
    let matched = entries.len();
    Ok(JournalPage { page: context.page(entries.into_iter().map(|entry| (entry.key(), entry.view()))), total, matched })
}

pub fn stats(tx: &mut Tx, context: &Context) -> Result<JournalStats> {
    Ok(journal::stats(&entries(tx, context)?, context.utc_offset))
}

pub fn clear(tx: &mut Tx, context: &Context) -> Result<JournalCleared> {
    let project = context.project_id(tx)?;
    Ok(JournalCleared { removed: journal::clear(tx, project.as_deref())?, erased: true })
}
