//! The readers of the harnesses' logs, seen through the turns that `pawl learn` gives the component.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

/// The turns that learning a file yields, each with its `details` parsed, and the command's warnings.
fn read_with_warnings(sandbox: &Sandbox, path: &str) -> (Vec<Value>, String) {
    let recording = sandbox.root.join("recording.jsonl");
    fs::write(&recording, "").unwrap();
    let output = sandbox.command(&["learn", path]).env("PAWL_RECORD", &recording).output().unwrap();
    let warnings = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.success(), "{warnings}");
    let recorded = fs::read_to_string(recording).unwrap();
    let calls = recorded.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let turns = calls.filter(|call| call["call"] == "evaluate-turn").map(|mut call| {
        let mut turn = call["input"].take();
        turn["details"] = serde_json::from_str(turn["details"].as_str().unwrap()).unwrap();
        turn
    });
    (turns.collect(), warnings)
}

fn read_fixture(name: &str) -> Vec<Value> {
    read_with_warnings(&Sandbox::new(), &fixture(&format!("transcripts/{name}"))).0
}

fn read_opencode(dump: &str) -> Vec<Value> {
    let sandbox = Sandbox::new();
    let path = sandbox.root.join("opencode.db");
    let rows = fs::read_to_string(fixture(&format!("transcripts/opencode/{dump}"))).unwrap();
    rusqlite::Connection::open(&path).unwrap().execute_batch(&rows).unwrap();
    let before = fs::read(&path).unwrap();
    let turns = read_with_warnings(&sandbox, path.to_str().unwrap()).0;
    assert_eq!(fs::read(&path).unwrap(), before);
    turns
}

fn read_lines(lines: &[Value]) -> Vec<Value> {
    let sandbox = Sandbox::new();
    let path = sandbox.write("log.jsonl", &lines.iter().map(|line| format!("{line}\n")).collect::<String>());
    read_with_warnings(&sandbox, path.to_str().unwrap()).0
}

/// One value of each item, as a JSON list.
fn each(items: &[Value], pointer: &str) -> Value {
    items.iter().map(|item| item.pointer(pointer).cloned().unwrap_or_default()).collect()
}

fn steps(turn: &Value) -> Value {
    turn["steps"].as_array().unwrap().iter().map(|step| json!([step["input"], step["ok"]])).collect()
}

#[test]
fn every_format_gives_the_same_failure_and_fix() {
    let logs = [
        ("claude-code/tool-failure-then-fix.jsonl", "claude-code:43b05b1b-d3ce-4912-9304-dd2d9a24dac4"),
        ("codex/tool-failure-then-fix.jsonl", "codex:01a2ae53-22cb-7890-a6d9-d39ce2488480"),
        ("codex/older/0.130.0.jsonl", "codex:01a2ae50-2400-7a72-89d0-844246c6d71d"),
        ("codex/older/0.29.0.jsonl", "codex:215d9ffa-f621-4d3a-8ac8-ca0a928352b7:1"),
        ("pi/tool-failure-then-fix.jsonl", "pi:c9432dc1:1798221032402"),
    ];
    for (name, id) in logs {
        let turns = read_fixture(name);
        assert_eq!(each(&turns, "/id"), json!([id]));
        let turn = &turns[0];
        assert_eq!(steps(turn), json!([["cat app.ini", false], ["cat conf/app.ini", true]]), "{name}");
        assert!(turn["steps"][0]["output"].as_str().unwrap().contains("No such file"), "{name}");
        let found = json!([turn["task"], turn["answer"], turn["end"], turn["project"]["folder"]]);
        assert_eq!(found, json!(["Which port does the app use?", "The port is 8080.", "completed", "/srv/demo/work"]));
        assert_eq!(turn["details"]["requests"], 3, "{name}");
        assert!(turn["details"]["at"].as_u64().is_some_and(|at| at / 10_000_000 == 179_822), "{name}");
        assert!(!turn.to_string().contains("pawl note"), "{name}");
    }
}

