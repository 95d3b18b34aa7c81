//! How requests leave this machine: through which proxy, and trusting whom.

use std::path::PathBuf;

use crate::environment::variable;

/// Each in the order in which most programs read its two spellings.
pub const HTTPS_PROXY: [&str; 2] = ["https_proxy", "HTTPS_PROXY"];
pub const HTTP_PROXY: [&str; 2] = ["http_proxy", "HTTP_PROXY"];
pub const ALL_PROXY: [&str; 2] = ["all_proxy", "ALL_PROXY"];
pub const NO_PROXY: [&str; 2] = ["no_proxy", "NO_PROXY"];

/// Where Node, Codex, Python and curl are told of a private certificate authority.
const AUTHORITIES: [&str; 5] =
    ["NODE_EXTRA_CA_CERTS", "CODEX_CA_CERTIFICATE", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"];

#[derive(Clone, Default)]
pub struct Network {
    /// The proxies' URLs, which may hold passwords. With neither, the system's settings apply.
    pub https_proxy: Option<String>,
    pub http_proxy: Option<String>,
    /// The hosts that are reached directly, separated by commas.
    pub no_proxy: Option<String>,
    /// PEM files of authorities to trust beside the system's.
    pub authorities: Vec<PathBuf>,
    /// The PEM files of a client's certificate and of its key.
    pub identity: Vec<PathBuf>,
}

impl Network {
    pub fn of_this_process() -> Self {
        Self::of(&variable)
    }

    /// From the variables as some program sees them.
    pub fn of(variable: &dyn Fn(&str) -> Option<String>) -> Self {
        let first = |names: [&str; 2]| names.into_iter().find_map(variable);
        Self {
            https_proxy: first(HTTPS_PROXY).or_else(|| first(ALL_PROXY)),
            http_proxy: first(HTTP_PROXY).or_else(|| first(ALL_PROXY)),
            no_proxy: first(NO_PROXY),
            authorities: AUTHORITIES.into_iter().filter_map(variable).map(PathBuf::from).collect(),
            identity: Vec::new(),
        }
    }

    /// For a program that sends every request to the first proxy that is named, whatever its scheme.
    pub fn with_one_proxy(variable: &dyn Fn(&str) -> Option<String>) -> Self {
        let general = Self::of(variable);
        let proxy = HTTPS_PROXY.into_iter().chain(HTTP_PROXY).find_map(variable);
        Self { https_proxy: proxy.clone().or(general.https_proxy), http_proxy: proxy.or(general.http_proxy), ..general }
    }

    pub fn has_proxy(&self) -> bool {
        self.https_proxy.is_some() || self.http_proxy.is_some()
    }
}
