//! What pawl said to the agent during a turn.

use std::collections::BTreeMap;

use pawl_host::protocol::session::{Effect, Slot};
use serde::{Deserialize, Serialize};

/// The injections and denials of one turn.
#[derive(Serialize, Deserialize)]
pub struct Told {
    /// The turn's id.
    pub id: String,
    /// At the session's start, and after a compaction.
    pub start: Vec<Effect>,
    /// At the prompt.
    pub prompt: Vec<Effect>,
    /// By the call's position in the turn. A call at which nothing was said is left out.
    pub calls: BTreeMap<usize, Around>,
}

/// What was said around one call.
#[derive(Serialize, Deserialize)]
pub struct Around {
    /// Before it ran.
    pub before: Vec<Effect>,
    /// With its result.
    pub after: Vec<Effect>,
}

impl Told {
    /// All that was said before the first call.
    pub fn opening(&self) -> String {
        lines(self.start.iter().chain(&self.prompt))
    }

    /// Empty if there was none.
    pub fn recall(&self) -> String {
        injected(&self.prompt, Slot::Recall)
    }

    /// The length of all that was said, in code points.
    pub fn characters(&self) -> usize {
        let at_calls: usize = self.calls.values().map(|around| around.text().chars().count()).sum();
        self.opening().chars().count() + at_calls
    }
}

impl Around {
    /// All that was said.
    pub fn text(&self) -> String {
        lines(self.before.iter().chain(&self.after))
    }

    /// Empty if the call was let through.
    pub fn denial(&self) -> String {
        lines(self.before.iter().filter(|effect| matches!(effect, Effect::Deny { .. })))
    }

    /// Empty if there was none.
    pub fn hint(&self) -> String {
        injected(&self.after, Slot::Hint)
    }
}

/// The effect's text, if the agent gets to read it.
pub(super) fn spoken(effect: &Effect) -> Option<&str> {
    match effect {
        Effect::Inject { text, .. } | Effect::Deny { text, .. } => Some(text.as_str()),
        _ => None,
    }
}

fn injected(effects: &[Effect], place: Slot) -> String {
    lines(effects.iter().filter(|effect| matches!(effect, Effect::Inject { slot, .. } if *slot == place)))
}

fn lines<'a>(effects: impl Iterator<Item = &'a Effect>) -> String {
    effects.filter_map(spoken).collect::<Vec<_>>().join("\n")
}
