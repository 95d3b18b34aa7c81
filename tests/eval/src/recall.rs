//! Recall for tasks and for errors. There is a store for each source and workspace, and for each query a
//! copy of it from which every run of the query's own task has been forgotten.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use pawl_eval::{NOW, Run, project};
use pawl_host::protocol::session::{Effect, Slot};
use pawl_host::store::{self, MemoryStore};
use pawl_host::{Evaluation, Pawl, Query, Runtime};
use serde_json::{Value, json};

use crate::figures::{Better, Figures, mean, share};
use crate::yardstick::Yardstick;

/// Ranks past this add less than 0.01 each.
const DEPTH: u32 = 100;

/// The runs of one source and workspace, learned.
pub struct Workspace<'a> {
    pub runs: Vec<&'a Run>,
    pub evaluations: Vec<Evaluation>,
    /// The evidence that the component found in each run.
    pub outcomes: Vec<Value>,
    store: MemoryStore,
}

pub fn learn<'a>(runtime: &Runtime, runs: &'a [Run]) -> Result<Vec<Workspace<'a>>> {
    let mut groups: BTreeMap<_, Vec<&Run>> = BTreeMap::new();
    runs.iter().for_each(|run| groups.entry((run.source(), &run.workspace)).or_default().push(run));
    let learn = |runs: Vec<&'a Run>| {
        let mut pawl = Pawl::new(runtime, MemoryStore::default());
        let evaluations = runs
            .iter()
            .enumerate()
            .map(|(number, run)| pawl.evaluate_turn(&run.turn(number), NOW))
            .collect::<Result<_, _>>()?;
        let (mut outcomes, mut request) = (vec![Value::Null; runs.len()], json!({ "op": "export", "limit": 1000 }));
        loop {
            let page: Value = serde_json::from_str(&pawl.query(&request.to_string(), NOW)?)?;
            for turn in page["items"].as_array().into_iter().flatten().filter(|item| item["type"] == "turn") {
                outcomes[turn["id"].as_str().unwrap_or_default().parse::<usize>()?] = turn["outcome"].clone();
            }
            request["cursor"] = page["next"].clone();
            if page["next"].is_null() {
                return Ok(Workspace {
                    runs,
                    evaluations,
                    outcomes,
                    store: store::dump(pawl.store())?.into_iter().collect(),
                });
            }
        }
    };
    groups.into_values().map(learn).collect()
}

#[derive(Default)]
struct Tally<'a> {
    /// The rank of the first relevant run for each query that has one, by source.
    ranks: BTreeMap<&'a str, Vec<Option<usize>>>,
    /// For each of those that got something: whether a relevant run was in it.
    served: Vec<bool>,
    /// How many of the queries with a relevant run got a recall as a session's first prompt.
    served_in_session: usize,
    /// For each failed call whose error no other task met: whether it got a hint.
    never_seen: Vec<bool>,
    /// Injected texts, for a person to read.
    samples: Vec<String>,
}

/// Whether a new session gets a recall for this prompt. Sessions have a gate that `select-experiences` lacks.
fn is_served_in_session(pawl: &mut Pawl, prompt: &str) -> Result<bool> {
    let mut event = json!({ "type": "start", "harness": "eval", "session": "new", "project": project() });
    pawl.handle(&event.to_string(), NOW)?;
    event["type"] = json!("prompt");
    event["turn"] = json!("query");
    event["text"] = json!(prompt);
    let effects: Vec<Effect> = serde_json::from_str(&pawl.handle(&event.to_string(), NOW)?)?;
    Ok(effects.iter().any(|effect| matches!(effect, Effect::Inject { slot: Slot::Recall, .. })))
}

fn ask_each_task<'a>(
    runtime: &Runtime,
    yardstick: &Yardstick,
    workspace: &Workspace<'a>,
    tally: &mut Tally<'a>,
) -> Result<()> {
    let runs = &workspace.runs;
    let failures: Vec<_> = runs.iter().map(|run| yardstick.failures(&run.steps)).collect();
    let mut asked = HashSet::new();
    for query in runs.iter().filter(|run| asked.insert(&run.task_id)) {
        let (own, others): (Vec<usize>, Vec<usize>) =
            (0..runs.len()).partition(|&at| runs[at].task_id == query.task_id || runs[at].task == query.task);
        let mut pawl = Pawl::new(runtime, workspace.store.clone());
        let ids: Vec<&String> = own.iter().filter_map(|&at| workspace.evaluations[at].experience.as_ref()).collect();
        if !ids.is_empty() {
            pawl.command(&json!({ "op": "memory.forget", "ids": ids }).to_string(), NOW)?;
        }
        let relevant: Vec<String> = others
            .iter()
            .filter(|&&at| runs[at].files.iter().any(|file| query.files.contains(file)))
            .map(usize::to_string)
            .collect();
        if !relevant.is_empty() {
            let ranking = pawl.select_experiences(
                &Query {
                    limit: Some(DEPTH),
                    budget: Some(u32::MAX),
                    floor: false,
                    ..Query::task(project(), &query.task)
                },
                NOW,
            )?;
            tally
                .ranks
                .entry(query.source())
                .or_default()
                .push(ranking.items.iter().flat_map(|item| &item.sources).position(|run| relevant.contains(run)));
            let given = pawl.select_experiences(&Query::task(project(), &query.task), NOW)?;
            if !given.items.is_empty() {
                tally.served.push(given.items.iter().flat_map(|item| &item.sources).any(|run| relevant.contains(run)));
                tally.samples.push(format!("For: {}\n{}", query.task.lines().next().unwrap_or_default(), given.text));
            }
        }
        for (at, failure) in own
            .iter()
            .filter(|&&at| runs[at].task_id == query.task_id)
            .flat_map(|&at| failures[at].iter().map(move |failure| (at, failure)))
        {
            let is_seen =
                others.iter().flat_map(|&other| &failures[other]).any(|other| other.signature == failure.signature);
            let hint = pawl.select_experiences(
                &Query { limit: Some(1), ..Query::error(project(), &runs[at].steps[failure.step].output) },
                NOW,
            )?;
            if !is_seen {
                tally.never_seen.push(!hint.items.is_empty());
            }
            tally.samples.extend(Some(hint.text).filter(|text| !text.is_empty() && !tally.samples.contains(text)));
        }
        // Last, since a session writes to the store.
        if !relevant.is_empty() {
            tally.served_in_session += usize::from(is_served_in_session(&mut pawl, &query.task)?);
        }
    }
    Ok(())
}

