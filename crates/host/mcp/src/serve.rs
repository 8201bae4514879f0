//! The server's life.

use crate::catalog::{self, Catalogs};
use crate::handler::Handler;
use crate::upstream::Upstream;
use crate::{McpConfig, http};
use montane_pool::{Pool, PoolConfig};
use montane_remote::access::Tokens;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;

/// The SDK closes a server's input, and then sends its process group SIGTERM and SIGKILL, three seconds apart.
const STOP_TIMEOUT: Duration = Duration::from_secs(7);

pub type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// What all clients share.
pub struct Shared {
    pub config: McpConfig,
    pub pool: Pool,
    pub catalogs: Catalogs,
    /// What the bundles offer to import.
    pub packages: Vec<String>,
}

/// Serves until SIGTERM or SIGINT, or until the client on standard input leaves.
pub fn serve(config: McpConfig) -> Outcome<()> {
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds in a fraction of aws-lc's time")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(run(config));
    // A read of standard input cannot be cancelled.
    runtime.shutdown_timeout(Duration::from_millis(100));
    outcome
}

fn pool(config: &McpConfig) -> Outcome<Pool> {
    if config.max_sandboxes == 0 {
        return Err("there must be room for at least one session".into());
    }
    Ok(Pool::new(PoolConfig {
        packages: config.packages.clone(),
        lock_down: config.lock_down,
        max_processes: config.max_sandboxes,
        // Code that took a worker over must not meet another client's session.
        max_checkouts_per_worker: Some(1),
        checkout_timeout: Some(Duration::from_secs(1)),
        ..PoolConfig::new(&config.binary_path)
    })?)
}

async fn run(mut config: McpConfig) -> Outcome<()> {
    let door = config.listen.map(|address| Tokens::new(&config.tokens, address).map(|it| (address, it))).transpose()?;
    let (pool, stop_signal) = (pool(&config)?, stop_signal()?);
    let packages = pool.config().package_names()?;
    let ((lister, listings), (publisher, catalogs)) = (mpsc::unbounded_channel(), watch::channel(None));
    let servers = std::mem::take(&mut config.servers).into_iter().enumerate();
    let upstreams: Vec<_> = servers.map(|(number, it)| Arc::new(Upstream::new(it, number, lister.clone()))).collect();
    upstreams.iter().for_each(|upstream| _ = tokio::spawn(upstream.clone().start()));
    tokio::spawn(catalog::keep(upstreams.clone(), listings, publisher));

    let shared = Arc::new(Shared { config, pool, catalogs, packages });
    let serving = async {
        match door {
            Some((address, tokens)) => http::listen(shared.clone(), address, tokens).await,
            None => converse_on_stdio(shared.clone()).await,
        }
    };
    let outcome = tokio::select! {
        outcome = serving => outcome,
        () = stop_signal => Ok(()),
    };
    shared.pool.close();
    _ = tokio::time::timeout(STOP_TIMEOUT, JoinSet::from_iter(upstreams.into_iter().map(Upstream::stop)).join_all())
        .await;
    outcome
}

async fn converse_on_stdio(shared: Arc<Shared>) -> Outcome<()> {
    match Handler::new(shared).serve(rmcp::transport::stdio()).await {
        Ok(service) => Ok(service.waiting().await.map(drop)?),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

#[cfg(unix)]
fn stop_signal() -> Outcome<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Outcome<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
