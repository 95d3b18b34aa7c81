//! The settings in force for a call: the defaults, under the user's, the model's and the project's.

pub mod edit;
pub mod schema;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::base::store::{Tx, Unknown};
use crate::base::{redact, text};
use schema::{Kind, Setting};

pub const KEY: &str = "u/settings";

/// Setting names and their values.
pub type Values = BTreeMap<String, Value>;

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

    /// The layers that apply, weakest first, each with its name.
    fn applying(&self, project: Option<&str>, model: Option<&str>) -> Vec<(&'static str, &Values)> {
        let model = model.unwrap_or_default().to_lowercase();
        let mut models: Vec<_> = self.models.iter().filter(|(part, _)| model.contains(part.as_str())).collect();
        models.sort_by_key(|(part, _)| part.len());
        let mut layers = vec![("user", &self.user)];
        layers.extend(models.into_iter().map(|(_, values)| ("model", values)));
        layers.extend(project.and_then(|id| self.projects.get(id)).map(|values| ("project", values)));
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
            let setting = Setting::named(name)?;
            self.0.insert(setting.key.to_owned(), setting.check(value)?);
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
        use schema::*;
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
        self.0.get(setting.key).and_then(|value| setting.check(value).ok()).unwrap_or_else(|| setting.default())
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

    /// Whether pawl and the given part of it are switched on.
    pub fn on(&self, part: &Setting) -> bool {
        self.flag(schema::ENABLED) && self.flag(part)
    }

    /// Whether the given part may keep what it sees.
    pub fn records(&self, part: &Setting) -> bool {
        self.on(part) && !self.flag(schema::EXCLUDED)
    }

    /// The values that were set, among those whose key starts with one of `prefixes`.
    pub fn subset(&self, prefixes: &[&str]) -> Values {
        let wanted = |key: &str| self.0.contains_key(key) && prefixes.iter().any(|prefix| key.starts_with(prefix));
        schema::ALL
            .iter()
            .filter(|setting| wanted(setting.key))
            .map(|setting| (setting.key.to_owned(), self.value(setting)))
            .collect()
    }
}

impl Setting {
    pub fn named(name: &str) -> Result<&'static Self> {
        let is_named = |setting: &&Self| {
            [setting.key, setting.alias].iter().any(|own| !own.is_empty() && own.eq_ignore_ascii_case(name))
        };
        schema::ALL.iter().copied().find(is_named).ok_or_else(|| {
            let name = redact::excerpt(name, 80);
            let nearest = schema::ALL
                .iter()
                .map(|setting| setting.key)
                .min_by_key(|key| (!key.contains(&name), strsim::levenshtein(key, &name)));
            Error::invalid(format!("there is no setting `{name}`; the nearest is `{}`", nearest.unwrap_or_default()))
        })
    }

    fn default(&self) -> Value {
        match self.kind {
            Kind::Flag { default } => json!(default),
            Kind::Integer { default, .. } => json!(default),
            Kind::Share { default } => json!(default),
            Kind::Choice { default, .. } | Kind::Text { default, .. } => json!(default),
        }
    }

    pub fn range(&self) -> String {
        match self.kind {
            Kind::Flag { .. } => "true or false".to_owned(),
            Kind::Integer { min, max, .. } => format!("a whole number from {min} to {max}"),
            Kind::Share { .. } => "a number from 0 to 1".to_owned(),
            Kind::Choice { choices, .. } => format!("one of {}", choices.join(", ")),
            Kind::Text { max, .. } => format!("text of at most {max} characters"),
        }
    }

    /// The value in its proper type. Text is read as it would be typed on a command line.
    pub fn check(&self, value: &Value) -> Result<Value> {
        let typed = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let word = typed.trim().to_lowercase();
        let switch = match word.as_str() {
            "true" | "on" | "yes" => Some(true),
            "false" | "off" | "no" => Some(false),
            _ => None,
        };
        let checked = match self.kind {
            Kind::Flag { .. } => switch.map(Value::from),
            Kind::Integer { min, max, .. } => word
                .trim_end_matches(".0")
                .parse::<u32>()
                .ok()
                .filter(|number| (min..=max).contains(number))
                .map(Value::from),
            Kind::Share { .. } => word.parse::<f64>().ok().filter(|share| (0.0..=1.0).contains(share)).map(Value::from),
            Kind::Choice { choices, .. } if choices.contains(&word.as_str()) => Some(word.into()),
            // The originals have a switch where pawl has three choices.
            Kind::Choice { choices, .. } => {
                switch.filter(|_| choices.contains(&"always")).map(|on| if on { "always" } else { "never" }.into())
            }
            Kind::Text { max, .. } => {
                (value.is_string() && text::length(&typed) <= max as usize).then(|| redact::redact(&typed).into())
            }
        };
        checked.ok_or_else(|| {
            Error::invalid(format!("`{}` must be {}, not `{}`", self.key, self.range(), redact::excerpt(&typed, 40)))
        })
    }
}
