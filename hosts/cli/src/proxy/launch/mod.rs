//! `pawl run`: starts an agent behind a proxy that lives exactly as long as it does.

mod claude_code;
mod codex;
mod flags;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::{Command, ExitCode};
use std::sync::{Arc, mpsc};

use anyhow::{Context, Result};
use tempfile::TempPath;

use super::server::{self, Proxy};
use super::upstream::Upstream;
use super::{OFF_HEADER, print_notice};
use crate::home::variable;
use crate::platform;

/// A JSON object: for each variable that points at the proxy, what it would be without one.
const DIRECT_VARIABLE: &str = "PAWL_DIRECT";

const ANTHROPIC_VARIABLE: &str = "ANTHROPIC_BASE_URL";
const ANTHROPIC_URL: &str = "https://api.anthropic.com";
const OPENAI_VARIABLE: &str = "OPENAI_BASE_URL";
const OPENAI_URL: &str = "https://api.openai.com/v1";

/// How many notices are kept while the agent has the terminal. The journal has them all.
const HELD_NOTICES: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// The model server's base URL. The default is the one that the agent would use by itself
    #[arg(long, value_name = "URL")]
    upstream: Option<String>,
    /// The variable from which the agent reads its base URL, if not ANTHROPIC_BASE_URL or OPENAI_BASE_URL
    #[arg(long, value_name = "NAME")]
    env: Option<String>,
    /// The agent and its arguments, such as `claude` or `codex exec "fix the tests"`
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

/// An agent that is being set up to use the proxy.
struct Launch {
    proxy: Arc<Proxy>,
    /// From `--upstream`.
    chosen: Option<String>,
    arguments: Vec<OsString>,
    variables: BTreeMap<String, String>,
    /// What goes into [`DIRECT_VARIABLE`].
    direct: BTreeMap<String, Option<String>>,
    /// A file that the agent needs, and that is deleted afterwards.
    file: Option<TempPath>,
}

impl Launch {
    /// Points a variable at a new listener, whose address is returned. `configured` is the agent's own upstream.
    fn route_variable(&mut self, name: &str, configured: Option<String>, default: Option<&str>) -> Result<String> {
        let direct = self.chosen.clone().or(configured);
        let url = direct.as_deref().or(default).with_context(|| format!("{name} is not set; give --upstream"))?;
        let upstream = Upstream::new(url).with_context(|| format!("the upstream for {name}"))?;
        let address = server::listen(&self.proxy, upstream, 0)?;
        self.variables.insert(name.to_owned(), address.clone());
        self.direct.insert(name.to_owned(), direct);
        Ok(address)
    }

    /// For an agent that reads the variables of the vendors' client libraries. Each keeps its own upstream.
    fn route_libraries(&mut self) -> Result<()> {
        const OLDER_OPENAI_VARIABLE: &str = "OPENAI_API_BASE";
        let older = variable(OLDER_OPENAI_VARIABLE);
        self.route_variable(ANTHROPIC_VARIABLE, variable(ANTHROPIC_VARIABLE), Some(ANTHROPIC_URL))?;
        self.route_variable(OPENAI_VARIABLE, variable(OPENAI_VARIABLE).or(older.clone()), Some(OPENAI_URL))?;
        if older.is_some() {
            self.route_variable(OLDER_OPENAI_VARIABLE, older, None)?;
        }
        Ok(())
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (program, arguments) = args.command.split_first().context("there is no command to run")?;
    let path = which::which(program).ok().with_context(|| format!("cannot find the program {}", program.display()))?;

    // A line on the terminal would garble an agent's screen, so there it waits until the agent has ended.
    let (hold, held) = mpsc::sync_channel(HELD_NOTICES);
    let has_terminal = io::stderr().is_terminal();
    let tell =
        move |notice: &str| if has_terminal { drop(hold.try_send(notice.to_owned())) } else { print_notice(notice) };

    let runtime = tokio::runtime::Runtime::new()?;
    let inside = runtime.enter();
    let mut launch = Launch {
        proxy: Arc::new(Proxy::new(true, tell)?),
        chosen: args.upstream,
        arguments: arguments.to_vec(),
        variables: BTreeMap::new(),
        direct: BTreeMap::new(),
        file: None,
    };
    match (&args.env, Path::new(program).file_stem().and_then(|name| name.to_str())) {
        (Some(name), _) => drop(launch.route_variable(name, variable(name), None)?),
        (None, Some("claude")) => claude_code::route(&mut launch)?,
        (None, Some("codex")) => codex::route(&mut launch)?,
        (None, _) => launch.route_libraries()?,
    }

    let mut command = Command::new(&path);
    command
        .args(&launch.arguments)
        .envs(&launch.variables)
        .env(DIRECT_VARIABLE, serde_json::to_string(&launch.direct)?);
    let code = runtime.block_on(platform::run_in_foreground(command));
    drop(inside);
    runtime.shutdown_background();
    let code = code.with_context(|| format!("cannot run {}", path.display()))?;

    held.try_iter().for_each(|notice| print_notice(&notice));
    if !launch.proxy.has_seen_model_request() {
        print_notice("pawl: no model request came through the proxy. If the agent made any, see `pawl run --help`.");
    }
    Ok(ExitCode::from(code))
}

/// Keeps a model call of pawl's own from being guarded, and from going to a proxy that may end before it does.
pub fn bypass(command: &mut Command) {
    let direct: Option<BTreeMap<String, Option<String>>> =
        variable(DIRECT_VARIABLE).and_then(|direct| serde_json::from_str(&direct).ok());
    for (name, value) in direct.unwrap_or_default() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    // For a `pawl proxy` that the user started.
    const HEADERS_VARIABLE: &str = "ANTHROPIC_CUSTOM_HEADERS";
    let own = variable(HEADERS_VARIABLE).map(|headers| headers + "\n").unwrap_or_default();
    command.env(HEADERS_VARIABLE, format!("{own}{OFF_HEADER}: 1"));
}
