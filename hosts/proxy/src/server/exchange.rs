//! One streamed model request, from its plan through any retries to its end.

use std::sync::PoisonError;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use axum::body::Body;
use axum::http::request::Parts;
use axum::http::{HeaderValue, header as names};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures_util::stream;
use pawl_protocol::session::{self, Effect, Event, EventKind, Plan};
use pawl_protocol::{Channel, Values, Verdict};
use serde_json::json;
use tokio::sync::mpsc;

use super::advisor::Advisor;
use super::caller::{Caller, header};
use super::refusal::{Refusal, is_bad_request};
use super::request::ModelRequest;
use super::rewrite::Retry;
use super::upstream::end_to_end;
use super::{Route, forget_body, passed_on};
use crate::dialect::Api;
use crate::relay::Relay;

const CANCEL_WAIT: Duration = Duration::from_secs(10);

type ToClient = mpsc::Sender<reqwest::Result<Bytes>>;

pub struct Exchange {
    pub route: Route,
    pub advisor: Advisor,
    pub head: Parts,
    pub request: ModelRequest,
    pub caller: Caller,
}

/// One upstream request.
struct Attempt {
    /// How many were cut before it.
    number: u32,
    plan: Plan,
    sent_at: Instant,
    first_text_ms: Option<u64>,
}

/// How an attempt ends early.
enum Cut {
    Retry { correction: String, notice: Option<String> },
    Stop { text: String },
}

impl Attempt {
    fn elapsed_ms(&self) -> u64 {
        self.sent_at.elapsed().as_millis() as u64
    }
}

fn is_event_stream(response: &reqwest::Response) -> bool {
    // Some servers stream without naming a type.
    let kind = header(response.headers(), "content-type");
    response.status().is_success() && kind.is_none_or(|kind| kind.to_ascii_lowercase().starts_with("text/event-stream"))
}

fn is_compressed(response: &reqwest::Response) -> bool {
    header(response.headers(), "content-encoding").is_some_and(|encoding| encoding != "identity")
}

/// A whole response of pawl's own, with one text.
fn own_response(text: &str) -> Response {
    let id = format!("resp_pawl{}", pawl_machine::environment::now());
    let opening =
        json!({ "type": "response.created", "sequence_number": 0, "response": { "id": id, "object": "response" } });
    let mut relay = Relay::new(Api::Responses, true);
    relay.push(format!("event: response.created\ndata: {opening}\n\n").as_bytes());
    relay.advance(|_, _| None::<()>);
    relay.stop(text);
    ([(names::CONTENT_TYPE, "text/event-stream")], relay.take_output()).into_response()
}

