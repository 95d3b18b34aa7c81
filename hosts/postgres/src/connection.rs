//! A blocking connection on which everything has a time limit, since a server may accept and then say nothing.

use std::error::Error;
use std::time::Duration;

use pawl_host::store::{StoreError, StoreResult};
use tokio::runtime::{Builder, Runtime};
use tokio_postgres::Client;
use tokio_postgres::error::SqlState;

use crate::address::Address;

const CONFLICTS: [SqlState; 3] =
    [SqlState::LOCK_NOT_AVAILABLE, SqlState::T_R_DEADLOCK_DETECTED, SqlState::T_R_SERIALIZATION_FAILURE];

pub type Answer<T> = Result<T, tokio_postgres::Error>;

pub struct Connection {
    /// None only while it is dropped.
    runtime: Option<Runtime>,
    /// None after a time-out, when the server's state is unknown.
    client: Option<Client>,
    name: String,
}

pub fn causes(error: &(dyn Error + 'static)) -> String {
    let causes = std::iter::successors(Some(error), |&error| error.source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

impl Connection {
    pub fn open(address: &Address, limit: Duration) -> StoreResult<Self> {
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| StoreError::Failed(error.to_string()))?;
        let mut connection = Self { runtime: Some(runtime), client: None, name: address.name.clone() };
        let connect = async {
            let (client, driver) = address.config.connect(address.tls.clone()).await?;
            tokio::spawn(driver);
            Ok(client)
        };
        connection.client = Some(connection.within(limit, connect)??);
        Ok(connection)
    }

    /// False once it has timed out.
    pub fn is_open(&self) -> bool {
        self.client.is_some()
    }

    pub fn ask<T>(&mut self, limit: Duration, question: impl AsyncFnOnce(&Client) -> Answer<T>) -> StoreResult<T> {
        let client = self.client.take().ok_or_else(|| self.failure("the connection was lost"))?;
        let answer = self.within(limit, question(&client))?;
        self.client = Some(client);
        answer
    }

    /// The outer error is a time-out.
    fn within<T>(&self, limit: Duration, work: impl Future<Output = Answer<T>>) -> StoreResult<StoreResult<T>> {
        let runtime = self.runtime.as_ref().expect("it is taken only on drop");
        let answer = runtime.block_on(async { tokio::time::timeout(limit, work).await });
        let answer = answer.map_err(|_| self.failure(&format!("no answer within {limit:?}")))?;
        Ok(answer.map_err(|error| match error.code() {
            Some(code) if CONFLICTS.contains(code) => StoreError::Busy,
            _ => self.failure(&causes(&error)),
        }))
    }

    fn failure(&self, cause: &str) -> StoreError {
        StoreError::Failed(format!("{}: {cause}", self.name))
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // Otherwise it would wait for a name server that does not answer.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}
