//! `pawl hook`: one process for each event, its payload on standard input.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::panic;

use anyhow::{Context, Result, anyhow, bail, ensure};
use pawl_client::hook::Hook;
use pawl_harness::logs::json;
use pawl_harness::{Harness, registry};
use pawl_machine::environment::is_off;
use pawl_machine::home::Home;

const ABOUT: &str = "Answers one hook event, read as JSON from standard input. `pawl install` registers it.
It always exits 0; `pawl doctor` shows what went wrong.";

const PAYLOAD_BYTES: u64 = 128 << 20;

/// The harnesses that have hooks.
pub fn names() -> Vec<&'static str> {
    registry::ALL.iter().filter(|harness| harness.hooks().is_some()).map(|harness| harness.name()).collect()
}

/// Takes the arguments after `hook`. It cannot fail, since to a harness exit status 2 means "block the prompt".
pub fn run(arguments: &[OsString]) {
    let first = arguments.first().map(|argument| argument.to_string_lossy().into_owned()).unwrap_or_default();
    if first == "--help" || first == "-h" {
        writeln!(io::stdout(), "Usage: pawl hook <{}>\n\n{ABOUT}", names().join("|")).ok();
        return;
    }
    let mut harness = registry::named(&first).filter(|harness| harness.hooks().is_some());
    let outcome = panic::catch_unwind(panic::AssertUnwindSafe(|| match &mut harness {
        Some(harness) => answer(harness),
        None => bail!("`pawl hook` takes {}, not `{first}`", names().join(" or ")),
    }));
    let Err(error) = outcome.unwrap_or_else(|_| Err(anyhow!("the hook panicked"))) else { return };
    writeln!(io::stderr(), "pawl: {error:#}").ok();
    if let Some(home) = Home::locate().ok().filter(|_| !is_off()) {
        home.record_fault(harness.map_or("hook", |harness| harness.name()), &error);
    }
}

/// `harness` becomes the one that really called.
fn answer(harness: &mut &'static dyn Harness) -> Result<()> {
    // All of it is read in any case: a harness reports a hook that leaves some unread as broken.
    let mut input = Vec::new();
    io::stdin().take(PAYLOAD_BYTES).read_to_end(&mut input)?;
    let excess = io::copy(&mut io::stdin(), &mut io::sink())?;
    if is_off() {
        return Ok(());
    }
    ensure!(excess == 0, "the hook's payload is larger than {} MiB", PAYLOAD_BYTES >> 20);
    let payload = json::parse(&input).context("the hook's payload is not JSON")?;
    let Some((caller, hooks)) = registry::caller(*harness, &payload).and_then(|caller| Some((caller, caller.hooks()?)))
    else {
        return Ok(());
    };
    *harness = caller;
    let Some(call) = hooks.read(payload)? else { return Ok(()) };
    let mut hook = Hook::open(caller, &call).with_context(|| call.name.clone())?;
    // What was committed before a fault has been charged to the session, so it is delivered all the same.
    let outcome = hook.handle().with_context(|| call.name.clone());
    if let Some(reply) = hooks.reply(&call, &hook.effects) {
        writeln!(io::stdout(), "{reply}")?;
    }
    outcome.and(hook.start_work())
}
