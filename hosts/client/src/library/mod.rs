//! The host's side of the library folder: it reports the files to the component, and applies its intents.

mod apply;
pub mod contents;
mod links;
mod unlisted;

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use pawl_host::store::{self, MemoryStore};
use pawl_machine::files::{create_private_folder, private_file};
use pawl_machine::home::Home;
use pawl_protocol::console::command::LibrarySync;
use pawl_protocol::console::query::SkillsList;
use pawl_protocol::console::{Command, Operation, Request};
use pawl_protocol::jobs::{Job, JobResult, SkillPlaces, Worker};
use pawl_protocol::library::SkillState;
use serde_json::Value;

use self::links::Links;
use crate::client::as_json;
use crate::{Client, runtime};

/// Longer than the lease of a host that was killed without holding the lock.
const WAIT: Duration = Duration::from_secs(15);
/// For a hook, which can catch up later.
const SHORT_WAIT: Duration = Duration::from_millis(250);

pub struct Library {
    home: Home,
    folder: PathBuf,
}

impl Library {
    pub fn new(home: &Home) -> Self {
        Self { home: home.clone(), folder: home.library() }
    }

    /// By name, the skills that belong to a project. None are known if the store cannot be read.
    fn local_skills(&self) -> BTreeMap<String, SkillPlaces> {
        let has_store = self.home.store_file().is_none_or(|store| store.exists());
        let skills = has_store.then(|| Client::reader(&self.home).ok()?.query(SkillsList {}).ok()).flatten();
        let skills = skills.into_iter().flat_map(|list| list.items);
        let local = skills.filter(|skill| skill.state == SkillState::Enabled && skill.project.is_some());
        local.map(|skill| (skill.name, SkillPlaces { roots: skill.roots, local: true })).collect()
    }

    /// pawl's entries in the harnesses' skill folders, the user's and the projects'.
    pub fn links(&self) -> Vec<PathBuf> {
        Links::new(&self.folder).and_then(|links| links.own(&self.local_skills())).unwrap_or_default()
    }

    pub fn missing_links(&self) -> Vec<PathBuf> {
        Links::new(&self.folder).and_then(|links| links.missing(&self.local_skills())).unwrap_or_default()
    }

    pub fn unlink(&self, name: &str) -> Result<()> {
        Links::new(&self.folder)?.remove(name, self.local_skills().get(name))
    }

    /// Whether an entry of a skill folder is one of pawl's links.
    pub fn has_link(&self, entry: &Path) -> Result<bool> {
        Ok(Links::new(&self.folder)?.is_own(entry))
    }

    pub fn unlink_in(&self, root: &Path, name: &str) -> Result<()> {
        Links::new(&self.folder)?.remove_in(root, name)
    }

    /// Applies the changes that wait, unless another pawl is doing so.
    pub fn finish_changes(&self, client: &mut Client) -> Result<()> {
        self.lock(SHORT_WAIT)?.map_or(Ok(()), |_lock| self.apply_waiting(client))
    }

    pub fn report(&self) -> Result<LibrarySync> {
        Ok(LibrarySync { foreign: Links::new(&self.folder)?.entries().1, ..contents::reported(&self.folder)? })
    }

    /// The files that are not UTF-8 text, and so are neither read nor written.
    pub fn unreadable(&self) -> Vec<PathBuf> {
        let paths = contents::reported(&self.folder).map(|report| report.unreadable).unwrap_or_default();
        paths.iter().map(|path| self.folder.join(path)).collect()
    }

    /// Finishes any change that was begun, and tells the component what the folder holds.
    pub fn sync(&self, client: &mut Client) -> Result<()> {
        let Some(_lock) = self.lock(SHORT_WAIT)? else { return Ok(()) };
        self.apply_waiting(client)?;
        if client.command(self.report()?)?.work { self.apply_waiting(client) } else { Ok(()) }
    }

    /// Sends a command that may change the library, and applies the change.
    pub fn command<O: Operation + Into<Command>>(
        &self,
        client: &mut Client,
        request: impl Into<Request<O>>,
    ) -> Result<O::Answer> {
        Ok(serde_json::from_value(self.command_json(client, as_json::<Command>(request.into()))?)?)
    }

    pub(crate) fn command_json(&self, client: &mut Client, request: Value) -> Result<Value> {
        let _lock = self.lock(WAIT)?.context("another pawl is changing the library; try again")?;
        let start = Instant::now();
        while self.apply_waiting(client).and_then(|()| client.command(self.report()?))?.work {
            anyhow::ensure!(start.elapsed() < WAIT, "another pawl is changing the library; try again");
            std::thread::sleep(Duration::from_millis(100));
        }
        let answer = client.command_json(request)?;
        self.apply_waiting(client)?;
        Ok(answer)
    }

    /// Whether a sync would do anything. Asking takes no write lock.
    pub(crate) fn has_news(&self, client: &mut Client) -> Result<bool> {
        let news = client.preview(self.report()?)?;
        Ok(news.changed || news.work)
    }

    /// A client for reading that knows the files as they are now. It writes only to pick up an edit or finish a
    /// change. Where it cannot, as under a sandbox, it reads a copy of the store.
    pub fn reader(&self) -> Result<Client> {
        let mut client = Client::reader(&self.home)?;
        if !self.has_news(&mut client)? {
            return Ok(client);
        }
        let synced = Client::open(&self.home).and_then(|mut client| self.sync(&mut client).map(|()| client));
        synced.or_else(|_| self.scratch_copy())
    }

    /// A client over a copy of the store in memory, in step with the files.
    pub fn scratch_copy(&self) -> Result<Client> {
        let copy: MemoryStore = store::dump(Client::reader(&self.home)?.pawl.store())?.into_iter().collect();
        let mut client = Client::new(&runtime()?, Box::new(copy));
        client.command(self.report()?)?;
        Ok(client)
    }

    fn lock(&self, wait: Duration) -> Result<Option<File>> {
        let path = self.folder.join(".lock");
        let file =
            create_private_folder(&self.folder).and_then(|()| private_file().append(true).create(true).open(&path));
        let (file, start) = (file.with_context(|| format!("cannot write {}", path.display()))?, Instant::now());
        while file.try_lock().is_err() {
            if start.elapsed() > wait {
                return Ok(None);
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(Some(file))
    }

    fn apply_waiting(&self, client: &mut Client) -> Result<()> {
        let worker = Worker { files: true, locked: true, ..Worker::default() };
        while let Some(Job::Files { id, ops, places }) = client.next_job(&worker)? {
            let error = apply::all(&self.folder, ops, &places).err().map(|error| format!("{error:#}"));
            client.complete_job(&JobResult { id, error: error.clone(), ..JobResult::default() })?;
            if let Some(error) = error {
                bail!("a change to the library failed, and the next command will try it again: {error}");
            }
        }
        Ok(())
    }
}
