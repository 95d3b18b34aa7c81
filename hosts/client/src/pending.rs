//! Events that met a locked store. Each waits, redacted, in a file of its own, as `docs/internals/hosting.md` says.
//! The component ignores one that it has had, so any number of processes may catch up at once.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use pawl_machine::environment::now;
use pawl_machine::files::{entries, temporary_in};
use pawl_machine::home::{Home, Location};
use pawl_protocol::Values;
use pawl_protocol::console::command::LibrarySync;
use pawl_protocol::console::query::SessionRehearse;
use pawl_protocol::session::{Caller, Effect, Event, EventKind};
use pawl_protocol::settings::{HINTS, RECALL};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::client::with_environment;
use crate::{Client, Patience, is_busy};

/// The wait for the write lock when the agent needs the answer, which can be had without it.
pub const SHORT_WAIT: Duration = Duration::from_millis(25);

/// Past these, looking ahead through a session's kept events would hold the agent up.
const MOST_EARLIER: usize = 300;
const MOST_EARLIER_BYTES: u64 = 16 << 20;
const MOST_FILES: usize = 20_000;

/// The name under which faults are recorded.
const HOST: &str = "pending";

fn short_hash(text: &str) -> String {
    Sha256::digest(text)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// None if another process has handled it meanwhile.
fn read(path: &Path) -> Result<Option<Values>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        bytes => Ok(Some(serde_json::from_slice(&bytes?)?)),
    }
}

/// Whether the fault is the event's own, so that it would hold up the session's others for ever.
fn is_wrong(error: &anyhow::Error) -> bool {
    match error.downcast_ref() {
        Some(pawl_host::Error::Refused { kind, .. }) => kind == "invalid",
        Some(pawl_host::Error::Trap(_)) => true,
        _ => error.is::<serde_json::Error>(),
    }
}

/// Whether a file is one that a host was killed while writing.
fn is_abandoned(file: &Path) -> bool {
    let age = || file.metadata().ok()?.modified().ok()?.elapsed().ok();
    name(file).starts_with('.') && age().is_some_and(|age| age > Duration::from_secs(60))
}

/// The kept events of a store, or of one of its sessions.
pub struct Pending {
    home: Home,
    folder: PathBuf,
    /// How the names of its files begin.
    session: String,
}

impl Pending {
    pub fn of(home: &Home) -> Self {
        let store = match &home.store {
            Location::File(path) => path.to_string_lossy().into_owned(),
            Location::Server(url) => url.clone(),
        };
        Self { home: home.clone(), folder: home.pending().join(short_hash(&store)), session: String::new() }
    }

    fn of_session(home: &Home, caller: &Caller) -> Self {
        Self { session: short_hash(&format!("{}\n{}", caller.harness, caller.session)), ..Self::of(home) }
    }

    /// Oldest first.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut files = entries(&self.folder);
        files.iter().filter(|file| is_abandoned(file)).for_each(|file| _ = fs::remove_file(file));
        files.retain(|file| name(file).starts_with(&self.session) && !name(file).starts_with('.'));
        files.sort_by(|a, b| name(a).split('.').nth(1).cmp(&name(b).split('.').nth(1)));
        files
    }

    /// Handles kept events in order until the time is up or the store fails. Says whether it handled them all.
    pub fn catch_up(&self, client: &mut Client, time: Duration) -> bool {
        let since = Instant::now();
        for file in self.files() {
            if since.elapsed() > time {
                return false;
            }
            let mut handle = |event| Ok(client.pawl.handle(&json!(event).to_string(), now())?);
            match read(&file).and_then(|event| event.map(&mut handle).transpose()) {
                Err(error) if is_wrong(&error) => self.home.record_fault(HOST, &error.context(name(&file).to_owned())),
                Err(_) => return false,
                Ok(_) => {}
            }
            fs::remove_file(file).ok();
        }
        true
    }

    /// None if there are too many.
    fn earlier(&self) -> Option<Vec<Values>> {
        let files = self.files();
        let bytes: u64 = files.iter().filter_map(|file| file.metadata().ok()).map(|metadata| metadata.len()).sum();
        let read_all = || files.iter().filter_map(|file| read(file).ok().flatten()).collect();
        (files.len() <= MOST_EARLIER && bytes <= MOST_EARLIER_BYTES).then(read_all)
    }

    fn keep(&self, id: &str, event: &Values) -> Result<()> {
        ensure!(
            entries(&self.folder).len() < MOST_FILES,
            "{MOST_FILES} events wait for the store, so no more are kept"
        );
        let write = || -> Result<()> {
            let mut file = temporary_in(&self.folder)?;
            file.write_all(json!(event).to_string().as_bytes())?;
            Ok(file.persist(self.folder.join(format!("{}.{id}.json", self.session))).map(drop)?)
        };
        write().with_context(|| format!("cannot keep an event in {}", self.folder.display()))
    }
}

