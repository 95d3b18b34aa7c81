//! The `baseline` preset: the five rules of dsh-reasoning-loop-guard 0.2.5, with its cadence and its
//! units, UTF-16. It rescans its window at each check, so it is slow, and its verdicts depend on chunking.

use pawl_protocol::Verdict;
use pawl_protocol::settings::*;
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use crate::base::hash::Map;
use crate::base::pattern::CODE_LINE;
use crate::base::{redact, text};
use crate::settings::Settings;

pub struct Baseline {
    settings: Settings,
    /// The raw tail, as long as the longer of the two buffers.
    tail: Vec<u16>,
    kept: usize,
    units: usize,
    chars: usize,
    next_check: usize,
}

struct Finding {
    rule: &'static str,
    /// In normalised units, which is all that the original measures.
    period: usize,
    repeated: usize,
    reason: String,
}

fn is_filler(c: char) -> bool {
    if c.is_ascii() {
        return c.is_whitespace() || c.is_ascii_punctuation();
    }
    c.is_whitespace()
        || c == '\u{feff}'
        || matches!(c.general_category_group(), GeneralCategoryGroup::Punctuation | GeneralCategoryGroup::Symbol)
}

fn normalise(text: &str) -> Vec<u16> {
    text.chars().filter(|&c| !is_filler(c)).collect::<String>().encode_utf16().collect()
}

impl Baseline {
    pub fn new(settings: &Settings) -> Self {
        let kept = settings.number(WINDOW).max(settings.number(PERIOD_TAIL));
        Self {
            settings: settings.clone(),
            tail: Vec::new(),
            kept,
            units: 0,
            chars: 0,
            next_check: settings.number(MIN_CHARS),
        }
    }

    pub fn feed(&mut self, chunk: &str) -> Option<Box<Verdict>> {
        self.units = self.units.saturating_add(chunk.encode_utf16().count());
        self.chars = self.chars.saturating_add(text::length(chunk));
        self.tail.extend(text::tail(chunk, self.kept).encode_utf16());
        text::keep_last(&mut self.tail, self.kept);
        if self.units < self.next_check {
            return None;
        }
        self.next_check = self.units.saturating_add(self.settings.number(EVERY));
        let last = |setting| {
            String::from_utf16_lossy(&self.tail[self.tail.len().saturating_sub(self.settings.number(setting))..])
        };
        let raw = last(WINDOW);
        let window = normalise(&raw);
        let finding = (self.periodic_run(&normalise(&last(PERIOD_TAIL))))
            .or_else(|| self.block_repeat(&window))
            .or_else(|| self.line_repeat(&raw))
            .or_else(|| self.kgram_repeat(&window))
            .or_else(|| self.filler_run(&raw))?;
        let offset = u32::try_from(self.chars).unwrap_or(u32::MAX);
        Some(Box::new(Verdict {
            rule: finding.rule.to_owned(),
            offset,
            onset: offset.saturating_sub(finding.repeated as u32),
            period: finding.period as u32,
            evidence: redact::part(&raw, raw.len() - text::tail(&raw, 240).len()..raw.len()),
            reason: finding.reason,
            ..Verdict::default()
        }))
    }

    fn periodic_run(&self, text: &[u16]) -> Option<Finding> {
        let copies =
            |period: usize| text.rchunks_exact(period).take_while(|copy| *copy == &text[text.len() - period..]).count();
        let periods = self.settings.number(MIN_PERIOD)..=self.settings.number(MAX_PERIOD).min(text.len() / 2);
        let (period, count) = periods.rev().map(|period| (period, copies(period))).max_by_key(|(_, count)| *count)?;
        let unit = &text[text.len() - period..];
        let is_primitive =
            || !(1..period).any(|shorter| period % shorter == 0 && unit[shorter..] == unit[..period - shorter]);
        (count >= self.settings.number(MIN_UNITS) && is_primitive()).then(|| Finding {
            rule: "periodic-run",
            period,
            repeated: period * (count - 1),
            reason: format!("A unit of {period} characters came {count} times back to back."),
        })
    }

