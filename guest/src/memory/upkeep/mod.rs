//! Keeping a project's memory within its caps, and under today's rules.

pub mod rebuild;
pub mod retention;
