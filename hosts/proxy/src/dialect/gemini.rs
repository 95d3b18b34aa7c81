//! Google's `streamGenerateContent`. With a Google account as the login, each event is wrapped in `response`.

use pawl_machine::json::items;
use pawl_protocol::Channel;
use serde_json::{Map, Value, json};

use super::{Calls, Dialect, Ending, delta};

const WRAPPER: &str = "response";

#[derive(Default)]
pub struct Gemini {
    /// The fields that every event of one response repeats.
    envelope: Map<String, Value>,
    is_wrapped: bool,
    has_text: bool,
    has_call: bool,
}

fn unwrapped(event: &Value) -> &Value {
    event.get(WRAPPER).unwrap_or(event)
}

fn parts(event: &Value) -> &[Value] {
    items(&unwrapped(event)["candidates"][0]["content"]["parts"])
}

/// A call comes whole, with its arguments parsed.
fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(values) => values.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

fn error(message: &str, ending: Ending) -> Option<Value> {
    let (code, status) = match ending {
        Ending::Failed => (400, "INVALID_ARGUMENT"),
        Ending::Overloaded => (503, "UNAVAILABLE"),
        Ending::Normal | Ending::Truncated => return None,
    };
    Some(json!({ "error": { "code": code, "status": status, "message": message } }))
}

impl Gemini {
    fn event(&self, text: &str, reason: Option<&str>) -> Value {
        let mut candidate = json!({ "content": { "role": "model", "parts": [{ "text": text }] }, "index": 0 });
        if let Some(reason) = reason {
            candidate["finishReason"] = reason.into();
        }
        let mut event = Value::Object(self.envelope.clone());
        event["candidates"] = json!([candidate]);
        if self.is_wrapped { json!({ WRAPPER: event }) } else { event }
    }

    fn paragraph(&self, text: &str) -> String {
        format!("{}{text}", if self.has_text && !text.is_empty() { "\n\n" } else { "" })
    }
}

impl Dialect for Gemini {
    fn deltas<'a>(&mut self, event: &'a Value) -> Vec<(Channel, &'a str)> {
        if self.envelope.is_empty() {
            let field = |name: &str| Some((name.to_owned(), unwrapped(event).get(name)?.clone()));
            self.envelope = ["responseId", "modelVersion"].into_iter().filter_map(field).collect();
        }
        self.is_wrapped |= event.get(WRAPPER).is_some();
        let mut found = Vec::new();
        for part in parts(event) {
            found
                .extend(delta(if part["thought"] == true { Channel::Reasoning } else { Channel::Text }, &part["text"]));
            found.extend(strings(&part["functionCall"]["args"]).into_iter().map(|text| (Channel::Tool, text)));
        }
        found
    }

    fn sent(&mut self, event: &Value) {
        for part in parts(event) {
            self.has_text |= part["thought"] != true && delta(Channel::Text, &part["text"]).is_some();
            // Code that the server has run would be run again.
            self.has_call |= part["functionCall"].is_object() || part["executableCode"].is_object();
        }
    }

    fn calls(&self) -> Calls {
        Calls { whole: self.has_call, open: false }
    }

    fn append(&self, text: &str) -> Vec<Value> {
        vec![self.event(text, None)]
    }

    fn restart(&mut self, notice: &str) -> Vec<Value> {
        if notice.is_empty() { Vec::new() } else { self.append(&self.paragraph(notice)) }
    }

    /// Signatures pass on as they are: a call that comes back without its own is refused.
    fn adapt(&mut self, mut event: Value) -> Vec<Value> {
        let id = event.pointer_mut(if self.is_wrapped { "/response/responseId" } else { "/responseId" });
        if let Some((id, first)) = id.zip(self.envelope.get("responseId")) {
            id.clone_from(first);
        }
        vec![event]
    }

    fn finish(&mut self, text: &str, ending: Ending) -> Vec<Value> {
        let reason = if ending == Ending::Truncated { "MAX_TOKENS" } else { "STOP" };
        vec![error(text, ending).unwrap_or_else(|| self.event(&self.paragraph(text), Some(reason)))]
    }

    /// Gemini CLI overlooks an error within a frame, and after a tool's result would end the turn in silence.
    fn trailer(&self, text: &str, ending: Ending) -> Option<Value> {
        error(text, ending)
    }
}

#[cfg(test)]
mod tests {
    use super::super::play;
    use super::*;

    fn event(id: &str, part: Value) -> Value {
        json!({ "response": { "responseId": id, "candidates": [{ "content": { "parts": [part] } }] } })
    }

    #[test]
    fn a_wrapped_retry_takes_the_first_id_and_keeps_its_signature() {
        let mut gemini = Gemini::default();
        let thought = event("a", json!({ "text": "hm", "thought": true }));
        assert_eq!(gemini.deltas(&thought), [(Channel::Reasoning, "hm")]);
        assert_eq!(parts(&gemini.restart("Cut.")[0]), [json!({ "text": "Cut." })]);
        let call = json!({ "functionCall": { "args": { "lines": ["x"] } }, "thoughtSignature": "c2ln" });
        assert_eq!(gemini.deltas(&event("b", call.clone())), [(Channel::Tool, "x")]);
        assert_eq!(play(&mut gemini, true, [event("b", call.clone())]), [event("a", call)]);
        assert!(gemini.calls().whole);
        assert_eq!(gemini.finish("Cut.", Ending::Normal)[0]["response"]["candidates"][0]["finishReason"], "STOP");
    }
}
