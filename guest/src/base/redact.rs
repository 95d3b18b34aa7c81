//! Removes secrets and `<private>` text. It runs before any clipping, and expects text that a host or
//! harness has already cut, so half a key or a lone tag counts.

use std::ops::Range;

use serde_json::Value;

use super::pattern::{self, splice};
use super::text;

pub const MARK: &str = "[redacted]";

/// The longest secret. It bounds the work on a long line of labels.
const LONGEST_BYTES: usize = 8192;

/// How far past a word such as "token" a value that looks random is taken for a secret.
const NEARBY_BYTES: usize = 48;

/// Colour codes go too, since they hide secrets and errors from every pattern.
pub fn redact(text: &str) -> String {
    let text = pattern::COLOUR.replace(text, "");
    splice(&text, secrets(&text), MARK)
}

/// A file of a skill. In a script what follows `token =` is mostly code, and replacing that would break it.
pub fn redact_by_name(path: &str, text: &str) -> String {
    let is_script =
        path.rsplit_once('.').is_some_and(|(_, ending)| text::among(ending, "py js mjs cjs ts rb go rs java php"));
    if is_script { splice(text, unmistakable(text), MARK) } else { redact(text) }
}

/// A part of a text, redacted by what surrounds it too.
pub fn part(text: &str, part: Range<usize>) -> String {
    let inside = secrets(text).into_iter().filter(|secret| secret.start < part.end && secret.end > part.start);
    let shifted = inside.map(|secret| secret.start.saturating_sub(part.start)..secret.end.min(part.end) - part.start);
    splice(&text[part.clone()], shifted, MARK)
}

/// Redacts every text in a JSON value.
pub fn json(value: &mut Value) {
    match value {
        Value::String(text) => *text = redact(text),
        Value::Array(items) => items.iter_mut().for_each(json),
        Value::Object(fields) => fields.values_mut().for_each(json),
        _ => {}
    }
}

fn unmistakable(text: &str) -> Vec<Range<usize>> {
    let mut secrets = blocks(text);
    secrets.extend(pattern::SECRET_WORD.ranges(text).filter_map(|word| random_value(text, word.end)));
    secrets.extend(pattern::TOKEN_PREFIX.ranges(text).filter_map(|prefix| token(text, prefix)));
    secrets.extend(pattern::URL_CREDENTIALS.ranges(text).filter_map(|found| credentials(text, found)));
    secrets.sort_by_key(|range| range.start);
    secrets
}

fn secrets(text: &str) -> Vec<Range<usize>> {
    let mut secrets = unmistakable(text);
    let labels = [&pattern::SECRET_LABEL, &pattern::PASSWORD_FLAG, &pattern::LOGIN_FLAG]
        .into_iter()
        .flat_map(|labels| labels.ranges(text));
    secrets.extend(labels.filter_map(|label| labelled_value(text, label)));
    secrets.sort_by_key(|range| range.start);
    secrets
}

/// Redacted text on one line, of at most `limit` code points.
pub fn excerpt(text: &str, limit: usize) -> String {
    text::clip(&text::one_line(&redact(text)), limit)
}

/// Private keys and `<private>` text. An unmatched opening reaches to the end, and an unmatched closing
/// back to the block before it.
fn blocks(text: &str) -> Vec<Range<usize>> {
    let mut blocks: Vec<Range<usize>> = Vec::new();
    let (mut depth, mut start) = (0_usize, 0);
    for edge in pattern::PRIVATE_EDGE.ranges(text) {
        let closes = text[edge.clone()].contains('/') || text[edge.clone()].contains("END");
        if !closes && depth == 0 {
            start = edge.start;
        }
        depth = if closes { depth.saturating_sub(1) } else { depth + 1 };
        if depth == 0 {
            blocks.push(start..edge.end);
            start = edge.end;
        }
    }
    blocks.extend((depth > 0).then_some(start..text.len()));
    blocks
}

/// A key with a known prefix. Far less than a whole key is enough, since it may have been cut short.
fn token(text: &str, prefix: Range<usize>) -> Option<Range<usize>> {
    let rest = &text[prefix.end..text.floor_char_boundary(prefix.end + LONGEST_BYTES)];
    let is_path = text[prefix.clone()].ends_with('/');
    let is_part = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c) || (is_path && c == '/');
    let body =
        Some(rest).filter(|_| starts_word(text, prefix.start))?.split(|c| !is_part(c)).next()?.trim_end_matches('.');
    let looks_random =
        |run: &str| run.len() >= 12 || (run.len() >= 6 && run[1..].contains(|c: char| !c.is_ascii_lowercase()));
    body.split(|c: char| !c.is_ascii_alphanumeric()).any(looks_random).then_some(prefix.start..prefix.end + body.len())
}

/// The first word soon after `start` that changes between digits, capitals and small letters as no name does.
fn random_value(text: &str, start: usize) -> Option<Range<usize>> {
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"+_-".contains(byte);
    let looks_random = |word: &[u8]| {
        let kinds = [u8::is_ascii_digit, u8::is_ascii_uppercase, u8::is_ascii_lowercase];
        let changes = word.windows(2).filter(|pair| kinds.iter().any(|is| is(&pair[0]) != is(&pair[1]))).count();
        let is_mixed = kinds.iter().all(|is| word.iter().any(is)) && 2 * changes >= word.len();
        word.len() >= 12 && is_mixed
    };
    let rest = &text.as_bytes()[start..text.len().min(start + 4 * NEARBY_BYTES)];
    let mut at = start;
    for word in rest.split(|byte| !is_part(byte)) {
        if at > start + NEARBY_BYTES {
            break;
        }
        if at > start && looks_random(word) {
            return Some(
                at..at + text.as_bytes()[at..].iter().take(LONGEST_BYTES).take_while(|byte| is_part(byte)).count(),
            );
        }
        at += word.len() + 1;
    }
    None
}

