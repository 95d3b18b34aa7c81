//! Tells the language of a text by a vote of its common words, letters and endings.

use unicode_normalization::UnicodeNormalization;

use super::fold::fold;
use super::is_letter;
use super::tables::{self, Alphabet, ENGLISH, LANGUAGES};
use crate::base::{hash, text};

/// The opening is the writer's own. What follows is often a pasted log.
const SAMPLE_CHARACTERS: usize = 500;

/// What a word, an accented letter or an ending is worth. A lone ASCII letter may be a variable, and gets 1.
const VOTE: u16 = 2;

/// Shorter words have a foreign ending by chance.
const LONG_WORD_BYTES: usize = 8;

type Votes = [u16; 64];

/// The language of a text in each alphabet, so that Russian prose stays Russian beside any amount of English.
pub struct Languages {
    /// Own votes, then those of the context, which break ties.
    votes: [Votes; 2],
    /// The language of the words in Latin letters, if it can be told.
    latin: Option<usize>,
}

impl Languages {
    pub fn of(text: &str) -> Self {
        Self::in_context(text, "")
    }

    /// Where `text` is too short to tell, `context` decides.
    pub fn in_context(text: &str, context: &str) -> Self {
        let (own, other) = (count_votes(text), count_votes(context));
        let latin = latin_language(&own, &other).or_else(|| latin_language(&other, &own));
        Self { votes: [own, other], latin }
    }

    pub fn is_english(&self) -> bool {
        self.latin == Some(ENGLISH)
    }

    /// A word's language, unless that is English or unknown.
    pub(super) fn foreign(&self, word: &str) -> Option<usize> {
        match Alphabet::of(word)? {
            Alphabet::Latin => self.latin.filter(|&language| language != ENGLISH),
            alphabet => winner(alphabet, &self.votes[0], &self.votes[1]),
        }
    }

    /// Whether a word is a function word of a language other than English.
    pub fn is_function_word(&self, word: &str) -> bool {
        self.foreign(word).is_some_and(|language| tables::is_function_word(&fold(&word.to_lowercase()), language))
    }
}

fn winner(alphabet: Alphabet, votes: &Votes, tie_break: &Votes) -> Option<usize> {
    // In reverse, since the last of equals is taken.
    (0..LANGUAGES.len())
        .rev()
        .filter(|&language| LANGUAGES[language].alphabets.contains(&alphabet))
        .max_by_key(|&language| (votes[language], tie_break[language]))
}

fn latin_language(votes: &Votes, tie_break: &Votes) -> Option<usize> {
    let best = winner(Alphabet::Latin, votes, tie_break)?;
    if votes[best] >= votes[ENGLISH] + VOTE {
        return Some(best);
    }
    // One English word proves little: "in", "no" and "fix" are met in many languages.
    (votes[ENGLISH] >= 2 * VOTE).then_some(ENGLISH)
}

/// Each word and letter votes once, so that a repeated variable cannot decide.
fn count_votes(text: &str) -> Votes {
    let words = hash::set(prose_words(text::head(text, SAMPLE_CHARACTERS)));
    let letters = hash::set(words.iter().flat_map(|word| word.chars()).filter(|c| !c.is_ascii()));
    let mut votes: Votes = [0; 64];
    for word in &words {
        let folded = fold(word);
        let (mask, is_long) = (tables::languages_with(&folded), folded.len() >= LONG_WORD_BYTES);
        for (number, language) in LANGUAGES.iter().enumerate() {
            if mask & (1 << number) != 0 || (is_long && language.endings.iter().any(|&end| folded.ends_with(end))) {
                votes[number] += if word.len() == 1 { 1 } else { VOTE };
            }
        }
    }
    for letter in letters {
        for (number, language) in LANGUAGES.iter().enumerate() {
            if language.letters.contains(letter) {
                votes[number] += VOTE;
            }
        }
    }
    votes
}

/// In lower case, without paths, flags, identifiers and acronyms.
fn prose_words(text: &str) -> Vec<String> {
    let is_shouted = !text.contains(char::is_lowercase);
    let mut words: Vec<String> = Vec::new();
    for piece in text.split_whitespace() {
        let piece = piece.trim_matches(|c: char| ",.;:!?\"()*¿¡«»“”„…،؟।".contains(c));
        if piece.starts_with('-') || !piece.chars().all(|c| is_letter(c) || "'’-\u{200c}".contains(c)) {
            continue;
        }
        // A hyphen joins names such as `de-DE` and `el-table`, whose short parts are no words.
        let shortest = if piece.contains('-') { 4 } else { 1 };
        for word in piece.split(|c| !is_letter(c)) {
            let is_plain = is_shouted || !word.chars().skip(1).any(char::is_uppercase);
            if is_plain && word.len() >= shortest && Alphabet::of(word).is_some() {
                words.push(lower_case(word));
            }
        }
    }
    words
}

/// Composed, as the stemmers expect it.
pub fn lower_case(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    // The Turkish İ would keep its dot as a mark.
    word.to_lowercase().replace("i\u{307}", "i").as_str().nfc().collect()
}
