//! The host library: its stores, transactions, limits and recordings.

use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::Duration;

use pawl_host::store::{Access, Change, MemoryStore, SqliteStore, Store, StoreError, dump};
use pawl_host::{Channel, Error, Guard, Options, Pawl, Runtime, recording};
use serde_json::{Value, json};

use self::calls::*;
use crate::support::*;

#[path = "../stores/calls.rs"]
mod calls;
#[path = "../stores/contract.rs"]
mod contract;

fn sqlite(folder: &Path) -> SqliteStore {
    SqliteStore::open(&folder.join("store.sqlite"), Duration::ZERO).unwrap()
}

fn with_each_store(test: impl Fn(Box<dyn Store>)) {
    test(Box::new(MemoryStore::default()));
    test(Box::new(sqlite(tempfile::tempdir().unwrap().path())));
}

#[test]
fn the_store_is_the_only_import() {
    assert_eq!(runtime().imports(), ["pawl:core/store@1.0.0"]);
}

#[test]
fn a_second_writer_is_refused_and_a_reader_sees_only_what_was_committed() {
    let folder = tempfile::tempdir().unwrap();
    let (mut writer, mut other) = (sqlite(folder.path()), sqlite(folder.path()));
    writer.begin(Access::Write).unwrap();
    writer.write(&[put("a", b"1")]).unwrap();
    assert_eq!(other.begin(Access::Write), Err(StoreError::Busy));
    assert!(dump(&mut other).unwrap().is_empty());
    writer.commit().unwrap();
    assert_eq!(dump(&mut other).unwrap().len(), 1);
}

#[test]
fn the_memory_cap_costs_one_call() {
    let mut probe = Pawl::new(runtime(), MemoryStore::default());
    probe.query(STATUS, NOW).unwrap();
    let mut options = Options::default();
    options.memory_bytes = probe.memory_bytes() + (8 << 20);
    let capped = Runtime::new(options).unwrap();
    let huge = json!({ "op": "redact", "text": "a".repeat(16 << 20) }).to_string();

    let mut pawl = Pawl::new(&capped, MemoryStore::default());
    assert!(matches!(pawl.query(&huge, NOW), Err(Error::Trap(_))));
    assert!(pawl.evaluate_turn(&turns()[0], NOW).unwrap().experience.is_some());

    let mut guard = Guard::new(&capped);
    assert!(matches!(guard.watch(&huge), Err(Error::Trap(_))));
    assert!(guard.watch("{}").unwrap().feed_chunk(Channel::Reasoning, &"again ".repeat(2000)).unwrap().is_some());
}

#[test]
fn a_missed_deadline_costs_one_call() {
    let mut options = Options::default();
    options.deadline = Duration::from_secs(1);
    let stall = || {
        std::thread::sleep(Duration::from_secs(4));
        Ok(())
    };
    let (store, countdown) = Faulty::around(Box::new(MemoryStore::default()), stall);
    let mut pawl = Pawl::new(&Runtime::new(options).unwrap(), store);
    countdown.store(1, Ordering::Relaxed);
    let error = pawl.evaluate_turn(&turns()[0], NOW).unwrap_err();
    assert!(error.to_string().contains("missed its deadline"), "{error}");
    assert!(contents(&mut pawl).is_empty());
    assert!(pawl.evaluate_turn(&turns()[0], NOW).unwrap().experience.is_some());
}

#[test]
fn fields_of_a_later_release_survive_a_rewrite() {
    /// `"later": "kept"` in MessagePack.
    const FIELD: &[u8] = b"\xa5later\xa4kept";
    let widened = |record: &[u8]| {
        let (count, fields) = match record {
            [count @ 0x80..=0x8f, fields @ ..] => (*count - 0x80, fields),
            [0xde, 0, count, fields @ ..] => (*count, fields),
            _ => return None,
        };
        Some([&[0xde, 0, count + 1][..], fields, FIELD].concat())
    };
    let mut component = Component::new();
    let id = component.pawl.evaluate_turn(&turns()[0], component.now).unwrap().experience.unwrap();
    component.set(json!({ "language": "en" }));
    component.event(json!({ "type": "cut", "verdict": { "rule": "cycle" } }));
    let is_chosen = |key: &str| {
        ["u/settings", "u/journal/", "u/session/"].iter().any(|table| key.starts_with(table))
            || key.ends_with("/project")
            || key.ends_with(&format!("/experience/{id}"))
    };
    let records = contents(&mut component.pawl).into_iter().filter(|(key, _)| is_chosen(key));
    let changes: Vec<Change> = records.filter_map(|(key, record)| Some((key, Some(widened(&record)?)))).collect();
    assert_eq!(changes.len(), 5);
    commit(component.pawl.store(), &changes);

    component.set(json!({ "language": "zh" }));
    component.event(json!({ "type": "prompt", "turn": "1", "text": "Go on" }));
    component.command(json!({ "op": "journal.wrong", "id": "last" }));
    component.command(json!({ "op": "memory.edit", "id": id, "pinned": true }));
    component.command(json!({ "op": "projects.rename", "project": { "name": "shop" }, "name": "store" }));
    let after = contents(&mut component.pawl);
    for (key, before) in changes {
        let (_, record) = after.iter().find(|(other, _)| *other == key).unwrap();
        assert!(Some(record) != before.as_ref() && record.windows(FIELD.len()).any(|part| part == FIELD), "{key}");
    }
}

