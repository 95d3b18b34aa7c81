//! Answers the page's requests as the commands do, with the library's files kept in step.

use anyhow::Result;
use pawl_host::Runtime;
use pawl_host::store::Access;
use pawl_machine::home::Home;
use pawl_protocol::Project;
use pawl_protocol::console::needs_sync;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::library::Library;
use crate::pending::Pending;
use crate::{Client, Patience, brief, held_back, open_store, runtime, share};

pub struct PageConsole {
    home: Home,
    runtime: Runtime,
}

#[derive(Deserialize)]
struct BriefRequest {
    project: Project,
    harness: String,
}

fn read<T: DeserializeOwned>(request: Value) -> Result<T> {
    T::deserialize(request).map_err(|error| share::refusal("invalid", error.to_string()))
}

fn concerns_library(request: &Value) -> bool {
    needs_sync(request["command"]["op"].as_str().or(request["op"].as_str()).unwrap_or_default())
}

impl PageConsole {
    pub fn new(home: Home) -> Result<Self> {
        Ok(Self { runtime: runtime()?, home })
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

    /// A client that knows the library's files as they are now.
    fn synced_client(&self) -> Result<Client> {
        let (mut client, library) = (self.client()?, Library::new(&self.home));
        if library.has_news(&mut client)? {
            library.sync(&mut client)?;
        }
        Ok(client)
    }

    pub fn query(&self, request: Value) -> Result<Value> {
        if concerns_library(&request) { self.synced_client()? } else { self.client()? }.query_json(request)
    }

    pub fn brief(&self, request: Value) -> Result<Value> {
        let BriefRequest { project, harness } = read(request)?;
        Ok(json!(brief::of_next_session(&mut self.synced_client()?, &project, &harness)?))
    }

    pub fn share(&self, request: Value) -> Result<Value> {
        Ok(json!(share::share(&self.home, &mut self.synced_client()?, &read(request)?)?))
    }

    pub fn command(&self, request: Value) -> Result<Value> {
        if request["wait"] == false {
            self.require_free()?;
        }
        let (mut client, library) = (self.client()?, Library::new(&self.home));
        // Forgetting must reach them.
        Pending::of(&self.home).catch_up(&mut client, Patience::Command.wait());
        let is_synced = concerns_library(&request);
        let answer =
            if is_synced { library.command_json(&mut client, request)? } else { client.command_json(request)? };
        if answer["work"] == true && !is_synced {
            library.sync(&mut client)?;
        }
        held_back::refresh(&self.home, &mut client)?;
        Ok(answer)
    }
}
