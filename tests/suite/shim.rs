//! The host library: its stores, transactions, limits, cache and recordings.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, Ordering};
use std::time::Duration;

use pawl_host::store::{Access, Change, Entry, MemoryStore, SqliteStore, Store, StoreError, StoreResult, dump};
use pawl_host::{Channel, Error, Guard, Pawl, Project, Query, Runtime, Turn, recording};
use serde_json::{Value, json};

use crate::support::*;

const NOW: u64 = 1_800_000_000_000;
const STATUS: &str = r#"{"op": "status"}"#;

fn sqlite(folder: &Path) -> SqliteStore {
    SqliteStore::open(&folder.join("store.sqlite"), Duration::ZERO).unwrap()
}

fn with_each_store(test: impl Fn(Box<dyn Store>)) {
    test(Box::new(MemoryStore::default()));
    test(Box::new(sqlite(tempfile::tempdir().unwrap().path())));
}

fn put(key: &str, value: &[u8]) -> Change {
    (key.to_owned(), Some(value.to_vec()))
}

fn commit(store: &mut dyn Store, changes: &[Change]) {
    store.begin(Access::Write).unwrap();
    store.write(changes).unwrap();
    store.commit().unwrap();
}

fn contents(pawl: &mut Pawl) -> Vec<Entry> {
    dump(pawl.store()).unwrap()
}

fn turns() -> Vec<Turn> {
    let turn = |mut record: Value| {
        (record["project"], record["answer"]) = (json!({ "name": "shop" }), record["final"].take());
        serde_json::from_value(record).unwrap()
    };
    json_lines(&std::fs::read_to_string(fixture("turns/shop.jsonl")).unwrap()).into_iter().map(turn).collect()
}

fn event(mut fields: Value) -> String {
    (fields["harness"], fields["session"], fields["project"]) = ("test".into(), "s".into(), json!({ "name": "shop" }));
    fields.to_string()
}

/// Makes seeded calls of many kinds, and returns their answers.
fn exercise(pawl: &mut Pawl, seed: u64) -> Vec<String> {
    let (mut random, turns) = (fastrand::Rng::with_seed(seed), turns());
    let call = |number: u64| {
        let (turn, now) = (&turns[random.usize(..turns.len())], NOW + number * 3_600_000);
        let step = &turn.steps[random.usize(..turn.steps.len())];
        let fields = match random.u8(..8) {
            0 | 1 => return json!(pawl.evaluate_turn(turn, now).unwrap()).to_string(),
            2 => {
                return json!(pawl.select_experiences(&Query::task(Project::named("shop"), &turn.task), now).unwrap())
                    .to_string();
            }
            3 => json!({ "type": "prompt", "turn": number.to_string(), "text": turn.task }),
            4 => json!({ "type": "cut", "verdict": { "rule": "cycle", "evidence": turn.answer } }),
            5 => json!({ "type": "turn-end", "end": "completed", "answer": turn.answer, "jobs": true }),
            _ => {
                json!({ "type": "tool-result", "tool": step.tool, "input": step.input, "ok": step.ok, "output": step.output })
            }
        };
        pawl.handle(&event(fields), now).unwrap()
    };
    (0..80).map(call).collect()
}

/// A store that runs `fault` at the call when its countdown stands at zero.
struct Faulty {
    store: Box<dyn Store>,
    countdown: Arc<AtomicIsize>,
    fault: fn() -> StoreResult<()>,
}

impl Faulty {
    fn around(store: Box<dyn Store>, fault: fn() -> StoreResult<()>) -> (Self, Arc<AtomicIsize>) {
        let countdown = Arc::new(AtomicIsize::new(-1));
        (Self { store, countdown: countdown.clone(), fault }, countdown)
    }

    fn count(&self) -> StoreResult<()> {
        if self.countdown.fetch_sub(1, Ordering::Relaxed) == 0 { (self.fault)() } else { Ok(()) }
    }
}

