//! Private keys and `<private>` text.

use std::ops::Range;

use super::{Source, behind};
use crate::base::pattern::PRIVATE_EDGE;

/// An unmatched opening reaches to the end, and an unmatched closing back to the block before it.
pub(super) fn of(source: Source, text: &str) -> Vec<Range<usize>> {
    let Marked { closed, mut unmatched } = Marked::in_text(text);
    unmatched.retain(|(tag, _)| match source {
        _ if !text[tag.clone()].starts_with('<') => true,
        Source::Captured => true,
        Source::Typed => !is_mentioned(text, tag),
        Source::Skill | Source::Script => false,
    });
    closed.into_iter().chain(unmatched.into_iter().map(|(_, reach)| reach)).collect()
}

fn is_mentioned(text: &str, tag: &Range<usize>) -> bool {
    behind(text, tag.start, 1) == "`" || text[tag.end..].starts_with(" tag")
}

#[derive(Default)]
pub struct Marked {
    pub closed: Vec<Range<usize>>,
    /// Each lone edge, with the text that it covers.
    pub unmatched: Vec<(Range<usize>, Range<usize>)>,
}

impl Marked {
    pub fn in_text(text: &str) -> Self {
        let mut marked = Self::default();
        let (mut depth, mut opening, mut last_end) = (0_usize, 0..0, 0);
        for edge in PRIVATE_EDGE.ranges(text) {
            let closes = ["/", "END", "Private-MAC"].iter().any(|sign| text[edge.clone()].contains(sign));
            match (closes, depth) {
                (false, 0) => opening = edge.clone(),
                (true, 0) => marked.unmatched.push((edge.clone(), last_end..edge.end)),
                (true, 1) => marked.closed.push(opening.start..edge.end),
                _ => {}
            }
            depth = if closes { depth.saturating_sub(1) } else { depth + 1 };
            if depth == 0 {
                last_end = edge.end;
            }
        }
        marked.unmatched.extend((depth > 0).then(|| (opening.clone(), opening.start..text.len())));
        marked
    }
}
