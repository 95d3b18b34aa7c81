//! Passwords that a command takes after a one-letter flag, which means something else to other programs.

use std::ops::Range;

use super::values::{self, Need};
use super::{behind, span, starts_word};
use crate::base::pattern::{PASSWORD_PIPE, PASSWORD_PROGRAM};
use crate::base::text::{has, starts_with_any};

/// How much of a command is searched for its flag.
const COMMAND_BYTES: usize = 2000;

/// Where a program takes its password.
enum Takes {
    /// After one of these flags, with or without a space.
    Flag(&'static [&'static str]),
    /// Right after this flag. With a space, the program asks for it.
    Attached(&'static str),
    /// After one of these flags, a user's name and this sign.
    UserAnd(&'static [&'static str], char),
    /// As its last argument.
    Last,
    /// As its first, after a user's name if there is a sign.
    First(Option<char>),
}

fn takes(program: &str) -> Takes {
    match program {
        _ if starts_with_any(program, &["mysql", "mariadb", "7z"]) || program.ends_with("rar") => Takes::Attached("-p"),
        _ if starts_with_any(program, &["sqlcmd", "bcp", "mosquitto", "ipmitool", "tsql"]) => Takes::Flag(&["-P"]),
        _ if program.starts_with("ldap") || program.ends_with("-password") => Takes::Flag(&["-w"]),
        "zip" | "unzip" => Takes::Flag(&["-P"]),
        "redis-cli" | "valkey-cli" => Takes::Flag(&["-a"]),
        "ssh-keygen" => Takes::Flag(&["-N"]),
        "openssl" => Takes::Flag(&["-k"]),
        "curl" => Takes::UserAnd(&["--user", "--proxy-user", "-u", "-su", "-U"], ':'),
        "http" | "https" => Takes::UserAnd(&["--auth", "-a"], ':'),
        "smbclient" | "rpcclient" => Takes::UserAnd(&["-U"], '%'),
        "htpasswd -b" | "htpasswd -cb" | "htpasswd -bc" | "htpasswd -nb" | "htpasswd -Bb" => Takes::Last,
        "sqlplus" => Takes::First(Some('/')),
        "ConvertTo-SecureString" | "IDENTIFIED BY" | "identified by" => Takes::First(None),
        _ => Takes::Flag(&["-p"]),
    }
}

pub fn passwords(text: &str) -> Vec<Range<usize>> {
    let is_command = |found: &Range<usize>| {
        let is_in_address = text[found.clone()].starts_with("login") && !behind(text, found.start, 1).ends_with(' ');
        starts_word(text, found.start) && !is_in_address
    };
    let programs: Vec<Range<usize>> = PASSWORD_PROGRAM.ranges(text).filter(is_command).collect();
    let mut secrets: Vec<Range<usize>> = piped(text);
    let mut covered = 0;
    for (at, program) in programs.iter().enumerate() {
        if program.start < covered {
            continue;
        }
        // Ending at the next program keeps the work linear.
        let limit = programs.get(at + 1).map_or(text.len(), |next| next.start);
        let limit = text.floor_char_boundary(limit.min(program.end + COMMAND_BYTES));
        if let Some(secret) = password(text, text[program.clone()].trim_end(), arguments(text, program.end..limit)) {
            covered = secret.end;
            secrets.push(secret);
        }
    }
    secrets
}

/// The words of a command, up to its end.
fn arguments(text: &str, within: Range<usize>) -> Vec<Range<usize>> {
    let mut words = Vec::new();
    let mut at = within.start;
    while at < within.end {
        let length = span(&text[at..within.end], |byte| !byte.is_ascii_whitespace());
        let (word, goes_on) = (&text[at..at + length], text[..at + length].trim_end_matches('\r').ends_with('\\'));
        if ["&&", "||", "|", ";"].contains(&word) {
            break;
        }
        words.extend((length > 0).then_some(at..at + length));
        if word.ends_with(';') || (text[at + length..].starts_with('\n') && !goes_on) {
            break;
        }
        at += length + 1;
    }
    words
}

fn password(text: &str, program: &str, words: Vec<Range<usize>>) -> Option<Range<usize>> {
    let read = |at: usize| values::read(text, at, Need::Anything, false).filter(|_| !text[at..].starts_with('-'));
    let after_sign = |word: &Range<usize>, sign: char| read(word.start + text[word.clone()].find(sign)? + 1);
    let flagged = |flags: &[&str]| {
        words.iter().enumerate().find_map(|(at, word)| {
            let rest = flags.iter().find_map(|flag| text[word.clone()].strip_prefix(flag))?;
            match rest {
                "" => words.get(at + 1).cloned(),
                // A longer flag, such as `-password` or `--user-agent`.
                _ if rest.starts_with(['-', '_']) || starts_with_any(rest, &["ass", "ort", "rofile", "ey"]) => None,
                _ => Some(word.end - rest.trim_start_matches('=').len()..word.end),
            }
        })
    };
    match takes(program) {
        Takes::Flag(flags) => read(flagged(flags)?.start),
        Takes::Attached(flag) => {
            read(words.iter().find(|word| word.len() > flag.len() && text[word.start..].starts_with(flag))?.start + 2)
        }
        Takes::UserAnd(flags, sign) => after_sign(&flagged(flags)?, sign),
        Takes::Last => read(words.last().filter(|_| words.len() >= 2)?.start),
        Takes::First(Some(sign)) => after_sign(words.iter().find(|word| !text[word.start..].starts_with('-'))?, sign),
        Takes::First(None) => {
            let first = words.iter().find(|word| !text[word.start..].starts_with('-'))?;
            read(first.start)
                .filter(|secret| secret.start > first.start)
                .or_else(|| values::read(text, first.start, Need::Mixed, false))
        }
    }
}

/// What `echo` hands to a program that reads a password.
fn piped(text: &str) -> Vec<Range<usize>> {
    if !has(text, "echo ") {
        return Vec::new();
    }
    let echoed = |reader: Range<usize>| {
        let line = behind(text, reader.start, 200);
        let start = reader.start - line.len() + line.rfind("echo ")? + "echo ".len();
        let start = if text[start..].starts_with("-n ") { start + 3 } else { start };
        let is_piped = |secret: &Range<usize>| {
            text[secret.end..].trim_start_matches(['"', '\'', '\\', ' ']).starts_with('|') && secret.end <= reader.end
        };
        values::read(&text[..reader.end], start, Need::Anything, false).filter(is_piped)
    };
    PASSWORD_PIPE.ranges(text).filter_map(echoed).collect()
}
