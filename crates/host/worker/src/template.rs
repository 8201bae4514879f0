//! A process that only forks workers, which then share its tables. It runs no session and hears only from the host.
#![allow(unsafe_code)]

use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, recvmsg};
use std::io::{self, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;

/// The input and output of the next worker. It fails once the host has hung up.
fn receive_pipes() -> io::Result<(OwnedFd, OwnedFd)> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
    let mut attached = RecvAncillaryBuffer::new(&mut space);
    recvmsg(rustix::stdio::stdin(), &mut [IoSliceMut::new(&mut [0])], &mut attached, RecvFlags::empty())?;
    let pipes = match attached.drain().next() {
        Some(RecvAncillaryMessage::ScmRights(mut pipes)) => pipes.next().zip(pipes.next()),
        _ => None,
    };
    pipes.ok_or(io::ErrorKind::UnexpectedEof.into())
}

/// Returns `Ok` only in a new worker, with its pipes as standard input and output. Call it before any thread starts.
pub fn fork_workers() -> io::Result<()> {
    loop {
        let (input, output) = receive_pipes()?;
        // The worker is to be the host's own child, which `fork` cannot arrange.
        let flags = (libc::CLONE_PARENT | libc::SIGCHLD) as libc::c_ulong;
        // SAFETY: the child gets a copy of all memory, and there is no other thread whose locks it could inherit.
        match unsafe { libc::syscall(libc::SYS_clone, flags, 0_usize, 0_usize, 0_usize, 0_usize) } {
            ..0 => return Err(io::Error::last_os_error()),
            0 => return Ok(rustix::stdio::dup2_stdin(input).and(rustix::stdio::dup2_stdout(output))?),
            pid => rustix::io::write(rustix::stdio::stdin(), &(pid as u32).to_le_bytes())?,
        };
    }
}
