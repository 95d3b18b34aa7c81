//! Finding experiences by their words and errors.

pub mod hints;
pub mod index;
pub mod rank;
pub mod recall;
pub mod terms;
