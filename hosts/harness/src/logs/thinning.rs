//! Parsed JSON takes some twenty times the room of small values, so a long list of rows is turned into text first.

use std::borrow::Cow;

use serde::de::Error;
use serde_json::Value;

use super::json::cut;

/// A shorter input cannot take much room.
const SMALL_BYTES: usize = 1 << 20;
/// A list or object with more values than this, at any depth, becomes text.
const MOST_VALUES: usize = 100_000;
/// As deep as the parser goes.
const DEEPEST: usize = 128;

/// A list or object that has begun.
struct Opening {
    in_input: usize,
    in_output: usize,
    values_before: usize,
}

/// The same JSON, with the start and end of each crowded list or object as a string in its place.
pub fn thinned(json: &[u8]) -> serde_json::Result<Cow<'_, [u8]>> {
    if json.len() < SMALL_BYTES {
        return Ok(json.into());
    }
    let (mut output, mut open) = (Vec::with_capacity(json.len()), Vec::<Opening>::new());
    let (mut values, mut is_in_string, mut is_escaped) = (0, false, false);
    for (at, &byte) in json.iter().enumerate() {
        output.push(byte);
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' if is_in_string => is_escaped = true,
            b'"' => is_in_string = !is_in_string,
            _ if is_in_string => {}
            b',' => values += 1,
            b'[' | b'{' if open.len() == DEEPEST => return Err(Error::custom("it is nested too deeply")),
            b'[' | b'{' => {
                values += 1;
                open.push(Opening { in_input: at, in_output: output.len() - 1, values_before: values });
            }
            b']' | b'}' => {
                let crowded = open.pop().filter(|opening| values - opening.values_before > MOST_VALUES);
                if let Some(opening) = crowded.filter(|_| !open.is_empty()) {
                    output.truncate(opening.in_output);
                    let text = cut(&String::from_utf8_lossy(&json[opening.in_input..=at]));
                    output.extend(Value::from(text).to_string().into_bytes());
                    values = opening.values_before;
                }
            }
            _ => {}
        }
    }
    if values > 10 * MOST_VALUES {
        return Err(Error::custom(format!("it has more than {} values", 10 * MOST_VALUES)));
    }
    Ok(output.into())
}

#[test]
fn only_the_crowded_list_becomes_text() {
    let rows = vec![r#"{"a":"x\",]"}"#; 120_000].join(",");
    let json = format!(r#"{{"response":{{"rows":[{rows},"last"],"isError":true}},"id":7}}"#);
    let parsed = super::json::parse(json.as_bytes()).unwrap();
    let text = parsed["response"]["rows"].as_str().unwrap();
    assert!(text.starts_with(r#"[{"a":"#) && text.ends_with(r#""last"]"#) && text.len() < 300_000);
    assert!(parsed["response"]["isError"] == true && parsed["id"] == 7);
}
