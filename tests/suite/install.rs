//! `pawl install` and `pawl uninstall`, on the settings files of harnesses that are not run.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::*;

const CLAUDE: &str = ".claude/settings.json";
const CODEX: &str = ".codex/hooks.json";

fn put(sandbox: &Sandbox, name: &str, text: &str) -> PathBuf {
    let path = sandbox.home.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, text).unwrap();
    path
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

fn parse(path: &Path) -> Value {
    serde_json::from_str(&read(path)).unwrap()
}

fn succeed(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let output = sandbox.run(arguments);
    assert_eq!(output.code, 0, "{arguments:?}\n{}{}", output.stdout, output.stderr);
    output.stdout
}

fn group(command: &str) -> Value {
    json!({ "hooks": [{ "type": "command", "command": command }] })
}

#[test]
fn uninstalling_gives_back_the_same_bytes() {
    let sandbox = Sandbox::new();
    for original in [
        "",
        "{}",
        r#"{"model":"opus","hooks":{}}"#,
        r#"{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"say done"}]}],"PreToolUse":[]}}"#,
        "\u{feff}{\r\n\t\"model\" : \"opus\"\r\n}\r\n",
        "// mine\n{\n    \"env\": { \"A\": \"\\u00e9 中\" }, // why\n\n    \"n\": 1.50,\n}\n",
    ] {
        let path = put(&sandbox, CLAUDE, original);
        succeed(&sandbox, &["install", "--yes"]);
        assert!(read(&path).contains("pawl hook claude-code"), "{original}");
        succeed(&sandbox, &["uninstall", "--yes"]);
        assert_eq!(read(&path), original);
    }
}

#[test]
fn the_users_formatting_and_hooks_survive_and_nothing_is_approved() {
    let sandbox = Sandbox::new();
    let head = "{\r\n\t\"z\" : [1,2],\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [\r\n\t\t\t";
    let original = format!("{head}{}\r\n\t\t]\r\n\t}}\r\n}}\r\n", group("say done"));
    let path = put(&sandbox, CLAUDE, &original);
    succeed(&sandbox, &["install", "--yes"]);

    let text = read(&path);
    assert!(text.starts_with(&format!("{head}{}", group("say done"))), "{text}");
    assert!(!text.replace("\r\n", "").contains('\n'));
    assert_eq!(Vec::from_iter(parse(&path).as_object().unwrap().keys()).len(), 2);
    assert!(!read(&sandbox.home.join(".claude/commands/pawl.md")).contains("allowed-tools"));
    let backups = fs::read_dir(sandbox.pawl_home.join("backups")).unwrap();
    assert_eq!(backups.map(|backup| read(&backup.unwrap().path())).collect::<Vec<_>>(), [original]);
}

