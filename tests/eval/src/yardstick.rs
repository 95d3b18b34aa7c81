//! The corpus README's own definitions of a failed call, a fix and an error's signature. The product is
//! measured against these, and uses none of them.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result};
use pawl_host::Step;
use regex::Regex;

pub struct Yardstick {
    patterns: HashMap<String, Regex>,
}

/// A failed call that has a signature.
pub struct Failure {
    pub step: usize,
    pub signature: String,
}

impl Yardstick {
    /// Reads the patterns from the README, and adds those that it gives only in words.
    pub fn read(readme: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(readme).with_context(|| readme.display().to_string())?;
        let listed = Regex::new(r"(?m)^([A-Z_]{5,}) +(\S.*)$")?;
        let own = [
            ("NAMED", r"^(?:(?:E +)?[\w.]*(?:Error|Exception)\b|- E\d{3})"),
            ("PATH", r"[\w.~-]*(?:/[\w.@+-]+)+/?"),
            ("HASH", r"\b[0-9a-f]{7,}\b"),
            ("N", r"\d+"),
            ("WORD", r"\w+"),
        ];
        let all = listed.captures_iter(&text).map(|found| found.extract::<2>().1.into()).chain(own);
        Ok(Self {
            patterns: all.map(|(name, pattern)| Ok((name.to_owned(), Regex::new(pattern)?))).collect::<Result<_>>()?,
        })
    }

    fn is(&self, pattern: &str, text: &str) -> bool {
        self.patterns[pattern].is_match(text)
    }

    pub fn has_failed(&self, step: &Step) -> bool {
        step.ok.map_or_else(|| self.is("LOOKS_FAILED", &step.output), |ok| !ok)
    }

    /// Whether a check passed, if the call is one.
    fn check(&self, step: &Step) -> Option<bool> {
        let inline =
            self.patterns["INLINE_TESTS"].captures(&step.output).map(|counts| &counts[1] == "0" && &counts[2] == "0");
        let runs_code = || {
            ["bash", "bash_execute", "exec_command"].contains(&step.tool.as_str()) && self.is("RUNS_CODE", &step.input)
        };
        inline.or_else(|| runs_code().then(|| !self.has_failed(step) && !self.is("LOOKS_FAILED", &step.output)))
    }

    pub fn words(&self, text: &str) -> HashSet<String> {
        self.patterns["WORD"].find_iter(text).map(|word| word.as_str().to_owned()).collect()
    }

    /// The position of the call that fixed the failed one at `at`.
    pub fn fixed_at(&self, steps: &[Step], at: usize) -> Option<usize> {
        let (failed, own) = (&steps[at], self.words(&steps[at].input));
        let fixes = |later: &Step| {
            let other = self.words(&later.input);
            later.tool == failed.tool
                && !self.has_failed(later)
                && 2 * own.intersection(&other).count() >= own.union(&other).count()
                && self.check(later).unwrap_or(self.check(failed).is_none())
        };
        steps[at + 1..].iter().take(10).position(fixes).map(|distance| at + 1 + distance)
    }

    fn signature(&self, output: &str) -> Option<String> {
        let lines: Vec<&str> = output.lines().filter(|line| self.is("ERROR_LINE", line)).map(str::trim).collect();
        let line = lines.iter().rfind(|line| self.is("NAMED", line)).or(lines.last())?;
        let masked = ["PATH", "HASH", "N"]
            .iter()
            .fold((*line).to_owned(), |line, name| self.patterns[*name].replace_all(&line, *name).into_owned());
        Some(masked.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(160).collect())
    }

    pub fn failures(&self, steps: &[Step]) -> Vec<Failure> {
        let failure = |(at, step): (usize, &Step)| Some(Failure { step: at, signature: self.signature(&step.output)? });
        steps.iter().enumerate().filter(|(_, step)| self.has_failed(step)).filter_map(failure).collect()
    }
}
