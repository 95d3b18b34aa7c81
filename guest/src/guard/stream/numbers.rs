//! Tells numbers that bring news, as in a table, from numbers that only count the rounds of a loop.

use super::BLOCK;
use super::sightings::{Sightings, mix};

pub struct Numbers {
    /// The number being read, which may span blocks.
    partial: Option<u32>,
    recent: [u32; 16],
    next_recent: usize,
    /// The latest number that was one more than a recent one, and where it was.
    counter: u32,
    counted_at: Option<u32>,
    /// A hash of the last sixteen numbers that were no counters.
    sequence: u64,
    sequences: Sightings<{ 1 << 11 }>,
}

impl Numbers {
    pub fn new() -> Self {
        Self {
            partial: None,
            recent: [0; _],
            next_recent: 0,
            counter: 0,
            counted_at: None,
            sequence: 0,
            sequences: Sightings::new(),
        }
    }

    pub fn is_mid_number(&self) -> bool {
        self.partial.is_some()
    }

    pub fn skip(&mut self) {
        self.partial = None;
    }

    pub fn counted_within(&self, position: u32, bytes: u32) -> bool {
        self.counted_at.is_some_and(|at| position.wrapping_sub(at) <= bytes)
    }

    /// A counter is never fresh. Any other number is, unless the last sixteen such have come in this order before.
    pub fn count_fresh(&mut self, block: &[u8; BLOCK], position: u32) -> i32 {
        let mut fresh = 0;
        for &byte in block {
            if byte.is_ascii_digit() {
                self.partial = Some(self.partial.unwrap_or(0).wrapping_mul(10).wrapping_add(u32::from(byte - b'0')));
            } else if let Some(number) = self.partial.take()
                && !self.is_counter(number, position)
            {
                self.sequence = (self.sequence << 4).wrapping_add(mix(u64::from(number.wrapping_add(1))));
                fresh += i32::from(self.sequences.table().sight(mix(self.sequence), 0).count == 0);
            }
        }
        fresh
    }

    fn is_counter(&mut self, number: u32, position: u32) -> bool {
        // Single digits follow one another by chance.
        if number <= 9 {
            return false;
        }
        if self.recent.contains(&(number - 1)) {
            (self.counter, self.counted_at) = (number, Some(position));
        }
        self.recent[self.next_recent] = number;
        self.next_recent = (self.next_recent + 1) % self.recent.len();
        number == self.counter
    }
}
