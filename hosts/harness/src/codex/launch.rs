//! Points Codex at the proxy, by overriding the base URL of the provider that it would use.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use pawl_machine::environment::variable;
use pawl_machine::files::read_text;
use pawl_machine::network::{NO_PROXY, Network};
use serde_json::Value;
use toml_edit::DocumentMut;

use super::Codex;
use crate::Harness;
use crate::launch::{Destination, Launch, OPENAI_URL, Proxied, Request, Sender, exempts_loopback, flags};

const CHATGPT_URL: &str = "https://chatgpt.com/backend-api/codex";
/// Marks a request that carries a ChatGPT login instead of a key.
const CHATGPT_HEADER: &str = "chatgpt-account-id";
const SYSTEM_CONFIG: &str = "/etc/codex/config.toml";
const OVERRIDE_FLAGS: &[&str] = &["-c", "--config"];

/// The layers of Codex's configuration, the strongest first.
struct Config(Vec<DocumentMut>);

/// As in Codex, a value that is not TOML is a text.
fn read_override(text: &str) -> Option<DocumentMut> {
    let (key, value) = text.split_once('=')?;
    text.parse().or_else(|_| format!("{key}={}", toml_edit::Value::from(value.trim())).parse()).ok()
}

fn read_file(path: &Path) -> Result<DocumentMut> {
    let text = read_text(path)?.unwrap_or_default();
    // The parser's own message quotes the line, which may hold a key.
    text.parse().map_err(|error: toml_edit::TomlError| {
        let before = text.bytes().take(error.span().map_or(0, |span| span.start));
        anyhow!("{}:{}: {}", path.display(), before.filter(|byte| *byte == b'\n').count() + 1, error.message())
    })
}

impl Config {
    fn load(arguments: &[OsString], profile: Option<&str>) -> Result<Self> {
        let folder = Codex.folder()?;
        let overrides = flags::find(arguments, OVERRIDE_FLAGS);
        let mut layers: Vec<_> = overrides.iter().rev().filter_map(|flag| read_override(&flag.value)).collect();
        let mut files = Vec::from_iter(profile.map(|name| folder.join(format!("{name}.config.toml"))));
        if !flags::is_given(arguments, "--ignore-user-config") {
            files.push(folder.join("config.toml"));
        }
        for path in files.into_iter().chain([PathBuf::from(SYSTEM_CONFIG)]) {
            layers.push(read_file(&path)?);
        }
        Ok(Self(layers))
    }

    fn text(&self, path: &[&str]) -> Option<&str> {
        self.0.iter().find_map(|layer| path.iter().try_fold(layer.as_item(), |item, key| item.get(*key))?.as_str())
    }

    /// Older releases keep profiles in the main file.
    fn provider(&self, profile: Option<&str>) -> &str {
        let profile = profile.or_else(|| self.text(&["profile"]));
        let own = profile.and_then(|name| self.text(&["profiles", name, "model_provider"]));
        own.or_else(|| self.text(&["model_provider"])).unwrap_or("openai")
    }
}

/// Codex sets the variables of its `.env` over those that it is given, but for the ones that begin with `CODEX_`.
fn follow_network(launch: &mut Launch) -> Result<()> {
    let path = Codex.folder()?.join(".env");
    let mut set: BTreeMap<String, String> = dotenvy::from_path_iter(&path).into_iter().flatten().flatten().collect();
    set.retain(|name, _| !name.to_ascii_uppercase().starts_with("CODEX_"));
    let own = |name: &str| set.get(name).cloned().or_else(|| variable(name)).filter(|value| !value.is_empty());
    launch.network = Network::of(&own);
    for name in NO_PROXY.into_iter().filter(|_| launch.network.has_proxy()) {
        let is_exempt = set.get(name).is_none_or(|hosts| exempts_loopback(hosts));
        ensure!(
            is_exempt,
            "add 127.0.0.1 to {name} in {}, or requests for pawl would go to your proxy",
            path.display()
        );
    }
    launch.exempt_loopback(&own);
    Ok(())
}

fn route(launch: &mut Launch) -> Result<()> {
    const ADVICE: &str = "give Codex a `model_providers` entry with a `base_url`";
    ensure!(!flags::is_given(&launch.arguments, "--oss"), "--oss cannot be routed through the proxy; {ADVICE}");
    let profile = flags::find(&launch.arguments, &["-p", "--profile"]).pop().map(|flag| flag.value);
    let config = Config::load(&launch.arguments, profile.as_deref())?;
    let provider = config.provider(profile.as_deref());

    let (key, configured) = if provider == "openai" {
        // Codex ignores OPENAI_BASE_URL, so a server that it names must not get the login.
        ("openai_base_url".to_owned(), config.text(&["openai_base_url"]).map(str::to_owned))
    } else {
        let configured = config.text(&["model_providers", provider, "base_url"]);
        let configured =
            configured.with_context(|| format!("the provider {provider} has no base URL to replace; {ADVICE}"))?;
        (format!("model_providers.{provider}.base_url"), Some(configured.to_owned()))
    };
    follow_network(launch)?;
    let network = &launch.network;
    let address = (launch.listen)(match &launch.chosen.clone().or(configured) {
        Some(url) => Destination { setting: &key, url, with_header: None, network },
        None => {
            Destination { setting: &key, url: OPENAI_URL, with_header: Some((CHATGPT_HEADER, CHATGPT_URL)), network }
        }
    })?;
    // The last override wins.
    let at = flags::find(&launch.arguments, OVERRIDE_FLAGS).pop().map_or(0, |flag| flag.span.end);
    launch.arguments.splice(at..at, ["-c".into(), format!("{key}=\"{address}\"").into()]);
    Ok(())
}

impl Proxied for Codex {
    fn route(&self, launch: &mut Launch) -> Result<()> {
        route(launch)
    }

    fn identify(&self, request: &dyn Request) -> Option<Sender> {
        let turn = request.header("x-codex-turn-metadata");
        let is_codex = turn.is_some() || request.header("originator").is_some_and(|name| name.starts_with("codex"));
        let session = request.header("session-id").filter(|_| is_codex)?;
        let turn: Value = turn.and_then(|turn| serde_json::from_str(turn).ok()).unwrap_or_default();
        Some(Sender {
            session: session.to_owned(),
            agent: request.header("thread-id").filter(|thread| *thread != session).map(str::to_owned),
            is_compaction: turn["request_kind"] == "compaction",
            drops_open_blocks: true,
            is_ended_by_proxy: true,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_override_beats_the_file_quoted_or_not() {
        let file =
            "model_provider = 'a'\nmodel_providers.a = { base_url = 'http://a' }\nprofiles.old.model_provider = 'c'";
        let overrides = ["model_providers.b.base_url=http://b", "model_provider=\"b\""];
        let config = Config(overrides.into_iter().filter_map(read_override).chain(file.parse()).collect());
        assert_eq!((config.provider(None), config.provider(Some("old"))), ("b", "c"));
        assert_eq!(config.text(&["model_providers", "a", "base_url"]), Some("http://a"));
        assert_eq!(config.text(&["model_providers", "b", "base_url"]), Some("http://b"));
    }
}
