//! Goes through the runs in order, asking for a fix at each failed call, and compares it with what the agent did next.
//!
//! None of these figures is guarded: they all rise with the number of hints, wrong ones included.

use std::collections::HashSet;

use anyhow::Result;
use pawl_eval::{NOW, Run, project};
use pawl_host::store::MemoryStore;
use pawl_host::{Pawl, Query, Runtime, Step};
use regex::Regex;

use crate::figures::{Figures, share};
use crate::recall::Workspace;
use crate::yardstick::Yardstick;

#[derive(Default)]
struct Tally {
    failed: usize,
    shown: usize,
    matched: usize,
    /// From each matched failure up to the call that worked, that one included.
    steps: usize,
    /// Matches of the last fix that was shown for another error.
    by_chance: usize,
}

struct Judge<'a> {
    yardstick: &'a Yardstick,
    quotation: Regex,
}

impl Judge<'_> {
    /// The words that a fix quotes as the thing to do, and not as the error or as what to leave out.
    fn advice(&self, hint: &str) -> HashSet<String> {
        let quotations = self.quotation.captures_iter(hint).filter(|found| found.get(1).is_none());
        quotations.flat_map(|found| self.yardstick.words(&found[2])).collect()
    }

    /// Whether the calls after the failed one hold at least half of the words that the advice adds to it.
    fn matches(&self, advice: &HashSet<String>, steps: &[Step]) -> bool {
        let new = advice - &self.yardstick.words(&steps[0].input);
        let done: HashSet<_> = steps[1..].iter().flat_map(|step| self.yardstick.words(&step.input)).collect();
        !new.is_empty() && 2 * new.intersection(&done).count() >= new.len()
    }

    fn ask(&self, pawl: &mut Pawl, run: &Run, shown: &mut Vec<HashSet<String>>, tally: &mut Tally) -> Result<()> {
        for (at, step) in run.steps.iter().enumerate().filter(|(_, step)| self.yardstick.has_failed(step)) {
            tally.failed += 1;
            let query = Query { limit: Some(1), ..Query::error(project(), &step.output) };
            let Some(hint) = pawl.select_experiences(&query, NOW)?.items.pop() else { continue };
            tally.shown += 1;
            let advice = self.advice(&hint.text);
            if let Some(end) = self.yardstick.fixed_at(&run.steps, at) {
                let steps = &run.steps[at..=end];
                if self.matches(&advice, steps) {
                    tally.matched += 1;
                    tally.steps += end - at;
                }
                let other = shown.iter().rfind(|other| **other != advice);
                tally.by_chance += usize::from(other.is_some_and(|other| self.matches(other, steps)));
            }
            shown.push(advice);
        }
        Ok(())
    }
}

/// A task's runs are all asked about before any of them is learned, since nobody does the same task twice.
pub fn measure(runtime: &Runtime, yardstick: &Yardstick, workspaces: &[Workspace]) -> Result<Figures> {
    let judge = Judge { yardstick, quotation: Regex::new(r"(^On |in place of |without )?`+([^`]*)`+")? };
    let mut tally = Tally::default();
    for Workspace { runs, .. } in workspaces {
        let (mut pawl, mut shown, mut tasks) = (Pawl::new(runtime, MemoryStore::default()), Vec::new(), HashSet::new());
        for task in runs.iter().map(|run| &run.task).filter(|&task| tasks.insert(task)) {
            let own = || runs.iter().enumerate().filter(|(_, run)| run.task == *task);
            own().try_for_each(|(_, run)| judge.ask(&mut pawl, run, &mut shown, &mut tally))?;
            own().try_for_each(|(number, run)| pawl.evaluate_turn(&run.turn(number), NOW).map(drop))?;
        }
    }
    let mut figures = Figures::default();
    figures.table("The runs replayed in order, each knowing only earlier tasks", &["Failed calls", "Count", "Share"]);
    for (name, count) in [
        ("All", tally.failed),
        ("Shown a fix", tally.shown),
        ("Shown a fix that matches what the agent then did", tally.matched),
        ("The same, had the last different fix been shown instead", tally.by_chance),
    ] {
        figures.line(format!("| {name} | {count} | {:.1}% |", 100.0 * share(count, tally.failed)));
    }
    figures.line(format!(
        "\nAfter the matched failures the agents spent {} steps getting there, {:.1} each, the call that worked included.",
        tally.steps,
        share(tally.steps, tally.matched)
    ));
    Ok(figures)
}
