//! Fits the chance that a turn uses a file, and replays each project under weights that were fitted without it.
//! Weights can be changed only in the guest's native build, which is the same code as the component.

use anyhow::{Result, anyhow};
use pawl_eval::histories::{self, Counts, History};
use pawl_guest::MemoryStore;
use pawl_guest::fitting::{Signs, WEIGHED, WEIGHTS};

const PENALTY: f64 = 3.0;
const NEWTON_STEPS: usize = 12;

/// A file that was weighed at a prompt.
pub struct Sample {
    signs: Signs,
    was_used: bool,
}

fn handle(store: &mut MemoryStore, event: &str, now: u64) -> Result<String> {
    pawl_guest::handle(store, event, now).map_err(|error| anyhow!("{error:?}"))
}

fn samples_of(history: &History) -> Result<Vec<Sample>> {
    let (mut store, mut samples) = (MemoryStore::default(), Vec::new());
    for (at, (turn, wanted)) in history.turns.iter().zip(histories::wanted(&history.turns)).enumerate() {
        let opens_session = history.turns[..at].iter().all(|earlier| earlier.session != turn.session);
        WEIGHED.set(Some(Vec::new()));
        histories::replay_turn(turn, opens_session, |event, now| handle(&mut store, event, now))?;
        for (path, signs) in WEIGHED.take().unwrap_or_default() {
            samples.push(Sample { signs, was_used: wanted.is_useful(&path) });
        }
    }
    Ok(samples)
}

/// One list for each project.
pub fn samples(projects: &[History]) -> Result<Vec<Vec<Sample>>> {
    histories::each_project(projects, samples_of)
}

/// Solves `matrix · x = vector` by elimination. The matrix is positive definite, so it needs no pivoting.
fn solve(mut matrix: Vec<Signs>, mut vector: Signs) -> Signs {
    for pivot in 0..vector.len() {
        let pivot_row = matrix[pivot];
        for row in (0..vector.len()).filter(|&row| row != pivot) {
            let factor = matrix[row][pivot] / pivot_row[pivot];
            matrix[row].iter_mut().zip(pivot_row).for_each(|(cell, above)| *cell -= factor * above);
            vector[row] -= factor * vector[pivot];
        }
    }
    std::array::from_fn(|at| vector[at] / matrix[at][at])
}

/// Logistic regression with a penalty on the squared weights, by Newton's method.
pub fn fit(samples: &[&Sample]) -> Signs {
    let mut weights = Signs::default();
    for _ in 0..NEWTON_STEPS {
        let mut slope = weights.map(|weight| -PENALTY * weight);
        let mut curve = vec![Signs::default(); weights.len()];
        for (at, row) in curve.iter_mut().enumerate() {
            row[at] = PENALTY;
        }
        for Sample { signs, was_used } in samples {
            let odds: f64 = weights.iter().zip(signs).map(|(weight, sign)| weight * sign).sum();
            let chance = 1.0 / (1.0 + (-odds).exp());
            for (at, sign) in signs.iter().enumerate() {
                slope[at] += sign * (f64::from(*was_used) - chance);
                let scale = sign * chance * (1.0 - chance);
                curve[at].iter_mut().zip(signs).for_each(|(cell, other)| *cell += scale * other);
            }
        }
        weights.iter_mut().zip(solve(curve, slope)).for_each(|(weight, step)| *weight += step);
    }
    weights
}

/// The counts of each project under the weights of all the others.
pub fn left_out(projects: &[History], samples: &[Vec<Sample>]) -> Result<Vec<Counts>> {
    histories::each_project(projects, |history| {
        let others = projects.iter().zip(samples).filter(|(other, _)| other.name != history.name);
        WEIGHTS.set(fit(&others.flat_map(|(_, samples)| samples).collect::<Vec<_>>()));
        let mut store = MemoryStore::default();
        let told = histories::replay(&history.turns, |event, now| handle(&mut store, event, now))?;
        Ok(histories::count(history, &told))
    })
}

#[test]
fn the_fit_finds_the_weights_that_made_the_data() {
    let mut random = fastrand::Rng::with_seed(1);
    let truth: Signs = std::array::from_fn(|at| at as f64 / 2.0 - 2.0);
    let mut sample = || {
        let signs: Signs = std::array::from_fn(|_| 2.0 * random.f64() - 1.0);
        let odds: f64 = truth.iter().zip(signs).map(|(weight, sign)| weight * sign).sum();
        Sample { signs, was_used: random.f64() < 1.0 / (1.0 + (-odds).exp()) }
    };
    let samples: Vec<Sample> = (0..20_000).map(|_| sample()).collect();
    let fitted = fit(&samples.iter().collect::<Vec<_>>());
    assert!(fitted.iter().zip(truth).all(|(fitted, truth)| (fitted - truth).abs() < 0.15), "{fitted:?}");
}
