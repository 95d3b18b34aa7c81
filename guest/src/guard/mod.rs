//! Loops: in a stream, among tool calls and across steps, and the journal of what was done about them.

mod baseline;
pub mod calls;
pub mod journal;
pub mod messages;
pub mod pardon;
pub mod policy;
pub mod steps;
pub mod stream;
mod watch;

pub use watch::Watch;
