//! The page's routes and the fences around them.

use std::sync::Arc;

use anyhow::Result;
use axum::extract::{DefaultBodyLimit, FromRequest, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use include_dir::{Dir, include_dir};
use pawl_client::console::PageConsole;
use pawl_client::http::is_loopback;
use serde_json::{Map, Value, json};
use subtle::ConstantTimeEq;

static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../web");

const BODY_BYTES: usize = 8 << 20;

const TYPES: [(&str, &str); 4] = [
    (".html", "text/html; charset=utf-8"),
    (".js", "text/javascript; charset=utf-8"),
    (".css", "text/css; charset=utf-8"),
    (".svg", "image/svg+xml"),
];

const HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::CACHE_CONTROL, "no-store"),
];

struct Shared {
    console: PageConsole,
    authorization: String,
}

pub fn router(console: PageConsole, token: String) -> Router {
    Router::new()
        .route("/api/query", post(|State(shared), request| answer(shared, request, PageConsole::query)))
        .route("/api/command", post(|State(shared), request| answer(shared, request, PageConsole::command)))
        .route("/api/brief", post(|State(shared), request| answer(shared, request, PageConsole::brief)))
        .route("/api/share", post(|State(shared), request| answer(shared, request, PageConsole::share)))
        .fallback(get(file))
        .layer(DefaultBodyLimit::max(BODY_BYTES))
        .layer(middleware::from_fn(fence))
        .with_state(Arc::new(Shared { console, authorization: format!("Bearer {token}") }))
}

fn refusal(status: StatusCode, kind: &str, message: &str) -> Response {
    (status, Json(json!({ "kind": kind, "message": message }))).into_response()
}

/// Another site can reach loopback under its own name by rebinding DNS, or from its own origin.
fn is_from_the_page(headers: &HeaderMap) -> bool {
    let host = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    host.is_some_and(|host| {
        is_loopback(host.host()) && headers.get(header::ORIGIN).is_none_or(|origin| *origin == format!("http://{host}"))
    })
}

async fn fence(request: Request, next: Next) -> Response {
    if !is_from_the_page(request.headers()) {
        return refusal(StatusCode::FORBIDDEN, "forbidden", "only pawl's own page, at 127.0.0.1 or localhost, may ask");
    }
    (HEADERS, next.run(request).await).into_response()
}

async fn file(address: Uri) -> Response {
    let path = Some(address.path().trim_start_matches('/')).filter(|path| !path.is_empty()).unwrap_or("index.html");
    match PAGE.get_file(path).zip(TYPES.iter().find(|(ending, _)| path.ends_with(ending))) {
        Some((file, (_, kind))) => ([(header::CONTENT_TYPE, *kind)], file.contents()).into_response(),
        None => refusal(StatusCode::NOT_FOUND, "not-found", "the page has no such file"),
    }
}

async fn answer(shared: Arc<Shared>, request: Request, ask: fn(&PageConsole, Value) -> Result<Value>) -> Response {
    let given = request.headers().get(header::AUTHORIZATION).map(|value| value.as_bytes()).unwrap_or_default();
    if !bool::from(given.ct_eq(shared.authorization.as_bytes())) {
        return refusal(StatusCode::UNAUTHORIZED, "unauthorized", "open the whole address that `pawl ui` printed");
    }
    let body = match axum::body::Bytes::from_request(request, &()).await {
        Ok(body) => body,
        Err(rejection) => {
            let message = format!("{}; a request may hold {} MiB", rejection.body_text(), BODY_BYTES >> 20);
            return refusal(rejection.status(), "invalid", &message);
        }
    };
    let request = match serde_json::from_slice::<Map<String, Value>>(&body) {
        Ok(request) if request.get("settings").is_none_or(Value::is_object) => request.into(),
        Ok(_) => return refusal(StatusCode::BAD_REQUEST, "invalid", "`settings` must be an object"),
        Err(error) => return refusal(StatusCode::BAD_REQUEST, "invalid", &format!("not a JSON object: {error}")),
    };
    let answered = tokio::task::spawn_blocking(move || ask(&shared.console, request)).await;
    match answered.map_err(anyhow::Error::from).flatten() {
        Ok(answer) => Json(answer).into_response(),
        Err(error) => match error.downcast_ref() {
            Some(pawl_host::Error::Refused { kind, message }) => refusal(StatusCode::BAD_REQUEST, kind, message),
            _ if pawl_client::is_busy(&error) => {
                refusal(StatusCode::SERVICE_UNAVAILABLE, "busy", &format!("{error:#}"))
            }
            _ => refusal(StatusCode::SERVICE_UNAVAILABLE, "store", &format!("{error:#}")),
        },
    }
}
