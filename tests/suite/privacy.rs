//! What must never be kept, and what must be gone once it is forgotten.

use std::path::Path;

use pawl_host::store::SqliteStore;
use pawl_host::{Pawl, Step, Turn};
use serde_json::{Value, json};

use crate::jobs::{complete, next};
use crate::memory::*;
use crate::support::*;

/// Stands for the secret part of each shape. Stemming leaves it whole, so it would show in the index too.
const SECRET: &str = "Zq7xK2vW9mJ4pLx8Qz";

const SHAPES: &[&str] = &[
    "sk-ant-api03-@@",
    "sk_live_@@",
    "ghp_@@",
    "github_pat_11A_@@",
    "xoxb-1234-@@",
    "AKIA@@",
    "AIza@@",
    "hf_@@",
    "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOjF9.@@",
    "https://hooks.slack.com/services/T0/B0/@@",
    "AWS_SECRET_ACCESS_KEY=@@",
    "export DB_PASSWORD='two @@'",
    "//registry.test/:_authToken=@@",
    r#"{"api_key": "@@"}"#,
    "Authorization: Basic @@",
    "Cookie: session=@@",
    "postgres://app:@@@db/shop",
    "https://api.test/v1?access_token=@@&page=2",
    "curl -u admin:@@",
    "mysql -p@@",
    "login --password @@",
    "my password is @@",
    "数据库密码是 @@",
    "-----BEGIN OPENSSH PRIVATE KEY-----\n@@\n-----END OPENSSH PRIVATE KEY-----",
    "<private>my salary is @@</private>",
    "<PRIVATE>never closed\n@@",
];

/// A turn with `secret` in every field that holds text.
fn leaky(id: &str, secret: &str) -> Turn {
    let edit = Step {
        tool: "edit".into(),
        ..bash(&json!({ "path": "src/deploy.ts", "new": secret }).to_string(), true, secret)
    };
    let steps = vec![
        bash(&format!("./deploy {secret}"), false, &format!("Error: the registry refused {secret}")),
        bash(&format!("npm install {secret}"), true, secret),
        Step { tool: format!("mcp {secret}"), ..bash("{}", true, "") },
        edit,
        bash(&format!("./deploy {secret}"), true, secret),
    ];
    Turn {
        answer: format!("I changed `deploy()` so that it now logs in with {secret}"),
        ..turn(id, &format!("Deploy the shop. From now on, use {secret}"), steps)
    }
}

pub fn export(shop: &mut Shop) -> String {
    let (mut cursor, mut items) = (Value::Null, String::new());
    loop {
        let mut page = shop.query(json!({ "op": "export", "cursor": cursor }));
        items += &page["items"].to_string();
        cursor = page["next"].take();
        if cursor.is_null() {
            return items;
        }
    }
}

#[test]
fn secrets_reach_no_store_export_or_job() {
    let mut leaks: Vec<&str> = Vec::new();
    for shape in SHAPES {
        let (mut shop, secret) = (Shop::empty(), shape.replacen("@@", SECRET, 1));
        let details =
            json!({ "jobs": true, "session": secret, "reply": secret, "goal": { "id": secret, "phase": "active" } });
        let id = shop.learn(&with_details(leaky(&format!("logged {secret}"), &secret), details));
        let live = leaky("live", &secret);
        shop.prompt("s", "live", &live.task);
        shop.event(json!({ "type": "step", "reasoning": secret, "model": secret }));
        // Often enough for the guard to put it in the journal.
        for step in live.steps.iter().chain([&live.steps[0]; 6]) {
            shop.result("s", step);
        }
        let mut seen = shop.stored_text();
        shop.event(json!({ "type": "turn-end", "end": "completed", "answer": live.answer, "jobs": true }));
        shop.event(json!({ "type": "feedback", "text": format!("No, use {secret}") }));
        shop.event(json!({ "type": "end", "jobs": true }));
        let jobs: Vec<Value> = std::iter::from_fn(|| next(&mut shop)).collect();
        complete(
            &mut shop,
            &jobs[0],
            &json!({ "reusableLesson": "Log in first.", "whatFailed": secret }).to_string(),
            None,
        );
        complete(&mut shop, &jobs[1], "", Some(&secret));
        for mut request in [
            json!({ "op": "memory.add", "text": secret }),
            json!({ "op": "memory.edit", "id": id, "text": secret }),
            json!({ "op": "preferences.add", "text": secret }),
            json!({ "op": "facts.set", "predicate": "login", "object": secret }),
            json!({ "op": "import", "items": [
                { "id": "old", "outcomeScore": 0.9, "createdAt": 1, "lesson": secret },
                { "type": "preferences-file", "text": format!("- Use {secret}") },
            ] }),
        ] {
            request["project"] = json!({ "name": "shop" });
            shop.command(request);
        }
        seen += &[shop.stored_text(), export(&mut shop), json!(jobs).to_string()].concat().to_lowercase();
        assert!(seen.contains("deploy the shop"));
        leaks.extend(seen.contains(&SECRET[..10].to_lowercase()).then_some(shape));
    }
    assert!(leaks.is_empty(), "{leaks:?}");
}

