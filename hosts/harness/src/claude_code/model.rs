//! Claude Code as a backend: the user's own login, with tools, hooks and transcripts off.

use anyhow::Result;
use serde_json::Value;

use crate::model::{Call, Reply, child, command, excerpt, with_usage};

const ARGUMENTS: &[&str] =
    &["-p", "--safe-mode", "--tools", "", "--no-session-persistence", "--effort", "low", "--output-format", "json"];

pub fn ask(model: Option<&str>, call: &Call) -> Result<Reply> {
    let mut command = command("claude", ARGUMENTS, model)?;
    command.args(["--system-prompt", &call.system]);
    child::run("claude", command, call.prompt.clone(), call).map(read)
}

fn read(printed: Reply) -> Reply {
    let answer: Value = serde_json::from_str(&printed.text).unwrap_or_default();
    // With `verbose` in the user's settings, the result ends a list of all messages.
    let result = answer.as_array().and_then(|messages| messages.last()).unwrap_or(&answer);
    let reply = match result["result"].as_str() {
        Some(text) if result["is_error"] == true => {
            Reply { error: Some(format!("claude failed: {}", excerpt(text))), ..Reply::default() }
        }
        Some(text) => Reply { text: text.to_owned(), ..printed },
        None => printed,
    };
    with_usage(reply, &result["usage"])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::printed;

    #[test]
    fn a_logged_out_claude_is_a_failure_and_not_a_lesson() {
        let reply = read(printed(r#"{"is_error":true,"result":"Not logged in"}"#));
        assert_eq!((reply.text.as_str(), reply.error.as_deref()), ("", Some("claude failed: Not logged in")));
    }

    #[test]
    fn a_verbose_claude_ends_with_its_result() {
        let reply = read(printed(r#"[{"type":"system"},{"result":"Done","usage":{"output_tokens":3}}]"#));
        assert_eq!(reply, Reply { output_tokens: Some(3), ..printed("Done") });
    }
}
