//! Turns the bytes of upstream responses into the bytes of the client's one response. It does no I/O.

use std::collections::VecDeque;

use bytes::Bytes;
use pawl_protocol::Channel;
use serde_json::Value;

use crate::dialect::{Api, Dialect, Ending};
use crate::frames::{Frame, Frames};
use crate::leftovers::Leftover;
use crate::think::{self, ThinkTags};

/// The state of reading one upstream response.
#[derive(Default)]
struct Attempt {
    frames: Frames,
    tags: ThinkTags,
    /// A frame is sent only once its text has been judged, so the one that trips the guard can be withheld.
    held: Option<Frame>,
    unjudged: VecDeque<(Channel, String)>,
    /// Whether the client has seen a `<think>` tag open and not close.
    is_thinking: bool,
}

pub struct Relay {
    dialect: Box<dyn Dialect>,
    /// Whether the client is known to discard a block that never ends.
    drops_open_blocks: bool,
    attempt: Attempt,
    is_retry: bool,
    /// Whether there has been any of the answer itself.
    pub has_answer: bool,
    output: Vec<u8>,
}

impl Relay {
    pub fn new(api: Api, drops_open_blocks: bool) -> Self {
        let drops_open_blocks = drops_open_blocks && api != Api::Chat;
        Self {
            dialect: api.dialect(),
            drops_open_blocks,
            attempt: Attempt::default(),
            is_retry: false,
            has_answer: false,
            output: Vec::new(),
        }
    }

    pub fn push(&mut self, chunk: &[u8]) {
        self.attempt.frames.push(chunk);
    }

    /// Passes frames on until none is left or `judge` finds something. Call it again to go on regardless.
    pub fn advance<T>(&mut self, mut judge: impl FnMut(Channel, &str) -> Option<T>) -> Option<T> {
        loop {
            while let Some((channel, text)) = self.attempt.unjudged.pop_front() {
                self.has_answer |= channel == Channel::Text && !text.trim().is_empty();
                if let Some(found) = judge(channel, &text) {
                    return Some(found);
                }
            }
            if let Some(frame) = self.attempt.held.take() {
                self.forward(frame);
            }
            let frame = self.attempt.frames.pop()?;
            for (channel, text) in frame.event.as_ref().map(|event| self.dialect.deltas(event)).unwrap_or_default() {
                match channel {
                    Channel::Text => self.attempt.unjudged.extend(self.attempt.tags.split(text)),
                    _ => self.attempt.unjudged.push_back((channel, text.to_owned())),
                }
            }
            self.attempt.held = Some(frame);
        }
    }

    /// The upstream response has ended, perhaps inside a frame.
    pub fn drain(&mut self) {
        let rest = self.attempt.frames.rest();
        self.forward(rest);
    }

    /// What is ready for the client.
    pub fn take_output(&mut self) -> Bytes {
        std::mem::take(&mut self.output).into()
    }

    /// What must be remembered before the client gets that.
    pub fn take_leftovers(&mut self) -> Vec<Leftover> {
        self.dialect.take_leftovers()
    }

    pub fn response_id(&self) -> Option<&str> {
        self.dialect.id()
    }

    /// Not after a whole call, which the retry would make again, nor after part of one that the client might run.
    pub fn can_splice(&self) -> bool {
        !self.dialect.calls().whole && !self.has_cut_call()
    }

    /// Drops the rest of this upstream response, and makes the next one continue the client's.
    pub fn splice(&mut self, notice: Option<&str>) {
        self.cut();
        self.is_retry = true;
        let events = self.dialect.restart(&notice.map(|notice| format!("{notice}\n\n")).unwrap_or_default());
        self.send(events);
    }

    /// Ends the client's response with a text in place of the answer.
    pub fn stop(&mut self, text: &str) {
        self.finish(text, if self.has_cut_call() { Ending::Truncated } else { Ending::Normal });
    }

    /// Ends it as at the limit of tokens, where a text would spoil what the client parses.
    pub fn truncate(&mut self) {
        self.finish("", Ending::Truncated);
    }

    /// Ends it with an error, where a text would be taken for the result.
    pub fn fail(&mut self, message: &str) {
        self.finish(message, Ending::Failed);
    }

    /// Ends it with an error on which the client waits, and asks again by itself.
    pub fn pass_on(&mut self, message: &str) {
        // After a stream that merely ends, the next request streams, and meets the server's own error.
        if !(self.drops_open_blocks && self.dialect.error_ends_streaming()) {
            self.finish(message, Ending::Overloaded);
        }
    }

