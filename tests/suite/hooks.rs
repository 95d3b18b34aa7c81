//! `pawl hook`, fed the payloads that the real harnesses sent.

use std::fs::{self, File};
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::*;

const HARNESSES: [&str; 2] = ["claude-code", "codex"];
const FOLDER: &str = "/srv/demo/work";
const TASK: &str = "Which port does the app use?";

/// A recorded run, whose transcript the hooks find in the sandbox.
struct Run<'a> {
    sandbox: &'a Sandbox,
    harness: &'a str,
    payloads: Vec<Value>,
    transcript: PathBuf,
    lines: Vec<String>,
}

impl<'a> Run<'a> {
    fn new(sandbox: &'a Sandbox, harness: &'a str, name: &str) -> Self {
        let read = |path: String| fs::read_to_string(fixture(&format!("transcripts/{harness}/{path}.jsonl"))).unwrap();
        let transcript = sandbox.root.join(format!("{harness}-{name}.jsonl"));
        let payload = |line: &str| {
            let mut payload: Value = serde_json::from_str(line).unwrap();
            payload["transcript_path"] = json!(transcript);
            payload
        };
        let payloads = read(format!("hooks/{name}")).lines().map(payload).collect();
        let lines = read(name.to_owned()).split_inclusive('\n').map(str::to_owned).collect();
        Self { sandbox, harness, payloads, transcript, lines }
    }

    /// Sends the payloads that `keep` accepts. The transcript never holds a later turn than the payload's.
    fn replay(&self, keep: impl Fn(usize, &str) -> bool) -> Vec<Value> {
        let kept = self.payloads.iter().enumerate().filter(|(index, payload)| keep(*index, event_of(payload)));
        let replies = kept.map(|(index, payload)| {
            let next_prompt = self.payloads[index + 1..].iter().find(|later| event_of(later) == "UserPromptSubmit");
            let next_turn = next_prompt.and_then(|prompt| prompt["prompt_id"].as_str().or(prompt["turn_id"].as_str()));
            let written = self.lines.iter().take_while(|line| next_turn.is_none_or(|turn| !line.contains(turn)));
            fs::write(&self.transcript, written.map(String::as_str).collect::<String>()).unwrap();
            hook(self.sandbox, self.harness, payload)
        });
        replies.collect()
    }

    fn play(&self) -> Vec<Value> {
        self.replay(|_, _| true)
    }
}

fn event_of(payload: &Value) -> &str {
    payload["hook_event_name"].as_str().unwrap()
}

/// The hook's reply, or null if it printed none.
fn hook(sandbox: &Sandbox, harness: &str, payload: &Value) -> Value {
    let output = sandbox.run_with_input(&["hook", harness], &payload.to_string());
    assert_eq!(output.code, 0, "{}", output.stderr);
    if output.stdout.is_empty() { Value::Null } else { serde_json::from_str(&output.stdout).unwrap() }
}

/// A payload that either harness could have sent.
fn payload(session: &str, event: &str, mut fields: Value) -> Value {
    fields["hook_event_name"] = event.into();
    fields["cwd"] = FOLDER.into();
    for name in ["session_id", "prompt_id", "turn_id"] {
        fields[name] = session.into();
    }
    fields
}

fn context(reply: &Value) -> &str {
    reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default()
}

fn faults(sandbox: &Sandbox) -> String {
    fs::read_to_string(sandbox.pawl_home.join("errors.jsonl")).unwrap_or_default()
}

fn stats(sandbox: &Sandbox) -> Value {
    sandbox.json(&["stats", "--days", "36500", "--json"]).remove(0)
}

#[test]
fn a_turn_is_recalled_in_the_other_harness_and_counts_once() {
    for (teacher, pupil) in [("claude-code", "codex"), ("codex", "claude-code")] {
        let sandbox = Sandbox::new();
        let run = Run::new(&sandbox, teacher, "tool-failure-then-fix");
        assert!(run.play().iter().all(Value::is_null), "there is nothing to say yet");
        let reply = hook(&sandbox, pupil, &payload("next", "UserPromptSubmit", json!({ "prompt": TASK })));
        assert_eq!(reply["hookSpecificOutput"]["hookEventName"], "UserPromptSubmit");
        assert!(context(&reply).contains("conf/app.ini"), "{reply}");
        sandbox.json(&["learn", "--json", run.transcript.to_str().unwrap()]);
        assert_eq!(json!([stats(&sandbox)["turns"], stats(&sandbox)["total"]]), json!([1, 1]));
        assert_eq!(faults(&sandbox), "");
    }
}

