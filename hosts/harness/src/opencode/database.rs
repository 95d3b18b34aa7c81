//! opencode's SQLite file as JSON Lines, a message at a time. The file also holds logins, so it is opened only for
//! reading, and no table is read but those that are named here.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use anyhow::Result;
use rusqlite::{Connection, OpenFlags};
use serde_json::{Value, json};

use crate::logs::json::parse;

/// The tables and queries of one version.
struct Schema {
    sessions: &'static str,
    messages: &'static str,
    /// The ids of a session's messages, in order.
    ids: &'static str,
    /// A message's kind and data.
    message: &'static str,
    /// The data of its parts, where they have a table of their own.
    parts: Option<&'static str>,
}

const SCHEMAS: [Schema; 2] = [
    Schema {
        sessions: "session",
        messages: "message",
        ids: "SELECT id FROM message WHERE session_id = ? ORDER BY time_created, id",
        message: "SELECT NULL, CAST(data AS BLOB) FROM message WHERE id = ?",
        parts: Some("SELECT CAST(data AS BLOB) FROM part WHERE message_id = ? ORDER BY id"),
    },
    Schema {
        sessions: "session_v2",
        messages: "session_message",
        ids: "SELECT id FROM session_message WHERE session_id = ? ORDER BY seq",
        message: "SELECT type, CAST(data AS BLOB) FROM session_message WHERE id = ?",
        parts: None,
    },
];

struct Session {
    schema: &'static Schema,
    id: String,
    header: Value,
    created: i64,
    /// When its newest message was written.
    written: i64,
}

struct Rows {
    connection: Connection,
    sessions: VecDeque<Session>,
    /// What is left of the session that is being read.
    messages: VecDeque<(&'static Schema, String)>,
    line: Cursor<Vec<u8>>,
}

/// Version 2 copies the sessions of version 1 under the same ids, so each is read where it went on last.
fn sessions(connection: &Connection, schemas: &[&'static Schema]) -> Result<VecDeque<Session>> {
    let mut newest: BTreeMap<String, Session> = BTreeMap::new();
    for &schema in schemas {
        let Schema { sessions, messages, .. } = schema;
        let mut query = connection.prepare(&format!(
            "SELECT s.id, s.parent_id, s.directory, s.time_created, max(m.time_created)
             FROM {sessions} s JOIN {messages} m ON m.session_id = s.id GROUP BY s.id"
        ))?;
        let mut rows = query.query([])?;
        while let Some(row) = rows.next()? {
            let (id, parent, folder): (String, Option<String>, Option<String>) =
                (row.get(0)?, row.get(1)?, row.get(2)?);
            let (created, written) = (row.get(3).unwrap_or(0), row.get(4).unwrap_or(0));
            if newest.get(&id).is_none_or(|other| other.written < written) {
                let header = json!({ "kind": "session", "id": id, "parent": parent, "folder": folder });
                newest.insert(id.clone(), Session { schema, id, header, created, written });
            }
        }
    }
    let mut sessions: Vec<Session> = newest.into_values().collect();
    sessions.sort_by_key(|session| session.created);
    Ok(sessions.into())
}

/// None if the file has the tables of neither version.
pub fn lines(path: &Path) -> Result<Option<Box<dyn BufRead>>> {
    let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let mut schemas = Vec::new();
    for schema in &SCHEMAS {
        if connection.table_exists(None, schema.sessions)? && connection.table_exists(None, schema.messages)? {
            schemas.push(schema);
        }
    }
    if schemas.is_empty() {
        return Ok(None);
    }
    let sessions = sessions(&connection, &schemas)?;
    Ok(Some(Box::new(BufReader::new(Rows {
        connection,
        sessions,
        messages: VecDeque::new(),
        line: Cursor::default(),
    }))))
}

impl Rows {
    fn next_line(&mut self) -> rusqlite::Result<Option<Value>> {
        if let Some((schema, id)) = self.messages.pop_front() {
            return self.message(schema, &id).map(Some);
        }
        let Some(Session { schema, id, header, .. }) = self.sessions.pop_front() else { return Ok(None) };
        let mut ids = self.connection.prepare_cached(schema.ids)?;
        self.messages = ids.query_map([id], |row| Ok((schema, row.get(0)?)))?.collect::<Result<_, _>>()?;
        Ok(Some(header))
    }

    /// A row that is damaged, or was deleted meanwhile, gives a line that says nothing.
    fn message(&self, schema: &Schema, id: &str) -> rusqlite::Result<Value> {
        let json = |bytes: Option<Vec<u8>>| bytes.and_then(|bytes| parse(&bytes).ok()).unwrap_or_default();
        let mut query = self.connection.prepare_cached(schema.message)?;
        let row = query.query_map([id], |row| Ok((row.get(0)?, json(row.get(1)?))))?.next().transpose()?;
        let (kind, data): (Option<String>, Value) = row.unwrap_or_default();
        let kind = kind.map_or_else(|| data["role"].clone(), Value::from);
        let mut line = json!({ "kind": kind, "id": id, "data": data });
        if let Some(parts) = schema.parts {
            let mut query = self.connection.prepare_cached(parts)?;
            let parts: Vec<Value> = query.query_map([id], |row| row.get(0).map(json))?.collect::<Result<_, _>>()?;
            line["parts"] = parts.into();
        }
        Ok(line)
    }
}

impl Read for Rows {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.fill_buf()?.is_empty() {
            let line = self.next_line().map_err(io::Error::other)?;
            self.line = Cursor::new(line.map(|line| format!("{line}\n").into_bytes()).unwrap_or_default());
        }
        self.line.read(buffer)
    }
}
