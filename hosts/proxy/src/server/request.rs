//! Reads a model request's body, rid of what earlier cuts left in it.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::{Mutex, PoisonError};

use bytes::Bytes;
use pawl_machine::json::items;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::{BODY_BYTES, gemini};
use crate::dialect::Api;
use crate::leftovers::Leftovers;

/// Fields stay as the client wrote them: reordering a tool's schema would change the prompt, and miss its cache.
pub type Object = BTreeMap<String, Box<RawValue>>;
pub type History = Vec<Box<RawValue>>;

/// Where the APIs keep the effort: an object, if not the body or the message itself, and a field.
pub const EFFORT_FIELDS: [(Option<&str>, &str); 3] =
    [(None, "reasoning_effort"), (Some("reasoning"), "effort"), (Some("output_config"), "effort")];

const PREVIOUS_RESPONSE: &str = "previous_response_id";

pub struct ModelRequest {
    pub api: Api,
    /// The body, decompressed. None if it cannot be read: the stream is then watched but cannot be retried.
    pub json: Option<Bytes>,
    is_mended: bool,
    pub model: Option<String>,
    /// The one in force, and whether a message of the history set it, which beats the body's own.
    pub effort: Option<String>,
    pub has_effort_in_history: bool,
    pub roles: Vec<String>,
    /// Whether it may be answered with a stream of one choice.
    pub is_watchable: bool,
    /// Whether a program will parse the answer, which a notice would spoil.
    pub is_structured: bool,
    /// Whether the server goes on when the client hangs up.
    pub is_background: bool,
    /// Whether the server adds it to a conversation that it holds, which would then get it twice.
    is_held_by_server: bool,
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

pub fn history_field(api: Api) -> &'static str {
    if api == Api::Responses { "input" } else { "messages" }
}

/// That of a body or of one message.
pub fn effort_of(holder: &Value) -> Option<&str> {
    EFFORT_FIELDS.iter().find_map(|(object, field)| object.map_or(holder, |name| &holder[name])[field].as_str())
}

pub fn is_instruction(role: &str) -> bool {
    role == "system" || role == "developer"
}

fn role(message: &Value) -> &str {
    match message["role"].as_str() {
        Some("user") if items(&message["content"]).iter().any(|block| block["type"] == "tool_result") => "tool",
        Some(role) => role,
        None if message["type"].as_str().is_some_and(|kind| kind.ends_with("_output")) => "tool",
        None => "assistant",
    }
}

fn texts(message: &Value) -> Vec<String> {
    let texts = items(&message["content"]).iter().map(|block| &block["text"]).chain([&message["content"]]);
    texts.filter_map(Value::as_str).map(str::to_owned).collect()
}

/// The body without leftovers, if it has any.
fn mended(api: Api, json: &[u8], body: &Value, leftovers: &Leftovers) -> Option<Bytes> {
    let (field, model) = (history_field(api), body["model"].as_str().unwrap_or_default());
    let changes: Vec<_> = items(&body[field]).iter().map(|entry| leftovers.mended(entry, model)).collect();
    let previous = body[PREVIOUS_RESPONSE].as_str().and_then(|id| leftovers.stored_response(id));
    let changes_history = changes.iter().any(Option::is_some);
    if !changes_history && previous.is_none() {
        return None;
    }
    let mut object: Object = serde_json::from_slice(json).ok()?;
    if changes_history {
        let history: History = serde_json::from_str(object.get(field)?.get()).ok()?;
        let kept = history.into_iter().zip(changes).filter_map(|(entry, change)| match change {
            Some(replacement) => to_raw_value(&replacement?).ok(),
            None => Some(entry),
        });
        object.insert(field.to_owned(), to_raw_value(&kept.collect::<History>()).ok()?);
    }
    if let Some(previous) = previous {
        object.insert(PREVIOUS_RESPONSE.to_owned(), to_raw_value(previous).ok()?);
    }
    Some(serde_json::to_vec(&object).ok()?.into())
}