#[test]
fn a_failed_call_gets_the_known_fix() {
    for (teacher, pupil) in [("claude-code", "codex"), ("codex", "claude-code")] {
        let sandbox = Sandbox::new();
        Run::new(&sandbox, teacher, "tool-failure-then-fix").play();
        let run = Run::new(&sandbox, pupil, "tool-failure-then-fix");
        let replies = run.replay(|_, event| event.starts_with("PostToolUse"));
        assert!(context(&replies[0]).contains("`conf/app.ini` worked in place of `app.ini`"), "{pupil}: {replies:?}");
        assert_eq!(replies[1], Value::Null);
    }
}

#[test]
fn a_repeated_call_earns_a_reminder_and_then_a_denial() {
    for harness in HARNESSES {
        let sandbox = Sandbox::new();
        let call = json!({ "tool_name": "Bash", "tool_input": { "command": "ls src" }, "tool_response": "main.rs" });
        let send = |event: &str| hook(&sandbox, harness, &payload("loop", event, call.clone()));
        let replies: Vec<_> = (0..9).map(|_| (send("PreToolUse"), send("PostToolUse"))).collect();
        assert!(replies.iter().all(|(before, _)| before.is_null()), "{replies:?}");
        assert!(replies.iter().any(|(_, after)| context(after).contains("loop guard")), "{replies:?}");
        let reply = send("PreToolUse");
        assert_eq!(reply["hookSpecificOutput"]["permissionDecision"], "deny", "{reply}");
        assert!(reply["systemMessage"].as_str().unwrap().contains("pawl allow"));
    }
}

#[test]
fn preferences_come_at_the_start_and_after_compaction_but_not_twice() {
    for harness in HARNESSES {
        let sandbox = Sandbox::new();
        let say = |session: &str, fields: Value| hook(&sandbox, harness, &payload(session, "UserPromptSubmit", fields));
        let told = say("first", json!({ "prompt": "From now on, always use pnpm instead of npm." }));
        assert!(told["systemMessage"].as_str().unwrap().contains("pnpm"));
        say("brief", json!({ "prompt": "From now on, always use yarn.", "agent_id": "child" }));
        say("notice", json!({ "prompt": "<task-notification>From now on, always use bun.</task-notification>" }));
        let start = |source: &str| {
            context(&hook(&sandbox, harness, &payload("next", "SessionStart", json!({ "source": source })))).to_owned()
        };
        let profile = start("startup");
        assert!(profile.contains("pnpm") && !profile.contains("yarn") && !profile.contains("bun"), "{profile}");
        assert_eq!(start("resume"), "");
        assert_eq!(start("compact"), profile);
    }
}

#[test]
fn interrupted_turns_are_scored() {
    for (harness, name, turns, failed) in
        [("claude-code", "interrupts-and-compaction", 4, 2), ("codex", "correction", 3, 1)]
    {
        let sandbox = Sandbox::new();
        Run::new(&sandbox, harness, name).play();
        let stats = stats(&sandbox);
        assert_eq!(json!([stats["turns"], stats["verdicts"]["fail"]]), json!([turns, failed]), "{harness}");
        assert_eq!(faults(&sandbox), "");
    }
}

#[test]
fn turns_that_the_hooks_missed_are_caught_up() {
    for harness in HARNESSES {
        for last in ["Stop", "SessionEnd"] {
            let sandbox = Sandbox::new();
            let run = Run::new(&sandbox, harness, "correction");
            let only = run.payloads.iter().rposition(|payload| event_of(payload) == last).unwrap();
            run.replay(|index, _| index == 0 || index == only);
            assert_eq!(stats(&sandbox)["turns"], 3, "{harness} {last}");
        }
    }
}

#[test]
fn a_stop_reads_on_from_the_last_scored_turn() {
    let sandbox = Sandbox::new();
    let run = Run::new(&sandbox, "claude-code", "correction");
    run.play();
    // A reader that began at the top would take this for a fourth turn.
    let first_turn = run.payloads[1]["prompt_id"].as_str().unwrap();
    fs::write(&run.transcript, run.lines.concat().replace(first_turn, &"0".repeat(first_turn.len()))).unwrap();
    hook(&sandbox, "claude-code", run.payloads.iter().rfind(|payload| event_of(payload) == "Stop").unwrap());
    assert_eq!(stats(&sandbox)["turns"], 3);
}

#[test]
fn turns_from_a_time_when_pawl_was_off_are_not_caught_up() {
    let sandbox = Sandbox::new();
    let run = Run::new(&sandbox, "claude-code", "correction");
    let first_stop = run.payloads.iter().position(|payload| event_of(payload) == "Stop").unwrap();
    let switch = |on: &str| assert_eq!(sandbox.run(&["config", "set", "enabled", on]).code, 0);
    run.replay(|index, _| index == 0);
    switch("false");
    run.replay(|index, _| (1..=first_stop).contains(&index));
    switch("true");
    run.replay(|index, _| index > first_stop);
    assert_eq!(stats(&sandbox)["turns"], 2);
}

