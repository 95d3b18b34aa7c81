//! The one line of an output that caused a call's failure.

use super::kind::{self, Kind, unquoted};
use super::{Tier, bare, error_lines, normalise};
use crate::base::hash;
use crate::base::paths::slashed;
use crate::base::pattern::*;
use crate::base::text::{self, among, base_name};
use crate::trace::call::Call;
use crate::trace::files::same_file;
use crate::trace::goal::{self, Goal};
use crate::trace::powershell::{counterpart, with_plain_errors, without_stock_advice};
use crate::trace::shell::{Link, Purpose, Segment};

/// Programs that print the text of files or of history, in which an error is only quoted.
const VIEWERS: &str = "cat sed head tail nl grep rg less awk jq diff echo printf tee log show blame view";
/// Commands that only go with the one that does the work.
const SCAFFOLDING: &str = "cd pushd echo true export source . set sleep";
/// An output of no more lines is all about its error.
const SHORT_LINES: usize = 8;

#[derive(Debug, Clone)]
pub struct Cause {
    pub line: String,
    pub kind: Kind,
    /// The program, flag, path or module that the line complains of.
    pub about: Option<String>,
    /// The simple command that failed, if that can be told.
    pub blamed: Option<Segment>,
    /// Hashes under which it is looked up, the most exact first.
    pub keys: Vec<String>,
}

impl Cause {
    /// For an error of which only the text is known.
    pub fn of_output(output: &str) -> Option<Self> {
        let output = &with_plain_errors(output.to_owned());
        Some(Self::new(failing_line(output)?, output, None))
    }

    /// Also for a call that seemed to work, because a pipe or a later command hid its exit status.
    pub fn of(call: &Call) -> Option<Self> {
        if call.is_edit() && !call.is_shell() || call.is_unsure || (call.passed && !call.is_shell()) {
            return None;
        }
        let segments = &call.with_filters[..];
        let only_views = !segments.is_empty() && segments.iter().all(is_viewer);
        let line = match own_complaint(call, segments) {
            Some(line) => line,
            None if call.passed => hidden_line(call, segments)?,
            None if only_views && call.output.lines().count() > SHORT_LINES => return None,
            None => failing_line(&call.output).or_else(|| only_words(&call.output).filter(|_| !only_views))?,
        };
        Some(Self::new(line, &call.output, Some((call, segments))))
    }

    fn new(line: &str, output: &str, call: Option<(&Call, &[Segment])>) -> Self {
        let line = &json_message(line).unwrap_or_else(|| with_sequel(line, output));
        let line = without_stock_advice(line);
        let mut kind = Kind::of(line);
        let segments = call.map_or(&[][..], |(_, segments)| segments);
        // Of tests and compilers, only the errors that are known to lie elsewhere do.
        if kind == Kind::Other
            && (TEST_TOTALS.is_match(output) || output.contains(" --> ") || segments.iter().any(is_linter))
        {
            kind = Kind::Code;
        }
        // What was to be removed is gone already.
        if kind == Kind::Path && text::starts_with_any(line, &["rm: ", "rmdir: ", "unlink: ", "Remove-Item: "]) {
            kind = Kind::State;
        }
        let path_argument = || ["file_path", "path"].iter().find_map(|name| call?.0.argument(name));
        let about =
            path_argument().filter(|_| kind == Kind::Path).map(str::to_owned).or_else(|| kind::culprit(line, kind));
        let mut cause =
            Self { line: text::clip(&text::one_line(line), 240), kind, about, blamed: None, keys: Vec::new() };
        cause.blamed = cause.blame(segments).cloned();
        cause.keys = cause.signatures(line).iter().map(|signature| hash::key(&[signature])).collect();
        cause
    }

