//! What surrounds a cut: retries, plans, reminders and denials, the ways out, and the journal.

use pawl_host::{Channel, Guard};
use serde_json::{Value, json};

use crate::support::*;

const STUCK: &str = "Wait, let me check the rounding of the discount once more before I answer. ";
const OTHER: &str = "Perhaps this migration needs an index, but first I should look at its schema. ";
const THOUGHT: &str = "The total is off by one cent, so the rounding must happen for each line and not for the sum. \
    I should open the checkout module and look at how the discount is applied.";

/// The event for a stream that repeats `unit`, with `fields` added.
fn cut_of(unit: &str, mut fields: Value) -> Value {
    let verdict = Guard::new(runtime()).watch("{}").unwrap().feed_chunk(Channel::Reasoning, &unit.repeat(200)).unwrap();
    (fields["type"], fields["verdict"]) = ("cut".into(), json!(verdict.unwrap()));
    fields
}

fn cut(component: &mut Component, fields: Value) -> Vec<Value> {
    component.event(cut_of(STUCK, fields))
}

fn prompt(component: &mut Component, turn: &str, text: &str) {
    component.event(json!({ "type": "prompt", "turn": turn, "text": text }));
}

/// The effects' types, or for an injection its slot.
fn kinds(effects: &[Value]) -> String {
    effects
        .iter()
        .map(|effect| effect.get("slot").unwrap_or(&effect["type"]).as_str().unwrap())
        .collect::<Vec<_>>()
        .join(" ")
}

fn text(effect: &Value) -> &str {
    effect["text"].as_str().unwrap()
}

/// Makes a call as a harness would: it runs unless it is denied.
fn call(component: &mut Component, tool: &str, input: &str, ok: bool, output: &str) -> Vec<Value> {
    let effects = component.event(json!({ "type": "tool-call", "tool": tool, "input": input }));
    if !effects.is_empty() {
        return effects;
    }
    component.event(json!({ "type": "tool-result", "tool": tool, "input": input, "ok": ok, "output": output }))
}

fn fail(component: &mut Component) -> Vec<Value> {
    call(component, "bash", "make deploy", false, "make: *** No rule to make target 'deploy'.  Stop.")
}

fn fail_times(component: &mut Component, times: usize) -> Vec<String> {
    (0..times).map(|_| kinds(&fail(component))).collect()
}

const ESCALATION: [&str; 6] = ["", "", "reminder", "", "", "deny notify"];

/// A field of each journal entry, oldest first.
fn journal(component: &mut Component, field: &str) -> Vec<Value> {
    let page = component.query(json!({ "op": "journal.list" }));
    page["items"].as_array().unwrap().iter().rev().map(|entry| entry[field].clone()).collect()
}

fn plan(component: &mut Component, mut request: Value) -> Value {
    (request["harness"], request["session"]) = ("test".into(), "s".into());
    request.as_object_mut().unwrap().entry("project").or_insert(json!({ "name": "shop" }));
    serde_json::from_str(&component.pawl.plan(&request.to_string(), component.now).unwrap()).unwrap()
}

fn with(settings: Value) -> Component {
    let mut component = Component::new();
    component.set(settings);
    component
}

#[test]
fn a_cut_is_retried_within_its_budget() {
    for (settings, fields, expected) in [
        (json!({}), json!({}), "retry notify"),
        (json!({}), json!({ "attempt": 1 }), "retry notify"),
        (json!({}), json!({ "attempt": 2 }), "stop notify"),
        (json!({}), json!({ "last": true }), "stop notify"),
        (json!({ "guard.retry.max": 3 }), json!({ "attempt": 2 }), "retry notify"),
        (json!({ "guard.retry.max": 0 }), json!({}), "stop notify"),
        (json!({ "guard.retry.enabled": false }), json!({}), "stop notify"),
        (json!({ "notify": false }), json!({}), "retry"),
    ] {
        assert_eq!(kinds(&cut(&mut with(settings.clone()), fields.clone())), expected, "{settings} {fields}");
    }
}

#[test]
fn the_users_own_correction_replaces_pawls() {
    let mut component = Component::new();
    assert!(text(&cut(&mut component, json!({}))[0]).contains("begun to repeat itself"));
    component.set(json!({ "guard.retry.message": "直接给出结论。" }));
    let retry = cut(&mut component, json!({})).remove(0);
    assert!(text(&retry).contains("直接给出结论。") && !text(&retry).contains("repeat itself"), "{retry}");
}

