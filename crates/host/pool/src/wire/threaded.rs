//! Blocking pipes with a thread that reads, for systems that cannot poll a pipe.

use super::{SMALL_FRAME, Wait};
use std::collections::VecDeque;
use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

pub struct Source {
    chunks: Receiver<Vec<u8>>,
    unread: VecDeque<u8>,
}

impl Source {
    pub fn new(mut pipe: PipeReader) -> io::Result<Self> {
        let (sender, chunks) = sync_channel(4);
        std::thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; 4 * SMALL_FRAME];
            while let Ok(size @ 1..) = pipe.read(&mut buffer)
                && sender.send(buffer[..size].to_vec()).is_ok()
            {}
        })?;
        Ok(Self { chunks, unread: VecDeque::new() })
    }

    /// Reads into the spare capacity, and says whether anything came.
    pub fn read(&mut self, into: &mut Vec<u8>, wait: Wait) -> io::Result<bool> {
        if self.unread.is_empty() {
            let timeout = match wait {
                Wait::Not | Wait::Spin => Duration::ZERO,
                Wait::Until(deadline) => deadline.saturating_duration_since(Instant::now()),
                Wait::Forever => Duration::MAX,
            };
            self.unread = match self.chunks.recv_timeout(timeout) {
                Ok(chunk) => chunk.into(),
                Err(RecvTimeoutError::Timeout) => return Ok(false),
                Err(RecvTimeoutError::Disconnected) => return Err(ErrorKind::UnexpectedEof.into()),
            };
        }
        into.extend(self.unread.drain(..self.unread.len().min(into.capacity() - into.len())));
        Ok(true)
    }
}

pub struct Sink(PipeWriter);

impl Sink {
    pub fn new(pipe: PipeWriter) -> io::Result<Self> {
        Ok(Self(pipe))
    }

    /// These systems have no such signal.
    #[cfg(not(unix))]
    pub fn without_sigpipe(self, _input: &PipeReader, _output: &Source) -> io::Result<Self> {
        Ok(self)
    }

    /// The worker's reading thread takes the bytes whatever its interpreter is doing, so no deadline is needed.
    pub fn write_all(&mut self, bytes: &[u8], _deadline: Option<Instant>) -> io::Result<()> {
        self.0.write_all(bytes)
    }
}
