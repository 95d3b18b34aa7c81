//! Whether a harness will run the hooks in its settings file.

use anyhow::Result;
use pawl_machine::files::read_text;
use pawl_machine::words::count;
use serde_json::Value;

use super::entries::{Registered, Registration, registered};
use crate::setup::findings::{Findings, Status};

/// Reports on pawl's hooks, if there are any, and gives them.
pub fn examine(registration: &Registration, findings: &mut Findings) -> Result<Vec<Registered>> {
    let (name, settings) = (registration.harness.name(), registration.harness.settings()?);
    let (hooks, file) = (registered(&settings.value, registration.harness), settings.path.display());
    if hooks.is_empty() {
        return Ok(hooks);
    }
    let mut missing = registration.events.to_vec();
    missing.retain(|event| !hooks.iter().any(|hook| hook.event == *event));
    if let Some(hook) = hooks.iter().find(|hook| !hook.can_run()) {
        findings.needs_install(
            name,
            Status::Broken,
            &format!("the hooks run {}, which is missing", hook.program.display()),
        );
    } else if hooks.iter().any(|hook| hook.is_unparsable) {
        findings.needs_install(name, Status::Broken, &format!("PowerShell cannot parse the hooks in {file}"));
    } else if !missing.is_empty() {
        findings.needs_install(
            name,
            Status::Broken,
            &format!("{file} has no hook of pawl's on {}", missing.join(", ")),
        );
    } else if let Err(error) = serde_json::from_str::<Value>(&read_text(&settings.path)?.unwrap_or_default())
        && !registration.layout.takes_comments
    {
        let detail = format!("the harness loads no hook from {file}, which is not plain JSON: {error}");
        findings.broken(name, &detail, "remove its comments and trailing commas");
    } else if settings.value["disableAllHooks"] == true {
        findings.broken(name, "all hooks are switched off", &format!("remove disableAllHooks from {file}"));
    } else if settings.value["hooksConfig"]["enabled"] == false {
        findings.broken(name, "all hooks are switched off", &format!("remove hooksConfig.enabled from {file}"));
    } else {
        findings.ok(name, &format!("{} in {file}", count(hooks.len(), "hook")));
    }
    Ok(hooks)
}
