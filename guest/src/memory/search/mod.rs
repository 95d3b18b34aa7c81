//! Finding experiences by their words and errors: for a recall, and when someone asks.

pub mod documents;
pub mod find;
pub mod hints;
pub mod index;
mod passage;
pub mod rank;
pub mod recall;
pub mod terms;
mod word_index;