    fn signatures(&self, line: &str) -> Vec<String> {
        let about = self.about.as_deref();
        let exact = match self.kind {
            Kind::Slip => return Vec::new(),
            Kind::Glob => Some(format!("glob {}", line.contains("= not found"))),
            Kind::Program => about.map(|program| format!("program {program}")),
            Kind::Usage => {
                about.zip(self.blamed.as_ref()).map(|(word, blamed)| format!("usage {} {word}", blamed.first()))
            }
            // The same under any root.
            Kind::Path => about.map(|path| format!("path {}", text::last_parts(&slashed(path), 2))),
            Kind::Module => about
                .map(slashed)
                .filter(|path| path.matches('/').count() > 1)
                .map(|path| format!("module {}", text::last_parts(&path, 2))),
            _ => None,
        };
        let keeps_file_name = MISSING_FILE.is_match(line);
        let worded = (self.kind != Kind::Path || keeps_file_name).then(|| normalise(line, keeps_file_name));
        exact.into_iter().chain(worded).collect()
    }

    /// Whether a hook of the harness or of Git turned the call down.
    pub fn is_from_hook(&self) -> bool {
        text::words(&self.line.to_lowercase()).any(|word| word == "hook")
    }

    /// Whether a token of a command is, or holds, what the line complains of.
    pub fn is_about(&self, token: &str) -> bool {
        let Some(about) = self.about.as_deref() else { return false };
        let token = unquoted(token);
        match self.kind {
            // One letter of several, as in `-oP`.
            // PowerShell names a parameter without its dash.
            Kind::Usage if token.strip_prefix('-') == Some(about) => true,
            Kind::Usage if about.len() == 2 && about.starts_with('-') => {
                token.starts_with('-') && !token.starts_with("--") && token.contains(&about[1..])
            }
            Kind::Usage => token.split('=').next() == about.split('=').next(),
            // zsh has expanded `~` and variables, and has taken off the first `=`.
            Kind::Glob => token.ends_with(base_name(about)) || token.contains(about),
            _ => same_file(
                slashed(token).trim_start_matches("./").trim_end_matches('/'),
                slashed(about).trim_start_matches("./").trim_end_matches('/'),
            ),
        }
    }

    fn blame<'a>(&self, segments: &'a [Segment]) -> Option<&'a Segment> {
        // PowerShell ran no part of a line that it could not parse.
        if self.line.starts_with("ParserError") {
            return None;
        }
        let reports = |segment: &&Segment| is_reporter(segment, &self.line);
        let holds = |segment: &&Segment| segment.tokens.iter().any(|token| self.is_about(token));
        let working: Vec<&Segment> = segments
            .iter()
            .filter(|segment| !among(segment.verb(), SCAFFOLDING) && segment.link != Link::Pipe)
            .collect();
        let only = |found: Vec<&'a Segment>| (found.len() == 1).then(|| found[0]);
        (segments.iter().filter(reports).find(holds))
            .or_else(|| segments.iter().find(holds))
            .or_else(|| only(segments.iter().filter(reports).collect()))
            .or_else(|| only(working.clone()))
            .or_else(|| only(working.into_iter().filter(|segment| segment.purpose == Purpose::Suite).collect()))
    }
}

/// What an API's answer says in words. It may be cut short, or have more text after it.
fn json_message(line: &str) -> Option<String> {
    let (_, value) = line.strip_prefix('{')?.split_once("\"message\":")?;
    serde_json::Deserializer::from_str(value).into_iter().next()?.ok()
}

/// A line that only announces what follows, together with that.
fn with_sequel(line: &str, output: &str) -> String {
    let mut after = output.lines().map(bare).skip_while(|own| *own != line).skip(1);
    match after.find(|next| !next.is_empty()) {
        Some(next) if line.ends_with(':') && line.contains("following") => format!("{line} {next}"),
        _ => line.to_owned(),
    }
}

fn is_linter(segment: &Segment) -> bool {
    let words: Vec<&str> = segment.words().iter().map(String::as_str).collect();
    goal::aim(&words).is_some_and(|aim| aim.goal == Goal::Lint)
}

fn is_viewer(segment: &Segment) -> bool {
    let views = |word: &str| among(word, VIEWERS);
    among(segment.verb(), SCAFFOLDING) || views(segment.verb()) || segment.tokens.iter().take(3).any(|word| views(word))
}

fn is_reporter(segment: &Segment, line: &str) -> bool {
    // PowerShell signs with the cmdlet's name, whichever alias was typed.
    line.split_once(": ").is_some_and(|(reporter, _)| counterpart(base_name(reporter)) == base_name(segment.verb()))
}

