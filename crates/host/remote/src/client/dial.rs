//! Opening a session on a server. No code runs in doing so, so it is safe to try again.

use super::RemoteConfig;
use super::failure::Failure;
use super::network::Network;
use super::stream::Stream;
use crate::protocol::{Notice, VERSION_KEY, encode};
use bytes::Bytes;
use montane_driver::protocol::{Command, Open, Reply, VERSION, hard_memory_cap};
use montane_pool::PoolError;
use montane_pool::remote::{RemoteError, RemoteErrorKind};
use montane_types::ResourceLimits;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tonic::metadata::{AsciiMetadataKey, AsciiMetadataValue, MetadataMap};

/// Room in a message for what surrounds its feed, value or dump.
const ENVELOPE_SIZE: usize = 1024;

/// The milliseconds before each further attempt at a checkout that met a server on its way down.
const RETRY_DELAYS: [u64; 4] = [0, 10, 40, 150];

pub type Metadata = Box<dyn FnMut() -> Result<Vec<(String, String)>, String> + Send>;

pub struct Dialer {
    network: Arc<Network>,
    metadata: Metadata,
    open: Bytes,
    max_message_size: usize,
}

pub struct Opened {
    pub stream: Stream,
    pub limits: ResourceLimits,
    pub max_payload: usize,
}

impl Dialer {
    pub fn new(network: Arc<Network>, open: Box<Open>, metadata: Metadata) -> Self {
        let max_message_size = network.config.max_decode_bytes.unwrap_or(hard_memory_cap(&open.config.limits));
        Self { network, metadata, open: encode(Command::Open(open)), max_message_size }
    }

    pub fn config(&self) -> &RemoteConfig {
        &self.network.config
    }

    fn headers(&mut self) -> Result<MetadataMap, PoolError> {
        let mut headers = MetadataMap::new();
        for (name, value) in (self.metadata)().map_err(PoolError::Configuration)? {
            let invalid = |part| PoolError::Configuration(format!("the metadata {name:?} has an invalid {part}"));
            let key: AsciiMetadataKey = name.parse().map_err(|_| invalid("name"))?;
            let mut value: AsciiMetadataValue = value.parse().map_err(|_| invalid("value"))?;
            value.set_sensitive(true);
            headers.append(key, value);
        }
        headers.insert(VERSION_KEY, AsciiMetadataValue::from_static(VERSION));
        Ok(headers)
    }

    fn attempt(&self, headers: MetadataMap) -> Result<Opened, Box<RemoteError>> {
        let connection = self.network.connection();
        let stream = Stream::open(&self.network, connection.clone(), headers, self.max_message_size);
        stream.outlet.send(self.open.clone());
        let failure = match stream.expect(self.config().dial_timeout()) {
            Ok(Notice::Accepted { limits, max_message_size }) => {
                return Ok(Opened { stream, limits, max_payload: max_message_size.saturating_sub(ENVELOPE_SIZE) });
            }
            Ok(Notice::Crashed { reason, .. }) => Failure::Transport(reason),
            Ok(_) => Failure::nonsense(),
            Err(failure) => failure,
        };
        self.network.retire(&connection);
        Err(failure.while_opening(&self.config().url).into())
    }

    /// A server that is full, or that will not have this client, is not asked twice.
    pub fn open(&mut self) -> Result<Opened, PoolError> {
        let (headers, start, mut delays) = (self.headers()?, Instant::now(), RETRY_DELAYS.into_iter());
        loop {
            let error = match self.attempt(headers.clone()) {
                Ok(opened) => return Ok(opened),
                Err(error) => error,
            };
            let is_down = matches!(error.kind, RemoteErrorKind::Connect)
                || error.status.as_ref().is_some_and(|status| status.code == "UNAVAILABLE");
            match delays.next().filter(|_| is_down && start.elapsed() < self.config().dial_timeout()) {
                Some(delay) => std::thread::sleep(Duration::from_millis(delay)),
                None => return Err(PoolError::Remote(error)),
            }
        }
    }

    /// Opens a session that holds `dump`.
    pub fn reopen(&mut self, dump: &[u8]) -> Result<Stream, PoolError> {
        let headers = self.headers()?;
        let Opened { stream, max_payload, .. } = self.attempt(headers).map_err(PoolError::Remote)?;
        if dump.len() > max_payload {
            return Err(PoolError::Misuse("its dump is larger than the server's message limit"));
        }
        stream.outlet.send(encode(Command::Load(dump.to_vec())));
        let failure = match stream.expect(self.config().dial_timeout()) {
            Ok(Notice::Reply(Reply::Loaded { .. } | Reply::LoadedPreempted { .. })) => return Ok(stream),
            Ok(Notice::Reply(Reply::Refused(reason))) => return Err(reason.into()),
            Ok(Notice::Returned(returned)) => Failure::Transport(returned.reason),
            Ok(Notice::Crashed { reason, .. }) => Failure::Transport(reason),
            Ok(_) => Failure::nonsense(),
            Err(failure) => failure,
        };
        Err(failure.while_opening(&self.config().url).into())
    }
}
