//! When each phrase last came. A phrase is 10 bytes with all digits alike: about two words, or three CJK characters.
//!
//! Every byte ends one. A loop has few phrases, so a sample of them would leave the verdict to luck.

use super::sightings::mix;
use super::{BLOCK, Window};

/// A slot has no tag: two phrases of a cycle that share one must not make each other look new.
const SLOTS: usize = 1 << 15;

/// Ages, in blocks. A phrase that is back this soon shows a tiny vocabulary.
const NEAR: u16 = (300 / BLOCK) as u16;
/// A phrase last seen longer ago is the topic, not a loop.
const STALE: u16 = (8000 / BLOCK) as u16;
const FORGOTTEN: u16 = (32_000 / BLOCK) as u16;

/// How many of a block's phrases are of each age. Those that are near are stale too.
pub struct Tally {
    pub near: i32,
    pub stale: i32,
    pub new: i32,
}

pub struct Phrases {
    /// The number of the block in which each slot was last written.
    stamps: Vec<u16>,
    multiplier: u64,
}

/// Turns each ASCII digit into `0`.
#[inline]
fn mask_digits(word: u64) -> u64 {
    const ONES: u64 = 0x0101_0101_0101_0101;
    let offset = word ^ (0x30 * ONES);
    let digits = !(((offset & (0x7f * ONES)) + 0x76 * ONES) | offset) & (0x80 * ONES);
    word & !((digits >> 7) * 0x0f)
}

#[cfg(not(target_feature = "simd128"))]
fn count_below(ages: &[u16; BLOCK], limit: u16) -> i32 {
    i32::from(ages.iter().map(|&age| u16::from(age < limit)).sum::<u16>())
}

/// The compiler would add the lanes up with shuffles, for which a baseline x86-64 processor has to call the host.
#[cfg(target_feature = "simd128")]
#[inline(always)]
fn count_below(ages: &[u16; BLOCK], limit: u16) -> i32 {
    use std::arch::wasm32::*;

    let mut counts = u16x8_splat(0);
    for eight in ages.as_chunks::<8>().0 {
        // SAFETY: the chunk has sixteen bytes, and the load needs no alignment.
        let eight = unsafe { v128_load(eight.as_ptr().cast()) };
        // A lane that is below the limit compares as -1.
        counts = i16x8_sub(counts, u16x8_lt(eight, u16x8_splat(limit)));
    }
    let four_counts = u64x2_extract_lane::<0>(counts) + u64x2_extract_lane::<1>(counts);
    (four_counts.wrapping_mul(0x0001_0001_0001_0001) >> 48) as i32
}

impl Phrases {
    pub fn new(seed: u8) -> Self {
        Self { stamps: Vec::with_capacity(SLOTS), multiplier: mix(u64::from(seed) + 1) | 1 }
    }

    /// Reads the newest block, which starts at `position`.
    #[inline]
    pub fn read(&mut self, window: &Window, position: u64) -> Tally {
        if self.stamps.len() != SLOTS {
            self.stamps.resize(SLOTS, 0);
        }
        let stamps: &mut [u16; SLOTS] = &mut self.stamps.as_chunks_mut().0[0];
        // Counted from the middle of the range, so that an empty slot is old.
        let now = ((position / BLOCK as u64) as u16).wrapping_add(1 << 15);

        let mut masked = [0; 16 + BLOCK];
        for (to, from) in masked.as_chunks_mut().0.iter_mut().zip(window[BLOCK - 16..].as_chunks().0) {
            *to = mask_digits(u64::from_le_bytes(*from)).to_le_bytes();
        }
        let word = |start: usize| u64::from_le_bytes(masked[start..start + 8].try_into().unwrap_or_default());

        // Eight at a time, since the sandbox checks its deadline in each round of a loop.
        let mut ages = [0_u16; BLOCK];
        for first in (0..BLOCK / 8).map(|eighth| 8 * eighth) {
            for (offset, age) in ages[first..first + 8].iter_mut().enumerate() {
                let end = 17 + first + offset;
                let hash = word(end - 8).wrapping_add(word(end - 10) << 3).wrapping_mul(self.multiplier);
                *age = now.wrapping_sub(std::mem::replace(&mut stamps[(hash >> (64 - SLOTS.ilog2())) as usize], now));
            }
        }
        let new = BLOCK as i32 - count_below(&ages, FORGOTTEN);
        Tally { near: count_below(&ages, NEAR), stale: count_below(&ages, STALE), new }
    }
}
