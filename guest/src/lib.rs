//! The pawl component. Every decision is made here, from the arguments and the store alone.
//!
//! This crate is plain Rust that also builds natively, for unit tests and benchmarks. Its functions are
//! those of the WIT; `bindings` is the one module that knows about WebAssembly. The modules are layers,
//! which `tests/layers.rs` lists and checks.

mod app;
mod base;
#[cfg(target_family = "wasm")]
mod bindings;
mod guard;
mod memory;
mod project;
mod queue;
mod settings;
mod skills;
mod store;
mod trace;
mod turn;

use pawl_protocol::{Evaluation, Query, Selection, Turn};
use serde_json::json;

use self::base::error::parse;
pub use self::base::error::{Error, Result};
pub use self::guard::Watch;
#[cfg(not(target_family = "wasm"))]
pub use self::guard::stream::{Detector, SEEDS};
#[cfg(not(target_family = "wasm"))]
pub use self::memory::leads::chance::fitting;
use self::store::transact;
pub use self::store::{MemoryStore, Store};

/// `turns.evaluate-turn`.
pub fn evaluate_turn(store: &mut dyn Store, turn: Turn, now: u64) -> Result<Evaluation> {
    let turn = turn::Turn::parse(turn)?;
    transact(store, now, |tx| memory::learn::evaluate(tx, &turn))
}

/// `experiences.select-experiences`.
pub fn select_experiences(store: &mut dyn Store, query: &Query, now: u64) -> Result<Selection> {
    transact(store, now, |tx| memory::search::recall::select(tx, query))
}

/// `session.handle`.
pub fn handle(store: &mut dyn Store, event: &str, now: u64) -> Result<String> {
    transact(store, now, |tx| Ok(json!(app::session::handle(tx, parse("event", event)?)?).to_string()))
}

/// `session.plan`.
pub fn plan(store: &mut dyn Store, request: &str, now: u64) -> Result<String> {
    transact(store, now, |tx| Ok(json!(app::session::plan(tx, &parse("request", request)?)?).to_string()))
}

/// `jobs.next-job`.
pub fn next_job(store: &mut dyn Store, worker: &str, now: u64) -> Result<Option<String>> {
    transact(store, now, |tx| Ok(app::jobs::next(tx, &parse("worker", worker)?)?.map(|job| json!(job).to_string())))
}

/// `jobs.complete-job`.
pub fn complete_job(store: &mut dyn Store, result: &str, now: u64) -> Result<()> {
    transact(store, now, |tx| app::jobs::complete(tx, &parse("result", result)?))
}

/// `console.query`.
pub fn query(store: &mut dyn Store, request: &str, now: u64) -> Result<String> {
    transact(store, now, |tx| Ok(app::console::query(tx, parse("query", request)?)?.to_string()))
}

/// `console.command`.
pub fn command(store: &mut dyn Store, request: &str, now: u64) -> Result<String> {
    transact(store, now, |tx| Ok(app::console::command(tx, parse("command", request)?)?.to_string()))
}
