//! The weighted terms by which a turn is found. They depend on the turn alone, never on the rest of
//! the store, so learning one turn does not touch the others.

use crate::base::hash::{self, Map};
use crate::base::order::Order;
use crate::base::pattern::DEFINITION;
use crate::base::redact::{Source, redact_as};
use crate::base::text;
use crate::base::words::{self, Languages, STEM_MARK};
use crate::trace::call::Call;
use crate::trace::files::File;

/// Doubling either gains under 0.01 of MRR.
const DOCUMENT_TERMS: usize = 128;
const QUERY_TERMS: usize = 64;

/// A term of every record that has foreign stems. By it a search knows whether a project has any.
pub const HAS_STEMS: &str = STEM_MARK;

fn add(bag: &mut Bag, terms: impl IntoIterator<Item = String>, weight: f64) {
    let mut counts = Bag::default();
    terms.into_iter().for_each(|term| counts.add(term, 1.0));
    for (term, count) in counts.weights {
        let damping = if words::is_generic(&term) { 0.3 } else { 1.0 };
        bag.add(term, weight * (1.0 + count.ln()) * damping);
    }
}

fn of_task(task: &str, languages: &Languages) -> Bag {
    let mut bag = Bag::default();
    // The first line names the subject.
    let first_line = text::head(task.trim().lines().next().unwrap_or_default(), 200);
    add(&mut bag, words::tokens_in(first_line, languages), 2.0);
    add(&mut bag, words::tokens_in(text::head(task, 4000), languages), 1.0);
    bag
}

/// One term for each word of a prompt.
pub fn query(prompt: &str) -> Vec<(String, f64)> {
    of_task(prompt, &Languages::of(prompt)).heaviest(QUERY_TERMS)
}

/// Other terms for the words of a prompt's query, each with its word's place in it. No term comes twice.
pub fn variants(prompt: &str, query: &[(String, f64)]) -> Vec<(String, usize)> {
    let languages = Languages::of(prompt);
    let places: Map<&str, usize> = query.iter().enumerate().map(|(at, (term, _))| (term.as_str(), at)).collect();
    let mut variants = Vec::new();
    for token in words::read(text::head(prompt, 4000), &languages) {
        if let Some(&word) = places.get(token.term.as_str()) {
            variants.extend(words::variants(&token, &languages).into_iter().map(|variant| (variant, word)));
        }
    }
    variants.retain(|(variant, _)| !places.contains_key(variant.as_str()));
    variants.sort_unstable();
    variants.dedup_by(|a, b| a.0 == b.0);
    variants
}

/// The terms of a turn, in the form that a record keeps.
pub fn document(task: &str, calls: &[Call], answer: &str, files: &[File]) -> String {
    let mut work = Bag::default();
    add(&mut work, words::tokens_in(text::head(answer, 4000), &Languages::in_context(answer, task)), 0.5);
    // What the agent typed, once a call, and the definitions that it read.
    let typed = |call: &Call| hash::set(words::code_tokens(&text::head(call.text(), 1000).replace("\\n", " ")));
    add(&mut work, calls.iter().flat_map(typed), 1.0);
    let defined = calls
        .iter()
        .flat_map(|call| DEFINITION.find_all(&call.output))
        .filter_map(|definition| definition.rsplit(' ').next());
    add(&mut work, defined.flat_map(words::code_tokens), 1.0);
    // The edited paths say best what a turn was about.
    let mut seen: Vec<String> = Vec::new();
    for file in files {
        let stem = file.path.rsplit_once('.').map_or(file.path.as_str(), |(stem, _)| stem);
        for term in stem.rsplit('/').take(3).flat_map(words::code_tokens) {
            if !seen.contains(&term) {
                seen.push(term.clone());
                add(&mut work, [term], 10.0 * file.weight);
            }
        }
    }
    // Scaled apart, so that a long turn cannot drown a five-word task.
    blend([(of_task(task, &Languages::in_context(task, answer)).unit(), 1.0), (work.unit(), 1.5)])
}

/// A record's terms with those of a lesson added.
pub fn with_lesson(terms: &str, lesson: &str) -> String {
    blend([(vector(terms), 1.0), (of_task(lesson, &Languages::of(lesson)).unit(), 0.5)])
}

