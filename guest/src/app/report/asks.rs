//! What the user keeps having to ask for: the same request in the prompts of separate sessions.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use pawl_protocol::console::answer::{Offer, ReportedAsk};

use super::{BATCH, Past};
use crate::base::error::Result;
use crate::base::order::Order;
use crate::base::{hash, phrases, prose, text, words};
use crate::memory::lessons::title::{self, has_subject};
use crate::memory::profile::preferences::Profile;
use crate::memory::records::exchanges::{self, Exchange};
use crate::project::Project;
use crate::store::Tx;

const LEAST_SESSIONS: usize = 3;
const MOST_ASKS: usize = 5;
/// A longer prompt is mostly a plan, a template or something pasted.
const LONGEST_PROMPT: usize = 1000;
const LONGEST_SENTENCE: usize = 200;

/// How a rule for the agent begins.
const RULING: &str = "always|never|don't|do not|no need to|avoid|make sure|be sure|remember|keep|use|only|stop|\
    prefer|answer in|reply in|respond in|speak|be brief|be concise|不要|别|請用|请用|用|使用|记得|記得|务必|一律";
/// How a step begins that the user adds to other tasks.
const STEPS: &str = "run|add|update|write|check|commit|push|test|ask|explain|open|create|format|lint|verify|review|\
    when|before|after|then";
/// These name no subject, but are work.
const CHORES: &str = "commit|push|pr|pull request|rebase|lint|tests|提交|推送|コミット|커밋";
const NEGATIONS: &str = "not|don't|never|no|without|不|别";
/// Words that make no other request of it.
const FILLER: &str = "changes change everything again pls thing";

#[derive(Default)]
struct Ask<'a> {
    sessions: BTreeSet<&'a str>,
    /// How often each wording came.
    wordings: BTreeMap<String, usize>,
    /// The turns in which it was all of the prompt, and those in which it was a part.
    whole: usize,
    part: usize,
    /// The id of the latest turn that did it with some commands and no failure, and how well it fits that.
    example: ((bool, bool), String),
}

/// The same for two wordings of one request.
fn key(sentence: &str) -> Vec<String> {
    let filler = words::code_tokens(FILLER);
    let terms = words::tokens(sentence).into_iter().filter(|term| !filler.contains(term));
    hash::set(terms.chain(phrases::has(sentence, NEGATIONS).then(|| "!".to_owned())))
}

/// The sentences of a prompt that ask for something, and whether one is all that it says.
fn requests(prompt: &str) -> (Vec<String>, bool) {
    let is_own_words = text::length(prompt) <= LONGEST_PROMPT && !prompt.starts_with(['/', '$', '<', '[']);
    let lines = if is_own_words { prose::lines(prompt) } else { Vec::new() };
    // In a terminal, a backslash continues a prompt on the next line.
    let lines: Vec<&str> = lines.into_iter().map(|line| line.trim_end_matches('\\')).collect();
    let mut sentences = title::sentences(&lines);
    sentences.retain(|sentence| has_subject(sentence) || phrases::has(sentence, CHORES));
    let is_whole = sentences.len() == 1 && lines.len() == 1;
    sentences.retain(|sentence| {
        let instructs = phrases::opens(sentence, RULING) || phrases::opens(sentence, STEPS);
        (is_whole || instructs) && text::length(sentence) <= LONGEST_SENTENCE && !sentence.ends_with([':', '：'])
    });
    (sentences, is_whole)
}

fn note<'a>(asks: &mut BTreeMap<Vec<String>, Ask<'a>>, exchange: &Exchange, turn: &'a Past) {
    let (sentences, is_whole) = requests(&exchange.task);
    for sentence in sentences {
        let ask = asks.entry(key(&sentence)).or_default();
        ask.sessions.insert(&turn.session);
        *ask.wordings.entry(sentence).or_default() += 1;
        *(if is_whole { &mut ask.whole } else { &mut ask.part }) += 1;
        let fit = (exchange.commands.len() > 1, turn.logged.outcome.failed == 0);
        if fit >= ask.example.0 {
            ask.example = (fit, exchange.id.clone());
        }
    }
}

fn row(project: &Project, ask: Ask) -> Option<ReportedAsk> {
    let (text, _) = ask.wordings.into_iter().max_by_key(|(wording, times)| (*times, wording.len()))?;
    let is_rule = phrases::opens(&text, RULING) || ask.part > ask.whole;
    Some(ReportedAsk {
        project: project.name.clone(),
        project_id: project.id.clone(),
        id: ask.example.1,
        text,
        sessions: ask.sessions.len(),
        offer: if is_rule { Offer::Preference } else { Offer::Skill },
    })
}

pub fn rows(tx: &mut Tx, project: &Project, turns: &[&Past]) -> Result<Vec<ReportedAsk>> {
    let mut asks = BTreeMap::new();
    for batch in turns.chunks(BATCH) {
        let ids = batch.iter().filter_map(|turn| turn.logged.exchange.as_ref());
        for exchange in exchanges::load_many(tx, project, ids)?.iter().filter(|exchange| !exchange.delegated) {
            if let Some(turn) = batch.iter().find(|turn| turn.logged.key == exchange.key) {
                note(&mut asks, exchange, turn);
            }
        }
    }
    let profile = Profile::load(tx)?;
    let granted: Vec<Vec<String>> = profile.applying(&project.id).iter().map(|known| key(&known.text)).collect();
    asks.retain(|key, ask| ask.sessions.len() >= LEAST_SESSIONS && !key.is_empty() && !granted.contains(key));
    let mut rows: Vec<ReportedAsk> = asks.into_values().filter_map(|ask| row(project, ask)).collect();
    rows.order_by_key(|row| Reverse(row.sessions));
    rows.truncate(MOST_ASKS);
    Ok(rows)
}
