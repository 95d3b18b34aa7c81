//! pawl's plugin for Claude Code, which brings the same hooks, server and command as `pawl install` does.

use anyhow::Result;

use super::ClaudeCode;
use crate::Harness;

/// Its full name, with its marketplace's, if the user has it enabled.
pub fn enabled() -> Result<Option<String>> {
    let settings = ClaudeCode.settings()?.value;
    let mut plugins = settings["enabledPlugins"].as_object().into_iter().flatten();
    Ok(plugins.find(|(name, is_on)| name.starts_with("pawl@") && **is_on == true).map(|(name, _)| name.clone()))
}
