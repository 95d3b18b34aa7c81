//! Recording calls and replaying them, in the format of `docs/internals/hosting.md`.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{BufRead, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::store::MemoryStore;
use crate::{Channel, Guard, Pawl, Runtime, platform};

/// What one call read from the store and wrote to it, in base64.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Traffic {
    reads: BTreeMap<String, String>,
    writes: BTreeMap<String, Option<String>>,
}

impl Traffic {
    pub fn read(&mut self, key: &str, value: &[u8]) {
        self.reads.insert(key.to_owned(), BASE64_STANDARD.encode(value));
    }

    pub fn write(&mut self, key: &str, value: Option<&[u8]>) {
        self.writes.insert(key.to_owned(), value.map(|value| BASE64_STANDARD.encode(value)));
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Line {
    pub call: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub watch: Option<String>,
    #[serde(default)]
    pub input: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub now: Option<u64>,
    pub output: Value,
    #[serde(flatten)]
    pub traffic: Traffic,
}

/// A result as a recording holds it. Faults of the store or the engine are not the component's answer.
pub(crate) fn output<T: Serialize>(result: &std::result::Result<T, &Error>) -> Option<Value> {
    match result {
        Ok(value) => Some(json!({ "ok": value })),
        Err(Error::Refused { kind, message }) => Some(json!({ "err": { "kind": kind, "message": message } })),
        Err(_) => None,
    }
}

pub(crate) struct Recorder {
    file: File,
    watches: AtomicU64,
}

impl Recorder {
    pub fn open(path: &Path) -> Result<Self> {
        let file = platform::private_file().append(true).create(true).open(path);
        // Watches are numbered from the clock, as a later process may get this one's id.
        let first = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64;
        Ok(Self {
            file: file.map_err(|error| Error::Recording(format!("{}: {error}", path.display())))?,
            watches: first.into(),
        })
    }

    pub fn watch_name(&self) -> String {
        format!("{}-{}", std::process::id(), self.watches.fetch_add(1, Ordering::Relaxed))
    }

    /// One write for each line, so that processes can share a file.
    pub fn append(&self, line: &Line) -> Result<()> {
        (&self.file)
            .write_all(format!("{}\n", json!(line)).as_bytes())
            .map_err(|error| Error::Recording(format!("the recording cannot be written: {error}")))
    }
}

/// A call that did not go as it was recorded.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Difference {
    /// The line of the recording, from 1.
    pub line: usize,
    /// The call's name.
    pub call: String,
    /// `output`, or the key whose bytes differ.
    pub part: String,
    /// What was recorded.
    pub recorded: Value,
    /// What happened now.
    pub replayed: Value,
}

/// What came of a replay.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Replay {
    /// How many calls the recording holds.
    pub calls: usize,
    /// The first difference, if there was one.
    pub difference: Option<Difference>,
}

/// Runs a recording, comparing each call's result and the bytes that it leaves in the store.
pub fn replay(runtime: &Runtime, recording: impl BufRead) -> Result<Replay> {
    let mut differences = Vec::new();
    let mut calls = 0;
    // Watches are independent, so each is replayed whole once it has been dropped.
    let mut watches: HashMap<String, Vec<(usize, Line)>> = HashMap::new();
    let mut guard = Guard::new(runtime);
    for (text, number) in recording.lines().zip(1..) {
        let text = text.map_err(|error| at(number, error))?;
        let text = text.trim_start_matches('\u{feff}').trim();
        if text.is_empty() {
            continue;
        }
        calls += 1;
        let line: Line = serde_json::from_str(text).map_err(|error| at(number, error))?;
        match line.watch.clone() {
            Some(name) if line.call == "drop" => {
                differences.extend(replay_watch(&mut guard, &watches.remove(&name).unwrap_or_default())?)
            }
            Some(name) => watches.entry(name).or_default().push((number, line)),
            None => differences.extend(replay_call(runtime, number, &line)?),
        }
    }
    for lines in watches.values() {
        differences.extend(replay_watch(&mut guard, lines)?);
    }
    Ok(Replay { calls, difference: differences.into_iter().min_by_key(|difference| difference.line) })
}

