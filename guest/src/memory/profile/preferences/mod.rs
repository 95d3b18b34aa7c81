//! The user's lasting preferences. Only an explicit request in a live session takes effect at once;
//! anything weaker, distilled or read from a log waits for approval.

mod hearing;
mod stance;
mod wishes;

pub use hearing::{Heard, overhear};

use serde::{Deserialize, Serialize};

use self::stance::Stance;
use crate::base::error::{Error, Result};
use crate::base::hash;
use crate::base::redact::excerpt;
use crate::base::text::{self, comparable};
use crate::store::tables::Table;
use crate::store::{Tx, Unknown};

pub const KEY: &str = Table::Profile.prefix();
const MAX_ACTIVE: usize = 500;
const MAX_PENDING: usize = 100;
const MAX_DECLINED: usize = 5000;
pub const LONGEST: usize = 200;
pub const LONGEST_TYPED: usize = 1000;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preference {
    pub id: String,
    pub text: String,
    /// The id of the project that it holds in. Without one it holds everywhere.
    pub project: Option<String>,
    /// Whether it reaches the agent. If not, it waits for approval.
    pub active: bool,
    /// `stated`, `overheard`, `distilled`, `drafted`, `user` or `import`.
    pub source: String,
    pub at: u64,
    /// The turns that it was derived from.
    pub turns: Vec<String>,
    /// The project of those turns, if it holds everywhere.
    #[serde(rename = "heardIn", skip_serializing_if = "Option::is_none")]
    pub heard_in: Option<String>,
    /// Whether the user chose to keep what looks like a secret in it.
    #[serde(rename = "asTyped", skip_serializing_if = "std::ops::Not::not")]
    pub as_typed: bool,
    /// Whether the user was told that it waits.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub announced: bool,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    pub preferences: Vec<Preference>,
    /// The ids of those that the user removed or replaced, so that a log or an import does not bring them back.
    pub declined: Vec<String>,
    #[serde(flatten)]
    unknown: Unknown,
}

/// Whether a text asks for something to hold from now on, or takes that back.
pub fn is_stated_in(text: &str) -> bool {
    !wishes::read(text).is_empty()
}

impl Preference {
    /// From text that pawl captured.
    pub fn new(text: &str, project: Option<&str>, source: &str, active: bool, at: u64) -> Self {
        Self::typed(excerpt(text, LONGEST_TYPED), project, source, active, at)
    }

    pub fn typed(text: String, project: Option<&str>, source: &str, active: bool, at: u64) -> Self {
        let id = hash::id(&[project.unwrap_or_default(), &comparable(&text)]);
        Self { id, text, project: project.map(str::to_owned), active, source: source.to_owned(), at, ..Self::default() }
    }

    /// Whether `other` would add nothing to this.
    fn covers(&self, other: &Self) -> bool {
        let reaches = self.project.is_none() || self.project == other.project;
        self.id == other.id || (reaches && comparable(&self.text) == comparable(&other.text))
    }

    fn holds_in(&self, project: &str) -> bool {
        self.project.as_ref().is_none_or(|own| own == project)
    }
}

impl Profile {
    pub fn load(tx: &mut Tx) -> Result<Self> {
        tx.get_or_default(KEY)
    }

    pub fn save(&self, tx: &mut Tx) {
        tx.put(KEY, self);
    }

    /// Says whether anything changed. `by_user` lets a preference that was removed come back.
    pub fn add(&mut self, new: Preference, by_user: bool) -> Result<bool> {
        if !by_user && self.declined.contains(&new.id) {
            return Ok(false);
        }
        if self.preferences.iter().any(|known| known.covers(&new) && (known.active || !new.active)) {
            return Ok(false);
        }
        self.insert(new).map(|()| true)
    }

    /// Adds one from an export, whatever others say the same. Says whether anything changed.
    pub fn restore(&mut self, new: Preference) -> Result<bool> {
        let is_known = self.preferences.iter().any(|known| known.id == new.id && (known.active || !new.active));
        if is_known || self.declined.contains(&new.id) { Ok(false) } else { self.insert(new).map(|()| true) }
    }

