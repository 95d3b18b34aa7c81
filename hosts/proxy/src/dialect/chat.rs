//! OpenAI Chat Completions.

use pawl_machine::json::items;
use pawl_protocol::Channel;
use serde_json::{Map, Value, json};

use super::{Calls, Dialect, Ending, delta, kind, needs_reasoning_back};
use crate::leftovers::Leftover;

#[derive(Default)]
pub struct Chat {
    /// The fields that every chunk of one completion repeats.
    envelope: Map<String, Value>,
    /// Such a stream is not watched, since a cut would end the healthy choices too.
    has_several_choices: bool,
    has_role: bool,
    has_content: bool,
    has_call: bool,
    /// The reasoning of this attempt, for as long as there has been nothing else.
    thinking: Option<String>,
    leftovers: Vec<Leftover>,
}

impl Chat {
    fn chunk(&self, mut delta: Value, finish_reason: Option<&str>) -> Value {
        if !self.has_role && finish_reason.is_none() {
            delta["role"] = "assistant".into();
        }
        let mut chunk = Value::Object(self.envelope.clone());
        chunk["choices"] = json!([{ "index": 0, "delta": delta, "finish_reason": finish_reason }]);
        chunk
    }

    fn paragraph(&self, text: &str) -> Vec<Value> {
        if text.is_empty() {
            return Vec::new();
        }
        self.append(&format!("{}{text}", if self.has_content { "\n\n" } else { "" }))
    }
}

/// Some servers send the same text in several of these fields, so only the first counts.
fn reasoning(piece: &Value) -> Option<(Channel, &str)> {
    let details = items(&piece["reasoning_details"]).iter().flat_map(|detail| [&detail["text"], &detail["summary"]]);
    let mut fields =
        [&piece["reasoning_content"], &piece["reasoning"], &piece["reasoning_text"]].into_iter().chain(details);
    fields.find_map(|text| delta(Channel::Reasoning, text))
}

/// Mistral's is a list of parts, whose thinking is a list again.
fn content(content: &Value) -> Vec<(Channel, &str)> {
    let mut found = Vec::from_iter(delta(Channel::Text, content));
    for part in items(content) {
        match kind(part) {
            "thinking" => {
                let texts = items(&part["thinking"]).iter().map(|inner| &inner["text"]).chain([&part["thinking"]]);
                found.extend(texts.filter_map(|text| delta(Channel::Reasoning, text)));
            }
            _ => found.extend(delta(Channel::Text, &part["text"])),
        }
    }
    found
}

impl Dialect for Chat {
    fn deltas<'a>(&mut self, event: &'a Value) -> Vec<(Channel, &'a str)> {
        let choices = items(&event["choices"]);
        self.has_several_choices |=
            choices.iter().any(|choice| choice["index"].as_u64().is_some_and(|index| index > 0));
        if self.has_several_choices || choices.is_empty() {
            return Vec::new();
        }
        if self.envelope.is_empty() {
            let field = |name: &str| Some((name.to_owned(), event.get(name)?.clone()));
            self.envelope = ["id", "object", "created", "model"].into_iter().filter_map(field).collect();
        }
        let piece = &choices[0]["delta"];
        let calls = items(&piece["tool_calls"]).iter();
        let arguments = calls.flat_map(|call| [&call["function"]["arguments"], &call["custom"]["input"]]);
        let arguments = arguments.chain([&piece["function_call"]["arguments"]]);
        let said = reasoning(piece)
            .into_iter()
            .chain(content(&piece["content"]))
            .chain(delta(Channel::Text, &piece["refusal"]));
        said.chain(arguments.filter_map(|text| delta(Channel::Tool, text))).collect()
    }

    fn sent(&mut self, event: &Value) {
        let piece = &event["choices"][0]["delta"];
        match reasoning(piece) {
            Some((_, text)) => self.thinking.get_or_insert_default().push_str(text),
            None if !content(&piece["content"]).is_empty() => self.thinking = None,
            None => {}
        }
        self.has_role |= piece["role"].is_string();
        self.has_content |= content(&piece["content"]).iter().any(|(channel, _)| *channel == Channel::Text);
        self.has_call |= !items(&piece["tool_calls"]).is_empty() || piece["function_call"].is_object();
    }

    /// Nothing marks the end of a call, so any may be whole and any may be open.
    fn calls(&self) -> Calls {
        Calls { whole: self.has_call, open: self.has_call }
    }

    fn append(&self, text: &str) -> Vec<Value> {
        vec![self.chunk(json!({ "content": text }), None)]
    }

    fn cut(&mut self) -> Vec<Value> {
        self.leftovers.extend(self.thinking.take().filter(|_| !self.has_call).map(Leftover::Thinking));
        Vec::new()
    }

    fn take_leftovers(&mut self) -> Vec<Leftover> {
        std::mem::take(&mut self.leftovers)
    }

    fn restart(&mut self, notice: &str) -> Vec<Value> {
        self.paragraph(notice)
    }

    fn adapt(&mut self, mut event: Value) -> Vec<Value> {
        if let Some((id, first)) = event.get_mut("id").zip(self.envelope.get("id")) {
            id.clone_from(first);
        }
        let model = event["model"].as_str().unwrap_or_default();
        let binds_reasoning = model.contains("claude") && !needs_reasoning_back(model);
        if let Some(Value::Object(piece)) = event.pointer_mut("/choices/0/delta") {
            // Some clients join every text of a delta, and would read `assistantassistant`.
            if self.has_role {
                piece.remove("role");
            }
            // Gateways carry Claude's signatures in these.
            if binds_reasoning {
                piece.retain(|field, _| field != "reasoning_details" && field != "thinking_blocks");
            }
        }
        vec![event]
    }

    fn finish(&mut self, text: &str, ending: Ending) -> Vec<Value> {
        let reason = match ending {
            Ending::Failed => return vec![json!({ "error": { "type": "invalid_request_error", "message": text } })],
            Ending::Overloaded => return vec![json!({ "error": { "type": "server_error", "message": text } })],
            Ending::Truncated => "length",
            Ending::Normal => "stop",
        };
        let mut events = self.paragraph(text);
        events.extend([self.chunk(json!({}), Some(reason)), "[DONE]".into()]);
        events
    }
}

