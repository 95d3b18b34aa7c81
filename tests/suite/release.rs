//! What has been released still works. `fixtures/README.md` describes what was captured from the release.

mod answers;
mod commands;
mod data;
mod interfaces;
mod matching;
mod rebuild;

pub use self::rebuild::released_runtime;

use std::fs;
use std::io::Write;
use std::path::Path;

use pawl_host::platform::private_file;
use serde_json::Value;

use crate::support::{Sandbox, fixture, json_lines};

fn released(name: &str) -> String {
    fixture(&format!("releases/65cae79/{name}"))
}

fn released_json(name: &str) -> Value {
    serde_json::from_str(&fs::read_to_string(released(name)).unwrap()).unwrap()
}

fn released_lines(name: &str) -> Vec<Value> {
    let lines = json_lines(&fs::read_to_string(released(name)).unwrap());
    assert!(!lines.is_empty(), "{name} is empty");
    lines
}

/// The items of a list. One that is absent has none.
fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn strings(list: &Value) -> Vec<&str> {
    items(list).iter().map(|item| item.as_str().unwrap()).collect()
}

/// A sandbox whose `PAWL_HOME` is a copy of the released one.
fn released_home() -> Sandbox {
    let sandbox = Sandbox::new();
    copy_folder(Path::new(&released("home/library")), &sandbox.pawl_home.join("library"));
    // Git does not keep these private, and `pawl doctor` would object.
    for name in ["store.sqlite", "backend.json", "errors.jsonl"] {
        let mut copy = private_file().write(true).create_new(true).open(sandbox.pawl_home.join(name)).unwrap();
        copy.write_all(&fs::read(released(&format!("home/{name}"))).unwrap()).unwrap();
    }
    sandbox
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap() {
        let entry = entry.unwrap();
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &target);
        } else {
            fs::copy(entry.path(), target).unwrap();
        }
    }
}

/// Fails with every broken promise, and not only the first.
#[track_caller]
fn assert_none(problems: &[String]) {
    assert!(problems.is_empty(), "{} differences from the release:\n{}", problems.len(), problems.join("\n"));
}
