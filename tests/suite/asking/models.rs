//! What a model adds, where one is chosen.

use super::*;
use crate::jobs::{complete, next};
use crate::skills::skill;

/// With no test run, so that no evidence gives it a verdict.
fn queued(shop: &mut Shop, id: &str, task: &str) {
    let steps = edit_and_test(&format!("src/{id}.ts"))[..2].iter().cloned().chain([bash("ls", true, "")]).collect();
    shop.learn(&with_details(turn(id, task, steps), json!({ "jobs": true, "harness": "pi", "session": "s" })));
}

#[test]
fn one_call_gives_lessons_verdicts_corrections_and_profile_drafts() {
    let mut shop = Shop::empty();
    queued(&mut shop, "a", "Round the invoices");
    queued(&mut shop, "b", "Put the old rounding back, and keep your answers short");
    queued(&mut shop, "c", "Cache the rates");
    let before = shop.of_turn("a")["score"].as_f64().unwrap();
    let job = next(&mut shop).unwrap();
    assert!(text(&job["prompt"]).matches("<record>").count() == 3 && next(&mut shop).is_none());
    let reply = json!([
        { "reusableLesson": "First.", "verdict": "unknown", "correction": "none" },
        { "reusableLesson": "Second.", "verdict": "pass", "correction": "revert", "preferences": ["Keep answers short"] },
        { "reusableLesson": "Third.", "verdict": "fail" },
    ]);
    complete(&mut shop, &job, &format!("```json\n{reply:#}\n```"), None);

    let records = ["a", "b", "c"].map(|turn| shop.of_turn(turn));
    assert_eq!(
        records.each_ref().map(|record| text(&record["reflection"]["reusableLesson"])),
        ["First.", "Second.", "Third."]
    );
    assert_eq!(column(&records, "verdict"), json!(["fail", "pass", "fail"]));
    assert!(records[0]["outcome"]["correction"] == "revert" && records[0]["score"].as_f64().unwrap() < before - 0.25);
    let drafts = shop.items("preferences.list");
    assert_eq!((column(&drafts, "text"), column(&drafts, "active")), (json!(["Keep answers short"]), json!([false])));
    let jobs = shop.query(json!({ "op": "status" }))["jobs"].take();
    assert_eq!(json!([jobs["today"], jobs["waiting"]]), json!([1, 0]));
    shop.assert_sound();
}

#[test]
fn a_record_that_the_reply_leaves_out_is_asked_about_again_and_passing_tests_outweigh_a_model() {
    let mut shop = Shop::empty();
    shop.learn(&with_details(numbered(1), json!({ "jobs": true, "harness": "pi" })));
    queued(&mut shop, "b", "Cache the rates");
    let job = next(&mut shop).unwrap();
    complete(&mut shop, &job, r#"{"reusableLesson": "Only one.", "verdict": "fail"}"#, None);
    assert_eq!(shop.of_turn("n1")["verdict"], "pass");
    assert!(text(&next(&mut shop).unwrap()["prompt"]).starts_with("<record>\nTask: Cache the rates"));
}

#[test]
fn one_fix_is_drafted_once() {
    let mut shop = Shop::empty();
    let mut drafts = 0;
    for session in ["a", "b", "c", "d"] {
        shop.play(session, &turn(session, &format!("Task {session}"), stumbling(1)));
        while let Some(job) = next(&mut shop) {
            drafts += 1;
            complete(&mut shop, &job, &skill("codegen", "Run `pnpm codegen`."), None);
        }
    }
    assert_eq!(drafts, 1);
}

#[test]
fn collection_can_be_forced_except_after_a_private_file() {
    let mut shop = Shop::empty();
    shop.play("s", &turn("a", "Tag the release", vec![bash("git tag v2", true, "")]));
    shop.play("s", &turn("b", "Publish it", vec![bash("make publish", true, "")]));
    assert!(shop.items("skills.pending").is_empty());
    let request = in_shop(json!({ "op": "skills.collect" }));
    shop.command(request.clone());
    let prompt = next(&mut shop).unwrap()["prompt"].take();
    assert!(text(&prompt).contains("git tag v2") && text(&prompt).contains("make publish"), "{prompt}");
    shop.play("s", &turn("c", "Look", vec![bash("cat .env", true, "")]));
    assert!(shop.pawl.command(&request.to_string(), 1).unwrap_err().to_string().contains("keys or passwords"));
}

#[cfg(unix)]
#[test]
fn choosing_another_backend_ends_the_pause() {
    let sandbox = Sandbox::new();
    sandbox.run(&["backend", "command", "exit 1"]);
    sandbox.stumble_in(&sandbox.repository("shop"));
    assert!(sandbox.run(&["jobs", "run"]).stdout.contains("paused"));
    sandbox.run(&["backend", "command", r#"echo '{"reusableLesson": "Generate first."}'"#]);
    assert!(sandbox.run(&["jobs", "run"]).stdout.contains("Jobs waiting: 0"));
}
