//! The plain terms of a word: those of English, and of code in any language.

use regex_automata::util::lazy::Lazy;

use super::fold::fold;
use super::is_letter;
use crate::base::hash::Map;
use crate::base::text;

/// Function words and chat, which a small store has no statistics to silence.
const STOP: &str = "about after again all also am an and any are as at be because been before being both but by can could did do does doing don \
    done each for from get go got had has have he hello help her here hey hi his how if in into is it its just know let like ll looking me might more \
    most much must my need no not now of off ok okay on once one only or other our out over please re redacted same she should so some still such sure than \
    thank thanks that the their them then there these they this those to too up us ve very want was we were what when where which while who why will \
    with would yes you your";

static STOP_WORDS: Lazy<Map<&str, ()>> = Lazy::new(|| STOP.split_whitespace().map(|word| (word, ())).collect());

/// Longer runs are hashes and encoded data.
const LONGEST_BYTES: usize = 48;

pub fn is_stop_word(word: &str) -> bool {
    STOP_WORDS.contains_key(word)
}

pub fn stem(word: &str) -> String {
    if let Some(root) = word.strip_suffix("ies").or_else(|| word.strip_suffix("ied")).filter(|_| word.len() > 4) {
        return format!("{root}y");
    }
    let word = word.strip_suffix('s').filter(|root| root.len() > 2 && !root.ends_with(['s', 'u'])).unwrap_or(word);
    let endings = [("ing", 3), ("ed", 3), ("ion", 4), ("er", 4)];
    let word = endings
        .iter()
        .find_map(|(ending, least)| word.strip_suffix(ending).filter(|root| root.len() >= *least))
        .unwrap_or(word);
    match word.as_bytes() {
        // parse and parsing, log and logging
        [_, _, .., before, last] if last.is_ascii() && (*last == b'e' || last == before) => {
            word[..word.len() - 1].to_owned()
        }
        _ => word.to_owned(),
    }
}

/// The parts of `snake_case`, `camelCase` and `HTTPServer`, without digits.
pub fn parts(word: &str) -> Vec<String> {
    let mut parts = vec![String::new()];
    let (mut before, mut chars) = (' ', word.chars().peekable());
    while let Some(c) = chars.next() {
        let starts_part =
            c.is_uppercase() && (!before.is_uppercase() || chars.peek().is_some_and(|next| next.is_lowercase()));
        if starts_part || !is_letter(c) {
            parts.push(String::new());
        }
        if let Some(part) = parts.last_mut().filter(|_| is_letter(c)) {
            if c.is_ascii() { part.push(c.to_ascii_lowercase()) } else { part.extend(c.to_lowercase()) }
        }
        before = c;
    }
    parts.retain(|part| !part.is_empty());
    parts
}

/// An identifier counts by its parts, and whole under a leading `_`.
pub fn terms(word: &str) -> Vec<String> {
    if word.len() > LONGEST_BYTES {
        return Vec::new();
    }
    let mut parts = parts(word);
    if !word.is_ascii() {
        parts = parts.iter().map(|part| fold(part)).collect();
    }
    let mut terms: Vec<String> =
        parts.iter().filter(|part| text::length(part) > 1 && !is_stop_word(part)).map(|part| stem(part)).collect();
    if word.starts_with(|c: char| c.is_ascii_digit()) {
        return terms;
    }
    if word.contains(|c: char| c.is_ascii_digit()) {
        // The digits are what tells `E0432`, `utf8` or `s3` from their neighbours.
        terms.push(format!("_{}", fold(&word.to_lowercase()).replace('_', "")));
    } else if parts.len() > 1 {
        terms.push(format!("_{}", stem(&parts.concat())));
    }
    terms
}
