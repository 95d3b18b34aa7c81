//! What a cut leaves in a client's history that the server would refuse, and how a later request is rid of it.

use std::collections::VecDeque;

use pawl_machine::json::items;
use serde_json::{Value, json};

/// How the ids begin of the messages that pawl adds to a response.
pub const OWN_MESSAGE: &str = "msg_pawl";

/// How many are remembered. Those that can be told by their looks need no memory.
const KEPT: usize = 256;

#[derive(Debug, Clone, PartialEq)]
pub enum Leftover {
    /// Reasoning that was cut, and so has no signature.
    Thinking(String),
    /// An item of Responses that the server has not stored, since its response never ended.
    Item(Value),
    /// The id under which the client knows a response, and that of the retry which the server has stored.
    Response { shown: String, stored: String },
    /// An item's id that the server has used again. Such a server does not look its ids up.
    Reissued(String),
}

#[derive(Default)]
pub struct Leftovers(VecDeque<Leftover>);

impl Leftovers {
    pub fn keep(&mut self, leftover: Leftover) {
        if let Leftover::Reissued(id) = &leftover {
            return self.0.retain(|kept| !matches!(kept, Leftover::Item(item) if item["id"] == id.as_str()));
        }
        if self.0.len() == KEPT {
            self.0.pop_front();
        }
        self.0.push_back(leftover);
    }

    pub fn stored_response(&self, id: &str) -> Option<&str> {
        self.0.iter().rev().find_map(|kept| match kept {
            Leftover::Response { shown, stored } if shown == id => Some(stored.as_str()),
            _ => None,
        })
    }

    /// None if an entry of a request's history may stay as it is. Otherwise what takes its place, if anything does.
    pub fn mended(&self, entry: &Value, model: &str) -> Option<Option<Value>> {
        match entry["id"].as_str() {
            Some(id) if self.is_unstored(id, entry) => {
                let mended = self.whole_item(id, entry).and_then(standing_alone);
                (mended.as_ref() != Some(entry)).then_some(mended)
            }
            _ => self.without_cut_thinking(entry, model).or_else(|| self.without_cut_reasoning(entry).map(Some)),
        }
    }

    fn item(&self, id: &str) -> Option<&Value> {
        self.0.iter().rev().find_map(|kept| match kept {
            Leftover::Item(item) if item["id"] == id => Some(item),
            _ => None,
        })
    }

    fn is_unstored(&self, id: &str, entry: &Value) -> bool {
        let is_cut_reasoning = entry["type"] == "reasoning" && entry["status"] == "incomplete";
        is_cut_reasoning || id.starts_with(OWN_MESSAGE) || self.item(id).is_some()
    }

    fn whole_item(&self, id: &str, entry: &Value) -> Option<Value> {
        let is_reference = entry["type"] == "item_reference" || (entry["type"].is_null() && entry["role"].is_null());
        if is_reference { self.item(id).cloned() } else { Some(entry.clone()) }
    }

    /// In Chat Completions the loop and the retry's reasoning come back as one text, and would lead to another loop.
    /// The field stays, since some servers require it.
    fn without_cut_reasoning(&self, message: &Value) -> Option<Value> {
        let field = ["reasoning_content", "reasoning"].into_iter().find(|field| message[field].is_string())?;
        let whole = message[field].as_str()?;
        let rest = self.0.iter().fold(whole, |rest, kept| match kept {
            Leftover::Thinking(cut) if !cut.trim().is_empty() => {
                rest.trim_start().strip_prefix(cut.trim()).map_or(rest, str::trim_start)
            }
            _ => rest,
        });
        (rest.len() < whole.len()).then(|| {
            let mut mended = message.clone();
            mended[field] = rest.into();
            mended
        })
    }

    /// Other servers sign nothing, and may need their thinking back. Claude refuses whatever is unsigned.
    fn without_cut_thinking(&self, message: &Value, model: &str) -> Option<Option<Value>> {
        let was_cut = |text: &Value| self.0.iter().any(|kept| matches!(kept, Leftover::Thinking(cut) if text == cut));
        let is_cut = |block: &Value| {
            let is_unsigned = block["type"] == "thinking" && block["signature"].as_str().is_none_or(str::is_empty);
            is_unsigned && (model.contains("claude") || was_cut(&block["thinking"]))
        };
        let blocks = items(&message["content"]);
        if !blocks.iter().any(is_cut) {
            return None;
        }
        let kept: Vec<&Value> = blocks.iter().filter(|block| !is_cut(block)).collect();
        let mut mended = message.clone();
        mended["content"] = json!(kept);
        Some((!kept.is_empty()).then_some(mended))
    }
}

/// An item in a form for which the server needs no stored copy, if it has one.
fn standing_alone(mut item: Value) -> Option<Value> {
    let is_empty = items(&item["content"]).is_empty() && !item["content"].is_string();
    match item["type"].as_str() {
        Some("reasoning") if item["encrypted_content"].is_string() => {}
        Some("reasoning") if is_empty || item["status"] == "incomplete" => return None,
        Some("message") | None if is_empty => return None,
        Some("message" | "function_call" | "custom_tool_call") | None => drop(item.as_object_mut()?.remove("id")),
        _ => {}
    }
    Some(item)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(leftovers: impl IntoIterator<Item = Leftover>) -> Leftovers {
        let mut kept = Leftovers::default();
        leftovers.into_iter().for_each(|leftover| kept.keep(leftover));
        kept
    }

    #[test]
    fn only_thinking_that_the_server_would_refuse_is_dropped() {
        let thinking = |text: &str| json!({ "type": "thinking", "thinking": text, "signature": "" });
        let message = |blocks: &[Value]| json!({ "role": "assistant", "content": blocks });
        let both = message(&[thinking("loop"), thinking("retry")]);
        let leftovers = kept([Leftover::Thinking("loop".to_owned())]);
        assert_eq!(leftovers.mended(&both, "qwen"), Some(Some(message(&[thinking("retry")]))));
        assert_eq!(Leftovers::default().mended(&both, "qwen"), None);
        assert_eq!(Leftovers::default().mended(&both, "claude-opus-5-6"), Some(None));
    }

    #[test]
    fn a_reference_to_an_unstored_item_becomes_the_item_or_goes() {
        let call = json!({ "type": "function_call", "id": "fc_1", "call_id": "c" });
        let mut leftovers = kept([call, json!({ "type": "reasoning", "id": "rs_1" })].map(Leftover::Item));
        let mended = |leftovers: &Leftovers, id| leftovers.mended(&json!({ "type": "item_reference", "id": id }), "");
        assert_eq!(mended(&leftovers, "fc_1"), Some(Some(json!({ "type": "function_call", "call_id": "c" }))));
        assert_eq!([mended(&leftovers, "rs_1"), mended(&leftovers, "msg_pawl1a")], [Some(None), Some(None)]);
        leftovers.keep(Leftover::Reissued("rs_1".to_owned()));
        assert_eq!(mended(&leftovers, "rs_1"), None);
    }
}
