//! Names a loop and finds its period and onset. It runs once, when a sum has fired, over the recent text.

use pawl_protocol::Verdict;

use super::BLOCK;
use super::census::starts_letter;
use crate::base::{redact, text};

/// Holds two copies of a cycle of 10,000 CJK characters.
const RING_BYTES: usize = 1 << 16;
/// The tail that must repeat exactly for a loop to be called exact.
const EXACT_BYTES: usize = 600;
/// The tail that stands for an inexact loop.
const SAMPLE_BYTES: usize = 800;
const EVIDENCE: usize = 240;
const LEAD: usize = 120;

/// The last bytes of a stream.
pub struct Ring(Vec<[u8; BLOCK]>);

impl Ring {
    pub fn new() -> Self {
        Self(Vec::with_capacity(RING_BYTES / BLOCK))
    }

    #[inline]
    pub fn push(&mut self, position: u64, block: &[u8; BLOCK]) {
        match self.0.get_mut(position as usize % RING_BYTES / BLOCK) {
            Some(slot) => *slot = *block,
            None => self.0.push(*block),
        }
    }

    /// Oldest first, with the newest byte at `position`.
    fn bytes(&self, position: u64) -> Vec<u8> {
        let (newer, older) = self.0.as_flattened().split_at(position as usize % RING_BYTES);
        [older, newer].concat()
    }
}

/// Which sum fired.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Flood,
    Digits,
    Repeat,
    Circle,
    Counting,
}

pub struct Alarm {
    pub cause: Cause,
    /// Code points read when that sum last stood at zero.
    pub since: u64,
    /// Bytes between the latest repeats of a clause.
    pub clause_distance: usize,
    pub bytes: u64,
}

fn chars(bytes: &[u8]) -> u64 {
    bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u64
}

/// Each distance at which the tail stood before, nearest first, and how many bytes are the same there. This is
/// the Z-algorithm on the reversed text, so it is linear however nearly periodic the text is.
fn exact_repeats(bytes: &[u8]) -> impl Iterator<Item = (usize, usize)> {
    let back = |n: usize| bytes[bytes.len() - 1 - n];
    let mut runs = vec![0_u32; bytes.len()];
    let (mut left, mut right) = (0, 0);
    (1..bytes.len()).filter_map(move |period| {
        let mut run = if period < right { (runs[period - left] as usize).min(right - period) } else { 0 };
        while period + run < bytes.len() && back(run) == back(period + run) {
            run += 1;
        }
        runs[period] = run as u32;
        if period + run > right {
            (left, right) = (period, period + run);
        }
        (run >= EXACT_BYTES).then_some((period, run))
    })
}

/// The distance at which the latest phrase that is no newcomer stood before, all digits being alike.
fn phrase_distance(bytes: &[u8]) -> usize {
    let masked: Vec<u8> = bytes.iter().map(|&byte| if byte.is_ascii_digit() { b'0' } else { byte }).collect();
    let newest_first = || masked.windows(10).rev();
    let distance = |(back, phrase)| newest_first().skip(back + 1).position(|earlier| earlier == phrase);
    newest_first().enumerate().take(BLOCK).find_map(distance).map_or(0, |between| between + 1)
}

fn inexact_rule(bytes: &[u8], cause: Cause, distance: usize) -> &'static str {
    let compared = (bytes.len() - distance).min(EXACT_BYTES);
    let same = bytes.iter().rev().zip(bytes.iter().rev().skip(distance)).take(compared).filter(|(a, b)| a == b).count();
    match cause {
        Cause::Flood => "flood",
        Cause::Counting if bytes.iter().rev().take(SAMPLE_BYTES).any(|&byte| starts_letter(byte)) => "counter",
        Cause::Counting | Cause::Digits => "runaway-number",
        // No one distance explains the tail.
        Cause::Repeat if 2 * same < compared && distance < 1000 => "phrase-pool",
        Cause::Repeat => "near-cycle",
        Cause::Circle => "circling",
    }
}

fn explain(rule: &str, length: u64, period: u64) -> String {
    match rule {
        "cycle" => {
            format!("The same {period} characters came round again and again, word for word, for {length} characters.")
        }
        "near-cycle" => {
            format!("A passage came round again and again with only small changes, for {length} characters.")
        }
        "phrase-pool" => format!("A few phrases were reshuffled for {length} characters, with nothing new."),
        "circling" => format!("The text went over the same ground for {length} characters with hardly a new phrase."),
        "counter" => format!("One template was repeated for {length} characters, with only its numbers changing."),
        "runaway-number" => format!("Digits ran on for {length} characters with no end in sight."),
        _ => format!("One word, sign or space was repeated for {length} characters."),
    }
}

#[cold]
pub fn diagnose(ring: &Ring, offset: u64, alarm: Alarm) -> Verdict {
    let bytes = ring.bytes(alarm.bytes);
    let last = |count: usize| &bytes[bytes.len() - count.min(bytes.len())..];
    let mut onset = alarm.since;
    let mut repeats = exact_repeats(&bytes).peekable();
    let nearest = repeats.peek().map(|&(distance, _)| distance);
    let (rule, period, sample) = match repeats.find(|(period, run)| run >= period) {
        Some((period, run)) => {
            let exact_onset = offset - chars(last(run));
            // Unless the cycle began before the ring did, or only ends a longer, inexact repetition.
            if exact_onset < onset || (run + period + 4 < RING_BYTES && exact_onset < onset + 2 * period as u64 + 1000)
            {
                onset = exact_onset;
            }
            let rule = match period {
                _ if last(period).iter().all(u8::is_ascii_digit) => "runaway-number",
                ..=16 => "flood",
                _ => "cycle",
            };
            (rule, period, run)
        }
        None => {
            let distance = nearest.unwrap_or_else(|| match alarm.cause {
                Cause::Flood | Cause::Digits => 0,
                Cause::Repeat => alarm.clause_distance.min(bytes.len()),
                Cause::Circle | Cause::Counting => phrase_distance(&bytes),
            });
            (inexact_rule(&bytes, alarm.cause, distance), distance, SAMPLE_BYTES)
        }
    };
    let period = chars(last(period));

    // The ring may begin and end inside a character.
    let recent = bytes.utf8_chunks().map(|chunk| chunk.valid()).max_by_key(|valid| valid.len()).unwrap_or_default();
    let unfinished = chars(last(bytes.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len())));
    let start_of_last = |count: u64| {
        recent.len() - text::tail(recent, count.saturating_sub(unfinished).min(RING_BYTES as u64) as usize).len()
    };
    let evidence_start = start_of_last(chars(last(sample)));
    let evidence_end = evidence_start + text::head(&recent[evidence_start..], EVIDENCE).len();
    let lead_end = start_of_last(offset - onset);
    let saturated = |count: u64| u32::try_from(count).unwrap_or(u32::MAX);
    Verdict {
        rule: rule.to_owned(),
        offset: saturated(offset),
        onset: saturated(onset),
        period: saturated(period),
        evidence: redact::part(recent, evidence_start..evidence_end),
        lead: redact::part(recent, lead_end - text::tail(&recent[..lead_end], LEAD).len()..lead_end),
        reason: explain(rule, offset - onset, period),
        ..Verdict::default()
    }
}
