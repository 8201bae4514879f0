//! This process's standard streams, as a program's own.

use std::io::{self, BufRead, IsTerminal, Write};
use std::time::{Duration, Instant};

use montane_types::{MontyException, StandardStreams, Stream};

/// Output that goes to a pipe or a file waits until there is this much, or until the next budget check.
const BATCH_BYTES: usize = 32 << 10;

pub struct Streams {
    /// The REPL reads the same input, so the program must take no more than a line at a time.
    shares_input: bool,
    prints_to_terminal: bool,
    waiting: Vec<u8>,
    /// For input, which is no running time.
    pub waited: Duration,
}

fn os_error(error: io::Error) -> MontyException {
    MontyException::new("OSError", error.to_string())
}

impl Streams {
    pub fn new(shares_input: bool) -> Self {
        Self {
            shares_input,
            prints_to_terminal: io::stdout().is_terminal(),
            waiting: Vec::new(),
            waited: Duration::ZERO,
        }
    }

    pub fn flush(&mut self) -> Result<(), MontyException> {
        if self.waiting.is_empty() {
            return Ok(());
        }
        let written = io::stdout().write_all(&self.waiting).and_then(|()| io::stdout().flush());
        self.waiting.clear();
        written.map_err(os_error)
    }
}

impl StandardStreams for Streams {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, MontyException> {
        self.flush()?;
        let (mut input, start) = (io::stdin().lock(), Instant::now());
        let ready = input.fill_buf().map_err(os_error)?;
        self.waited += start.elapsed();
        let line_end = self.shares_input.then(|| ready.iter().position(|&byte| byte == b'\n')).flatten();
        let count = line_end.map_or(ready.len(), |newline| newline + 1).min(buffer.len());
        buffer[..count].copy_from_slice(&ready[..count]);
        input.consume(count);
        Ok(count)
    }

    fn write(&mut self, stream: Stream, bytes: &[u8]) -> Result<(), MontyException> {
        if stream == Stream::Stderr {
            return self.flush().and_then(|()| io::stderr().write_all(bytes).map_err(os_error));
        }
        self.waiting.extend_from_slice(bytes);
        if self.prints_to_terminal || self.waiting.len() >= BATCH_BYTES { self.flush() } else { Ok(()) }
    }

    fn is_terminal(&self, descriptor: u8) -> bool {
        match descriptor {
            0 => io::stdin().is_terminal(),
            1 => self.prints_to_terminal,
            _ => io::stderr().is_terminal(),
        }
    }
}
