//! Whose request it is, so that a cut lands in the session that the harness's hooks report.

use axum::http::HeaderMap;
use pawl_harness::launch::{self, Sender};
use pawl_harness::registry;
use pawl_protocol::session;

use super::request::ModelRequest;

/// The fields are those of a [`Sender`].
pub struct Caller {
    pub session: session::Caller,
    pub drops_open_blocks: bool,
    pub is_compaction: bool,
    pub is_ended_by_proxy: bool,
}

pub fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok().filter(|value| !value.is_empty())
}

struct Received<'a>(&'a HeaderMap, &'a ModelRequest);

impl launch::Request for Received<'_> {
    fn header(&self, name: &str) -> Option<&str> {
        header(self.0, name)
    }

    fn last_message_holds(&self, text: &str) -> bool {
        self.1.last_message.iter().any(|part| part.contains(text))
    }
}

impl Caller {
    /// `stranger` stands for a client that names no session.
    pub fn identify(headers: &HeaderMap, request: &ModelRequest, stranger: &session::Caller) -> Self {
        let model = request.model.clone();
        for harness in registry::ALL {
            if let Some(sender) = harness.proxied().and_then(|proxied| proxied.identify(&Received(headers, request))) {
                let Sender { session, agent, is_compaction, drops_open_blocks, is_ended_by_proxy } = sender;
                let harness = harness.name().to_owned();
                let session = session::Caller { harness, session, agent, model, ..session::Caller::default() };
                return Self { session, drops_open_blocks, is_compaction, is_ended_by_proxy };
            }
        }
        Self {
            session: session::Caller { model, ..stranger.clone() },
            drops_open_blocks: false,
            is_compaction: false,
            is_ended_by_proxy: false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dialect::Api;

    fn session_of(harness: &str, agent: Option<&str>) -> session::Caller {
        serde_json::from_value(serde_json::json!({ "harness": harness, "session": "s", "agent": agent, "model": "m" }))
            .unwrap()
    }

    fn identify(headers: &[(&str, &str)]) -> Caller {
        let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
        let request = ModelRequest::read(Api::Responses, &r#"{"model":"m"}"#.into(), None, &Default::default());
        Caller::identify(
            &headers,
            &request,
            &session::Caller { harness: "proxy".to_owned(), ..session::Caller::default() },
        )
    }

    #[test]
    fn a_sub_agent_keeps_the_session_of_its_parent() {
        let claude = identify(&[("x-claude-code-session-id", "s"), ("x-claude-code-agent-id", "a")]);
        assert_eq!(claude.session, session_of("claude-code", Some("a")));
        for (thread, agent) in [("s", None), ("a", Some("a"))] {
            let codex = identify(&[("originator", "codex_exec"), ("session-id", "s"), ("thread-id", thread)]);
            assert_eq!(codex.session, session_of("codex", agent));
        }
    }

    #[test]
    fn a_session_header_alone_does_not_make_a_client_codex() {
        let caller = identify(&[("session-id", "s")]);
        assert!(caller.session.harness == "proxy" && !caller.drops_open_blocks);
    }
}
