//! Export and import, the originals' files, and the commands for projects and memory.

use std::path::Path;

use serde_json::{Value, json};

use crate::memory::{LIKE_ROUNDING, column, text};
use crate::support::*;

/// The lines that a command prints with `--json`.
fn pawl(sandbox: &Sandbox, line: &str) -> Vec<Value> {
    let words = shlex::split(line).unwrap();
    sandbox.json(&words.iter().map(String::as_str).chain(["--json"]).collect::<Vec<_>>())
}

fn one(sandbox: &Sandbox, line: &str) -> Value {
    pawl(sandbox, line).remove(0)
}

fn stocked() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.json(&["learn", &fixture("turns/shop.jsonl"), "--json"]);
    sandbox
}

fn id_of(sandbox: &Sandbox, line: &str) -> String {
    text(&one(sandbox, line)["id"]).to_owned()
}

/// How many items were imported, skipped and refused.
fn import(sandbox: &Sandbox, path: &Path) -> Value {
    let answer = sandbox.json(&["import", path.to_str().unwrap(), "--project", "shop", "--json"]).remove(0);
    json!([answer["imported"], answer["skipped"], answer["refused"].as_array().unwrap().len()])
}

#[test]
fn export_and_import_are_lossless_and_repeatable() {
    let sandbox = stocked();
    let (carousel, sitemap) = (id_of(&sandbox, "memory search carousel"), id_of(&sandbox, "memory search sitemap"));
    let fact = id_of(&sandbox, "memory facts deploy scp --project shop");
    for line in [
        format!("memory pin {carousel}").as_str(),
        &format!("memory rate {carousel} bad"),
        &format!("memory forget {sitemap} {fact}"),
        "memory facts deploy 'make ship' --project shop",
        "memory add 'The password reset token lasts an hour'",
        "memory add --global 'Terraform needs the staging workspace'",
        "memory add --preference --project shop 'Answer briefly'",
        "project rename shop store",
        "project exclude blog",
        "config set memory.recall.limit 2",
    ] {
        pawl(&sandbox, line);
    }
    let export = sandbox.run(&["export"]).stdout;
    let (path, copy) = (sandbox.write("export.jsonl", &export), Sandbox::new());
    let count = export.lines().count() - 1;
    for expected in [json!([count, 0, 0]), json!([0, count, 0])] {
        assert_eq!(import(&copy, &path), expected);
        assert_eq!(pawl(&copy, "export"), json_lines(&export));
    }
    for line in [format!("recall '{LIKE_ROUNDING}' --project store").as_str(), "memory list", "memory facts", "stats"] {
        assert_eq!(pawl(&copy, line), pawl(&sandbox, line), "{line}");
    }
}

#[test]
fn a_forgotten_fact_stays_away_through_an_import() {
    let sandbox = Sandbox::new();
    pawl(&sandbox, "memory facts deploy scp --project shop");
    let backup = sandbox.write("backup.jsonl", &sandbox.run(&["export"]).stdout);
    pawl(&sandbox, &format!("memory forget {}", id_of(&sandbox, "memory facts deploy rsync --project shop")));
    import(&sandbox, &backup);
    assert!(pawl(&sandbox, "memory facts").is_empty());
}

#[test]
fn a_damaged_line_costs_only_itself_and_a_dry_run_changes_nothing() {
    let export = stocked().run(&["export"]).stdout;
    let sandbox = Sandbox::new();
    let path =
        sandbox.write("export.jsonl", &format!("\u{feff}{}\r\n{{\"type\": \"experi", export.replace('\n', "\r\n")));
    let count = export.lines().count() - 1;
    assert_eq!(one(&sandbox, "import export.jsonl --dry-run")["imported"], count);
    assert!(pawl(&sandbox, "memory list").is_empty());
    let output = sandbox.run(&["import", path.to_str().unwrap()]);
    assert!(output.stderr.contains(&format!("export.jsonl: line {}", count + 3)), "{output:?}");
    assert_eq!(pawl(&sandbox, "memory list").len(), 11);
}

