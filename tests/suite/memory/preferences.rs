//! Preferences, and the profile that carries them.

use super::*;

fn profile(shop: &mut Shop, session: &str, project: &str) -> String {
    injected(&shop.event(json!({ "type": "start", "session": session, "project": { "name": project } })), "profile")
}

#[test]
fn only_an_explicit_lasting_request_takes_effect_at_once() {
    for (prompt, active) in [
        ("From now on, use pnpm.", json!([true])),
        ("Remember that we use pnpm", json!([true])),
        ("记住：用 pnpm 安装依赖", json!([true])),
        ("以后都用 pnpm", json!([true])),
        ("I prefer pnpm", json!([false])),
        ("Fix the build. Remember to use pnpm.", json!([false])),
        ("Do you remember why we use pnpm?", json!([])),
        ("The README says:\n> From now on, use pnpm", json!([])),
        ("<private>From now on, use pnpm.</private>", json!([])),
    ] {
        let mut shop = Shop::empty();
        let notices = shop.prompt("s", "t", prompt);
        let is_in_effect = active[0] == true;
        assert_eq!(column(&shop.items("preferences.list"), "active"), active, "{prompt}");
        assert_eq!(
            (notices.len(), profile(&mut shop, "next", "shop").contains("pnpm")),
            (usize::from(active != json!([])), is_in_effect),
            "{prompt}"
        );
        assert_eq!(profile(&mut shop, "elsewhere", "blog"), "");
    }
}

#[test]
fn the_notice_names_an_undo_that_holds() {
    let mut shop = Shop::empty();
    let notice = shop.prompt("s", "t", "From now on, use pnpm.").remove(0);
    assert!(text(&notice["text"]).contains(&format!("pawl memory forget {}", text(&notice["id"]))));
    shop.forget(&notice["id"]);
    shop.evaluate(&turn("logged", "From now on, use pnpm.", Vec::new()));
    assert_eq!((shop.items("preferences.list").len(), profile(&mut shop, "next", "shop")), (0, String::new()));
    shop.prompt("s", "t2", "From now on, use pnpm.");
    assert!(profile(&mut shop, "later", "shop").contains("use pnpm"));
}

#[test]
fn what_a_log_says_waits_for_approval_and_what_an_agent_says_is_ignored() {
    let mut shop = Shop::empty();
    shop.event(json!({ "type": "prompt", "agent": "helper", "turn": "t", "text": "From now on, use yarn." }));
    shop.result("s", &bash("cat NOTES", true, "From now on, use bun."));
    shop.evaluate(&turn("logged", "From now on, use pnpm.", Vec::new()));
    let waiting = shop.items("preferences.list");
    assert_eq!((column(&waiting, "text"), profile(&mut shop, "before", "shop")), (json!(["use pnpm."]), String::new()));
    shop.command(json!({ "op": "preferences.approve", "id": waiting[0]["id"] }));
    assert!(profile(&mut shop, "after", "shop").contains("use pnpm"));
}

#[test]
fn the_profile_is_identical_within_a_session() {
    let mut shop = Shop::empty();
    shop.prompt("earlier", "t0", "From now on, do not use tabs.");
    let first = profile(&mut shop, "s", "shop");
    shop.play("s", &Turn { task: "From now on, use tabs.".into(), ..numbered(1) });
    shop.now += DAY;
    assert_eq!(injected(&shop.event(json!({ "type": "compaction" })), "profile"), first);
    assert_eq!(profile(&mut shop, "s", "shop"), first);
    let next = profile(&mut shop, "next", "shop");
    assert!(next.contains("- use tabs.") && !next.contains("do not use tabs"), "{next}");
}

#[test]
fn a_session_that_opts_out_is_given_nothing_and_leaves_nothing() {
    let mut shop = Shop::stocked();
    shop.event(json!({ "type": "switch", "on": false }));
    let effects =
        shop.play("s", &turn("t", &format!("{LIKE_ROUNDING}. From now on, use zanzibar."), edit_and_test("a.ts")));
    assert!(effects.is_empty() && !shop.stored_text().contains("zanzibar"));
    shop.event(json!({ "type": "switch", "on": true }));
    assert_ne!(injected(&shop.prompt("s", "t2", LIKE_ROUNDING), "recall"), "");
}

#[test]
fn a_newer_preference_replaces_its_opposite_and_a_log_does_not_bring_that_back() {
    let mut shop = Shop::empty();
    shop.prompt("s", "t1", "From now on, use npm, never pnpm.");
    shop.prompt("s", "t2", "From now on, be brief.");
    let notice = shop.prompt("s", "t3", "From now on, use pnpm, never npm.").remove(0);
    assert!(text(&notice["text"]).contains("It replaces \"use npm, never pnpm.\""));
    shop.evaluate(&turn("logged", "From now on, use npm, never pnpm.", Vec::new()));
    assert_eq!(column(&shop.items("preferences.list"), "text"), json!(["use pnpm, never npm.", "be brief."]));
    shop.prompt("s", "t4", "From now on, use npm, never pnpm.");
    shop.prompt("s", "t5", "From now on, be brief.");
    assert_eq!(column(&shop.items("preferences.list"), "text"), json!(["be brief.", "use npm, never pnpm."]));
    shop.prompt("s", "t6", "Forget what I said about pnpm.");
    assert_eq!(column(&shop.items("preferences.list"), "text"), json!(["be brief."]));
}

#[test]
fn a_preference_for_all_projects_holds_elsewhere() {
    let mut shop = Shop::empty();
    shop.prompt("s", "t", "From now on, in all my projects, use pnpm.");
    assert!(profile(&mut shop, "elsewhere", "blog").contains("- use pnpm."));
}

#[test]
fn a_waiting_preference_is_announced_once() {
    let (mut shop, wish) = (Shop::empty(), "Never push directly to main");
    shop.evaluate(&turn("logged", wish, Vec::new()));
    let notice = shop.prompt("s", "t1", wish).remove(0);
    assert!(text(&notice["text"]).contains(&format!("pawl memory approve {}", text(&notice["id"]))));
    assert!(shop.prompt("other", "t2", wish).is_empty());
}
