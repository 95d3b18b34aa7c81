//! Puts an experience into words that an agent can act on.

use crate::base::order::Order;
use crate::base::text::{self, base_name, contains_any, quote, starts_with_any};
use crate::base::time;
use crate::memory::records::experience::Experience;
use crate::trace::failure::Kind;
use crate::trace::files::{File, portable};
use crate::trace::fix::Obstacle;

/// Three of these and their wrapper fit the default budget.
const LONGEST: usize = 700;
/// So does one note of the user's. Only an entry of `LESSONS.md` can be longer.
pub const LONGEST_NOTE: usize = 2000;

/// Plans, guesses and self-praise, which tell the next agent nothing.
const NOT_DONE: &[&str] = &[
    "i will",
    "i'll",
    "let's",
    "let me",
    "should",
    "aim to",
    "look correct",
    "looks ",
    "seems",
    "ready to",
    "next step",
    "successfully",
    "sorry",
    "api error",
    ".md",
];

/// Lines outside code fences, without markup.
fn prose(text: &str) -> impl Iterator<Item = String> {
    let lines = text.split("```").step_by(2).flat_map(str::lines).map(str::trim);
    lines.filter(|line| !line.is_empty() && !starts_with_any(line, &["<", "diff ", "@@", "+"])).map(|line| {
        let numbered = line
            .split_once(". ")
            .filter(|(number, _)| number.len() <= 2 && number.bytes().all(|byte| byte.is_ascii_digit()));
        numbered
            .map_or(line, |(_, rest)| rest)
            .replace("**", "")
            .trim_start_matches(['#', '*', '-', '>', '•', ' '])
            .to_owned()
    })
}

fn first_sentence(text: &str) -> &str {
    let mut in_code = false;
    for (at, c) in text.char_indices() {
        in_code ^= c == '`';
        let (before, end) = (&text[..at], at + c.len_utf8());
        let is_stop = ".!?".contains(c) && at > 25 && !in_code && (end == text.len() || text[end..].starts_with(' '));
        if "。！？".contains(c) || (is_stop && !before.ends_with("e.g") && !before.ends_with("i.e")) {
            return &text[..end];
        }
    }
    text
}

/// Whether a sentence says what was changed or why, and names code.
fn is_telling(sentence: &str) -> bool {
    const DONE: &[&str] =
        &["fix", "now ", "chang", "added", "replac", "remov", "cause", "modified", "updated", "修复", "改为", "原因"];
    let lower = sentence.to_lowercase();
    let names_code =
        sentence.split_whitespace().any(|word| contains_any(word, &["`", "_", "()"]) && !word.contains('/'));
    names_code
        && sentence.len() > 40
        && !sentence.ends_with(':')
        && contains_any(&lower, DONE)
        && !contains_any(&lower, NOT_DONE)
        && !contains_any(&lower, &["test", "script"])
}

/// The most telling sentence of the agent's answer, else the first that is not a mere "done".
pub fn report(answer: &str) -> Option<String> {
    let mut sentences: Vec<String> = Vec::new();
    for line in prose(text::head(answer, 3000)).take(12) {
        let mut rest = line.as_str();
        while !rest.is_empty() {
            let sentence = first_sentence(rest);
            sentences.push(sentence.to_owned());
            rest = rest[sentence.len()..].trim_start();
        }
    }
    let is_plain = |sentence: &&String| {
        sentence.len() > 30 && !sentence.ends_with(':') && !contains_any(&sentence.to_lowercase(), NOT_DONE)
    };
    let sentence = sentences
        .iter()
        .find(|sentence| is_telling(sentence))
        .or_else(|| sentences.iter().take(2).filter(|_| sentences.len() <= 4).find(is_plain))?;
    // The paths are listed anyway.
    let shorten = |word: &str| match word.split_once("](") {
        Some((label, _)) => label.trim_start_matches('[').to_owned(),
        None if word.starts_with('`') && word.matches('/').count() > 1 => format!("`{}", base_name(word)),
        None => word.to_owned(),
    };
    let sentence = text::clip(&sentence.split_whitespace().map(shorten).collect::<Vec<_>>().join(" "), 250);
    crate::trace::safety::advice_is_safe(&sentence, "").then_some(sentence)
}

/// Text as a quotation of speech, which it cannot close.
pub fn said(text: &str) -> String {
    format!("\"{}\"", text::one_line(text).replace('"', "'"))
}

pub fn listed(items: &[String]) -> String {
    items.iter().map(|item| quote(item, 120)).collect::<Vec<_>>().join(", ")
}

fn error_name(obstacle: &Obstacle, limit: usize) -> String {
    quote(obstacle.error.rsplit(": line 1: ").next().unwrap_or_default(), limit)
}

pub fn hint(obstacle: &Obstacle) -> String {
    format!("On {}: {}.", error_name(obstacle, 160), obstacle.fix.as_deref().unwrap_or_default())
}

fn files(experience: &Experience) -> Option<String> {
    let edited = experience.files.iter().any(|file| file.edited);
    let heaviest = experience.files.iter().find(|file| file.edited == edited)?.weight;
    // A test shows where the next one goes. Notes beside the code show nothing.
    let matters =
        |file: &&File| file.weight == heaviest || (file.weight >= 0.3 * heaviest && !file.path.ends_with(".md"));
    let shown = experience.files.iter().filter(|file| file.edited == edited).filter(matters).take(3);
    Some(format!(
        "{} {}.",
        if edited { "Edited" } else { "Read" },
        listed(&shown.map(|file| portable(&file.path).unwrap_or(&file.path).to_owned()).collect::<Vec<_>>())
    ))
}

