//! `pawl config`, `pawl off` and `pawl on`.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Format, Scope, cells, reader, writer};
use crate::output::{items, plain};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    scope: Scope,
    /// Only for models whose name holds this
    #[arg(long, global = true, value_name = "NAME")]
    model: Option<String>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show every setting with its value and description
    List,
    /// Print one setting's value
    Get {
        /// The setting
        key: String,
    },
    /// Change a setting. Running sessions follow at their next request
    Set {
        /// The setting
        key: String,
        /// Its new value
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Restore a setting's default
    Unset {
        /// The setting
        key: String,
    },
}

#[derive(clap::Args)]
pub struct Switch {
    #[command(flatten)]
    scope: Scope,
    /// Only this part
    #[arg(long, value_parser = ["guard", "memory", "skills"])]
    only: Option<String>,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args) -> Result<()> {
    let (project, format) = (args.scope.project()?, args.format);
    let list = |key: Option<&str>| {
        reader()?.query(json!({ "op": "settings.list", "project": project, "model": args.model, "key": key }))
    };
    let get = |key: &str| list(Some(key)).map(|mut answer| answer["items"][0].take());
    let (key, value) = match args.action.unwrap_or(Action::List) {
        Action::List => {
            return format.list(items(&list(None)?["items"]), "KEY|VALUE|SET BY|DESCRIPTION", "", |item| {
                [cells(item, "key value source"), vec![plain(&item["description"])]].concat()
            });
        }
        Action::Get { key } => {
            return get(&key).and_then(|setting| format.print(&setting, || plain(&setting["value"])));
        }
        Action::Set { key, value } => (key, Value::from(value)),
        Action::Unset { key } => (key, Value::Null),
    };
    let mut client = writer()?;
    client
        .command(json!({ "op": "settings.set", "project": project, "model": args.model, "values": { &key: value } }))?;
    let setting = get(&key)?;
    if plain(&setting["key"]).starts_with("memory.") {
        // A cap may have been lowered.
        client.command(json!({ "op": "memory.collect", "project": project }))?;
    }
    format.print(&setting, || format!("{} = {}", plain(&setting["key"]), setting["value"]))
}

pub fn switch(args: Switch, on: bool) -> Result<()> {
    let project = args.scope.project()?;
    let keys = match (&args.only, on) {
        (Some(part), _) => vec![format!("{part}.enabled")],
        (None, false) => vec!["enabled".to_owned()],
        (None, true) => ["enabled", "guard.enabled", "memory.enabled", "skills.enabled"].map(str::to_owned).into(),
    };
    let mut client = writer()?;
    let is_all_off = client.query(json!({ "op": "settings.list", "project": project, "key": "enabled" }))?["items"][0]
        ["value"]
        == false;
    if on && args.only.is_some() && is_all_off {
        // One part can only come on if the others are off by their own switches.
        let values =
            json!({ "enabled": true, "guard.enabled": false, "memory.enabled": false, "skills.enabled": false });
        client.command(json!({ "op": "settings.set", "project": project, "values": values }))?;
    }
    let mut set = |value: Value| {
        let values = Value::from_iter(keys.iter().map(|key| (key, value.clone())));
        client.command(json!({ "op": "settings.set", "project": project, "values": values }))?;
        client.query(json!({ "op": "status", "project": project }))
    };
    let mut status = set(if on { Value::Null } else { false.into() })?;
    // A project is switched on by a value of its own only if the user's setting would leave it off.
    if on && project.is_some() && ["guard", "memory", "skills"].iter().any(|part| status["enabled"][part] == false) {
        status = set(true.into())?;
    }
    let state = |part: &str| format!("{part} {}", if status["enabled"][part] == true { "on" } else { "off" });
    args.format.print(&status["enabled"], || {
        format!(
            "{}: {}",
            if project.is_some() { "In this project" } else { "Where no project says otherwise" },
            ["guard", "memory", "skills"].map(state).join(", ")
        )
    })
}
