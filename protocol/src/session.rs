//! The JSON of the `session` interface.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Goal, Project, Rating, Step, ToolKind, ToolKinds, TurnDetails, Values, Verdict};

/// Whose event or request this is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Caller {
    /// The harness's name, such as `claude-code`, or a name of your own.
    pub harness: String,
    /// The harness's id for the session.
    pub session: String,
    /// The id of a sub-agent, whose prompts are not the user's.
    pub agent: Option<String>,
    /// Where the session runs. It stays in its first project, unless between turns it gives a bare `name`. A caller that does not know, such as a proxy, leaves this out.
    pub project: Option<Project>,
    /// The model's name. It is remembered too.
    pub model: Option<String>,
    /// The provider's name.
    pub provider: Option<String>,
}

/// Something that happened in a session.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Event {
    /// Whose it is.
    #[serde(flatten)]
    pub caller: Caller,
    /// The user's locale, such as `zh_CN.UTF-8`.
    pub locale: Option<String>,
    /// Whether this host will see to model jobs. Without it, no reflection is queued.
    #[serde(default)]
    pub jobs: bool,
    /// Settings that hold for this call only, such as the `SE_*` variables by those names.
    #[serde(default)]
    pub settings: Values,
    /// Any JSON, kept for the host and returned by `session.status`: where it has read a transcript to.
    pub cursor: Option<Value>,
    /// Set by `session.rehearse` on an event that is handled late. Hosts leave it as it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kept: Option<Values>,
    /// The number of equal calls in a row at which the harness steps in by itself. The guard then acts before that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeat_limit: Option<u32>,
    /// What happened.
    #[serde(flatten)]
    pub kind: EventKind,
}

/// The kinds of event.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum EventKind {
    /// A session began or was resumed. Gives the brief, which then stays the same for the whole session.
    Start {
        /// The host's version, for `pawl doctor`.
        version: Option<String>,
        /// Whether the conversation already holds the brief, as after a resume where it was a message.
        #[serde(default)]
        has_profile: bool,
        /// The text of the project's instruction files that the harness gives the model, such as `AGENTS.md`. The brief leaves out the commands that they name. It is not stored.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        instructions: Option<String>,
    },
    /// The user, or a parent agent, spoke. A turn that is still open ends as `aborted`, unless it has the same id: then this steers it.
    Prompt {
        /// The turn's id.
        turn: String,
        /// The user's own words, without what the harness added.
        text: String,
    },
    /// A model response ended without being cut.
    Step {
        /// Its reasoning or, if that is hidden, its text.
        #[serde(default)]
        reasoning: String,
    },
    /// A tool is about to run. A call that pawl denies needs no `tool-result`; if one comes, it is ignored.
    ToolCall {
        /// The harness's id for the call.
        id: Option<String>,
        /// What the tool does.
        kind: Option<ToolKind>,
        /// The call.
        #[serde(flatten)]
        step: Step,
    },
    /// A tool has run.
    ToolResult {
        /// The harness's id for the call.
        id: Option<String>,
        /// What the tool does.
        kind: Option<ToolKind>,
        /// The call.
        #[serde(flatten)]
        step: Step,
    },
    /// A watch gave a verdict. Cut the stream on a `retry` or `stop` effect; with neither, let it go on.
    Cut {
        /// As `feed-chunk` returned it.
        verdict: Verdict,
        /// How many times this request has already been retried after a cut.
        #[serde(default)]
        attempt: u32,
        /// Set if the host cannot retry this request.
        #[serde(default)]
        last: bool,
        /// Numbers and short texts for the journal, such as `effort`, `purpose`, `ttftMs` and `elapsedMs`.
        #[serde(default)]
        details: Values,
    },
    /// The conversation was compacted. Gives the brief again, and lets experience be recalled again.
    Compaction {},
    /// Some of the `files` of an `inject` effect no longer exist. Use the effects of this event in place of that one: there is the same text without those files, or nothing.
    FilesGone {
        /// The effect's slot.
        slot: Slot,
        /// The files that are gone, as the effect spelled them.
        files: Vec<String>,
    },
    /// The turn ended, in whatever way.
    TurnEnd(TurnEnd),
    /// A whole turn from a transcript, of which no event was seen. It is learned in the session's project, and the open turn stays open.
    MissedTurn {
        /// The turn's id.
        turn: String,
        /// What the user asked for.
        task: String,
        /// Its calls.
        #[serde(default)]
        steps: Vec<Step>,
        /// The agent's last words.
        #[serde(default)]
        answer: String,
        /// How it ended, if that is known.
        end: Option<String>,
        /// Anything else that is known of it.
        #[serde(default)]
        details: Box<TurnDetails>,
    },
    /// The user judged a turn, during it or later.
    Feedback {
        /// The default is the open turn, else the last.
        turn: Option<String>,
        /// An explicit rating.
        rating: Option<Rating>,
        /// A remark, which counts if it is a correction.
        text: Option<String>,
        /// A goal that ended between turns.
        goal: Option<Goal>,
    },
    /// The user switched pawl off, or on again, for this session and its sub-agents.
    Switch {
        /// Whether pawl is now on.
        on: bool,
    },
    /// The session closed. A turn that is still open ends as `aborted`.
    End {},
}