/// A mistyped path or flag has nothing to do with the task, and its fix waits for the error.
fn is_of_the_moment(obstacle: &Obstacle) -> bool {
    matches!(obstacle.kind, Some(Kind::Path | Kind::Glob | Kind::Usage | Kind::State))
}

/// The fixes that a like task would need again, the surest first.
fn fixes(experience: &Experience) -> Vec<Obstacle> {
    let mut fixed: Vec<Obstacle> =
        experience.obstacles.iter().filter(|obstacle| obstacle.fix.is_some()).map(Obstacle::judged).collect();
    fixed.retain(|obstacle| obstacle.has_hint() && (experience.outcome.calls <= 15 || !is_of_the_moment(obstacle)));
    fixed.order_by_key(|obstacle| std::cmp::Reverse(obstacle.rank));
    fixed
}

/// The one thing to know of a turn beside its files, if there is one. `merged` is the lesson of its group.
pub fn learned(experience: &Experience, merged: Option<&str>, is_same_task: bool) -> Option<String> {
    if experience.note.is_some() {
        return Some(text(experience, None, false));
    }
    if let Some(note) = experience.agents_note() {
        return is_specific(experience).then(|| format!("An agent noted: {}", said(note)));
    }
    let lesson = merged.or(experience.reflection.as_ref().map(|reflection| reflection.reusable_lesson.as_str()));
    let lesson = lesson
        .map(|lesson| format!("Lesson: {}", said(lesson)))
        .or_else(|| fixes(experience).iter().find(|fix| is_same_task || !is_of_the_moment(fix)).map(hint));
    match experience.outcome.failure().filter(|_| experience.outcome.is_rejected()) {
        Some(why) => Some(
            lesson
                .iter()
                .fold(format!("Warning, do not copy this attempt: {why}."), |text, lesson| format!("{text} {lesson}")),
        ),
        None => lesson,
    }
}

/// What there is to say beyond the task, most useful first.
fn parts(experience: &Experience, merged: Option<&str>) -> Vec<String> {
    let reflected = experience.reflection.as_ref().map(|reflection| reflection.reusable_lesson.as_str());
    let mut parts: Vec<String> = merged
        .or(reflected)
        .map(|lesson| format!("Lesson: {}", said(lesson)))
        .into_iter()
        .chain(files(experience))
        .collect();
    let is_short = experience.outcome.calls <= 15;
    parts.extend(fixes(experience).iter().take(2).map(hint));
    if experience.is_failure() {
        let stuck = experience.obstacles.iter().rfind(|obstacle| obstacle.is_unresolved());
        parts.extend(stuck.map(|obstacle| format!("Left unsolved: {}.", error_name(obstacle, 120))));
    }
    parts.extend(experience.checks.last().map(|command| format!("Passed: {}.", quote(command, 150))));
    parts.extend(experience.report.iter().map(|report| format!("Reported: {}", said(report))));
    let unsaid: Vec<String> = experience
        .commands
        .iter()
        .filter(|command| !starts_with_any(command, &["mkdir ", "touch ", "cp ", "mv ", "git "]))
        .map(|command| quote(command, 150))
        .filter(|command| !parts.iter().any(|part| part.contains(command)))
        .collect();
    if is_short && !unsaid.is_empty() {
        parts.push(format!("Ran: {}.", unsaid.join(", ")));
    }
    parts
}

/// Whether an experience has anything to tell beyond the name of its task.
pub fn is_specific(experience: &Experience) -> bool {
    // An agent may have been talked into saving it.
    if let Some(note) = experience.agents_note().filter(|_| experience.note.is_none()) {
        return crate::trace::safety::advice_is_safe(note, "");
    }
    // That an outage or the user stopped a turn while it was only reading says nothing about its way.
    let outcome = &experience.outcome;
    let never_began = outcome.is_unfinished() && !outcome.edited && experience.obstacles.is_empty();
    experience.note.is_some() || !(never_began || parts(experience, None).is_empty())
}

/// `merged` is the lesson of the experience's group, and `warn` forces the form of a warning.
pub fn text(experience: &Experience, merged: Option<&str>, warn: bool) -> String {
    if let Some(note) = &experience.note {
        let rest = (text::length(note) > LONGEST_NOTE)
            .then(|| format!(" (`pawl memory show {}` has the rest)", experience.id));
        return format!("Note: \"{}\"{}", text::clip(note, LONGEST_NOTE), rest.unwrap_or_default());
    }
    if let Some(note) = experience.agents_note() {
        return format!("An agent noted ({}): {}", time::day(experience.at, 0), said(note));
    }
    let title = said(&experience.title().unwrap_or_else(|| text::clip(&experience.task, 70)));
    let (day, outcome) = (time::day(experience.at, 0), &experience.outcome);
    let mut text = match outcome.failure().or(warn.then_some("it went badly")) {
        Some(why) if outcome.is_rejected() => format!("Warning, do not copy this attempt at {title} ({day}): {why}."),
        // That the user broke off says nothing against the work.
        Some(why) if outcome.is_interrupted() => format!("Task: {title} ({day}), but {why}."),
        Some(why) => format!("Warning about {title} ({day}): {why}."),
        None if experience.task.is_empty() => format!("From an earlier task ({day})."),
        None => format!("Task: {title} ({day})."),
    };
    for part in parts(experience, merged) {
        if text::length(&text) + text::length(&part) < LONGEST {
            text = format!("{text} {part}");
        }
    }
    text
}
