//! What got past an error, as a structure.

use serde::{Deserialize, Serialize};

use super::{harmless, swap};
use crate::base::text::{self, quote};
use crate::store::Unknown;
use crate::trace::call::Call;
use crate::trace::files::is_temporary;
use crate::trace::{safety, shell};

/// The characters of a command that a hint shows.
const SHOWN: usize = 130;

/// With nothing set, the same call worked when it was tried again.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Remedy {
    /// Commands that were run first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ran: Vec<String>,
    /// Files that were edited first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub edited: Vec<String>,
    /// The line of those edits that speaks of what the error does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub added: Option<String>,
    /// How the call itself was changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub swap: Option<Swap>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// A part of a command, or the value of a tool's argument, and what took its place.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Swap {
    pub old: String,
    pub new: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub argument: Option<String>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Swap {
    pub fn new(old: String, new: String) -> Self {
        Self { old, new, ..Self::default() }
    }

    /// A command that would be shown cut, or that needs one task's temporary folder, is of no use to another.
    pub fn can_be_reused(&self) -> bool {
        text::length(&self.new) <= SHOWN
            && !self.new.split([' ', '=']).any(|word| is_temporary(word) && !self.old.contains(word))
    }
}

impl Remedy {
    pub fn is_only_edits(&self) -> bool {
        !self.edited.is_empty() && self.ran.is_empty() && self.swap.is_none()
    }

    /// Whether it is fit to recommend. A stored one is asked again, since it may have come from another's export.
    pub fn is_harmless(&self) -> bool {
        let is_step = |command: &String| {
            safety::weakenings(command).is_empty() && shell::with_filters(command).iter().all(harmless::is_harmless)
        };
        self.ran.iter().all(is_step)
            && self.swap.as_ref().is_none_or(swap::is_harmless)
            && self.added.as_ref().is_none_or(|line| safety::advice_is_safe(line, ""))
    }

    pub fn words(&self) -> String {
        let list =
            |items: &[String], joint| items.iter().map(|item| quote(item, SHOWN)).collect::<Vec<_>>().join(joint);
        let mut steps = Vec::new();
        if !self.edited.is_empty() {
            let added = self.added.iter().map(|line| format!(" (adding {})", quote(line, 110))).collect::<String>();
            steps.push(format!("edited {}{added}", list(&self.edited, ", ")));
        }
        if !self.ran.is_empty() {
            let is_unknown =
                self.ran.iter().flat_map(|step| shell::segments(step)).any(|step| harmless::is_unknown_script(&step));
            let caution = if is_unknown { " (read the script before you run it)" } else { "" };
            steps.push(format!("ran {}{caution}", list(&self.ran, " and ")));
        }
        let result = match &self.swap {
            Some(Swap { old, new, argument: Some(name), .. }) => {
                format!("{} as {} worked in place of {}", quote(new, SHOWN), quote(name, 30), quote(old, SHOWN))
            }
            Some(Swap { old, new, .. }) => format!("{} worked in place of {}", quote(new, SHOWN), quote(old, SHOWN)),
            None if steps.is_empty() => "the same call worked when tried again".to_owned(),
            None => "the same call worked".to_owned(),
        };
        if steps.is_empty() { result } else { format!("{}, then {result}", steps.join(" and ")) }
    }

    /// Whether a call does what this says, or the last step of it.
    pub fn is_tried_by(&self, call: &Call) -> bool {
        let holds = |command: &str| {
            let has_words = |segment: &shell::Segment| {
                command.split(' ').all(|word| segment.text().split(' ').any(|own| own == word))
            };
            call.with_filters.iter().any(has_words)
        };
        match (&self.swap, self.ran.last()) {
            (Some(Swap { new, argument: Some(name), .. }), _) => call.argument(name) == Some(new),
            (Some(Swap { old, new, .. }), _) => holds(new) && (new.contains(old) || !holds(old)),
            (None, Some(command)) => holds(command),
            (None, None) => self.added.as_ref().is_some_and(|line| call.is_edit() && call.input.contains(line)),
        }
    }
}
