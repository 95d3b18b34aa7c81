//! Turns `languages.rs` into sorted static tables, so that a cold hook process builds none.

use std::collections::{BTreeMap, BTreeSet};

use snowball_stemmers_rs::{Algorithm, Stemmer};

use crate::fold::fold;
use crate::languages::{self, Language};

/// The source that `src/base/words/tables.rs` includes.
pub fn source() -> String {
    assert!(languages::ALL.len() <= 64, "a mask has a bit for each language");
    [language_table(), word_table(), generic_stems()].concat()
}

fn language_table() -> String {
    let mut source = String::from("pub static LANGUAGES: &[Language] = &[\n");
    for Language { algorithm, alphabets, letters, endings, .. } in languages::ALL {
        let alphabets: Vec<String> = alphabets.iter().map(|name| format!("Alphabet::{name}")).collect();
        let endings: Vec<&str> = endings.split_whitespace().collect();
        // Each algorithm is a constant of its own call, so that the unused ones are not linked.
        let stemmer = match algorithm {
            Algorithm::English => "None".to_owned(),
            _ => format!("Some(|| Stemmer::create(Algorithm::{algorithm:?}))"),
        };
        source += &format!(
            "Language {{ stemmer: {stemmer}, alphabets: &[{}], letters: {letters:?}, endings: &{endings:?} }},\n",
            alphabets.join(", ")
        );
    }
    source + "];\n"
}

fn word_table() -> String {
    // For each word, the languages that it votes for, and those in which it is a function word.
    let mut words: BTreeMap<String, (u64, u64)> = BTreeMap::new();
    for (number, language) in languages::ALL.iter().enumerate() {
        let content = spellings(language, language.content_words.split_whitespace());
        let listed = language.list.map(stop_words::get).unwrap_or_default().iter().copied();
        for word in spellings(language, listed.chain(language.function_words.split_whitespace())).difference(&content) {
            let masks = words.entry(word.clone()).or_default();
            masks.0 |= 1 << number;
            masks.1 |= 1 << number;
        }
        for word in spellings(language, language.generic_words.split_whitespace()) {
            words.entry(word).or_default().0 |= 1 << number;
        }
    }
    let masks: Vec<(u64, u64)> = words.values().copied().collect::<BTreeSet<_>>().into_iter().collect();
    let (mut text, mut entries) = (String::new(), Vec::new());
    for (word, own) in &words {
        entries.push((text.len(), word.len(), masks.binary_search(own).expect("every mask was collected")));
        text += word;
    }
    format!(
        "static TEXT: &str = {text:?};\n\
         static WORDS: &[(u32, u8, u16)] = &{entries:?};\n\
         static MASKS: &[(u64, u64)] = &{masks:?};\n"
    )
}

fn generic_stems() -> String {
    let mut stems = BTreeSet::new();
    for language in languages::ALL {
        let stemmer = Stemmer::create(language.algorithm);
        for word in language.generic_words.split_whitespace() {
            // Typed without its accents, a word may lose another ending.
            stems.insert(fold(&stemmer.stem(word)));
            stems.insert(fold(&stemmer.stem(&fold(word))));
        }
    }
    format!("static GENERIC_STEMS: &[&str] = &{:?};\n", Vec::from_iter(stems))
}

/// The words as the component looks them up. Phrases and abbreviations are left out, as it would never ask.
fn spellings<'a>(language: &Language, words: impl Iterator<Item = &'a str>) -> BTreeSet<String> {
    let mut spellings = BTreeSet::new();
    for word in words.map(|word| word.trim().to_lowercase()) {
        if word.is_empty() || word.contains(|c: char| c.is_ascii() && !c.is_ascii_alphabetic()) {
            continue;
        }
        if language.algorithm == Algorithm::Serbian {
            spellings.insert(serbian_cyrillic(&word));
        }
        spellings.insert(fold(&word));
    }
    spellings
}

/// Serbian borrows the Croatian list, which is in Latin letters only.
fn serbian_cyrillic(word: &str) -> String {
    let letters = || "abcčćdđefghijklmnoprsštuvzž".chars().zip("абцчћдђефгхијклмнопрсштувзж".chars());
    let word = word.replace("lj", "љ").replace("nj", "њ").replace("dž", "џ");
    word.chars().map(|c| letters().find(|(latin, _)| *latin == c).map_or(c, |(_, cyrillic)| cyrillic)).collect()
}
