//! Non-blocking pipes, for Unix.

use super::{Wait, yield_unless_crowded};
use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio};
use std::io::{self, ErrorKind, PipeReader, PipeWriter};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How long to keep asking before going to sleep. Waking a process costs several times what a host call does.
const SPIN: Duration = Duration::from_micros(50);

/// Repeats `attempt` until it would no longer block, or `wait` is over. It fails if `lifeline` is hung up.
fn retry(
    pipe: &impl AsFd,
    ready: PollFlags,
    lifeline: Option<&PipeReader>,
    wait: Wait,
    mut attempt: impl FnMut() -> rustix::io::Result<usize>,
) -> io::Result<Option<usize>> {
    let mut spin_end = None;
    loop {
        match attempt() {
            Err(Errno::AGAIN | Errno::INTR) if matches!(wait, Wait::Not) => return Ok(None),
            Err(Errno::AGAIN | Errno::INTR) => {}
            done => return Ok(Some(done?)),
        }
        let now = Instant::now();
        if now < *spin_end.get_or_insert(now + SPIN) && yield_unless_crowded(now) {
            continue;
        }
        let timeout = match wait {
            Wait::Forever => None,
            Wait::Until(deadline) if now < deadline => Timespec::try_from(deadline - now).ok(),
            _ => return Ok(None),
        };
        let mut watched = [
            PollFd::new(pipe, ready),
            PollFd::from_borrowed_fd(lifeline.map_or(pipe.as_fd(), AsFd::as_fd), PollFlags::HUP),
        ];
        match poll(&mut watched[..1 + usize::from(lifeline.is_some())], timeout.as_ref()) {
            Ok(_) if !watched[1].revents().is_empty() => return Err(ErrorKind::BrokenPipe.into()),
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
}

/// Whether a pipe has been enlarged for a large frame, which then needs fewer switches between the two processes.
/// It shrinks again at a small frame, because Linux limits the total size of a user's pipes.
#[derive(Default)]
struct Width(bool);

impl Width {
    fn fit(&mut self, pipe: &impl AsFd, bytes: usize) {
        const WIDE: usize = 1 << 20;
        let wide = bytes >= WIDE / 4;
        if wide != self.0 && set_size(pipe, if wide { WIDE } else { 64 << 10 }) {
            self.0 = wide;
        }
    }
}

#[cfg(target_os = "linux")]
fn set_size(pipe: &impl AsFd, bytes: usize) -> bool {
    rustix::pipe::fcntl_setpipe_size(pipe, bytes).is_ok()
}

#[cfg(not(target_os = "linux"))]
fn set_size(_pipe: &impl AsFd, _bytes: usize) -> bool {
    false
}

pub struct Source(Arc<PipeReader>, Width);

impl Source {
    pub fn new(pipe: PipeReader) -> io::Result<Self> {
        ioctl_fionbio(&pipe, true)?;
        Ok(Self(Arc::new(pipe), Width::default()))
    }

    /// Reads into the spare capacity, and says whether anything came.
    pub fn read(&mut self, into: &mut Vec<u8>, wait: Wait) -> io::Result<bool> {
        self.1.fit(&self.0, into.capacity());
        match retry(&self.0, PollFlags::IN, None, wait, || rustix::io::read(&self.0, spare_capacity(into)))? {
            Some(0) => Err(ErrorKind::UnexpectedEof.into()),
            size => Ok(size.is_some()),
        }
    }
}

impl AsFd for super::Receiver {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.source.0.as_fd()
    }
}

pub struct Sink {
    pipe: PipeWriter,
    width: Width,
    /// The reader's input, held open so that no write meets a closed pipe, and its output, which tells of its end.
    reader: Option<(PipeReader, Arc<PipeReader>)>,
}

impl Sink {
    pub fn new(pipe: PipeWriter) -> io::Result<Self> {
        ioctl_fionbio(&pipe, true)?;
        Ok(Self { pipe, width: Width::default(), reader: None })
    }

    pub fn without_sigpipe(self, input: &PipeReader, output: &Source) -> io::Result<Self> {
        Ok(Self { reader: Some((input.try_clone()?, output.0.clone())), ..self })
    }

    pub fn write_all(&mut self, mut bytes: &[u8], deadline: Option<Instant>) -> io::Result<()> {
        self.width.fit(&self.pipe, bytes.len());
        let (wait, lifeline) = (deadline.map_or(Wait::Forever, Wait::Until), self.reader.as_ref().map(|it| &*it.1));
        while !bytes.is_empty() {
            let written = retry(&self.pipe, PollFlags::OUT, lifeline, wait, || rustix::io::write(&self.pipe, bytes))?;
            bytes = &bytes[written.ok_or(ErrorKind::TimedOut)?..];
        }
        Ok(())
    }
}
