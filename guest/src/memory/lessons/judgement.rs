//! What else a model is asked of a turn, in the call for its lesson: whether the task was done, whether the prompt
//! corrected the turn before, and what the prompt shows of the user.

use serde_json::Value;

use crate::base::error::Result;
use crate::base::text;
use crate::base::time::DAY;
use crate::memory::profile::preferences::{self, Preference, Profile};
use crate::memory::records::exchanges;
use crate::memory::records::experience::Experience;
use crate::memory::records::turn_log::{self, Logged};
use crate::project::Project;
use crate::settings::Settings;
use crate::store::Tx;
use crate::trace::safety::advice_is_safe;

pub const FORM: &str = "Add three keys. verdict is pass or fail if the record shows whether the task was done, else unknown. \
    correction is none, unless the task ends in the user's objection to the agent's last work: then it is revert (undo it), \
    redo (start again), correction (mend it) or interrupt (stop, without blame). preferences lists at most 3 lasting wishes \
    that the user's own words show, each a short instruction; it is mostly empty.";

const MOST_PREFERENCES: usize = 3;

fn word(value: &Value) -> String {
    value.as_str().unwrap_or_default().trim().to_lowercase()
}

fn turn_before(tx: &mut Tx, project: &Project, turn: &Logged) -> Result<Option<Logged>> {
    let earlier = turn_log::within(tx, project, turn.at.saturating_sub(DAY)..turn.at)?;
    Ok(earlier.into_iter().rfind(|earlier| turn.session.is_some() && earlier.session == turn.session))
}

/// They wait for the user's approval.
fn draft_preferences(tx: &mut Tx, project: &Project, turn: &Logged, task: &str, proposals: &[Value]) -> Result<()> {
    let mut profile = Profile::load(tx)?;
    let is_fit = |text: &&str| (2..=preferences::LONGEST).contains(&text::length(text)) && advice_is_safe(text, task);
    for text in proposals.iter().filter_map(Value::as_str).map(str::trim).filter(is_fit).take(MOST_PREFERENCES) {
        let draft = Preference::new(text, Some(&project.id), "drafted", false, tx.now);
        profile.add(Preference { turns: vec![turn.id.clone()], ..draft }, false)?;
    }
    profile.save(tx);
    Ok(())
}

pub fn accept(
    tx: &mut Tx,
    project: &mut Project,
    settings: &Settings,
    experience: &Experience,
    answer: &Value,
) -> Result<()> {
    let Some(key) = experience.sources.first().map(|turn| experience.turn_key(turn)) else { return Ok(()) };
    let verdict = word(&answer["verdict"]);
    let judged = text::among(&verdict, "pass fail").then(|| verdict == "pass");
    let Some(turn) = turn_log::revise(tx, project, settings, &key, |outcome| outcome.judged = judged)? else {
        return Ok(());
    };
    let exchange = exchanges::load_many(tx, project, &turn.exchange)?.pop();
    let Some(exchange) = exchange.filter(|exchange| !exchange.delegated) else { return Ok(()) };
    let correction = word(&answer["correction"]);
    if !["", "none"].contains(&correction.as_str())
        && let Some(before) = turn_before(tx, project, &turn)?
    {
        turn_log::revise(tx, project, settings, &before.key, |outcome| outcome.correct(&correction))?;
    }
    match answer["preferences"].as_array().filter(|proposals| !proposals.is_empty() && !exchange.private) {
        Some(proposals) => draft_preferences(tx, project, &turn, &experience.task, proposals),
        None => Ok(()),
    }
}