#[test]
fn without_a_transcript_the_calls_that_the_hooks_saw_are_learned() {
    for harness in HARNESSES {
        let sandbox = Sandbox::new();
        for mut payload in Run::new(&sandbox, harness, "tool-failure-then-fix").payloads {
            payload["transcript_path"] = Value::Null;
            hook(&sandbox, harness, &payload);
        }
        let found = sandbox.json(&["recall", "--project", FOLDER, "--json", TASK]);
        assert!(found[0]["text"].as_str().unwrap().contains("conf/app.ini"), "{harness}");
    }
}

#[test]
fn wrong_arguments_and_bad_input_exit_0_in_silence_and_are_recorded() {
    let cases: [(&[&str], &str, &str); 6] = [
        (&["hook"], "", "takes claude-code or codex"),
        (&["hook", "--no-such-flag"], "", "--no-such-flag"),
        (&["hook", "codex"], "", "not JSON"),
        (&["hook", "codex"], "{\"hook_event_name\":", "not JSON"),
        (&["hook", "claude-code"], "[1]", "hook_event_name"),
        (&["hook", "claude-code"], r#"{"hook_event_name":"Stop","session_id":7}"#, "session_id"),
    ];
    for (arguments, input, fault) in cases {
        let sandbox = Sandbox::new();
        let output = sandbox.run_with_input(arguments, input);
        assert_eq!((output.code, output.stdout.as_str()), (0, ""), "{arguments:?}");
        assert!(faults(&sandbox).contains(fault), "{arguments:?}: {}", faults(&sandbox));
    }
}

#[test]
fn huge_texts_and_unknown_events_are_no_fault() {
    let sandbox = Sandbox::new();
    let huge = "a long line of output\n".repeat(500_000);
    let result = json!({ "tool_name": "Bash", "tool_input": { "command": "make" }, "error": huge });
    for (event, fields) in
        [("UserPromptSubmit", json!({ "prompt": huge })), ("PostToolUseFailure", result), ("Novel", json!({}))]
    {
        assert_eq!(hook(&sandbox, "claude-code", &payload("big", event, fields)), Value::Null);
    }
    assert_eq!(faults(&sandbox), "");
}

#[test]
fn a_locked_store_is_no_fault_and_the_turn_is_caught_up() {
    let sandbox = Sandbox::new();
    let run = Run::new(&sandbox, "codex", "tool-failure-then-fix");
    run.replay(|_, event| event == "SessionStart");
    let other = rusqlite::Connection::open(sandbox.pawl_home.join("store.sqlite")).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    let replies = run.replay(|_, event| event != "SessionEnd");
    assert!(replies.iter().all(Value::is_null));
    assert_eq!(faults(&sandbox), "");
    drop(other);
    run.replay(|_, event| event == "SessionEnd");
    assert_eq!(stats(&sandbox)["total"], 1);
}

#[test]
fn a_corrupt_store_is_reported_and_left_as_it_is() {
    let sandbox = Sandbox::new();
    let (store, rubbish) = (sandbox.pawl_home.join("store.sqlite"), "not a database\n".repeat(500));
    fs::create_dir_all(&sandbox.pawl_home).unwrap();
    fs::write(&store, &rubbish).unwrap();
    assert!(Run::new(&sandbox, "codex", "tool-failure-then-fix").play().iter().all(Value::is_null));
    assert!(faults(&sandbox).contains("doctor"), "{}", faults(&sandbox));
    assert_eq!(fs::read_to_string(store).unwrap(), rubbish);
}

fn prompt_with(sandbox: &Sandbox, name: &str, value: &str) -> (Option<i32>, Vec<u8>) {
    let input = payload("s", "UserPromptSubmit", json!({ "prompt": "From now on, always use pnpm." }));
    let input = File::open(sandbox.write("payload.json", &input.to_string())).unwrap();
    let output = sandbox.command(&["hook", "codex"]).env(name, value).stdin(input).output().unwrap();
    (output.status.code(), output.stdout)
}

#[test]
fn a_home_that_cannot_be_written_to_stops_nothing() {
    let sandbox = Sandbox::new();
    let under_a_file = sandbox.write("file", "").join("pawl");
    assert_eq!(prompt_with(&sandbox, "PAWL_HOME", under_a_file.to_str().unwrap()), (Some(0), Vec::new()));
}

#[test]
fn pawl_off_touches_nothing() {
    let sandbox = Sandbox::new();
    assert_eq!(prompt_with(&sandbox, "PAWL_OFF", "1"), (Some(0), Vec::new()));
    assert!(!sandbox.pawl_home.join("store.sqlite").exists());
    assert_eq!(faults(&sandbox), "");
}
