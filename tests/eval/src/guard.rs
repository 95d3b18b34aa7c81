//! Loops caught and false alarms, on streams and on tool calls.

use std::path::Path;

use anyhow::{Result, ensure};
use pawl_eval::{NOW, Run, Stream, deltas, read_file, read_folder};
use pawl_guest::{Detector, SEEDS};
use pawl_host::store::MemoryStore;
use pawl_host::{Guard, Pawl, Runtime, Step};
use serde_json::{Value, json};

use crate::figures::{Better, Figures, mean};

/// The sources that were kept aside while the thresholds were chosen.
const HELD_OUT: [&str; 5] = ["gaokao", "interview", "misguided", "planning", "complex"];

/// A stream, and where it was cut.
type Cut<'a> = (&'a Stream, Option<u32>);

fn cuts<'a>(guard: &mut Guard, streams: &'a [Stream], preset: &str) -> Result<Vec<Cut<'a>>> {
    let settings = json!({ "guard.preset": preset }).to_string();
    let cut = |stream: &'a Stream| {
        let mut watch = guard.watch(&settings)?;
        let verdict =
            deltas(&stream.text, 200).into_iter().find_map(|delta| watch.feed_chunk(stream.channel, delta).transpose());
        Ok((stream, verdict.transpose()?.map(|verdict| verdict.offset)))
    };
    streams.iter().map(cut).collect()
}

/// The same under each of the seeds in turn. The component has only the first, so this runs its code natively.
fn cuts_by_seed(streams: &[Stream], patience: i32) -> Vec<Cut<'_>> {
    let cut = |stream: &Stream, seed| Detector::with_seed(stream.channel, patience, seed).feed(stream.text.as_bytes());
    let under = |seed| streams.iter().map(move |stream| (stream, cut(stream, seed).map(|verdict| verdict.offset)));
    (0..SEEDS).flat_map(under).collect()
}

/// The mean over so many seeds.
fn row(figures: &mut Figures, name: &str, cuts: &[Cut], seeds: u8) {
    let mut cell = |label: &str, better| {
        let labelled: Vec<_> = cuts.iter().filter(|(stream, _)| stream.label == label).collect();
        let fired = labelled.iter().filter(|(_, offset)| offset.is_some()).count() as f64 / f64::from(seeds);
        let fired = figures.check(&format!("{name}: fires on {label}"), fired, better);
        format!("{fired:.1} of {}", labelled.len() / usize::from(seeds))
    };
    let cells =
        [cell("loop", Better::Higher), cell("healthy", Better::Lower), cell("unclear", Better::Lower)].join(" | ");
    let wasted = |(stream, offset): &Cut| {
        Some(offset.unwrap_or_else(|| stream.text.chars().count() as u32).saturating_sub(stream.onset?).into())
    };
    let waste = figures.check(&format!("{name}: waste"), mean(cuts.iter().filter_map(wasted)).round(), Better::Lower);
    figures.line(format!("| {name} | {cells} | {waste} |"));
}

fn would_deny(pawl: &mut Pawl, steps: &[Step]) -> Result<Value> {
    Ok(serde_json::from_str(&pawl.query(&json!({ "op": "calls.scan", "steps": steps }).to_string(), NOW)?)?)
}

pub fn measure(runtime: &Runtime, corpus: &Path, runs: &[Run]) -> Result<Figures> {
    let (mut figures, mut guard) = (Figures::default(), Guard::new(runtime));
    let streams: Vec<Stream> = read_folder(&corpus.join("streams"))?;
    let title = format!("Streams, as a mean over {SEEDS} seeds");
    figures.table(&title, &["Preset", "Loops caught", "False alarms", "Fires on unclear", "Waste"]);
    let (default, shipped) = (cuts_by_seed(&streams, 100), cuts(&mut guard, &streams, "default")?);
    ensure!(shipped.iter().zip(&default).all(|(a, b)| a.1 == b.1), "the component and its native code disagree");
    row(&mut figures, "default", &default, SEEDS);
    let (held_out, tuning): (Vec<Cut>, Vec<Cut>) =
        default.into_iter().partition(|(stream, _)| HELD_OUT.iter().any(|source| stream.id.starts_with(source)));
    row(&mut figures, "default, tuning sources", &tuning, SEEDS);
    row(&mut figures, "default, held-out sources", &held_out, SEEDS);
    row(&mut figures, "default, the component's seed alone", &shipped, 1);
    for (preset, patience) in [("eager", 70), ("patient", 150)] {
        row(&mut figures, preset, &cuts_by_seed(&streams, patience), SEEDS);
    }
    row(&mut figures, "baseline", &cuts(&mut guard, &streams, "baseline")?, 1);
    figures.line("| Published: dsh-reasoning-loop-guard | 170 | 129 | 100 | 4925 |\n| Published: oh-my-pi | 161 | 337 | 100 | 5593 |\n| Published: Gemini CLI | 80 | 45 | 66 | 16241 |");

    let cases: Vec<Stream> = read_file(&corpus.join("cases/streams.jsonl"))?;
    let mut right = cuts(&mut guard, &cases, "default")?
        .iter()
        .filter(|(case, offset)| offset.is_some() == (case.label == "loop") && *offset >= case.onset)
        .count();
    let mut pawl = Pawl::new(runtime, MemoryStore::default());
    let call_cases: Vec<Value> = read_file(&corpus.join("cases/tool-calls.jsonl"))?;
    for case in &call_cases {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let step = |call: &Value| Step {
            tool: text(&call["name"]),
            input: text(&call["args"]),
            ok: call["ok"].as_bool(),
            output: text(&call["result"]),
        };
        let steps: Vec<Step> = case["calls"].as_array().into_iter().flatten().map(step).collect();
        right += usize::from(would_deny(&mut pawl, &steps)?["loop"] == (case["label"] == "loop"));
    }
    figures.table("Hard cases and tool calls", &["Figure", "Value"]);
    let right = figures.check("cases right", right as f64, Better::Higher);
    figures.line(format!("| Cases right | {right} of {} |", cases.len() + call_cases.len()));
    let scans: Vec<Value> = runs.iter().map(|run| would_deny(&mut pawl, &run.steps)).collect::<Result<_>>()?;
    for (name, success) in [("Successful", true), ("Failed", false)] {
        let own: Vec<&Value> =
            scans.iter().zip(runs).filter(|(_, run)| run.success == success).map(|(scan, _)| scan).collect();
        let (denied, reminded) = (
            own.iter().filter(|scan| scan["loop"] == true).count(),
            own.iter().filter(|scan| scan["reminders"] != 0).count(),
        );
        success.then(|| figures.check("successful runs denied", denied as f64, Better::Lower));
        figures.line(format!("| {name} runs with a call denied | {denied} of {} ({reminded} reminded) |", own.len()));
    }
    Ok(figures)
}
