//! Other tools in a harness that do part of pawl's job. They are pointed out, and never touched.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{dsh, hooks, pi};
use crate::home::entries;
use crate::output::items;
use crate::transcripts::Harness;

const SKILL_DRAFTER: &str = "agent-self-evolution is installed too, so skills would be drafted twice";
const MOVE_IN: &str = "bring its data over with `pawl import`, then remove it";
const LOOP_GUARD: &str = "another loop guard is installed too, and whichever fires first decides";
const KEEP_ONE: &str = "remove it, or set pawl's guard.enabled to false";

/// A part of a name, what it means, and what to do.
const KNOWN: &[(&str, &str, &str)] = &[
    ("self-evol", SKILL_DRAFTER, MOVE_IN),
    ("self-improving", "dsh-self-improving is installed too, so experience would be injected twice", MOVE_IN),
    ("loop-guard", LOOP_GUARD, KEEP_ONE),
    ("loop-police", LOOP_GUARD, KEEP_ONE),
    ("loop-detect", LOOP_GUARD, KEEP_ONE),
];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Neighbour {
    pub description: String,
    pub advice: &'static str,
}

/// The words of a harness's hooks, or the names of its plugins.
fn names(harness: Harness) -> Result<Vec<String>> {
    Ok(match harness {
        Harness::ClaudeCode | Harness::Codex => {
            let settings = hooks::settings(harness)?.value;
            let words = hooks::all(&settings).into_iter().flat_map(|(.., command)| command.split_whitespace());
            let plugins = settings["enabledPlugins"].as_object().into_iter().flatten().filter(|(_, on)| **on == true);
            words.chain(plugins.map(|(name, _)| name.as_str())).map(str::to_owned).collect()
        }
        Harness::Pi => {
            let settings = pi::settings()?.value;
            let listed =
                items(&settings["packages"]).iter().chain(items(&settings["extensions"])).filter_map(pi::source_of);
            let files = entries(&harness.folder()?.join("extensions"));
            let files = files.iter().filter_map(|file| file.file_name()?.to_str());
            listed.chain(files).map(str::to_owned).collect()
        }
        Harness::Dsh => {
            let profiles = dsh::profiles()?;
            let dependencies = profiles.iter().filter_map(|profile| profile.manifest["dependencies"].as_object());
            dependencies.flat_map(|dependencies| dependencies.keys().cloned()).collect()
        }
    })
}

/// Settings that cannot be read are reported elsewhere.
pub fn find(harness: Harness) -> BTreeSet<Neighbour> {
    let recognise = |name: &String| {
        let plain = name.to_lowercase().replace('_', "-");
        let (_, meaning, advice) = *KNOWN.iter().find(|(part, ..)| plain.contains(part))?;
        Some(Neighbour { description: format!("{meaning} ({name})"), advice })
    };
    names(harness).unwrap_or_default().iter().filter_map(recognise).collect()
}
