//! The settings in force for a call: the defaults, under the user's, the model's and the project's.

pub mod check;

use std::collections::BTreeMap;

use pawl_protocol::Values;
use pawl_protocol::console::answer::SettingSource;
use pawl_protocol::settings::{
    ALL, BLOCK_COUNT, BLOCK_MIN, ENABLED, EXCLUDED, KGRAM, LANGUAGE, MAX_PERIOD, MIN_PERIOD, PERIOD_TAIL, Setting,
    WINDOW,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::base::language::Language;
use crate::base::order::Order;
use crate::store::tables::Table;
use crate::store::{Tx, Unknown};

pub const KEY: &str = Table::Settings.prefix();

/// What the user has set.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layers {
    pub user: Values,
    /// By a part of the model's name, in lower case.
    pub models: BTreeMap<String, Values>,
    /// By project id.
    pub projects: BTreeMap<String, Values>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Debug, Clone, Default)]
pub struct Settings(Values);

impl Layers {
    pub fn load(tx: &mut Tx) -> Result<Self> {
        tx.get_or_default(KEY)
    }

    pub fn save(mut self, tx: &mut Tx) -> Result<()> {
        self.models.retain(|_, values| !values.is_empty());
        self.projects.retain(|_, values| !values.is_empty());
        for model in self.models.keys().map(|model| Some(model.as_str())).chain([None]) {
            for project in self.projects.keys().map(|id| Some(id.as_str())).chain([None]) {
                self.resolve(project, model).check_together()?;
            }
        }
        tx.put(KEY, &self);
        Ok(())
    }

    /// The layers that apply, weakest first, each with its source.
    pub fn applying(&self, project: Option<&str>, model: Option<&str>) -> Vec<(SettingSource, &Values)> {
        let model = model.unwrap_or_default().to_lowercase();
        let mut models: Vec<_> = self.models.iter().filter(|(part, _)| model.contains(part.as_str())).collect();
        models.order_by_key(|(part, _)| part.len());
        let mut layers = vec![(SettingSource::User, &self.user)];
        layers.extend(models.into_iter().map(|(_, values)| (SettingSource::Model, values)));
        layers.extend(project.and_then(|id| self.projects.get(id)).map(|values| (SettingSource::Project, values)));
        layers
    }

    pub fn resolve(&self, project: Option<&str>, model: Option<&str>) -> Settings {
        Settings(self.applying(project, model).into_iter().flat_map(|(_, values)| values.clone()).collect())
    }
}

impl Settings {
    pub fn load(tx: &mut Tx, project: Option<&str>, model: Option<&str>) -> Result<Self> {
        Ok(Layers::load(tx)?.resolve(project, model))
    }

    /// These settings under values that a host gave, which are checked first.
    pub fn with(mut self, values: &Values) -> Result<Self> {
        for (name, value) in values {
            let setting = check::named(name)?;
            self.0.insert(setting.key.to_owned(), check::value(setting, value)?);
        }
        self.check_together()?;
        Ok(self)
    }

    /// These settings under those of a host's values that are valid.
    pub fn with_valid(self, values: &Values) -> Self {
        values
            .clone()
            .into_iter()
            .fold(self, |settings, value| settings.clone().with(&[value].into()).unwrap_or(settings))
    }

    fn check_together(&self) -> Result<()> {
        let number = |setting| self.number(setting);
        let rules = [
            (
                number(WINDOW) >= number(BLOCK_MIN) * number(BLOCK_COUNT),
                "`baseline.window` must be at least `baseline.blockMin` × `baseline.blockCount`",
            ),
            (number(WINDOW) >= number(KGRAM), "`baseline.kgram` must be from 8 to `baseline.window`"),
            (
                number(PERIOD_TAIL) >= 2 * number(MAX_PERIOD),
                "`baseline.periodTail` must be at least twice `baseline.maxPeriod`",
            ),
            (number(MIN_PERIOD) < number(MAX_PERIOD), "`baseline.minPeriod` must be less than `baseline.maxPeriod`"),
        ];
        rules.iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, message)| Err(Error::invalid(*message)))
    }

    /// A stored value that this release finds invalid, such as a later release's preset, is passed over.
    pub fn value(&self, setting: &Setting) -> Value {
        self.0.get(setting.key).and_then(|value| check::value(setting, value).ok()).unwrap_or_else(|| setting.default())
    }

    pub fn flag(&self, setting: &Setting) -> bool {
        self.value(setting) == true
    }

    pub fn number(&self, setting: &Setting) -> usize {
        self.value(setting).as_u64().unwrap_or_default() as usize
    }

    pub fn share(&self, setting: &Setting) -> f64 {
        self.value(setting).as_f64().unwrap_or_default()
    }

    pub fn text(&self, setting: &Setting) -> String {
        self.value(setting).as_str().unwrap_or_default().to_owned()
    }

    /// The language of notices, given that of the user's prompts and of their locale.
    pub fn language(&self, spoken: Option<Language>, locale: Language) -> Language {
        match self.text(LANGUAGE).as_str() {
            "auto" => spoken.unwrap_or(locale),
            chosen => Language::of_locale(chosen),
        }
    }

    /// Whether pawl and the given part of it are switched on.
    pub fn on(&self, part: &Setting) -> bool {
        self.flag(ENABLED) && self.flag(part)
    }

    /// Whether the given part may keep what it sees.
    pub fn records(&self, part: &Setting) -> bool {
        self.on(part) && !self.flag(EXCLUDED)
    }

    /// The values that were set, among those whose key starts with one of `prefixes`.
    pub fn subset(&self, prefixes: &[&str]) -> Values {
        let wanted = |key: &str| self.0.contains_key(key) && prefixes.iter().any(|prefix| key.starts_with(prefix));
        ALL.iter()
            .filter(|setting| wanted(setting.key))
            .map(|setting| (setting.key.to_owned(), self.value(setting)))
            .collect()
    }
}
