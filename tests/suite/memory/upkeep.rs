//! Confidence, repeats, merging, collection, facts and the optional strategies.

use pawl_host::store::{Access, dump};

use super::*;

fn ended(end: &str, turn: Turn) -> Turn {
    Turn { end: Some(end.into()), ..turn }
}

fn stored_turns(shop: &mut Shop) -> Vec<String> {
    shop.items("memory.list").iter().rev().map(|item| text(&item["sources"][0]).to_owned()).collect()
}

#[test]
fn outcomes_move_the_confidence_of_what_was_given_both_ways() {
    let mut shop = Shop::stocked();
    for (id, end, confidence) in [("t1", "error", 0.7), ("t2", "error", 0.43), ("t3", "completed", 0.587)] {
        shop.play(id, &ended(end, turn(id, LIKE_ROUNDING, Vec::new())));
        assert_eq!(shop.of_turn("checkout-rounding")["confidence"], confidence);
    }
    shop.event(json!({ "type": "feedback", "session": "t3", "rating": "negative" }));
    assert_eq!(shop.of_turn("checkout-rounding")["confidence"], 0.187);
    assert_eq!(shop.of_turn("sitemap-build")["confidence"], 1.0);
    // Its fix was never tried, and so is still given.
    assert_eq!((shop.recall(LIKE_ROUNDING).items.len(), shop.hint(NO_PRICES).items.len()), (0, 1));
}

#[test]
fn of_two_equal_matches_the_one_that_went_well_ranks_first() {
    for bad in ["a", "b"] {
        let mut shop = Shop::empty();
        for id in ["a", "b"] {
            let details = json!({ "rating": if id == bad { "negative" } else { "positive" } });
            shop.learn(&with_details(turn(id, ROUNDING, edit_and_test("src/total.ts")), details));
        }
        let ranked = shop.select(&Query { floor: false, ..Query::task(Project::named("shop"), LIKE_ROUNDING) });
        assert_eq!(ranked.items[1].sources, [bad]);
    }
}

#[test]
fn a_bad_turn_that_keeps_failing_to_help_is_deleted() {
    let mut shop = Shop::empty();
    shop.learn(&with_details(fixture_turn("invoice-pdf"), json!({ "rating": "negative" })));
    for id in ["t1", "t2", "t3"] {
        shop.play(id, &ended("error", turn(id, "Invoices need a newer PDF library", Vec::new())));
    }
    assert_eq!(json!([shop.stats()["total"], shop.stats()["collected"]]), json!([0, 1]));
    shop.assert_sound();
}

#[test]
fn a_spent_global_record_is_deleted_from_the_global_project() {
    let mut shop = Shop::empty();
    let lesson = json!({ "reusableLesson": "Invoices need the older PDF library" });
    let row = json!({ "id": "row", "outcomeScore": 0.1, "createdAt": shop.now, "toolsUsed": [], "lesson": lesson });
    assert_eq!(shop.command(json!({ "op": "import", "items": [row] }))["imported"], 1);
    for id in ["t1", "t2", "t3"] {
        shop.play(id, &ended("error", turn(id, "Invoices need a newer PDF library", Vec::new())));
    }
    assert_eq!(shop.items("memory.list"), [Value::Null; 0]);
    assert_eq!(shop.query(json!({ "op": "store.check" }))["problems"], json!([]));
    shop.assert_sound();
}

#[test]
fn a_repeat_strengthens_the_experience_that_is_there() {
    let mut shop = Shop::stocked();
    shop.play("s", &ended("error", turn("t", LIKE_ROUNDING, Vec::new())));
    for id in ["checkout-rounding", "again", "again"] {
        shop.learn(&Turn { id: id.into(), ..fixture_turn("checkout-rounding") });
    }
    let stored = shop.of_turn("again");
    assert_eq!(
        json!([stored["sources"], stored["confidence"], shop.stats()["total"]]),
        json!([["checkout-rounding", "again"], 0.8, 11])
    );
}

