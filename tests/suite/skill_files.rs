//! The library folder and its links, through the command.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use pawl_host::Pawl;
use pawl_host::store::SqliteStore;
use serde_json::{Value, json};

use crate::skills::{fixing_anew, skill};
use crate::support::*;

const LINK_FOLDERS: [&str; 2] = ["home/.agents/skills", "home/.claude/skills"];

/// With Claude Code present, the enabled skill `ship`, the candidate `tag` and the archived `old`.
fn stocked() -> Sandbox {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.home.join(".claude")).unwrap();
    for (shelf, name) in [("skills", "ship"), ("candidates", "tag"), ("archived", "old")] {
        sandbox.write(&format!("pawl/library/{shelf}/{name}/SKILL.md"), &skill(name, &format!("How to {name}.")));
    }
    sandbox.write("pawl/library/candidates/tag/scripts/tag.sh", "git tag");
    assert_eq!(states(&sandbox), "tag:candidate ship:enabled old:archived");
    sandbox
}

fn skills(sandbox: &Sandbox, words: &str) -> Vec<Value> {
    sandbox.json(&["skills", "--json"].into_iter().chain(words.split(' ')).collect::<Vec<_>>())
}

fn refusal(sandbox: &Sandbox, words: &str) -> String {
    let output = sandbox.run(&["skills"].into_iter().chain(words.split(' ')).collect::<Vec<_>>());
    assert_eq!(output.code, 2, "{words}: {output:?}");
    output.stderr
}

fn states(sandbox: &Sandbox) -> String {
    let state = |skill: &Value| format!("{}:{}", skill["name"], skill["state"]).replace('"', "");
    skills(sandbox, "list").iter().map(state).collect::<Vec<_>>().join(" ")
}

