//! Import. Each item is recognised by its content, redacted, and taken, skipped or refused on its own.

mod library;
mod originals;
mod own;

use pawl_protocol::console::answer::{Imported, Refusal};
use pawl_protocol::settings::EXCLUDED;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Context;
use crate::base::error::{Error, Result};
use crate::base::redact;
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

pub fn import(tx: &mut Tx, context: &Context, items: &[Value]) -> Result<Imported> {
    if items.len() > MOST_ITEMS {
        return Err(Error::invalid(format!("{} items were sent at once; the limit is {MOST_ITEMS}", items.len())));
    }
    let (mut imported, mut skipped, mut refused) = (0, 0, Vec::new());
    for (index, item) in items.iter().cloned().enumerate() {
        let is_header = item["type"] == "pawl-export";
        match one(tx, context, item) {
            Ok(_) if is_header => {}
            Ok(true) => imported += 1,
            Ok(false) => skipped += 1,
            Err(error) if error.kind == "invalid" => refused.push(Refusal { index, reason: error.message }),
            Err(error) => return Err(error),
        }
    }
    let settings = Settings::load(tx, None, None)?;
    let journal_dropped = journal::trim(tx, &settings)?;
    Ok(Imported { imported, skipped, refused, journal_dropped, work: true })
}

fn one(tx: &mut Tx, context: &Context, mut item: Value) -> Taken {
    let kind = item.as_object_mut().ok_or_else(|| Error::invalid("it is not a JSON object"))?.remove("type");
    let kind = kind.as_ref().and_then(Value::as_str);
    match kind {
        Some("skill") => return library::skill(tx, read(item)?),
        Some("file") => return library::file(tx, read(item)?),
        _ if item.to_string().len() > LARGEST_RECORD_BYTES => {
            return Err(Error::invalid(format!("it is larger than {LARGEST_RECORD_BYTES} bytes")));
        }
        _ => redact_item(&mut item),
    }
    match kind {
        Some("preferences-file") => originals::preferences(tx, item["text"].as_str().unwrap_or_default()),
        Some(kind) => own::item(tx, context, kind, item),
        None => originals::item(tx, context, item),
    }
}

/// An experience's terms are `word:weight` pairs, and `password:33` is no secret.
fn redact_item(item: &mut Value) {
    let is_harmless = |pair: &&str| {
        pair.rsplit_once(':').is_some_and(|(term, weight)| weight.parse::<u8>().is_ok() && redact::redact(term) == term)
    };
    let terms = item["terms"].as_str().map(|terms| terms.split(' ').filter(is_harmless).collect::<Vec<_>>().join(" "));
    redact::json(item);
    if let Some(terms) = terms {
        item["terms"] = terms.into();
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
    experience.confidence = experience.confidence.clamp(0.0, 1.0);
    records::put(tx, &mut project, &experience)?;
    crate::memory::notes::fill(tx, &project, &[experience])?;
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
