//! Secrets that follow a label: an assignment, a header, a flag, a call or a sentence.

use std::ops::Range;

use super::names::{self, Kind, Name};
use super::values::{self, Need};
use super::{ahead, behind, span};
use crate::base::pattern::{NAME_END, PAIRED_VALUE, SECRET_WORD, TYPE_THEN_VALUE};
use crate::base::text::{among, starts_with_any};

/// How far past a word such as "token" a value that looks random is taken for a secret.
const NEARBY_BYTES: usize = 48;
/// How many characters may stand between a label and its colon, as in "the password for the test database:".
const GAP_CHARS: usize = 40;

/// The longer ones come first.
const ASSIGNMENTS: [&str; 13] = ["!==", "===", "||=", ":=", "=>", "==", "!=", "?=", "<-", "=", ":", "：", "＝"];
/// "Is" and "to", in several languages.
const LINKS: [&str; 19] = [
    " is ", " was ", " to ", " ist ", " lautet ", " es ", " est ", " é ", " è ", " - ", " — ", " это ", "是", "为",
    "為", "改成", "は", "는", "은",
];
const SCHEMES: &str = "bearer basic token apikey api-key key bot oauth ssws negotiate ntlm jwt digest splunk";

pub fn values(text: &str, words: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    let mut at = 0;
    let next_word = |at: usize| match words.get(words.partition_point(|word| word.end <= at))? {
        word if word.start >= at => Some(word.clone()),
        _ => SECRET_WORD.find_from(text, at),
    };
    while let Some(word) = next_word(at) {
        at = names::end(text, &word);
        if let Some(secret) = names::around(text, word, at).and_then(|name| value_of(text, &name)) {
            at = secret.end;
            secrets.push(secret);
        }
    }
    secrets
}

/// The words soon after a word of `SECRET_WORD` that only a machine would make.
pub fn random_nearby(text: &str, words: &[Range<usize>]) -> Vec<Range<usize>> {
    let is_part = |byte: u8| byte.is_ascii_alphanumeric() || b"+_-".contains(&byte);
    let mut secrets = Vec::new();
    let mut at = 0;
    // These begin many other words, such as "assign".
    for word in words.iter().filter(|&word| !among(&text[word.clone()], "sig Sig SIG pw")) {
        if at <= word.start {
            at = word.end + span(&text[word.end..], is_part);
        }
        while at < text.len().min(word.end + NEARBY_BYTES) {
            let length = text.as_bytes()[at..].iter().take_while(|&&byte| is_part(byte)).count();
            let is_id = || {
                behind(text, at, 8).trim_end_matches(['"', '\\', ':', ' ', '=']).to_ascii_lowercase().ends_with("id")
            };
            if length >= 12 && values::is_random(&text[at..at + length]) && !is_id() {
                secrets.push(at..at + length);
            }
            at += length.max(1);
        }
    }
    secrets
}

fn blanks(text: &str, at: usize) -> usize {
    at + span(ahead(text, at, 40), |byte| byte == b' ' || byte == b'\t')
}

impl Kind {
    /// What its value needs to be, when it is plainly assigned.
    fn need(self) -> Need {
        match self {
            Self::Password | Self::Secret => Need::NotCode,
            Self::Doubtful | Self::Authorization | Self::Cookie => Need::Mixed,
            Self::Hint => Need::Random,
        }
    }
}

