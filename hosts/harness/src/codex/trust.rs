//! Whether Codex will run pawl's hooks. It skips, in silence, any that the user has not approved.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use pawl_machine::json::items;
use pawl_machine::platform;
use pawl_machine::words::count;
use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item};

use super::{Codex, model};
use crate::Harness;
use crate::hooks::command::program_of;
use crate::hooks::entries::{Registered, all, registered};
use crate::model::locate;
use crate::setup::findings::Findings;

const CHECK: &str = "codex.trust";
const PATIENCE: Duration = Duration::from_secs(20);

pub fn examine(folder: &Path, hooks: &[Registered], findings: &mut Findings) -> Result<()> {
    let (config, path) = (model::config()?, folder.join("config.toml"));
    if config.get("features").and_then(|features| features.get("hooks")).and_then(Item::as_bool) == Some(false) {
        findings.broken(
            CHECK,
            "Codex has hooks switched off",
            &format!("remove features.hooks from {}", path.display()),
        );
        return Ok(());
    }
    let (running, basis) = match ask_codex(folder) {
        Ok(listed) => {
            (items(&listed["data"][0]["hooks"]).iter().filter(|hook| will_run(hook)).count(), "says Codex".into())
        }
        Err(error) => (
            hooks.iter().filter(|hook| is_recorded(&config, hook)).count(),
            format!("going by config.toml, as {error:#}"),
        ),
    };
    let detail = format!("{running} of {} trusted, {basis}", count(hooks.len(), "hook"));
    if running >= hooks.len() {
        findings.ok(CHECK, &detail);
    } else {
        findings.broken(CHECK, &detail, "start `codex`, and approve pawl's hooks when it asks");
    }
    Ok(())
}

fn will_run(hook: &Value) -> bool {
    let is_pawls = program_of(hook, Codex.name()).is_some();
    is_pawls && hook["enabled"] != false && hook["trustStatus"] != "untrusted" && hook["trustStatus"] != "modified"
}

/// Whether the user once approved a hook in this place. Only Codex knows whether it has changed since.
fn is_recorded(config: &DocumentMut, hook: &Registered) -> bool {
    let ending = format!("hooks.json:{}:{}:{}", hook.event.to_lowercase(), hook.group, hook.handler);
    let states = config.get("hooks").and_then(|hooks| hooks.get("state")).and_then(Item::as_table_like);
    states.is_some_and(|states| {
        states.iter().any(|(key, state)| key.replace('_', "").ends_with(&ending) && state.get("trusted_hash").is_some())
    })
}

/// The answer of Codex's own `hooks/list`.
fn ask_codex(folder: &Path) -> Result<Value> {
    let mut command = Command::new(locate("codex")?);
    platform::lead_group(&mut command);
    command.arg("app-server").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().context("`codex` did not start")?;
    let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take()).context("`codex` has no pipes")?;

    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let lines = BufReader::new(stdout).lines().map_while(Result::ok);
        let answer =
            lines.filter_map(|line| serde_json::from_str::<Value>(&line).ok()).find(|message| message["id"] == 2);
        sender.send(answer).ok();
    });
    let client = json!({ "name": "pawl", "version": env!("CARGO_PKG_VERSION") });
    let requests = [
        json!({ "id": 1, "method": "initialize", "params": { "clientInfo": client } }),
        json!({ "method": "initialized" }),
        json!({ "id": 2, "method": "hooks/list", "params": { "cwds": [folder.to_string_lossy()] } }),
    ];
    let sent = requests.iter().try_for_each(|request| writeln!(stdin, "{request}"));
    let answer = sent.ok().and_then(|()| receiver.recv_timeout(PATIENCE).ok().flatten());
    platform::kill_group(child.id());
    child.wait().ok();
    answer.map(|mut answer| answer["result"].take()).filter(Value::is_object).context("`codex` did not list its hooks")
}

/// The commands that stand after pawl's in an event's list. Codex ties its trust in a hook to its place there.
pub fn following(settings: &Value) -> Vec<&str> {
    let own = registered(settings, &Codex);
    let follows = |event: &str, place| own.iter().any(|hook| hook.event == event && (hook.group, hook.handler) < place);
    let hooks = all(settings).into_iter().filter(|&(event, group, handler, _)| follows(event, (group, handler)));
    hooks.filter_map(|(.., entry)| entry["command"].as_str()).collect()
}
