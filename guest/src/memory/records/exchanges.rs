//! What was asked and answered in a turn, kept so that it can be searched. It is never volunteered to an agent.
//! It lasts as long as the turn's entry in the log, and has the id of the turn's experience if that has one of its own.

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::redact::excerpt;
use crate::base::text;
use crate::memory::search::documents;
use crate::project::Project;
use crate::store::tables::Table;
use crate::store::{Tx, Unknown};
use crate::trace::call::Call;
use crate::trace::private_files;
use crate::turn::Turn;
use crate::turn::reading::Reading;

pub const TABLE: &str = Table::Exchanges.prefix();
const COMMANDS_KEPT: usize = 8;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Exchange {
    pub id: String,
    /// The key of its turn in the log.
    pub key: String,
    pub task: String,
    pub answer: String,
    /// Its last commands that worked, from which a skill can be drafted.
    pub commands: Vec<String>,
    /// The path of the harness's log.
    pub log: Option<String>,
    /// Whether the task came from another agent.
    pub delegated: bool,
    /// Whether the agent asked pawl, so that its answer may only repeat an earlier one.
    pub asked_pawl: bool,
    /// Whether it opened a file of keys or passwords.
    pub private: bool,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Exchange {
    /// Takes in a reading of its turn.
    pub fn read(&mut self, turn: &Turn, reading: &Reading, keeps_text: bool) {
        self.log = turn.details.log.as_deref().map(|path| excerpt(path, 1000)).or(self.log.take());
        self.delegated = turn.details.delegated;
        self.asked_pawl = reading.calls.iter().any(Call::asks_pawl);
        self.private = reading.calls.iter().any(|call| private_files::opened_by(call).is_some());
        if !keeps_text {
            return;
        }
        self.task.clone_from(&reading.task);
        // After an outage, the last words are the server's.
        if !reading.answer.trim().is_empty() && reading.outcome.end.as_deref() != Some("error") {
            self.answer = text::clean_file(reading.answer.trim());
        }
        let worked = reading.calls.iter().filter(|call| call.is_shell() && call.passed && !self.private);
        self.commands = worked.map(|call| text::clip(&text::one_line(&call.command), 120)).collect();
        self.commands.dedup();
        text::keep_last(&mut self.commands, COMMANDS_KEPT);
    }
}

pub fn key(project: &Project, id: &str) -> String {
    project.key(&format!("{TABLE}{id}"))
}

pub fn load(tx: &mut Tx, project: &Project, id: &str) -> Result<Option<Exchange>> {
    Ok(load_many(tx, project, [id])?.pop())
}

pub fn load_many<S: AsRef<str>>(
    tx: &mut Tx,
    project: &Project,
    ids: impl IntoIterator<Item = S>,
) -> Result<Vec<Exchange>> {
    tx.get_many(&ids.into_iter().map(|id| key(project, id.as_ref())).collect::<Vec<_>>())
}

pub fn put(tx: &mut Tx, project: &Project, exchange: &Exchange) -> Result<()> {
    tx.put_if_changed(key(project, &exchange.id), exchange)?;
    documents::refresh(tx, project, &exchange.id)
}

pub fn remove(tx: &mut Tx, project: &Project, id: &str) -> Result<()> {
    tx.delete(key(project, id));
    documents::refresh(tx, project, id)
}
