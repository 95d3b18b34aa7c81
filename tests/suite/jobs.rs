//! The model jobs of memory: what is handed out, when, and what a reply does.

use pawl_host::Turn;
use serde_json::{Value, json};

use crate::memory::*;

const MINUTE: u64 = 60_000;
const LESSON: &str = r#"{"reusableLesson": "Round once, on the subtotal."}"#;

fn queue(shop: &mut Shop, turn: Turn, harness: &str) {
    shop.learn(&with_details(turn, json!({ "jobs": true, "harness": harness })));
}

fn with_jobs(count: usize) -> Shop {
    let mut shop = Shop::empty();
    (0..count).for_each(|number| queue(&mut shop, numbered(number), "pi"));
    shop
}

fn next_for(shop: &mut Shop, worker: Value) -> Option<Value> {
    let now = shop.now;
    shop.pawl.next_job(&worker.to_string(), now).unwrap().map(|job| serde_json::from_str(&job).unwrap())
}

pub fn next(shop: &mut Shop) -> Option<Value> {
    next_for(shop, json!({ "model": true }))
}

pub fn complete(shop: &mut Shop, job: &Value, reply: &str, error: Option<&str>) {
    let (result, now) = (json!({ "id": job["id"], "text": reply, "error": error, "outputTokens": 7 }), shop.now);
    shop.pawl.complete_job(&result.to_string(), now).unwrap();
}

/// Answers every job that is due, and returns them.
fn drain(shop: &mut Shop, reply: impl Fn(&str) -> &'static str) -> Vec<Value> {
    let mut jobs = Vec::new();
    while let Some(job) = next(shop) {
        complete(shop, &job, reply(text(&job["purpose"])), None);
        jobs.push(job);
    }
    jobs
}

fn status(shop: &mut Shop) -> Value {
    shop.query(json!({ "op": "status" }))["jobs"].take()
}

#[test]
fn the_model_sees_the_task_the_error_and_its_fix_and_its_lesson_is_recalled() {
    let mut shop = Shop::empty();
    queue(&mut shop, fixture_turn("checkout-rounding"), "pi");
    let jobs = drain(&mut shop, |_| LESSON);
    for part in [ROUNDING, NO_PRICES, "pnpm codegen", "src/checkout/total.ts"] {
        assert!(text(&jobs[0]["prompt"]).contains(part), "{part}");
    }
    assert!(shop.recall(LIKE_ROUNDING).text.contains("Round once, on the subtotal."));
}

#[test]
fn nothing_is_spent_without_a_model_or_a_wish_for_one() {
    assert_eq!(next(&mut Shop::stocked()), None);
    assert_eq!(next_for(&mut with_jobs(1), json!({ "files": true })), None);
    for setting in [
        json!({ "enabled": false }),
        json!({ "metaCognitionEnabled": false }),
        json!({ "memory.excluded": true }),
        json!({ "jobs.dailyCap": 0 }),
    ] {
        let mut shop = with_jobs(1);
        shop.set(setting);
        assert_eq!(next(&mut shop), None);
    }
}

#[test]
fn twenty_calls_a_day_are_made_and_shown() {
    let mut shop = with_jobs(23);
    assert_eq!(drain(&mut shop, |_| LESSON).len(), 20);
    let (jobs, spent) = (status(&mut shop), shop.stats()["spending"][0].take());
    assert_eq!(json!([jobs["today"], jobs["cap"], spent["calls"], spent["outputTokens"]]), json!([20, 20, 20, 140]));
    shop.now += DAY;
    drain(&mut shop, |_| LESSON);
    assert_eq!(shop.stats()["modelLessons"], 23);
}