#[test]
fn the_credentials_of_a_remote_are_not_kept() {
    let mut shop = Shop::empty();
    let project = json!({ "folder": "/srv/shop", "remote": format!("https://me:{SECRET}@host.test/team/shop.git") });
    shop.event(json!({ "type": "prompt", "turn": "t", "text": "Hello", "project": project }));
    let stored = shop.stored_text();
    assert!(stored.contains("host.test/team/shop") && !stored.contains(&SECRET.to_lowercase()));
}

#[test]
fn an_excluded_project_records_no_text_by_any_route() {
    let (mut shop, project) = (Shop::empty(), json!({ "name": "shop" }));
    shop.command(json!({ "op": "settings.set", "project": project, "values": { "memory.excluded": true } }));
    let turn = leaky("t", "zanzibar");
    assert_eq!(shop.evaluate(&with_details(turn.clone(), json!({ "jobs": true }))).experience, None);
    shop.prompt("open", "t", &turn.task);
    for _ in 0..6 {
        shop.result("open", &turn.steps[0]);
    }
    shop.play("s", &turn);
    let old = json!({ "id": "old", "outcomeScore": 0.9, "createdAt": 1, "lesson": "zanzibar" });
    assert_eq!(shop.command(json!({ "op": "import", "project": project, "items": [old] }))["imported"], 0);
    assert_eq!(next(&mut shop), None);
    assert!(!shop.stored_text().contains("zanzibar"));
}

#[test]
fn forgetting_a_live_turn_takes_all_that_was_derived_from_it() {
    let mut shop = Shop::stocked();
    let mut turn = leaky("t", "zanzibar");
    turn.steps.extend([vec![turn.steps[0].clone(); 6], vec![bash("pnpm test zanzibar", true, "3 passed")]].concat());
    shop.event(json!({ "type": "start", "jobs": true }));
    shop.play("s", &turn);
    shop.event(json!({ "type": "start", "session": "next" }));
    let id = shop.of_turn("t")["id"].take();
    shop.forget(&id);
    let stored = shop.stored_text();
    assert_eq!(stored.lines().filter(|line| line.contains("zanzibar")).collect::<Vec<_>>(), [""; 0]);
    assert_eq!(shop.stats()["total"], 11);
    shop.assert_sound();
}

fn holds(folder: &Path, word: &str) -> bool {
    let files = walkdir::WalkDir::new(folder).into_iter().flatten();
    files.filter_map(|file| std::fs::read(file.path()).ok()).any(|bytes| String::from_utf8_lossy(&bytes).contains(word))
}

#[test]
fn what_is_forgotten_leaves_the_disk_and_stays_away() {
    for way in ["id", "--all", "--since=1d", "--project=shop"] {
        let sandbox = Sandbox::new();
        let turns = fixture("turns/shop.jsonl");
        sandbox.json(&["learn", &turns, "--json", "--dry-run"]);
        assert!(!holds(&sandbox.pawl_home, "carousel"));
        // A session that has the store open keeps SQLite's log from being removed.
        let store =
            SqliteStore::open(&sandbox.pawl_home.join("store.sqlite"), std::time::Duration::from_secs(5)).unwrap();
        let mut session = Pawl::new(runtime(), store);
        session.query(r#"{"op":"status"}"#, 0).unwrap();
        sandbox.json(&["learn", &turns, "--json"]);
        let backup = sandbox.write("backup.jsonl", &sandbox.run(&["export"]).stdout);
        assert!(holds(&sandbox.pawl_home, "carousel"));
        let found = sandbox.json(&["memory", "search", "carousel", "--json"]);
        sandbox.json(&["memory", "forget", if way == "id" { text(&found[0]["id"]) } else { way }, "--yes", "--json"]);
        assert!(!holds(&sandbox.pawl_home, "carousel"), "{way}");
        sandbox.json(&["learn", &turns, "--json"]);
        sandbox.json(&["import", backup.to_str().unwrap(), "--json"]);
        assert!(!holds(&sandbox.pawl_home, "carousel"), "{way}");
        assert_eq!(sandbox.json(&["memory", "list", "--json"]).len(), if way == "id" { 10 } else { 0 });

        let (elsewhere, export) = (Sandbox::new(), sandbox.write("after.jsonl", &sandbox.run(&["export"]).stdout));
        elsewhere.json(&["import", export.to_str().unwrap(), "--json"]);
        elsewhere.json(&["learn", &turns, "--json"]);
        assert!(!holds(&elsewhere.pawl_home, "carousel"), "{way}");
    }
}
