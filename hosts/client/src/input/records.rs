//! What a file holds, told by its content: a harness's log, JSON Lines of pawl's own records, or plain text.

use std::io::{BufRead, Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};
use indicatif::ProgressBar;
use pawl_harness::{Harness, logs};
use pawl_protocol::Step;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::lines::Lines;

/// How much of a first line is looked at. A harness's first line can hold its whole system prompt.
const PEEK_BYTES: u64 = 4 << 20;
const PEEKED_LINES: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Log(&'static dyn Harness),
    Records,
    Text,
    Empty,
}

/// The kind of a file, and the file from its start.
pub fn open(path: &Path, progress: &ProgressBar) -> Result<(Kind, Box<dyn BufRead>)> {
    let mut input = super::open_with_progress(path, progress)?;
    if input.fill_buf().with_context(|| super::name(path))?.starts_with(b"SQLite format 3\0") {
        let (harness, lines) = logs::open_database(path).with_context(|| super::name(path))?;
        return Ok((Kind::Log(harness), lines));
    }
    let mut peeked = Vec::new();
    let first = loop {
        let start = peeked.len();
        let read = (&mut input).take(PEEK_BYTES).read_until(b'\n', &mut peeked).with_context(|| super::name(path))?;
        let line = String::from_utf8_lossy(&peeked[start..]).trim_start_matches('\u{feff}').trim().to_owned();
        if read == 0 || !line.is_empty() || peeked.len() as u64 > PEEK_BYTES {
            break line;
        }
    };
    let ending = super::ending(path);
    let is_named_json = ["jsonl", "ndjson", "json"].contains(&ending.as_str());
    let has_record_field = ["\"id\"", "\"text\"", "\"calls\"", "\"steps\""].iter().any(|field| first.contains(field));
    // A list or an indented object must get an error, and not be scanned as prose.
    let is_document = ["{", "["].contains(&first.as_str()) || (first.starts_with("[{") && has_record_field);
    let recognise = |line: &[u8]| logs::recognise(&logs::json::parse(line).ok()?);
    let mut harness = recognise(first.as_bytes());
    // A newer harness may begin its log with lines of its own.
    for _ in 0..PEEKED_LINES {
        if harness.is_some() || has_record_field || !first.starts_with('{') {
            break;
        }
        let start = peeked.len();
        (&mut input).take(PEEK_BYTES).read_until(b'\n', &mut peeked).with_context(|| super::name(path))?;
        harness = recognise(&peeked[start..]);
    }
    let kind = match harness {
        Some(harness) => Kind::Log(harness),
        None if peeked.is_empty() || (first.is_empty() && (is_named_json || peeked.len() < 100)) => Kind::Empty,
        None if is_named_json || is_document || (first.starts_with('{') && has_record_field) => Kind::Records,
        None => Kind::Text,
    };
    Ok((kind, Box::new(Cursor::new(peeked).chain(input))))
}

/// Visits each line's object. An error from `visit` is put down to that line.
pub fn each(path: &Path, input: impl BufRead, mut visit: impl FnMut(Value) -> Result<()>) -> Result<()> {
    let mut lines = Lines::new(path, input);
    while let Some(line) = lines.line()? {
        object(&line).and_then(&mut visit).with_context(|| lines.place())?;
    }
    Ok(())
}

pub fn object(line: &str) -> Result<Value> {
    match logs::json::parse(line.trim_end().as_bytes()) {
        Ok(value @ Value::Object(_)) => Ok(value),
        _ if line.trim() == "{" || line.trim_start().starts_with('[') => {
            bail!(
                "expected one JSON object on each line; `jq -c '.[]'` converts a list, and `jq -c .` indented objects"
            )
        }
        Ok(_) => bail!("expected one JSON object on each line"),
        Err(error) => bail!("invalid JSON: {}", error.to_string().replace(" at line 1 column ", " at column ")),
    }
}

/// Takes a field that must be there.
pub fn required<T: DeserializeOwned>(record: &mut Value, field: &str) -> Result<T> {
    optional(record, field)?.with_context(|| format!("missing field `{field}`"))
}

pub fn optional<T: DeserializeOwned>(record: &mut Value, field: &str) -> Result<Option<T>> {
    // serde's own message would quote the value, which may be long or secret.
    let describe = |error: serde_json::Error| match error.to_string().split_once(", expected ") {
        Some((_, expected)) => anyhow::anyhow!("field `{field}`: expected {expected}"),
        None => anyhow::anyhow!("field `{field}`: {error}"),
    };
    record
        .get_mut(field)
        .map(Value::take)
        .filter(|value| !value.is_null())
        .map(T::deserialize)
        .transpose()
        .map_err(describe)
}

/// An id, which may be written as a number.
pub fn id(record: &mut Value) -> Result<String> {
    match required(record, "id")? {
        Value::String(id) => Ok(id),
        Value::Number(id) => Ok(id.to_string()),
        _ => bail!("field `id`: expected a string"),
    }
}

/// A call as a turn's `steps` or a case's `calls` give it.
#[derive(Deserialize)]
struct Call {
    #[serde(alias = "name")]
    tool: String,
    #[serde(default, alias = "args")]
    input: Value,
    ok: Option<bool>,
    #[serde(default, alias = "result")]
    output: Value,
}

pub fn steps(record: &mut Value, field: &str) -> Result<Vec<Step>> {
    let text = |value| if let Value::String(text) = value { text } else { pawl_machine::json::plain(&value) };
    Ok(required::<Vec<Call>>(record, field)?
        .into_iter()
        .map(|call| Step { tool: call.tool, input: text(call.input), ok: call.ok, output: text(call.output) })
        .collect())
}
