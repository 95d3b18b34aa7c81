//! Has the component index again what another release wrote, after a backup.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use pawl_host::store::SqliteStore;
use pawl_machine::backups::Backups;
use pawl_machine::home::Home;
use pawl_protocol::console::{command, query};

use crate::Client;

const KEPT_BACKUPS: usize = 2;

pub fn backups(home: &Home) -> Backups {
    Backups::new(home, "store.sqlite", KEPT_BACKUPS)
}

pub fn back_up(home: &Home, store: &Path) -> Result<PathBuf> {
    let backup = backups(home).add(|to| Ok(SqliteStore::open(store, Duration::from_secs(60))?.back_up(to)?));
    backup.context("nothing was rebuilt, since the backup failed")
}

/// A team's store is left alone, since nobody here can back it up.
pub fn if_needed(home: &Home, client: &mut Client) -> Result<()> {
    let Some(store) = home.store_file() else { return Ok(()) };
    if !client.query(query::Status {})?.needs_rebuild {
        return Ok(());
    }
    let backup = back_up(home, store)?;
    client.command(command::StoreRebuild {})?;
    // It holds text that the user may later have pawl forget.
    fs::remove_file(&backup).with_context(|| format!("cannot delete {}", backup.display()))
}
