//! pawl's block in a repository's `AGENTS.md`. Each line ends in a mark of its subject, by which pawl knows that the
//! agent has been told, even after someone has reworded the line.

use std::ops::Range;

use crate::base::error::{Error, Result};
use crate::base::{hash, text};

const BEGIN: &str = "<!-- pawl:begin -->";
const END: &str = "<!-- pawl:end -->";
const HEADING: &str = "## Notes from earlier sessions";

/// `subject` is the same for every teammate: an error's key, a command, or a preference.
pub fn mark(subject: &str) -> String {
    format!("<!-- pawl:{} -->", &hash::id(&[&text::comparable(subject)])[..8])
}

pub fn has(file: &str, subject: &str) -> bool {
    file.contains(&mark(subject))
}

/// The lines between the block's first and last, if the file has a block.
fn inside(file: &str) -> Result<Option<Range<usize>>> {
    let (mut begins, mut ends, mut at) = (Vec::new(), Vec::new(), 0);
    for line in file.split_inclusive('\n') {
        let bare = line.trim_start_matches('\u{feff}').trim();
        if bare.eq_ignore_ascii_case(BEGIN) {
            begins.push(at + line.len());
        } else if bare.eq_ignore_ascii_case(END) {
            ends.push(at);
        }
        at += line.len();
    }
    match (&begins[..], &ends[..]) {
        ([], []) => Ok(None),
        (&[start], &[end]) if start <= end => Ok(Some(start..end)),
        _ => Err(Error::invalid(format!("the file must have one line `{BEGIN}` and, after it, one line `{END}`"))),
    }
}

/// The file with a line for each subject and its text. A subject's earlier line gives way, and all else stays.
pub fn with(file: &str, items: &[(&str, &str)]) -> Result<String> {
    let found = inside(file)?;
    if items.is_empty() {
        return Ok(file.to_owned());
    }
    let newline = if file.contains("\r\n") { "\r\n" } else { "\n" };
    let heading = format!("{HEADING}{newline}{newline}");
    let earlier = found.clone().map_or(heading.as_str(), |inside| &file[inside]);
    let mut lines: Vec<String> = earlier.split_inclusive('\n').map(str::to_owned).collect();
    for (subject, text) in items {
        let line = format!("- {text} {}{newline}", mark(subject));
        match lines.iter_mut().find(|earlier| has(earlier, subject)) {
            Some(earlier) => *earlier = line,
            None => lines.push(line),
        }
    }
    let lines = lines.concat();
    if let Some(inside) = found {
        return Ok(format!("{}{lines}{}", &file[..inside.start], &file[inside.end..]));
    }
    let gap = match file.trim_start_matches('\u{feff}') {
        "" => 0,
        text if text.ends_with('\n') => 1,
        _ => 2,
    };
    Ok(format!("{file}{}{BEGIN}{newline}{lines}{END}{newline}", newline.repeat(gap)))
}

#[test]
fn only_the_line_of_a_subject_changes() {
    let first = with("\u{feff}# Shop\r\nBe kind.", &[("a", "One."), ("b", "Two.")]).unwrap() + "After.\n";
    assert!(first.starts_with("\u{feff}# Shop\r\nBe kind.\r\n\r\n<!-- pawl:begin -->\r\n"));
    assert_eq!(with(&first, &[("a", "Uno.")]).unwrap(), first.replace("One.", "Uno."));
    assert!(with(&first.replace(END, ""), &[("a", "One.")]).is_err());
}
