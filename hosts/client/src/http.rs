//! What all HTTP clients and servers here have in common.

use std::net::{IpAddr, Ipv4Addr};
use std::time::Duration;

use anyhow::{Context, Result};
use reqwest::{ClientBuilder, Url, redirect};
use tokio::net::{TcpListener, TcpSocket};

/// On the current runtime. Port 0 picks a free one.
pub fn listen_on_loopback(port: u16) -> Result<TcpListener> {
    let socket = TcpSocket::new_v4()?;
    socket.set_reuseaddr(pawl_machine::platform::REUSES_PORTS_SAFELY)?;
    let listener = socket.bind((Ipv4Addr::LOCALHOST, port).into()).and_then(|()| socket.listen(1024));
    listener.with_context(|| format!("cannot listen on port {port}; choose another with --port"))
}

/// A client that follows no redirect, since that could hand a key to another host.
pub fn client_builder() -> ClientBuilder {
    // This fails only if a provider is installed already.
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, but its successor makes a cold build minutes longer"
    )]
    rustls::crypto::ring::default_provider().install_default().ok();
    reqwest::Client::builder().redirect(redirect::Policy::none()).connect_timeout(Duration::from_secs(30))
}

/// The same, for one server. If that is plain HTTP on this machine, it needs neither the system's proxy, which could
/// not reach it, nor its certificates, which a container may lack.
pub fn client_builder_for(server: &Url) -> ClientBuilder {
    let is_local = server.scheme() == "http" && server.host_str().is_some_and(is_loopback);
    if is_local { client_builder().no_proxy().tls_certs_only([]) } else { client_builder() }
}

/// Whether a host, without its port, names this machine.
pub fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}
