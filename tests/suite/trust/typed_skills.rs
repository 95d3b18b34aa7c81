//! What a person wrote in the library's files.

use std::fs;

use super::*;
use crate::memory::{Shop, text};
use crate::skills::skill;

const SHIP: &str = "pawl/library/skills/ship/SKILL.md";
const USER: &str = "pawl/library/memory/USER.md";

fn read(sandbox: &Sandbox, path: &str) -> String {
    fs::read_to_string(sandbox.root.join(path)).unwrap()
}

fn skills(sandbox: &Sandbox, words: &str, input: &str) -> Output {
    let output =
        sandbox.run_with_input(&["skills", "--yes"].into_iter().chain(words.split(' ')).collect::<Vec<_>>(), input);
    assert_eq!(output.code, 0, "{words}: {output:?}");
    output
}

#[test]
fn a_skill_is_saved_exported_and_imported_as_it_was_typed() {
    let sandbox = Sandbox::new();
    let body = "Set POSTGRES_PASSWORD=postgres.\nAt a password: press Enter.\nWrap it in <private> first.\nThen ship.";
    sandbox.write(SHIP, &skill("ship", body));
    let shown = json_lines(&skills(&sandbox, "show ship --json", "").stdout).remove(0);
    let edited = format!("{}Tag it.\n", text(&shown["text"]));
    skills(&sandbox, "edit ship -", &edited);
    assert_eq!(read(&sandbox, SHIP), skill("ship", &format!("{body}\nTag it.")));
    let elsewhere = Sandbox::new();
    elsewhere.run_with_input(&["import", "-"], &sandbox.run(&["export"]).stdout);
    assert_eq!(read(&elsewhere, SHIP), edited);
}

#[test]
fn a_secret_in_a_skill_is_redacted_only_where_it_is_new_and_with_a_word() {
    let sandbox = Sandbox::new();
    let old = skill("ship", "Use password: hunter2");
    sandbox.write(SHIP, &old);
    let new = format!("{old}Or password: hunter3\n");
    assert!(skills(&sandbox, "edit ship -", &new).stdout.contains("--as-typed"));
    assert_eq!(read(&sandbox, SHIP), format!("{old}Or password: [redacted]\n"));
    skills(&sandbox, "edit ship - --as-typed", &new);
    assert_eq!(read(&sandbox, SHIP), new);
    let export = sandbox.run(&["export"]);
    assert!(!export.stdout.contains("hunter") && export.stderr.contains("ship/SKILL.md"), "{export:?}");
    assert!(sandbox.run(&["export", "--as-typed"]).stdout.contains("hunter3"));
}

/// With the enabled skill `ship`, and no host to wait for.
fn with_ship() -> Shop {
    let mut shop = Shop::empty();
    shop.command(json!({ "op": "skills.draft", "text": skill("ship", "Old steps.") }));
    shop.command(json!({ "op": "skills.enable", "name": "ship" }));
    shop
}

fn show(shop: &mut Shop) -> Value {
    shop.query(json!({ "op": "skills.show", "name": "ship" }))
}

#[test]
fn a_skill_that_has_changed_since_it_was_opened_is_not_overwritten() {
    let mut shop = with_ship();
    let version = show(&mut shop)["version"].take();
    let edit =
        |body: &str| json!({ "op": "skills.edit", "name": "ship", "text": skill("ship", body), "version": version });
    shop.command(edit("From one tab."));
    let now = shop.now;
    let refused = shop.pawl.command(&edit("From another.").to_string(), now);
    assert!(matches!(refused, Err(pawl_host::Error::Refused { kind, .. }) if kind == "changed"));
    assert_eq!(show(&mut shop)["text"], skill("ship", "From one tab."));
}

#[test]
fn a_draft_does_not_stand_in_for_the_enabled_skill_of_its_name() {
    let sandbox = Sandbox::new();
    skills(&sandbox, "draft -", &skill("ship", "First draft."));
    let rejection = json_lines(&skills(&sandbox, "reject ship --json", "").stdout)[0]["id"].take();
    skills(&sandbox, "draft -", &skill("ship", "Second draft."));
    skills(&sandbox, "enable ship", "");
    skills(&sandbox, &format!("undo {}", text(&rejection)), "");
    assert!(skills(&sandbox, "show ship", "").stdout.contains("Second draft."));
    assert!(skills(&sandbox, "show ship --draft", "").stdout.contains("First draft."));
    skills(&sandbox, "edit ship -", &skill("ship", "Mended."));
    assert_eq!(read(&sandbox, SHIP), skill("ship", "Mended."));
    assert_eq!(read(&sandbox, "pawl/library/candidates/ship/SKILL.md"), skill("ship", "First draft."));
}

#[test]
fn a_skills_failures_outlast_saving_it_unchanged_and_an_edit_that_is_undone() {
    let mut shop = with_ship();
    shop.prompt("s", "t", "/ship the release");
    shop.event(json!({ "type": "turn-end", "end": "completed" }));
    shop.event(json!({ "type": "feedback", "rating": "negative" }));
    let failures = |shop: &mut Shop| json!([show(shop)["failures"], show(shop)["failReasons"]]);
    let before = failures(&mut shop);
    assert_eq!(before[0], 1);
    shop.command(json!({ "op": "skills.edit", "name": "ship", "text": skill("ship", "Old steps.") }));
    assert_eq!(failures(&mut shop), before);
    shop.command(json!({ "op": "skills.edit", "name": "ship", "text": skill("ship", "New steps.") }));
    assert_eq!(failures(&mut shop), json!([0, []]));
    shop.command(json!({ "op": "skills.undo" }));
    assert_eq!(failures(&mut shop), before);
}

#[test]
fn any_draft_can_replace_a_skills_steps() {
    let mut shop = with_ship();
    shop.command(json!({ "op": "skills.draft", "text": skill("unlike", "New steps.") }));
    shop.command(json!({ "op": "skills.merge", "name": "unlike", "into": "ship", "replace": true }));
    assert_eq!(show(&mut shop)["text"], skill("unlike", "New steps.").replace("name: unlike", "name: ship"));
}

#[test]
fn a_file_that_is_not_utf8_is_refused_by_name_and_left_alone() {
    let utf16: Vec<u8> = "- Call me Zoe\n".bytes().flat_map(|byte| [byte, 0]).collect();
    for bytes in [b"- Call me Zo\xeb\n".to_vec(), utf16] {
        let sandbox = Sandbox::new();
        fs::write(sandbox.write(USER, ""), &bytes).unwrap();
        let given = Agent::new(&sandbox, "s", &sandbox.root).start();
        assert!(given.contains("USER.md") && !given.contains("Call me"), "{given}");
        let refused = sandbox.run(&["skills", "note", "Use tabs", "--yes"]);
        assert!(refused.code == 2 && refused.stderr.contains("USER.md is not UTF-8"), "{refused:?}");
        assert!(sandbox.run(&["doctor"]).stdout.contains("USER.md is not UTF-8"));
        assert_eq!(fs::read(sandbox.root.join(USER)).unwrap(), bytes);
    }
}

#[test]
fn a_note_keeps_the_files_mark_and_line_ends() {
    let sandbox = Sandbox::new();
    sandbox.write(USER, "\u{feff}- Be brief\r\n");
    skills(&sandbox, "note Tabs", "");
    assert_eq!(read(&sandbox, USER), "\u{feff}- Be brief\r\n- Tabs\r\n");
}
