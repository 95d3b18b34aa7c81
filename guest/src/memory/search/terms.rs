//! The weighted terms by which a turn is found. They depend on the turn alone, never on the rest of
//! the store, so learning one turn does not touch the others.

use crate::base::hash::Map;
use crate::base::pattern::DEFINITION;
use crate::base::{text, words};
use crate::trace::call::Call;
use crate::trace::files::File;

/// Doubling either gains under 0.01 of MRR.
const DOCUMENT_TERMS: usize = 128;
const QUERY_TERMS: usize = 64;

fn add(bag: &mut Bag, terms: impl IntoIterator<Item = String>, weight: f64) {
    let mut counts = Bag::default();
    terms.into_iter().for_each(|term| counts.add(term, 1.0));
    for (term, count) in counts.weights {
        let damping = if words::is_generic(&term) { 0.3 } else { 1.0 };
        bag.add(term, weight * (1.0 + count.ln()) * damping);
    }
}

fn of_task(task: &str) -> Bag {
    let mut bag = Bag::default();
    // The first line names the subject.
    add(&mut bag, words::tokens(text::head(task.trim().lines().next().unwrap_or_default(), 200)), 2.0);
    add(&mut bag, words::tokens(text::head(task, 4000)), 1.0);
    bag
}

pub fn query(prompt: &str) -> Vec<(String, f64)> {
    of_task(prompt).heaviest(QUERY_TERMS)
}

/// The terms of a turn, in the form that a record keeps.
pub fn document(task: &str, calls: &[Call], answer: &str, files: &[File]) -> String {
    let mut work = Bag::default();
    add(&mut work, words::tokens(text::head(answer, 4000)), 0.5);
    // What the agent typed, once a call, and the definitions that it read.
    let typed = |call: &Call| crate::base::hash::set(words::tokens(&text::head(call.text(), 1000).replace("\\n", " ")));
    add(&mut work, calls.iter().flat_map(typed), 1.0);
    let defined = calls
        .iter()
        .flat_map(|call| DEFINITION.find_all(&call.output))
        .filter_map(|definition| definition.rsplit(' ').next());
    add(&mut work, defined.flat_map(words::tokens), 1.0);
    // The edited paths say best what a turn was about.
    let mut seen: Vec<String> = Vec::new();
    for file in files {
        let stem = file.path.rsplit_once('.').map_or(file.path.as_str(), |(stem, _)| stem);
        for term in stem.rsplit('/').take(3).flat_map(words::tokens) {
            if !seen.contains(&term) {
                seen.push(term.clone());
                add(&mut work, [term], 10.0 * file.weight);
            }
        }
    }
    // Scaled apart, so that a long turn cannot drown a five-word task.
    blend([(of_task(task).unit(), 1.0), (work.unit(), 1.5)])
}

/// A record's terms with those of a lesson added.
pub fn with_lesson(terms: &str, lesson: &str) -> String {
    blend([
        (decode(terms).map(|(term, weight)| (term.to_owned(), f64::from(weight) / 255.0)).collect(), 1.0),
        (of_task(lesson).unit(), 0.5),
    ])
}

/// Weights by term, in the order of first appearance, which breaks ties.
#[derive(Default)]
struct Bag {
    weights: Vec<(String, f64)>,
    positions: Map<String, usize>,
}

impl Bag {
    fn add(&mut self, term: String, weight: f64) {
        match self.positions.get(&term) {
            Some(&at) => self.weights[at].1 += weight,
            None => {
                self.positions.insert(term.clone(), self.weights.len());
                self.weights.push((term, weight));
            }
        }
    }

    fn heaviest(mut self, count: usize) -> Vec<(String, f64)> {
        self.weights.sort_by(|a, b| b.1.total_cmp(&a.1));
        self.weights.truncate(count);
        self.weights
    }

    fn unit(self) -> Vec<(String, f64)> {
        let weights = self.heaviest(DOCUMENT_TERMS);
        let norm = weights.iter().map(|(_, weight)| weight * weight).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
        weights.into_iter().map(|(term, weight)| (term, weight / norm)).collect()
    }
}

fn blend(vectors: [(Vec<(String, f64)>, f64); 2]) -> String {
    let mut bag = Bag::default();
    for (vector, scale) in vectors {
        vector.into_iter().for_each(|(term, weight)| bag.add(term, weight * scale));
    }
    bag.unit()
        .iter()
        .map(|(term, weight)| format!("{term}:{}", (255.0 * weight).round().max(1.0)))
        .collect::<Vec<_>>()
        .join(" ")
}

/// Reads `term:weight term:weight …`, a vector whose length is 255.
pub fn decode(terms: &str) -> impl Iterator<Item = (&str, u8)> {
    let is_term = |term: &&str| term.len() <= 64 && !term.is_empty() && term.chars().all(words::is_term_character);
    terms.split(' ').take(2 * DOCUMENT_TERMS).filter_map(move |pair| {
        let (term, weight) = pair.split_once(':')?;
        Some((Some(term).filter(is_term)?, weight.parse().ok()?))
    })
}

pub fn cosine(a: &str, b: &str) -> f64 {
    let weights: Map<&str, u8> = decode(a).collect();
    decode(b).filter_map(|(term, weight)| Some(f64::from(weight) * f64::from(*weights.get(term)?))).sum::<f64>()
        / (255.0 * 255.0)
}