    fn block_repeat(&self, text: &[u16]) -> Option<Finding> {
        const BASE: u64 = 0x9e37_79b9_7f4a_7c15;
        let (length, needed) = (self.settings.number(BLOCK_MIN), self.settings.number(BLOCK_COUNT));
        if text.len() < length * needed {
            return None;
        }
        // A rolling hash stands for each block.
        let leaving = BASE.wrapping_pow(length as u32);
        let mut counts: Map<u64, u32> = Map::with_capacity_and_hasher(text.len(), Default::default());
        let (mut hash, mut most, mut most_end) = (0_u64, 0, 0);
        for (at, &unit) in text.iter().enumerate() {
            let left = at.checked_sub(length).map_or(0, |old| leaving.wrapping_mul(u64::from(text[old])));
            hash = hash.wrapping_mul(BASE).wrapping_add(u64::from(unit)).wrapping_sub(left);
            if at + 1 >= length {
                let count = counts.entry(hash).or_default();
                *count += 1;
                if *count > most {
                    (most, most_end) = (*count, at + 1);
                }
            }
        }
        if (most as usize) < needed {
            return None;
        }
        let block = &text[most_end - length..most_end];
        let positions: Vec<usize> = (0..=text.len() - length).filter(|&at| text[at..].starts_with(block)).collect();
        let gaps: Vec<usize> = positions.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let even = gaps.chunk_by(|a, b| a == b).max_by_key(|run| run.len())?;
        (even.len() + 1 >= needed).then(|| Finding {
            rule: "block-repeat",
            period: even[0],
            repeated: even[0] * even.len(),
            reason: format!("A block of {length} characters came {} times at equal distances.", even.len() + 1),
        })
    }

    fn line_repeat(&self, raw: &str) -> Option<Finding> {
        let shortest = self.settings.number(LINE_MIN);
        let lines: Vec<(&str, Vec<u16>)> =
            raw.split('\n').map(|line| (line, normalise(line))).filter(|(_, line)| line.len() >= shortest).collect();
        let total: usize = lines.iter().map(|(_, line)| line.len()).sum();
        let mut counts: Map<&[u16], usize> = Map::default();
        for (_, line) in lines.iter().filter(|(raw, _)| !CODE_LINE.is_match(raw)) {
            *counts.entry(line).or_default() += 1;
        }
        let (count, length) = counts.iter().map(|(line, count)| (*count, line.len())).max()?;
        let share = (count * length) as f64 / total as f64;
        (count >= self.settings.number(LINE_COUNT) && share >= self.settings.share(LINE_SHARE)).then(|| Finding {
            rule: "line-repeat",
            period: 0,
            repeated: length * (count - 1),
            reason: format!(
                "A line of {length} characters came {count} times, filling {:.0}% of the window.",
                100.0 * share
            ),
        })
    }

    fn kgram_repeat(&self, text: &[u16]) -> Option<Finding> {
        let length = self.settings.number(KGRAM);
        let last = &text[text.len().checked_sub(length)?..];
        let count = text.windows(length).filter(|gram| gram[0] == last[0] && *gram == last).count();
        (count >= self.settings.number(KGRAM_THRESHOLD)).then(|| Finding {
            rule: "kgram-repeat",
            period: 0,
            repeated: (length * (count - 1)).min(text.len()),
            reason: format!("The last {length} characters came {count} times in the window."),
        })
    }

    fn filler_run(&self, raw: &str) -> Option<Finding> {
        let count = raw.chars().rev().take_while(|&c| is_filler(c)).count();
        (count >= self.settings.number(FILLER_RUN)).then(|| Finding {
            rule: "filler-run",
            period: 0,
            repeated: count,
            reason: format!("{count} spaces and signs came in a row."),
        })
    }
}
