//! Forgetting removes every copy, and nothing else.

use pawl_host::{Project, Turn};

use super::*;
use crate::memory::{Shop, bash, column, edit_and_test, turn};
use crate::skills::skill;

#[test]
fn a_follow_up_gives_back_the_task_that_it_took_over() {
    for by_time in [false, true] {
        let mut shop = Shop::empty();
        // Too small for a record, it can only be forgotten by its time.
        let steps = if by_time { Vec::new() } else { edit_and_test("plan.ts") };
        shop.play("s", &turn("t1", "Plan the Zanzibar acquisition", steps));
        let before = shop.now + 1;
        shop.play("s", &turn("t2", "go ahead", edit_and_test("src/merger.ts")));
        shop.prompt("s", "t3", "continue");
        let mut request = json!({ "op": "memory.forget", "before": before });
        if !by_time {
            request = json!({ "op": "memory.forget", "ids": [shop.of_turn("t1")["id"]] });
        }
        shop.command(request);
        assert!(!shop.stored_text().contains("zanzibar"), "{by_time}");
        assert_eq!(shop.of_turn("t2")["task"], "go ahead");
        shop.assert_sound();
    }
}

#[test]
fn a_turn_with_the_same_id_in_another_project_loses_nothing() {
    let mut shop = Shop::empty();
    for (project, word) in [("shop", "zanzibar"), ("blog", "quillon")] {
        let event = |mut event: Value| {
            (event["session"], event["project"]) = (project.into(), json!(Project::named(project)));
            event
        };
        let task = format!("From now on, in all my projects, use {word}. Fix the {word} parser");
        shop.event(event(json!({ "type": "prompt", "turn": "1", "text": task })));
        for _ in 0..6 {
            let step = bash(&format!("jq . {word}.json"), false, "bash: jq: command not found");
            let mut result = event(json!(step));
            result["type"] = "tool-result".into();
            shop.event(result);
        }
        shop.event(event(json!({ "type": "turn-end", "end": "completed" })));
    }
    let of_blog = |shop: &mut Shop| shop.stored_text().matches("quillon").count();
    let before = of_blog(&mut shop);
    let records = shop.items("memory.list");
    shop.forget(&records.iter().find(|record| record["projectName"] == "shop").unwrap()["id"]);
    assert_eq!((of_blog(&mut shop), shop.stored_text().contains("zanzibar")), (before, false));
}

#[test]
fn it_says_beforehand_that_an_approved_preference_goes_too() {
    let sandbox = Sandbox::new();
    let learned = sandbox.learn_record(&record("1", "shop", "From now on use pnpm. Fix the renderer"));
    let waiting = sandbox.json(&["memory", "preferences", "--json"]);
    sandbox.json(&["memory", "approve", waiting[0]["id"].as_str().unwrap(), "--json"]);
    let unasked = sandbox.run(&["memory", "forget", "--all"]);
    assert!(unasked.code == 2 && unasked.stderr.contains("this preference goes too: use pnpm"), "{unasked:?}");
    let forgotten = sandbox.run(&["memory", "forget", learned["experience"].as_str().unwrap()]);
    assert!(forgotten.stderr.contains("this preference goes too: use pnpm"), "{forgotten:?}");
    assert!(!sandbox.holds("pnpm"));
}

#[test]
fn a_draft_of_a_forgotten_turn_cannot_be_brought_back() {
    let mut shop = Shop::empty();
    let steps = serde_json::from_value(crate::skills::fixing().into()).unwrap();
    shop.play("s", &Turn { steps, ..turn("t", "Generate the prices", Vec::new()) });
    let window = shop.items("skills.pending")[0]["id"].clone();
    shop.command(json!({ "op": "skills.draft", "window": window, "text": skill("prices", "Ask Zanzibar first.") }));
    shop.command(json!({ "op": "skills.edit", "name": "prices", "text": skill("prices", "Ask Zanzibar twice.") }));
    let id = shop.of_turn("t")["id"].take();
    let also = shop.command(json!({ "op": "memory.forget", "ids": [id] }))["also"].take();
    assert!(column(also.as_array().unwrap(), "kind").as_array().unwrap().contains(&"draft".into()), "{also}");
    let now = shop.now;
    while let Some(job) = shop.pawl.next_job(r#"{"files": true}"#, now).unwrap() {
        let done = json!({ "id": serde_json::from_str::<Value>(&job).unwrap()["id"] });
        shop.pawl.complete_job(&done.to_string(), now).unwrap();
    }
    assert!(!shop.stored_text().contains("zanzibar"));
}
