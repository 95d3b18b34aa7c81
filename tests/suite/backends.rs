//! Model backends and the worker, with shell scripts and a loopback server for models.
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver};

use serde_json::{Value, json};

use crate::support::*;

const LESSON: &str = "Round the discounted total once, in src/checkout/total.ts, and not line by line.";

fn reply() -> String {
    json!({ "reusableLesson": LESSON }).to_string()
}

/// Learns a turn with an error and its fix, which queues one job if a backend is chosen.
fn learn(sandbox: &Sandbox, task: &str, variables: &[(&str, &str)]) {
    let shop = fs::read_to_string(fixture("turns/shop.jsonl")).unwrap();
    let mut turn: Value = serde_json::from_str(shop.lines().next().unwrap()).unwrap();
    turn["task"] = format!("The checkout total is off by one cent. {task}").into();
    let path = sandbox.write("turn.jsonl", &turn.to_string());
    let learned = sandbox.command(&["learn", path.to_str().unwrap()]).envs(variables.iter().copied()).output().unwrap();
    assert!(learned.status.success(), "{learned:?}");
}

/// A model that runs `script`, in which `$OUT` is a file for the test to read, and then prints the reply.
fn model(sandbox: &Sandbox, script: &str) -> (String, PathBuf) {
    let out = sandbox.root.join("out");
    let text = format!("PATH=/usr/bin:/bin OUT='{}'\n{script}\necho '{}'\n", out.display(), reply());
    (format!("/bin/sh {}", sandbox.write("model.sh", &text).display()), out)
}

fn queue_for_script(sandbox: &Sandbox, script: &str) -> PathBuf {
    let (line, out) = model(sandbox, script);
    sandbox.json(&["backend", "command", &line, "--json"]);
    learn(sandbox, "", &[]);
    out
}

fn lesson_by(sandbox: &Sandbox) -> Value {
    sandbox.json(&["memory", "list", "--project", "shop", "--json"])[0]["lessonBy"].clone()
}

/// Runs a worker whose job must fail, and gives the error, which `pawl doctor` must know too.
fn failure(sandbox: &Sandbox, flags: &[&str]) -> String {
    let output = sandbox.run(&[&["jobs", "run", "--json"][..], flags].concat());
    assert_eq!(output.code, 1, "{}{}", output.stdout, output.stderr);
    let job: Value = serde_json::from_str(output.stdout.lines().next().unwrap()).unwrap();
    let error = job["error"].as_str().unwrap().to_owned();
    assert!(sandbox.run(&["doctor"]).stdout.contains(&error));
    error
}

/// Gives these answers in turn. Returns its base URL, and the head and body of each request.
fn serve(answers: Vec<(&'static str, Value)>) -> (String, Receiver<(String, Value)>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        for (status, answer) in answers {
            let mut stream = BufReader::new(listener.accept().unwrap().0);
            let head: Vec<_> = (&mut stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
            let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
            let mut body = vec![0; length.parse().unwrap()];
            stream.read_exact(&mut body).unwrap();
            sender.send((head.join("\n"), serde_json::from_slice(&body).unwrap())).ok();
            write!(stream.get_mut(), "HTTP/1.1 {status}\r\nconnection: close\r\n\r\n{answer}").unwrap();
        }
    });
    (url, requests)
}

fn completion() -> (&'static str, Value) {
    let usage = json!({ "prompt_tokens": 321, "completion_tokens": 45 });
    ("200 OK", json!({ "choices": [{ "message": { "content": reply() }, "finish_reason": "stop" }], "usage": usage }))
}