#[test]
fn claude_codes_interrupts_end_turns_and_its_compaction_is_none() {
    let turns = read_fixture("claude-code/interrupts-and-compaction.jsonl");
    assert_eq!(each(&turns, "/task"), json!(["a", "b", "c", "d"]));
    assert_eq!(each(&turns, "/end"), json!(["aborted", "aborted", "completed", "completed"]));
    assert_eq!(each(&turns, "/details/reply"), json!(["b", "c", "d", null]));
    assert_eq!(steps(&turns[1]), json!([["sleep 20", false]]));
}

#[test]
fn code_mode_gives_the_commands_and_not_their_scripts() {
    let turns = read_fixture("codex/correction.jsonl");
    assert_eq!(each(&turns, "/end"), json!(["completed", "aborted", "completed"]));
    assert_eq!(turns[0]["task"], "$find-port Which port does the app use?");
    assert_eq!(steps(&turns[2]), json!([["cat prod.ini", false], ["cat conf/prod.ini", true]]));
    assert_eq!(turns[2]["answer"], "Production uses port 443.");
}

#[test]
fn a_correction_on_a_new_branch_judges_the_turn_that_it_follows() {
    let turns = read_fixture("pi/correction.jsonl");
    let correction = "No, that is wrong. I meant production. Always check conf/prod.ini first.";
    let tasks = json!(["/skill:find-port Which port does the app use?", "Are you sure?", correction]);
    assert_eq!(each(&turns, "/task"), tasks);
    assert_eq!(each(&turns, "/details/reply"), json!([correction, null, null]));
}

#[test]
fn dsh_gives_exit_codes_cuts_and_only_the_persons_words() {
    let turns = read_fixture("dsh/fail-then-fix/session.v4.jsonl.zstd");
    assert_eq!(each(&turns, "/id"), json!(["dsh:session-e66d4c35-0a09-4c39-aa72-2d724ef330bc:1"]));
    assert_eq!(turns[0]["task"], "Make check.sh pass.");
    assert_eq!(each(turns[0]["steps"].as_array().unwrap(), "/ok"), json!([false, false, true, true]));
    assert!(!turns[0].to_string().contains("HINT"));
    assert_eq!(each(&read_fixture("dsh/loop-cut-retry/session.v4.jsonl.zstd"), "/details/guards"), json!([1]));
    assert_eq!(each(&read_fixture("dsh/loop-aborted/session.v4.jsonl.zstd"), "/end"), json!(["aborted"]));
    assert_eq!(read_fixture("dsh/multi-turn/session.v4.jsonl.zstd").len(), 3);
}

#[test]
fn scan_finds_cut_and_aborted_responses_and_passes_healthy_ones() {
    let sandbox = Sandbox::new();
    // The samples were cut sooner than the default preset would have cut them.
    let scan = |name: &str| sandbox.run(&["scan", "--preset", "eager", &fixture(&format!("transcripts/{name}"))]).code;
    for harness in ["claude-code", "codex"] {
        assert_eq!(scan(&format!("{harness}/looping-reasoning.jsonl")), 1, "{harness}");
        assert_eq!(scan(&format!("{harness}/tool-failure-then-fix.jsonl")), 0, "{harness}");
    }
    let aborted = sandbox.json(&["scan", "--json", &fixture("transcripts/pi/looping-reasoning.jsonl")]).remove(0);
    assert_eq!(json!([aborted["id"], aborted["length"]]), json!(["pi:94d324b7:1798221037457/1/reasoning", 620]));
    for (name, code) in [("loop-cut-retry", 1), ("loop-aborted", 1), ("clean", 0)] {
        assert_eq!(scan(&format!("dsh/{name}/session.v4.jsonl.zstd")), code, "{name}");
    }
}

fn claude_line(kind: &str, uuid: &str, parent: Option<&str>, content: Value) -> Value {
    let message = json!({ "id": format!("message-{}", &uuid[..1]), "content": content });
    json!({ "type": kind, "uuid": uuid, "parentUuid": parent, "cwd": "/w", "sessionId": "s", "message": message })
}

