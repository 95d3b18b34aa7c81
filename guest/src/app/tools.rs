//! The agent's tools. Every answer is in pawl's wrapper, as quoted history that is not learned again.

use pawl_protocol::Values;
use pawl_protocol::console::answer::{Part, PitfallState, Report, ToolAnswer};
use pawl_protocol::console::command::ToolsWrite;
use pawl_protocol::console::query::{self, ToolsRead};
use pawl_protocol::settings::MEMORY;

use super::session::state::{self, LATEST, State};
use super::{Context, report};
use crate::base::error::{Error, Result};
use crate::base::order::Order;
use crate::base::redact::{excerpt, redact};
use crate::base::text::{self, quote};
use crate::base::{prose, time, typed};
use crate::memory::lessons::lesson::{LONGEST_NOTE, said};
use crate::memory::records::experience::Experience;
use crate::memory::records::{self, tombstones};
use crate::memory::search::documents::Document;
use crate::memory::search::find::{self, Hit};
use crate::memory::upkeep::retention;
use crate::project::{Project, injection};
use crate::settings::{Layers, Settings};
use crate::store::Tx;
use crate::turn::private::Private;
use crate::turn::reading;

const RESULTS: usize = 5;
/// The share of the best score that a result needs.
const BEHIND: f64 = 0.2;
const LONGEST_PROMPT: usize = 1500;

fn argument<'a>(arguments: &'a Values, name: &str) -> Result<&'a str> {
    let given = arguments.get(name).and_then(|value| value.as_str()).map(str::trim).filter(|text| !text.is_empty());
    given.ok_or_else(|| Error::invalid(format!("`{name}` must be text that is not empty")))
}

/// The caller's session. An MCP server may not be told which that is, and then takes the project's latest.
fn session(tx: &mut Tx, project: &Project, harness: Option<&str>, id: Option<&str>) -> Result<Option<State>> {
    if let Some((harness, id)) = harness.zip(id)
        && let named @ Some(_) = State::load(tx, &state::key(harness, id, None))?
    {
        return Ok(named);
    }
    let latest: String = tx.get_or_default(&format!("{LATEST}{}", project.id))?;
    State::load(tx, &latest)
}

/// `id` is the caller's session, if it is known.
fn require_on(settings: &Settings, session: Option<&State>, id: Option<&str>) -> Result<()> {
    if !settings.records(MEMORY) || session.is_some_and(|session| session.off && id == Some(&session.session)) {
        return Err(Error::invalid("the user has switched pawl's memory off here"));
    }
    Ok(())
}

fn answer(project: &Project, lines: Vec<String>, if_empty: &str) -> ToolAnswer {
    let text = if lines.is_empty() { if_empty.to_owned() } else { injection::wrap(project, injection::BRIEF, &lines) };
    ToolAnswer { text }
}

/// Its id, its date, and whose words it holds.
fn source(project: &Project, here: &Project, document: &Document, utc_offset: i32) -> String {
    let experience = &document.experience;
    let mut parts = vec![time::day(experience.at, utc_offset)];
    parts.extend(experience.harness.clone());
    parts.extend((project.id != here.id).then(|| format!("project {}", project.name)));
    match experience.origin.as_str() {
        "turn" => parts.extend(experience.outcome.failure().map(str::to_owned)),
        "agent" => parts.push("an agent's note".to_owned()),
        "user" | "lessons-file" => parts.push("the user's note".to_owned()),
        _ => parts.push("imported".to_owned()),
    }
    format!("[{}] {}", experience.id, parts.join(", "))
}

fn label(part: Part) -> &'static str {
    match part {
        Part::Answer => "Answer",
        Part::Lesson => "Note",
        Part::Error => "Error",
        Part::Prompt => "Prompt",
        Part::Files => "Files",
        Part::Commands => "Commands",
    }
}

fn result(hit: &Hit, here: &Project, utc_offset: i32) -> String {
    let short = |text: &str, limit| said(&prose::shorten(&text::one_line(text), limit));
    let (task, mut line) = (&hit.document.experience.task, source(&hit.project, here, &hit.document, utc_offset) + ".");
    if hit.is_partial {
        line += " It has only some of the words.";
    }
    if hit.part != Part::Prompt && !task.is_empty() {
        line += &format!(" Prompt: {}", short(task, 120));
    }
    line += &format!(" {}: {}", label(hit.part), said(&hit.passage));
    if let Some(answer) = hit.document.answer().filter(|_| hit.part == Part::Prompt) {
        line += &format!(" Answer: {}", short(answer, 400));
    }
    line.extend(hit.document.log().map(|log| format!(" Log: {}", quote(&log, 300))));
    injection::line(&line)
}

fn search(tx: &mut Tx, context: &Context, here: &Project, arguments: &Values) -> Result<ToolAnswer> {
    let query = redact(argument(arguments, "query")?);
    let is_everywhere = arguments.get("allProjects").is_some_and(|flag| flag == true);
    let mut projects = if is_everywhere { Project::known(tx)? } else { context.projects_with_global(tx)? };
    let layers = Layers::load(tx)?;
    projects.retain(|project| layers.resolve(Some(&project.id), None).records(MEMORY));
    let hits = find::search(tx, &projects, &query, RESULTS)?;
    let least = hits.first().map_or(0.0, |best| BEHIND * best.score);
    let lines = hits.iter().filter(|hit| hit.score >= least).map(|hit| result(hit, here, context.utc_offset));
    Ok(answer(here, lines.collect(), "Nothing was found."))
}

