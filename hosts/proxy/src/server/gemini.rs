//! Reads and rewrites a request in Google's format, which has little in common with the others. With a Google account
//! as the login, it is wrapped in `request`.

use bytes::Bytes;
use pawl_machine::json::items;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use super::request::{History, Object};

const WRAPPER: &str = "request";

/// What the rest of the proxy needs of it, in the form of Chat Completions.
pub fn outline(body: &Value) -> Value {
    let request = body.get(WRAPPER).unwrap_or(body);
    let config = &request["generationConfig"];
    let role = |content: &Value| match content["role"].as_str() {
        Some("model") => "assistant",
        _ if items(&content["parts"]).iter().any(|part| part["functionResponse"].is_object()) => "tool",
        _ => "user",
    };
    let messages: Vec<Value> =
        items(&request["contents"]).iter().map(|content| json!({ "role": role(content) })).collect();
    let is_structured = config["responseMimeType"].as_str().is_some_and(|kind| kind != "text/plain");
    json!({
        "model": body["model"],
        "stream": true,
        "n": config["candidateCount"],
        "messages": messages,
        "reasoning_effort": config["thinkingConfig"]["thinkingLevel"].as_str().map(str::to_lowercase),
        "response_format": { "type": if is_structured { "json" } else { "text" } },
    })
}

/// As in `/v1beta/models/NAME:streamGenerateContent`.
pub fn model_in(path: &str) -> Option<String> {
    Some(path.rsplit_once("/models/")?.1.split_once(':')?.0.to_owned())
}

pub fn rewritten(json: &[u8], effort: Option<&str>, correction: Option<&str>) -> serde_json::Result<Bytes> {
    let mut body: Object = serde_json::from_slice(json)?;
    if let Some(inner) = body.get_mut(WRAPPER) {
        *inner = serde_json::from_slice(&rewritten(inner.get().as_bytes(), effort, correction)?)?;
        return Ok(serde_json::to_vec(&body)?.into());
    }
    if let Some((config, effort)) = body.get_mut("generationConfig").zip(effort) {
        let mut fields: Object = serde_json::from_str(config.get())?;
        if let Some(thinking) = fields.get_mut("thinkingConfig") {
            change(thinking, |thinking| thinking["thinkingLevel"] = effort.to_uppercase().into())?;
        }
        *config = to_raw_value(&fields)?;
    }
    if let Some((contents, correction)) = body.get_mut("contents").zip(correction) {
        let mut history: History = serde_json::from_str(contents.get())?;
        history.last_mut().map(|last| change(last, |content| correct(content, correction))).transpose()?;
        *contents = to_raw_value(&history)?;
    }
    Ok(serde_json::to_vec(&body)?.into())
}

fn change(raw: &mut Box<RawValue>, edit: impl FnOnce(&mut Value)) -> serde_json::Result<()> {
    let mut value = Value::Object(serde_json::from_str(raw.get())?);
    edit(&mut value);
    *raw = to_raw_value(&value)?;
    Ok(())
}

/// After calls it joins the last result, since that turn must have exactly as many parts as there were calls.
fn correct(content: &mut Value, correction: &str) {
    let Some(parts) = content["parts"].as_array_mut() else { return };
    match parts.iter_mut().rev().find_map(|part| part.pointer_mut("/functionResponse/response")?.as_object_mut()) {
        Some(response) => drop(response.insert("note".to_owned(), correction.into())),
        None => parts.push(json!({ "text": correction })),
    }
}

#[test]
fn the_correction_joins_the_last_turn_and_the_level_is_lowered() {
    let request = |level: &str, parts: Value| {
        let config = json!({ "thinkingConfig": { "thinkingLevel": level } });
        json!({ "model": "m", "request": { "contents": [{ "role": "user", "parts": parts }], "generationConfig": config } })
    };
    let result = |response: Value| json!([{ "functionResponse": { "response": response } }]);
    for (before, after) in [
        (json!([{ "text": "a" }]), json!([{ "text": "a" }, { "text": "Stop." }])),
        (result(json!({ "output": "a" })), result(json!({ "output": "a", "note": "Stop." }))),
    ] {
        let body = request("HIGH", before);
        assert_eq!(outline(&body)["reasoning_effort"], "high");
        let json = rewritten(body.to_string().as_bytes(), Some("low"), Some("Stop.")).unwrap();
        assert_eq!(serde_json::from_slice::<Value>(&json).unwrap(), request("LOW", after));
    }
}
