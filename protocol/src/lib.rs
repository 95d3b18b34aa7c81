//! What hosts and the component say to each other. The guest and the Rust hosts share these types, and
//! `./x generate` writes the TypeScript types, the Python types and the reference pages from them.

pub mod console;
pub mod jobs;
pub mod library;
pub mod limits;
mod records;
pub mod session;
pub mod settings;
pub mod tools;
mod turn;

pub use records::{Channel, Cue, Evaluation, Item, Project, Query, Selection, Step, Turn, Verdict};
pub use turn::{Goal, LoggedLoop, Rating, ToolKind, ToolKinds, TurnDetails};

/// Names with values of any kind.
pub type Values = std::collections::BTreeMap<String, serde_json::Value>;
