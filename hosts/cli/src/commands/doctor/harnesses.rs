//! Whether each harness on this machine will call pawl, and whether it has.

use pawl_client::library::Library;
use pawl_harness::setup::findings::{Findings, Status};
use pawl_harness::setup::{neighbours, program};
use pawl_harness::{Harness, registry};
use pawl_machine::home::Home;
use pawl_machine::words::{count, local_time};
use pawl_protocol::console::answer;

use crate::commands::{install, installer};

pub fn examine(home: &Home, status: Option<&answer::Status>, findings: &mut Findings) {
    let found: Vec<_> = registry::ALL.iter().copied().filter(|harness| harness.is_found()).collect();
    if found.is_empty() {
        findings.warning(
            "harnesses",
            "none was found",
            &format!("install {}, or use `pawl proxy`", install::titles(registry::ALL)),
        );
    }
    if home.program().exists() && !program::is_current(home).unwrap_or(false) {
        let detail = format!("the command that hooks run, {}, is not this build", home.program().display());
        findings.warning("program", &detail, "run `pawl install` from the newer of the two");
    }
    if let [first, others @ ..] = &Library::new(home).missing_links()[..] {
        let detail =
            format!("{} of enabled skills missing, such as {}", count(others.len() + 1, "link"), first.display());
        findings.warning("skills", &detail, "run `pawl install`, which links them again");
    }
    for harness in found {
        match harness.examine(&installer(home), findings) {
            Ok(true) => report_use(harness, status, findings),
            Ok(false) => findings.needs_install(harness.name(), Status::Warning, "pawl is not installed in it"),
            Err(error) => findings.broken(harness.name(), &format!("{error:#}"), "mend that file"),
        }
    }
}

fn report_use(harness: &'static dyn Harness, status: Option<&answer::Status>, findings: &mut Findings) {
    let check = |part: &str| format!("{}.{part}", harness.name());
    for neighbour in neighbours::find(harness) {
        findings.warning(&check("others"), &neighbour.description, neighbour.advice);
    }
    let Some(status) = status else { return };
    let seen = status.harnesses.iter().find(|seen| seen.name == harness.name()).cloned().unwrap_or_default();
    if seen.last_seen.is_none() {
        findings.warning(&check("activity"), "it has not called pawl yet", "restart it, and give it a task");
    } else {
        let (version, at) = (seen.version.unwrap_or_default(), local_time(seen.last_seen));
        let detail = format!("host {version}; last seen {at}; last capture {}", local_time(seen.last_capture));
        findings.ok(&check("activity"), &detail);
    }
    let last_cut = local_time(seen.last_cut);
    if !status.enabled.guard {
        findings.warning(&check("streams"), "not guarded", "set guard.enabled to true");
    } else if harness.hooks().is_none() {
        findings.ok(&check("streams"), &format!("guarded by the plugin; last cut or denial {last_cut}"));
    } else if harness.proxied().is_none() {
        findings.ok(&check("streams"), &format!("not guarded, as hooks see no stream; last denial {last_cut}"));
    } else {
        let command = harness.facts().command;
        let detail = format!(
            "guarded only under `pawl run -- {command}`, as hooks see no stream; last cut or denial {last_cut}"
        );
        findings.ok(&check("streams"), &detail);
    }
}
