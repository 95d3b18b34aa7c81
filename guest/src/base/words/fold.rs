//! Takes the accents off a word. The build script folds its tables with this same file.

use unicode_normalization::UnicodeNormalization;

/// A lower-case word as it would be typed in a hurry. The vowel signs of Indic scripts are letters, and stay.
pub fn fold(word: &str) -> String {
    if word.is_ascii() {
        return word.to_owned();
    }
    let mut folded = String::with_capacity(word.len());
    for c in word.nfd() {
        match c {
            // Accents, Hebrew points, Arabic vowels and the stretching stroke, and the Devanagari nukta.
            '\u{300}'..='\u{36f}'
            | '\u{591}'..='\u{5c7}'
            | '\u{64b}'..='\u{65f}'
            | '\u{670}'
            | '\u{640}'
            | '\u{93c}' => {}
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ı' => folded.push('i'),
            'ł' => folded.push('l'),
            'ø' => folded.push('o'),
            'đ' => folded.push('d'),
            'ς' => folded.push('σ'),
            // Arabic and Persian keyboards have different codes for yeh and kaf.
            '\u{649}' | '\u{6cc}' => folded.push('\u{64a}'),
            '\u{6a9}' => folded.push('\u{643}'),
            _ => folded.push(c),
        }
    }
    folded
}
