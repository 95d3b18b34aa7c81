//! Pointing an agent at the proxy, and telling its requests from others' there.

pub mod dotenv;
pub mod flags;
pub mod session_note;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use pawl_machine::environment::variable;
use pawl_machine::network::{NO_PROXY, Network};
use serde_json::Value;
use tempfile::TempPath;

/// A request with this header passes unwatched. pawl's own model calls carry it.
pub const OFF_HEADER: &str = "x-pawl-off";
/// A JSON object: for each variable that points at the proxy, what it would be without one.
pub const DIRECT_VARIABLE: &str = "PAWL_DIRECT";
pub const ANTHROPIC_VARIABLE: &str = "ANTHROPIC_BASE_URL";
pub const ANTHROPIC_URL: &str = "https://api.anthropic.com";
pub const OPENAI_VARIABLE: &str = "OPENAI_BASE_URL";
pub const OPENAI_URL: &str = "https://api.openai.com/v1";

/// A harness that `pawl run` knows.
pub trait Proxied {
    /// Changes its arguments and variables so that its model requests go through the proxy.
    fn route(&self, launch: &mut Launch) -> Result<()>;

    /// Whose request this is, if the harness sent it. One that names no session is known by its [`session_note`].
    fn identify(&self, _request: &dyn Request) -> Option<Sender> {
        None
    }
}

/// A model request, as far as it shows who sent it.
pub trait Request {
    fn header(&self, name: &str) -> Option<&str>;

    /// Whether its last message holds this text.
    fn last_message_holds(&self, text: &str) -> bool;
}

/// The session that a request belongs to, as the harness's hooks name it.
pub struct Sender {
    pub session: String,
    pub agent: Option<String>,
    /// The answer will replace the conversation, so no notice may stand in it.
    pub is_compaction: bool,
    /// Whether the harness discards a block that never ends. Otherwise it may keep it, and run a cut call.
    pub drops_open_blocks: bool,
    /// Whether its hooks cannot end a turn, so that the proxy must.
    pub is_ended_by_proxy: bool,
}

/// Where a listener of the proxy sends its requests.
pub struct Destination<'a> {
    /// The variable or setting that named it.
    pub setting: &'a str,
    pub url: &'a str,
    /// A header, and the URL for requests that carry it.
    pub with_header: Option<(&'static str, &'static str)>,
    /// How the agent itself would have reached it.
    pub network: &'a Network,
}

/// An agent that is being set up to use the proxy.
pub struct Launch<'a> {
    /// Starts a listener of the proxy, and gives its address.
    pub listen: &'a dyn Fn(Destination) -> Result<String>,
    /// From `--upstream`.
    pub chosen: Option<String>,
    /// As the agent will see it. Set it before a listener is started.
    pub network: Network,
    pub arguments: Vec<OsString>,
    pub variables: BTreeMap<String, String>,
    /// What goes into [`DIRECT_VARIABLE`].
    pub direct: BTreeMap<String, Option<String>>,
    /// A file that the agent needs, and that is deleted afterwards.
    pub file: Option<TempPath>,
}

impl<'a> Launch<'a> {
    pub fn new(
        arguments: Vec<OsString>,
        chosen: Option<String>,
        listen: &'a dyn Fn(Destination) -> Result<String>,
    ) -> Self {
        let network = Network::of_this_process();
        Self { listen, chosen, network, arguments, variables: BTreeMap::new(), direct: BTreeMap::new(), file: None }
    }

    /// Keeps the agent from sending its requests for pawl, keys and all, to the proxy of a company. `variable` gives
    /// the agent's own variables. A spelling that was not set takes the other's hosts, as it will now be preferred.
    pub fn exempt_loopback(&mut self, variable: &dyn Fn(&str) -> Option<String>) {
        for name in NO_PROXY {
            let hosts = match variable(name).or_else(|| self.network.no_proxy.clone()) {
                Some(hosts) if exempts_loopback(&hosts) => hosts,
                Some(hosts) => format!("{hosts},127.0.0.1,localhost"),
                None => "127.0.0.1,localhost".to_owned(),
            };
            self.variables.insert(name.to_owned(), hosts);
        }
    }

    /// A private file, since the user's own settings may hold keys and arguments are public.
    pub fn write_settings(&mut self, settings: &Value) -> Result<PathBuf> {
        let mut file = tempfile::Builder::new().prefix("pawl-settings-").suffix(".json").tempfile()?;
        file.write_all(settings.to_string().as_bytes())?;
        Ok(self.file.insert(file.into_temp_path()).to_path_buf())
    }

    /// Starts a listener for one URL, and gives its address.
    pub fn listen_for(&self, setting: &str, url: &str) -> Result<String> {
        (self.listen)(Destination { setting, url, with_header: None, network: &self.network })
    }

    /// Points a variable at a new listener, whose address is returned. `configured` is the agent's own upstream.
    pub fn route_variable(&mut self, name: &str, configured: Option<String>, default: Option<&str>) -> Result<String> {
        let direct = self.chosen.clone().or(configured);
        let url = direct.as_deref().or(default).with_context(|| format!("{name} is not set; give --upstream"))?;
        let address = self.listen_for(name, url)?;
        self.variables.insert(name.to_owned(), address.clone());
        self.direct.insert(name.to_owned(), direct);
        Ok(address)
    }

    /// For an agent that reads the variables of the vendors' client libraries. Each keeps its own upstream.
    pub fn route_libraries(&mut self) -> Result<()> {
        const OLDER_OPENAI_VARIABLE: &str = "OPENAI_API_BASE";
        let older = variable(OLDER_OPENAI_VARIABLE);
        self.route_variable(ANTHROPIC_VARIABLE, variable(ANTHROPIC_VARIABLE), Some(ANTHROPIC_URL))?;
        // Some libraries read only the newer name and some prefer it, so setting it would redirect one kind or the other.
        if older.is_none() || variable(OPENAI_VARIABLE).is_some() || self.chosen.is_some() {
            self.route_variable(OPENAI_VARIABLE, variable(OPENAI_VARIABLE), Some(OPENAI_URL))?;
        }
        if older.is_some() {
            self.route_variable(OLDER_OPENAI_VARIABLE, older, None)?;
        }
        Ok(())
    }
}

/// Whether a value of `NO_PROXY` covers the address of pawl's listeners.
pub fn exempts_loopback(hosts: &str) -> bool {
    hosts.trim() == "*" || hosts.split(',').any(|host| host.trim() == "127.0.0.1")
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
