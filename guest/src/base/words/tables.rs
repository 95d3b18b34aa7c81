//! The tables that the build script made from `languages.rs`.

use snowball_stemmers_rs::{Algorithm, Stemmer};

#[derive(PartialEq, Clone, Copy)]
pub enum Alphabet {
    Latin,
    Greek,
    Cyrillic,
    Armenian,
    Hebrew,
    Arabic,
    Devanagari,
    Tamil,
}

impl Alphabet {
    /// By a word's first letter. Scripts that no stemmer covers have none.
    pub fn of(word: &str) -> Option<Self> {
        match word.chars().next()? {
            'A'..='Z' | 'a'..='z' | '\u{c0}'..='\u{24f}' | '\u{1e00}'..='\u{1eff}' => Some(Self::Latin),
            '\u{370}'..='\u{3ff}' | '\u{1f00}'..='\u{1fff}' => Some(Self::Greek),
            '\u{400}'..='\u{52f}' => Some(Self::Cyrillic),
            '\u{531}'..='\u{58f}' => Some(Self::Armenian),
            '\u{5d0}'..='\u{5f2}' => Some(Self::Hebrew),
            '\u{600}'..='\u{6ff}' => Some(Self::Arabic),
            '\u{900}'..='\u{97f}' => Some(Self::Devanagari),
            '\u{b80}'..='\u{bff}' => Some(Self::Tamil),
            _ => None,
        }
    }
}

pub struct Language {
    /// English has none: `english.rs` stems it.
    pub stemmer: Option<fn() -> Stemmer>,
    pub alphabets: &'static [Alphabet],
    /// Letters that point to it.
    pub letters: &'static str,
    /// Endings of long words that point to it, without accents.
    pub endings: &'static [&'static str],
}

/// A language is known by its place in `LANGUAGES`, which is also its bit in a mask.
pub const ENGLISH: usize = 0;

// Each of `WORDS` is a start and a length in `TEXT`, and a place in `MASKS`.
include!(concat!(env!("OUT_DIR"), "/words.rs"));

fn masks(folded: &str) -> (u64, u64) {
    WORDS
        .binary_search_by(|&(start, length, _)| {
            TEXT.as_bytes()[start as usize..][..usize::from(length)].cmp(folded.as_bytes())
        })
        .map_or((0, 0), |at| MASKS[usize::from(WORDS[at].2)])
}

/// The mask of the languages in which a word is a function word or a generic one.
pub fn languages_with(folded: &str) -> u64 {
    masks(folded).0
}

pub fn is_function_word(folded: &str, language: usize) -> bool {
    masks(folded).1 & (1 << language) != 0
}

pub fn is_generic_stem(stem: &str) -> bool {
    GENERIC_STEMS.binary_search(&stem).is_ok()
}

/// A stemmer that panics would cost the whole call.
#[test]
fn every_stemmer_takes_any_word() {
    let words = WORDS.iter().map(|&(start, length, _)| &TEXT[start as usize..][..usize::from(length)]);
    for word in words.chain(["ñ", "ßß", "aя", "éé\u{301}", "ё\u{94d}", "ação", "ığı", "a𝒶s"]) {
        for stemmer in LANGUAGES.iter().filter_map(|language| language.stemmer) {
            let _ = stemmer().stem(word);
        }
    }
}
