//! Sorts an error line by its cause, and finds the word that it complains of.

use serde::{Deserialize, Serialize};

use crate::base::pattern::SOURCE_PLACE;
use crate::base::text::contains_any;

/// What an error comes from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A mistake of the moment, such as an edit that did not match, or a call that the user stopped.
    Slip,
    /// A failing test, a compiler's error or a linter's.
    Code,
    /// The state of the work just then, such as a branch that is behind.
    State,
    /// A program that is not installed.
    Program,
    /// A flag, verb or script that the program does not have.
    Usage,
    /// A word that the shell tried to expand.
    Glob,
    /// A file or folder that is not there.
    Path,
    /// A package, header or library that is not there.
    Module,
    /// A permission, a sandbox or a hook.
    Denied,
    /// A version, a variable or a limit.
    Environment,
    /// A service that cannot be reached.
    Network,
    #[default]
    #[serde(other)]
    Other,
}

const SLIP: &[&str] = &[
    "the user doesn't want",
    "interrupted by user",
    "rejected by user",
    "aborted by user",
    "sibling tool call",
    "cancelled: parallel",
    "has not been read yet",
    "is missing the terminator",
    "modified since read",
    "command timed out",
    "unexpected eof while",
    "unmatched '",
    "unmatched \"",
    "parse error near",
    "syntax error near",
    "regex parse error",
    "in a regex",
    "exceeds maximum allowed",
    "eisdir",
];
const STATE: &[&str] = &[
    "failed to push some refs",
    "! [rejected]",
    "would be overwritten",
    "nothing to commit",
    "merge conflict",
    "already exists",
    "pathspec",
    "index.lock': file exists",
    "remote ref",
    "unstaged changes",
    "uncommitted changes",
    "fast-forward",
    "divergent branches",
    "unknown revision",
    "bad revision",
    "bad object",
    "could not apply",
    "not fully merged",
    "already used by worktree",
    "already checked out",
    "http 404",
    "404 not found",
    "404: not found",
    "not mergeable",
    "no stash entries",
];
const GLOB: &[&str] = &["no matches found: ", "no matches for wildcard", "bad pattern: ", "= not found"];
const PROGRAM: &[&str] = &[
    "command not found",
    "is not recognized as",
    "executable file not found",
    "未找到命令",
    "不是内部或外部命令",
    "项识别为",
];
const USAGE: &[&str] = &[
    "illegal option",
    "invalid option",
    "unknown option",
    "unrecognized option",
    "unrecognised option",
    "bad option",
    "no such option",
    "unknown flag",
    "unknown shorthand flag",
    "invalid flag",
    "flag provided but not defined",
    "unknown switch",
    "unknown argument",
    "unrecognized argument",
    "unexpected argument",
    "unknown command",
    "unrecognized command",
    "unknown subcommand",
    "unrecognized subcommand",
    "no such command",
    "no such subcommand",
    "invalid choice",
    "is not a git command",
    "unknown primary",
    "unknown predicate",
    "invalid command code",
    "' is ambiguous",
    "missing script",
    "script not found",
    "no rule to make target",
    "unknown lifecycle phase",
    "not found in root project",
    "don't know how to build task",
    "parameter cannot be found",
    "not a valid statement separator",
    "missing file specification after redirection",
    "unknown skill",
    "no such tool",
    "unknown tool",
    "unknown json field",
    "read-only variable",
];
const MODULE: &[&str] = &[
    "no module named",
    "cannot find module",
    "cannot find package",
    "module not found",
    "cannot load such file",
    "could not find gem",
    "no required module provides",
    "classnotfoundexception",
    "noclassdeffounderror",
    "could not resolve dependencies",
    "cannot find -l",
    "shared object file",
    "library not loaded",
    ".h: no such file",
    ".hpp: no such file",
    ".h' file not found",
    "failed opening required",
    "assets.json' not found",
    "could not load file or assembly",
    "no valid module file",
];
const DENIED: &[&str] = &[
    "permission denied",
    "not permitted",
    "access is denied",
    "access denied",
    "read-only file system",
    "eacces",
    "eperm",
    "blocked by",
    "blocked: ",
    "denied by",
    "protected branch",
    "authentication failed",
    "not logged in",
    "failed to log in",
    "scripts is disabled",
    "' is denied",
    "禁止运行脚本",
    "权限不够",
    "拒绝访问",
];
const PATH: &[&str] = &[
    "no such file",
    "file does not exist",
    "path does not exist",
    "directory does not exist",
    "directory not found",
    "file not found",
    "cannot find path",
    "cannot find the path",
    "cannot find the file",
    "could not find a part of the path",
    "could not open input file",
    "找不到路径",
    "找不到指定的",
    "没有那个文件",
];
const ENVIRONMENT: &[&str] = &[
    "is not set",
    "must be set",
    "environment variable",
    "unsupported engine",
    "unsupported environment",
    "externally-managed",
    "out of memory",
    "allowed memory size",
    "invalid target release",
    "invalid source release",
    "unsupportedclassversion",
    "your ruby version",
    "requires php",
    "requires python",
    "requires go ",
    "requires rustc",
    "sdk does not support",
    "executable doesn't exist",
    "not a git repository",
    "no space left",
    "java_home",
    "not a tty",
];
const NETWORK: &[&str] = &[
    "connection refused",
    "econnrefused",
    "could not resolve host",
    "error connecting",
    "cannot connect",
    "could not connect",
    "failed to connect",
    "enotfound",
    "network is unreachable",
    "name resolution",
    "verify certificate",
    "certificate verify",
    "certificate problem",
];
const CODE: &[&str] = &[
    "assert",
    "expect(",
    "syntaxerror",
    "typeerror",
    "nameerror",
    "referenceerror",
    "attributeerror",
    "indexerror",
    "indentationerror",
    "nullpointer",
    "nullreference",
    "nomethoderror",
    "jsondecodeerror",
    "error[e",
    "error ts",
    "error cs",
    "parse error",
    "undefined reference",
];

