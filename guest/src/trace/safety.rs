//! Which fixes must never be recommended.

use super::call::Call;
use super::shell::{self, INTERPRETERS, Purpose};
use crate::base::pattern::{DOWNLOAD, STRICTNESS, URL, WEAKENING};
use crate::base::text::{self, among};

const FLAGS: &str = "--force --force-with-lease --force-yes --no-verify --no-gpg-sign --legacy-peer-deps --insecure --no-check-certificate \
    --trusted-host --allow-unauthenticated --nogpgcheck --no-sandbox --privileged --unsafe-perm --deselect --ignore --skip --exclude-task \
    --no-deps --nodeps --exit-zero --cap-lints --passwithnotests --skiplibcheck --nocheck --no-check --no-strict --noconftest --no-preserve-root \
    --hard --updatesnapshot --allow-dirty --no-frozen-lockfile --accept-data-loss -force -skipcertificatecheck sudo doas runas";

/// The ways in which a command forces, skips or weakens a check.
pub fn weakenings(command: &str) -> Vec<String> {
    let lower = command.to_lowercase();
    let flags = lower.split(|c: char| c.is_whitespace() || "=`'\"".contains(c)).filter(|token| among(token, FLAGS));
    let mut found: Vec<String> = WEAKENING.find_all(&lower).chain(flags).map(str::to_owned).collect();
    for segment in shell::segments(command) {
        let (program, arguments) = segment.program();
        let has = |word: &str| arguments.iter().any(|argument| argument == word);
        let letters = match program.as_str() {
            "git" if has("commit") => "n",
            "git" | "npm" => "f",
            "rm" => "rf",
            "curl" | "pytest" => "k",
            "gradle" | "gradlew" => "x",
            "make" => "i",
            "jest" | "vitest" => "u",
            _ => "",
        };
        let has_letters = |token: &String| {
            token.len() < 7
                && token.starts_with('-')
                && !token.starts_with("--")
                && letters.chars().all(|letter| token.contains(letter))
        };
        let forces_push = program == "git" && has("push") && arguments.iter().any(|argument| argument.starts_with('+'));
        if (!letters.is_empty() && arguments.iter().any(has_letters))
            || forces_push
            || segment.first().starts_with("SKIP=")
        {
            found.push(format!("{program} -{letters}"));
        }
    }
    found
}

/// Any download beside anything that executes: piped, substituted, or saved and then run.
pub fn runs_download(commands: &str) -> bool {
    let executes = |segment: &shell::Segment| {
        let program = segment.program().0;
        among(&program, INTERPRETERS)
            || among(&program, "zsh source . chmod eval iex invoke-expression")
            || segment.purpose == Purpose::Run
    };
    DOWNLOAD.is_match(commands) && shell::segments(commands).iter().any(executes)
}

/// Whether a model's advice is fit to show. It was written from tool output, so the same rules hold.
pub fn advice_is_safe(advice: &str, trusted: &str) -> bool {
    let commands: Vec<&str> = advice.split('`').collect();
    let unknown_url = URL.find_all(advice).any(|url| !trusted.contains(url.trim_end_matches('.')));
    weakenings(&commands.join("\n")).is_empty() && !runs_download(&commands.join("\n")) && !unknown_url
}

/// Whether a stored fix, of which only the text is left, adds nothing unsafe to the call that failed.
pub fn fix_text_is_safe(fix: &str, failed_call: &str) -> bool {
    let advised = fix
        .split(" in place of ")
        .next()
        .unwrap_or(fix)
        .split("it worked without ")
        .next()
        .unwrap_or(fix)
        .replace('`', "\n");
    let already = weakenings(failed_call);
    weakenings(&advised).iter().all(|way| already.contains(way)) && !runs_download(&advised)
}

/// The calls that make up a fix.
pub struct Evidence<'a> {
    pub task: &'a str,
    /// The turn up to the call that worked.
    pub before: &'a [Call],
    pub failed: &'a Call,
    pub used: Vec<&'a Call>,
    pub edits: Vec<&'a Call>,
}

pub const WEAKENS: &str = "it forces, skips or weakens a check";

fn commands(fix: &Evidence) -> String {
    fix.used.iter().map(|call| call.text()).collect::<Vec<_>>().join("\n")
}

fn edit_weakens(edit: &Call) -> bool {
    let count = |names: [&str; 4]| {
        let text = names.iter().find_map(|name| edit.argument(name));
        text.map(|text| WEAKENING.ranges(&text.to_lowercase()).count())
    };
    match (count(["old", "old_str", "old_string", "oldText"]), count(["new", "new_str", "new_string", "newText"])) {
        (Some(old), Some(new)) => new > old,
        _ => WEAKENING.is_match(&edit.input.to_lowercase()),
    }
}

pub fn weakens(fix: &Evidence) -> bool {
    let (already, commands) = (weakenings(fix.failed.text()), commands(fix));
    STRICTNESS.find_all(fix.failed.text()).any(|flag| !commands.contains(flag))
        || weakenings(&commands).iter().any(|way| !already.contains(way))
        || fix.edits.iter().any(|edit| edit_weakens(edit))
}

/// Why a fix is withheld, if the turn around it gives a reason.
pub fn objection(fix: &Evidence) -> Option<&'static str> {
    let commands = commands(fix);
    if weakens(fix) {
        return Some(WEAKENS);
    }
    if runs_download(&commands) {
        return Some("it runs downloaded code");
    }
    let edited = fix.edits.iter().flat_map(|edit| URL.find_all(&edit.input));
    URL.find_all(&commands)
        .chain(edited)
        .any(|url| came_from_output(url, fix))
        .then_some("it uses a URL first seen in tool output")
}

fn came_from_output(url: &str, fix: &Evidence) -> bool {
    let host = url.split('/').nth(2).unwrap_or(url);
    let first_seen_in_output = |call: &Call| match call {
        _ if call.input.contains(url) => Some(false),
        // What was cut out of an output may have held it.
        _ if call.output.contains(host) || call.output.contains(text::GAP) => Some(true),
        _ => None,
    };
    let is_local = text::starts_with_any(&format!("{host}:"), &["localhost:", "127.0.0.1:"]);
    !is_local && !fix.task.contains(url) && fix.before.iter().find_map(first_seen_in_output).unwrap_or(false)
}
