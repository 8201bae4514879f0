//! The connection to another server, which is made again when the server has died or hangs.

use crate::results::Failure;
use crate::servers::{Address, Server};
use reqwest::redirect::Policy;
use rmcp::model::{
    CallToolRequestParams, CallToolResult, ClientConfig, ClientRequest, Implementation, ProtocolVersion, Tool,
};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, NotificationContext, RunningService};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{StreamableHttpClientTransport, TokioChildProcess, which_command};
use rmcp::{ClientHandler, Peer, RoleClient, ServiceError};
use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::{Mutex, mpsc};
use tokio::time::{sleep, timeout};

/// A server that a package manager has to fetch first needs this long.
const START_TIMEOUT: Duration = Duration::from_secs(120);

/// After a call has timed out, a server has this long to show that only the call was slow.
const PING_TIMEOUT: Duration = Duration::from_secs(2);

const LONGEST_RETRY_DELAY: Duration = Duration::from_secs(60);

const MAX_MESSAGE_BYTES: usize = 128 << 20;

/// What a program needs in order to run, on Unix and on Windows. Other variables may be another server's secrets.
const INHERITED: &str = "HOME LANG LOGNAME PATH SHELL TERM TMPDIR USER APPDATA HOMEDRIVE HOMEPATH LOCALAPPDATA PATHEXT \
                         PROCESSOR_ARCHITECTURE PROGRAMFILES SYSTEMDRIVE SYSTEMROOT TEMP USERNAME USERPROFILE";

type Connection = RunningService<RoleClient, Listener>;
type Outcome<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// The number of a server, and its tools.
pub type Listing = (usize, Vec<Tool>);

#[derive(Clone)]
struct Listener {
    number: usize,
    listings: mpsc::UnboundedSender<Listing>,
}

impl Listener {
    async fn list_tools(&self, peer: &Peer<RoleClient>) -> Result<(), ServiceError> {
        let has_tools = peer.peer_info().is_some_and(|info| info.capabilities.tools.is_some());
        _ = self.listings.send((self.number, if has_tools { peer.list_all_tools().await? } else { Vec::new() }));
        Ok(())
    }
}

impl ClientHandler for Listener {
    fn get_info(&self) -> ClientConfig {
        ClientConfig::new(Default::default(), Implementation::new("montane", env!("CARGO_PKG_VERSION")))
    }

    async fn on_tool_list_changed(&self, context: NotificationContext<RoleClient>) {
        // If this fails, the tools stay as they were.
        _ = timeout(START_TIMEOUT, self.list_tools(&context.peer)).await;
    }
}

#[derive(Default)]
struct State {
    connection: Option<Arc<Connection>>,
    failed_at: Option<Instant>,
}

pub struct Upstream {
    pub server: Server,
    listener: Listener,
    state: Mutex<State>,
}

impl Upstream {
    pub fn new(server: Server, number: usize, listings: mpsc::UnboundedSender<Listing>) -> Self {
        Self { server, listener: Listener { number, listings }, state: Mutex::default() }
    }

    /// Tries until the server has listed its tools. After that, it is calls that start it again.
    pub async fn start(self: Arc<Self>) {
        let mut delay = Duration::from_secs(1);
        while self.connection().await.is_none() {
            _ = self.listener.listings.send((self.listener.number, Vec::new()));
            sleep(delay).await;
            delay = LONGEST_RETRY_DELAY.min(2 * delay);
        }
    }

    async fn connect(&self) -> Outcome<Connection> {
        let lifecycle =
            ClientLifecycleMode::Auto { preferred_versions: vec![ProtocolVersion::LATEST], legacy_version: None };
        let listener = self.listener.clone();
        let connection = match &self.server.address {
            Address::Command { program, args, env, cwd } => {
                let mut command = which_command(program).map_err(|error| format!("{program}: {error}"))?;
                let inherited = INHERITED.split(' ').filter_map(|name| Some((name, std::env::var_os(name)?)));
                command.args(args).env_clear().envs(inherited).envs(env).kill_on_drop(true);
                cwd.iter().for_each(|cwd| _ = command.current_dir(cwd));
                let (process, _) = TokioChildProcess::builder(command).max_line_length(MAX_MESSAGE_BYTES).spawn()?;
                listener.serve_with_lifecycle(process, lifecycle).await?
            }
            Address::Url { url, headers } => {
                let config = StreamableHttpClientTransportConfig::with_uri(&**url).custom_headers(headers.clone());
                let config = config.max_sse_event_size(MAX_MESSAGE_BYTES).max_json_response_size(MAX_MESSAGE_BYTES);
                let transport = StreamableHttpClientTransport::with_client(http_client(url)?, config);
                listener.serve_with_lifecycle(transport, lifecycle).await?
            }
        };
        self.listener.list_tools(&connection).await?;
        Ok(connection)
    }

