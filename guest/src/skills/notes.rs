//! `USER.md`, which is part of every session's profile, and `LESSONS.md`, which recall searches.

use pawl_protocol::console::answer::LibraryChange;
use pawl_protocol::library::{LESSONS, USER};

use super::change::Change;
use super::library;
use crate::base::error::{Error, Result};
use crate::base::redact::{Source, redact_as};
use crate::base::text::{self, comparable};
use crate::base::time;
use crate::base::typed::Typing;
use crate::store::Tx;

pub const USER_TEMPLATE: &str = "# User profile\n\n<!-- Every line here is given to the agent in every session. Keep it short. -->\n\n## Basics\n\n## Things to avoid\n\n## Preferences and habits\n";
pub const LESSONS_TEMPLATE: &str = "# Lessons\n\n<!-- Start each entry with a `### [date] title` line. An entry is recalled when a task matches it. -->\n";

/// The lines of a file that are neither comments nor quoted remarks, each with whether it is fenced.
fn content(file: &str) -> Vec<(String, bool)> {
    let uncommented: String = file
        .split("<!--")
        .enumerate()
        .map(|(at, part)| if at == 0 { part } else { part.split_once("-->").map_or(part, |(_, after)| after) })
        .collect();
    let mut is_fenced = false;
    let lines = uncommented.lines().filter_map(|line| {
        let is_fence = line.trim_start().starts_with("```");
        is_fenced ^= is_fence;
        (!is_fence && !line.trim().is_empty() && line.trim() != "---" && !line.starts_with('>'))
            .then(|| (line.trim_end().to_owned(), is_fenced))
    });
    lines.collect()
}

/// What a heading adds to the lines under it. Without "Things to avoid", they would say the opposite.
fn telling_heading(line: &str) -> Option<&str> {
    let is_neutral =
        text::contains_any(&line.to_lowercase(), &["basic", "preference", "habit", "基本", "偏好", "习惯"]);
    line.strip_prefix("##").filter(|_| !is_neutral).map(|title| title.trim_start_matches('#').trim())
}

/// Each line, after the heading and the label that it stands under.
pub fn user_lines(file: &str) -> Vec<String> {
    let (mut lines, mut heading, mut label) = (Vec::new(), None, None::<(usize, String)>);
    for (line, _) in content(file).into_iter().filter(|(_, is_fenced)| !is_fenced) {
        if line.starts_with('#') {
            (heading, label) = (telling_heading(&line).map(|title| format!("{title}: ")), None);
            continue;
        }
        let words = line.trim_start_matches([' ', '\t', '-', '*', '+']);
        let depth = line.len() - words.len();
        label = label.filter(|(own_depth, _)| depth > *own_depth);
        let lead = label.as_ref().map_or("", |(_, label)| label);
        // A label with nothing under it, or a remark in brackets, is a template's blank.
        if words.ends_with([':', '：']) {
            label = Some((depth, format!("{lead}{words} ")));
        } else if !(words.is_empty() || (words.starts_with(['(', '（']) && words.ends_with([')', '）']))) {
            lines.push(format!("{}{lead}{words}", heading.as_deref().unwrap_or_default()));
        }
    }
    lines
}

/// A file with lines added at its end. In `USER.md` they must not fall under a heading that changes their sense.
pub fn appended(path: &str, file: &str, lines: &str) -> String {
    let last_heading = file.lines().rfind(|line| line.starts_with('#')).and_then(telling_heading);
    let heading = if path == USER && last_heading.is_some() { "\n## Preferences and habits\n" } else { "" };
    format!("{}\n{heading}{lines}\n", file.trim_end())
}

pub fn profile_lines(tx: &mut Tx) -> Result<Vec<String>> {
    // Redacted whole, since private text may span lines.
    Ok(user_lines(&redact_as(Source::Typed, &library::read(tx, USER)?.unwrap_or_default())))
}

/// An entry runs from a `###` heading to the next heading. Outside one, each bullet is an entry.
pub fn lesson_entries(file: &str) -> Vec<String> {
    let (mut entries, mut is_inside) = (Vec::<String>::new(), false);
    for (line, is_fenced) in content(file) {
        let is_heading = !is_fenced && line.starts_with('#');
        if is_heading {
            is_inside = line.starts_with("### ");
        }
        match entries.last_mut() {
            Some(entry) if is_inside && !is_heading => *entry += &format!("\n{line}"),
            _ if is_inside || (!is_fenced && line.starts_with("- ")) => entries.push(line),
            _ => {}
        }
    }
    entries
}

pub fn add(
    tx: &mut Tx,
    typing: &mut Typing,
    title: Option<&str>,
    note: &str,
    utc_offset: i32,
) -> Result<LibraryChange> {
    if note.trim().is_empty() {
        return Err(Error::invalid("the note is empty"));
    }
    let (path, template) = if title.is_some() { (LESSONS, LESSONS_TEMPLATE) } else { (USER, USER_TEMPLATE) };
    library::require_readable(tx, path)?;
    let old = library::read(tx, path)?.unwrap_or_else(|| template.to_owned());
    let addition = match title {
        Some(title) => format!(
            "\n### [{}] {}\n\n{}",
            time::day(tx.now, utc_offset),
            text::one_line(&typing.take("the title", title, 200)?),
            typing.take("the lesson", note, 5000)?
        ),
        None if user_lines(&old).iter().any(|line| comparable(line) == comparable(note)) => {
            return Err(Error::invalid("USER.md already says that"));
        }
        None => format!("- {}", text::one_line(&typing.take("the note", note, 1000)?)),
    };
    let mut change = Change::new(tx);
    change.write(path, &appended(path, &old, &addition))?;
    change.commit("note", path, &format!("added to {path}"))
}

#[test]
fn a_fenced_sample_is_no_lesson() {
    let file = "# 经验\n\n> 格式如下\n\n```\n### [日期] 标题\n- 场景：\n```\n\n### [2026-01-02] 端口占用\n- 解法：\n```\nkill it\n```\n## Other\n- a bullet\n";
    assert_eq!(lesson_entries(file), ["### [2026-01-02] 端口占用\n- 解法：\nkill it", "- a bullet"]);
}

#[test]
fn a_line_keeps_the_heading_and_label_that_give_it_its_sense() {
    let file =
        "# Me\n- Name:\n- Never run:\n  - terraform apply\n- Be brief <!-- unclosed\n## Things to avoid\n- Rebasing\n";
    assert_eq!(
        user_lines(&appended(USER, file, "- Use tabs")),
        ["Never run: terraform apply", "Be brief  unclosed", "Things to avoid: Rebasing", "Use tabs"]
    );
}
