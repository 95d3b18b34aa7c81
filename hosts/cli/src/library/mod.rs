//! The host's side of the library folder: it reports the files to the component, and applies its intents.

mod apply;
pub mod contents;
mod links;

use std::fs::File;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use pawl_host::platform::{create_private_folder, private_file};
use pawl_host::store::{self, MemoryStore};
use serde_json::{Value, json};

use crate::client::Client;
use crate::home::{Home, Patience};
use links::Links;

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

    /// pawl's entries in the harnesses' skill folders.
    pub fn links(&self) -> Vec<PathBuf> {
        Links::new(&self.folder).map(|links| links.entries().0).unwrap_or_default()
    }

    pub fn missing_links(&self) -> Vec<PathBuf> {
        Links::new(&self.folder).map(|links| links.missing()).unwrap_or_default()
    }

    pub fn unlink(&self, name: &str) -> Result<()> {
        Links::new(&self.folder)?.remove(name)
    }

    fn sync_request(&self) -> Result<Value> {
        let foreign = Links::new(&self.folder)?.entries().1;
        Ok(json!({ "op": "library.sync", "files": contents::reported(&self.folder)?, "foreign": foreign }))
    }

    /// Finishes any change that was begun, and tells the component what the folder holds.
    pub fn sync(&self, client: &mut Client) -> Result<()> {
        let Some(_lock) = self.lock(SHORT_WAIT)? else { return Ok(()) };
        self.apply_waiting(client)?;
        if client.command(self.sync_request()?)?["work"] == true { self.apply_waiting(client) } else { Ok(()) }
    }

    /// Sends a command that may change the library, and applies the change.
    pub fn command(&self, client: &mut Client, request: Value) -> Result<Value> {
        let _lock = self.lock(WAIT)?.context("another pawl is changing the library; try again")?;
        let start = Instant::now();
        while self.apply_waiting(client).and_then(|()| client.command(self.sync_request()?))?["work"] == true {
            anyhow::ensure!(start.elapsed() < WAIT, "another pawl is changing the library; try again");
            std::thread::sleep(Duration::from_millis(100));
        }
        let answer = client.command(request)?;
        self.apply_waiting(client)?;
        Ok(answer)
    }

    /// A client for reading that knows the files as they are now. It writes only to pick up an edit or finish a
    /// change. Where it cannot, as under a sandbox, it reads a copy of the store.
    pub fn reader(&self) -> Result<Client> {
        let mut client = self.home.reader()?;
        let news = client.query(json!({ "op": "preview", "command": self.sync_request()? }))?;
        if news["changed"] == false && news["work"] == false {
            return Ok(client);
        }
        let synced = self.home.client(Patience::Command).and_then(|mut client| self.sync(&mut client).map(|()| client));
        synced.or_else(|_| self.scratch_copy())
    }

    /// A client over a copy of the store in memory, in step with the files.
    pub fn scratch_copy(&self) -> Result<Client> {
        let copy: MemoryStore = store::dump(self.home.reader()?.pawl.store())?.into_iter().collect();
        let mut client = Client::new(&self.home.runtime()?, Box::new(copy));
        client.command(self.sync_request()?)?;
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
        while let Some(job) = client.next_job(json!({ "files": true, "locked": true }))? {
            let error = apply::all(&self.folder, &job["ops"]).err().map(|error| format!("{error:#}"));
            client.complete_job(json!({ "id": job["id"], "error": error }))?;
            if let Some(error) = error {
                bail!("a change to the library failed, and the next command will try it again: {error}");
            }
        }
        Ok(())
    }
}
