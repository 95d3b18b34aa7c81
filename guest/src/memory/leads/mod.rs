//! Recall at a prompt: the files that like work touched, and what it learned, when that will probably help.

pub mod chance;
pub mod held;

use pawl_protocol::settings::{RECALL_BUDGET, RECALL_LIMIT};
use serde::{Deserialize, Serialize};

use self::chance::Candidate;
use self::held::Held;
use super::lessons::lesson::{self, listed, said};
use super::lessons::title::has_subject;
use super::notes::recent::Recent;
use super::notes::{self, Noted, Notes};
use super::records::groups;
use super::search::rank::{self, Match};
use super::search::recall;
use crate::base::error::Result;
use crate::base::language::Language;
use crate::base::order::Order;
use crate::base::{hash, phrases, text, time};
use crate::project::{Project, injection};
use crate::settings::Settings;
use crate::store::{Tx, Unknown};

/// pawl speaks when the chance that the turn uses one of the listed files is at least this.
const GATE: f64 = 0.32;
/// A file with less of a chance is not listed.
const LEAST_CHANCE: f64 = 0.02;
const MOST_FILES: usize = 10;
const FILES_BUDGET: usize = 400;
/// Files of further turns are listed together, without their titles.
const MOST_TITLED: usize = 2;
/// A project with no more records than this has too little history for the chances to mean much.
const YOUNG_PROJECT: usize = 12;
/// From this cosine, an earlier task is nearly the same one.
const SAME_TASK: f64 = 0.4;
/// A short prompt with one of these asks for a chore.
const CHORES: &str = "commit|push|提交|コミット";

/// One line of a recall.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Lead {
    /// The experience, unless the line stands for several turns.
    pub id: Option<String>,
    pub reason: String,
    at: u64,
    title: Option<String>,
    pub files: Vec<String>,
    lesson: Option<String>,
    /// Whether the lesson is the user's own text.
    is_typed: bool,
    #[serde(flatten)]
    unknown: Unknown,
}

impl Lead {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.lesson.is_none()
    }

    fn line(&self) -> String {
        let day = time::day(self.at, 0);
        let title = self.title.iter().map(|title| format!(" {}", said(title))).collect::<String>();
        let mut line = match &self.id {
            Some(id) => format!("[{id}] {day}{title}:"),
            None => format!("Other work, up to {day}:"),
        };
        if !self.files.is_empty() {
            line += &format!(" Edited {}.", listed(&self.files));
        }
        if let Some(note) = self.lesson.as_ref().filter(|_| self.is_typed) {
            return injection::typed_line(&format!("{} {note}", injection::defuse(&line)));
        }
        injection::line(&self.lesson.iter().fold(line, |line, lesson| format!("{line} {lesson}")))
    }
}

/// What a recall holds, in a few words for the user.
pub fn notice(leads: &[Lead], language: Language) -> String {
    let files: Vec<&String> = leads.iter().flat_map(|lead| &lead.files).collect();
    let named = leads.iter().find_map(|lead| lead.title.as_ref().map(|title| said(title)).or(lead.lesson.clone()));
    let what = named.or_else(|| files.first().map(|path| text::quote(path, 60))).unwrap_or_default();
    let what = text::clip(&text::one_line(&what), 80);
    match leads.len().max(files.len()) {
        0 | 1 => language.pick(format!("pawl recalled: {what}"), format!("pawl 回忆了：{what}")),
        _ => language.pick(format!("pawl recalled: {what}, and more"), format!("pawl 回忆了：{what} 等")),
    }
}

pub fn text(project: &Project, leads: &[Lead]) -> String {
    injection::wrap(project, injection::EXPERIENCE, &leads.iter().map(Lead::line).collect::<Vec<_>>())
}

