//! Calls to make on a store, and a store that fails when told to.

use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, Ordering};

use pawl_host::store::{Access, Change, Entry, Store, StoreResult, dump};
use pawl_host::{Pawl, Project, Query, Turn};
use serde_json::{Value, json};

pub const NOW: u64 = 1_800_000_000_000;
pub const STATUS: &str = r#"{"op": "status"}"#;

pub fn put(key: &str, value: &[u8]) -> Change {
    (key.to_owned(), Some(value.to_vec()))
}

pub fn commit(store: &mut dyn Store, changes: &[Change]) {
    store.begin(Access::Write).unwrap();
    store.write(changes).unwrap();
    store.commit().unwrap();
}

pub fn contents(pawl: &mut Pawl) -> Vec<Entry> {
    dump(pawl.store()).unwrap()
}

pub fn turns() -> Vec<Turn> {
    let turn = |line| {
        let mut record: Value = serde_json::from_str(line).unwrap();
        (record["project"], record["answer"]) = (json!({ "name": "shop" }), record["final"].take());
        serde_json::from_value(record).unwrap()
    };
    include_str!("../../fixtures/turns/shop.jsonl").lines().map(turn).collect()
}

pub fn event(mut fields: Value) -> String {
    (fields["harness"], fields["session"], fields["project"]) = ("test".into(), "s".into(), json!({ "name": "shop" }));
    fields.to_string()
}

/// Makes seeded calls of many kinds, and returns their answers.
pub fn exercise(pawl: &mut Pawl, seed: u64) -> Vec<String> {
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
pub struct Faulty {
    store: Box<dyn Store>,
    countdown: Arc<AtomicIsize>,
    fault: fn() -> StoreResult<()>,
}

impl Faulty {
    pub fn around(store: Box<dyn Store>, fault: fn() -> StoreResult<()>) -> (Self, Arc<AtomicIsize>) {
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