fn read(sandbox: &Sandbox, path: &str) -> String {
    fs::read_to_string(sandbox.root.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// Each file's bytes, and `link` for each link that leads somewhere.
fn tree(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    let content = |path: &Path| if path.is_dir() { b"link".to_vec() } else { fs::read(path).unwrap() };
    let files = entries.filter(|entry| !entry.file_type().is_dir() && entry.file_name() != ".lock");
    files.map(|entry| (entry.path().strip_prefix(folder).unwrap().to_owned(), content(entry.path()))).collect()
}

/// The library without its logs, and the user's home.
fn shelves(sandbox: &Sandbox) -> BTreeMap<PathBuf, Vec<u8>> {
    let library = tree(&sandbox.pawl_home.join("library")).into_iter().filter(|(path, _)| !path.starts_with("logs"));
    library.chain(tree(&sandbox.home)).collect()
}

/// The skills that the harnesses load, which must be the same in both folders.
fn loaded(sandbox: &Sandbox) -> Vec<String> {
    let [shared, claude] = LINK_FOLDERS.map(|folder| tree(&sandbox.root.join(folder)));
    assert_eq!(shared, claude);
    shared.keys().map(|name| name.display().to_string()).collect()
}

/// Another host on the same store.
fn host(sandbox: &Sandbox) -> Component {
    let store = SqliteStore::open(&sandbox.pawl_home.join("store.sqlite"), Duration::from_secs(60)).unwrap();
    Component { pawl: Pawl::new(runtime(), store), now: jiff::Timestamp::now().as_millisecond() as u64 - 600_000 }
}

fn work(host: &mut Component, session: &str, turn: &str) {
    let task = format!("Make the tests of {turn} pass; $(touch pwned) `touch pwned`");
    host.event(json!({ "type": "prompt", "session": session, "turn": turn, "text": task }));
    host.event(json!({ "type": "turn-end", "session": session, "end": "completed", "steps": fixing_anew() }));
}

#[test]
fn each_change_previews_needs_consent_and_can_be_undone() {
    for (change, after, links) in [
        ("enable tag", "ship:enabled tag:enabled old:archived", &["ship", "tag"][..]),
        ("merge tag --into ship", "ship:enabled old:archived", &["ship"]),
        ("reject tag --reason trivial", "ship:enabled old:archived", &["ship"]),
        ("archive ship", "tag:candidate old:archived ship:archived", &[]),
        ("restore old", "tag:candidate old:enabled ship:enabled", &["old", "ship"]),
        ("edit ship new.md", "tag:candidate ship:enabled old:archived", &["ship"]),
        ("note Tabs", "tag:candidate ship:enabled old:archived", &["ship"]),
    ] {
        let sandbox = stocked();
        sandbox.write("new.md", &skill("ship", "A better way."));
        let before = shelves(&sandbox);
        let preview = skills(&sandbox, &format!("{change} --dry-run")).remove(0);
        assert!(preview["dryRun"] == true && preview["diff"] != "", "{preview}");
        assert!(refusal(&sandbox, change).contains("consent"));
        assert!(shelves(&sandbox) == before && skills(&sandbox, "log").is_empty(), "{change}");

        assert_eq!(skills(&sandbox, &format!("{change} --yes"))[0]["diff"], preview["diff"]);
        assert_eq!(states(&sandbox), after);
        assert_eq!(loaded(&sandbox), links);
        assert!(read(&sandbox, "pawl/library/logs/experience-log.md").contains(preview["summary"].as_str().unwrap()));
        let changed = shelves(&sandbox);
        assert_ne!(changed, before);

        skills(&sandbox, "undo --dry-run");
        assert!(refusal(&sandbox, "undo").contains("consent"));
        skills(&sandbox, "undo --yes");
        assert_eq!(shelves(&sandbox), before, "{change}");
        skills(&sandbox, "undo 2 --yes");
        assert_eq!(shelves(&sandbox), changed, "{change}");
    }
}

#[test]
fn looking_changes_nothing() {
    let sandbox = stocked();
    let before = shelves(&sandbox);
    assert_eq!(skills(&sandbox, "show tag --dry-run")[0]["text"], skill("tag", "How to tag."));
    assert!(skills(&sandbox, "diff tag ship")[0]["diff"].as_str().unwrap().contains("-How to ship.\n+How to tag."));
    assert_eq!(skills(&sandbox, "check").iter().filter(|skill| skill["valid"] == true).count(), 3);
    assert_eq!(skills(&sandbox, "health")[0]["name"], "ship");
    for words in ["show ../skills/ship", "enable ../x --yes", "archive tag --yes", "undo --yes"] {
        assert!(refusal(&sandbox, words).starts_with("pawl: "));
    }
    assert_eq!(shelves(&sandbox), before);
}

#[test]
fn a_skill_that_is_not_pawls_is_never_touched() {
    let sandbox = stocked();
    let theirs = sandbox.write("home/.claude/skills/tag/SKILL.md", "theirs");
    assert!(refusal(&sandbox, "enable tag --dry-run").contains("did not put there"));
    assert!(refusal(&sandbox, "enable tag --yes").contains("did not put there"));
    fs::remove_dir_all(theirs.parent().unwrap()).unwrap();
    skills(&sandbox, "enable tag --yes");

    fs::remove_file(sandbox.home.join(".agents/skills/ship")).unwrap();
    sandbox.write("home/.agents/skills/ship/SKILL.md", "theirs");
    skills(&sandbox, "archive ship --yes");
    skills(&sandbox, "undo --yes");
    assert_eq!(read(&sandbox, "home/.agents/skills/ship/SKILL.md"), "theirs");
}

#[test]
fn edits_by_hand_are_picked_up_and_never_undone() {
    let sandbox = stocked();
    let library = sandbox.pawl_home.join("library");
    skills(&sandbox, "merge tag --into ship --yes");
    assert!(read(&sandbox, "home/.agents/skills/ship/SKILL.md").contains("How to tag."));
    let mine = skill("ship", "My way.");
    sandbox.write("pawl/library/skills/ship/SKILL.md", &format!("\u{feff}{}", mine.replace('\n', "\r\n")));
    assert_eq!(skills(&sandbox, "show ship")[0]["text"], mine);
    assert!(refusal(&sandbox, "undo --yes").contains("has changed since"));

    fs::rename(library.join("archived/old"), library.join("skills/old")).unwrap();
    fs::remove_dir_all(library.join("skills/ship")).unwrap();
    sandbox.write("pawl/library/candidates/bad/SKILL.md", &skill("other", "Steps."));
    assert_eq!(states(&sandbox), "bad:candidate old:enabled");
    assert_eq!(loaded(&sandbox), ["old"]);
    assert_eq!(sandbox.run(&["skills", "check"]).code, 1);
    assert!(refusal(&sandbox, "enable bad --yes").contains("that of its folder"));

    let long = "- a lesson\n".repeat(100_000);
    sandbox.write("pawl/library/memory/LESSONS.md", &long);
    assert!(refusal(&sandbox, "note --title T text --yes").contains("LESSONS.md is larger"));
    assert!(read(&sandbox, "pawl/library/memory/LESSONS.md") == long);
}

#[test]
fn the_memory_files_reach_the_profile_and_recall() {
    let sandbox = stocked();
    sandbox.write("pawl/library/memory/USER.md", "# Me\n<!-- a remark -->\n- Answer in French\n- Never push to main\n");
    assert_eq!(sandbox.run(&["memory", "add", "--preference", "--global", "answer in French."]).code, 0);
    assert!(refusal(&sandbox, "note Tabs").contains("consent"));
    let effects = host(&sandbox).event(json!({ "type": "start" }));
    let profile = effects.iter().find(|effect| effect["slot"] == "profile").unwrap()["text"].as_str().unwrap();
    assert!(profile.contains("Never push to main") && !profile.contains("a remark"), "{profile}");
    assert_eq!(profile.matches("French").count(), 1, "{profile}");

    let recall = || sandbox.json(&["recall", "--project", "any", "--json", "The staging certificate has expired"]);
    sandbox
        .write("pawl/library/memory/LESSONS.md", "### [2026-01-02] Expired staging certificate\n- Fix: run certbot\n");
    assert!(recall()[0]["text"].as_str().unwrap().contains("certbot"));
    sandbox.write("pawl/library/memory/LESSONS.md", "");
    assert!(recall().is_empty());
}

#[test]
fn without_a_backend_the_agent_drafts_and_a_person_reviews() {
    let sandbox = stocked();
    work(&mut host(&sandbox), "s", "t");
    let window = skills(&sandbox, "pending")[0]["id"].as_str().unwrap().to_owned();
    let draft = |text: &str| sandbox.run_with_input(&["skills", "draft", "--window", &window, "-"], text);
    assert!(draft(&skill("x", "The steps:")).stderr.contains("truncated"));
    assert_eq!(draft(&skill("../../x", "Run `pnpm codegen`.")).code, 0);
    assert!(skills(&sandbox, "pending").is_empty());
    assert_eq!(loaded(&sandbox), ["ship"]);
    let review = sandbox.run_with_input(&["skills", "review"], "r\ntoo small\ne\n");
    assert!(review.stdout.contains("Review: rejected tag: too small; enabled x"), "{review:?}");
    assert_eq!(loaded(&sandbox), ["ship", "x"]);
}

#[test]
fn the_days_work_is_summarised_once() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run(&["learn", &fixture("turns/shop.jsonl")]).code, 0);
    let folder = sandbox.pawl_home.join("library/logs/session-summaries");
    assert!(skills(&sandbox, "summary --dry-run")[0]["diff"].as_str().unwrap().contains("off by one cent"));
    assert!(!folder.exists());
    skills(&sandbox, "summary");
    assert_eq!(skills(&sandbox, "summary")[0]["turns"], 0);
    assert!(String::from_utf8(tree(&folder).pop_first().unwrap().1).unwrap().contains("off by one cent"));
}