#[test]
fn settings_edited_since_are_kept() {
    let sandbox = Sandbox::new();
    let path = put(&sandbox, CLAUDE, r#"{"model":"opus"}"#);
    succeed(&sandbox, &["install", "--yes"]);
    let mut settings = parse(&path);
    settings["theme"] = "dark".into();
    settings["hooks"]["Stop"].as_array_mut().unwrap().push(group("say done"));
    settings["hooks"]["PreToolUse"][0]["hooks"].as_array_mut().unwrap().push(group("audit")["hooks"][0].clone());
    fs::write(&path, format!("{settings:#}")).unwrap();

    succeed(&sandbox, &["uninstall", "--yes"]);
    let hooks = json!({ "Stop": [group("say done")], "PreToolUse": [group("audit")] });
    assert_eq!(parse(&path), json!({ "model": "opus", "theme": "dark", "hooks": hooks }));
}

#[test]
fn an_upgrade_refreshes_the_copy_and_leaves_the_entries() {
    let sandbox = Sandbox::new();
    succeed(&sandbox, &["install", "codex", "--yes"]);
    let (path, copy) = (sandbox.home.join(CODEX), sandbox.pawl_home.join("bin/pawl"));
    let tuned = read(&path).replace("\"timeout\": 30", "\"timeout\": 45");
    assert_ne!(tuned, read(&path));
    fs::write(&path, &tuned).unwrap();
    fs::write(&copy, "an earlier version").unwrap();

    succeed(&sandbox, &["install", "--yes"]);
    assert_eq!(read(&path), tuned);
    assert!(fs::read(&copy).unwrap() == fs::read(env!("CARGO_BIN_EXE_pawl")).unwrap());
    assert!(succeed(&sandbox, &["install"]).contains("codex: nothing to change"));
}

#[cfg(unix)]
#[test]
fn a_hook_finds_an_odd_home_without_the_variable() {
    let sandbox = Sandbox::new();
    let pawl_home = sandbox.root.join("it's a $HOME \"dir\"");
    assert!(
        sandbox.command(&["install", "codex", "--yes"]).env("PAWL_HOME", &pawl_home).output().unwrap().status.success()
    );
    let line = parse(&sandbox.home.join(CODEX))["hooks"]["Stop"][0]["hooks"][0]["command"].as_str().unwrap().to_owned();

    let script = format!("echo not a payload | {line}");
    let hook = Command::new("/bin/sh").args(["-c", &script]).env_clear().env("HOME", &sandbox.home).output().unwrap();
    assert!(hook.status.success());
    assert!(read(&pawl_home.join("errors.jsonl")).contains("codex"));
}

#[cfg(unix)]
#[test]
fn a_linked_settings_file_stays_a_link() {
    let sandbox = Sandbox::new();
    let (target, link) = (put(&sandbox, "dotfiles/claude.json", "{}\n"), sandbox.home.join(CLAUDE));
    fs::create_dir(sandbox.home.join(".claude")).unwrap();
    std::os::unix::fs::symlink("../dotfiles/claude.json", &link).unwrap();

    succeed(&sandbox, &["install", "--yes"]);
    assert!(link.is_symlink() && read(&target).contains("hook claude-code"));
    succeed(&sandbox, &["uninstall", "--yes"]);
    assert!(link.is_symlink() && read(&target) == "{}\n");
}

#[test]
fn settings_that_cannot_be_edited_are_refused_untouched() {
    let sandbox = Sandbox::new();
    for (text, cause) in [
        ("{\n\"a\": 1\n\"b\": 2}", "on line "),
        ("[]", "not a JSON object"),
        (r#"{"hooks": {"Stop": "mine"}}"#, "`hooks.Stop` is not a list"),
    ] {
        let path = put(&sandbox, CLAUDE, text);
        let output = sandbox.run(&["install", "--yes"]);
        assert_eq!((output.code, read(&path).as_str()), (2, text));
        assert!(output.stderr.contains("settings.json") && output.stderr.contains(cause), "{}", output.stderr);
    }
    assert!(!sandbox.pawl_home.join("bin").exists());

    assert_eq!(sandbox.run(&["install", "all", "codex", "--yes"]).code, 1);
    assert!(read(&sandbox.home.join(CODEX)).contains("hook codex"));
}

#[test]
fn nothing_changes_without_consent() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run(&["install", "--yes"]).stderr.contains("no harness was found"));
    let path = put(&sandbox, CLAUDE, "{}");
    assert!(succeed(&sandbox, &["install", "--dry-run", "--backend", "none"]).contains("settings.json"));
    let unasked = sandbox.run(&["install"]);
    assert!(unasked.code == 2 && unasked.stderr.contains("--yes"));
    assert!(
        read(&path) == "{}"
            && !sandbox.pawl_home.join("bin").exists()
            && !sandbox.pawl_home.join("backend.json").exists()
    );

    succeed(&sandbox, &["install", "--yes"]);
    succeed(&sandbox, &["uninstall", "--purge", "--dry-run"]);
    assert_eq!(sandbox.run(&["uninstall", "--purge"]).code, 2);
    assert!(read(&path).contains("pawl hook") && sandbox.pawl_home.join("store.sqlite").exists());
}

#[test]
fn a_backend_is_chosen_only_by_its_flag() {
    let sandbox = Sandbox::new();
    let file = sandbox.pawl_home.join("backend.json");
    succeed(&sandbox, &["install", "codex", "--yes"]);
    assert!(!file.exists());
    succeed(&sandbox, &["install", "--yes", "--backend", "none"]);
    assert_eq!(parse(&file), json!({ "kind": "none", "pawl": sandbox.pawl_home.join("bin").join("pawl") }));
}

#[test]
fn other_peoples_entries_are_pointed_out_and_kept() {
    let sandbox = Sandbox::new();
    let hooks = [group("node ~/.config/agent-self-evolution/core/stop.js"), group("/opt/loop_guard.sh")];
    put(&sandbox, CLAUDE, &json!({ "hooks": { "Stop": hooks } }).to_string());
    let command = put(&sandbox, ".claude/commands/pawl.md", "Mine.");

    let said = succeed(&sandbox, &["install", "--yes"]);
    assert!(said.contains("pawl import") && said.contains("another loop guard"), "{said}");
    succeed(&sandbox, &["uninstall", "--yes"]);
    assert_eq!(read(&command), "Mine.");
}

#[test]
fn the_review_skill_goes_with_the_last_harness_and_the_users_skills_when_asked() {
    let sandbox = Sandbox::new();
    let linked = || fs::read_dir(sandbox.home.join(".agents/skills")).map_or(0, Iterator::count);
    succeed(&sandbox, &["install", "claude-code", "codex", "--yes"]);
    let candidate = sandbox.pawl_home.join("library/candidates/release-notes");
    fs::create_dir_all(&candidate).unwrap();
    let skill =
        "---\nname: release-notes\ndescription: \"Use when writing release notes.\"\n---\n\nList the merged changes.\n";
    fs::write(candidate.join("SKILL.md"), skill).unwrap();
    succeed(&sandbox, &["skills", "enable", "release-notes", "--yes"]);

    succeed(&sandbox, &["uninstall", "codex", "--yes"]);
    assert!(linked() == 2 && !sandbox.home.join(CODEX).exists());
    let said = succeed(&sandbox, &["uninstall", "--yes"]);
    assert!(linked() == 1 && said.contains("release-notes") && said.contains("--purge"), "{said}");
    succeed(&sandbox, &["uninstall", "--yes", "--unlink-skills"]);
    assert_eq!(linked(), 0);
    assert_eq!(read(&sandbox.pawl_home.join("library/skills/release-notes/SKILL.md")), skill);
    succeed(&sandbox, &["install", "--yes"]);
    assert_eq!(linked(), 2);
}

