//! One repository is one project.

use std::fs;
use std::time::Duration;

use pawl_host::store::SqliteStore;
use pawl_host::{Pawl, Project, Turn};

use super::*;
use crate::memory::{edit_and_test, turn, with_details};
use crate::release::released_runtime;

const REMOTE: &str = "git@example.test:team/shop.git";

fn repository(sandbox: &Sandbox, folder: &str, remote: Option<&str>) -> PathBuf {
    let config = remote.map(|url| format!("[remote \"origin\"]\n\turl = {url}\n")).unwrap_or_default();
    sandbox.write(&format!("{folder}/.git/config"), &config);
    sandbox.root.join(folder)
}

fn projects(sandbox: &Sandbox) -> Vec<(String, u64)> {
    let items = sandbox.json(&["project", "list", "--json"]);
    items.iter().map(|item| (item["label"].as_str().unwrap().to_owned(), item["turns"].as_u64().unwrap())).collect()
}

fn recalls(sandbox: &Sandbox, folder: &Path) -> bool {
    sandbox.run(&["recall", "--project", folder.to_str().unwrap(), LIKE_ROUNDING]).stdout.contains("drops a cent")
}

/// Each folder has a turn of its own.
fn codex_log(sandbox: &Sandbox, name: &str, folders: &[&Path], remote: Option<&str>) {
    let mut lines =
        vec![("session_meta", json!({ "id": name, "cwd": folders[0], "git": { "repository_url": remote } }))];
    for (number, folder) in folders.iter().enumerate() {
        let turn = format!("{name}-{number}");
        lines.push(("turn_context", json!({ "turn_id": turn, "cwd": folder })));
        lines.push(("event_msg", json!({ "type": "user_message", "message": format!("{ROUNDING} in {turn}") })));
        for command in ["cat money.py", "sed -i s/floor/round/ money.py", "pytest -q"] {
            let arguments = json!({ "cmd": command }).to_string();
            let call =
                json!({ "type": "function_call", "name": "exec_command", "call_id": command, "arguments": arguments });
            let output = json!({ "type": "function_call_output", "call_id": command, "output": "Process exited with code 0\nOutput:\n" });
            lines.extend([("response_item", call), ("response_item", output)]);
        }
        lines.push(("event_msg", json!({ "type": "task_complete", "turn_id": turn, "last_agent_message": "Done." })));
    }
    let line = |(kind, payload)| {
        format!("{}\n", json!({ "timestamp": "2025-03-01T10:00:00Z", "type": kind, "payload": payload }))
    };
    sandbox.write(&format!("home/.codex/sessions/{name}.jsonl"), &lines.into_iter().map(line).collect::<String>());
}

#[test]
fn work_trees_that_are_gone_and_subfolders_join_their_project_in_any_order() {
    for command in [&["learn", "--all"][..], &["learn", "home/.codex/sessions"]] {
        let sandbox = Sandbox::new();
        let (shop, notes) = (repository(&sandbox, "shop", Some(REMOTE)), sandbox.root.join("gone/notes"));
        codex_log(&sandbox, "a", &[&sandbox.home.join(".cursor/worktrees/shop/x1")], None);
        codex_log(&sandbox, "b", &[&sandbox.root.join("refunds/src")], None);
        codex_log(&sandbox, "c", &[&sandbox.root.join("refunds")], Some("https://example.test/Team/Shop"));
        codex_log(&sandbox, "d", &[&notes.join("2025")], None);
        codex_log(&sandbox, "e", &[&notes], None);
        codex_log(&sandbox, "f", &[&shop, &repository(&sandbox, "other", None)], None);
        assert_eq!(sandbox.run(command).code, 0);
        let mut found = projects(&sandbox);
        found.iter_mut().for_each(|(label, _)| *label = label.to_lowercase());
        assert_eq!(found, [("example.test/team/shop".to_owned(), 5), ("notes".to_owned(), 2)], "{command:?}");
        assert!(recalls(&sandbox, &shop));
    }
}

