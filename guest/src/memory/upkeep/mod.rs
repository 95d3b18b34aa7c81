//! Keeping a project's memory within its caps.

pub mod retention;
