//! Compares the turns that were given experience with those from which it was withheld.

use pawl_protocol::console::answer::{Benefit, Holdout, HoldoutMeasure, TurnVerdict};

use crate::base::number::round;
use crate::memory::records::turn_log::{Help, Logged};
use crate::turn::outcome::Outcome;

/// Turns in each arm before anything is said. Below this the normal approximation is poor.
const NEEDED: usize = 30;

/// Four intervals of 98.75% each, so that all four hold together 95% of the time.
const Z: f64 = 2.4977;

struct Measure {
    name: &'static str,
    of: fn(&Outcome) -> f64,
    is_share: bool,
    more_is_better: bool,
}

const MEASURES: [Measure; 4] = [
    Measure { name: "failedCalls", of: |outcome| outcome.failed.into(), is_share: false, more_is_better: false },
    Measure { name: "steps", of: |outcome| outcome.steps.into(), is_share: false, more_is_better: false },
    Measure {
        name: "corrections",
        of: |outcome| (outcome.corrected || outcome.restated || outcome.steered).into(),
        is_share: true,
        more_is_better: false,
    },
    Measure {
        name: "passes",
        of: |outcome| (outcome.verdict() == TurnVerdict::Pass).into(),
        is_share: true,
        more_is_better: true,
    },
];

/// The mean of an arm, and the variance of that mean.
fn summarise(arm: &[&Outcome], measure: &Measure) -> (f64, f64) {
    let count = arm.len() as f64;
    let mean = arm.iter().map(|outcome| (measure.of)(outcome)).sum::<f64>() / count;
    if measure.is_share {
        // With one yes and one no added (Agresti and Caffo), a share of 0 does not look certain.
        let share = (mean * count + 1.0) / (count + 2.0);
        return (mean, share * (1.0 - share) / (count + 2.0));
    }
    (mean, arm.iter().map(|outcome| ((measure.of)(outcome) - mean).powi(2)).sum::<f64>() / (count - 1.0) / count)
}

pub fn compare(turns: &[Logged], share: f64) -> Holdout {
    let arm = |name| {
        turns.iter().filter(|turn| turn.help.arm.as_deref() == Some(name)).map(|turn| &turn.outcome).collect::<Vec<_>>()
    };
    let (given, withheld) = (arm(Help::GIVEN), arm(Help::WITHHELD));
    let smaller = given.len().min(withheld.len());
    let compare = |measure: &Measure| {
        let ((with, with_variance), (without, without_variance)) =
            (summarise(&given, measure), summarise(&withheld, measure));
        // Student's t for the smaller arm, to first order.
        let t = Z * (1.0 + (Z * Z + 1.0) / (4.0 * (smaller - 1) as f64));
        let (difference, margin) = (with - without, t * (with_variance + without_variance).sqrt());
        let effect = match difference.abs() > margin {
            true if (difference > 0.0) == measure.more_is_better => Benefit::Better,
            true => Benefit::Worse,
            false => Benefit::None,
        };
        HoldoutMeasure {
            name: measure.name.to_owned(),
            given: round(with),
            withheld: round(without),
            difference: round(difference),
            low: round(difference - margin),
            high: round(difference + margin),
            effect,
        }
    };
    let measures: Vec<HoldoutMeasure> = MEASURES.iter().filter(|_| smaller >= NEEDED).map(compare).collect();
    Holdout { share, given: given.len(), withheld: withheld.len(), needed: NEEDED, enough: smaller >= NEEDED, measures }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether any measure shows an effect, when each given turn is spared up to `spared` failed calls.
    fn finds_effect(seed: u64, spared: u32) -> bool {
        let mut random = fastrand::Rng::with_seed(seed);
        let turn = |arm: &str| {
            let failed = random.u32(..8).saturating_sub(if arm == Help::GIVEN { spared } else { 0 });
            let outcome = Outcome {
                calls: 20,
                failed,
                steps: random.u32(1..30),
                corrected: random.u8(..5) == 0,
                verified: random.bool(),
                ..Outcome::default()
            };
            Logged { outcome, help: Help { arm: Some(arm.to_owned()), ..Help::default() }, ..Logged::default() }
        };
        let turns: Vec<Logged> = [Help::GIVEN, Help::WITHHELD].repeat(100).into_iter().map(turn).collect();
        compare(&turns, 0.5).measures.iter().any(|measure| measure.effect != Benefit::None)
    }

    #[test]
    fn no_effect_is_mostly_reported_as_none_and_a_planted_one_is_found() {
        let found = |spared| (0..400).filter(|&seed| finds_effect(seed, spared)).count();
        assert!((4..=32).contains(&found(0)), "{} of 400", found(0));
        assert!(found(2) >= 380);
    }
}
