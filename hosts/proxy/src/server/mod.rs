//! Listens on loopback, refuses what is not from this machine's own programs, and forwards the rest.

mod advisor;
mod caller;
mod exchange;
mod gemini;
mod refusal;
mod request;
mod rewrite;
pub mod upstream;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use axum::{Json, Router};
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use pawl_client::http::{is_loopback, listen_on_loopback};
use pawl_harness::launch::OFF_HEADER;
use pawl_harness::launch::session_note::Note;
use pawl_machine::environment::is_off;
use pawl_machine::home::Home;
use pawl_machine::project;
use pawl_protocol::session;
use serde_json::json;

use self::advisor::Advisor;
use self::caller::{Caller, header};
use self::exchange::Exchange;
use self::request::ModelRequest;
use self::upstream::{Upstream, end_to_end};
use crate::dialect::Api;
use crate::leftovers::Leftovers;

/// The most that is held of a request's body, before and after decompression.
const BODY_BYTES: usize = 64 << 20;

/// What all the listeners of a process share.
pub struct Proxy {
    /// None if pawl is off or the component cannot be loaded. Everything then passes through.
    advisor: Option<Advisor>,
    /// Who a client is taken to be if its headers do not say.
    stranger: session::Caller,
    /// Whether the agent works in this folder. A turn that its hooks have opened keeps their project even so.
    shares_folder: bool,
    /// Where the hooks of the agent that `pawl run` started name its session.
    pub note: Option<Note>,
    /// Gives the user a line.
    pub tell: Box<dyn Fn(&str) + Send + Sync>,
    has_seen_model_request: AtomicBool,
}

#[derive(Clone)]
pub struct Route {
    pub proxy: Arc<Proxy>,
    pub upstream: Arc<Upstream>,
    pub leftovers: Arc<Mutex<Leftovers>>,
}

impl Proxy {
    pub fn new(shares_folder: bool, tell: impl Fn(&str) + Send + Sync + 'static) -> Result<Self> {
        let home = Home::locate()?;
        let complain = |error: &anyhow::Error| {
            home.record_fault("proxy", error);
            tell(&format!("pawl: streams will pass unguarded: {error:#}"));
        };
        let advisor = if is_off() { None } else { Advisor::start(&home).inspect_err(complain).ok() };
        let session = format!("{}-{}", pawl_machine::environment::now(), std::process::id());
        let stranger = session::Caller {
            harness: "proxy".to_owned(),
            session,
            project: project::from_argument(None).ok(),
            ..session::Caller::default()
        };
        Ok(Self {
            advisor,
            stranger,
            shares_folder,
            note: None,
            tell: Box::new(tell),
            has_seen_model_request: AtomicBool::new(false),
        })
    }

    fn unnamed_caller(&self) -> session::Caller {
        let mut caller = self.stranger.clone();
        if let Some((note, session)) = self.note.as_ref().and_then(|note| Some((note, note.session()?))) {
            (caller.harness, caller.session) = (note.harness.to_owned(), session);
        }
        caller
    }

    pub fn has_seen_model_request(&self) -> bool {
        self.has_seen_model_request.load(Ordering::Relaxed)
    }
}

/// Serves on the current runtime for as long as that lasts, and returns the base URL.
pub fn listen(proxy: &Arc<Proxy>, upstream: Upstream, port: u16) -> Result<String> {
    let listener = listen_on_loopback(port)?;
    let address = listener.local_addr()?;
    ensure!(!upstream.is_local_port(address.port()), "the upstream is the proxy's own address");
    let router = Router::new().fallback(serve).with_state(Route {
        proxy: Arc::clone(proxy),
        upstream: Arc::new(upstream),
        leftovers: Arc::default(),
    });
    // Nagle's algorithm would hold small frames back.
    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
    tokio::spawn(axum::serve(listener, router).into_future());
    Ok(format!("http://{address}"))
}

/// In a shape that the clients of all three APIs read.
fn refusal(status: StatusCode, message: &str) -> Response {
    let kind = if status.is_server_error() { "api_error" } else { "invalid_request_error" };
    let error = json!({ "type": kind, "message": format!("pawl proxy: {message}") });
    (status, Json(json!({ "type": "error", "error": error }))).into_response()
}

