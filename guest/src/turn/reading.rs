//! A turn as pawl reads it.

use pawl_protocol::Project as Place;

use super::outcome::Outcome;
use super::private::Private;
use super::{Turn, reply};
use crate::base::error::{Error, Result};
use crate::base::redact::{excerpt, redact};
use crate::base::{hash, paths, text};
use crate::project::{Project, injection};
use crate::trace::call::{Call, Step};
use crate::trace::commands;
use crate::trace::shell::Purpose;

/// Of a longer turn, the first and last calls are read. All of them are counted.
pub const FIRST_CALLS: usize = 150;
pub const LAST_CALLS: usize = 350;
/// How much of a task a turn that goes on with it takes over.
pub const EARLIER_TASK_KEPT: usize = 1000;
const TASK_KEPT: usize = 4000;

/// A turn made safe to keep: redacted, clipped, and without pawl's own words.
pub struct Reading {
    pub id: String,
    pub task: String,
    /// The task that it goes on with, if its own says too little to be found by.
    pub earlier_task: Option<String>,
    /// The id of the turn that had that task.
    pub follows: Option<String>,
    pub answer: String,
    pub calls: Vec<Call>,
    pub outcome: Outcome,
}

pub fn read_step(project: &Project, step: &Step) -> Call {
    let mut call = Call::read(Step { output: injection::strip(project, &step.output), ..step.clone() }.kept());
    if call.asks_pawl() {
        call.output.clear();
    }
    call
}

/// A call as it may be kept.
pub fn without_private(call: &Call, private: &Private) -> Option<Call> {
    let (input, output) = (private.hide(&call.input), private.hide(&call.output));
    (input != call.input || output != call.output).then(|| Call::read(Step { input, output, ..call.step() }))
}

/// A text with the paths inside a project made relative to it, as they are in every clone.
pub fn without_root(place: &Place, text: &str) -> String {
    // A folder right under `/` has a name that other paths hold too.
    let is_distinct = |folder: &&str| folder.matches(['/', '\\']).count() > usize::from(!paths::has_drive(folder));
    let prefixes = place.folder.as_deref().filter(is_distinct).map(paths::prefixes).unwrap_or_default();
    let present = prefixes.iter().filter(|prefix| text::has(text, prefix));
    present.fold(text.to_owned(), |text, prefix| text.replace(prefix, ""))
}

pub fn relative_to(place: &Place, step: &Step) -> Step {
    let (input, output) = (without_root(place, &step.input), without_root(place, &step.output));
    Step { tool: step.tool.clone(), input, ok: step.ok, kind: step.kind, output }
}

pub fn read_id(id: &str) -> Result<String> {
    if id.trim().is_empty() || id.len() > 1000 {
        return Err(Error::invalid("a turn's id must have from 1 to 1,000 bytes"));
    }
    // Two ids that differ only inside a secret must stay two.
    Ok(Some(redact(id))
        .filter(|redacted| redacted != id)
        .map_or_else(|| id.to_owned(), |redacted| format!("{redacted}#{}", hash::id(&[id]))))
}

/// A text without pawl's own words, secrets, and what is private.
pub fn screened(project: &Project, private: &Private, text: &str) -> String {
    private.hide(&redact(&injection::strip(project, text)))
}

pub fn read_task(project: &Project, private: &mut Private, task: &str) -> String {
    private.note_prompt(task);
    text::clip(text::clean_file(&screened(project, private, task)).trim(), TASK_KEPT)
}

impl Reading {
    pub fn of(project: &Project, private: &mut Private, turn: &Turn) -> Result<Self> {
        let id = read_id(&turn.id)?;
        let details = &turn.details;
        let mut outcome = Outcome {
            end: turn
                .end
                .as_deref()
                .map(|end| excerpt(end, 40).to_lowercase().replace('_', "-"))
                .filter(|end| !end.is_empty()),
            goal: details.goal.as_ref().map(|goal| excerpt(&goal.phase, 40).to_lowercase()),
            guards: details.guards,
            steered: details.steered,
            rating: details.rating,
            ..Outcome::default()
        };
        let task = read_task(project, private, &turn.task);
        let (mut calls, mut tests_pass) = (Vec::new(), false);
        for (at, step) in turn.steps.iter().enumerate().filter(|(_, step)| !step.tool.trim().is_empty()) {
            private.note_output(&step.output);
            let call = read_step(project, &relative_to(&turn.project, step));
            observe(&mut outcome, &mut tests_pass, &call);
            if at < FIRST_CALLS || turn.steps.len() - at <= LAST_CALLS {
                calls.push(without_private(&call, private).unwrap_or(call));
            }
        }
        outcome.steps = details.requests.unwrap_or(outcome.calls).max(1);
        if let Some(reply) = &details.reply {
            outcome.hear(&reply::words(&task), reply, reply::asks(text::tail(&turn.answer, TASK_KEPT)));
        }
        Ok(Self {
            id,
            task,
            earlier_task: None,
            follows: None,
            answer: text::ends(&screened(project, private, &turn.answer), TASK_KEPT),
            calls,
            outcome,
        })
    }
}

/// `tests_pass` is whether tests have run since the last edit, and passed when they last did.
fn observe(outcome: &mut Outcome, tests_pass: &mut bool, call: &Call) {
    outcome.calls += 1;
    outcome.failed += u32::from(call.failed);
    if call.is_edit() && !call.failed {
        (outcome.edited, outcome.verified, *tests_pass) = (true, false, false);
    }
    if call.is_unsure {
        return;
    }
    if call.is_check() {
        outcome.last_check = Some(call.passed);
    }
    // A later failing script does not clear `verified`. A failing linter or build does, but only tests set it.
    if commands::runs_tests(call) {
        *tests_pass = commands::check_passed(call);
        (outcome.verified, outcome.last_check) = (*tests_pass, Some(*tests_pass));
    } else if call.does(Purpose::Suite) {
        outcome.verified = call.passed && *tests_pass;
    }
}
