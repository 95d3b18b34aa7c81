//! Points Claude Code at the proxy. A base URL in its settings beats the variable, and `--settings` beats both.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use pawl_machine::environment::variable;
use pawl_machine::files::read_text;
use pawl_machine::project;
use serde_json::Value;

use super::ClaudeCode;
use crate::Harness;
use crate::launch::{ANTHROPIC_URL, ANTHROPIC_VARIABLE, Launch, Proxied, Request, Sender, flags};

/// Claude Code marks a compaction in no header, only by its prompt.
const COMPACTION_PROMPT: &str = "Your task is to create a detailed summary of";

fn base_url(settings: &Value) -> Option<String> {
    settings["env"][ANTHROPIC_VARIABLE].as_str().filter(|url| !url.is_empty()).map(str::to_owned)
}

fn read_settings(path: &Path) -> Result<Value> {
    let text = read_text(path)?.filter(|text| !text.trim().is_empty());
    serde_json::from_str(text.as_deref().unwrap_or("{}")).with_context(|| format!("cannot read {}", path.display()))
}

/// The first of the project's settings files that names a base URL.
fn project_override(user_file: &Path, is_loaded: impl Fn(&str) -> bool) -> Result<Option<PathBuf>> {
    let working = std::env::current_dir()?;
    let root = project::of_folder(&working).folder.map(PathBuf::from);
    for folder in root.into_iter().chain([working]) {
        for (source, name) in [("local", "settings.local.json"), ("project", "settings.json")] {
            let path = folder.join(".claude").join(name);
            if is_loaded(source) && path != user_file && base_url(&read_settings(&path)?).is_some() {
                return Ok(Some(path));
            }
        }
    }
    Ok(None)
}

fn route(launch: &mut Launch) -> Result<()> {
    let flag = flags::find(&launch.arguments, &["--settings"]).pop();
    let mut given = match flag.as_ref().map(|flag| flag.value.as_str()) {
        Some(json) if json.trim_start().starts_with('{') => {
            serde_json::from_str(json).context("cannot read --settings")?
        }
        Some(path) => read_settings(Path::new(path))?,
        None => Value::Null,
    };
    let sources = flags::find(&launch.arguments, &["--setting-sources"]).pop();
    let is_loaded = |source: &str| sources.as_ref().is_none_or(|flag| flag.value.contains(source));
    let user_file = ClaudeCode.folder()?.join("settings.json");

    let project_file = project_override(&user_file, is_loaded)?;
    // Claude Code asks whether to trust a folder before it heeds one, and pawl must not send the login there sooner.
    if let Some(path) = project_file.as_ref().filter(|_| launch.chosen.is_none() && base_url(&given).is_none()) {
        bail!("{} sets {ANTHROPIC_VARIABLE}; if you trust that server, name it with --upstream", path.display());
    }
    let user_url = if is_loaded("user") { base_url(&read_settings(&user_file)?) } else { None };
    let from_settings = base_url(&given).or(user_url);
    let needs_flag = from_settings.is_some() || project_file.is_some();
    let configured = from_settings.or_else(|| variable(ANTHROPIC_VARIABLE));

    // Claude Code turns tool search off for any address but Anthropic's, where these requests still go.
    if configured.is_none() && launch.chosen.is_none() && variable("ENABLE_TOOL_SEARCH").is_none() {
        launch.variables.insert("ENABLE_TOOL_SEARCH".to_owned(), "true".to_owned());
    }
    let address = launch.route_variable(ANTHROPIC_VARIABLE, configured, Some(ANTHROPIC_URL))?;
    if needs_flag {
        if ![&given, &given["env"]].iter().all(|value| value.is_object() || value.is_null()) {
            bail!("--settings and its `env` must be JSON objects");
        }
        given["env"][ANTHROPIC_VARIABLE] = address.into();
        // A private file, since the user's own settings may hold keys and arguments are public.
        let mut file = tempfile::Builder::new().prefix("pawl-settings-").suffix(".json").tempfile()?;
        file.write_all(given.to_string().as_bytes())?;
        let path = launch.file.insert(file.into_temp_path()).as_os_str().to_owned();
        launch.arguments.splice(flag.map_or(0..0, |flag| flag.span), ["--settings".into(), path]);
    }
    Ok(())
}

impl Proxied for ClaudeCode {
    fn route(&self, launch: &mut Launch) -> Result<()> {
        route(launch)
    }

    fn identify(&self, request: &dyn Request) -> Option<Sender> {
        Some(Sender {
            session: request.header("x-claude-code-session-id")?.to_owned(),
            agent: request.header("x-claude-code-agent-id").map(str::to_owned),
            is_compaction: request.last_message_holds(COMPACTION_PROMPT),
            drops_open_blocks: true,
        })
    }
}
