//! Gives a session the profile and the brief.

use pawl_protocol::session::{Effect, Slot};
use pawl_protocol::settings::{MEMORY, RECALL};

use super::Session;
use super::state::State;
use crate::app::profile::Lines;
use crate::base::error::Result;
use crate::memory::brief::{Brief, Reader};
use crate::memory::leads::held;
use crate::project::injection;
use crate::skills::library::Index;

impl Session<'_, '_> {
    /// The profile and then the brief, each in its own wrapper, since only the first is the user's word.
    pub(super) fn give_profile(&mut self, instructions: &str) -> Result<()> {
        if !self.settings.on(MEMORY) {
            return Ok(());
        }
        if self.state.profile.is_none() {
            self.state.profile = Some(self.profile_lines()?);
        }
        if self.state.brief.is_none() && self.settings.records(MEMORY) && self.settings.flag(RECALL) {
            let State { harness, session, is_delegated, .. } = &self.state;
            let reader = Reader { harness, session, is_delegated: *is_delegated, instructions };
            self.state.brief = Some(Brief::write(self.tx, &self.project, &reader)?);
        }
        let lines = self.state.profile.as_ref().filter(|lines| !lines.is_empty());
        let brief = self.state.brief.as_ref();
        let blocks = [
            lines.map(|lines| self.wrap(injection::PROFILE, lines)),
            brief.and_then(|brief| brief.text(&self.project)),
        ];
        let text = blocks.into_iter().flatten().collect::<Vec<_>>().join("\n");
        if !text.is_empty() {
            let files = brief.map(|brief| brief.files.clone()).unwrap_or_default();
            self.inject_files(Slot::Profile, text, files);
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
    fn profile_lines(&mut self) -> Result<Vec<String>> {
        let (profile, language) = (Lines::of(self.tx, &self.project)?, self.language());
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