/// A web page can reach loopback too: under its own name by rebinding DNS, or across origins.
fn is_from_this_machine(headers: &HeaderMap) -> bool {
    let host = header(headers, "host").and_then(|host| host.parse::<Authority>().ok());
    let is_local_page = |origin: &str| origin.parse::<Uri>().is_ok_and(|origin| origin.host().is_some_and(is_loopback));
    // Desktop programs have origins such as `app://…`, which no page can take.
    let page = header(headers, "origin").filter(|origin| origin.starts_with("http") || *origin == "null");
    host.is_some_and(|host| is_loopback(host.host())) && page.is_none_or(is_local_page)
}

async fn serve(State(route): State<Route>, request: Request) -> Response {
    if !is_from_this_machine(request.headers()) {
        return refusal(StatusCode::FORBIDDEN, "only programs on this machine may use it, as 127.0.0.1 or localhost");
    }
    if header(request.headers(), "upgrade").is_some_and(|protocol| protocol.eq_ignore_ascii_case("websocket")) {
        // Codex falls back to HTTP at once on this status.
        return refusal(StatusCode::UPGRADE_REQUIRED, "WebSockets are not guarded; use HTTP");
    }
    forward(route, request).await.unwrap_or_else(|error| refusal(StatusCode::BAD_GATEWAY, &format!("{error:#}")))
}

async fn forward(route: Route, request: Request) -> Result<Response> {
    let (mut head, body) = request.into_parts();
    // Counting tokens does not stream, but its history is checked as strictly.
    let api = Api::of_path(head.uri.path().trim_end_matches("/count_tokens")).filter(|_| head.method == Method::POST);
    route.proxy.has_seen_model_request.fetch_or(api.is_some(), Ordering::Relaxed);

    let mut chunks = body.into_data_stream();
    let mut body = Vec::new();
    while let Some(chunk) = chunks.try_next().await.context("the request broke off")? {
        body.extend_from_slice(&chunk);
        if body.len() > BODY_BYTES {
            let whole = stream::iter([Ok(Bytes::from(body))]).chain(chunks);
            return Ok(passed_on(route.upstream.send(&head, reqwest::Body::wrap_stream(whole)).await?));
        }
    }
    let mut body = Bytes::from(body);

    let advisor = route.proxy.advisor.clone().filter(|_| !head.headers.contains_key(OFF_HEADER));
    if let Some((advisor, api)) = advisor.zip(api) {
        let mut request = ModelRequest::read(api, &body, header(&head.headers, "content-encoding"), &route.leftovers);
        request.model = request.model.or_else(|| gemini::model_in(head.uri.path()));
        if let Some(mended) = request.mended() {
            forget_body(&mut head.headers);
            body = mended;
        }
        if request.is_watchable {
            let mut caller = Caller::identify(&head.headers, &request, &route.proxy.unnamed_caller());
            if route.proxy.shares_folder {
                caller.session.project = route.proxy.stranger.project.clone();
            }
            return Exchange { route, advisor, head, request, caller }.start(body).await;
        }
    }
    Ok(passed_on(route.upstream.send(&head, body.into()).await?))
}

/// Removes the headers that describe a body which has been replaced.
pub fn forget_body(headers: &mut HeaderMap) {
    headers.remove("content-length");
    headers.remove("content-encoding");
}

pub fn passed_on(response: reqwest::Response) -> Response {
    let (status, headers) = (response.status(), end_to_end(response.headers().clone()));
    let mut passed = Response::new(Body::from_stream(response.bytes_stream()));
    (*passed.status_mut(), *passed.headers_mut()) = (status, headers);
    passed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn foreign_hosts_and_pages_are_refused() {
        for (host, origin, is_allowed) in [
            ("127.0.0.1:7295", "", true),
            ("[::1]:7295", "http://localhost:3000", true),
            ("LOCALHOST", "app://editor", true),
            ("", "", false),
            ("127.0.0.1.example:7295", "", false),
            ("127.0.0.1:7295", "https://page.example", false),
            ("127.0.0.1:7295", "null", false),
        ] {
            let headers = [("host", host), ("origin", origin)];
            let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
            assert_eq!(is_from_this_machine(&headers), is_allowed, "{host} {origin}");
        }
    }
}
