//! Ranks a project's experiences against a task, in two batched reads: the terms, then the best records.

use pawl_protocol::console::answer::TurnVerdict;

use super::{index, terms};
use crate::base::error::Result;
use crate::base::hash::{self, Map};
use crate::base::{text, words};
use crate::memory::records;
use crate::memory::records::experience::Experience;
use crate::project::Project;
use crate::store::Tx;

/// Records that are read and compared with each other. Doubling it gains under 0.01 of MRR.
pub const CANDIDATES: usize = 30;

/// Imagined records that keep term weights nearly flat in a tiny project.
const PRIOR: f64 = 10.0;

pub struct Match {
    pub experience: Experience,
    pub score: f64,
    pub cosine: f64,
    /// The query's terms that it has, the most telling first.
    pub shared: Vec<String>,
    /// A file of its that the query names.
    pub named_file: Option<String>,
    /// Whether the match is too strong to be chance.
    pub clears_floor: bool,
    task: u64,
    /// A unit vector over its files.
    files: Vec<(String, f64)>,
}

/// The experiences that best match weighted terms, by the index alone.
pub fn nearest(postings: &[index::Postings], weights: impl Iterator<Item = f64>, count: usize) -> Vec<String> {
    let mut sums: Map<u64, f64> =
        Map::with_capacity_and_hasher(postings.iter().map(|list| list.iter().count()).sum(), Default::default());
    for (list, query_weight) in postings.iter().zip(weights) {
        list.iter()
            .for_each(|(experience, weight)| *sums.entry(experience).or_default() += query_weight * f64::from(weight));
    }
    let mut sums: Vec<(u64, f64)> = sums.into_iter().collect();
    let best_first = |a: &(u64, f64), b: &(u64, f64)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    if sums.len() > count {
        sums.select_nth_unstable_by(count, best_first);
        sums.truncate(count);
    }
    sums.sort_unstable_by(best_first);
    sums.into_iter().map(|(experience, _)| index::id(experience)).collect()
}

/// The matches of a prompt, unordered. `depth` is how many records to read.
pub fn matches(tx: &mut Tx, project: &Project, prompt: &str, depth: usize) -> Result<Vec<Match>> {
    if project.count("experiences") == 0 {
        return Ok(Vec::new());
    }
    let mut query = terms::query(prompt);
    let postings = index::read(tx, project, &query.iter().map(|(term, _)| term.as_str()).collect::<Vec<_>>())?;
    let size = project.count("experiences") as f64 + PRIOR;
    for ((_, weight), list) in query.iter_mut().zip(&postings) {
        *weight *= (size / (list.frequency() as f64 + 1.0)).ln().max(0.0);
    }
    // Unknown words count in the norm: that is what sinks a prompt from another field.
    let norm = 255.0 * query.iter().map(|(_, weight)| weight * weight).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
    let ids = nearest(&postings, query.iter().map(|(_, weight)| *weight), depth.max(CANDIDATES));
    let weights: Map<&str, f64> = query.iter().map(|(term, weight)| (term.as_str(), *weight)).collect();
    let prompt = text::head(prompt, 4000).replace('\\', "/");
    let mut matches: Vec<Match> = Vec::new();
    for experience in records::load_many(tx, project, ids)? {
        let mut shared: Vec<(&str, f64)> = terms::decode(&experience.terms)
            .filter_map(|(term, own)| Some((term, weights.get(term)? * f64::from(own))))
            .collect();
        shared.sort_by(|a, b| b.1.total_cmp(&a.1));
        let cosine = shared.iter().map(|(_, product)| product).sum::<f64>() / norm;
        let shared: Vec<String> =
            shared.iter().map(|(term, _)| (*term).to_owned()).filter(|term| !words::is_generic(term)).collect();
        // One shared word is chance. In a large project so are two, unless they weigh more.
        let words = count_words(&shared);
        let is_whole_query = shared.len() == query.len() || (cosine >= 0.4 && words >= 1.0);
        let clears_floor = (words >= 2.0 || is_whole_query) && cosine >= 0.15 && cosine * words >= 0.1 * size.log10();
        let files = file_weights(&experience);
        let named = files.iter().find(|(file, _)| {
            prompt.contains(file)
                || (file.contains('/')
                    && file.rsplit_once('.').is_some_and(|(stem, _)| prompt.contains(&stem.replace('/', "."))))
        });
        // A prompt that names an edited file doubles the score.
        let (score, named_file) =
            (cosine * (1.0 + named.map_or(0.0, |(_, weight)| *weight)), named.map(|(file, _)| file.clone()));
        let length = files.iter().map(|(_, weight)| weight * weight).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
        let files = files.into_iter().map(|(file, weight)| (file, weight / length)).collect();
        let task = hash::of(&[&experience.task, experience.note.as_deref().unwrap_or_default()]);
        matches.push(Match { experience, score, cosine, shared, named_file, clears_floor, task, files });
    }
    rescore(&mut matches);
    Ok(matches)
}

