//! Score, verdict and estimate, and what revises them.

use super::*;

fn calls(all: usize, failed: usize) -> Vec<Step> {
    (0..all).map(|at| bash(&format!("cat part{at}.txt"), at >= failed, "")).collect()
}

#[test]
fn the_score_follows_its_formula() {
    let goal = |phase: &str| json!({ "requests": 3, "goal": { "id": "g", "phase": phase } });
    let cases = [
        (Some("completed"), 4, 0, json!({ "requests": 3 }), 0.935, "medium", "unknown"),
        (Some("completed"), 8, 2, json!({ "requests": 10, "guards": 1, "steered": true }), 0.6375, "high", "unknown"),
        (Some("aborted"), 4, 3, json!({ "requests": 15, "guards": 2 }), 0.215, "high", "fail"),
        (Some("completed"), 5, 5, json!({}), 0.71, "high", "fail"),
        (Some("completed"), 30, 0, json!({}), 0.71, "high", "unknown"),
        (Some("error"), 3, 0, json!({}), 0.635, "medium", "fail"),
        (None, 3, 2, json!({}), 0.5917, "high", "unknown"),
        (Some("completed"), 3, 0, json!({ "rating": "positive" }), 0.975, "medium", "pass"),
        (Some("completed"), 3, 0, json!({ "rating": "negative" }), 0.875, "medium", "fail"),
        (Some("completed"), 4, 0, goal("paused"), 0.935, "medium", "unknown"),
        (Some("completed"), 4, 0, goal("active"), 0.935, "medium", "unknown"),
        (Some("completed"), 4, 0, goal("blocked"), 0.725, "medium", "fail"),
        (Some("completed"), 4, 0, goal("complete"), 0.935, "medium", "pass"),
    ];
    for (end, all, failed, details, score, difficulty, verdict) in cases {
        let turn = Turn { end: end.map(Into::into), ..with_details(turn("t", "Tidy up", calls(all, failed)), details) };
        let found = Shop::empty().evaluate(&turn);
        assert_eq!(
            (found.score, found.difficulty.as_str(), found.verdict.as_str()),
            (score, difficulty, verdict),
            "{turn:?}"
        );
    }
}

#[test]
fn trivial_turns_are_scored_but_not_stored() {
    let nameless = vec![Step::default(); 5];
    for (steps, is_stored) in
        [(calls(0, 0), false), (calls(2, 0), false), (nameless, false), (calls(2, 1), true), (calls(3, 0), true)]
    {
        let mut shop = Shop::empty();
        assert_eq!(shop.evaluate(&turn("t", "Tidy up", steps)).experience.is_some(), is_stored);
        assert_eq!((shop.stats()["turns"].as_u64(), shop.items("memory.list").is_empty()), (Some(1), !is_stored));
    }
}

#[test]
fn later_news_is_charged_to_the_turn_that_earned_it() {
    let prompt = |text: &str| json!({ "type": "prompt", "turn": "second", "text": text });
    let rating = |rating: &str| json!({ "type": "feedback", "rating": rating });
    let task = "Round the checkout total once";
    let cases = [
        (vec![prompt("Now add a sitemap")], 0.935, "pass", 0),
        (vec![prompt("No, that didn't work")], 0.875, "fail", -1),
        (vec![prompt("不对，还是报错")], 0.875, "fail", -1),
        (vec![prompt("Please round the checkout total once")], 0.875, "unknown", -1),
        (vec![json!({ "type": "feedback", "text": "That is wrong" })], 0.875, "fail", -1),
        (vec![rating("positive")], 0.975, "pass", 1),
        (vec![rating("positive"), prompt(task)], 0.975, "pass", 1),
        (vec![rating("negative"), rating("positive")], 0.875, "fail", -1),
        (
            vec![prompt("Now add a sitemap"), json!({ "type": "feedback", "turn": "first", "rating": "negative" })],
            0.875,
            "fail",
            -1,
        ),
    ];
    for (events, score, verdict, direction) in cases {
        let mut shop = Shop::empty();
        shop.play("s", &turn("first", task, edit_and_test("src/total.ts")));
        let before = shop.of_turn("first")["estimate"].as_f64();
        for event in &events {
            shop.event(event.clone());
        }
        shop.play(
            "s",
            &Turn {
                id: "second".into(),
                task: events.iter().find_map(|event| event["text"].as_str()).unwrap_or("Go on").into(),
                ..numbered(1)
            },
        );
        let first = shop.of_turn("first");
        let moved = first["estimate"].as_f64().partial_cmp(&before).unwrap() as i32;
        assert_eq!(
            (first["score"].as_f64(), text(&first["verdict"]), moved),
            (Some(score), verdict, direction),
            "{events:?}"
        );
        assert_eq!(shop.of_turn("second")["score"], 0.935, "{events:?}");
    }
}

