//! The counts behind the figures.

use std::ops::AddAssign;

use super::calls;
use super::corpus::History;
use super::leads::leads;
use super::told::Told;

/// What happened in one project, or in several added up.
#[derive(Debug, Clone, Copy, Default)]
pub struct Counts {
    /// Turns.
    pub prompts: usize,
    /// Prompts that got a recall.
    pub recalls: usize,
    /// Recalls that named a new file which the turn then used.
    pub useful: usize,
    /// Turns that edited a new file which another session had edited.
    pub needs: usize,
    /// Of those, the ones whose session had been told of such a file.
    pub reached: usize,
    /// Times that a session fell into a listed pitfall after another session had.
    pub repeats: usize,
    /// Of those, the ones that pawl had named beforehand.
    pub warned: usize,
    /// The same, or that got a hint afterwards.
    pub answered: usize,
    /// Tool calls.
    pub calls: usize,
    /// Calls that got a hint.
    pub hints: usize,
    /// Hints for a failed edit, or about another file than the one that was missed.
    pub stray: usize,
    /// Calls that worked, and would have been denied.
    pub denied: usize,
    /// Code points in all that pawl said.
    pub characters: usize,
}

/// Judges what pawl said in one project. `told` has an entry for each turn.
pub fn count(history: &History, told: &[Told]) -> Counts {
    let mut counts = Counts { characters: told.iter().map(Told::characters).sum(), ..Counts::default() };
    for lead in leads(&history.turns, told) {
        counts.prompts += 1;
        counts.recalls += usize::from(lead.has_recall);
        counts.useful += usize::from(lead.is_useful);
        counts.needs += usize::from(lead.has_need);
        counts.reached += usize::from(lead.is_reached);
    }
    calls::count(history, told, &mut counts);
    counts
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.prompts += other.prompts;
        self.recalls += other.recalls;
        self.useful += other.useful;
        self.needs += other.needs;
        self.reached += other.reached;
        self.repeats += other.repeats;
        self.warned += other.warned;
        self.answered += other.answered;
        self.calls += other.calls;
        self.hints += other.hints;
        self.stray += other.stray;
        self.denied += other.denied;
        self.characters += other.characters;
    }
}
