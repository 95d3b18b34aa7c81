//! Small records that sum up many turns, so that a hook reads one entry: pitfalls, recipes and recent work.
//! They hold each turn's part apart, so that forgetting it is exact.

pub mod pitfalls;
pub mod recent;
pub mod recipes;

use serde::Serialize;
use serde::de::DeserializeOwned;

use self::pitfalls::Pitfalls;
use self::recent::Recent;
use self::recipes::Recipes;
use super::lessons::{title, undone};
use super::records::experience::Experience;
use super::records::{self, BY_TIME, tombstones};
use crate::base::error::Result;
use crate::base::hash;
use crate::base::order::Order;
use crate::project::{GLOBAL, Project};
use crate::store::Tx;
use crate::store::tables::Table;
use crate::trace::call::Call;
use crate::trace::commands::{self, Run};
use crate::trace::fix::Obstacle;
use crate::turn::reading::Reading;

/// Until a project that another release wrote is rebuilt, a hook reads this many of its newest records.
const READ_AHEAD: usize = 100;

pub trait Notes: Clone + Default + PartialEq + Serialize + DeserializeOwned {
    const TABLE: Table;

    /// The ids of the turns that it holds something of.
    fn turns(&self) -> Vec<&str>;
    /// A turn that is noted again replaces itself.
    fn note(&mut self, turn: &Noted);
    fn forget_turns(&mut self, is_gone: &dyn Fn(&str) -> bool);
    /// `other` may come from anyone's export.
    fn merge(&mut self, other: Self);

    fn load(tx: &mut Tx, project: &Project) -> Result<Self> {
        Ok(tx.get_many(&[project.key(Self::TABLE.prefix())])?.pop().unwrap_or_default())
    }

    /// Says whether anything changed.
    fn change(tx: &mut Tx, project: &Project, change: impl FnOnce(&mut Self)) -> Result<bool> {
        let (key, before) = (project.key(Self::TABLE.prefix()), Self::load(tx, project)?);
        let mut notes = before.clone();
        change(&mut notes);
        if notes == before {
            return Ok(false);
        }
        if notes == Self::default() {
            tx.delete(key)
        } else {
            tx.put(key, &notes)
        }
        if project.id == GLOBAL && !project.is_stored(tx)? {
            project.save(tx);
        }
        Ok(true)
    }

    /// Adds turns that are known only from their records, which tell less than the turns did.
    fn fill(&mut self, stored: &[Noted]) {
        let known = hash::set(self.turns().into_iter().map(str::to_owned));
        for turn in stored.iter().filter(|turn| known.binary_search_by(|id| id.as_str().cmp(turn.id)).is_err()) {
            self.note(turn);
        }
    }

    /// Those of its turns that a project has forgotten, which a release that lacks this table leaves in it.
    fn forgotten(&self, tx: &mut Tx, project: &Project) -> Result<Vec<String>> {
        tombstones::forgotten_among(tx, project, &hash::set(self.turns()))
    }

    /// Drops what another release has forgotten in `project` since it was last rebuilt.
    fn catch_up(&mut self, tx: &mut Tx, project: &Project) -> Result<()> {
        if project.needs_rebuild() {
            let gone = self.forgotten(tx, project)?;
            self.forget_turns(&|turn| gone.iter().any(|id| id == turn));
        }
        Ok(())
    }
}

/// A turn, as the notes take it.
#[derive(Default)]
pub struct Noted<'a> {
    pub id: &'a str,
    pub project: &'a str,
    /// A hash of the session's id.
    pub session: String,
    pub at: u64,
    pub harness: Option<&'a str>,
    pub is_delegated: bool,
    pub title: Option<String>,
    pub undone: Option<String>,
    pub edited: Vec<String>,
    pub runs: Vec<Run>,
    pub obstacles: Vec<Obstacle>,
    /// Empty for a turn that is known only from its record.
    pub calls: &'a [Call],
}

pub fn session_hash(session: &str) -> String {
    hash::id(&[session])
}

