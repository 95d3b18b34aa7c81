//! A store that a later release also writes to.

use pawl_host::store::{Access, dump};
use serde_json::{Value, json};

use crate::memory::{ROUNDING, Shop, edit_and_test, turn};

/// The first record under a prefix, with its key.
fn record(shop: &mut Shop, prefix: &str) -> (String, Value) {
    let (key, bytes) = dump(shop.pawl.store()).unwrap().into_iter().find(|(key, _)| key.starts_with(prefix)).unwrap();
    (key, rmp_serde::from_slice(&bytes).unwrap())
}

fn plant(shop: &mut Shop, key: &str, record: &Value) {
    let store = shop.pawl.store();
    store.begin(Access::Write).unwrap();
    store.write(&[(key.to_owned(), Some(rmp_serde::to_vec_named(record).unwrap()))]).unwrap();
    store.commit().unwrap();
}

fn next_job(shop: &mut Shop, worker: Value) -> Option<String> {
    let now = shop.now;
    shop.pawl.next_job(&worker.to_string(), now).unwrap()
}

#[test]
fn records_keep_the_fields_that_a_later_release_added() {
    let places = [("u/harness/", ""), ("u/job/", ""), ("u/window-open/", "/pieces/0")];
    let mut shop = Shop::empty();
    // So that the window stays open for both turns.
    shop.set(json!({ "skills.minToolCalls": 20 }));
    shop.prompt("s", "first", ROUNDING);
    for step in edit_and_test("src/total.ts") {
        shop.result("s", &step);
    }
    shop.event(json!({ "type": "turn-end", "end": "completed", "jobs": true }));
    let mut planted = Vec::new();
    for (prefix, part) in places {
        let (key, mut found) = record(&mut shop, prefix);
        found.pointer_mut(part).unwrap()["novelty"] = "kept".into();
        plant(&mut shop, &key, &found);
        planted.push(found);
    }
    shop.play("s", &turn("second", "Rename the coupon table", edit_and_test("src/coupon.ts")));
    assert!(next_job(&mut shop, json!({ "model": true })).is_some());
    for ((prefix, part), planted) in places.into_iter().zip(planted) {
        let (_, rewritten) = record(&mut shop, prefix);
        assert_ne!(rewritten, planted, "{prefix}");
        assert_eq!(rewritten.pointer(part).unwrap()["novelty"], "kept", "{prefix}");
    }

    let (key, mut session) = record(&mut shop, "u/session/");
    session["closed"]["novelty"] = "kept".into();
    plant(&mut shop, &key, &session);
    shop.prompt("s", "third", "Add a wish list");
    assert_eq!(record(&mut shop, "u/session/").1["closed"]["novelty"], "kept");
}

#[test]
fn a_file_job_of_a_later_release_waits_for_that_release() {
    let mut shop = Shop::empty();
    let intent = json!({ "id": "files-1", "ops": [{ "op": "seal", "path": "skills/a" }], "novelty": "kept" });
    plant(&mut shop, "u/file-job/files-1", &intent);
    assert_eq!(next_job(&mut shop, json!({ "files": true })), None);
    assert_eq!(record(&mut shop, "u/file-job/").1, intent);
}
