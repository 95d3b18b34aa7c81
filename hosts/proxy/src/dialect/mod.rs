//! The streaming APIs, each as a state machine over parsed events.

mod chat;
mod gemini;
mod messages;
mod responses;

use pawl_protocol::Channel;
use serde_json::Value;

use crate::leftovers::Leftover;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Api {
    Messages,
    Chat,
    Responses,
    Gemini,
}

impl Api {
    pub fn of_path(path: &str) -> Option<Self> {
        let routes = [
            ("/messages", Self::Messages),
            ("/chat/completions", Self::Chat),
            ("/responses", Self::Responses),
            (":streamGenerateContent", Self::Gemini),
        ];
        routes.into_iter().find(|(route, _)| path.trim_end_matches('/').ends_with(route)).map(|(_, api)| api)
    }

    pub fn dialect(self) -> Box<dyn Dialect> {
        match self {
            Self::Messages => Box::<messages::Messages>::default(),
            Self::Chat => Box::<chat::Chat>::default(),
            Self::Gemini => Box::<gemini::Gemini>::default(),
            Self::Responses => Box::<responses::Responses>::default(),
        }
    }
}

/// The tool calls that the client has been sent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Calls {
    /// One is complete, so the client may already be running it.
    pub whole: bool,
    /// One has begun and not ended.
    pub open: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Normal,
    /// As at the limit of tokens, which is how every API says that a tool call is incomplete.
    Truncated,
    /// An error that is not worth retrying.
    Failed,
    /// An error on which clients back off and send their request again.
    Overloaded,
}

/// One response as the client sees it, which after a cut is made of several from the upstream.
///
/// An upstream event goes to `deltas`; then, unless it is cut, to `adapt` if it belongs to a retry. Whatever the client
/// is sent, the dialect's own events included, goes to `sent` before anything else is asked.
pub trait Dialect: Send {
    /// The new text in an upstream event.
    fn deltas<'a>(&mut self, event: &'a Value) -> Vec<(Channel, &'a str)>;

    fn sent(&mut self, event: &Value);

    fn calls(&self) -> Calls;

    /// Adds to the answer text that is being written.
    fn append(&self, text: &str) -> Vec<Value>;

    /// Gives up the upstream response, and returns what the client needs before `restart` or `finish`.
    fn cut(&mut self) -> Vec<Value> {
        Vec::new()
    }

    /// What later requests must be rid of, since this was last asked.
    fn take_leftovers(&mut self) -> Vec<Leftover> {
        Vec::new()
    }

    /// The id by which the server can be asked to cancel the response.
    fn id(&self) -> Option<&str> {
        None
    }

    /// Whether any error at this point makes Claude Code ask again without streaming, and so unguarded.
    fn error_ends_streaming(&self) -> bool {
        false
    }

    /// Gets ready for a retry's events. The notice may be empty.
    fn restart(&mut self, notice: &str) -> Vec<Value>;

    /// Makes a retry's event continue what the client has.
    fn adapt(&mut self, event: Value) -> Vec<Value>;

    /// Ends the response with a text, which may be empty, leaving what was cut open: clients keep a closed block in their history.
    fn finish(&mut self, text: &str, ending: Ending) -> Vec<Value>;

    /// What follows the events of `finish`, outside any frame.
    fn trailer(&self, _text: &str, _ending: Ending) -> Option<Value> {
        None
    }
}

/// Whether a model's server refuses a tool turn that comes back without its reasoning. These do not tie reasoning to
/// the history before it. Newer Claude models do, and the history of a retry is one that the client never has.
fn needs_reasoning_back(model: &str) -> bool {
    let families = ["deepseek", "kimi", "mimo", "claude-3", "opus-4", "sonnet-4", "haiku-4"];
    families.iter().any(|family| model.to_lowercase().contains(family))
}

fn kind(value: &Value) -> &str {
    value["type"].as_str().unwrap_or_default()
}

fn delta(channel: Channel, text: &Value) -> Option<(Channel, &str)> {
    text.as_str().filter(|text| !text.is_empty()).map(|text| (channel, text))
}

/// Gives a dialect upstream events as a relay would, and returns what the client gets.
#[cfg(test)]
fn play(dialect: &mut dyn Dialect, is_retry: bool, events: impl IntoIterator<Item = Value>) -> Vec<Value> {
    let mut all = Vec::new();
    for event in events {
        dialect.deltas(&event);
        let events = if is_retry { dialect.adapt(event) } else { vec![event] };
        events.iter().for_each(|event| dialect.sent(event));
        all.extend(events);
    }
    all
}
