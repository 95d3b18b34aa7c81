//! Where logged turns belong: in the project in which their session began.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use pawl_harness::logs::{LoggedTurn, Start};
use pawl_machine::project;
use pawl_protocol::Project;

/// A harness, and its id for a session.
type Session = (Option<String>, String);

fn session_of(turn: &LoggedTurn) -> Option<Session> {
    Some((turn.details.harness.clone(), turn.details.session.clone()?))
}

#[derive(Clone, Default)]
pub struct Places {
    /// Where each session began. A sub-agent's log may begin elsewhere.
    sessions: HashMap<Session, Start>,
    /// How many turns were noted, by where their log began and, for a sub-agent's, by their session.
    noted: BTreeMap<(Start, Option<Session>), usize>,
    found: BTreeMap<Start, Project>,
}

impl Places {
    pub fn note(&mut self, turn: &LoggedTurn, counts: bool) {
        let (session, is_delegated) = (session_of(turn), turn.details.delegated);
        if let Some(session) = session.clone().filter(|_| !is_delegated) {
            self.sessions.entry(session).or_insert_with(|| turn.start.clone());
        }
        *self.noted.entry((turn.start.clone(), session.filter(|_| is_delegated))).or_default() += usize::from(counts);
    }

    pub fn forget_counts(&mut self) {
        self.noted.clear();
    }

    pub fn add_counts(&mut self, other: Self) {
        self.sessions.extend(other.sessions);
        for (place, turns) in other.noted {
            *self.noted.entry(place).or_default() += turns;
        }
    }

    /// The sessions of which only sub-agents have been noted.
    pub fn missing_parents(&self) -> BTreeSet<Session> {
        let parents = self.noted.keys().filter_map(|(_, parent)| parent.clone());
        parents.filter(|parent| !self.sessions.contains_key(parent)).collect()
    }

    /// Where the noted turns began, each with how many of them count.
    pub fn starts(&self) -> BTreeMap<Start, usize> {
        let mut starts = BTreeMap::new();
        for ((own, parent), turns) in &self.noted {
            let start = parent.as_ref().and_then(|parent| self.sessions.get(parent)).unwrap_or(own);
            *starts.entry(start.clone()).or_default() += turns;
        }
        starts
    }

    pub fn start_of<'a>(&'a self, turn: &'a LoggedTurn) -> &'a Start {
        let parent = session_of(turn).filter(|_| turn.details.delegated);
        parent.and_then(|parent| self.sessions.get(&parent)).unwrap_or(&turn.start)
    }

    pub fn of_start(&mut self, start: &Start) -> Project {
        let find = || project::of_log(&start.folder, start.remote.as_deref());
        self.found.entry(start.clone()).or_insert_with(find).clone()
    }

    pub fn of_workspace(&mut self, workspace: &str) -> Project {
        self.of_start(&Start { folder: workspace.to_owned(), remote: None })
    }

    /// A turn that ran in another work tree of the repository has its paths relative to that.
    pub fn of_turn(&mut self, turn: &LoggedTurn) -> Project {
        let start = self.start_of(turn).clone();
        let (first, own) = (self.of_start(&start), self.of_workspace(&turn.folder));
        if own.repository.is_some() && own.repository == first.repository {
            Project { folder: own.folder, ..first }
        } else {
            first
        }
    }
}
