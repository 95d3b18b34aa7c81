//! Today's component on a store that the released one writes to, with its own weights or with another.

use std::fs::File;
use std::io::Read;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use pawl_host::store::{MemoryStore, dump};
use pawl_host::{Options, Pawl, Runtime};
use serde_json::{Value, json};

use super::{released, released_home};
use crate::memory::brief::brief;
use crate::memory::{LIKE_ROUNDING, NO_PRICES, Shop, bash, edit_and_test, fixture_turns, numbered, turn};
use crate::privacy::export;
use crate::support::{json_lines, runtime};

fn released_component() -> Vec<u8> {
    let mut component = Vec::new();
    flate2::read::GzDecoder::new(File::open(released("pawl.wasm.gz")).unwrap()).read_to_end(&mut component).unwrap();
    component
}

static RELEASE: LazyLock<Runtime> =
    LazyLock::new(|| Runtime::of_component(&released_component(), Options::default()).unwrap());

pub fn released_runtime() -> &'static Runtime {
    &RELEASE
}

/// The release, with another value for one constant of a record's worth, which is part of a look-up key.
static REWEIGHTED: LazyLock<Runtime> = LazyLock::new(|| {
    const F64_CONST: u8 = 0x44;
    let instruction = |value: f64| [&[F64_CONST][..], &value.to_le_bytes()].concat();
    let (mut component, old, new) = (released_component(), instruction(199.0), instruction(150.0));
    let at = component.windows(old.len()).position(|bytes| bytes == old).unwrap();
    component[at..at + new.len()].copy_from_slice(&new);
    Runtime::of_component(&component, Options::default()).unwrap()
});

fn switch_to(shop: &mut Shop, component: &Runtime) {
    let store: MemoryStore = dump(shop.pawl.store()).unwrap().into_iter().collect();
    shop.pawl = Pawl::new(component, store);
}

/// A shop that another component has filled with more records than fit a batch.
fn filled_by(component: &Runtime) -> Shop {
    let mut shop = Shop::empty();
    switch_to(&mut shop, component);
    for turn in fixture_turns().into_iter().chain((0..90).map(numbered)) {
        shop.evaluate(&turn);
    }
    switch_to(&mut shop, runtime());
    shop
}

fn needs_rebuild(shop: &mut Shop) -> bool {
    shop.query(json!({ "op": "status" }))["needsRebuild"] == true
}

fn rebuild_batch(shop: &mut Shop) -> bool {
    shop.command(json!({ "op": "store.rebuild" }))["more"] == true
}

fn lookup_keys(shop: &mut Shop) -> Vec<String> {
    dump(shop.pawl.store()).unwrap().into_iter().map(|(key, _)| key).filter(|key| key.contains("/by/")).collect()
}

#[track_caller]
fn assert_recalls(shop: &mut Shop) {
    assert_eq!(shop.recall(LIKE_ROUNDING).items[0].sources, ["checkout-rounding"]);
    assert_eq!(shop.hint(NO_PRICES).items.len(), 1);
}

#[test]
fn a_store_indexed_under_another_weight_is_rebuilt_in_batches_while_recall_goes_on() {
    let mut shop = filled_by(&REWEIGHTED);
    let before = lookup_keys(&mut shop);
    assert_ne!(before, lookup_keys(&mut filled_by(&RELEASE)), "the weight is part of the keys");
    assert!(shop.event(json!({ "type": "start" })).contains(&json!({ "type": "work", "rebuild": true })));
    assert_eq!(lookup_keys(&mut shop), before, "an event rebuilds nothing");
    let mut batches = 0;
    while rebuild_batch(&mut shop) {
        // A new instance each time, as after a kill.
        switch_to(&mut shop, runtime());
        assert_recalls(&mut shop);
        shop.learn(&numbered(100 + batches));
        batches += 1;
        assert!(batches < 20, "the rebuild chases the new records");
    }
    assert!(batches >= 4, "{batches}");
    assert!(!needs_rebuild(&mut shop));
    shop.assert_sound();
    while shop.command(json!({ "op": "memory.forget", "all": true }))["more"] == true {}
    assert_eq!(lookup_keys(&mut shop), [""; 0]);
}

