//! Whose request it is, so that a cut lands in the session that the harness's hooks report.

use axum::http::HeaderMap;
use serde_json::{Value, json};

use super::request::ModelRequest;

pub struct Caller {
    /// The fields that every event and plan request begins with.
    pub fields: Value,
    /// Claude Code and Codex discard a block that never ends. Other clients may keep it, and run a cut call.
    pub drops_open_blocks: bool,
    /// The answer will replace the conversation, so no notice may stand in it.
    pub is_compaction: bool,
}

pub fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok().filter(|value| !value.is_empty())
}

impl Caller {
    /// `stranger` holds the fields for a client that names no session.
    pub fn identify(headers: &HeaderMap, request: &ModelRequest, stranger: &Value) -> Self {
        let known = |harness: &str, session: &str, agent: Option<&str>, is_compaction: bool| Self {
            fields: json!({ "harness": harness, "session": session, "agent": agent }),
            drops_open_blocks: true,
            is_compaction,
        };
        let codex_turn = header(headers, "x-codex-turn-metadata");
        let is_codex =
            codex_turn.is_some() || header(headers, "originator").is_some_and(|name| name.starts_with("codex"));
        let mut caller = if let Some(session) = header(headers, "x-claude-code-session-id") {
            known("claude-code", session, header(headers, "x-claude-code-agent-id"), request.asks_for_summary)
        } else if let Some(session) = header(headers, "session-id").filter(|_| is_codex) {
            let turn: Value = codex_turn.and_then(|turn| serde_json::from_str(turn).ok()).unwrap_or_default();
            let agent = header(headers, "thread-id").filter(|thread| *thread != session);
            known("codex", session, agent, turn["request_kind"] == "compaction")
        } else {
            Self { fields: stranger.clone(), drops_open_blocks: false, is_compaction: false }
        };
        caller.fields["model"] = json!(request.model);
        caller
    }

    /// An event or a plan request: the fields of `own`, and the caller's.
    pub fn with(&self, mut own: Value) -> Value {
        for (name, value) in self.fields.as_object().into_iter().flatten() {
            own[name] = value.clone();
        }
        own
    }
}

#[cfg(test)]
mod tests {
    use super::super::dialect::Api;
    use super::*;

    fn identify(headers: &[(&str, &str)]) -> Caller {
        let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
        let request = ModelRequest::read(Api::Responses, &r#"{"model":"m"}"#.into(), None);
        Caller::identify(&headers, &request, &json!({ "harness": "proxy" }))
    }

    #[test]
    fn a_sub_agent_keeps_the_session_of_its_parent() {
        let claude = identify(&[("x-claude-code-session-id", "s"), ("x-claude-code-agent-id", "a")]);
        assert_eq!(claude.fields, json!({ "harness": "claude-code", "session": "s", "agent": "a", "model": "m" }));
        for (thread, agent) in [("s", None), ("a", Some("a"))] {
            let codex = identify(&[("originator", "codex_exec"), ("session-id", "s"), ("thread-id", thread)]);
            assert_eq!(codex.fields, json!({ "harness": "codex", "session": "s", "agent": agent, "model": "m" }));
        }
    }

    #[test]
    fn a_session_header_alone_does_not_make_a_client_codex() {
        let caller = identify(&[("session-id", "s")]);
        assert!(caller.fields["harness"] == "proxy" && !caller.drops_open_blocks);
    }
}
