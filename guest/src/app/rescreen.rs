//! Applies today's rules for secrets to records that were made under others: those of an earlier release, and imports.

use pawl_protocol::console::answer::Redaction;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::Context;
use super::tables::holds_captured_text;
use crate::base::error::Result;
use crate::base::pattern::splice;
use crate::base::redact::{self, MARK, Source};
use crate::base::text;
use crate::memory::profile::facts::CONFIRMED;
use crate::memory::records;
use crate::memory::records::experience::Experience;
use crate::memory::search::{documents, terms};
use crate::project::Project;
use crate::store::tables::Table;
use crate::store::{Tx, decode, last_part};

const BATCH: usize = 100;

/// What a record lost.
#[derive(Default)]
pub struct Found {
    secrets: Vec<String>,
    /// Whether some of it was in the user's own text.
    pub in_typed: bool,
}

/// The field of an object that holds the user's own text.
fn typed_field(fields: &Map<String, Value>) -> &'static str {
    match fields.get("source").and_then(Value::as_str) {
        Some(CONFIRMED) => "object",
        Some("user" | "import") => "text",
        _ => "note",
    }
}

impl Found {
    /// With `keeps_typed`, the user's own text stays whatever it holds.
    pub fn redacting(record: &mut Value, keeps_typed: bool) -> Self {
        let mut found = Self::default();
        found.walk(record, keeps_typed);
        let secrets = found.secrets.join("\n");
        for path in ["/terms", "/unedited/terms"] {
            if let Some(Value::String(own)) = record.pointer_mut(path).filter(|_| !secrets.is_empty()) {
                *own = terms::without(own, &secrets, "");
            }
        }
        found
    }

    fn walk(&mut self, value: &mut Value, keeps_typed: bool) {
        match value {
            Value::String(text) => _ = self.redact(Source::Captured, text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.walk(item, keeps_typed)),
            Value::Object(fields) => {
                let (typed, is_kept) = (typed_field(fields), fields.get("asTyped") == Some(&Value::Bool(true)));
                let mut keeps_now = false;
                for (name, field) in fields.iter_mut() {
                    match field {
                        // In terms, `password:33` is a word and its weight.
                        Value::String(own) if name == "terms" => {
                            *own = terms::encode(terms::decode(own).filter(|(term, _)| redact::redact(term) == *term))
                        }
                        Value::String(_) if name == typed && is_kept => {}
                        Value::String(text) if name == typed && keeps_typed => {
                            keeps_now = !redact::secrets(Source::Typed, text).is_empty()
                        }
                        Value::String(text) if name == typed => self.in_typed |= self.redact(Source::Typed, text),
                        field => self.walk(field, keeps_typed),
                    }
                }
                if keeps_now {
                    fields.insert("asTyped".to_owned(), true.into());
                }
            }
            _ => {}
        }
    }

    /// Says whether the text changed.
    fn redact(&mut self, source: Source, text: &mut String) -> bool {
        let secrets = redact::secrets(source, text);
        self.secrets.extend(secrets.iter().map(|secret| text[secret.clone()].to_owned()));
        let redacted = splice(text, secrets, MARK);
        std::mem::replace(text, redacted) != *text
    }
}

/// A call's words reach a record's terms without their context, so there a password can only be told by its shape.
fn drop_unexplained_terms(experience: &mut Experience, record: &Value) {
    let changes_kind = |pair: &[u8]| pair[0].is_ascii_digit() != pair[1].is_ascii_digit();
    let looks_made_up = |word: &&str| word.len() >= 8 && word.as_bytes().windows(2).any(changes_kind);
    let mut visible = record.clone();
    (visible["terms"], visible["unedited"]) = (Value::Null, Value::Null);
    let visible = visible.to_string().to_lowercase().replace('_', "");
    let own = experience.own_terms().to_owned();
    let whole_words = terms::decode(&own).filter_map(|(term, _)| term.strip_prefix('_'));
    let suspects: Vec<&str> = whole_words.filter(looks_made_up).filter(|word| !visible.contains(word)).collect();
    let is_part = |term: &str| {
        let term = term.trim_start_matches('_');
        suspects.iter().any(|word| word.contains(term)) && !text::words(&visible).any(|word| word.starts_with(term))
    };
    if !suspects.is_empty() {
        experience.set_own_terms(terms::encode(terms::decode(&own).filter(|(term, _)| !is_part(term))));
    }
    experience.screened = true;
}

/// Each table's prefix, with its project unless it is the user's.
fn tables(tx: &mut Tx) -> Result<Vec<(String, Option<Project>)>> {
    let (of_projects, of_user): (Vec<Table>, Vec<Table>) =
        Table::ALL.iter().filter(|&&table| holds_captured_text(table)).partition(|table| table.is_per_project());
    let mut tables: Vec<_> = of_user.iter().map(|table| (table.prefix().to_owned(), None)).collect();
    for project in Project::known(tx)? {
        tables.extend(of_projects.iter().map(|table| (project.key(table.prefix()), Some(project.clone()))));
    }
    Ok(tables)
}

/// The cursor is the last key that was read.
pub fn batch(tx: &mut Tx, context: &Context) -> Result<Redaction> {
    let (tables, cursor) = (tables(tx)?, context.cursor.as_deref());
    let resumed = tables.iter().position(|(prefix, _)| cursor.is_some_and(|cursor| cursor.starts_with(prefix)));
    for (at, (prefix, mut project)) in tables.into_iter().enumerate().skip(resumed.unwrap_or(0)) {
        let entries = tx.scan_bytes(&prefix, cursor.filter(|_| Some(at) == resumed), BATCH)?;
        let mut redacted = 0;
        for (key, bytes) in &entries {
            let Some(before) = decode::<Value>(bytes) else { continue };
            let mut record = before.clone();
            Found::redacting(&mut record, false);
            redacted += usize::from(record != before);
            match (Table::of(key), &mut project) {
                (Some(Table::Experiences), Some(project)) => {
                    let Ok(mut experience) = Experience::deserialize(&record) else { continue };
                    if !experience.screened {
                        drop_unexplained_terms(&mut experience, &record);
                    }
                    records::put(tx, project, &experience)?;
                }
                (Some(Table::Exchanges), Some(project)) if record != before => {
                    tx.put(key, &record);
                    documents::refresh(tx, project, last_part(key))?;
                }
                _ if record != before => tx.put(key, &record),
                _ => {}
            }
        }
        if let Some((last, _)) = entries.last() {
            return Ok(Redaction { redacted, next: Some(last.clone()), erased: false });
        }
    }
    Ok(Redaction { redacted: 0, next: None, erased: true })
}
