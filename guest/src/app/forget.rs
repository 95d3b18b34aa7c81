//! Forgetting at the user's word: a record goes, with all that was derived from it in any table.

use std::ops::Range;

use pawl_protocol::console::answer::Forgotten;
use pawl_protocol::console::command::MemoryForget;

use super::Context;
use super::session::state::State;
use super::tables::upkeep;
use crate::base::error::{Error, Result};
use crate::base::hash;
use crate::base::time::{self, newest_first};
use crate::guard::journal;
use crate::memory::notes::Notes;
use crate::memory::notes::pitfalls::Pitfalls;
use crate::memory::profile::facts::Facts;
use crate::memory::profile::preferences::Profile;
use crate::memory::records::experience::Experience;
use crate::memory::records::{self, BY_TIME, tombstones, turn_log};
use crate::project::Project;
use crate::queue;
use crate::skills::collect;
use crate::store::tables::Table;
use crate::store::{Tx, last_part};

/// Experiences forgotten in one transaction.
const BATCH: usize = 40;

/// One table's part in forgetting.
pub type Forget = fn(&mut Tx, &mut Gone) -> Result<()>;

/// What is being forgotten.
pub struct Gone {
    project: Project,
    experiences: Vec<Experience>,
    /// The ids of their turns, and of turns that no experience holds. Sorted.
    turns: Vec<String>,
}

impl Gone {
    fn has_turn(&self, turn: &str) -> bool {
        self.turns.binary_search_by(|known| known.as_str().cmp(turn)).is_ok()
    }

    /// Each experience with each of its turns.
    fn sources(&self) -> impl Iterator<Item = (&Experience, &String)> {
        self.experiences.iter().flat_map(|experience| experience.sources.iter().map(move |turn| (experience, turn)))
    }

    fn erase(mut self, tx: &mut Tx) -> Result<()> {
        for forget in Table::ALL.iter().filter_map(|&table| upkeep(table).forget) {
            forget(tx, &mut self)?;
        }
        Ok(())
    }
}

pub fn run(tx: &mut Tx, context: &Context, request: &MemoryForget) -> Result<Forgotten> {
    match *request {
        _ if !request.ids.is_empty() => by_ids(tx, &request.ids),
        MemoryForget { all: false, since: None, before: None, .. } => {
            Err(Error::invalid("say what to forget: ids, all, or a span of time"))
        }
        MemoryForget { since, before, .. } => by_time(tx, context, since.unwrap_or(0)..before.unwrap_or(u64::MAX)),
    }
}

fn last_batch(forgotten: usize) -> Forgotten {
    Forgotten { forgotten, more: false, erased: true, work: true }
}

fn erase_experiences(tx: &mut Tx, project: Project, experiences: Vec<Experience>) -> Result<()> {
    let turns = hash::set(experiences.iter().flat_map(|experience| experience.sources.clone()));
    Gone { project, experiences, turns }.erase(tx)
}

fn by_ids(tx: &mut Tx, ids: &[String]) -> Result<Forgotten> {
    let ids = hash::set(ids);
    for id in &ids {
        match records::find(tx, id) {
            Ok((project, experience)) => erase_experiences(tx, project, vec![experience])?,
            Err(error) => {
                if !(decline_preference(tx, id)? || remove_fact(tx, id)? || dismiss_pitfall(tx, id)?) {
                    return Err(error);
                }
            }
        }
    }
    Ok(last_batch(ids.len()))
}

fn decline_preference(tx: &mut Tx, id: &str) -> Result<bool> {
    let mut profile = Profile::load(tx)?;
    let Ok(id) = profile.find(id).map(|preference| preference.id.clone()) else { return Ok(false) };
    profile.decline(&id);
    profile.save(tx);
    // The sessions' profiles quote it.
    State::erase_turns(tx, &|_| false)?;
    Ok(true)
}

fn dismiss_pitfall(tx: &mut Tx, id: &str) -> Result<bool> {
    for project in Project::known(tx)? {
        if Pitfalls::change(tx, &project, |pitfalls| pitfalls.dismiss(&project.id, id))? {
            // The sessions' briefs quote it.
            State::erase_turns(tx, &|_| false)?;
            return Ok(true);
        }
    }
    Ok(false)
}

fn remove_fact(tx: &mut Tx, id: &str) -> Result<bool> {
    let mut was_found = false;
    for project in Project::known(tx)? {
        let mut facts = Facts::load(tx, &project)?;
        if let Some(at) = facts.facts.iter().position(|fact| fact.id_in(&project) == id) {
            facts.facts.remove(at).bury(tx, &project);
            facts.save(tx, &project);
            was_found = true;
        }
    }
    Ok(was_found)
}

