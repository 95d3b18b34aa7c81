//! The chance that a turn will use a file which earlier turns edited: a logistic model over a few signs.

use std::collections::BTreeMap;

use super::held::Held;
use crate::base::hash::{self, Map};
use crate::base::{text, words};
use crate::memory::notes::recent::Recent;
use crate::memory::search::rank::Match;

pub const SIGNS: usize = 8;

/// As `./x fit` prints them, in the order of `Evidence::signs`.
pub const WEIGHTS: [f64; SIGNS] = [-3.50, 4.12, 0.49, 2.36, 1.80, 1.06, -0.46, -0.34];

/// An edit weighs this share of one in the next session.
const DECAY: f64 = 0.8;

pub struct Candidate {
    pub path: String,
    pub edited_at: u64,
    pub chance: f64,
}

#[derive(Default)]
struct Evidence {
    edited_at: u64,
    /// The squared cosines of the alike turns that edited it.
    likeness: f64,
    /// The weights of the recent sessions that did.
    recency: f64,
    last_session: Option<usize>,
    /// How often it was edited along with a file that this session has touched.
    company: f64,
}

impl Evidence {
    fn signs(&self, path: &str, all_likeness: f64, query: &Map<String, f64>, held: &Held) -> [f64; SIGNS] {
        let name = text::base_name(path);
        let terms = hash::set(words::code_tokens(name.rsplit_once('.').map_or(name, |(stem, _)| stem)));
        [
            1.0,
            (self.likeness / (0.02 + all_likeness)).sqrt(),
            (0.05 + self.recency).ln(),
            terms.iter().filter_map(|term| query.get(term)).map(|weight| weight * weight).sum::<f64>().sqrt(),
            self.company,
            held.has_twin(path).into(),
            f64::from(held.prompts).ln_1p(),
            (held.count() as f64).ln_1p(),
        ]
    }
}

/// The files that alike or recent turns edited, and that the session does not know of.
pub fn candidates(
    alike: &[&Match],
    recent: &Recent,
    query: &Map<String, f64>,
    held: &Held,
    prompt: &str,
) -> Vec<Candidate> {
    let mut files: BTreeMap<String, Evidence> = BTreeMap::new();
    for found in alike {
        for path in found.experience.edited_paths() {
            let evidence = files.entry(path).or_default();
            evidence.likeness += found.cosine.powi(2);
            evidence.edited_at = evidence.edited_at.max(found.experience.at);
        }
    }
    let mut sessions: Vec<&str> = Vec::new();
    for turn in recent.turns.iter().filter(|turn| !turn.edited.is_empty()) {
        text::push_new(&mut sessions, &turn.session, usize::MAX);
        let rank = sessions.iter().position(|session| *session == turn.session);
        for path in &turn.edited {
            let evidence = files.entry(path.clone()).or_default();
            evidence.edited_at = evidence.edited_at.max(turn.at);
            if evidence.last_session < rank {
                evidence.recency += DECAY.powi(rank.unwrap_or_default() as i32);
                evidence.last_session = rank;
            }
        }
    }
    note_company(&mut files, recent, held);
    let all_likeness = alike.iter().map(|found| found.cosine.powi(2)).sum();
    let candidate = |(path, evidence): (String, Evidence)| {
        let odds = log_odds(&path, &evidence.signs(&path, all_likeness, query, held));
        Candidate { path, edited_at: evidence.edited_at, chance: 1.0 / (1.0 + (-odds).exp()) }
    };
    files.into_iter().filter(|(path, _)| !held.has(path, prompt)).map(candidate).collect()
}

fn note_company(files: &mut BTreeMap<String, Evidence>, recent: &Recent, held: &Held) {
    let touched = hash::set(recent.turns.iter().flat_map(|turn| &turn.edited).filter(|path| held.has_touched(path)));
    for known in touched {
        let turns: Vec<_> = recent.turns.iter().filter(|turn| turn.edited.contains(known)).collect();
        let mut together: BTreeMap<&str, f64> = BTreeMap::new();
        for path in turns.iter().flat_map(|turn| &turn.edited) {
            *together.entry(path).or_default() += 1.0;
        }
        for (path, count) in together {
            if let Some(evidence) = files.get_mut(path) {
                evidence.company = evidence.company.max(count / (turns.len() as f64 + 1.0));
            }
        }
    }
}

#[cfg(target_family = "wasm")]
fn log_odds(_path: &str, signs: &[f64; SIGNS]) -> f64 {
    WEIGHTS.iter().zip(signs).map(|(weight, sign)| weight * sign).sum()
}

#[cfg(not(target_family = "wasm"))]
use fitting::log_odds;

/// Lets `./x fit` see the signs and try other weights. The component has none of it.
#[cfg(not(target_family = "wasm"))]
pub mod fitting {
    use std::cell::{Cell, RefCell};

    /// The signs of a file, or a weight for each.
    pub type Signs = [f64; super::SIGNS];

    thread_local! {
        /// The weights in use on this thread.
        pub static WEIGHTS: Cell<Signs> = const { Cell::new(super::WEIGHTS) };
        /// If set, every file that is weighed on this thread is added to it.
        pub static WEIGHED: RefCell<Option<Vec<(String, Signs)>>> = const { RefCell::new(None) };
    }

    pub(super) fn log_odds(path: &str, signs: &Signs) -> f64 {
        WEIGHED.with_borrow_mut(|weighed| weighed.iter_mut().for_each(|list| list.push((path.to_owned(), *signs))));
        WEIGHTS.get().iter().zip(signs).map(|(weight, sign)| weight * sign).sum()
    }
}
