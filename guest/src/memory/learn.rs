//! `evaluate-turn`: scores a turn and keeps what it teaches.

use super::experience::Experience;
use super::outcome::{self, Outcome};
use super::terms::Tokenizer;
use super::turn::{Evaluation, Goal, Turn};
use super::turn_log::{self, Help, Logged};
use super::{facts, forget, groups, injection, lesson, pattern, preferences, records, retention, strategy};
use crate::base::error::{Error, Result};
use crate::base::hash;
use crate::base::project::Project;
use crate::base::redact::{excerpt, redact};
use crate::base::store::Tx;
use crate::base::text;
use crate::jobs::queue::{self, Work};
use crate::settings::Settings;
use crate::settings::schema::MEMORY;
use crate::trace::call::{Call, Step};
use crate::trace::shell::Purpose;
use crate::trace::{commands, files, fix};

/// Of a longer turn, the first and last calls are read. All of them are counted.
pub const FIRST_CALLS: usize = 150;
pub const LAST_CALLS: usize = 350;
const TASK_KEPT: usize = 4000;
/// Further repeats start a new experience, so that a record stays small.
const MAX_SOURCES: usize = 200;

/// A turn made safe to keep: redacted, clipped, and without pawl's own words.
pub struct Reading {
    pub id: String,
    pub task: String,
    /// The task that it goes on with, if its own says too little to be found by.
    pub earlier_task: Option<String>,
    pub answer: String,
    pub calls: Vec<Call>,
    pub outcome: Outcome,
}

pub fn read_step(project: &Project, step: &Step) -> Call {
    let mut call = Call::read(Step { output: injection::strip(project, &step.output), ..step.clone() }.kept());
    if call.asks_pawl() {
        call.output.clear();
    }
    call
}

pub fn read_id(id: &str) -> Result<String> {
    if id.trim().is_empty() || id.len() > 1000 {
        return Err(Error::invalid("a turn's id must have from 1 to 1,000 bytes"));
    }
    // Two ids that differ only inside a secret must stay two.
    Ok(Some(redact(id))
        .filter(|redacted| redacted != id)
        .map_or_else(|| id.to_owned(), |redacted| format!("{redacted}#{}", hash::id(&[id]))))
}

pub fn read_task(project: &Project, task: &str) -> String {
    text::clip(text::clean_file(&redact(&injection::strip(project, task))).trim(), TASK_KEPT)
}

impl Reading {
    pub fn of(project: &Project, turn: &Turn) -> Result<Self> {
        let id = read_id(&turn.id)?;
        let details = &turn.details;
        let mut outcome = Outcome {
            end: turn
                .end
                .as_deref()
                .map(|end| excerpt(end, 40).to_lowercase().replace('_', "-"))
                .filter(|end| !end.is_empty()),
            goal: details.goal.as_ref().map(|goal| excerpt(&goal.phase, 40).to_lowercase()),
            guards: details.guards,
            steered: details.steered,
            rating: details.rating,
            ..Outcome::default()
        };
        let root = turn
            .project
            .folder
            .as_deref()
            .filter(|folder| folder.matches('/').count() > 1)
            .map(|folder| format!("{}/", folder.trim_end_matches('/')));
        let (mut calls, mut tests_fail) = (Vec::new(), false);
        for (at, step) in turn.steps.iter().enumerate().filter(|(_, step)| !step.tool.trim().is_empty()) {
            // Paths inside the project are the same in every clone of it.
            let relative = |text: &str| root.as_ref().map_or_else(|| text.to_owned(), |root| text.replace(root, ""));
            let call = read_step(
                project,
                &Step {
                    tool: step.tool.clone(),
                    input: relative(&step.input),
                    ok: step.ok,
                    output: relative(&step.output),
                },
            );
            observe(&mut outcome, &mut tests_fail, &call);
            if at < FIRST_CALLS || turn.steps.len() - at <= LAST_CALLS {
                calls.push(call);
            }
        }
        outcome.steps = details.requests.unwrap_or(outcome.calls).max(1);
        let task = read_task(project, &turn.task);
        if let Some(reply) = &details.reply {
            outcome.hear(&outcome::words(&task), reply);
        }
        Ok(Self {
            id,
            task,
            earlier_task: None,
            answer: text::ends(&redact(&injection::strip(project, &turn.answer)), TASK_KEPT),
            calls,
            outcome,
        })
    }
}

fn observe(outcome: &mut Outcome, tests_fail: &mut bool, call: &Call) {
    outcome.calls += 1;
    outcome.failed += u32::from(call.failed);
    if call.is_edit() && !call.failed {
        (outcome.edited, outcome.verified) = (true, false);
    }
    if call.is_check() {
        outcome.last_check = Some(call.passed);
    }
    // A stray script that fails after the tests have passed takes nothing back.
    if call.does(Purpose::Suite) {
        // Nor does a build or a linter that passes make up for tests that failed.
        if text::contains_any(&call.command, &["test", "spec", "jest"]) && !call.command.contains("--no-run") {
            *tests_fail = !call.passed;
        }
        outcome.verified = call.passed && !*tests_fail;
    }
}

