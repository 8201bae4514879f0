//! A pool whose workers are on servers.

mod dial;
mod failure;
mod network;
mod session;
mod stream;

use dial::Dialer;
use montane_pool::{Checkout, CheckoutOptions, Pool, PoolConfig, PoolError};
use network::Network;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

#[derive(Clone, Debug)]
pub struct RemoteConfig {
    /// `http://` or `https://`, a host and a port.
    pub url: String,
    /// Its limit on sessions, timeouts and dump key apply. It starts no process.
    pub pool: PoolConfig,
    /// Carry a session that a server hands back over to whichever server the URL then leads to.
    pub auto_resume: bool,
    /// The largest message to take from a server. By default, the most that a session's memory limit could produce.
    pub max_decode_bytes: Option<usize>,
    /// The certificates to trust, in PEM, in place of the system's.
    pub ca_certificates: Option<Vec<u8>>,
}

impl RemoteConfig {
    pub const DEFAULT_MAX_SESSIONS: usize = 64;
    const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

    pub fn new(url: impl Into<String>) -> Self {
        let pool = PoolConfig {
            max_processes: Self::DEFAULT_MAX_SESSIONS,
            request_timeout: Some(Self::DEFAULT_TIMEOUT),
            // Its workers are the server's.
            lock_down: false,
            ..PoolConfig::new("")
        };
        Self { url: url.into(), pool, auto_resume: true, max_decode_bytes: None, ca_certificates: None }
    }

    /// How long it may take to open a session, or to find one a new server.
    fn dial_timeout(&self) -> Duration {
        self.pool.request_timeout.unwrap_or(Self::DEFAULT_TIMEOUT)
    }
}

/// Connects when a session first needs it. Its calls block, and one thread of its own serves the connections.
pub struct RemotePool {
    pool: Pool,
    /// `None` once closed.
    network: Mutex<Option<Arc<Network>>>,
}

impl RemotePool {
    pub fn new(config: RemoteConfig) -> Result<Self, PoolError> {
        let pool = Pool::new(PoolConfig { min_processes: 0, ..config.pool.clone() })?;
        let network = Network::start(config).map_err(PoolError::Configuration)?;
        Ok(Self { pool, network: Mutex::new(Some(Arc::new(network))) })
    }

    /// Opens a session. `metadata` gives the gRPC headers, such as `authorization`, now and each time that it moves.
    pub fn checkout(
        &self,
        options: CheckoutOptions,
        metadata: impl FnMut() -> Result<Vec<(String, String)>, String> + Send + 'static,
    ) -> Result<Checkout, PoolError> {
        self.pool.checkout_remote(options, |open| {
            let network = self.network.lock().unwrap_or_else(PoisonError::into_inner).clone();
            let mut dialer =
                Dialer::new(network.ok_or(PoolError::Misuse("the pool is closed"))?, open, Box::new(metadata));
            dialer.open().map(|opened| session::worker(dialer, opened))
        })
    }

    /// Ends the sessions and refuses new checkouts. The connections close when the last session is dropped.
    pub fn close(&self) {
        self.pool.close();
        self.network.lock().unwrap_or_else(PoisonError::into_inner).take();
    }
}
