//! Whether pawl pointed to the files that a turn went on to use.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::corpus::PastTurn;
use super::told::Told;

/// The code points of a call's input that are searched for paths. Further on come the contents of edits.
const INPUT_HEAD: usize = 400;

/// The files that were worth naming at one turn. It follows from the history alone, whatever pawl said.
///
/// A file is held as its last folder and its name. It is new if neither the prompt nor an earlier call of the
/// session has that.
pub struct Wanted {
    /// New files that an earlier turn edited, and that this turn's calls mention.
    pub used: Vec<String>,
    /// New files that another session edited, and that this turn edits.
    pub needed: Vec<String>,
}

impl Wanted {
    /// Whether a recall with this text would have been useful. One file's path is such a text.
    pub fn is_useful(&self, text: &str) -> bool {
        self.used.iter().any(|file| text.contains(file.as_str()))
    }

    /// Whether this text, or one file's path, names a file that the turn needs.
    pub fn is_reached(&self, text: &str) -> bool {
        self.needed.iter().any(|file| text.contains(file.as_str()))
    }
}

/// How one turn was served.
#[derive(Debug, Clone, Copy)]
pub struct Lead {
    /// Its prompt got a recall.
    pub has_recall: bool,
    /// That recall named a file in [`Wanted::used`].
    pub is_useful: bool,
    /// It has a file in [`Wanted::needed`].
    pub has_need: bool,
    /// A brief or a recall of its session, up to this turn, named such a file.
    pub is_reached: bool,
}

/// One for each turn.
pub fn wanted(turns: &[PastTurn]) -> Vec<Wanted> {
    let mut editors: BTreeMap<&str, HashSet<&str>> = BTreeMap::new();
    let mut inputs_of_session: HashMap<&str, String> = HashMap::new();
    let mut all = Vec::new();
    for turn in turns {
        let session = turn.session.as_str();
        let heads: Vec<String> = turn.steps.iter().map(|step| step.input.chars().take(INPUT_HEAD).collect()).collect();
        let inputs = heads.join(" ");
        let earlier_inputs = inputs_of_session.entry(session).or_default();
        let familiar = format!("{earlier_inputs}{}", turn.task);

        let mut wanted = Wanted { used: Vec::new(), needed: Vec::new() };
        for (&path, sessions) in &editors {
            let file = folder_and_name(path);
            let is_edited = turn.edited.iter().any(|edited| edited == path);
            let is_needed = is_edited && sessions.iter().any(|&other| other != session);
            if inputs.contains(file) && !familiar.contains(file) {
                wanted.used.push(file.to_owned());
            }
            if is_needed && !familiar.contains(file) {
                wanted.needed.push(file.to_owned());
            }
        }
        all.push(wanted);

        earlier_inputs.push(' ');
        earlier_inputs.push_str(&inputs);
        for path in &turn.edited {
            editors.entry(path.as_str()).or_default().insert(session);
        }
    }
    all
}

/// One for each turn.
pub fn leads(turns: &[PastTurn], told: &[Told]) -> Vec<Lead> {
    let mut openings_of_session: HashMap<&str, String> = HashMap::new();
    let mut leads = Vec::new();
    for ((turn, told), wanted) in turns.iter().zip(told).zip(wanted(turns)) {
        let openings = openings_of_session.entry(turn.session.as_str()).or_default();
        openings.push_str(&told.opening());
        let recall = told.recall();
        leads.push(Lead {
            has_recall: !recall.is_empty(),
            is_useful: wanted.is_useful(&recall),
            has_need: !wanted.needed.is_empty(),
            is_reached: wanted.is_reached(openings.as_str()),
        });
    }
    leads
}

/// The part of a path that its absolute and relative spellings share.
fn folder_and_name(path: &str) -> &str {
    path.rmatch_indices('/').nth(1).map_or(path, |(at, _)| &path[at + 1..])
}
