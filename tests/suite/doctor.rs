//! `pawl doctor`: each broken link is named, and the store is repaired without anything being overwritten.

use std::fs;
use std::path::PathBuf;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::support::*;

const PAGE_BYTES: usize = 4096;

struct Report {
    code: i32,
    findings: Vec<Value>,
}

impl Report {
    #[track_caller]
    fn assert_has(&self, check: &str, status: &str, words: &str) {
        let is_it = |finding: &Value| {
            finding["check"] == check && finding["status"] == status && finding.to_string().contains(words)
        };
        assert!(self.findings.iter().any(is_it), "no {status} {check} with {words:?} in {:#?}", self.findings);
        assert_eq!(self.code, i32::from(self.findings.iter().any(|finding| finding["status"] == "broken")));
        assert!(self.findings.iter().all(|finding| finding["status"] == "ok" || finding["mend"].is_string()));
    }
}

fn doctor(sandbox: &Sandbox, flags: &[&str]) -> Report {
    let output = sandbox.run(&[&["doctor", "--json"][..], flags].concat());
    Report {
        code: output.code,
        findings: output.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect(),
    }
}

/// A sandbox that has learned the shop's turns, and its store.
fn learned() -> (Sandbox, PathBuf) {
    let sandbox = Sandbox::new();
    sandbox.json(&["learn", &fixture("turns/shop.jsonl"), "--json"]);
    let store = sandbox.pawl_home.join("store.sqlite");
    (sandbox, store)
}

fn recalled(sandbox: &Sandbox) -> Vec<Value> {
    let items = sandbox.json(&[
        "recall",
        "--project",
        "shop",
        "--no-floor",
        "--json",
        "checkout total discount is off by a cent",
    ]);
    items.iter().map(|item| item["id"].clone()).collect()
}

fn files_named(folder: PathBuf, part: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.file_name().unwrap().to_string_lossy().contains(part)).collect()
}

#[test]
fn a_new_machine_is_not_broken_and_gets_no_store() {
    let sandbox = Sandbox::new();
    let report = doctor(&sandbox, &[]);
    report.assert_has("capture", "warning", "pawl learn --all");
    assert!(report.code == 0 && !sandbox.pawl_home.join("store.sqlite").exists());
}

#[test]
fn each_fault_of_the_hooks_is_named_and_installing_mends_it() {
    let sandbox = Sandbox::new();
    let install = || assert_eq!(sandbox.run(&["install", "claude-code", "--yes"]).code, 0);
    let path = sandbox.home.join(".claude/settings.json");
    let edit = |change: fn(&mut Value)| {
        let mut settings = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        change(&mut settings);
        fs::write(&path, settings.to_string()).unwrap();
    };
    install();
    let report = doctor(&sandbox, &[]);
    report.assert_has("claude-code.activity", "warning", "restart");
    report.assert_has("claude-code.streams", "ok", "pawl run -- claude");

    edit(|settings| settings["hooks"]["Stop"] = json!([]));
    doctor(&sandbox, &[]).assert_has("claude-code", "broken", "on Stop");
    fs::remove_file(sandbox.pawl_home.join("bin/pawl")).unwrap();
    doctor(&sandbox, &[]).assert_has("claude-code", "broken", "missing");
    install();
    assert_eq!(doctor(&sandbox, &[]).code, 0);

    edit(|settings| settings["disableAllHooks"] = true.into());
    doctor(&sandbox, &[]).assert_has("claude-code", "broken", "disableAllHooks");
    fs::write(&path, "{").unwrap();
    doctor(&sandbox, &[]).assert_has("claude-code", "broken", "not valid JSON");
}

#[test]
fn without_codex_at_hand_its_trust_is_read_from_its_settings() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run(&["install", "codex", "--yes"]).code, 0);
    doctor(&sandbox, &[]).assert_has("codex.trust", "broken", "0 of");

    let (hooks, config) = (sandbox.home.join(".codex/hooks.json"), sandbox.home.join(".codex/config.toml"));
    let approval = format!("[hooks.state.'{}:session_start:0:0']\ntrusted_hash = 'sha256:0'\n", hooks.display());
    fs::write(&config, approval).unwrap();
    doctor(&sandbox, &[]).assert_has("codex.trust", "broken", "1 of");
    fs::write(&config, "features.hooks = false").unwrap();
    doctor(&sandbox, &[]).assert_has("codex.trust", "broken", "features.hooks");
}

#[test]
fn a_hooks_fault_and_an_unusable_backend_are_reported() {
    let sandbox = Sandbox::new();
    sandbox.run_with_input(&["hook", "codex"], "not a payload");
    sandbox.json(&[
        "backend",
        "openai",
        "--url",
        "http://127.0.0.1:1/v1",
        "--model",
        "m",
        "--key-env",
        "MY_KEY",
        "--json",
    ]);
    let report = doctor(&sandbox, &[]);
    report.assert_has("errors", "warning", "in codex");
    report.assert_has("backend", "broken", "MY_KEY");
}

