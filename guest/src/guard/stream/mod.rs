//! The streaming detector, which `docs/guard.md` explains.
//!
//! Text is read in 64-byte blocks at fixed positions, so its chunking cannot matter. About one byte in
//! sixteen is an anchor, chosen by content. At an anchor two tables say whether the last 48 bytes (a
//! clause) and the last 10 with digits masked (a phrase) came before. Four running sums do the rest.
//! Limits are in bytes, so a CJK character counts as three.

mod census;
mod diagnosis;
mod numbers;
mod sightings;

use pawl_protocol::{Channel, Verdict};

use self::census::{Census, is_short_cycle};
use self::diagnosis::{Alarm, Cause, Ring};
use self::numbers::Numbers;
use self::sightings::{Sightings, clause_hash, phrase_hash};

const BLOCK: usize = 64;

/// The previous block, then the one being filled.
type Window = [u8; 2 * BLOCK];

/// Honest restatements end sooner. This is the one threshold without a wide plateau.
const REPEAT_LIMIT: i32 = 1800;
/// Per cent of that limit which a second copy can fill, so that one redraft never fires.
const SECOND_COPY_CAP: i32 = 70;
/// Bytes lost for each byte of known words in a new order. A near-verbatim cycle survives a few.
const REARRANGED_LOSS: i32 = 6;
/// New words all but reset the sum.
const NEW_LOSS: i32 = 200;

/// Puzzles about a few names run about this long without a new phrase.
const CIRCLE_LIMIT: i32 = 6000;
/// A phrase last seen longer ago is the topic, not a loop.
const CIRCLE_REACH: u32 = 16_000;
/// A phrase that is back this soon gains double: the vocabulary is tiny.
const CIRCLE_NEAR: u32 = 300;
/// So one new phrase in seventeen keeps the sum down.
const CIRCLE_LOSS: i32 = 16;
/// For each fresh number. It pays for a whole record of uniform JSON.
const NUMBER_LOSS: i32 = 500;
/// Below this, numbers are not read at all, which only saves time.
const NUMBER_GATE: i32 = 500;

/// Well past any honest trace that fills one template with changing numbers.
const TEMPLATE_LIMIT: i32 = 16_000;
/// Over ten times the longest honest rule, and a thousand digits of pi pass.
const FLOOD_LIMIT: i32 = 2000;
/// A block with fewer letters is a grid or a drawing, even with escaped newlines.
const MIN_LETTERS: u8 = 4;

/// Per cent, by channel: a false cut costs more in each.
const PATIENCE: [i32; 3] = [100, 125, 300];

/// A running sum that never falls below zero.
#[derive(Default)]
struct Sum {
    level: i32,
    limit: i32,
    /// Code points read when it last stood at zero.
    since: u64,
}

impl Sum {
    fn new(limit: i32) -> Self {
        Self { limit, ..Self::default() }
    }

    #[inline]
    fn set(&mut self, level: i32, chars: u64) {
        self.level = level.max(0);
        if self.level == 0 {
            self.since = chars;
        }
    }

    fn is_over(&self) -> bool {
        self.level > self.limit
    }
}

pub struct Detector {
    window: Window,
    filled: usize,
    bytes: u64,
    chars: u64,
    roll: u32,
    last_anchor: u32,
    /// Blocks in a row without an anchor.
    bare_blocks: u8,
    /// Of the latest repeat of a clause, and of a phrase.
    clause_distance: u32,
    phrase_distance: u32,
    /// In sixteenths of a byte.
    repeat: Sum,
    /// In quarters.
    circle: Sum,
    template: Sum,
    /// In bytes.
    flood: Sum,
    /// Outside reasoning an endless template cannot be told from a table.
    watches_templates: bool,
    clauses: Sightings<{ 1 << 13 }>,
    phrases: Sightings<{ 1 << 13 }>,
    numbers: Numbers,
    ring: Ring,
}

