//! A turn such as "go ahead" takes over the task of the turn before it, and must give it back when that is forgotten.

use super::{Gone, dependant};
use crate::base::error::Result;
use crate::base::text;
use crate::base::time::DAY;
use crate::memory::notes::Notes;
use crate::memory::notes::recent::Recent;
use crate::memory::records::experience::Experience;
use crate::memory::records::{self, groups};
use crate::memory::search::terms;
use crate::store::{Tx, last_part};
use crate::turn::reading::EARLIER_TASK_KEPT;
use crate::turn::{kind, reply};

/// A session that is silent for longer starts afresh.
const LONGEST_PAUSE: u64 = 31 * DAY;

impl Gone {
    /// Whether a task that was taken over is one of these. Earlier releases did not keep the id of its turn.
    pub(super) fn is_task(&self, follows: Option<&str>, taken: &str) -> bool {
        match follows {
            Some(turn) => self.has_turn(turn),
            None => self.experiences.iter().any(|gone| text::head(&gone.task, EARLIER_TASK_KEPT) == taken),
        }
    }

    /// Where a record's own words begin, if a forgotten task comes before them.
    fn start_of_own_task(&self, later: &Experience) -> Option<usize> {
        let by_text = self.experiences.iter().find_map(|gone| {
            let own = later.task.strip_prefix(text::head(&gone.task, EARLIER_TASK_KEPT))?.strip_prefix('\n')?;
            let is_of_session = later.session == gone.session || gone.sources.len() > 1 || later.sources.len() > 1;
            (is_of_session && reply::is_follow_up(own)).then_some(later.task.len() - own.len())
        });
        // A turn too small for a record has left no text to compare with.
        let by_id = later.follows.as_deref().filter(|turn| self.has_turn(turn));
        by_text.or_else(|| by_id.and_then(|_| Some(later.task.rfind('\n')? + 1)))
    }
}

pub fn give_back(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    let times = gone.logged.iter().map(|turn| turn.at).chain(gone.experiences.iter().map(|record| record.at));
    let Some(latest) = times.max() else { return Ok(()) };
    let span = gone.earliest()..latest.saturating_add(LONGEST_PAUSE);
    for keys in records::keys_in_span(tx, &gone.project, &span, usize::MAX)?.chunks(500) {
        for later in records::load_many(tx, &gone.project, keys.iter().map(|key| last_part(key)))? {
            if let Some(start) = gone.start_of_own_task(&later) {
                gone.also.push(dependant("follow-up", &text::one_line(&later.task[start..])));
                strip(tx, gone, &later.id, start)?;
            }
        }
    }
    Ok(())
}

fn strip(tx: &mut Tx, gone: &mut Gone, id: &str, start: usize) -> Result<()> {
    // Loaded again, since leaving a group changes the other members.
    let Some(mut later) = records::load(tx, &gone.project, id)? else { return Ok(()) };
    if let Some(title) = later.title() {
        Recent::change(tx, &gone.project, |recent| recent.drop_title(&later.sources, &title))?;
    }
    groups::leave(tx, &mut gone.project, &later)?;
    let own = later.task.split_off(start);
    // A model wrote its lesson with the whole task before it.
    let lesson = later.reflection.take().map(|lesson| lesson.reusable_lesson).unwrap_or_default();
    let taken = format!("{}\n{lesson}", std::mem::replace(&mut later.task, own));
    let paths = later.files.iter().map(|file| &file.path);
    let staying = paths.chain(&later.commands).chain(&later.checks).chain(&later.report).chain([&later.task]);
    let terms = terms::without(later.own_terms(), &taken, &staying.cloned().collect::<Vec<_>>().join("\n"));
    later.set_own_terms(terms);
    later.pattern = kind::of_task(&later.task).map(str::to_owned);
    (later.follows, later.group, later.last_reason) = (None, None, None);
    records::put(tx, &mut gone.project, &later)
}
