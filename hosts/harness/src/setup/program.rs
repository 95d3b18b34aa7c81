//! The copy of the command that hooks run. Its path outlives both the download and every upgrade.

use std::fs;
use std::io::Write;

use anyhow::{Context, Result};
use pawl_machine::files::{temporary_in, write_atomically};
use pawl_machine::home::{HOME_MARK, Home, named_home};
use pawl_machine::platform;

use super::Change;

/// How a shell runs the copy.
pub fn word(home: &Home) -> String {
    platform::shell_word(&home.program().to_string_lossy())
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
            let mut file = temporary_in(path.parent().context("it has no folder")?)?;
            file.write_all(&running()?)?;
            file.as_file().sync_all()?;
            platform::make_executable(file.path())?;
            Ok(file.into_temp_path().persist(&path)?)
        };
        copy().with_context(|| format!("cannot write {}", path.display()))
    })))
}
