//! A harness's settings file, edited so that all that the user wrote stays as it was.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstNode, CstObject, CstRootNode};
use pawl_machine::backups::Backups;
use pawl_machine::files::{followed, write_atomically};
use pawl_machine::home::Home;
use serde_json::Value;

use super::Change;

const KEPT_BACKUPS: usize = 5;
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// JSON with comments. Anything looser is more likely a slip than a choice.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// pawl's part of a file's text.
pub trait Edit {
    fn summary(&self) -> String;

    fn with(&self, text: Option<&str>) -> Result<String>;

    fn without(&self, text: &str) -> Result<String>;
}

/// pawl's entries in a JSON file.
pub trait Entries {
    fn describe(&self) -> String;

    /// Leaves those that are there already as they are.
    fn add(&self, settings: &CstObject) -> Result<()>;

    fn remove(&self, settings: &CstObject);
}

/// Two kinds in one file, which are added and removed as one change.
impl<A: Entries, B: Entries> Entries for (A, B) {
    fn describe(&self) -> String {
        format!("{}, and {}", self.0.describe(), self.1.describe())
    }

    fn add(&self, settings: &CstObject) -> Result<()> {
        self.0.add(settings).and_then(|()| self.1.add(settings))
    }

    fn remove(&self, settings: &CstObject) {
        self.1.remove(settings);
        self.0.remove(settings);
    }
}

pub struct Settings {
    pub path: PathBuf,
    pub value: Value,
    text: Option<String>,
    harness: &'static str,
}

pub fn value_of(node: &CstNode) -> Value {
    jsonc_parser::parse_to_serde_value(&node.to_string(), &SYNTAX).unwrap_or_default()
}

/// Removes a property whose list or object has nothing left in it.
pub fn remove_if_empty(parent: &CstObject, name: &str) {
    let is_empty = |value: CstNode| value.children_exclude_trivia_and_tokens().is_empty();
    if let Some(property) = parent.get(name).filter(|property| property.value().is_some_and(is_empty)) {
        property.remove();
    }
}

fn read_exactly(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        text => text.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

fn edited(text: Option<&str>, edit: impl FnOnce(&CstObject) -> Result<()>) -> Result<String> {
    let text = text.unwrap_or("{}\n");
    let (mark, json) = text.strip_prefix(BYTE_ORDER_MARK).map_or(("", text), |json| (BYTE_ORDER_MARK, json));
    let root = CstRootNode::parse(json, &SYNTAX)?;
    edit(&root.object_value_or_create().context("it is not a JSON object")?)?;
    Ok(format!("{mark}{root}"))
}

impl<E: Entries> Edit for E {
    fn summary(&self) -> String {
        self.describe()
    }

    fn with(&self, text: Option<&str>) -> Result<String> {
        edited(text, |settings| self.add(settings))
    }

    fn without(&self, text: &str) -> Result<String> {
        edited(Some(text), |settings| {
            self.remove(settings);
            Ok(())
        })
    }
}

impl Settings {
    pub fn read(harness: &'static str, path: PathBuf) -> Result<Self> {
        let text = read_exactly(&path)?;
        let json = text.as_deref().unwrap_or_default().trim_start_matches(BYTE_ORDER_MARK);
        let value = jsonc_parser::parse_to_serde_value(json, &SYNTAX);
        let value = value.with_context(|| format!("{} is not valid JSON, and was left as it is", path.display()))?;
        Ok(Self { path, value, text, harness })
    }

    /// For a file in another format than JSON, whose `value` the caller gives.
    pub fn read_as(harness: &'static str, path: PathBuf, value: Value) -> Result<Self> {
        Ok(Self { text: read_exactly(&path)?, path, value, harness })
    }

    fn refusal(&self) -> String {
        format!("{} was left as it is", self.path.display())
    }

    pub fn adding(&self, home: &Home, entries: &impl Edit) -> Result<Option<Change>> {
        let text = entries.with(self.text.as_deref()).with_context(|| self.refusal())?;
        let summary = format!("add to {}: {}", self.path.display(), entries.summary());
        Ok((self.text.as_ref() != Some(&text)).then(|| self.replacing(home, summary, Some(text))))
    }

    pub fn removing(&self, home: &Home, entries: &impl Edit) -> Result<Option<Change>> {
        let Some(text) = self.text.as_deref().filter(|_| self.value.is_object()) else { return Ok(None) };
        let stripped = entries.without(text).with_context(|| self.refusal())?;
        if stripped == text {
            return Ok(None);
        }
        // Adding may have unfolded a one-line object, or made the file. If the user has changed nothing since, that is undone too.
        let is_original = |earlier: &Option<String>| {
            let is_clean =
                |earlier: &str| earlier.trim().is_empty() || entries.without(earlier).is_ok_and(|same| same == earlier);
            earlier.as_deref().is_none_or(is_clean) && entries.with(earlier.as_deref()).is_ok_and(|added| added == text)
        };
        let backups = self.backups(home).newest_first().into_iter().filter_map(|path| fs::read_to_string(path).ok());
        let restored = backups.map(Some).chain([None]).find(is_original).unwrap_or(Some(stripped));
        let summary = match restored {
            Some(_) => format!("remove pawl's entries from {}", self.path.display()),
            None => format!("delete {}, which holds only pawl's entries", self.path.display()),
        };
        Ok(Some(self.replacing(home, summary, restored)))
    }

    fn backups(&self, home: &Home) -> Backups {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        Backups::new(home, &format!("{}-{name}", self.harness), KEPT_BACKUPS)
    }

    fn replacing(&self, home: &Home, summary: String, after: Option<String>) -> Change {
        let (path, before, backups) = (followed(&self.path), self.text.clone(), self.backups(home));
        let summary =
            if before.is_some() { format!("{summary} (backed up in {})", home.backups().display()) } else { summary };
        Change::new(summary, move || {
            ensure!(read_exactly(&path)? == before, "{} changed meanwhile; run the command again", path.display());
            if let Some(before) = before {
                backups.add(|copy| write_atomically(copy, before.as_bytes()))?;
            }
            match after {
                Some(after) => write_atomically(&path, after.as_bytes()),
                None => fs::remove_file(&path).with_context(|| format!("cannot delete {}", path.display())),
            }
        })
    }
}
