//! Points Qwen Code at the proxy. A provider in its settings beats the variables, and the system's settings beat the
//! user's, so a copy of those names the providers at new addresses.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use pawl_machine::environment::{user_home, variable};
use pawl_machine::network::{HTTP_PROXY, HTTPS_PROXY, Network};
use serde_json::{Value, json};

use super::{FACTS, QwenCode};
use crate::Harness;
use crate::launch::dotenv::DotEnv;
use crate::launch::{ANTHROPIC_VARIABLE, Launch, OPENAI_VARIABLE, Proxied, flags};
use crate::setup::settings::Settings;

const SYSTEM_VARIABLE: &str = "QWEN_CODE_SYSTEM_SETTINGS_PATH";
const DEFAULTS_VARIABLE: &str = "QWEN_CODE_SYSTEM_DEFAULTS_PATH";
const PROVIDERS: &str = "modelProviders";

fn system_file() -> PathBuf {
    let default = match std::env::consts::OS {
        "macos" => "/Library/Application Support/QwenCode/settings.json",
        "windows" => r"C:\ProgramData\qwen-code\settings.json",
        _ => "/etc/qwen-code/settings.json",
    };
    variable(SYSTEM_VARIABLE).unwrap_or_else(|| default.to_owned()).into()
}

/// Replaces each `baseUrl` with the address of a listener for it. `routed` holds the addresses by URL.
fn route_within(value: &mut Value, launch: &Launch, routed: &mut BTreeMap<String, String>) -> Result<()> {
    // One that names a variable is left to Qwen Code, and an image's route must be HTTPS.
    let is_for_images = value["supportsImageGeneration"] == true || value["imageOnly"] == true;
    if let Some(url) =
        value["baseUrl"].as_str().filter(|url| url.starts_with("http") && !url.contains('$') && !is_for_images)
    {
        if !routed.contains_key(url) {
            routed.insert(url.to_owned(), launch.listen_for(PROVIDERS, launch.chosen.as_deref().unwrap_or(url))?);
        }
        value["baseUrl"] = routed[url].as_str().into();
        return Ok(());
    }
    match value {
        Value::Array(items) => items.iter_mut().try_for_each(|item| route_within(item, launch, routed)),
        Value::Object(fields) => fields.values_mut().try_for_each(|item| route_within(item, launch, routed)),
        _ => Ok(()),
    }
}

/// `layers` are the settings, the system's first.
fn route_providers(launch: &mut Launch, layers: &[Value]) -> Result<()> {
    let Some(mut providers) = layers.iter().find_map(|layer| layer.get(PROVIDERS)).cloned() else { return Ok(()) };
    let mut routed = BTreeMap::new();
    route_within(&mut providers, launch, &mut routed)?;
    let mut system = if layers[0].is_object() { layers[0].clone() } else { json!({}) };
    system[PROVIDERS] = providers;
    // It tells apart two providers of one model.
    let chosen = layers.iter().find_map(|layer| layer["model"]["baseUrl"].as_str()).and_then(|url| routed.get(url));
    if let Some(address) = chosen.filter(|_| system["model"].is_object() || system["model"].is_null()) {
        system["model"]["baseUrl"] = address.as_str().into();
    }
    let defaults = system_file().with_file_name("system-defaults.json").to_string_lossy().into_owned();
    let copy = launch.write_settings(&system)?.to_string_lossy().into_owned();
    launch.variables.insert(SYSTEM_VARIABLE.to_owned(), copy);
    launch.variables.insert(DEFAULTS_VARIABLE.to_owned(), variable(DEFAULTS_VARIABLE).unwrap_or(defaults));
    Ok(())
}

impl Proxied for QwenCode {
    fn route(&self, launch: &mut Launch) -> Result<()> {
        let project_file = std::env::current_dir()?.join(FACTS.default_folder).join("settings.json");
        let (user, project) = (self.settings()?, Settings::read(self.name(), project_file)?);
        let dotenv = DotEnv::find(FACTS.default_folder, &self.folder()?, &user_home()?)?;
        if user.value["security"]["folderTrust"]["enabled"] == true && project.path != user.path {
            dotenv.refuse_from_project(
                HTTPS_PROXY.into_iter().chain(HTTP_PROXY).chain([OPENAI_VARIABLE, ANTHROPIC_VARIABLE]),
            )?;
            let names_server = [PROVIDERS, "env", "proxy", "security"].iter().any(|key| !project.value[key].is_null());
            ensure!(
                !names_server,
                "{} may name a server, and pawl cannot tell whether you trust it; use `pawl proxy`",
                project.path.display()
            );
        }
        let layers = [Settings::read(self.name(), system_file())?.value, project.value, user.value];
        let set = |pointer: &str| layers.iter().find_map(|layer| layer.pointer(pointer)?.as_str()).map(str::to_owned);
        let own = |name: &str| dotenv.variable(name).or_else(|| set(&format!("/env/{name}")));

        launch.network = Network::with_one_proxy(&own);
        if let Some(proxy) =
            flags::find(&launch.arguments, &["--proxy"]).pop().map(|flag| flag.value).or_else(|| set("/proxy"))
        {
            (launch.network.https_proxy, launch.network.http_proxy) = (Some(proxy.clone()), Some(proxy));
        }
        launch.exempt_loopback(&own);

        let flag = flags::find(&launch.arguments, &["--openai-base-url"]).pop();
        let configured = flag.as_ref().map(|flag| flag.value.clone()).or_else(|| own(OPENAI_VARIABLE));
        let configured = configured.or_else(|| set("/security/auth/baseUrl"));
        // Its default depends on the login, so it is not guessed.
        if configured.is_some() || launch.chosen.is_some() {
            launch.route_variable(OPENAI_VARIABLE, configured, None)?;
            launch.arguments.drain(flag.map_or(0..0, |flag| flag.span));
        }
        if let Some(url) = own(ANTHROPIC_VARIABLE) {
            launch.route_variable(ANTHROPIC_VARIABLE, Some(url), None)?;
        }
        route_providers(launch, &layers)
    }
}
