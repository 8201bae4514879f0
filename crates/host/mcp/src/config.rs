use crate::Server;
use montane_pool::MountSpec;
use montane_types::{SessionConfig, WORKSPACE_DIRECTORY};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

pub struct McpConfig {
    /// The `montane` executable, for workers.
    pub binary_path: PathBuf,
    /// As [`PoolConfig::packages`](montane_pool::PoolConfig::packages).
    pub packages: Option<Vec<PathBuf>>,
    /// As [`PoolConfig::lock_down`](montane_pool::PoolConfig::lock_down).
    pub lock_down: bool,
    /// Where to serve streamable HTTP. With `None`, the one client is on standard input and output.
    pub listen: Option<SocketAddr>,
    /// An HTTP client must show one of these as a bearer token. With none, the server listens only on loopback.
    pub tokens: Vec<String>,
    pub max_sandboxes: usize,
    /// The session of an HTTP client that has had no connection for this long is ended.
    pub idle_timeout: Option<Duration>,
    /// Of each sandbox, which gets a workspace besides.
    pub session: SessionConfig,
    pub mounts: Vec<MountSpec>,
    /// Where code starts.
    pub cwd: String,
    pub servers: Vec<Server>,
}

impl McpConfig {
    pub fn new(binary_path: impl Into<PathBuf>) -> Self {
        Self {
            binary_path: binary_path.into(),
            packages: None,
            lock_down: true,
            listen: None,
            tokens: Vec::new(),
            max_sandboxes: 256,
            idle_timeout: Some(Duration::from_secs(3600)),
            session: SessionConfig::default(),
            mounts: Vec::new(),
            cwd: WORKSPACE_DIRECTORY.to_owned(),
            servers: Vec::new(),
        }
    }
}
