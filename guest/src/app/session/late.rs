//! Events that met a locked store. One is rehearsed without writing, so that the agent gets its answer, and is kept
//! by the host, redacted, to be handled later.

use pawl_protocol::Values;
use pawl_protocol::console::answer::Rehearsal;
use pawl_protocol::console::query::SessionRehearse;
use pawl_protocol::session::{Effect, Event, EventKind, Slot};
use pawl_protocol::settings::{HINTS, MEMORY, RECALL, SKILLS};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::state::State;
use crate::base::error::{Error, Result};
use crate::base::{hash, redact, text};
use crate::project::{Project, place};
use crate::settings::Settings;
use crate::skills::library;
use crate::store::Tx;
use crate::store::tables::Table;
use crate::turn::private::Private;
use crate::turn::reading;

/// The fields of events that hold what was said and done.
const CONTENT: &str = "text task answer reply input output reasoning evidence lead instructions";

/// An event's `kept`.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Kept {
    id: String,
    pub at: u64,
    /// Hashes of the private words that its text had.
    pub private: Vec<u32>,
    /// Whether its text was changed, so that it may now look like another call.
    pub changed: bool,
}

impl Kept {
    pub fn of(event: &Event) -> Result<Option<Self>> {
        let read =
            |fields| Self::deserialize(json!(fields)).map_err(|_| Error::invalid("`kept` is not as pawl wrote it"));
        event.kept.as_ref().map(read).transpose()
    }

    /// Says whether the session has yet to have this event, and notes that it now has.
    pub fn take_receipt(&self, tx: &mut Tx, state: &State) -> Result<bool> {
        let key = format!("{}{}/{}", Table::SessionReceipts.prefix(), state.key, hash::key(&[&self.id]));
        let is_new = !tx.has(&key)?;
        if is_new {
            tx.put_bytes(key, Vec::new());
        }
        Ok(is_new)
    }
}

/// Handles kept events in a transaction that is not to be committed. One that is wrong is passed over.
pub fn look_ahead(tx: &mut Tx, earlier: &[Values]) -> Result<()> {
    let now = tx.now;
    for event in earlier.iter().filter_map(|event| Event::deserialize(json!(event)).ok()) {
        match super::handle(tx, event) {
            Err(error) if error.kind != "invalid" => return Err(error),
            _ => tx.now = now,
        }
    }
    Ok(())
}

pub fn rehearse(tx: &mut Tx, request: &SessionRehearse, utc_offset: i32) -> Result<Rehearsal> {
    if let Some(report) = &request.library {
        library::sync(tx, report, utc_offset).ok();
    }
    look_ahead(tx, &request.earlier)?;
    let event = &*request.event;
    let known = Private::of_session(tx, &event.caller.harness, &event.caller.session)?;
    let writes = tx.writes;
    let effects = super::handle(tx, event.clone())?;
    // A call that was let through must not be denied in hindsight.
    let is_needed = match event.kind {
        EventKind::ToolCall { .. } => effects.iter().any(|effect| matches!(effect, Effect::Deny { .. })),
        _ => tx.writes > writes,
    };
    let keep = is_needed.then(|| to_keep(tx, request, &known, &effects)).transpose()?;
    Ok(Rehearsal { effects, keep })
}

/// `known` is what was private before the event.
fn to_keep(tx: &mut Tx, request: &SessionRehearse, known: &Private, effects: &[Effect]) -> Result<Values> {
    let mut event = (*request.event).clone();
    let state = State::of(tx, &event.caller)?;
    let project = Project::resolve(tx, &state.place)?;
    let settings = Settings::load(tx, Some(&project.id), state.model.as_deref())?.with_valid(&event.settings);
    let private = Private::of_session(tx, &event.caller.harness, &event.caller.session)?;
    event.caller.project = event.caller.project.as_ref().map(place::without_credentials);

    // Nothing may be credited later that the agent was not given now.
    let gave =
        |wanted: Slot| effects.iter().any(|effect| matches!(effect, Effect::Inject { slot, .. } if *slot == wanted));
    let is_withheld = state.open.is_some_and(|open| open.help.is_withheld());
    if matches!(event.kind, EventKind::Prompt { .. }) && !gave(Slot::Recall) && !is_withheld {
        event.settings.insert(RECALL.key.to_owned(), false.into());
    }
    if !gave(Slot::Hint) {
        event.settings.insert(HINTS.key.to_owned(), false.into());
    }

    let keeps_text = !state.off && (settings.records(MEMORY) || settings.records(SKILLS));
    let (mut fields, mut changed) = (json!(event), false);
    each_content(&mut fields, &mut |text| {
        let screened = if keeps_text { reading::screened(&project, &private, text) } else { String::new() };
        changed |= screened != *text;
        *text = screened;
    });
    if let Some(turn) = fields["turn"].as_str() {
        fields["turn"] = reading::read_id(turn)?.into();
    }
    if matches!(event.kind, EventKind::Cut { .. }) {
        redact::json(&mut fields["details"]);
    }
    let new_words = private.hashes().iter().copied().filter(|word| !known.hashes().contains(word));
    fields["kept"] = json!(Kept { id: request.id.clone(), at: tx.now, private: new_words.collect(), changed });
    Ok(Values::deserialize(fields).unwrap_or_default())
}

fn each_content(value: &mut Value, change: &mut impl FnMut(&mut String)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| each_content(item, change)),
        Value::Object(fields) => {
            for (name, field) in fields.iter_mut().filter(|(name, _)| !text::among(name, "toolKinds cursor")) {
                match field {
                    Value::String(text) if text::among(name, CONTENT) => change(text),
                    field => each_content(field, change),
                }
            }
        }
        _ => {}
    }
}
