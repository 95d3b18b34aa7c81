//! Finds the error in a call's output, and names it so that it is known again.

mod cause;
mod kind;

pub use self::cause::Cause;
pub use self::kind::{Kind, unquoted};
use crate::base::pattern::*;
use crate::base::text::{self, among, base_name, contains_any, starts_with_any};

/// How surely a line is the error.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    Likely,
    Sure,
    Exception,
}

/// A line without what harnesses and loggers put in front: an exit status, a time stamp, a bullet.
fn bare(raw: &str) -> &str {
    let endings = ["</tool_use_error>", " -> [Help 1]"];
    let mut line = endings.iter().fold(text::head(raw.trim(), 400), |line, end| line.strip_suffix(end).unwrap_or(line));
    if let Some(rest) = line.strip_prefix("Error: Exit code").or_else(|| line.strip_prefix("Exit code")) {
        line = rest.trim_start_matches(|c: char| c == ' ' || c == ':' || c.is_ascii_digit());
    }
    let is_stamp = |word: &str| {
        word.chars().all(|c| "0123456789-:.,/TZ+[]".contains(c))
            && [':', '-'].iter().any(|&c| word.matches(c).count() > 1)
    };
    while let Some((_, rest)) = line.split_once(' ').filter(|(word, _)| is_stamp(word)) {
        line = rest.trim_start();
    }
    // TAP makes a comment of what a test file prints.
    line = line.strip_prefix("# ").filter(|rest| rest.contains("Error")).unwrap_or(line);
    ["<tool_use_error>", "E  ", "- ", "× ", "> "]
        .iter()
        .fold(line, |line, prefix| line.strip_prefix(prefix).unwrap_or(line).trim())
}

/// Listings, such as `12: code`, `a.py:12:code`, diffs and indented source, only quote errors.
fn is_listing(raw: &str, line: &str) -> bool {
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let mut parts = line.split(' ').next().unwrap_or_default().split(':');
    parts.next().and_then(|first| first.split('\t').next()).is_some_and(is_number)
        || (parts.next().is_some_and(is_number) && !line.contains("undefined ref"))
        || starts_with_any(raw, &["    ", "\t", "+", "#"])
}

fn error_lines(output: &str) -> impl Iterator<Item = (Tier, &str)> {
    [""].into_iter().chain(output.lines()).zip(output.lines()).filter_map(|(before, raw)| {
        let line = bare(raw);
        let is_advice = || {
            starts_with_any(&line.to_lowercase(), &["note:", "hint:", "help:", "raise ", "failed tests/", "skipped"])
        };
        let tier = match line {
            // Rust prints a panic's message on the next line.
            _ if EXCEPTION.is_match(line) || (before.ends_with(':') && before.contains("panicked at ")) => {
                Tier::Exception
            }
            // Gradle gives the cause under the task's name.
            _ if before.starts_with("Execution failed for task") && raw.starts_with("> ") => Tier::Sure,
            _ if DIAGNOSTIC.is_match(line) || INDENTED_ERROR.is_match(line) || WINDOWS_ERROR.is_match(line) => {
                Tier::Sure
            }
            _ if SHELL_VOICE.is_match(line) && !line.contains("warning") => Tier::Sure,
            _ if is_listing(raw, line) || line.starts_with("SKIPPED") => return None,
            _ if SURE_ERROR.is_match(line) => Tier::Sure,
            _ if LIKELY_ERROR.is_match(line) && !is_advice() => Tier::Likely,
            _ => return None,
        };
        Some((tier, line))
    })
}

pub fn looks_failed(output: &str) -> bool {
    // A likely phrase is enough only when it is all that the tool said, and is not an empty search.
    let is_all = |line: &str| output.len() < 200 && line == output.trim() && !line.starts_with("No match");
    // Tests that pass may log errors on the way.
    let after_tests = PASSING_RUN.ranges(output).last().map_or(output, |summary| &output[summary.end..]);
    FAILING_RUN.is_match(output)
        || EXIT_STATUS.is_match(text::head(output, 200))
        || error_lines(after_tests).any(|(tier, line)| tier > Tier::Likely || is_all(line))
}

