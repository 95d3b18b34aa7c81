//! Anthropic Messages.

use pawl_protocol::Channel;
use serde_json::{Value, json};

use super::{Calls, Dialect, Ending, delta, kind};

#[derive(Default)]
pub struct Messages {
    /// How many blocks the client has seen begin.
    blocks: u64,
    /// The type of the last of them, until it stops.
    open: Option<String>,
    has_whole_call: bool,
    /// As the upstream last counted them.
    output_tokens: u64,
    /// What to add to the indexes of the current retry.
    shift: u64,
    /// It waits until the retry has thought, since the API wants a message to begin with its thinking.
    notice: String,
}

fn text_delta(index: u64, text: &str) -> Value {
    json!({ "type": "content_block_delta", "index": index, "delta": { "type": "text_delta", "text": text } })
}

impl Messages {
    fn text_block(&self, text: &str) -> Vec<Value> {
        let index = self.blocks;
        vec![
            json!({ "type": "content_block_start", "index": index, "content_block": { "type": "text", "text": "" } }),
            text_delta(index, text),
            json!({ "type": "content_block_stop", "index": index }),
        ]
    }
}

impl Dialect for Messages {
    fn deltas<'a>(&mut self, event: &'a Value) -> Vec<(Channel, &'a str)> {
        let piece = &event["delta"];
        Vec::from_iter(match kind(piece) {
            "thinking_delta" => delta(Channel::Reasoning, &piece["thinking"]),
            "text_delta" => delta(Channel::Text, &piece["text"]),
            "input_json_delta" => delta(Channel::Tool, &piece["partial_json"]),
            _ => None,
        })
    }

    fn sent(&mut self, event: &Value) {
        match kind(event) {
            "message_start" => self.output_tokens = event["message"]["usage"]["output_tokens"].as_u64().unwrap_or(0),
            "content_block_start" => {
                self.blocks += 1;
                self.open = Some(kind(&event["content_block"]).to_owned());
            }
            "content_block_stop" => self.has_whole_call |= self.open.take().is_some_and(|block| block == "tool_use"),
            _ => {}
        }
    }

    fn calls(&self) -> Calls {
        Calls { whole: self.has_whole_call, open: self.open.as_ref().is_some_and(|block| block.ends_with("tool_use")) }
    }

    fn append(&self, text: &str) -> Vec<Value> {
        Vec::from_iter((self.open.as_deref() == Some("text")).then(|| text_delta(self.blocks - 1, text)))
    }

    fn restart(&mut self, notice: &str) -> Vec<Value> {
        self.shift = self.blocks;
        self.notice.push_str(notice);
        Vec::new()
    }

    fn adapt(&mut self, mut event: Value) -> Vec<Value> {
        let has_thought = match kind(&event) {
            "message_start" => return Vec::new(),
            "content_block_start" => !kind(&event["content_block"]).ends_with("thinking"),
            other => other == "message_delta",
        };
        let mut events = Vec::new();
        if has_thought && !self.notice.is_empty() {
            let notice = std::mem::take(&mut self.notice);
            events = self.text_block(&notice);
            self.shift += 1;
        }
        if let Some(index) = event["index"].as_u64() {
            event["index"] = index.saturating_add(self.shift).into();
        }
        events.push(event);
        events
    }

    fn finish(&mut self, text: &str, ending: Ending) -> Vec<Value> {
        let reason = match ending {
            Ending::Failed => {
                return vec![json!({ "type": "error", "error": { "type": "invalid_request_error", "message": text } })];
            }
            Ending::Truncated => "max_tokens",
            Ending::Normal if self.has_whole_call => "tool_use",
            Ending::Normal => "end_turn",
        };
        let mut events = self.text_block(text);
        events.push(json!({
            "type": "message_delta",
            "delta": { "stop_reason": reason, "stop_sequence": null },
            "usage": { "output_tokens": self.output_tokens },
        }));
        events.push(json!({ "type": "message_stop" }));
        events
    }
}

#[cfg(test)]
mod tests {
    use super::super::play;
    use super::*;

    fn start(index: u64, block: &str) -> Value {
        json!({ "type": "content_block_start", "index": index, "content_block": { "type": block } })
    }

    fn stop(index: u64) -> Value {
        json!({ "type": "content_block_stop", "index": index })
    }

    #[test]
    fn a_retry_goes_on_after_the_open_block_with_the_notice_behind_its_thinking() {
        let mut messages = Messages::default();
        let opening = json!({ "type": "message_start" });
        play(&mut messages, false, [opening.clone(), start(0, "thinking")]);
        assert!(messages.restart("Cut.").is_empty());
        let events = play(&mut messages, true, [opening, start(0, "thinking"), stop(0), start(1, "tool_use"), stop(1)]);
        assert_eq!(events[..2], [start(1, "thinking"), stop(1)]);
        assert_eq!(events[3..], [text_delta(2, "Cut."), stop(2), start(3, "tool_use"), stop(3)]);
    }

    #[test]
    fn the_stop_reason_tells_whole_calls_from_cut_ones() {
        let mut messages = Messages::default();
        let reason =
            |messages: &mut Messages, ending| messages.finish("Cut.", ending)[3]["delta"]["stop_reason"].take();
        play(&mut messages, false, [start(0, "tool_use")]);
        assert_eq!(messages.calls(), Calls { whole: false, open: true });
        assert_eq!(reason(&mut messages, Ending::Truncated), "max_tokens");
        assert_eq!(reason(&mut messages, Ending::Normal), "end_turn");
        play(&mut messages, false, [stop(0), start(1, "text")]);
        assert_eq!(messages.calls(), Calls { whole: true, open: false });
        assert_eq!(reason(&mut messages, Ending::Normal), "tool_use");
    }
}
