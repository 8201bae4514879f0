//! Messages over a pair of pipes.
//!
//! A frame is the length of its bulk and of its head, each 8 bytes, then the bulk, then the head: the message in
//! postcard, without its bulk. The bulk goes from the sender's vector to the receiver's with no copy but the kernel's.

#[cfg(unix)]
mod polled;
#[cfg(any(not(unix), test))]
mod threaded;

#[cfg(unix)]
use polled as pipe;
#[cfg(not(unix))]
use threaded as pipe;

use montane_driver::protocol::Message;
use std::cell::Cell;
use std::io::{self, ErrorKind, PipeReader, PipeWriter};
use std::time::{Duration, Instant};

const HEADER_SIZE: usize = 16;

/// A frame of at most this size fits an empty pipe on every system, and is sent in one piece.
pub(crate) const SMALL_FRAME: usize = 16 * 1024;

/// Yielding lets the other side run when both share one core. On a busy machine it gives a whole time slice to some
/// other process, where sleeping would not, so a thread that loses one is told to sleep instead for a while.
pub fn yield_unless_crowded(now: Instant) -> bool {
    const TIME_SLICE: Duration = Duration::from_millis(1);
    const LONGEST_PAUSE: Duration = Duration::from_millis(100);
    thread_local!(static CROWDED_UNTIL: Cell<Option<Instant>> = const { Cell::new(None) });

    if CROWDED_UNTIL.get().is_some_and(|end| now < end) {
        return false;
    }
    std::thread::yield_now();
    let lost = now.elapsed();
    if lost > TIME_SLICE {
        CROWDED_UNTIL.set(Some(now + LONGEST_PAUSE.min(8 * lost)));
    }
    true
}

/// How long a read may wait for bytes.
#[derive(Clone, Copy, Debug)]
pub enum Wait {
    Not,
    /// A few microseconds, without sleeping.
    Spin,
    Until(Instant),
    Forever,
}

pub struct Sender {
    sink: pipe::Sink,
    queued: Vec<u8>,
}

impl Sender {
    pub fn new(pipe: PipeWriter) -> io::Result<Self> {
        Ok(Self { sink: pipe::Sink::new(pipe)?, queued: Vec::new() })
    }

    /// A sender to a process that may die, for a host that SIGPIPE would end. `input` is the other end of `pipe`, and
    /// `replies` has the output of that process.
    pub(crate) fn without_sigpipe(pipe: PipeWriter, input: &PipeReader, replies: &Receiver) -> io::Result<Self> {
        Ok(Self { sink: pipe::Sink::new(pipe)?.without_sigpipe(input, &replies.source)?, queued: Vec::new() })
    }

    fn frame(&mut self, message: &mut impl Message) -> io::Result<(usize, Vec<u8>)> {
        let bulk = message.bulk().map(std::mem::take).unwrap_or_default();
        let start = self.queued.len();
        self.queued.extend_from_slice(&(bulk.len() as u64).to_le_bytes());
        self.queued.extend_from_slice(&[0; 8]);
        let gap = self.queued.len();
        self.queued = postcard::to_extend(message, std::mem::take(&mut self.queued)).map_err(io::Error::other)?;
        let head_size = (self.queued.len() - gap) as u64;
        self.queued[start + 8..gap].copy_from_slice(&head_size.to_le_bytes());
        Ok((gap, bulk))
    }

    /// Holds a message back, to go out with the next one that is sent.
    pub fn queue(&mut self, mut message: impl Message) -> io::Result<()> {
        let (gap, bulk) = self.frame(&mut message)?;
        self.queued.splice(gap..gap, bulk);
        Ok(())
    }

    /// Fails with `TimedOut` if the other side has not taken the message by the deadline.
    pub fn send(&mut self, mut message: impl Message, deadline: Option<Instant>) -> io::Result<()> {
        let (gap, bulk) = self.frame(&mut message)?;
        let result = if bulk.len() <= SMALL_FRAME {
            self.queued.splice(gap..gap, bulk);
            self.sink.write_all(&self.queued, deadline)
        } else {
            let (header, head) = self.queued.split_at(gap);
            [header, &bulk, head].into_iter().try_for_each(|part| self.sink.write_all(part, deadline))
        };
        self.queued.clear();
        self.queued.shrink_to(4 * SMALL_FRAME);
        result
    }
}

struct Partial {
    /// Its capacity is the frame's size, so a read never goes past the frame.
    body: Vec<u8>,
    bulk_size: usize,
    size: usize,
}

pub struct Receiver {
    source: pipe::Source,
    buffer: Vec<u8>,
    /// Where the unread part of the buffer starts.
    start: usize,
    /// A frame that is too large for the buffer, on its way in.
    large: Option<Partial>,
    pub max_frame_size: usize,
}

fn invalid(reason: impl Into<String>) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, reason.into())
}

fn decode<M: Message>(head: &[u8]) -> io::Result<M> {
    match postcard::take_from_bytes(head) {
        Ok((message, [])) => Ok(message),
        _ => Err(invalid("a message is malformed")),
    }
}

