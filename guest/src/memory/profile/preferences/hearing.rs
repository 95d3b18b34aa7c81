//! Changes the profile by what a prompt says.

use super::wishes::{self, Said, Wish};
use super::{MAX_ACTIVE, Preference, Profile};
use crate::base::error::Result;
use crate::project::Project;
use crate::store::Tx;

/// What the user should be told.
#[derive(Debug, PartialEq)]
pub enum Heard {
    InEffect {
        preference: Preference,
        replaced: Vec<Preference>,
    },
    /// It waits for approval, and the user has not been told before.
    Waiting(Preference),
    TakenBack(Vec<Preference>),
}

/// Notes the preferences in a redacted prompt. One from a log, which is not `live`, only adds waiting ones.
pub fn overhear(tx: &mut Tx, project: &Project, prompt: &str, turn: &str, live: bool) -> Result<Vec<Heard>> {
    let all_said = wishes::read(prompt);
    if all_said.is_empty() {
        return Ok(Vec::new());
    }
    let mut profile = Profile::load(tx)?;
    let before = profile.preferences.clone();
    let mut heard = Vec::new();
    for said in all_said {
        match said {
            Said::Wish(wish) => {
                let new = preference(&wish, &project.id, turn, tx.now);
                if live {
                    heard.extend(hear(&mut profile, new, wish.is_explicit, &project.id)?);
                } else {
                    profile.add(new, false)?;
                }
            }
            Said::TakeBack(topic) if live => {
                let taken = profile.take_back(&topic, &project.id, turn);
                if !taken.is_empty() {
                    heard.push(Heard::TakenBack(taken));
                }
            }
            Said::TakeBack(_) => {}
        }
    }
    if profile.preferences != before {
        profile.save(tx);
    }
    Ok(heard)
}

fn preference(wish: &Wish, project: &str, turn: &str, now: u64) -> Preference {
    let source = if wish.is_explicit { "stated" } else { "overheard" };
    let (heard_in, project) = (wish.is_global.then(|| project.to_owned()), (!wish.is_global).then_some(project));
    Preference { turns: vec![turn.to_owned()], heard_in, ..Preference::new(&wish.text, project, source, false, now) }
}

fn hear(profile: &mut Profile, new: Preference, is_explicit: bool, here: &str) -> Result<Option<Heard>> {
    let in_effect = profile.preferences.iter().find(|known| known.active && known.covers(&new));
    // A host may send one prompt twice.
    if in_effect.is_some_and(|known| known.turns == new.turns) {
        return Ok(None);
    }
    if in_effect.is_some() || (is_explicit && profile.preferences.len() < MAX_ACTIVE) {
        let (preference, replaced) = profile.put_in_effect(new, Some(here))?;
        return Ok(Some(Heard::InEffect { preference, replaced }));
    }
    profile.add(new.clone(), true)?;
    let Some(waiting) = profile.preferences.iter_mut().find(|known| known.covers(&new) && !known.announced) else {
        return Ok(None);
    };
    waiting.announced = true;
    Ok(Some(Heard::Waiting(waiting.clone())))
}
