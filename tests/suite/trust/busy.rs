//! A busy store drops no event.

use std::process::Stdio;

use rusqlite::Connection;

use super::*;
use crate::memory::{Shop, bash};

/// Holds the write lock for as long as it lives.
fn locked(sandbox: &Sandbox) -> Connection {
    let connection = Connection::open(sandbox.pawl_home.join("store.sqlite")).unwrap();
    connection.execute_batch("BEGIN IMMEDIATE").unwrap();
    connection
}

fn kept_files(sandbox: &Sandbox) -> usize {
    let entries = walkdir::WalkDir::new(sandbox.pawl_home.join("pending")).into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).count()
}

fn migrate(agent: &Agent, turn: &str) -> bool {
    agent.call(turn, "Bash", json!({ "command": "make migrate" }), Err("Exit code 2\nerror: relation users is absent"))
}

#[test]
fn a_session_that_never_gets_the_lock_is_served_and_then_learned() {
    let sandbox = Sandbox::new();
    sandbox.json(&["memory", "add", "--global", "--preference", "Never push to main", "--json"]);
    sandbox.write("pawl/library/memory/USER.md", "- Call me Ann\n");
    let (agent, lock) = (Agent::new(&sandbox, "s", &sandbox.root), locked(&sandbox));
    let brief = agent.start();
    assert!(brief.contains("Never push to main") && brief.contains("Call me Ann"), "{brief}");
    agent.prompt("1", "Run the migration");
    assert_eq!((0..10).position(|_| migrate(&agent, "1")), Some(5));
    agent.hook("Stop", "1", json!({}));
    let task = format!("{ROUNDING} <private>for Ottokar</private>");
    agent.turn("2", &task, "money.py", "TOKEN=ghp_Zq7xK2vW9mJ4pLx8Qz pytest -k ottokar");
    Agent { sub_agent: Some("a".into()), ..agent.clone() }.turn("2", "Explore the tax tables", "tax.py", "pytest");
    agent.prompt("3", "I made the table. Run the migration again");
    assert!(!migrate(&agent, "3"));
    assert!(sandbox.run(&["doctor"]).stdout.contains("met a locked store"));
    // Last, since closing any of the store's files ends this process's lock.
    assert!(sandbox.holds("drops a cent") && !sandbox.holds("Zq7xK2vW9") && !sandbox.holds("ottokar"));

    drop(lock);
    assert_eq!(sandbox.titles().len(), 3);
    assert_eq!(sandbox.json(&["journal", "--json", "--action", "denied"]).len(), 1);
    assert!(kept_files(&sandbox) == 0 && !sandbox.holds("ottokar"));
    assert!(!sandbox.pawl_home.join("errors.jsonl").exists());
}

#[test]
fn a_prompt_that_met_the_lock_still_ends_the_denial() {
    let sandbox = Sandbox::new();
    let agent = Agent::new(&sandbox, "s", &sandbox.root);
    agent.prompt("1", "Run the migration");
    assert!((0..10).any(|_| migrate(&agent, "1")));
    agent.hook("Stop", "1", json!({}));
    let lock = locked(&sandbox);
    agent.prompt("2", "I made the table. Run it again");
    drop(lock);
    assert!(!migrate(&agent, "2"));
}

#[test]
fn an_excluded_project_keeps_no_text_while_the_store_is_locked() {
    let sandbox = Sandbox::new();
    sandbox.json(&["project", "exclude", "--json"]);
    let _lock = locked(&sandbox);
    Agent::new(&sandbox, "s", &sandbox.root).turn("1", "Plan for Zanzibar", "zanzibar.py", "make zanzibar");
    assert!(kept_files(&sandbox) > 0 && !sandbox.holds("zanzibar"));
}

#[test]
fn a_kept_event_counts_once_however_often_it_is_handled() {
    let mut shop = Shop::empty();
    shop.prompt("s", "t", "Count the calls");
    let event =
        json!({ "harness": "test", "session": "s", "type": "tool-result", "tool": "bash", "input": "ls", "ok": true });
    let before = shop.stored_text();
    let kept = shop.query(json!({ "op": "session.rehearse", "event": event, "id": "1" }))["keep"].take();
    assert_eq!(shop.stored_text(), before);
    for _ in 0..3 {
        shop.event(kept.clone());
    }
    for command in ["cat a.py", "cat b.py"] {
        shop.result("s", &bash(command, true, ""));
    }
    shop.event(json!({ "type": "turn-end", "end": "completed" }));
    assert_eq!(shop.of_turn("t")["outcome"]["calls"], 3);
}

