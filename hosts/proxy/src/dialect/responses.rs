//! OpenAI Responses.

use pawl_protocol::Channel;
use serde_json::{Map, Value, json};

use super::{Calls, Dialect, Ending, delta, kind};
use crate::leftovers::{Leftover, OWN_MESSAGE};

/// Calls that the server has run itself, and that change nothing.
const SEARCHES: &[&str] = &["web_search_call", "file_search_call"];

/// The deltas in which the model writes a call. What a tool prints is not the model's.
const ARGUMENTS: &[&str] = &[
    "function_call_arguments.delta",
    "custom_tool_call_input.delta",
    "mcp_call_arguments.delta",
    "shell_call_command.delta",
    "code_interpreter_call_code.delta",
    "apply_patch_call_operation_diff.delta",
];

struct Item {
    /// As it was added or, once it is done, in full.
    value: Value,
    is_done: bool,
}

#[derive(Default)]
pub struct Responses {
    /// From the first `response.created`. Clients refuse a later change of its id.
    response: Map<String, Value>,
    /// The output, as the client has seen it.
    items: Vec<Item>,
    /// How many of the items came before the current retry.
    earlier: usize,
    /// The next `sequence_number`.
    sequence: u64,
    /// The `content_index` of the last answer text.
    content_index: u64,
    /// Whether this attempt's reasoning is read from its summary. Some servers send the same text both ways.
    reads_summary: Option<bool>,
    leftovers: Vec<Leftover>,
}

impl Responses {
    fn numbered(&self, mut events: Vec<Value>) -> Vec<Value> {
        for (event, number) in events.iter_mut().zip(0..) {
            event["sequence_number"] = self.sequence.saturating_add(number).into();
        }
        events
    }

    /// The events of a whole message, and the message.
    fn message(&self, text: &str) -> (Vec<Value>, Value) {
        let index = self.items.len();
        let response = self.response.get("id").and_then(Value::as_str).unwrap_or_default().trim_start_matches("resp_");
        let id = format!(
            "{OWN_MESSAGE}{index}{}",
            &response[response.floor_char_boundary(response.len().saturating_sub(40))..]
        );
        let part = |text: &str| json!({ "type": "output_text", "text": text, "annotations": [] });
        let item = |status: &str, content: &[Value]| -> Value {
            json!({ "type": "message", "id": id, "role": "assistant", "status": status, "content": content })
        };
        let inside = |name: &str, field: &str, value: Value| -> Value {
            json!({ "type": name, "item_id": id, "output_index": index, "content_index": 0, field: value })
        };
        let spoken = |name: &str, field: &str| {
            let mut event = inside(name, field, text.into());
            event["logprobs"] = json!([]);
            event
        };
        let whole = item("completed", &[part(text)]);
        let events = vec![
            json!({ "type": "response.output_item.added", "output_index": index, "item": item("in_progress", &[]) }),
            inside("response.content_part.added", "part", part("")),
            spoken("response.output_text.delta", "delta"),
            spoken("response.output_text.done", "text"),
            inside("response.content_part.done", "part", part(text)),
            json!({ "type": "response.output_item.done", "output_index": index, "item": whole }),
        ];
        (events, whole)
    }

    /// The first items, for a final event. OpenAI's library refuses one that lacks an item which was left open.
    fn output(&self, count: usize) -> Vec<Value> {
        let listed = |item: &Item| {
            let mut value = item.value.clone();
            if !item.is_done {
                value["status"] = "incomplete".into();
            }
            value
        };
        self.items.iter().take(count).map(listed).collect()
    }

    /// Some servers number their items afresh in every response, and clients refuse an id that comes twice.
    fn make_unique(&self, id: Option<&mut Value>) {
        if let Some(Value::String(id)) = id
            && self.items[..self.earlier].iter().any(|item| item.value["id"] == id.as_str())
        {
            id.push_str(&format!("_{}", self.earlier));
        }
    }
}