/// `task-…` holds `sk-`, but in JSON a token can follow the letter of an escape.
fn starts_word(text: &str, at: usize) -> bool {
    match text.as_bytes()[..at] {
        [.., b'\\', b'n' | b'r' | b't'] | [] => true,
        [.., before] => !before.is_ascii_alphanumeric(),
    }
}

fn credentials(text: &str, found: Range<usize>) -> Option<Range<usize>> {
    let range = found.start + "://".len()..found.end - "@".len();
    let (user, password) = text[range.clone()].split_once(':').unwrap_or((&text[range.clone()], ""));
    let is_port = password.split_once('/').is_some_and(|(port, _)| port.bytes().all(|byte| byte.is_ascii_digit()));
    // A lone user name is a secret only when it is long enough to be a token.
    (!is_port && (!password.is_empty() || user.len() >= 16)).then_some(range)
}

/// The value after a label such as `password:`, unless it is plainly code that only names a secret.
fn labelled_value(text: &str, label: Range<usize>) -> Option<Range<usize>> {
    let rest = &text[label.end..text.floor_char_boundary(label.end + LONGEST_BYTES)];
    if let Some(quote) = ["\\\"", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote)) {
        let inner = &rest[quote.len()..];
        let unescaped = inner.match_indices(quote).map(|(at, _)| at).find(|&at| !inner[..at].ends_with('\\'));
        let end = unescaped.unwrap_or(inner.len()).min(inner.find('\n').unwrap_or(inner.len()));
        let start = label.end + quote.len();
        return (end > 0 && !pattern::PLACEHOLDER.is_match(&inner[..end])).then_some(start..start + end);
    }
    let value = rest.split(|c: char| c.is_whitespace() || "\"'\\`，。；".contains(c)).next()?;
    let value = value.trim_end_matches([',', ';', ')', '}', '.']);
    let is_prose = text[label.clone()].trim_end().ends_with(" is") && value.chars().all(char::is_alphabetic);
    let is_code =
        pattern::PLACEHOLDER.is_match(value) || pattern::CODE_VALUE.is_match(value.trim_end_matches([')', ':']));
    (!value.is_empty() && !is_code && !is_prose).then_some(label.end..label.end + value.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_go_and_their_surroundings_stay() {
        let cases = [
            ("key sk-ant-api03-abcdefghijklmnop1234 here", "key [redacted] here"),
            ("a\\nghp_abcdefghijklmnopqrstuvwxyz0123456789", "a\\n[redacted]"),
            ("cut off: AKIAIOSFODNN7", "cut off: [redacted]"),
            ("export DB_PASSWORD=hunter2 && run", "export DB_PASSWORD=[redacted] && run"),
            (r#"{"api_key": "two words", "n": 1}"#, r#"{"api_key": "[redacted]", "n": 1}"#),
            (r#"{"text":"{\"clientSecret\":\"abc\"}"}"#, r#"{"text":"{\"clientSecret\":\"[redacted]\"}"}"#),
            ("-H 'Authorization: Bearer abc.def-123' x", "-H 'Authorization: Bearer [redacted]' x"),
            ("postgres://app:p@ss/w0rd@db:5432/x", "postgres://[redacted]@db:5432/x"),
            ("redis://:hunter2@cache", "redis://[redacted]@cache"),
            ("curl -u admin:hunter2 host", "curl -u admin:[redacted] host"),
            ("mysql -u root -phunter2 db", "mysql -u root -p[redacted] db"),
            ("login --password hunter2", "login --password [redacted]"),
            ("my password is hunter2.", "my password is [redacted]."),
            ("数据库密码是 hunter2，请连接", "数据库密码是 [redacted]，请连接"),
            ("a <PRIVATE>b <private>c</private> d</private> e", "a [redacted] e"),
            ("\x1b[31mghp_abcdefghijklmnopqrstuvwxyz0123456789\x1b[0m", "[redacted]"),
            ("PASSWORD_PROD=hunter2 ./run", "PASSWORD_PROD=[redacted] ./run"),
            ("app --client-secret hunter2", "app --client-secret [redacted]"),
            ("CREATE USER a IDENTIFIED BY 'hunter2'", "CREATE USER a IDENTIFIED BY '[redacted]'"),
            ("setx API_KEY Zq7xKp9mW4vT2b", "setx API_KEY [redacted]"),
            ("name: DB_PASSWORD\n  value: Zq7xKp9mW4vT2b", "name: DB_PASSWORD\n  value: [redacted]"),
            ("a <private>never closed", "a [redacted]"),
            ("x\n-----BEGIN RSA PRIVATE KEY-----\nMIIE\n[...]", "x\n[redacted]"),
            ("MIIE\n-----END OPENSSH PRIVATE KEY-----\ny", "[redacted]\ny"),
        ];
        for (text, expected) in cases {
            assert_eq!(redact(text), expected);
            assert_eq!(redact(expected), expected, "redacting twice changes nothing");
        }
    }

    #[test]
    fn code_and_prose_about_secrets_stay() {
        for text in [
            "task-management-for-large-teams-2024",
            "def login(password: str, token=None):",
            "password = request.POST['password']",
            "API_KEY=$API_KEY ./run",
            "max_tokens: 2000",
            "token = session.access_token",
            "the key of parseHttp2ResponseBody",
            "the password is wrong",
            "ssh://git@host/team/repo.git",
            "http://localhost:3000/@vite/client",
            "SyntaxError: Unexpected token: punc",
        ] {
            assert_eq!(redact(text), text);
        }
    }
}