/// Bigrams overlap, so there a word is two characters, or four of katakana.
fn count_words(terms: &[String]) -> f64 {
    let (cjk, spaced): (Vec<&String>, Vec<&String>) = terms.iter().partition(|term| term.starts_with(text::is_cjk));
    let characters = hash::set(cjk.iter().flat_map(|term| term.chars()));
    spaced.len() as f64 + characters.iter().map(|&c| if c < '\u{3100}' { 0.25 } else { 0.5 }).sum::<f64>()
}

/// By folder and name, which is the same under any root. Squared, so that the main edits dominate.
fn file_weights(experience: &Experience) -> Vec<(String, f64)> {
    let mut files: Vec<(String, f64)> = Vec::new();
    for file in &experience.files {
        let start = file.path.rmatch_indices('/').nth(1).map_or(0, |(at, _)| at + 1);
        if files.iter().all(|(known, _)| *known != file.path[start..]) {
            files.push((file.path[start..].to_owned(), file.weight * file.weight));
        }
    }
    files
}

/// Lets good matches on the same files vote for each other, and weighs in how each turn went.
fn rescore(matches: &mut [Match]) {
    let top = matches.iter().map(|found| found.cosine).fold(f64::MIN_POSITIVE, f64::max);
    let voters = &matches[..matches.len().min(CANDIDATES)];
    let votes_for = |found: &Match| {
        voters
            .iter()
            .filter(|voter| voter.task != found.task)
            .map(|voter| found.overlap(voter) * (voter.score / top).powi(2))
            .sum::<f64>()
    };
    let votes: Vec<f64> = matches.iter().map(votes_for).collect();
    for (found, votes) in matches.iter_mut().zip(votes) {
        let experience = &found.experience;
        let outcome = match experience.outcome.verdict() {
            _ if experience.pinned || experience.note.is_some() => 1.2,
            TurnVerdict::Pass => 1.0,
            TurnVerdict::Unknown => 0.9 + 0.1 * experience.outcome.estimate(),
            TurnVerdict::Fail => 0.85,
        };
        found.score = (found.score / top + 0.5 * votes / (1.0 + votes)) * outcome * (0.5 + 0.5 * experience.confidence);
        // Back on the scale of cosines, so that matches from two projects can be compared.
        found.score *= top;
    }
}

impl Match {
    /// From 0 to 1: how far two matches are about the same files. The same task again counts in full.
    pub fn overlap(&self, other: &Self) -> f64 {
        if self.task == other.task {
            return 1.0;
        }
        self.files
            .iter()
            .filter_map(|(file, weight)| Some(weight * other.files.iter().find(|(own, _)| own == file)?.1))
            .sum()
    }
}

/// Best first, each next match preferring other files than those before it.
pub fn order(matches: Vec<Match>) -> impl Iterator<Item = Match> {
    let mut waiting: Vec<(f64, Match)> = matches.into_iter().map(|found| (0.0, found)).collect();
    std::iter::from_fn(move || {
        let worth = |at: usize| waiting[at].1.score * (1.0 - 0.5 * waiting[at].0);
        let newer = |a: usize, b: usize| waiting[a].1.experience.at.cmp(&waiting[b].1.experience.at);
        let best = (0..waiting.len()).rev().max_by(|&a, &b| worth(a).total_cmp(&worth(b)).then(newer(a, b)))?;
        let (_, chosen) = waiting.remove(best);
        waiting.iter_mut().for_each(|(repeat, found)| *repeat = repeat.max(found.overlap(&chosen)));
        Some(chosen)
    })
}
