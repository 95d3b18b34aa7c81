//! Notes the preferences in a prompt, and tells the user what became of them.

use pawl_protocol::session::Effect;
use pawl_protocol::settings::MEMORY;

use super::Session;
use crate::base::error::Result;
use crate::base::language::Language;
use crate::memory::profile::preferences::{self, Heard, Preference};

impl Session<'_, '_> {
    pub(super) fn note_preferences(&mut self, turn: &str, prompt: &str) -> Result<()> {
        if !self.settings.records(MEMORY) {
            return Ok(());
        }
        let language = self.language();
        for heard in preferences::overhear(self.tx, &self.project, prompt, turn, true)? {
            let (text, id) = match heard {
                Heard::InEffect { preference, replaced } => {
                    (in_effect(language, &preference, &replaced), Some(preference.id))
                }
                Heard::Waiting(preference) => (waiting(language, &preference), Some(preference.id)),
                Heard::TakenBack(taken) => (taken_back(language, &taken), None),
            };
            self.effects.push(Effect::Notify { text, id });
        }
        Ok(())
    }
}

fn quoted(language: Language, preferences: &[Preference]) -> String {
    let quote = |Preference { text, .. }: &Preference| language.pick(format!("\"{text}\""), format!("“{text}”"));
    preferences.iter().map(quote).collect::<Vec<_>>().join(language.pick(", ", "、"))
}

fn scope(language: Language, preference: &Preference) -> &'static str {
    match preference.project {
        Some(_) => language.pick("this project", "此项目"),
        None => language.pick("all your projects", "所有项目"),
    }
}

fn in_effect(language: Language, preference: &Preference, replaced: &[Preference]) -> String {
    let (text, id, scope) = (&preference.text, &preference.id, scope(language, preference));
    let replacing = if replaced.is_empty() {
        String::new()
    } else {
        let old = quoted(language, replaced);
        language.pick(format!(" It replaces {old}."), format!("它取代了{old}。"))
    };
    language.pick(
        format!("pawl will remember for {scope}: \"{text}\".{replacing} Undo with `pawl memory forget {id}`."),
        format!("pawl 将在{scope}中记住：“{text}”。{replacing}撤销：`pawl memory forget {id}`。"),
    )
}

fn waiting(language: Language, preference: &Preference) -> String {
    let (text, id, scope) = (&preference.text, &preference.id, scope(language, preference));
    language.pick(
        format!("pawl can remember for {scope}: \"{text}\". To have it do so, run `pawl memory approve {id}`."),
        format!("pawl 可以在{scope}中记住：“{text}”。如需生效，请运行 `pawl memory approve {id}`。"),
    )
}

fn taken_back(language: Language, taken: &[Preference]) -> String {
    let old = quoted(language, taken);
    language.pick(format!("pawl has forgotten {old}."), format!("pawl 已忘记{old}。"))
}
