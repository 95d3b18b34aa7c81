//! The copy of the command that hooks run. Its path outlives both the download and every upgrade.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use pawl_machine::files::{set_aside, sweep, temporary_in, write_atomically};
use pawl_machine::home::{HOME_MARK, Home, named_home};
use pawl_machine::platform;
use pawl_machine::shell::Shell;

use super::Change;

/// Folders in which npx, `pnpm dlx` and uvx unpack a package.
const FLEETING: &[&str] = &["_npx", "dlx", "archive-v0"];

/// How an agent's shell runs the copy. On Windows that shell may be Git Bash, to which PowerShell's `&` is an error.
pub fn word(home: &Home) -> String {
    Shell::LOCAL.program(&home.program()).trim_start_matches("& ").to_owned()
}

/// Whether typing `pawl` will still run it. npx and uvx put it on PATH only for the one command.
pub fn is_on_path() -> bool {
    let is_fleeting = |path: &Path| path.iter().any(|part| FLEETING.iter().any(|name| part == *name));
    which::which_all("pawl").is_ok_and(|mut found| found.any(|path| !is_fleeting(&path)))
}

fn running() -> Result<Vec<u8>> {
    std::env::current_exe().and_then(fs::read).context("cannot read the running command")
}

pub fn is_current(home: &Home) -> Result<bool> {
    let running = running()?;
    Ok(platform::is_executable(&home.program()) && fs::read(home.program()).is_ok_and(|copy| copy == running))
}

pub fn install(home: &Home) -> Result<Option<Change>> {
    let (path, mark) = (home.program(), home.program().with_file_name(HOME_MARK));
    let needs_mark = named_home()?.is_some() && !mark.exists();
    if is_current(home)? && !needs_mark {
        return Ok(None);
    }
    Ok(Some(Change::new(format!("copy this command to {}", path.display()), move || {
        if needs_mark {
            write_atomically(&mark, b"The pawl beside this file keeps its data in the folder above.\n")?;
        }
        // Whole and runnable before it gets its name, since a hook may start at any moment.
        let copy = || -> Result<()> {
            let folder = path.parent().context("it has no folder")?;
            let mut file = temporary_in(folder)?;
            file.write_all(&running()?)?;
            file.as_file().sync_all()?;
            platform::make_executable(file.path())?;
            // Windows cannot replace a program that is running, as `pawl mcp` is in every open session.
            if cfg!(windows) && path.exists() {
                set_aside(&path)?;
            }
            file.into_temp_path().persist(&path)?;
            sweep(folder);
            Ok(())
        };
        copy().with_context(|| format!("cannot write {}", path.display()))
    })))
}