impl Dialect for Responses {
    fn deltas<'a>(&mut self, event: &'a Value) -> Vec<(Channel, &'a str)> {
        let channel = match kind(event).trim_start_matches("response.") {
            "output_item.added" => {
                self.leftovers.extend(event["item"]["id"].as_str().map(|id| Leftover::Reissued(id.to_owned())));
                return Vec::new();
            }
            "output_text.delta" | "refusal.delta" => Channel::Text,
            name if ARGUMENTS.contains(&name) => Channel::Tool,
            name @ ("reasoning_summary_text.delta" | "reasoning_text.delta" | "reasoning.delta") => {
                let is_summary = name.contains("summary");
                if *self.reads_summary.get_or_insert(is_summary) != is_summary {
                    return Vec::new();
                }
                Channel::Reasoning
            }
            _ => return Vec::new(),
        };
        Vec::from_iter(delta(channel, &event["delta"]))
    }

    fn sent(&mut self, event: &Value) {
        self.sequence = event["sequence_number"].as_u64().unwrap_or(self.sequence).saturating_add(1);
        let value = &event["item"];
        match kind(event) {
            "response.created" => self.response = event["response"].as_object().cloned().unwrap_or_default(),
            "response.output_text.delta" => self.content_index = event["content_index"].as_u64().unwrap_or(0),
            "response.output_item.added" if value.is_object() => {
                self.items.push(Item { value: value.clone(), is_done: false });
            }
            "response.output_item.done" if value.is_object() => {
                if value["id"].as_str().is_some_and(|id| id.starts_with(OWN_MESSAGE)) {
                    self.leftovers.push(Leftover::Item(value.clone()));
                }
                let done = Item { value: value.clone(), is_done: true };
                let index = event["output_index"].as_u64().map(|index| index as usize);
                let index = index.or_else(|| self.items.iter().rposition(|item| item.value["id"] == value["id"]));
                match index.and_then(|index| self.items.get_mut(index)) {
                    Some(item) => *item = done,
                    None => self.items.push(done),
                }
            }
            _ => {}
        }
    }

    fn calls(&self) -> Calls {
        let is_call =
            |name: &str| (name.ends_with("_call") && !SEARCHES.contains(&name)) || name == "mcp_approval_request";
        let any = |is_done: bool| self.items.iter().any(|item| item.is_done == is_done && is_call(kind(&item.value)));
        Calls { whole: any(true), open: any(false) }
    }

    fn append(&self, text: &str) -> Vec<Value> {
        let open = self.items.last().filter(|item| !item.is_done && kind(&item.value) == "message");
        self.numbered(Vec::from_iter(open.map(|item| {
            json!({
                "type": "response.output_text.delta",
                "item_id": item.value["id"],
                "output_index": self.items.len() - 1,
                "content_index": self.content_index,
                "delta": text,
                "logprobs": [],
            })
        })))
    }

    fn cut(&mut self) -> Vec<Value> {
        let aborted = self.output(self.items.len()).into_iter().skip(self.earlier);
        self.leftovers.extend(aborted.map(Leftover::Item));
        Vec::new()
    }

    fn take_leftovers(&mut self) -> Vec<Leftover> {
        std::mem::take(&mut self.leftovers)
    }

    fn id(&self) -> Option<&str> {
        self.response.get("id")?.as_str()
    }

    fn restart(&mut self, notice: &str) -> Vec<Value> {
        self.reads_summary = None;
        self.earlier = self.items.len() + usize::from(!notice.is_empty());
        if notice.is_empty() { Vec::new() } else { self.numbered(self.message(notice).0) }
    }

    fn adapt(&mut self, mut event: Value) -> Vec<Value> {
        if let Some((shown, stored)) = self.id().zip(event["response"]["id"].as_str())
            && kind(&event) == "response.created"
        {
            self.leftovers.push(Leftover::Response { shown: shown.to_owned(), stored: stored.to_owned() });
        }
        if ["response.created", "response.queued", "response.in_progress"].contains(&kind(&event)) {
            return Vec::new();
        }
        if let Some(index) = event["output_index"].as_u64() {
            event["output_index"] = index.saturating_add(self.earlier as u64).into();
        }
        self.make_unique(event.get_mut("item_id"));
        self.make_unique(event.pointer_mut("/item/id"));
        if let Some(Value::Object(response)) = event.get_mut("response") {
            let mut output = self.output(self.items.len());
            if let Some(Value::Array(own)) = response.get_mut("output").filter(|own| own.get(0).is_some()) {
                own.iter_mut().for_each(|item| self.make_unique(item.get_mut("id")));
                output.truncate(self.earlier);
                output.append(own);
            }
            response.insert("output".to_owned(), output.into());
            response.extend(self.response.get("id").map(|id| ("id".to_owned(), id.clone())));
        }
        self.numbered(vec![event])
    }

    fn finish(&mut self, text: &str, ending: Ending) -> Vec<Value> {
        let mut response = Value::Object(self.response.clone());
        let mut output = self.output(self.items.len());
        let mut events = Vec::new();
        if matches!(ending, Ending::Normal | Ending::Truncated) && !text.is_empty() {
            let (said, message) = self.message(text);
            events = said;
            output.push(message);
        }
        let status = match ending {
            Ending::Normal => "completed",
            Ending::Truncated => {
                response["incomplete_details"] = json!({ "reason": "max_output_tokens" });
                "incomplete"
            }
            Ending::Failed | Ending::Overloaded => {
                let code = if ending == Ending::Failed { "invalid_prompt" } else { "server_error" };
                response["error"] = json!({ "code": code, "message": text });
                "failed"
            }
        };
        response["status"] = status.into();
        response["output"] = output.into();
        events.push(json!({ "type": format!("response.{status}"), "response": response }));
        self.numbered(events)
    }
}

