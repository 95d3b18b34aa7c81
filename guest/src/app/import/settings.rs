//! Settings, from pawl's export or from the `config.json` of dsh-reasoning-loop-guard. Each change is told.

use pawl_protocol::Values;
use pawl_protocol::settings::GUARD;
use serde_json::Value;

use super::Taken;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::base::typed::Typing;
use crate::project::Project;
use crate::settings::{Layers, check};
use crate::store::Tx;

const NO_EQUIVALENT: &str = "v dbPath failureCode journalPath journalMaxBytes logTool settingsPath";

pub fn are_the_guards(item: &Value) -> bool {
    let Some(fields) = item.as_object() else { return false };
    let known = fields.keys().filter(|name| check::named(name).is_ok() || text::among(name, NO_EQUIVALENT));
    // Any program's configuration may have these.
    let is_telling = |name: &String| !text::among(name, "enabled language notify v");
    item["values"].is_object() || (2 * known.clone().count() >= fields.len() && known.clone().any(is_telling))
}

/// `scope` ends the sentence that tells of the change.
fn set(layer: &mut Values, typing: &mut Typing, key: &str, value: Value, scope: &str) {
    match layer.insert(key.to_owned(), value.clone()) {
        Some(old) if old == value => {}
        Some(old) => typing.warnings.push(format!("the setting `{key}` changes from {old} to {value}{scope}")),
        None => typing.warnings.push(format!("the setting `{key}` becomes {value}{scope}")),
    }
}

/// Takes the valid values, and then reports the others.
pub fn of_guard(tx: &mut Tx, typing: &mut Typing, file: &Value) -> Taken {
    let old = Layers::load(tx)?;
    let (mut layers, mut problems) = (old.clone(), Vec::new());
    let values = file["values"].as_object().or(file.as_object()).into_iter().flatten();
    for (name, value) in values.filter(|(name, _)| !text::among(name, NO_EQUIVALENT)) {
        // There it switched off only the guard.
        let setting = if name == "enabled" { Ok(GUARD) } else { check::named(name) };
        match setting.and_then(|setting| Ok((setting.key, check::typed(setting, value, typing)?))) {
            Ok((key, value)) => set(&mut layers.user, typing, key, value, ""),
            Err(error) => problems.push(error.message),
        }
    }
    let is_new = layers != old;
    layers.save(tx)?;
    if problems.is_empty() {
        Ok(is_new)
    } else {
        Err(Error::invalid(format!("{} (the other settings were imported)", problems.join("; "))))
    }
}

pub fn layers(tx: &mut Tx, typing: &mut Typing, new: Layers) -> Taken {
    let old = Layers::load(tx)?;
    let mut layers = old.clone();
    let mut take = |layer: &mut Values, values: Values, scope: &str| -> Result<()> {
        for (name, value) in values {
            let setting = check::named(&name)?;
            set(layer, typing, setting.key, check::value(setting, &value)?, scope);
        }
        Ok(())
    };
    take(&mut layers.user, new.user, "")?;
    for (model, values) in new.models {
        let scope = format!(" for the model {}", text::quote(&model, 80));
        take(layers.models.entry(model).or_default(), values, &scope)?;
    }
    for (id, values) in new.projects {
        // Here it may have been merged into another.
        let (id, name) = Project::load(tx, &id)?.map_or((id.clone(), id), |project| (project.id, project.name));
        take(layers.projects.entry(id).or_default(), values, &format!(" in the project {}", text::quote(&name, 80)))?;
    }
    let is_new = layers != old;
    layers.save(tx).map(|()| is_new)
}