#[test]
fn a_lost_index_is_found_and_rebuilt_and_the_backup_goes() {
    let (sandbox, store) = learned();
    let before = recalled(&sandbox);
    doctor(&sandbox, &[]).assert_has("store", "ok", "1 project");
    assert!(Connection::open(&store).unwrap().execute("DELETE FROM kv WHERE key GLOB 'p/*/index/*'", []).unwrap() > 0);
    assert_ne!(recalled(&sandbox), before);

    doctor(&sandbox, &[]).assert_has("store", "broken", "--repair");
    doctor(&sandbox, &["--repair"]).assert_has("store", "ok", "sound");
    assert_eq!(recalled(&sandbox), before);
    assert!(files_named(sandbox.pawl_home.join("backups"), "store").is_empty());
}

#[test]
fn unreadable_settings_do_not_stand_in_the_way_of_a_repair() {
    let (sandbox, store) = learned();
    Connection::open(&store).unwrap().execute("REPLACE INTO kv VALUES ('u/settings', x'c1')", []).unwrap();
    doctor(&sandbox, &[]).assert_has("store", "broken", "--repair");
    doctor(&sandbox, &["--repair"]).assert_has("store", "ok", "sound");
}

/// Damages the file, and has it repaired. Gives how many experiences there were, and how many are left.
fn salvage(damage: impl Fn(&mut Vec<u8>)) -> (usize, usize) {
    let (sandbox, store) = learned();
    let experiences = || sandbox.json(&["memory", "list", "--project", "shop", "--json"]).len();
    let before = experiences();
    let mut bytes = fs::read(&store).unwrap();
    damage(&mut bytes);
    fs::write(&store, &bytes).unwrap();

    doctor(&sandbox, &[]).assert_has("store", "broken", "--repair");
    assert!(fs::read(&store).unwrap() == bytes);
    let repaired = doctor(&sandbox, &["--repair"]);
    repaired.assert_has("store", "ok", "sound");
    repaired.assert_has("store.copies", "warning", "forget");
    assert!(files_named(sandbox.pawl_home.clone(), ".corrupt-").iter().any(|kept| fs::read(kept).unwrap() == bytes));
    (before, experiences())
}

#[test]
fn everything_is_salvaged_from_behind_a_destroyed_header_or_key_index() {
    for page in [0, 2] {
        let (before, after) = salvage(|bytes| bytes[page * PAGE_BYTES..][..PAGE_BYTES].fill(b'x'));
        assert!(before > 0 && after == before, "page {page}: {after} of {before}");
    }
}

#[test]
fn rows_on_both_sides_of_a_destroyed_page_are_salvaged() {
    const TABLE_LEAF: u8 = 13;
    let (before, after) = salvage(|bytes| {
        let mut leaves: Vec<_> = bytes.chunks_mut(PAGE_BYTES).filter(|page| page[0] == TABLE_LEAF).collect();
        let early = leaves.len() / 4;
        leaves[early].fill(0);
    });
    assert!(after > before / 2, "{after} of {before}");
}

#[test]
fn a_file_that_was_cut_short_gives_up_its_start() {
    let (before, after) = salvage(|bytes| bytes.truncate(bytes.len() * 2 / 3));
    assert!(after > 0 && after < before, "{after} of {before}");
}

#[test]
fn a_file_of_rubbish_is_set_aside_with_its_log_each_time() {
    let (sandbox, store) = learned();
    for round in 1..=2 {
        fs::write(&store, "rubbish ".repeat(1000)).unwrap();
        fs::write(sandbox.pawl_home.join("store.sqlite-wal"), "its log").unwrap();
        doctor(&sandbox, &["--repair"]).assert_has("store.salvage", "warning", "0 records");
        let kept: Vec<_> =
            files_named(sandbox.pawl_home.clone(), ".corrupt-").iter().map(|path| fs::read(path).unwrap()).collect();
        assert_eq!(
            kept.iter().filter(|bytes| bytes.starts_with(b"rubbish") || bytes.starts_with(b"its log")).count(),
            2 * round
        );
    }
    assert!(!sandbox.json(&["learn", &fixture("turns/shop.jsonl"), "--json"]).is_empty());
}

#[test]
fn a_newer_format_is_reported_and_left_untouched() {
    let (sandbox, store) = learned();
    // 99, in MessagePack.
    let newer = "UPDATE kv SET value = x'63' WHERE key = 'format'";
    assert_eq!(Connection::open(&store).unwrap().execute(newer, []).unwrap(), 1);
    let before = fs::read(&store).unwrap();
    doctor(&sandbox, &["--repair"]).assert_has("store", "broken", "upgrade pawl");
    assert!(fs::read(&store).unwrap() == before && !sandbox.pawl_home.join("backups").exists());
}

#[cfg(unix)]
#[test]
fn a_store_that_others_can_read_is_made_private() {
    use std::os::unix::fs::PermissionsExt;
    let (sandbox, store) = learned();
    doctor(&sandbox, &[]).assert_has("files", "ok", "private");
    fs::set_permissions(&store, PermissionsExt::from_mode(0o644)).unwrap();
    doctor(&sandbox, &[]).assert_has("files", "broken", "store.sqlite");
    doctor(&sandbox, &["--repair"]).assert_has("files", "ok", "private");
    assert_eq!(store.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
