//! Answers console requests as the commands do, with the library's files kept in step.

use anyhow::Result;
use pawl_host::Runtime;
use serde_json::Value;

use crate::client::Client;
use crate::home::{Home, Patience};
use crate::library::Library;

pub struct Desk {
    home: Home,
    runtime: Runtime,
}

/// The user's profile and lessons are files of the library too.
fn concerns_library(request: &Value) -> bool {
    let op = request["command"]["op"].as_str().or(request["op"].as_str()).unwrap_or_default();
    op.starts_with("skills.") || ["status", "import", "export", "memory.forget", "memory.edit"].contains(&op)
}

impl Desk {
    pub fn new(home: Home) -> Result<Self> {
        Ok(Self { runtime: home.runtime()?, home })
    }

    /// Opened for each request, so that a store which was repaired or restarted is found again.
    fn client(&self) -> Result<Client> {
        Ok(Client::new(&self.runtime, self.home.open_store(Patience::Command)?))
    }

    pub fn query(&self, request: Value) -> Result<Value> {
        let mut client = self.client()?;
        if concerns_library(&request) {
            Library::new(&self.home).sync(&mut client)?;
        }
        client.query(request)
    }

    pub fn command(&self, request: Value) -> Result<Value> {
        let (mut client, library) = (self.client()?, Library::new(&self.home));
        if concerns_library(&request) {
            return library.command(&mut client, request);
        }
        let answer = client.command(request)?;
        if answer["work"] == true {
            library.sync(&mut client)?;
        }
        Ok(answer)
    }
}
