//! What the user picks for their team, as text for a file of the repository.

use pawl_protocol::console::answer::{Shareable, Shared};
use pawl_protocol::console::query::Share;
use pawl_protocol::library::SkillState;

use super::{Context, report};
use crate::base::error::{Error, Result};
use crate::base::pattern::without_homes;
use crate::base::redact::{Source, redact_as};
use crate::base::{hash, text};
use crate::memory::brief;
use crate::memory::notes::{self, Noted};
use crate::memory::profile::preferences::Profile;
use crate::project::{GLOBAL, Project, block, injection};
use crate::skills::{change, library};
use crate::store::Tx;

/// The folders that say who the user is.
struct Personal<'a> {
    root: Option<String>,
    home: Option<&'a str>,
}

impl Personal<'_> {
    fn scrubbed(&self, source: Source, text: &str) -> String {
        let mut text = redact_as(source, text);
        let is_specific = |folder: &&str| folder.trim_matches('/').len() > 1;
        if let Some(root) = self.root.as_deref().filter(is_specific) {
            text = replace_folder(&text.replace(&format!("{root}/"), ""), root, ".");
        }
        if let Some(home) = self.home.map(|home| home.trim_end_matches(['/', '\\'])).filter(is_specific) {
            // Claude Code spells a folder with dashes in the names of its own.
            text = replace_folder(&text, home, "~").replace(&format!("{}-", home.replace('/', "-")), "-");
        }
        without_homes(&text)
    }

    /// It can neither end the block nor pass for a mark.
    fn line(&self, text: &str) -> String {
        text::one_line(&self.scrubbed(Source::Typed, text)).replace("<!--", "‹!--")
    }
}

/// Only where the folder's name ends, so that `/app` does not take the start of `/apple`.
fn replace_folder(text: &str, folder: &str, with: &str) -> String {
    let goes_on = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    let places = text.match_indices(folder).map(|(at, _)| at..at + folder.len());
    let whole =
        places.filter(|place| !text[place.end..].starts_with(goes_on) && !text[..place.start].ends_with(goes_on));
    crate::base::pattern::splice(text, whole, with)
}

/// Each item with the subject of its mark.
fn offered(tx: &mut Tx, project: &Project, personal: &Personal, file: &str) -> Result<Vec<(Shareable, String)>> {
    let mut items = Vec::new();
    let mut offer = |id: String, kind: &str, text: &str, subject: &str, is_personal: bool| {
        let (text, shared) = (personal.line(text), block::has(file, subject));
        items.push((Shareable { id, kind: kind.to_owned(), text, personal: is_personal, shared }, subject.to_owned()));
    };
    let unnoted = notes::unnoted(tx, project)?;
    let stored = Noted::of_records(project, &unnoted);
    for row in report::commands(tx, project, &stored)? {
        let line = format!("To {}, run {}.", row.goal, text::quote(&row.command, 400));
        offer(row.id, "command", &line, &row.command, false);
    }
    for (id, pitfall) in brief::pitfalls(tx, project, &stored, None)? {
        let Some(line) = pitfall.line(&project.id) else { continue };
        let line = if pitfall.note.is_some() { line } else { injection::defuse(&line) };
        offer(id.clone(), "pitfall", &line, &pitfall.key, id == pitfall.id(GLOBAL));
    }
    for preference in Profile::load(tx)?.applying(&project.id).into_iter().rev() {
        offer(preference.id.clone(), "preference", &preference.text, &preference.text, preference.project.is_none());
    }
    Ok(items)
}

fn picked<'a>(items: &'a [(Shareable, String)], ids: Option<&[String]>) -> Result<Vec<(&'a str, &'a str)>> {
    let is_named = |item: &Shareable, id: &String| id.len() >= 4 && item.id.starts_with(&id.to_lowercase());
    if let Some(id) = ids.into_iter().flatten().find(|id| !items.iter().any(|(item, _)| is_named(item, id))) {
        return Err(Error::not_found("pitfall, command or preference to share", id));
    }
    // Unless it is named, a line that is there stays as the team has it.
    let is_picked = |item: &Shareable| match ids {
        Some(ids) => ids.iter().any(|id| is_named(item, id)),
        None => !item.personal && !item.shared,
    };
    let picked = items.iter().filter(|(item, _)| is_picked(item));
    Ok(picked.map(|(item, subject)| (subject.as_str(), item.text.as_str())).collect())
}

pub fn file(tx: &mut Tx, context: &Context, request: &Share) -> Result<Shared> {
    let project = context.project(tx)?;
    let root = context.place.as_ref().and_then(crate::project::place::folder).or(project.root(tx)?);
    let personal = Personal { root, home: request.home.as_deref() };
    let (items, text) = match &request.skill {
        Some(name) => {
            let (_, skill) = library::require_on(tx, name, Some(SkillState::Enabled))?;
            (Vec::new(), personal.scrubbed(Source::Skill, &skill))
        }
        None => {
            let items = offered(tx, &project, &personal, &request.text)?;
            let text = block::with(&request.text, &picked(&items, request.ids.as_deref())?)?;
            (items.into_iter().map(|(item, _)| item).collect(), text)
        }
    };
    let (old, new) = (text::clean_file(&request.text), text::clean_file(&text));
    let diff = if old == new { String::new() } else { change::diff(&request.path, &old, &new) };
    Ok(Shared { items, version: hash::key(&[&request.path, &request.text, &text]), text, diff })
}
