//! What a tool hook needs from the end of a transcript. It never reads the whole.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use serde_json::Value;

use super::payload::Payload;
use crate::output::items;
use crate::transcripts::json::{joined, parse, text};
use crate::transcripts::{Harness, codex};

/// Holds the last few calls, unless one printed a great deal.
const TAIL_BYTES: u64 = 64 << 10;

/// Codex keeps up to 1 MiB of a command's output, on the line that has its exit code.
const LONG_TAIL_BYTES: u64 = 8 << 20;

/// Empty if the transcript cannot be read. Its first line may be only the end of one.
fn tail(path: &Path, bytes: u64) -> String {
    let read = || -> io::Result<Vec<u8>> {
        let mut file = File::open(path)?;
        let length = file.metadata()?.len();
        file.seek(SeekFrom::Start(length.saturating_sub(bytes)))?;
        let mut tail = Vec::with_capacity(length.min(bytes) as usize);
        file.take(bytes).read_to_end(&mut tail)?;
        Ok(tail)
    };
    let tail = if path.is_file() { read().unwrap_or_default() } else { Vec::new() };
    String::from_utf8(tail).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

/// The lines that hold `word`. Only those that are asked for are parsed.
fn newest_first<'a>(tail: &'a str, word: &'a str) -> impl Iterator<Item = Value> + 'a {
    let lines = tail.lines().rev().filter(move |line| line.starts_with('{') && line.contains(word));
    lines.filter_map(|line| parse(line.as_bytes()).ok())
}

/// Whether a command of Codex's exited with 0.
pub fn command_succeeded(transcript: &Path, call: &str) -> Option<bool> {
    [TAIL_BYTES, LONG_TAIL_BYTES].into_iter().find_map(|bytes| {
        let tail = tail(transcript, bytes);
        newest_first(&tail, call).find_map(|line| match &line["payload"] {
            event if event["item"]["id"] == call => codex::succeeded(&event["item"]),
            event if event["type"] == "exec_command_end" && event["call_id"] == call => codex::succeeded(event),
            item if item["call_id"] == call => codex::read_output(&item["output"]).ok,
            _ => None,
        })
    })
}

/// The reasoning, or else the text, of the response that made a call. Only the response's first call gives it,
/// so that parallel calls do not look like a thought that keeps coming back.
pub fn reasoning(payload: &Payload) -> Option<String> {
    let call = payload.field("tool_use_id")?;
    let tail = tail(&payload.transcript()?, TAIL_BYTES);
    let (reasoning, said) = match payload.harness {
        Harness::Codex => before_codex_call(&tail, call)?,
        _ => before_claude_code_call(&tail, call)?,
    };
    let in_order = |blocks: Vec<String>| blocks.into_iter().rev().collect::<Vec<_>>().join("\n");
    [reasoning, said].into_iter().map(in_order).find(|text| !text.trim().is_empty())
}

/// A response's blocks of reasoning and of text, the last first.
type Blocks = (Vec<String>, Vec<String>);

fn before_claude_code_call(tail: &str, call: &str) -> Option<Blocks> {
    let has_call = |line: &Value| items(&line["message"]["content"]).iter().any(|block| block["id"] == call);
    let line = newest_first(tail, call).find(has_call)?;
    let response = line["message"]["id"].as_str()?;
    let lines = newest_first(tail, response).filter(|line| line["message"]["id"] == response);
    let blocks = lines.flat_map(|line| items(&line["message"]["content"]).iter().rev().cloned().collect::<Vec<_>>());
    let (mut reasoning, mut said) = Blocks::default();
    for block in blocks.skip_while(|block| block["id"] != call).skip(1) {
        match text(&block["type"]) {
            "tool_use" => return None,
            "thinking" => reasoning.push(text(&block["thinking"]).to_owned()),
            _ => said.push(text(&block["text"]).to_owned()),
        }
    }
    Some((reasoning, said))
}

fn before_codex_call(tail: &str, call: &str) -> Option<Blocks> {
    let mut payloads =
        newest_first(tail, "").map(|mut line| line.get_mut("payload").map(Value::take).unwrap_or_default());
    let is_call = |item: &Value| ["function_call", "custom_tool_call"].contains(&text(&item["type"]));
    if newest_first(tail, call).any(|line| is_call(&line["payload"])) {
        payloads.find(|item| is_call(item) && item["call_id"] == call)?;
    } else {
        // In code mode the call is one of a script's, and has only an event of its own.
        payloads.find(|event| event["item"]["id"] == call)?;
        let is_sibling = |event: &Value| ["CommandExecution", "FileChange"].contains(&text(&event["item"]["type"]));
        payloads.find(|payload| is_call(payload) || is_sibling(payload)).filter(is_call)?;
    }
    let (mut reasoning, mut said) = Blocks::default();
    for item in payloads {
        match text(&item["type"]) {
            _ if is_call(&item) => return None,
            "reasoning" => reasoning.push(codex::reasoning(&item)),
            "message" if item["role"] == "assistant" => said.push(joined(&item["content"])),
            "message" | "function_call_output" | "custom_tool_call_output" => break,
            _ => {}
        }
    }
    Some((reasoning, said))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fixture(name: &str) -> String {
        std::fs::read_to_string(format!("{}/../../fixtures/transcripts/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
    }

    #[test]
    fn each_call_has_the_reasoning_of_its_own_response() {
        let expected = Some((vec!["Wrong folder; try conf/.".to_owned()], Vec::new()));
        assert_eq!(before_codex_call(&fixture("codex/tool-failure-then-fix.jsonl"), "call_0002"), expected);
        assert_eq!(
            before_claude_code_call(&fixture("claude-code/tool-failure-then-fix.jsonl"), "toolu_0002"),
            expected
        );
    }

    #[test]
    fn only_the_first_of_parallel_calls_has_reasoning() {
        let tail = r#"{"payload":{"type":"reasoning","summary":[{"text":"Both."}]}}
{"payload":{"type":"function_call","call_id":"first"}}
{"payload":{"type":"function_call","call_id":"second"}}"#;
        assert_eq!(before_codex_call(tail, "first"), Some((vec!["Both.".to_owned()], Vec::new())));
        assert_eq!(before_codex_call(tail, "second"), None);
    }
}