impl Exchange {
    pub async fn start(mut self, body: Bytes) -> Result<Response> {
        let mut attempt = self.plan(0).await;
        let can_end_turn =
            self.caller.is_ended_by_proxy && !self.caller.is_compaction && self.request.api == Api::Responses;
        if let Some(text) = attempt.plan.ended.as_deref().filter(|_| can_end_turn) {
            return Ok(own_response(text));
        }
        if attempt.plan.watch.is_some() {
            self.head.headers.insert(names::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        }
        let response = self.send_first(&mut attempt.plan, body).await?;
        if attempt.plan.watch.is_none() || !is_event_stream(&response) {
            return Ok(passed_on(response));
        }
        if is_compressed(&response) {
            self.advisor.record_fault(anyhow!("the upstream compressed a stream, which therefore passed unguarded"));
            return Ok(passed_on(response));
        }

        // With room for one chunk, a slow client slows the upstream instead of filling memory.
        let (client, mut chunks) = mpsc::channel(1);
        let mut guarded = Response::new(Body::from_stream(stream::poll_fn(move |context| chunks.poll_recv(context))));
        (*guarded.status_mut(), *guarded.headers_mut()) = (response.status(), end_to_end(response.headers().clone()));
        guarded.headers_mut().remove(names::CONTENT_LENGTH);
        tokio::spawn(async move {
            tokio::select! {
                () = client.closed() => {}
                () = self.relay(attempt, response, &client) => {}
            }
        });
        Ok(guarded)
    }

    async fn plan(&self, number: u32) -> Attempt {
        let request = &self.request;
        let asked = session::ModelRequest {
            caller: self.caller.session.clone(),
            attempt: number,
            effort: request.effort.clone(),
            efforts: request.efforts().iter().map(|effort| effort.to_string()).collect(),
            roles: request.roles.clone(),
        };
        let plan = self.advisor.plan(asked).await;
        Attempt { number, plan, sent_at: Instant::now(), first_text_ms: None }
    }

    /// If the server refuses what the plan changed, it gets the client's own body, and the plan loses those changes.
    async fn send_first(&mut self, plan: &mut Plan, body: Bytes) -> Result<reqwest::Response> {
        let rewritten = self.request.rewritten(plan, None).unwrap_or_else(|error| {
            self.advisor.record_fault(anyhow!("a request could not be rewritten: {:?}", error.classify()));
            None
        });
        if let Some(rewritten) = rewritten {
            let response = self.send_rewritten(rewritten).await?;
            if !is_bad_request(response.status()) {
                return Ok(response);
            }
            (plan.effort, plan.strip_before) = (None, None);
        }
        self.route.upstream.send(&self.head, body.into()).await
    }

    async fn send_rewritten(&self, body: Bytes) -> Result<reqwest::Response> {
        let mut head = self.head.clone();
        forget_body(&mut head.headers);
        self.route.upstream.send(&head, body.into()).await
    }

    /// A client that is gone is noticed by whoever waits for the channel to close.
    async fn flush(&self, relay: &mut Relay, client: &ToClient) {
        for leftover in relay.take_leftovers() {
            self.route.leftovers.lock().unwrap_or_else(PoisonError::into_inner).keep(leftover);
        }
        let output = relay.take_output();
        if !output.is_empty() {
            client.send(Ok(output)).await.ok();
        }
    }

    async fn relay(&mut self, mut attempt: Attempt, mut response: reqwest::Response, client: &ToClient) {
        let mut relay = Relay::new(self.request.api, self.caller.drops_open_blocks);
        let was_lowered = attempt.plan.effort.is_some();
        // With the same key, a server would replay the loop or refuse the new body.
        self.head.headers.remove("idempotency-key");
        let (last_words, may_pass) = loop {
            let (correction, notice) = match self.watch(&mut attempt, response, &mut relay, client).await {
                None => return,
                Some(Cut::Stop { text }) => break (text, false),
                Some(Cut::Retry { correction, notice }) => (correction, notice),
            };
            let is_read_by_a_person = !self.caller.is_compaction && !self.request.is_structured;
            relay.splice(notice.as_deref().filter(|_| is_read_by_a_person));
            self.flush(&mut relay, client).await;
            attempt = self.plan(attempt.number + 1).await;
            response = match self.retry(&mut attempt.plan, Retry { correction: &correction, was_lowered }).await {
                Ok(response) => response,
                Err(refusal) => {
                    let text = format!("pawl cut a loop, and the retry failed: {}", refusal.message);
                    (self.route.proxy.tell)(&text);
                    break (text, refusal.may_pass());
                }
            };
        };
        if let Some(id) = relay.response_id().filter(|_| self.request.is_background) {
            self.cancel(id).await.unwrap_or_else(|error| self.advisor.record_fault(error));
        }
        if may_pass {
            relay.pass_on(&last_words);
        } else if self.caller.is_compaction {
            relay.fail(&last_words);
        } else if self.request.is_structured {
            relay.truncate();
        } else {
            relay.stop(&last_words);
        }
        self.flush(&mut relay, client).await;
    }

    /// A response in the background does not stop when its stream is closed.
    async fn cancel(&self, id: &str) -> Result<()> {
        let (mut head, uri) = (self.head.clone(), &self.head.uri);
        let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
        head.uri = format!("{}/{id}/cancel{query}", uri.path().trim_end_matches('/')).parse()?;
        forget_body(&mut head.headers);
        let answer = tokio::time::timeout(CANCEL_WAIT, self.route.upstream.send(&head, "{}".into())).await;
        let status = answer.map_err(|_| anyhow!("a response in the background was not cancelled in time"))??.status();
        ensure!(status.is_success(), "a response in the background could not be cancelled: {status}");
        Ok(())
    }

    /// A model may lack the lower effort, so a request that is refused goes once more with the correction alone.
    async fn retry(&self, plan: &mut Plan, retry: Retry<'_>) -> Result<reqwest::Response, Refusal> {
        let mut waits = 0;
        loop {
            let body = self.request.rewritten(plan, Some(retry)).ok().flatten();
            let body = body.ok_or_else(|| Refusal::lasting("the request's messages could not be read"))?;
            let refusal = match self.send_rewritten(body).await {
                Ok(response) if is_event_stream(&response) && !is_compressed(&response) => return Ok(response),
                Ok(response) if response.status().is_success() => {
                    Refusal::lasting("the server did not answer with a stream")
                }
                Ok(response) => Refusal::read(response, &self.head.headers).await,
                Err(error) => Refusal::unreachable(&error),
            };
            if refusal.is_bad_request() && (plan.effort.is_some() || plan.strip_before.is_some()) {
                (plan.effort, plan.strip_before) = (None, None);
                continue;
            }
            let Some(wait) = refusal.wait(waits) else { return Err(refusal) };
            tokio::time::sleep(wait).await;
            waits += 1;
        }
    }

    /// Relays a response until it ends or is cut. Either way the upstream connection is then let go.
    async fn watch(
        &self,
        attempt: &mut Attempt,
        mut response: reqwest::Response,
        relay: &mut Relay,
        client: &ToClient,
    ) -> Option<Cut> {
        let mut guard = self.advisor.guard();
        let mut watch = match &attempt.plan.watch {
            Some(settings) => {
                guard.watch(&json!(settings).to_string()).map_err(|error| self.advisor.record_fault(error)).ok()
            }
            None => None,
        };
        loop {
            let verdict = relay.advance(|channel: Channel, text: &str| {
                attempt.first_text_ms = attempt.first_text_ms.or_else(|| Some(attempt.elapsed_ms()));
                let verdict = watch.as_mut()?.feed_chunk(channel, text);
                verdict.unwrap_or_else(|error| {
                    self.advisor.record_fault(error);
                    watch = None;
                    None
                })
            });
            self.flush(relay, client).await;
            if let Some(verdict) = verdict {
                // A second JSON document cannot follow half of one.
                let is_half_sent = self.request.is_structured && relay.has_answer;
                let can_retry = self.request.can_retry() && relay.can_splice() && !is_half_sent;
                match self.decide(attempt, verdict, can_retry).await {
                    Some(cut) => return Some(cut),
                    None => continue,
                }
            }
            match response.chunk().await {
                Ok(Some(chunk)) => relay.push(&chunk),
                end => {
                    relay.drain();
                    self.flush(relay, client).await;
                    // A stream that broke must not look as if it had ended.
                    client.send(Err(end.err()?)).await.ok();
                    return None;
                }
            }
        }
    }

    async fn decide(&self, attempt: &Attempt, verdict: Verdict, can_retry: bool) -> Option<Cut> {
        let effort = self.request.effort.as_ref().map(|asked| attempt.plan.effort.as_ref().unwrap_or(asked));
        let mut details = Values::from([
            ("ttftMs".to_owned(), json!(attempt.first_text_ms)),
            ("elapsedMs".to_owned(), json!(attempt.elapsed_ms())),
        ]);
        if let Some(effort) = effort {
            details.insert("effort".to_owned(), json!(effort));
        }
        if self.caller.is_compaction {
            details.insert("purpose".to_owned(), json!("compaction"));
        }
        let cut = EventKind::Cut { verdict, attempt: attempt.number, last: !can_retry, details };
        // If the store cannot answer, an empty one does, which would not know the user's modes.
        let settings = attempt.plan.watch.clone().unwrap_or_default();
        let event = Event { settings, ..Event::new(self.caller.session.clone(), cut) };
        let (mut correction, mut stop, mut notice) = (None, None, None);
        for effect in self.advisor.cut(event).await {
            match effect {
                Effect::Retry { text } => correction = Some(text),
                Effect::Stop { text } => stop = Some(text),
                Effect::Notify { text, .. } => {
                    (self.route.proxy.tell)(&text);
                    notice = Some(text);
                }
                _ => {}
            }
        }
        stop.map(|text| Cut::Stop { text }).or(correction.map(|correction| Cut::Retry { correction, notice }))
    }
}
