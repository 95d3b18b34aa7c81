//! Reads the value after a label, and tells a secret from code and prose.

use std::ops::Range;

use super::{ahead, span};
use crate::base::pattern::{CODE_VALUE, PLACEHOLDER};
use crate::base::text::{self, contains_any};

/// How much of a value decides whether it is a secret.
const JUDGED_BYTES: usize = 64;

const QUOTES: [(&str, &str); 9] = [
    ("\\\\\\\"", "\\\\\\\""),
    ("\\\"", "\\\""),
    ("\"\"\"", "\"\"\""),
    ("\"", "\""),
    ("'", "'"),
    ("`", "`"),
    ("“", "”"),
    ("«", "»"),
    ("「", "」"),
];

/// What a value must be like to be taken for a secret. The surer its label, the less.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// Anything but a placeholder, as in a shell's variable.
    Anything,
    /// Anything but a placeholder or code.
    NotCode,
    /// Letters with digits or signs, as people choose passwords.
    Mixed,
    /// What a machine made.
    Random,
}

/// The secret that begins at `at`, without its quotes. In a URL's query, `&` ends it.
pub fn read(text: &str, at: usize, need: Need, is_in_query: bool) -> Option<Range<usize>> {
    let at = at + string_prefix(&text[at..]);
    if let Some((opening, closing)) = QUOTES.iter().find(|(opening, _)| text[at..].starts_with(opening)) {
        let start = at + opening.len();
        let head = ahead(text, start, JUDGED_BYTES);
        let head = &head[..quoted_length(head, closing)];
        // What closes a string that ended in the label, as in `ask("Password: ")`.
        let is_outside = head.starts_with([' ', '\t']) || text::starts_with_any(head, &[", ", ");", ") ", "))", "},"]);
        let is_secret = !is_outside && !text::among(head, ") , ; ]") && fits(head, need);
        return is_secret.then(|| start..start + quoted_length(&text[start..], closing));
    }
    let head = ahead(text, at, JUDGED_BYTES);
    let head = &head[..bare_length(head, is_in_query)];
    let value = without_punctuation(head);
    let is_code = || need > Need::Anything && is_code(value, &head[value.len()..]);
    if !fits(value, need) || is_path(value) || is_code() {
        return None;
    }
    Some(at..at + without_punctuation(&text[at..at + bare_length(&text[at..], is_in_query)]).len())
}

/// The length of what marks a kind of string, as in `b"…"` or `@"…"`, or of Markdown's bold.
fn string_prefix(text: &str) -> usize {
    match text.as_bytes() {
        [b'@' | b'b' | b'r' | b'u' | b'L' | b'N', b'"' | b'\'', ..] => 1,
        [b'*', b'*', next, ..] if next.is_ascii_alphanumeric() || *next == b'`' => 2,
        _ => 0,
    }
}

fn quoted_length(text: &str, closing: &str) -> usize {
    let bytes = text.as_bytes();
    let ends = |&at: &usize| {
        let closes = bytes[at] == closing.as_bytes()[0] && bytes[at..].starts_with(closing.as_bytes());
        bytes[at] == b'\n' || (closes && !bytes[..at].ends_with(b"\\"))
    };
    (0..bytes.len()).find(ends).unwrap_or(bytes.len())
}

fn bare_length(text: &str, is_in_query: bool) -> usize {
    let ends = |&(at, c): &(usize, char)| match c {
        '"' | '\\' | '`' => true,
        '\'' => !text[at + 1..].starts_with(|next: char| next.is_ascii_alphanumeric()) || at == 0,
        '&' => is_in_query || text[at + 1..].starts_with('&'),
        '<' => text[at + 1..].starts_with('/'),
        // The next part of a connection string.
        ';' => {
            ahead(text, at + 1, 24).trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == ' ').starts_with('=')
        }
        _ if c.is_ascii() => c <= ' ',
        _ => c.is_whitespace() || text::is_cjk(c) || "，。；、）…".contains(c),
    };
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}

fn without_punctuation(value: &str) -> &str {
    let value = value.trim_end_matches([',', ';', ')', '.', ':']);
    let value = if value.contains('{') { value } else { value.trim_end_matches(['}', ',', ')']) };
    value.strip_suffix("**").filter(|rest| !rest.ends_with('*')).unwrap_or(value)
}

