//! Points Claude Code at the proxy. Its settings beat the variables, and `--settings` beats both.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use pawl_machine::environment::variable;
use pawl_machine::files::read_text;
use pawl_machine::network::{HTTP_PROXY, HTTPS_PROXY, NO_PROXY, Network};
use pawl_machine::project;
use serde_json::Value;

use super::ClaudeCode;
use crate::Harness;
use crate::launch::{ANTHROPIC_URL, ANTHROPIC_VARIABLE, Launch, Proxied, Request, Sender, flags};

/// Claude Code marks a compaction in a header only if it is told to, so its prompt counts too.
const COMPACTION_PROMPT: &str = "Your task is to create a detailed summary of";

/// What Claude Code turns off for any address but Anthropic's, with the values that turn it on again.
const FIRST_PARTY_FEATURES: [(&str, &str); 2] =
    [("ENABLE_TOOL_SEARCH", "true"), ("CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING", "1")];

const CLIENT_CERTIFICATE: [&str; 2] = ["CLAUDE_CODE_CLIENT_CERT", "CLAUDE_CODE_CLIENT_KEY"];

fn set_in(settings: &Value, name: &str) -> Option<String> {
    settings["env"][name].as_str().map(str::to_owned)
}

fn read_settings(path: &Path) -> Result<Value> {
    let text = read_text(path)?.filter(|text| !text.trim().is_empty());
    serde_json::from_str(text.as_deref().unwrap_or("{}")).with_context(|| format!("cannot read {}", path.display()))
}

/// The project's settings files that Claude Code will load, the strongest first.
fn project_settings(user_file: &Path, is_loaded: impl Fn(&str) -> bool) -> Result<Vec<(PathBuf, Value)>> {
    let working = std::env::current_dir()?;
    let root = project::of_folder(&working).folder.map(PathBuf::from);
    let mut files = Vec::new();
    for folder in root.into_iter().chain([working]) {
        for (source, name) in [("local", "settings.local.json"), ("project", "settings.json")] {
            let path = folder.join(".claude").join(name);
            if is_loaded(source) && path != user_file {
                files.push((path.clone(), read_settings(&path)?));
            }
        }
    }
    Ok(files)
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
    let user = if is_loaded("user") { read_settings(&user_file)? } else { Value::Null };
    let projects = project_settings(&user_file, is_loaded)?;
    let own = |name: &str| {
        let value = set_in(&given, name).or_else(|| set_in(&user, name)).or_else(|| variable(name));
        value.filter(|value| !value.is_empty())
    };

    // Claude Code asks whether to trust a folder before it heeds one, and pawl must not send the login there sooner.
    let project_sets = |name: &str| {
        let differs = |settings| set_in(settings, name).is_some_and(|value| value != own(name).unwrap_or_default());
        projects.iter().find(|(_, settings)| differs(settings)).filter(|_| set_in(&given, name).is_none())
    };
    if let Some((path, _)) = project_sets(ANTHROPIC_VARIABLE).filter(|_| launch.chosen.is_none()) {
        bail!("{} sets {ANTHROPIC_VARIABLE}; if you trust that server, name it with --upstream", path.display());
    }
    for name in HTTPS_PROXY.into_iter().chain(HTTP_PROXY) {
        if let Some((path, _)) = project_sets(name) {
            bail!("{} sets {name}; if you trust that proxy, set the variable to the same value", path.display());
        }
    }

    let configured = own(ANTHROPIC_VARIABLE);
    if configured.is_none() && launch.chosen.is_none() {
        let unset = FIRST_PARTY_FEATURES.into_iter().filter(|(name, _)| own(name).is_none());
        launch.variables.extend(unset.map(|(name, value)| (name.to_owned(), value.to_owned())));
    }
    let identity = CLIENT_CERTIFICATE.into_iter().filter_map(own).map(PathBuf::from).collect();
    launch.network = Network { identity, ..Network::with_one_proxy(&own) };
    launch.exempt_loopback(&|name| {
        let of_project = projects.iter().find_map(|(_, settings)| set_in(settings, name));
        set_in(&given, name).or(of_project).or_else(|| own(name))
    });
    launch.route_variable(ANTHROPIC_VARIABLE, configured, Some(ANTHROPIC_URL))?;

    let files = || projects.iter().map(|(_, settings)| settings).chain([&given, &user]);
    let is_beaten = |name: &&str| files().any(|settings| set_in(settings, name).is_some());
    let beaten: Vec<&str> = NO_PROXY.into_iter().chain([ANTHROPIC_VARIABLE]).filter(is_beaten).collect();
    if !beaten.is_empty() {
        if ![&given, &given["env"]].iter().all(|value| value.is_object() || value.is_null()) {
            bail!("--settings and its `env` must be JSON objects");
        }
        for name in beaten {
            given["env"][name] = launch.variables[name].as_str().into();
        }
        let path = launch.write_settings(&given)?.into_os_string();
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
            is_compaction: request.header("x-claude-code-request-class") == Some("compaction")
                || request.last_message_holds(COMPACTION_PROMPT),
            drops_open_blocks: true,
            is_ended_by_proxy: false,
        })
    }
}