/// Whether tests failed although their runner's status says that they passed. A line that merely looks like an error
/// is no proof once tests have run, since tests and what they start log such lines.
pub fn belies_status(output: &str) -> bool {
    let is_only_logging = (output.len() > 400 || TEST_TOTALS.is_match(output))
        && !FAILING_RUN.is_match(output)
        && !EXIT_STATUS.is_match(text::head(output, 200))
        && error_lines(output).all(|(tier, line)| tier < Tier::Exception && !SHELL_VOICE.is_match(line));
    !is_only_logging && looks_failed(output)
}

/// Whether a hook kept the call from running, which some harnesses do not log as a failure.
pub fn was_blocked(output: &str) -> bool {
    output.starts_with("Command blocked by PreToolUse hook")
}

fn port(address: &str) -> Option<&str> {
    let (host, port) = address.rsplit_once(':')?;
    ((host == "localhost" || host.parse::<std::net::IpAddr>().is_ok()) && port.parse::<u16>().is_ok()).then_some(port)
}

/// The line without paths, numbers and whoever reported it.
fn normalise(line: &str, keep_file_name: bool) -> String {
    let line = line.to_lowercase();
    let tokens: Vec<&str> = line.split_whitespace().collect();
    let mut parts: Vec<String> = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let word = token.trim_matches(|c| "'\"`‘’“”()[]<>,:;.".contains(c));
        let follows =
            |list| tokens[at.saturating_sub(2)..at].iter().any(|before| among(before.trim_matches(':'), list));
        // The name of a missing module or header is the error itself, though it has slashes. So is an HTTP status.
        let is_name = (follows("module package import resolve named crate artifact") && !word.starts_with('/'))
            || word.ends_with(".h")
            || word.ends_with(".hpp");
        let is_status = word.len() == 3 && word.starts_with(['4', '5']) && follows("http status error code");
        let is_path = (word.contains(['/', '\\']) && word.len() > 3)
            || (at == 0 && word.contains('.') && word.contains([':', '(']));
        parts.push(match word {
            "" => continue,
            _ if is_name || is_status => word.to_owned(),
            // The port says which service is down.
            _ if line.contains("refused") && port(word).is_some() => port(word).unwrap_or_default().to_owned(),
            _ if is_path && keep_file_name && at > 0 && !base_name(word).contains(':') => base_name(word).to_owned(),
            _ if is_path => "P".to_owned(),
            _ => NUMBER.replace(word, "N"),
        });
    }
    let reporters = parts.iter().take_while(|part| among(part, "P N - line bash sh zsh python python3")).count();
    parts.drain(..reporters.min(parts.len().saturating_sub(2)));
    parts.dedup();
    text::head(&parts.join(" "), 160).to_owned()
}

/// A line that tells a person what went wrong, for a failure that has no specific cause.
pub fn headline(output: &str) -> String {
    let lines = || output.lines().map(bare).filter(|line| !line.is_empty());
    let line = (lines().find(|line| FAILED_ASSERTION.is_match(line)))
        .or_else(|| lines().find(|line| TEST_FAILED.is_match(line)))
        .or_else(|| error_lines(output).find(|(tier, _)| *tier > Tier::Likely).map(|(_, line)| line))
        .or_else(|| lines().find(|line| FAILING_RUN.is_match(line)))
        .or_else(|| lines().next_back().filter(|_| lines().count() <= 3));
    line.unwrap_or_default().to_owned()
}