/// A line in which the shell, or a program of the command, turns down a word of this very command.
fn own_complaint<'a>(call: &'a Call, segments: &[Segment]) -> Option<&'a str> {
    let is_short = call.output.lines().count() <= SHORT_LINES || call.output.contains("sage: ");
    let is_own = |line: &&str| {
        let is_signed = SHELL_VOICE.is_match(line) || segments.iter().any(|segment| is_reporter(segment, line));
        if !is_signed && !is_short {
            return false;
        }
        let kind = Kind::of(line);
        let cause =
            Cause { line: String::new(), kind, about: kind::culprit(line, kind), blamed: None, keys: Vec::new() };
        let is_named = || segments.iter().flat_map(|segment| &segment.tokens).any(|token| cause.is_about(token));
        // Looking for a file among others is no failure.
        (kind.is_in_the_wording() || (kind == Kind::Path && is_signed && call.failed)) && is_named()
    };
    error_lines(&call.output).map(|(_, line)| line).find(is_own)
}

/// The error of a call that exited with 0.
fn hidden_line<'a>(call: &'a Call, segments: &[Segment]) -> Option<&'a str> {
    let mut lines = error_lines(&call.output).map(|(_, line)| line);
    // A harness may report a call that one of its hooks turned down as one that worked.
    let opening = call.output.lines().next().map(bare);
    if let Some(line) = opening.filter(|line| line.to_lowercase().contains("blocked by") && line.contains("hook")) {
        return Some(line);
    }
    let hides_status = segments.iter().skip(1).any(|segment| segment.link != Link::And);
    let shows_text = segments
        .iter()
        .any(|segment| segment.link != Link::Pipe && !among(segment.verb(), SCAFFOLDING) && is_viewer(segment));
    if !hides_status || shows_text || TEST_TOTALS.is_match(&call.output) {
        return None;
    }
    let is_short = call.output.lines().count() <= SHORT_LINES;
    lines.find(|line| match Kind::of(line) {
        Kind::Path | Kind::Slip | Kind::Code => false,
        Kind::Other | Kind::State => is_short && DIAGNOSTIC.is_match(line) && is_specific(line),
        _ => !line.to_lowercase().contains("warn"),
    })
}

fn is_specific(line: &str) -> bool {
    (!GENERIC_ERROR.is_match(line) || WINDOWS_ERROR.is_match(line)) && (line.contains(' ') || !line.is_ascii())
}

/// What a tool said, if it said next to nothing else.
fn only_words(output: &str) -> Option<&str> {
    let is_said = |line: &&str| !line.is_empty() && *line != "Output:" && !EXIT_STATUS.is_match(line);
    let lines: Vec<&str> = output.lines().map(bare).filter(is_said).take(4).collect();
    let line = *lines.first().filter(|_| lines.len() <= 3 && !FAILING_RUN.is_match(output))?;
    (is_specific(line) && line.split(' ').count() >= 3 && !line.starts_with(['$', '{', '['])).then_some(line)
}

/// The output without what tests printed on their way to passing.
fn without_passing_tests(output: &str) -> Vec<&str> {
    let (mut kept, mut from, mut is_in_failure) = (Vec::new(), 0, false);
    let mut at = 0;
    for line in output.split_inclusive('\n') {
        at += line.len();
        let passed = TEST_PASSED.is_match(line.trim()) || PASSING_RUN.is_match(line);
        if passed || TEST_FAILED.is_match(line.trim()) {
            if is_in_failure || !passed {
                kept.push(&output[from..at]);
            }
            (from, is_in_failure) = (at, !passed);
        }
    }
    // Jest prints a passing file's logs after its name.
    let is_after_passing_file = output[..from].lines().next_back().is_some_and(|line| line.starts_with("PASS "));
    kept.extend((!is_after_passing_file).then_some(&output[from..]));
    kept
}

