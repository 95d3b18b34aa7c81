//! The guest's modules are layers. Each imports only from the layers before it.

use std::fs;
use std::path::{Path, PathBuf};

/// Modules on one line may not import each other.
const LAYERS: &[&[&str]] = &[
    &["base"],
    &["store"],
    &["settings"],
    &["project"],
    &["trace"],
    &["turn"],
    &["queue"],
    &["guard", "memory", "skills"],
    &["app"],
    &["bindings"],
];

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|modules| modules.contains(&module))
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

/// What a file must not import. `path` is relative to `src`.
fn wrong_imports(path: &Path, source: &str) -> Vec<String> {
    let own = path.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
    let own_layer = layer(own).unwrap_or_else(|| panic!("the module `{own}` is in no layer"));
    // So many `super::` lead to the crate's root.
    let to_root = "super::".repeat(path.iter().count() - usize::from(path.ends_with("mod.rs")));
    let product = source.split("\n#[cfg(test)]").next().unwrap().split("\n#[test]").next().unwrap();
    let mut wrong = Vec::new();
    for (code, root) in [(source, "crate::"), (product, to_root.as_str())] {
        for rest in code.split(root).skip(1) {
            let module = rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
            // The root's own items come from every layer, and `crate::{…}` would hide what it names.
            let is_allowed = module == own || own == "bindings" || layer(module).is_some_and(|layer| layer < own_layer);
            if !is_allowed {
                wrong.push(format!("{}: {root}{module}", path.display()));
            }
        }
    }
    wrong
}

#[test]
fn no_import_points_up_or_sideways() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut wrong = Vec::new();
    for file in files(&root) {
        let path = file.strip_prefix(&root).unwrap();
        if path != "lib.rs" && path.extension().is_some_and(|ending| ending == "rs") {
            wrong.extend(wrong_imports(path, &fs::read_to_string(&file).unwrap()));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn an_import_that_points_the_wrong_way_is_found() {
    for (source, is_wrong) in [
        ("use crate::trace::call::Call;", false),
        ("use super::records;", false),
        ("use crate::skills::library;", true),
        ("let state = crate::app::session::load();", true),
        ("use super::super::app::forget;", true),
        ("use crate::{app, base};", true),
    ] {
        assert_eq!(!wrong_imports(Path::new("memory/learn.rs"), source).is_empty(), is_wrong, "{source}");
    }
}
