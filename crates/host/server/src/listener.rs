//! The server's life: accept connections until a signal comes, then drain.

use crate::admission::Server;
use crate::log::log;
use crate::{ServerConfig, TlsFiles};
use hyper::body::Incoming;
use hyper::server::conn::http2;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use montane_driver::protocol::VERSION;
use montane_remote::access::{Tokens, is_exposed};
use montane_remote::protocol::SESSION_PATH;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use std::error::Error;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tonic::codegen::Service;
use tonic_health::ServingStatus;
use tonic_health::pb::health_server::HealthServer;
use tonic_health::server::{HealthReporter, HealthService};

/// A new connection has this long for its TLS handshake, and as long again for its first request.
const GREETING_TIMEOUT: Duration = Duration::from_secs(10);

/// Finds out a client that vanished without closing its connection.
const PING_INTERVAL: Duration = Duration::from_secs(30);

/// Connections beyond one for each session: for health checks, refusals, and clients with no session open.
const SPARE_CONNECTIONS: usize = 1024;

/// How long connections have to close once the sessions are over. A watcher of the health service never does.
const CLOSING_TIME: Duration = Duration::from_secs(1);

/// The whole server, and its one service.
const HEALTH_NAMES: [&str; 2] = ["", "montane.Sandbox"];

type Outcome<T> = Result<T, Box<dyn Error>>;

/// Serves until SIGTERM or SIGINT, then hands every session back to its client.
pub fn serve(config: ServerConfig) -> Outcome<()> {
    if let Some(reason) = config.contradiction() {
        return Err(reason.into());
    }
    // Each session takes three descriptors. Where the limit cannot be raised, sessions beyond it are refused.
    let limit = getrlimit(Resource::Nofile);
    _ = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit });
    let outcome = tokio::runtime::Runtime::new()?.block_on(run(config));
    crate::log::flush();
    outcome
}

fn tls_acceptor(TlsFiles { certificate_chain, private_key }: &TlsFiles) -> Outcome<TlsAcceptor> {
    let unreadable = |path: &std::path::Path, error| format!("cannot read {}: {error}", path.display());
    let chain = CertificateDer::pem_file_iter(certificate_chain).and_then(Iterator::collect);
    let chain = chain.map_err(|error| unreadable(certificate_chain, error))?;
    let key = PrivateKeyDer::from_pem_file(private_key).map_err(|error| unreadable(private_key, error))?;
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds in a fraction of aws-lc's time")]
    let config = rustls::ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let config = config.with_safe_default_protocol_versions()?.with_no_client_auth().with_single_cert(chain, key);
    let mut config = config.map_err(|error| format!("cannot use the certificate and its key: {error}"))?;
    config.alpn_protocols = vec![b"h2".to_vec()];
    Ok(Arc::new(config).into())
}

async fn report(health: &HealthReporter, status: ServingStatus) {
    for name in HEALTH_NAMES {
        health.set_service_status(name, status).await;
    }
}

async fn run(config: ServerConfig) -> Outcome<()> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let tokens = Tokens::new(&config.tokens, config.listen)?;
    let tls = config.tls.as_ref().map(tls_acceptor).transpose()?;
    let listener = TcpListener::bind(config.listen).await;
    let listener = listener.map_err(|error| format!("cannot listen on {}: {error}", config.listen))?;
    let (server, reporter) = (Arc::new(Server::new(config, tokens)?), HealthReporter::new());
    report(&reporter, ServingStatus::Serving).await;
    let health = HealthServer::new(HealthService::from_health_reporter(reporter.clone()));
    let router = Router { server: server.clone(), health: health.max_decoding_message_size(1024), tls };
    log!("info", "listening", address = listener.local_addr()?, tls = router.tls.is_some(), version = VERSION);
    if is_exposed(server.config.listen) && router.tls.is_none() {
        log!("warn", "unencrypted", message = "tokens and sessions cross the network in the clear");
    }

    let mut connections = JoinSet::new();
    let max_connections = server.config.max_sessions as usize + SPARE_CONNECTIONS;
    loop {
        tokio::select! {
            _ = terminate.recv() => break,
            _ = interrupt.recv() => break,
            Some(_) = connections.join_next() => {}
            accepted = listener.accept() => match accepted {
                Ok((_, peer)) if connections.len() >= max_connections => log!("warn", "connection_refused", peer = peer),
                Ok((socket, peer)) => _ = connections.spawn(router.clone().greet(socket, peer)),
                Err(error) => {
                    log!("error", "accept_failed", error = error.to_string());
                    // The cause is likely to last a while, as with too many open files.
                    sleep(Duration::from_millis(100)).await;
                }
            },
        }
    }

    // A balancer sends a connection that is refused to another server, which it cannot do with a refused session.
    drop(listener);
    report(&reporter, ServingStatus::NotServing).await;
    server.drain().await;
    _ = timeout(CLOSING_TIME, connections.join_all()).await;
    log!("info", "stopped");
    Ok(())
}

#[derive(Clone)]
struct Router {
    server: Arc<Server>,
    health: HealthServer<HealthService>,
    tls: Option<TlsAcceptor>,
}

impl Router {
    async fn greet(self, socket: TcpStream, peer: SocketAddr) {
        // It fails only for a socket that has closed, which the first read finds.
        _ = socket.set_nodelay(true);
        let Some(tls) = &self.tls else { return self.converse(socket, peer).await };
        match timeout(GREETING_TIMEOUT, tls.accept(socket)).await.unwrap_or_else(|late| Err(late.into())) {
            Ok(socket) => self.converse(socket, peer).await,
            // A check of the port alone ends this way.
            Err(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => {}
            Err(error) => log!("warn", "handshake_failed", peer = peer, error = error.to_string()),
        }
    }

    async fn route(
        mut self,
        request: hyper::Request<Incoming>,
        peer: SocketAddr,
    ) -> hyper::Response<tonic::body::Body> {
        if request.uri().path() == SESSION_PATH {
            return self.server.session(request, peer).await;
        }
        // It answers any other path with `UNIMPLEMENTED`.
        let Ok(response) = self.health.call(request).await;
        response
    }

    async fn converse(&self, socket: impl AsyncRead + AsyncWrite + Unpin + Send + 'static, peer: SocketAddr) {
        let has_spoken = AtomicBool::new(false);
        let service = service_fn(|request| {
            has_spoken.store(true, Ordering::Relaxed);
            let response = self.clone().route(request, peer);
            async { Ok::<_, std::convert::Infallible>(response.await) }
        });
        let mut connection = pin!(
            http2::Builder::new(TokioExecutor::new())
                .timer(TokioTimer::new())
                .keep_alive_interval(PING_INTERVAL)
                .initial_connection_window_size(16 << 20)
                .serve_connection(TokioIo::new(socket), service)
        );
        let silent = async {
            sleep(GREETING_TIMEOUT).await;
            !has_spoken.load(Ordering::Relaxed)
        };
        // A connection that fails ends its sessions, which log that.
        tokio::select! {
            _ = &mut connection => return,
            true = silent => return,
            () = self.server.draining() => connection.as_mut().graceful_shutdown(),
        }
        _ = connection.await;
    }
}
