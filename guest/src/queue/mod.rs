//! The jobs that wait. A model job names what it is about and holds no text, so what is forgotten
//! before the job is taken never reaches a model.

use pawl_protocol::settings::{JOBS, MAX_PENDING};
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::hash;
use crate::base::time::oldest_first;
use crate::project::Project;
use crate::settings::Settings;
use crate::store::tables::Table;
use crate::store::{Tx, Unknown};

pub mod files;
pub mod spending;

pub const TABLE: &str = Table::Jobs.prefix();

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "purpose", rename_all = "lowercase")]
pub enum Work {
    Reflect { experience: String },
    Merge { group: String },
    Distil {},
}

/// What a model is asked.
pub struct Prompt {
    pub system: String,
    pub text: String,
    pub max_tokens: usize,
}

/// Who may do a job, and when.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ticket {
    pub id: String,
    pub at: u64,
    pub project: String,
    /// The harness that the text came from.
    pub harness: Option<String>,
    pub attempts: u32,
    /// Not before this: the end of a lease, or of a pause after a failure.
    pub due: u64,
    /// Whether a worker has it and has not yet answered.
    pub leased: bool,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Queued {
    pub ticket: Ticket,
    pub work: Work,
    /// While it is leased: the ids of the other jobs that its model call is about, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub batch: Vec<String>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Ticket {
    pub fn new(now: u64, project: &Project, harness: Option<&str>, about: &str) -> Self {
        let id = format!("{}-{}", oldest_first(now), &hash::id(&[&project.id, about])[..8]);
        Self { id, at: now, project: project.id.clone(), harness: harness.map(str::to_owned), ..Self::default() }
    }
}

impl Work {
    pub fn purpose(&self) -> &'static str {
        match self {
            Self::Reflect { .. } => "reflect",
            Self::Merge { .. } => "merge",
            Self::Distil {} => "distil",
        }
    }
}

impl Queued {
    pub fn key(&self) -> String {
        format!("{TABLE}{}", self.ticket.id)
    }
}

/// Oldest first.
pub fn waiting(tx: &mut Tx) -> Result<Vec<Queued>> {
    tx.all(TABLE)
}

/// A full queue drops its oldest job, and counts that.
pub fn add(tx: &mut Tx, project: &mut Project, settings: &Settings, harness: Option<&str>, work: Work) -> Result<()> {
    let waiting = waiting(tx)?;
    if !settings.flag(JOBS)
        || waiting.iter().any(|job| job.work == work && job.ticket.project == project.id && !job.ticket.leased)
    {
        return Ok(());
    }
    for oldest in waiting.iter().take((waiting.len() + 1).saturating_sub(settings.number(MAX_PENDING))) {
        tx.delete(oldest.key());
        project.add("jobsDropped", 1);
        project.save(tx);
    }
    let ticket = Ticket::new(tx.now, project, harness, &format!("{work:?}"));
    let job = Queued { ticket, work, batch: Vec::new(), unknown: Unknown::new() };
    tx.put(job.key(), &job);
    Ok(())
}

/// Drops the merges and distillations that workers hold, whose replies may draw on what has just been forgotten.
pub fn cancel_joint_jobs(tx: &mut Tx, project: &Project) -> Result<()> {
    for job in waiting(tx)? {
        if job.ticket.leased && job.ticket.project == project.id && !matches!(job.work, Work::Reflect { .. }) {
            tx.delete(job.key());
        }
    }
    Ok(())
}

pub fn is_any_due(tx: &mut Tx, has_model: bool) -> Result<bool> {
    let tables: &[Table] = if has_model { &[Table::FileJobs, Table::Jobs, Table::Windows] } else { &[Table::FileJobs] };
    for table in tables {
        if !tx.scan_keys(table.prefix(), None, 1)?.is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}
