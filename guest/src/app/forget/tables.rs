//! Each table's part in forgetting.

use super::{Gone, dependant, fact_dependant, follow_ups};
use crate::app::session::state::State;
use crate::base::error::Result;
use crate::base::text;
use crate::guard::journal;
use crate::memory::notes::Notes;
use crate::memory::notes::pitfalls::Pitfalls;
use crate::memory::profile::facts::Facts;
use crate::memory::profile::preferences::{Preference, Profile};
use crate::memory::records::experience::Experience;
use crate::memory::records::turn_log::{self, Help};
use crate::memory::records::{self, tombstones};
use crate::project::Project;
use crate::queue;
use crate::skills::collect;
use crate::skills::library::Record;
use crate::store::Tx;
use crate::store::tables::Table;

pub fn bury(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    for id in gone.turns.iter().chain(gone.experiences.iter().map(|experience| &experience.id)) {
        tombstones::bury(tx, &gone.project, id);
    }
    Ok(())
}

pub fn bury_for_user(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    for experience in &gone.experiences {
        experience.sources.iter().for_each(|turn| tombstones::bury_for_user(tx, turn, &experience.task));
    }
    for turn in gone.logged.iter().filter(|turn| turn.harness.is_some()) {
        turn.session.iter().for_each(|session| tombstones::bury_for_user(tx, &turn.id, session));
    }
    Ok(())
}

pub fn notes<N: Notes>(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    N::change(tx, &gone.project, |notes| notes.forget_turns(&|turn| gone.has_turn(turn))).map(drop)
}

pub fn pitfalls(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    let global = Project::global(tx)?;
    let mut advice = Vec::new();
    for holder in [&global, &gone.project] {
        let is_gone = |project: Option<&str>, turn: &str| gone.has_turn_in(project, turn);
        Pitfalls::change(tx, holder, |notes| advice.extend(notes.forget_sightings(&is_gone)))?;
    }
    gone.also.extend(advice.iter().map(|text| dependant("advice", text)));
    Ok(())
}

pub fn experiences(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    for Experience { id, .. } in &gone.experiences {
        // Loaded again, since removing a group's member changes the others.
        if let Some(experience) = records::load(tx, &gone.project, id)? {
            records::remove(tx, &mut gone.project, &experience)?;
        }
    }
    follow_ups::give_back(tx, gone)
}

pub fn turns(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    for turn in &gone.logged {
        turn_log::remove(tx, &mut gone.project, &turn.key)?;
        // The reason for a recall quotes the prompt.
        for given in &turn.help.given {
            records::update_here_or_global(tx, &mut gone.project, &given.id, |record| {
                record.last_reason.take_if(|reason| *reason == given.reason);
            })?;
        }
    }
    Ok(())
}

/// Says whether there were any.
fn drop_reasons(help: &mut Help, is_gone: impl Fn(&str) -> bool) -> bool {
    let stale = help.given.iter_mut().filter(|given| is_gone(&given.id) && !given.reason.is_empty());
    stale.map(|given| given.reason.clear()).count() > 0
}

/// The reason for which a later turn was given a forgotten record names the words that the two shared.
pub fn drop_stale_reasons(tx: &mut Tx, project: &Project, since: u64) -> Result<()> {
    for mut turn in turn_log::since(tx, project, since)? {
        let ids: Vec<&str> = turn.help.given.iter().map(|given| given.id.as_str()).collect();
        let forgotten = tombstones::forgotten_among(tx, project, &ids)?;
        if drop_reasons(&mut turn.help, |id| forgotten.iter().any(|gone| gone == id)) {
            tx.put(project.key(&format!("{}{}", turn_log::TABLE, turn.key)), &turn);
        }
    }
    Ok(())
}

pub fn facts(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    let mut facts = Facts::load(tx, &gone.project)?;
    for experience in &gone.experiences {
        let derived = facts.facts.iter().filter(|fact| fact.claim.experience.as_ref() == Some(&experience.id));
        gone.also.extend(derived.filter(|fact| !fact.is_noise()).map(fact_dependant));
        facts.retract(&experience.id);
    }
    facts.save(tx, &gone.project);
    Ok(())
}

pub fn preferences(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    let mut profile = Profile::load(tx)?;
    let removed = profile.remove_all(|Preference { project, heard_in, turns, .. }| {
        turns.iter().any(|turn| gone.has_turn_in(project.as_deref().or(heard_in.as_deref()), turn))
    });
    if !removed.is_empty() {
        profile.save(tx);
    }
    gone.also.extend(removed.iter().map(|preference| dependant("preference", &preference.text)));
    Ok(())
}

pub fn jobs(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    if gone.experiences.is_empty() { Ok(()) } else { queue::cancel_joint_jobs(tx, &gone.project) }
}

pub fn sessions(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    State::drop_quotations(tx)?;
    let is_record = |id: &str| gone.experiences.iter().any(|experience| experience.id == id);
    for mut state in State::all(tx)? {
        if Project::resolve(tx, &state.place)?.id != gone.project.id {
            continue;
        }
        if state.open.take_if(|open| gone.has_turn(&open.id)).is_some() {
            state.take_steps(tx)?;
        }
        state.closed.take_if(|closed| gone.has_turn(&closed.id));
        if let Some(open) = &mut state.open {
            open.earlier_task.take_if(|task| gone.is_task(open.follows.as_deref(), task));
            drop_reasons(&mut open.help, is_record);
        }
        if let Some(closed) = &mut state.closed {
            if gone.is_task(closed.follows.as_deref(), &closed.task) {
                closed.task.clear();
            }
            drop_reasons(&mut closed.help, is_record);
        }
        state.rewrite(tx)?;
    }
    Ok(())
}

pub fn journal(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    journal::erase_turns(tx, &|entry| entry.turn.iter().any(|turn| gone.has_turn_in(entry.project.as_deref(), turn)))
}

pub fn windows(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    collect::erase_turns(tx, Table::Windows, &|project, turn| gone.has_turn_in(Some(project), turn))
}

pub fn open_windows(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    collect::erase_turns(tx, Table::OpenWindows, &|project, turn| gone.has_turn_in(Some(project), turn))
}

pub fn skill_records(tx: &mut Tx, gone: &mut Gone) -> Result<()> {
    let drafts = collect::erase_drafts(tx, &|project, turn| gone.has_turn_in(project, turn))?;
    gone.also.extend(drafts.iter().map(|name| dependant("draft", name)));
    // Why a skill failed is an error of a turn, or the start of the prompt that followed.
    let errors = gone.experiences.iter().flat_map(|experience| &experience.obstacles).map(|obstacle| &obstacle.error);
    let texts: Vec<String> =
        errors.chain(gone.experiences.iter().map(|record| &record.task)).map(|text| text::one_line(text)).collect();
    for mut record in Record::all(tx)? {
        if record.drop_reasons(|reason| texts.iter().any(|text| text.contains(reason.trim_end_matches('…')))) {
            record.save(tx);
        }
    }
    Ok(())
}