/// The limits of the four sums, by name, in bytes.
pub fn limits(channel: Channel, patience: i32) -> [(&'static str, i32); 4] {
    let limits =
        [("repeat", REPEAT_LIMIT), ("circle", CIRCLE_LIMIT), ("template", TEMPLATE_LIMIT), ("flood", FLOOD_LIMIT)];
    limits.map(|(name, base)| (name, base * (patience * PATIENCE[channel as usize] / 100) / 100))
}

impl Detector {
    /// Reserves all the memory that it will need. A channel that stays silent never touches it.
    pub fn new(channel: Channel, patience: i32) -> Self {
        let [repeat, circle, template, flood] = limits(channel, patience).map(|(_, limit)| limit);
        Self {
            window: [0; _],
            filled: 0,
            bytes: 0,
            chars: 0,
            roll: 0,
            last_anchor: 0,
            bare_blocks: 0,
            clause_distance: 0,
            phrase_distance: 0,
            repeat: Sum::new(16 * repeat),
            circle: Sum::new(4 * circle),
            template: Sum::new(4 * template),
            flood: Sum::new(flood),
            watches_templates: channel == Channel::Reasoning,
            clauses: Sightings::new(),
            phrases: Sightings::new(),
            numbers: Numbers::new(),
            ring: Ring::new(),
        }
    }

    #[inline]
    pub fn feed(&mut self, mut bytes: &[u8]) -> Option<Box<Verdict>> {
        while let Some((piece, rest)) = bytes.split_at_checked(BLOCK - self.filled) {
            self.fill(piece);
            (self.filled, bytes) = (0, rest);
            if let Some(alarm) = self.read_block() {
                return Some(Box::new(diagnosis::diagnose(&self.ring, self.chars, alarm)));
            }
        }
        self.fill(bytes);
        None
    }

    /// A copy of unknown length leaves the sandbox for a library call, which costs more than these loops.
    #[inline]
    fn fill(&mut self, piece: &[u8]) {
        let room = &mut self.window[BLOCK + self.filled..][..piece.len()];
        match (room.as_chunks_mut::<8>().0, piece.as_chunks::<8>().0, piece.last_chunk::<8>()) {
            (words, new, Some(last)) => {
                (0..BLOCK / 8)
                    .for_each(|at| words.get_mut(at).zip(new.get(at)).into_iter().for_each(|(word, new)| *word = *new));
                room[piece.len() - 8..].copy_from_slice(last);
            }
            _ => (0..8)
                .for_each(|at| room.get_mut(at).zip(piece.get(at)).into_iter().for_each(|(byte, new)| *byte = *new)),
        }
        self.filled += piece.len();
    }

    fn read_block(&mut self) -> Option<Alarm> {
        let start = self.bytes as u32;
        let block: [u8; BLOCK] = self.window.as_chunks().0[1];
        let (census, mut anchors) = Census::take(&block, &mut self.roll);
        self.ring.push(self.bytes, &block);
        self.bytes += BLOCK as u64;
        self.chars += BLOCK as u64 - u64::from(census.continuations);

        // A short cycle may hold no anchor at all. From the second bare block on, the least hash stands in.
        self.bare_blocks = if anchors == 0 { (self.bare_blocks + 1).min(2) } else { 0 };
        if self.bare_blocks == 2 {
            anchors = 1 << (0..BLOCK).rev().min_by_key(|&at| clause_hash(&self.window, at)).unwrap_or_default();
        }
        // Grids and drawings gain at a quarter of the rate, unless they are counting.
        let weight =
            if census.letters >= MIN_LETTERS || self.numbers.counted_within(start, BLOCK as u32) { 4 } else { 1 };
        let (mut circling, near) = self.read_anchors(anchors, start, weight);

        self.template.set((self.template.level + circling).min(2 * self.template.limit), self.chars);
        if self.template.level > 4 * NUMBER_GATE && (census.digits > 0 || self.numbers.is_mid_number()) {
            circling -= 4 * NUMBER_LOSS * self.numbers.count_fresh(&block, self.bytes as u32);
        } else {
            self.numbers.skip();
        }
        self.circle.set(self.circle.level + circling + near, self.chars);
        // Only digits, only signs and spaces (in lines they are a drawing), or a tiny cycle.
        let all_digits = usize::from(census.digits) == BLOCK;
        let floods = census.letters == 0
            && (all_digits
                || (census.digits == 0 && !(census.signs > 0 && census.newlines > 0))
                || is_short_cycle(&self.window));
        self.flood.set(if floods { self.flood.level + BLOCK as i32 } else { 0 }, self.chars);
        self.window.as_chunks_mut().0[0] = block;
        self.alarm(all_digits)
    }

    /// Updates the repeat sum, and returns what the circle sum gains from stale phrases and from near ones.
    #[inline]
    fn read_anchors(&mut self, mut anchors: u64, start: u32, weight: i32) -> (i32, i32) {
        let (mut clauses, mut phrases) = (self.clauses.table(), self.phrases.table());
        let (mut repeat, mut circling, mut near) = (self.repeat.level, 0, 0);
        while anchors != 0 {
            let index = anchors.trailing_zeros() as usize % BLOCK;
            anchors &= anchors - 1;
            let at = start.wrapping_add(index as u32 + 1);
            // The bytes that this anchor speaks for.
            let span = at.wrapping_sub(self.last_anchor).min(2 * BLOCK as u32) as i32;
            self.last_anchor = at;
            let clause = clauses.sight(clause_hash(&self.window, index), at);
            let phrase = phrases.sight(phrase_hash(&self.window, index), at);
            if clause.count > 0 {
                let quarters = match clause.count {
                    1 => 4 * i32::from(repeat < self.repeat.limit * SECOND_COPY_CAP / 100),
                    // A third copy is often a third draft.
                    2 => 1,
                    _ => 4,
                };
                repeat += span * weight * quarters;
                self.clause_distance = clause.age;
            } else if repeat > 0 && self.bare_blocks < 2 && clause.age >= self.clause_distance {
                // With a younger slot, the clause may only have been overwritten.
                repeat = (repeat - span * 16 * if phrase.count > 0 { REARRANGED_LOSS } else { NEW_LOSS }).max(0);
            }
            let is_stale = (phrase.count > 0) & (phrase.age < CIRCLE_REACH);
            circling += span * if is_stale { weight } else { -4 * CIRCLE_LOSS };
            near += span * weight * i32::from(is_stale & (phrase.age < CIRCLE_NEAR));
            self.phrase_distance = if is_stale { phrase.age } else { self.phrase_distance };
        }
        self.repeat.set(repeat, self.chars);
        (circling, near)
    }

    #[inline]
    fn alarm(&self, all_digits: bool) -> Option<Alarm> {
        let (cause, sum, distance) = if self.flood.is_over() {
            (if all_digits { Cause::Digits } else { Cause::Flood }, &self.flood, 0)
        } else if self.repeat.is_over() {
            (Cause::Repeat, &self.repeat, self.clause_distance)
        } else if self.circle.is_over() {
            (
                if self.numbers.counted_within(self.bytes as u32, 999) { Cause::Counting } else { Cause::Circle },
                &self.circle,
                self.phrase_distance,
            )
        } else if self.watches_templates && self.template.is_over() {
            (Cause::Counting, &self.template, self.phrase_distance)
        } else {
            return None;
        };
        Some(Alarm { cause, since: sum.since, distance: distance as usize, bytes: self.bytes })
    }
}