#[test]
fn only_experiences_that_really_are_alike_merge() {
    let (original, reworded) = (fixture_turn("checkout-rounding"), format!("{ROUNDING} again"));
    let alike = Turn { id: "other".into(), task: reworded.clone(), ..original.clone() };
    for (other, merged) in [
        (alike.clone(), 2),
        (ended("error", alike.clone()), 0),
        (turn("other", &reworded, edit_and_test("src/cart.ts")), 0),
        (Turn { task: "Port the storefront to Svelte".into(), ..alike }, 0),
    ] {
        let mut shop = Shop::empty();
        shop.set(json!({ "lessonMergeThreshold": 2 }));
        shop.learn(&original);
        shop.learn(&other);
        assert_eq!(shop.stats()["mergedCount"], merged, "{other:?}");
        let ranked = shop.select(&Query { floor: false, ..Query::task(Project::named("shop"), LIKE_ROUNDING) });
        assert_eq!(ranked.items[0].sources.len(), if merged == 2 { 2 } else { 1 });
        shop.assert_sound();
    }
}

#[test]
fn a_full_project_drops_the_least_useful_and_no_more() {
    for cap in ["memory.max", "youngGenMax"] {
        let mut shop = Shop::empty();
        shop.set(json!({ cap: 4 }));
        let pinned = shop.learn(&ended("error", numbered(0)));
        shop.command(json!({ "op": "memory.edit", "id": pinned, "pinned": true }));
        for turn in [numbered(1), numbered(2), ended("error", numbered(3)), numbered(4)] {
            shop.learn(&turn);
        }
        assert_eq!(stored_turns(&mut shop), ["n0", "n1", "n2", "n4"]);
        shop.learn(&ended("error", numbered(5)));
        assert_eq!(stored_turns(&mut shop), ["n0", "n2", "n4", "n5"]);
        assert_eq!(shop.stats()["collected"], 2);
        assert_eq!(shop.recall(&numbered(1).task).text.matches(&numbered(1).task).count(), 0);
        shop.assert_sound();
    }
}

#[test]
fn use_promotes_an_experience_and_disuse_demotes_it_unless_it_was_hard_won() {
    let mut shop = Shop::stocked();
    shop.learn(&numbered(0));
    let generations = |shop: &mut Shop| column(&[shop.of_turn("n0"), shop.of_turn("gallery-carousel")], "generation");
    assert_eq!(generations(&mut shop), json!(["young", "old"]));
    shop.prompt("s", "t", &numbered(0).task);
    assert_eq!(generations(&mut shop), json!(["old", "old"]));
    shop.now += 31 * DAY;
    shop.learn(&numbered(1));
    assert_eq!(generations(&mut shop), json!(["young", "old"]));
}

#[test]
fn a_newer_fact_supersedes_an_older_but_not_a_stronger() {
    let mut shop = Shop::empty();
    let after_running = |shop: &mut Shop, number: usize, command: &str| {
        let mut turn = numbered(number);
        turn.steps[2].input = command.into();
        shop.learn(&turn);
        let fact = shop.query(json!({ "op": "facts.list", "text": "test-command" }))["items"][0].take();
        json!([fact["object"], fact["confidence"], column(fact["history"].as_array().unwrap(), "object")])
    };
    assert_eq!(after_running(&mut shop, 0, "npm test"), json!(["npm test", 0.5, []]));
    assert_eq!(after_running(&mut shop, 1, "npm test"), json!(["npm test", 0.6, []]));
    assert_eq!(after_running(&mut shop, 2, "pnpm test"), json!(["pnpm test", 0.5, ["npm test"]]));
    shop.command(
        json!({ "op": "facts.set", "project": { "name": "shop" }, "predicate": "Run_Tests", "object": "just test" }),
    );
    assert_eq!(
        after_running(&mut shop, 3, "yarn test"),
        json!(["just test", 1.0, ["npm test", "pnpm test", "yarn test"]])
    );
    assert!(injected(&shop.event(json!({ "type": "start" })), "profile").contains("test-command: `just test`"));
}

