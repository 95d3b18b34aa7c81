//! How a turn went: the evidence, and the score, verdict and estimate that follow from it.

use pawl_protocol::Rating;
use pawl_protocol::console::answer::TurnVerdict;
use serde::{Deserialize, Serialize};

use super::reply;
use crate::base::number::round;
use crate::store::Unknown;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Outcome {
    pub end: Option<String>,
    /// The phase of the host's goal.
    pub goal: Option<String>,
    pub calls: u32,
    pub failed: u32,
    /// Model requests.
    pub steps: u32,
    /// Cuts, reminders and denials.
    pub guards: u32,
    pub edited: bool,
    /// Whether the last check passed, if there was one.
    pub last_check: Option<bool>,
    /// Whether the project's own checks passed when last run, and no edit followed.
    pub verified: bool,
    pub rating: Option<Rating>,
    /// The user spoke again while the turn ran.
    pub steered: bool,
    /// The user's next message asked for the same thing.
    pub restated: bool,
    /// The user's next message said that it was wrong.
    pub corrected: bool,
    /// The kind of that correction, if a model has said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub correction: Option<String>,
    /// Whether the task was done, if a model has said. It decides only what no evidence does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judged: Option<bool>,
    /// The score of an imported record, whose evidence is lost.
    pub imported_score: Option<f64>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// The logistic model behind `estimate`, as `./x fit` prints it: a bias, then a weight for each of
/// ln(1 + calls), an unfinished end, no edit, and a failed last check.
const WEIGHTS: [f64; 5] = [2.832, -0.753, -2.661, -1.959, -0.627];

/// A user's word outweighs the rest. The corpus has no ratings, so these log-odds are set, not fitted.
const RATED: f64 = 5.0;
const CORRECTED: f64 = -3.0;
const RESTATED: f64 = -1.0;

/// The kinds of correction, and what each takes off the score.
const CORRECTIONS: [(&str, f64); 4] = [("revert", 0.25), ("redo", 0.15), ("correction", 0.15), ("interrupt", 0.05)];

impl Outcome {
    /// Takes a model's word for the kind of the user's correction. A word that is no kind changes nothing.
    pub fn correct(&mut self, kind: &str) {
        if CORRECTIONS.iter().any(|(known, _)| *known == kind) {
            self.correction = Some(kind.to_owned());
            self.corrected |= kind != "interrupt";
        }
    }

    fn penalty(&self) -> f64 {
        let kind = CORRECTIONS.iter().find(|(kind, _)| Some(*kind) == self.correction.as_deref());
        kind.map_or(0.0, |(_, penalty)| *penalty)
    }

    fn tool_success(&self) -> f64 {
        if self.calls == 0 { 1.0 } else { f64::from(self.calls.saturating_sub(self.failed)) / f64::from(self.calls) }
    }

    pub fn is_unfinished(&self) -> bool {
        matches!(self.end.as_deref(), Some("error" | "max-tokens" | "limit" | "blocked" | "aborted" | "interrupted"))
    }

    pub fn is_interrupted(&self) -> bool {
        matches!(self.end.as_deref(), Some("aborted" | "interrupted"))
    }

    fn progress(&self) -> f64 {
        match (self.goal.as_deref(), self.end.as_deref()) {
            (Some("complete" | "active"), _) => 1.0,
            (Some("blocked"), _) => 0.3,
            (_, Some("error")) => 0.0,
            (_, None) if self.tool_success() < 0.5 => 0.3,
            _ if self.is_unfinished() => 0.3,
            _ => 1.0,
        }
    }

    fn feedback(&self) -> f64 {
        let implicit = self.end.as_deref() == Some("aborted")
            || (self.steered && self.steps > 1)
            || self.restated
            || self.corrected;
        match self.rating {
            Some(Rating::Positive) => 1.0,
            None if !implicit => 0.6,
            _ => 0.0,
        }
    }

    /// How smoothly the turn went, which is not whether it worked.
    pub fn score(&self) -> f64 {
        let efficiency = (1.0 - 0.05 * f64::from(self.steps.max(1) - 1)).max(0.0);
        let guard = 0.15 - (0.10 * f64::from(self.guards)).min(0.15);
        let score =
            0.30 * self.progress() + 0.20 * self.tool_success() + 0.25 * efficiency + guard + 0.10 * self.feedback();
        round(self.imported_score.unwrap_or(score - self.penalty()).clamp(0.0, 1.0))
    }

    pub fn difficulty(&self) -> &'static str {
        match self.steps {
            _ if self.failed > 0 => "high",
            0..=2 => "low",
            3..=6 => "medium",
            _ => "high",
        }
    }

    /// A turn that teaches nothing.
    pub fn is_trivial(&self) -> bool {
        self.calls == 0 || (self.calls <= 2 && self.difficulty() == "low")
    }

    /// Whether the user said that the work was wrong.
    pub fn is_rejected(&self) -> bool {
        self.rating.map_or(self.corrected, |rating| rating == Rating::Negative)
    }

    /// What shows that the turn failed, as the end of a sentence about it.
    pub fn failure(&self) -> Option<&'static str> {
        match (self.rating, self.end.as_deref()) {
            (Some(Rating::Positive), _) => None,
            (Some(Rating::Negative), _) => Some("the user rated it bad"),
            _ if self.correction.as_deref() == Some("revert") => Some("the user had it reverted"),
            _ if self.correction.as_deref() == Some("redo") => Some("the user had it redone"),
            _ if self.corrected => Some("the user corrected it"),
            _ if self.goal.as_deref() == Some("complete") => None,
            _ if self.is_interrupted() => Some("it was interrupted"),
            _ if self.is_unfinished() || self.goal.as_deref() == Some("blocked") => Some("it did not finish"),
            _ if self.last_check == Some(false) && !self.verified => Some("its last check failed"),
            _ if self.calls > 0 && self.failed >= self.calls => Some("every call failed"),
            _ if self.judged == Some(false) && !self.verified => Some("a model judged that it was not done"),
            _ => self.imported_score.is_some_and(|score| score <= 0.3).then_some("it scored badly"),
        }
    }

    pub fn verdict(&self) -> TurnVerdict {
        match self.failure() {
            Some(_) => TurnVerdict::Fail,
            None if self.rating.is_some()
                || self.goal.as_deref() == Some("complete")
                || ((self.verified || self.judged == Some(true)) && !self.restated) =>
            {
                TurnVerdict::Pass
            }
            None => TurnVerdict::Unknown,
        }
    }

    /// The chance that the task was done.
    pub fn estimate(&self) -> f64 {
        let unfinished = self.is_unfinished() || (self.calls > 0 && self.failed >= self.calls);
        let features = [
            1.0,
            f64::from(self.calls).ln_1p(),
            unfinished.into(),
            (!self.edited).into(),
            (self.last_check == Some(false)).into(),
        ];
        let evidence: f64 = WEIGHTS.iter().zip(features).map(|(weight, feature)| weight * feature).sum();
        let said = match self.rating {
            Some(Rating::Positive) => RATED,
            Some(Rating::Negative) => -RATED,
            None => CORRECTED * f64::from(self.corrected) + RESTATED * f64::from(self.restated),
        };
        round(1.0 / (1.0 + (-evidence - said).exp()))
    }

    /// Takes a rating. One negative outweighs any positives.
    pub fn rate(&mut self, rating: Rating) {
        if self.rating != Some(Rating::Negative) {
            self.rating = Some(rating);
        }
    }

    /// Takes the user's next message as a judgement of this turn, whose task had `task_words`.
    pub fn hear(&mut self, task_words: &[u32], reply: &str, was_asked: bool) {
        let reply_words = reply::words(reply);
        let shared = reply_words.iter().filter(|word| task_words.binary_search(word).is_ok()).count();
        // One word, such as "continue", restates nothing.
        let smaller = task_words.len().min(reply_words.len());
        self.restated |= smaller > 1 && shared as f64 / smaller as f64 > 0.7;
        self.corrected |= reply::is_correction_after(reply, was_asked);
    }
}

