//! A project's latest turns: what they were about, what they edited, and what they left undone.

use serde::{Deserialize, Serialize};

use super::{Noted, Notes};
use crate::base::order::Order;
use crate::base::text;
use crate::store::Unknown;
use crate::store::tables::Table;

/// Older edits have next to no weight in a recall.
const EDITING_TURNS: usize = 64;
/// The newest turns stay even without an edit, since a session often ends in a commit or a question.
const NEWEST_TURNS: usize = 12;
const FILES_OF_STOP: usize = 3;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Recent {
    /// Newest first.
    pub turns: Vec<RecentTurn>,
    #[serde(flatten)]
    unknown: Unknown,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RecentTurn {
    id: String,
    /// A hash of the session's id.
    pub session: String,
    pub at: u64,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    delegated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    undone: Option<String>,
    pub edited: Vec<String>,
    #[serde(flatten)]
    unknown: Unknown,
}

/// Where a session stopped.
pub struct Stop<'a> {
    pub at: u64,
    pub title: Option<&'a str>,
    pub undone: Option<&'a str>,
    pub edited: Vec<String>,
}

impl Notes for Recent {
    const TABLE: Table = Table::Recent;

    fn turns(&self) -> Vec<&str> {
        self.turns.iter().map(|turn| turn.id.as_str()).collect()
    }

    fn note(&mut self, turn: &Noted) {
        self.turns.retain(|known| known.id != turn.id);
        let noted = RecentTurn {
            id: turn.id.to_owned(),
            session: turn.session.clone(),
            at: turn.at,
            delegated: turn.is_delegated,
            title: turn.title.clone(),
            undone: turn.undone.clone(),
            edited: turn.edited.clone(),
            unknown: Unknown::new(),
        };
        self.turns.insert(0, noted);
        self.tidy();
    }

    fn forget_turns(&mut self, is_gone: &dyn Fn(&str) -> bool) {
        self.turns.retain(|turn| !is_gone(&turn.id));
    }

    fn merge(&mut self, other: Self) {
        for turn in other.turns {
            if self.turns.iter().all(|known| known.id != turn.id) {
                self.turns.push(turn);
            }
        }
        self.tidy();
    }
}

impl Recent {
    pub fn drop_title(&mut self, turns: &[String], title: &str) {
        for turn in self.turns.iter_mut().filter(|turn| turns.contains(&turn.id)) {
            turn.title.take_if(|own| own == title);
        }
    }

    fn tidy(&mut self) {
        self.turns.order_by_key(|turn| std::cmp::Reverse(turn.at));
        let (mut all, mut editing) = (0, 0);
        self.turns.retain(|turn| {
            all += usize::from(!turn.delegated);
            editing += usize::from(!turn.edited.is_empty());
            (!turn.delegated && all <= NEWEST_TURNS) || (!turn.edited.is_empty() && editing <= EDITING_TURNS)
        });
    }

    /// That of the latest session other than `own` of which there is something to tell.
    pub fn last_stop(&self, own: &str) -> Option<Stop<'_>> {
        let says_something =
            |turn: &&RecentTurn| turn.title.is_some() || turn.undone.is_some() || !turn.edited.is_empty();
        let session =
            &self.turns.iter().filter(|turn| turn.session != own && !turn.delegated).find(says_something)?.session;
        let of_session = || self.turns.iter().filter(|turn| turn.session == *session);
        let of_user = || of_session().filter(|turn| !turn.delegated);
        let last = of_user().next()?;
        let mut edited = Vec::new();
        for path in of_session().flat_map(|turn| &turn.edited) {
            text::push_new(&mut edited, path.clone(), FILES_OF_STOP);
        }
        // The work is named best by a turn that did some of it.
        let titled = || of_user().filter(|turn| turn.title.is_some());
        let title = titled().find(|turn| !turn.edited.is_empty()).or_else(|| titled().next());
        Some(Stop {
            at: last.at,
            title: title.and_then(|turn| turn.title.as_deref()),
            undone: last.undone.as_deref(),
            edited,
        })
    }
}
