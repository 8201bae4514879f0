//! The connections to one URL, and the thread that serves them.

use super::RemoteConfig;
use super::failure::explain;
use http::Uri;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint};

/// A stream past the other side's limit would wait for another to end. HTTP/2 recommends a limit of at least 100.
const SESSIONS_PER_CONNECTION: usize = 64;

const STREAM_WINDOW: u32 = 256 << 10;

/// Far more than the windows of all its streams, so that a session which reads nothing stalls no other. h2 also closes
/// a connection whose unread frames, at up to 256 bytes each however small, come to half of this.
const CONNECTION_WINDOW: u32 = i32::MAX as u32;

/// Finds out a server that vanished without closing its connections.
const PING_INTERVAL: Duration = Duration::from_secs(30);

pub struct Network {
    pub config: RemoteConfig,
    pub runtime: Handle,
    endpoint: Endpoint,
    /// Each stream holds a count of its connection.
    connections: Mutex<Vec<Arc<Channel>>>,
    /// The thread ends when this is dropped.
    _running: oneshot::Sender<()>,
}

fn endpoint(config: &RemoteConfig) -> Result<Endpoint, String> {
    let is_plain = |uri: &Uri| {
        matches!(uri.scheme_str(), Some("http" | "https"))
            && uri.authority().is_some_and(|authority| !authority.as_str().contains('@'))
            && uri.path_and_query().is_none_or(|rest| rest == "/")
    };
    let uri = config.url.parse().ok().filter(is_plain);
    let uri = uri.ok_or("the url must be http:// or https://, a host and a port, and nothing else")?;
    let is_secure = uri.scheme_str() == Some("https");
    let endpoint = Endpoint::from(uri)
        .initial_stream_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .connect_timeout(config.dial_timeout())
        .http2_keep_alive_interval(PING_INTERVAL);
    let tls = match (is_secure, &config.ca_certificates) {
        (false, None) => return Ok(endpoint),
        (false, Some(_)) => return Err("certificates to trust need an https:// url".to_owned()),
        (true, None) => ClientTlsConfig::new().with_native_roots(),
        (true, Some(pem)) => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem)),
    };
    endpoint.tls_config(tls).map_err(|error| format!("cannot set up TLS: {}", explain(&error)))
}

impl Network {
    pub fn start(config: RemoteConfig) -> Result<Self, String> {
        let endpoint = endpoint(&config)?;
        let (running, dropped) = oneshot::channel();
        let start = || {
            let runtime = Builder::new_current_thread().enable_all().build()?;
            let handle = runtime.handle().clone();
            std::thread::Builder::new().name("montane-remote".to_owned()).spawn(move || {
                montane_pool::remote::block_sigpipe();
                _ = runtime.block_on(dropped);
            })?;
            Ok::<_, std::io::Error>(handle)
        };
        let runtime = start().map_err(|error| format!("cannot start the connections' thread: {error}"))?;
        Ok(Self { config, runtime, endpoint, connections: Mutex::default(), _running: running })
    }

    fn connections(&self) -> MutexGuard<'_, Vec<Arc<Channel>>> {
        self.connections.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// One with room for another stream.
    pub fn connection(&self) -> Arc<Channel> {
        let mut connections = self.connections();
        if let Some(roomy) = connections.iter().find(|channel| Arc::strong_count(channel) <= SESSIONS_PER_CONNECTION) {
            return roomy.clone();
        }
        let _runtime = self.runtime.enter();
        connections.push_mut(Arc::new(self.endpoint.connect_lazy())).clone()
    }

    /// Puts no more streams on a connection. A new one may lead to another server, where balancing is by connection.
    pub fn retire(&self, connection: &Arc<Channel>) {
        self.connections().retain(|other| !Arc::ptr_eq(other, connection));
    }
}