#[test]
fn a_command_reads_the_prompt_in_an_empty_folder_with_pawl_off() {
    let sandbox = Sandbox::new();
    let out = queue_for_script(&sandbox, r#"echo "off=$PAWL_OFF files=$(ls -A)." >"$OUT"; cat >>"$OUT""#);
    assert_eq!(sandbox.json(&["jobs", "list", "--json"])[0]["purpose"], "reflect");
    assert!(sandbox.command(&["jobs", "run"]).env("PAWL_OFF", "1").output().unwrap().status.success());
    assert!(!out.exists());

    assert_eq!(sandbox.json(&["jobs", "run", "--json"])[0]["ok"], true);
    let seen = fs::read_to_string(out).unwrap();
    assert!(seen.starts_with("off=1 files=.") && seen.contains("off by one cent"), "{seen}");
    assert_eq!(lesson_by(&sandbox), "model");
    assert!(sandbox.json(&["jobs", "list", "--json"]).is_empty());
}

#[test]
fn the_placeholder_is_one_argument_that_no_shell_reads() {
    for placeholder in ["{prompt}", "\"{prompt}\"", "'{prompt}'"] {
        let sandbox = Sandbox::new();
        let (line, out) = model(&sandbox, r#"printf '%s:%s' $# "$1" >"$OUT""#);
        let line = format!("{line} {placeholder}");
        let awkward = "It's $(echo one) and `echo two`; $HOME * {prompt}";
        learn(&sandbox, awkward, &[("SE_LLM_CMD", line.as_str())]);
        assert!(sandbox.command(&["jobs", "run"]).env("SE_LLM_CMD", &line).output().unwrap().status.success());
        let seen = fs::read_to_string(out).unwrap();
        assert!(seen.starts_with("1:") && seen.contains(awkward), "{placeholder}: {seen}");
    }
}

#[test]
fn a_saved_choice_wins_and_a_failure_tries_nothing_else() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json(&["backend", "--json"])[0]["source"], Value::Null);
    let (line, out) = model(&sandbox, r#"touch "$OUT""#);
    let run = || sandbox.command(&["jobs", "run"]).env("SE_LLM_CMD", &line).output().unwrap();
    learn(&sandbox, "", &[("SE_LLM_CMD", line.as_str())]);

    sandbox.json(&["backend", "none", "--json"]);
    assert!(run().status.success());
    sandbox.json(&["backend", "claude", "--json"]);
    let failed = run();
    assert!(failed.status.code() == Some(1) && String::from_utf8_lossy(&failed.stdout).contains("not on PATH"));
    assert!(!out.exists());
    assert_eq!(lesson_by(&sandbox), "rules");
}

#[test]
fn a_failure_is_seen_without_the_key_that_it_quotes() {
    let sandbox = Sandbox::new();
    queue_for_script(&sandbox, "echo 'Logged out, password=hunter2hunter2' >&2; exit 3");
    let error = failure(&sandbox, &[]);
    assert!(error.contains("Logged out") && error.contains('3') && !error.contains("hunter2"), "{error}");
    assert_eq!(sandbox.json(&["jobs", "list", "--json"])[0]["attempts"], 1);
}

#[test]
fn a_command_that_hangs_is_killed_with_all_that_it_started_and_its_text_is_kept() {
    let sandbox = Sandbox::new();
    let out = queue_for_script(&sandbox, &format!(r#"echo '{}'; sleep 600 & echo $! >"$OUT"; wait"#, reply()));
    assert!(failure(&sandbox, &["--time-limit", "3"]).contains("timed out"));
    assert_eq!(lesson_by(&sandbox), "model");
    let id = fs::read_to_string(out).unwrap();
    let state = std::process::Command::new("ps").args(["-o", "stat=", "-p", id.trim()]).output().unwrap().stdout;
    assert!(state.is_empty() || state.starts_with(b"Z"), "{}", String::from_utf8_lossy(&state));
}

#[test]
fn an_endless_or_empty_reply_is_a_failure() {
    for (script, cause) in [("yes", "more than 1 MiB"), ("exit 0", "empty")] {
        let sandbox = Sandbox::new();
        queue_for_script(&sandbox, script);
        assert!(failure(&sandbox, &[]).contains(cause));
    }
}

#[test]
fn a_second_worker_leaves_the_jobs_to_the_first() {
    let sandbox = Sandbox::new();
    let out = queue_for_script(&sandbox, r#"echo call >>"$OUT""#);
    let lock = fs::File::create(sandbox.pawl_home.join("worker.lock")).unwrap();
    lock.lock().unwrap();
    assert!(sandbox.run(&["jobs", "run", "--no-wait"]).stderr.contains("another worker") && !out.exists());

    let start = || sandbox.command(&["jobs", "run"]).stdout(Stdio::null()).spawn().unwrap();
    let workers = [start(), start()];
    lock.unlock().unwrap();
    for mut worker in workers {
        assert!(worker.wait().unwrap().success());
    }
    assert_eq!(fs::read_to_string(out).unwrap(), "call\n");
}

#[test]
fn the_originals_variables_choose_an_endpoint() {
    let sandbox = Sandbox::new();
    let (url, requests) = serve(vec![completion()]);
    let variables = [("SE_API_BASE", url.as_str()), ("SE_API_KEY", "open-sesame"), ("SE_API_MODEL", "tiny")];
    learn(&sandbox, "", &variables);
    let output = sandbox.command(&["jobs", "run", "--json"]).envs(variables).output().unwrap();
    let job: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(job["inputTokens"] == 321 && job["outputTokens"] == 45, "{job}");

    let (head, body) = requests.try_recv().unwrap();
    assert!(head.starts_with("POST /v1/chat/completions ") && head.contains("Bearer open-sesame"), "{head}");
    assert!(body["model"] == "tiny" && body["max_tokens"].is_u64() && body["tools"].is_null(), "{body}");
    assert_eq!(lesson_by(&sandbox), "model");
}

#[test]
fn a_server_that_wants_the_newer_limit_gets_it() {
    let sandbox = Sandbox::new();
    let refusal = json!({ "error": { "message": "Use 'max_completion_tokens' instead." } });
    let (url, requests) = serve(vec![("400 Bad Request", refusal), completion()]);
    sandbox.json(&["backend", "openai", "--url", &url, "--model", "tiny", "--json"]);
    learn(&sandbox, "", &[]);
    sandbox.json(&["jobs", "run", "--json"]);
    let (head, body) = requests.try_iter().nth(1).unwrap();
    assert!(!head.contains("authorization") && body["max_completion_tokens"].is_u64() && body["max_tokens"].is_null());
}

#[test]
fn a_kept_key_is_in_its_private_file_and_nowhere_else() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::new();
    let (url, requests) =
        serve(vec![("401 Unauthorized", json!({ "error": { "message": "open-sesame has expired" } }))]);
    let chosen = sandbox.run_with_input(
        &["backend", "openai", "--url", &url, "--model", "m", "--key-stdin", "--json"],
        "open-sesame\n",
    );
    assert!(chosen.code == 0 && !chosen.stdout.contains("open-sesame"));
    learn(&sandbox, "", &[]);
    assert!(failure(&sandbox, &[]).contains("401 Unauthorized: [key] has expired"));
    assert!(requests.try_recv().unwrap().0.contains("Bearer open-sesame"));

    let files = fs::read_dir(&sandbox.pawl_home).unwrap().map(|entry| entry.unwrap().path());
    let holds_key =
        |path: &PathBuf| fs::read(path).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains("open-sesame"));
    let file = sandbox.pawl_home.join("backend.json");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(files.filter(holds_key).collect::<Vec<_>>(), [file]);
}

#[test]
fn a_choice_that_cannot_work_is_refused_and_a_damaged_one_is_named() {
    let sandbox = Sandbox::new();
    let file = sandbox.pawl_home.join("backend.json");
    for choice in [
        &["command", " "][..],
        &["command", "sh -c 'llm {prompt}'"],
        &["openai", "--url", "localhost:80", "--model", "m"],
    ] {
        assert_eq!(sandbox.run(&[&["backend"][..], choice].concat()).code, 2, "{choice:?}");
    }
    assert!(!file.exists());

    sandbox.json(&["backend", "none", "--json"]);
    fs::write(&file, "{\n\"kind\": \"oracle\"}").unwrap();
    let shown = sandbox.run(&["backend"]);
    assert!(
        shown.code == 2 && shown.stderr.contains("backend.json") && shown.stderr.contains("line 2"),
        "{}",
        shown.stderr
    );
    assert_eq!(sandbox.json(&["backend", "codex", "--json"])[0]["kind"], "codex");
}
