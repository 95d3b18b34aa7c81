//! Secrets in their many forms, private words that come back, and what older releases stored.

use std::time::Duration;

use pawl_host::Pawl;
use pawl_host::store::SqliteStore;

use super::*;
use crate::memory::{Shop, bash, edit_and_test, turn, with_details};
use crate::privacy::export;
use crate::release::released_runtime;

/// Forms with nothing near them that tells a secret from a hash or a word.
const UNMARKED: &str = "js-reverse-compare terraform-cloud secp256k1 bare-hex bare-base64 bare-line pgpass \
    user-and-password public-address";

/// The secret of a form of `fixtures/secrets/forms.jsonl`, and its longest random part.
fn expand(template: &str, random: &mut fastrand::Rng) -> (String, String) {
    const LOWER: &str = "abcdefghijklmnopqrstuvwxyz";
    let (upper, digits) = (LOWER.to_uppercase(), "0123456789");
    let (mut secret, mut longest, mut rest) = (String::new(), String::new(), template);
    while let Some((before, after)) = rest.split_once('{') {
        let placeholder = after.split_once('}').and_then(|(inside, after)| Some((inside.split_once(':')?, after)));
        let Some(((kind, length), after)) = placeholder else { break };
        let alphabet = match kind {
            "hex" => format!("{digits}abcdef"),
            "HEX" => format!("{digits}ABCDEF"),
            "lower" => LOWER.to_owned(),
            "upper" => format!("{upper}{digits}"),
            "digits" => digits.to_owned(),
            "base64" => format!("{LOWER}{upper}{digits}+/"),
            "url64" => format!("{LOWER}{upper}{digits}-_"),
            _ => format!("{LOWER}{upper}{digits}"),
        };
        let part: String =
            (0..length.parse().unwrap()).map(|_| char::from(*random.choice(alphabet.as_bytes()).unwrap())).collect();
        secret += &format!("{before}{part}");
        longest = [longest, part].into_iter().max_by_key(String::len).unwrap();
        rest = after;
    }
    secret += rest;
    if longest.len() < 6 { (secret.clone(), secret) } else { (secret, longest) }
}

#[test]
fn every_marked_form_of_secret_is_redacted() {
    let (mut shop, mut random, mut kept) = (Shop::empty(), fastrand::Rng::with_seed(1), Vec::new());
    for form in json_lines(&std::fs::read_to_string(fixture("secrets/forms.jsonl")).unwrap()) {
        let (secret, part) = expand(form["secret"].as_str().unwrap(), &mut random);
        let text = form["text"].as_str().unwrap();
        let redacted = shop.query(json!({ "op": "redact", "text": text.replacen("@@", &secret, 1) }))["text"].take();
        let is_left = redacted.as_str().unwrap().matches(&part).count() > text.matches(&part).count();
        kept.extend(
            (is_left && !UNMARKED.split_whitespace().any(|id| form["id"] == id)).then(|| json!([form["id"], redacted])),
        );
    }
    assert_eq!(kept, [Value::Null; 0]);
}

#[test]
fn private_words_and_given_passwords_stay_out_when_the_agent_uses_them() {
    let asking =
        turn("t1", "Look up <private>Ottokar at db7.acme.test</private>. The password is Wq7zebra", Vec::new());
    let mut steps =
        vec![bash("psql -h db7.acme.test -c \"select 'ottokar'\"", false, "error: no route to db7.acme.test")];
    steps.extend([
        bash("./connect Wq7zebra", true, "Ottokar"),
        bash("./connect Wq7zebra", true, "<private>Quillon</private>"),
    ]);
    steps.extend(edit_and_test("src/ottokar.ts").into_iter().chain([bash("grep Quillon src/tax.ts", true, "")]));
    let using = pawl_host::Turn {
        answer: "I changed `find()` so that it now finds Ottokar".into(),
        ..turn("t2", "Now fix the lookup", steps)
    };
    let (mut live, mut logged) = (Shop::empty(), Shop::empty());
    for turn in [asking, using] {
        live.play("s", &turn);
        logged.evaluate(&with_details(turn, json!({ "harness": "test", "session": "s" })));
    }
    for mut shop in [live, logged] {
        let seen = shop.stored_text() + &export(&mut shop).to_lowercase();
        assert!(seen.contains("fix the lookup"));
        assert_eq!(["ottokar", "acme", "zebra", "quillon"].map(|word| seen.contains(word)), [false; 4]);
    }
}

#[test]
fn calls_that_differ_only_in_private_words_are_no_loop() {
    let mut shop = Shop::empty();
    let names: Vec<String> = (0..20).map(|number| format!("client{number}")).collect();
    shop.prompt("s", "t", &format!("Greet <private>{}</private>", names.join(" ")));
    for name in names {
        assert_eq!(shop.result("s", &bash(&format!("./greet {name}"), true, "sent")), [Value::Null; 0]);
    }
}

#[test]
fn a_repair_applies_todays_rules_to_what_the_release_stored() {
    let sandbox = Sandbox::new();
    let store = SqliteStore::open(&sandbox.pawl_home.join("store.sqlite"), Duration::from_secs(5)).unwrap();
    let mut release =
        Component { pawl: Pawl::new(released_runtime(), store), now: jiff::Timestamp::now().as_millisecond() as u64 };
    release.event(json!({ "type": "prompt", "turn": "t", "text": format!("{ROUNDING}. Пароль: quokka77walrus") }));
    let steps = [bash("az login -u ops -p Wq7zebraK9x", true, "ok"), bash("cat <(vault -p mongoose4heron)", true, "")];
    for step in steps.into_iter().chain(edit_and_test("src/money.ts")) {
        let mut event = json!(step);
        event["type"] = "tool-result".into();
        release.event(event);
    }
    release.event(json!({ "type": "turn-end", "end": "completed" }));
    release.command(json!({ "op": "preferences.add", "text": "Sign in with password: `ibex42puffin`" }));
    drop(release);
    sandbox.json(&["memory", "add", "--as-typed", "--json", "The test password is hunter2"]);
    let words = ["quokka", "walrus", "zebra", "puffin"];
    assert_eq!(words.map(|word| sandbox.holds(word)), [true; 4]);
    let repaired = sandbox.run(&["doctor", "--repair"]).stdout;
    assert!(repaired.contains("is sound") && !repaired.contains("in 0 records"), "{repaired}");
    assert_eq!(words.map(|word| sandbox.holds(word)), [false; 4]);
    assert!(sandbox.holds("hunter2") && !sandbox.run(&["export"]).stdout.contains("mongoose4heron:"));
    assert!(sandbox.run(&["recall", "--project", "shop", LIKE_ROUNDING]).stdout.contains("money.ts"));
    assert!(sandbox.run(&["doctor", "--repair"]).stdout.contains("in 0 records"));
}
