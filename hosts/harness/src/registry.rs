//! The harnesses that pawl knows.

use std::path::PathBuf;

use anyhow::Result;
use pawl_machine::environment::user_home;
use serde_json::Value;

use crate::Harness;
use crate::harness::SkillFolder;
use crate::hooks::entries::{Registered, registered};

/// In the order in which they are listed and installed.
#[rustfmt::skip]
pub const ALL: &[&dyn Harness] = &[
    &crate::claude_code::ClaudeCode,
    &crate::codex::Codex,
    &crate::pi::Pi,
    &crate::dsh::Dsh,
    &crate::opencode::Opencode,
    &crate::gemini_cli::GeminiCli,
    &crate::qwen_code::QwenCode,
    &crate::copilot::Copilot,
    &crate::cursor::Cursor,
];

pub fn named(name: &str) -> Option<&'static dyn Harness> {
    ALL.iter().copied().find(|harness| harness.name() == name)
}

/// Who has run a hook that was registered for `named`, since some harnesses run another's. None if the caller has a
/// hook of its own for the event, which then counts it.
pub fn caller(named: &'static dyn Harness, payload: &Value) -> Option<&'static dyn Harness> {
    let borrows =
        |harness: &&dyn Harness| harness.hooks().is_some_and(|hooks| hooks.has_borrowed(named.name(), payload));
    let Some(borrower) = ALL.iter().copied().find(borrows) else { return Some(named) };
    let own = borrower.settings().map(|settings| registered(&settings.value, borrower)).unwrap_or_default();
    let counts_it = |hook: &Registered| payload["hook_event_name"] == hook.event.as_str() && hook.can_run();
    (!own.iter().any(counts_it)).then_some(borrower)
}

/// The folders that enabled skills are linked into.
pub fn skill_folders() -> Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    for harness in ALL {
        match harness.facts().skill_folder {
            SkillFolder::Shared => folders.push(user_home()?.join(".agents").join("skills")),
            SkillFolder::Own(name) if harness.folder()?.is_dir() => folders.push(harness.folder()?.join(name)),
            SkillFolder::Own(_) => {}
        }
    }
    folders.sort();
    folders.dedup();
    Ok(folders)
}

/// Where harnesses load a project's skills from, within its root. `all` adds those of harnesses that are not here.
pub fn project_skill_folders(all: bool) -> Result<Vec<String>> {
    let mut folders = Vec::new();
    for harness in ALL {
        match harness.facts().skill_folder {
            SkillFolder::Shared => folders.push(".agents/skills".to_owned()),
            SkillFolder::Own(name) if all || harness.folder()?.is_dir() => {
                folders.push(format!("{}/{name}", harness.facts().default_folder))
            }
            SkillFolder::Own(_) => {}
        }
    }
    folders.sort();
    folders.dedup();
    Ok(folders)
}

#[test]
fn each_harness_has_its_own_name_and_knows_its_shell() {
    for harness in ALL {
        assert_eq!(ALL.iter().filter(|other| other.name() == harness.name()).count(), 1);
        let kinds = harness.facts().tools.kinds();
        assert!(kinds.values().any(|kind| *kind == pawl_protocol::ToolKind::Shell), "{}", harness.name());
    }
}
