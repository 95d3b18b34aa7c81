//! The daily summary, written from the day's experiences without a model.

use pawl_protocol::console::answer::{LibraryChange, Today};
use pawl_protocol::jobs::FileOp;

use crate::base::error::{Error, Result};
use crate::base::time;
use crate::base::typed::Typing;
use crate::memory::lessons::lesson;
use crate::memory::records;
use crate::memory::records::experience::Experience;
use crate::project::Project;
use crate::skills::change::Change;
use crate::skills::library::Index;
use crate::store::Tx;
use crate::trace::fix::Obstacle;

const MOST_TURNS: usize = 200;

fn section(heading: &str, lines: Vec<String>) -> String {
    if lines.is_empty() {
        String::new()
    } else {
        lines.iter().fold(format!("\n{heading}:\n\n"), |all, line| format!("{all}- {line}\n"))
    }
}

fn project_summary(project: &Project, turns: &[Experience]) -> String {
    let line = |turn: &Experience| {
        format!("{}{}", turn.heading(), turn.outcome.failure().map(|why| format!(" ({why})")).unwrap_or_default())
    };
    let (unfinished, finished): (Vec<&Experience>, Vec<&Experience>) =
        turns.iter().rev().partition(|turn| turn.is_failure());
    let fixes = turns
        .iter()
        .flat_map(|turn| &turn.obstacles)
        .map(Obstacle::judged)
        .filter(Obstacle::has_hint)
        .map(|obstacle| lesson::hint(&obstacle));
    let lessons = turns
        .iter()
        .filter_map(|turn| turn.reflection.as_ref())
        .map(|reflection| reflection.reusable_lesson.clone())
        .chain(fixes)
        .take(10);
    [
        format!("\n### {}\n", project.name),
        section("Finished", finished.into_iter().map(line).collect()),
        section("Unfinished", unfinished.into_iter().map(line).collect()),
        section("Lessons", lessons.collect()),
    ]
    .concat()
}

/// Today's work that no summary has covered, and how many turns that is.
fn unsummarised(tx: &mut Tx, utc_offset: i32) -> Result<(String, usize)> {
    let (today, since) = (time::day(tx.now, utc_offset), Index::load(tx)?.summarised_until);
    let (mut text, mut count) = (String::new(), 0);
    for project in Project::known(tx)? {
        let mut turns = records::first(tx, &project, records::BY_TIME, MOST_TURNS)?;
        turns.retain(|turn| turn.origin == "turn" && turn.at > since && time::day(turn.at, utc_offset) == today);
        count += turns.len();
        text.extend((!turns.is_empty()).then(|| project_summary(&project, &turns)));
    }
    Ok((text, count))
}

pub fn today(tx: &mut Tx, utc_offset: i32) -> Result<Today> {
    let (text, turns) = unsummarised(tx, utc_offset)?;
    Ok(Today { day: time::day(tx.now, utc_offset), text: text.trim().to_owned(), turns })
}

pub fn save(tx: &mut Tx, typing: &mut Typing, own_text: Option<&str>, utc_offset: i32) -> Result<LibraryChange> {
    let text = match own_text {
        Some(own) => typing.take("the summary", own, 100_000)?,
        None => unsummarised(tx, utc_offset)?.0,
    };
    if text.trim().is_empty() {
        return Err(Error::invalid("there is no work of today that has not been summarised"));
    }
    Index { summarised_until: tx.now, ..Index::load(tx)? }.save(tx);
    let (day, heading) = (time::day(tx.now, utc_offset), time::local(tx.now, utc_offset).replace('T', " "));
    let path = format!("logs/session-summaries/{day}.md");
    let mut change = Change::new(tx);
    change.apply(FileOp::Append { path: path.clone(), text: format!("## {heading}\n\n{}\n\n", text.trim()) })?;
    change.commit("summary", &path, &format!("summarised {day}"))
}