impl<'a> Noted<'a> {
    /// `experience` is what the turn teaches, whether or not that is stored.
    pub fn of_turn(project: &'a Project, experience: &'a Experience, reading: &'a Reading, is_delegated: bool) -> Self {
        Self {
            is_delegated,
            // A turn without calls was talk, and no work to go on with.
            title: title::title(&reading.task, &reading.answer).filter(|_| !reading.calls.is_empty()),
            undone: undone::left_undone(&reading.answer),
            runs: commands::recipes(&reading.calls),
            obstacles: experience.obstacles.clone(),
            calls: &reading.calls,
            ..Self::bare(project, experience, &reading.id)
        }
    }

    fn bare(project: &'a Project, experience: &'a Experience, id: &'a str) -> Self {
        Self {
            id,
            project: &project.id,
            // A turn of no known session stands for one.
            session: session_hash(experience.session.as_deref().unwrap_or(id)),
            at: experience.at,
            harness: experience.harness.as_deref(),
            edited: experience.edited_paths().collect(),
            ..Self::default()
        }
    }

    /// The first turn of each record, and one of its repeats, oldest first.
    pub fn of_records(project: &'a Project, experiences: &'a [Experience]) -> Vec<Self> {
        let mut turns = Vec::new();
        for experience in experiences.iter().filter(|experience| experience.origin == "turn") {
            for (repeat, id) in experience.sources.iter().take(2).enumerate() {
                let bare = Self::bare(project, experience, id);
                turns.push(Self {
                    // A record names only its first session. A task that was done twice is taken to have had two.
                    session: if repeat == 0 { bare.session.clone() } else { session_hash(id) },
                    title: experience.title(),
                    runs: experience.checks.iter().filter_map(|check| commands::run_of(check)).collect(),
                    obstacles: experience.obstacles.iter().map(Obstacle::judged).collect(),
                    ..bare
                });
            }
        }
        turns.order_by_key(|turn| turn.at);
        turns
    }
}

pub fn note(tx: &mut Tx, project: &Project, turn: &Noted) -> Result<()> {
    let global = Project::global(tx)?;
    Pitfalls::change(tx, project, |notes| notes.note(turn))?;
    Pitfalls::change(tx, &global, |notes| notes.note_for_machine(turn))?;
    Recent::change(tx, project, |notes| notes.note(turn))?;
    if !turn.runs.is_empty() {
        Recipes::change(tx, project, |notes| notes.note(turn))?;
    }
    Ok(())
}

/// Takes in records that came without notes: from another release, or from an export.
pub fn fill(tx: &mut Tx, project: &Project, experiences: &[Experience]) -> Result<()> {
    let (global, stored) = (Project::global(tx)?, Noted::of_records(project, experiences));
    Pitfalls::change(tx, project, |notes| notes.fill(&stored))?;
    Pitfalls::change(tx, &global, |notes| notes.fill_for_machine(&stored))?;
    Recent::change(tx, project, |notes| notes.fill(&stored))?;
    Recipes::change(tx, project, |notes| notes.fill(&stored)).map(drop)
}

pub fn drop_forgotten(tx: &mut Tx, project: &Project) -> Result<()> {
    fn of_table<N: Notes>(tx: &mut Tx, holder: &Project, project: &Project) -> Result<()> {
        let gone = N::load(tx, holder)?.forgotten(tx, project)?;
        N::change(tx, holder, |notes| notes.forget_turns(&|turn| gone.iter().any(|id| id == turn))).map(drop)
    }
    let global = Project::global(tx)?;
    of_table::<Pitfalls>(tx, &global, project)?;
    of_table::<Pitfalls>(tx, project, project)?;
    of_table::<Recent>(tx, project, project)?;
    of_table::<Recipes>(tx, project, project)
}

/// The records that the notes may not hold yet. There are none once the project is rebuilt.
pub fn unnoted(tx: &mut Tx, project: &Project) -> Result<Vec<Experience>> {
    if project.needs_rebuild() { records::first(tx, project, BY_TIME, READ_AHEAD) } else { Ok(Vec::new()) }
}

/// The notes in `holder`, as they stand for `project`.
pub fn read<N: Notes>(tx: &mut Tx, holder: &Project, project: &Project) -> Result<N> {
    let mut notes = N::load(tx, holder)?;
    notes.catch_up(tx, project)?;
    Ok(notes)
}
