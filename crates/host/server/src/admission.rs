//! Who gets a session, and the state that all sessions share.

use crate::ServerConfig;
use crate::log::log;
use crate::relay::Relay;
use crate::worker::Worker;
use bytes::Bytes;
use hyper::body::Incoming;
use montane_driver::protocol::VERSION;
use montane_pool::{Pool, PoolConfig, PoolError};
use montane_remote::access::Tokens;
use montane_remote::protocol::{CAUSE_KEY, RETRY_AFTER_KEY, VERSION_KEY, Verbatim};
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, watch};
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use tokio_stream::wrappers::ReceiverStream;
use tonic::codegen::BoxFuture;
use tonic::metadata::{MetadataMap, MetadataValue};
use tonic::server::{Grpc, StreamingService};
use tonic::{Code, Request, Response, Status, Streaming};

/// A client that closes one session and opens the next can be here before the first has given up its place.
const HANDOVER_TIME: Duration = Duration::from_millis(50);

const RETRY_AFTER_MS: u32 = 1000;

pub struct Server {
    pub config: ServerConfig,
    tokens: Tokens,
    pool: Pool,
    places: Arc<Semaphore>,
    is_draining: watch::Sender<bool>,
    /// Each session subscribes until it has sent its last message, which is after it has given up its place.
    unfinished: watch::Sender<()>,
    sessions_begun: AtomicU64,
}

/// A status, with its reason in one word.
pub fn status(code: Code, cause: &'static str, message: impl Into<String>) -> Status {
    let mut status = Status::new(code, message);
    status.metadata_mut().insert(CAUSE_KEY, MetadataValue::from_static(cause));
    status
}

pub fn cause(status: &Status) -> Option<&str> {
    header(status.metadata(), CAUSE_KEY)
}

pub fn shutting_down() -> Status {
    status(Code::Unavailable, "draining", "the server is shutting down")
}

fn header<'a>(metadata: &'a MetadataMap, key: &str) -> Option<&'a str> {
    metadata.get(key)?.to_str().ok()
}

impl Server {
    pub fn new(config: ServerConfig, tokens: Tokens) -> Result<Self, PoolError> {
        let max_processes = config.max_sessions as usize;
        let max_checkouts_per_worker = Some(config.max_sessions_per_worker);
        Ok(Self {
            pool: Pool::new(PoolConfig {
                max_processes,
                max_checkouts_per_worker,
                packages: config.packages.clone(),
                lock_down: config.lock_down,
                ..PoolConfig::new(&config.binary_path)
            })?,
            tokens,
            places: Arc::new(Semaphore::new(max_processes)),
            is_draining: watch::Sender::new(false),
            unfinished: watch::Sender::new(()),
            sessions_begun: AtomicU64::new(0),
            config,
        })
    }

    /// Returns once the server has begun to drain.
    pub async fn draining(&self) {
        _ = self.is_draining.subscribe().wait_for(|&is_draining| is_draining).await;
    }

    /// Refuses new sessions, and waits for the others, each of which ends by the drain timeout.
    pub async fn drain(&self) {
        log!("info", "draining", sessions = self.config.max_sessions as usize - self.places.available_permits());
        self.is_draining.send_replace(true);
        _ = self.places.acquire_many(self.config.max_sessions).await;
        self.unfinished.closed().await;
        self.pool.close();
    }

    pub async fn session(
        self: Arc<Self>,
        request: hyper::Request<Incoming>,
        peer: SocketAddr,
    ) -> hyper::Response<tonic::body::Body> {
        let mut grpc = Grpc::new(Verbatim).max_decoding_message_size(self.config.max_message_size);
        grpc.streaming(Applicant { server: self, peer }, request).await
    }

    async fn place(&self, headers: &MetadataMap) -> Result<OwnedSemaphorePermit, Status> {
        if !self.tokens.admit(header(headers, "authorization")) {
            return Err(status(Code::Unauthenticated, "token", "the bearer token is missing or wrong"));
        }
        if header(headers, VERSION_KEY) != Some(VERSION) {
            return Err(status(
                Code::FailedPrecondition,
                "version",
                format!("the client must be of release {VERSION}"),
            ));
        }
        let place = timeout(HANDOVER_TIME, self.places.clone().acquire_owned()).await;
        if *self.is_draining.borrow() {
            return Err(shutting_down());
        }
        place.ok().and_then(Result::ok).ok_or_else(|| {
            let message = format!("the server has its limit of {} sessions", self.config.max_sessions);
            let mut full = status(Code::ResourceExhausted, "full", message);
            full.metadata_mut().insert(RETRY_AFTER_KEY, RETRY_AFTER_MS.into());
            full
        })
    }

    /// The place goes along to the thread, so that it outlasts the worker even if the client stops waiting.
    async fn worker(&self, place: OwnedSemaphorePermit) -> Result<(Worker, OwnedSemaphorePermit), Status> {
        let pool = self.pool.clone();
        let lent = async {
            let (loan, place) = spawn_blocking(move || pool.lend().map(|loan| (loan, place))).await??;
            Ok::<_, Box<dyn std::error::Error>>((Worker::new(loan)?, place))
        };
        lent.await.map_err(|error| {
            log!("error", "worker_failed", error = error.to_string());
            status(Code::ResourceExhausted, "worker", "the server cannot start a worker")
        })
    }
}

struct Applicant {
    server: Arc<Server>,
    peer: SocketAddr,
}

impl StreamingService<Bytes> for Applicant {
    type Response = Bytes;
    type ResponseStream = ReceiverStream<Result<Bytes, Status>>;
    type Future = BoxFuture<Response<Self::ResponseStream>, Status>;

    fn call(&mut self, request: Request<Streaming<Bytes>>) -> Self::Future {
        let (server, peer, (headers, _, commands)) = (self.server.clone(), self.peer, request.into_parts());
        Box::pin(async move {
            let admitted = async { server.worker(server.place(&headers).await?).await }.await;
            let (worker, place) =
                admitted.inspect_err(|status| log!("warn", "session_refused", peer = peer, cause = cause(status)))?;
            let (id, start) = (server.sessions_begun.fetch_add(1, Ordering::Relaxed) + 1, Instant::now());
            log!("info", "session_opened", session = id, peer = peer, worker_pid = worker.loan.pid());
            let (notices, stream) = mpsc::channel(1);
            let unfinished = server.unfinished.subscribe();
            tokio::spawn(async move {
                let (level, outcome, feeds) = Relay::new(&server, worker, commands, notices).run(place).await;
                let milliseconds = start.elapsed().as_millis() as u64;
                log!(level, "session_ended", session = id, outcome = outcome, feeds = feeds, ms = milliseconds);
                drop(unfinished);
            });
            Ok(Response::new(ReceiverStream::new(stream)))
        })
    }
}
