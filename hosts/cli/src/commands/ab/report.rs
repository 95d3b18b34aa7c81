//! What the runs show, as JSON, as text and as a page that needs no other file.

use maud::{DOCTYPE, PreEscaped, html};
use pawl_machine::words::count;
use serde::Serialize;

use super::comparison::{Comparison, Effect, Measure, Pair, TASKS_NEEDED, compare, mean};
use super::trial::{Arm, Run};

const STYLE: &str = include_str!("report.css");

const METHOD: &str = "Each graded task ran in a fresh copy of its project, with and without pawl. With it, pawl knew \
    only the project's warm-up tasks. The intervals are of the mean difference over tasks, and hold together 95% of \
    the time. They speak of this agent on tasks like these.";

#[derive(Serialize)]
pub struct Report {
    agent: Vec<String>,
    repeat: u32,
    measures: [Comparison; 2],
    warnings: Vec<String>,
    tasks: Vec<TaskResult>,
    runs: Vec<Run>,
}

#[derive(Serialize)]
struct TaskResult {
    project: String,
    task: String,
    prompt: String,
    passes: Pair,
    seconds: Pair,
    interventions: u64,
}

impl TaskResult {
    fn of(first: &Run, runs: &[Run]) -> Self {
        let own = || runs.iter().filter(|run| run.project == first.project && run.task == first.task);
        let pair = |measure: fn(&Run) -> f64| {
            let of_arm = |arm| mean(own().filter(|run| run.arm == arm).map(measure));
            Pair { with: of_arm(Arm::With), without: of_arm(Arm::Without) }
        };
        Self {
            project: first.project.clone(),
            task: first.task.clone(),
            prompt: first.prompt.clone(),
            passes: pair(|run| run.passed.into()),
            seconds: pair(|run| run.seconds),
            interventions: own().map(|run| run.interventions).sum(),
        }
    }
}

fn warnings(runs: &[Run]) -> Vec<String> {
    let warn = |is_so: fn(&Run) -> bool, warning: &str| {
        let number = runs.iter().filter(|run| is_so(run)).count();
        (number > 0).then(|| format!("In {}, {warning}.", count(number, "run")))
    };
    let absent = "the agent never called pawl, so the arms did not differ. `pawl doctor` checks the harness";
    let warnings = [
        warn(|run| run.arm != Arm::Without && !run.pawl_ran, absent),
        warn(|run| run.arm == Arm::Without && run.pawl_ran, "pawl ran though it was off: PAWL_OFF did not reach it"),
        warn(|run| run.timed_out, "the agent ran out of time, which counts as a failure"),
        warn(|run| !run.timed_out && run.agent_exit != Some(0), "the agent ended with an error; its log is in runs/"),
    ];
    warnings.into_iter().flatten().collect()
}

fn shown(name: Measure, value: f64) -> String {
    if name == Measure::Passes { format!("{:.0}%", value * 100.0) } else { format!("{value:.1} s") }
}

/// The measure, each arm, the interval and what it means.
fn cells(&Comparison { name, means, interval, effect }: &Comparison) -> [String; 5] {
    let (title, interval) = match name {
        Measure::Passes => {
            ("Passed", interval.map(|ends| format!("{:+.0} to {:+.0} points", ends[0] * 100.0, ends[1] * 100.0)))
        }
        Measure::Seconds => ("Time", interval.map(|[low, high]| format!("{low:+.1} to {high:+.1} s"))),
    };
    let effect = match effect {
        Effect::Better => "better with pawl".to_owned(),
        Effect::Worse => "worse with pawl".to_owned(),
        Effect::None => "no clear effect".to_owned(),
        Effect::NotEnoughData => format!("not enough data: it takes {TASKS_NEEDED} tasks"),
    };
    [
        title.to_owned(),
        shown(name, means.with),
        shown(name, means.without),
        interval.unwrap_or("unknown".into()),
        effect,
    ]
}

impl Report {
    pub fn new(agent: &[String], repeat: u32, runs: Vec<Run>) -> Self {
        let firsts = runs.iter().filter(|run| run.arm == Arm::With && run.round == 1);
        let tasks: Vec<_> = firsts.map(|first| TaskResult::of(first, &runs)).collect();
        let (passes, seconds): (Vec<_>, Vec<_>) = tasks.iter().map(|task| (task.passes, task.seconds)).unzip();
        let measures = [compare(Measure::Passes, &passes), compare(Measure::Seconds, &seconds)];
        Self { agent: agent.to_vec(), repeat, measures, warnings: warnings(&runs), tasks, runs }
    }

    fn size(&self) -> String {
        format!("{}, with {} of runs each", count(self.tasks.len(), "task"), count(self.repeat as usize, "pair"))
    }

    pub fn text(&self) -> String {
        let measures = self.measures.iter().map(cells).map(|[name, with, without, interval, effect]| {
            format!("{name:<7} {with} with pawl and {without} without; difference {interval}: {effect}")
        });
        [self.size()].into_iter().chain(measures).chain(self.warnings.clone()).collect::<Vec<_>>().join("\n")
    }

    pub fn html(&self) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { "With and without pawl" }
                style { (PreEscaped(STYLE)) }
                h1 { "With and without pawl" }
                p { (self.size()) ", of " code { (self.agent.join(" ")) } }
                @for warning in &self.warnings { p.warning { (warning) } }
                table #measures {
                    tr { @for title in ["", "With", "Without", "Difference", "Result"] { th { (title) } } }
                    @for measure in &self.measures { tr { @for cell in cells(measure) { td { (cell) } } } }
                }
                p.note { (METHOD) }
                h2 { "Tasks" }
                table #tasks {
                    tr {
                        @for title in ["Task", "Passed with", "without", "Time with", "without", "Times pawl stepped in"] {
                            th { (title) }
                        }
                    }
                    @for task in &self.tasks {
                        tr {
                            td { b { (task.project) "/" (task.task) } div.note { (task.prompt) } }
                            @for (name, pair) in [(Measure::Passes, task.passes), (Measure::Seconds, task.seconds)] {
                                td { (shown(name, pair.with)) }
                                td { (shown(name, pair.without)) }
                            }
                            td { (task.interventions) }
                        }
                    }
                }
            }
        };
        page.into_string()
    }
}
