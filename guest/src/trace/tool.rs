//! The one place where a tool's kind is guessed from its name, for hosts that do not say it.

use pawl_protocol::ToolKind;

use crate::base::text::{among, contains_any};

const NOTES: &[&str] = &["todo", "update_plan", "think", "taskupdate", "report_progress", "scratchpad"];
const WAITS: &[&str] = &["wait", "sleep", "bashoutput", "taskoutput", "write_stdin"];
const SHELLS: &[&str] = &["bash", "shell", "exec", "terminal", "command", "cmd", "pwsh"];
const EDITS: &[&str] = &["edit", "write", "patch", "replace", "insert"];
/// Words that hold one of `EDITS` by accident.
const NOT_EDITS: &[&str] = &["stdin", "credit", "dispatch"];

/// Without one of these, what an MCP tool writes or executes is a row, a ticket or a page.
const ON_THIS_MACHINE: &[&str] = &["file", "symbol", "patch", "bash", "shell", "terminal", "command"];

/// Harnesses put the server's name before an MCP tool's, each in its own way.
fn is_pawls(name: &str) -> bool {
    let mut parts = name.split(['_', '-', '.', '/', ':']).filter(|part| !part.is_empty() && !among(part, "mcp plugin"));
    parts.next() == Some("pawl")
}

pub fn guess(name: &str) -> ToolKind {
    let name = name.to_lowercase();
    if is_pawls(&name) {
        ToolKind::Own
    } else if (name.starts_with("mcp_") || name.starts_with("mcp:")) && !contains_any(&name, ON_THIS_MACHINE) {
        ToolKind::Other
    } else if contains_any(&name, NOTES) {
        ToolKind::Note
    } else if contains_any(&name, WAITS) {
        ToolKind::Wait
    } else if contains_any(&name, SHELLS) || name == "sh" || name == "run" {
        ToolKind::Shell
    } else if contains_any(&name, EDITS) && !contains_any(&name, NOT_EDITS) {
        ToolKind::Edit
    } else if name.contains("read") {
        ToolKind::Read
    } else {
        ToolKind::Other
    }
}

/// Whether an edit tool writes a whole file.
pub fn writes_whole_file(name: &str) -> bool {
    among(&name.to_lowercase(), "write write_file create")
}

pub fn loads_skill(name: &str) -> bool {
    among(&name.to_lowercase(), "skill activate_skill")
}
