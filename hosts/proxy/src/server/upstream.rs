//! The one server that requests go to. Its URL may hold credentials, so only its origin is ever shown.

use std::fmt;

use anyhow::{Context, Result};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Uri, header};
use pawl_client::http;
use pawl_machine::network::Network;
use reqwest::{Body, Client, Response, Url};

/// Headers that are about one connection, and not about the message.
const HOP_HEADERS: &[&str] = &[
    "connection",
    "expect",
    "host",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
    super::OFF_HEADER,
];

pub struct Upstream {
    url: Url,
    /// A header, and where a request that carries it goes instead.
    with_header: Option<(&'static str, Url)>,
    client: Client,
}

pub fn end_to_end(mut headers: HeaderMap) -> HeaderMap {
    let listed = headers.get_all(header::CONNECTION).iter().filter_map(|names| names.to_str().ok());
    let listed: Vec<String> = listed.flat_map(|names| names.split(',')).map(|name| name.trim().to_owned()).collect();
    for name in listed.iter().map(String::as_str).chain(HOP_HEADERS.iter().copied()) {
        headers.remove(name);
    }
    headers
}

/// What ends the base and begins the path is written once, so a client's base URL may have `/v1` or not.
fn join(base: &Url, uri: &Uri) -> Url {
    let (prefix, path) = (base.path().trim_end_matches('/'), uri.path());
    let overlaps =
        |at: &usize| path.strip_prefix(&prefix[*at..]).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    let kept = prefix.match_indices('/').map(|(at, _)| at).find(overlaps).unwrap_or(prefix.len());
    let query: Vec<&str> = base.query().into_iter().chain(uri.query()).collect();
    let mut url = base.clone();
    url.set_path(&format!("{}{path}", &prefix[..kept]));
    url.set_query((!query.is_empty()).then(|| query.join("&")).as_deref());
    url
}

impl Upstream {
    pub fn new(url: &str, network: &Network) -> Result<Self> {
        let url = Url::parse(url).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        let url = url.context("expected an http or https URL, such as http://127.0.0.1:8080/v1")?;
        let client = http::client_builder_for(&url, network)?.build().context("cannot set up HTTPS")?;
        Ok(Self { url, with_header: None, client })
    }

    pub fn or_with_header(self, header: &'static str, url: &str) -> Result<Self> {
        Ok(Self { with_header: Some((header, Url::parse(url)?)), ..self })
    }

    pub fn is_local_port(&self, port: u16) -> bool {
        self.url.port_or_known_default() == Some(port) && matches!(self.url.host_str(), Some("127.0.0.1" | "localhost"))
    }

    fn address(&self, request: &Parts) -> Url {
        let special = self.with_header.as_ref().filter(|(header, _)| request.headers.contains_key(*header));
        join(special.map_or(&self.url, |(_, url)| url), &request.uri)
    }

    /// Dropping the future or the response closes the connection, which stops the model.
    pub async fn send(&self, request: &Parts, body: Body) -> Result<Response> {
        let url = self.address(request);
        let origin = url.origin().ascii_serialization();
        let mut headers = end_to_end(request.headers.clone());
        // Client libraries insist on sending some key, which must not displace a login in the URL.
        if !url.username().is_empty() || url.password().is_some() {
            headers.remove(header::AUTHORIZATION);
        }
        let response = self.client.request(request.method.clone(), url).headers(headers).body(body).send().await;
        response.map_err(reqwest::Error::without_url).with_context(|| format!("cannot reach {origin}"))
    }
}

impl fmt::Display for Upstream {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.url.origin().ascii_serialization())
    }
}

#[cfg(test)]
mod tests {
    use axum::http::Request;

    use super::*;

    #[test]
    fn paths_are_joined_without_doubling_and_never_change_the_host() {
        for (base, path, joined) in [
            ("http://h", "/v1/messages?beta=true", "http://h/v1/messages?beta=true"),
            ("http://h/v1/", "/v1/responses", "http://h/v1/responses"),
            ("http://h/v1", "/responses", "http://h/v1/responses"),
            ("http://h/v1", "/v1beta/models", "http://h/v1/v1beta/models"),
            ("http://h/api/v1", "/v1/models", "http://h/api/v1/models"),
            ("http://h/api/v1", "/api/v1/models", "http://h/api/v1/models"),
            ("http://h/anthropic?key=k", "/v1/messages?a=%20", "http://h/anthropic/v1/messages?key=k&a=%20"),
            ("http://h", "//other/x", "http://h//other/x"),
            ("http://h", "http://other/x", "http://h/x"),
        ] {
            assert_eq!(join(&base.parse().unwrap(), &path.parse().unwrap()).as_str(), joined);
        }
    }

    #[test]
    fn a_chatgpt_login_goes_to_its_own_server() {
        let upstream = Upstream::new("http://localhost/v1", &Network::default())
            .unwrap()
            .or_with_header("chatgpt-account-id", "http://localhost/codex")
            .unwrap();
        for (name, path) in [("chatgpt-account-id", "/codex/responses"), ("authorization", "/v1/responses")] {
            let (request, ()) = Request::post("/responses").header(name, "x").body(()).unwrap().into_parts();
            assert_eq!(upstream.address(&request).path(), path);
        }
    }
}
