//! `pawl export`.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Format, Scope};
use crate::home::Home;
use crate::library::{self, Library};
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
    client.each(json!({ "op": "export", "project": project }), None, |item| json_line(&item))?;
    if project.is_some() {
        return Ok(());
    }
    // These files are edited by hand, so they have not passed through the component.
    let mut redact = |file: &mut Value| -> Result<()> {
        if file["text"].is_string() && file["base64"] != true {
            file["text"] =
                client.query(json!({ "op": "redact", "text": file["text"], "path": file["path"] }))?["text"].take();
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
