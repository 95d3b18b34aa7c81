//! What every subject of the component rests on.

pub mod error;
pub mod hash;
pub mod language;
#[cfg(test)]
pub mod memory_store;
pub mod pattern;
pub mod project;
pub mod redact;
pub mod store;
pub mod text;
pub mod time;
