//! The released home and its export.

use serde_json::json;

use super::matching::holds;
use super::{assert_none, released, released_home, released_lines};
use crate::support::{Sandbox, json_lines};

/// The fields of an exported item that a later release may derive anew.
const DERIVED: [&str; 1] = ["terms"];

/// The released items that today's export of a sandbox lacks. The fields in `ignored` may differ too.
fn lost_items(sandbox: &Sandbox, ignored: &[&str]) -> Vec<String> {
    let mut exported = sandbox.json(&["export"]);
    // An error keeps its released keys, and may gain those of later rules.
    let released_text = std::fs::read_to_string(released("export.jsonl")).unwrap();
    for obstacle in exported.iter_mut().filter_map(|item| item.get_mut("obstacles")?.as_array_mut()).flatten() {
        obstacle["keys"].as_array_mut().unwrap().retain(|key| released_text.contains(key.as_str().unwrap()));
    }
    let mut lost = Vec::new();
    for mut item in released_lines("export.jsonl") {
        for name in DERIVED.iter().chain(ignored) {
            item.as_object_mut().unwrap().remove(*name);
        }
        if !exported.iter().any(|today| holds(today, &item)) {
            lost.push(format!("lost: {item}"));
        }
    }
    lost
}

#[track_caller]
fn assert_store_is_sound(sandbox: &Sandbox, doctor: &[&str]) {
    let mut findings = json_lines(&sandbox.run(doctor).stdout);
    findings.retain(|finding| finding["check"] == "store");
    assert!(!findings.is_empty() && findings.iter().all(|finding| finding["status"] == "ok"), "{findings:?}");
}

#[test]
fn the_home_opens_whole() {
    let sandbox = released_home();
    assert_none(&lost_items(&sandbox, &[]));
    assert_store_is_sound(&sandbox, &["doctor", "--json"]);
}

#[test]
fn a_repair_of_the_home_loses_nothing() {
    let sandbox = released_home();
    assert_store_is_sound(&sandbox, &["doctor", "--json", "--repair"]);
    assert_none(&lost_items(&sandbox, &[]));
}

#[test]
fn the_export_imports_into_an_empty_home() {
    let sandbox = Sandbox::new();
    let answer = sandbox.json(&["import", "--json", &released("export.jsonl")]).remove(0);
    assert_eq!(answer["refused"], json!([]));
    // An import ages experiences by today's clock, and adds rows of its own to the library's log.
    let mut lost = lost_items(&sandbox, &["old"]);
    lost.retain(|item| !item.contains(r#""path":"logs/experience-log.md""#));
    assert_none(&lost);
    assert_store_is_sound(&sandbox, &["doctor", "--json"]);
}
