//! One session's meeting with an error, and which errors are worth keeping count of.

use serde::{Deserialize, Serialize};

use crate::base::pattern::TEST_TOTALS;
use crate::base::text::{self, among};
use crate::store::Unknown;
use crate::trace::call::Call;
use crate::trace::commands;
use crate::trace::failure::Kind;
use crate::trace::fix::{Obstacle, Remedy};
use crate::trace::shell::{self, Link};

/// Programs that come with a system, or that any project may call for.
pub const GENERAL_TOOLS: &str = "cat grep egrep sed awk ls find xargs date stat head tail sort cp du tar base64 readlink realpath \
    mktemp timeout rg fd jq yq tree wget curl gh docker docker-compose python pip sha256sum md5sum nproc tac ss lsof";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sighting {
    pub turn: String,
    pub session: String,
    pub at: u64,
    /// Only for an error that may be the machine's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// Only for an error of one of a harness's own tools.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub harness: Option<String>,
    pub kind: Kind,
    pub error: String,
    pub call: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub about: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<Remedy>,
    /// Whether the user has put their own text in the turn's record, which may correct this remedy.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub edited: bool,
    #[serde(flatten)]
    pub unknown: Unknown,
}

fn program(call: &str) -> String {
    shell::with_filters(call).first().map(|segment| segment.program().0).unwrap_or_default()
}

pub fn may_be_the_machines(obstacle: &Obstacle) -> bool {
    match obstacle.kind {
        Some(Kind::Glob | Kind::Program) => true,
        Some(Kind::Usage) => among(&program(&obstacle.call), GENERAL_TOOLS) && !obstacle.call.starts_with("python"),
        _ => false,
    }
}

/// Whether an error could meet another session, and is not about the code or about this moment.
pub fn can_return(obstacle: &Obstacle, kind: Kind) -> bool {
    let is_temporary = |word: &str| word.split('/').rev().skip(1).any(|folder| among(folder, "tmp temp"));
    let names_temporary_file = obstacle.error.split([' ', '\'', '"']).any(is_temporary);
    // Where a shell keeps its folder, a relative `cd` fails once it is already there.
    let is_relative_move = obstacle.call.strip_prefix("cd ").is_some_and(|folder| !folder.starts_with(['/', '~']));
    let is_passing = obstacle.remedy.is_none() && (names_temporary_file || is_relative_move);
    match kind {
        Kind::Path => obstacle.about.is_some() && !is_passing,
        Kind::Module => !is_passing,
        _ => kind.is_in_the_surroundings() || kind == Kind::Other,
    }
}

/// Whether a call ran tests and they passed, with nothing after them that could hide a failure.
pub fn is_passing_suite(call: &Call) -> bool {
    let shows_status = call.segments.iter().skip(1).all(|segment| segment.link == Link::And);
    call.passed && commands::runs_tests(call) && (shows_status || TEST_TOTALS.is_match(&call.output))
}

impl Sighting {
    /// A complaint about the wording of a command is about another part of it than the tests. A call that begins with
    /// the error and has no totals may have been refused before any test ran.
    pub fn is_printed_by(&self, call: &Call) -> bool {
        let error = self.error.trim_end_matches('…');
        let is_first = || call.output.lines().next().is_some_and(|line| line.contains(error));
        !self.kind.is_in_the_wording()
            && text::has(&call.output, error)
            && (!is_first() || TEST_TOTALS.is_match(&call.output))
    }

    pub fn is_in_shell(&self) -> bool {
        !self.call.starts_with('{')
    }

    pub fn is_unmatched_pattern(&self) -> bool {
        self.kind == Kind::Glob && self.error.contains("no matches")
    }

    /// A chain is kept whole when its culprit cannot be told, and its start then says nothing of the error.
    pub fn is_chain(&self) -> bool {
        self.is_in_shell() && shell::segments(&self.call).len() > 1
    }

    /// Looking in a wrong place, a tool's passing trouble, or an error from somewhere in a chain can happen twice by chance.
    pub fn may_be_chance(&self) -> bool {
        let is_weak = match self.kind {
            Kind::Path => !self.is_in_shell() || among(&program(&self.call), GENERAL_TOOLS),
            Kind::Other => !self.is_in_shell(),
            _ => false,
        };
        (is_weak || self.is_chain()) && self.remedy.is_none()
    }

    /// Whether a call does the very thing that failed.
    pub fn is_repeated_by(&self, call: &Call) -> bool {
        let about = self.about.as_deref();
        if !self.is_in_shell() {
            let names_it = |value: &serde_json::Value| about.is_some() && value.as_str() == about;
            return !call.is_shell() && (call.arguments.values().any(names_it) || call.input == self.call);
        }
        let first = self.call.split(' ').next().unwrap_or_default();
        if !text::has(&call.command, first) {
            return false;
        }
        call.with_filters.iter().any(|segment| match (self.kind, about) {
            (Kind::Program, Some(missing)) => segment.first() == missing,
            (Kind::Usage, Some(word)) if among(first, GENERAL_TOOLS) || !word.starts_with('-') => {
                segment.first() == first && segment.tokens.iter().take(3).any(|token| token == word)
            }
            _ => segment.words().join(" ") == self.call,
        })
    }
}
