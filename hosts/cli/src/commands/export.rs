//! `pawl export`.

use anyhow::Result;
use pawl_client::library::{self, Library};
use pawl_machine::home::Home;
use pawl_machine::json::plain;
use pawl_protocol::console::{Operation, query};
use serde_json::{Value, json};

use super::{Format, Scope};
use crate::output::{self, json_line};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scope: Scope,
    /// Only the experiences of this kind of task: bugfix, feature, refactoring, test-writing, search or general
    #[arg(long, value_name = "KIND")]
    pattern: Option<String>,
    /// Keep what looks like a secret in the library's files. Otherwise it is redacted, and the file is named
    #[arg(long)]
    as_typed: bool,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args) -> Result<()> {
    let (home, project) = (Home::locate()?, args.scope.project()?);
    let mut client = Library::new(&home).reader()?;
    client.each(query::Export { pattern: args.pattern.clone() }.about(project.clone()), None, |item| {
        json_line(&json!(item))
    })?;
    if project.is_some() || args.pattern.is_some() {
        return Ok(());
    }
    // These files are edited by hand, so they have not passed through the component.
    let mut redact = |folder: &str, file: &mut Value| -> Result<()> {
        let Some(text) = file["text"].as_str().filter(|_| file["base64"] != true && !args.as_typed) else {
            return Ok(());
        };
        let path = plain(&file["path"]);
        let redacted = client.query(query::Redact { text: text.to_owned(), path: path.clone(), typed: true })?.text;
        if redacted != text {
            output::warn(&format!(
                "{folder}{path} seems to hold a secret, which the export has as [redacted]; --as-typed keeps it"
            ));
            file["text"] = redacted.into();
        }
        Ok(())
    };
    for mut item in library::contents::items(&home.library())? {
        let folder = format!("{}/", plain(&item["name"]));
        for file in item.get_mut("files").and_then(Value::as_array_mut).into_iter().flatten() {
            redact(&folder, file)?;
        }
        redact("", &mut item)?;
        json_line(&item)?;
    }
    Ok(())
}