#[test]
fn a_folder_of_many_projects_swallows_none() {
    let sandbox = Sandbox::new();
    for folder in ["/home/ann", "/home/ann/blog", "/home/ann/code", "/home/ann/code/api"] {
        sandbox.learn_record(&record("1", folder, ROUNDING));
    }
    assert_eq!(projects(&sandbox).len(), 4);
}

#[test]
fn a_repository_keeps_its_memory_with_its_first_remote_however_that_is_spelled() {
    let sandbox = Sandbox::new();
    let shop = repository(&sandbox, "shop", None);
    Agent::new(&sandbox, "one", &shop).turn("1", ROUNDING, "money.py", "pytest");
    repository(&sandbox, "shop", Some("git@example.test:Team/Shop.git"));
    assert!(recalls(&sandbox, &shop));
    Agent::new(&sandbox, "two", &shop).start();
    assert!(recalls(&sandbox, &repository(&sandbox, "clone", Some("https://example.test/team/shop"))));
    // Another repository in the same folder is another project.
    assert!(!recalls(&sandbox, &repository(&sandbox, "shop", Some("git@example.test:team/blog.git"))));
}

#[test]
fn a_session_stays_in_the_project_in_which_it_began() {
    let sandbox = Sandbox::new();
    let shop = repository(&sandbox, "shop", Some(REMOTE));
    let submodule = repository(&sandbox, "shop/libs/core", Some("git@example.test:team/core.git"));
    sandbox.write("shop/libs/core/money.py", "");
    Agent::new(&sandbox, "one", &shop).turn("1", ROUNDING, "libs/core/money.py", "pytest");
    Agent::new(&sandbox, "two", &shop).start();
    let moved = Agent::new(&sandbox, "two", &submodule);
    assert!(moved.prompt("1", LIKE_ROUNDING).contains("libs/core/money.py"));
    Agent { sub_agent: Some("a".into()), ..moved }.turn("1", "Explore the tax tables", "tax.py", "pytest");
    assert_eq!(projects(&sandbox), [("example.test/team/shop".to_owned(), 2)]);
}

#[test]
fn a_turn_counts_once_wherever_it_is_filed() {
    let sandbox = Sandbox::new();
    codex_log(&sandbox, "a", &[&repository(&sandbox, "shop", None)], None);
    sandbox.run(&["learn", "--project", "elsewhere", "home/.codex/sessions/a.jsonl"]);
    sandbox.run(&["learn", "home/.codex/sessions/a.jsonl"]);
    assert_eq!(projects(&sandbox), [("elsewhere".to_owned(), 1)]);
    // An embedder's ids need only be unique in a project.
    for project in ["one", "two"] {
        let mut turn = record("1", project, ROUNDING);
        (turn["harness"], turn["session"]) = ("own".into(), project.into());
        assert_eq!(sandbox.learn_record(&turn)["stored"], true);
    }
    assert_eq!(sandbox.titles().len(), 3);
}

#[test]
fn a_listed_name_means_that_project_in_every_command() {
    let sandbox = Sandbox::new();
    let shop = repository(&sandbox, "shop", None);
    Agent::new(&sandbox, "one", &shop).turn("1", ROUNDING, "money.py", "pytest");
    let run = |words: &str| {
        let output = sandbox.run(&words.split(' ').collect::<Vec<_>>());
        assert_eq!((output.code, output.stderr.contains("exists yet")), (0, false), "{words}: {output:?}");
        output.stdout
    };
    assert!(run("recall --project shop invoice rounding refunds").contains("money.py"));
    assert_eq!(json_lines(&run("stats --json --project shop"))[0]["total"], 1);
    for words in
        ["journal --project shop", "memory add --project shop Round up", "config set --project shop notify off"]
    {
        run(words);
    }
    run("project exclude shop");
    Agent::new(&sandbox, "two", &shop).turn("1", "Translate the receipts", "words.py", "pytest");
    assert_eq!((projects(&sandbox), sandbox.titles().len()), (vec![("shop".to_owned(), 1)], 2));
    run("memory forget --project shop --yes");
    assert_eq!(sandbox.titles().len(), 0);

    let unknown = sandbox.run(&["stats", "--project", "shpo"]);
    assert!(unknown.code == 0 && unknown.stderr.contains("no project named `shpo`"), "{unknown:?}");
}

