//! Gives a session the profile and the brief.

use pawl_protocol::session::{Effect, Slot};
use pawl_protocol::settings::{MEMORY, RECALL};

use super::Session;
use super::state::State;
use crate::app::profile::{self, Lines};
use crate::base::error::Result;
use crate::memory::brief::{Brief, Reader};
use crate::memory::leads::held;
use crate::skills::library::Index;

impl Session<'_, '_> {
    pub(super) fn give_profile(&mut self, instructions: &str) -> Result<()> {
        if !self.settings.on(MEMORY) {
            return Ok(());
        }
        if self.state.profile.is_none() {
            self.state.profile = Some(self.profile_lines(instructions)?);
        }
        if self.state.brief.is_none() && self.settings.records(MEMORY) && self.settings.flag(RECALL) {
            let State { harness, session, is_delegated, .. } = &self.state;
            let reader = Reader { harness, session, is_delegated: *is_delegated, instructions };
            let brief = Brief::write(self.tx, &self.project, &reader)?;
            brief.note_warnings(self.tx, &self.project)?;
            self.state.brief = Some(brief);
        }
        let (lines, brief) = (self.state.profile.as_deref().unwrap_or_default(), self.state.brief.as_ref());
        let (given, language) = (profile::with_brief(&self.project, lines, brief), self.language());
        let mut topics =
            Vec::from_iter((!lines.is_empty()).then(|| language.pick("your preferences", "你的偏好").to_owned()));
        topics.extend(brief.into_iter().flat_map(|brief| brief.topics(language)));
        let notice = language
            .pick(format!("pawl recalled: {}", topics.join(", ")), format!("pawl 回忆了：{}", topics.join("、")));
        if !given.text.is_empty() {
            self.inject_recalled(Slot::Profile, given.text, given.files, notice);
        }
        Ok(())
    }

    pub(super) fn give_profile_without(&mut self, gone: &[String]) -> Result<()> {
        if let Some(brief) = &mut self.state.brief {
            brief.files.retain(|path| !gone.contains(path));
        }
        self.note_seen(gone.iter().map(|path| held::mark(path)));
        self.give_profile("")
    }

    /// Tells the user of what the agent is not getting.
    fn profile_lines(&mut self, instructions: &str) -> Result<Vec<String>> {
        let (profile, language) = (Lines::of(self.tx, &self.project, instructions)?, self.language());
        let unreadable = Index::load(self.tx)?.unreadable.into_iter().map(|path| {
            language.pick(
                format!("pawl does not read {path} in its library, which is not UTF-8. Save it as UTF-8."),
                format!("pawl 未读取库中的 {path}：它不是 UTF-8 编码，请另存为 UTF-8。"),
            )
        });
        let notices = profile.warning(language).into_iter().chain(unreadable).filter(|_| !self.state.is_delegated);
        self.effects.extend(notices.map(|text| Effect::Notify { text, id: None }));
        Ok(profile.lines)
    }
}
