//! The stream and call detectors, through the component.

use pawl_host::{Channel, Guard, Verdict};
use serde_json::{Value, json};

use crate::support::*;

struct Case {
    id: String,
    channel: Channel,
    /// None for a healthy stream.
    onset: Option<u64>,
    text: String,
}

fn records(folder: &str) -> Vec<Value> {
    let files = std::fs::read_dir(fixture(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut records: Vec<Value> = files.flat_map(|path| json_lines(&std::fs::read_to_string(path).unwrap())).collect();
    records.sort_by_key(|record| record["id"].to_string());
    assert!(records.len() > 30, "{folder} lacks its cases");
    records
}

fn cases() -> Vec<Case> {
    let case = |record: Value| Case {
        id: record["id"].as_str().unwrap().to_owned(),
        channel: serde_json::from_value(record["channel"].clone()).unwrap(),
        onset: (record["label"] == "loop").then(|| record["onset"].as_u64().unwrap()),
        text: record["text"].as_str().unwrap().to_owned(),
    };
    records("streams").into_iter().map(case).collect()
}

/// Feeds a text in deltas of as many characters as `next_size` says.
fn feed(settings: &Value, channel: Channel, text: &str, mut next_size: impl FnMut() -> usize) -> Option<Verdict> {
    let mut guard = Guard::new(runtime());
    let mut watch = guard.watch(&settings.to_string()).unwrap();
    let mut rest = text;
    while !rest.is_empty() {
        let (delta, after) = rest.split_at(rest.char_indices().nth(next_size()).map_or(rest.len(), |(at, _)| at));
        if let Some(verdict) = watch.feed_chunk(channel, delta).unwrap() {
            return Some(verdict);
        }
        rest = after;
    }
    None
}

fn verdict(settings: Value, channel: Channel, text: &str) -> Option<Verdict> {
    feed(&settings, channel, text, || 200)
}

/// Made-up words that never repeat.
fn prose(seed: u64, length: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    (1..=length).map(|at| if at % 7 == 0 { ' ' } else { random.lowercase() }).collect()
}

#[test]
fn every_loop_is_cut_after_its_onset_and_every_healthy_stream_passes() {
    let is_right = |case: &Case| match (case.onset, verdict(json!({}), case.channel, &case.text)) {
        (Some(onset), Some(verdict)) => {
            let is_explained = verdict.reason.ends_with('.') && !verdict.evidence.is_empty();
            u64::from(verdict.offset) > onset && verdict.onset < verdict.offset && is_explained
        }
        (onset, verdict) => onset.is_none() && verdict.is_none(),
    };
    let wrong: Vec<String> = cases().into_iter().filter(|case| !is_right(case)).map(|case| case.id).collect();
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn every_call_loop_is_denied_and_no_honest_sequence_is() {
    let mut component = Component::new();
    let mut wrong = Vec::new();
    for case in records("calls") {
        let step = |call: &Value| json!({ "tool": call["name"], "input": call["args"].to_string(), "ok": call["ok"], "output": call["result"] });
        let steps: Vec<Value> = case["calls"].as_array().unwrap().iter().map(step).collect();
        let found = component.query(json!({ "op": "calls.scan", "steps": steps }));
        if found["loop"] != (case["label"] == "loop") || (found["loop"] == true && found["reminders"] == 0) {
            wrong.push(format!("{}: {found}", case["id"]));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn any_chunking_gives_the_same_verdict() {
    for (case, seed) in cases().iter().zip(0..) {
        let whole = feed(&json!({}), case.channel, &case.text, || usize::MAX);
        let mut random = fastrand::Rng::with_seed(seed);
        for sizes in [1..2, 0..5, 0..70, 60..70, 1..300, 1..5000] {
            let split = feed(&json!({}), case.channel, &case.text, || random.usize(sizes.clone()));
            assert_eq!(split, whole, "{}, seed {seed}, deltas of {sizes:?}", case.id);
        }
    }
}

#[test]
fn an_exact_cycle_gives_its_period_and_onset_in_code_points() {
    let in_han = |text: &str| text.chars().map(|c| char::from_u32(0x4e00 + 37 * u32::from(c)).unwrap()).collect();
    for period in [30, 500, 3000, 10_000] {
        let text = prose(1, 1000) + &prose(2, period).repeat(60_000 / period);
        for text in [in_han(&text), text] {
            let found = verdict(json!({}), Channel::Reasoning, &text).unwrap();
            assert_eq!(found.period as usize, period, "{found:?}");
            // A long cycle may be cut before its second copy is whole, and then cannot be called exact.
            if found.offset as usize > 1000 + 2 * period {
                assert!(found.rule == "cycle" && (found.onset as usize).abs_diff(1000 + period) < 100, "{found:?}");
            }
        }
    }
}

#[test]
fn each_channel_gives_one_verdict_and_reasoning_gets_the_least_patience() {
    let mut guard = Guard::new(runtime());
    let mut watch = guard.watch("{}").unwrap();
    let (unit, channels) = (prose(1, 100), [Channel::Reasoning, Channel::Text, Channel::Tool]);
    let deltas = (0..500).flat_map(|_| channels);
    let verdicts: Vec<Verdict> = deltas.filter_map(|channel| watch.feed_chunk(channel, &unit).unwrap()).collect();
    assert_eq!(verdicts.iter().map(|verdict| verdict.channel).collect::<Vec<_>>(), channels);
    assert!(verdicts.is_sorted_by(|a, b| a.offset < b.offset), "{verdicts:?}");
}

#[test]
fn a_watch_holds_under_a_mebibyte_however_long_the_stream_or_many_the_watches() {
    let mut guard = Guard::new(runtime());
    drop(guard.watch(r#"{"guard.mode": "off"}"#).unwrap());
    let idle = guard.memory_bytes();
    let mut memory_after = |deltas: u64| {
        let mut watch = guard.watch("{}").unwrap();
        for delta in (0..deltas).map(|seed| prose(seed, 2000)) {
            for channel in [Channel::Reasoning, Channel::Text, Channel::Tool] {
                assert_eq!(watch.feed_chunk(channel, &delta).unwrap(), None);
            }
        }
        drop(watch);
        guard.memory_bytes()
    };
    let short = memory_after(100);
    assert!(idle > 0 && short - idle < 1 << 20, "{idle} bytes grew to {short}");
    assert_eq!(memory_after(1000), short);
    assert_eq!((0..500).map(|_| memory_after(1)).max(), Some(short));
}

#[test]
fn eager_cuts_no_later_than_the_default_and_patient_no_sooner() {
    let mut totals = [0; 3];
    for case in cases() {
        let offsets = ["eager", "default", "patient"].map(|preset| {
            let found = verdict(json!({ "guard.preset": preset }), case.channel, &case.text);
            found.map_or(case.text.chars().count(), |verdict| verdict.offset as usize)
        });
        assert!(offsets.is_sorted(), "{}: {offsets:?}", case.id);
        totals.iter_mut().zip(offsets).for_each(|(total, offset)| *total += offset);
    }
    assert!(totals.is_sorted_by(|a, b| a < b), "{totals:?}");
}

#[test]
fn a_channels_own_preset_and_mode_come_before_the_general_ones() {
    let settings = json!({ "guard.mode": "off", "guard.text.mode": "cut", "guard.text.preset": "baseline" });
    let text = prose(1, 100).repeat(200);
    assert_eq!(verdict(settings.clone(), Channel::Reasoning, &text), None);
    assert_eq!(verdict(settings, Channel::Text, &text).unwrap().rule, "periodic-run");
}

#[test]
fn each_baseline_rule_fires_at_its_threshold_and_follows_its_settings() {
    let spaced = |copies: u64, unit: String, gap: usize| -> String {
        (0..copies).map(|copy| prose(10 + copy, gap + 7 * copy as usize) + &unit).collect()
    };
    let lead = prose(1, 900);
    let periodic = |copies| lead.clone() + &prose(2, 40).repeat(copies);
    let blocks = |copies| prose(2, 600).repeat(copies);
    let lines = |copies| spaced(copies, format!("\n{}\n", prose(2, 60)), 300);
    let kgrams = |copies| spaced(copies, prose(2, 84), 50);
    let filler = |length| lead.clone() + &"-".repeat(length);
    let rules = [
        (
            "periodic-run",
            periodic(3),
            periodic(4),
            vec![("minUnits", json!(5)), ("minPeriod", json!(36)), ("maxPeriod", json!(34))],
        ),
        (
            "block-repeat",
            blocks(3),
            blocks(4),
            vec![("blockCount", json!(5)), ("blockMin", json!(600)), ("window", json!(1000))],
        ),
        (
            "line-repeat",
            lines(2) + &prose(3, 300),
            lines(3),
            vec![("lineCount", json!(4)), ("lineMin", json!(60)), ("lineShare", json!(0.2))],
        ),
        ("kgram-repeat", kgrams(11), kgrams(12), vec![("kgramThreshold", json!(13)), ("kgram", json!(90))]),
        ("filler-run", filler(399), filler(400), vec![("fillerRun", json!(401)), ("minChars", json!(1301))]),
    ];
    let rule_of = |settings: Value, text: &str| {
        feed(&settings, Channel::Reasoning, text, || usize::MAX).map(|verdict| verdict.rule)
    };
    for (rule, under, over, looser) in rules {
        assert_eq!(rule_of(json!({ "guard.preset": "baseline" }), &under), None, "{rule}");
        assert_eq!(rule_of(json!({ "guard.preset": "baseline" }), &over).as_deref(), Some(rule));
        for (key, value) in looser {
            assert_eq!(
                rule_of(json!({ "guard.preset": "baseline", format!("baseline.{key}"): value }), &over),
                None,
                "{key}"
            );
        }
    }
}

#[test]
fn the_baseline_keeps_the_originals_cadence_and_results() {
    let text = prose(1, 900) + &prose(2, 40).repeat(50);
    for (every, offset) in [(200, 1200), (1000, 1800)] {
        let settings = json!({ "guard.preset": "baseline", "baseline.every": every });
        assert_eq!(verdict(settings, Channel::Reasoning, &text).unwrap().offset, offset);
    }
    let reports = json_lines(&std::fs::read_to_string(fixture("streams/reports.jsonl")).unwrap());
    let fires = |case: &&Value| {
        verdict(json!({ "guard.preset": "baseline" }), Channel::Reasoning, case["text"].as_str().unwrap()).is_some()
    };
    let count = |label: &str| reports.iter().filter(|case| case["label"] == label).filter(fires).count();
    assert_eq!((count("loop"), count("healthy")), (9, 4));
}

#[test]
fn evidence_holds_no_part_of_a_secret_wherever_it_is_cut() {
    let secret = format!("ghp_{}", "Zq7Xw3".repeat(6));
    for (preset, padding) in
        ["default", "baseline"].into_iter().flat_map(|preset| (0..60).map(move |step| (preset, 5 * step)))
    {
        let text =
            format!("Use {secret} {}", format!("{} the key {secret} is refused. ", prose(2, padding)).repeat(100));
        let found = verdict(json!({ "guard.preset": preset }), Channel::Reasoning, &text).unwrap();
        assert!(!format!("{found:?}").contains("Zq7"), "{preset}, padding {padding}: {found:?}");
    }
}

#[test]
fn a_wrong_setting_is_refused_with_its_key_and_range() {
    let mut guard = Guard::new(runtime());
    for (settings, message) in [
        (r#"{"guard.preset": "keen"}"#, "`guard.preset` must be one of default, eager, patient, baseline"),
        (r#"{"baseline.every": 15}"#, "`baseline.every` must be a whole number from 16"),
        (r#"{"baseline.minPeriod": 400}"#, "less than `baseline.maxPeriod`"),
        (r#"{"guard.prest": "eager"}"#, "the nearest is `guard.preset`"),
        ("[", "invalid settings"),
    ] {
        let error = guard.watch(settings).err().unwrap().to_string();
        assert!(error.contains(message), "{error}");
    }
}
