//! Finds what is new in logs, on a thread of its own, while the turns before are being learned.

use std::io::Read;
use std::path::PathBuf;
use std::sync::mpsc::SyncSender;

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use pawl_client::input;
use pawl_client::input::records::{self, Kind};
use pawl_harness::Harness;
use pawl_harness::logs::{self, LoggedTurn, Start};
use pawl_host::Runtime;

use super::loops::Finder;
use super::marks::{self, Mark, Resume};

/// A log that may hold something new.
pub struct Changed {
    pub path: PathBuf,
    pub stamp: u64,
    pub mark: Mark,
    /// None if it has no turn, or holds many sessions.
    pub opening: Option<Opening>,
}

/// A log's first turn, as far as it tells of the others.
#[derive(Clone)]
pub struct Opening {
    pub harness: &'static dyn Harness,
    pub start: Start,
    /// How much comes before it, such as a header.
    pub offset: u64,
}

pub enum News {
    /// With its digest.
    Turn(Box<LoggedTurn>, u64),
    /// A log has been left. It has a mark if it was read to its end.
    End(PathBuf, Option<Mark>),
}

/// The last two turns of a log, from which it can be read on.
#[derive(Default)]
struct Ending {
    turns: [Option<Resume>; 2],
    /// Whether they are a sub-agent's.
    is_delegated: Option<bool>,
    /// Turns that are interleaved cannot be told apart from the middle.
    is_mixed: bool,
}

impl Ending {
    fn add(&mut self, turn: &LoggedTurn) {
        self.is_mixed |= self.turns[1].is_some_and(|last| last.offset >= turn.offset);
        self.is_mixed |= *self.is_delegated.get_or_insert(turn.details.delegated) != turn.details.delegated;
        self.turns = [self.turns[1], Some(Resume { offset: turn.offset, identity: marks::identity(turn) })];
    }

    fn resume(&self) -> Option<Resume> {
        self.turns[0].filter(|_| !self.is_mixed)
    }
}

pub struct Reader {
    loops: Finder,
    progress: ProgressBar,
    news: SyncSender<Result<News>>,
    /// Set once the component or the learner has failed, which is no fault of a log's.
    has_stopped: bool,
}

impl Reader {
    pub fn new(runtime: &Runtime, progress: ProgressBar, news: SyncSender<Result<News>>) -> Self {
        Self { loops: Finder::new(runtime), progress, news, has_stopped: false }
    }

    /// A log that cannot be read costs only a warning.
    pub fn run(mut self, logs: impl Iterator<Item = Changed>) {
        for log in logs {
            let mark = match self.read(&log) {
                Err(error) if self.has_stopped => return drop(self.news.send(Err(error))),
                outcome => outcome.inspect_err(|error| eprintln!("pawl: {error:#}")).ok(),
            };
            if self.news.send(Ok(News::End(log.path, mark))).is_err() {
                return;
            }
        }
    }

    fn read(&mut self, log: &Changed) -> Result<Mark> {
        let mut mark = Mark { stamp: Some(log.stamp), ..log.mark.clone() };
        if let Some((opening, resume)) = log.opening.as_ref().zip(log.mark.resume)
            && self.read_on(log, opening, resume, &mut mark)?
        {
            return Ok(mark);
        }
        let mut ending = Ending::default();
        mark.turns.clear();
        if let (Kind::Log(harness), lines) = records::open(&log.path, &self.progress)? {
            logs::read(harness, &log.path, lines, |turn| {
                ending.add(&turn);
                self.pass_on(turn, &log.mark, &mut mark)
            })?;
        }
        mark.resume = ending.resume().filter(|_| log.opening.is_some());
        Ok(mark)
    }

    /// Reads the header, and then from where pawl stopped. False if another turn is there now, as when the log was
    /// rewritten or numbers its turns from its beginning.
    fn read_on(&mut self, log: &Changed, opening: &Opening, resume: Resume, mark: &mut Mark) -> Result<bool> {
        let header = input::open(&log.path)?.take(opening.offset);
        let lines = header.chain(input::open_from(&log.path, resume.offset, &self.progress)?);
        let (mut ending, mut is_same) = (Ending::default(), false);
        let outcome = logs::read(opening.harness, &log.path, lines, |turn| {
            is_same = is_same || (turn.offset == opening.offset && marks::identity(&turn) == resume.identity);
            ensure!(is_same, "the log has changed");
            let offset = resume.offset + turn.offset.saturating_sub(opening.offset);
            let turn = LoggedTurn { offset, start: opening.start.clone(), ..turn };
            ending.add(&turn);
            self.pass_on(turn, &log.mark, mark)
        });
        mark.resume = ending.resume();
        if is_same { outcome.map(|()| true) } else { Ok(false) }
    }

    fn pass_on(&mut self, mut turn: LoggedTurn, old: &Mark, new: &mut Mark) -> Result<()> {
        let digest = marks::digest(&turn);
        new.turns.insert(digest);
        let own_session = turn.details.session.as_deref().filter(|_| !turn.details.delegated);
        new.sessions.extend(own_session.map(marks::session_hash));
        if old.turns.contains(&digest) {
            return Ok(());
        }
        let sent = self.loops.note_in(&mut turn).and_then(|()| {
            ensure!(self.news.send(Ok(News::Turn(Box::new(turn), digest))).is_ok(), "the learner has stopped");
            Ok(())
        });
        self.has_stopped = sent.is_err();
        sent
    }
}
