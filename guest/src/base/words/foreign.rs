//! The terms of prose in a language other than English, which are Snowball's stems under a mark.

use super::detect::lower_case;
use super::fold::fold;
use super::tables::{self, LANGUAGES};
use super::{Languages, STEM_MARK, Token, english, is_generic, is_letter};
use crate::base::text;

/// Longer runs are no words.
const LONGEST_CHARACTERS: usize = 40;
/// With its mark, a stem must fit the 64 bytes of a term.
const STEM_BYTES: usize = 60;
const ACRONYM_LETTERS: usize = 4;

/// Whether a run is one word, and no identifier.
pub fn is_word(run: &str) -> bool {
    text::length(run) <= LONGEST_CHARACTERS && run.chars().all(is_letter) && english::parts(run).len() == 1
}

/// Whether the text around a word makes it a part of a path or of code.
pub fn is_in_code(before: &str, after: &str) -> bool {
    before.ends_with(['/', '\\', '`', '.', '@', '$', '<'])
        || after.starts_with(['/', '\\', '`', '(', '='])
        || after.strip_prefix('.').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_lowercase()))
}

/// No term for a function word, and else one. Names from code stay plain, so that they match paths and calls.
pub fn terms(word: &str, language: usize, is_in_code: bool) -> Vec<String> {
    let lower = lower_case(word);
    let folded = fold(&lower);
    if text::length(&folded) < 2 || english::is_stop_word(&folded) || tables::is_function_word(&folded, language) {
        return Vec::new();
    }
    let is_acronym = word.len() <= ACRONYM_LETTERS && word.bytes().all(|byte| byte.is_ascii_uppercase());
    let is_plain = word.is_ascii() && (is_in_code || is_acronym || is_generic(&english::stem(&folded)));
    match LANGUAGES[language].stemmer {
        Some(stemmer) if !is_plain => {
            let stem = fold(&stemmer().stem(&lower));
            vec![marked(if text::length(&stem) < 2 { &folded } else { &stem })]
        }
        _ => english::terms(word),
    }
}

fn marked(stem: &str) -> String {
    format!("{STEM_MARK}{}", &stem[..stem.floor_char_boundary(STEM_BYTES)])
}

/// The other terms under which a record may hold a word of a query.
///
/// The record may have been read as another language, or typed with other accents, and then its stem
/// is not the query's. A stem nearly always starts its word, so the word's beginnings are tried.
pub fn variants(token: &Token, languages: &Languages) -> Vec<String> {
    if token.term.starts_with(|c| c == '_' || text::is_cjk(c)) {
        return Vec::new();
    }
    let is_stem = token.term.starts_with(STEM_MARK);
    let mut variants = if is_stem { english::terms(token.written) } else { vec![marked(&token.term)] };
    if !is_word(token.written) {
        return variants;
    }
    let folded = fold(&lower_case(token.written));
    variants.push(marked(&folded));
    if is_stem || !languages.is_english() {
        // The shorter a beginning, the likelier that it is another word's stem.
        let shortest = match text::length(&folded) {
            0..=5 => 3,
            6..=9 => 4,
            _ => 5,
        };
        variants.extend(folded.char_indices().skip(shortest).map(|(end, _)| marked(&folded[..end])));
    }
    variants
}
