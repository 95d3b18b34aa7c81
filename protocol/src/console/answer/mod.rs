//! The console's answers. Times are Unix milliseconds.

mod journal;
mod memory;
mod report;
mod settings;
mod skills;
mod status;
mod store;

use serde::{Deserialize, Serialize};

pub use self::journal::*;
pub use self::memory::*;
pub use self::report::*;
pub use self::settings::*;
pub use self::skills::*;
pub use self::status::*;
pub use self::store::*;

/// A whole list.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", schemars(rename = "{T}List"))]
pub struct List<T> {
    /// The items.
    pub items: Vec<T>,
}

/// A part of a list.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", schemars(rename = "{T}Page"))]
pub struct Page<T> {
    /// The items.
    pub items: Vec<T>,
    /// The `cursor` for the next page, or `null` on the last.
    pub next: Option<String>,
}

/// An answer that holds a part of a list.
pub trait Paged {
    /// What the list holds.
    type Item;

    /// The part of the list, without any totals.
    fn into_page(self) -> Page<Self::Item>;
}

impl<T> Paged for Page<T> {
    type Item = T;

    fn into_page(self) -> Self {
        self
    }
}

/// What was added or set.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Added {
    /// Its id.
    pub id: String,
    /// What the user should be told, such as that a secret was redacted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// One batch of longer work.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    /// Whether to let other writers in, and send the command again.
    pub more: bool,
}

/// What the agent's tool answers.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ToolAnswer {
    /// For the model, as it is.
    pub text: String,
}

/// How far the host has read its logs.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct LogMarks {
    /// Each log's name and mark.
    pub marks: crate::Values,
    /// It changes with the settings that decide what is learned. A log that was read under another may hold more now.
    pub basis: String,
}
