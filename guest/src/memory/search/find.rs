//! A search that someone asked for: by words, an error, a file's name or an id.

use pawl_protocol::console::answer::Part;

use super::documents::{self, Document};
use super::passage::{self, Needle, Passage};
use super::{rank, recall, terms, word_index};
use crate::base::error::Result;
use crate::base::order::Order;
use crate::base::words::{self, STEM_MARK};
use crate::base::{hash, text};
use crate::project::Project;
use crate::settings::Settings;
use crate::store::Tx;

/// Documents that are read beyond those that are wanted, since their text may change the order.
const SPARE: usize = 10;
const MOST_LITERALS: usize = 8;
/// How a question about the past is put, whatever it is about.
const ASKING: &str = "choose chose chosen choice pick decide decision reason against instead earlier previous ago remember \
    discuss say said 为什么 為什麼 决定 決定 选择 選擇 之前";
/// The query word for word counts this many times.
const PHRASE: f64 = 3.0;
/// An answer that drew on a search counts this share of the one that it drew on.
const ECHO: f64 = 0.4;
/// What only recall's index finds, such as the words of a call, counts this share of its cosine.
const BY_RECALL: f64 = 0.1;
/// The score of a document that has about half of the query.
const PARTIAL: f64 = 0.2;
const BY_ID: f64 = 100.0;

pub struct Hit {
    pub project: Project,
    pub document: Document,
    pub score: f64,
    /// Whether it lacks much of the query.
    pub is_partial: bool,
    pub reason: String,
    /// Whether a prompt of these words could have it recalled.
    pub is_recalled: bool,
    pub part: Part,
    pub passage: String,
}

/// A word of the query, under each term that may stand for it.
fn query_words(query: &str, tokens: &[words::Token], has_stems: bool) -> Vec<Vec<String>> {
    let own = terms::query(query);
    // Whatever has a name whole has its parts, though it may be written so that they do not show.
    let with_whole = |term: &String| {
        let written = tokens.iter().find(|token| token.term == *term).map(|token| token.written);
        let whole = tokens.iter().find(|token| Some(token.written) == written && token.term.starts_with('_'));
        let terms = [term].into_iter().chain(whole.map(|token| &token.term).filter(|whole| *whole != term));
        terms.map(|term| documents::whatever_the_case(term).to_owned()).collect()
    };
    let mut words: Vec<Vec<String>> = own.iter().map(|(term, _)| with_whole(term)).collect();
    for (variant, word) in terms::variants(query, &own) {
        words[word].extend(Some(variant).filter(|variant| has_stems || !variant.starts_with(STEM_MARK)));
    }
    words.extend(hash::set(documents::literals(query)).into_iter().take(MOST_LITERALS).map(|literal| vec![literal]));
    words
}

fn needle(term: &str, tokens: &[words::Token], weight: f64) -> Needle {
    let stem = term.trim_start_matches(STEM_MARK);
    let stem = stem.strip_suffix('y').filter(|root| root.len() > 3).unwrap_or(stem);
    let written = tokens.iter().find(|token| documents::whatever_the_case(&token.term) == term);
    let written = written.map(|token| passage::lowered(token.written));
    let written = written.filter(|written| !written.contains(stem));
    Needle { spellings: [stem.to_owned()].into_iter().chain(written).collect(), weight }
}

/// Ids, best first, each with a score from 0 to 1.
type Scores = Vec<(String, f64)>;

