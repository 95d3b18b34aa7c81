//! The command's parsers, included by path: depending on the command would compile all of wasmtime for the fuzzer.

#![allow(dead_code, unused_macros, unused_imports, reason = "the targets use only part of what is included")]

extern crate self as pawl_host;

pub mod component;
#[path = "../../../host-shim/src/limits.rs"]
mod limits;
mod mutator;
#[path = "../../../hosts/cli/src/output.rs"]
mod output;
#[path = "../../../hosts/cli/src/transcripts/mod.rs"]
pub mod transcripts;
#[path = "../../../host-shim/src/types.rs"]
mod types;

#[path = "../../../hosts/cli/src/proxy"]
pub mod proxy {
    pub mod dialect;
    mod frames;
    pub mod relay;
    mod think;
}

/// Reading a log looks for no home.
mod home {
    pub fn user_home() -> anyhow::Result<std::path::PathBuf> {
        anyhow::bail!("the fuzzer has no home")
    }

    pub fn variable(_name: &str) -> Option<String> {
        None
    }
}

#[path = "../../../guest/src/base/memory_store.rs"]
mod memory_store;

/// What `memory_store` expects beside it.
mod error {
    pub use pawl_guest::Result;
}

mod store {
    pub use pawl_guest::Store;
    pub type Entry = (String, Vec<u8>);
}

use types::{Channel, Step};
