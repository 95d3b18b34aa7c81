//! `pawl proxy`.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result};
use pawl_machine::network::Network;
use pawl_proxy::server::Proxy;
use pawl_proxy::server::upstream::Upstream;

use crate::output::say;
use pawl_proxy::server;

#[derive(clap::Args)]
pub struct Args {
    /// The model server's base URL, such as http://127.0.0.1:8080/v1
    #[arg(long, value_name = "URL")]
    upstream: String,
    /// The port to listen on, on 127.0.0.1. 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 7295)]
    port: u16,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let upstream = Upstream::new(&args.upstream, &Network::of_this_process()).context("--upstream")?;
    let shown = upstream.to_string();
    let runtime = tokio::runtime::Runtime::new()?;
    let _inside = runtime.enter();
    let address = server::listen(&Arc::new(Proxy::new(false, print_notice)?), upstream, args.port)?;
    say!("pawl proxy is listening on {address}");
    writeln!(io::stderr(), "Give that to your agent as its base URL. Requests go to {shown}. Ctrl-C stops it.").ok();
    runtime.block_on(std::future::pending())
}

/// A closed standard error must not cost a stream.
pub fn print_notice(notice: &str) {
    writeln!(io::stderr(), "{}", notice.replace(char::is_control, " ")).ok();
}