fn failing_line(output: &str) -> Option<&str> {
    if FAILED_ASSERTION.is_match(output) {
        return None;
    }
    let mut found: Vec<(Tier, &str)> = without_passing_tests(output).into_iter().flat_map(error_lines).collect();
    found.retain(|(_, line)| is_specific(line) && !line.to_lowercase().contains("warning"));
    found.truncate(64);
    let is_test_run = FAILING_RUN.is_match(output) && !output.contains("sage: ");
    // Of exceptions the last is the cause, and of other errors the first.
    let exception = found.iter().rfind(|(tier, _)| *tier == Tier::Exception);
    let is_sure = |(tier, _): &&(Tier, &str)| *tier > Tier::Likely || !is_test_run;
    let line = exception
        .or_else(|| found.iter().filter(is_sure).find(|(_, line)| Kind::of(line).is_in_the_surroundings()))
        .or_else(|| found.iter().find(|(tier, _)| *tier == Tier::Sure))
        .or_else(|| found.iter().find(is_sure))?;
    Some(line.1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::call::bash;

    fn line(command: &str, ok: bool, output: &str) -> Option<String> {
        Cause::of(&bash(command, ok, output)).map(|cause| cause.line)
    }

    #[test]
    fn an_error_behind_a_pipe_counts_and_a_quoted_one_does_not() {
        for (command, error) in [
            ("cat -A a.rb | head", "cat: illegal option -- A"),
            ("ls docs/*.rst; ls", "zsh:1: no matches found: docs/*.rst"),
            ("git push 2>&1 | tail -3", "git@forge.test: Permission denied (publickey)."),
        ] {
            assert_eq!(line(command, true, error).as_deref(), Some(error));
            assert_eq!(line("cat notes.txt | head", true, error), None);
        }
    }

    #[test]
    fn what_a_passing_test_printed_is_not_the_cause() {
        let mock = "Error: connect ECONNREFUSED 127.0.0.1:5432";
        let output = format!("{mock}\n✓ retries\nError: Cannot find module 'pg'\n✗ saves\n1 failed, 1 passed");
        assert_eq!(line("npm test", false, &output).as_deref(), Some("Error: Cannot find module 'pg'"));
        for assertion in ["AssertionError: 1 != 2", "Failure/Error: expect(t).to eq(3)", "Assert.Equal() Failure"] {
            assert_eq!(line("make test", false, &format!("{mock}\n{assertion}\n1 failed")), None);
        }
    }

    #[test]
    fn findings_and_things_already_removed_are_not_in_the_surroundings() {
        for (command, output, kind) in [
            ("golangci-lint run | head", "error: this function is too long", Kind::Code),
            ("npm test", "ERROR: could not read a certificate\n1 test failed.", Kind::Code),
            ("rm build/a.lock", "rm: build/a.lock: No such file or directory", Kind::State),
        ] {
            assert!(Cause::of(&bash(command, false, output)).is_none_or(|cause| cause.kind == kind), "{command}");
        }
    }

    #[test]
    fn an_answer_in_json_is_known_by_its_message() {
        let output = r#"{"errors":[{"code":7,"message":"Could not find the team 'ops'"}]}"#;
        assert_eq!(line("forgectl teams", false, output).as_deref(), Some("Could not find the team 'ops'"));
    }

    #[test]
    fn a_refused_push_is_known_by_its_reason() {
        let reason = "! [rejected] main -> main (stale info)";
        let output =
            format!("To forge.test:a/b.git\n {reason}\nerror: failed to push some refs to 'forge.test:a/b.git'");
        assert_eq!(line("git push", false, &output).as_deref(), Some(reason));
    }

    #[test]
    fn a_line_that_announces_the_next_comes_with_it() {
        let output = "Error: refused for the following reason:\nthe region is empty";
        assert_eq!(line("shipctl", false, output), Some(output.replace('\n', " ")));
    }

    #[test]
    fn nodes_test_runner_gives_the_error_in_a_comment() {
        let error = "Error [ERR_MODULE_NOT_FOUND]: Cannot find module 'src/gen/a.js' imported from src/a.js";
        let output = format!("# {error}\nnot ok 1 - a.test.js\n  error: 'test failed'\n# fail 1\n# duration_ms 235");
        assert_eq!(line("node --test", false, &output).as_deref(), Some(error));
    }
}
