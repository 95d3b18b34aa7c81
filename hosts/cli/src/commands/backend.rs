//! `pawl backend`: shows or chooses the model that writes lessons and drafts skills.

use std::process::ExitCode;

use anyhow::{Context, Result};
use pawl_client::Client;
use pawl_client::jobs::backend::Backend;
use pawl_client::jobs::openai::Endpoint;
use pawl_machine::home::Home;
use pawl_protocol::console::{command, query};
use serde_json::json;

use crate::output::{self, say};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    choice: Option<Choice>,
    /// Print the backend as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Choice {
    /// Show the backend in use (the default)
    Show,
    /// Use no model: lessons come from rules, and your agent drafts skills during a review
    None,
    /// Use the `claude` command and its login, with tools and hooks off
    Claude {
        /// A model to use in place of the command's default
        #[arg(long)]
        model: Option<String>,
    },
    /// Use the `codex` command and its login, with tools and hooks off
    Codex {
        /// A model to use in place of the command's default
        #[arg(long)]
        model: Option<String>,
    },
    /// Use a command of your own, which prints the reply
    Command {
        /// A shell line. It gets the prompt on standard input or, where it says {prompt}, as one argument
        #[arg(value_name = "CMD")]
        line: String,
    },
    /// Use an OpenAI-compatible endpoint
    Openai {
        /// The base URL, such as http://127.0.0.1:11434/v1
        #[arg(long)]
        url: String,
        /// The model's name
        #[arg(long)]
        model: String,
        /// The environment variable that holds the key
        #[arg(long, value_name = "NAME", value_parser = variable_name)]
        key_env: Option<String>,
        /// Read the key from standard input, and keep it in the private file backend.json
        #[arg(long, conflicts_with = "key_env")]
        key_stdin: bool,
    },
}

fn variable_name(text: &str) -> Result<String, &'static str> {
    let is_name = !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_name.then(|| text.to_owned()).ok_or("expected the name of a variable, such as OPENAI_API_KEY, and not the key")
}

fn read_key() -> Result<String> {
    output::ask("Key:")?.filter(|key| !key.is_empty()).context("standard input held no key")
}

/// The pause that another backend's failures earned ends.
pub fn choose(home: &Home, backend: &Backend) -> Result<()> {
    backend.save(home)?;
    let resume = || -> Result<()> {
        if Client::reader(home)?.query(query::Status {})?.jobs.last_error.is_some() {
            Client::open(home)?.command(command::JobsResume {})?;
        }
        Ok(())
    };
    if let Err(error) = resume() {
        output::warn(&format!("jobs that are paused stay so for now: {error:#}"));
    }
    Ok(())
}

pub fn run(args: Args) -> Result<ExitCode> {
    let home = Home::locate()?;
    let chosen = match args.choice {
        None | Some(Choice::Show) => None,
        Some(Choice::None) => Some(Backend::None),
        Some(Choice::Claude { model }) => Some(Backend::Claude { model }),
        Some(Choice::Codex { model }) => Some(Backend::Codex { model }),
        Some(Choice::Command { line }) => Some(Backend::Command { command: line }),
        Some(Choice::Openai { url, model, key_env, key_stdin }) => {
            Some(Backend::OpenAi(Endpoint { url, model, key_env, key: key_stdin.then(read_key).transpose()? }))
        }
    };
    if let Some(backend) = chosen {
        backend.validate()?;
        choose(&home, &backend)?;
    }
    show(&home, args.json)?;
    Ok(ExitCode::SUCCESS)
}

fn show(home: &Home, as_json: bool) -> Result<()> {
    let (backend, source) = match (Backend::saved(home)?, Backend::from_variables()) {
        (Some(backend), _) => (backend, Some("backend.json")),
        (None, Some(backend)) => (backend, Some("environment")),
        (None, None) => (Backend::None, None),
    };
    let problem = backend.check().err().map(|error| format!("{error:#}"));
    if as_json {
        let mut shown = match &backend {
            Backend::OpenAi(endpoint) => {
                json!({ "kind": "openai", "url": endpoint.shown_url(), "model": endpoint.model, "keyEnv": endpoint.key_env })
            }
            other => json!(other),
        };
        shown["source"] = json!(source);
        shown["problem"] = json!(problem);
        return output::json_line(&shown);
    }
    match source {
        Some(source) => say!("Backend: {backend} (from {source})"),
        None => say!("No backend is chosen. `pawl backend --help` lists the choices."),
    }
    if backend.has_model() {
        say!("It is sent redacted excerpts of finished turns. The setting jobs.dailyCap limits the calls.");
    }
    if let Some(problem) = problem {
        say!("It cannot be used from here: {problem}.");
    }
    Ok(())
}