/// What a session is told at a prompt. `seen` holds the ids and the marks of the files that it was told before.
pub fn advise(
    tx: &mut Tx,
    project: &Project,
    settings: &Settings,
    prompt: &str,
    held: &Held,
    session: &str,
    seen: &[String],
) -> Result<Vec<Lead>> {
    let is_chore = text::length(prompt) < 60 && phrases::has(prompt, CHORES);
    if !has_subject(prompt) {
        return Ok(Vec::new());
    }
    let global = Project::global(tx)?;
    let rank::Search { mut matches, weights } = rank::search(tx, project, prompt, rank::CANDIDATES)?;
    if project.id != global.id {
        matches.extend(rank::matches(tx, &global, prompt, rank::CANDIDATES)?);
    }
    let is_fit = recall::fitness(&matches, settings, tx.now);
    let mut matches: Vec<(Match, bool)> = matches.into_iter().zip(is_fit).collect();
    // The session holds its own turns already.
    matches.retain(|(found, _)| found.experience.session.as_deref() != Some(session) && !found.shared.is_empty());
    matches.retain(|(found, _)| recall::is_trusted(&found.experience, settings));
    matches.order_by(|a, b| b.0.score.total_cmp(&a.0.score).then(b.0.experience.at.cmp(&a.0.experience.at)));

    let mut files = Vec::new();
    if !is_chore {
        let mut recent = notes::read::<Recent>(tx, project, project)?;
        recent.fill(&Noted::of_records(project, &notes::unnoted(tx, project)?));
        let alike: Vec<&Match> = matches.iter().map(|(found, _)| found).collect();
        files = chance::candidates(&alike, &recent, &weights, held, prompt);
        files.retain(|file| !seen.contains(&held::mark(&file.path)));
    }
    let mut files = shortlist(files);
    let is_likely = 1.0 - files.iter().map(|file| 1.0 - file.chance).product::<f64>() >= GATE;
    let is_fresh = !is_chore && (held.prompts == 0 || project.count("experiences") <= YOUNG_PROJECT);
    if !is_likely {
        files.clear();
    }

    let mut leads: Vec<Lead> = Vec::new();
    let limit = settings.number(RECALL_LIMIT);
    for (found, is_fit) in matches.iter().filter(|(found, _)| !seen.contains(&found.experience.id)) {
        let experience = &found.experience;
        let is_own = experience.note.is_some() || experience.pinned;
        let is_written = is_own || experience.agents_note().is_some();
        let is_told = *is_fit && (is_written || is_likely || is_fresh || (found.cosine >= SAME_TASK && !is_chore));
        let mut lead = Lead { at: experience.at, is_typed: experience.note.is_some(), ..Lead::default() };
        if is_told && (is_own || experience.outcome.is_rejected() || leads.iter().all(|lead| lead.lesson.is_none())) {
            let merged =
                groups::load_many(tx, project, experience.group.as_deref())?.pop().and_then(|group| group.lesson);
            lead.lesson = lesson::learned(experience, merged.as_deref(), found.cosine >= SAME_TASK);
        }
        if experience.note.is_none()
            && (leads.len() < MOST_TITLED || lead.lesson.is_some())
            && (*is_fit || found.cosine >= 0.1)
        {
            let edited: Vec<String> = experience.edited_paths().collect();
            lead.files = files.extract_if(.., |file| edited.contains(&file.path)).map(|file| file.path).collect();
            if !is_likely && is_told && (is_fresh || is_own) && leads.is_empty() {
                lead.files = edited
                    .into_iter()
                    .filter(|path| !held.has(path, prompt) && !seen.contains(&held::mark(path)))
                    .take(3)
                    .collect();
            }
        }
        if !lead.is_empty() && leads.len() < limit {
            let title = experience.title().filter(|_| experience.note.is_none());
            leads.push(Lead { id: Some(experience.id.clone()), reason: recall::reason(found, prompt), title, ..lead });
        }
    }
    if let Some(at) = files.iter().map(|file| file.edited_at).max() {
        leads.push(Lead { at, files: files.into_iter().map(|file| file.path).collect(), ..Lead::default() });
    }
    leads.order_by_key(|lead| lead.files.is_empty());
    Ok(within_budget(project, leads, settings.number(RECALL_BUDGET)))
}

/// The likeliest files that fit.
fn shortlist(mut files: Vec<Candidate>) -> Vec<Candidate> {
    files.order_by(|a, b| b.chance.total_cmp(&a.chance));
    let (mut room, mut names) = (FILES_BUDGET, Vec::new());
    files.retain(|file| {
        let name = hash::of(&[text::last_parts(&file.path, 2)]);
        let is_listed = file.chance >= LEAST_CHANCE
            && names.len() < MOST_FILES
            && file.path.len() <= room
            && !names.contains(&name);
        if is_listed {
            room -= file.path.len();
            names.push(name);
        }
        is_listed
    });
    files
}

fn within_budget(project: &Project, mut leads: Vec<Lead>, budget: usize) -> Vec<Lead> {
    let mut room = budget.saturating_sub(text::length(&text(project, &[])));
    leads.retain(|lead| room.checked_sub(text::length(&lead.line()) + 1).map(|left| room = left).is_some());
    leads
}
