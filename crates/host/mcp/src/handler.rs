//! What one client can ask for.

use crate::calls::Calls;
use crate::catalog::Catalog;
use crate::resources;
use crate::sandbox::{Run, Sandbox};
use crate::serve::Shared;
use montane_agent::{Surroundings, Transcript};
use montane_pool::{MountMode, PoolError};
use montane_types::WorkspaceFiles;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListResourcesResult,
    ListToolsResult, PaginatedRequestParams, ProtocolVersion, ReadResourceRequestParams, ReadResourceResponse,
    ReadResourceResult, ServerCapabilities, ServerConfig, Tool, ToolAnnotations, object,
};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::json;
use std::borrow::Cow;
use std::sync::Arc;
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;

const RUN: &str = "run_python";
const SEARCH: &str = "search_tools";

/// With more than either, the description of [`RUN`] lists only the modules.
const MAX_DESCRIBED_TOOLS: usize = 20;
const MAX_DESCRIPTION_BYTES: usize = 16 << 10;

const MAX_MATCHES: usize = 10;

/// Later versions have no sessions, so nothing would tell whose sandbox a request is for.
const VERSIONS: &[ProtocolVersion] = &[
    ProtocolVersion::V_2024_11_05,
    ProtocolVersion::V_2025_03_26,
    ProtocolVersion::V_2025_06_18,
    ProtocolVersion::V_2025_11_25,
];

type Reply<T> = Result<T, ErrorData>;

pub struct Handler {
    shared: Arc<Shared>,
    /// `None` before the first run, and after a crash. Requests take their turns with it.
    sandbox: Arc<Mutex<Option<Sandbox>>>,
    gone: CancellationToken,
}

impl Drop for Handler {
    fn drop(&mut self) {
        self.gone.cancel();
    }
}

fn internal(error: impl ToString) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}

fn tool(name: &'static str, description: String, parameter: &str, meaning: &str) -> Tool {
    let properties = json!({ parameter: { "type": "string", "description": meaning } });
    Tool::new(name, description, object(json!({ "type": "object", "properties": properties, "required": [parameter] })))
}

/// Runs code in the client's sandbox, or in a new one, and says whether it changed any file.
fn run_python(shared: &Shared, slot: &mut Option<Sandbox>, code: &str, mut run: Run) -> (CallToolResult, bool) {
    let opened = slot.take().map_or_else(|| Sandbox::open(&shared.pool, &shared.config), Ok);
    let outcome = opened.and_then(|sandbox| slot.insert(sandbox).run(code, &mut run));
    let ending = match &outcome {
        Ok(value) => value.clone(),
        Err(PoolError::Exception(error)) => error.to_string(),
        Err(PoolError::Exhausted) => "This server has its limit of sandboxes (--max-sessions). Try later.".to_owned(),
        Err(error) => {
            *slot = None;
            format!("The sandbox was lost, with its variables and files: {error}. The next run starts in a new one.")
        }
    };
    let files = slot.as_mut().and_then(|it| it.checkout.take_changed_files().ok()).unwrap_or_default();
    let text = Some(run.transcript.finish(&ending)).filter(|text| !text.is_empty());
    let text = ContentBlock::text(text.unwrap_or_else(|| "(no output)".to_owned()));
    let content = std::iter::once(text).chain(resources::images(&run.images, &files)).collect();
    (if outcome.is_ok() { CallToolResult::success(content) } else { CallToolResult::error(content) }, !files.is_empty())
}

impl Handler {
    pub fn new(shared: Arc<Shared>) -> Self {
        Self { shared, sandbox: Arc::default(), gone: CancellationToken::new() }
    }

    async fn catalog(&self) -> Reply<Arc<Catalog>> {
        let mut catalogs = self.shared.catalogs.clone();
        let catalog = catalogs.wait_for(Option::is_some).await.ok().and_then(|it| it.clone());
        catalog.ok_or_else(|| internal("the server is shutting down"))
    }