#[test]
fn old_rows_of_the_log_move_to_their_months() {
    let sandbox = stocked();
    let rows: String =
        (0..100).map(|row| format!("| 2025-0{}-01 10:00 | s | note | row {row} | - |\n", 1 + row / 50)).collect();
    sandbox.write("pawl/library/logs/experience-log.md", &format!("# My log\n\n{rows}"));
    skills(&sandbox, "enable tag --yes");
    let count = |file: &str| {
        read(&sandbox, &format!("pawl/library/logs/{file}.md")).lines().filter(|line| line.starts_with("| 2")).count()
    };
    assert_eq!(
        ["experience-log", "archive/experience-log-2025-01", "archive/experience-log-2025-02"].map(count),
        [40, 50, 11]
    );
}

#[test]
fn a_review_makes_one_commit_and_only_in_a_repository_of_its_own() {
    for (repository, commits) in [("pawl/library", 1), ("pawl", 0)] {
        let sandbox = stocked();
        sandbox.write("home/.gitconfig", "[user]\nname = Ann\nemail = ann@example.com\n");
        sandbox.write("pawl/library/.gitignore", ".lock\n");
        let path = std::env::var_os("PATH").unwrap();
        let git = |arguments: &[&str]| {
            let mut git = Command::new("git");
            git.args(arguments).current_dir(sandbox.root.join(repository)).env_clear().env("PATH", &path);
            String::from_utf8(git.output().unwrap().stdout).unwrap()
        };
        git(&["init"]);
        skills(&sandbox, "enable tag --yes");
        skills(&sandbox, "archive ship --yes");
        let finished = sandbox.command(&["skills", "finish", "--yes"]).env("PATH", &path).output().unwrap();
        assert!(finished.status.success(), "{finished:?}");
        assert_eq!(git(&["log", "--format=%s"]), "Review: enabled tag; archived ship\n".repeat(commits));
        assert_eq!(git(&["ls-files"]).contains("skills/tag/SKILL.md"), commits == 1);
    }
}

