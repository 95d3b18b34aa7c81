//! The same reasoning, recurring across the steps of a turn.

use serde::{Deserialize, Serialize};

use crate::base::hash::{jaccard, sketch};
use crate::base::text;

pub const RULE: &str = "recurring-reasoning";

/// Shorter thoughts, such as "Now the next file", recur honestly.
const SHORTEST_BYTES: usize = 120;
/// Batch work fills one template with another name each time, and stays below this.
const ALIKE: f64 = 0.75;
const KEPT: usize = 8;
const EARLIER_COPIES: usize = 3;

/// Sketches of a turn's recent reasoning.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Thoughts(pub Vec<Vec<u32>>);

impl Thoughts {
    /// How many times this reasoning has now come, if that is too many. The count then starts afresh.
    pub fn record(&mut self, reasoning: &str, patience: i32) -> Option<usize> {
        if reasoning.len() < SHORTEST_BYTES {
            return None;
        }
        let new = sketch(text::head(reasoning, 8000));
        let earlier = self.0.iter().filter(|old| jaccard(old, &new) >= ALIKE).count();
        if earlier >= EARLIER_COPIES * patience as usize / 100 {
            self.0.clear();
            return Some(earlier + 1);
        }
        self.0.push(new);
        text::keep_last(&mut self.0, KEPT);
        None
    }
}
