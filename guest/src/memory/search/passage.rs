//! The stretch of a document that best shows why a search found it.

use pawl_protocol::console::answer::Part;

use crate::base::phrases::is_spaced_letter;
use crate::base::{prose, text};

const LONGEST: usize = 400;
/// Matches this many bytes apart are shown together.
const REACH: usize = 250;
/// A passage goes back at most so many bytes for the start of its sentence.
const LEAD: usize = 140;
const MOST_HITS: usize = 20;

/// A word of the query.
pub struct Needle {
    /// In lower case: how the word was written, and how its other forms begin.
    pub spellings: Vec<String>,
    pub weight: f64,
}

#[derive(Default)]
pub struct Passage {
    pub part: Part,
    pub text: String,
    /// How much of the query it has, from 0 to 1.
    pub share: f64,
}

/// In lower case, with every character at the byte where it was.
pub fn lowered(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars()
        .map(|c| c.to_lowercase().next().filter(|lower| lower.len_utf8() == c.len_utf8()).unwrap_or(c))
        .collect()
}

/// Where the words begin, each with its place among the needles, in order.
fn hits(text: &str, needles: &[Needle]) -> Vec<(usize, usize)> {
    let lower = lowered(text);
    let begins_word = |&at: &usize| {
        !text[..at].ends_with(|c| c != '_' && is_spaced_letter(c))
            || text[at..].starts_with(|c: char| c.is_uppercase() || text::is_cjk(c))
    };
    let mut hits = Vec::new();
    for (number, needle) in needles.iter().enumerate() {
        let places = needle.spellings.iter().flat_map(|spelling| lower.match_indices(spelling).map(|(at, _)| at));
        hits.extend(places.filter(begins_word).take(MOST_HITS).map(|at| (at, number)));
    }
    hits.sort_unstable();
    hits
}

/// Where the most telling words stand close together, and their weight.
fn densest(text: &str, needles: &[Needle]) -> (usize, f64) {
    let (hits, mut best) = (hits(text, needles), (0, 0.0));
    for (first, &(start, _)) in hits.iter().enumerate() {
        let near = hits[first..].iter().take_while(|(at, _)| *at < start + REACH).map(|(_, number)| *number);
        let weight: f64 = crate::base::hash::set(near).into_iter().map(|number| needles[number].weight).sum();
        if weight > best.1 {
            best = (start, weight);
        }
    }
    best
}

/// The reason for a decision mostly follows it, so a passage runs on past its match.
fn from(text: &str, at: usize) -> String {
    let earliest = text.ceil_char_boundary(at.saturating_sub(LEAD));
    let lead = &text[earliest..at];
    let stop = ["\n", ". ", "。"].iter().filter_map(|stop| Some(lead.rfind(stop)? + stop.len())).max();
    let (mark, start) = match stop {
        _ if earliest == 0 => ("", 0),
        Some(stop) => ("", earliest + stop),
        None => ("…", earliest + lead.find(' ').unwrap_or(0)),
    };
    format!("{mark}{}", prose::shorten(&text::one_line(text::head(&text[start..], 2 * LONGEST)), LONGEST))
}

pub fn best(parts: &[(Part, String)], needles: &[Needle]) -> Passage {
    let mut best: Option<(f64, Part, &str, usize)> = None;
    for (part, text) in parts {
        let (at, weight) = densest(text, needles);
        if best.is_none_or(|(heaviest, ..)| weight > heaviest) {
            best = Some((weight, *part, text, at));
        }
    }
    let whole = needles.iter().map(|needle| needle.weight).sum::<f64>().max(f64::MIN_POSITIVE);
    best.map(|(weight, part, text, at)| Passage { part, text: from(text, at), share: weight / whole })
        .unwrap_or_default()
}

#[test]
fn a_passage_begins_with_the_sentence_that_has_the_words() {
    let needles = ["sqlite", "dat"].map(|word| Needle { spellings: vec![word.to_owned()], weight: 1.0 });
    let answer = format!("{}We keep the Data in SQLite. It needs no server.", "I updated İt all. ".repeat(30));
    let parts = [(Part::Answer, answer), (Part::Prompt, "Is SQLite enough?".to_owned())];
    let Passage { part, text, share } = best(&parts, &needles);
    assert_eq!((part, text.as_str(), share), (Part::Answer, "We keep the Data in SQLite. It needs no server.", 1.0));
}
