//! What every subject of the component rests on.

pub mod error;
pub mod hash;
pub mod language;
pub mod number;
pub mod order;
pub mod paths;
pub mod pattern;
pub mod phrases;
pub mod prose;
pub mod redact;
pub mod text;
pub mod time;
pub mod typed;
pub mod words;
