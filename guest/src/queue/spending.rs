//! What model calls have cost, and whether another may be made now.

use std::collections::BTreeMap;

use pawl_protocol::console::answer::JobFault;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::redact::excerpt;
use crate::base::time::{self, MINUTE};
use crate::store::tables::Table;
use crate::store::{Tx, Unknown};

pub const KEY: &str = Table::Spending.prefix();
const DAYS_KEPT: usize = 400;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Day {
    pub calls: u32,
    pub failed: u32,
    pub input_chars: u64,
    pub output_chars: u64,
    /// As far as the backend said.
    pub input_tokens: u64,
    pub output_tokens: u64,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Spending {
    /// By UTC day.
    pub days: BTreeMap<String, Day>,
    /// Failures in a row, and the end of the pause that they earned.
    pub failures: u32,
    pub paused_until: u64,
    pub last_error: Option<JobFault>,
    /// Jobs for which the model gave nothing usable, so that the rules' lesson stands.
    pub fallbacks: u32,
    pub last_draft: Option<u64>,
    /// Harnesses whose user has been told that their model does pawl's jobs.
    pub announced: Vec<String>,
    #[serde(flatten)]
    unknown: Unknown,
}

/// One minute, doubling to about four hours.
pub fn back_off(failures: u32) -> u64 {
    MINUTE << failures.saturating_sub(1).min(8)
}

impl Spending {
    pub fn load(tx: &mut Tx) -> Result<Self> {
        tx.get_or_default(KEY)
    }

    pub fn save(mut self, tx: &mut Tx) {
        while self.days.len() > DAYS_KEPT {
            self.days.pop_first();
        }
        tx.put(KEY, &self);
    }

    pub fn today(&mut self, now: u64) -> &mut Day {
        self.days.entry(time::day(now, 0)).or_default()
    }

    pub fn note_error(&mut self, now: u64, message: &str) {
        self.last_error = Some(JobFault { at: now, message: excerpt(message, 400) });
    }
}
