//! Rewrites a model request for a plan or a retry.

use bytes::Bytes;
use pawl_machine::json::plain;
use pawl_protocol::session::Plan;
use serde_json::value::to_raw_value;
use serde_json::{Value, json};

use super::request::{EFFORT_FIELDS, History, ModelRequest, Object, effort_of, history_field, is_instruction};
use crate::dialect::Api;

/// A retry of a request.
#[derive(Clone, Copy)]
pub struct Retry<'a> {
    pub correction: &'a str,
    /// Whether the first attempt was sent at a lowered effort too.
    pub was_lowered: bool,
}

impl ModelRequest {
    /// The uncompressed body with the plan and the correction applied, or none if they change nothing.
    pub fn rewritten(&self, plan: &Plan, retry: Option<Retry>) -> serde_json::Result<Option<Bytes>> {
        let effort = plan.effort.as_deref().filter(|_| self.effort.is_some());
        let effort = effort.map(|effort| if effort == "off" { "none" } else { effort });
        let has_work = effort.is_some() || plan.strip_before.is_some() || retry.is_some();
        let Some(json) = self.json.as_ref().filter(|_| has_work) else { return Ok(None) };
        if self.api == Api::Gemini {
            return super::gemini::rewritten(json, effort, retry.map(|retry| retry.correction)).map(Some);
        }
        let mut body: Object = serde_json::from_slice(json)?;
        let field = history_field(self.api);
        let mut history = read_history(body.get(field).map_or("[]", |history| history.get()))?;
        let is_stripped = strip_reasoning(&mut history, plan.strip_before.unwrap_or(0))?;
        match effort {
            // A change further back would miss the prompt cache, and unbind the thinking that follows it.
            Some(effort) if self.has_effort_in_history && retry.is_some_and(|retry| !retry.was_lowered) => {
                self.end_with_effort(&mut history, effort)?;
            }
            Some(effort) => self.lower_throughout(&mut body, &mut history, effort)?,
            None => {}
        }
        if let Some(retry) = retry {
            self.add_correction(&mut history, retry.correction)?;
        }
        if is_stripped || retry.is_some() || (effort.is_some() && self.has_effort_in_history) {
            body.insert(field.to_owned(), to_raw_value(&history)?);
        } else if effort.is_none() {
            return Ok(None);
        }
        Ok(Some(serde_json::to_vec(&body)?.into()))
    }

    /// The same in each request, so that each one's history continues the last one's.
    fn lower_throughout(&self, body: &mut Object, history: &mut History, effort: &str) -> serde_json::Result<()> {
        set_effort(body, effort)?;
        for entry in history.iter_mut().filter(|_| self.has_effort_in_history) {
            if effort_of(&serde_json::from_str(entry.get())?) == self.effort.as_deref() {
                let mut message: Object = serde_json::from_str(entry.get())?;
                set_effort(&mut message, effort)?;
                *entry = to_raw_value(&message)?;
            }
        }
        Ok(())
    }