    fn insert(&mut self, new: Preference) -> Result<()> {
        let count = self.preferences.iter().filter(|known| known.active == new.active).count();
        if new.active && count >= MAX_ACTIVE {
            return Err(Error::invalid(format!("there are already {MAX_ACTIVE} preferences; remove some first")));
        }
        if let Some(oldest) =
            self.preferences.iter().position(|known| !known.active).filter(|_| !new.active && count >= MAX_PENDING)
        {
            self.preferences.remove(oldest);
        }
        self.declined.retain(|id| *id != new.id);
        self.preferences.retain(|known| known.id != new.id);
        self.preferences.push(new);
        Ok(())
    }

    /// Makes a preference the newest in effect. Returns it as stored, with those in effect that it replaced.
    /// A global one also replaces those of the project `here`. A project's own never removes a global one.
    pub fn put_in_effect(&mut self, new: Preference, here: Option<&str>) -> Result<(Preference, Vec<Preference>)> {
        let scope = new.project.clone();
        let preference = match self.preferences.iter().position(|known| known.active && known.covers(&new)) {
            Some(at) => {
                let restated = Preference { at: new.at, ..self.preferences.remove(at) };
                self.preferences.push(restated.clone());
                restated
            }
            None => {
                let new = Preference { active: true, ..new };
                self.add(new.clone(), true)?;
                new
            }
        };
        let stance = Stance::of(&preference.text);
        let mut replaced = self.remove_all(|old| {
            let is_in_reach = old.project == scope || (scope.is_none() && old.project.as_deref() == here);
            is_in_reach && old.id != preference.id && stance.overrules(&Stance::of(&old.text))
        });
        replaced.retain(|old| old.active);
        Ok((preference, replaced))
    }

    /// Removes those about a topic that hold in a project, except what the same turn asked for.
    fn take_back(&mut self, topic: &str, project: &str, turn: &str) -> Vec<Preference> {
        self.remove_all(|known| {
            known.holds_in(project) && known.turns.iter().all(|own| own != turn) && stance::is_about(&known.text, topic)
        })
    }

    /// Those in effect in a project, newest first, without the global ones that its own overrule.
    pub fn applying(&self, project: &str) -> Vec<&Preference> {
        let mut applying: Vec<&Preference> =
            self.preferences.iter().rev().filter(|known| known.active && known.holds_in(project)).collect();
        let own: Vec<&str> =
            applying.iter().filter(|known| known.project.is_some()).map(|known| known.text.as_str()).collect();
        if own.is_empty() || own.len() == applying.len() {
            return applying;
        }
        let own: Vec<Stance> = own.into_iter().map(Stance::of).collect();
        let is_overruled = |text: &str| {
            let global = Stance::of(text);
            own.iter().any(|stance| stance.overrules(&global))
        };
        applying.retain(|known| known.project.is_some() || !is_overruled(&known.text));
        applying
    }

    pub fn decline(&mut self, id: &str) {
        self.preferences.retain(|known| known.id != id);
        text::push_new(&mut self.declined, id.to_owned(), usize::MAX);
        text::keep_last(&mut self.declined, MAX_DECLINED);
    }

    pub fn remove_all(&mut self, is_unwanted: impl Fn(&Preference) -> bool) -> Vec<Preference> {
        let removed: Vec<Preference> = self.preferences.iter().filter(|known| is_unwanted(known)).cloned().collect();
        for preference in &removed {
            self.decline(&preference.id);
        }
        removed
    }

    pub fn find(&self, id: &str) -> Result<&Preference> {
        self.preferences
            .iter()
            .find(|known| id.len() >= 4 && known.id.starts_with(id))
            .ok_or_else(|| Error::not_found("preference", id))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_preference_inside_its_opposite_is_kept() {
        let mut profile = Profile::default();
        for (text, is_new) in [("do not use tabs", true), ("use tabs", true), ("Use tabs.", false)] {
            assert_eq!(profile.add(Preference::new(text, None, "user", true, 0), true), Ok(is_new));
        }
    }

    #[test]
    fn a_project_overrides_a_global_preference_without_removing_it() {
        let mut profile = Profile::default();
        for (text, project) in [("use tabs", None), ("be brief", None), ("use spaces", Some("shop"))] {
            let (_, replaced) =
                profile.put_in_effect(Preference::new(text, project, "user", true, 0), project).unwrap();
            assert!(replaced.is_empty());
        }
        let texts =
            |project: &str| profile.applying(project).iter().map(|known| known.text.clone()).collect::<Vec<_>>();
        assert_eq!(texts("shop"), ["use spaces", "be brief"]);
        assert_eq!(texts("blog"), ["be brief", "use tabs"]);
    }
}
