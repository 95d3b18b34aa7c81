//! The AUC of the score and of the estimate, and the fitting of the estimate's weights.

use std::collections::BTreeMap;

use crate::figures::{Better, Figures, mean};
use crate::recall::Workspace;

const FEATURES: usize = 4;
const FOLDS: u32 = 5;
/// On standardised weights.
const PENALTY: f64 = 10.0;
const SWEEPS: usize = 200;
const BOOTSTRAPS: usize = 400;

type Features = [f64; FEATURES];

pub struct Row<'a> {
    source: &'a str,
    task: &'a str,
    success: bool,
    /// As in the component: ln(1 + calls), an unfinished end, no edit, a failed last check.
    features: Features,
    score: f64,
    estimate: f64,
}

pub fn rows<'a>(workspaces: &[Workspace<'a>]) -> Vec<Row<'a>> {
    let all = workspaces
        .iter()
        .flat_map(|workspace| workspace.runs.iter().zip(&workspace.evaluations).zip(&workspace.outcomes));
    all.map(|((run, evaluation), outcome)| {
        let is_unfinished =
            outcome["end"] != "completed" || (evaluation.calls > 0 && evaluation.failed == evaluation.calls);
        let features = [
            f64::from(evaluation.calls).ln_1p(),
            is_unfinished.into(),
            (outcome["edited"] == false).into(),
            (outcome["lastCheck"] == false).into(),
        ];
        Row {
            source: run.source(),
            task: &run.task_id,
            success: run.success,
            features,
            score: evaluation.score,
            estimate: evaluation.estimate,
        }
    })
    .collect()
}

fn dot(a: &Features, b: &Features) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// One Newton step of logistic regression along one column. It updates the rows' log-odds, and returns the step.
fn step(rows: &[&Row], odds: &mut [f64], column: impl Fn(&Row) -> f64, weight: f64, penalty: f64) -> f64 {
    let (mut slope, mut curve) = (-penalty * weight, penalty);
    for (row, odds) in rows.iter().zip(&*odds) {
        let chance = 1.0 / (1.0 + (-odds).exp());
        slope += column(row) * (f64::from(row.success) - chance);
        curve += column(row).powi(2) * chance * (1.0 - chance);
    }
    let step = (slope / curve).clamp(-1.0, 1.0);
    rows.iter().zip(odds).for_each(|(row, odds)| *odds += step * column(row));
    step
}

/// The weights, and the means of the features. Each source has an intercept of its own, for the fitting only.
fn fit(rows: &[&Row]) -> (Features, Features) {
    let means: Features = std::array::from_fn(|at| mean(rows.iter().map(|row| row.features[at])));
    let spreads: Features =
        std::array::from_fn(|at| mean(rows.iter().map(|row| (row.features[at] - means[at]).powi(2))).sqrt());
    let sources: std::collections::BTreeSet<&str> = rows.iter().map(|row| row.source).collect();
    let (mut weights, mut odds) = ([0.0; FEATURES], vec![0.0; rows.len()]);
    for _ in 0..SWEEPS {
        for source in &sources {
            step(rows, &mut odds, |row| (row.source == *source).into(), 0.0, 0.0);
        }
        for (at, weight) in weights.iter_mut().enumerate() {
            *weight += step(rows, &mut odds, |row| (row.features[at] - means[at]) / spreads[at], *weight, PENALTY);
        }
    }
    (std::array::from_fn(|at| weights[at] / spreads[at]), means)
}

/// The component's `WEIGHTS`: one bias, fitted last, then the weights.
pub fn weights(rows: &[Row]) -> Vec<f64> {
    let rows: Vec<&Row> = rows.iter().collect();
    let (weights, _) = fit(&rows);
    let mut odds: Vec<f64> = rows.iter().map(|row| dot(&weights, &row.features)).collect();
    let bias = (0..SWEEPS).map(|_| step(&rows, &mut odds, |_| 1.0, 0.0, 0.0)).sum();
    [bias].into_iter().chain(weights).collect()
}

fn out_of_fold(rows: &[Row]) -> Vec<f64> {
    let fold = |row: &Row| (crc32fast::hash(row.task.as_bytes()) % FOLDS) as usize;
    let models: Vec<_> =
        (0..FOLDS as usize).map(|held| fit(&rows.iter().filter(|row| fold(row) != held).collect::<Vec<_>>())).collect();
    rows.iter()
        .map(|row| (row, &models[fold(row)]))
        .map(|(row, (weights, means))| dot(weights, &row.features) - dot(weights, means))
        .collect()
}

/// The mean over sources of the chance that a success scores above a failure.
fn auc(rows: &[Row], scores: &[f64], sample: &[usize]) -> f64 {
    let mut sources: BTreeMap<&str, [Vec<f64>; 2]> = BTreeMap::new();
    sample
        .iter()
        .for_each(|&at| sources.entry(rows[at].source).or_default()[usize::from(rows[at].success)].push(scores[at]));
    mean(sources.into_values().map(|[mut failures, successes]| {
        failures.sort_by(f64::total_cmp);
        let beaten = |score: &f64| {
            (failures.partition_point(|other| other < score) + failures.partition_point(|other| other <= score)) as f64
                / 2.0
        };
        mean(successes.iter().map(beaten)) / failures.len().max(1) as f64
    }))
}

pub fn measure(rows: &[Row]) -> Figures {
    let mut tasks: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    rows.iter().enumerate().for_each(|(at, row)| tasks.entry(row.task).or_default().push(at));
    let (tasks, mut random): (Vec<_>, _) = (tasks.into_values().collect(), fastrand::Rng::with_seed(1));
    let samples: Vec<Vec<usize>> = (0..BOOTSTRAPS)
        .map(|_| tasks.iter().flat_map(|_| tasks[random.usize(..tasks.len())].clone()).collect())
        .collect();
    let column = |of: fn(&Row) -> f64| rows.iter().map(of).collect::<Vec<_>>();
    let mut figures = Figures::default();
    figures.table("Telling success from failure", &["Signal", "AUC", "95% interval"]);
    for (name, scores) in [
        ("estimate, out of fold", out_of_fold(rows)),
        ("estimate as shipped, fitted on these runs", column(|row| row.estimate)),
        ("score", column(|row| row.score)),
        ("fewer steps", column(|row| -row.features[0])),
    ] {
        let mut spread: Vec<f64> = samples.iter().map(|sample| auc(rows, &scores, sample)).collect();
        spread.sort_by(f64::total_cmp);
        let value = figures.check(&format!("AUC of {name}"), auc(rows, &scores, &tasks.concat()), Better::Higher);
        figures.line(format!(
            "| {name} | {value} | {:.2} to {:.2} |",
            spread[BOOTSTRAPS / 40],
            spread[BOOTSTRAPS - 1 - BOOTSTRAPS / 40]
        ));
    }
    figures
}
