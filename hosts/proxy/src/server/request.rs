//! Reads a model request's body, and rewrites it for a plan or a retry.

use std::collections::BTreeMap;
use std::io::Read;

use bytes::Bytes;
use pawl_machine::json::items;
use pawl_protocol::session::Plan;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use super::BODY_BYTES;
use crate::dialect::Api;

/// Fields stay as the client wrote them: reordering a tool's schema would change the prompt, and miss its cache.
type Object = BTreeMap<String, Box<RawValue>>;

/// Where the APIs keep the effort: an object, if not the body itself, and a field.
const EFFORT_FIELDS: [(Option<&str>, &str); 3] =
    [(None, "reasoning_effort"), (Some("reasoning"), "effort"), (Some("output_config"), "effort")];

pub struct ModelRequest {
    pub api: Api,
    /// The body, decompressed. None if it cannot be read: the stream is then watched but cannot be retried.
    json: Option<Bytes>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub roles: Vec<String>,
    /// Whether it may be answered with a stream of one choice.
    pub is_watchable: bool,
    /// Whether a program will parse the answer, which a notice would spoil.
    pub is_structured: bool,
    /// The texts of the user's last message.
    pub last_message: Vec<String>,
}

fn decompress(body: &Bytes, encoding: Option<&str>) -> Option<Bytes> {
    let reader: Box<dyn Read + '_> = match encoding.map(str::to_ascii_lowercase).as_deref() {
        None | Some("identity") => return Some(body.clone()),
        Some("gzip") => Box::new(flate2::read::MultiGzDecoder::new(&body[..])),
        Some("deflate") => Box::new(flate2::read::ZlibDecoder::new(&body[..])),
        Some("zstd") => Box::new(zstd::Decoder::new(&body[..]).ok()?),
        Some(_) => return None,
    };
    let mut json = Vec::new();
    reader.take(BODY_BYTES as u64 + 1).read_to_end(&mut json).ok()?;
    (json.len() <= BODY_BYTES).then(|| json.into())
}

fn history_field(api: Api) -> &'static str {
    if api == Api::Responses { "input" } else { "messages" }
}

fn role(message: &Value) -> &str {
    let blocks = items(&message["content"]);
    match message["role"].as_str() {
        Some("user") if !blocks.is_empty() && blocks.iter().all(|block| block["type"] == "tool_result") => "tool",
        Some(role) => role,
        None if message["type"].as_str().is_some_and(|kind| kind.ends_with("_output")) => "tool",
        None => "assistant",
    }
}

fn texts(message: &Value) -> Vec<String> {
    let texts = items(&message["content"]).iter().map(|block| &block["text"]).chain([&message["content"]]);
    texts.filter_map(Value::as_str).map(str::to_owned).collect()
}

impl ModelRequest {
    pub fn read(api: Api, body: &Bytes, encoding: Option<&str>) -> Self {
        let json = decompress(body, encoding);
        let body: Value = json.as_ref().and_then(|json| serde_json::from_slice(json).ok()).unwrap_or_default();
        let history = items(&body[history_field(api)]);
        let effort =
            EFFORT_FIELDS.iter().find_map(|(object, field)| object.map_or(&body, |name| &body[name])[field].as_str());
        let formats = [
            &body["response_format"],
            &body["text"]["format"],
            &body["output_config"]["format"],
            &body["output_format"],
        ];
        Self {
            api,
            json: json.filter(|_| body.is_object()),
            model: body["model"].as_str().map(str::to_owned),
            effort: effort.map(str::to_owned),
            roles: history.iter().map(|message| role(message).to_owned()).collect(),
            is_watchable: !body.is_object() || (body["stream"] == true && body["n"].as_u64().unwrap_or(1) <= 1),
            is_structured: formats.iter().any(|format| format["type"].as_str().is_some_and(|kind| kind != "text")),
            last_message: history.iter().rfind(|message| role(message) == "user").map(texts).unwrap_or_default(),
        }
    }

