//! Hashes that are the same on every machine and in every release, as ids and keys are made of them.

use foldhash::fast::FixedState;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// For look-ups only: the order of iteration must never reach a result.
pub type Map<K, V> = hashbrown::HashMap<K, V, FixedState>;

pub fn of(parts: &[&str]) -> u64 {
    parts.iter().fold(0, |seed, part| xxh3_64_with_seed(part.as_bytes(), seed))
}

/// Twelve hex digits: short enough to type, and 48 bits to fit a posting.
pub fn id(parts: &[&str]) -> String {
    format!("{:012x}", of(parts) >> 16)
}

/// Sixteen hex digits, for keys made from text of any length.
pub fn key(parts: &[&str]) -> String {
    format!("{:016x}", of(parts))
}

/// The share of their union that two sorted sets have in common.
pub fn jaccard<T: Ord>(a: &[T], b: &[T]) -> f64 {
    let shared = a.iter().filter(|item| b.binary_search(item).is_ok()).count();
    if shared == 0 { 0.0 } else { shared as f64 / (a.len() + b.len() - shared) as f64 }
}

/// A sorted list without repeats.
pub fn set<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_unstable();
    items.dedup();
    items
}

/// A sample of a text's eight-letter sequences, to compare texts in any script without keeping them.
pub fn sketch(text: &str) -> Vec<u32> {
    const SAMPLES: usize = 48;
    let letters: String = text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    let bytes = if letters.len() < 8 { text.as_bytes() } else { letters.as_bytes() };
    let mut hashes = set(bytes.windows(bytes.len().clamp(1, 8)).map(|window| xxh3_64_with_seed(window, 0) as u32));
    hashes.truncate(SAMPLES);
    hashes
}
