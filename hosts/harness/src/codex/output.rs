//! Whether a call of Codex's worked. Its results have no error flag, and each release words them differently.

use serde_json::Value;

use crate::logs::json::{parse, shown, text};

/// How the results begin of calls that were refused, cancelled or never started.
const FAILURES: &[&str] = &[
    "failed in sandbox",
    "apply_patch verification failed",
    "Command blocked by PreToolUse hook",
    "Tool call blocked by PreToolUse hook",
    "exec command rejected",
    "patch rejected",
    "exec_command failed",
    "write_stdin failed",
    "execution error",
    "failed to parse function arguments",
    "unsupported call",
    "aborted",
];

/// How the header begins that ends in a line `Output:`.
const HEADERS: &[&str] = &["Chunk ID:", "Exit code:", "Wall time", "Process ", "Script "];

#[derive(Debug, Default, PartialEq)]
pub struct Output {
    pub ok: Option<bool>,
    /// Without the header, whose timings would make equal results differ.
    pub text: String,
    /// The process, if it is still running.
    pub process: Option<u64>,
}

/// Reads the `output` of a `function_call_output`. Only its header counts: the rest may quote any exit code.
pub fn read(output: &Value) -> Output {
    let whole = shown(output.get("content").unwrap_or(output));
    if whole.starts_with('{')
        && let Ok(wrapped) = parse(whole.as_bytes())
        && let Some(code) = wrapped["metadata"]["exit_code"].as_i64()
    {
        return Output { ok: Some(code == 0), text: text(&wrapped["output"]).to_owned(), process: None };
    }
    if !HEADERS.iter().any(|start| whole.starts_with(start)) {
        let failed = FAILURES.iter().any(|start| whole.starts_with(start));
        return Output { ok: failed.then_some(false), text: whole, process: None };
    }
    let (header, body) = whole.split_once("\nOutput:").unwrap_or((&whole, &whole));
    let number = |label: &str| header.lines().find_map(|line| line.strip_prefix(label)?.trim().parse::<i64>().ok());
    let ok = match number("Process exited with code").or_else(|| number("Exit code:")) {
        Some(code) => Some(code == 0),
        None if header.starts_with("Script failed") || header.contains("aborted by user") => Some(false),
        None => header.starts_with("Script ").then_some(true),
    };
    let process = number("Process running with session ID").map(i64::unsigned_abs);
    Output { ok, text: body.trim_start_matches('\n').to_owned(), process }
}

/// Whether a completed item, such as a `CommandExecution`, worked.
pub fn succeeded(item: &Value) -> Option<bool> {
    let by_status = match text(&item["status"]) {
        "completed" => Some(item["result"]["isError"] != true),
        "failed" | "declined" => Some(false),
        _ => None,
    };
    item["exit_code"].as_i64().map(|code| code == 0).or(item["success"].as_bool()).or(by_status)
}

/// What a completed item printed.
pub fn printed(item: &Value) -> String {
    if let Some(output) = item["aggregated_output"].as_str().filter(|output| !output.is_empty()) {
        return output.to_owned();
    }
    [&item["stdout"], &item["stderr"], &item["result"]["content"], &item["error"]["message"]].map(shown).concat()
}

/// The `changes` of a `FileChange` item, as the patch that made them.
pub fn patch(changes: &Value) -> String {
    let files = changes.as_object().into_iter().flatten().map(|(path, change)| match text(&change["type"]) {
        "add" => format!("*** Add File: {path}\n+{}\n", text(&change["content"]).trim_end().replace('\n', "\n+")),
        "delete" => format!("*** Delete File: {path}\n"),
        _ => format!("*** Update File: {path}\n{}\n", text(&change["unified_diff"]).trim_end()),
    });
    format!("*** Begin Patch\n{}*** End Patch", files.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_releases_wording_is_understood() {
        let cases = [
            (r#"{"output":"no","metadata":{"exit_code":2}}"#, Some(false), "no"),
            ("Exit code: 0\nWall time: 1 seconds\nOutput:\nExit code: 1", Some(true), "Exit code: 1"),
            ("Chunk ID: a\nProcess exited with code 1\nOutput:\nno\n", Some(false), "no\n"),
            ("Chunk ID: a\nProcess running with session ID 7\nOutput:\n", None, ""),
            ("Script failed\nWall time 0.1 seconds\nOutput:\nTypeError", Some(false), "TypeError"),
            ("failed in sandbox: exit code: 1", Some(false), "failed in sandbox: exit code: 1"),
            ("Plan updated", None, "Plan updated"),
        ];
        for (output, ok, text) in cases {
            let found = read(&output.into());
            assert_eq!((found.ok, found.text.as_str()), (ok, text), "{output}");
        }
    }
}
