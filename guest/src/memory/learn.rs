//! `evaluate-turn`: scores a turn and keeps what it teaches.

use pawl_protocol::settings::{ANSWERS, MEMORY};
use pawl_protocol::{Evaluation, Goal, LoggedLoop};

use super::lessons::lesson;
use super::notes::{self, Noted};
use super::profile::{facts, preferences};
use super::records::exchanges::Exchange;
use super::records::experience::Experience;
use super::records::turn_log::{self, Help, Logged};
use super::records::{self, exchanges, groups, tombstones};
use super::search::{documents, hints, terms};
use super::strategy;
use super::upkeep::retention;
use crate::base::error::Result;
use crate::base::redact::excerpt;
use crate::base::{hash, text};
use crate::project::Project;
use crate::project::derived::RULES;
use crate::queue::{self, Work};
use crate::settings::Settings;
use crate::store::Tx;
use crate::trace::fix::Obstacle;
use crate::trace::shell::Purpose;
use crate::trace::{commands, files, fix};
use crate::turn::outcome::{Outcome, verdict_name};
use crate::turn::private::Private;
use crate::turn::reading::{self, Reading};
use crate::turn::{Turn, kind};

/// Further repeats start a new experience, so that a record stays small.
const MAX_SOURCES: usize = 200;
const MAX_LOOPS: usize = 20;

pub fn evaluate(tx: &mut Tx, turn: &Turn) -> Result<Evaluation> {
    let mut project = Project::resolve(tx, &turn.project)?;
    let records = Settings::load(tx, Some(&project.id), None)?.records(MEMORY);
    let mut private = match &turn.details.session {
        Some(session) => Private::of_session(tx, turn.details.harness.as_deref().unwrap_or_default(), session)?,
        None => Private::default(),
    };
    // A turn that is filed elsewhere makes no new project.
    if records && (project.is_stored(tx)? || holder(tx, &project, turn)?.is_none()) {
        project.enter(tx, &turn.project)?;
    }
    let evaluation = from_log(tx, project, &mut private, turn)?;
    if records {
        private.save(tx)?;
    }
    Ok(evaluation)
}

/// The other project that a harness's turn is filed in already.
fn holder(tx: &mut Tx, project: &Project, turn: &Turn) -> Result<Option<Project>> {
    let Some(harness) = turn.details.harness.as_deref() else { return Ok(None) };
    let id = reading::read_id(&turn.id)?;
    let key = turn_log::key(&id, None);
    if turn_log::load(tx, project, &key)?.is_some() {
        return Ok(None);
    }
    let logged = Logged { key, id, harness: Some(harness.to_owned()), session: session_of(turn), ..Logged::default() };
    Ok(turn_log::copies(tx, project, &logged)?.pop().map(|(holder, _)| holder))
}

fn session_of(turn: &Turn) -> Option<String> {
    turn.details.session.as_deref().map(|session| notes::session_hash(&excerpt(session, 200)))
}

