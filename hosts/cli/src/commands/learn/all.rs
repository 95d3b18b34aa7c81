//! `pawl learn --all`: learns what is new in every harness's logs.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use anyhow::{Result, anyhow};
use pawl_client::{Client, input};
use pawl_harness::logs::Start;
use pawl_host::Runtime;
use pawl_machine::home::Home;

use super::Learner;
use super::loops::Finder;
use super::marks::{self, Marks};
use super::reading::{Changed, News, Reader};

/// How many projects are learned at once, and how far each reader may be ahead. Together they bound the memory.
const MOST_LANES: usize = 2;
const WAITING_TURNS: usize = 3;

/// What the lanes share.
struct Work {
    /// Each project's logs, the oldest first. The project with the most to read is last.
    projects: Mutex<Vec<Vec<Changed>>>,
    /// With `--project`, where its logs begin.
    wanted: Option<BTreeSet<Start>>,
    marks: Mutex<Marks>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Learner<'_> {
    pub(super) fn all(&mut self, home: &Home, runtime: &Runtime, logs: Vec<PathBuf>) -> Result<()> {
        let mut marks = Marks::load(&mut self.client, &logs)?;
        if self.args.reflect || self.args.dry_run {
            marks.disregard();
        }
        let with_mark =
            |path: PathBuf| Changed { stamp: marks::stamp(&path), mark: marks.take(&path), path, opening: None };
        let (unchanged, mut changed): (Vec<_>, Vec<_>) =
            logs.into_iter().map(with_mark).partition(|log| log.mark.stamp == Some(log.stamp));
        let has_learned_before = changed.iter().chain(&unchanged).any(|log| !log.mark.turns.is_empty());
        let wanted = self.survey_logs(&mut changed, &unchanged)?;
        if self.args.dry_run {
            return self.show_projects(wanted.as_ref(), false);
        }

        self.progress = input::progress(&Vec::from_iter(changed.iter().map(|log| log.path.clone())));
        let work = Work { projects: self.by_project(changed)?.into(), wanted, marks: marks.into() };
        self.places.forget_counts();
        let outcome = self.in_lanes(home, runtime, &work);
        self.progress.finish_and_clear();
        outcome?;
        locked(&work.marks).save(&mut self.client)?;
        self.show_projects(work.wanted.as_ref(), has_learned_before)
    }

    fn by_project(&mut self, logs: Vec<Changed>) -> Result<Vec<Vec<Changed>>> {
        let (starts, names) = self.named_starts()?;
        let ids: BTreeMap<&Start, &String> = starts.keys().zip(names.iter().map(|name| &name.id)).collect();
        let mut projects: BTreeMap<Option<&String>, Vec<Changed>> = BTreeMap::new();
        for log in logs {
            let id = log.opening.as_ref().and_then(|opening| ids.get(&opening.start).copied());
            projects.entry(id).or_default().push(log);
        }
        let bytes = |log: &Changed| log.path.metadata().map_or(0, |metadata| metadata.len());
        let mut projects = Vec::from_iter(projects.into_values());
        projects.sort_by_cached_key(|logs| logs.iter().map(bytes).sum::<u64>());
        Ok(projects)
    }

    fn lane(&self, home: &Home, runtime: &Runtime) -> Result<Self> {
        let client = if self.stores { Client::for_bulk_work(home)? } else { Client::without_store(runtime) };
        let (places, progress) = (self.places.clone(), self.progress.clone());
        Ok(Self { client, loops: Finder::new(runtime), chosen: None, places, progress, turns: 0, stored: 0, ..*self })
    }

    /// Projects share next to nothing in the store, so they are learned side by side.
    fn in_lanes(&mut self, home: &Home, runtime: &Runtime, work: &Work) -> Result<()> {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let count = cores.min(MOST_LANES).min(locked(&work.projects).len());
        let mut lanes: Vec<Self> = (0..count).map(|_| self.lane(home, runtime)).collect::<Result<_>>()?;
        let outcome = thread::scope(|scope| {
            let threads = Vec::from_iter(lanes.iter_mut().map(|lane| scope.spawn(|| lane.work_through(runtime, work))));
            threads.into_iter().try_for_each(|thread| thread.join().map_err(|_| anyhow!("learning panicked"))?)
        });
        for lane in lanes {
            (self.turns, self.stored) = (self.turns + lane.turns, self.stored + lane.stored);
            self.places.add_counts(lane.places);
        }
        outcome
    }

    fn work_through(&mut self, runtime: &Runtime, work: &Work) -> Result<()> {
        let logs = std::iter::from_fn(|| locked(&work.projects).pop()).flatten();
        let (sender, news) = sync_channel(WAITING_TURNS);
        let reader = Reader::new(runtime, self.progress.clone(), sender);
        thread::scope(|scope| {
            scope.spawn(|| reader.run(logs));
            self.learn_news(news, work).inspect_err(|_| locked(&work.projects).clear())
        })
    }

    fn learn_news(&mut self, news: Receiver<Result<News>>, work: &Work) -> Result<()> {
        let mut left_out = Vec::new();
        for item in news {
            match item? {
                News::Turn(turn, digest) => {
                    let start = self.places.start_of(&turn);
                    if work.wanted.as_ref().is_none_or(|wanted| wanted.contains(start)) && self.is_recent(&turn) {
                        self.places.note(&turn, true);
                        self.logged(*turn)?;
                    } else {
                        left_out.push(digest);
                    }
                }
                News::End(_, None) => left_out.clear(),
                News::End(log, Some(mut mark)) => {
                    for digest in left_out.drain(..) {
                        mark.turns.remove(&digest);
                        (mark.stamp, mark.resume) = (None, None);
                    }
                    locked(&work.marks).set(&mut self.client, &log, mark)?;
                }
            }
        }
        Ok(())
    }
}
