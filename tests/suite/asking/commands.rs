//! What the commands say must be so.

use super::*;
use crate::skills::skill;

/// Runs calls in turn until one is denied, and says whether one was.
fn go_round(shop: &mut Shop, turn: &str, calls: &[Step]) -> bool {
    shop.prompt("s", turn, "Ship it");
    calls.iter().cycle().take(30).any(|step| {
        let effects = shop.event(json!({ "type": "tool-call", "tool": step.tool, "input": step.input }));
        shop.result("s", step);
        effects.iter().any(|effect| effect["type"] == "deny")
    })
}

#[test]
fn a_cycle_is_shown_whole_spared_whole_and_can_be_unspared() {
    let mut shop = Shop::empty();
    let cycle = [
        bash("make build", true, "built"),
        bash("make ship", false, "Error: quota used up"),
        bash("make clean", true, ""),
    ];
    assert!(go_round(&mut shop, "a", &cycle));
    let entry = shop.items("journal.list").remove(0);
    for part in ["make build", "make ship", "quota used up", "make clean"] {
        assert!(text(&entry["evidence"]).contains(part), "{entry}");
    }
    assert_eq!(entry["thresholds"]["denyAt"], 4);
    shop.command(json!({ "op": "journal.wrong", "id": entry["id"] }));
    assert!(!go_round(&mut shop, "b", &cycle) && go_round(&mut shop, "c", &cycle[1..2]));
    shop.command(json!({ "op": "journal.wrong", "id": entry["id"], "undo": true }));
    assert!(go_round(&mut shop, "d", &cycle));
}

#[test]
fn sparing_one_run_of_digits_spares_no_other() {
    let cut = |shop: &mut Shop, digits: &str| {
        let verdict = json!({ "rule": "runaway-number", "evidence": digits.repeat(20) });
        !shop.event(json!({ "type": "cut", "model": "qwen3-max", "verdict": verdict })).is_empty()
    };
    let mut shop = Shop::empty();
    assert!(cut(&mut shop, "3141592653"));
    shop.command(json!({ "op": "journal.wrong", "id": "last" }));
    assert!(!cut(&mut shop, "3141592653") && cut(&mut shop, "0000000000"));
    assert_eq!(shop.items("journal.list")[0]["thresholds"]["repeat"], 1800);
    let matched = |exact| json!({ "op": "journal.list", "model": "qwen3", "exactModel": exact });
    assert_eq!([false, true].map(|exact| shop.query(matched(exact))["matched"].take()), [2, 0]);

    shop.command(json!({ "op": "allow" }));
    assert!(shop.query(json!({ "op": "status" }))["allowedUntil"].is_u64());
    shop.command(json!({ "op": "allow", "cancel": true }));
    assert!(shop.query(json!({ "op": "status" }))["allowedUntil"].is_null() && cut(&mut shop, "0000000000"));
}

#[test]
fn approving_or_adding_what_is_there_already_says_so() {
    let mut shop = Shop::empty();
    shop.prompt("s", "t", "Never push directly to main");
    let waiting = shop.items("preferences.list").remove(0);
    assert_eq!(shop.query(json!({ "op": "status", "project": { "name": "blog" } }))["pendingPreferences"], 0);
    shop.command(json!({ "op": "preferences.add", "text": waiting["text"] }));
    let approved = shop.command(json!({ "op": "preferences.approve", "id": waiting["id"] }));
    assert!(text(&approved["warnings"][0]).contains("already, in every project"), "{approved}");
    assert_eq!(column(&shop.items("preferences.list"), "active"), json!([true]));

    let add = |shop: &mut Shop| shop.command(in_shop(json!({ "op": "memory.add", "text": "Ship on Fridays" })));
    let first = add(&mut shop);
    assert_eq!(add(&mut shop)["warnings"], json!(["this lesson was there already"]));
    shop.command(json!({ "op": "memory.edit", "id": first["id"], "text": "Ship on Mondays" }));
    assert_ne!(add(&mut shop)["id"], first["id"]);
}

#[test]
fn a_warning_goes_with_the_script_that_it_is_about() {
    let mut shop = Shop::empty();
    shop.play("s", &turn("t", "Test", stumbling(1)));
    let window = shop.items("skills.pending")[0]["id"].clone();
    shop.command(
        json!({ "op": "skills.draft", "window": window, "text": skill("gen", "Run `./scripts/made-up.sh`.") }),
    );
    let warnings = |shop: &mut Shop| shop.query(json!({ "op": "skills.show", "name": "gen" }))["warnings"].to_string();
    assert!(warnings(&mut shop).contains("made-up.sh"));
    shop.command(json!({ "op": "skills.edit", "name": "gen", "text": skill("gen", "Run `pnpm codegen`.") }));
    assert_eq!(warnings(&mut shop), "[]");
}

