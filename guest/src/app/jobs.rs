//! Work for the host: model calls under a daily cap, and changes to files.

use pawl_protocol::console::answer::Progress;
use pawl_protocol::jobs::{Job, JobResult, Worker};
use pawl_protocol::library::SkillState;
use pawl_protocol::settings::{DAILY_CAP, JOB_MODEL, JOBS, MAX_CANDIDATES, MEMORY, SKILLS, Setting, THROTTLE};

use crate::base::error::Result;
use crate::base::language::Language;
use crate::base::text;
use crate::base::time::MINUTE;
use crate::memory::lessons::reflection;
use crate::memory::records;
use crate::project::Project;
use crate::queue::spending::{Spending, back_off};
use crate::queue::{self, Prompt, Queued, Ticket, Work, files};
use crate::settings::{Layers, Settings};
use crate::skills::collect::{self, Window};
use crate::skills::{change, drafting, library, places};
use crate::store::Tx;

const TIMEOUT_MS: u64 = 2 * MINUTE;
const LEASE_MS: u64 = TIMEOUT_MS + MINUTE;
/// After so many failures a turn keeps the lesson that the rules wrote. A skill's window is never given up.
const ATTEMPTS: u32 = 3;
/// Records in one call for lessons. More would not fit a small model's context.
const BATCH: usize = 5;
const DRAFT_PREFIX: &str = "draft-";

pub fn next(tx: &mut Tx, worker: &Worker) -> Result<Option<Job>> {
    if let Some((id, ops)) = worker.files.then(|| files::next(tx, worker)).transpose()?.flatten() {
        return Ok(Some(Job::Files { id, places: places::of_job(tx, &ops)?, ops }));
    }
    let layers = Layers::load(tx)?;
    let settings = layers.resolve(None, None).with(&worker.settings)?;
    let mut spending = Spending::load(tx)?;
    if !worker.model
        || spending.paused_until > tx.now
        || spending.today(tx.now).calls as usize >= settings.number(DAILY_CAP)
    {
        return Ok(None);
    }
    let mut picker = Picker { tx, worker, layers, abandoned: 0 };
    let may_draft = spending.last_draft.is_none_or(|last| last + settings.number(THROTTLE) as u64 <= picker.tx.now);
    // Drafts and lessons take turns, so that neither uses up the cap.
    let picked = match spending.today(picker.tx.now).calls % 2 {
        0 => picker.memory_job()?.map_or_else(|| picker.draft_job(may_draft), |job| Ok(Some(job)))?,
        _ => picker.draft_job(may_draft)?.map_or_else(|| picker.memory_job(), |job| Ok(Some(job)))?,
    };
    let abandoned = picker.abandoned;
    if abandoned > 0 {
        spending.fallbacks += abandoned;
        spending.note_error(tx.now, "a job was taken by a worker that never answered");
    }
    let Some((id, purpose, Prompt { system, text: prompt, max_tokens })) = picked else {
        if abandoned > 0 {
            spending.save(tx);
        }
        return Ok(None);
    };
    let today = spending.today(tx.now);
    today.calls += 1;
    today.input_chars += (text::length(&system) + text::length(&prompt)) as u64;
    if purpose == "draft" {
        spending.last_draft = Some(tx.now);
    }
    let unannounced = worker.harness.clone().filter(|harness| !spending.announced.contains(harness));
    let notice = unannounced.as_ref().map(|_| notice(&settings, worker));
    spending.announced.extend(unannounced);
    spending.save(tx);
    let model = Some(settings.text(JOB_MODEL)).filter(|model| !model.is_empty());
    Ok(Some(Job::Model {
        id,
        purpose: purpose.to_owned(),
        system,
        prompt,
        max_tokens,
        timeout_ms: TIMEOUT_MS,
        model,
        notice,
    }))
}

fn notice(settings: &Settings, worker: &Worker) -> String {
    let cap = settings.number(DAILY_CAP);
    settings.language(None, Language::of_locale(worker.locale.as_deref().unwrap_or_default())).pick(
        format!("pawl uses this harness's model to write lessons and draft skills, at most {cap} calls a day. `pawl backend none` stops that."),
        format!("pawl 会用当前模型撰写经验和起草技能，每天最多 {cap} 次。运行 `pawl backend none` 可关闭。"),
    )
}

struct Picker<'a, 'b> {
    tx: &'a mut Tx<'b>,
    worker: &'a Worker,
    layers: Layers,
    /// Jobs given up because their last lease ran out.
    abandoned: u32,
}

