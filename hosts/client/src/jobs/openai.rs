//! An OpenAI-compatible `/chat/completions` endpoint as a backend.

use anyhow::{Context, Result, anyhow, bail, ensure};
use pawl_harness::model::{Call, REPLY_BYTES, Reply, excerpt, too_long};
use pawl_machine::environment::variable;
use pawl_machine::json::plain;
use pawl_machine::network::Network;
use reqwest::{StatusCode, Url};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const ROUTE: &str = "/chat/completions";

/// What a model that thinks gets on top of the job's own limit.
const THINKING_TOKENS: usize = 8000;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Endpoint {
    pub url: String,
    pub model: String,
    /// The variable that holds the key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key_env: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
}

impl Endpoint {
    pub fn address(&self) -> Result<Url> {
        let url = Url::parse(&self.url).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        let mut url = url.context("the endpoint must be an http or https URL, such as http://127.0.0.1:11434/v1")?;
        let path = format!("{}{ROUTE}", url.path().trim_end_matches('/').trim_end_matches(ROUTE));
        url.set_path(&path);
        Ok(url)
    }

    /// Without the parts that may hold credentials.
    pub fn shown_url(&self) -> String {
        let shown = |url: Url| format!("{}{}", url.origin().ascii_serialization(), url.path().trim_end_matches(ROUTE));
        self.address().map_or_else(|_| "an invalid URL".to_owned(), shown)
    }

    pub fn key(&self) -> Result<Option<String>> {
        match &self.key_env {
            Some(name) => {
                variable(name).map(Some).with_context(|| format!("the variable {name}, for the key, is not set"))
            }
            None => Ok(self.key.clone()),
        }
    }

    pub fn ask(&self, call: &Call) -> Result<Reply> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let answer = runtime.block_on(async {
            let answer = tokio::time::timeout(call.timeout(), self.complete(call)).await;
            answer.unwrap_or_else(|_| Err(anyhow!(call.timed_out())))
        });
        runtime.shutdown_background();
        answer.and_then(|answer| read_answer(&answer)).with_context(|| self.shown_url())
    }

    /// Thinking counts against the limit. The room for it is not given at once, since a small model's server
    /// refuses a limit beyond its context.
    async fn complete(&self, call: &Call) -> Result<Value> {
        let answer = self.complete_within(call, call.max_tokens).await?;
        if !ran_out_thinking(&answer) {
            return Ok(answer);
        }
        let Ok(mut longer) = self.complete_within(call, call.max_tokens + THINKING_TOKENS).await else {
            return Ok(answer);
        };
        for count in ["prompt_tokens", "completion_tokens"] {
            if let Some((first, second)) = answer["usage"][count].as_u64().zip(longer["usage"][count].as_u64()) {
                longer["usage"][count] = first.saturating_add(second).into();
            }
        }
        Ok(longer)
    }

    async fn complete_within(&self, call: &Call, limit: usize) -> Result<Value> {
        let (mut status, mut body) = self.post(call, "max_tokens", limit).await?;
        // OpenAI's reasoning models refuse the name that every other server knows.
        if status == StatusCode::BAD_REQUEST && body.contains("max_completion_tokens") {
            (status, body) = self.post(call, "max_completion_tokens", limit).await?;
        }
        if !status.is_success() {
            let body = self.key()?.map_or_else(|| body.clone(), |key| body.replace(&key, "[key]"));
            let answer: Value = serde_json::from_str(&body).unwrap_or_default();
            bail!("answered {status}: {}", excerpt(answer["error"]["message"].as_str().unwrap_or(&body)));
        }
        serde_json::from_str(&body).context("the answer is not JSON")
    }

    async fn post(&self, call: &Call, limit_name: &str, limit: usize) -> Result<(StatusCode, String)> {
        let messages =
            json!([{ "role": "system", "content": call.system }, { "role": "user", "content": call.prompt }]);
        let mut body = json!({ "model": self.model, "messages": messages });
        body[limit_name] = limit.into();
        let address = self.address()?;
        let client = crate::http::client_builder_for(&address, &Network::of_this_process())?.build()?;
        let mut request = client.post(address).json(&body);
        request = request.header(pawl_harness::launch::OFF_HEADER, "1");
        if let Some(key) = self.key()? {
            request = request.bearer_auth(key);
        }
        let mut response = request.send().await.map_err(reqwest::Error::without_url)?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url)? {
            bytes.extend_from_slice(&chunk);
            ensure!(bytes.len() <= REPLY_BYTES, too_long());
        }
        Ok((response.status(), String::from_utf8_lossy(&bytes).into_owned()))
    }
}

fn ran_out_thinking(answer: &Value) -> bool {
    let (choice, message) = (&answer["choices"][0], &answer["choices"][0]["message"]);
    let text = plain(&message["content"]);
    let has_thought = ["reasoning_content", "reasoning"].iter().any(|field| !plain(&message[field]).is_empty())
        || answer["usage"]["completion_tokens_details"]["reasoning_tokens"].as_u64().is_some_and(|tokens| tokens > 0)
        || text.contains("think>");
    choice["finish_reason"] == "length" && (has_thought || text.trim().is_empty())
}

fn read_answer(answer: &Value) -> Result<Reply> {
    let choice = &answer["choices"][0];
    ensure!(choice["message"].is_object(), "the answer holds no message");
    let text = match &choice["message"]["content"] {
        Value::Array(parts) => parts.iter().map(|part| plain(&part["text"])).collect(),
        content => plain(content),
    };
    Ok(Reply {
        text,
        error: (choice["finish_reason"] == "length").then(|| "the reply was cut at its limit of tokens".to_owned()),
        input_tokens: answer["usage"]["prompt_tokens"].as_u64(),
        output_tokens: answer["usage"]["completion_tokens"].as_u64(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_route_is_added_once_and_credentials_are_not_shown() {
        for url in ["http://me:pw@127.0.0.1:9/v1/?key=k", "http://me:pw@127.0.0.1:9/v1/chat/completions?key=k"] {
            let endpoint = Endpoint { url: url.to_owned(), model: String::new(), key_env: None, key: None };
            assert_eq!(endpoint.address().unwrap().as_str(), "http://me:pw@127.0.0.1:9/v1/chat/completions?key=k");
            assert_eq!(endpoint.shown_url(), "http://127.0.0.1:9/v1");
        }
    }
}