/// Takes one session's events to the store, or keeps them while it is locked.
pub struct Courier {
    pending: Pending,
    /// Once the lock has been waited for in vain, it is not waited for again.
    pub is_locked: bool,
    /// False if the store could not even be opened. The client's is then an empty one.
    pub can_read: bool,
    /// What the library holds, if the store could not be told.
    pub library: Option<LibrarySync>,
}

impl Courier {
    pub fn new(home: &Home, caller: &Caller) -> Self {
        Self { pending: Pending::of_session(home, caller), is_locked: false, can_read: true, library: None }
    }

    /// The session's events that are still kept, after one try at handling them.
    pub fn earlier(&mut self, client: &mut Client) -> Option<Vec<Values>> {
        self.catch_up(client);
        if self.is_locked { self.pending.earlier() } else { Some(Vec::new()) }
    }

    fn catch_up(&mut self, client: &mut Client) {
        client.pawl.store().set_lock_wait(SHORT_WAIT);
        self.is_locked = self.is_locked || !self.can_read || !self.pending.catch_up(client, Patience::Hook.wait());
    }

    pub fn send(&mut self, client: &mut Client, event: &Event) -> Result<Vec<Effect>> {
        use EventKind::{Compaction, FilesGone, Prompt, Start, ToolCall};
        self.catch_up(client);
        if !self.is_locked {
            if !matches!(event.kind, Start { .. } | Compaction {} | Prompt { .. } | ToolCall { .. } | FilesGone { .. })
            {
                client.pawl.store().set_lock_wait(Patience::Hook.wait());
            }
            match client.handle(event) {
                Err(error) if is_busy(&error) => self.is_locked = true,
                effects => return effects,
            }
        }
        self.rehearse(client, event)
    }

    fn rehearse(&mut self, client: &mut Client, event: &Event) -> Result<Vec<Effect>> {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let id = format!("{:013}-{}-{:06}", now(), std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let earlier = self.pending.earlier();
        let is_informed = self.can_read && earlier.is_some();
        let is_cut = matches!(event.kind, EventKind::Cut { .. });
        let mut event: Box<Event> = serde_json::from_value(with_environment(json!(event)))?;
        if !is_informed {
            // The agent gets none of it, so none may be credited.
            event.settings.extend([RECALL, HINTS].map(|setting| (setting.key.to_owned(), false.into())));
        }
        let rehearsal = client.query(SessionRehearse {
            event,
            id: id.clone(),
            earlier: earlier.unwrap_or_default(),
            library: self.library.clone(),
        })?;
        if let Some(Err(error)) = rehearsal.keep.map(|kept| self.pending.keep(&id, &kept)) {
            self.pending.home.record_fault(HOST, &error);
        }
        // A loop in a stream is one whatever came before.
        Ok(if is_informed || is_cut { rehearsal.effects } else { Vec::new() })
    }
}