#[test]
fn the_model_is_chosen_by_history_only_when_that_is_switched_on() {
    let bad = json!({ "requests": 21, "guards": 2 });
    for (is_on, count, end, details, model) in [
        (true, 5, "completed", json!({}), json!("small")),
        (true, 5, "error", bad.clone(), json!("large")),
        (true, 5, "error", json!({}), Value::Null),
        (true, 4, "error", bad.clone(), Value::Null),
        (false, 5, "error", bad, Value::Null),
    ] {
        let mut shop = Shop::empty();
        shop.set(
            json!({ "adaptiveModelEnabled": is_on.then_some(true), "strongModel": "large", "standardModel": "small" }),
        );
        for turn in (0..count).map(numbered) {
            shop.learn(&with_details(
                Turn { task: format!("Fix: {}", turn.task), ..ended(end, turn) },
                details.clone(),
            ));
        }
        for (id, task, expected) in [("t1", "Fix the cart", &model), ("t2", "Add a wishlist", &Value::Null)] {
            shop.prompt("s", id, task);
            let now = shop.now;
            let plan = json_lines(&shop.pawl.plan(r#"{"harness":"test","session":"s"}"#, now).unwrap()).remove(0);
            assert_eq!((&plan["model"], plan["reason"].is_null()), (expected, expected.is_null()));
        }
    }
}

#[test]
fn the_tool_guard_denies_only_a_call_that_kept_failing_and_not_for_ever() {
    let after = |settings: Value, bad_turns: usize| {
        let mut shop = Shop::empty();
        shop.set(settings);
        for id in 0..bad_turns {
            shop.learn(&ended(
                "error",
                turn(&id.to_string(), "Ship it", vec![bash("ls", true, ""), bash("./ship", false, "refused")]),
            ));
        }
        shop
    };
    let denies = |shop: &mut Shop, command: &str| {
        shop.event(json!({ "type": "tool-call", "tool": "bash", "input": command }))
            .iter()
            .any(|effect| effect["type"] == "deny")
    };
    let on = || json!({ "adaptiveToolGuardEnabled": true });
    let never = json!({ "adaptiveToolGuardEnabled": true, "failedToolDenyThreshold": 0 });
    for (settings, bad_turns, command, expected) in [
        (on(), 3, "./ship", true),
        (on(), 3, "ls", false),
        (on(), 2, "./ship", false),
        (json!({}), 3, "./ship", false),
        (never, 3, "./ship", false),
    ] {
        assert_eq!(denies(&mut after(settings, bad_turns), command), expected);
    }
    let (mut aged, mut mended) = (after(on(), 3), after(on(), 3));
    aged.now += DAY;
    mended.evaluate(&turn("good", "Ship it", vec![bash("./ship", true, "")]));
    assert!(!denies(&mut aged, "./ship") && !denies(&mut mended, "./ship"));
}

#[test]
fn one_corrupt_record_breaks_no_query() {
    let mut shop = Shop::stocked();
    let ending = format!("/experience/{}", text(&shop.of_turn("checkout-rounding")["id"]));
    let store = shop.pawl.store();
    let (key, _) = dump(store).unwrap().into_iter().find(|(key, _)| key.ends_with(&ending)).unwrap();
    store.begin(Access::Write).unwrap();
    store.write(&[(key, Some(b"\xc1 not a record".to_vec()))]).unwrap();
    store.commit().unwrap();
    assert_eq!(shop.items("memory.list").len(), 10);
    assert!(!shop.recall(LIKE_ROUNDING).text.contains("codegen") && shop.hint(NO_PRICES).items.is_empty());
    assert!(shop.recall("秒杀库存又超卖了").text.contains("api/inventory.py"));
    assert!(shop.query(json!({ "op": "memory.search", "text": "checkout sitemap" }))["items"][0].is_object());
    shop.play("s", &turn("t", LIKE_ROUNDING, edit_and_test("src/codes.ts")));
    assert!(shop.query(json!({ "op": "store.check", "project": { "name": "shop" } }))["problems"][0].is_string());
    while shop.command(json!({ "op": "store.repair", "project": { "name": "shop" } }))["more"] == true {}
    shop.assert_sound();
    assert_eq!(shop.stats()["total"], 11);
}
