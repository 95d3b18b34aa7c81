//! Tool results as Gemini CLI writes them, and Qwen Code, which began as a fork of it.

use serde_json::Value;

use super::json::{media, shown, without_element};

/// The lines that follow what a command printed, but for its exit code. `Error:` may be the command's own.
const TRAILERS: &[&str] = &["Signal: ", "Background PIDs: ", "Error: (none)"];

/// A text, a part or a list of parts, without what the harness wrapped it in.
pub fn result_text(content: &Value) -> String {
    let text = if content.is_object() { shown(&Value::Array(vec![content.clone()])) } else { shown(content) };
    let text = without_element(&text, "hook_context");
    text.replace("<untrusted_context>\n", "").replace("\n</untrusted_context>", "").trim_end().to_owned()
}

/// Whether a `functionResponse` is no error, and what it says.
pub fn function_response(response: &Value) -> (bool, String) {
    let (said, error) = (&response["response"]["output"], &response["response"]["error"]);
    let lines = [result_text(if error.is_null() { said } else { error })].into_iter().chain(media(&response["parts"]));
    (error.is_null(), lines.collect::<Vec<_>>().join("\n"))
}

/// What a command printed, and its exit code if that is given. The labels around it repeat the command, and end
/// with a process id that differs each time.
pub fn shell_output(result: &str) -> (Option<i64>, &str) {
    let labelled = result.rsplit_once("\nProcess Group PGID: ").map_or(result, |(before, _)| before);
    let after_command = || labelled.strip_prefix("Command: ")?.split_once("\nDirectory: ")?.1.split_once("\nOutput: ");
    let Some(mut output) = labelled.strip_prefix("Output: ").or_else(|| Some(after_command()?.1)) else {
        return (None, result);
    };
    let mut code = None;
    while let Some((before, last)) = output.rsplit_once('\n') {
        match last.strip_prefix("Exit Code: ") {
            Some(number) if code.is_none() => code = number.parse().ok(),
            _ if TRAILERS.iter().any(|label| last.starts_with(label)) => {}
            _ => break,
        }
        output = before;
    }
    (code, if output == "(empty)" { "" } else { output })
}

#[test]
fn a_shells_labels_are_taken_off_and_its_own_errors_kept() {
    let qwen = "Command: make\nDirectory: (root)\nOutput: a\nb\nError: (none)\nExit Code: 2\nSignal: (none)\nProcess Group PGID: 7\n\nhint";
    assert_eq!(shell_output(qwen), (Some(2), "a\nb"));
    assert_eq!(shell_output("Output: a\nError: no\nExit Code: 1\nProcess Group PGID: 8"), (Some(1), "a\nError: no"));
    assert_eq!(shell_output("Output: (empty)\nProcess Group PGID: 9"), (None, ""));
    assert_eq!(shell_output("Command was cancelled."), (None, "Command was cancelled."));
}