    async fn with_sandbox<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Option<Sandbox>) -> T + Send + 'static,
    ) -> Reply<T> {
        let mut sandbox = self.sandbox.clone().lock_owned().await;
        spawn_blocking(move || work(&mut sandbox)).await.map_err(internal)
    }

    fn tools(&self, catalog: &Catalog) -> Vec<Tool> {
        let config = &self.shared.config;
        let mounts = config.mounts.iter().map(|it| (it.virtual_path().to_owned(), it.mode() != MountMode::ReadOnly));
        let mut surroundings = Surroundings {
            mounts: mounts.collect(),
            packages: self.shared.packages.clone(),
            limits: config.session.limits,
            ..Surroundings::default()
        };
        let describe = |it: &Surroundings| tool(RUN, catalog.toolbox.instructions(it), "code", "Python source");
        if catalog.entries.len() <= MAX_DESCRIBED_TOOLS
            && let run = describe(&surroundings)
            && run.description.as_ref().is_some_and(|text| text.len() <= MAX_DESCRIPTION_BYTES)
        {
            return vec![run];
        }
        surroundings.search_tool = Some(SEARCH.to_owned());
        let purpose = format!("Finds functions that the code of {RUN} can call, and gives their signatures.");
        let search = tool(SEARCH, purpose, "query", "Words for what the function does, or the name of a module");
        vec![describe(&surroundings), search.annotate(ToolAnnotations::new().read_only(true))]
    }

    async fn run(&self, code: String, context: RequestContext<RoleServer>) -> Reply<CallToolResult> {
        let calls = Calls::new(self.catalog().await?, context.peer.clone());
        let transcript = Transcript::new(Transcript::DEFAULT_LIMIT);
        let run = Run { calls, transcript, images: Vec::new(), cancelled: context.ct };
        let shared = self.shared.clone();
        let (result, has_new_files) = self.with_sandbox(move |slot| run_python(&shared, slot, &code, run)).await?;
        if has_new_files {
            _ = context.peer.notify_resource_list_changed().await;
        }
        Ok(result)
    }

    async fn search(&self, query: &str) -> Reply<CallToolResult> {
        let stubs = Some(self.catalog().await?.toolbox.search(query, MAX_MATCHES)).filter(|it| !it.is_empty());
        let text = stubs.unwrap_or_else(|| "No function matches. Try other words, or a module's name.".to_owned());
        Ok(CallToolResult::success(vec![ContentBlock::text(text)]))
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let tools = ServerCapabilities::builder().enable_tools().enable_tool_list_changed();
        ServerConfig::new(tools.enable_resources().enable_resources_list_changed().build())
            .with_server_info(Implementation::new("montane", env!("CARGO_PKG_VERSION")))
            .with_protocol_version(ProtocolVersion::V_2025_11_25)
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        Cow::Borrowed(VERSIONS)
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let mut catalogs = self.shared.catalogs.clone();
        tokio::spawn(self.gone.clone().run_until_cancelled_owned(async move {
            _ = catalogs.wait_for(Option::is_some).await.map(drop);
            while catalogs.changed().await.is_ok() {
                _ = context.peer.notify_tool_list_changed().await;
            }
        }));
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Reply<ListToolsResult> {
        Ok(ListToolsResult::with_all_items(self.tools(&*self.catalog().await?)))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Reply<CallToolResponse> {
        let parameter = match &*request.name {
            RUN => "code",
            SEARCH => "query",
            other => return Err(ErrorData::invalid_params(format!("there is no tool {other:?}"), None)),
        };
        let result = match request.arguments.as_ref().and_then(|arguments| arguments.get(parameter)?.as_str()) {
            Some(code) if request.name == RUN => self.run(code.to_owned(), context).await?,
            Some(query) => self.search(query).await?,
            None => {
                CallToolResult::error(vec![ContentBlock::text(format!("Give the argument `{parameter}`, a string."))])
            }
        };
        Ok(result.into())
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Reply<ListResourcesResult> {
        let files = self.with_sandbox(|slot| slot.as_mut().map(|it| it.checkout.list_files())).await?;
        let files = files.transpose().map_err(internal)?.unwrap_or_default();
        Ok(ListResourcesResult::with_all_items(
            files.iter().map(|(name, size)| resources::listed(name, *size)).collect(),
        ))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Reply<ReadResourceResponse> {
        let name = resources::file_name(&request.uri);
        let read = self.with_sandbox(move |slot| Some(slot.as_mut()?.checkout.read_file(&name?))).await?;
        match read.transpose() {
            Ok(Some(Some(content))) => {
                Ok(ReadResourceResult::new(vec![resources::contents(request.uri, content)]).into())
            }
            Ok(_) | Err(PoolError::Exception(_)) => {
                Err(ErrorData::resource_not_found(format!("the workspace has no file {}", request.uri), None))
            }
            Err(error) => Err(internal(error)),
        }
    }
}
