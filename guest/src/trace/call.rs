//! One tool call: as a host gave it, and as pawl reads it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::failure;
use super::shell::{self, Purpose, Segment};
use crate::base::redact::{excerpt, redact};
use crate::base::text::{self, contains_any};

/// Enough for a command or the head of a patch, and for the error at the end of an output.
const INPUT_KEPT: usize = 3000;
const OUTPUT_KEPT: usize = 3000;

/// The WIT's `step`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Step {
    /// The harness's name for the tool.
    pub tool: String,
    /// The shell command, or the arguments as JSON text.
    pub input: String,
    /// False for an error flag, a non-zero exit, or a cancelled or denied call. Inferred if absent.
    pub ok: Option<bool>,
    /// The result as the model saw it.
    pub output: String,
}

impl Step {
    /// Redacted, then clipped: the only form in which a step is stored or read.
    pub(crate) fn kept(&self) -> Self {
        Self {
            tool: excerpt(&self.tool, 100),
            input: text::head(&redact(&self.input), INPUT_KEPT).to_owned(),
            ok: self.ok,
            output: text::ends(&redact(&self.output), OUTPUT_KEPT),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Call {
    pub tool: String,
    pub input: String,
    pub output: String,
    pub arguments: Map<String, Value>,
    /// The command line of a shell call, and empty for any other.
    pub command: String,
    pub segments: Vec<Segment>,
    pub failed: bool,
    /// Stricter than not failing: `| tail` hides an exit status, so a check must also read well.
    pub passed: bool,
}

impl Call {
    pub fn read(step: Step) -> Self {
        let arguments = arguments(&step.input);
        let command = command_line(&step, &arguments);
        let segments = shell::segments(&command);
        let Step { tool, input, output, ok } = step;
        let mut call = Self { tool, input, output, arguments, command, segments, failed: false, passed: false };
        let runs_code = call.does(Purpose::Suite) || call.does(Purpose::Run) || call.does(Purpose::Setup);
        call.failed = match ok {
            Some(ok) => !ok,
            // A file view or a diff that went well may hold any text, while its failure is short.
            None if !runs_code && call.output.len() > 400 => {
                failure::looks_failed(&call.output.lines().take(5).collect::<Vec<_>>().join("\n"))
            }
            None => failure::looks_failed(&call.output),
        };
        call.passed = !(call.failed || (runs_code && failure::looks_failed(&call.output)));
        call
    }

    pub fn is_shell(&self) -> bool {
        !self.command.is_empty()
    }

    /// The command line, or else the raw arguments.
    pub fn text(&self) -> &str {
        if self.is_shell() { &self.command } else { &self.input }
    }

    pub fn argument(&self, name: &str) -> Option<&str> {
        self.arguments.get(name)?.as_str()
    }

    pub fn does(&self, purpose: Purpose) -> bool {
        self.segments.iter().any(|segment| segment.purpose == purpose)
    }

    pub fn is_edit(&self) -> bool {
        if self.is_shell() {
            let script_writes =
                contains_any(&self.input, &[".write(", ".write_text(", ".writelines(", "writeFileSync("]);
            return self.does(Purpose::Write) || (self.does(Purpose::Run) && script_writes);
        }
        let tool = self.tool.to_lowercase();
        contains_any(&tool, &["edit", "write", "patch", "replace", "insert"])
            && !contains_any(&tool, &["todo", "stdin", "credit", "dispatch"])
            && self.argument("command") != Some("view")
    }

    /// Whether the call ran code to see what it does.
    pub fn is_check(&self) -> bool {
        self.does(Purpose::Suite) || (self.does(Purpose::Run) && !(self.segments.len() == 1 && self.is_edit()))
    }

    /// Whether the agent was asking pawl, whose answers must not be learned again.
    pub fn asks_pawl(&self) -> bool {
        self.tool.eq_ignore_ascii_case("pawl")
            || self.segments.iter().any(|segment| segment.program().0.trim_matches(['\'', '"']) == "pawl")
    }
}

/// The input may have been clipped inside a string, which the added endings close.
fn arguments(input: &str) -> Map<String, Value> {
    let parsed =
        || ["", "\"}", "n\"}"].iter().find_map(|ending| serde_json::from_str(&format!("{input}{ending}")).ok());
    input.trim_start().starts_with('{').then(parsed).flatten().unwrap_or_default()
}

fn command_line(step: &Step, arguments: &Map<String, Value>) -> String {
    if !contains_any(&step.tool.to_lowercase(), &["bash", "shell", "exec", "terminal", "command", "cmd", "pwsh"])
        && !text::among(&step.tool, "sh run")
    {
        return String::new();
    }
    match arguments.get("command").or_else(|| arguments.get("cmd")) {
        Some(Value::String(command)) => command.clone(),
        Some(Value::Array(words)) => match words.iter().filter_map(Value::as_str).collect::<Vec<_>>()[..] {
            [_, "-c" | "-lc" | "-Command", script] => script.to_owned(),
            ref words => words.join(" "),
        },
        _ if arguments.is_empty() => step.input.clone(),
        _ => String::new(),
    }
}

#[cfg(test)]
pub fn bash(command: &str, ok: bool, output: &str) -> Call {
    let input = serde_json::json!({ "command": command }).to_string();
    Call::read(Step { tool: "Bash".into(), input, ok: Some(ok), output: output.into() })
}
