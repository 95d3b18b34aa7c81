//! What a person wrote in records, preferences, facts and settings.

use super::*;
use crate::memory::{NO_PRICES, Shop, bash, column, fixture_turns, injected, text};

const SHOP: &str = "shop";

fn in_shop(mut request: Value) -> Value {
    request["project"] = json!({ "name": SHOP });
    request
}

fn refusal(shop: &mut Shop, request: Value) -> (String, String) {
    let now = shop.now;
    match shop.pawl.command(&in_shop(request).to_string(), now) {
        Err(pawl_host::Error::Refused { kind, message }) => (kind, message),
        other => panic!("{other:?}"),
    }
}

fn profile(shop: &mut Shop) -> Vec<Value> {
    let session = shop.now.to_string();
    shop.event(json!({ "type": "start", "session": session }))
}

#[test]
fn an_edited_record_is_still_found_by_what_found_it() {
    let mut shop = Shop::stocked();
    for turn in fixture_turns() {
        let Some(found) = shop.recall(&turn.task).items.into_iter().next() else { continue };
        shop.command(json!({ "op": "memory.edit", "id": found.id, "text": format!("{} Ask Quillon.", found.text) }));
        assert_eq!(shop.recall(&turn.task).items[0].id, found.id, "{}", turn.task);
        assert_eq!(
            shop.query(json!({ "op": "memory.search", "text": "quillon" }))["items"][0]["id"],
            found.id.as_str()
        );
        shop.command(json!({ "op": "memory.edit", "id": found.id, "text": "" }));
    }
    shop.assert_sound();
}

#[test]
fn an_edited_fix_takes_the_place_of_the_old_one() {
    let mut shop = Shop::empty();
    for session in ["a", "b"] {
        let steps = serde_json::from_value(crate::skills::fixing().into()).unwrap();
        shop.play(session, &crate::memory::turn(session, &format!("Run the tests of part {session}{session}"), steps));
    }
    let id = shop.hint(NO_PRICES).items[0].id.clone();
    let says_codegen = |shop: &mut Shop| {
        [shop.hint(NO_PRICES).text, injected(&profile(shop), "profile")].map(|text| text.contains("pnpm codegen"))
    };
    assert_eq!(says_codegen(&mut shop), [true; 2]);
    shop.command(json!({ "op": "memory.edit", "id": id, "text": "Run make prices" }));
    assert_eq!(says_codegen(&mut shop), [false; 2]);
    shop.prompt("c", "c", "Hello");
    assert!(injected(&shop.result("c", &bash("pnpm test", false, NO_PRICES)), "hint").contains("Run make prices"));
    shop.command(json!({ "op": "memory.edit", "id": id, "text": "" }));
    assert_eq!(says_codegen(&mut shop), [true; 2]);
}

#[test]
fn a_text_that_another_tab_has_changed_is_not_overwritten() {
    let mut shop = Shop::stocked();
    let id = shop.items("memory.list")[0]["id"].clone();
    shop.command(json!({ "op": "memory.edit", "id": id, "text": "First", "was": "" }));
    assert_eq!(refusal(&mut shop, json!({ "op": "memory.edit", "id": id, "text": "Second", "was": "" })).0, "changed");
    let set = |text: &str| json!({ "op": "settings.set", "values": { "guard.retry.message": text }, "was": { "guard.retry.message": "" } });
    shop.command(in_shop(set("First")));
    assert_eq!(refusal(&mut shop, set("Second")).0, "changed");
}

#[test]
fn the_agent_gets_a_lesson_a_preference_and_a_fact_as_they_were_typed() {
    let mut shop = Shop::empty();
    let typed = "To ship releases: make ship MSG=\"$NOTE\"  <in.txt # `Vec<User>`, POSTGRES_PASSWORD=postgres";
    for request in [
        json!({ "op": "memory.add", "text": typed }),
        json!({ "op": "preferences.add", "text": typed }),
        json!({ "op": "facts.set", "predicate": "ship", "object": typed }),
    ] {
        assert_eq!(shop.command(in_shop(request)).get("warnings"), None);
    }
    assert!(shop.recall("ship releases").items[0].text.contains(typed));
    assert!(injected(&shop.prompt("s", "t", "How do I ship releases?"), "recall").contains(typed));
    assert_eq!(injected(&profile(&mut shop), "profile").matches(typed).count(), 2);
}

#[test]
fn a_typed_secret_is_redacted_with_a_word_or_kept_at_the_users_choice() {
    let sandbox = Sandbox::new();
    for command in ["memory add", "memory add --preference", "memory facts login", "config set guard.retry.message"] {
        let secret = format!("hunter{}", command.len());
        let text = format!("Use password: {secret}");
        let mut arguments: Vec<&str> = command.split(' ').chain([text.as_str()]).collect();
        let warned = sandbox.run(&arguments);
        assert!(warned.code == 0 && warned.stderr.contains("--as-typed") && !sandbox.holds(&secret), "{warned:?}");
        arguments.push("--as-typed");
        assert_eq!(sandbox.run(&arguments).code, 0);
        let (elsewhere, export) = (Sandbox::new(), sandbox.run(&["export"]).stdout);
        elsewhere.run_with_input(&["import", "-"], &export);
        assert!(elsewhere.run(&["export"]).stdout.contains(&text), "{command}");
    }
    let message = "At a password: press Enter";
    assert_eq!(sandbox.run(&["config", "set", "guard.retry.message", message]).stderr, "");
    assert_eq!(sandbox.run(&["config", "get", "guard.retry.message"]).stdout.trim(), message);
}

