//! The JSON of the `jobs` interface.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Values;

/// What a host can do.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct Worker {
    /// Whether it can call a model.
    pub model: bool,
    /// Set if that model is a harness's own. Only text that came from that harness is then handed out.
    pub harness: Option<String>,
    /// Whether it can change the library's files.
    pub files: bool,
    /// Whether it holds the lock on `library/.lock`. A lease taken under that lock ends with the lock, not with time.
    pub locked: bool,
    /// The user's locale.
    pub locale: Option<String>,
    /// Settings that hold for this call only.
    pub settings: Values,
}

/// Work for the host.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Job {
    /// One model call, without tools and at the lowest effort.
    Model {
        /// For `complete-job`.
        id: String,
        /// `reflect`, `merge`, `distil` or `draft`.
        purpose: String,
        /// The system prompt.
        system: String,
        /// The user message.
        prompt: String,
        /// The most tokens that the reply may have.
        max_tokens: usize,
        /// When to give up. Report any text that came before.
        timeout_ms: u64,
        /// For a harness: a cheaper model to use in place of the session's.
        model: Option<String>,
        /// A line for the user, given the first time that a harness's model is used.
        notice: Option<String>,
    },
    /// Changes to the library, to be applied in order. Applying any of them twice must be harmless.
    Files {
        /// For `complete-job`.
        id: String,
        /// The changes.
        ops: Vec<FileOp>,
        /// By name, the skills among them that belong or once belonged to a project.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        places: BTreeMap<String, SkillPlaces>,
    },
}

/// Where a project's skill is linked.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SkillPlaces {
    /// The roots of work trees. `link` and `unlink` first remove pawl's links from these, as from the user's folders.
    pub roots: Vec<String>,
    /// Whether `link` then links it in those of the roots that exist, and not in the user's folders.
    pub local: bool,
}

/// A change to the library. Paths are relative to it, with `/`, and never lead out of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "op", rename_all = "kebab-case")]
pub enum FileOp {
    /// Replace a file by way of a temporary one, making its folders.
    Write {
        /// The file.
        path: String,
        /// Its content.
        text: String,
        /// Whether `text` is base64.
        #[serde(default)]
        base64: bool,
        /// Whether the file is a program.
        #[serde(default)]
        executable: bool,
    },
    /// Add text to the end of a file, unless the file already holds that text.
    Append {
        /// The file.
        path: String,
        /// What to add.
        text: String,
    },
    /// Rename a folder, making the target's parent. Do nothing if `from` is missing; fail if both exist.
    Move {
        /// The folder.
        from: String,
        /// Its new path.
        to: String,
    },
    /// Delete a file or folder, if it exists.
    Remove {
        /// The file or folder.
        path: String,
    },
    /// Link a folder into the harnesses' skill folders, or refresh a copy. Leave an entry that is not pawl's.
    Link {
        /// The link's name.
        name: String,
        /// The folder.
        path: String,
    },
    /// Remove pawl's links of this name. Leave an entry that is not pawl's.
    Unlink {
        /// The link's name.
        name: String,
    },
}

/// How a job went.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct JobResult {
    /// The job's id.
    pub id: String,
    /// The model's reply, whole or partial.
    #[serde(default)]
    pub text: String,
    /// What went wrong, if anything did.
    pub error: Option<String>,
    /// Tokens sent, if the backend says.
    pub input_tokens: Option<u64>,
    /// Tokens received, if the backend says.
    pub output_tokens: Option<u64>,
    /// Settings that hold for this call only.
    #[serde(default)]
    pub settings: Values,
}
