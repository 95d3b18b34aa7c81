//! The profile: the user's preferences, `USER.md` and confirmed facts, as one list without repeats.

use pawl_protocol::console::answer::BriefText;
use pawl_protocol::console::query;
use pawl_protocol::settings::{MEMORY, RECALL};

use super::Context;
use crate::base::error::Result;
use crate::base::language::Language;
use crate::base::text::comparable;
use crate::memory::brief::{Brief, Reader};
use crate::memory::profile::facts::{CONFIRMED, Fact, Facts};
use crate::memory::profile::preferences::Profile;
use crate::project::{Project, block, injection};
use crate::skills::notes;
use crate::store::Tx;

/// Within every harness's limit for one piece of context.
const BUDGET_BYTES: usize = 6000;

pub struct Lines {
    pub lines: Vec<String>,
    /// How many did not fit.
    left_out: usize,
}

fn fact_line(fact: Fact) -> String {
    let quote = if fact.claim.object.contains('`') { "" } else { "`" };
    format!("{}: {quote}{}{quote}", fact.predicate, fact.claim.object)
}

impl Lines {
    /// `instructions` is what the project's own files tell the agent.
    pub fn of(tx: &mut Tx, project: &Project, instructions: &str) -> Result<Self> {
        let profile = Profile::load(tx)?;
        // Nothing inferred enters the profile.
        let facts = Facts::load(tx, project)?.facts.into_iter().rev().filter(|fact| fact.claim.source == CONFIRMED);
        // The newest first, so that the budget drops the oldest.
        let preferences = profile.applying(&project.id).into_iter().map(|preference| preference.text.clone());
        let (mut lines, mut left_out, mut known, mut room) = (Vec::new(), 0, Vec::new(), BUDGET_BYTES);
        for text in preferences.chain(notes::profile_lines(tx)?).chain(facts.map(fact_line)) {
            let line = injection::typed_line(&text);
            match room.checked_sub(line.len() + 1) {
                _ if known.contains(&comparable(&text)) || block::has(instructions, &text) => {}
                Some(left) => {
                    room = left;
                    known.push(comparable(&text));
                    lines.push(line);
                }
                None => left_out += 1,
            }
        }
        Ok(Self { lines, left_out })
    }

    pub fn warning(&self, language: Language) -> Option<String> {
        let count = Some(self.left_out).filter(|&count| count > 0)?;
        Some(language.pick(
            format!(
                "pawl left out {count} of your preferences, facts and lines of USER.md, since a session gets only \
                {BUDGET_BYTES} bytes of them. See `pawl memory preferences`, and forget or shorten some."
            ),
            format!(
                "每个会话只能容纳 {BUDGET_BYTES} 字节的偏好、事实和 USER.md 内容，pawl 略去了其中 {count} 条。\
                请用 `pawl memory preferences` 查看，并删除或缩短一些。"
            ),
        ))
    }
}

/// The profile and then the brief, each in its own wrapper, since only the first is the user's word.
pub fn with_brief(project: &Project, profile: &[String], brief: Option<&Brief>) -> BriefText {
    let profile = (!profile.is_empty()).then(|| injection::wrap(project, injection::PROFILE, profile));
    let blocks: Vec<String> = profile.into_iter().chain(brief.and_then(|brief| brief.text(project))).collect();
    BriefText { text: blocks.join("\n"), files: brief.map(|brief| brief.files.clone()).unwrap_or_default() }
}

pub fn of_next_session(tx: &mut Tx, context: &Context, request: &query::Brief) -> Result<BriefText> {
    let (project, settings) = (context.project(tx)?, context.settings(tx)?);
    if !settings.on(MEMORY) {
        return Ok(BriefText::default());
    }
    let instructions = request.instructions.as_deref().unwrap_or_default();
    let reader = Reader { harness: &request.harness, session: "", is_delegated: false, instructions };
    let is_briefed = settings.records(MEMORY) && settings.flag(RECALL);
    let mut brief = is_briefed.then(|| Brief::write(tx, &project, &reader)).transpose()?;
    brief.iter_mut().for_each(|brief| brief.files.retain(|path| !request.gone.contains(path)));
    Ok(with_brief(&project, &Lines::of(tx, &project, instructions)?.lines, brief.as_ref()))
}
