//! Splits a stream of server-sent events into frames, keeping every byte.

use bytes::{Bytes, BytesMut};
use serde_json::Value;

/// A longer frame is passed on unread, so that a server cannot make the proxy hoard memory.
const FRAME_BYTES: usize = 8 << 20;

#[derive(Debug)]
pub struct Frame {
    pub bytes: Bytes,
    /// Its data, if that is a JSON object.
    pub event: Option<Value>,
}

impl Frame {
    fn read(bytes: Bytes) -> Self {
        let lines = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).split(|byte| b"\r\n".contains(byte));
        let data: Vec<&[u8]> = lines.filter_map(|line| line.strip_prefix(b"data:")).collect();
        let event = serde_json::from_slice(&data.join(&b'\n')).ok().filter(Value::is_object);
        Self { bytes, event }
    }
}

#[derive(Default)]
pub struct Frames {
    pending: BytesMut,
    /// How much of `pending` is known to hold no blank line.
    scanned: usize,
    line_has_text: bool,
    is_after_return: bool,
    /// Whether the start of the current frame has been passed on for its size.
    is_oversized: bool,
}

impl Frames {
    pub fn push(&mut self, chunk: &[u8]) {
        self.pending.extend_from_slice(chunk);
    }

    /// The next frame, with the blank line that ends it.
    pub fn pop(&mut self) -> Option<Frame> {
        if self.scan_to_blank_line() {
            return Some(self.split());
        }
        self.is_oversized |= self.scanned > FRAME_BYTES;
        (self.is_oversized && self.scanned > 0).then(|| Frame { bytes: self.take_scanned(), event: None })
    }

    /// What is left when the stream ends inside a frame.
    pub fn rest(&mut self) -> Frame {
        self.scanned = self.pending.len();
        self.split()
    }

    fn scan_to_blank_line(&mut self) -> bool {
        while let Some(&byte) = self.pending.get(self.scanned) {
            self.scanned += 1;
            let follows_return = std::mem::replace(&mut self.is_after_return, byte == b'\r');
            match byte {
                b'\n' if follows_return => {}
                b'\r' | b'\n' if self.line_has_text => self.line_has_text = false,
                b'\r' | b'\n' => {
                    // Half of a CRLF is not waited for: if it comes later, it is an empty frame.
                    self.scanned += usize::from(byte == b'\r' && self.pending.get(self.scanned) == Some(&b'\n'));
                    self.is_after_return = false;
                    return true;
                }
                _ => self.line_has_text = true,
            }
        }
        false
    }

    fn split(&mut self) -> Frame {
        let bytes = self.take_scanned();
        if std::mem::take(&mut self.is_oversized) { Frame { bytes, event: None } } else { Frame::read(bytes) }
    }

    fn take_scanned(&mut self) -> Bytes {
        self.pending.split_to(std::mem::take(&mut self.scanned)).freeze()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(stream: &[u8], chunk_bytes: usize) -> (Vec<u8>, Vec<Value>) {
        let mut frames = Frames::default();
        let mut found = Vec::new();
        for chunk in stream.chunks(chunk_bytes) {
            frames.push(chunk);
            found.extend(std::iter::from_fn(|| frames.pop()));
            assert!(frames.pending.len() <= FRAME_BYTES);
        }
        found.push(frames.rest());
        let bytes = found.iter().flat_map(|frame| frame.bytes.to_vec()).collect();
        (bytes, found.into_iter().filter_map(|frame| frame.event).collect())
    }

    #[test]
    fn any_split_and_any_line_end_give_the_same_events_and_every_byte() {
        let stream =
            "\u{feff}data:{\"a\":\"汉\"}\n\n: ping\n\n\nevent: b\ndata: {\"b\":\ndata: 2}\n\ndata: [DONE]\n\ndata: {}";
        for line_end in ["\n", "\r\n", "\r"] {
            let stream = stream.replace('\n', line_end).into_bytes();
            for chunk_bytes in 1..=stream.len() {
                let events = vec![json!({ "a": "汉" }), json!({ "b": 2 }), json!({})];
                assert_eq!(read(&stream, chunk_bytes), (stream.clone(), events), "{line_end:?} by {chunk_bytes}");
            }
        }
    }

    #[test]
    fn an_oversized_frame_passes_unread_and_the_next_is_read() {
        let stream = format!("data: {{\"a\":\"{}\"}}\n\ndata: {{\"b\":1}}\n\n", "x".repeat(FRAME_BYTES + 200_000));
        let (bytes, events) = read(stream.as_bytes(), 65_536);
        assert!(bytes == stream.as_bytes());
        assert_eq!(events, [json!({ "b": 1 })]);
    }
}
