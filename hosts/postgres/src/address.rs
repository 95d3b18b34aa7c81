//! Reads a `postgres://` URL. tokio-postgres leaves the options that verify a certificate to its user.

use std::sync::Arc;

use pawl_host::store::{StoreError, StoreResult};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres_rustls::MakeRustlsConnect;
use url::form_urlencoded;

/// The options that are read here, each with the variable that libpq falls back on.
const OWN_OPTIONS: [(&str, &str); 3] =
    [("sslmode", "PGSSLMODE"), ("sslrootcert", "PGSSLROOTCERT"), ("gssencmode", "PGGSSENCMODE")];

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
    match host {
        Host::Tcp(name) => {
            name == "localhost" || name.parse::<std::net::IpAddr>().is_ok_and(|address| address.is_loopback())
        }
        #[cfg(unix)]
        Host::Unix(_) => true,
    }
}

impl Address {
    pub fn parse(url: &str) -> StoreResult<Self> {
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        let is_own = |pair: &&str| OWN_OPTIONS.iter().any(|(name, _)| pair.split('=').next() == Some(name));
        let (own, others): (Vec<_>, Vec<_>) = query.split('&').partition(is_own);
        let own = own.join("&");
        let [mode, roots, gss] = OWN_OPTIONS.map(|(name, variable)| {
            let given = form_urlencoded::parse(own.as_bytes()).find(|(key, _)| key == name);
            given
                .map(|(_, value)| value.into_owned())
                .or(std::env::var(variable).ok())
                .filter(|value| !value.is_empty())
        });

        // The driver ends a password at its first `@`, and would name the rest of it as the host.
        let base = base.replacen('@', "%40", base.matches('@').count().saturating_sub(1));
        let config = format!("{base}?{}", others.join("&")).parse::<Config>();
        let mut config = config.map_err(|error| invalid(crate::connection::causes(&error)))?;
        if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
            config.password(password);
        }
        if gss.as_deref() == Some("require") {
            return Err(invalid("gssencmode is `require`, and pawl encrypts only with TLS"));
        }
        let default_mode = if config.get_hosts().iter().all(is_local) { "prefer" } else { "verify-full" };
        let mode = mode.as_deref().unwrap_or(default_mode);
        config.application_name("pawl").ssl_mode(match mode {
            "disable" => SslMode::Disable,
            "allow" | "prefer" => SslMode::Prefer,
            "require" | "verify-ca" | "verify-full" => SslMode::Require,
            other => {
                return Err(invalid(format!(
                    "sslmode is `{other}`, not disable, allow, prefer, require, verify-ca or verify-full"
                )));
            }
        });
        // A public authority signs anyone's certificate, so with the system's only the name proves anything.
        let checks_name = mode == "verify-full" || matches!(roots.as_deref(), None | Some("system"));
        let verifies = mode.starts_with("verify") || (roots.is_some() && mode != "disable");
        let roots = verifies.then(|| trusted(roots.as_deref())).transpose()?;
        let host = match config.get_hosts().first().ok_or_else(|| invalid("it names no host"))? {
            Host::Tcp(name) => name,
            #[allow(unreachable_patterns, reason = "only Unix has other hosts")]
            _ => "a local socket",
        };
        let name = format!("PostgreSQL at {host}:{}", config.get_ports().first().unwrap_or(&5432));
        Ok(Self { config, tls: MakeRustlsConnect::new(tls(roots, checks_name).map_err(invalid)?), name })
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

fn tls(roots: Option<RootCertStore>, checks_name: bool) -> Result<ClientConfig, rustls::Error> {
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but its successor takes minutes to build")]
    let provider = rustls::crypto::ring::default_provider();
    let algorithms = provider.signature_verification_algorithms;
    let builder = ClientConfig::builder_with_provider(provider.into()).with_safe_default_protocol_versions()?;
    Ok(match roots {
        Some(roots) if checks_name => builder.with_root_certificates(roots).with_no_client_auth(),
        roots => builder
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(AnyName { roots, algorithms }))
            .with_no_client_auth(),
    })
}

/// What the modes below `verify-full` mean to every PostgreSQL client: the certificate may be for any name and,
/// without roots, from anyone.
#[derive(Debug)]
struct AnyName {
    roots: Option<RootCertStore>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for AnyName {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        chain: &[CertificateDer],
        _name: &ServerName,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if let Some(roots) = &self.roots {
            verify_server_cert_signed_by_trust_anchor(
                &certificate.try_into()?,
                roots,
                chain,
                now,
                self.algorithms.all,
            )?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signed, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_may_hold_an_at_sign() {
        let address = Address::parse("postgres://me:hunter@2@localhost/pawl").unwrap();
        assert_eq!(address.config.get_password(), Some(&b"hunter@2"[..]));
        assert_eq!(address.config.get_hosts(), [Host::Tcp("localhost".to_owned())]);
    }

    #[test]
    fn another_machine_needs_tls_unless_the_url_says_otherwise() {
        for (url, mode) in [
            ("postgres://me@db.example/pawl", SslMode::Require),
            ("postgres://me@db.example/pawl?connect_timeout=3&sslmode=disable", SslMode::Disable),
            ("postgresql://me@127.0.0.1:6000/pawl", SslMode::Prefer),
            ("postgres://me@db.example/pawl?sslmode=allow&gssencmode=disable", SslMode::Prefer),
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
