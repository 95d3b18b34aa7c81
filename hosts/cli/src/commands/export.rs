//! `pawl export`.

use anyhow::Result;
use pawl_client::library::{self, Library};
use pawl_machine::home::Home;
use pawl_machine::json::plain;
use pawl_protocol::console::{Operation, query};
use serde_json::{Value, json};

use super::{Format, Scope};
use crate::output::json_line;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scope: Scope,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args) -> Result<()> {
    let (home, project) = (Home::locate()?, args.scope.project()?);
    let mut client = Library::new(&home).reader()?;
    client.each(query::Export {}.about(project.clone()), None, |item| json_line(&json!(item)))?;
    if project.is_some() {
        return Ok(());
    }
    // These files are edited by hand, so they have not passed through the component.
    let mut redact = |file: &mut Value| -> Result<()> {
        if file["text"].is_string() && file["base64"] != true {
            file["text"] =
                client.query(query::Redact { text: plain(&file["text"]), path: plain(&file["path"]) })?.text.into();
        }
        Ok(())
    };
    for mut item in library::contents::items(&home.library())? {
        item.get_mut("files").and_then(Value::as_array_mut).into_iter().flatten().try_for_each(&mut redact)?;
        redact(&mut item)?;
        json_line(&item)?;
    }
    Ok(())
}