impl Store for Faulty {
    fn begin(&mut self, access: Access) -> StoreResult<()> {
        self.count().and_then(|()| self.store.begin(access))
    }

    fn commit(&mut self) -> StoreResult<()> {
        self.count().and_then(|()| self.store.commit())
    }

    fn rollback(&mut self) {
        self.store.rollback();
    }

    fn get_many(&mut self, keys: &[String]) -> StoreResult<Vec<Option<Vec<u8>>>> {
        self.count().and_then(|()| self.store.get_many(keys))
    }

    fn scan(&mut self, prefix: &str, after: Option<&str>, limit: u32) -> StoreResult<Vec<Entry>> {
        self.count().and_then(|()| self.store.scan(prefix, after, limit))
    }

    /// The fault comes after the changes, so that there is something to take back.
    fn write(&mut self, changes: &[Change]) -> StoreResult<()> {
        self.store.write(changes).and_then(|()| self.count())
    }
}

#[test]
fn the_store_is_the_only_import() {
    assert_eq!(runtime().imports(), ["pawl:core/store@1.0.0"]);
}

#[test]
fn stores_scan_in_the_order_of_bytes() {
    with_each_store(|mut store| {
        commit(store.as_mut(), &["a/😀", "b", "a/b", "a/\u{ffff}", "a/", "a/B", "a", "a%"].map(|key| put(key, b"")));
        store.begin(Access::Read).unwrap();
        for (prefix, after, limit, expected) in [
            ("a/", None, 9, "a/ a/B a/b a/\u{ffff} a/😀"),
            ("a/", None, 2, "a/ a/B"),
            ("a/", Some("a/"), 1, "a/B"),
            ("a/", Some("a/C"), 1, "a/b"),
            ("a/", Some("0"), 1, "a/"),
            ("a/", Some("z"), 9, ""),
            ("a%", None, 9, "a%"),
            ("", None, 2, "a a%"),
            ("", None, 0, ""),
        ] {
            let keys: Vec<String> = store.scan(prefix, after, limit).unwrap().into_iter().map(|(key, _)| key).collect();
            assert_eq!(keys.join(" "), expected, "{prefix} after {after:?}");
        }
    });
}