/// What a host does with one file operation.
fn apply(sandbox: &Sandbox, op: &Value) {
    let field = |name: &str| op[name].as_str().unwrap();
    let inside = |name: &str| sandbox.pawl_home.join("library").join(field(name));
    match field("op") {
        "write" => drop(sandbox.write(&format!("pawl/library/{}", field("path")), field("text"))),
        "move" => fs::create_dir_all(inside("to").parent().unwrap())
            .and_then(|()| fs::rename(inside("from"), inside("to")))
            .unwrap(),
        // Killed between the two folders.
        "link" | "unlink" => {
            let link = sandbox.root.join(LINK_FOLDERS[0]).join(field("name"));
            fs::remove_file(&link).ok();
            if op["op"] == "link" {
                std::os::unix::fs::symlink(inside("path"), link).unwrap();
            }
        }
        other => panic!("{other}"),
    }
}

/// Commits a change and applies so many of its operations. Says whether that left it unfinished.
fn killed_after(sandbox: &Sandbox, request: Value, mut operations: usize) -> bool {
    let mut host = host(sandbox);
    host.command(request);
    while let Some(job) = host.pawl.next_job(r#"{"files": true, "locked": true}"#, host.now + 600_000).unwrap() {
        let job: Value = serde_json::from_str(&job).unwrap();
        let ops = job["ops"].as_array().unwrap();
        ops.iter().take(operations).for_each(|op| apply(sandbox, op));
        if operations <= ops.len() {
            return true;
        }
        operations -= ops.len();
        // A job is confirmed only once its links are whole.
        for op in ops.iter().filter(|op| op["op"] == "unlink") {
            fs::remove_file(sandbox.root.join(LINK_FOLDERS[1]).join(op["name"].as_str().unwrap())).unwrap();
        }
        host.pawl.complete_job(&json!({ "id": job["id"] }).to_string(), host.now).unwrap();
    }
    false
}

#[test]
fn the_next_command_finishes_a_change_that_was_killed_at_any_point() {
    for (words, request) in [
        ("enable tag", json!({ "op": "skills.enable", "name": "tag" })),
        ("archive ship", json!({ "op": "skills.archive", "name": "ship" })),
        ("merge tag --into ship", json!({ "op": "skills.merge", "name": "tag", "into": "ship" })),
    ] {
        let whole = stocked();
        skills(&whole, &format!("{words} --yes"));
        for operations in 0.. {
            let sandbox = stocked();
            if !killed_after(&sandbox, request.clone(), operations) {
                assert!(operations > 3, "{words}");
                break;
            }
            assert_eq!(states(&sandbox), states(&whole), "{words}, after {operations}");
            assert_eq!(shelves(&sandbox), shelves(&whole), "{words}, after {operations}");
            assert_eq!(read(&sandbox, "pawl/library/logs/experience-log.md").matches("\n| 2").count(), 1);
        }
    }
}

#[test]
fn a_change_that_cannot_be_made_is_given_up_and_blocks_no_other() {
    let sandbox = stocked();
    skills(&sandbox, "archive ship --yes");
    sandbox.write("pawl/library/skills/tag/notes.txt", "mine");
    assert!(refusal(&sandbox, "enable tag --yes").contains("cannot move"));
    skills(&sandbox, "list");
    skills(&sandbox, "list");
    assert!(skills(&sandbox, "log")[0]["summary"].as_str().unwrap().starts_with("given up"));
    skills(&sandbox, "undo --yes");
    assert_eq!(states(&sandbox), "tag:candidate ship:enabled old:archived");
    assert_eq!(read(&sandbox, "pawl/library/skills/tag/notes.txt"), "mine");
}

#[test]
fn sessions_and_workers_at_once_lose_nothing() {
    let sandbox = stocked();
    let model = sandbox.write("model.sh", "printf -- '---\\nname: same\\ndescription: d\\n---\\nBy process %s.\\n' $$");
    let command = format!("/bin/sh {}", model.display());
    std::thread::scope(|scope| {
        for session in ["a", "b"] {
            let (sandbox, command) = (&sandbox, &command);
            scope.spawn(move || {
                let mut host = host(sandbox);
                for turn in 0..4 {
                    work(&mut host, session, &format!("{session}{turn}"));
                    let worker = sandbox.command(&["jobs", "run"]).env("SE_LLM_CMD", command).output().unwrap();
                    assert!(worker.status.success(), "{worker:?}");
                }
            });
        }
    });
    assert_eq!(states(&sandbox).matches("same").count(), 8);
    assert_eq!(tree(&sandbox.pawl_home.join("library/candidates")).len(), 8 + 2);
}