pub fn evaluate(tx: &mut Tx, turn: &Turn) -> Result<Evaluation> {
    let mut project = Project::resolve(tx, &turn.project)?;
    let settings = Settings::load(tx, Some(&project.id), None)?;
    let reading = Reading::of(&project, turn)?;
    if settings.records(MEMORY) && !turn.details.delegated && !forget::is_turn_forgotten(tx, &project, &reading)? {
        preferences::overhear(tx, &project, &reading.task, &reading.id, false)?;
    }
    learn(tx, &mut project, &settings, turn, &reading, None)
}

pub fn learn(
    tx: &mut Tx,
    project: &mut Project,
    settings: &Settings,
    turn: &Turn,
    reading: &Reading,
    help: Option<Help>,
) -> Result<Evaluation> {
    let evaluation = |outcome: &Outcome, experience| Evaluation {
        id: turn.id.clone(),
        score: outcome.score(),
        estimate: outcome.estimate(),
        verdict: outcome.verdict().name(),
        difficulty: outcome.difficulty(),
        pattern: pattern::of_task(&reading.task),
        calls: outcome.calls,
        failed: outcome.failed,
        experience,
    };
    if !settings.records(MEMORY) || forget::is_turn_forgotten(tx, project, reading)? {
        return Ok(evaluation(&reading.outcome, None));
    }
    let harness = turn.details.harness.as_deref().map(|harness| excerpt(harness, 40));
    let key = turn_log::key(&reading.id, harness.is_none().then_some(&reading.task));
    let earlier = turn_log::load(tx, project, &key)?;
    let is_new = earlier.is_none();
    let mut logged = earlier.unwrap_or_else(|| Logged {
        key,
        id: reading.id.clone(),
        at: turn.details.at.unwrap_or(tx.now),
        harness,
        ..Logged::default()
    });
    let is_fuller = reading.outcome.calls >= logged.outcome.calls;
    logged.outcome = if is_fuller {
        with_feedback(&reading.outcome, &logged.outcome)
    } else {
        with_feedback(&logged.outcome, &reading.outcome)
    };
    logged.help = help.unwrap_or(logged.help);
    if is_new {
        project.last_capture = Some(tx.now);
        strategy::note_calls(tx, project, settings, reading)?;
    }
    if is_fuller && !logged.outcome.is_trivial() {
        let experience = distil(turn, reading, &logged);
        logged.experience = Some(store(tx, project, settings, experience, &logged, turn.details.jobs)?);
    } else if let Some(id) = &logged.experience {
        logged.experience = records::update(tx, project, id, |experience| experience.outcome = logged.outcome.clone())?
            .map(|experience| experience.id);
    }
    turn_log::settle(tx, project, settings, &mut logged)?;
    close_goal(tx, project, turn.details.goal.as_ref())?;
    Ok(evaluation(&logged.outcome, logged.experience))
}

/// One version of a turn, with what only the other saw: a log has no cuts, and a live turn no later reply.
fn with_feedback(main: &Outcome, other: &Outcome) -> Outcome {
    Outcome {
        end: main.end.clone().or_else(|| other.end.clone()),
        goal: main.goal.clone().or_else(|| other.goal.clone()),
        guards: main.guards.max(other.guards),
        rating: other.rating.or(main.rating),
        steered: main.steered || other.steered,
        restated: main.restated || other.restated,
        corrected: main.corrected || other.corrected,
        unknown: other.unknown.clone().into_iter().chain(main.unknown.clone()).collect(),
        ..main.clone()
    }
}

fn distil(turn: &Turn, reading: &Reading, logged: &Logged) -> Experience {
    let files = files::of_turn(&reading.calls, turn.project.folder.as_deref());
    let mut tools: Vec<String> = reading.calls.iter().map(|call| call.tool.clone()).collect();
    tools.dedup();
    tools.truncate(24);
    let task = reading.earlier_task.iter().map(|earlier| format!("{earlier}\n")).collect::<String>() + &reading.task;
    Experience {
        sources: vec![reading.id.clone()],
        at: logged.at,
        touched: logged.at,
        origin: "turn".to_owned(),
        harness: logged.harness.clone(),
        session: turn.details.session.as_deref().map(|session| excerpt(session, 200)),
        goal: turn.details.goal.as_ref().map(|goal| excerpt(&goal.id, 200)),
        pattern: pattern::of_task(&task).map(str::to_owned),
        outcome: logged.outcome.clone(),
        terms: Tokenizer::new().document(&task, &reading.calls, &reading.answer, &files),
        task,
        files,
        checks: commands::that_worked(&reading.calls, Purpose::Suite),
        commands: [Purpose::Setup, Purpose::Run]
            .into_iter()
            .flat_map(|purpose| commands::that_worked(&reading.calls, purpose))
            .collect(),
        tools,
        obstacles: fix::obstacles(&reading.calls, &reading.task),
        report: lesson::report(&reading.answer),
        confidence: 1.0,
        ..Experience::default()
    }
}

