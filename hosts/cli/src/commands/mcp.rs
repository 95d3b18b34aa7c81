//! `pawl mcp`: the agent's tools. The component defines and answers them.

use anyhow::{Result, ensure};
use pawl_client::Client;
use pawl_harness::registry;
use pawl_machine::environment::is_off;
use pawl_machine::home::Home;
use pawl_machine::project;
use pawl_protocol::Values;
use pawl_protocol::console::{Operation, command, query};
use pawl_protocol::tools::{self, AgentTool};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Map;

/// It holds nothing open, so that it starts whatever state the store is in, and follows a repair.
struct Server;

fn described(tool: AgentTool) -> Tool {
    // Without these, Codex asks the user before each call.
    let hints = ToolAnnotations::new().read_only(tool.read_only).destructive(false).open_world(false);
    Tool::new(tool.name, tool.description, Map::from_iter(tool.input_schema)).with_annotations(hints)
}

fn call(tool: AgentTool, arguments: Values, harness: Option<String>, session: Option<String>) -> Result<String> {
    ensure!(!is_off(), "the user has switched pawl off");
    let (home, project, name) = (Home::locate()?, project::from_argument(None)?, tool.name);
    let answer = match tool.read_only {
        true => Client::reader(&home)?.query(query::ToolsRead { name, arguments, harness, session }.about(project)),
        false => Client::open(&home)?.command(command::ToolsWrite { name, arguments, harness, session }.about(project)),
    };
    Ok(answer?.text)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("pawl", env!("CARGO_PKG_VERSION")))
            .with_instructions(tools::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::all().into_iter().map(described).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = tools::all().into_iter().find(|tool| tool.name == request.name);
        let tool =
            tool.ok_or_else(|| ErrorData::invalid_params(format!("there is no tool `{}`", request.name), None))?;
        let client = context.client_info().map(|client| client.name).unwrap_or_default();
        let is_client = |name: &str| client == name || client.starts_with(&format!("{name}-"));
        let harness = registry::ALL.iter().find(|own| is_client(own.name()) || is_client(own.facts().command));
        let harness = harness.map(|harness| harness.name().to_owned());
        // Only Codex says this with each call. Claude Code's variable goes stale when the user clears a session.
        let session = context.meta.get("sessionId").and_then(|id| id.as_str()).map(str::to_owned);
        let arguments = request.arguments.into_iter().flatten().collect();
        let answer = tokio::task::spawn_blocking(move || call(tool, arguments, harness, session)).await;
        Ok(match answer.map_err(anyhow::Error::from).flatten() {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(format!("pawl: {error:#}"))]),
        }
        .into())
    }
}

pub fn run() -> Result<()> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        Server.serve(rmcp::transport::stdio()).await?.waiting().await?;
        Ok(())
    })
}
