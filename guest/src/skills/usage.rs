//! Counts a skill's use once a session, and revises the outcome as the session goes on. Rules only.

use std::collections::BTreeMap;

use pawl_protocol::Rating;
use pawl_protocol::console::answer::TurnVerdict;
use pawl_protocol::library::SkillState;
use serde::{Deserialize, Serialize};

use super::library::{self, Record};
use crate::base::error::Result;
use crate::base::pattern::PRAISE;
use crate::base::text;
use crate::store::{Tx, Unknown};
use crate::trace::call::Call;
use crate::trace::fix;
use crate::trace::tool;
use crate::turn::reading::Reading;
use crate::turn::reply::is_correction;

/// A session that loads this many skills is browsing them.
const BROWSING: usize = 5;

/// What one session did with one skill.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Use {
    /// Whether it was loaded, and not only named.
    strong: bool,
    /// The last turn in which it was.
    turn: String,
    succeeded: Option<bool>,
    /// Whether the session was browsing, so that this no longer counts.
    void: bool,
    #[serde(flatten)]
    unknown: Unknown,
}

pub type Uses = BTreeMap<String, Use>;

fn names_whole(text: &str, name: &str) -> bool {
    let is_part = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    text.match_indices(name)
        .any(|(at, _)| !text[..at].ends_with(is_part) && !text[at + name.len()..].starts_with(is_part))
}

fn loads(call: &Call, name: &str) -> bool {
    let by_tool = tool::loads_skill(&call.tool)
        && ["skill", "name", "id"].iter().any(|argument| call.argument(argument) == Some(name));
    !call.failed && (by_tool || call.input.replace("\\\\", "/").contains(&format!("skills/{name}/")))
}

/// The ways in which a user calls a skill up in each harness.
fn is_invoked(task: &str, name: &str) -> bool {
    let forms = [format!("/{name}"), format!("/skill:{name}"), format!("${name}")];
    // As a word of its own, since `./deploy.sh` calls up nothing.
    let mut words = task.split(|c: char| c.is_whitespace() || !c.is_ascii() || "<>[]".contains(c));
    words.any(|word| forms.iter().any(|form| form == word.trim_end_matches([',', '.', ':'])))
        || task.contains(&format!("<skill name=\"{name}\""))
}

fn update(tx: &mut Tx, uses: &mut Uses, name: &str, new: Use, reason: Option<&str>) -> Result<()> {
    let old = uses.insert(name.to_owned(), new.clone());
    if old.as_ref() == Some(&new) {
        return Ok(());
    }
    let mut record = Record::of(tx, name)?;
    for (state, sign) in [(old.as_ref(), -1), (Some(&new), 1)] {
        if let Some(state) = state.filter(|state| !state.void) {
            record.uses += sign;
            record.successes += sign * i64::from(state.succeeded == Some(true));
            record.failures += sign * i64::from(state.succeeded == Some(false));
        }
    }
    if !new.void {
        (record.last_used, record.weak) = (Some(tx.now), !new.strong);
    }
    record.fail_reasons.extend(
        reason
            .filter(|_| new.succeeded == Some(false) && !new.void)
            .map(|reason| text::clip(&text::one_line(reason), 200)),
    );
    text::keep_last(&mut record.fail_reasons, 3);
    record.save(tx);
    Ok(())
}

pub fn note_turn(tx: &mut Tx, uses: &mut Uses, turn: &Reading) -> Result<()> {
    let names = library::names(tx, SkillState::Enabled)?;
    let loaded_at = |name: &str| {
        if is_invoked(&turn.task, name) { Some(0) } else { turn.calls.iter().position(|call| loads(call, name)) }
    };
    let loaded = names
        .iter()
        .filter(|name| loaded_at(name).is_some() || uses.get(*name).is_some_and(|known| known.strong))
        .count();
    for name in &names {
        let known = uses.get(name).cloned();
        let is_named = || {
            [&turn.task, &turn.answer]
                .into_iter()
                .chain(turn.calls.iter().map(|call| &call.input))
                .any(|text| names_whole(text, name))
        };
        // A skill that was loaded is still being followed until something shows how that went.
        let is_open = known.as_ref().is_some_and(|known| known.strong && known.succeeded.is_none());
        let (new, reason) = match loaded_at(name).or(is_open.then_some(0)) {
            Some(at) => {
                // An error that the agent got past is no fault of the skill's.
                let stuck = fix::obstacles(&turn.calls[at..], &turn.task)
                    .into_iter()
                    .rfind(|obstacle| obstacle.is_unresolved())
                    .map(|obstacle| obstacle.error);
                let succeeded = match turn.outcome.verdict() {
                    TurnVerdict::Pass => Some(true),
                    TurnVerdict::Fail => Some(false),
                    TurnVerdict::Unknown => turn.calls.last().is_some_and(|last| last.failed).then_some(false),
                };
                (
                    Use { strong: true, turn: turn.id.clone(), succeeded, void: false, ..known.unwrap_or_default() },
                    stuck.or(turn.outcome.failure().map(str::to_owned)),
                )
            }
            None if known.is_some() || is_named() => (known.unwrap_or_default(), None),
            None => continue,
        };
        update(tx, uses, name, Use { void: loaded >= BROWSING, ..new }, reason.as_deref())?;
    }
    Ok(())
}

/// Takes what the user said after a turn as the outcome of the skills that it loaded.
pub fn hear(tx: &mut Tx, uses: &mut Uses, turn: &str, rating: Option<Rating>, remark: &str) -> Result<()> {
    let succeeded = match rating {
        Some(rating) => rating == Rating::Positive,
        None if is_correction(remark) => false,
        None if PRAISE.is_match(text::head(remark, 100)) => true,
        None => return Ok(()),
    };
    let reason = if remark.is_empty() { "the user rated the turn bad" } else { text::head(remark, 100) };
    for (name, known) in uses.clone().into_iter().filter(|(_, known)| known.strong && known.turn == turn) {
        update(tx, uses, &name, Use { succeeded: Some(succeeded), ..known }, Some(reason))?;
    }
    Ok(())
}
