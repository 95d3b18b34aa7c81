//! Whether each harness on this machine will call pawl, and whether it has.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::finding::Findings;
use super::{activity, codex_trust};
use crate::home::{Home, read_text};
use crate::install::package::{self, Package};
use crate::install::{self, dsh, hooks, neighbours, pi, program};
use crate::library::Library;
use crate::output::{count, local_time, plain};
use crate::platform;
use crate::transcripts::Harness;

pub fn examine(home: &Home, status: Option<&Value>, findings: &mut Findings) {
    let found: Vec<_> = Harness::ALL.into_iter().filter(|&harness| install::is_found(harness)).collect();
    if found.is_empty() {
        findings.warning("harnesses", "none was found", "install Claude Code, Codex, pi or DSH, or use `pawl proxy`");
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
        let mut link = Link { home, harness, name: harness.name(), findings: &mut *findings };
        match link.is_installed() {
            Ok(true) => link.report_use(status),
            Ok(false) => link.warn("pawl is not installed in it"),
            Err(error) => link.findings.broken(link.name, &format!("{error:#}"), "mend that file"),
        }
    }
}

struct Link<'a> {
    home: &'a Home,
    harness: Harness,
    name: &'static str,
    findings: &'a mut Findings,
}

impl Link<'_> {
    fn warn(&mut self, detail: &str) {
        self.findings.warning(self.name, detail, &format!("run `pawl install {}`", self.name));
    }

    fn fail(&mut self, detail: &str) {
        self.findings.broken(self.name, detail, &format!("run `pawl install {}`", self.name));
    }

    /// If pawl is there, also reports whether it is whole.
    fn is_installed(&mut self) -> Result<bool> {
        match self.harness {
            Harness::ClaudeCode | Harness::Codex => self.has_hooks(),
            Harness::Pi => self.has_extension(),
            Harness::Dsh => self.has_plugin(),
        }
    }

    fn has_hooks(&mut self) -> Result<bool> {
        let settings = hooks::settings(self.harness)?;
        let (registered, file) = (hooks::registered(&settings.value, self.harness), settings.path.display());
        if registered.is_empty() {
            return Ok(false);
        }
        let mut missing = hooks::events(self.harness).to_vec();
        missing.retain(|event| !registered.iter().any(|hook| hook.event == *event));
        let can_run = |program: &Path| platform::is_executable(program) || which::which(program).is_ok();
        if let Some(hook) = registered.iter().find(|hook| !can_run(&hook.program)) {
            self.fail(&format!("the hooks run {}, which is missing", hook.program.display()));
        } else if !missing.is_empty() {
            self.fail(&format!("{file} has no hook of pawl's on {}", missing.join(", ")));
        } else if let Err(error) = serde_json::from_str::<Value>(&read_text(&settings.path)?.unwrap_or_default()) {
            let detail = format!("the harness loads no hook from {file}, which is not plain JSON: {error}");
            self.findings.broken(self.name, &detail, "remove its comments and trailing commas");
        } else if settings.value["disableAllHooks"] == true {
            self.findings.broken(
                self.name,
                "all hooks are switched off",
                &format!("remove disableAllHooks from {file}"),
            );
        } else {
            self.findings.ok(self.name, &format!("{} in {file}", count(registered.len(), "hook")));
        }
        if self.harness == Harness::Codex {
            codex_trust::examine(&self.harness.folder()?, &registered, self.findings)?;
        }
        Ok(true)
    }

    fn has_extension(&mut self) -> Result<bool> {
        let Some(folder) = pi::installed(self.home)? else { return Ok(false) };
        let is_this_build = |package: Package| folder == package::unpacked(self.home) && package.is_unpacked(self.home);
        let is_stale = Package::embedded().is_ok_and(|package| !is_this_build(package));
        let version = package::manifest(&folder)["version"].as_str().map(str::to_owned);
        self.report_package(&folder.to_string_lossy(), version, is_stale);
        Ok(true)
    }

    fn has_plugin(&mut self) -> Result<bool> {
        let profiles = dsh::profiles()?;
        if !profiles.iter().any(dsh::Profile::lists_pawl) {
            return Ok(false);
        }
        for profile in profiles {
            let place = format!("the profile {}", profile.name);
            let is_stale =
                Package::embedded().is_ok_and(|package| profile.tarball() != Some(package.tarball(self.home)));
            if profile.lists_pawl() {
                self.report_package(&place, profile.mounted_version(), is_stale);
            } else {
                self.warn(&format!("pawl is not installed in {place}"));
            }
        }
        Ok(true)
    }

    fn report_package(&mut self, place: &str, version: Option<String>, is_stale: bool) {
        match version {
            None => self.fail(&format!("the plugin in {place} is listed, but will not load")),
            Some(version) if is_stale => {
                self.warn(&format!("plugin {version} in {place} is not the one that this command carries"))
            }
            Some(version) => self.findings.ok(self.name, &format!("plugin {version} in {place}")),
        }
    }

    fn report_use(&mut self, status: Option<&Value>) {
        let name = self.name;
        let check = |part: &str| format!("{name}.{part}");
        for neighbour in neighbours::find(self.harness) {
            self.findings.warning(&check("others"), &neighbour.description, neighbour.advice);
        }
        let Some(enabled) = status.map(|status| &status["enabled"]) else { return };
        let seen = activity::of_harness(status, name);
        if seen["lastSeen"].is_null() {
            self.findings.warning(&check("activity"), "it has not called pawl yet", "restart it, and give it a task");
        } else {
            let (version, at) = (plain(&seen["version"]), local_time(&seen["lastSeen"]));
            let detail = format!("host {version}; last seen {at}; last capture {}", local_time(&seen["lastCapture"]));
            self.findings.ok(&check("activity"), &detail);
        }
        let last_cut = local_time(&seen["lastCut"]);
        if enabled["guard"] == false {
            self.findings.warning(&check("streams"), "not guarded", "set guard.enabled to true");
        } else if matches!(self.harness, Harness::Pi | Harness::Dsh) {
            self.findings.ok(&check("streams"), &format!("guarded by the plugin; last cut {last_cut}"));
        } else {
            let command = install::command_of(self.harness);
            let detail =
                format!("guarded only under `pawl run -- {command}`, as hooks see no stream; last cut {last_cut}");
            self.findings.ok(&check("streams"), &detail);
        }
    }
}