    /// The efforts that the API accepts. Empty means any.
    pub fn efforts(&self) -> &'static [&'static str] {
        if self.api == Api::Messages { &["low", "medium", "high", "max"] } else { &[] }
    }

    /// A last message from the assistant is the start of the answer, which a retry would not continue.
    pub fn can_retry(&self) -> bool {
        self.json.is_some() && (self.api == Api::Responses || self.roles.last().is_some_and(|role| role != "assistant"))
    }

    /// The uncompressed body with the plan and the correction applied, or none if they change nothing.
    pub fn rewritten(&self, plan: &Plan, correction: Option<&str>) -> serde_json::Result<Option<Bytes>> {
        // An effort is never added, since a model that has none would refuse the field.
        let effort = plan.effort.as_deref().filter(|_| self.effort.is_some());
        let has_work = effort.is_some() || plan.strip_before.is_some() || correction.is_some();
        let Some(json) = self.json.as_ref().filter(|_| has_work) else { return Ok(None) };
        let mut body: Object = serde_json::from_slice(json)?;
        if let Some(effort) = effort {
            set_effort(&mut body, if effort == "off" { "none" } else { effort })?;
        }
        let field = history_field(self.api);
        let mut history = read_history(body.get(field).map_or("[]", |history| history.get()))?;
        let is_stripped = strip_reasoning(&mut history, plan.strip_before.unwrap_or(0))?;
        if let Some(correction) = correction {
            self.add_correction(&mut history, correction)?;
        }
        if is_stripped || correction.is_some() {
            body.insert(field.to_owned(), to_raw_value(&history)?);
        } else if effort.is_none() {
            return Ok(None);
        }
        Ok(Some(serde_json::to_vec(&body)?.into()))
    }

    /// It joins a last message from the user, since many chat templates refuse two in a row.
    fn add_correction(&self, history: &mut Vec<Box<RawValue>>, correction: &str) -> serde_json::Result<()> {
        if let Some(last) = history.last_mut().filter(|_| self.api != Api::Responses) {
            let mut message: Value = serde_json::from_str(last.get())?;
            if message["role"] == "user" {
                match &mut message["content"] {
                    Value::Array(blocks) => blocks.push(json!({ "type": "text", "text": correction })),
                    text => *text = format!("{}\n\n{correction}", pawl_machine::json::plain(text)).into(),
                }
                *last = to_raw_value(&message)?;
                return Ok(());
            }
        }
        let message = match self.api {
            Api::Responses => {
                json!({ "type": "message", "role": "user", "content": [{ "type": "input_text", "text": correction }] })
            }
            Api::Messages | Api::Chat => json!({ "role": "user", "content": correction }),
        };
        history.push(to_raw_value(&message)?);
        Ok(())
    }
}

/// Responses also takes a bare text, which stands for one message from the user.
fn read_history(json: &str) -> serde_json::Result<Vec<Box<RawValue>>> {
    match serde_json::from_str::<String>(json) {
        Ok(text) => Ok(vec![to_raw_value(&json!({ "role": "user", "content": text }))?]),
        Err(_) => serde_json::from_str(json),
    }
}

fn set_effort(body: &mut Object, effort: &str) -> serde_json::Result<()> {
    let effort = to_raw_value(effort)?;
    let replace = |object: &mut Object, field: &str| object.get_mut(field).map(|old| old.clone_from(&effort)).is_some();
    for (object, field) in EFFORT_FIELDS {
        let Some(name) = object else {
            replace(body, field);
            continue;
        };
        let mut inner: Object =
            body.get(name).and_then(|inner| serde_json::from_str(inner.get()).ok()).unwrap_or_default();
        if replace(&mut inner, field) {
            body.insert(name.to_owned(), to_raw_value(&inner)?);
        }
    }
    Ok(())
}

/// Whether there was any to drop.
fn strip_reasoning(history: &mut Vec<Box<RawValue>>, before: usize) -> serde_json::Result<bool> {
    let mut is_stripped = false;
    for index in (0..before.min(history.len())).rev() {
        let original: Value = serde_json::from_str(history[index].get())?;
        let kept = without_reasoning(original.clone());
        is_stripped |= kept.as_ref() != Some(&original);
        match kept {
            Some(message) if message == original => {}
            Some(message) => history[index] = to_raw_value(&message)?,
            None => drop(history.remove(index)),
        }
    }
    Ok(is_stripped)
}