fn bash(id: &str, command: &str) -> Value {
    json!([{ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": command } }])
}

fn result(id: &str, failed: bool) -> Value {
    json!([{ "type": "tool_result", "tool_use_id": id, "content": "text", "is_error": failed }])
}

#[test]
fn parallel_calls_sub_agents_and_notifications_stay_in_their_turns() {
    let side = |mut line: Value| {
        line["isSidechain"] = true.into();
        line
    };
    let steering = json!({ "type": "queued_command", "commandMode": "prompt", "prompt": "And be quick." });
    let turns = read_lines(&[
        json!({ "type": "summary", "summary": "An earlier session", "leafUuid": "z" }),
        claude_line("user", "a", None, json!("<system-reminder>Be good.</system-reminder>Check both.")),
        claude_line("assistant", "b1", Some("a"), bash("1", "one")),
        claude_line("assistant", "b2", Some("b1"), bash("2", "two")),
        side(claude_line("user", "x", None, json!("First brief."))),
        side(claude_line("user", "y", None, json!("Second brief."))),
        side(claude_line("assistant", "v", Some("x"), bash("3", "three"))),
        side(claude_line("user", "w", Some("v"), result("3", false))),
        claude_line("user", "c", Some("b2"), result("2", true)),
        claude_line("user", "d", Some("b1"), result("1", false)),
        claude_line("assistant", "b1", Some("a"), bash("1", "one")),
        json!({ "type": "attachment", "uuid": "e", "parentUuid": "d", "attachment": steering }),
        claude_line("user", "f", Some("e"), json!("<task-notification>Always use tabs.</task-notification>")),
        claude_line("assistant", "g", Some("f"), json!([{ "type": "text", "text": "Both checked." }])),
    ]);
    assert_eq!(each(&turns, "/task"), json!(["First brief.", "Second brief.", "Check both."]));
    assert_eq!(each(&turns, "/details/delegated"), json!([true, true, false]));
    assert_eq!(steps(&turns[0]), json!([["three", true]]));
    assert_eq!(steps(&turns[2]), json!([["one", true], ["two", false]]));
    assert_eq!(json!([turns[2]["end"], turns[2]["details"]["steered"]]), json!(["completed", true]));
}

#[test]
fn a_typed_command_is_a_turn_only_if_the_model_answers() {
    let command = |name: &str| json!(format!("<command-name>{name}</command-name><command-args>now</command-args>"));
    let turns = read_lines(&[
        claude_line("user", "a", None, command("/model")),
        claude_line("user", "b", Some("a"), json!("<local-command-stdout>Set.</local-command-stdout>")),
        claude_line("user", "c", Some("b"), command("/deploy")),
        claude_line("assistant", "d", Some("c"), bash("1", "make deploy")),
    ]);
    assert_eq!(each(&turns, "/task"), json!(["/deploy now"]));
    assert_eq!(turns[0]["end"], "aborted", "its call never came back");
}

#[test]
fn a_command_that_outlives_its_call_fails_once() {
    let line = |kind: &str, payload: Value| json!({ "type": kind, "payload": payload });
    let call = |id: &str, name: &str, arguments: &str| {
        line("response_item", json!({ "type": "function_call", "call_id": id, "name": name, "arguments": arguments }))
    };
    let output = |id: &str, text: &str| {
        line("response_item", json!({ "type": "function_call_output", "call_id": id, "output": text }))
    };
    let turns = read_lines(&[
        line("session_meta", json!({ "id": "s", "cwd": "/w", "source": { "subagent": "review" } })),
        line("event_msg", json!({ "type": "user_message", "message": "Run the tests." })),
        call("1", "exec_command", r#"{"cmd":"make test"}"#),
        output("1", "Chunk ID: a\nProcess running with session ID 7\nOutput:\nbuilding\n"),
        call("2", "write_stdin", r#"{"session_id":7}"#),
        output("2", "Chunk ID: b\nProcess exited with code 2\nOutput:\n1 failed\n"),
    ]);
    assert_eq!(json!([turns[0]["id"], turns[0]["details"]["delegated"]]), json!(["codex:s:1", true]));
    assert_eq!(steps(&turns[0]), json!([["make test", false], [r#"{"session_id":7}"#, true]]));
    assert_eq!(turns[0]["steps"][0]["output"], "building\n1 failed\n");
}

#[test]
fn dshs_oldest_logs_are_read_with_their_ratings() {
    let line = |kind: &str, data: Value| json!({ "type": kind, "data": data });
    let failure = json!({ "type": "tool-result", "toolCallId": "1", "content": [{ "text": "no\n[exit code: 3]" }] });
    let turns = read_lines(&[
        json!({ "type": "session", "version": 0, "id": "s", "createdAt": 1, "cwd": "/w" }),
        line("turn/start", json!({ "turn": 1 })),
        line("user/message", json!({ "source": { "kind": "plugin" }, "content": [{ "text": "Injected." }] })),
        line("user/message", json!({ "source": { "kind": "user" }, "content": [{ "text": "Build it." }] })),
        line("text-chunks", json!({ "texts": ["On ", "it."] })),
        line(
            "assistant/message",
            json!({ "message": { "id": "m", "content": [{ "type": "text", "text": "On it." }] } }),
        ),
        line("tool/call", json!({ "callId": "1", "name": "pwsh", "arguments": r#"{"command":"make"}"# })),
        line("tool/result", json!({ "message": { "content": [failure] } })),
        line("turn/end", json!({ "turn": 1, "reason": { "kind": "max-tokens" } })),
        line("feedback/message-put", json!({ "item": { "messageId": "m", "rating": "negative" } })),
    ]);
    let turn = &turns[0];
    let found = json!([turn["task"], turn["answer"], turn["end"], turn["details"]["rating"]]);
    assert_eq!(found, json!(["Build it.", "On it.", "max-tokens", "negative"]));
    assert_eq!(steps(turn), json!([["make", false]]));
}

#[test]
fn a_dsh_fork_gives_only_its_own_turns_and_those_share_their_goal() {
    let line = |time: u64, kind: &str, data: Value| json!({ "type": kind, "time": time, "data": data });
    let turn = |time: u64| {
        let answer = json!({ "message": { "content": [{ "type": "text", "text": "Working." }] } });
        let end = json!({ "reason": { "kind": "completed" } });
        let start = line(time, "turn/start", json!({ "turn": time / 10 }));
        vec![start, line(time, "assistant/message", answer), line(time, "turn/end", end)]
    };
    let goal = |time: u64, phase: &str| {
        vec![line(time, "goal/change", json!({ "goal": { "id": "g", "phase": phase, "objective": "Ship it." } }))]
    };
    let header = vec![json!({ "type": "session", "id": "s", "createdAt": 15, "cwd": "/w", "isSeeded": true })];
    let turns = read_lines(&[header, turn(10), goal(16, "active"), turn(20), turn(30), goal(31, "complete")].concat());
    assert_eq!(each(&turns, "/id"), json!(["dsh:s:2", "dsh:s:3"]));
    assert_eq!(each(&turns, "/task"), json!(["Ship it.", ""]));
    assert_eq!(each(&turns, "/details/goal/phase"), json!(["active", "complete"]));
}

#[test]
fn odd_damaged_and_half_written_lines_lose_no_turn() {
    let sandbox = Sandbox::new();
    let whole = fs::read_to_string(fixture("transcripts/claude-code/correction.jsonl")).unwrap();
    let (first, rest) = whole.split_once('\n').unwrap();
    let rest = rest.replace("You are welcome.", r"Clipped \ud83d").replace('\n', "\r\n");
    let text =
        format!("\u{feff}{first}\n{{\"type\":\"us\n\n[1]\n{{\"type\":\"new\"}}\n{rest}{{\"type\":\"user\",\"mess");
    let (turns, warnings) = read_with_warnings(&sandbox, sandbox.write("log.jsonl", &text).to_str().unwrap());
    assert_eq!(each(&turns, "/answer"), json!(["The port is 8080.", "Production uses port 443.", "Clipped \u{fffd}"]));
    assert!(warnings.contains("log.jsonl:2: skipped"), "{warnings}");
    assert_eq!(warnings.matches("skipped a line").count(), 1, "{warnings}");
}

#[test]
fn a_compressed_log_may_end_inside_a_frame() {
    let sandbox = Sandbox::new();
    let whole = fs::read(fixture("transcripts/dsh/multi-turn/session.v4.jsonl.zstd")).unwrap();
    let path = sandbox.root.join("session.v4.jsonl.zstd");
    fs::write(&path, &whole[..whole.len() - 20]).unwrap();
    assert_eq!(read_with_warnings(&sandbox, path.to_str().unwrap()).0.len(), 3);
}

#[test]
fn all_logs_are_found_where_each_harness_keeps_them() {
    let sandbox = Sandbox::new();
    let moved = sandbox.root.join("elsewhere");
    let logs = [
        ("claude-code/tool-failure-then-fix.jsonl", sandbox.home.join(".claude/projects/-w/a.jsonl")),
        ("claude-code/tool-failure-then-fix.jsonl", sandbox.home.join(".claude/projects/-w/fork.jsonl")),
        ("claude-code/hooks/subagent.jsonl", sandbox.home.join(".claude/projects/-w/not-a-log.jsonl")),
        ("codex/tool-failure-then-fix.jsonl", moved.join("sessions/2026/12/25/rollout-a.jsonl")),
        ("pi/tool-failure-then-fix.jsonl", sandbox.home.join(".pi/agent/sessions/--w--/a.jsonl")),
        ("dsh/fail-then-fix/session.v4.jsonl.zstd", sandbox.home.join(".dsh/sessions/--w--/s/session.v4.jsonl.zstd")),
    ];
    for (name, path) in logs {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::copy(fixture(&format!("transcripts/{name}")), path).unwrap();
    }
    let output = sandbox.command(&["learn", "--all", "--json"]).env("CODEX_HOME", moved).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let learned = String::from_utf8(output.stdout).unwrap();
    for harness in ["claude-code", "codex", "pi", "dsh"] {
        assert!(learned.contains(&format!("\"id\":\"{harness}:")), "{harness}: {learned}");
    }
    assert_eq!(sandbox.json(&["stats", "--days", "36500", "--json"])[0]["turns"], 4);
}

#[test]
fn a_log_may_begin_with_lines_of_an_unknown_type() {
    let log = std::fs::read_to_string(fixture("transcripts/claude-code/tool-failure-then-fix.jsonl")).unwrap();
    let learn = |log: &str| Sandbox::new().run_with_input(&["learn", "--json", "-"], log).stdout;
    assert_eq!(json_lines(&learn(&log)).len(), 1);
    assert_eq!(learn(&format!("{{\"type\":\"new-thing\"}}\n{log}")), learn(&log));
}

#[test]
fn gemini_cli_qwen_code_and_copilot_give_calls_with_their_bare_errors() {
    for (harness, calls) in [("gemini-cli", 2), ("qwen-code", 2), ("copilot", 5)] {
        let turns = read_fixture(&format!("{harness}/port.jsonl"));
        assert_eq!(each(&turns, "/details/harness"), json!([harness]));
        let turn = &turns[0];
        let found = json!([turn["task"], turn["answer"], turn["end"]]);
        assert_eq!(found, json!(["Which port does the app use?", "The app uses port 8080.", "completed"]));
        assert_eq!((&steps(turn)[0], steps(turn).as_array().unwrap().len()), (&json!(["cat app.ini", false]), calls));
        assert_eq!(turn["steps"][0]["output"], "cat: app.ini: No such file or directory", "{harness}");
    }
}

#[test]
fn opencodes_database_is_read_in_both_versions_and_left_as_it_is() {
    for version in [1, 2] {
        let turns = read_opencode(&format!("port-{version}.sql"));
        assert_eq!(each(&turns, "/id"), json!(["opencode:msg_0001"]));
        assert_eq!(steps(&turns[0]), json!([["cat app.ini", false], ["cat app.toml", true]]));
        assert_eq!(turns[0]["project"]["folder"], "/home/dev/shop");
    }
}

#[test]
fn a_hint_of_pawls_is_no_part_of_the_result_that_it_was_added_to() {
    let logs = ["gemini-cli", "qwen-code", "copilot"].map(|harness| read_fixture(&format!("{harness}/hinted.jsonl")));
    for turns in logs.into_iter().chain([read_opencode("hinted-2.sql")]) {
        let steps = turns[0]["steps"].as_array().unwrap();
        assert_eq!((turns.len(), each(steps, "/ok")), (1, json!([false, true])));
        assert!(!steps[0]["output"].as_str().unwrap().contains("<pawl"), "{steps:?}");
    }
}
