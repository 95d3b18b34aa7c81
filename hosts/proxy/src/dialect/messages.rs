//! Anthropic Messages.

use pawl_protocol::Channel;
use serde_json::{Value, json};

use super::{Calls, Dialect, Ending, delta, kind, needs_reasoning_back};
use crate::leftovers::Leftover;

/// How the names begin of the tools that the server runs itself, and that change nothing.
const SEARCHES: &[&str] = &["web_search", "web_fetch", "tool_search"];

/// A block that has begun and not stopped.
struct OpenBlock {
    kind: String,
    is_search: bool,
    /// Its thinking or text so far.
    text: String,
}

#[derive(Default)]
pub struct Messages {
    /// How many blocks the client has seen begin.
    blocks: u64,
    open: Option<OpenBlock>,
    /// Whether there has been a whole call for the client to run, and one that the server has run.
    has_client_call: bool,
    has_server_call: bool,
    /// As the upstream last counted them.
    output_tokens: u64,
    /// What to add to the indexes of the current retry.
    shift: i64,
    /// It waits until the retry has thought, since the API wants a message to begin with its thinking.
    notice: String,
    /// Whether the client gets a retry's thinking, and the index of the block that it does not get.
    passes_thinking: bool,
    withheld: Option<u64>,
    leftovers: Vec<Leftover>,
}

fn text_delta(index: u64, text: &str) -> Value {
    json!({ "type": "content_block_delta", "index": index, "delta": { "type": "text_delta", "text": text } })
}

fn error(kind: &str, message: &str) -> Vec<Value> {
    vec![json!({ "type": "error", "error": { "type": kind, "message": message } })]
}

impl Messages {
    /// The API refuses an empty one that is sent back.
    fn text_block(&self, text: &str) -> Vec<Value> {
        if text.is_empty() {
            return Vec::new();
        }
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
        let (block, piece) = (&event["content_block"], &event["delta"]);
        match kind(event) {
            "message_start" => self.output_tokens = event["message"]["usage"]["output_tokens"].as_u64().unwrap_or(0),
            "content_block_start" => {
                self.blocks += 1;
                let name = block["name"].as_str().filter(|_| kind(block) == "server_tool_use").unwrap_or_default();
                let is_search = SEARCHES.iter().any(|search| name.starts_with(search));
                self.open = Some(OpenBlock { kind: kind(block).to_owned(), is_search, text: String::new() });
            }
            "content_block_delta" => {
                if let Some(open) = &mut self.open {
                    open.text.extend(piece["thinking"].as_str().or(piece["text"].as_str()));
                }
            }
            "content_block_stop" => match self.open.take() {
                Some(open) if open.kind == "tool_use" => self.has_client_call = true,
                Some(open) => self.has_server_call |= open.kind.ends_with("tool_use") && !open.is_search,
                None => {}
            },
            _ => {}
        }
    }

    fn calls(&self) -> Calls {
        let open = self.open.as_ref().is_some_and(|open| open.kind.ends_with("tool_use"));
        Calls { whole: self.has_client_call || self.has_server_call, open }
    }

    fn append(&self, text: &str) -> Vec<Value> {
        Vec::from_iter(self.open.as_ref().filter(|open| open.kind == "text").map(|_| text_delta(self.blocks - 1, text)))
    }

    fn cut(&mut self) -> Vec<Value> {
        match &self.open {
            Some(open) if open.kind == "thinking" => self.leftovers.push(Leftover::Thinking(open.text.clone())),
            // A client that keeps it would send an empty block back.
            Some(open) if open.text.trim().is_empty() => return self.append("…"),
            _ => {}
        }
        Vec::new()
    }

    fn take_leftovers(&mut self) -> Vec<Leftover> {
        std::mem::take(&mut self.leftovers)
    }

    fn error_ends_streaming(&self) -> bool {
        self.open.as_ref().is_some_and(|open| open.kind != "thinking")
    }

    fn restart(&mut self, notice: &str) -> Vec<Value> {
        (self.shift, self.withheld) = (self.blocks as i64, None);
        self.notice.push_str(notice);
        Vec::new()
    }

    fn adapt(&mut self, mut event: Value) -> Vec<Value> {
        let (index, is_start) = (event["index"].as_u64(), kind(&event) == "content_block_start");
        let is_thinking = kind(&event["content_block"]).ends_with("thinking");
        if kind(&event) == "message_start" {
            self.passes_thinking = event["message"]["model"].as_str().is_some_and(needs_reasoning_back);
            return Vec::new();
        }
        if is_start && is_thinking && !self.passes_thinking {
            (self.withheld, self.shift) = (index, self.shift - 1);
        }
        if index.is_some() && index == self.withheld {
            // The client must not take the silence for a broken connection.
            return vec![json!({ "type": "ping" })];
        }
        let mut events = Vec::new();
        if ((is_start && !is_thinking) || kind(&event) == "message_delta") && !self.notice.is_empty() {
            let notice = std::mem::take(&mut self.notice);
            events = self.text_block(&notice);
            self.shift += 1;
        }
        if let Some(index) = index {
            event["index"] = index.saturating_add_signed(self.shift).into();
        }
        events.push(event);
        events
    }

    fn finish(&mut self, text: &str, ending: Ending) -> Vec<Value> {
        let reason = match ending {
            Ending::Failed => return error("invalid_request_error", text),
            // After any other error Claude Code asks again without streaming, and so unguarded.
            Ending::Overloaded => return error("overloaded_error", text),
            Ending::Truncated => "max_tokens",
            Ending::Normal if self.has_client_call => "tool_use",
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
        let opening = json!({ "type": "message_start", "message": { "model": "deepseek-v4" } });
        play(&mut messages, false, [opening.clone(), start(0, "thinking")]);
        assert!(messages.restart("Cut.").is_empty());
        let events = play(&mut messages, true, [opening, start(0, "thinking"), stop(0), start(1, "tool_use"), stop(1)]);
        assert_eq!(events[..2], [start(1, "thinking"), stop(1)]);
        assert_eq!(events[3..], [text_delta(2, "Cut."), stop(2), start(3, "tool_use"), stop(3)]);
    }

    #[test]
    fn thinking_that_is_signed_over_the_correction_is_withheld() {
        let mut messages = Messages::default();
        let opening = json!({ "type": "message_start", "message": { "model": "claude-opus-5-6" } });
        play(&mut messages, false, [opening.clone(), start(0, "thinking")]);
        messages.restart("");
        let events = play(&mut messages, true, [opening, start(0, "thinking"), stop(0), start(1, "tool_use"), stop(1)]);
        assert_eq!(events, [json!({ "type": "ping" }), json!({ "type": "ping" }), start(1, "tool_use"), stop(1)]);
    }

    #[test]
    fn a_call_that_the_server_has_run_is_whole_unless_it_only_searched() {
        for (kind, name, whole) in [
            ("mcp_tool_use", "web_search", true),
            ("server_tool_use", "code_execution", true),
            ("server_tool_use", "web_search", false),
        ] {
            let mut messages = Messages::default();
            let call = json!({ "type": "content_block_start", "content_block": { "type": kind, "name": name } });
            play(&mut messages, false, [call, stop(0)]);
            assert_eq!(messages.calls().whole, whole, "{kind} {name}");
            assert_eq!(messages.finish("", Ending::Normal)[0]["delta"]["stop_reason"], "end_turn");
        }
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
