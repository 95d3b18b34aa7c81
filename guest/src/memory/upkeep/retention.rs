//! Keeps a project within its caps. Every step reads the head of an ordered index, never the whole project.

use pawl_protocol::settings::{FORGET_CONFIDENCE, FORGET_SCORE, MEMORY_MAX, OLD_MAX, TTL_DAYS, YOUNG_MAX};

use crate::base::error::Result;
use crate::base::time::DAY;
use crate::memory::records::experience::Experience;
use crate::memory::records::{self, BY_USE, OLD, YOUNG};
use crate::project::Project;
use crate::settings::Settings;
use crate::store::{Tx, last_part};

/// Work for one call. A cap that was just lowered is reached over several turns, or by `memory.collect`.
const BATCH: usize = 32;

pub fn has_lapsed(experience: &Experience, settings: &Settings, now: u64) -> bool {
    now.saturating_sub(experience.touched) > settings.number(TTL_DAYS) as u64 * DAY
}

/// Whether outcomes have shown an experience to be of no use.
pub fn is_spent(experience: &Experience, settings: &Settings) -> bool {
    let outcome = experience.outcome.score().min(experience.outcome.estimate());
    !experience.pinned
        && experience.note.is_none()
        && outcome < settings.share(FORGET_SCORE)
        && experience.confidence < settings.share(FORGET_CONFIDENCE)
}

/// The head of an order of collection. Keys that other rules left there are put right, or they would block it.
fn next_in_line(tx: &mut Tx, project: &mut Project, order: &str, limit: usize) -> Result<Vec<Experience>> {
    let mut found: Vec<Experience> = Vec::new();
    for key in tx.scan_keys(&project.key(order), None, limit)? {
        let Some(experience) = records::load(tx, project, last_part(&key))?.map(Experience::indexed) else {
            tx.delete(key);
            continue;
        };
        if experience.indexed_under.iter().all(|own| project.key(own) != key) {
            tx.delete(key);
            records::put(tx, project, &experience)?;
            records::write_lookup_keys(tx, project, &experience);
        }
        let is_in_order = experience.indexed_under.iter().any(|own| own.starts_with(order));
        if is_in_order && found.iter().all(|known| known.id != experience.id) {
            found.push(experience);
        }
    }
    Ok(found)
}

/// Expires and collects, sparing `newcomer` so that a full project still learns. Says whether more is left to do.
pub fn collect(tx: &mut Tx, project: &mut Project, settings: &Settings, newcomer: Option<&str>) -> Result<bool> {
    for mut experience in next_in_line(tx, project, BY_USE, 2)? {
        if has_lapsed(&experience, settings, tx.now) {
            experience.old = false;
            records::put(tx, project, &experience)?;
        }
    }
    let mut removed = 0;
    for (generation, count, cap) in [(YOUNG, "young", YOUNG_MAX), (OLD, "old", OLD_MAX)] {
        let excess = |project: &Project| {
            project
                .count(count)
                .saturating_sub(settings.number(cap))
                .max(project.count("experiences").saturating_sub(settings.number(MEMORY_MAX)))
        };
        let wanted = excess(project).min(BATCH);
        if wanted == 0 || removed == BATCH {
            continue;
        }
        let doomed = next_in_line(tx, project, generation, wanted + 1)?
            .into_iter()
            .filter(|experience| Some(experience.id.as_str()) != newcomer);
        for experience in doomed.take(wanted) {
            project.add("collected", 1);
            records::remove(tx, project, &experience)?;
            removed += 1;
        }
    }
    Ok(removed >= BATCH)
}