#[test]
fn effort_is_lowered_and_never_raised() {
    for (settings, request, expected) in [
        (json!({}), json!({ "effort": "high" }), None),
        (json!({}), json!({ "effort": "high", "attempt": 1 }), Some("low")),
        (json!({}), json!({ "effort": "low", "attempt": 1 }), None),
        (json!({}), json!({ "effort": "none", "attempt": 1 }), None),
        (json!({}), json!({ "effort": "turbo", "attempt": 1 }), None),
        (json!({}), json!({ "attempt": 1 }), None),
        (json!({}), json!({ "effort": "max", "efforts": ["high", "max"], "attempt": 1 }), Some("high")),
        (json!({}), json!({ "effort": "high", "efforts": ["high", "max"], "attempt": 1 }), None),
        (json!({ "guard.effort.level": "high" }), json!({ "effort": "medium", "attempt": 1 }), None),
        (json!({ "guard.effort.when": "always" }), json!({ "effort": "high" }), Some("low")),
        (json!({ "guard.effort.when": "never" }), json!({ "effort": "high", "attempt": 1 }), None),
        (json!({ "guard.effort.when": "always", "guard.enabled": false }), json!({ "effort": "high" }), None),
    ] {
        assert_eq!(
            plan(&mut with(settings.clone()), request.clone())["effort"].as_str(),
            expected,
            "{settings} {request}"
        );
    }
}

#[test]
fn only_deepseeks_reasoning_before_the_last_prompt_is_stripped() {
    let roles = ["user", "assistant", "user", "assistant", "tool"];
    for (when, model, provider, attempt, expected) in [
        ("always", "DeepSeek-V4", "any", 0, Some(2)),
        ("always", "chat", "deepseek", 0, Some(2)),
        ("always", "other", "any", 0, None),
        ("retry", "deepseek", "any", 0, None),
        ("retry", "deepseek", "any", 1, Some(2)),
        ("never", "deepseek", "any", 1, None),
    ] {
        let request = json!({ "model": model, "provider": provider, "attempt": attempt, "roles": roles });
        let planned = plan(&mut with(json!({ "guard.stripHistory": when })), request);
        assert_eq!(planned["stripBefore"].as_u64(), expected, "{when} {model} {attempt}");
    }
}

#[test]
fn watch_only_records_and_changes_nothing() {
    let mut component = with(json!({ "guard.mode": "watch" }));
    assert!(plan(&mut component, json!({}))["watch"].is_object());
    assert_eq!(kinds(&cut(&mut component, json!({}))), "");
    assert_eq!(fail_times(&mut component, 10), [""; 10]);
    assert_eq!(journal(&mut component, "action"), ["watched"; 2]);
    assert_eq!(journal(&mut component, "rule"), ["cycle", "repeated-failure"]);
}

#[test]
fn a_projects_setting_beats_a_models_which_beats_the_users() {
    let mut component = with(json!({ "guard.preset": "eager" }));
    component.command(json!({ "op": "settings.set", "model": "Qwen", "values": { "guard.preset": "patient", "guard.mode": "watch" } }));
    component.command(json!({ "op": "settings.set", "project": { "name": "lab" }, "values": { "guard.preset": "baseline", "guard.mode": "cut" } }));
    for (project, model, preset, effects) in [
        ("shop", "glm-5", "eager", "retry notify"),
        ("shop", "org/qwen3-32b", "patient", ""),
        ("lab", "org/qwen3-32b", "baseline", "retry notify"),
    ] {
        let caller = json!({ "project": { "name": project }, "model": model });
        assert_eq!(plan(&mut component, caller.clone())["watch"]["guard.preset"], preset);
        assert_eq!(kinds(&cut(&mut component, caller)), effects, "{project} {model}");
    }
}

#[test]
fn each_channel_has_its_own_mode() {
    let mut component =
        with(json!({ "guard.text.mode": "watch", "guard.tool.mode": "off", "guard.calls.mode": "off" }));
    for (channel, expected) in [("reasoning", "retry notify"), ("text", ""), ("tool", "")] {
        let mut event = cut_of(STUCK, json!({}));
        event["verdict"]["channel"] = channel.into();
        assert_eq!(kinds(&component.event(event)), expected);
    }
    assert_eq!(fail_times(&mut component, 8), [""; 8]);
    assert_eq!(journal(&mut component, "action"), ["retried", "watched"]);
}

