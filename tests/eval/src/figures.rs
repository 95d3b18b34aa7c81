//! The measured figures, and the check that none is worse than the recorded one.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Result, bail};

const RECORDED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/recorded.json");

#[derive(Clone, Copy, PartialEq)]
pub enum Better {
    Higher,
    Lower,
}

#[derive(Default)]
pub struct Figures {
    pub text: String,
    checked: Vec<(String, f64, Better)>,
}

pub fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.into_iter().collect();
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

impl Figures {
    pub fn line(&mut self, line: impl AsRef<str>) {
        writeln!(self.text, "{}", line.as_ref()).expect("a string takes any text");
    }

    pub fn table(&mut self, title: &str, columns: &[&str]) {
        self.line(format!("\n{title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len())));
    }

    /// Notes a figure to be checked, and gives it back as it is recorded.
    pub fn check(&mut self, name: &str, value: f64, better: Better) -> f64 {
        let value = (value * 1000.0).round() / 1000.0;
        self.checked.push((name.to_owned(), value, better));
        value
    }

    pub fn join(mut self, other: Self) -> Self {
        self.text += &other.text;
        self.checked.extend(other.checked);
        self
    }

    pub fn record(&self) -> Result<()> {
        let values: BTreeMap<_, _> = self.checked.iter().map(|(name, value, _)| (name, value)).collect();
        Ok(std::fs::write(RECORDED, serde_json::to_string_pretty(&values)? + "\n")?)
    }

    pub fn compare(&self) -> Result<()> {
        let recorded: BTreeMap<String, f64> = serde_json::from_str(&std::fs::read_to_string(RECORDED)?)?;
        let problem = |(name, value, better): &(String, f64, Better)| match recorded.get(name) {
            Some(old) if value == old || (value > old) == (*better == Better::Higher) => None,
            Some(old) => Some(format!("{name} is {value}, and was {old}")),
            None => Some(format!("{name} is not recorded")),
        };
        match self.checked.iter().filter_map(problem).collect::<Vec<_>>()[..] {
            [] => println!("\nNone of the {} figures is worse than the recorded one.", self.checked.len()),
            ref problems => bail!("figures got worse:\n  {}", problems.join("\n  ")),
        }
        Ok(())
    }
}
