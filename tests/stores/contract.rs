//! What every store must do. The module that includes this one gives the runtime and the stores.

use std::sync::atomic::Ordering;

use pawl_host::store::{Access, MemoryStore, StoreError};
use pawl_host::{Error, Pawl, Project, Query};
use serde_json::{Value, json};

use super::calls::*;
use super::{runtime, with_each_store};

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
