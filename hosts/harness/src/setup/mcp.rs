//! What registering `pawl mcp` has in common in every harness.

use std::path::Path;

use anyhow::Result;
use pawl_machine::platform;
use serde_json::Value;

use super::Change;
use super::findings::Findings;

/// The name under which it is registered, which harnesses put before the names of its tools.
pub const NAME: &str = "pawl";

/// The program of a server's entry, if that is `pawl mcp` and not something of the user's under the same name.
pub fn program_of(entry: &Value) -> Option<&Path> {
    let program = Path::new(entry["command"].as_str()?);
    (program.file_stem()? == "pawl" && entry["args"][0] == "mcp").then_some(program)
}

/// A running harness keeps writing to this file, so the change is worked out again when it is made.
pub fn planned(plan: impl Fn() -> Result<Option<Change>> + 'static) -> Result<Option<Change>> {
    Ok(plan()?.map(|change| Change::new(change.summary, move || plan()?.map_or(Ok(()), Change::make))))
}

pub fn examine(harness: &str, file: &Path, entry: &Value, findings: &mut Findings) {
    let (check, file, install) = (format!("{harness}.mcp"), file.display(), format!("run `pawl install {harness}`"));
    match program_of(entry) {
        None if entry.is_null() => {
            findings.warning(&check, &format!("{file} does not name `pawl mcp`, so the agent cannot search"), &install)
        }
        None => {
            let detail = format!("the server `{NAME}` in {file} is not pawl's");
            findings.warning(&check, &detail, &format!("rename that server, and {install}"))
        }
        Some(program) if !platform::is_executable(program) && which::which(program).is_err() => {
            findings.broken(&check, &format!("the server runs {}, which is missing", program.display()), &install)
        }
        Some(_) if entry["enabled"] == false => {
            findings.warning(&check, "the server is switched off", &format!("remove its `enabled` from {file}"))
        }
        Some(_) => findings.ok(&check, &format!("`pawl mcp` is registered in {file}")),
    }
}
