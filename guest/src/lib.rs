//! The pawl component. Every decision is made here, from the arguments and the store alone.
//!
//! This crate is plain Rust that also builds natively, for unit tests and benchmarks. Its functions are
//! those of the WIT; `bindings` is the one module that knows about WebAssembly.

mod base;
#[cfg(target_family = "wasm")]
mod bindings;
mod console;
mod guard;
mod jobs;
mod memory;
#[cfg(test)]
mod protocol_doc;
mod session;
mod settings;
mod skills;
mod trace;

use serde_json::json;

use base::error::parse;
pub use base::error::{Error, Result};
pub use base::project::Place;
pub use base::store::Store;
use base::store::transact;
pub use guard::{Channel, Verdict, Watch};
pub use memory::recall::{Item, Query, Selection};
pub use memory::turn::{Evaluation, Turn};
pub use trace::call::Step;

/// `turns.evaluate-turn`. `details` is `TurnDetails` as JSON.
pub fn evaluate_turn(store: &mut dyn Store, mut turn: Turn, details: Option<&str>, now: u64) -> Result<Evaluation> {
    turn.details = parse("details", details.unwrap_or("{}"))?;
    transact(store, now, |tx| memory::learn::evaluate(tx, &turn))
}

/// `experiences.select-experiences`.
pub fn select_experiences(store: &mut dyn Store, query: &Query, now: u64) -> Result<Selection> {
    transact(store, now, |tx| memory::recall::select(tx, query))
}

/// `session.handle`.
pub fn handle(store: &mut dyn Store, event: &str, now: u64) -> Result<String> {
    transact(store, now, |tx| Ok(json!(session::handle(tx, parse("event", event)?)?).to_string()))
}

/// `session.plan`.
pub fn plan(store: &mut dyn Store, request: &str, now: u64) -> Result<String> {
    transact(store, now, |tx| Ok(json!(session::plan(tx, &parse("request", request)?)?).to_string()))
}

/// `jobs.next-job`.
pub fn next_job(store: &mut dyn Store, worker: &str, now: u64) -> Result<Option<String>> {
    transact(store, now, |tx| Ok(jobs::next(tx, &parse("worker", worker)?)?.map(|job| json!(job).to_string())))
}

/// `jobs.complete-job`.
pub fn complete_job(store: &mut dyn Store, result: &str, now: u64) -> Result<()> {
    transact(store, now, |tx| jobs::complete(tx, &parse("result", result)?))
}

/// `console.query`.
pub fn query(store: &mut dyn Store, request: &str, now: u64) -> Result<String> {
    transact(store, now, |tx| Ok(console::query(tx, parse("query", request)?)?.to_string()))
}

/// `console.command`.
pub fn command(store: &mut dyn Store, request: &str, now: u64) -> Result<String> {
    transact(store, now, |tx| Ok(console::command(tx, parse("command", request)?)?.to_string()))
}
