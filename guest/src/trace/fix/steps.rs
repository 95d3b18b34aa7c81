//! What an agent did between a failed call and the same call working.

use super::harmless;
use crate::base::text::{self, among, contains_any};
use crate::trace::call::Call;
use crate::trace::failure::{self, Cause, Kind};
use crate::trace::files::{self, Touch};
use crate::trace::goal::{self, Goal};
use crate::trace::shell::{Purpose, Segment};

/// The words that say what an error is about.
pub struct Subject(Vec<String>);

impl Subject {
    pub fn of(line: &str, about: Option<&str>) -> Self {
        let named = about.map(|about| text::base_name(about).to_lowercase());
        Self(failure::subject(line).into_iter().chain(named).collect())
    }

    pub fn is_in(&self, text: &str) -> bool {
        text::words(&text.to_lowercase()).any(|word| self.0.iter().any(|own| own == word))
    }
}

/// Whether a command of this sort could do anything about an error.
fn could_mend(cause: &Cause, segment: &Segment) -> bool {
    let kind = cause.kind;
    match segment.program().0.as_str() {
        "cd" | "pushd" => matches!(kind, Kind::Path | Kind::Usage | Kind::Module | Kind::Environment | Kind::Other),
        "git" => kind == Kind::State || segment.tokens.iter().any(|token| among(token, "submodule lfs")),
        // These make one thing, which the error would name.
        "mkdir" | "touch" | "chmod" | "mv" => false,
        "cp" => {
            matches!(kind, Kind::Path | Kind::Environment)
                || contains_any(&cause.line.to_lowercase(), &["config", "setting"])
        }
        // A package starts no service.
        _ if kind == Kind::Network && segment.tokens.iter().any(|token| among(token, "install i ci add")) => false,
        _ => !matches!(kind, Kind::Slip | Kind::Glob | Kind::State | Kind::Denied),
    }
}

/// Whether an operand is the file that the error is about, or a folder on its way.
fn names_path(cause: &Cause, segment: &Segment) -> bool {
    let is_in_line = |operand: &&str| {
        let path = format!("/{}/", operand.trim_start_matches("./").trim_matches('/'));
        cause
            .line
            .split([' ', ':', '\'', '"'])
            .any(|word| word.contains(['/', '.']) && format!("/{word}/").contains(&path))
    };
    among(segment.verb(), "mkdir touch chmod cp ln") && harmless::operands(segment).iter().any(is_in_line)
}

/// A build makes what tests and programs need, while passing tests make nothing.
fn builds(segment: &Segment) -> bool {
    let words: Vec<&str> = segment.words().iter().map(String::as_str).collect();
    goal::aim(&words).map_or(among(segment.first(), "cmake meson"), |aim| aim.goal == Goal::Build)
}

/// The commands that prepared for the call that worked, and whether they name what the error does.
pub fn preparations<'a>(cause: &Cause, done: &[&'a Segment], has_edits: bool) -> (Vec<&'a Segment>, bool) {
    let subject = Subject::of(&cause.line, cause.about.as_deref());
    let prepares =
        |segment: &&Segment| segment.purpose == Purpose::Setup || segment.is_project_tool() || segment.verb() == "cd";
    let mut steps: Vec<&Segment> = done.iter().copied().filter(prepares).collect();
    if steps.is_empty() && !has_edits {
        let acts = |segment: &&Segment| match segment.purpose {
            Purpose::Suite => builds(segment) && !matches!(cause.kind, Kind::Code | Kind::Network),
            _ => !harmless::only_looks(segment),
        };
        steps = done.iter().copied().filter(acts).collect();
    }
    let names = |segment: &&Segment| {
        names_path(cause, segment)
            || (!among(segment.verb(), "cd git") && subject.is_in(&segment.tokens[1..].join(" ")))
    };
    let is_named = steps.iter().any(names);
    // Beside edits, only a generator is a likelier cause than they are.
    let is_generator =
        |segment: &Segment| segment.is_project_tool() || contains_any(&segment.text(), &["gen", "migrate"]);
    steps.retain(|segment| match is_named {
        true => names(segment),
        false => could_mend(cause, segment) && (!has_edits || (cause.kind != Kind::Code && is_generator(segment))),
    });
    steps.dedup_by(|a, b| a.tokens == b.tokens);
    text::keep_last(&mut steps, 2);
    (steps, is_named)
}

pub fn edited_paths(edits: &[&Call]) -> Vec<String> {
    let mut paths: Vec<String> = Vec::new();
    for (touch, path) in edits.iter().flat_map(|edit| files::touches(edit)) {
        if matches!(touch, Touch::Edit | Touch::Create) {
            text::push_new(&mut paths, text::last_parts(path.trim_matches('/'), 3).to_owned(), usize::MAX);
        }
    }
    text::keep_last(&mut paths, 2);
    paths
}

/// A new line of the edits that speaks of what the error does.
pub fn added_line(edits: &[&Call], subject: &Subject, earlier: &[Call]) -> Option<String> {
    let is_new = |line: &&str| {
        line.len() < 100
            && !contains_any(line, &["<<", "print", "#", "//"])
            && !earlier.iter().any(|call| call.input.contains(line))
    };
    let new_texts = edits.iter().filter_map(|edit| {
        ["new_string", "new", "newText", "new_str", "content"].iter().find_map(|name| edit.argument(name))
    });
    new_texts.flat_map(str::lines).map(str::trim).filter(|line| subject.is_in(line)).find(is_new).map(str::to_owned)
}
