//! `pawl config`, `pawl off` and `pawl on`.

use anyhow::{Context, Result};
use pawl_client::held_back;
use pawl_machine::home::Home;
use pawl_machine::json::plain;
use pawl_protocol::console::answer::SettingItem;
use pawl_protocol::console::{Operation, command, query};
use pawl_protocol::{Project, Values};
use serde_json::Value;

use super::typed::{self, Typed};
use super::{Format, Scope, cell, reader, writer};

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
    typed: Typed,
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

fn get(project: Option<Project>, model: Option<String>, key: &str) -> Result<SettingItem> {
    let list = reader()?.query(query::SettingsList { key: Some(key.to_owned()), model }.about(project))?;
    list.items.into_iter().next().with_context(|| format!("there is no setting `{key}`"))
}

pub fn run(args: Args) -> Result<()> {
    let (project, model, format) = (args.scope.project()?, args.model, args.format);
    let (key, value) = match args.action.unwrap_or(Action::List) {
        Action::List => {
            let list = reader()?.query(query::SettingsList { key: None, model }.about(project))?;
            return format.list(&list.items, ["KEY", "VALUE", "SET BY", "DESCRIPTION"], "", |item| {
                [cell(&item.key), cell(&item.value), cell(&item.source), item.description.clone()]
            });
        }
        Action::Get { key } => {
            let setting = get(project, model, &key)?;
            return format.print(&setting, || plain(&setting.value));
        }
        Action::Set { key, value } => (key, Value::from(value)),
        Action::Unset { key } => (key, Value::Null),
    };
    let mut client = writer()?;
    let (text, values) = (plain(&value), Values::from([(key.clone(), value)]));
    let request = command::SettingsSet { values, model: model.clone(), ..Default::default() }.about(project.clone());
    typed::warn(&client.command(args.typed.settle(request, &text)?)?.warnings);
    held_back::refresh(&Home::locate()?, &mut client)?;
    let setting = get(project.clone(), model, &key)?;
    if setting.key.starts_with("memory.") {
        // A cap may have been lowered.
        client.command(command::MemoryCollect {}.about(project))?;
    }
    format.print(&setting, || format!("{} = {}", setting.key, setting.value))
}

pub fn switch(args: Switch, on: bool) -> Result<()> {
    const ALL: &str = "enabled";
    const PARTS: [&str; 3] = ["guard.enabled", "memory.enabled", "skills.enabled"];
    let project = args.scope.project()?;
    let only = args.only.map(|part| format!("{part}.enabled"));
    let keys = match (&only, on) {
        (Some(part), _) => vec![part.as_str()],
        (None, false) => vec![ALL],
        (None, true) => [&[ALL][..], &PARTS].concat(),
    };
    let mut client = writer()?;
    let mut set = |values: Values| {
        client.command(command::SettingsSet { values, ..Default::default() }.about(project.clone()))?;
        held_back::refresh(&Home::locate()?, &mut client)?;
        client.query(query::Status {}.about(project.clone())).map(|status| status.enabled)
    };
    let all_to =
        |keys: &[&str], value: Value| keys.iter().map(|&key| (key.to_owned(), value.clone())).collect::<Values>();
    if on && only.is_some() && get(project.clone(), None, ALL)?.value == false {
        // One part can only come on if the others are off by their own switches.
        let mut values = all_to(&PARTS, false.into());
        values.insert(ALL.to_owned(), true.into());
        set(values)?;
    }
    let mut enabled = set(all_to(&keys, if on { Value::Null } else { false.into() }))?;
    // A project is switched on by a value of its own only if the user's setting would leave it off.
    if on && project.is_some() && !(enabled.guard && enabled.memory && enabled.skills) {
        enabled = set(all_to(&keys, true.into()))?;
    }
    let place = if project.is_some() { "In this project" } else { "Where no project says otherwise" };
    let [guard, memory, skills] =
        [enabled.guard, enabled.memory, enabled.skills].map(|on| if on { "on" } else { "off" });
    args.format.print(&enabled, || format!("{place}: guard {guard}, memory {memory}, skills {skills}"))
}