/// Learns a turn that was not seen live.
pub fn from_log(tx: &mut Tx, mut project: Project, private: &mut Private, turn: &Turn) -> Result<Evaluation> {
    let mut settings = Settings::load(tx, Some(&project.id), None)?;
    if let Some(holder) = holder(tx, &project, turn)?.filter(|_| settings.records(MEMORY)) {
        (settings, project) = (Settings::load(tx, Some(&holder.id), None)?, holder);
    }
    let reading = Reading::of(&project, private, turn)?;
    if settings.records(MEMORY) && !turn.details.delegated && !tombstones::has_turn(tx, &project, turn, &reading)? {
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
        verdict: verdict_name(outcome.verdict()).to_owned(),
        difficulty: outcome.difficulty().to_owned(),
        pattern: kind::of_task(&reading.task).map(str::to_owned),
        calls: outcome.calls,
        failed: outcome.failed,
        experience,
    };
    if !settings.records(MEMORY) || tombstones::has_turn(tx, project, turn, reading)? {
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
        session: session_of(turn),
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
        hints::judge(tx, project, &logged.help, &reading.calls)?;
    }
    let experience = is_fuller.then(|| distil(turn, reading, &logged));
    if let Some(experience) = &experience {
        notes::note(tx, project, &Noted::of_turn(project, experience, reading, turn.details.delegated))?;
        let keyed = experience.obstacles.iter().filter_map(|error| Some((error.keys.first()?.clone(), error.calls)));
        logged.errors = keyed.collect();
        keep_exchange(tx, project, settings, turn, reading, &mut logged)?;
    }
    if !turn.details.loops.is_empty() {
        let bounded = |found: &LoggedLoop| LoggedLoop { rule: excerpt(&found.rule, 40), ..*found };
        logged.loops = turn.details.loops.iter().take(MAX_LOOPS).map(bounded).collect();
    }
    let teaches =
        |experience: &Experience| !logged.outcome.is_trivial() || experience.obstacles.iter().any(Obstacle::has_hint);
    if let Some(experience) = experience.filter(teaches) {
        logged.experience = Some(store(tx, project, settings, experience, &logged, turn.details.jobs)?);
    } else if let Some(id) = &logged.experience {
        logged.experience = records::update(tx, project, id, |experience| experience.outcome = logged.outcome.clone())?
            .map(|experience| experience.id);
    }
    if let Some(id) = &logged.exchange {
        documents::refresh(tx, project, id)?;
    }
    turn_log::settle(tx, project, settings, &mut logged)?;
    close_goal(tx, project, turn.details.goal.as_ref())?;
    Ok(evaluation(&logged.outcome, logged.experience))
}

/// The caller indexes it, together with the turn's experience.
fn keep_exchange(
    tx: &mut Tx,
    project: &Project,
    settings: &Settings,
    turn: &Turn,
    reading: &Reading,
    logged: &mut Logged,
) -> Result<()> {
    let record = records::load_many(tx, project, &logged.experience)?.pop();
    let record = record.filter(|record| record.sources.first() == Some(&logged.id)).map(|record| record.id);
    let id = logged.exchange.take().or(record).unwrap_or_else(|| hash::id(&[&project.id, &logged.key]));
    let new = || Exchange { id: id.clone(), key: logged.key.clone(), ..Exchange::default() };
    let mut exchange = exchanges::load(tx, project, &id)?.unwrap_or_else(new);
    exchange.read(turn, reading, settings.flag(ANSWERS));
    tx.put_if_changed(exchanges::key(project, &id), &exchange)?;
    logged.exchange = Some(id);
    Ok(())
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
        correction: main.correction.clone().or_else(|| other.correction.clone()),
        judged: main.judged.or(other.judged.filter(|_| other.calls == main.calls)),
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
        pattern: kind::of_task(&task).map(str::to_owned),
        outcome: logged.outcome.clone(),
        terms: terms::document(&task, &reading.calls, &reading.answer, &files),
        task,
        follows: reading.follows.clone(),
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
        rules: RULES,
        screened: true,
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
    let content = experience.content_key();
    let mut twins = records::first(tx, project, &format!("{}{content}/", records::BY_CONTENT), 8)?;
    // A key from other rules may be out of date.
    twins.retain(|twin| twin.content_key() == content);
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
    let terms = match &earlier.reflection {
        _ if is_follow_up => earlier.own_terms().to_owned(),
        Some(reflection) => terms::with_lesson(&new.terms, &reflection.reusable_lesson),
        None => new.terms,
    };
    let Experience { task, pattern, outcome, files, checks, commands, tools, obstacles, report, .. } = new;
    let mut replaced =
        Experience { task, pattern, outcome, files, checks, commands, tools, obstacles, report, ..earlier };
    replaced.set_own_terms(terms);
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
            let key = member.turn_key(turn);
            turn_log::revise(tx, project, &settings, &key, end)?;
        }
    }
    Ok(())
}