/// How a turn ended.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", schemars(inline))]
pub struct TurnEnd {
    /// The turn's id, where it differs from the prompt's or no prompt was seen.
    pub turn: Option<String>,
    /// `completed`, `error`, `aborted`, `blocked` or `max-tokens`.
    pub end: Option<String>,
    /// The agent's last words.
    #[serde(default)]
    pub answer: String,
    /// The goal that the turn worked towards.
    pub goal: Option<Goal>,
    /// The task, from a transcript. It is used if no prompt was seen.
    pub task: Option<String>,
    /// All of the turn's calls, from a transcript. They are used unless the events gave more.
    #[serde(default)]
    pub steps: Vec<Step>,
    /// The number of model requests, from a transcript.
    pub requests: Option<u32>,
    /// Firings of the harness's own loop guard.
    #[serde(default)]
    pub guards: u32,
    /// The kinds of the tools in `steps`.
    #[serde(default)]
    pub tool_kinds: ToolKinds,
    /// The path of the session's log.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
}

impl Event {
    /// An event with nothing but its caller and its kind.
    pub fn new(caller: Caller, kind: EventKind) -> Self {
        Self {
            caller,
            locale: None,
            jobs: false,
            settings: Values::new(),
            cursor: None,
            kept: None,
            repeat_limit: None,
            kind,
        }
    }
}

/// Where injected text belongs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Slot {
    /// The brief: in a section of the system prompt, or at the start of the conversation.
    Profile,
    /// Before the task.
    Recall,
    /// After a tool's result.
    Hint,
    /// After a result or a step.
    Reminder,
}

/// Something for the host to do.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Effect {
    /// Give the model this text, marked as not the user's.
    Inject {
        /// Where it belongs.
        slot: Slot,
        /// The text.
        text: String,
        /// The files that the text points to, relative to the project's root. A host that can see the project reports those that are gone with `files-gone`.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        files: Vec<String>,
        /// With `files`: that root, if the session has one. The agent may have left it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        root: Option<String>,
        /// One line that tells the user what this is, for a host that can show one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        notice: Option<String>,
    },
    /// Do not run the call.
    Deny {
        /// The error that the model gets.
        text: String,
        /// Set if the model insists. End the turn too, by the harness's own means. The first time, a `notify` effect says why.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        ends_turn: bool,
    },
    /// Cut the stream, keep it out of history, and send the request again.
    Retry {
        /// The correction, to be added as a user message.
        text: String,
    },
    /// Cut the stream and end the request.
    Stop {
        /// What to show in place of an answer.
        text: String,
    },
    /// Tell the user, and not the model.
    Notify {
        /// One line, in the user's language.
        text: String,
        /// The journal entry or preference that it is about.
        id: Option<String>,
    },
    /// Jobs are waiting. Call `next-job` without delaying the agent.
    Work {
        /// Set if another release indexed this project. Send `store.rebuild` too.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        rebuild: bool,
    },
}

/// A model request that is about to be sent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ModelRequest {
    /// Whose it is.
    #[serde(flatten)]
    pub caller: Caller,
    /// How many times it has already been retried after a cut.
    #[serde(default)]
    pub attempt: u32,
    /// Its reasoning effort: `off`, `none`, `minimal`, `low`, `medium`, `high`, `xhigh` or `max`.
    pub effort: Option<String>,
    /// The efforts that the model accepts. Empty means any.
    #[serde(default)]
    pub efforts: Vec<String>,
    /// The role of each message. A message that holds tool results has the role `tool`.
    #[serde(default)]
    pub roles: Vec<String>,
}

/// How to send and watch a model request.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    /// The settings for `watch.open`, or `null` if the stream is not to be watched.
    pub watch: Option<Values>,
    /// A lower effort to use.
    pub effort: Option<String>,
    /// Drop the reasoning of the messages before this index.
    pub strip_before: Option<usize>,
    /// Another model to use.
    pub model: Option<String>,
    /// Why that model was chosen.
    pub reason: Option<String>,
    /// Set if a denial has ended the turn. A host that could not end it then gives this as the answer, and sends no request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ended: Option<String>,
    /// Set if the user keeps streams from being cut in some project or for some model. Note it outside the store, and watch nothing while the store cannot be read.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_held_back: bool,
}
