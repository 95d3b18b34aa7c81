//! The harnesses that pawl knows.

use std::path::PathBuf;

use anyhow::Result;
use pawl_machine::environment::user_home;

use crate::Harness;
use crate::harness::SkillFolder;

/// In the order in which they are listed and installed.
#[rustfmt::skip]
pub const ALL: &[&dyn Harness] = &[
    &crate::claude_code::ClaudeCode,
    &crate::codex::Codex,
    &crate::pi::Pi,
    &crate::dsh::Dsh,
];

pub fn named(name: &str) -> Option<&'static dyn Harness> {
    ALL.iter().copied().find(|harness| harness.name() == name)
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
