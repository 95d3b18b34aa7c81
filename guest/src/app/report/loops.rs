//! A project's loops, and what they wasted.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use pawl_protocol::LoggedLoop;
use pawl_protocol::console::answer::{GuardAction, NamedCount, ReportedLoops};

use super::Past;
use crate::base::order::Order;
use crate::guard::journal::Entry;
use crate::project::Project;

fn of_entry(entry: &Entry) -> LoggedLoop {
    let repeated = entry.offset.saturating_sub(entry.onset);
    let (characters, calls) = if entry.channel == "calls" { (0, repeated) } else { (repeated, 0) };
    LoggedLoop { rule: entry.rule.clone(), characters, calls }
}

/// `journal` is newest first. A loop among calls has a reminder and perhaps many denials, and its last entry stands for it.
pub fn row(project: &Project, journal: &[Entry], turns: &[Past], span: &Range<u64>) -> Option<ReportedLoops> {
    let own = journal.iter().filter(|entry| entry.project.as_ref() == Some(&project.id) && span.contains(&entry.at));
    let (mut of_calls, mut journalled) = (BTreeSet::new(), BTreeSet::new());
    let (mut loops, mut stopped) = (Vec::new(), 0);
    for entry in own {
        journalled.extend(&entry.turn);
        let is_new = entry.channel != "calls" || of_calls.insert((&entry.session, &entry.turn, entry.onset));
        if is_new && !entry.wrong && entry.action != GuardAction::Allowed {
            stopped +=
                usize::from(matches!(entry.action, GuardAction::Retried | GuardAction::Stopped | GuardAction::Denied));
            loops.push(of_entry(entry));
        }
    }
    let logged = turns.iter().map(|turn| &turn.logged).filter(|turn| span.contains(&turn.at));
    loops.extend(logged.filter(|turn| !journalled.contains(&turn.id)).flat_map(|turn| turn.loops.clone()));

    let mut rules: BTreeMap<&str, usize> = BTreeMap::new();
    loops.iter().for_each(|found| *rules.entry(&found.rule).or_default() += 1);
    let mut by_rule =
        Vec::from_iter(rules.into_iter().map(|(name, count)| NamedCount { name: name.to_owned(), count }));
    by_rule.order_by_key(|row| std::cmp::Reverse(row.count));
    (!loops.is_empty()).then(|| ReportedLoops {
        project: project.name.clone(),
        project_id: project.id.clone(),
        count: loops.len(),
        stopped,
        characters: loops.iter().map(|found| u64::from(found.characters)).sum(),
        calls: loops.iter().map(|found| u64::from(found.calls)).sum(),
        by_rule,
    })
}
