//! Counting a block's classes and choosing its anchors.

use super::sightings::mix;
use super::{BLOCK, Window};

/// A seed samples one position in sixteen, and none that another does. Twice as many gains little.
#[cfg(not(target_family = "wasm"))]
pub const SEEDS: u8 = 16;

/// Where each class is counted in a table entry. The low byte is random, and picks anchors.
const LETTER: u32 = 16;
const DIGIT: u32 = 24;
const SIGN: u32 = 32;
const NEWLINE: u32 = 40;
const CONTINUATION: u32 = 48;

/// The lead bytes C2, E2, EF and F0 start signs, box drawing, full-width punctuation and emoji.
pub const fn starts_letter(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || (byte >= 0xc3 && byte < 0xef && byte != 0xe2)
}

/// The sum of a block's entries is its census.
static ENTRIES: [u64; 256] = {
    let mut entries = [0; 256];
    let mut index = 0;
    while index < 256 {
        let byte = index as u8;
        let class = match byte {
            _ if starts_letter(byte) => 1 << LETTER,
            b'0'..=b'9' => 1 << DIGIT,
            0x80..=0xbf => 1 << CONTINUATION,
            b'\n' => 1 << NEWLINE,
            b'!'.. => 1 << SIGN,
            _ => 0,
        };
        let alike = if byte.is_ascii_digit() { b'0' } else { byte };
        entries[index] = class | mix(alike as u64) >> 56;
        index += 1;
    }
    entries
};

/// A bit for each of eight bytes whose upper half is the seed.
#[inline(always)]
fn sampled(rolls: [u8; 8], seed: u8) -> u64 {
    const ONES: u64 = 0x0101_0101_0101_0101;
    let differences = (u64::from_le_bytes(rolls) >> 4 & (0x0f * ONES)) ^ (u64::from(seed) * ONES);
    let equal = !(differences + 0x0f * ONES) >> 4 & ONES;
    // The product gathers the lowest bit of each byte in its top byte.
    equal.wrapping_mul(0x0102_0408_1020_4080) >> 56
}

pub struct Census {
    pub letters: u8,
    pub digits: u8,
    pub signs: u8,
    pub newlines: u8,
    /// Bytes that do not start a code point.
    pub continuations: u8,
}

impl Census {
    /// Also gives a bit for each byte that ends an anchor. An anchor depends on the last four bytes, all digits being alike.
    #[inline]
    pub fn take(block: &[u8; BLOCK], roll: &mut u32, seed: u8) -> (Self, u64) {
        let (mut sum, mut rolls) = (0, [[0_u8; 8]; BLOCK / 8]);
        for (bytes, rolls) in block.as_chunks::<8>().0.iter().zip(&mut rolls) {
            for (&byte, rolled) in bytes.iter().zip(rolls) {
                let entry = ENTRIES[usize::from(byte)];
                sum += entry;
                *roll = roll.wrapping_mul(4).wrapping_add(entry as u32);
                *rolled = *roll as u8;
            }
        }
        let anchors = rolls.iter().rev().fold(0, |anchors, &rolls| anchors << 8 | sampled(rolls, seed));
        let count = |class: u32| (sum >> class) as u8;
        (
            Self {
                letters: count(LETTER),
                digits: count(DIGIT),
                signs: count(SIGN),
                newlines: count(NEWLINE),
                continuations: count(CONTINUATION),
            },
            anchors,
        )
    }
}

/// Whether the newest block repeats with a period of at most sixteen bytes.
pub fn is_short_cycle(window: &Window) -> bool {
    (1..=16).any(|period| window[BLOCK..] == window[BLOCK - period..][..BLOCK])
}
