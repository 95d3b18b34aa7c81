//! `pawl learn --all` reads only what is new, and ends up knowing what one reading of everything would.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};

use crate::memory::{column, text};
use crate::support::*;

const LOG: &str = "home/.claude/projects/shop/session.jsonl";

/// Every log among the fixtures that is plain text.
fn logs() -> Vec<(String, String)> {
    let entries = walkdir::WalkDir::new(fixture("transcripts")).sort_by_file_name().into_iter().flatten();
    let is_log = |path: &String| path.ends_with(".jsonl") && !path.contains("/hooks/") && !path.contains("/events/");
    let paths = entries.map(|entry| entry.path().to_string_lossy().replace('\\', "/")).filter(is_log);
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// Claude Code's lines for one turn.
fn turn(number: usize, session: &str, folder: &str) -> String {
    let line = |kind: &str, uuid: String, parent: String, message: Value| {
        let at = format!("2026-01-{:02}T10:00:00Z", number + 1);
        let place = json!({ "sessionId": session, "cwd": folder, "timestamp": at });
        let mut line = json!({ "type": kind, "uuid": uuid, "parentUuid": parent, "message": message });
        line.as_object_mut().unwrap().extend(place.as_object().unwrap().clone());
        format!("{line}\n")
    };
    let id = |kind: &str, number: usize| format!("{session}-{kind}{number}");
    let prompt = json!({ "content": format!("Do task number {number}") });
    let answer = json!({ "id": number.to_string(), "content": [{ "type": "text", "text": "Done." }] });
    line("user", id("t", number), id("a", number.wrapping_sub(1)), prompt)
        + &line("assistant", id("a", number), id("t", number), answer)
}

fn turns(count: usize) -> String {
    (0..count).map(|number| turn(number, "s", "/srv/shop")).collect()
}

/// DSH's lines for turns that all serve the goal which the first one sets.
fn turns_of_one_goal(count: usize) -> String {
    let mut events = Vec::new();
    for turn in 1..=count {
        let content = json!([{ "type": "text", "text": format!("Port module number {turn}") }]);
        events.push(("turn/start", json!({ "turn": turn })));
        events.push(("user/message", json!({ "content": content, "source": { "kind": "user" } })));
        events.extend((turn == 1).then(|| ("goal/change", json!({ "goal": { "id": "g", "phase": "active" } }))));
        events.push(("turn/end", json!({ "turn": turn, "reason": { "kind": "completed" } })));
    }
    let header =
        json!({ "type": "session", "version": 4, "id": "s", "createdAt": 1, "cwd": "/srv/shop", "delegationDepth": 0 });
    let line = |(seq, (kind, data))| json!({ "type": kind, "seq": seq, "time": 1_798_000_000_000_u64, "data": data });
    [header].into_iter().chain(events.into_iter().enumerate().map(line)).map(|line| format!("{line}\n")).collect()
}

/// The ids of the turns that are learned, without the harness's name.
fn learn(sandbox: &Sandbox, flags: &[&str]) -> Vec<String> {
    let lines = sandbox.json(&[&["learn", "--all", "--json"], flags].concat());
    lines.iter().map(|line| text(&line["id"]).trim_start_matches("claude-code:").to_owned()).collect()
}

/// The last version of each turn that the component has been given.
fn learn_and_note(sandbox: &Sandbox, given: &mut BTreeMap<String, Value>) {
    let recording = sandbox.write("recording.jsonl", "");
    assert!(sandbox.command(&["learn", "--all"]).env("PAWL_RECORD", &recording).output().unwrap().status.success());
    let calls = json_lines(&fs::read_to_string(recording).unwrap());
    let turns = calls.into_iter().filter(|call| call["call"] == "evaluate-turn").map(|mut call| call["input"].take());
    given.extend(turns.map(|turn| (text(&turn["id"]).to_owned(), turn)));
}

#[test]
fn a_log_that_is_read_as_it_grows_gives_the_turns_of_one_reading() {
    let mut logs = logs();
    logs.extend([("many turns".into(), turns(9)), ("a long goal".into(), turns_of_one_goal(12))]);
    for (name, log) in logs {
        let sandbox = Sandbox::new();
        let (mut in_parts, mut at_once) = (BTreeMap::new(), BTreeMap::new());
        // Most parts end inside a line.
        for part in 1..=7 {
            sandbox.write(LOG, &log[..log.floor_char_boundary(log.len() * part / 7)]);
            learn_and_note(&sandbox, &mut in_parts);
        }
        fs::remove_dir_all(&sandbox.pawl_home).unwrap();
        learn_and_note(&sandbox, &mut at_once);
        assert!(!at_once.is_empty(), "{name}");
        assert_eq!(in_parts, at_once, "{name}");
    }
}

#[test]
fn an_unchanged_log_is_not_read_and_a_grown_one_only_from_where_pawl_stopped() {
    let sandbox = Sandbox::new();
    sandbox.write(LOG, &turns(6));
    assert_eq!(learn(&sandbox, &[]).len(), 6);
    assert!(sandbox.run(&["learn", "--all"]).stdout.starts_with("Nothing is new"));

    // A whole reading would warn of this damage.
    sandbox.write(LOG, &turns(7).replace(r#""Do task number 2"}"#, r#""Do task number 2"]"#));
    let output = sandbox.run(&["learn", "--all", "--json"]);
    assert!(!output.stderr.contains("skipped"), "{output:?}");
    // The turn before the new one has its reply now.
    assert_eq!(column(&json_lines(&output.stdout), "id"), json!(["claude-code:s-t5", "claude-code:s-t6"]));
}

#[test]
fn a_log_that_was_rewritten_is_read_whole() {
    let sandbox = Sandbox::new();
    sandbox.write(LOG, &turns(4));
    learn(&sandbox, &[]);
    sandbox.write(LOG, &(0..5).map(|number| turn(number, "x", "/srv/shop")).collect::<String>());
    assert_eq!(learn(&sandbox, &[]).len(), 5);
    sandbox.write(LOG, &turn(0, "y", "/srv/shop"));
    assert_eq!(learn(&sandbox, &[]), ["y-t0"]);
}

#[test]
fn what_a_filter_left_out_is_learned_later() {
    let sandbox = Sandbox::new();
    sandbox.write(LOG, &turns(4));
    sandbox.write("home/.claude/projects/blog/other.jsonl", &turn(0, "b", "/srv/blog"));
    assert_eq!(learn(&sandbox, &["--since", "2026-01-03", "--project", "shop"]), ["s-t2", "s-t3"]);
    assert_eq!(sandbox.json(&["learn", "--all", "--dry-run", "--json"])[0]["turns"], 4);
    let mut rest = learn(&sandbox, &[]);
    rest.sort();
    assert_eq!(rest, ["b-t0", "s-t0", "s-t1"]);
}

#[test]
fn logs_are_read_again_whenever_more_may_be_learned_from_them() {
    let sandbox = Sandbox::new();
    sandbox.write(LOG, &turns(3));
    let count_after = |command: &[&str]| {
        sandbox.run(command);
        learn(&sandbox, &[]).len()
    };
    assert_eq!(count_after(&["off"]), 3);
    assert_eq!(count_after(&["on"]), 3);
    assert_eq!(count_after(&["config", "set", "guard.mode", "watch"]), 0);
    assert_eq!(count_after(&["config", "set", "memory.answers", "false"]), 3);
    assert_eq!(learn(&sandbox, &["--reflect"]).len(), 3);

    let store = pawl_host::store::SqliteStore::open(&sandbox.pawl_home.join("store.sqlite"), Default::default());
    let mut component = Component { pawl: pawl_host::Pawl::new(runtime(), store.unwrap()), ..Component::new() };
    for (version, count) in [(0, 3), (1000, 0)] {
        let mut marks = component.query(json!({ "op": "logs.marks" }))["marks"].take();
        marks.as_object_mut().unwrap().values_mut().for_each(|mark| mark["version"] = version.into());
        component.command(json!({ "op": "logs.mark", "marks": marks }));
        assert_eq!(learn(&sandbox, &[]).len(), count, "marks of version {version}");
    }
    component.command(json!({ "op": "store.repair" }));
    assert_eq!(learn(&sandbox, &[]).len(), 3);
}

#[test]
fn a_later_sub_agent_belongs_where_its_unchanged_parent_began() {
    let sandbox = Sandbox::new();
    sandbox.write(LOG, &turns(2));
    learn(&sandbox, &[]);
    let lines = turn(7, "s", "/srv/elsewhere").replace(r#""type":"user""#, r#""isSidechain":true,"type":"user""#);
    sandbox.write("home/.claude/projects/shop/session/subagents/agent-1.jsonl", &lines);
    assert_eq!(learn(&sandbox, &[]), ["s-t7"]);
    assert_eq!(column(&sandbox.json(&["project", "list", "--json"]), "name"), json!(["shop"]));
}

/// It cannot see every change, but it reminds whoever changes a reader or the score.
#[test]
fn the_reading_version_is_raised_when_logs_teach_more() {
    let sandbox = Sandbox::new();
    let learned: String =
        logs().iter().map(|(path, _)| sandbox.run(&["learn", "--dry-run", "--json", path]).stdout).collect();
    let hash = xxhash_rust::xxh3::xxh3_64(learned.as_bytes());
    assert_eq!(
        hash, 12700044816267627423,
        "unless only the fixtures changed, raise READING_VERSION in learn/marks.rs; then record this hash"
    );
}