/// A secret that the user chose to keep in a note stays out of the index.
pub fn of_note(note: &str) -> String {
    document(&redact_as(Source::Typed, note), &[], "", &[])
}

/// A record's terms as they are, so that what found it still does, and after them those that only a note has.
pub fn with_note(terms: &str, note: &str) -> String {
    let (own, of_note) = (hash::set(decode(terms).map(|(term, _)| term)), of_note(note));
    let new = decode(&of_note).filter(|(term, _)| own.binary_search(term).is_err());
    encode(decode(terms).chain(new).take(2 * DOCUMENT_TERMS))
}

/// A record's terms without those that come from one text and not from another.
pub fn without(terms: &str, gone: &str, staying: &str) -> String {
    let all_terms = |text: &str| {
        let languages = Languages::of(text);
        let variants = words::read(text, &languages).into_iter().flat_map(|token| words::variants(&token, &languages));
        hash::set(variants.chain(words::tokens(text)).chain(words::code_tokens(text)))
    };
    let (gone, staying) = (all_terms(gone), all_terms(staying));
    let has = |all: &[String], term: &str| all.binary_search_by(|own| own.as_str().cmp(term)).is_ok();
    encode(decode(terms).filter(|(term, _)| !has(&gone, term) || has(&staying, term)))
}

pub fn encode<'a>(terms: impl Iterator<Item = (&'a str, u8)>) -> String {
    terms.map(|(term, weight)| format!("{term}:{weight}")).collect::<Vec<_>>().join(" ")
}

/// The terms of a record that was learned without stems and folded accents, brought up to date as far
/// as its task allows. Those of an English task, and those that are up to date, come back unchanged.
pub fn with_task(terms: &str, task: &str) -> String {
    let (task, languages) = (text::head(task, 4000), Languages::of(task));
    let is_known = |term: &str| decode(terms).any(|(own, _)| own == term);
    let is_missing = |token: &words::Token| {
        let is_accented = !token.written.is_ascii() && !token.written.starts_with(text::is_cjk);
        (is_accented || token.term.starts_with(STEM_MARK)) && !is_known(&token.term)
    };
    if is_known(HAS_STEMS) || !words::read(task, &languages).iter().any(is_missing) {
        return terms.to_owned();
    }
    // The English stemmer has been over the old terms, so the task's function words go through it too.
    let function_words = task.split(|c: char| !c.is_alphabetic()).filter(|word| languages.is_function_word(word));
    let dropped = hash::set(function_words.flat_map(words::code_tokens));
    let mut kept = Bag::default();
    for (term, weight) in vector(terms) {
        let is_folded = term.is_ascii() || term.starts_with(|c| c == '_' || text::is_cjk(c));
        for term in if is_folded { vec![term] } else { words::code_tokens(&term) } {
            if !dropped.contains(&term) && !languages.is_function_word(&term) {
                kept.add(term, weight);
            }
        }
    }
    // The task gets the share that it has in a new record.
    blend([(kept.unit(), 1.5), (of_task(task, &languages).unit(), 1.0)])
}

fn vector(terms: &str) -> Vec<(String, f64)> {
    decode(terms)
        .filter(|(term, _)| *term != HAS_STEMS)
        .map(|(term, weight)| (term.to_owned(), f64::from(weight) / 255.0))
        .collect()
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
        self.weights.order_by(|a, b| b.1.total_cmp(&a.1));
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
    let mut weights = bag.unit();
    if weights.iter().any(|(term, _)| term.starts_with(STEM_MARK)) {
        weights.push((HAS_STEMS.to_owned(), 0.0));
    }
    weights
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

#[test]
fn an_old_record_gains_stems_once_and_loses_function_words() {
    let terms = with_task("factura:150 est:120 del:120 money:110", "Este total de las facturas del panel");
    let has = |term: &str| decode(&terms).any(|(own, _)| own == term);
    assert!(has("·factur") && has("money") && has(HAS_STEMS) && !has("est") && !has("del"), "{terms}");
    assert_eq!(with_task(&terms, "Este total de las facturas del panel"), terms);
}

#[test]
fn an_old_record_in_english_or_chinese_is_unchanged() {
    for task in ["Fix the “checkout” total", "修复库存超卖"] {
        assert_eq!(with_task("checkout:200 money:158", task), "checkout:200 money:158");
    }
}