#[test]
fn a_purge_deletes_all_of_pawls_data_and_nothing_else() {
    let sandbox = Sandbox::new();
    succeed(&sandbox, &["install", "claude-code", "codex", "--yes"]);
    succeed(&sandbox, &["learn", &fixture("turns/shop.jsonl")]);
    fs::write(sandbox.pawl_home.join("notes.txt"), "mine").unwrap();
    let partial = sandbox.run(&["uninstall", "codex", "--purge", "--yes"]);
    assert!(partial.code == 2 && partial.stderr.contains("claude-code") && sandbox.home.join(CODEX).exists());

    succeed(&sandbox, &["uninstall", "--purge", "--yes"]);
    let left: Vec<_> = fs::read_dir(&sandbox.pawl_home).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(left, ["notes.txt"]);

    let books = put(&sandbox, "library/book.txt", "mine");
    let purge = sandbox.command(&["uninstall", "--purge", "--yes"]).env("PAWL_HOME", &sandbox.home).output().unwrap();
    assert!(purge.status.code() == Some(2) && books.exists());
}

#[test]
fn the_doctor_finds_settings_that_the_harness_would_not_load_and_links_that_are_gone() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.claude/settings.json", "// mine\n{}");
    assert_eq!(sandbox.run(&["install", "claude-code", "--yes", "--backend", "none"]).code, 0);
    sandbox.write("pawl/library/skills/deploy/SKILL.md", &crate::skills::skill("deploy", "Steps."));
    let report = sandbox.run(&["doctor"]).stdout;
    assert!(report.contains("not plain JSON") && report.contains("2 links of enabled skills missing"), "{report}");
}

#[test]
fn uninstalling_warns_of_hooks_that_codex_will_distrust_and_purges_only_pawls_files() {
    let sandbox = Sandbox::new();
    let path = sandbox.write("home/.codex/hooks.json", "{}");
    assert_eq!(sandbox.run(&["install", "codex", "--yes", "--backend", "none"]).code, 0);
    let mut settings: serde_json::Value = std::fs::read_to_string(&path).unwrap().parse().unwrap();
    let own = serde_json::json!({ "hooks": [{ "type": "command", "command": "./safety" }] });
    settings["hooks"]["PreToolUse"].as_array_mut().unwrap().push(own);
    std::fs::write(&path, settings.to_string()).unwrap();
    let foreign = sandbox.write("pawl/members.csv", "");
    let output = sandbox.run(&["uninstall", "--yes", "--purge"]);
    assert!(output.stdout.contains("your hook `./safety`") && foreign.exists(), "{output:?}");
}

#[test]
fn the_installer_says_when_pawl_is_not_on_the_path() {
    let sandbox = Sandbox::new();
    let says_so = |folder: &str| {
        let program = sandbox.write(&format!("{folder}/pawl{}", std::env::consts::EXE_SUFFIX), "");
        fs::copy(env!("CARGO_BIN_EXE_pawl"), &program).unwrap();
        let path = if folder == "elsewhere" { sandbox.root.clone() } else { program.with_file_name("") };
        let output = sandbox.command(&["install", "codex", "--yes"]).env("PATH", path).output().unwrap();
        String::from_utf8(output.stdout).unwrap().contains("`pawl` is not on your PATH")
    };
    assert_eq!(["bin", "elsewhere", "npm/_npx/1f/node_modules/.bin"].map(says_so), [false, true, true]);
}

#[test]
fn claude_codes_plugin_and_the_installed_hooks_never_run_together() {
    let sandbox = Sandbox::new();
    let path = put(&sandbox, CLAUDE, "{}");
    succeed(&sandbox, &["install", "claude-code", "--yes"]);
    let mut settings = parse(&path);
    settings["enabledPlugins"] = json!({ "pawl@pawl": true });
    put(&sandbox, CLAUDE, &settings.to_string());
    assert!(sandbox.run(&["doctor"]).stdout.contains("every event is handled twice"));

    succeed(&sandbox, &["install", "claude-code", "--yes"]);
    assert_eq!(parse(&path), json!({ "enabledPlugins": { "pawl@pawl": true } }));
    assert!(!sandbox.home.join(".claude/commands/pawl.md").exists());
    assert!(sandbox.run(&["doctor"]).stdout.contains("the plugin pawl@pawl is enabled"));
    let output = sandbox.run(&["uninstall", "--yes"]);
    assert!((output.stdout + &output.stderr).contains("claude plugin uninstall pawl@pawl"));
}