fn by_time(tx: &mut Tx, context: &Context, span: Range<u64>) -> Result<Forgotten> {
    for project in context.projects(tx)? {
        let prefix = project.key(BY_TIME);
        // `~` sorts after every id.
        let bound = |at: u64| format!("{prefix}{}/~", newest_first(at));
        let after = (span.end <= time::LATEST).then(|| bound(span.end));
        let mut keys = tx.scan_keys(&prefix, after.as_deref(), BATCH)?;
        keys.retain(|key| *key < bound(span.start));
        if !keys.is_empty() {
            let experiences = records::load_many(tx, &project, keys.iter().map(|key| last_part(key)))?;
            let forgotten = experiences.len();
            erase_experiences(tx, project, experiences)?;
            // An entry without a record would otherwise come up for ever.
            for key in keys {
                tx.delete(key);
            }
            return Ok(Forgotten { forgotten, more: true, ..Forgotten::default() });
        }
    }
    for project in context.projects(tx)? {
        rest_of_span(tx, project, &span)?;
    }
    Ok(last_batch(0))
}

/// What else a project holds from a span of time: facts, preferences, and traces of turns too small to be stored.
fn rest_of_span(tx: &mut Tx, project: Project, span: &Range<u64>) -> Result<()> {
    let mut facts = Facts::load(tx, &project)?;
    for fact in facts.facts.extract_if(.., |fact| span.contains(&fact.claim.at)) {
        fact.bury(tx, &project);
    }
    facts.save(tx, &project);
    let mut profile = Profile::load(tx)?;
    profile.decline_all(|preference| preference.project.as_ref() == Some(&project.id) && span.contains(&preference.at));
    profile.save(tx);

    let logged = turn_log::since(tx, &project, span.start)?.into_iter().filter(|turn| span.contains(&turn.at));
    let unstored = State::unstored_turns(tx, &project, span)?;
    Gone { project, experiences: Vec::new(), turns: hash::set(logged.map(|turn| turn.id)) }.erase(tx)?;
    State::erase_turns(tx, &|turn| unstored.iter().any(|id| id == turn))
}

pub fn bury(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    for experience in &gone.experiences {
        for id in experience.sources.iter().chain([&experience.id]) {
            tombstones::bury(tx, &gone.project, id);
        }
    }
    Ok(())
}

pub fn bury_for_user(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    for (experience, turn) in gone.sources() {
        tombstones::bury_for_user(tx, turn, &experience.task);
    }
    Ok(())
}

pub fn notes<N: Notes>(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    N::change(tx, &gone.project, |notes| notes.forget_turns(&|turn| gone.has_turn(turn))).map(drop)
}

pub fn pitfalls(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    let global = Project::global(tx)?;
    Pitfalls::change(tx, &global, |notes| notes.forget_turns(&|turn| gone.has_turn(turn)))?;
    notes::<Pitfalls>(tx, gone)
}

pub fn experiences(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    for Experience { id, .. } in &gone.experiences {
        // Loaded again, since removing a group's member changes the others.
        if let Some(experience) = records::load(tx, &gone.project, id)? {
            records::remove(tx, &mut gone.project, &experience)?;
        }
    }
    Ok(())
}

pub fn turns(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    let keys: Vec<String> = gone.sources().map(|(experience, turn)| experience.turn_key(turn)).collect();
    for key in keys {
        turn_log::remove(tx, &mut gone.project, &key)?;
    }
    Ok(())
}

pub fn facts(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    let mut facts = Facts::load(tx, &gone.project)?;
    for experience in &gone.experiences {
        facts.retract(&experience.id);
    }
    facts.save(tx, &gone.project);
    Ok(())
}

pub fn preferences(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    let mut profile = Profile::load(tx)?;
    if profile.decline_all(|preference| preference.turns.iter().any(|turn| gone.has_turn(turn))) {
        profile.save(tx);
    }
    Ok(())
}

pub fn jobs(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    if gone.experiences.is_empty() { Ok(()) } else { queue::cancel_joint_jobs(tx, &gone.project) }
}

pub fn sessions(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    State::erase_turns(tx, &|turn| gone.has_turn(turn))
}

pub fn journal(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    journal::erase_turns(tx, &|turn| gone.has_turn(turn))
}

pub fn windows(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    collect::erase_turns(tx, Table::Windows, &|turn| gone.has_turn(turn))
}

pub fn open_windows(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    collect::erase_turns(tx, Table::OpenWindows, &|turn| gone.has_turn(turn))
}

pub fn drafts(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    collect::erase_drafts(tx, &|turn| gone.has_turn(turn))
}