#[test]
fn namesakes_are_told_apart_and_their_name_alone_is_refused() {
    let sandbox = Sandbox::new();
    for (folder, at) in [("/srv/billing/api", 1_600_000_000_000_u64), ("/srv/store/api", 1_700_000_000_000)] {
        let mut turn = record("1", folder, ROUNDING);
        turn["at"] = at.into();
        sandbox.learn_record(&turn);
    }
    let listed = sandbox.run(&["project", "list"]).stdout;
    let rows: Vec<&str> = listed.lines().skip(1).collect();
    assert!(rows[0].contains(" store/api ") && rows[0].contains("2023-11-14"), "{listed}");
    assert!(rows[1].contains(" billing/api ") && rows[1].contains("2020-09-13"), "{listed}");
    let refused = sandbox.run(&["project", "exclude", "api"]);
    assert!(refused.code == 2 && refused.stderr.contains("store/api") && refused.stderr.contains("billing/api"));
    assert_eq!(sandbox.json(&["memory", "list", "--json", "--project", "store/api"]).len(), 1);
    sandbox.json(&["project", "rename", "store/api", "example.com/acme/shop", "--json"]);
    let refused = sandbox.run(&["project", "exclude", "shop"]);
    assert!(refused.code == 2 && refused.stderr.contains("example.com/acme/shop"), "{}", refused.stderr);
}

#[test]
fn doctor_offers_to_merge_what_the_release_split_and_no_turn_is_lost_or_doubled() {
    let sandbox = Sandbox::new();
    let (shop, tree) = (repository(&sandbox, "shop", Some(REMOTE)), sandbox.root.join("refunds"));
    let store = SqliteStore::open(&sandbox.pawl_home.join("store.sqlite"), Duration::from_secs(5)).unwrap();
    let mut release = Pawl::new(released_runtime(), store);
    let of_folder = |folder: &Path| Project { folder: Some(folder.to_str().unwrap().into()), ..Project::default() };
    let of_remote = |url: &str| Project { remote: Some(url.into()), ..Project::default() };
    let places = [of_remote(REMOTE), of_remote("git@example.test:Team/Shop.git"), of_folder(&tree), of_folder(&shop)];
    for (project, name) in places.into_iter().zip(["a", "b", "c", "d"]) {
        let logged = turn(&format!("codex:{name}-0"), &format!("{ROUNDING} in {name}-0"), edit_and_test("money.py"));
        let logged = with_details(Turn { project, ..logged }, json!({ "harness": "codex", "session": name }));
        release.evaluate_turn(&logged, 1_800_000_000_000).unwrap();
    }
    let stray = json!({ "op": "settings.set", "project": { "name": "refunds" }, "values": { "notify": false } });
    release.command(&stray.to_string(), 1_800_000_000_000).unwrap();
    drop(release);

    codex_log(&sandbox, "c", &[&tree], Some(REMOTE));
    sandbox.run(&["learn", "--all"]);
    assert_eq!((projects(&sandbox).len(), sandbox.titles().len()), (5, 4));
    assert!(sandbox.run(&["doctor"]).stdout.contains("pawl project merge --split"));
    assert_eq!(sandbox.run(&["project", "merge", "--split"]).code, 2, "it asks first");
    sandbox.json(&["project", "merge", "--split", "--yes", "--json"]);
    assert_eq!(projects(&sandbox).iter().map(|(_, turns)| *turns).collect::<Vec<_>>(), [4]);
    assert_eq!(sandbox.titles().len(), 4);
    assert!(!sandbox.run(&["doctor"]).stdout.contains("merge"));
    fs::remove_dir_all(&shop).unwrap();
    assert!(recalls(&sandbox, &shop));
}
