//! Reads a `postgres://` URL. tokio-postgres leaves the options that verify a certificate to its user.

use std::sync::Arc;

use pawl_host::store::{StoreError, StoreResult};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres_rustls::MakeRustlsConnect;
use url::form_urlencoded;

pub struct Address {
    pub config: Config,
    pub tls: MakeRustlsConnect,
    /// For messages, so it holds no password.
    pub name: String,
}

fn invalid(cause: impl std::fmt::Display) -> StoreError {
    StoreError::Failed(format!("the PostgreSQL URL cannot be used: {cause}"))
}

fn is_local(host: &Host) -> bool {
    let Host::Tcp(name) = host else { return true };
    name == "localhost" || name.parse::<std::net::IpAddr>().is_ok_and(|address| address.is_loopback())
}

impl Address {
    pub fn parse(url: &str) -> StoreResult<Self> {
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        let (own, others): (Vec<_>, Vec<_>) =
            query.split('&').partition(|pair| pair.starts_with("sslmode=") || pair.starts_with("sslrootcert="));
        let own = own.join("&");
        let option = |name| form_urlencoded::parse(own.as_bytes()).find(|(key, _)| key == name).map(|(_, value)| value);

        let config = format!("{base}?{}", others.join("&")).parse::<Config>();
        let mut config = config.map_err(|error| invalid(crate::connection::causes(&error)))?;
        if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
            config.password(password);
        }
        let default_mode = if config.get_hosts().iter().all(is_local) { "prefer" } else { "verify-full" };
        let roots = option("sslrootcert");
        let (mode, verifies) = match option("sslmode").as_deref().unwrap_or(default_mode) {
            "disable" => (SslMode::Disable, false),
            "prefer" => (SslMode::Prefer, roots.is_some()),
            "require" => (SslMode::Require, roots.is_some()),
            "verify-ca" | "verify-full" => (SslMode::Require, true),
            other => return Err(invalid(format!("sslmode is `{other}`, not disable, prefer, require or verify-full"))),
        };
        config.ssl_mode(mode).application_name("pawl");
        let roots = verifies.then(|| trusted(roots.as_deref())).transpose()?;
        let host = match config.get_hosts().first().ok_or_else(|| invalid("it names no host"))? {
            Host::Tcp(name) => name,
            #[allow(unreachable_patterns, reason = "only Unix has other hosts")]
            _ => "a local socket",
        };
        let name = format!("PostgreSQL at {host}:{}", config.get_ports().first().unwrap_or(&5432));
        Ok(Self { config, tls: MakeRustlsConnect::new(tls(roots).map_err(invalid)?), name })
    }
}

fn trusted(file: Option<&str>) -> StoreResult<RootCertStore> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(match file {
        None | Some("system") => rustls_native_certs::load_native_certs().certs,
        Some(file) => CertificateDer::pem_file_iter(file)
            .and_then(Iterator::collect)
            .map_err(|error| invalid(format!("sslrootcert {file}: {error}")))?,
    });
    Ok(roots)
}

fn tls(roots: Option<RootCertStore>) -> Result<ClientConfig, rustls::Error> {
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but its successor takes minutes to build")]
    let provider = rustls::crypto::ring::default_provider();
    let any = Arc::new(AnyCertificate(provider.signature_verification_algorithms));
    let builder = ClientConfig::builder_with_provider(provider.into()).with_safe_default_protocol_versions()?;
    Ok(match roots {
        Some(roots) => builder.with_root_certificates(roots).with_no_client_auth(),
        None => builder.dangerous().with_custom_certificate_verifier(any).with_no_client_auth(),
    })
}

/// What `sslmode=require` means to every PostgreSQL client: encrypt, and take the server at its word.
#[derive(Debug)]
struct AnyCertificate(WebPkiSupportedAlgorithms);

impl ServerCertVerifier for AnyCertificate {
    fn verify_server_cert(
        &self,
        _certificate: &CertificateDer,
        _chain: &[CertificateDer],
        _name: &ServerName,
        _ocsp: &[u8],
        _now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signed, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signed, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_machine_needs_tls_unless_the_url_says_otherwise() {
        for (url, mode) in [
            ("postgres://me@db.example/pawl", SslMode::Require),
            ("postgres://me@db.example/pawl?connect_timeout=3&sslmode=disable", SslMode::Disable),
            ("postgresql://me@127.0.0.1:6000/pawl", SslMode::Prefer),
            ("postgres://me@localhost,db.example/pawl", SslMode::Require),
        ] {
            assert_eq!(Address::parse(url).unwrap().config.get_ssl_mode(), mode, "{url}");
        }
    }

    #[test]
    fn a_bad_url_is_explained_without_its_password() {
        for (ending, cause) in [(":port/x", "port"), ("/x?sslmode=maybe", "maybe"), ("/x?sslrootcert=/none", "/none")] {
            let error = Address::parse(&format!("postgres://me:hunter2@localhost{ending}")).err().unwrap().to_string();
            assert!(error.contains(cause) && !error.contains("hunter2"), "{error}");
        }
    }
}