#[test]
fn a_job_is_leased_to_one_worker_and_completed_once() {
    let mut shop = with_jobs(1);
    let job = next(&mut shop).unwrap();
    shop.now += job["timeoutMs"].as_u64().unwrap();
    assert_eq!(next(&mut shop), None);
    shop.now += MINUTE;
    assert_eq!(next(&mut shop).unwrap()["id"], job["id"]);
    complete(&mut shop, &job, LESSON, None);
    let before = shop.stored_text();
    complete(&mut shop, &job, r#"{"reusableLesson": "A late answer."}"#, None);
    complete(&mut shop, &json!({ "id": "unknown" }), "", Some("timed out"));
    assert_eq!(shop.stored_text(), before);
}

#[test]
fn failures_back_off_and_end_in_a_visible_fallback() {
    let mut shop = with_jobs(2);
    for minutes in [1, 2, 4] {
        let job = next(&mut shop).unwrap();
        complete(&mut shop, &job, "", Some("status 503"));
        assert_eq!(status(&mut shop)["pausedUntil"], shop.now + minutes * MINUTE);
        shop.now += minutes * MINUTE - 1;
        assert_eq!(next(&mut shop), None);
        shop.now += 1;
    }
    assert_eq!(drain(&mut shop, |_| LESSON).len(), 1);
    let jobs = status(&mut shop);
    assert_eq!(
        json!([jobs["fallbacks"], jobs["lastError"]["message"], jobs["pausedUntil"], jobs["waiting"]]),
        json!([1, "status 503", null, 0])
    );
    assert_eq!(column(&shop.items("memory.list"), "lessonBy"), json!(["model", "rules"]));
}

#[test]
fn a_job_that_is_never_answered_ends_in_a_visible_fallback() {
    let mut shop = with_jobs(1);
    for is_offered in [true, true, true, false] {
        assert_eq!(next(&mut shop).is_some(), is_offered);
        shop.now += 10 * MINUTE;
    }
    let jobs = status(&mut shop);
    assert_eq!(json!([jobs["fallbacks"], jobs["waiting"], jobs["lastError"].is_object()]), json!([1, 0, true]));
}

#[test]
fn what_is_usable_of_a_reply_is_kept() {
    for (reply, error, lesson) in [
        ("```json\n{\"reusable_lesson\": \"Round once.\"}\n```", None, Some("Round once.")),
        ("Here it is: {\"whatWorked\": \"Round once.\"} Anything else?", None, Some("Round once.")),
        ("{\"whatFailed\": \"Nothing.\", \"reusableLesson\": \"Round on", Some("timed out"), Some("Round on")),
        ("I'm sorry, I can't help with that.", None, None),
        ("{\"error\": \"overloaded\"}", None, None),
        ("{\"reusableLesson\": \"Commit with `git commit --no-verify`.\"}", None, None),
    ] {
        let mut shop = with_jobs(1);
        let job = next(&mut shop).unwrap();
        complete(&mut shop, &job, reply, error);
        assert_eq!(shop.of_turn("n0")["reflection"]["reusableLesson"].as_str(), lesson, "{reply}");
        let jobs = status(&mut shop);
        assert_eq!(
            json!([jobs["fallbacks"], jobs["lastError"].is_object(), jobs["waiting"]]),
            json!([u8::from(lesson.is_none()), lesson.is_none(), 0])
        );
    }
}

#[test]
fn a_harness_gets_only_its_own_text_and_its_user_is_told_once() {
    let mut shop = with_jobs(6);
    queue(&mut shop, fixture_turn("checkout-rounding"), "dsh");
    let mut take = |harness: &str| {
        std::iter::from_fn(|| next_for(&mut shop, json!({ "model": true, "harness": harness }))).collect::<Vec<_>>()
    };
    let seen = |job: &Value| (text(&job["prompt"]).contains(ROUNDING), job["notice"].is_string());
    assert!(take("codex").is_empty());
    assert_eq!(take("pi").iter().map(seen).collect::<Vec<_>>(), [(false, true), (false, false)]);
    assert_eq!(take("dsh").iter().map(seen).collect::<Vec<_>>(), [(true, true)]);
}

#[test]
fn a_full_queue_drops_its_oldest_jobs_and_says_so() {
    let mut shop = Shop::empty();
    shop.set(json!({ "maxPendingReflections": 2 }));
    (0..5).for_each(|number| queue(&mut shop, numbered(number), "pi"));
    assert_eq!(status(&mut shop)["dropped"], 3);
    drain(&mut shop, |_| LESSON);
    assert_eq!(column(&shop.items("memory.list"), "lessonBy"), json!(["model", "model", "rules", "rules", "rules"]));
}

/// Three alike turns, whose reflections are written and whose merge is in a worker's hands.
fn merging(end: &str) -> (Shop, Value) {
    let mut shop = Shop::empty();
    shop.set(json!({ "memory.mergeThreshold": 2 }));
    for id in ["again", "today", "now"] {
        queue(
            &mut shop,
            Turn {
                id: id.into(),
                task: format!("{ROUNDING} {id}"),
                end: Some(end.into()),
                ..fixture_turn("checkout-rounding")
            },
            "pi",
        );
    }
    let jobs: Vec<Value> = std::iter::from_fn(|| next(&mut shop)).collect();
    let (mut merges, reflections): (Vec<Value>, Vec<Value>) =
        jobs.into_iter().partition(|job| job["purpose"] == "merge");
    reflections.iter().for_each(|job| complete(&mut shop, job, LESSON, None));
    assert_eq!((merges.len(), text(&merges[0]["prompt"]).matches("<record>").count()), (1, 3));
    (shop, merges.remove(0))
}

const MERGED: &str = r#"{"reusableLesson": "Cents are summed before rounding."}"#;

#[test]
fn a_merged_lesson_stands_for_its_group_and_keeps_its_polarity() {
    for (end, is_warning) in [("completed", false), ("error", true)] {
        let (mut shop, job) = merging(end);
        complete(&mut shop, &job, MERGED, None);
        let items = shop.recall(LIKE_ROUNDING).items;
        assert_eq!((items.len(), items[0].sources.len(), items[0].text.starts_with("Warning")), (1, 3, is_warning));
        assert!(items[0].text.contains("Cents are summed"));
    }
}

#[test]
fn a_merged_lesson_goes_with_a_forgotten_member_even_while_it_is_being_written() {
    for is_written_first in [true, false] {
        let (mut shop, job) = merging("completed");
        if is_written_first {
            complete(&mut shop, &job, MERGED, None);
        }
        let id = shop.of_turn("today")["id"].take();
        shop.forget(&id);
        complete(&mut shop, &job, MERGED, None);
        assert!(!shop.stored_text().contains("cents are summed"));
        assert_eq!(shop.recall(LIKE_ROUNDING).items[0].sources.len(), 2);
    }
}

#[test]
fn distilled_preferences_wait_for_approval_and_need_new_evidence() {
    let mut shop = with_jobs(20);
    shop.set(json!({ "jobs.dailyCap": 100 }));
    let reply = |purpose: &str| match purpose {
        "distil" => {
            r#"[{"preference": "Run pnpm test after edits", "confidence": "high"}, {"preference": "Likes tabs", "confidence": "low"}]"#
        }
        _ => LESSON,
    };
    assert_eq!(drain(&mut shop, reply).iter().filter(|job| job["purpose"] == "distil").count(), 1);
    let waiting = shop.items("preferences.list");
    assert_eq!(json!([column(&waiting, "text"), waiting[0]["active"]]), json!([["Run pnpm test after edits"], false]));
    queue(&mut shop, numbered(20), "pi");
    assert_eq!(column(&drain(&mut shop, reply), "purpose"), json!(["reflect"]));
    let id = shop.of_turn("n3")["id"].take();
    shop.forget(&id);
    assert!(shop.items("preferences.list").is_empty());
}