#[test]
fn stores_apply_changes_in_order_and_take_them_back() {
    with_each_store(|mut store| {
        commit(store.as_mut(), &[put("a", &[0, 255]), put("b", b"")]);
        let keys = ["c", "a", "b", "a"].map(str::to_owned);
        store.begin(Access::Write).unwrap();
        store
            .write(&[put("a", b"1"), put("a", b"2"), ("b".to_owned(), None), put("c", b"3"), ("d".to_owned(), None)])
            .unwrap();
        assert_eq!(
            store.get_many(&keys).unwrap(),
            [Some(b"3".to_vec()), Some(b"2".to_vec()), None, Some(b"2".to_vec())]
        );
        store.rollback();
        store.begin(Access::Read).unwrap();
        assert_eq!(store.get_many(&keys).unwrap(), [None, Some(vec![0, 255]), Some(Vec::new()), Some(vec![0, 255])]);
        assert!(store.write(&[put("a", b"4")]).is_err());
    });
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
fn the_same_calls_give_the_same_answers_and_store_bytes() {
    for seed in 0..5 {
        let mut first = Pawl::new(runtime(), MemoryStore::default());
        let (answers, stored) = (exercise(&mut first, seed), contents(&mut first));
        assert!(stored.len() > 50);
        with_each_store(|store| {
            let mut again = Pawl::boxed(runtime(), store);
            assert_eq!(exercise(&mut again, seed), answers, "seed {seed}");
            assert!(contents(&mut again) == stored, "seed {seed}");
        });
    }
}

#[test]
fn a_failure_at_any_store_call_rolls_the_whole_call_back() {
    let turns = turns();
    let learn = |pawl: &mut Pawl, turn: usize| pawl.evaluate_turn(&turns[turn], NOW).map(drop);
    let handle = |pawl: &mut Pawl, fields: Value| pawl.handle(&event(fields), NOW).map(drop);
    let call = |pawl: &mut Pawl, number: usize| match number {
        0 | 1 => learn(pawl, number),
        2 => handle(pawl, json!({ "type": "prompt", "turn": "1", "text": turns[0].task })),
        3 => handle(pawl, json!({ "type": "cut", "verdict": { "rule": "cycle" } })),
        _ => handle(pawl, json!({ "type": "turn-end", "end": "completed", "steps": turns[0].steps })),
    };
    let mut untroubled = Pawl::new(runtime(), MemoryStore::default());
    (0..5).for_each(|number| call(&mut untroubled, number).unwrap());
    let expected = contents(&mut untroubled);
    with_each_store(|store| {
        let (store, countdown) = Faulty::around(store, || Err(StoreError::Failed("the disk is full".to_owned())));
        let mut pawl = Pawl::new(runtime(), store);
        for number in 0..5 {
            let before = contents(&mut pawl);
            for failing in 0.. {
                countdown.store(failing, Ordering::Relaxed);
                let result = call(&mut pawl, number);
                if countdown.swap(-1, Ordering::Relaxed) >= 0 {
                    assert!(result.is_ok() && failing >= 4, "call {number}: {result:?}");
                    break;
                }
                assert_eq!(result.unwrap_err().to_string(), "the disk is full");
                assert!(contents(&mut pawl) == before, "call {number}, failing at {failing}");
            }
        }
        assert!(contents(&mut pawl) == expected);
    });
}

#[test]
fn the_memory_cap_costs_one_call() {
    let mut probe = Pawl::new(runtime(), MemoryStore::default());
    probe.query(STATUS, NOW).unwrap();
    let mut options = options();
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
    let mut options = options();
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
fn a_damaged_cache_file_is_compiled_again() {
    let folder = tempfile::tempdir().unwrap();
    let (mut options, own) = (options(), folder.path().join("cache"));
    pawl_host::platform::create_private_folder(&own).unwrap();
    let files =
        |folder: &Path| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect::<Vec<_>>();
    let mut damaged = Vec::new();
    for path in files(&options.cache.replace(own.clone()).unwrap()) {
        // One bit, which wasmtime itself would not notice.
        let (mut bytes, copy) = (std::fs::read(&path).unwrap(), own.join(path.file_name().unwrap()));
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        std::fs::copy(&path, &copy).and_then(|_| std::fs::write(&copy, &bytes)).unwrap();
        damaged.push(bytes);
    }
    Pawl::new(&Runtime::new(options).unwrap(), MemoryStore::default()).query(STATUS, NOW).unwrap();
    assert!(files(&own).iter().any(|path| !damaged.contains(&std::fs::read(path).unwrap())));
}

#[test]
fn a_newer_format_is_refused_untouched() {
    with_each_store(|store| {
        let (mut pawl, turns) = (Pawl::boxed(runtime(), store), turns());
        pawl.evaluate_turn(&turns[0], NOW).unwrap();
        commit(pawl.store(), &[put("format", &[99])]);
        let before = contents(&mut pawl);
        for error in [
            pawl.evaluate_turn(&turns[1], NOW).err(),
            pawl.select_experiences(&Query::task(Project::named("shop"), "total"), NOW).err(),
            pawl.handle(&event(json!({ "type": "start" })), NOW).err(),
            pawl.query(STATUS, NOW).err(),
            pawl.command(r#"{"op": "journal.clear"}"#, NOW).err(),
        ] {
            assert!(
                matches!(&error, Some(Error::Refused { kind, message }) if kind == "newer-format" && message.contains("99")),
                "{error:?}"
            );
        }
        assert!(contents(&mut pawl) == before);
    });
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
            || key.ends_with(&id)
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
    let (mut options, path) = (options(), folder.path().join("calls.jsonl"));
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
