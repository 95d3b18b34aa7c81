//! `pawl doctor`: checks each link between a harness and the store, and says how to mend it.

mod access;
mod activity;
mod harnesses;
mod privacy;
mod store;

use std::process::ExitCode;

use anyhow::Result;
use pawl_harness::setup::findings::{Findings, Status};
use pawl_machine::home::Home;
use pawl_machine::words::count;

use crate::output::{self, say};

#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object for each finding: {check, status, detail, mend}
    #[arg(long)]
    json: bool,
    /// Rebuild the index after a backup, apply today's rules for secrets, salvage a corrupt store, and make pawl's files private
    #[arg(long)]
    repair: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let home = Home::locate()?;
    let mut findings = Findings::default();
    findings.ok("pawl", &format!("version {}, with its data in {}", env!("CARGO_PKG_VERSION"), home.folder.display()));
    let status = store::examine(&home, args.repair, &mut findings);
    access::examine(&home, &mut findings);
    privacy::examine(&home, args.repair, &mut findings);
    activity::library(&home, &mut findings);
    activity::switches(status.as_ref(), &mut findings);
    harnesses::examine(&home, status.as_ref(), &mut findings);
    activity::backend(&home, &mut findings);
    if let Some(status) = &status {
        activity::capture(status, &mut findings);
        activity::backlog(status, &mut findings);
    }
    activity::last_error(&home, &mut findings);

    if args.json {
        findings.0.iter().try_for_each(output::json_line)?;
    } else {
        show(&findings)?;
    }
    Ok(ExitCode::from(u8::from(findings.count(Status::Broken) > 0)))
}

fn show(findings: &Findings) -> Result<()> {
    let width = findings.0.iter().map(|finding| finding.check.len()).max().unwrap_or(0);
    for finding in &findings.0 {
        let status = match finding.status {
            Status::Ok => "ok",
            Status::Warning => "warning",
            Status::Broken => "BROKEN",
        };
        say!("{status:8}{:width$}  {}", finding.check, finding.detail);
        if let Some(mend) = &finding.mend {
            say!("{:8}{:width$}  To mend: {mend}", "", "");
        }
    }
    say!(
        "\n{} broken, {}.",
        count(findings.count(Status::Broken), "link"),
        count(findings.count(Status::Warning), "warning")
    );
    Ok(())
}
