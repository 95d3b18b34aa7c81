//! Forgetting at the user's word: a record goes, with all that was derived from it in any table.

mod follow_ups;
pub mod tables;

use std::ops::Range;

use pawl_protocol::console::answer::{Dependant, Forgotten};
use pawl_protocol::console::command::MemoryForget;

use super::Context;
use super::session::state::State;
use super::tables::upkeep;
use crate::base::error::{Error, Result};
use crate::base::{hash, text};
use crate::memory::notes::Notes;
use crate::memory::notes::pitfalls::Pitfalls;
use crate::memory::profile::facts::{CONFIRMED, Fact, Facts};
use crate::memory::profile::preferences::{Preference, Profile};
use crate::memory::records;
use crate::memory::records::experience::Experience;
use crate::memory::records::turn_log::{self, Logged};
use crate::memory::search::documents::Document;
use crate::project::Project;
use crate::store::tables::Table;
use crate::store::{Tx, last_part};

/// Experiences forgotten in one transaction.
const BATCH: usize = 40;

/// One table's part in forgetting.
pub type Forget = fn(&mut Tx, &mut Gone) -> Result<()>;

/// What is being forgotten in one project.
pub struct Gone {
    project: Project,
    /// The project's id, and those that were merged into it.
    project_ids: Vec<String>,
    experiences: Vec<Experience>,
    /// The log's entries of their turns, and of turns that no experience holds.
    logged: Vec<Logged>,
    /// The ids of all those turns. Sorted.
    turns: Vec<String>,
    also: Vec<Dependant>,
}

fn dependant(kind: &str, text: &str) -> Dependant {
    Dependant { kind: kind.to_owned(), text: text::clip(text, 200) }
}

impl Gone {
    fn new(tx: &mut Tx, project: Project, experiences: Vec<Experience>, mut logged: Vec<Logged>) -> Result<Self> {
        for experience in &experiences {
            for turn in &experience.sources {
                logged.extend(turn_log::load(tx, &project, &experience.turn_key(turn))?);
            }
        }
        let sources = experiences.iter().flat_map(|experience| &experience.sources);
        let turns = hash::set(sources.chain(logged.iter().map(|turn| &turn.id)).cloned());
        Ok(Self { project_ids: project.all_ids(tx)?, project, experiences, logged, turns, also: Vec::new() })
    }

    fn has_turn(&self, turn: &str) -> bool {
        self.turns.binary_search_by(|known| known.as_str().cmp(turn)).is_ok()
    }

    /// For the user's own tables, since another project may have a turn with the same id. What an earlier release
    /// wrote may name no project.
    fn has_turn_in(&self, project: Option<&str>, turn: &str) -> bool {
        self.has_turn(turn) && project.is_none_or(|id| id.is_empty() || self.project_ids.iter().any(|own| own == id))
    }

    /// When the first of its turns began.
    fn earliest(&self) -> u64 {
        let times = self.logged.iter().map(|turn| turn.at).chain(self.experiences.iter().map(|record| record.at));
        times.min().unwrap_or(u64::MAX)
    }

    /// Erases it here, and wherever an earlier release filed the same turns again.
    fn erase(mut self, tx: &mut Tx) -> Result<Vec<Dependant>> {
        let mut copies = Vec::new();
        for logged in &self.logged {
            copies.extend(turn_log::copies(tx, &self.project, logged)?);
        }
        self.erase_here(tx)?;
        for (other, copy) in copies {
            // Erasing an earlier copy has changed its totals.
            let other = Project::load(tx, &other.id)?.unwrap_or(other);
            let mut records = records::load_many(tx, &other, &copy.experience)?;
            records.retain(|record| record.sources.iter().all(|turn| self.has_turn(turn)));
            self.also.extend(
                records.iter().map(|record| dependant("copy", &format!("{}: {}", other.name, record.heading()))),
            );
            let mut gone = Self::new(tx, other, records, vec![copy])?;
            gone.erase_here(tx)?;
            self.also.extend(gone.also);
        }
        Ok(self.also)
    }

