//! The streaming detector, which `docs/reference/guard.md` explains.
//!
//! Text is read in 64-byte blocks at fixed positions, so its chunking cannot matter. At every byte a table says
//! when the last 10 bytes (a phrase) came before. About one byte in sixteen is an anchor, chosen by content,
//! where another says the same of the last 48 (a clause). Four running sums do the rest.
//! Limits are in bytes, so a CJK character counts as three.

mod census;
mod diagnosis;
mod numbers;
mod phrases;
mod sightings;

use pawl_protocol::{Channel, Verdict};

#[cfg(not(target_family = "wasm"))]
pub use self::census::SEEDS;
use self::census::{Census, is_short_cycle};
use self::diagnosis::{Alarm, Cause, Ring};
use self::numbers::Numbers;
use self::phrases::Phrases;
use self::sightings::{Sightings, clause_hash};

const BLOCK: usize = 64;

/// The previous block, then the one being filled.
type Window = [u8; 2 * BLOCK];

/// Honest restatements end sooner. This is the one threshold without a wide plateau.
const REPEAT_LIMIT: i32 = 1800;
/// Per cent of that limit which a second copy can fill, so that one redraft never fires.
const SECOND_COPY_CAP: i32 = 70;
/// A clause from further back gains half: reasoning that goes over its ground again often still finishes.
const FAR_CLAUSE: u32 = 2000;
/// Bytes lost for each byte of known words in a new order. A near-verbatim cycle survives a few.
const REARRANGED_LOSS: i32 = 4;
/// So many more are lost in a block of new phrases, which all but resets the sum.
const NEW_LOSS: i32 = 200;

/// Puzzles about a few names run about this long without a new phrase.
const CIRCLE_LIMIT: i32 = 7000;
/// So one new phrase in fifteen keeps the sum down.
const CIRCLE_LOSS: i32 = 14;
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

/// Watches one channel of one response.
pub struct Detector {
    window: Window,
    filled: usize,
    bytes: u64,
    chars: u64,
    seed: u8,
    roll: u32,
    last_anchor: u32,
    /// Blocks in a row without an anchor.
    bare_blocks: u8,
    /// Of the latest repeat of a clause.
    clause_distance: u32,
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
    phrases: Phrases,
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
        Self::with_seed(channel, patience, 0)
    }

    /// The seed decides which clauses are sampled, and which phrases share a slot.
    pub fn with_seed(channel: Channel, patience: i32, seed: u8) -> Self {
        let [repeat, circle, template, flood] = limits(channel, patience).map(|(_, limit)| limit);
        Self {
            window: [0; _],
            filled: 0,
            bytes: 0,
            chars: 0,
            seed,
            roll: 0,
            last_anchor: 0,
            bare_blocks: 0,
            clause_distance: 0,
            repeat: Sum::new(16 * repeat),
            circle: Sum::new(4 * circle),
            template: Sum::new(4 * template),
            flood: Sum::new(flood),
            watches_templates: channel == Channel::Reasoning,
            clauses: Sightings::new(),
            phrases: Phrases::new(seed),
            numbers: Numbers::new(),
            ring: Ring::new(),
        }
    }

    /// Reads the next bytes, and gives a verdict if they complete a loop.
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
    #[inline(always)]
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
        let (census, mut anchors) = Census::take(&block, &mut self.roll, self.seed);
        let phrases = self.phrases.read(&self.window, self.bytes);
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
        self.read_anchors(anchors, start, weight, REARRANGED_LOSS + NEW_LOSS * phrases.new / BLOCK as i32);

        let mut circling = weight * phrases.stale - 4 * CIRCLE_LOSS * phrases.new;
        self.template.set((self.template.level + circling).min(2 * self.template.limit), self.chars);
        if self.template.level > 4 * NUMBER_GATE && (census.digits > 0 || self.numbers.is_mid_number()) {
            circling -= 4 * NUMBER_LOSS * self.numbers.count_fresh(&block, self.bytes as u32);
        } else {
            self.numbers.skip();
        }
        self.circle.set(self.circle.level + circling + weight * phrases.near, self.chars);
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

    /// Updates the repeat sum. A byte of a new clause costs it `loss` bytes.
    #[inline]
    fn read_anchors(&mut self, mut anchors: u64, start: u32, weight: i32, loss: i32) {
        let (mut clauses, mut repeat) = (self.clauses.table(), self.repeat.level);
        while anchors != 0 {
            let index = anchors.trailing_zeros() as usize % BLOCK;
            anchors &= anchors - 1;
            let at = start.wrapping_add(index as u32 + 1);
            // The bytes that this anchor speaks for.
            let span = at.wrapping_sub(self.last_anchor).min(2 * BLOCK as u32) as i32;
            self.last_anchor = at;
            let clause = clauses.sight(clause_hash(&self.window, index), at);
            if clause.count > 0 {
                let halves = match clause.count {
                    1 => 2 * i32::from(repeat < self.repeat.limit * SECOND_COPY_CAP / 100),
                    // A third copy is often a third draft.
                    2 => 1,
                    _ => 2,
                };
                repeat += span * weight * halves * if clause.age > FAR_CLAUSE { 1 } else { 2 };
                self.clause_distance = clause.age;
            } else if repeat > 0 && self.bare_blocks < 2 && clause.age >= self.clause_distance {
                // With a younger slot, the clause may only have been overwritten.
                repeat = (repeat - span * 16 * loss).max(0);
            }
        }
        self.repeat.set(repeat, self.chars);
    }

    #[inline]
    fn alarm(&self, all_digits: bool) -> Option<Alarm> {
        let (cause, sum) = if self.flood.is_over() {
            (if all_digits { Cause::Digits } else { Cause::Flood }, &self.flood)
        } else if self.repeat.is_over() {
            (Cause::Repeat, &self.repeat)
        } else if self.circle.is_over() {
            let is_counting = self.numbers.counted_within(self.bytes as u32, 999);
            (if is_counting { Cause::Counting } else { Cause::Circle }, &self.circle)
        } else if self.watches_templates && self.template.is_over() {
            (Cause::Counting, &self.template)
        } else {
            return None;
        };
        Some(Alarm { cause, since: sum.since, clause_distance: self.clause_distance as usize, bytes: self.bytes })
    }
}
