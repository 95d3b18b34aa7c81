//! A file that an agent keeps in its harness's own memory. It is the agent's word, so it becomes history to recall,
//! and never a preference.

use serde::Deserialize;

use super::{Taken, add_experience};
use crate::app::Context;
use crate::base::redact::excerpt;
use crate::base::{prose, text};
use crate::memory::lessons::lesson::LONGEST_NOTE;
use crate::memory::records::experience::Experience;
use crate::skills::format::Skill;
use crate::store::Tx;

#[derive(Deserialize)]
pub struct File {
    harness: Option<String>,
    text: String,
    at: Option<u64>,
}

/// An index's line, such as `- [Testing](testing.md): how to run it`, says nothing that the other file does not.
fn only_points_elsewhere(line: &str) -> bool {
    prose::item(line.trim()).is_some_and(|item| item.starts_with('[') && item.contains(".md)"))
}

/// A note for each heading. A longer one goes on in further notes, each under the same heading.
fn notes(file: &str) -> Vec<String> {
    let file = text::clean_file(file);
    let described = file.trim_start().starts_with("---").then(|| Skill::parse(file.trim_start()).ok()).flatten();
    let (mut heading, body) = described.map_or((String::new(), file.clone()), |own| (own.description, own.body));
    let (mut sections, mut in_code): (Vec<(String, String)>, _) = (Vec::new(), false);
    for line in body.lines().filter(|line| !only_points_elsewhere(line) && !line.trim().is_empty()) {
        in_code ^= line.trim_start().starts_with("```");
        if line.starts_with('#') && !in_code {
            heading = line.trim_start_matches('#').trim().to_owned();
            continue;
        }
        let room = LONGEST_NOTE.saturating_sub(text::length(&heading) + 1).max(LONGEST_NOTE / 2);
        let mut rest = line;
        while !rest.is_empty() {
            let piece = text::head(rest, room);
            rest = &rest[piece.len()..];
            match sections.last_mut() {
                Some((own, text)) if *own == heading && text::length(text) + text::length(piece) < room => {
                    *text += &format!("\n{piece}")
                }
                _ => sections.push((heading.clone(), piece.to_owned())),
            }
        }
    }
    sections.into_iter().map(|(heading, text)| format!("{heading}\n{text}").trim().to_owned()).collect()
}

pub fn file(tx: &mut Tx, context: &Context, file: File) -> Taken {
    let (harness, mut is_new) = (file.harness.map(|name| excerpt(&name, 40)), false);
    for note in notes(&file.text) {
        let project = context.entered_project(tx)?.map_or_else(|| context.project_or_global(tx), Ok)?;
        let saved = Experience::saved_by_agent(&project.id, &note, file.at.unwrap_or(tx.now));
        is_new |= add_experience(tx, project, Experience { harness: harness.clone(), ..saved })?;
    }
    Ok(is_new)
}

#[test]
fn each_heading_is_a_note_and_an_index_is_none() {
    let file =
        "# Memory\r\n\r\n- [Ports](ports.md): which\r\n## Tests\r\n```\r\n# fast\r\n```\r\n## Deploys\r\nOn Fridays.";
    assert_eq!(notes(file), ["Tests\n```\n# fast\n```", "Deploys\nOn Fridays."]);
    assert_eq!(notes("---\nname: ports\ndescription: The ports\n---\n\nUse 8081.\n"), ["The ports\nUse 8081."]);
    assert_eq!(notes(&"a".repeat(5000)).concat().len(), 5000);
}
