//! Gets at the component and the store of a home.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use pawl_host::store::{SqliteStore, Store, StoreError};
use pawl_host::{Options, Runtime};
use pawl_machine::environment::variable;
use pawl_machine::home::{Home, Location};
use pawl_postgres::PostgresStore;

use crate::Client;
use crate::optimistic::Optimistic;
use crate::pending::Pending;

/// How long to wait for a store that is locked or slow to answer.
#[derive(Debug, Clone, Copy)]
pub enum Patience {
    /// A person is waiting, and would rather wait than fail.
    Command,
    /// An agent is waiting. What is missed is caught up later.
    Hook,
}

impl Patience {
    pub(crate) fn wait(self) -> Duration {
        match self {
            Self::Command => Duration::from_secs(60),
            Self::Hook => Duration::from_millis(250),
        }
    }
}

/// Whether another process was in the way.
pub fn is_busy(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(pawl_host::Error::Store(StoreError::Busy)))
        || error.downcast_ref() == Some(&StoreError::Busy)
}

pub fn runtime() -> Result<Runtime> {
    let mut options = Options::default();
    options.recording = variable("PAWL_RECORD").map(PathBuf::from);
    if let Some(path) = &options.recording {
        eprintln!("pawl: recording to {}, which will hold raw text, secrets included", path.display());
    }
    Ok(Runtime::new(options)?)
}

pub fn open_store(home: &Home, patience: Patience) -> Result<Box<dyn Store>> {
    let wait = patience.wait();
    Ok(match &home.store {
        Location::File(path) => Box::new(SqliteStore::open(path, wait)?),
        Location::Server(url) => Box::new(PostgresStore::open(url, &home.member()?, wait)?),
    })
}

impl Client {
    /// For a command. The events that hooks had to keep come first.
    pub fn open(home: &Home) -> Result<Self> {
        let store = open_store(home, Patience::Command)?;
        let mut client = Self::new(&runtime()?, store);
        Pending::of(home).catch_up(&mut client, Patience::Command.wait());
        Ok(client)
    }

    /// For many writing calls, of which few touch the same records as another client's.
    pub fn for_bulk_work(home: &Home) -> Result<Self> {
        let store = match home.store_file() {
            Some(path) => Box::new(Optimistic::new(SqliteStore::open(path, Patience::Command.wait())?)),
            // A server has a lock for each project.
            None => open_store(home, Patience::Command)?,
        };
        Ok(Self::new(&runtime()?, store))
    }

    /// For a command that only reads. It creates no store, and works where the home cannot be written to.
    pub fn reader(home: &Home) -> Result<Self> {
        let store = match home.store_file() {
            Some(path) if !path.try_exists().with_context(|| path.display().to_string())? => {
                return Ok(Self::without_store(&runtime()?));
            }
            Some(path) => open_store(home, Patience::Command).or_else(|error| {
                SqliteStore::open_read_only(path).map(|store| Box::new(store) as _).map_err(|_| error)
            })?,
            None => open_store(home, Patience::Command)?,
        };
        let mut client = Self::new(&runtime()?, store);
        client.catch_up_if_free(home);
        Ok(client)
    }

    /// Handles the events that hooks had to keep, unless the store is still locked.
    pub(crate) fn catch_up_if_free(&mut self, home: &Home) {
        self.pawl.store().set_lock_wait(Patience::Hook.wait());
        Pending::of(home).catch_up(self, Patience::Command.wait());
        self.pawl.store().set_lock_wait(Patience::Command.wait());
    }
}