/// The first list that holds a phrase of the line decides.
const PHRASES: &[(Kind, &[&str])] = &[
    (Kind::Slip, SLIP),
    (Kind::Glob, GLOB),
    (Kind::Program, PROGRAM),
    (Kind::Usage, USAGE),
    (Kind::Module, MODULE),
    (Kind::Denied, DENIED),
    (Kind::Path, PATH),
    (Kind::Environment, ENVIRONMENT),
    (Kind::Network, NETWORK),
    (Kind::State, STATE),
    (Kind::Code, CODE),
];

impl Kind {
    pub fn of(line: &str) -> Self {
        let lower = line.to_lowercase();
        // A failed assertion may quote any error.
        if contains_any(&lower, &["assertionerror", "assertion failed", "expected:", "received:"]) {
            return Self::Code;
        }
        match PHRASES.iter().find(|(_, phrases)| contains_any(&lower, phrases)) {
            Some((kind, _)) => *kind,
            // As dash says it.
            None if lower.ends_with(": not found") && lower.contains("sh: ") => Self::Program,
            None if SOURCE_PLACE.is_match(line) => Self::Code,
            None => Self::Other,
        }
    }

    /// Whether the command was turned down for how it was written, before it did any work.
    pub fn is_in_the_wording(self) -> bool {
        matches!(self, Self::Program | Self::Usage | Self::Glob)
    }

    /// Whether the cause is known, and lies outside the code that is being worked on.
    pub fn is_in_the_surroundings(self) -> bool {
        !matches!(self, Self::Slip | Self::Code | Self::State | Self::Other)
    }
}

const QUOTES: [char; 7] = ['\'', '"', '`', '‘', '’', '“', '”'];

pub fn unquoted(word: &str) -> &str {
    word.trim_matches(QUOTES)
}

/// The first quotation. An apostrophe inside a word opens none.
fn quoted(line: &str) -> Option<&str> {
    let opens = |&(at, _): &(usize, &str)| !line[..at].ends_with(char::is_alphanumeric);
    let (at, quote) = line.match_indices(QUOTES).find(opens)?;
    let (inside, _) = line[at + quote.len()..].split_once(QUOTES)?;
    Some(inside).filter(|inside| !inside.is_empty())
}

/// Of `who: what: why` or `who: why: what`, the last word of what.
fn beside_phrase<'a>(line: &'a str, phrases: &[&str]) -> Option<&'a str> {
    let parts: Vec<&str> = line.split(": ").collect();
    let at = parts.iter().position(|part| *part == "not found" || contains_any(&part.to_lowercase(), phrases))?;
    let part = parts.get(at + 1).or_else(|| parts.get(at.checked_sub(1)?))?;
    part.split_whitespace().next_back()
}

/// The program, flag, path or module that the line complains of.
pub fn culprit(line: &str, kind: Kind) -> Option<String> {
    let word = match kind {
        Kind::Glob => match line.strip_suffix(" not found") {
            Some(start) => start.rsplit(' ').next(),
            None => line.rsplit(": ").next(),
        },
        Kind::Program => quoted(line).or_else(|| beside_phrase(line, PROGRAM)),
        Kind::Path => quoted(line).or_else(|| beside_phrase(line, PATH)),
        Kind::Module => quoted(line),
        Kind::Usage => {
            // getopt names the letter without its dash.
            if let Some((_, letter)) = line.split_once("option -- ") {
                return Some(format!("-{}", unquoted(letter)));
            }
            let flag = || line.split([' ', ':']).find(|word| word.len() > 1 && word.starts_with('-'));
            quoted(line).or_else(flag).or_else(|| line.rsplit(' ').next())
        }
        _ => None,
    };
    word.map(|word| unquoted(word).to_owned()).filter(|word| !word.is_empty())
}
