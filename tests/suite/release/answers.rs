//! The released requests: every console operation, event, effect and job.

use std::fs;
use std::time::Duration;

use pawl_host::Pawl;
use pawl_host::store::SqliteStore;
use serde_json::Value;

use super::matching::{check_shape, holds};
use super::{assert_none, items, released, released_lines};
use crate::support::runtime;

fn send(pawl: &mut Pawl, call: &Value, now: u64) -> pawl_host::Result<Value> {
    let request = call["request"].to_string();
    let answer = match call["call"].as_str().unwrap() {
        "query" => Some(pawl.query(&request, now)?),
        "command" => Some(pawl.command(&request, now)?),
        "handle" => Some(pawl.handle(&request, now)?),
        "plan" => Some(pawl.plan(&request, now)?),
        "next-job" => pawl.next_job(&request, now)?,
        "complete-job" => {
            pawl.complete_job(&request, now)?;
            None
        }
        other => panic!("there is no call `{other}`"),
    };
    Ok(answer.map_or(Value::Null, |answer| serde_json::from_str(&answer).unwrap()))
}

/// Runs a line of `console.jsonl` on its own copy of the released store.
fn check(line: &Value) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    let store = folder.path().join("store.sqlite");
    fs::copy(released("home/store.sqlite"), &store).unwrap();
    let mut pawl = Pawl::new(runtime(), SqliteStore::open(&store, Duration::ZERO).unwrap());
    let now = line["now"].as_u64().unwrap();
    let mut earlier = Value::Null;
    for call in items(&line["before"]) {
        earlier = send(&mut pawl, call, now).map_err(|error| format!("{} failed: {error}", call["request"]))?;
    }
    // A cursor is opaque, so it must come from today's component.
    let mut call = line.clone();
    if call["request"]["cursor"] == "$next" {
        call["request"]["cursor"] = earlier["next"].clone();
    }

    let answer = match (send(&mut pawl, &call, now), line["error"].as_str()) {
        (Ok(answer), None) => answer,
        (Ok(answer), Some(wanted)) => return Err(format!("the answer is {answer}, and was the error `{wanted}`")),
        (Err(pawl_host::Error::Refused { kind, .. }), Some(wanted)) if kind == wanted => return Ok(()),
        (Err(error), _) => return Err(format!("it failed: {error}")),
    };
    check_shape(&answer, &line["shape"], "answer")?;
    if let Some(value) = line.get("value")
        && !holds(&answer, value)
    {
        return Err(format!("the answer is {answer}, and held {value}"));
    }
    let list = answer.get("items").unwrap_or(&answer);
    for wanted in items(&line["includes"]) {
        if !items(list).iter().any(|item| holds(item, wanted)) {
            return Err(format!("the answer lacks {wanted}"));
        }
    }
    Ok(())
}

/// The release stripped the reasoning of a turn that called a tool, which DeepSeek refuses.
fn corrected(mut line: Value) -> Value {
    if line["call"] == "plan" && line["value"]["stripBefore"] == 4 {
        line["value"]["stripBefore"] = 1.into();
    }
    line
}

#[test]
fn every_request_is_answered_in_its_released_shape() {
    let mut problems = Vec::new();
    for (index, line) in released_lines("console.jsonl").into_iter().map(corrected).enumerate() {
        if let Err(problem) = check(&line) {
            problems.push(format!("console.jsonl:{}: {}: {problem}", index + 1, line["request"]));
        }
    }
    assert_none(&problems);
}
