//! The model calls that the component queues, and the backends that answer them.

pub mod backend;
mod custom;
pub mod openai;
pub mod worker;

use std::process::Command;

use anyhow::{Context, Result};
use pawl_machine::environment::is_off;
use pawl_machine::platform;

/// Starts the worker, and does not wait for it.
pub fn start_worker() -> Result<()> {
    if is_off() {
        return Ok(());
    }
    let mut command = Command::new(std::env::current_exe()?);
    platform::spawn_detached(command.args(["jobs", "run", "--no-wait"])).context("cannot start the worker")
}
