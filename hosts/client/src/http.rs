//! What all HTTP clients and servers here have in common.

use std::fs;
use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use pawl_machine::network::Network;
use reqwest::{Certificate, ClientBuilder, Identity, NoProxy, Proxy, Url, redirect};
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

/// The same, for one server. If that is plain HTTP on this machine, it needs neither a proxy, which could not reach
/// it, nor the system's certificates, which a container may lack.
pub fn client_builder_for(server: &Url, network: &Network) -> Result<ClientBuilder> {
    if server.scheme() == "http" && server.host_str().is_some_and(is_loopback) {
        return Ok(client_builder().no_proxy().tls_certs_only([]));
    }
    // Node only warns of a file that it cannot read, so an agent may well run with one.
    let bundles =
        network.authorities.iter().filter_map(|path| Certificate::from_pem_bundle(&fs::read(path).ok()?).ok());
    let mut builder = client_builder().tls_certs_merge(bundles.flatten());
    if !network.identity.is_empty() {
        builder = builder.identity(identity(&network.identity)?);
    }
    Ok(match if server.scheme() == "https" { &network.https_proxy } else { &network.http_proxy } {
        Some(url) => {
            let proxy =
                Proxy::all(url).ok().context("the address in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY is no URL")?;
            builder.proxy(proxy.no_proxy(network.no_proxy.as_deref().and_then(NoProxy::from_string)))
        }
        None => builder,
    })
}

fn identity(files: &[PathBuf]) -> Result<Identity> {
    let read = |path: &PathBuf| fs::read(path).with_context(|| format!("cannot read {}", path.display()));
    let pem = files.iter().map(read).collect::<Result<Vec<_>>>()?.join(&b'\n');
    Identity::from_pem(&pem).context("cannot use the client certificate; its key must be PEM, without a passphrase")
}

/// Whether a host, without its port, names this machine.
pub fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}
