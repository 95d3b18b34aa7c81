//! `feed-chunk` on the corpus's healthy streams.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use pawl_eval::{Stream, deltas, read_folder};
use pawl_host::{Channel, Guard};

use crate::best_of;

const RUNS: usize = 5;
/// Its `feed-chunk` takes the same argument across the same boundary, and returns at once.
const IDLE: &str = r#"{"guard.mode": "off"}"#;

/// A watch for each stream, as in use. Returns the bytes fed, which stop at a verdict.
fn through_component(guard: &mut Guard, settings: &str, streams: &[Vec<&str>]) -> Result<usize> {
    let mut bytes = 0;
    for stream in streams {
        let mut watch = guard.watch(settings)?;
        for delta in stream {
            bytes += delta.len();
            if watch.feed_chunk(Channel::Reasoning, delta)?.is_some() {
                break;
            }
        }
    }
    Ok(bytes)
}

fn natively(streams: &[Vec<&str>]) -> Result<usize> {
    let mut bytes = 0;
    for stream in streams {
        let mut watch = pawl_guest::Watch::open("{}").ok().context("the defaults are valid")?;
        for delta in stream {
            bytes += delta.len();
            if watch.feed_chunk(pawl_host::Channel::Reasoning, delta).is_some() {
                break;
            }
        }
    }
    Ok(bytes)
}

/// oh-my-pi's MB a second.
fn peer(corpus: &Path, size: usize, every_nth: usize) -> Result<f64> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut node = Command::new(root.join(".tools/node/bin/node"));
    let output = node
        .arg("--no-warnings")
        .arg(root.join("benches/node/peer.mjs"))
        .arg(corpus)
        .args([size.to_string(), every_nth.to_string()])
        .output();
    let output = output.context("cannot run Node; `./x bench` installs it")?;
    ensure!(output.status.success(), "the peer failed: {}", String::from_utf8_lossy(&output.stderr));
    let figures: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    Ok(figures["bytes"].as_f64().context("no bytes")? / figures["seconds"].as_f64().context("no seconds")? / 1e6)
}

pub fn run(corpus: &Path) -> Result<()> {
    let runtime = pawl_eval::runtime()?;
    let mut healthy: Vec<Stream> = read_folder(&corpus.join("streams"))?;
    healthy.retain(|stream| stream.label == "healthy");
    let mut guard = Guard::new(&runtime);
    println!(
        "\n| Delta | Component, MB/s | Native, MB/s | oh-my-pi, MB/s | Component ÷ oh-my-pi | A call, ns | An idle call, ns | Call ÷ idle call |\n|---|---|---|---|---|---|---|---|"
    );
    for (size, every_nth) in [(4, 8), (200, 1), (4000, 1)] {
        let streams: Vec<Vec<&str>> =
            healthy.iter().step_by(every_nth).map(|stream| deltas(&stream.text, size)).collect();
        let bytes = through_component(&mut guard, "{}", &streams)?;
        ensure!(natively(&streams)? == bytes, "the native build and the component disagree");
        let component = best_of(RUNS, || through_component(&mut guard, "{}", &streams).map(drop))?;
        let idle = best_of(RUNS, || through_component(&mut guard, IDLE, &streams).map(drop))?;
        let native = best_of(RUNS, || natively(&streams).map(drop))?;
        let (megabytes, calls, peer) =
            (bytes as f64 / 1e6, streams.iter().map(Vec::len).sum::<usize>() as f64, peer(corpus, size, every_nth)?);
        let (speed, call, idle_call) = (megabytes / component, 1e9 * component / calls, 1e9 * idle / calls);
        println!(
            "| {size} | {speed:.0} | {:.0} | {peer:.2} | {:.0} | {call:.0} | {idle_call:.0} | {:.2} |",
            megabytes / native,
            speed / peer,
            call / idle_call
        );
    }

    println!("\n| One stream, MB | Time, ms | Memory that the watch added, KiB |\n|---|---|---|");
    let words: Vec<&str> = healthy.iter().flat_map(|stream| stream.text.split_whitespace()).collect();
    for megabytes in [4, 40] {
        // Real words in a random order never loop.
        let (mut text, mut random) = (String::new(), fastrand::Rng::with_seed(1));
        while text.len() < megabytes * 1_000_000 {
            text.extend([words[random.usize(..words.len())], " "]);
        }
        let (stream, mut guard) = ([deltas(&text, 200)], Guard::new(&runtime));
        through_component(&mut guard, IDLE, &stream)?;
        let before = guard.memory_bytes();
        ensure!(through_component(&mut guard, "{}", &stream)? == text.len(), "the long stream was cut");
        let seconds = best_of(RUNS, || through_component(&mut guard, "{}", &stream).map(drop))?;
        println!("| {megabytes} | {:.1} | {} |", 1e3 * seconds, (guard.memory_bytes() - before) / 1024);
    }
    Ok(())
}