/// A job's id, purpose and prompt.
type Picked = Option<(String, &'static str, Prompt)>;

impl Picker<'_, '_> {
    /// The settings of a ticket's project, if this worker may take it now.
    fn admits(&self, ticket: &Ticket, part: &Setting) -> Option<Settings> {
        let settings = self.layers.resolve(Some(&ticket.project), None).with_valid(&self.worker.settings);
        let is_own = self.worker.harness.is_none() || self.worker.harness == ticket.harness;
        (is_own && ticket.due <= self.tx.now && settings.records(part) && settings.flag(JOBS)).then_some(settings)
    }

    fn lease(&self, ticket: &mut Ticket) {
        (ticket.due, ticket.leased, ticket.attempts) = (self.tx.now + LEASE_MS, true, ticket.attempts + 1);
    }

    /// The waiting lessons that can be asked for in the same call as this one.
    fn alike(&mut self, project: &Project, first: &Queued) -> Result<Vec<Queued>> {
        let mut alike = Vec::new();
        for job in queue::waiting(self.tx)?.into_iter().filter(|job| job.ticket.id != first.ticket.id) {
            if let (Work::Reflect { .. }, Work::Reflect { experience }) = (&first.work, &job.work)
                && alike.len() + 1 < BATCH
                && (&job.ticket.project, &job.ticket.harness) == (&first.ticket.project, &first.ticket.harness)
                && job.ticket.attempts < ATTEMPTS
                && self.admits(&job.ticket, MEMORY).is_some()
                && self.tx.has(&records::key(project, experience))?
            {
                alike.push(Queued { batch: Vec::new(), ..job });
            }
        }
        Ok(alike)
    }

    fn memory_job(&mut self) -> Result<Picked> {
        for mut job in queue::waiting(self.tx)? {
            if self.admits(&job.ticket, MEMORY).is_none() {
                continue;
            }
            let project = Project::load(self.tx, &job.ticket.project)?.filter(|_| job.ticket.attempts < ATTEMPTS);
            let mut others = project.as_ref().map(|project| self.alike(project, &job)).transpose()?.unwrap_or_default();
            let works: Vec<&Work> = [&job].into_iter().chain(&others).map(|job| &job.work).collect();
            let prompt = project
                .map(|project| reflection::prepare(self.tx, &project, &works, self.worker.harness.as_deref()))
                .transpose()?
                .flatten();
            let Some(prompt) = prompt else {
                self.abandoned += u32::from(job.ticket.attempts >= ATTEMPTS);
                self.tx.delete(job.key());
                continue;
            };
            job.batch = others.iter().map(|other| other.ticket.id.clone()).collect();
            for leased in others.iter_mut().chain([&mut job]) {
                self.lease(&mut leased.ticket);
                self.tx.put(leased.key(), leased);
            }
            return Ok(Some((job.ticket.id, job.work.purpose(), prompt)));
        }
        Ok(None)
    }

    fn draft_job(&mut self, may_draft: bool) -> Result<Picked> {
        let windows = collect::ready(self.tx)?;
        let in_hand = windows.iter().filter(|window| window.ticket.leased && window.ticket.due > self.tx.now).count();
        let candidates = library::names(self.tx, SkillState::Candidate)?.len();
        for mut window in windows.into_iter().filter(|_| may_draft) {
            let Some(settings) = self
                .admits(&window.ticket, SKILLS)
                .filter(|settings| candidates + in_hand < settings.number(MAX_CANDIDATES))
            else {
                continue;
            };
            let prompt = drafting::prompt(self.tx, &settings, &window)?;
            self.lease(&mut window.ticket);
            self.tx.put(window.key(), &window);
            return Ok(Some((format!("{DRAFT_PREFIX}{}", window.ticket.id), "draft", prompt)));
        }
        Ok(None)
    }
}

pub fn complete(tx: &mut Tx, result: &JobResult) -> Result<()> {
    if result.id.starts_with(files::ID_PREFIX) {
        let Some(change) = files::complete(tx, result)? else { return Ok(()) };
        return change::give_up(tx, change, result.error.as_deref().unwrap_or_default());
    }
    // A local model may think aloud before it answers.
    let thought = result.text.trim_start().strip_prefix("<think>");
    let answer = thought.map(|thought| thought.split_once("</think>").map_or("", |(_, answer)| answer.trim_start()));
    let result = &JobResult { text: answer.unwrap_or(&result.text).to_owned(), ..result.clone() };
    match result.id.strip_prefix(DRAFT_PREFIX) {
        Some(id) => collect::load(tx, id)?
            .filter(|window| window.ticket.leased)
            .map_or(Ok(()), |window| complete_draft(tx, window, result)),
        None => queue::waiting(tx)?
            .into_iter()
            .find(|job| job.ticket.id == result.id && job.ticket.leased)
            .map_or(Ok(()), |job| complete_memory(tx, job, result)),
    }
}

fn complete_memory(tx: &mut Tx, mut job: Queued, result: &JobResult) -> Result<()> {
    tx.delete(job.key());
    let Some(mut project) = Project::load(tx, &job.ticket.project)? else { return Ok(()) };
    let settings = Settings::load(tx, Some(&project.id), None)?;
    // Text that came before a failure is still used.
    let reply = text::head(&result.text, 100_000);
    let problem = reflection::accept(tx, &mut project, &settings, &job, reply, 0)?.err();
    for mut other in queue::waiting(tx)?.into_iter().filter(|other| other.ticket.leased) {
        let Some(place) = job.batch.iter().position(|id| *id == other.ticket.id) else { continue };
        if reflection::accept(tx, &mut project, &settings, &other, reply, place + 1)?.is_ok() {
            tx.delete(other.key());
        } else {
            // The call was not its own, so it costs it no attempt.
            (other.ticket.leased, other.ticket.due) = (false, 0);
            other.ticket.attempts = other.ticket.attempts.saturating_sub(1);
            tx.put(other.key(), &other);
        }
    }
    let is_outage = problem.is_some() && (result.error.is_some() || result.text.trim().is_empty());
    let tries_again = is_outage && job.ticket.attempts < ATTEMPTS;
    if tries_again {
        postpone(&mut job.ticket, tx.now);
        tx.put(job.key(), &job);
    }
    account(
        tx,
        result,
        problem.map(|problem| result.error.as_deref().unwrap_or(problem)),
        is_outage,
        problem.is_some() && !tries_again,
    )
}

fn complete_draft(tx: &mut Tx, mut window: Window, result: &JobResult) -> Result<()> {
    // A draft that an error cut short may look whole.
    if result.error.is_some() || result.text.trim().is_empty() {
        postpone(&mut window.ticket, tx.now);
        tx.put(window.key(), &window);
        return account(
            tx,
            result,
            Some(result.error.as_deref().unwrap_or("the model's reply was empty")),
            true,
            false,
        );
    }
    let settings = Settings::load(tx, Some(&window.ticket.project), None)?.with_valid(&result.settings);
    drafting::accept(tx, &settings, Some(&window), &result.text)?;
    account(tx, result, None, false, false)
}

/// What waits out one backend's failures need not wait for the next.
pub fn resume(tx: &mut Tx) -> Result<Progress> {
    let mut spending = Spending::load(tx)?;
    (spending.failures, spending.paused_until) = (0, 0);
    spending.save(tx);
    for mut job in queue::waiting(tx)?.into_iter().filter(|job| !job.ticket.leased) {
        (job.ticket.due, job.ticket.attempts) = (0, 0);
        tx.put(job.key(), &job);
    }
    for mut window in collect::ready(tx)?.into_iter().filter(|window| !window.ticket.leased) {
        (window.ticket.due, window.ticket.attempts) = (0, 0);
        tx.put(window.key(), &window);
    }
    Ok(Progress { more: false })
}

fn postpone(ticket: &mut Ticket, now: u64) {
    (ticket.leased, ticket.due) = (false, now + back_off(ticket.attempts));
}

fn account(tx: &mut Tx, result: &JobResult, problem: Option<&str>, is_outage: bool, falls_back: bool) -> Result<()> {
    let mut spending = Spending::load(tx)?;
    let today = spending.today(tx.now);
    today.failed += u32::from(problem.is_some());
    today.output_chars += text::length(&result.text) as u64;
    today.input_tokens = today.input_tokens.saturating_add(result.input_tokens.unwrap_or_default());
    today.output_tokens = today.output_tokens.saturating_add(result.output_tokens.unwrap_or_default());
    problem.into_iter().for_each(|problem| spending.note_error(tx.now, problem));
    spending.fallbacks += u32::from(falls_back);
    spending.failures = if is_outage { spending.failures + 1 } else { 0 };
    spending.paused_until = if is_outage { tx.now + back_off(spending.failures) } else { 0 };
    spending.save(tx);
    Ok(())
}
