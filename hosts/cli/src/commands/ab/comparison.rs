//! Compares the arms task by task. Repeats of one task are alike, so the interval counts tasks and not runs.

use serde::Serialize;

/// With fewer, even a win on every task could be chance.
pub const TASKS_NEEDED: usize = 6;

/// Two intervals of 97.5% each, so that both hold together 95% of the time.
const Z: f64 = 2.2414;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Measure {
    /// The share of runs that passed.
    Passes,
    Seconds,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    Better,
    Worse,
    None,
    NotEnoughData,
}

/// A task's mean in each arm.
#[derive(Clone, Copy, Serialize)]
pub struct Pair {
    pub with: f64,
    pub without: f64,
}

#[derive(Serialize)]
pub struct Comparison {
    pub name: Measure,
    #[serde(flatten)]
    pub means: Pair,
    /// Of the mean difference, with less without.
    pub interval: Option<[f64; 2]>,
    pub effect: Effect,
}

pub fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// Student's t, by its series in the degrees of freedom.
fn t(degrees: f64) -> f64 {
    Z + (Z.powi(3) + Z) / (4.0 * degrees)
        + (5.0 * Z.powi(5) + 16.0 * Z.powi(3) + 3.0 * Z) / (96.0 * degrees.powi(2))
        + (3.0 * Z.powi(7) + 19.0 * Z.powi(5) + 17.0 * Z.powi(3) - 15.0 * Z) / (384.0 * degrees.powi(3))
}

fn interval(name: Measure, pairs: &[Pair]) -> [f64; 2] {
    let differences: Vec<f64> = pairs.iter().map(|pair| pair.with - pair.without).collect();
    let (centre, count) = (mean(differences.iter().copied()), pairs.len() as f64);
    // As if one more task had gone wholly one way, so that tasks which all agree do not look certain.
    let (doubt, bound) = if name == Measure::Passes { (1.0, 1.0) } else { (0.0, f64::INFINITY) };
    let squares = doubt + differences.iter().map(|difference| (difference - centre).powi(2)).sum::<f64>();
    let margin = t(count - 1.0) * (squares / (count - 1.0) / count).sqrt();
    [centre - margin, centre + margin].map(|end| end.clamp(-bound, bound))
}

pub fn compare(name: Measure, pairs: &[Pair]) -> Comparison {
    let interval = (pairs.len() >= TASKS_NEEDED).then(|| interval(name, pairs));
    let effect = match interval {
        None => Effect::NotEnoughData,
        Some([low, high]) if low <= 0.0 && 0.0 <= high => Effect::None,
        Some([low, _]) if (low > 0.0) == (name == Measure::Passes) => Effect::Better,
        Some(_) => Effect::Worse,
    };
    let (with, without) = (mean(pairs.iter().map(|pair| pair.with)), mean(pairs.iter().map(|pair| pair.without)));
    Comparison { name, means: Pair { with, without }, interval, effect }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Both measures' effects on 20 tasks of unlike difficulty, run three times.
    fn effects(seed: u64, gain: f64) -> [Effect; 2] {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut passes, mut seconds) = (Vec::new(), Vec::new());
        for _ in 0..20 {
            let (chance, length) = (0.2 + 0.5 * random.f64(), 20.0 + 200.0 * random.f64());
            let mut passed = |chance| mean((0..3).map(|_| f64::from(random.f64() < chance)));
            passes.push(Pair { with: passed(chance + gain), without: passed(chance) });
            let mut took = |length| mean((0..3).map(|_| length * (0.5 + random.f64())));
            seconds.push(Pair { with: took(length * (1.0 - gain)), without: took(length) });
        }
        [compare(Measure::Passes, &passes).effect, compare(Measure::Seconds, &seconds).effect]
    }

    #[test]
    fn no_effect_is_mostly_reported_as_none_and_a_planted_one_is_found() {
        let seeds = |gain, effect| (0..1000).filter(|&seed| effects(seed, gain) == [effect; 2]).count();
        assert!((940..=990).contains(&seeds(0.0, Effect::None)), "{}", seeds(0.0, Effect::None));
        assert!(seeds(0.45, Effect::Better) >= 950, "{}", seeds(0.45, Effect::Better));
    }

    #[test]
    fn few_tasks_say_nothing_and_agreeing_tasks_leave_doubt() {
        let of = |with, without, tasks| compare(Measure::Passes, &vec![Pair { with, without }; tasks]);
        assert_eq!(of(1.0, 0.0, 5).effect, Effect::NotEnoughData);
        assert_eq!(of(0.0, 1.0, 6).effect, Effect::Worse);
        assert!(of(1.0, 1.0, 20).interval.unwrap()[1] > 0.1);
        assert!((t(5.0) - 3.163).abs() < 0.01);
    }
}