#[test]
fn the_user_sees_what_was_recalled_unless_notices_are_off() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    sandbox.stumble_in(&shop);
    sandbox.run_in(&shop, &["memory", "add", "Ship the zebra labels on Fridays"]);
    let notices = |session| {
        let agent = Agent::new(&sandbox, session, &shop);
        [agent.start(), agent.prompt("1", "Ship the zebra labels")]
            .map(|reply| json_lines(&reply)[0]["systemMessage"].take())
    };
    let [start, prompt] = notices("a");
    assert_eq!(start, "pawl recalled: 1 pitfall, commands that worked, the last session");
    assert!(text(&prompt).starts_with("pawl recalled: ") && text(&prompt).contains("zebra labels"), "{prompt}");
    sandbox.run(&["config", "set", "notify", "false"]);
    sandbox.run_with_input(&["skills", "draft", "-"], &skill("ship", "Steps."));
    assert_eq!(notices("b"), [Value::Null, Value::Null]);
}

#[test]
fn why_tells_of_the_brief_and_of_a_reminder() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    sandbox.run_in(&shop, &["memory", "add", "--preference", "Use tabs"]);
    let agent = Agent::new(&sandbox, "s", &shop);
    agent.start();
    agent.prompt("1", "Ship it");
    for _ in 0..3 {
        agent.call("1", "Bash", json!({ "command": "make ship" }), Err("Error: no rule"));
    }
    let why = sandbox.run_in(&shop, &["why"]).stdout;
    assert!(why.contains("Use tabs") && why.contains("reminded") && !why.contains("nothing."), "{why}");
}

#[test]
fn lists_say_when_they_are_cut_and_any_id_can_be_shown_and_edited() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("shop");
    sandbox.stumble_in(&shop);
    assert!(sandbox.run(&["memory", "list", "--limit", "1"]).stdout.contains("the newest 1 of 2"));
    sandbox.run_in(&shop, &["skills", "collect"]);
    assert!(sandbox.run(&["jobs", "list"]).stdout.contains("Jobs waiting: 1"));

    sandbox.run_in(&shop, &["memory", "add", "--preference", "Use tabs"]);
    for (list, field) in [("preferences", "text"), ("pitfalls", "fix")] {
        let id = sandbox.json(&["memory", list, "--json"])[0]["id"].clone();
        assert_eq!(sandbox.json(&["memory", "show", text(&id), "--json"])[0]["id"], id);
        sandbox.json(&["memory", "edit", text(&id), "Ask Ann first", "--json"]);
        assert_eq!(column(&sandbox.json(&["memory", list, "--json"]), field), json!(["Ask Ann first"]));
    }
}

#[test]
fn an_export_can_be_of_one_kind_of_task() {
    let sandbox = Sandbox::new();
    for (id, task) in [("a", "Fix the crash"), ("b", "Add coupons")] {
        sandbox.learn_record(&json!({ "id": id, "workspace": "shop", "task": task, "steps": stumbling(1) }));
    }
    let exported = sandbox.run(&["export", "--pattern", "BugFix"]).stdout;
    assert!(exported.contains("Fix the crash") && !exported.contains("coupons"), "{exported}");
    assert!(sandbox.run(&["export", "--pattern", "chores"]).stderr.contains("bugfix, feature"));
    let other = Sandbox::new();
    other.run_with_input(&["import", "-"], &exported);
    assert_eq!(column(&other.json(&["memory", "list", "--json"]), "pattern"), json!(["bugfix"]));
}

#[test]
fn claude_codes_memory_becomes_an_agents_notes_in_its_project() {
    let sandbox = Sandbox::new();
    let shop = sandbox.repository("my.shop");
    let folder =
        format!("home/.claude/projects/{}/memory", shop.to_str().unwrap().replace(|c: char| !c.is_alphanumeric(), "-"));
    sandbox.write(&format!("{folder}/MEMORY.md"), "\u{feff}# Memory\r\n- [Labels](labels.md): printing\r\n");
    let note =
        "---\nname: labels\ndescription: Printing labels\ntype: feedback\n---\n\nAlways use the zebra printer.\n";
    sandbox.write(&format!("{folder}/labels.md"), note);
    assert_eq!(sandbox.json(&["import", "--json"])[0]["imported"], 1);
    assert_eq!(sandbox.json(&["import", "--json", &folder])[0]["imported"], 0);
    let recalled = sandbox.run_in(&shop, &["recall", "Print the labels on the zebra printer"]).stdout;
    assert!(
        recalled.contains("An agent noted") && sandbox.json(&["memory", "preferences", "--json"]).is_empty(),
        "{recalled}"
    );
}

#[test]
fn completions_for_a_reader_that_has_left_are_no_panic() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Sandbox::new().command(&["completions", "fish"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(141), Vec::new()));
}
