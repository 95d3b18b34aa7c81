//! A log, read as each harness's.

#![no_main]

use std::path::Path;

use pawl_fuzz::transcripts::{self, Harness};

libfuzzer_sys::fuzz_target!(|log: &[u8]| {
    for harness in Harness::ALL {
        let check = |turn: transcripts::LoggedTurn| {
            assert!(turn.offset <= log.len() as u64);
            Ok(())
        };
        transcripts::read(harness, Path::new("log.jsonl"), log, check).ok();
    }
});