/// Runs 16 sessions and their sub-agents at once.
fn run_many_sessions(sandbox: &Sandbox) {
    std::thread::scope(|scope| {
        for number in 0..16 {
            let agent = Agent::new(sandbox, &format!("s{number}"), &sandbox.root);
            let sub_agent = Agent { sub_agent: Some("a".into()), ..agent.clone() };
            scope.spawn(move || {
                agent.start();
                agent.turn("1", &format!("Rework part{number}"), &format!("part{number}.py"), "pytest");
                scope.spawn(move || sub_agent.turn("2", &format!("Explore area{number}"), "area.py", "pytest"));
                agent.turn("2", &format!("Document module{number}"), &format!("module{number}.py"), "pytest");
            });
        }
    });
}

fn stored_turns(sandbox: &Sandbox) -> Vec<Value> {
    let mut turns = sandbox.json(&["export", "--project"]);
    turns.retain(|item| item["type"] == "turn");
    turns.iter().map(|turn| json!([turn["id"], turn["outcome"], turn["experience"].is_string()])).collect()
}

#[test]
fn many_sessions_beside_a_large_learn_leave_the_same_turns() {
    let (quiet, busy) = (Sandbox::new(), Sandbox::new());
    let lines =
        (0..100_000).map(|number| format!("{}\n", record(&number.to_string(), "bulk", &format!("Tidy shelf{number}"))));
    busy.write("bulk.jsonl", &lines.collect::<String>());
    busy.learn_record(&record("first", "bulk", "Begin"));
    let mut learn = busy.command(&["learn", "bulk.jsonl"]).stdout(Stdio::null()).spawn().unwrap();
    run_many_sessions(&busy);
    assert!(learn.try_wait().unwrap().is_none(), "it must outlast the sessions");
    learn.kill().unwrap();
    learn.wait().unwrap();
    run_many_sessions(&quiet);
    assert_eq!(stored_turns(&busy).len(), 48);
    assert_eq!(stored_turns(&busy), stored_turns(&quiet));
}

#[test]
fn what_a_call_writes_does_not_grow_with_the_session() {
    let mut shop = Shop::stocked();
    shop.event(json!({ "type": "start" }));
    shop.prompt("s", "t", &"Rework the checkout totals. ".repeat(100));
    let mut sizes = Vec::new();
    for number in 0..200 {
        let before = pawl_host::store::dump(shop.pawl.store()).unwrap();
        let command = format!("cat src/part{number}.ts");
        shop.event(json!({ "type": "step", "reasoning": (0..40).map(|word| format!("w{} ", number * 40 + word)).collect::<String>() }));
        shop.event(json!({ "type": "tool-call", "tool": "bash", "input": command }));
        shop.result("s", &bash(&command, true, "x"));
        let mut written = pawl_host::store::dump(shop.pawl.store()).unwrap();
        written.retain(|entry| before.binary_search(entry).is_err());
        sizes.push(written.iter().map(|(key, value)| key.len() + value.len()).sum::<usize>());
    }
    // The first also drops the recall that the session kept for a check of its files.
    assert!(sizes[1..].iter().all(|&size| size < 2000), "{sizes:?}");
}

#[test]
fn a_result_of_a_million_rows_is_a_call_like_another() {
    let sandbox = Sandbox::new();
    let agent = Agent::new(&sandbox, "s", &sandbox.root);
    agent.prompt("1", "List the prices");
    let rows = vec![r#"{"id":1,"tags":["x"]}"#; 1_000_000].join(",");
    let payload =
        format!(r#"{{"hook_event_name":"PostToolUse","session_id":"s","tool_name":"query","tool_response":[{rows}]}}"#);
    let output = sandbox.run_with_input(&["hook", "claude-code"], &payload);
    assert_eq!((output.code, output.stderr.as_str()), (0, ""));
    assert!(sandbox.holds(r#"[{"id":1,"tags":["x"]}"#));
}
