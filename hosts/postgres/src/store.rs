//! Transactions in which writers to different projects never wait for each other's work.
//!
//! A writer locks a project when it first reads from it, so writers to one project take turns. It reads all else,
//! such as its member's settings, without a lock, and checks just before it writes that none of that has changed.
//! PostgreSQL's own serializable level would not do: past a few dozen pages it watches the whole table.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use futures_util::future::try_join_all;
use pawl_host::store::{Access, Change, Entry, Store, StoreError, StoreResult};

use crate::address::Address;
use crate::connection::{Answer, Connection};
use crate::table::{PERSONAL, Read, Table};

/// How long the server may take to answer, whatever the wait: a handshake over a distance needs this much.
const ANSWER_TIME: std::ops::RangeInclusive<Duration> = Duration::from_secs(1)..=Duration::from_secs(15);

/// A longer wait is made of several tries, since waiting counts against the component's deadline.
const LOCK_TIME: Duration = Duration::from_secs(2);

/// A store on a server that a team shares. Its calls block, so async code makes them on a blocking thread.
pub struct PostgresStore {
    address: Address,
    connection: Connection,
    member: String,
    wait: Duration,
    lock_wait: Duration,
    transaction: Transaction,
    /// When the first try of the current call began.
    trying_since: Instant,
}

struct Transaction {
    access: Access,
    began: Instant,
    locked: BTreeSet<String>,
    /// What a writer read without a lock, and what it found.
    unchecked: Vec<(Read, Vec<Entry>)>,
}

impl Transaction {
    fn new(access: Access) -> Self {
        Self { access, began: Instant::now(), locked: BTreeSet::new(), unchecked: Vec::new() }
    }
}

/// `p/ID/`, for a key or prefix within a project.
fn project(key: &str) -> Option<&str> {
    let id_length = key.strip_prefix("p/")?.find('/')?;
    Some(&key[..id_length + "p//".len()])
}

fn scope(key: &str) -> &str {
    project(key).unwrap_or(if key.starts_with(PERSONAL) { PERSONAL } else { "" })
}

fn answer_time(wait: Duration) -> Duration {
    wait.clamp(*ANSWER_TIME.start(), *ANSWER_TIME.end())
}

impl PostgresStore {
    /// Connects, and makes the table `pawl_kv` if need be. Projects are shared by all; what is personal is kept
    /// under the name `member`. A writer waits up to `wait` for others.
    pub fn open(url: &str, member: &str, wait: Duration) -> StoreResult<Self> {
        if member.is_empty() {
            return Err(StoreError::Failed("a member of a PostgreSQL store needs a name".to_owned()));
        }
        let address = Address::parse(url)?;
        let connection = Connection::open(&address, answer_time(wait))?;
        let (transaction, trying_since) = (Transaction::new(Access::Read), Instant::now());
        let mut store =
            Self { address, connection, member: member.to_owned(), wait, lock_wait: wait, transaction, trying_since };
        store.ask(async |table| table.create_if_missing().await)?;
        Ok(store)
    }

    fn lock_time(&self) -> Duration {
        // To PostgreSQL, zero means for ever.
        self.lock_wait.clamp(Duration::from_millis(1), LOCK_TIME)
    }

    fn ask<T>(&mut self, question: impl AsyncFnOnce(Table) -> Answer<T>) -> StoreResult<T> {
        let (limit, member) = (answer_time(self.wait) + self.lock_time(), &self.member);
        self.connection.ask(limit, async |client| question(Table { client, member }).await)
    }

    fn run(&mut self, sql: &str) -> StoreResult<()> {
        self.ask(async |table| table.client.batch_execute(sql).await)
    }

    fn lock<'a>(&mut self, scopes: impl Iterator<Item = &'a str>) -> StoreResult<()> {
        for scope in scopes.collect::<BTreeSet<_>>() {
            if self.transaction.locked.insert(scope.to_owned()) {
                self.ask(async |table| table.lock(scope).await)?;
            }
        }
        Ok(())
    }

    fn read(&mut self, read: Read) -> StoreResult<Vec<Entry>> {
        let keys = match &read {
            Read::Keys(keys) => keys,
            Read::Scan { prefix, .. } => std::slice::from_ref(prefix),
        };
        let is_writer = self.transaction.access == Access::Write;
        if is_writer {
            self.lock(keys.iter().filter_map(|key| project(key)))?;
        }
        let entries = self.ask(async |table| table.read(&read).await)?;
        if is_writer && keys.iter().any(|key| project(key).is_none()) {
            self.transaction.unchecked.push((read, entries.clone()));
        }
        Ok(entries)
    }

    fn check_reads(&mut self) -> StoreResult<()> {
        let (reads, before): (Vec<_>, Vec<_>) = self.transaction.unchecked.drain(..).unzip();
        // Started together, the reads share one round trip.
        let now = self.ask(async |table| try_join_all(reads.iter().map(|read| table.read(read))).await)?;
        if now == before { Ok(()) } else { Err(StoreError::Busy) }
    }
}

impl Store for PostgresStore {
    fn begin(&mut self, access: Access) -> StoreResult<()> {
        self.transaction = Transaction::new(access);
        let begin = match access {
            Access::Read => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY".to_owned(),
            // The second limit frees the locks of a machine that has dropped off the network.
            Access::Write => format!(
                "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = {};
                 SET LOCAL idle_in_transaction_session_timeout = '30s'",
                self.lock_time().as_millis()
            ),
        };
        let was_open = self.connection.is_open();
        match self.run(&begin) {
            // The server has restarted since the last call. One that has only just timed out gets no second wait.
            Err(_) if !was_open || self.connection.is_open() => {
                self.connection = Connection::open(&self.address, answer_time(self.wait))?;
                self.run(&begin)
            }
            begun => begun,
        }
    }

    fn commit(&mut self) -> StoreResult<()> {
        self.check_reads()?;
        self.run("COMMIT")
    }

    fn rollback(&mut self) {
        // It fails only when the connection is lost, and then the server rolls back.
        self.run("ROLLBACK").ok();
    }

    fn get_many(&mut self, keys: &[String]) -> StoreResult<Vec<Option<Vec<u8>>>> {
        let found: BTreeMap<_, _> = self.read(Read::Keys(keys.to_vec()))?.into_iter().collect();
        Ok(keys.iter().map(|key| found.get(key).cloned()).collect())
    }

    fn scan(&mut self, prefix: &str, after: Option<&str>, limit: u32) -> StoreResult<Vec<Entry>> {
        self.read(Read::Scan { prefix: prefix.to_owned(), after: after.map(str::to_owned), limit })
    }

    fn write(&mut self, changes: &[Change]) -> StoreResult<()> {
        self.lock(changes.iter().map(|(key, _)| scope(key)))?;
        self.check_reads()?;
        self.ask(async |table| table.write(changes).await)
    }

    fn set_lock_wait(&mut self, wait: Duration) {
        self.lock_wait = wait;
    }

    fn retry_after(&mut self, conflicts: u32) -> Option<Duration> {
        if conflicts == 0 {
            self.trying_since = self.transaction.began;
        }
        // At random, so that the same writers do not meet again.
        let pause = Duration::from_micros(fastrand::u64(..1000 << conflicts.min(6)));
        (self.trying_since.elapsed() + pause < self.lock_wait).then_some(pause)
    }
}
