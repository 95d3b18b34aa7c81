//! `pawl run`: starts an agent behind a proxy that lives exactly as long as it does.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::{Command, ExitCode};
use std::sync::{Arc, mpsc};

use anyhow::{Context, Result};
use pawl_client::signals;
use pawl_harness::launch::session_note::{self, Note};
use pawl_harness::launch::{DIRECT_VARIABLE, Destination, Launch};
use pawl_harness::registry;
use pawl_machine::environment::variable;
use pawl_machine::network::NO_PROXY;
use pawl_proxy::server::upstream::Upstream;
use pawl_proxy::server::{self, Proxy};

use super::proxy::print_notice;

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

fn upstream(Destination { setting, url, with_header, network }: Destination) -> Result<Upstream> {
    let upstream = Upstream::new(url, network).with_context(|| format!("the upstream for {setting}"))?;
    match with_header {
        Some((header, url)) => upstream.or_with_header(header, url),
        None => Ok(upstream),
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
    let name = Path::new(program).file_stem().unwrap_or_default();
    let known = registry::ALL.iter().find(|harness| name == harness.facts().command);
    let notes = known.map(|_| session_note::Folder::new()).transpose()?;
    let mut proxy = Proxy::new(true, tell)?;
    proxy.note = known
        .zip(notes.as_ref())
        .map(|(harness, notes)| Note { harness: harness.name(), folder: notes.path().to_owned() });
    let proxy = Arc::new(proxy);
    let listen = |destination: Destination| server::listen(&proxy, upstream(destination)?, 0);
    let mut launch = Launch::new(arguments.to_vec(), args.upstream, &listen);
    match (&args.env, known.and_then(|harness| harness.proxied())) {
        (Some(name), _) => drop(launch.route_variable(name, variable(name), None)?),
        (None, Some(harness)) => harness.route(&mut launch)?,
        (None, None) => launch.route_libraries()?,
    }
    // With no proxy it stays unset, since any such variable makes Python ignore the system's settings.
    if launch.network.has_proxy() && !launch.variables.contains_key(NO_PROXY[0]) {
        launch.exempt_loopback(&variable);
    }

    let mut command = Command::new(&path);
    command
        .args(&launch.arguments)
        .envs(&launch.variables)
        .envs(notes.as_ref().map(|notes| (session_note::VARIABLE, notes.path())))
        .env(DIRECT_VARIABLE, serde_json::to_string(&launch.direct)?);
    let code = runtime.block_on(signals::run_in_foreground(command));
    drop(inside);
    runtime.shutdown_background();
    let code = code.with_context(|| format!("cannot run {}", path.display()))?;

    held.try_iter().for_each(|notice| print_notice(&notice));
    if !proxy.has_seen_model_request() {
        print_notice("pawl: no model request came through the proxy. If the agent made any, see `pawl run --help`.");
    }
    Ok(ExitCode::from(code))
}