#[test]
fn steering_and_guard_firings_count_in_their_own_turn_only() {
    let mut shop = Shop::empty();
    shop.prompt("s", "first", "Round the total");
    shop.prompt("s", "first", "Use banker's rounding");
    shop.event(json!({ "type": "turn-end", "end": "completed", "guards": 1, "steps": edit_and_test("src/total.ts") }));
    shop.play("s", &numbered(1));
    assert_eq!(column(&shop.items("memory.list"), "score"), json!([0.935, 0.775]));
}

#[test]
fn the_turns_under_a_goal_share_its_end() {
    for (phase, verdict) in [("complete", "pass"), ("blocked", "fail")] {
        let mut shop = Shop::empty();
        for (id, goal) in [("other", "h"), ("first", "g"), ("second", "g")] {
            shop.prompt("s", id, &format!("Survey {id}"));
            shop.event(json!({ "type": "turn-end", "end": "completed", "steps": calls(3, 0), "goal": { "id": goal, "phase": "active" } }));
        }
        shop.event(json!({ "type": "feedback", "goal": { "id": "g", "phase": phase } }));
        // Later news of a turn must not take the goal's end from it.
        shop.prompt("s", "third", "Survey second");
        assert_eq!(column(&shop.items("memory.list"), "verdict"), json!([verdict, verdict, "unknown"]));
        assert_eq!(shop.stats()["verdicts"][verdict], 2);
    }
}

#[test]
fn a_fuller_version_replaces_a_turn_and_is_credited_once() {
    let mut shop = Shop::stocked();
    let given = shop.of_turn("checkout-rounding")["id"].clone();
    let short = turn("t", LIKE_ROUNDING, edit_and_test("src/codes.ts"));
    shop.play("s", &Turn { end: Some("error".into()), ..short.clone() });
    let full = Turn {
        steps: [short.steps.clone(), edit_and_test("src/stack.ts")].concat(),
        end: Some("error".into()),
        ..short.clone()
    };
    for version in [&full, &full, &short] {
        shop.evaluate(&with_details(version.clone(), json!({ "harness": "test" })));
    }
    let stored = shop.of_turn("t");
    assert_eq!((&stored["sources"], &stored["outcome"]["calls"]), (&json!(["t"]), &json!(6)));
    assert_eq!(shop.query(json!({ "op": "memory.show", "id": given }))["confidence"], 0.7);
    assert_eq!(shop.stats()["turns"], 13);
    shop.assert_sound();
}

#[test]
fn huge_turns_are_clipped_and_not_refused() {
    let fix =
        [bash("pnpm test", false, NO_PRICES), bash("pnpm codegen", true, ""), bash("pnpm test", true, "9 passed")];
    let flood = vec![bash("cat build.log", true, &"one line of a very long log\n".repeat((50 << 20) / 28))];
    for filler in [calls(4997, 0), flood] {
        let mut shop = Shop::empty();
        let count = filler.len() + fix.len();
        let evaluation = shop.evaluate(&turn("t", "Find the slow step", [filler, fix.to_vec()].concat()));
        assert_eq!((evaluation.calls as usize, evaluation.failed), (count, 1));
        assert!(shop.hint(NO_PRICES).text.contains("pnpm codegen"));
        assert!(shop.stored_text().len() < 50_000 && shop.pawl.memory_bytes() < 64 << 20);
    }
}