fn fits(value: &str, need: Need) -> bool {
    let is_enough = match need {
        Need::Anything | Need::NotCode => value.contains(char::is_alphanumeric),
        Need::Mixed => is_mixed(value),
        Need::Random => is_random(value) || (value.len() >= 24 && is_hex(value.trim_start_matches("0x"))),
    };
    is_enough && !is_placeholder(value)
}

pub fn is_placeholder(value: &str) -> bool {
    PLACEHOLDER.is_match(value)
}

fn is_path(value: &str) -> bool {
    text::starts_with_any(value, &["~/", "./", "../", "http://", "https://"])
        || (value.starts_with('/') && !is_random(value) && !value.contains(['+', '=']))
}

/// `punctuation` is what followed the value.
fn is_code(value: &str, punctuation: &str) -> bool {
    if is_random(value) {
        return false;
    }
    let is_name = value.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_.?!&*:<>[]".contains(&byte));
    let is_member = value.contains('.') && !value.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'.');
    let names_secret = || contains_any(&value.to_ascii_lowercase(), &["passw", "token", "secret", "key", "credential"]);
    let is_compound = value.contains('_') || value.bytes().skip(1).any(|byte| byte.is_ascii_uppercase());
    let ends_expression = punctuation.starts_with([',', ';', ')']);
    CODE_VALUE.is_match(value)
        || (is_name && (is_member || names_secret() || ((is_compound || value.contains('.')) && ends_expression)))
}

pub fn is_hex(value: &str) -> bool {
    !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether it changes between digits, capitals and small letters as no name does.
pub fn is_random(word: &str) -> bool {
    let kind = |byte: u8| match byte {
        b'0'..=b'9' => 1,
        b'A'..=b'Z' => 2,
        b'a'..=b'z' => 4,
        _ => 0_u8,
    };
    if word.len() < 12 {
        return false;
    }
    let (mut kinds, mut changes, mut lone_capitals, mut last) = (0, 0, 0, 0);
    for byte in word.bytes() {
        if !byte.is_ascii_alphanumeric() && !b"+/=_-.~".contains(&byte) {
            return false;
        }
        let own = kind(byte);
        changes += usize::from(own != last && own != 0 && last != 0);
        // In a name, a capital begins a word.
        lone_capitals += usize::from(last == 2 && own != 4);
        (kinds, last) = (kinds | own, own);
    }
    let is_unlike_name = 10 * lone_capitals >= word.len();
    match kinds {
        7 => 2 * changes >= word.len() || (is_unlike_name && word.len() >= 20 && 8 * changes >= 3 * word.len()),
        6 => is_unlike_name && word.len() >= 20 && 5 * changes >= 2 * word.len(),
        _ => false,
    }
}

/// Whether it could be a password, and not a word, a file, a version or a count.
fn is_mixed(value: &str) -> bool {
    if is_random(value) {
        return true;
    }
    let has = |is: fn(char) -> bool| value.contains(is);
    let has_sign = value.trim_end_matches('!').contains(['!', '@', '#', '$', '%', '^', '&', '*', '+']);
    let is_file = value.rsplit_once('.').is_some_and(|(_, ending)| (1..=4).contains(&ending.len()));
    let is_measure = value.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-').len() <= 3;
    let count = |is: fn(&u8) -> bool| value.bytes().filter(is).count();
    let has_shuffled_case =
        value.len() >= 10 && 3 * count(u8::is_ascii_uppercase).min(count(u8::is_ascii_lowercase)) >= value.len() - 2;
    value.len() >= 6
        && has(char::is_alphabetic)
        && (has(|c| c.is_ascii_digit()) || has_sign || has_shuffled_case)
        && !(is_file || is_measure || has(char::is_whitespace))
        && !(value.len() < 24 && value.contains(['/', '(', '[', '{', '<', '=', ':']))
        && !value.starts_with(['-', '@', '$', '#'])
}

/// Whether it is only words, such as `postgres` or `press Enter`, or a user's name and such a word.
pub fn is_plain(value: &str) -> bool {
    let is_word = |word: &str| {
        let start = span(word, |byte| byte.is_ascii_uppercase());
        text::length(word) <= 16 && word[start..].chars().all(|c| c.is_alphabetic() && !c.is_ascii_uppercase())
    };
    value.split([' ', '-', '_', ':']).all(is_word)
}
