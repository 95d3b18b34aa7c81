//! The model backend that the user chose, and where that choice is kept. Nothing is ever chosen for them.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use pawl_harness::Harness;
use pawl_harness::claude_code::{self, ClaudeCode};
use pawl_harness::codex::{self, Codex};
use pawl_harness::model::{Call, Reply, locate};
use pawl_machine::environment::variable;
use pawl_machine::files::{read_text, write_atomically};
use pawl_machine::home::Home;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{custom, openai};

/// It has no `Debug`, since it may hold a key.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Backend {
    None,
    Command { command: String },
    Claude { model: Option<String> },
    Codex { model: Option<String> },
    OpenAi(openai::Endpoint),
}

pub fn file(home: &Home) -> PathBuf {
    home.folder.join("backend.json")
}

impl Backend {
    /// The saved choice or, if there is none, the one that the `SE_*` variables make.
    pub fn load(home: &Home) -> Result<Option<Self>> {
        Ok(Self::saved(home)?.or_else(Self::from_variables))
    }

    pub fn saved(home: &Home) -> Result<Option<Self>> {
        let path = file(home);
        let backend = read_text(&path)?.map(|text| serde_json::from_str(&text)).transpose();
        backend.with_context(|| format!("{} names no backend (choose one again with `pawl backend`)", path.display()))
    }

    pub fn from_variables() -> Option<Self> {
        variable("SE_LLM_CMD").map(|command| Self::Command { command }).or_else(|| {
            let key_env = variable("SE_API_KEY").map(|_| "SE_API_KEY".to_owned())?;
            let (url, model) = variable("SE_API_BASE").zip(variable("SE_API_MODEL"))?;
            Some(Self::OpenAi(openai::Endpoint { url, model, key_env: Some(key_env), key: None }))
        })
    }

    /// Keeps the choice, with the command by which other hosts can start the worker.
    pub fn save(&self, home: &Home) -> Result<()> {
        let program = if home.program().exists() { home.program() } else { std::env::current_exe()? };
        let mut choice = json!(self);
        choice["pawl"] = program.to_string_lossy().into();
        // Before the key is in it: a file that is replaced keeps its mode.
        if file(home).exists() {
            pawl_machine::platform::make_private(&file(home))?;
        }
        write_atomically(&file(home), format!("{choice:#}\n").as_bytes())
    }

    pub fn has_model(&self) -> bool {
        *self != Self::None
    }

    /// Fails if the choice can work nowhere.
    pub fn validate(&self) -> Result<()> {
        match self {
            Self::Command { command } => custom::validate(command),
            Self::OpenAi(endpoint) => endpoint.address().map(drop),
            Self::Claude { model: Some(model) } | Self::Codex { model: Some(model) } if model.starts_with('-') => {
                bail!("`{model}` is not the name of a model")
            }
            _ => Ok(()),
        }
    }

    /// Fails if a call from this environment could not begin. It calls no model.
    pub fn check(&self) -> Result<()> {
        self.validate()?;
        match self {
            Self::Claude { .. } => locate(ClaudeCode.facts().command).map(drop),
            Self::Codex { .. } => locate(Codex.facts().command).map(drop),
            Self::OpenAi(endpoint) => endpoint.key().map(drop),
            Self::None | Self::Command { .. } => Ok(()),
        }
    }

    pub fn call(&self, call: &Call) -> Reply {
        let ask = || {
            self.validate()?;
            let reply = match self {
                Self::None => bail!("no model backend is chosen"),
                Self::Command { command } => custom::ask(command, call)?,
                Self::Claude { model } => claude_code::model::ask(model.as_deref(), call)?,
                Self::Codex { model } => codex::model::ask(model.as_deref(), call)?,
                Self::OpenAi(endpoint) => endpoint.ask(call)?,
            };
            ensure!(reply.error.is_some() || !reply.text.trim().is_empty(), "the model's reply was empty");
            Ok(reply)
        };
        ask().unwrap_or_else(|error| Reply { error: Some(format!("{error:#}")), ..Reply::default() })
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let with = |model: &Option<String>| model.as_ref().map(|model| format!(", with {model}")).unwrap_or_default();
        match self {
            Self::None => write!(formatter, "none"),
            Self::Command { command } => write!(formatter, "the command `{command}`"),
            Self::Claude { model } => write!(formatter, "the `claude` command{}", with(model)),
            Self::Codex { model } => write!(formatter, "the `codex` command{}", with(model)),
            Self::OpenAi(endpoint) => write!(formatter, "{} at {}", endpoint.model, endpoint.shown_url()),
        }
    }
}
