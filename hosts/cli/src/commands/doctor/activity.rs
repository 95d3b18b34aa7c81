//! Whether pawl has been at work: captures, the backlog, the backend and recorded faults.

use pawl_client::jobs::backend::Backend;
use pawl_harness::setup::findings::Findings;
use pawl_machine::environment::{is_off, now, variable};
use pawl_machine::files::read_text;
use pawl_machine::home::Home;
use pawl_machine::json::plain;
use pawl_machine::words::local_time;
use pawl_protocol::console::answer;
use serde_json::Value;

/// After this long a fault is history, and no longer a warning.
const RECENT_MS: u64 = 7 * 86_400_000;

pub fn switches(status: Option<&answer::Status>, findings: &mut Findings) {
    if is_off() {
        findings.warning(
            "enabled",
            "PAWL_OFF is set, so an agent started from here runs without pawl",
            "unset PAWL_OFF",
        );
    }
    let Some(enabled) = status.map(|status| &status.enabled) else { return };
    for (part, is_on) in [("guard", enabled.guard), ("memory", enabled.memory), ("skills", enabled.skills)] {
        if !is_on {
            let mend = format!("run `pawl config set {part}.enabled true`");
            findings.warning("enabled", &format!("the setting {part}.enabled is false"), &mend);
        }
    }
}

pub fn capture(status: &answer::Status, findings: &mut Findings) {
    if status.last_capture.is_none() {
        let mend = "finish a task in a harness, or run `pawl learn --all` to learn from its logs";
        findings.warning("capture", "no turn has been captured yet", mend);
    } else {
        findings.ok("capture", &format!("the last turn was captured at {}", local_time(status.last_capture)));
    }
}

pub fn backend(home: &Home, findings: &mut Findings) {
    let mend = "mend that, or choose again with `pawl backend`";
    match Backend::load(home) {
        Err(error) => findings.broken("backend", &format!("{error:#}"), "run `pawl backend none`, or choose another"),
        Ok(Some(backend)) => match backend.check() {
            Ok(()) => findings.ok("backend", &backend.to_string()),
            Err(error) => findings.broken("backend", &format!("{backend}: {error:#}"), mend),
        },
        Ok(None) if variable("SE_API_BASE").is_some() => {
            findings.warning("backend", "SE_API_BASE is set, but not used", "set SE_API_KEY and SE_API_MODEL too");
        }
        Ok(None) => {
            findings.ok("backend", "not chosen, so only pi and DSH call a model, each its own (see `pawl backend`)")
        }
    }
}

pub fn backlog(status: &answer::Status, findings: &mut Findings) {
    let jobs = &status.jobs;
    let detail = format!(
        "model jobs waiting: {}; work to draft: {}; calls today: {} of {}; candidates to review: {}",
        jobs.waiting, jobs.windows, jobs.today, jobs.cap, status.candidates,
    );
    if jobs.paused_until.is_some() {
        let until = local_time(jobs.paused_until);
        let failure = jobs.last_error.as_ref().map_or("", |fault| &fault.message);
        let detail = format!("{detail}. Calls are paused until {until} after a failure: {failure}");
        findings.warning("backlog", &detail, "mend the backend or its login, or choose another with `pawl backend`");
    } else if jobs.waiting > 0 && jobs.today as usize >= jobs.cap {
        findings.warning("backlog", &detail, "wait for the next UTC day, or raise the setting jobs.dailyCap");
    } else {
        findings.ok("backlog", &detail);
    }
    if jobs.files > 0 {
        findings.warning("library", "changes to the library's files have not been applied yet", "run `pawl jobs run`");
    }
}

pub fn library(home: &Home, findings: &mut Findings) {
    for path in pawl_client::library::Library::new(home).unreadable() {
        let detail = format!("{} is not UTF-8 text, so pawl leaves it alone", path.display());
        findings.warning("library", &detail, "save it as UTF-8");
    }
}

pub fn last_error(home: &Home, findings: &mut Findings) {
    let log = home.error_log();
    let mend = format!("mend its cause if it comes back; deleting {} clears this", log.display());
    let text = match read_text(&log) {
        Ok(text) => text.unwrap_or_default(),
        Err(error) => return findings.warning("errors", &format!("{error:#}"), &mend),
    };
    let Some(fault) = text.lines().rev().find_map(|line| serde_json::from_str::<Value>(line).ok()) else {
        return findings.ok("errors", "no fault is recorded");
    };
    let detail = format!(
        "the last fault, in {} at {}: {}",
        plain(&fault["host"]),
        local_time(fault["at"].as_u64()),
        plain(&fault["message"])
    );
    if now().saturating_sub(fault["at"].as_u64().unwrap_or(0)) < RECENT_MS {
        findings.warning("errors", &detail, &mend);
    } else {
        findings.ok("errors", &detail);
    }
}
