//! Other tools in a harness that do part of pawl's job. They are pointed out, and never touched.

use std::collections::BTreeSet;

use crate::Harness;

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

/// Settings that cannot be read are reported elsewhere.
pub fn find(harness: &'static dyn Harness) -> BTreeSet<Neighbour> {
    let recognise = |name: &String| {
        let plain = name.to_lowercase().replace('_', "-");
        let (_, meaning, advice) = *KNOWN.iter().find(|(part, ..)| plain.contains(part))?;
        Some(Neighbour { description: format!("{meaning} ({name})"), advice })
    };
    harness.extensions().unwrap_or_default().iter().filter_map(recognise).collect()
}