/// None if the message is nothing else.
fn without_reasoning(mut message: Value) -> Option<Value> {
    if message["type"] == "reasoning" {
        return None;
    }
    if message["role"] == "assistant" {
        message.as_object_mut()?.retain(|field, _| !field.starts_with("reasoning"));
        if let Some(Value::Array(blocks)) = message.get_mut("content").filter(|blocks| blocks.get(0).is_some()) {
            blocks.retain(|block| block["type"] != "thinking" && block["type"] != "redacted_thinking");
            blocks.first()?;
        }
    }
    Some(message)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(api: Api, body: &Value) -> ModelRequest {
        ModelRequest::read(api, &body.to_string().into(), None)
    }

    fn rewritten(api: Api, body: &Value, plan: &Plan, correction: Option<&str>) -> Option<Value> {
        read(api, body).rewritten(plan, correction).unwrap().map(|json| serde_json::from_slice(&json).unwrap())
    }

    #[test]
    fn a_plan_with_nothing_to_change_leaves_the_bytes_alone() {
        let plan = Plan { effort: Some("low".to_owned()), strip_before: Some(1), ..Plan::default() };
        assert_eq!(
            rewritten(Api::Chat, &json!({ "messages": [{ "role": "user", "content": "a" }] }), &plan, None),
            None
        );
    }

    #[test]
    fn a_retry_lowers_the_effort_and_keeps_the_order_of_schemas() {
        let body = r#"{"input":"a","reasoning":{"effort":"high","summary":"auto"},"tools":[{"z":1.50,"a":2}]}"#;
        let plan = Plan { effort: Some("off".to_owned()), ..Plan::default() };
        let json =
            ModelRequest::read(Api::Responses, &body.into(), None).rewritten(&plan, Some("Stop.")).unwrap().unwrap();
        assert!(json.ends_with(br#""reasoning":{"effort":"none","summary":"auto"},"tools":[{"z":1.50,"a":2}]}"#));
        let input = serde_json::from_slice::<Value>(&json).unwrap()["input"].take();
        assert_eq!((&input[0]["content"], &input[1]["content"][0]["text"]), (&json!("a"), &json!("Stop.")));
    }

    #[test]
    fn the_correction_never_makes_two_user_messages_in_a_row() {
        let corrected = |message: Value| {
            let body = json!({ "messages": [message] });
            rewritten(Api::Chat, &body, &Plan::default(), Some("Stop.")).unwrap()["messages"].take()
        };
        assert_eq!(corrected(json!({ "role": "user", "content": "a" }))[0]["content"], "a\n\nStop.");
        assert_eq!(corrected(json!({ "role": "user", "content": [{}] }))[0]["content"][1]["text"], "Stop.");
        assert_eq!(
            corrected(json!({ "role": "tool", "content": "a" }))[1],
            json!({ "role": "user", "content": "Stop." })
        );
    }

    #[test]
    fn reasoning_is_stripped_only_before_the_index() {
        let text = json!({ "type": "text", "text": "a" });
        let plain = json!({ "role": "assistant", "content": [text] });
        let plan = Plan { strip_before: Some(1), ..Plan::default() };
        for (api, message, left) in [
            (Api::Messages, json!({ "role": "assistant", "content": [{ "type": "thinking" }, text] }), Some(&plain)),
            (Api::Messages, json!({ "role": "assistant", "content": [{ "type": "redacted_thinking" }] }), None),
            (Api::Chat, json!({ "role": "assistant", "content": [text], "reasoning_content": "hm" }), Some(&plain)),
            (Api::Responses, json!({ "type": "reasoning" }), None),
        ] {
            let field = history_field(api);
            let expected: Vec<&Value> = left.into_iter().chain([&message]).collect();
            assert_eq!(
                rewritten(api, &json!({ field: [message, message] }), &plan, None),
                Some(json!({ field: expected }))
            );
        }
    }

    #[test]
    fn tool_results_are_not_the_user_and_a_prefill_is_not_retried() {
        let results = json!({ "role": "user", "content": [{ "type": "tool_result" }] });
        let request = read(Api::Messages, &json!({ "messages": [results, { "role": "assistant", "content": "{" }] }));
        assert_eq!(request.roles, ["tool", "assistant"]);
        assert!(!request.can_retry());
    }

    #[test]
    fn a_compressed_body_is_read_and_an_unreadable_one_is_only_watched() {
        let body = Bytes::from(zstd::encode_all(&br#"{"model":"m","stream":true,"input":[]}"#[..], 0).unwrap());
        let request = ModelRequest::read(Api::Responses, &body, Some("zstd"));
        assert!(request.is_watchable && request.can_retry() && request.model.is_some());
        let request = ModelRequest::read(Api::Responses, &body, Some("br"));
        assert!(request.is_watchable && !request.can_retry());
    }
}