    /// Those who wait for one attempt share its outcome.
    async fn connection(&self) -> Option<Arc<Connection>> {
        let asked_at = Instant::now();
        let mut state = self.state.lock().await;
        state.connection.take_if(|connection| connection.is_transport_closed());
        if state.connection.is_none() && state.failed_at.is_none_or(|failed_at| failed_at < asked_at) {
            match timeout(START_TIMEOUT, self.connect()).await.unwrap_or_else(|late| Err(late.into())) {
                Ok(connection) => state.connection = Some(Arc::new(connection)),
                Err(error) => {
                    self.server.report(format_args!("it did not start: {error}"));
                    state.failed_at = Some(Instant::now());
                }
            }
        }
        state.connection.clone()
    }

    fn discard(&self, connection: &Arc<Connection>, why: impl std::fmt::Display) {
        connection.cancellation_token().cancel();
        // If the lock is taken, another call is already making a new connection.
        let mut state = self.state.try_lock().ok();
        if state.as_mut().and_then(|it| it.connection.take_if(|current| Arc::ptr_eq(current, connection))).is_some() {
            self.server.report(format_args!("{why}; the next call starts it again"));
        }
    }

    /// A call is never sent twice. The cause of a broken connection can hold a secret, so a program is not told it.
    pub async fn call(self: Arc<Self>, request: CallToolRequestParams) -> Result<CallToolResult, Failure> {
        let Server { module, timeout: most, .. } = &self.server;
        // In a task, so that a slow start goes on when this call has given up.
        let starting = self.clone();
        let Ok(Ok(Some(connection))) = timeout(*most, tokio::spawn(async move { starting.connection().await })).await
        else {
            return Err(Failure::new("ConnectionError", format!("the server {module} is not available; try later")));
        };
        match timeout(*most, connection.call_tool(request)).await {
            Ok(Ok(result)) => Ok(result),
            Ok(Err(ServiceError::McpError(error))) => Err(Failure::new("RuntimeError", error.message)),
            Ok(Err(error @ (ServiceError::TransportClosed | ServiceError::TransportSend(_)))) => {
                self.discard(&connection, error);
                let message = format!("the connection to the server {module} was lost; the call may have run");
                Err(Failure::new("ConnectionError", message))
            }
            Ok(Err(error)) => Err(Failure::new("RuntimeError", format!("the server {module} answered badly: {error}"))),
            Err(_) => {
                if !is_alive(&connection).await {
                    self.discard(&connection, "it hangs");
                }
                let message = format!("the server {module} did not answer within {most:?}; the call may have run");
                Err(Failure::new("TimeoutError", message))
            }
        }
    }

    /// Gives a server that is a process the time to end.
    pub async fn stop(self: Arc<Self>) {
        let Some(connection) = self.state.try_lock().ok().and_then(|mut state| state.connection.take()) else { return };
        connection.cancellation_token().cancel();
        // That fails the calls which share the connection.
        while Arc::strong_count(&connection) > 1 {
            sleep(Duration::from_millis(10)).await;
        }
        if let Some(connection) = Arc::into_inner(connection) {
            _ = connection.waiting().await;
        }
    }
}

/// The SDK's own client panics on a machine that has no certificates, even for a URL that needs none.
fn http_client(url: &str) -> Outcome<reqwest::Client> {
    // The headers hold secrets, which must not follow a redirect to another server.
    let redirects = Policy::custom(|attempt| match attempt.previous() {
        [first] if first.origin() == attempt.url().origin() => attempt.follow(),
        _ => attempt.stop(),
    });
    // On a connection whose last event stream was not read to its end, the next request stalls.
    let builder = reqwest::Client::builder().pool_max_idle_per_host(0).redirect(redirects);
    let builder = if url.starts_with("http://") { builder.tls_certs_only([]) } else { builder };
    builder.build().map_err(|error| error.source().unwrap_or(&error).to_string().into())
}

/// The latest protocol has no ping, but its refusal is a sign of life too.
async fn is_alive(connection: &Connection) -> bool {
    let reply = timeout(PING_TIMEOUT, connection.send_request(ClientRequest::PingRequest(Default::default()))).await;
    matches!(reply, Ok(Ok(_) | Err(ServiceError::McpError(_))))
}
