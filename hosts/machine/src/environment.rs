//! What the process is told from outside: variables, the time and chance.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// A variable that is set and not empty.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Whether `PAWL_OFF` switches pawl off for this process.
pub fn is_off() -> bool {
    variable("PAWL_OFF").is_some_and(|value| !["0", "false", "no"].contains(&value.to_lowercase().as_str()))
}

/// 128 bits that nobody can guess, in hexadecimal.
pub fn random_name() -> Result<String> {
    Ok(format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?))
}

pub fn user_home() -> Result<PathBuf> {
    // On Windows this reads USERPROFILE, as the harnesses do.
    env::home_dir().context("the user's home folder is unknown")
}

/// A path from a variable or a setting, where no shell has replaced a `~`.
pub fn typed_path(path: &str) -> Result<PathBuf> {
    match Path::new(path).strip_prefix("~") {
        Ok(rest) => Ok(user_home()?.join(rest)),
        Err(_) => Ok(std::path::absolute(path)?),
    }
}

/// Unix milliseconds.
pub fn now() -> u64 {
    jiff::Timestamp::now().as_millisecond().max(0) as u64
}
