//! One tool call: as a host gave it, and as pawl reads it.

use pawl_protocol::{ToolKind, ToolKinds};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::shell::{self, Link, Purpose, Segment};
use super::{failure, powershell, tool};
use crate::base::paths;
use crate::base::pattern::SUCCESS;
use crate::base::redact::{excerpt, redact};
use crate::base::text::{self, contains_any};

/// Enough for a command or the head of a patch, and for the error at the end of an output.
const INPUT_KEPT: usize = 3000;
const OUTPUT_KEPT: usize = 3000;

/// A call and its result, with its tool's kind if the host gave that.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    pub tool: String,
    pub input: String,
    pub ok: Option<bool>,
    pub output: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<ToolKind>,
}

impl Step {
    pub fn new(step: pawl_protocol::Step, kind: Option<ToolKind>) -> Self {
        Self { tool: step.tool, input: step.input, ok: step.ok, output: step.output, kind }
    }

    pub fn all(steps: Vec<pawl_protocol::Step>, kinds: &ToolKinds) -> Vec<Self> {
        let with_kind = |step: pawl_protocol::Step| {
            let kind = kinds.get(&step.tool).copied();
            Self::new(step, kind)
        };
        steps.into_iter().map(with_kind).collect()
    }

    /// Redacted, then clipped: the only form in which a step is stored or read.
    pub(crate) fn kept(&self) -> Self {
        Self {
            tool: excerpt(&self.tool, 100),
            input: text::head(&redact(&self.input), INPUT_KEPT).to_owned(),
            ok: self.ok,
            kind: self.kind,
            output: text::ends(&redact(&self.output), OUTPUT_KEPT),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Call {
    pub tool: String,
    pub kind: ToolKind,
    pub input: String,
    pub output: String,
    pub arguments: Map<String, Value>,
    /// The command line of a shell call, and empty for any other.
    pub command: String,
    pub segments: Vec<Segment>,
    /// The same, with filters such as `| tail`, which can fail too.
    pub with_filters: Vec<Segment>,
    pub failed: bool,
    /// Stricter than not failing: `| tail` hides an exit status, so a check must also read well.
    pub passed: bool,
    /// Set on a check whose exit status and output were both hidden, so that it neither passed nor failed.
    pub is_unsure: bool,
}

impl Call {
    pub fn read(step: Step) -> Self {
        let arguments = arguments(&step.input);
        let kind = step.kind.unwrap_or_else(|| tool::guess(&step.tool));
        let command = if kind == ToolKind::Shell { command_line(&step, &arguments) } else { String::new() };
        let command = powershell::unwrapped(&command).to_owned();
        let with_filters = shell::with_filters(&command);
        let segments = with_filters.iter().filter(|segment| !segment.is_filter()).cloned().collect();
        let Step { tool, input, output, ok, .. } = step;
        let output = if kind == ToolKind::Shell { powershell::with_plain_errors(output) } else { output };
        let mut call = Self {
            tool,
            kind,
            input,
            output,
            arguments,
            command,
            segments,
            with_filters,
            failed: false,
            passed: false,
            is_unsure: false,
        };
        let runs_code = call.does(Purpose::Suite) || call.does(Purpose::Run) || call.does(Purpose::Setup);
        call.failed = match ok {
            Some(ok) => !ok || failure::was_blocked(&call.output),
            // A file view or a diff that went well may hold any text, while its failure is short.
            None if !runs_code && call.output.len() > 400 => {
                failure::looks_failed(&call.output.lines().take(5).collect::<Vec<_>>().join("\n"))
            }
            None => failure::looks_failed(&call.output),
        };
        let is_belied = match ok {
            Some(true) if call.does(Purpose::Suite) && call.shows_status() => failure::belies_status,
            _ => failure::looks_failed,
        };
        call.passed = !(call.failed || (runs_code && is_belied(&call.output)));
        if call.passed && runs_code {
            match call.echoed_status() {
                Some(status) => call.passed = status == 0,
                None => call.is_unsure = call.hides_check() && !SUCCESS.is_match(&call.output),
            }
            call.passed &= !call.is_unsure;
        }
        call
    }

    /// The exit status that a command such as `echo "exit=$?"` printed.
    fn echoed_status(&self) -> Option<u32> {
        let echo = self.segments.iter().rfind(|segment| segment.first() == "echo" && segment.text().contains("$?"))?;
        let printed = echo.tokens[1..].join(" ").replace(['"', '\''], "");
        let (before, after) = printed.split_once("$?")?;
        self.output.lines().rev().find_map(|line| line.strip_prefix(before)?.strip_suffix(after)?.parse().ok())
    }

    /// Whether a check's output goes to a file, and a later command decides the exit status.
    fn hides_check(&self) -> bool {
        let is_hidden = |segment: &Segment| segment.purpose == Purpose::Suite && segment.words() != segment.tokens;
        let mut rest = self.segments.iter().skip_while(|segment| !is_hidden(segment)).skip(1);
        rest.any(|segment| segment.link != Link::And)
    }

    /// Whether it succeeds only if each of its commands does.
    fn shows_status(&self) -> bool {
        self.with_filters.iter().skip(1).all(|segment| segment.link == Link::And)
    }

    /// The step that reads as this call.
    pub fn step(&self) -> Step {
        let (tool, input, output) = (self.tool.clone(), self.input.clone(), self.output.clone());
        Step { tool, input, ok: Some(!self.failed), output, kind: Some(self.kind) }
    }

    pub fn is_shell(&self) -> bool {
        !self.command.is_empty()
    }

    /// How to join two commands for the shell that ran this call. Windows PowerShell has no `&&`.
    pub fn joint(&self) -> &'static str {
        let is_powershell = contains_any(&self.tool.to_lowercase(), &["powershell", "pwsh"])
            || self.argument("workdir").is_some_and(paths::has_drive)
            || self.segments.iter().any(Segment::is_powershell);
        if is_powershell && !self.command.contains("&&") { "; " } else { " && " }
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
        self.kind == ToolKind::Edit && self.argument("command") != Some("view")
    }

    /// Whether the call ran code to see what it does.
    pub fn is_check(&self) -> bool {
        self.does(Purpose::Suite) || (self.does(Purpose::Run) && !(self.segments.len() == 1 && self.is_edit()))
    }

    /// Whether the agent was asking pawl, whose answers must not be learned again.
    pub fn asks_pawl(&self) -> bool {
        self.kind == ToolKind::Own || self.segments.iter().any(|segment| segment.program().0 == "pawl")
    }
}

/// The input may have been clipped inside a string, which the added endings close.
fn arguments(input: &str) -> Map<String, Value> {
    let parsed =
        || ["", "\"}", "n\"}"].iter().find_map(|ending| serde_json::from_str(&format!("{input}{ending}")).ok());
    input.trim_start().starts_with('{').then(parsed).flatten().unwrap_or_default()
}

fn command_line(step: &Step, arguments: &Map<String, Value>) -> String {
    match arguments.get("command").or_else(|| arguments.get("cmd")) {
        Some(Value::String(command)) => command.clone(),
        Some(Value::Array(words)) => match words.iter().filter_map(Value::as_str).collect::<Vec<_>>()[..] {
            [_, "-c" | "-lc", script] | [_, .., "-Command", script] => script.to_owned(),
            ref words => words.join(" "),
        },
        _ if arguments.is_empty() => scripted_command(&step.input).unwrap_or_else(|| step.input.clone()),
        _ => String::new(),
    }
}

/// Codex may run a command from a script of its own.
fn scripted_command(script: &str) -> Option<String> {
    let (_, arguments) = script.split_once("tools.exec_command({")?;
    let (_, value) = arguments.split_once("cmd")?.1.split_once(':')?;
    serde_json::Deserializer::from_str(value).into_iter().next()?.ok()
}

/// A shell call of which only the command is known.
pub fn bash(command: &str, ok: bool, output: &str) -> Call {
    let input = serde_json::json!({ "command": command }).to_string();
    Call::read(Step { tool: "Bash".into(), input, ok: Some(ok), output: output.into(), kind: None })
}