#[test]
fn the_release_may_write_before_during_and_after_a_rebuild() {
    for other in [&*RELEASE, &*REWEIGHTED] {
        let mut shop = filled_by(other);
        for number in 100..112 {
            rebuild_batch(&mut shop);
            switch_to(&mut shop, other);
            assert_recalls(&mut shop);
            shop.play(&format!("s{number}"), &turn(&format!("t{number}"), LIKE_ROUNDING, Vec::new()));
            shop.learn(&numbered(number));
            let forgotten = shop.of_turn(&numbered(number - 100).id)["id"].clone();
            shop.forget(&forgotten);
            switch_to(&mut shop, runtime());
            assert!(needs_rebuild(&mut shop));
        }
        while rebuild_batch(&mut shop) {}
        assert!(!needs_rebuild(&mut shop));
        shop.assert_sound();
        assert_recalls(&mut shop);
    }
}

#[test]
fn a_released_store_has_a_brief_before_and_after_its_rebuild() {
    let mut shop = Shop::empty();
    switch_to(&mut shop, &RELEASE);
    for (session, task) in [("one", "Round the checkout total"), ("two", "Add a gift message to orders")] {
        let error = "/usr/bin/env: python: command not found";
        let steps = vec![bash("python tools/seed.py", false, error), bash("python3 tools/seed.py", true, "")];
        shop.play(session, &turn(session, task, [steps, edit_and_test(&format!("src/{session}.ts"))].concat()));
    }
    switch_to(&mut shop, runtime());
    let before = brief(&mut shop, "before");
    for part in ["python: command not found", "python3", "`pnpm test`", "gift message"] {
        assert!(before.contains(part), "{part}: {before}");
    }
    while rebuild_batch(&mut shop) {}
    assert_eq!(brief(&mut shop, "after"), before);
}

#[test]
fn a_rebuild_files_an_error_under_todays_signature() {
    let mut shop = Shop::empty();
    switch_to(&mut shop, &RELEASE);
    let failed = bash("jq . a.json", false, "bash: line 1: jq: command not found");
    let steps = vec![failed, bash("apt-get install -y jq", true, ""), bash("jq . a.json", true, "{}")];
    shop.learn(&turn("t", "Tidy the price list", steps));
    switch_to(&mut shop, runtime());
    while rebuild_batch(&mut shop) {}
    assert!(shop.hint("zsh: command not found: jq").text.contains("apt-get install -y jq"));
    shop.assert_sound();
    switch_to(&mut shop, &RELEASE);
    assert_eq!(shop.hint("bash: line 1: jq: command not found").items.len(), 1);
}

#[test]
fn what_the_release_forgot_is_not_exported() {
    let mut shop = Shop::empty();
    shop.learn(&turn("t", "Add a gift message to orders", edit_and_test("src/gift.ts")));
    assert!(export(&mut shop).contains("gift message"));
    switch_to(&mut shop, &RELEASE);
    let id = shop.of_turn("t")["id"].clone();
    shop.forget(&id);
    switch_to(&mut shop, runtime());
    assert!(!export(&mut shop).contains("gift"));
}

#[test]
fn caps_hold_in_a_store_that_waits_for_its_rebuild() {
    let mut shop = filled_by(&REWEIGHTED);
    shop.set(json!({ "memory.max": 20 }));
    for number in 100..130 {
        shop.learn(&numbered(number));
    }
    assert_eq!(shop.items("memory.list").len(), 20);
}

#[test]
fn a_store_of_todays_own_needs_no_rebuild() {
    let mut shop = Shop::stocked();
    shop.play("s", &turn("t", LIKE_ROUNDING, Vec::new()));
    while shop.command(json!({ "op": "store.repair", "project": { "name": "shop" } }))["more"] == true {}
    assert!(!needs_rebuild(&mut shop));
}

#[test]
fn a_start_hook_leaves_the_rebuild_to_the_worker_which_leaves_no_backup() {
    let sandbox = released_home();
    let start = json!({ "hook_event_name": "SessionStart", "session_id": "new", "source": "startup" });
    let mut hook = sandbox.command(&["hook", "claude-code"]);
    let payload = File::open(sandbox.write("start.json", &start.to_string())).unwrap();
    assert!(hook.env("PAWL_PROJECT", "shop").stdin(payload).output().unwrap().status.success());
    let is_done = || {
        let findings: Vec<Value> = json_lines(&sandbox.run(&["doctor", "--json"]).stdout);
        findings.iter().all(|finding| finding["check"] != "store.rules" && finding["check"] != "store.copies")
    };
    let deadline = Instant::now() + Duration::from_secs(120);
    while !is_done() {
        assert!(Instant::now() < deadline, "the worker did not rebuild the store");
        std::thread::sleep(Duration::from_millis(100));
    }
    let waiting = json_lines(&released_home().run(&["doctor", "--json"]).stdout);
    assert!(waiting.iter().any(|finding| finding["check"] == "store.rules"));
}