/// For each prompt of the airline against a store of code, and the reverse: whether it got nothing.
fn ask_unrelated(runtime: &Runtime, workspaces: &[Workspace]) -> Result<Vec<bool>> {
    let is_code = |run: &Run| !run.files.is_empty();
    let mut silences = Vec::new();
    for workspace in workspaces {
        let mut pawl = Pawl::new(runtime, workspace.store.clone());
        let mut asked = HashSet::new();
        for run in workspaces
            .iter()
            .flat_map(|other| &other.runs)
            .filter(|run| is_code(run) != is_code(workspace.runs[0]) && asked.insert(&run.task_id))
        {
            silences.push(pawl.select_experiences(&Query::task(project(), &run.task), NOW)?.items.is_empty());
        }
    }
    Ok(silences)
}

/// Also gives the injected texts.
pub fn measure(runtime: &Runtime, yardstick: &Yardstick, workspaces: &[Workspace]) -> Result<(Figures, Vec<String>)> {
    let (mut figures, mut tally) = (Figures::default(), Tally::default());
    workspaces.iter().try_for_each(|workspace| ask_each_task(runtime, yardstick, workspace, &mut tally))?;
    figures
        .table("Recall, with the query's own task never in the store", &["Source", "Queries", "hit@1", "hit@5", "MRR"]);
    let hits = |ranks: &[Option<usize>], top: usize| {
        share(ranks.iter().flatten().filter(|&&rank| rank < top).count(), ranks.len())
    };
    let reciprocal =
        |ranks: &[Option<usize>]| mean(ranks.iter().map(|rank| rank.map_or(0.0, |rank| 1.0 / (rank + 1) as f64)));
    for (source, ranks) in &tally.ranks {
        figures.line(format!(
            "| {source} | {} | {:.2} | {:.2} | {:.3} |",
            ranks.len(),
            hits(ranks, 1),
            hits(ranks, 5),
            reciprocal(ranks)
        ));
    }
    let (queries, over_sources) = (tally.ranks.values().map(Vec::len).sum(), |of: &dyn Fn(&[Option<usize>]) -> f64| {
        mean(tally.ranks.values().map(|ranks| of(ranks)))
    });
    let mrr = figures.check("recall MRR", over_sources(&reciprocal), Better::Higher);
    figures.line(format!(
        "| mean | {queries} | {:.2} | {:.2} | {mrr} |",
        over_sources(&|ranks| hits(ranks, 1)),
        over_sources(&|ranks| hits(ranks, 5))
    ));
    figures.line("| Published: BM25 on task and paths | 885 | 0.27 | 0.57 | 0.41 |\n| Published: dsh-self-improving | 885 | 0.05 | 0.20 | 0.14 |");

    figures.table("The floor, and recall by error", &["Figure", "Share", "Of"]);
    let yes = |answers: &[bool]| answers.iter().filter(|&&answer| answer).count();
    let unrelated = ask_unrelated(runtime, workspaces)?;
    for (name, part, whole, better) in [
        ("Prompts from an unrelated domain that get nothing", yes(&unrelated), unrelated.len(), Better::Higher),
        ("Prompts with a relevant run that get something", tally.served.len(), queries, Better::Higher),
        ("Of those, with a relevant run among the items", yes(&tally.served), tally.served.len(), Better::Higher),
        (
            "Prompts with a relevant run that get something in a session",
            tally.served_in_session,
            queries,
            Better::Higher,
        ),
        ("Errors never seen that get a hint", yes(&tally.never_seen), tally.never_seen.len(), Better::Lower),
    ] {
        let value = figures.check(name, share(part, whole), better);
        figures.line(format!("| {name} | {:.1}% | {whole} |", 100.0 * value));
    }
    Ok((figures, tally.samples))
}
