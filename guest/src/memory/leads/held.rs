//! The files that a session already knows of, as hashes.

use serde::{Deserialize, Serialize};

use crate::base::hash;
use crate::base::pattern::PATH;
use crate::base::text::{self, among, base_name, last_parts};
use crate::store::Unknown;
use crate::trace::files;
use crate::turn::reading::Reading;

const KEPT: usize = 300;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Held {
    /// The turns that it has had.
    pub prompts: u32,
    files: Vec<u32>,
    /// Of the files that it edited, the names without what marks a test.
    edited_stems: Vec<u32>,
    #[serde(flatten)]
    unknown: Unknown,
}

/// A file is known by its folder and name, which are the same under any root.
fn file_hash(path: &str) -> u32 {
    hash::of(&[last_parts(path, 2)]) as u32
}

fn stem_hash(path: &str) -> u32 {
    let name = base_name(path).rsplit_once('.').map_or(base_name(path), |(stem, _)| stem);
    let name = name.trim_end_matches("Tests").trim_end_matches("Test").to_lowercase();
    hash::of(&name.split(['.', '_', '-']).filter(|part| !among(part, "test tests spec")).collect::<Vec<_>>()) as u32
}

/// What stands for a file among the things that a session has been told.
pub fn mark(path: &str) -> String {
    format!("{:08x}", file_hash(path))
}

impl Held {
    pub fn note_turn(&mut self, turn: &Reading) {
        self.prompts += 1;
        let typed = turn.calls.iter().map(|call| text::head(&call.input, 400));
        for path in typed.chain([turn.task.as_str()]).flat_map(|text| PATH.find_all(text)) {
            text::push_new(&mut self.files, file_hash(path), usize::MAX);
        }
        for call in &turn.calls {
            for (touch, path) in files::touches(call) {
                text::push_new(&mut self.files, file_hash(&path), usize::MAX);
                if touch != files::Touch::Read {
                    text::push_new(&mut self.edited_stems, stem_hash(&path), usize::MAX);
                }
            }
        }
        text::keep_last(&mut self.files, KEPT);
        text::keep_last(&mut self.edited_stems, KEPT);
    }

    pub fn count(&self) -> usize {
        self.files.len()
    }

    pub fn has_touched(&self, path: &str) -> bool {
        self.files.contains(&file_hash(path))
    }

    /// Whether the session, or the prompt that it has just got, names a file.
    pub fn has(&self, path: &str, prompt: &str) -> bool {
        self.has_touched(path) || prompt.contains(last_parts(path, 2))
    }

    /// Whether it edited the file's test, or the file that this one tests.
    pub fn has_twin(&self, path: &str) -> bool {
        self.edited_stems.contains(&stem_hash(path))
    }
}