/// A verdict as the WIT spells it.
pub fn verdict_name(verdict: TurnVerdict) -> &'static str {
    match verdict {
        TurnVerdict::Pass => "pass",
        TurnVerdict::Fail => "fail",
        TurnVerdict::Unknown => "unknown",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(end: &str, calls: u32, failed: u32, steps: u32, guards: u32) -> Outcome {
        Outcome { end: Some(end.into()), calls, failed, steps, guards, ..Outcome::default() }
    }

    #[test]
    fn worked_examples() {
        let steered = Outcome { steered: true, ..outcome("completed", 8, 2, 10, 1) };
        for (outcome, score, difficulty) in [
            (outcome("completed", 4, 0, 3, 0), 0.935, "medium"),
            (steered, 0.6375, "high"),
            (outcome("aborted", 4, 3, 15, 2), 0.215, "high"),
        ] {
            assert_eq!((outcome.score(), outcome.difficulty()), (score, difficulty));
        }
    }

    #[test]
    fn a_paused_goal_is_not_stalled_and_a_blocked_one_is() {
        let with_goal = |phase: &str| Outcome { goal: Some(phase.into()), ..outcome("completed", 4, 0, 3, 0) }.score();
        assert_eq!((with_goal("paused"), with_goal("blocked")), (0.935, 0.725));
    }

    #[test]
    fn a_smooth_turn_whose_calls_all_failed_is_a_failure() {
        let outcome = outcome("completed", 5, 5, 5, 0);
        assert_eq!((outcome.score(), outcome.verdict()), (0.71, TurnVerdict::Fail));
    }
}
