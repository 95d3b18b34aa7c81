//! Listing and changing settings.

use pawl_protocol::Values;
use pawl_protocol::console::answer::{SettingItem, SettingList, SettingSource, SettingsApplied};
use pawl_protocol::console::command::SettingsSet;
use pawl_protocol::console::query::SettingsList;
use pawl_protocol::settings::{ALL, Setting};
use serde_json::Value;

use crate::app::Context;
use crate::base::error::{Error, Result};
use crate::base::typed::{self, Typing};
use crate::settings::{Layers, check};
use crate::store::Tx;

/// The schema with the values in force, or only the setting that is asked for.
pub fn list(tx: &mut Tx, context: &Context, request: &SettingsList) -> Result<SettingList> {
    let project = context.project_id(tx)?;
    let layers = Layers::load(tx)?;
    let settings = layers.resolve(project.as_deref(), request.model.as_deref());
    let applying = layers.applying(project.as_deref(), request.model.as_deref());
    let chosen = match &request.key {
        Some(key) => vec![check::named(key)?],
        None => ALL.to_vec(),
    };
    let describe = |setting: &Setting| {
        let layer = applying.iter().rfind(|(_, values)| values.contains_key(setting.key));
        let source = layer.map_or(SettingSource::Default, |(source, _)| *source);
        SettingItem { value: settings.value(setting), source, ..setting.describe() }
    };
    Ok(SettingList {
        items: chosen.into_iter().map(describe).collect(),
        models: layers.models,
        projects: layers.projects,
    })
}

/// Applies all of the changes or none. A `null` removes a value.
pub fn change(tx: &mut Tx, context: &Context, typing: &mut Typing, request: &SettingsSet) -> Result<SettingsApplied> {
    let project = context.entered_project(tx)?;
    let mut layers = Layers::load(tx)?;
    let in_force = layers.resolve(project.as_ref().map(|project| project.id.as_str()), request.model.as_deref());
    for (name, seen) in &request.was {
        let setting = check::named(name)?;
        typed::require_unchanged(&format!("`{}`", setting.key), Some(seen), &in_force.value(setting))?;
    }
    let layer = match (&project, &request.model) {
        (Some(_), Some(_)) => return Err(Error::invalid("a setting is for a project or for a model, not for both")),
        (Some(project), None) => layers.projects.entry(project.id.clone()).or_default(),
        (None, Some(model)) if model.trim().is_empty() => return Err(Error::invalid("the model's name is empty")),
        (None, Some(model)) => layers.models.entry(model.trim().to_lowercase()).or_default(),
        (None, None) => &mut layers.user,
    };
    let mut applied = Values::new();
    for (name, value) in &request.values {
        let setting = check::named(name)?;
        let value = if value.is_null() { Value::Null } else { check::typed(setting, value, typing)? };
        applied.insert(setting.key.to_owned(), value);
    }
    layer.extend(applied.clone());
    layer.retain(|_, value| !value.is_null());
    layers.save(tx)?;
    Ok(SettingsApplied { values: applied, warnings: Vec::new() })
}
