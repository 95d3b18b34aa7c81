//! The layout of the library folder, which hosts report with `library.sync`.

use serde::{Deserialize, Serialize};

/// The user's profile.
pub const USER: &str = "memory/USER.md";
/// The user's lessons.
pub const LESSONS: &str = "memory/LESSONS.md";
/// The log of changes.
pub const LOG: &str = "logs/experience-log.md";
/// The files that a host reports, beside the [`SKILL_FILE`] of each folder on each shelf.
pub const NOTES: [&str; 3] = [USER, LESSONS, LOG];
/// A skill's text.
pub const SKILL_FILE: &str = "SKILL.md";
/// A host that finds a larger file sends no report, since a file that is left out counts as deleted.
pub const MAX_FILE_BYTES: usize = 1 << 20;

/// A file, as an export carries it: alone as an item of type `file`, or in a [`Folder`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct File {
    /// From the library's root, or from the skill's folder.
    pub path: String,
    /// Its content.
    pub text: String,
    /// Whether `text` is base64.
    #[serde(default)]
    pub base64: bool,
    /// Whether the file is a program.
    #[serde(default)]
    pub executable: bool,
}

/// A whole skill, as an export carries it in an item of type `skill`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Folder {
    /// Which shelf it is on.
    pub state: SkillState,
    /// The folder's name.
    pub name: String,
    /// All that is in it.
    pub files: Vec<File>,
}

/// Where a skill stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum SkillState {
    /// A draft that waits for review.
    Candidate,
    /// Linked into the harnesses.
    Enabled,
    /// Kept, but not linked.
    Archived,
}

impl SkillState {
    /// In the order in which skills are listed.
    pub const ALL: [Self; 3] = [Self::Candidate, Self::Enabled, Self::Archived];

    /// The folder of the library that holds such skills.
    pub fn shelf(self) -> &'static str {
        match self {
            Self::Candidate => "candidates",
            Self::Enabled => "skills",
            Self::Archived => "archived",
        }
    }

    /// A skill's folder.
    pub fn folder(self, name: &str) -> String {
        format!("{}/{name}", self.shelf())
    }

    /// A skill's text.
    pub fn file(self, name: &str) -> String {
        format!("{}/{SKILL_FILE}", self.folder(name))
    }
}
