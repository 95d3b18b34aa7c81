//! The command-line contract of `scan`, `learn`, `recall`, `journal`, `config` and `import`.

use std::io::Write;

use pawl_host::Pawl;
use pawl_host::store::SqliteStore;
use serde_json::{Value, json};

use crate::support::*;

const TASK: &str = "The checkout total is wrong when two discounts are applied";

fn read(name: &str) -> String {
    std::fs::read_to_string(fixture(name)).unwrap()
}

fn column(rows: &[Value], field: &str) -> Vec<Value> {
    rows.iter().map(|row| row[field].clone()).collect()
}

/// Runs a command whose arguments hold no spaces, with `--json`.
fn rows(sandbox: &Sandbox, arguments: &str) -> Vec<Value> {
    sandbox.json(&arguments.split(' ').chain(["--json"]).collect::<Vec<_>>())
}

fn assert_refused(output: &Output, parts: &[&str]) {
    assert!(output.code == 2 && parts.iter().all(|part| output.stderr.contains(part)), "{parts:?}: {output:?}");
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

/// Two cuts in `shop` and then one in `lab`, as a harness would report them.
fn with_journal() -> Sandbox {
    let sandbox = Sandbox::new();
    let store = SqliteStore::open(&sandbox.pawl_home.join("store.sqlite"), std::time::Duration::ZERO).unwrap();
    let mut component = Component { pawl: Pawl::new(runtime(), store), now: 0 };
    for (day, project, model, rule, attempt) in
        [(0, "shop", "qwen3", "cycle", 0), (1, "shop", "glm-5", "flood", 2), (1, "lab", "qwen3", "cycle", 0)]
    {
        component.now = component.now.max(1_767_225_600_000 + day * 86_400_000);
        let verdict = json!({ "rule": rule, "evidence": "let me check again" });
        component.event(json!({ "type": "cut", "session": project, "project": { "name": project }, "model": model, "attempt": attempt, "verdict": verdict }));
    }
    sandbox
}

#[test]
fn scan_answers_for_every_record_and_stores_nothing() {
    let sandbox = Sandbox::new();
    for (name, code) in [("streams/reports.jsonl", 1), ("calls/reports.jsonl", 1), ("turns/shop.jsonl", 0)] {
        let output = sandbox.run(&["scan", "--json", &fixture(name)]);
        let (cases, reports) = (json_lines(&read(name)), json_lines(&output.stdout));
        assert_eq!((output.code, column(&reports, "id")), (code, column(&cases, "id")));
        for (case, report) in cases.iter().zip(reports) {
            assert_eq!(report["loop"], case["label"] == "loop", "{report}");
            for field in ["rule", "offset", "onset", "period"] {
                assert_eq!(report.get(field).map(Value::is_null), Some(report["loop"] == false), "{report}");
            }
        }
        assert_eq!(sandbox.run(&["scan", "--json", "--chunk", "7", &fixture(name)]).stdout, output.stdout);
    }
    assert!(!sandbox.pawl_home.join("store.sqlite").exists());
}

#[test]
fn scan_tells_a_person_where_a_loop_began_and_what_it_wasted() {
    let (sandbox, file) = (Sandbox::new(), fixture("demo/looping-reasoning.txt"));
    let output = sandbox.run(&["scan", &file]);
    assert!(
        output.code == 1
            && ["began", "repeats", "wasted", "1 loop in 1 record."].iter().all(|part| output.stdout.contains(part)),
        "{output:?}"
    );
    let offset = |preset| {
        json_lines(&sandbox.run(&["scan", "--json", "--preset", preset, &file]).stdout)[0]["offset"].as_u64().unwrap()
    };
    assert!(offset("eager") < offset("patient"));
    assert_eq!(sandbox.run(&["scan", "--preset", "baseline", "--set", "baseline.minChars=100000", &file]).code, 0);
    assert_refused(&sandbox.run(&["scan", "--set", "baseline.every=1", &file]), &["`baseline.every`", "from 16"]);
}

#[test]
fn learn_answers_for_every_turn_and_recall_finds_it_in_its_project_only() {
    let (sandbox, file) = (Sandbox::new(), fixture("turns/shop.jsonl"));
    let learned = sandbox.json(&["learn", "--json", &file]);
    let turns = json_lines(&read("turns/shop.jsonl"));
    assert_eq!(column(&learned, "id"), column(&turns, "id"));
    for (turn, row) in turns.iter().zip(&learned) {
        let steps = turn["steps"].as_array().unwrap();
        assert!(
            row["calls"] == steps.len() && row["failed"] == steps.iter().filter(|step| step["ok"] == false).count(),
            "{row}"
        );
        assert!(
            row["score"].is_number()
                && row["estimate"].is_number()
                && row["verdict"].is_string()
                && row["stored"].is_boolean(),
            "{row}"
        );
    }
    let stored = rows(&sandbox, "memory list --project shop");
    let recall = |arguments: &[&str]| sandbox.json(&[&["recall", "--json", "--project"], arguments].concat());
    let best = recall(&["shop", TASK]).remove(0);
    assert!(
        best["sources"][0] == "checkout-rounding"
            && ["id", "text", "reason"].iter().all(|field| best[field].is_string()),
        "{best}"
    );
    assert_eq!(
        recall(&["shop", "--error", "Error: Cannot find module './generated/prices'"])[0]["sources"][0],
        "checkout-rounding"
    );
    assert_eq!(
        recall(&["shop", "--no-floor", "--limit", "2", "--", "--test the checkout webhooks and login"]).len(),
        2
    );
    assert!(recall(&["lab", TASK]).is_empty() && recall(&["shop", "Compose a sonnet about autumn"]).is_empty());
    sandbox.json(&["learn", "--json", &file]);
    assert_eq!(
        rows(&sandbox, "memory list --project shop"),
        stored,
        "neither recalling nor learning again changes anything"
    );
}

#[test]
fn a_mark_crlf_blank_lines_gzip_a_folder_and_standard_input_are_ordinary() {
    for (command, name) in [("scan", "calls/reports.jsonl"), ("learn", "turns/shop.jsonl")] {
        let text = read(name);
        let windows = format!("\u{feff}\r\n{}", text.replace('\n', "\r\n \r\n"));
        let expected = Sandbox::new().run(&[command, "--json", &fixture(name)]);
        assert_eq!(expected.stdout.lines().count(), text.lines().count());
        for (file, argument, bytes) in [
            ("a.jsonl", "a.jsonl", windows.clone().into_bytes()),
            ("no ending", "no ending", text.trim_end().replace("{\"id\"", "{\"unknown\": [1], \"id\"").into_bytes()),
            ("a.jsonl.gz", "a.jsonl.gz", gzip(&windows)),
            ("data/deep/A.JSONL.gz", "data", gzip(&text)),
            ("unread", "-", Vec::new()),
        ] {
            let sandbox = Sandbox::new();
            std::fs::write(sandbox.write(file, ""), bytes).unwrap();
            let output = sandbox.run_with_input(&[command, "--json", argument], &windows);
            assert_eq!(
                (output.code, &output.stdout),
                (expected.code, &expected.stdout),
                "{command} {argument}: {}",
                output.stderr
            );
        }
    }
}

#[test]
fn a_bad_line_is_named_with_its_cause_and_the_lines_before_it_count() {
    let good = read("turns/shop.jsonl").lines().next().unwrap().to_owned();
    let cases: [(&str, &[u8], &str); 11] = [
        ("scan", br#"{"id": "b", "text": "#, "invalid JSON"),
        ("scan", br#"{"id": "b"}"#, "missing field `text`"),
        ("scan", br#"{"text": "a"}"#, "missing field `id`"),
        ("scan", br#"{"id": "b", "text": "a", "channel": "voice"}"#, "reasoning, text or tool"),
        ("scan", b"{\"id\": \"b\", \"text\": \"\xff\"}", "UTF-8"),
        ("learn", br#"{"id": "b", "task": "#, "invalid JSON"),
        ("learn", br#"{"id": "b", "workspace": "shop", "steps": []}"#, "missing field `task`"),
        ("learn", br#"{"id": "b", "task": "a", "steps": []}"#, "missing field `workspace`"),
        ("learn", br#"{"id": "b", "workspace": "shop", "task": "a", "steps": 3}"#, "field `steps`"),
        ("learn", b"[1, 2]", "one JSON object on each line"),
        ("learn", b"caf\xe9", "UTF-8"),
    ];
    for (command, line, cause) in cases {
        let sandbox = Sandbox::new();
        std::fs::write(sandbox.root.join("bad.jsonl"), [good.as_bytes(), b"\n\n", line, b"\n"].concat()).unwrap();
        let output = sandbox.run(&[command, "--json", "bad.jsonl"]);
        assert_refused(&output, &["bad.jsonl: line 3", cause]);
        assert_eq!(column(&json_lines(&output.stdout), "id"), ["checkout-rounding"]);
        assert_eq!(rows(&sandbox, "memory list --project shop").len(), usize::from(command == "learn"));
    }
}

#[test]
fn a_file_that_cannot_be_read_is_named_with_its_cause() {
    let sandbox = Sandbox::new();
    sandbox.write("empty.jsonl", "");
    sandbox.write("blank.jsonl", "\u{feff}\r\n\r\n");
    sandbox.write("pictures/a.png", "");
    std::fs::write(sandbox.root.join("cut.jsonl.gz"), &gzip(&read("turns/shop.jsonl"))[..60]).unwrap();
    for command in ["scan", "learn", "import"] {
        for (file, cause) in [
            ("empty.jsonl", "empty"),
            ("blank.jsonl", "empty"),
            ("absent.jsonl", "os error 2"),
            ("pictures", "no file"),
            ("cut.jsonl.gz", ""),
        ] {
            assert_refused(&sandbox.run(&[command, file]), &[file, cause]);
        }
    }
}

#[test]
fn a_json_document_is_not_mistaken_for_prose() {
    let sandbox = Sandbox::new();
    let record = json!({ "id": "a", "text": "Fine." });
    for document in [format!("{record:#}"), format!("[{record}]"), format!("{:#}", json!([record]))] {
        sandbox.write("cases.json", &document);
        assert_refused(&sandbox.run(&["scan", "cases.json"]), &["cases.json: line 1", "one JSON object on each line"]);
        assert_refused(&sandbox.run_with_input(&["scan", "-"], &document), &["standard input: line 1"]);
    }
    assert_eq!(sandbox.run_with_input(&["scan", "-"], "[thinking]\nThe \"id\" is missing.").code, 0);
}

#[test]
fn an_unwritable_home_stops_learning_but_not_scanning() {
    let sandbox = Sandbox::new();
    // Not even root can make a folder inside a file.
    let home = sandbox.write("file", "").join("pawl");
    let run =
        |command| sandbox.command(&[command, &fixture("turns/shop.jsonl")]).env("PAWL_HOME", &home).output().unwrap();
    let refused = run("learn");
    assert!(
        refused.status.code() == Some(2) && String::from_utf8_lossy(&refused.stderr).contains(home.to_str().unwrap()),
        "{refused:?}"
    );
    assert_eq!(run("scan").status.code(), Some(0));
}

#[test]
fn subfolders_work_trees_and_clones_are_one_project() {
    let sandbox = Sandbox::new();
    let remote = |url: &str| format!("[core]\n\tbare = false\n[remote \"origin\"]\n\turl = {url}\n");
    sandbox.write("shop/.git/config", &remote("https://me:hunter2@host.test/team/shop.git"));
    sandbox.write("clone/.git/config", &remote("git@host.test:team/shop"));
    sandbox.write("other/shop/.git/config", &remote("git@host.test:rival/shop"));
    sandbox.write("local/.git/config", "");
    for project in ["shop", "local"] {
        sandbox.write(&format!("{project}/src/deep/a.rs"), "");
        sandbox.write(&format!("{project}/.git/worktrees/fix/commondir"), "../..\n");
        sandbox.write(
            &format!("{project}-fix/.git"),
            &format!("gitdir: {}/{project}/.git/worktrees/fix\n", sandbox.root.display()),
        );
        let mut turn = json_lines(&read("turns/shop.jsonl")).remove(0);
        (turn["id"], turn["workspace"]) = (project.into(), json!(sandbox.root.join(project).join("src")));
        assert_eq!(sandbox.run_with_input(&["learn", "-"], &turn.to_string()).code, 0);
    }
    for (folder, source) in [
        ("shop", Some("shop")),
        ("shop/src/deep", Some("shop")),
        ("shop-fix", Some("shop")),
        ("clone", Some("shop")),
        ("local/src/deep", Some("local")),
        ("local-fix", Some("local")),
        ("other/shop", None),
    ] {
        let folder = sandbox.root.join(folder);
        let named = sandbox.json(&["recall", "--json", "--no-floor", "--project", folder.to_str().unwrap(), TASK]);
        assert_eq!(named.first().and_then(|item| item["sources"][0].as_str()), source, "{folder:?}");
        let inside = sandbox.command(&["recall", "--json", "--no-floor", TASK]).current_dir(folder).output().unwrap();
        assert_eq!(column(&json_lines(&String::from_utf8_lossy(&inside.stdout)), "id"), column(&named, "id"));
    }
    assert!(!sandbox.run(&["export"]).stdout.contains("hunter2"));
}

#[test]
fn the_journal_is_listed_filtered_and_counted() {
    let sandbox = with_journal();
    for (arguments, expected) in [
        ("journal", &["cycle", "flood", "cycle"][..]),
        ("journal list --limit 2", &["cycle", "flood"]),
        ("journal --rule Flood", &["flood"]),
        ("journal --action stopped", &["flood"]),
        ("journal --model QWEN", &["cycle", "cycle"]),
        ("journal --session lab", &["cycle"]),
        ("journal --project shop", &["flood", "cycle"]),
        ("journal export --since 2026-01-02", &["cycle", "flood"]),
    ] {
        assert_eq!(column(&rows(&sandbox, arguments), "rule"), expected, "{arguments}");
    }
    let stats = rows(&sandbox, "journal stats").remove(0);
    for (table, names) in
        [("byRule", ["cycle", "flood"]), ("byModel", ["qwen3", "glm-5"]), ("byDay", ["2026-01-02", "2026-01-01"])]
    {
        assert_eq!(stats[table], json!([{ "name": names[0], "count": 2 }, { "name": names[1], "count": 1 }]));
    }
    assert!(sandbox.run(&["journal"]).stdout.contains("2026-01-01 00:00:01"));
    assert_refused(&sandbox.run(&["journal", "--action", "cut"]), &["retried"]);
}

#[test]
fn the_journal_is_marked_exported_cleared_and_imported() {
    let sandbox = with_journal();
    let marked = rows(&sandbox, "journal wrong last").remove(0);
    let case = marked["path"].as_str().unwrap();
    assert_eq!(json_lines(&std::fs::read_to_string(case).unwrap())[0]["text"], "let me check again");
    assert_refused(&sandbox.run(&["journal", "wrong", "zzzzzz"]), &["no journal entry `zzzzzz`"]);
    let entries = rows(&sandbox, "journal");
    assert_eq!(column(&entries, "wrong"), [true, false, false]);
    sandbox.write("journal.jsonl", &sandbox.run(&["journal", "export"]).stdout);

    assert_refused(&sandbox.run(&["journal", "clear", "--rule", "flood"]), &["filters"]);
    assert_eq!(rows(&sandbox, "journal clear --project shop")[0]["removed"], 2);
    assert_eq!(rows(&sandbox, "journal clear")[0]["removed"], 1);
    assert_eq!(rows(&sandbox, "import journal.jsonl")[0]["imported"], 3);
    assert_eq!(rows(&sandbox, "journal"), entries);
}

#[test]
fn settings_are_set_read_and_unset_in_their_scopes() {
    let sandbox = Sandbox::new();
    let preset = |scope: &str| rows(&sandbox, &format!("config get guard.preset{scope}"))[0]["value"].clone();
    let scopes = [("", "eager"), (" --model qwen", "patient"), (" --project shop", "baseline")];
    for (scope, value) in scopes {
        rows(&sandbox, &format!("config set guard.preset {value}{scope}"));
    }
    for (scope, value) in scopes.into_iter().rev() {
        assert_eq!(preset(scope), value);
        rows(&sandbox, &format!("config unset guard.preset{scope}"));
        assert_eq!(preset(scope), if scope.is_empty() { "default" } else { "eager" });
    }
    for (key, value, message) in [
        ("guard.retry.max", "11", "`guard.retry.max` must be a whole number from 0 to 10"),
        ("guard.retry.max", "-1", "from 0 to 10"),
        ("guard.mode", "maybe", "`guard.mode` must be one of cut, watch, off"),
        ("baseline.lineShare", "NaN", "from 0 to 1"),
        ("baseline.window", "100", "`baseline.blockMin` × `baseline.blockCount`"),
        ("guard.mod", "watch", "the nearest is `guard.mode`"),
    ] {
        assert_refused(&sandbox.run(&["config", "set", key, value]), &[message]);
    }
    let listed = rows(&sandbox, "config list");
    assert!(
        listed.len() > 50
            && listed.iter().all(|item| item["value"] == item["default"] && item["description"].is_string())
    );
    assert_eq!(sandbox.run(&["config", "get", "guard.retry.max"]).stdout, "2\n");
}

#[test]
fn off_and_on_switch_a_part_a_project_or_a_process() {
    let (sandbox, file) = (Sandbox::new(), fixture("turns/shop.jsonl"));
    for (arguments, expected) in [
        ("off --only memory", "guard skills"),
        ("off --project lab", ""),
        ("on --project lab", "guard memory skills"),
        ("off", ""),
        ("on --only guard", "guard"),
        ("on", "guard memory skills"),
        ("off --project shop", ""),
    ] {
        let state = rows(&sandbox, arguments).remove(0);
        assert_eq!(
            ["guard", "memory", "skills"].into_iter().filter(|part| state[part] == true).collect::<Vec<_>>().join(" "),
            expected,
            "{arguments}"
        );
    }
    let learns = |off: &str| {
        assert!(sandbox.command(&["learn", &file]).env("PAWL_OFF", off).output().unwrap().status.success());
        !rows(&sandbox, "memory list --project shop").is_empty()
    };
    assert!(!learns("0"));
    rows(&sandbox, "on --project shop");
    assert!(!learns("1") && learns("0"));
}

#[test]
fn the_original_guards_journal_and_settings_are_imported_once() {
    let sandbox = Sandbox::new();
    let secret = format!("ghp_{}", "Zq7Xw3".repeat(6));
    let fire = |at: u64, rule: &str| json!({ "v": 1, "at": at, "rule": rule, "atChars": 1200, "units": 4, "period": 40, "model": "deepseek-v4", "ttftMs": 80, "preview": format!("try {secret} again") });
    sandbox.write("old/fires.jsonl.1", &format!("{}\n", fire(1000, "periodic-run")));
    sandbox.write(
        "old/fires.jsonl",
        &format!("\u{feff}{}\r\n\r\n{{\"v\":1,\"at\r\n{}\r\n", fire(2000, "line-repeat"), fire(3000, "filler-run")),
    );
    let values = json!({ "enabled": false, "recovery.maxRetries": 5, "recovery.message": "Stop.", "effort.enabled": true, "effort.value": "loud", "stripHistory.enabled": false });
    sandbox.write("old/config.json", &format!("{:#}", json!({ "v": 1, "values": values })));

    assert_eq!(rows(&sandbox, "import old --dry-run")[0]["imported"], 3);
    assert!(rows(&sandbox, "journal").is_empty());
    let output = sandbox.run(&["import", "old"]);
    assert!(
        output.code == 0
            && output.stderr.contains("fires.jsonl: line 3")
            && output.stderr.contains("`guard.effort.level`"),
        "{output:?}"
    );
    assert_eq!(rows(&sandbox, "import old")[0]["imported"], 0);

    let entries = rows(&sandbox, "journal");
    assert_eq!(column(&entries, "rule"), ["filler-run", "line-repeat", "periodic-run"]);
    assert!(
        entries[0]["offset"] == 1200
            && entries[0]["details"]["ttftMs"] == 80
            && entries[0]["evidence"] == "try [redacted] again",
        "{entries:?}"
    );
    for (key, value) in [
        ("enabled", "true"),
        ("guard.enabled", "false"),
        ("guard.retry.max", "5"),
        ("guard.retry.message", "Stop."),
        ("guard.effort.when", "always"),
        ("guard.effort.level", "low"),
        ("guard.stripHistory", "never"),
    ] {
        assert_eq!(sandbox.run(&["config", "get", key]).stdout.trim(), value, "{key}");
    }
}
