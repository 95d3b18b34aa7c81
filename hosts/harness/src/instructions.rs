//! The files of a project that a harness gives its model, so that the brief need not repeat them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// For all the files together. A hook reads them while the agent waits.
const LIMIT_BYTES: usize = 64 << 10;

/// Paths are relative to the project's root.
pub struct Instructions {
    /// Groups of files. The harness reads the first group of which any file exists.
    pub groups: &'static [&'static [&'static str]],
    /// Files that it also reads if one of those names them, as in `@AGENTS.md`.
    pub imports: &'static [&'static str],
}

impl Instructions {
    /// The text of the files, if there is any. A file that cannot be read is skipped.
    pub fn read(&self, root: &Path) -> Option<String> {
        let group = self.groups.iter().find(|group| group.iter().any(|name| root.join(name).is_file()))?;
        let mut texts = Vec::new();
        let mut imported: Vec<&str> = Vec::new();
        for name in *group {
            let Some(text) = beginning(&root.join(name)) else { continue };
            for &import in self.imports {
                if !imported.contains(&import) && has_import(name, &text, import) {
                    imported.push(import);
                }
            }
            texts.push(text);
        }
        texts.extend(imported.iter().filter_map(|name| beginning(&root.join(name))));
        let mut text = texts.join("\n");
        text.truncate(text.floor_char_boundary(LIMIT_BYTES));
        (!text.is_empty()).then_some(text)
    }
}

fn beginning(path: &Path) -> Option<String> {
    // Opening a pipe would block.
    if !path.is_file() {
        return None;
    }
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(LIMIT_BYTES as u64).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
}

/// An import is written relative to the file that holds it.
fn has_import(importer: &str, text: &str, import: &str) -> bool {
    let wanted = format!("{}{import}", "../".repeat(importer.matches('/').count()));
    text.split_whitespace()
        .filter_map(|word| word.strip_prefix('@'))
        .any(|path| path.trim_start_matches("./") == wanted)
}