/// Files an experience as a later version of its turn, a repeat of another, or a new one. Returns its id.
fn store(
    tx: &mut Tx,
    project: &mut Project,
    settings: &Settings,
    mut experience: Experience,
    logged: &Logged,
    jobs: bool,
) -> Result<String> {
    let own_id = hash::id(&[&project.id, &logged.key]);
    let earlier = records::load(tx, project, logged.experience.as_ref().unwrap_or(&own_id))?;
    if let Some(mut earlier) = earlier.filter(|earlier| earlier.sources.contains(&logged.id)) {
        if earlier.sources.len() == 1 {
            return replace(tx, project, earlier, experience);
        }
        if earlier.content_key() == experience.content_key() {
            return Ok(earlier.id);
        }
        earlier.sources.retain(|source| *source != logged.id);
        records::put(tx, project, &earlier)?;
    }
    let twins = records::first(tx, project, &format!("{}{}/", records::BY_CONTENT, experience.content_key()), 8)?;
    if let Some(twin) = twins.iter().find(|twin| twin.sources.contains(&logged.id)) {
        return Ok(twin.id.clone());
    }
    if let Some(mut twin) = twins.into_iter().find(|twin| twin.sources.len() < MAX_SOURCES) {
        twin.sources.push(logged.id.clone());
        twin.shift_confidence(0.1);
        (twin.at, twin.touched, twin.old) = (twin.at.max(logged.at), twin.touched.max(logged.at), true);
        records::put(tx, project, &twin)?;
        return Ok(twin.id);
    }
    experience.id = own_id;
    while tx.has(&records::key(project, &experience.id))? {
        experience.id = hash::id(&[&experience.id]);
    }
    experience.old = experience.outcome.score() >= 0.8 && experience.has_lesson();
    groups::join_alike(tx, project, settings, &mut experience, jobs)?;
    records::put(tx, project, &experience)?;
    facts::learn(tx, project, &experience)?;
    retention::collect(tx, project, settings, Some(&experience.id))?;
    if jobs {
        queue::add(
            tx,
            project,
            settings,
            experience.harness.as_deref(),
            Work::Reflect { experience: experience.id.clone() },
        )?;
    }
    Ok(experience.id)
}

/// The new reading of a turn, with all that has happened to its record since.
fn replace(tx: &mut Tx, project: &mut Project, earlier: Experience, new: Experience) -> Result<String> {
    // A log does not show which task a follow-up went on with.
    let is_follow_up = earlier.task.ends_with(&format!("\n{}", new.task));
    let new = if is_follow_up { Experience { task: earlier.task.clone(), ..new } } else { new };
    let terms = match (&earlier.note, &earlier.reflection) {
        _ if earlier.note.is_some() || is_follow_up => earlier.terms.clone(),
        (_, Some(reflection)) => Tokenizer::new().with_lesson(&new.terms, &reflection.reusable_lesson),
        _ => new.terms,
    };
    let Experience { task, pattern, outcome, files, checks, commands, tools, obstacles, report, .. } = new;
    let replaced =
        Experience { task, pattern, outcome, files, checks, commands, tools, obstacles, report, terms, ..earlier };
    records::put(tx, project, &replaced)?;
    Ok(replaced.id)
}

/// When a goal ends, the earlier turns of its unit learn how.
pub fn close_goal(tx: &mut Tx, project: &mut Project, goal: Option<&Goal>) -> Result<()> {
    let Some(goal) = goal.filter(|goal| text::among(&goal.phase, "complete blocked")) else { return Ok(()) };
    let settings = Settings::load(tx, Some(&project.id), None)?;
    let end = |outcome: &mut Outcome| outcome.goal = Some(goal.phase.clone());
    for member in
        records::first(tx, project, &format!("{}{}/", records::BY_GOAL, hash::key(&[&excerpt(&goal.id, 200)])), 100)?
    {
        records::update(tx, project, &member.id, |member| end(&mut member.outcome))?;
        if let Some(turn) = member.sources.first() {
            let key = turn_log::key(turn, member.harness.is_none().then_some(&member.task));
            turn_log::revise(tx, project, &settings, &key, end)?;
        }
    }
    Ok(())
}