fn value_of(text: &str, name: &Name) -> Option<Range<usize>> {
    let (start, end) = (name.range.start, name.range.end);
    let (before, own) = (behind(text, start, 12), &text[start..end]);
    let closed = end + NAME_END.find_from(ahead(text, end, 12), 0).map_or(0, |found| found.end);
    let next = blanks(text, closed);
    let (rest, need) = (ahead(text, next, 80), name.kind.need());
    let is_capitals = own.is_ascii() && !own.contains(|c: char| c.is_ascii_lowercase());
    let read = |at: usize, need: Need| values::read(text, blanks(text, at), need, false);

    // A shell's variable that is being read, as in `$PWD` or `${TOKEN:0:8}`.
    if before.ends_with("${") && !rest.starts_with(":-") && !rest.starts_with(":=") {
        return None;
    }
    if let Some(typed) = TYPE_THEN_VALUE.find_from(rest, 0) {
        return read(next + typed.end, need);
    }
    if let Some(sign) = ASSIGNMENTS.iter().find(|sign| rest.starts_with(**sign) && !rest.starts_with("::")) {
        return assigned(text, name, next + sign.len());
    }
    if let Some(pair) = PAIRED_VALUE.find_from(ahead(text, end, 60), 0) {
        return read(end + pair.end, need);
    }
    let is_quote_at = |at: usize| starts_with_any(&text[blanks(text, at)..], &["\"", "'", "\\\"", "@\"", "`"]);
    // A default, as in `process.env.TOKEN || "…"`.
    if starts_with_any(rest, &["|| ", "?? ", "or "]) && is_quote_at(next + 2) {
        return read(next + 2, need.max(Need::Mixed));
    }
    match rest.bytes().next()? {
        b'>' if before.ends_with(['<', ':', '"']) => return read(next + 1, need),
        b'(' if is_quote_at(next + 1) && own.starts_with("set") => return read(next + 1, need),
        b'(' if is_quote_at(next + 1) && next == end => return read(next + 1, need.max(Need::Mixed)),
        b',' if is_quote_at(next + 1) && closed > end => return read(next + 1, need.max(Need::Mixed)),
        b'.' if rest.starts_with(".assign(") => return read(next + ".assign(".len(), need),
        b'|' if before.ends_with("| ") && rest.starts_with("| ") => return read(next + 1, need.max(Need::Mixed)),
        _ => {}
    }
    if next > closed && closed == end && !before.ends_with('$') {
        let is_flag = own.starts_with('-') && !rest.starts_with(['-', '<', '[']) && next == closed + 1;
        let is_set = before.strip_suffix(' ').is_some_and(|before| {
            among(before.rsplit(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default(), "ENV setx setenv")
        });
        let is_literal = is_quote_at(next) && !rest.starts_with('`') && (is_capitals || own.contains('_'));
        let is_named = name.kind == Kind::Password
            || (name.kind == Kind::Secret && own.contains(['_', '-']))
            || own.eq_ignore_ascii_case("bearer");
        let least = match () {
            () if is_flag || is_set || is_literal => Need::NotCode,
            () if is_named => Need::Mixed,
            () => Need::Random,
        };
        if let Some(secret) = read(next, need.max(least)) {
            return Some(secret);
        }
    }
    in_sentence(text, name, closed)
}

/// `at` follows the sign of an assignment.
fn assigned(text: &str, name: &Name, at: usize) -> Option<Range<usize>> {
    let (before, own) = (behind(text, name.range.start, 2), &text[name.range.clone()]);
    // Markdown's bold may close after the colon.
    let at = if starts_with_any(&text[at..], &["** ", "__ "]) { at + 2 } else { at };
    let start = blanks(text, at);
    let is_tight = at == name.range.end + 1 && start == at && text[..at].ends_with('=');
    let is_in_query = is_tight && before.ends_with(['?', '&']);
    // In a declaration, what has no quotes is an expression.
    let line = behind(text, name.range.start, 10).rsplit('\n').next().unwrap_or_default();
    let is_declared =
        text[..at].ends_with(" :=") || ["let ", "mut ", "const ", "var "].iter().any(|word| line.ends_with(word));
    let is_prose = matches!(before.as_bytes(), [letter, b' '] if letter.is_ascii_lowercase())
        && text[name.range.end..at].starts_with(':')
        && own.eq_ignore_ascii_case("token");
    let need = match name.kind {
        Kind::Authorization => return authorization(text, start),
        Kind::Cookie => return cookies(text, start),
        Kind::Hint if is_in_query => Need::Mixed,
        Kind::Password if is_tight && !own.contains(|c: char| c.is_ascii_lowercase()) => Need::Anything,
        _ if is_declared && text[start..].starts_with(|c: char| c.is_alphabetic() || c == '&') => Need::Random,
        _ if is_prose => Need::Mixed,
        kind => kind.need(),
    };
    let line_end = ["\n", "\r\n", "\\n", "|\n", ">-\n"].into_iter().find(|end| text[start..].starts_with(end));
    let secret = match line_end {
        Some(end) => values::read(text, blanks(text, start + end.len()), need.max(Need::Mixed), false)
            .filter(|secret| !text[secret.end..].starts_with([':', '(']) && !text[secret.clone()].contains('=')),
        None => values::read(text, start, need, is_in_query),
    }?;
    let shortest_code = if name.kind == Kind::Password { 4 } else { 8 };
    let is_count = secret.len() < shortest_code && text[secret.clone()].bytes().all(|byte| byte.is_ascii_digit());
    (!is_count).then_some(secret)
}

/// Where a header's value ends: at the end of its line or of the string that holds it.
fn header_end(text: &str, at: usize) -> usize {
    at + span(&text[at..], |byte| !b"\r\n\"'`\\".contains(&byte))
}

fn after_quote(text: &str, at: usize) -> usize {
    at + span(ahead(text, at, 4), |byte| b"\\\"'`".contains(&byte))
}

fn authorization(text: &str, at: usize) -> Option<Range<usize>> {
    let start = after_quote(text, at);
    let scheme =
        &text[start..start + span(ahead(text, start, 24), |byte| byte.is_ascii_alphanumeric() || byte == b'-')];
    if !text[start + scheme.len()..].starts_with(' ') || scheme.is_empty() {
        return values::read(text, at, Need::Mixed, false);
    }
    let value = blanks(text, start + scheme.len());
    let first = span(ahead(text, value, 24), |byte| byte.is_ascii_alphabetic() || byte == b'_');
    // Parameters, as in `Digest username="a", response="b"`.
    if first > 0 && starts_with_any(&text[value + first..], &["=\"", "=\\\"", "=AKIA", "=ASIA"]) {
        return Some(value..value + span(&text[value..], |byte| !b"\r\n'`".contains(&byte)));
    }
    let need = if among(&scheme.to_ascii_lowercase(), SCHEMES) { Need::NotCode } else { Need::Mixed };
    values::read(text, value, need, false).or_else(|| values::read(text, start, Need::Random, false))
}

/// Any of a header's cookies may be the session's.
fn cookies(text: &str, at: usize) -> Option<Range<usize>> {
    let start = after_quote(text, at);
    let first = span(ahead(text, start, 64), |byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
    let value = text[start + first..].strip_prefix('=').filter(|_| first > 0);
    match value {
        Some(value) if value.starts_with(['$', '{', '=', '>', '<']) => None,
        Some(_) => Some(start..header_end(text, start)),
        None => values::read(text, at, Need::Mixed, false),
    }
}

/// As in "the password for the test database is …".
fn in_sentence(text: &str, name: &Name, at: usize) -> Option<Range<usize>> {
    let (mut reach, mut need) = (GAP_CHARS, Need::Mixed);
    if name.kind == Kind::Hint {
        (reach, need) = (1, Need::Random);
    }
    for (offset, c) in text[at..].char_indices().take(reach) {
        let rest = &text[at + offset..];
        let is_link = c == ':' || c == '：' || ((c == ' ' || !c.is_ascii()) && starts_link(rest));
        if is_link {
            let length = LINKS.iter().find(|link| rest.starts_with(**link)).map_or(c.len_utf8(), |link| link.len());
            let sign = [":", "："].into_iter().find(|sign| rest[length..].starts_with(sign)).map_or(0, str::len);
            let start = blanks(text, at + offset + length + sign);
            // Right after the label, quotes mark any word as the value.
            let is_marked = offset == 0 && name.kind == Kind::Password && text[start..].starts_with(['`', '"', '\'']);
            let need = match () {
                () if is_marked || (offset == 0 && !c.is_ascii() && name.kind == Kind::Password) => Need::NotCode,
                () if offset > 0 && name.kind != Kind::Password => Need::Random,
                () => need,
            };
            if let secret @ Some(_) = values::read(text, start, need, false) {
                return secret;
            }
        }
        if !(c.is_alphanumeric() || " -_'()".contains(c)) {
            return None;
        }
    }
    None
}

fn starts_link(text: &str) -> bool {
    let is_spaced = text.starts_with(' ');
    // Most spaces begin none, and this is asked at each.
    let may_be_one =
        !is_spaced || text.as_bytes().get(1).is_some_and(|byte| b"iwtle-".contains(byte) || !byte.is_ascii());
    may_be_one && starts_with_any(text, &LINKS)
}