fn show(tx: &mut Tx, context: &Context, here: &Project, arguments: &Values) -> Result<ToolAnswer> {
    let (project, document) = Document::find(tx, argument(arguments, "id")?.trim_matches(['[', ']']))?;
    require_on(&Settings::load(tx, Some(&project.id), None)?, None, None)?;
    let mut lines = vec![injection::line(&source(&project, here, &document, context.utc_offset))];
    let mut parts = document.parts();
    parts.order_by_key(|(part, _)| *part != Part::Prompt);
    for (part, text) in parts {
        let text = if part == Part::Prompt { text::ends(&text, LONGEST_PROMPT) } else { text };
        // Its further lines are indented, so that none can pass for another item.
        lines.push(injection::typed_line(&injection::defuse(&format!("{}: {text}", label(part)))));
    }
    lines.extend(document.log().map(|log| injection::line(&format!("Log: {}", quote(&log, 300)))));
    Ok(answer(here, lines, ""))
}

fn report_lines(report: &Report, utc_offset: i32) -> Vec<String> {
    let mut lines = Vec::new();
    for work in &report.projects {
        let (first, last) = (time::day(work.first, utc_offset), time::day(work.last, utc_offset));
        lines.push(format!("From {first} to {last}. Turns: {}. Sessions: {}.", work.turns, work.sessions));
        lines.extend(work.last_title.iter().map(|title| format!("Last session: {}", said(title))));
        lines.extend(work.undone.iter().map(|undone| format!("Left undone: {}", said(undone))));
    }
    for pitfall in report.pitfalls.iter().filter(|pitfall| pitfall.state != PitfallState::Gone).take(RESULTS) {
        let (error, call) = (quote(&pitfall.error, 140), quote(&pitfall.call, 80));
        let fix = pitfall.fix.iter().map(|fix| format!(": {fix}")).collect::<String>();
        lines.push(format!("Recurring error {error} from {call} (sessions: {}){fix}", pitfall.sessions));
    }
    lines.extend(report.commands.iter().map(|row| format!("To {}: {}", row.goal, quote(&row.command, 200))));
    let files: Vec<String> = report.files.iter().map(|file| quote(&file.path, 120)).collect();
    lines.extend((!files.is_empty()).then(|| format!("Most often edited: {}", files.join(", "))));
    for loops in &report.loops {
        let rules: Vec<String> = loops.by_rule.iter().map(|row| format!("{} {}", row.count, row.name)).collect();
        lines.push(format!("Loops: {} ({}), of which pawl stopped {}.", loops.count, rules.join(", "), loops.stopped));
    }
    lines.iter().map(|line| injection::line(line)).collect()
}

pub fn read(tx: &mut Tx, context: &Context, request: &ToolsRead) -> Result<ToolAnswer> {
    let project = context.project(tx)?;
    let session = session(tx, &project, request.harness.as_deref(), request.session.as_deref())?;
    require_on(&context.settings(tx)?, session.as_ref(), request.session.as_deref())?;
    match request.name.as_str() {
        "search" => search(tx, context, &project, &request.arguments),
        "show" => show(tx, context, &project, &request.arguments),
        "report" => {
            let lines = report_lines(&report::write(tx, context, &query::Report::default())?, context.utc_offset);
            Ok(answer(&project, lines, "Nothing is known of this project yet."))
        }
        other => Err(Error::not_found("tool that reads", other)),
    }
}

pub fn write(tx: &mut Tx, context: &Context, request: &ToolsWrite) -> Result<ToolAnswer> {
    if request.name != "remember" {
        return Err(Error::not_found("tool that writes", &request.name));
    }
    let (settings, project) = (context.settings(tx)?, context.project(tx)?);
    let session = session(tx, &project, request.harness.as_deref(), request.session.as_deref())?;
    require_on(&settings, session.as_ref(), request.session.as_deref())?;
    let note = argument(&request.arguments, "text")?;
    typed::require_within("the text", note, LONGEST_NOTE)?;
    let private = session.as_ref().map(|own| Private::of_session(tx, &own.harness, &own.session)).transpose()?;
    let note = text::clean_file(reading::screened(&project, &private.unwrap_or_default(), note).trim());
    let mut project = context.entered_project(tx)?.unwrap_or(project);
    let harness = request.harness.as_deref().map(|name| excerpt(name, 40));
    let session = request.session.as_deref().map(|id| excerpt(id, 200));
    let saved = Experience { harness, session, ..Experience::saved_by_agent(&project.id, &note, tx.now) };
    if note.is_empty() || tombstones::is_forgotten(tx, &project, &saved.id)? {
        return Err(Error::invalid("nothing was saved: this is pawl's own text, or the user has had it forgotten"));
    }
    if records::load(tx, &project, &saved.id)?.is_none() {
        records::put(tx, &mut project, &saved)?;
        retention::collect(tx, &mut project, &settings, Some(&saved.id))?;
    }
    Ok(ToolAnswer { text: format!("Saved as {}. Later sessions will see it as an agent's note.", saved.id) })
}
