//! A log, read as each harness's.

#![no_main]

use std::path::Path;

// For its mutator.
use pawl_fuzz as _;
use pawl_harness::{logs, registry};

libfuzzer_sys::fuzz_target!(|log: &[u8]| {
    for &harness in registry::ALL {
        let check = |turn: logs::LoggedTurn| {
            assert!(turn.offset <= log.len() as u64);
            Ok(())
        };
        logs::read(harness, Path::new("log.jsonl"), log, check).ok();
    }
});
