//! `pawl report`.

use anyhow::Result;
use pawl_machine::shell::Shell;
use pawl_machine::words::{count, local_day};
use pawl_protocol::console::answer::{Offer, PitfallState, Report, ReportedAsk, ReportedCommand, ReportedPitfall};
use pawl_protocol::console::{Operation, query};
use serde::Serialize;
use serde_json::json;

use super::{Format, Scope, reader};
use crate::output::{self, say};

/// With these the report has at most 28 lines, and with fewer pitfalls it fits a smaller terminal.
const PITFALLS: usize = 5;
const OTHER_LINES: usize = 15;
const PROJECTS: usize = 2;
const ASKS: usize = 2;
const LABEL_WIDTH: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// Only turns from this date on, or from this long ago (7d)
    #[arg(long, value_name = "WHEN", value_parser = output::parse_time)]
    since: Option<u64>,
    /// Only turns before this date
    #[arg(long, value_name = "WHEN", value_parser = output::parse_time)]
    before: Option<u64>,
    #[command(flatten)]
    scope: Scope,
    #[command(flatten)]
    format: Format,
}

fn print_rows(kind: &str, rows: &[impl Serialize]) -> Result<()> {
    rows.iter().try_for_each(|row| {
        let mut row = json!(row);
        row["kind"] = kind.into();
        output::json_line(&row)
    })
}

pub fn run(args: Args) -> Result<()> {
    let request = query::Report { since: args.since, before: args.before };
    let report = reader()?.query(request.about(args.scope.project()?))?;
    if args.format.json {
        print_rows("pitfall", &report.pitfalls)?;
        print_rows("command", &report.commands)?;
        print_rows("file", &report.files)?;
        print_rows("ask", &report.asks)?;
        print_rows("loops", &report.loops)?;
        return print_rows("project", &report.projects);
    }
    if report.projects.is_empty() && report.loops.is_empty() {
        let is_narrowed = args.since.is_some() || args.before.is_some();
        say!(
            "No turns are known{}. `pawl learn --all` reads your harnesses' logs.",
            if is_narrowed { " in that period" } else { " yet" }
        );
        return Ok(());
    }
    Page::of(&report).lines().iter().try_for_each(|line| Ok(output::line(line)?))
}

/// What matters most, a line for each thing.
pub fn top_lines(report: &Report, wanted: usize) -> Vec<String> {
    let page = Page::of(report);
    let line = |pitfall: &ReportedPitfall| {
        page.fitted(&format!("{}{}: {}", page.whose(&pitfall.project), cost(pitfall), pitfall.error))
    };
    let pitfalls = page.pitfalls.iter().map(line);
    pitfalls.chain(page.loops()).chain(page.commands()).chain(page.files()).take(wanted).collect()
}

struct Page<'a> {
    report: &'a Report,
    pitfalls: Vec<ReportedPitfall>,
    width: usize,
    most_pitfalls: usize,
}

/// A pitfall of the machine has a row for each project that met it.
fn each_once(rows: &[ReportedPitfall]) -> Vec<ReportedPitfall> {
    let mut pitfalls: Vec<ReportedPitfall> = Vec::new();
    for row in rows {
        let Some(known) = pitfalls.iter_mut().find(|known| known.id == row.id) else {
            pitfalls.push(row.clone());
            continue;
        };
        known.project = "this machine".to_owned();
        known.fix = known.fix.take().or(row.fix.clone());
        known.calls += row.calls;
        known.sessions += row.sessions;
        known.sessions_since += row.sessions_since;
        known.met_since += row.met_since;
        if row.state == PitfallState::Continues {
            known.state = row.state;
        }
    }
    pitfalls.sort_by_key(|pitfall| std::cmp::Reverse(pitfall.calls));
    pitfalls
}

fn cost(pitfall: &ReportedPitfall) -> String {
    format!("{} in {}", count(pitfall.calls, "failed call"), count(pitfall.sessions, "session"))
}

fn state(pitfall: &ReportedPitfall) -> String {
    let since = count(pitfall.sessions_since, "session");
    match pitfall.state {
        PitfallState::Unwarned => "no session has been warned yet".to_owned(),
        PitfallState::Warned => format!("warned of since {}", local_day(pitfall.warned_at.unwrap_or_default())),
        PitfallState::Stopped => format!("stopped: none in {since} since warning"),
        PitfallState::Continues => format!("still in {} of {since} since warning", pitfall.met_since),
        PitfallState::Gone => "gone: the call works now".to_owned(),
    }
}

impl<'a> Page<'a> {
    fn of(report: &'a Report) -> Self {
        let (rows, columns) = console::Term::stdout().size_checked().unwrap_or((u16::MAX, 120));
        let most_pitfalls = (usize::from(rows).saturating_sub(OTHER_LINES) / 3).clamp(3, PITFALLS);
        Self { report, pitfalls: each_once(&report.pitfalls), width: usize::from(columns).max(60), most_pitfalls }
    }

    fn fitted(&self, line: &str) -> String {
        console::truncate_str(&line.replace(['\n', '\t'], " "), self.width, "…").into_owned()
    }

    fn labelled(&self, label: &str, text: &str) -> String {
        self.fitted(&format!("{label:LABEL_WIDTH$}{text}"))
    }

    /// A row's project, where there are several.
    fn whose(&self, project: &str) -> String {
        let name = project.rsplit('/').next().unwrap_or(project);
        if self.report.projects.len() > 1 { format!("{name}: ") } else { String::new() }
    }

