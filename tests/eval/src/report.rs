//! What the first five pitfalls of each history's report are.

use std::collections::BTreeSet;

use anyhow::Result;
use pawl_eval::NOW;
use pawl_eval::histories::{History, Pitfall};
use pawl_host::Pawl;
use pawl_host::protocol::console::answer::Report;

use crate::figures::{Better, Figures};

const FIRST: usize = 5;
const COSTLY_SESSIONS: usize = 8;

pub struct Standing {
    /// The listed pitfalls that so many sessions met.
    costly: usize,
    /// Those of them among the first five.
    shown: usize,
    /// Those of the first five whose line a passing test run printed.
    harmless: Vec<String>,
}

fn sessions(history: &History, pitfall: &Pitfall) -> usize {
    let met = history.turns.iter().filter(|turn| turn.steps.iter().any(|step| pitfall.error.is_match(&step.output)));
    met.map(|turn| &turn.session).collect::<BTreeSet<_>>().len()
}

/// After a pipe or a semicolon, the status is another command's. A call that a hook blocked ran no test.
fn is_printed_by_passing_tests(history: &History, line: &str) -> bool {
    history.turns.iter().flat_map(|turn| &turn.steps).any(|step| {
        let runs_tests = step.input.split(' ').take(5).any(|word| word.ends_with("test"))
            && !step.output.starts_with("Command blocked by");
        step.ok == Some(true) && runs_tests && !step.input.contains(['|', ';']) && step.output.contains(line)
    })
}

impl Standing {
    pub fn of(pawl: &mut Pawl, history: &History) -> Result<Self> {
        let report: Report = serde_json::from_str(&pawl.query(r#"{"op": "report"}"#, NOW)?)?;
        let first: Vec<String> = report.pitfalls.into_iter().take(FIRST).map(|pitfall| pitfall.error).collect();
        let costly: Vec<&Pitfall> =
            history.pitfalls.iter().filter(|pitfall| sessions(history, pitfall) >= COSTLY_SESSIONS).collect();
        Ok(Self {
            costly: costly.len(),
            shown: costly.iter().filter(|pitfall| first.iter().any(|line| pitfall.error.is_match(line))).count(),
            harmless: first.into_iter().filter(|line| is_printed_by_passing_tests(history, line)).collect(),
        })
    }
}

pub fn figures<'a>(projects: impl Iterator<Item = &'a Standing>) -> Figures {
    let (mut costly, mut shown, mut harmless) = (0, 0, Vec::new());
    for project in projects {
        (costly, shown) = (costly + project.costly, shown + project.shown);
        harmless.extend(&project.harmless);
    }
    let mut figures = Figures::default();
    figures.line(format!(
        "\nThe reports' first {FIRST} pitfalls hold {shown} of the {costly} listed ones that {COSTLY_SESSIONS} or more \
        sessions met, and {} lines that passing tests printed.",
        harmless.len()
    ));
    harmless.iter().for_each(|line| figures.line(format!("  {line}")));
    figures.check("report: costly pitfalls shown", shown as f64, Better::Higher);
    figures.check("report: lines of passing tests", harmless.len() as f64, Better::Lower);
    figures
}
