//! Points Gemini CLI at the proxy, by the variable that its kind of login reads.

use anyhow::{Context, Result};
use pawl_machine::network::{HTTP_PROXY, HTTPS_PROXY, Network};

use super::{FACTS, GeminiCli, home_folder};
use crate::Harness;
use crate::launch::dotenv::DotEnv;
use crate::launch::{Launch, Proxied};

const GEMINI: (&str, Option<&str>) = ("GOOGLE_GEMINI_BASE_URL", Some("https://generativelanguage.googleapis.com"));
const CODE_ASSIST: (&str, Option<&str>) = ("CODE_ASSIST_ENDPOINT", Some("https://cloudcode-pa.googleapis.com"));
/// Its address depends on the region and the login.
const VERTEX: (&str, Option<&str>) = ("GOOGLE_VERTEX_BASE_URL", None);

impl Proxied for GeminiCli {
    fn route(&self, launch: &mut Launch) -> Result<()> {
        let dotenv = DotEnv::find(FACTS.default_folder, &self.folder()?, &home_folder()?)?;
        let own = |name: &str| dotenv.variable(name);
        let settings = self.settings()?.value;
        let by_variable = [("GOOGLE_GENAI_USE_GCA", "oauth-personal"), ("GOOGLE_GENAI_USE_VERTEXAI", "vertex-ai")];
        let by_variable = by_variable.into_iter().find(|(name, _)| own(name).as_deref() == Some("true"));
        // With none chosen, a base URL would itself choose another kind of login.
        let login = settings["security"]["auth"]["selectedType"].as_str().or(by_variable.map(|(_, login)| login));
        let (name, default) =
            match login.context("Gemini CLI has no login chosen; start `gemini` once, and choose one")? {
                "gemini-api-key" | "gateway" => GEMINI,
                "vertex-ai" => VERTEX,
                _ => CODE_ASSIST,
            };
        dotenv.refuse_from_project(
            HTTPS_PROXY.into_iter().chain(HTTP_PROXY).chain(launch.chosen.is_none().then_some(name)),
        )?;
        launch.network = Network::with_one_proxy(&own);
        launch.exempt_loopback(&own);
        launch.route_variable(name, own(name), default).map(drop)
    }
}