#[test]
fn a_repeated_failure_gets_a_reminder_then_denials_until_the_next_prompt() {
    let mut component = Component::new();
    prompt(&mut component, "1", "Deploy the shop");
    assert_eq!(fail_times(&mut component, 6), ESCALATION);
    assert_eq!(kinds(&fail(&mut component)), "deny");
    for (field, other) in [("session", "another"), ("agent", "child")] {
        let event = json!({ "type": "tool-call", "tool": "bash", "input": "make deploy", field: other });
        assert_eq!(kinds(&component.event(event)), "", "another {field} has its own history");
    }
    prompt(&mut component, "2", "Go on");
    assert_eq!(kinds(&component.event(json!({ "type": "tool-call", "tool": "bash", "input": "make deploy" }))), "");
}

#[test]
fn anything_new_clears_the_count() {
    let mut component = Component::new();
    assert_eq!(fail_times(&mut component, 6), ESCALATION);
    assert_eq!(kinds(&call(&mut component, "edit", r#"{"path": "Makefile", "new": "deploy:"}"#, true, "ok")), "");
    assert_eq!(kinds(&fail(&mut component)), "");
}

#[test]
fn a_change_deep_inside_a_long_call_or_result_is_progress() {
    let lines = |range: std::ops::Range<u32>| {
        range.map(|line| format!("let value_{line} = load({line});\n")).collect::<String>()
    };
    let long = |round: u32| format!("{}limit = {round}\n{}", lines(0..200), lines(200..400));
    let (mut writing, mut reading) = (Component::new(), Component::new());
    for round in 0..12 {
        let input = json!({ "path": "src/big.rs", "content": long(round) }).to_string();
        assert_eq!(kinds(&call(&mut writing, "write", &input, true, "Wrote src/big.rs")), "");
        assert_eq!(kinds(&fail(&mut writing)), "");
        assert_eq!(kinds(&call(&mut reading, "snapshot", "{}", true, &long(round))), "");
    }
}

#[test]
fn the_same_reasoning_across_steps_gets_a_reminder() {
    let mut component = Component::new();
    let steps = |component: &mut Component, reasoning: &str, times: usize| -> Vec<String> {
        (0..times).map(|_| kinds(&component.event(json!({ "type": "step", "reasoning": reasoning })))).collect()
    };
    assert_eq!(steps(&mut component, "Now the next file.", 9), [""; 9]);
    assert_eq!(steps(&mut component, THOUGHT, 3), [""; 3]);
    prompt(&mut component, "1", "Go on");
    assert_eq!(steps(&mut component, THOUGHT, 4), ["", "", "", "reminder"]);
    assert_eq!(journal(&mut component, "rule"), ["recurring-reasoning"]);
}

#[test]
fn allow_lets_one_cut_or_denial_through_within_a_day() {
    let mut component = Component::new();
    let allow = json!({ "op": "allow" });
    component.command(allow.clone());
    assert_eq!([(); 2].map(|()| kinds(&cut(&mut component, json!({})))), ["", "retry notify"]);
    assert_eq!(fail_times(&mut component, 6), ESCALATION);
    component.command(allow.clone());
    assert_eq!(kinds(&fail(&mut component)), "");
    component.command(allow);
    component.now += 25 * 3_600_000;
    assert_eq!(kinds(&cut(&mut component, json!({}))), "retry notify");
    assert_eq!(journal(&mut component, "action"), ["allowed", "retried", "denied", "allowed", "retried"]);
}

#[test]
fn wrong_spares_only_that_pattern_in_that_project() {
    let mut component = Component::new();
    let id = cut(&mut component, json!({}))[1]["id"].clone();
    let case = component.command(json!({ "op": "journal.wrong", "id": id }))["case"].to_string();
    assert!(case.contains("rounding of the discount") && !case.contains("shop"), "{case}");
    let shifted = format!("{}{}", &STUCK[30..], &STUCK[..30]);
    for (unit, project, expected) in
        [(STUCK, "shop", ""), (&shifted, "shop", ""), (OTHER, "shop", "retry notify"), (STUCK, "lab", "retry notify")]
    {
        assert_eq!(
            kinds(&component.event(cut_of(unit, json!({ "project": { "name": project } })))),
            expected,
            "{unit} {project}"
        );
    }
    assert_eq!(fail_times(&mut component, 6), ESCALATION);
    component.command(json!({ "op": "journal.wrong", "id": "last" }));
    assert_eq!(fail_times(&mut component, 12), [""; 12]);
    assert_eq!(journal(&mut component, "wrong"), [true, false, false, true]);
}

#[test]
fn a_notice_is_one_line_in_the_users_language_with_its_id_and_the_ways_out() {
    for (language, locale, task, is_chinese) in [
        ("auto", "en_GB.UTF-8", "Fix the total", false),
        ("auto", "zh_CN.UTF-8", "Fix the total", true),
        ("auto", "C", "修复结账金额的问题", true),
        ("auto", "C", "合計金額の不具合を直してください", false),
        ("en", "zh_CN.UTF-8", "修复结账金额的问题", false),
        ("zh", "C", "Fix the total", true),
    ] {
        let mut component = with(json!({ "language": language }));
        prompt(&mut component, "1", task);
        fail_times(&mut component, 5);
        let denial = json!({ "type": "tool-call", "tool": "bash", "input": "make deploy", "locale": locale });
        for event in [denial, cut_of(STUCK, json!({ "locale": locale }))] {
            let notice = component.event(event).remove(1);
            let (line, id) = (text(&notice), notice["id"].as_str().unwrap());
            assert!(line.contains("`pawl allow`") && line.contains(&format!("`pawl journal wrong {id}`")), "{line}");
            assert_eq!(
                (line.lines().count(), line.contains("如属误判")),
                (1, is_chinese),
                "{language} {locale} {line}"
            );
        }
    }
}

#[test]
fn cuts_and_reminders_lower_the_score_unless_only_watched() {
    let score = |mode: &str, has_cut: bool, thoughts: usize| {
        let mut component = with(json!({ "guard.mode": mode }));
        prompt(&mut component, "1", "Fix the checkout total");
        for step in 0..4 {
            component.event(json!({ "type": "step", "reasoning": if step < thoughts { THOUGHT } else { "" } }));
        }
        if has_cut {
            cut(&mut component, json!({}));
        }
        call(&mut component, "bash", "npm test", true, "4 passed");
        component.event(json!({ "type": "turn-end", "end": "completed", "answer": "Fixed." }));
        component.query(json!({ "op": "stats" }))["days"][0]["avgScore"].as_f64().unwrap()
    };
    let clean = score("cut", false, 0);
    assert!(score("cut", true, 0) < clean && score("cut", false, 4) < clean);
    assert_eq!(score("watch", true, 4), clean);
}

#[test]
fn the_journal_is_bounded_and_redacted_whatever_a_host_sends() {
    let mut component = with(json!({ "journal.max": 3, "journal.previewChars": 40 }));
    let secret = format!("ghp_{}", "Zq7Xw3".repeat(6));
    for offset in 0..5 {
        let evidence = format!("I will try again with the key {secret} {}", STUCK.repeat(50));
        let verdict =
            json!({ "rule": "cycle", "offset": offset, "evidence": evidence, "lead": secret, "reason": secret });
        component.event(json!({ "type": "cut", "verdict": verdict, "details": { "purpose": secret } }));
    }
    assert_eq!(journal(&mut component, "offset"), [2, 3, 4]);
    assert!(
        journal(&mut component, "evidence").iter().all(|evidence| evidence.as_str().unwrap().chars().count() <= 41)
    );
    let stored = pawl_host::store::dump(component.pawl.store()).unwrap();
    assert!(!stored.iter().any(|(_, value)| String::from_utf8_lossy(value).contains("Zq7")));
}

#[test]
fn without_a_journal_loops_are_still_cut() {
    let mut component = with(json!({ "journal.enabled": false }));
    let effects = cut(&mut component, json!({}));
    assert_eq!(kinds(&effects), "retry notify");
    assert!(!text(&effects[1]).contains("journal") && journal(&mut component, "id").is_empty());
}

#[test]
fn off_and_on_apply_to_the_next_request_of_a_running_session() {
    let switches: [fn(&mut Component, bool); 4] =
        [
            |component, on| component.set(json!({ "enabled": on })),
            |component, on| component.set(json!({ "guard.enabled": on })),
            |component, on| {
                drop(component.command(
                    json!({ "op": "settings.set", "project": { "name": "shop" }, "values": { "enabled": on } }),
                ))
            },
            |component, on| drop(component.event(json!({ "type": "switch", "on": on }))),
        ];
    let mut component = Component::new();
    prompt(&mut component, "1", "Fix the total");
    for (number, switch) in switches.iter().enumerate() {
        for on in [false, true] {
            switch(&mut component, on);
            assert_eq!(plan(&mut component, json!({}))["watch"].is_object(), on, "switch {number}");
            assert_eq!(cut(&mut component, json!({})).is_empty(), !on, "switch {number}");
        }
    }
}
