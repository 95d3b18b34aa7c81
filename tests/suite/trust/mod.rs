//! Nothing is lost, leaked or changed in silence.

mod busy;
mod forgetting;
mod projects;
mod properties;
mod secrets;
mod typed;
mod typed_skills;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::*;

const ROUNDING: &str = "Invoice rounding drops a cent on refunds";
const LIKE_ROUNDING: &str = "Refund invoice rounding is wrong again";

/// A Claude Code session, as its hooks tell of it.
#[derive(Clone)]
pub struct Agent<'a> {
    sandbox: &'a Sandbox,
    session: String,
    sub_agent: Option<String>,
    folder: PathBuf,
}

impl<'a> Agent<'a> {
    pub fn new(sandbox: &'a Sandbox, session: &str, folder: &Path) -> Self {
        Self { sandbox, session: session.to_owned(), sub_agent: None, folder: folder.to_owned() }
    }

    /// What the hook printed.
    pub fn hook(&self, event: &str, turn: &str, mut fields: Value) -> String {
        (fields["hook_event_name"], fields["session_id"]) = (event.into(), self.session.as_str().into());
        (fields["cwd"], fields["agent_id"]) = (json!(self.folder), json!(self.sub_agent));
        fields["prompt_id"] = format!("{}-{turn}", self.session).into();
        let output = self.sandbox.run_with_input(&["hook", "claude-code"], &fields.to_string());
        assert_eq!((output.code, output.stderr.as_str()), (0, ""));
        output.stdout
    }

    pub fn start(&self) -> String {
        self.hook("SessionStart", "", json!({ "source": "startup" }))
    }

    pub fn prompt(&self, turn: &str, text: &str) -> String {
        self.hook("UserPromptSubmit", turn, json!({ "prompt": text }))
    }

    /// Says whether the call was denied.
    pub fn call(&self, turn: &str, tool: &str, input: Value, result: Result<&str, &str>) -> bool {
        let mut fields =
            json!({ "tool_name": tool, "tool_input": input, "tool_use_id": fastrand::u64(..).to_string() });
        if self.hook("PreToolUse", turn, fields.clone()).contains(r#""deny""#) {
            return true;
        }
        let (event, field, text) = match result {
            Ok(output) => ("PostToolUse", "tool_response", output),
            Err(error) => ("PostToolUseFailure", "error", error),
        };
        fields[field] = text.into();
        self.hook(event, turn, fields);
        false
    }

    /// A whole turn that edits a file and runs a command.
    pub fn turn(&self, turn: &str, task: &str, file: &str, command: &str) {
        self.prompt(turn, task);
        let path = self.folder.join(file);
        self.call(turn, "Read", json!({ "file_path": path }), Ok("old"));
        self.call(turn, "Edit", json!({ "file_path": path, "old_string": "old", "new_string": "new" }), Ok("ok"));
        self.call(turn, "Bash", json!({ "command": command }), Ok("3 passed"));
        let end = if self.sub_agent.is_some() { "SubagentStop" } else { "Stop" };
        self.hook(end, turn, json!({ "last_assistant_message": "Done." }));
    }
}

/// A line for `pawl learn`.
fn record(id: &str, workspace: &str, task: &str) -> Value {
    let steps = ["a", "b", "c"]
        .map(|name| json!({ "tool": "bash", "input": format!("cat {name}.py"), "ok": true, "output": "x" }));
    json!({ "id": id, "workspace": workspace, "task": task, "steps": steps, "final": "Done.", "end": "completed" })
}

impl Sandbox {
    pub fn learn_record(&self, record: &Value) -> Value {
        json_lines(&self.run_with_input(&["learn", "--json", "-"], &record.to_string()).stdout).remove(0)
    }

    fn titles(&self) -> Vec<String> {
        let records = self.json(&["memory", "list", "--json"]);
        let mut titles: Vec<String> =
            records.iter().map(|record| record["title"].as_str().unwrap().to_owned()).collect();
        titles.sort();
        titles
    }

    /// Whether any of pawl's files holds a word, in any case.
    pub fn holds(&self, word: &str) -> bool {
        let files = walkdir::WalkDir::new(&self.pawl_home).into_iter();
        let mut contents = files.flatten().filter_map(|file| std::fs::read(file.path()).ok());
        contents.any(|bytes| String::from_utf8_lossy(&bytes).to_lowercase().contains(&word.to_lowercase()))
    }
}