    fn heading(&self) -> Option<String> {
        let all = &self.report.projects;
        let (first, last) = (all.iter().map(|work| work.first).min()?, all.iter().map(|work| work.last).max()?);
        let name = if let [only] = &all[..] { only.project.clone() } else { count(all.len(), "project") };
        let turns = count(all.iter().map(|work| work.turns).sum(), "turn");
        let sessions = count(all.iter().map(|work| work.sessions).sum(), "session");
        Some(self.fitted(&format!("{name}: {turns} in {sessions}, from {} to {}", local_day(first), local_day(last))))
    }

    fn pitfalls(&self) -> Vec<String> {
        let (all, most) = (&self.pitfalls, self.most_pitfalls);
        let mut lines = vec![match all.len() {
            0 => "No error has come back in a later session.".to_owned(),
            number if number <= most => "What keeps going wrong".to_owned(),
            number => format!("What keeps going wrong (the costliest {most} of {number}; --json gives all)"),
        }];
        for (pitfall, number) in all.iter().take(most).zip(1..) {
            lines.push(self.fitted(&format!("{number}. {}{}", self.whose(&pitfall.project), pitfall.error)));
            lines.push(self.fitted(&match &pitfall.fix {
                Some(fix) => format!("   Fix: {fix}"),
                None if pitfall.call.starts_with('{') => "   No fix is known.".to_owned(),
                None => format!("   No fix is known. It came from `{}`", pitfall.call),
            }));
            lines.push(format!("   {}; {}  [{}]", cost(pitfall), state(pitfall), pitfall.id));
        }
        lines
    }

    fn commands(&self) -> Vec<String> {
        let line = |id: &String| {
            let own: Vec<_> = self.report.commands.iter().filter(|row| row.project_id == *id).collect();
            let named = |same: &[&ReportedCommand]| {
                format!(
                    "{} `{}`",
                    same[0].goal,
                    same.iter().map(|row| row.command.as_str()).collect::<Vec<_>>().join("`, `")
                )
            };
            let commands: Vec<String> = own.chunk_by(|a, b| a.goal == b.goal).map(named).collect();
            Some(self.labelled("Commands", &(self.whose(&own.first()?.project) + &commands.join("; "))))
        };
        self.report.projects.iter().filter_map(|work| line(&work.project_id)).take(PROJECTS).collect()
    }

    fn files(&self) -> Option<String> {
        let files = self.report.files.iter().take(3);
        let mut files: Vec<String> = files
            .map(|file| format!("{}{} ({})", self.whose(&file.project), file.path, count(file.sessions, "session")))
            .collect();
        while files.len() > 1 && LABEL_WIDTH + console::measure_text_width(&files.join(", ")) > self.width {
            files.pop();
        }
        (!files.is_empty()).then(|| self.labelled("Files", &files.join(", ")))
    }

    /// The command is never cut short.
    fn ask(&self, ask: &ReportedAsk) -> [String; 2] {
        let asked = format!("{}\"{}\", in {}", self.whose(&ask.project), ask.text, count(ask.sessions, "session"));
        let offer = match ask.offer {
            Offer::Skill => format!("Make it a skill: pawl skills collect {}", ask.id),
            Offer::Preference => {
                let (project, text) = (&ask.project_id, Shell::LOCAL.word(&ask.text));
                format!("Make it a preference: pawl memory add --preference --project {project} {text}")
            }
        };
        [self.labelled("You ask", &asked), format!("{:LABEL_WIDTH$}{offer}", "")]
    }

    fn loops(&self) -> Option<String> {
        let all = &self.report.loops;
        let (characters, calls) = all.iter().fold((0, 0), |sum, row| (sum.0 + row.characters, sum.1 + row.calls));
        let wasted = [(characters, "character"), (calls, "call")].into_iter().filter(|(amount, _)| *amount > 0);
        let wasted: Vec<String> = wasted.map(|(amount, unit)| count(amount as usize, unit)).collect();
        let wasted = if wasted.is_empty() { String::new() } else { format!(", which wasted {}", wasted.join(" and ")) };
        let (loops, stopped) = all.iter().fold((0, 0), |sum, row| (sum.0 + row.count, sum.1 + row.stopped));
        (loops > 0).then(|| self.labelled("Loops", &format!("{loops}{wasted}; pawl stopped {stopped}")))
    }

    fn last_session(&self) -> Vec<String> {
        let Some(work) = self.report.projects.iter().max_by_key(|work| work.last) else { return Vec::new() };
        let title = work.last_title.iter().map(|title| ("Last work", format!("{}{title}", self.whose(&work.project))));
        let undone = work.undone.iter().map(|undone| ("Undone", undone.clone()));
        title.chain(undone).map(|(label, text)| self.labelled(label, &text)).collect()
    }

    fn lines(&self) -> Vec<String> {
        let mut lines = Vec::from_iter(self.heading());
        lines.push(String::new());
        lines.extend(self.pitfalls());
        lines.push(String::new());
        lines.extend(self.commands().into_iter().chain(self.files()));
        lines.extend(self.report.asks.iter().take(ASKS).flat_map(|ask| self.ask(ask)));
        lines.push(self.loops().unwrap_or_else(|| self.labelled("Loops", "none")));
        lines.extend(self.last_session());
        lines
    }
}
