//! Import. Each item is recognised by its content, redacted, and taken, skipped or refused on its own.

mod agent_memory;
mod library;
mod originals;
mod own;
mod settings;

use pawl_protocol::console::answer::{Imported, Refusal};
use pawl_protocol::settings::EXCLUDED;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Context;
use super::rescreen::Found;
use crate::base::error::{Error, Result};
use crate::base::redact;
use crate::base::typed::Typing;
use crate::guard::journal;
use crate::memory::records::experience::Experience;
use crate::memory::records::{self, tombstones};
use crate::memory::upkeep::retention;
use crate::project::Project;
use crate::settings::Settings;
use crate::store::Tx;
use crate::trace::safety::{advice_is_safe, fix_text_is_safe};

const MOST_ITEMS: usize = 1000;
const LARGEST_RECORD_BYTES: usize = 1 << 20;

/// Whether an item was taken. If not, it was there already, or forgotten.
type Taken = Result<bool>;

fn read<T: DeserializeOwned>(item: Value) -> Result<T> {
    T::deserialize(item).map_err(|error| Error::invalid(redact::excerpt(&error.to_string(), 200)))
}

/// The warnings of `typing` also tell of the settings, preferences and facts that change.
pub fn import(tx: &mut Tx, context: &Context, typing: &mut Typing, items: &[Value]) -> Result<Imported> {
    if items.len() > MOST_ITEMS {
        return Err(Error::invalid(format!("{} items were sent at once; the limit is {MOST_ITEMS}", items.len())));
    }
    let (mut imported, mut skipped, mut refused) = (0, 0, Vec::new());
    for (index, item) in items.iter().cloned().enumerate() {
        let is_header = item["type"] == "pawl-export";
        match one(tx, context, typing, item) {
            Ok(_) if is_header => {}
            Ok(true) => imported += 1,
            Ok(false) => skipped += 1,
            Err(error) if error.kind == "invalid" => refused.push(Refusal { index, reason: error.message }),
            Err(error) => return Err(error),
        }
    }
    let (journal_dropped, changes) = (journal::trim(tx)?, std::mem::take(&mut typing.warnings));
    Ok(Imported { imported, skipped, refused, journal_dropped, changes, work: true })
}

fn one(tx: &mut Tx, context: &Context, typing: &mut Typing, mut item: Value) -> Taken {
    let kind = item.as_object_mut().ok_or_else(|| Error::invalid("it is not a JSON object"))?.remove("type");
    let kind = kind.as_ref().and_then(Value::as_str);
    match kind {
        Some("skill") => return library::skill(tx, typing, read(item)?),
        Some("file") => return library::file(tx, typing, read(item)?),
        _ if item.to_string().len() > LARGEST_RECORD_BYTES => {
            return Err(Error::invalid(format!("it is larger than {LARGEST_RECORD_BYTES} bytes")));
        }
        Some("preferences-file") => {
            return originals::preferences(tx, typing, item["text"].as_str().unwrap_or_default());
        }
        Some("settings") => return settings::layers(tx, typing, read(item)?),
        None if settings::are_the_guards(&item) => return settings::of_guard(tx, typing, &item),
        _ => {}
    }
    if Found::redacting(&mut item, context.as_typed).in_typed {
        typing
            .warnings
            .push(format!("a text of yours seems to hold a secret, which was replaced with {}", redact::MARK));
    }
    match kind {
        Some("agent-memory") => agent_memory::file(tx, context, read(item)?),
        Some(kind) => own::item(tx, context, &mut typing.warnings, kind, item),
        None => originals::item(tx, context, &mut typing.warnings, item),
    }
}

fn require_included(tx: &mut Tx, project: &Project) -> Result<Settings> {
    let settings = Settings::load(tx, Some(&project.id), None)?;
    if settings.flag(EXCLUDED) {
        Err(Error::invalid(format!("the project `{}` is excluded", project.name)))
    } else {
        Ok(settings)
    }
}

fn add_experience(tx: &mut Tx, mut project: Project, mut experience: Experience) -> Taken {
    if experience.id.len() != 12 || !experience.id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')) {
        return Err(Error::invalid("an experience's id must be twelve hex digits"));
    }
    let settings = require_included(tx, &project)?;
    if tombstones::covers(tx, &project, &experience)? || tx.has(&records::key(&project, &experience.id))? {
        return Ok(false);
    }
    // The file may not be the user's own.
    for obstacle in &mut experience.obstacles {
        if obstacle.fix.take_if(|fix| !fix_text_is_safe(fix, &obstacle.call)).is_some() {
            obstacle.withheld = Some("it forces, skips or weakens a check, or runs downloaded code".to_owned());
            obstacle.remedy = None;
        }
    }
    experience.reflection.take_if(|lesson| !advice_is_safe(&lesson.reusable_lesson, &lesson.reusable_lesson));
    let is_noted = experience.unknown.remove("noted").is_some();
    experience.confidence = experience.confidence.clamp(0.0, 1.0);
    records::put(tx, &mut project, &experience)?;
    if !is_noted {
        crate::memory::notes::fill(tx, &project, &[experience])?;
    }
    retention::collect(tx, &mut project, &settings, None)?;
    Ok(true)
}

fn add_journal_entry(tx: &mut Tx, entry: &journal::Entry) -> Taken {
    if entry.id.is_empty() || !entry.id.bytes().all(|byte| byte.is_ascii_alphanumeric()) || entry.rule.is_empty() {
        return Err(Error::invalid("a journal entry needs an id and a rule"));
    }
    let settings = Settings::load(tx, entry.project.as_deref(), None)?;
    Ok(!tx.has(&entry.key())? && journal::put(tx, &settings, entry))
}