#[cfg(test)]
mod tests {
    use super::super::play;
    use super::*;
    use pawl_machine::json::items;

    fn created(id: &str) -> Value {
        json!({ "type": "response.created", "sequence_number": 0, "response": { "id": id } })
    }

    fn item(step: &str, id: &str, kind: &str) -> Value {
        json!({ "type": format!("response.output_item.{step}"), "output_index": 0, "item": { "id": id, "type": kind } })
    }

    #[test]
    fn a_retry_continues_the_first_response_even_if_its_ids_are_the_same() {
        let mut responses = Responses::default();
        let mut events = play(&mut responses, false, [created("resp_a"), item("added", "rs_0", "reasoning")]);
        let notice = responses.restart("Cut.");
        events.extend(play(&mut responses, false, notice));
        let last =
            json!({ "type": "response.completed", "response": { "id": "resp_b", "output": [{ "id": "rs_0" }] } });
        let retry = [created("resp_b"), item("added", "rs_0", "reasoning"), item("done", "rs_0", "reasoning"), last];
        events.extend(play(&mut responses, true, retry));

        assert!(events.iter().enumerate().skip(2).all(|(number, event)| event["sequence_number"] == number));
        assert_eq!((&events[8]["output_index"], &events[8]["item"]["id"]), (&json!(2), &json!("rs_0_2")));
        let response = &events[10]["response"];
        let ids: Vec<_> = items(&response["output"]).iter().map(|item| item["id"].clone()).collect();
        assert_eq!(ids, ["rs_0", "msg_pawl1a", "rs_0_2"]);
        assert_eq!((&response["id"], &response["output"][0]["status"]), (&json!("resp_a"), &json!("incomplete")));
    }

    #[test]
    fn a_cut_call_is_never_done() {
        let mut responses = Responses::default();
        play(&mut responses, false, [created("a"), item("added", "fc", "function_call")]);
        assert_eq!(responses.calls(), Calls { whole: false, open: true });
        let events = responses.finish("Cut.", Ending::Truncated);
        assert!(events.iter().all(|event| event["item"]["id"] != "fc"));
        assert_eq!(events[6]["type"], "response.incomplete");
        assert_eq!(events[6]["response"]["output"][0]["status"], "incomplete");
    }

    #[test]
    fn reasoning_that_comes_both_raw_and_as_a_summary_is_read_once() {
        let mut responses = Responses::default();
        let raw = json!({ "type": "response.reasoning_text.delta", "delta": "hm" });
        assert_eq!(responses.deltas(&raw), [(Channel::Reasoning, "hm")]);
        assert!(
            responses.deltas(&json!({ "type": "response.reasoning_summary_text.delta", "delta": "hm" })).is_empty()
        );
    }

    #[test]
    fn all_that_the_model_writes_is_read_and_not_what_a_tool_prints() {
        for (name, channel) in [
            ("refusal", Some(Channel::Text)),
            ("shell_call_command", Some(Channel::Tool)),
            ("mcp_call_arguments", Some(Channel::Tool)),
            ("code_interpreter_call_code", Some(Channel::Tool)),
            ("shell_call_output_content", None),
        ] {
            let event = json!({ "type": format!("response.{name}.delta"), "delta": "a" });
            assert_eq!(Responses::default().deltas(&event).first().map(|(channel, _)| *channel), channel, "{name}");
        }
    }

    #[test]
    fn the_largest_sequence_number_stays_the_largest() {
        let mut responses = Responses::default();
        responses.sent(&json!({ "sequence_number": u64::MAX }));
        assert!(responses.restart("Cut.").iter().all(|event| event["sequence_number"] == u64::MAX));
    }
}