fn attach<M: Message>(mut message: M, bulk: Vec<u8>) -> M {
    if let Some(place) = message.bulk() {
        *place = bulk;
    }
    message
}

impl Receiver {
    pub fn new(pipe: PipeReader) -> io::Result<Self> {
        let (source, buffer) = (pipe::Source::new(pipe)?, Vec::with_capacity(4 * SMALL_FRAME));
        Ok(Self { source, buffer, start: 0, large: None, max_frame_size: usize::MAX })
    }

    /// The next message, or `None` if it has not all come yet. The end of the stream is `UnexpectedEof`.
    pub fn receive<M: Message>(&mut self, wait: Wait) -> io::Result<Option<M>> {
        loop {
            if let Some(message) = self.take()? {
                return Ok(Some(message));
            }
            self.buffer.drain(..std::mem::take(&mut self.start));
            let target = self.large.as_mut().map_or(&mut self.buffer, |partial| &mut partial.body);
            if !self.source.read(target, wait)? {
                return Ok(None);
            }
        }
    }

    fn take<M: Message>(&mut self) -> io::Result<Option<M>> {
        if let Some(Partial { mut body, bulk_size, .. }) = self.large.take_if(|part| part.body.len() >= part.size) {
            let message = decode(&body[bulk_size..])?;
            body.truncate(bulk_size);
            return Ok(Some(attach(message, body)));
        }
        let Some((header, rest)) = self.buffer[self.start..].split_first_chunk::<HEADER_SIZE>() else {
            return Ok(None);
        };
        let header = u128::from_le_bytes(*header);
        let (bulk_size, size) = (header as u64 as usize, u128::from(header as u64) + (header >> 64));
        let size = usize::try_from(size).ok().filter(|&size| size <= self.max_frame_size);
        let size = size.ok_or_else(|| invalid("a message is too large"))?;
        if let Some(body) = rest.get(..size) {
            self.start += HEADER_SIZE + size;
            return Ok(Some(attach(decode(&body[bulk_size..])?, body[..bulk_size].to_vec())));
        }
        if size > SMALL_FRAME {
            let mut body = Vec::new();
            body.try_reserve_exact(size).map_err(|_| invalid("a message does not fit in memory"))?;
            body.extend_from_slice(rest);
            self.large = Some(Partial { body, bulk_size, size });
            self.start = self.buffer.len();
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use montane_driver::protocol::Reply;
    use std::io::Write;

    #[test]
    fn frames_of_every_size_arrive_whole_and_in_order() {
        let sizes = [0, 1, SMALL_FRAME - 20, SMALL_FRAME, SMALL_FRAME + 1, 3, 1 << 20, 70_000, 5];
        let body = |size: usize| (0..size).map(|n| (n % 251) as u8).collect::<Vec<_>>();
        let (reader, writer) = io::pipe().unwrap();
        let mut receiver = Receiver::new(reader).unwrap();
        std::thread::spawn(move || {
            let mut sender = Sender::new(writer).unwrap();
            for size in sizes {
                sender.queue(Reply::Fatal("x".repeat(size))).unwrap();
                sender.send(Reply::Dump(body(size)), None).unwrap();
            }
        });
        for size in sizes {
            assert!(matches!(receiver.receive(Wait::Forever), Ok(Some(Reply::Fatal(text))) if text.len() == size));
            assert!(matches!(receiver.receive(Wait::Forever), Ok(Some(Reply::Dump(bytes))) if bytes == body(size)));
        }
        assert_eq!(receiver.receive::<Reply>(Wait::Forever).unwrap_err().kind(), ErrorKind::UnexpectedEof);
    }

    #[test]
    fn oversized_and_malformed_frames_are_refused() {
        for (bulk, head, body) in [(u64::MAX, u64::MAX, &[][..]), (2000, 1, &[]), (0, 1, &[200]), (0, 3, &[2, 0, 9])] {
            let (reader, mut writer) = io::pipe().unwrap();
            writer.write_all(&[&bulk.to_le_bytes(), &head.to_le_bytes(), body].concat()).unwrap();
            let mut receiver = Receiver { max_frame_size: 1000, ..Receiver::new(reader).unwrap() };
            assert_eq!(receiver.receive::<Reply>(Wait::Not).unwrap_err().kind(), ErrorKind::InvalidData);
        }
    }

    #[test]
    fn the_portable_pipe_carries_bytes_and_reports_the_end() {
        let (reader, writer) = io::pipe().unwrap();
        let (mut source, mut bytes) = (threaded::Source::new(reader).unwrap(), Vec::with_capacity(3));
        assert!(!source.read(&mut bytes, Wait::Not).unwrap());
        threaded::Sink::new(writer).unwrap().write_all(b"abcde", None).unwrap();
        assert!(source.read(&mut bytes, Wait::Forever).unwrap());
        bytes.reserve(2);
        assert!(source.read(&mut bytes, Wait::Forever).unwrap());
        assert_eq!(bytes, b"abcde");
        assert!(source.read(&mut bytes, Wait::Forever).is_err());
    }
}
