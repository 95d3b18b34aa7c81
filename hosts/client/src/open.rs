//! Gets at the component and the store of a home.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use pawl_host::store::{SqliteStore, Store};
use pawl_host::{Options, Runtime};
use pawl_machine::environment::variable;
use pawl_machine::home::{Home, Location};
use pawl_postgres::PostgresStore;

use crate::Client;

/// How long to wait for a store that is locked or slow to answer.
#[derive(Debug, Clone, Copy)]
pub enum Patience {
    /// A person is waiting, and would rather wait than fail.
    Command,
    /// An agent is waiting. What is missed is caught up later.
    Hook,
}

pub fn runtime(home: &Home) -> Result<Runtime> {
    let mut options = Options::cached_in(&home.cache);
    options.recording = variable("PAWL_RECORD").map(PathBuf::from);
    if let Some(path) = &options.recording {
        eprintln!("pawl: recording to {}, which will hold raw text, secrets included", path.display());
    }
    Ok(Runtime::new(options)?)
}

pub fn open_store(home: &Home, patience: Patience) -> Result<Box<dyn Store>> {
    let wait = match patience {
        Patience::Command => Duration::from_secs(60),
        Patience::Hook => Duration::from_millis(250),
    };
    Ok(match &home.store {
        Location::File(path) => Box::new(SqliteStore::open(path, wait)?),
        Location::Server(url) => Box::new(PostgresStore::open(url, &home.member()?, wait)?),
    })
}

impl Client {
    pub fn open(home: &Home, patience: Patience) -> Result<Self> {
        let store = open_store(home, patience)?;
        Ok(Self::new(&runtime(home)?, store))
    }

    /// For a command that only reads. It creates no store, and works where the home cannot be written to.
    pub fn reader(home: &Home) -> Result<Self> {
        let Some(path) = home.store_file() else { return Self::open(home, Patience::Command) };
        if !path.try_exists().with_context(|| path.display().to_string())? {
            return Ok(Self::without_store(&runtime(home)?));
        }
        let read_only = |error| SqliteStore::open_read_only(path).map(|store| Box::new(store) as _).map_err(|_| error);
        Ok(Self::new(&runtime(home)?, open_store(home, Patience::Command).or_else(read_only)?))
    }
}