#[test]
fn the_originals_variables_work_and_no_shell_reads_the_prompt() {
    let sandbox = stocked();
    work(&mut host(&sandbox), "s", "t");
    let prompt = sandbox.root.join("prompt");
    let script =
        format!("printf %s \"$1\" > {}; printf %s '{}'", prompt.display(), skill("long", &"word ".repeat(100)));
    let command = format!("/bin/sh {} \"{{prompt}}\"", sandbox.write("model.sh", &script).display());
    let run = |variable: (&str, &str)| {
        let worker =
            sandbox.command(&["jobs", "run"]).envs([("SE_LLM_CMD", command.as_str()), variable]).output().unwrap();
        assert!(worker.status.success(), "{worker:?}");
    };
    run(("SE_MAX_CANDIDATES", "1"));
    assert!(!prompt.exists());
    run(("SE_MAX_SKILL_CHARS", "300"));
    assert!(read(&sandbox, "prompt").contains("$(touch pwned) `touch pwned`"));
    assert!(skills(&sandbox, "log")[0]["summary"].as_str().unwrap().ends_with("is 300"));
}

#[test]
fn the_originals_folder_moves_in_whole_and_on_to_another_machine() {
    let sandbox = Sandbox::new();
    let usage = json!({ "skills": { "ship": { "count": 7, "lastUsedAt": "2020-01-02T03:04:05", "outcomes": { "success": 4 } } } });
    for (path, text) in [
        ("skills/ship/SKILL.md", skill("ship", "Steps.").as_str()),
        ("skills/ship/scripts/run.sh", "make"),
        ("archived/old/SKILL.md", skill("old", "Steps.").as_str()),
        ("candidates/tag/SKILL.md", skill("tag", "Steps.").as_str()),
        ("candidates/tag/meta.md", "---\ncandidate-tool-calls: 9\n---\n"),
        ("memory/USER.md", "## 偏好与习惯\n- 用中文回答\n"),
        ("memory/LESSONS.md", "### [2026-01-02] 端口占用\n- 解法：换端口\n"),
        ("logs/experience-log.md", "| 2026/1/2 10:00:00 | s | 启用 | ship | - |\n"),
        ("logs/session-summaries/2026-01-02.md", "A day.\n"),
        ("logs/tmp/raw.jsonl", "a whole transcript"),
        ("usage.json", usage.to_string().as_str()),
        ("state.json", r#"{"stats": {"skillsEnabled": 1}, "collectedUpTo": {"a-cursor": 9}}"#),
    ] {
        sandbox.write(&format!("original/{path}"), text);
    }
    let original = tree(&sandbox.root.join("original"));
    let would = sandbox.json(&["import", "original", "--dry-run", "--json"]).remove(0);
    assert_eq!((&would["imported"], &would["refused"]), (&json!(9), &json!([])));
    assert!(shelves(&sandbox).is_empty());
    assert!(sandbox.command(&["import"]).env("SE_ROOT", "original").output().unwrap().status.success());
    let imported = shelves(&sandbox);
    assert_eq!(sandbox.json(&["import", "original", "--json"])[0]["imported"], 0);
    assert!(shelves(&sandbox) == imported && tree(&sandbox.root.join("original")) == original);

    let export = sandbox.run(&["export"]).stdout;
    for private in [sandbox.root.to_str().unwrap(), "a-cursor", "a whole transcript"] {
        assert!(!export.contains(private), "{private}");
    }
    let other = Sandbox::new();
    assert_eq!(other.run_with_input(&["import", "-"], &export).stderr, "");
    assert_eq!(shelves(&other), imported);
    for machine in [&sandbox, &other] {
        assert_eq!(states(machine), "tag:candidate ship:enabled old:archived");
        assert_eq!(read(machine, "home/.agents/skills/ship/scripts/run.sh"), "make");
        assert!(read(machine, "pawl/library/logs/experience-log.md").contains("启用"));
        assert!(!machine.home.join(".claude").exists());
        let health = skills(machine, "health").remove(0);
        assert_eq!(json!([health["uses"], health["successes"], health["tier"]]), json!([7, 4, "idle"]));
    }
}
