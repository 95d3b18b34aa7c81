//! `pawl hook claude-code` and `pawl hook codex`: one process for each event, its payload on standard input.

mod ending;
mod events;
mod payload;
mod reply;
mod tail;

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::panic;

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::home::{self, Home};
use crate::transcripts::{Harness, json};
use events::Hook;
use payload::{Event, Payload};

/// The events to register with Claude Code.
pub const EVENTS_CLAUDE_CODE: &[&str] = &[
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "Stop",
    "StopFailure",
    "SubagentStart",
    "SubagentStop",
    "SessionEnd",
];

/// The events to register with Codex.
pub const EVENTS_CODEX: &[&str] = &[
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "Stop",
    "Interrupt",
    "SubagentStart",
    "SubagentStop",
    "SessionEnd",
];

const USAGE: &str = "Usage: pawl hook <claude-code|codex>

Answers one hook event, read as JSON from standard input. `pawl install` registers it.
It always exits 0; `pawl doctor` shows what went wrong.";

const PAYLOAD_BYTES: u64 = 128 << 20;

/// Takes the arguments after `hook`. It cannot fail, since to a harness exit status 2 means "block the prompt".
pub fn run(arguments: &[OsString]) {
    let first = arguments.first().map(|argument| argument.to_string_lossy().into_owned()).unwrap_or_default();
    if first == "--help" || first == "-h" {
        writeln!(io::stdout(), "{USAGE}").ok();
        return;
    }
    let harness = [Harness::ClaudeCode, Harness::Codex].into_iter().find(|harness| harness.name() == first);
    let outcome = panic::catch_unwind(|| match harness {
        Some(harness) => answer(harness),
        None => bail!("`pawl hook` takes claude-code or codex, not `{first}`"),
    });
    let Err(error) = outcome.unwrap_or_else(|_| Err(anyhow!("the hook panicked"))) else { return };
    writeln!(io::stderr(), "pawl: {error:#}").ok();
    if let Some(home) = Home::locate().ok().filter(|_| !home::is_off()) {
        home.record_fault(harness.map_or("hook", Harness::name), &error);
    }
}

fn answer(harness: Harness) -> Result<()> {
    // All of it is read in any case: a harness reports a hook that leaves some unread as broken.
    let mut input = Vec::new();
    io::stdin().take(PAYLOAD_BYTES).read_to_end(&mut input)?;
    let excess = io::copy(&mut io::stdin(), &mut io::sink())?;
    if home::is_off() {
        return Ok(());
    }
    ensure!(excess == 0, "the hook's payload is larger than {} MiB", PAYLOAD_BYTES >> 20);
    let payload = Payload::new(harness, json::parse(&input).context("the hook's payload is not JSON")?)?;
    let Some(event) = Event::named(payload.event_name()) else { return Ok(()) };
    let mut hook = Hook::open(&payload, event).with_context(|| payload.event_name().to_owned())?;
    // What was committed before a fault has been charged to the session, so it is delivered all the same.
    let outcome = hook.handle(event).with_context(|| payload.event_name().to_owned());
    if let Some(reply) = reply::of(payload.event_name(), event, &hook.effects) {
        writeln!(io::stdout(), "{reply}")?;
    }
    outcome.and(hook.start_work())
}