    fn finish(&mut self, text: &str, ending: Ending) {
        self.cut();
        let events = self.dialect.finish(text, ending);
        self.send(events);
        if let Some(trailer) = self.dialect.trailer(text, ending) {
            self.output.extend_from_slice(trailer.to_string().as_bytes());
        }
    }

    fn has_cut_call(&self) -> bool {
        self.dialect.calls().open && !self.drops_open_blocks
    }

    fn cut(&mut self) {
        // Or the client would hide what follows as reasoning.
        if std::mem::take(&mut self.attempt).is_thinking {
            self.send(self.dialect.append(think::CLOSING));
        }
        let events = self.dialect.cut();
        self.send(events);
    }

    fn forward(&mut self, frame: Frame) {
        self.attempt.is_thinking = self.attempt.tags.is_inside();
        match frame.event {
            Some(event) if self.is_retry => {
                let events = self.dialect.adapt(event);
                self.send(events);
            }
            event => {
                event.iter().for_each(|event| self.dialect.sent(event));
                self.output.extend_from_slice(&frame.bytes);
            }
        }
    }

    fn send(&mut self, events: Vec<Value>) {
        for event in events {
            self.dialect.sent(&event);
            let name = event["type"].as_str().filter(|name| !name.contains(['\r', '\n']));
            let heading = name.map(|name| format!("event: {name}\n")).unwrap_or_default();
            self.output
                .extend_from_slice(format!("{heading}data: {}\n\n", pawl_machine::json::plain(&event)).as_bytes());
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn chunk(delta: Value) -> String {
        format!("data: {}\r\n\r\n", json!({ "choices": [{ "index": 0, "delta": delta }] }))
    }

    /// Gives the channel on which the word LOOP came.
    fn feed(relay: &mut Relay, stream: &str) -> Option<Channel> {
        relay.push(stream.as_bytes());
        relay.advance(|channel, text| text.contains("LOOP").then_some(channel))
    }

    fn output(relay: &mut Relay) -> String {
        String::from_utf8(relay.take_output().into()).unwrap()
    }

    #[test]
    fn a_stream_that_goes_on_after_a_verdict_is_unchanged() {
        let mut relay = Relay::new(Api::Chat, false);
        let (before, after) =
            (chunk(json!({ "content": "a" })), chunk(json!({ "content": "LOOP" })) + ": ping\n\ndata: [DO");
        assert_eq!(feed(&mut relay, &format!("{before}{after}")), Some(Channel::Text));
        assert_eq!(output(&mut relay), before);
        assert_eq!(feed(&mut relay, ""), None);
        relay.drain();
        assert_eq!(output(&mut relay), after);
    }

    #[test]
    fn a_think_tag_that_the_client_saw_open_is_closed() {
        for (deltas, is_closed) in [(["<thi", "nk>a", "LOOP</think>"], true), (["", "", "<think>LOOP"], false)] {
            let mut relay = Relay::new(Api::Chat, false);
            let stream = deltas.map(|text| chunk(json!({ "content": text }))).concat();
            assert_eq!(feed(&mut relay, &stream), Some(Channel::Reasoning));
            relay.stop("Cut.");
            let output = output(&mut relay);
            assert_eq!(output.contains("</think>"), is_closed);
            assert!(!output.contains("LOOP") && output.ends_with("data: [DONE]\n\n"));
        }
    }

    #[test]
    fn a_call_that_comes_in_one_frame_is_withheld_whole() {
        let mut relay = Relay::new(Api::Chat, false);
        let call = chunk(json!({ "tool_calls": [{ "function": { "name": "write", "arguments": "\"LOOP\"" } }] }));
        assert_eq!(feed(&mut relay, &call), Some(Channel::Tool));
        assert!(relay.can_splice() && output(&mut relay).is_empty());
    }

    #[test]
    fn a_cut_call_is_spliced_only_for_a_client_that_drops_it() {
        let start = json!({ "type": "content_block_start", "index": 0, "content_block": { "type": "tool_use" } });
        let delta = json!({ "delta": { "type": "input_json_delta", "partial_json": "LOOP" } });
        for (drops_open_blocks, reason) in [(true, "end_turn"), (false, "max_tokens")] {
            let mut relay = Relay::new(Api::Messages, drops_open_blocks);
            assert_eq!(feed(&mut relay, &format!("data: {start}\n\ndata: {delta}\n\n")), Some(Channel::Tool));
            assert_eq!(relay.can_splice(), drops_open_blocks);
            relay.stop("Cut.");
            assert!(output(&mut relay).contains(reason));
        }
    }
}