#[test]
fn a_recording_replays_and_a_changed_one_shows_where() {
    let folder = tempfile::tempdir().unwrap();
    let (mut options, path) = (Options::default(), folder.path().join("calls.jsonl"));
    options.recording = Some(path.clone());
    let recorder = Runtime::new(options).unwrap();
    let calls = exercise(&mut Pawl::new(&recorder, sqlite(folder.path())), 1).len();
    Guard::new(&recorder).watch("{}").unwrap().feed_chunk(Channel::Text, &"again ".repeat(2000)).unwrap().unwrap();

    let lines = json_lines(&std::fs::read_to_string(path).unwrap());
    let replay = |lines: &[Value]| {
        recording::replay(runtime(), lines.iter().map(|line| format!("{line}\n")).collect::<String>().as_bytes())
            .unwrap()
    };
    assert_eq!(replay(&lines), recording::Replay { calls: calls + 3, difference: None });

    let writing = lines.iter().position(|line| line["writes"]["format"].is_string()).unwrap();
    for (at, pointer, part) in [(writing, "/writes/format", "format"), (calls + 1, "/output/ok/rule", "output")] {
        let mut changed = lines.clone();
        *changed[at].pointer_mut(pointer).unwrap() = "AA==".into();
        let difference = replay(&changed).difference.unwrap();
        assert_eq!((difference.line, difference.part.as_str()), (at + 1, part));
    }
}

/// The fixture was written by the first release, and must never be written again.
#[test]
fn a_store_of_format_1_opens_whole() {
    let sandbox = Sandbox::new();
    std::fs::copy(fixture("stores/format-1.sqlite"), sandbox.pawl_home.join("store.sqlite")).unwrap();
    let exported = sandbox.json(&["export"]);
    let expected = json_lines(&std::fs::read_to_string(fixture("stores/format-1.jsonl")).unwrap());
    assert!(expected.len() > 20);
    for item in expected {
        assert!(exported.iter().any(|now| holds(now, &item)), "lost: {item}");
    }
    let findings = json_lines(&sandbox.run(&["doctor", "--json"]).stdout);
    assert!(findings.iter().any(|finding| finding["check"] == "store" && finding["status"] == "ok"), "{findings:?}");
    let found = sandbox.json(&["memory", "search", "--json", "--project", "shop", &turns()[0].task]);
    assert!(found[0]["sources"].as_array().unwrap().contains(&json!(turns()[0].id)), "{found:?}");
}

/// A later release may add fields.
fn holds(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (_, Value::Object(fields)) => fields.iter().all(|(name, field)| holds(&whole[name], field)),
        (Value::Array(all), Value::Array(some)) => {
            all.len() == some.len() && all.iter().zip(some).all(|(a, b)| holds(a, b))
        }
        _ => whole == part,
    }
}

#[cfg(target_os = "linux")]
#[test]
fn under_a_cap_on_address_space_the_command_learns_the_same() {
    let learn = |limit: &str| {
        let sandbox = Sandbox::new();
        let script = format!(r#"ulimit -v {limit} && exec "$0" learn --json "$1" "$2""#);
        let inputs = [fixture("turns/shop.jsonl"), fixture("transcripts/codex/looping-reasoning.jsonl")];
        let mut command = std::process::Command::new("/bin/sh");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_pawl")]).args(inputs);
        let output = command.env_clear().env("PAWL_HOME", &sandbox.pawl_home).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        json_lines(&String::from_utf8(output.stdout).unwrap())
    };
    assert_eq!(learn("1048576"), learn("$(ulimit -v)"));
}

#[test]
fn an_instance_does_not_see_what_another_wrote_over_the_components_data() {
    let first = exercise(&mut Pawl::new(runtime(), MemoryStore::default()), 1);
    let again = exercise(&mut Pawl::new(&Runtime::new(Options::default()).unwrap(), MemoryStore::default()), 1);
    assert_eq!(first, again);
}
