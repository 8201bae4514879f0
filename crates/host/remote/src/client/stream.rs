//! One gRPC stream, for a thread that blocks.

use super::failure::Failure;
use super::network::Network;
use crate::protocol::{Notice, SESSION_PATH, Verbatim, decode};
use bytes::Bytes;
use http::uri::PathAndQuery;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::client::Grpc;
use tonic::metadata::MetadataMap;
use tonic::transport::Channel;
use tonic::{Extensions, Request, Status};

/// Notices are read this far ahead of the session, so that a dump is taken off a draining server while the host is
/// busy. Beyond that, flow control holds the server back.
const READ_AHEAD: usize = 4;

/// How long a server has to end a stream that the client has ended, before it is reset.
const LINGER: Duration = Duration::from_secs(5);

/// The client's side of a stream.
#[derive(Clone)]
pub struct Outlet(UnboundedSender<Option<Bytes>>);

impl Outlet {
    /// A stream that has failed drops the command, and says so where its notices are read.
    pub fn send(&self, command: Bytes) {
        _ = self.0.send(Some(command));
    }

    fn end(&self) {
        _ = self.0.send(None);
    }
}

type Delivery = Result<(Notice, Instant, OwnedSemaphorePermit), Failure>;

pub struct Stream {
    pub outlet: Outlet,
    deliveries: mpsc::Receiver<Delivery>,
    /// Its drop starts the [`LINGER`].
    _wanted: oneshot::Sender<()>,
}

impl Stream {
    pub fn open(network: &Network, connection: Arc<Channel>, metadata: MetadataMap, max_message_size: usize) -> Self {
        let ((outlet, commands), (deliver, deliveries)) = (unbounded_channel(), mpsc::channel());
        let (outlet, (wanted, dropped)) = (Outlet(outlet), oneshot::channel());
        let commands = UnboundedReceiverStream::new(commands).map_while(|command| command);
        let request = Request::from_parts(metadata, Extensions::new(), commands);
        let ending = outlet.clone();
        let read = async move {
            let mut grpc = Grpc::new(Channel::clone(&connection)).max_decoding_message_size(max_message_size);
            let outcome = async {
                grpc.ready().await.map_err(|error| Status::from_error(error.into()))?;
                let path = PathAndQuery::from_static(SESSION_PATH);
                let mut messages = grpc.streaming(request, path, Verbatim).await?.into_inner();
                let room = Arc::new(Semaphore::new(READ_AHEAD));
                while let Ok(place) = room.clone().acquire_owned().await
                    && let Some(message) = messages.message().await?
                {
                    let notice = decode(&message).ok_or_else(Failure::nonsense)?;
                    if let Notice::Returned(_) = notice {
                        // This tells the server that the dump has arrived.
                        ending.end();
                    }
                    _ = deliver.send(Ok((notice, Instant::now(), place)));
                }
                Ok(())
            };
            if let Err(failure) = outcome.await {
                _ = deliver.send(Err(failure));
            }
            ending.end();
        };
        network.runtime.spawn(async {
            let lingered = async {
                _ = dropped.await;
                tokio::time::sleep(LINGER).await;
            };
            tokio::select! { biased; () = read => {}, () = lingered => {} }
        });
        Self { outlet, deliveries, _wanted: wanted }
    }

    /// The next notice and when it came, or `None` if none comes in time.
    pub fn receive(&self, timeout: Duration) -> Result<Option<(Notice, Instant)>, Failure> {
        match self.deliveries.recv_timeout(timeout) {
            Ok(delivery) => delivery.map(|(notice, arrival, _)| Some((notice, arrival))),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(Failure::Transport("the server ended the stream".to_owned())),
        }
    }

    pub fn expect(&self, timeout: Duration) -> Result<Notice, Failure> {
        let silence = || Failure::Transport(format!("the server did not answer within {timeout:?}"));
        self.receive(timeout)?.map(|(notice, _)| notice).ok_or_else(silence)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.outlet.end();
    }
}
