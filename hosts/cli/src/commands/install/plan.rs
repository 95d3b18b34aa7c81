//! Shows the changes for several harnesses, asks, and makes them.

use anyhow::Result;
use pawl_harness::Harness;

use crate::output::{confirm, say};
use pawl_harness::setup::Change;

pub fn show(heading: &str, changes: &[Change]) -> Result<()> {
    say!("{heading}:{}", if changes.is_empty() { " nothing to change" } else { "" });
    for change in changes {
        say!("  - {}", change.summary);
    }
    Ok(())
}

pub fn make(changes: Vec<Change>) -> Result<()> {
    changes.into_iter().try_for_each(Change::make)
}

/// The changes for several harnesses. One that fails is reported, and does not hold up the others.
#[derive(Default)]
pub struct Plan {
    steps: Vec<(&'static dyn Harness, Vec<Change>)>,
    /// Those whose changes have been made.
    pub done: Vec<&'static dyn Harness>,
    pub has_failed: bool,
}

impl Plan {
    pub fn new(
        harnesses: &[&'static dyn Harness],
        changes: impl Fn(&'static dyn Harness) -> Result<Vec<Change>>,
    ) -> Self {
        let mut plan = Self::default();
        for &harness in harnesses {
            match changes(harness) {
                Ok(changes) => plan.steps.push((harness, changes)),
                Err(error) => plan.report(harness, &error),
            }
        }
        plan
    }

    fn report(&mut self, harness: &'static dyn Harness, error: &anyhow::Error) {
        eprintln!("pawl: {}: {error:#}", harness.name());
        self.has_failed = true;
    }

    pub fn harnesses(&self) -> Vec<&'static dyn Harness> {
        self.steps.iter().map(|(harness, _)| *harness).collect()
    }

    pub fn has_changes(&self) -> bool {
        self.steps.iter().any(|(_, changes)| !changes.is_empty())
    }

    pub fn show(&self) -> Result<()> {
        self.steps.iter().try_for_each(|(harness, changes)| show(harness.name(), changes))
    }

    pub fn make(&mut self) {
        for (harness, changes) in std::mem::take(&mut self.steps) {
            match make(changes) {
                Ok(()) => self.done.push(harness),
                Err(error) => self.report(harness, &error),
            }
        }
    }
}

#[derive(clap::Args)]
pub struct Consent {
    /// Ask nothing, and make the changes
    #[arg(short, long)]
    pub yes: bool,
    /// Show the changes, and make none
    #[arg(long)]
    pub dry_run: bool,
}

impl Consent {
    /// Whether to go on with what was shown.
    pub fn is_given(&self, has_changes: bool) -> Result<bool> {
        let is_given = !self.dry_run && (!has_changes || confirm("Make these changes?", self.yes)?);
        if !is_given {
            say!("Nothing was changed.");
        }
        Ok(is_given)
    }
}
