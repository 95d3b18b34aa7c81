//! `pawl ui`: serves the page, and passes its requests to the component's console.

mod server;

use anyhow::Result;
use pawl_client::console::PageConsole;
use pawl_client::http::listen_on_loopback;
use pawl_machine::environment::random_name;
use pawl_machine::home::Home;

use crate::output::say;

#[derive(clap::Args)]
pub struct Args {
    /// The port to listen on, on 127.0.0.1. 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 0)]
    port: u16,
    /// Only print the address
    #[arg(long)]
    no_open: bool,
}

pub fn run(args: Args) -> Result<()> {
    let (console, token) = (PageConsole::new(Home::locate()?)?, random_name()?);
    tokio::runtime::Runtime::new()?.block_on(async {
        let listener = listen_on_loopback(args.port)?;
        let address = listener.local_addr()?;
        let url = format!("http://{address}/?token={token}");
        say!("pawl's page is at {url}");
        eprintln!("Whoever has that address can read and change your pawl data. Ctrl-C stops it.");
        if !args.no_open && open::that_detached(&url).is_err() {
            eprintln!("No browser could be started; open the address yourself.");
        }
        Ok(axum::serve(listener, server::router(console, token)).await?)
    })
}
