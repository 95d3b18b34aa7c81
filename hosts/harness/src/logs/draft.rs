//! Turns under construction. The readers say what a line means; this keeps the result within bounds.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use pawl_protocol::limits::{self, TURN_BYTES};
use pawl_protocol::{Channel, Goal, Rating, Step, ToolKind, TurnDetails};
use serde_json::Value;

use super::json::{arguments_text, cut, step_input};
use super::{LoggedTurn, Start, Stream};
use crate::Harness;
use crate::tools::Tools;

/// The open turn and the one before it, which the user answers if they take their last message back.
const HELD_TURNS: usize = 2;

/// Sub-agents that may write to one log at once.
const HELD_SIDE_TURNS: usize = 10;

#[derive(Debug, Default)]
pub struct Draft {
    /// Without the harness's name.
    pub id: String,
    pub task: String,
    pub offset: u64,
    pub at: Option<u64>,
    pub end: Option<String>,
    pub requests: u32,
    pub guards: u32,
    pub steered: bool,
    pub delegated: bool,
    pub rating: Option<Rating>,
    pub reply: Option<String>,
    pub goal: Option<Goal>,
    /// The harness's id for the newest response, where a response takes several lines.
    pub response: String,
    /// The ids of the log's entries that belong to this turn.
    pub entries: HashSet<String>,
    /// Calls that only wrapped other steps.
    pub hidden: HashSet<String>,
    folder: String,
    /// Set when the turn begins, like the folder.
    tools: Tools,
    steps: Vec<Step>,
    step_bytes: usize,
    /// The index of each call's step.
    calls: HashMap<String, usize>,
    unanswered: HashSet<usize>,
    /// Each with the number of its response.
    streams: Vec<(u32, Channel, String)>,
}

impl Draft {
    pub fn new(id: impl Into<String>, task: &str, at: Option<u64>, offset: u64) -> Self {
        Self { id: id.into(), task: cut(task), at, offset, ..Self::default() }
    }

    fn is_turn(&self) -> bool {
        !self.task.is_empty() || self.requests > 0
    }

    pub fn end_as(&mut self, end: &str) {
        self.end = Some(end.to_owned());
    }

    /// A model response begins, so the turn has not ended after all.
    pub fn respond(&mut self) {
        self.requests += 1;
        self.end = None;
    }

    /// Adds a delta to a channel of the newest response.
    pub fn stream(&mut self, channel: Channel, delta: &str) {
        match self.channel(channel) {
            Some(text) => text.push_str(delta),
            None if delta.is_empty() => {}
            None => self.streams.push((self.requests, channel, delta.to_owned())),
        }
    }

    /// Adds a whole block, on a line of its own.
    pub fn say(&mut self, channel: Channel, block: &str) {
        if let Some(text) = self.channel(channel).filter(|_| !block.is_empty()) {
            text.push('\n');
        }
        self.stream(channel, block);
    }

    fn channel(&mut self, wanted: Channel) -> Option<&mut String> {
        let newest = self.requests;
        let mut streams = self.streams.iter_mut().rev().take_while(|(response, ..)| *response == newest);
        streams.find(|(_, channel, _)| *channel == wanted).map(|(.., text)| text)
    }

    /// A call that the model wrote, which is both a part of its response and a step.
    pub fn request_call(&mut self, id: &str, tool: &str, arguments: &Value) {
        self.say(Channel::Tool, &arguments_text(arguments));
        self.call(id, tool, arguments);
    }

    pub fn call(&mut self, id: &str, tool: &str, arguments: &Value) {
        let input = cut(&step_input(tool, self.kind_of(tool), arguments));
        let bytes = input.len();
        self.calls.insert(id.to_owned(), self.steps.len());
        self.unanswered.insert(self.steps.len());
        self.steps.push(Step { tool: tool.to_owned(), input, ..Step::default() });
        self.grow(bytes);
    }

    pub fn kind_of(&self, tool: &str) -> Option<ToolKind> {
        self.tools.kind_of(tool)
    }

    pub fn step(&self, call: &str) -> Option<&Step> {
        self.steps.get(*self.calls.get(call)?)
    }

    pub fn last_step_failed(&self) -> bool {
        self.steps.last().is_some_and(|step| step.ok == Some(false))
    }

    pub fn result(&mut self, call: &str, ok: Option<bool>, output: &str) {
        let Some(&index) = self.calls.get(call) else { return };
        self.unanswered.remove(&index);
        (self.steps[index].ok, self.steps[index].output) = (ok, cut(output));
        self.grow(self.steps[index].output.len());
    }

    fn grow(&mut self, bytes: usize) {
        self.step_bytes += bytes;
        if self.step_bytes > TURN_BYTES {
            self.steps = limits::cut_steps(&self.steps);
            self.step_bytes = 0;
        }
    }