#[test]
fn the_originals_json_export_is_read() {
    let record = |id: &str, lesson: Value, merged: bool| {
        json!({
            "id": id, "outcomeScore": 0.9, "toolsUsed": ["read", "edit"], "lesson": lesson, "difficulty": "medium",
            "taskPattern": "bugfix", "generation": 1, "merged": merged, "confidence": 0.8, "reuseCount": 2,
            "createdAt": 1_780_000_000_000_u64, "actions": r#"{"tools": [{"tool": "read", "ok": false}]}"#,
        })
    };
    let records = json!([
        record("camel", r#"{"reusableLesson": "Regenerate protobuf stubs first"}"#.into(), false),
        record("snake", r#"{"reusable_lesson": "Flush the varnish cache after deploys"}"#.into(), false),
        record("plain", "Kafka consumers need a fresh group".into(), false),
        record("absorbed", "Elastic indexes need an alias".into(), true),
        record("other", r#"{"note": "Zeppelin hangar doors"}"#.into(), false),
        record("none", Value::Null, false),
        { "id": "bad", "outcomeScore": "high" },
    ]);
    for file in [records.to_string(), format!("{records:#}")] {
        let sandbox = Sandbox::new();
        let path = sandbox.write("experiences-export-2026-08-28.json", &file);
        assert_eq!([import(&sandbox, &path), import(&sandbox, &path)], [json!([6, 0, 1]), json!([0, 6, 1])]);
        for (task, count) in [
            ("protobuf stubs", 1),
            ("varnish cache", 1),
            ("kafka consumers", 1),
            ("elastic indexes", 0),
            ("zeppelin hangar", 0),
        ] {
            assert_eq!(pawl(&sandbox, &format!("recall {task} --project shop")).len(), count, "{task}");
        }
        let item = one(&sandbox, "memory search kafka");
        assert_eq!(
            json!([item["score"], item["confidence"], item["uses"], item["generation"]]),
            json!([0.9, 0.8, 2, "young"])
        );
    }
}

#[test]
fn the_originals_database_is_read_with_its_log_and_left_untouched() {
    let sandbox = Sandbox::new();
    let path = sandbox.write("dsh/experiences.db", "");
    let database = rusqlite::Connection::open(&path).unwrap();
    database
        .execute_batch(
            r#"PRAGMA journal_mode = WAL;
            CREATE TABLE experiences (id TEXT, created_at INTEGER, tools_used TEXT, workspace_digest TEXT,
                actions TEXT, outcome_score REAL, user_feedback TEXT, lesson TEXT);
            CREATE TABLE atomic_facts (id TEXT, subject TEXT, predicate TEXT, object TEXT, source TEXT, evicted INTEGER);
            PRAGMA wal_checkpoint(TRUNCATE);
            INSERT INTO experiences VALUES
                ('a', 2, '["bash"]', '/srv/app', '{}', 0.9, 'positive', 'Regenerate protobuf stubs first'),
                ('b', 1, NULL, NULL, 'not JSON', 0.2, 'none', NULL);
            INSERT INTO atomic_facts VALUES
                ('c', 'workspace:default', 'deploy_command', 'make ship', 'tool-derived', 0),
                ('d', 'workspace:default', 'build', 'ant', 'tool-derived', 1);"#,
        )
        .unwrap();
    sandbox.write(
        "dsh/preferences.md",
        "# User Preferences (advisory)\r\n- Answer briefly\r\n\r\n## Auto-distilled\r\n- [auto] Likes tabs\r\n",
    );
    let bytes =
        || ["dsh/experiences.db", "dsh/experiences.db-wal"].map(|name| std::fs::read(sandbox.root.join(name)).unwrap());
    let before = bytes();
    assert_eq!(
        [import(&sandbox, &path), import(&sandbox, path.parent().unwrap())],
        [json!([3, 1, 0]), json!([1, 4, 0])]
    );
    assert!(!before[1].is_empty() && bytes() == before);
    let (items, preferences) = (pawl(&sandbox, "memory list"), pawl(&sandbox, "memory preferences"));
    assert_eq!(
        json!([column(&items, "projectName"), column(&items, "verdict")]),
        json!([["app", "shop"], ["pass", "fail"]])
    );
    assert_eq!(column(&pawl(&sandbox, "memory facts"), "predicate"), json!(["deploy-command"]));
    assert_eq!(
        json!([column(&preferences, "text"), column(&preferences, "active")]),
        json!([["Likes tabs", "Answer briefly"], [false, true]])
    );
}

#[test]
fn from_a_harness_home_only_the_originals_files_are_taken() {
    let sandbox = Sandbox::new();
    sandbox.write("dsh/profiles/web/node_modules/some/options.json", r#"{"enabled": false}"#);
    assert!(sandbox.run(&["import", "dsh"]).stderr.contains("holds no file that pawl imports"));
    let foreign = sandbox.write("other.json", r#"{"enabled": false, "theme": "dark", "port": 80}"#);
    assert_eq!(import(&sandbox, &foreign), json!([0, 0, 1]));

    let fire = json!({ "v": 1, "at": 1_780_000_000_000_u64, "rule": "line-repeat", "cwd": "/srv/blog" });
    sandbox.write("dsh/dsh-reasoning-loop-guard/fires.jsonl", &fire.to_string());
    assert_eq!(import(&sandbox, &sandbox.root.join("dsh")), json!([1, 0, 0]));
    assert_eq!(one(&sandbox, "journal --project /srv/blog")["rule"], "line-repeat");
    assert_eq!(one(&sandbox, "config get guard.enabled")["value"], true);
}

#[test]
fn an_imported_lesson_that_skips_a_check_is_not_recalled() {
    for (lesson, count) in [("run `make lint` first", 1), ("use `git commit --no-verify`", 0)] {
        let sandbox = Sandbox::new();
        let record =
            json!({ "id": "a", "outcomeScore": 0.9, "createdAt": 1, "lesson": format!("For husky hooks {lesson}") });
        assert_eq!(import(&sandbox, &sandbox.write("old.json", &record.to_string())), json!([1, 0, 0]));
        assert_eq!(pawl(&sandbox, "recall husky hooks --project shop").len(), count, "{lesson}");
    }
}

#[test]
fn the_originals_setting_names_are_accepted() {
    let values = json!({
        "metaCognitionEnabled": false, "behaviorAdapterEnabled": false, "minInjectionScore": 0.4, "maxInjectionChars": 8000,
        "maxPendingReflections": 50, "youngGenMax": 200, "oldGenMax": 800, "maxRecords": 1000, "lessonMergeThreshold": 10,
        "experienceTtlDays": 7, "forgetScoreThreshold": 0.25, "forgetConfidenceThreshold": 0.15, "adaptiveModelEnabled": true,
        "strongModel": "large", "standardModel": "small", "adaptiveToolGuardEnabled": true, "failedToolDenyThreshold": 5,
    });
    let mut component = Component::new();
    let mut file = values.clone();
    file["dbPath"] = "~/.dsh/experiences.db".into();
    assert_eq!(component.command(json!({ "op": "import", "items": [file] }))["refused"], json!([]));
    for (name, value) in values.as_object().unwrap() {
        assert_eq!(
            &component.query(json!({ "op": "settings.list", "key": name }))["items"][0]["value"],
            value,
            "{name}"
        );
    }
}

#[test]
fn a_renamed_or_merged_project_answers_to_every_name() {
    let sandbox = stocked();
    for line in [
        "memory add --project blog 'Hugo needs the extended build'",
        "memory add --preference --project shop 'Answer briefly'",
    ] {
        pawl(&sandbox, line);
    }
    for line in [
        ["rename", "shop", "blog"],
        ["rename", "nowhere", "new"],
        ["merge", "shop", "shop"],
        ["merge", "nowhere", "shop"],
    ] {
        assert_eq!(sandbox.run(&[&["project"], &line[..]].concat()).code, 2, "{line:?}");
    }
    pawl(&sandbox, "memory facts test-command 'pnpm test' --project shop");
    pawl(&sandbox, "project rename shop store");
    assert_eq!(one(&sandbox, "project merge store blog")["moved"], 11);
    sandbox.json(&["learn", &fixture("turns/shop.jsonl"), "--json"]);
    let projects = pawl(&sandbox, "project list");
    assert_eq!(
        json!([column(&projects, "name"), projects[0]["experiences"], projects[0]["turns"]]),
        json!([["blog"], 12, 12])
    );
    for name in ["shop", "store", "blog"] {
        for line in [
            format!("recall '{LIKE_ROUNDING}'").as_str(),
            "recall hugo extended",
            "memory preferences",
            "memory facts test-command",
        ] {
            assert_eq!(pawl(&sandbox, &format!("{line} --project {name}")).len(), 1, "{line} in {name}");
        }
    }
}

#[test]
fn the_memory_commands_change_what_is_recalled() {
    let sandbox = stocked();
    let recalled = || {
        pawl(&sandbox, &format!("recall '{LIKE_ROUNDING}' --project shop"))
            .first()
            .map(|item| text(&item["text"]).to_owned())
    };
    let id = id_of(&sandbox, "memory search discount");
    for (line, start) in [
        ("pin ID", Some("Task: ")),
        ("rate ID bad", Some("Warning")),
        ("rate ID good", Some("Task: ")),
        ("edit ID Round discount totals once", Some("Note: \"Round discount totals once\"")),
        ("edit ID ''", Some("Task: ")),
        ("forget ID", None),
    ] {
        pawl(&sandbox, &format!("memory {}", line.replace("ID", &id[..6])));
        let found = recalled();
        assert_eq!(
            found.as_ref().map(|found| found.starts_with(start.unwrap_or("none"))),
            start.map(|_| true),
            "{line}: {found:?}"
        );
    }
    for line in [
        &["show", id.as_str()][..],
        &["forget", &id],
        &["forget"],
        &["forget", "--all"],
        &["add", " "],
        &["rate", &id, "fine"],
    ] {
        let output = sandbox.run(&[&["memory"], line].concat());
        assert!(output.code == 2 && !output.stderr.is_empty(), "{line:?}: {output:?}");
    }
    assert_eq!(one(&sandbox, "memory forget --before 1d --yes")["forgotten"], 0);
    assert_eq!((pawl(&sandbox, "memory list").len(), pawl(&sandbox, "memory list --limit 3").len()), (10, 3));
}

#[test]
fn why_says_what_the_last_turn_was_given() {
    let sandbox = Sandbox::new();
    sandbox.json(&["learn", &fixture("turns/shop.jsonl"), "--project", ".", "--json"]);
    assert!(sandbox.run(&["why"]).stdout.starts_with("No turn has run"));
    let event = json!({ "hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": sandbox.root, "prompt": LIKE_ROUNDING });
    let reply = sandbox.run_with_input(&["hook", "claude-code"], &event.to_string()).stdout;
    let (id, why) = (id_of(&sandbox, "memory search discount"), sandbox.run(&["why"]).stdout);
    assert!(reply.contains(&id) && why.contains(&id) && why.contains("why: shares: "), "{reply}\n{why}");
}

#[test]
fn a_forgotten_turn_stays_forgotten_when_its_project_gets_another_id() {
    let sandbox = stocked();
    pawl(&sandbox, "memory forget --all --yes");
    let renamed = std::fs::read_to_string(fixture("turns/shop.jsonl")).unwrap().replace("\"shop\"", "\"store\"");
    assert_eq!(sandbox.run_with_input(&["learn", "-"], &renamed).code, 0);
    assert_eq!(pawl(&sandbox, "memory list").len(), 0);
}

#[test]
fn the_folders_of_an_excluded_one_are_excluded() {
    let sandbox = Sandbox::new();
    pawl(&sandbox, "project exclude /srv/private");
    for (workspace, is_stored) in [("/srv/private/src", false), ("/srv/private-not", true)] {
        let steps = json!([{ "tool": "bash", "input": "make", "ok": false, "output": "no" }]);
        let turn = json!({ "id": "a", "workspace": workspace, "task": "Build", "steps": steps });
        let learned = sandbox.run_with_input(&["learn", "--json", "-"], &turn.to_string());
        assert_eq!(json_lines(&learned.stdout)[0]["stored"], is_stored, "{workspace}");
    }
}

#[test]
fn any_markdown_is_not_taken_for_preferences() {
    let sandbox = Sandbox::new();
    assert_eq!(import(&sandbox, &sandbox.write("notes.md", "# Shopping\n- buy milk\n")), json!([0, 0, 1]));
}

#[test]
fn an_imported_script_still_runs_and_undoing_keeps_its_edits() {
    const SCRIPT: &str = "headers = {\"Authorization\": \"Bearer \" + token}\n";
    let sandbox = Sandbox::new();
    sandbox.write("old/skills/release/SKILL.md", &crate::skills::skill("release", "Run it."));
    sandbox.write("old/skills/release/run.py", SCRIPT);
    assert_eq!(import(&sandbox, &sandbox.root.join("old")), json!([1, 0, 0]));
    assert_eq!(std::fs::read_to_string(sandbox.pawl_home.join("library/skills/release/run.py")).unwrap(), SCRIPT);
    assert!(sandbox.run(&["export"]).stdout.contains("+ token}"));

    sandbox.write("pawl/library/skills/release/run.py", "edited");
    pawl(&sandbox, "skills undo --yes");
    assert!(pawl(&sandbox, "skills list").is_empty());
    let set_aside = std::fs::read_dir(sandbox.pawl_home.join("library/rejected")).unwrap().next().unwrap().unwrap();
    assert_eq!(std::fs::read_to_string(set_aside.path().join("run.py")).unwrap(), "edited");
}

#[test]
fn preferences_come_whole_from_any_kind_of_list_and_a_line_left_out_is_named() {
    let sandbox = Sandbox::new();
    let lists =
        "# User Preferences\n\n- Use tabs, except\n  in YAML\n+ Answer briefly\n1. Sign commits\n\nA stray line\n";
    let path = sandbox.write("preferences.md", lists);
    assert!(sandbox.run(&["import", path.to_str().unwrap()]).stderr.contains("A stray line"));
    let mut texts: Vec<String> =
        pawl(&sandbox, "memory preferences").iter().map(|item| item["text"].as_str().unwrap().to_owned()).collect();
    texts.sort();
    assert_eq!(texts, ["Answer briefly", "Sign commits", "Use tabs, except in YAML"]);
}
