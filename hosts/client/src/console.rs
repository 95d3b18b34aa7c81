//! Answers the page's requests as the commands do, with the library's files kept in step.

use anyhow::Result;
use pawl_host::Runtime;
use pawl_host::store::Access;
use pawl_machine::home::Home;
use pawl_protocol::console::needs_sync;
use serde_json::Value;

use crate::library::Library;
use crate::pending::Pending;
use crate::{Client, Patience, open_store, runtime};

pub struct PageConsole {
    home: Home,
    runtime: Runtime,
}

fn concerns_library(request: &Value) -> bool {
    needs_sync(request["command"]["op"].as_str().or(request["op"].as_str()).unwrap_or_default())
}

impl PageConsole {
    pub fn new(home: Home) -> Result<Self> {
        Ok(Self { runtime: runtime(&home)?, home })
    }

    /// Opened for each request, so that a store which was repaired or restarted is found again.
    fn client(&self) -> Result<Client> {
        let mut client = Client::new(&self.runtime, open_store(&self.home, Patience::Command)?);
        client.catch_up_if_free(&self.home);
        Ok(client)
    }

    /// Fails at once if the store is locked, so that the page can wait in a way that the user can cancel.
    fn require_free(&self) -> Result<()> {
        let mut store = open_store(&self.home, Patience::Hook)?;
        store.begin(Access::Write)?;
        store.rollback();
        Ok(())
    }

    pub fn query(&self, request: Value) -> Result<Value> {
        let mut client = self.client()?;
        let library = Library::new(&self.home);
        if concerns_library(&request) && library.has_news(&mut client)? {
            library.sync(&mut client)?;
        }
        client.query_json(request)
    }

    pub fn command(&self, request: Value) -> Result<Value> {
        if request["wait"] == false {
            self.require_free()?;
        }
        let (mut client, library) = (self.client()?, Library::new(&self.home));
        // Forgetting must reach them.
        Pending::of(&self.home).catch_up(&mut client, Patience::Command.wait());
        if concerns_library(&request) {
            return library.command_json(&mut client, request);
        }
        let answer = client.command_json(request)?;
        if answer["work"] == true {
            library.sync(&mut client)?;
        }
        Ok(answer)
    }
}
