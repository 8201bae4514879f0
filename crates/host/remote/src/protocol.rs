//! One gRPC stream for each session: the worker's [`Command`]s go up, and [`Notice`]s come down.
//!
//! A gRPC message is the message in postcard, without its bulk, and then the bulk. The first command is `Open`, which
//! the server answers with [`Notice::Accepted`]. The client ends the session by ending its side of the stream.
//!
//! [`Command`]: montane_driver::protocol::Command

use bytes::{Buf, BufMut, Bytes};
use montane_driver::protocol::{Message, Reply};
use montane_types::ResourceLimits;
use postcard::Deserializer;
use postcard::de_flavors::{Flavor, Slice};
use serde::{Deserialize, Serialize};
use tonic::Status;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};

pub const SESSION_PATH: &str = "/montane.Sandbox/Session";

/// The client's release, which must be the server's.
pub const VERSION_KEY: &str = "montane-version";

/// With a failed status: the reason in one word.
pub const CAUSE_KEY: &str = "montane-cause";

/// With a refusal: the milliseconds to wait before trying again, as gRPC's retry design names it.
pub const RETRY_AFTER_KEY: &str = "grpc-retry-pushback-ms";

#[derive(Debug, Serialize, Deserialize)]
pub enum Notice {
    Accepted {
        /// The session's limits, under the server's caps.
        limits: ResourceLimits,
        max_message_size: usize,
    },
    Reply(Reply),
    /// The worker is gone.
    Crashed {
        reason: String,
        timed_out: bool,
        exit_status: Option<i32>,
    },
    /// The server gives the session up. It has replied to every command that it took, and takes no more, so one that is
    /// unanswered has not run.
    Returned(Returned),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Returned {
    pub reason: String,
    /// The interpreter's dump, unless the program waits where none can be made.
    pub dump: Option<Vec<u8>>,
    /// A feed is under way.
    pub paused: bool,
}

impl Message for Notice {
    fn bulk(&mut self) -> Option<&mut Vec<u8>> {
        match self {
            Self::Reply(reply) => reply.bulk(),
            Self::Returned(returned) => returned.dump.as_mut(),
            Self::Accepted { .. } | Self::Crashed { .. } => None,
        }
    }
}

pub fn encode(mut message: impl Message) -> Bytes {
    let bulk = message.bulk().map(std::mem::take).unwrap_or_default();
    let mut bytes = postcard::to_allocvec(&message).expect("plain data serialises into a vector");
    bytes.extend_from_slice(&bulk);
    bytes.into()
}

/// The most bytes of a message outside its strings and values. Each can take some thirty times its size once decoded,
/// as one of a long list of results or frames, which a limit on the message's size alone would not bound.
const MAX_STRUCTURE: usize = 4 << 20;

/// postcard takes tags, lengths and numbers a byte at a time, and strings and values whole.
struct Metered<'a> {
    bytes: Slice<'a>,
    structure_left: usize,
}

impl<'a> Flavor<'a> for Metered<'a> {
    type Remainder = &'a [u8];
    type Source = &'a [u8];

    fn pop(&mut self) -> postcard::Result<u8> {
        self.structure_left = self.structure_left.checked_sub(1).ok_or(postcard::Error::DeserializeBadEncoding)?;
        self.bytes.pop()
    }

    fn try_take_n(&mut self, count: usize) -> postcard::Result<&'a [u8]> {
        self.bytes.try_take_n(count)
    }

    fn finalize(self) -> postcard::Result<&'a [u8]> {
        self.bytes.finalize()
    }
}

/// `None` if the bytes are not a message, or are one of too many parts.
pub fn decode<M: Message>(bytes: &[u8]) -> Option<M> {
    let mut head = Deserializer::from_flavor(Metered { bytes: Slice::new(bytes), structure_left: MAX_STRUCTURE });
    let (mut message, bulk) = (M::deserialize(&mut head).ok()?, head.finalize().ok()?);
    match message.bulk() {
        Some(place) => *place = bulk.to_vec(),
        None if bulk.is_empty() => {}
        None => return None,
    }
    Some(message)
}

/// Leaves messages as bytes, so that a client can keep one to send again at no cost.
pub struct Verbatim;

impl Codec for Verbatim {
    type Encode = Bytes;
    type Decode = Bytes;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Encoder for Verbatim {
    type Item = Bytes;
    type Error = Status;

    fn encode(&mut self, message: Bytes, into: &mut EncodeBuf<'_>) -> Result<(), Status> {
        into.put(message);
        Ok(())
    }
}

impl Decoder for Verbatim {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, from: &mut DecodeBuf<'_>) -> Result<Option<Bytes>, Status> {
        Ok(Some(from.copy_to_bytes(from.remaining())))
    }
}
