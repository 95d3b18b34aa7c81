//! Why a retry got no stream, and whether it is worth another try.

use std::time::Duration;

use axum::http::{HeaderMap, StatusCode};
use serde_json::Value;

use super::caller::header;

/// The waits before each further try. A server that asks for longer is left to the agent's own back-off.
const WAITS: [Duration; 3] = [Duration::from_millis(500), Duration::from_secs(1), Duration::from_secs(2)];
const LONGEST_WAIT: Duration = Duration::from_secs(10);

const BODY_WAIT: Duration = Duration::from_secs(5);
const BODY_BYTES: usize = 64 << 10;
const MESSAGE_CHARS: usize = 400;

pub struct Refusal {
    /// None if the server was not reached.
    status: Option<StatusCode>,
    asked_wait: Option<Duration>,
    pub message: String,
}

pub fn is_bad_request(status: StatusCode) -> bool {
    status == StatusCode::BAD_REQUEST || status == StatusCode::UNPROCESSABLE_ENTITY
}

fn asked_wait(headers: &HeaderMap) -> Option<Duration> {
    let number = |name| header(headers, name)?.trim().parse::<f64>().ok();
    Duration::try_from_secs_f64(number("retry-after-ms").map(|wait| wait / 1000.0).or_else(|| number("retry-after"))?)
        .ok()
}

/// In any of the shapes that servers use, on one line, and without the login, which some of them quote.
fn explanation(body: &[u8], sent: &HeaderMap) -> String {
    let json: Value = serde_json::from_slice(body).unwrap_or_default();
    let places =
        [&json["error"]["message"], &json[0]["error"]["message"], &json["error"], &json["message"], &json["detail"]];
    let mut text = places
        .into_iter()
        .find_map(Value::as_str)
        .map_or_else(|| String::from_utf8_lossy(body).into_owned(), str::to_owned);
    for login in
        ["authorization", "x-api-key", "api-key", "x-goog-api-key"].into_iter().filter_map(|name| header(sent, name))
    {
        if let Some(key) = login.split_whitespace().next_back().filter(|key| key.len() >= 8) {
            text = text.replace(key, "[key]");
        }
    }
    text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(MESSAGE_CHARS).collect()
}

impl Refusal {
    /// `sent` are the request's headers.
    pub async fn read(mut response: reqwest::Response, sent: &HeaderMap) -> Self {
        let (status, asked_wait) = (response.status(), asked_wait(response.headers()));
        let mut body = Vec::new();
        let reading = async {
            while body.len() < BODY_BYTES
                && let Ok(Some(chunk)) = response.chunk().await
            {
                body.extend_from_slice(&chunk);
            }
        };
        tokio::time::timeout(BODY_WAIT, reading).await.ok();
        let message = format!("the server answered {}: {}", status.as_u16(), explanation(&body, sent));
        Self { status: Some(status), asked_wait, message: message.trim_end_matches([':', ' ']).to_owned() }
    }

    pub fn unreachable(error: &anyhow::Error) -> Self {
        Self { status: None, asked_wait: None, message: format!("{error:#}") }
    }

    /// One that no server's mood explains.
    pub fn lasting(message: &str) -> Self {
        Self { status: Some(StatusCode::OK), asked_wait: None, message: message.to_owned() }
    }

    pub fn is_bad_request(&self) -> bool {
        self.status.is_some_and(is_bad_request)
    }

    /// Whether the agent may do better by asking again, if need be with a login that it has renewed.
    pub fn may_pass(&self) -> bool {
        self.status.is_none_or(|status| status.is_server_error() || [401, 408, 409, 429].contains(&status.as_u16()))
    }

    /// How long to wait before trying again, after so many waits.
    pub fn wait(&self, waits: usize) -> Option<Duration> {
        let own = WAITS.get(waits).filter(|_| self.may_pass() && self.status != Some(StatusCode::UNAUTHORIZED))?;
        Some(self.asked_wait.unwrap_or(*own)).filter(|wait| *wait <= LONGEST_WAIT)
    }
}

#[test]
fn the_servers_own_words_are_found_without_the_key() {
    let sent = HeaderMap::from_iter([("authorization".parse().unwrap(), "Bearer abcdefgh".parse().unwrap())]);
    for body in [r#"{"error":{"message":"bad\nabcdefgh"}}"#, r#"{"detail":"bad abcdefgh"}"#, "bad abcdefgh\r\n"] {
        assert_eq!(explanation(body.as_bytes(), &sent), "bad [key]");
    }
}
