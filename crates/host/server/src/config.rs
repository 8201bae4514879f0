use montane_types::ResourceLimits;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone)]
pub struct ServerConfig {
    /// The `montane` executable, for workers.
    pub binary_path: PathBuf,
    /// As [`PoolConfig::packages`](montane_pool::PoolConfig::packages).
    pub packages: Option<Vec<PathBuf>>,
    /// As [`PoolConfig::lock_down`](montane_pool::PoolConfig::lock_down).
    pub lock_down: bool,
    pub listen: SocketAddr,
    /// A client must show one of these as a bearer token. With none, the server listens only on loopback.
    pub tokens: Vec<String>,
    pub tls: Option<TlsFiles>,
    pub max_sessions: u32,
    /// Sessions after which a worker is replaced. Above 1, code that took a worker over could meet a later session.
    pub max_sessions_per_worker: u64,
    /// Of a client's message, in bytes. A session's memory limit bounds those of its worker.
    pub max_message_size: usize,
    /// A session whose client is silent for this long is handed back.
    pub idle_timeout: Duration,
    /// How long sessions have to be handed back, after SIGTERM or SIGINT.
    pub drain_timeout: Duration,
    /// Caps on the limits that a client asks for.
    pub limits: ResourceLimits,
}

/// In PEM.
#[derive(Clone)]
pub struct TlsFiles {
    pub certificate_chain: PathBuf,
    pub private_key: PathBuf,
}

impl ServerConfig {
    pub fn new(binary_path: impl Into<PathBuf>) -> Self {
        let ResourceLimits { max_feed_duration, max_memory, .. } = ResourceLimits::default();
        Self {
            binary_path: binary_path.into(),
            packages: None,
            lock_down: true,
            listen: (Ipv4Addr::LOCALHOST, 7411).into(),
            tokens: Vec::new(),
            tls: None,
            max_sessions: 256,
            max_sessions_per_worker: 1,
            max_message_size: 256 << 20,
            idle_timeout: Duration::from_secs(300),
            drain_timeout: Duration::from_secs(20),
            limits: ResourceLimits { max_feed_duration, max_memory, ..ResourceLimits::UNLIMITED },
        }
    }

    pub(crate) fn contradiction(&self) -> Option<&'static str> {
        let checks = [
            (self.max_sessions == 0, "there must be room for at least one session"),
            (self.max_sessions_per_worker == 0, "a worker must serve at least one session"),
            (self.max_message_size < 4096, "the message size must be at least 4KB"),
            (self.idle_timeout.is_zero(), "the idle timeout must be more than zero"),
        ];
        checks.into_iter().find_map(|(failed, reason)| failed.then_some(reason))
    }
}
