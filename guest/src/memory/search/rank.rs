//! Ranks a project's experiences against a task, in batched reads: the terms, then the best records.

use pawl_protocol::console::answer::TurnVerdict;

use super::{index, terms};
use crate::base::error::Result;
use crate::base::hash::{self, Map};
use crate::base::order::Order;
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

#[derive(Default)]
pub struct Search {
    /// Unordered.
    pub matches: Vec<Match>,
    /// The query's terms, weighted by their rarity and scaled to unit length. Where the project knows a
    /// word under further terms, those have the word's weight too, and add nothing to the length.
    pub weights: Map<String, f64>,
}

/// The terms to search for. The three lists run in step.
struct Lookup {
    terms: Vec<String>,
    /// The place in the query of the word that a term stands for.
    words: Vec<usize>,
    postings: Vec<index::Postings>,
}

/// Reads the query's terms, and then their variants if the prompt or the project is not all English.
fn look_up(tx: &mut Tx, project: &Project, prompt: &str, query: &[(String, f64)]) -> Result<Lookup> {
    let keys: Vec<&str> = query.iter().map(|(term, _)| term.as_str()).chain([terms::HAS_STEMS]).collect();
    let mut postings = index::read(tx, project, &keys)?;
    let has_stems = postings.pop().is_some_and(|list| list.frequency() > 0);
    let mut lookup = Lookup {
        terms: query.iter().map(|(term, _)| term.clone()).collect(),
        words: (0..query.len()).collect(),
        postings,
    };
    if !has_stems && !query.iter().any(|(term, _)| term.starts_with(words::STEM_MARK)) {
        return Ok(lookup);
    }
    let mut variants = terms::variants(prompt, query);
    variants.retain(|(term, _)| has_stems || !term.starts_with(words::STEM_MARK));
    let postings = index::read(tx, project, &variants.iter().map(|(term, _)| term.as_str()).collect::<Vec<_>>())?;
    for ((term, word), list) in variants.into_iter().zip(postings) {
        if list.frequency() > 0 {
            lookup.terms.push(term);
            lookup.words.push(word);
            lookup.postings.push(list);
        }
    }
    Ok(lookup)
}

/// The matches of a prompt, unordered. `depth` is how many records to read.
pub fn matches(tx: &mut Tx, project: &Project, prompt: &str, depth: usize) -> Result<Vec<Match>> {
    Ok(search(tx, project, prompt, depth)?.matches)
}

/// The matches of a prompt, and the weights that found them. An empty project gives neither.
pub fn search(tx: &mut Tx, project: &Project, prompt: &str, depth: usize) -> Result<Search> {
    if project.count("experiences") == 0 {
        return Ok(Search::default());
    }
    let mut query = terms::query(prompt);
    let lookup = look_up(tx, project, prompt, &query)?;
    // A word is as common as the commonest of its terms.
    let mut frequencies = vec![0_u64; query.len()];
    for (&word, list) in lookup.words.iter().zip(&lookup.postings) {
        frequencies[word] = frequencies[word].max(list.frequency());
    }
    let size = project.count("experiences") as f64 + PRIOR;
    for ((_, weight), frequency) in query.iter_mut().zip(frequencies) {
        *weight *= (size / (frequency as f64 + 1.0)).ln().max(0.0);
    }
    // Unknown words count in the norm: that is what sinks a prompt from another field.
    let norm = query.iter().map(|(_, weight)| weight * weight).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
    let ids = nearest(&lookup.postings, lookup.words.iter().map(|&word| query[word].1), depth.max(CANDIDATES));
    let word_of: Map<&str, usize> = lookup.terms.iter().map(String::as_str).zip(lookup.words.iter().copied()).collect();
    let prompt = text::head(prompt, 4000).replace('\\', "/");
    let mut matches: Vec<Match> = Vec::new();
    for experience in records::load_many(tx, project, ids)? {
        let mut shared: Vec<(&str, usize, f64)> = terms::decode(&experience.terms)
            .filter_map(|(term, own)| word_of.get(term).map(|&word| (term, word, query[word].1 * f64::from(own))))
            .collect();
        shared.order_by(|a, b| b.2.total_cmp(&a.2));
        // A word counts once, by its heaviest term.
        let mut is_counted = vec![false; query.len()];
        shared.retain(|&(_, word, _)| !std::mem::replace(&mut is_counted[word], true));
        let cosine = shared.iter().map(|(_, _, product)| product).sum::<f64>() / (255.0 * norm);
        let shared: Vec<String> = shared
            .into_iter()
            .filter(|&(term, word, _)| !words::is_generic(term) && !words::is_generic(&query[word].0))
            .map(|(term, _, _)| term.to_owned())
            .collect();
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
    let weights =
        lookup.terms.iter().zip(&lookup.words).map(|(term, &word)| (term.clone(), query[word].1 / norm)).collect();
    Ok(Search { matches, weights })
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
