//! Workers that share the tables of builtins.
//!
//! The executable is position-independent, so a process that starts from it writes its own addresses into more than a
//! megabyte of tables. A template has done that and nothing else, and the workers that it forks share those pages.
//!
//! They share its addresses too. That would let a program find them by trial, at the cost of a crash for each wrong
//! guess, so a template is dropped at the first crash in its pool, and after a few dozen workers.

use super::Process;
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};
use std::ffi::OsString;
use std::io::{self, IoSlice, PipeReader, PipeWriter, Read};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

const WORKERS_PER_TEMPLATE: u32 = 32;
const FORK_TIMEOUT: Duration = Duration::from_secs(5);

/// It is sent one byte with a worker's input and output, and answers with the worker's process id.
pub(crate) struct Template {
    socket: UnixStream,
    forks: u32,
    _process: Process,
}

impl Template {
    pub fn start(binary: &Path, arguments: &[OsString]) -> io::Result<Self> {
        let (socket, its_end) = UnixStream::pair()?;
        socket.set_read_timeout(Some(FORK_TIMEOUT))?;
        let process = Process::start(
            binary,
            &[arguments, &["template".into()]].concat(),
            OwnedFd::from(its_end).into(),
            Stdio::null(),
        )?;
        Ok(Self { socket, forks: 0, _process: process })
    }

    pub fn is_spent(&self) -> bool {
        self.forks >= WORKERS_PER_TEMPLATE
    }

    pub fn fork(&mut self, input: PipeReader, output: PipeWriter) -> io::Result<Process> {
        let (pipes, mut space) =
            ([input.as_fd(), output.as_fd()], [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))]);
        let mut attached = SendAncillaryBuffer::new(&mut space);
        attached.push(SendAncillaryMessage::ScmRights(&pipes));
        sendmsg(&self.socket, &[IoSlice::new(&[0])], &mut attached, SendFlags::NOSIGNAL)?;
        let mut pid = [0; 4];
        self.socket.read_exact(&mut pid)?;
        self.forks += 1;
        Process::adopt(u32::from_le_bytes(pid))
    }
}