/// The words of an error that say what it is about, rather than that it is an error.
pub fn subject(line: &str) -> Vec<String> {
    let line = line.split_once(": ").map_or(line, |(_, message)| message);
    let line = LIKELY_ERROR.replace(&SURE_ERROR.replace(line, " "), " ").to_lowercase();
    let is_telling = |word: &&str| {
        word.len() > 3 && !contains_any(word, &["error"]) && !among(word, "name line import module file find found")
    };
    text::words(&line).filter(is_telling).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys(output: &str) -> Vec<String> {
        Cause::of_output(output).map(|cause| cause.keys).unwrap_or_default()
    }

    const DISTINCT: &[&str] = &[
        "error[E0432]: unresolved import `serde`\n --> src/main.rs:1:5\nerror: could not compile `x`",
        "error[E0432]: unresolved import `rand`",
        "main.go:5:2: no required module provides package example.test/a/b; to add it:",
        "main.go:5:2: no required module provides package example.test/c/b; to add it:",
        "Error: Cannot find module '@a/b'\n    at x (/a/b.js:1:2)",
        "Error: Cannot find module '@c/b'",
        "src/a.ts(3,5): error TS2304: Cannot find name 'foo'.",
        "src/a.ts:3:5 - error TS2304: Cannot find name 'bar'.",
        "npm ERR! code ERESOLVE\nnpm ERR! ERESOLVE unable to resolve dependency tree",
        "Exception in thread \"main\" java.lang.RuntimeException: x\nCaused by: java.lang.ClassNotFoundException: org.h2.Driver",
        "a.c:1:10: fatal error: openssl/ssl.h: No such file or directory",
        "a.c:1:10: fatal error: zlib.h: No such file or directory",
        "bash: jq: command not found",
        "bash: cargo: 未找到命令",
        "错误：找不到模块 foo",
        "错误：找不到模块 bar",
        "ModuleNotFoundError: No module named 'psycopg2'",
        "ModuleNotFoundError: No module named 'yaml'",
        "thread 'main' panicked at src/a.rs:3:5:\nDATABASE_URL must be set: NotPresent",
        "Error: connect ECONNREFUSED 127.0.0.1:5432",
        "Error: connect ECONNREFUSED 127.0.0.1:6379",
        "--- FAIL: TestStore\n    store_test.go:21: dial tcp 127.0.0.1:5432: connect: connection refused",
        "FAIL a.test.ts\n    Cannot find module '@acme/ui' from 'a.test.ts'",
        "go: updates to go.mod needed; to update it:\n\tgo mod tidy",
        "[ERROR] Failed to execute goal on project api: invalid target release: 21 -> [Help 1]",
        "* What went wrong:\nExecution failed for task ':app:compileJava'.\n> invalid source release: 21\nBUILD FAILED",
        "[ERROR] A.java:[12,8] cannot find symbol\n  symbol:   class OrderProto",
        "[ERROR] A.java:[12,8] cannot find symbol\n  symbol:   variable total",
        "error: linking with `cc` failed\n  = note: /usr/bin/ld: cannot find -lpq",
        "error: linking with `cc` failed\n  = note: /usr/bin/ld: cannot find -lsqlite3",
        "curl: (22) The requested URL returned error: 404",
        "curl: (22) The requested URL returned error: 500",
    ];

    #[test]
    fn different_errors_never_share_a_key() {
        for (at, error) in DISTINCT.iter().enumerate() {
            assert!(looks_failed(error) && !keys(error).is_empty(), "{error}");
            for other in &DISTINCT[..at] {
                assert!(keys(other).iter().all(|key| !keys(error).contains(key)), "{error} / {other}");
            }
        }
    }

    #[test]
    fn an_error_is_known_again_in_other_surroundings() {
        for error in DISTINCT {
            assert_eq!(keys(&format!("Exit code 1\n{error}")), keys(error));
            assert_eq!(keys(&format!("2026-01-02T10:11:12Z {error}")), keys(error));
        }
        assert_eq!(keys("bash: jq: command not found"), keys("/bin/bash: line 3: jq: command not found"));
    }

    #[test]
    fn an_error_that_passing_tests_logged_is_no_failure() {
        assert!(!looks_failed("Error: expected warning\nTests: 5 passed, 5 total"));
        assert!(looks_failed("Tests: 5 passed, 5 total\nError: cannot write the report"));
    }

    #[test]
    fn generic_failures_have_no_key() {
        for output in [
            "AssertionError: 1 != 2",
            "=== 2 failed, 3 passed ===",
            "Exit code 1",
            "3 examples, 1 failure",
            "ℹ pass 1\nℹ fail 1",
            "error[E0308]: mismatched types",
            "make: *** [Makefile:3: all] Error 1",
        ] {
            assert!(looks_failed(output), "{output}");
            assert_eq!(keys(output), [""; 0]);
        }
    }
}
