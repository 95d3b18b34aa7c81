//! The hash of the clause before an anchor, and fixed tables of where a hash was last seen.

use super::{BLOCK, Window};

const K1: u64 = 0x9e37_79b9_7f4a_7c15;
const K2: u64 = 0xd6e8_feb8_6659_fd93;

pub const fn mix(value: u64) -> u64 {
    let value = value.wrapping_mul(K1);
    (value ^ value >> 32).wrapping_mul(K2)
}

/// The eight bytes that start `back` bytes before the end of the newest block's byte `index`.
#[inline]
fn word(window: &Window, index: usize, back: usize) -> u64 {
    let start = BLOCK + index % BLOCK + 1 - back;
    u64::from_le_bytes(window[start..start + 8].try_into().unwrap_or_default())
}

/// The last 48 bytes as they are: about a clause.
#[inline(always)]
pub fn clause_hash(window: &Window, index: usize) -> u64 {
    mix([8, 16, 24, 32, 40, 48]
        .iter()
        .fold(0, |hash: u64, &back| hash.rotate_left(23).wrapping_mul(K2).wrapping_add(word(window, index, back))))
}

pub struct Seen {
    /// Earlier sightings, up to 15.
    pub count: u32,
    /// Bytes since the last one or, for a newcomer, since the slot that it evicts was written.
    pub age: u32,
}

/// A slot is a tag (12 bits), a count (4) and a position (16). Slots come in pairs, the later sighting
/// first: with single slots, two clauses of one cycle could evict each other for ever.
pub struct Sightings<const SLOTS: usize>(Vec<u32>);

pub struct Table<'a, const SLOTS: usize>(&'a mut [u32; SLOTS]);

impl<const SLOTS: usize> Sightings<SLOTS> {
    pub fn new() -> Self {
        Self(Vec::with_capacity(SLOTS))
    }

    /// Clears the reserved memory on first use.
    #[inline]
    pub fn table(&mut self) -> Table<'_, SLOTS> {
        if self.0.len() != SLOTS {
            self.0.resize(SLOTS, 0);
        }
        Table(&mut self.0.as_chunks_mut().0[0])
    }
}

impl<const SLOTS: usize> Table<'_, SLOTS> {
    #[inline]
    pub fn sight(&mut self, hash: u64, at: u32) -> Seen {
        let [later, earlier] = &mut self.0.as_chunks_mut().0[(hash >> (65 - SLOTS.ilog2())) as usize];
        let tag = (hash >> 32) as u32 & 0xfff;
        let (old, kept) = if *later >> 20 == tag { (*later, *earlier) } else { (*earlier, *later) };
        let count = if old >> 20 == tag { old >> 16 & 15 } else { 0 };
        (*later, *earlier) = (tag << 20 | (count + 1).min(15) << 16 | at & 0xffff, kept);
        Seen { count, age: if old == 0 { 0xffff } else { at.wrapping_sub(old) & 0xffff } }
    }
}
