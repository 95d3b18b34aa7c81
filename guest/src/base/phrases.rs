//! Finds set phrases in what people write, in any script and case. A list is in lower case, with `|` between
//! its phrases. Unlike a pattern, it adds only its own bytes to the component.

use std::ops::Range;

use super::text::is_cjk;

/// What stands between a phrase and the words that follow it.
const PAUSES: [char; 14] = [' ', ',', ':', ';', '.', '!', '—', '–', '，', '：', '、', '；', '。', '！'];

fn fold(c: char) -> char {
    if c == '’' { '\'' } else { c.to_lowercase().next().unwrap_or(c) }
}

/// Whether `c` is part of a word in a script that puts spaces around its words.
pub fn is_spaced_letter(c: char) -> bool {
    (c.is_alphanumeric() || c == '_') && !is_cjk(c)
}

/// Whether the text goes on with the word before it, as in "no-op" and "can't".
fn continues_word(rest: &str) -> bool {
    rest.strip_prefix(['-', '\'', '’']).unwrap_or(rest).starts_with(is_spaced_letter)
}

/// The bytes that `phrase` takes at the start of `text`.
fn opening_bytes(text: &str, phrase: &str) -> Option<usize> {
    let mut chars = text.chars();
    for wanted in phrase.chars() {
        if fold(chars.next()?) != wanted {
            return None;
        }
    }
    let rest = chars.as_str();
    let splits_word = phrase.ends_with(is_spaced_letter) && continues_word(rest);
    (!splits_word).then_some(text.len() - rest.len())
}

/// What follows the longest phrase that opens the text.
pub fn strip<'a>(text: &'a str, list: &str) -> Option<&'a str> {
    let bytes = list.split('|').filter_map(|phrase| opening_bytes(text, phrase)).max()?;
    Some(&text[bytes..])
}

pub fn opens(text: &str, list: &str) -> bool {
    strip(text, list).is_some()
}

pub fn skip_pause(text: &str) -> &str {
    text.trim_start_matches(PAUSES)
}

/// The text past all the phrases that open it, and the pauses after them.
pub fn skip<'a>(mut text: &'a str, list: &str) -> &'a str {
    while let Some(rest) = strip(text, list) {
        text = skip_pause(rest);
    }
    text
}

/// The first phrase in the text, and the longest of those that start there.
pub fn find(text: &str, list: &str) -> Option<Range<usize>> {
    let phrases: Vec<(char, &str)> =
        list.split('|').filter_map(|phrase| Some((phrase.chars().next()?, phrase))).collect();
    let mut before = ' ';
    for (at, c) in text.char_indices() {
        let is_inside_word = is_spaced_letter(c) && (is_spaced_letter(before) || before == '-');
        before = c;
        if is_inside_word || c == ' ' {
            continue;
        }
        let first = fold(c);
        let candidates = phrases.iter().filter(|(own, _)| *own == first);
        if let Some(bytes) = candidates.filter_map(|(_, phrase)| opening_bytes(&text[at..], phrase)).max() {
            return Some(at..at + bytes);
        }
    }
    None
}

pub fn has(text: &str, list: &str) -> bool {
    find(text, list).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_is_whole_words_in_any_case() {
        assert_eq!(strip("No need, thanks", "no|no need"), Some(", thanks"));
        assert_eq!(strip("No-op it", "no"), None);
        assert_eq!(skip("OK, and please go", "ok|and|please"), "go");
        assert_eq!(find("Так, ВСЕГДА", "всегда"), Some(8..20));
        assert!(has("That’s fine", "that's fine") && has("请用pnpm安装", "pnpm") && !has("pnpm", "npm"));
    }
}
