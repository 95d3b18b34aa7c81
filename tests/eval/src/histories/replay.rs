//! Sends past turns to pawl as a session's events.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result};
use pawl_host::protocol::session::Effect;
use serde_json::{Value, json};

use super::corpus::PastTurn;
use super::told::{Around, Told, spoken};

/// Replays one project. `handle` is `session.handle` over an empty store: an event's JSON and the time in, the
/// effects' JSON out.
pub fn replay(turns: &[PastTurn], mut handle: impl FnMut(&str, u64) -> Result<String>) -> Result<Vec<Told>> {
    let mut sessions = HashSet::new();
    let mut told = Vec::new();
    for turn in turns {
        let opens_session = sessions.insert(&turn.session);
        told.push(replay_turn(turn, opens_session, &mut handle).with_context(|| format!("turn {}", turn.id))?);
    }
    Ok(told)
}

/// One step of [`replay()`], for a caller that looks into the store between turns.
pub fn replay_turn(
    turn: &PastTurn,
    opens_session: bool,
    mut handle: impl FnMut(&str, u64) -> Result<String>,
) -> Result<Told> {
    let mut send = |mut event: Value| -> Result<Vec<Effect>> {
        event["harness"] = json!(turn.harness);
        event["session"] = json!(turn.session);
        event["project"] = json!({ "name": turn.workspace, "folder": turn.cwd });
        // The corpus has no times for calls, so the whole turn happens at its prompt's.
        let mut effects: Vec<Effect> = serde_json::from_str(&handle(&event.to_string(), turn.at)?)?;
        effects.retain(|effect| spoken(effect).is_some());
        Ok(effects)
    };
    let mut start = Vec::new();
    if opens_session {
        start.extend(send(json!({ "type": "start" }))?);
    }
    if turn.compacted {
        start.extend(send(json!({ "type": "compaction" }))?);
    }
    let prompt = send(json!({ "type": "prompt", "turn": turn.id, "text": turn.task }))?;
    let mut calls = BTreeMap::new();
    for (at, step) in turn.steps.iter().enumerate() {
        let id = format!("{}/{at}", turn.id);
        let mut event = json!({ "type": "tool-call", "id": id, "tool": step.tool, "input": step.input });
        let before = send(event.clone())?;
        event["type"] = json!("tool-result");
        event["ok"] = json!(step.ok);
        event["output"] = json!(step.output);
        let after = send(event)?;
        if !before.is_empty() || !after.is_empty() {
            calls.insert(at, Around { before, after });
        }
    }
    send(json!({ "type": "turn-end", "answer": turn.answer, "end": turn.end }))?;
    Ok(Told { id: turn.id.clone(), start, prompt, calls })
}
