//! Settings.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Values;

/// The settings in force, and the overrides that exist.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SettingList {
    /// The settings.
    pub items: Vec<SettingItem>,
    /// What is set for models, by a part of their name.
    pub models: BTreeMap<String, Values>,
    /// What is set for projects, by their id.
    pub projects: BTreeMap<String, Values>,
}

/// One setting.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SettingItem {
    /// Its name.
    pub key: String,
    /// The kind of its values.
    #[serde(rename = "type")]
    pub kind: SettingType,
    /// Its default.
    pub default: Value,
    /// The value in force.
    pub value: Value,
    /// Where that comes from.
    pub source: SettingSource,
    /// The values that it takes, in words.
    pub range: String,
    /// What it does.
    pub description: String,
    /// The same in Chinese.
    pub description_zh: String,
    /// Its name in a tool that pawl replaces, or empty.
    pub alias: String,
    /// The least integer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<u32>,
    /// The greatest integer, or the most characters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<u32>,
    /// The choices.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub choices: Option<Vec<String>>,
}

/// The kind of a setting's values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum SettingType {
    /// True or false.
    Flag,
    /// A whole number.
    Integer,
    /// A number from 0 to 1.
    Share,
    /// One of some words.
    Choice,
    /// Any text.
    Text,
}

/// Where a value comes from, weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum SettingSource {
    /// Nobody set it.
    Default,
    /// It is set for the user.
    User,
    /// It is set for the model.
    Model,
    /// It is set for the project.
    Project,
}

/// Settings that were changed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SettingsApplied {
    /// Their own names and checked values.
    pub values: Values,
    /// What the user should be told, such as that a secret was redacted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}