fn at(number: usize, cause: impl std::fmt::Display) -> Error {
    Error::Recording(format!("line {number}: {cause}"))
}

/// JavaScript writes the number 1.0 as `1`.
fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(name, value)| b.get(name).is_some_and(|other| is_same(value, other)))
        }
        _ => a == b,
    }
}

fn compare<T: Serialize>(
    number: usize,
    line: &Line,
    result: std::result::Result<T, &Error>,
) -> Result<Option<Difference>> {
    let replayed = output(&result).ok_or_else(|| at(number, result.err().map(Error::to_string).unwrap_or_default()))?;
    Ok((!is_same(&line.output, &replayed)).then(|| Difference {
        line: number,
        call: line.call.clone(),
        part: "output".to_owned(),
        recorded: line.output.clone(),
        replayed,
    }))
}

fn input<T: serde::de::DeserializeOwned>(number: usize, line: &Line) -> Result<T> {
    T::deserialize(&line.input).map_err(|error| at(number, error))
}

fn replay_watch(guard: &mut Guard, lines: &[(usize, Line)]) -> Result<Option<Difference>> {
    #[derive(Deserialize)]
    struct Chunk {
        channel: Channel,
        text: String,
    }
    let Some(((number, open), chunks)) = lines.split_first() else { return Ok(None) };
    let watch = guard.watch(&input::<String>(*number, open)?);
    let difference = compare(*number, open, watch.as_ref().map(|_| ()))?;
    let (None, Ok(mut watch)) = (&difference, watch) else { return Ok(difference) };
    for (number, line) in chunks {
        let chunk: Chunk = input(*number, line)?;
        if let Some(difference) = compare(*number, line, watch.feed_chunk(chunk.channel, &chunk.text).as_ref())? {
            return Ok(Some(difference));
        }
    }
    Ok(None)
}

fn replay_call(runtime: &Runtime, number: usize, line: &Line) -> Result<Option<Difference>> {
    let decode = |(key, value): (&String, &String)| {
        Ok((key.clone(), BASE64_STANDARD.decode(value).map_err(|error| at(number, error))?))
    };
    let mut pawl = Pawl::new(runtime, line.traffic.reads.iter().map(decode).collect::<Result<MemoryStore>>()?);
    let now = line.now.ok_or_else(|| at(number, "`now` is missing"))?;
    let text = || input::<String>(number, line);
    let result = match line.call.as_str() {
        "evaluate-turn" => pawl.evaluate_turn(&input(number, line)?, now).map(|value| json!(value)),
        "select-experiences" => pawl.select_experiences(&input(number, line)?, now).map(|value| json!(value)),
        "handle" => pawl.handle(&text()?, now).map(Value::from),
        "plan" => pawl.plan(&text()?, now).map(Value::from),
        "next-job" => pawl.next_job(&text()?, now).map(Value::from),
        "complete-job" => pawl.complete_job(&text()?, now).map(Value::from),
        "query" => pawl.query(&text()?, now).map(Value::from),
        "command" => pawl.command(&text()?, now).map(Value::from),
        other => return Err(at(number, format!("there is no call `{other}`"))),
    };
    if let Some(difference) = compare(number, line, result.as_ref())? {
        return Ok(Some(difference));
    }
    let after: BTreeMap<String, String> = crate::store::dump(pawl.store())?
        .into_iter()
        .map(|(key, value)| (key, BASE64_STANDARD.encode(value)))
        .collect();
    let Traffic { reads, writes } = &line.traffic;
    let recorded = |key: &String| writes.get(key).map_or(reads.get(key), Option::as_ref);
    let differing =
        after.keys().chain(reads.keys()).chain(writes.keys()).filter(|key| recorded(key) != after.get(*key)).min();
    Ok(differing.map(|key| Difference {
        line: number,
        call: line.call.clone(),
        part: key.clone(),
        recorded: json!(recorded(key)),
        replayed: json!(after.get(key)),
    }))
}