    fn erase_here(&mut self, tx: &mut Tx) -> Result<()> {
        Table::ALL.iter().filter_map(|&table| upkeep(table).forget).try_for_each(|forget| forget(tx, self))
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

fn last_batch(forgotten: usize, also: Vec<Dependant>) -> Forgotten {
    Forgotten { forgotten, more: false, erased: true, work: true, also }
}

fn by_ids(tx: &mut Tx, ids: &[String]) -> Result<Forgotten> {
    let (ids, mut also) = (hash::set(ids), Vec::new());
    // Preferences and facts first, since a record may take them with it.
    let mut documents = Vec::new();
    for id in &ids {
        match Document::find(tx, id) {
            Ok((_, document)) => documents.push(document.experience.id),
            Err(_) if decline_preference(tx, id)? || remove_fact(tx, id)? || dismiss_pitfall(tx, id, &mut also)? => {}
            Err(error) => return Err(error),
        }
    }
    for id in documents {
        // It may have gone as the copy of another.
        let Ok((project, document)) = Document::find(tx, &id) else { continue };
        let record = document.record(tx, &project)?;
        also.extend(record.iter().filter(|record| record.id != id).map(|record| dependant("copy", &record.heading())));
        let was_given = record.as_ref().is_some_and(|record| record.uses > 0);
        let gone = Gone::new(tx, project.clone(), Vec::from_iter(record), Vec::from_iter(document.logged))?;
        let since = gone.earliest();
        also.extend(gone.erase(tx)?);
        if was_given {
            tables::drop_stale_reasons(tx, &project, since)?;
        }
    }
    Ok(last_batch(ids.len(), also))
}

fn decline_preference(tx: &mut Tx, id: &str) -> Result<bool> {
    let mut profile = Profile::load(tx)?;
    let Ok(id) = profile.find(id).map(|preference| preference.id.clone()) else { return Ok(false) };
    profile.decline(&id);
    profile.save(tx);
    // The sessions' profiles quote it.
    State::drop_quotations(tx)?;
    Ok(true)
}

fn dismiss_pitfall(tx: &mut Tx, id: &str, also: &mut Vec<Dependant>) -> Result<bool> {
    for project in Project::known(tx)? {
        if let Some(pitfall) = Pitfalls::load(tx, &project)?.with_id(&project.id, id) {
            also.extend(pitfall.note.iter().map(|advice| dependant("advice", advice)));
            let of_machine = pitfall.parts(&project.id).filter(|_| project.id == crate::project::GLOBAL);
            also.extend(of_machine.map(|(error, ..)| dependant("pitfall", &error)));
        }
        if Pitfalls::change(tx, &project, |pitfalls| pitfalls.dismiss(&project.id, id))? {
            // The sessions' briefs quote it.
            State::drop_quotations(tx)?;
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
            State::drop_quotations(tx)?;
            was_found = true;
        }
    }
    Ok(was_found)
}

fn by_time(tx: &mut Tx, context: &Context, span: Range<u64>) -> Result<Forgotten> {
    let projects = context.projects(tx)?;
    let mut also = own_in_span(tx, &projects, &span)?;
    for project in projects {
        let keys = records::keys_in_span(tx, &project, &span, BATCH)?;
        if !keys.is_empty() {
            let experiences = records::load_many(tx, &project, keys.iter().map(|key| last_part(key)))?;
            let forgotten = experiences.len();
            for new in Gone::new(tx, project, experiences, Vec::new())?.erase(tx)? {
                text::push_new(&mut also, new, usize::MAX);
            }
            // An entry without a record would otherwise come up for ever.
            for key in keys {
                tx.delete(key);
            }
            return Ok(Forgotten { forgotten, more: true, also, ..Forgotten::default() });
        }
    }
    for id in context.projects(tx)?.into_iter().map(|project| project.id) {
        if let Some(project) = Project::load(tx, &id)? {
            rest_of_span(tx, project, &span)?;
        }
    }
    Ok(last_batch(0, also))
}

fn is_of_span(preference: &Preference, project: &Project, span: &Range<u64>) -> bool {
    preference.project.as_ref().or(preference.heard_in.as_ref()) == Some(&project.id) && span.contains(&preference.at)
}

fn fact_dependant(fact: &Fact) -> Dependant {
    dependant("fact", &format!("{}: {}", fact.predicate, fact.claim.object))
}

/// The user's own preferences and facts of a span. They go last, and a preview sees only the first batch.
fn own_in_span(tx: &mut Tx, projects: &[Project], span: &Range<u64>) -> Result<Vec<Dependant>> {
    let (profile, mut own) = (Profile::load(tx)?, Vec::new());
    for project in projects {
        let preferences = profile.preferences.iter().filter(|known| known.active && is_of_span(known, project, span));
        own.extend(preferences.map(|preference| dependant("preference", &preference.text)));
        let facts = Facts::load(tx, project)?.facts;
        let facts = facts.iter().filter(|fact| fact.claim.source == CONFIRMED && span.contains(&fact.claim.at));
        own.extend(facts.map(fact_dependant));
    }
    Ok(own)
}

/// What else a project holds from a span of time: facts, preferences, and traces of turns too small to be stored.
fn rest_of_span(tx: &mut Tx, project: Project, span: &Range<u64>) -> Result<()> {
    let mut facts = Facts::load(tx, &project)?;
    for fact in facts.facts.extract_if(.., |fact| span.contains(&fact.claim.at)) {
        fact.bury(tx, &project);
    }
    facts.save(tx, &project);
    let mut profile = Profile::load(tx)?;
    profile.remove_all(|preference| is_of_span(preference, &project, span));
    profile.save(tx);

    let mut logged = Vec::new();
    for turn in turn_log::since(tx, &project, span.start)?.into_iter().filter(|turn| span.contains(&turn.at)) {
        // A record that is still there stands for a later repeat of the turn too.
        if records::load_many(tx, &project, &turn.experience)?.is_empty() {
            logged.push(turn);
        }
    }
    let mut gone = Gone::new(tx, project.clone(), Vec::new(), logged)?;
    for state in State::all(tx)? {
        if Project::resolve(tx, &state.place)?.id == project.id {
            gone.turns.extend(state.open.filter(|open| span.contains(&open.at)).map(|open| open.id));
        }
    }
    gone.turns.sort();
    gone.erase(tx)?;
    tables::drop_stale_reasons(tx, &project, span.start)
}