    fn finish(self, harness: &'static dyn Harness, session: &str, start: Start) -> LoggedTurn {
        let id = format!("{}:{}", harness.name(), self.id);
        let hidden: HashSet<_> = self.hidden.iter().filter_map(|call| self.calls.get(call)).collect();
        let steps = self.steps.into_iter().enumerate().filter(|(index, _)| !hidden.contains(index));
        let answer = self.streams.iter().rfind(|(_, channel, _)| *channel == Channel::Text);
        let answer = answer.map(|(.., text)| cut(text)).unwrap_or_default();
        let streams = self.streams.into_iter().map(|(response, channel, text)| Stream {
            id: format!("{id}/{response}/{}", channel.name()),
            channel,
            text,
        });
        LoggedTurn {
            streams: streams.collect(),
            id,
            folder: self.folder,
            start,
            task: self.task,
            steps: steps.map(|(_, step)| step).collect(),
            answer,
            // Otherwise a test that never came back would count as one that passed.
            end: self.end.or_else(|| (!self.unanswered.is_empty()).then(|| "aborted".to_owned())),
            details: TurnDetails {
                at: self.at,
                harness: Some(harness.name().to_owned()),
                session: (!session.is_empty()).then(|| session.to_owned()),
                requests: Some(self.requests),
                guards: self.guards,
                steered: self.steered,
                rating: self.rating,
                reply: self.reply,
                goal: self.goal,
                delegated: self.delegated,
                jobs: false,
                tool_kinds: self.tools.kinds(),
                ..TurnDetails::default()
            },
            offset: self.offset,
        }
    }
}

/// The turns of one log that later lines may still change.
pub struct Drafts {
    harness: &'static dyn Harness,
    pub session: String,
    /// The working folder of the turns that begin from now on.
    folder: String,
    first_folder: Option<String>,
    pub remote: Option<String>,
    main: Vec<Draft>,
    /// Sub-agents' turns that are interleaved with the main ones.
    side: Vec<Draft>,
    pub finished: Vec<LoggedTurn>,
}

impl Drafts {
    pub fn new(harness: &'static dyn Harness, path: &Path) -> Self {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let folder = path.parent().unwrap_or(&path).to_string_lossy().into_owned();
        let (main, side, finished) = Default::default();
        Self { harness, session: String::new(), folder, first_folder: None, remote: None, main, side, finished }
    }

    pub fn move_to(&mut self, folder: Option<&str>) {
        if let Some(folder) = folder.filter(|folder| !folder.is_empty()) {
            folder.clone_into(&mut self.folder);
            self.first_folder.get_or_insert_with(|| folder.to_owned());
        }
    }

    pub fn open(&mut self) -> Option<&mut Draft> {
        self.main.last_mut()
    }

    /// Begins a turn. Its task is the reply to the turn that holds the entry `parent` or, in a log that cannot
    /// branch, to the last.
    pub fn begin(&mut self, mut draft: Draft, parent: Option<&str>) {
        let is_answered = |earlier: &&mut Draft| parent.is_none_or(|parent| earlier.entries.contains(parent));
        if let Some(earlier) = self.main.iter_mut().rfind(is_answered)
            && !draft.delegated
            && !draft.task.is_empty()
        {
            earlier.reply = Some(draft.task.clone());
        }
        if let Some(open) = self.open().filter(|open| open.end.is_none()) {
            open.end_as("aborted");
        }
        if self.main.len() == HELD_TURNS {
            let oldest = self.main.remove(0);
            self.finish(oldest);
        }
        draft.folder.clone_from(&self.folder);
        draft.tools = self.harness.facts().tools;
        self.main.push(draft);
    }

    pub fn begin_side(&mut self, mut draft: Draft) {
        if self.side.len() == HELD_SIDE_TURNS {
            let oldest = self.side.remove(self.side.iter().position(|draft| draft.end.is_some()).unwrap_or(0));
            self.finish(oldest);
        }
        draft.folder.clone_from(&self.folder);
        draft.tools = self.harness.facts().tools;
        self.side.push(draft);
    }

    /// The turn that holds an entry, or else the newest.
    pub fn holder(&mut self, entry: &str, is_side: bool) -> Option<&mut Draft> {
        let drafts = if is_side { &mut self.side } else { &mut self.main };
        let index = drafts.iter().rposition(|draft| draft.entries.contains(entry));
        let index = index.or(drafts.len().checked_sub(1))?;
        drafts.get_mut(index)
    }

    /// Drops the open turn if it has no task and no calls, and says whether it did.
    pub fn discard_idle(&mut self) -> bool {
        self.main.pop_if(|draft| draft.task.is_empty() && draft.steps.is_empty()).is_some()
    }

    pub fn holds(&self, entry: &str) -> bool {
        self.main.iter().chain(&self.side).any(|draft| draft.entries.contains(entry))
    }

    pub fn has_turn(&self) -> bool {
        !self.finished.is_empty() || self.main.iter().chain(&self.side).any(Draft::is_turn)
    }

    fn finish(&mut self, draft: Draft) {
        if draft.is_turn() {
            let folder = self.first_folder.as_ref().unwrap_or(&draft.folder).clone();
            let start = Start { folder, remote: self.remote.clone() };
            self.finished.push(draft.finish(self.harness, &self.session, start));
        }
    }

    /// In a log of many sessions, what follows has nothing to do with the turns so far.
    pub fn end_session(&mut self) {
        for draft in std::mem::take(&mut self.side).into_iter().chain(std::mem::take(&mut self.main)) {
            self.finish(draft);
        }
        (self.first_folder, self.remote) = (None, None);
    }

    pub fn finish_all(mut self) -> Vec<LoggedTurn> {
        self.end_session();
        self.finished
    }
}
