//! What a session does about skills, beside counting their use.

use pawl_protocol::session::Effect;
use pawl_protocol::settings::{NOTIFY, SKILLS};

use super::Session;
use crate::base::error::Result;
use crate::base::text;
use crate::project::place;
use crate::skills::{library, places};

impl Session<'_, '_> {
    /// Brings the project's own skills into a work tree that lacks them.
    pub(super) fn link_skills(&mut self) -> Result<()> {
        match place::folder(&self.state.place).filter(|_| !self.state.is_delegated && self.settings.on(SKILLS)) {
            Some(root) => places::link_in(self.tx, &self.project, &root),
            None => Ok(()),
        }
    }

    pub(super) fn announce_drafts(&mut self) -> Result<()> {
        if self.state.is_delegated || !self.settings.flag(NOTIFY) || !self.settings.on(SKILLS) {
            return Ok(());
        }
        let new = library::take_unannounced(self.tx)?;
        if !new.is_empty() {
            let names = text::clip(&text::one_line(&new.join(", ")), 100);
            let text = self.language().pick(
                format!(
                    "pawl has drafted a skill for you to review: {names}. Say \"evolve\", or run `pawl skills review`."
                ),
                format!("pawl 起草了技能，等待你审核：{names}。请说“进化”，或运行 `pawl skills review`。"),
            );
            self.effects.push(Effect::Notify { text, id: None });
        }
        Ok(())
    }
}