#[test]
fn text_past_its_limit_is_refused_and_not_cut() {
    let (mut shop, long) = (Shop::stocked(), "word ".repeat(1100));
    let id = shop.items("memory.list")[0]["id"].clone();
    for request in [
        json!({ "op": "memory.add", "text": long }),
        json!({ "op": "memory.edit", "id": id, "text": long }),
        json!({ "op": "preferences.add", "text": long }),
        json!({ "op": "facts.set", "predicate": "ship", "object": long }),
        json!({ "op": "facts.set", "predicate": long, "object": "ship" }),
        json!({ "op": "projects.rename", "name": long }),
        json!({ "op": "skills.note", "text": long }),
        json!({ "op": "skills.note", "title": "Ship", "text": long }),
    ] {
        assert!(refusal(&mut shop, request.clone()).1.contains("the limit is"), "{}", request["op"]);
    }
    let longest = format!("{}quillon", "word ".repeat(398));
    shop.command(in_shop(json!({ "op": "memory.add", "text": longest })));
    assert!(shop.recall("word quillon").text.contains(&longest));
}

#[test]
fn preferences_that_do_not_fit_are_told_of() {
    let mut shop = Shop::empty();
    let add = |shop: &mut Shop, number: usize| {
        shop.command(in_shop(json!({ "op": "preferences.add", "text": format!("rule{number} ").repeat(140) })))
    };
    let warned: Vec<bool> = (0..9).map(|number| add(&mut shop, number).get("warnings").is_some()).collect();
    assert_eq!(warned, [false, false, false, false, false, false, false, true, true]);
    assert!(
        profile(&mut shop)
            .iter()
            .any(|effect| effect["type"] == "notify" && text(&effect["text"]).contains("left out 2"))
    );
}

#[test]
fn each_fact_that_is_set_stays_and_reaches_the_agent() {
    let mut shop = Shop::empty();
    let names = ["build-tool", "build-command", "port", "owner", "region", "bucket", "queue", "branch"];
    for name in names {
        shop.command(in_shop(json!({ "op": "facts.set", "predicate": name, "object": format!("{name}-value") })));
    }
    let given = injected(&profile(&mut shop), "profile");
    assert_eq!(names.map(|name| given.contains(&format!("{name}: `{name}-value`"))), [true; 8]);
    let again = shop.command(in_shop(json!({ "op": "facts.set", "predicate": "Port", "object": "8080" })));
    assert!(text(&again["warnings"][0]).contains("in place of `port-value`"));
    assert_eq!(refusal(&mut shop, json!({ "op": "facts.set", "predicate": "---", "object": "x" })).0, "invalid");
}

#[test]
fn the_users_lessons_are_never_collected() {
    let mut shop = Shop::empty();
    shop.set(json!({ "memory.max": 2 }));
    for lesson in ["Round up", "Ship on Mondays", "Ask Quillon"] {
        shop.command(in_shop(json!({ "op": "memory.add", "text": lesson })));
    }
    for turn in fixture_turns() {
        shop.evaluate(&turn);
    }
    assert_eq!(shop.items("memory.list").iter().filter(|record| record["origin"] == "user").count(), 3);
}

#[test]
fn one_projects_limit_cuts_only_its_own_journal() {
    let mut shop = Shop::empty();
    shop.command(in_shop(json!({ "op": "settings.set", "values": { "journal.max": 2 } })));
    for project in ["blog", SHOP] {
        for _ in 0..4 {
            let verdict = json!({ "rule": "cycle", "evidence": "again" });
            shop.event(
                json!({ "type": "cut", "session": project, "project": { "name": project }, "verdict": verdict }),
            );
        }
    }
    assert_eq!(column(&shop.items("journal.list"), "projectName"), json!([SHOP, SHOP, "blog", "blog", "blog", "blog"]));
}

#[test]
fn an_import_says_what_it_changes_and_takes_no_strangers_file() {
    let sandbox = Sandbox::new();
    let import = |name: &str, text: &str| {
        let path = sandbox.write(name, text);
        sandbox.json(&["import", path.to_str().unwrap(), "--json"]).remove(0)
    };
    for (name, text) in [("config.json", r#"{"enabled": false}"#), ("editor.md", "# Editor preferences\n\n- Tabs\n")] {
        let answer = import(name, text);
        assert!(answer["imported"] == 0 && answer["refused"].as_array().unwrap().len() == 1, "{answer}");
    }
    let guards = import("config.json", r#"{"v": 1, "values": {"enabled": false}}"#);
    assert_eq!(guards["changes"], json!(["the setting `guard.enabled` becomes false"]));
    let preferences = import("preferences.md", "# User Preferences (advisory)\n\n- Use tabs\n");
    assert_eq!(preferences["changes"], json!(["this preference now holds in every project: Use tabs"]));
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_no_temporary_file_stays_behind() {
    let sandbox = Sandbox::new();
    let (store, link) =
        (sandbox.write("disk/store.sqlite", &"junk".repeat(2000)), sandbox.pawl_home.join("store.sqlite"));
    std::os::unix::fs::symlink(&store, &link).unwrap();
    sandbox.run(&["doctor", "--repair"]);
    assert!(link.is_symlink() && std::fs::read(store).unwrap().starts_with(b"SQLite"));

    for command in ["install", "uninstall"] {
        let left = sandbox.write("home/.claude/.pawl-tmpAb12Cd", "{");
        assert_eq!(sandbox.run(&[command, "claude-code", "--yes"]).code, 0);
        assert!(!left.exists(), "{command}");
    }
}