#[cfg(test)]
mod tests {
    use super::super::play;
    use super::*;

    fn chunk(id: &str, delta: Value) -> Value {
        json!({ "id": id, "choices": [{ "index": 0, "delta": delta, "finish_reason": null }] })
    }

    #[test]
    fn reasoning_that_comes_in_several_fields_is_read_once() {
        let details = json!([{ "type": "reasoning.text", "text": "hm" }]);
        for fields in [
            json!({ "reasoning_content": "hm", "reasoning": "hm" }),
            json!({ "reasoning_content": "", "reasoning": "hm", "reasoning_details": details }),
            json!({ "content": null, "reasoning_details": details }),
        ] {
            assert_eq!(Chat::default().deltas(&chunk("a", fields)), [(Channel::Reasoning, "hm")]);
        }
    }

    #[test]
    fn content_may_be_a_list_of_parts() {
        let text = |text: &str| json!({ "type": "text", "text": text });
        let event = chunk("a", json!({ "content": [{ "type": "thinking", "thinking": [text("hm")] }, text("so")] }));
        assert_eq!(Chat::default().deltas(&event), [(Channel::Reasoning, "hm"), (Channel::Text, "so")]);
    }

    #[test]
    fn a_second_choice_ends_the_watching() {
        let mut chat = Chat::default();
        assert!(chat.deltas(&json!({ "choices": [{ "index": 1, "delta": { "content": "b" } }] })).is_empty());
        assert!(chat.deltas(&chunk("a", json!({ "content": "a" }))).is_empty());
    }

    #[test]
    fn a_retry_takes_the_first_id_and_does_not_repeat_the_role() {
        let mut chat = Chat::default();
        play(&mut chat, false, [chunk("a", json!({ "role": "assistant", "content": "La la" }))]);
        assert_eq!(chat.restart("Cut."), [chunk("a", json!({ "content": "\n\nCut." }))]);
        let retry = chunk("b", json!({ "role": "assistant", "content": "Done" }));
        assert_eq!(play(&mut chat, true, [retry]), [chunk("a", json!({ "content": "Done" }))]);
    }

    #[test]
    fn a_cut_of_the_very_first_chunk_still_gives_an_id_and_a_role() {
        let mut chat = Chat::default();
        chat.deltas(&chunk("a", json!({ "role": "assistant", "content": "La la" })));
        let events = chat.finish("Cut.", Ending::Normal);
        assert_eq!(events[0], chunk("a", json!({ "role": "assistant", "content": "Cut." })));
        assert_eq!(events[1]["choices"][0]["finish_reason"], "stop");
        assert_eq!(events[2], "[DONE]");
    }
}
