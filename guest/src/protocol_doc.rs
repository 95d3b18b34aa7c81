//! Writes `docs/protocol.md` and `docs/settings.md` from the types and the schema, and fails if the files
//! were out of date.

use std::fmt::Write;

use schemars::{JsonSchema, SchemaGenerator};
use serde_json::Value;

use crate::console::protocol::{Command, Query, Request};
use crate::jobs::protocol::{Job, JobResult, Worker};
use crate::memory::turn::TurnDetails;
use crate::session::protocol::{Effect, Event, ModelRequest, Plan};
use crate::settings::{Settings, schema};

fn description(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().replace('\n', " ")
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn type_name(schema: &Value) -> String {
    if let Some(name) = schema["$ref"].as_str().and_then(|reference| reference.rsplit('/').next()) {
        return format!("[{name}](#{})", name.to_lowercase());
    }
    match (list(&schema["anyOf"]).first(), list(&schema["type"]).first().unwrap_or(&schema["type"]).as_str()) {
        (Some(present), _) => type_name(present),
        (_, Some("array")) => format!("list of {}", type_name(&schema["items"])),
        (_, name) => name.unwrap_or("any").to_owned(),
    }
}

fn fields(page: &mut String, schema: &Value, indent: &str) {
    let named = schema["properties"].as_object().into_iter().flatten().filter(|(_, field)| field["const"].is_null());
    for (name, field) in named {
        let required = if list(&schema["required"]).contains(&name.as_str().into()) { ", required" } else { "" };
        writeln!(page, "{indent}- `{name}` ({}{required}): {}", type_name(field), description(field)).unwrap();
    }
}

fn section(page: &mut String, name: &str, schema: &Value) {
    writeln!(page, "\n## {name}\n\n{}\n", description(schema)).unwrap();
    fields(page, schema, "");
    for case in list(&schema["oneOf"]) {
        let tag = case["properties"].as_object().into_iter().flatten().find(|(_, field)| field["const"].is_string());
        let label =
            tag.map_or_else(|| case["const"].to_string(), |(tag, field)| format!("\"{tag}\": {}", field["const"]));
        writeln!(page, "- **`{label}`**: {}", description(case)).unwrap();
        fields(page, case, "  ");
    }
}

fn keep_current(name: &str, page: &str) {
    let path = format!("{}/../docs/{name}", env!("CARGO_MANIFEST_DIR"));
    if std::fs::read_to_string(&path).ok().as_deref() != Some(page) {
        std::fs::write(&path, page).unwrap();
        panic!("docs/{name} was out of date. It has been written anew: commit it.");
    }
}

#[test]
fn the_protocol_page_is_current() {
    fn of<T: JsonSchema>(generator: &mut SchemaGenerator, name: &'static str) -> (&'static str, Value) {
        (name, T::json_schema(generator).to_value())
    }
    #[derive(JsonSchema)]
    struct Alone {}

    let generator = &mut SchemaGenerator::default();
    let roots = [
        of::<TurnDetails>(generator, "TurnDetails"),
        of::<Event>(generator, "Event"),
        of::<Effect>(generator, "Effect"),
        of::<ModelRequest>(generator, "ModelRequest"),
        of::<Plan>(generator, "Plan"),
        of::<Worker>(generator, "Worker"),
        of::<Job>(generator, "Job"),
        of::<JobResult>(generator, "JobResult"),
        of::<Request<Alone>>(generator, "Request"),
        of::<Query>(generator, "Query"),
        of::<Command>(generator, "Command"),
    ];
    let mut page = "# The JSON protocol\n\nWhat travels as JSON through the calls of [`wit/`](../wit). Ignore what you do not know. \
        `./x test` writes this page from the component's types.\n"
        .to_owned();
    roots.iter().for_each(|(name, schema)| section(&mut page, name, schema));
    generator.definitions().iter().for_each(|(name, schema)| section(&mut page, name, schema));
    keep_current("protocol.md", &page);
}

#[test]
fn the_settings_page_is_current() {
    let mut page = "# Settings\n\n`pawl config set KEY VALUE [--project [P] | --model NAME]` changes one, and running sessions follow at \
        their next request. A project's value wins over a model's, and a model's over the user's. The names that the replaced tools \
        use are accepted too. `./x test` writes this page from the schema.\n\n\
        | Key | Default | Values | Other name | Meaning |\n|---|---|---|---|---|\n"
        .to_owned();
    for setting in schema::ALL {
        let alias = if setting.alias.is_empty() { String::new() } else { format!("`{}`", setting.alias) };
        let default = Settings::default().value(setting);
        assert_eq!(setting.check(&default).as_ref(), Ok(&default));
        writeln!(page, "| `{}` | `{default}` | {} | {alias} | {} |", setting.key, setting.range(), setting.description)
            .unwrap();
    }
    keep_current("settings.md", &page);
}
