//! Compiles `patterns.rs` to automata and `languages.rs` to tables, so that a cold hook process builds neither.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use regex_automata::dfa::{StartKind, dense, regex};
use regex_automata::nfa::thompson;
use regex_automata::util::syntax;

#[path = "src/base/words/fold.rs"]
mod fold;
mod languages;
mod patterns;
mod word_tables;

/// An automaton can grow exponentially with its pattern. Better an error than a build that never ends.
const LARGEST_BYTES: usize = 1 << 20;

fn main() {
    println!("cargo::rerun-if-changed=patterns.rs");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("words.rs"), word_tables::source()).expect("OUT_DIR is writable");
    let mut constants = String::new();
    for (name, pattern) in patterns::ALL {
        let regex = regex::Builder::new()
            .syntax(syntax::Config::new().unicode(false).utf8(false).multi_line(true))
            .thompson(thompson::Config::new().utf8(false))
            .dense(
                dense::Config::new()
                    // The tables are a third of the component, so they are kept small.
                    .start_kind(StartKind::Unanchored)
                    .minimize(true)
                    .dfa_size_limit(Some(LARGEST_BYTES))
                    .determinize_size_limit(Some(8 * LARGEST_BYTES)),
            )
            .build(pattern);
        let Ok(regex) = regex.inspect_err(|error| println!("cargo::error=pattern {name}: {error:?}")) else { continue };
        let (forward, padding) = regex.forward().to_bytes_little_endian();
        // It reads only what has matched, so it can be slow, and a tenth of the size.
        let reverse =
            regex.reverse().to_sparse().expect("a dense automaton has a sparse form").to_bytes_little_endian();
        for (direction, bytes) in [("forward", &forward[padding..]), ("reverse", &reverse)] {
            fs::write(out.join(format!("{name}.{direction}")), bytes).expect("OUT_DIR is writable");
        }
        writeln!(constants, "pattern!({name});").expect("a string takes any text");
    }
    fs::write(out.join("patterns.rs"), constants).expect("OUT_DIR is writable");
}