impl ModelRequest {
    pub fn read(api: Api, body: &Bytes, encoding: Option<&str>, leftovers: &Mutex<Leftovers>) -> Self {
        let json = decompress(body, encoding);
        let body: Value = json.as_ref().and_then(|json| serde_json::from_slice(json).ok()).unwrap_or_default();
        if api == Api::Gemini && body.is_object() {
            return Self::of(api, json, &gemini::outline(&body));
        }
        let leftovers = leftovers.lock().unwrap_or_else(PoisonError::into_inner);
        match json.as_ref().and_then(|json| mended(api, json, &body, &leftovers)) {
            Some(json) => {
                let body = serde_json::from_slice(&json).unwrap_or_default();
                Self { is_mended: true, ..Self::of(api, Some(json), &body) }
            }
            None => Self::of(api, json, &body),
        }
    }

    fn of(api: Api, json: Option<Bytes>, body: &Value) -> Self {
        let history = items(&body[history_field(api)]);
        let effort_in_history = history.iter().rev().find_map(effort_of);
        let formats = [
            &body["response_format"],
            &body["text"]["format"],
            &body["output_config"]["format"],
            &body["output_format"],
        ];
        Self {
            api,
            json: json.filter(|_| body.is_object()),
            is_mended: false,
            model: body["model"].as_str().map(str::to_owned),
            effort: effort_in_history.or(effort_of(body)).map(str::to_owned),
            has_effort_in_history: effort_in_history.is_some(),
            roles: history.iter().map(|message| role(message).to_owned()).collect(),
            is_watchable: !body.is_object() || (body["stream"] == true && body["n"].as_u64().unwrap_or(1) <= 1),
            is_structured: formats.iter().any(|format| format["type"].as_str().is_some_and(|kind| kind != "text")),
            is_background: body["background"] == true,
            is_held_by_server: !body["conversation"].is_null() || !body["thread"].is_null(),
            last_message: history.iter().rfind(|message| message["role"] == "user").map(texts).unwrap_or_default(),
        }
    }

    /// The uncompressed body to send in place of the client's, if that had leftovers.
    pub fn mended(&self) -> Option<Bytes> {
        self.json.clone().filter(|_| self.is_mended)
    }

    /// The efforts that the API accepts. Empty means any.
    pub fn efforts(&self) -> &'static [&'static str] {
        match self.api {
            Api::Messages => &["low", "medium", "high", "max"],
            Api::Gemini => &["low", "high"],
            Api::Chat | Api::Responses => &[],
        }
    }

    /// A last message from the assistant is the start of the answer, which a retry would not continue.
    pub fn can_retry(&self) -> bool {
        let last = self.roles.iter().rfind(|role| !is_instruction(role));
        let is_prefilled = self.api != Api::Responses && last.is_some_and(|role| role == "assistant");
        self.json.is_some() && !is_prefilled && !self.is_background && !self.is_held_by_server
    }
}

#[cfg(test)]
pub fn read(api: Api, body: &Value) -> ModelRequest {
    ModelRequest::read(api, &body.to_string().into(), None, &Mutex::default())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_the_server_holds_or_runs_on_is_not_retried() {
        for body in
            [json!({ "thread": { "type": "create" } }), json!({ "conversation": "c" }), json!({ "background": true })]
        {
            assert!(!read(Api::Responses, &body).can_retry(), "{body}");
        }
        assert!(read(Api::Responses, &json!({ "conversation": null, "background": false })).can_retry());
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
        let request = ModelRequest::read(Api::Responses, &body, Some("zstd"), &Mutex::default());
        assert!(request.is_watchable && request.can_retry() && request.model.is_some());
        let request = ModelRequest::read(Api::Responses, &body, Some("br"), &Mutex::default());
        assert!(request.is_watchable && !request.can_retry());
    }
}