fn by_words(tx: &mut Tx, project: &Project, query: &str, depth: usize) -> Result<(Scores, Vec<Needle>)> {
    let head = word_index::head(tx, project)?;
    let tokens = words::read(query, &words::Languages::of(query));
    let asking = words::code_tokens(ASKING);
    // For each document, the weight of the query's words that it has, and the same by how much it has of them.
    let (mut sums, mut needles) = (vec![(0_f32, 0_f32); head.next as usize], Vec::new());
    for terms in query_words(query, &tokens, head.has_stems) {
        let mut postings = Vec::new();
        for term in &terms {
            postings.extend(word_index::postings(tx, project, term)?);
        }
        if terms.len() > 1 {
            postings.sort_unstable_by(|a, b| b.cmp(a));
            postings.dedup_by_key(|(number, _)| *number);
        }
        let rarity = (f64::from(head.documents + 2) / (postings.len() as f64 + 1.0)).ln().max(0.01);
        let weight = match &terms[0] {
            term if asking.contains(term) => 0.1 * rarity,
            term if words::is_generic(term) => 0.3 * rarity,
            _ => rarity,
        };
        let unit = weight as f32 / f32::from(word_index::HEAVIEST);
        for (number, amount) in postings {
            if let Some((covered, sum)) = sums.get_mut(number as usize) {
                (*covered, *sum) = (*covered + weight as f32, *sum + unit * f32::from(amount));
            }
        }
        needles.push(needle(&terms[0], &tokens, weight));
    }
    // Having more of the words counts for more than repeating one.
    let scores =
        sums.iter().zip(0..).filter(|(sums, _)| sums.0 > 0.0).map(|(sums, at)| (sums.0 * (sums.0 + sums.1), at));
    let mut scores: Vec<(f32, u32)> = scores.collect();
    let best_first = |a: &(f32, u32), b: &(f32, u32)| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1));
    if scores.len() > depth {
        scores.select_nth_unstable_by(depth, best_first);
        scores.truncate(depth);
    }
    scores.sort_unstable_by(best_first);
    let most = 2.0 * needles.iter().map(|needle| needle.weight).sum::<f64>().powi(2);
    let ids = word_index::ids(tx, project, scores.iter().map(|(_, number)| *number))?;
    let found = ids.into_iter().zip(scores).filter_map(|(id, (score, _))| Some((id?, f64::from(score) / most)));
    Ok((found.collect(), needles))
}

fn in_project(tx: &mut Tx, project: &Project, query: &str, limit: usize) -> Result<Vec<Hit>> {
    let (mut scores, needles) = by_words(tx, project, query, limit + SPARE)?;
    if query.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        let named = Document::starting_with(tx, project, query)?;
        scores.splice(..0, named.into_iter().map(|document| (document.experience.id, BY_ID)));
    }
    let mut matches = rank::matches(tx, project, query, limit)?;
    matches.order_by(|a, b| b.score.total_cmp(&a.score));
    let is_fit = recall::fitness(&matches, &Settings::load(tx, Some(&project.id), None)?, tx.now);
    scores.extend(matches.iter().take(limit).map(|found| (found.experience.id.clone(), BY_RECALL * found.score)));

    let phrase = text::one_line(query).to_lowercase();
    let (mut hits, mut seen) = (Vec::new(), Vec::new());
    for (id, score) in &scores {
        if seen.contains(&id) || seen.len() == limit + SPARE {
            continue;
        }
        seen.push(id);
        let matched = matches.iter().zip(&is_fit).find(|(found, _)| found.experience.id == *id);
        let document = match matched {
            Some((found, _)) => Document::of(tx, project, id, Some(found.experience.clone()))?,
            None => Document::load(tx, project, id)?,
        };
        let Some(document) = document else { continue };
        let parts = document.parts();
        let has_phrase = parts.iter().any(|(_, text)| passage::lowered(text).contains(&phrase));
        let is_echo = document.exchange.as_ref().is_some_and(|exchange| exchange.asked_pawl);
        let Passage { part, text: passage, share } = passage::best(&parts, &needles);
        let closeness = if has_phrase { PHRASE } else { 1.0 } * (0.5 + share) / 1.5;
        hits.push(Hit {
            project: project.clone(),
            document,
            score: score * closeness * if is_echo { ECHO } else { 1.0 },
            is_partial: *score < PARTIAL,
            reason: match matched {
                _ if *score == BY_ID => "it has this id".to_owned(),
                Some((found, _)) if !found.shared.is_empty() => recall::reason(found, query),
                _ => "its text has these words".to_owned(),
            },
            is_recalled: matched.is_some_and(|(_, is_fit)| *is_fit),
            part,
            passage,
        });
    }
    Ok(hits)
}

/// Best first. `query` is redacted.
pub fn search(tx: &mut Tx, projects: &[Project], query: &str, limit: usize) -> Result<Vec<Hit>> {
    let query = text::head(query.trim(), 4000);
    let mut all = Vec::new();
    for project in projects {
        all.extend(in_project(tx, project, query, limit)?);
    }
    all.order_by_key(|hit| std::cmp::Reverse(hit.document.experience.at));
    all.order_by(|a, b| b.score.total_cmp(&a.score));
    let mut hits: Vec<Hit> = Vec::new();
    for hit in all {
        let repeats = |earlier: &Hit| {
            earlier.project.id == hit.project.id
                && earlier.document.experience.task == hit.document.experience.task
                && earlier.document.answer() == hit.document.answer()
        };
        if hits.len() < limit && !(hit.document.is_stand_in && hits.iter().any(repeats)) {
            hits.push(hit);
        }
    }
    Ok(hits)
}