    fn end_with_effort(&self, history: &mut History, effort: &str) -> serde_json::Result<()> {
        let last = if self.api == Api::Responses {
            json!({ "type": "configuration_update", "reasoning": { "effort": effort } })
        } else {
            // Two system messages in a row are refused.
            let last = history.pop_if(|_| self.roles.last().is_some_and(|role| role == "system"));
            let mut message: Object =
                serde_json::from_str(last.as_ref().map_or(r#"{"role":"system","content":[]}"#, |last| last.get()))?;
            message.insert("output_config".to_owned(), to_raw_value(&json!({ "effort": effort }))?);
            json!(message)
        };
        history.push(to_raw_value(&last)?);
        Ok(())
    }

    /// It joins the last message of the user or a tool. Anthropic refuses a user's message after a system message,
    /// Mistral one after a tool's, and many chat templates two in a row.
    fn add_correction(&self, history: &mut History, correction: &str) -> serde_json::Result<()> {
        let is_chat = self.api != Api::Responses;
        for entry in history.iter_mut().rev().filter(|_| is_chat) {
            let mut message: Value = serde_json::from_str(entry.get())?;
            if message["role"].as_str().is_none_or(is_instruction) {
                continue;
            }
            match &mut message["content"] {
                Value::Array(blocks) => blocks.push(json!({ "type": "text", "text": correction })),
                text => *text = format!("{}\n\n{correction}", plain(text)).into(),
            }
            *entry = to_raw_value(&message)?;
            return Ok(());
        }
        history.push(to_raw_value(&if is_chat {
            json!({ "role": "user", "content": correction })
        } else {
            json!({ "type": "message", "role": "user", "content": [{ "type": "input_text", "text": correction }] })
        })?);
        Ok(())
    }
}

/// Responses also takes a bare text, which stands for one message from the user.
fn read_history(json: &str) -> serde_json::Result<History> {
    match serde_json::from_str::<String>(json) {
        Ok(text) => Ok(vec![to_raw_value(&json!({ "role": "user", "content": text }))?]),
        Err(_) => serde_json::from_str(json),
    }
}

/// Only where there is one, since a model that has none would refuse the field.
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
fn strip_reasoning(history: &mut History, before: usize) -> serde_json::Result<bool> {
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
    use super::super::request::read;
    use super::*;

    const STOP: Option<Retry> = Some(Retry { correction: "Stop.", was_lowered: false });

    fn rewritten(api: Api, body: &Value, plan: &Plan, retry: Option<Retry>) -> Option<Value> {
        read(api, body).rewritten(plan, retry).unwrap().map(|json| serde_json::from_slice(&json).unwrap())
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
        let json = ModelRequest::read(Api::Responses, &body.into(), None, &Default::default())
            .rewritten(&plan, STOP)
            .unwrap()
            .unwrap();
        assert!(json.ends_with(br#""reasoning":{"effort":"none","summary":"auto"},"tools":[{"z":1.50,"a":2}]}"#));
        let input = serde_json::from_slice::<Value>(&json).unwrap()["input"].take();
        assert_eq!((&input[0]["content"], &input[1]["content"][0]["text"]), (&json!("a"), &json!("Stop.")));
    }

    #[test]
    fn the_correction_never_makes_two_user_messages_in_a_row() {
        let corrected = |message: Value| {
            let body = json!({ "messages": [message] });
            rewritten(Api::Chat, &body, &Plan::default(), STOP).unwrap()["messages"].take()
        };
        assert_eq!(corrected(json!({ "role": "user", "content": "a" }))[0]["content"], "a\n\nStop.");
        assert_eq!(corrected(json!({ "role": "user", "content": [{}] }))[0]["content"][1]["text"], "Stop.");
        assert_eq!(
            corrected(json!({ "role": "tool", "content": "a" })),
            json!([{ "role": "tool", "content": "a\n\nStop." }])
        );
    }

    #[test]
    fn a_retry_changes_nothing_before_the_last_message_and_still_ends_with_the_system() {
        let system = |effort| json!({ "role": "system", "content": [], "output_config": { "effort": effort } });
        let said = |role, text| json!({ "role": role, "content": text });
        let body =
            |messages: &[&[Value]]| json!({ "output_config": { "effort": "high" }, "messages": messages.concat() });
        let earlier = [said("user", "a"), system("high"), said("assistant", "b")];
        let plan = Plan { effort: Some("low".to_owned()), ..Plan::default() };
        let expected = body(&[&earlier, &[said("user", "c\n\nStop."), system("low")]]);
        for last in [&[said("user", "c")][..], &[said("user", "c"), system("high")]] {
            assert_eq!(rewritten(Api::Messages, &body(&[&earlier, last]), &plan, STOP).unwrap(), expected);
        }
        let always = rewritten(Api::Messages, &body(&[&earlier]), &plan, None).unwrap();
        assert_eq!((&always["messages"][1], effort_of(&always)), (&system("low"), Some("low")));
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
}
