//! Reads the names and values of settings as people and hosts give them.

use pawl_protocol::settings::{ALL, Kind, Setting};
use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::base::typed::Typing;
use crate::base::{redact, text};

pub fn named(name: &str) -> Result<&'static Setting> {
    let is_named = |setting: &&Setting| {
        [setting.key, setting.alias].iter().any(|own| !own.is_empty() && own.eq_ignore_ascii_case(name))
    };
    ALL.iter().copied().find(is_named).ok_or_else(|| {
        let name = redact::excerpt(name, 80);
        let nearest = ALL
            .iter()
            .map(|setting| setting.key)
            .min_by_key(|key| (!key.contains(&name), strsim::levenshtein(key, &name)));
        Error::invalid(format!("there is no setting `{name}`; the nearest is `{}`", nearest.unwrap_or_default()))
    })
}

/// A value that the user is setting now.
pub fn typed(setting: &Setting, new: &Value, typing: &mut Typing) -> Result<Value> {
    Ok(match value(setting, new)? {
        Value::String(text) => typing.screen(&format!("`{}`", setting.key), redact::Source::Typed, &text, "").into(),
        other => other,
    })
}

/// The value in its proper type. Text is read as it would be typed on a command line.
pub fn value(setting: &Setting, value: &Value) -> Result<Value> {
    let typed = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let word = typed.trim().to_lowercase();
    let switch = match word.as_str() {
        "true" | "on" | "yes" => Some(true),
        "false" | "off" | "no" => Some(false),
        _ => None,
    };
    let checked = match setting.kind {
        Kind::Flag { .. } => switch.map(Value::from),
        Kind::Integer { min, max, .. } => word
            .trim_end_matches(".0")
            .parse::<u32>()
            .ok()
            .filter(|number| (min..=max).contains(number))
            .map(Value::from),
        Kind::Share { .. } => word.parse::<f64>().ok().filter(|share| (0.0..=1.0).contains(share)).map(Value::from),
        Kind::Choice { choices, .. } if choices.contains(&word.as_str()) => Some(word.into()),
        // The tools that pawl replaces have a switch where pawl has three choices.
        Kind::Choice { choices, .. } => {
            switch.filter(|_| choices.contains(&"always")).map(|on| if on { "always" } else { "never" }.into())
        }
        Kind::Text { max, .. } => (value.is_string() && text::length(&typed) <= max as usize).then(|| value.clone()),
    };
    checked.ok_or_else(|| {
        Error::invalid(format!("`{}` must be {}, not `{}`", setting.key, setting.range(), redact::excerpt(&typed, 40)))
    })
}
