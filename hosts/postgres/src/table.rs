//! The one table and its statements. A row's `member` is empty if the whole team shares it.

use std::collections::BTreeMap;

use pawl_host::store::{Change, Entry, prefix_end};
use tokio_postgres::types::Type;
use tokio_postgres::{Client, Row};
use xxhash_rust::xxh3::xxh3_64;

use crate::connection::Answer;

/// Keys with this prefix are each member's own.
pub const PERSONAL: &str = "u/";

/// Posting lists are rewritten often and do not compress, so they stay as they are, in pages with room to spare.
const CREATE: &str = "
    SELECT pg_advisory_xact_lock(hashtext('pawl_kv'));
    CREATE TABLE IF NOT EXISTS pawl_kv (
        member text COLLATE \"C\" NOT NULL, key bytea NOT NULL, value bytea NOT NULL, PRIMARY KEY (member, key)
    ) WITH (fillfactor = 70, toast_tuple_target = 8160);
    ALTER TABLE pawl_kv ALTER value SET STORAGE EXTERNAL";
const GET: &str = "SELECT key, value FROM pawl_kv WHERE member = $1 AND key = ANY($2)";
const SCAN: &str = "SELECT key, value FROM pawl_kv WHERE member = $1 AND key >= $2 AND key < $3 ORDER BY key LIMIT $4";
const WRITE: &str = "
    WITH changes AS (SELECT * FROM unnest($1, $2, $3) AS change (member, key, value)),
    deleted AS (
        DELETE FROM pawl_kv WHERE member IN (SELECT member FROM changes)
        AND key = ANY(ARRAY(SELECT key FROM changes WHERE value IS NULL))
    )
    INSERT INTO pawl_kv SELECT * FROM changes WHERE value IS NOT NULL
    ON CONFLICT (member, key) DO UPDATE SET value = excluded.value WHERE pawl_kv.value <> excluded.value";

#[derive(Debug, Clone)]
pub enum Read {
    Keys(Vec<String>),
    Scan { prefix: String, after: Option<String>, limit: u32 },
}

/// The table as one member sees it.
pub struct Table<'a> {
    pub client: &'a Client,
    pub member: &'a str,
}

fn entry(row: Row) -> Entry {
    (String::from_utf8_lossy(row.get(0)).into_owned(), row.get(1))
}

impl Table<'_> {
    pub async fn create_if_missing(&self) -> Answer<()> {
        let is_missing = self.client.query_typed_one("SELECT to_regclass('pawl_kv') IS NULL", &[]).await?.get(0);
        if is_missing { self.client.batch_execute(CREATE).await } else { Ok(()) }
    }

    fn owner(&self, key: &str) -> &str {
        if key.starts_with(PERSONAL) { self.member } else { "" }
    }

    /// Holds a scope, named by its prefix, until the transaction ends.
    pub async fn lock(&self, scope: &str) -> Answer<()> {
        let number = xxh3_64(format!("pawl\0{}\0{scope}", self.owner(scope)).as_bytes()).cast_signed();
        self.client.query_typed("SELECT pg_advisory_xact_lock($1)", &[(&number, Type::INT8)]).await.map(drop)
    }

    /// The entries that exist, in order.
    pub async fn read(&self, read: &Read) -> Answer<Vec<Entry>> {
        let mut entries = Vec::new();
        for owner in ["", self.member] {
            entries.extend(self.read_of(owner, read).await?.into_iter().map(entry));
        }
        entries.sort();
        if let Read::Scan { limit, .. } = read {
            entries.truncate(*limit as usize);
        }
        Ok(entries)
    }

    async fn read_of(&self, owner: &str, read: &Read) -> Answer<Vec<Row>> {
        match read {
            Read::Keys(keys) if keys.iter().any(|key| self.owner(key) == owner) => {
                let keys: Vec<_> = keys.iter().map(String::as_bytes).collect();
                self.client.query_typed(GET, &[(&owner, Type::TEXT), (&keys, Type::BYTEA_ARRAY)]).await
            }
            Read::Scan { prefix, after, limit } if self.owner(prefix) == owner || PERSONAL.starts_with(prefix) => {
                // No key holds a NUL, so this is the first that could follow.
                let start = after.iter().map(|after| format!("{after}\0")).fold(prefix.clone(), String::max);
                let (start, end, limit) = (start.as_bytes(), prefix_end(prefix), i64::from(*limit));
                let range = [(&owner as _, Type::TEXT), (&start as _, Type::BYTEA), (&end as _, Type::BYTEA)];
                self.client.query_typed(SCAN, &[&range[..], &[(&limit as _, Type::INT8)]].concat()).await
            }
            _ => Ok(Vec::new()),
        }
    }

    pub async fn write(&self, changes: &[Change]) -> Answer<()> {
        // One statement may touch a row only once, so the last change to each key stands.
        let last: BTreeMap<_, _> = changes.iter().map(|(key, value)| (key.as_str(), value.as_deref())).collect();
        let owners: Vec<_> = last.keys().map(|key| self.owner(key)).collect();
        let (keys, values): (Vec<_>, Vec<_>) = last.into_iter().map(|(key, value)| (key.as_bytes(), value)).unzip();
        let columns =
            [(&owners as _, Type::TEXT_ARRAY), (&keys as _, Type::BYTEA_ARRAY), (&values as _, Type::BYTEA_ARRAY)];
        self.client.execute_typed(WRITE, &columns).await.map(drop)
    }
}
