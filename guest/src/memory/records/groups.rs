//! Merging. Alike experiences join a group, which is recalled as one item and may get one lesson from a
//! model. The members stay whole, so each can still be shown, exported or forgotten.

use pawl_protocol::settings::MERGE_FROM;
use serde::{Deserialize, Serialize};

use super::experience::Experience;
use crate::base::error::Result;
use crate::base::hash::{jaccard, set};
use crate::base::words;
use crate::memory::records;
use crate::memory::search::{index, rank, terms};
use crate::project::Project;
use crate::queue::{self, Work};
use crate::settings::Settings;
use crate::store::tables::Table;
use crate::store::{Tx, Unknown};

pub const TABLE: &str = Table::Groups.prefix();
const MAX_MEMBERS: usize = 8;
/// The cosine of terms from which two experiences teach the same.
const ALIKE: f64 = 0.85;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Group {
    pub id: String,
    pub members: Vec<String>,
    pub lesson: Option<String>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

pub fn key(project: &Project, id: &str) -> String {
    project.key(&format!("{TABLE}{id}"))
}

pub fn load_many<'a>(tx: &mut Tx, project: &Project, ids: impl IntoIterator<Item = &'a str>) -> Result<Vec<Group>> {
    tx.get_many(&ids.into_iter().map(|id| key(project, id)).collect::<Vec<_>>())
}

fn are_alike(a: &Experience, b: &Experience) -> bool {
    let edited =
        |experience: &Experience| set(experience.files.iter().filter(|file| file.edited).map(|file| file.path.clone()));
    let errors = |experience: &Experience| {
        set(experience.obstacles.iter().filter(|obstacle| obstacle.fix.is_some()).map(|obstacle| obstacle.keys.clone()))
    };
    let subject = |experience: &Experience| set(words::tokens(&experience.task));
    a.is_failure() == b.is_failure()
        && b.origin == "turn"
        && b.note.is_none()
        && edited(a) == edited(b)
        && errors(a) == errors(b)
        && terms::cosine(&a.terms, &b.terms) >= ALIKE
        && jaccard(&subject(a), &subject(b)) >= 0.6
}

/// Puts a new experience in a group with its nearest neighbour, if they really are alike.
pub fn join_alike(
    tx: &mut Tx,
    project: &mut Project,
    settings: &Settings,
    new: &mut Experience,
    jobs: bool,
) -> Result<()> {
    if project.count("experiences") + 1 < settings.number(MERGE_FROM) {
        return Ok(());
    }
    let (heaviest, weights): (Vec<&str>, Vec<u8>) = terms::decode(&new.terms).take(12).unzip();
    let nearest = rank::nearest(&index::read(tx, project, &heaviest)?, weights.into_iter().map(f64::from), 3);
    let Some(mut neighbour) = records::load_many(tx, project, nearest)?.into_iter().find(|other| are_alike(new, other))
    else {
        return Ok(());
    };
    let founded = Group {
        id: crate::base::hash::id(&[&neighbour.id, &new.id]),
        members: vec![neighbour.id.clone()],
        ..Group::default()
    };
    let mut group = load_many(tx, project, neighbour.group.as_deref())?.pop().unwrap_or(founded);
    if group.members.len() >= MAX_MEMBERS {
        return Ok(());
    }
    group.members.push(new.id.clone());
    tx.put(key(project, &group.id), &group);
    (new.group, neighbour.group, neighbour.old) = (Some(group.id.clone()), Some(group.id.clone()), true);
    records::put(tx, project, &neighbour)?;
    if jobs {
        queue::add(tx, project, settings, new.harness.as_deref(), Work::Merge { group: group.id })?;
    }
    Ok(())
}

/// Takes an experience out of its group. The group's lesson was derived from it, and so goes too.
pub fn leave(tx: &mut Tx, project: &mut Project, experience: &Experience) -> Result<()> {
    let Some(mut group) = load_many(tx, project, experience.group.as_deref())?.pop() else { return Ok(()) };
    group.members.retain(|member| *member != experience.id);
    group.lesson = None;
    if group.members.len() > 1 {
        tx.put(key(project, &group.id), &group);
        return Ok(());
    }
    tx.delete(key(project, &group.id));
    for last in &group.members {
        records::update(tx, project, last, |member| member.group = None)?;
    }
    Ok(())
}
