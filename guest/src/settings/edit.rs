//! Listing and changing settings.

use serde_json::{Value, json};

use super::schema::{self, Setting};
use super::{KEY, Layers, Values};
use crate::base::error::{Error, Result};
use crate::base::project::{Place, Project};
use crate::base::store::Tx;

/// The schema with the values in force, or only the setting named `key`.
pub fn list(tx: &mut Tx, place: Option<&Place>, model: Option<&str>, key: Option<&str>) -> Result<Value> {
    let project = place.map(|place| Project::resolve(tx, place)).transpose()?.map(|project| project.id);
    let layers = Layers::load(tx)?;
    let settings = layers.resolve(project.as_deref(), model);
    let applying = layers.applying(project.as_deref(), model);
    let chosen = match key {
        Some(key) => vec![Setting::named(key)?],
        None => schema::ALL.to_vec(),
    };
    let describe = |setting: &Setting| {
        let source =
            applying.iter().rfind(|(_, values)| values.contains_key(setting.key)).map_or("default", |(name, _)| name);
        let mut item = json!(setting);
        item["value"] = settings.value(setting);
        item["range"] = setting.range().into();
        item["source"] = source.into();
        item
    };
    Ok(
        json!({ "items": chosen.into_iter().map(describe).collect::<Vec<_>>(), "models": layers.models, "projects": layers.projects }),
    )
}

/// Applies all of the changes or none. A `null` removes a value.
pub fn change(tx: &mut Tx, place: Option<&Place>, model: Option<&str>, changes: &Values) -> Result<Value> {
    let project = place.map(|place| Project::resolve(tx, place)).transpose()?;
    let mut layers = Layers::load(tx)?;
    let layer = match (&project, model) {
        (Some(_), Some(_)) => return Err(Error::invalid("a setting is for a project or for a model, not for both")),
        (Some(project), None) => layers.projects.entry(project.id.clone()).or_default(),
        (None, Some(model)) if model.trim().is_empty() => return Err(Error::invalid("the model's name is empty")),
        (None, Some(model)) => layers.models.entry(model.trim().to_lowercase()).or_default(),
        (None, None) => &mut layers.user,
    };
    let mut applied = Values::new();
    for (name, value) in changes {
        let setting = Setting::named(name)?;
        let value = if value.is_null() { Value::Null } else { setting.check(value)? };
        applied.insert(setting.key.to_owned(), value);
    }
    layer.extend(applied.clone());
    layer.retain(|_, value| !value.is_null());
    save(tx, layers)?;
    if let Some(project) = project {
        project.save(tx);
    }
    Ok(json!({ "values": applied }))
}

pub fn save(tx: &mut Tx, mut layers: Layers) -> Result<()> {
    layers.models.retain(|_, values| !values.is_empty());
    layers.projects.retain(|_, values| !values.is_empty());
    for model in layers.models.keys().map(|model| Some(model.as_str())).chain([None]) {
        for project in layers.projects.keys().map(|id| Some(id.as_str())).chain([None]) {
            layers.resolve(project, model).check_together()?;
        }
    }
    tx.put(KEY, &layers);
    Ok(())
}
