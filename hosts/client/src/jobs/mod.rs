//! The model calls that the component queues, and the backends that answer them.

pub mod backend;
mod custom;
pub mod openai;
pub mod worker;

use anyhow::{Context, Result};
use pawl_machine::detached;
use pawl_machine::environment::is_off;

/// Starts the worker, and does not wait for it.
pub fn start_worker() -> Result<()> {
    if is_off() {
        return Ok(());
    }
    detached::spawn(&std::env::current_exe()?, &["jobs", "run", "--no-wait"]).context("cannot start the worker")
}
