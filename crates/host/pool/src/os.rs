//! What the pool needs of the system that no safe library offers.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

/// How many forks lie between this process and the one that made the first pool.
static FORKS: AtomicU32 = AtomicU32::new(0);

/// The process in which something was made. A forked child inherits pools and sessions, with their pipes and with
/// locks that other threads held, and must leave all of that to its parent.
#[derive(Clone, Copy)]
pub(crate) struct Origin(u32);

impl Origin {
    pub fn here() -> Self {
        #[cfg(unix)]
        {
            extern "C" fn count_fork() {
                FORKS.fetch_add(1, Relaxed);
            }
            static COUNTING: std::sync::Once = std::sync::Once::new();
            // SAFETY: the handler touches only an atomic, which is allowed after a fork.
            COUNTING.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(count_fork)) });
        }
        Self(FORKS.load(Relaxed))
    }

    /// It makes no system call, so every message can afford it.
    pub fn is_here(self) -> bool {
        self.0 == FORKS.load(Relaxed)
    }
}

/// The processor time that a process has used, where the system tells.
#[cfg(target_os = "linux")]
pub(crate) fn processor_time(pid: u32) -> Option<Duration> {
    let (mut clock, mut time) = (0, libc::timespec::default());
    // SAFETY: each call writes only to the local that it is given.
    let is_known = unsafe {
        libc::clock_getcpuclockid(pid as libc::pid_t, &mut clock) == 0 && libc::clock_gettime(clock, &mut time) == 0
    };
    is_known.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn processor_time(_pid: u32) -> Option<Duration> {
    None
}

/// Has a write of this thread to a closed socket fail, and not end a host that has left SIGPIPE at its default.
pub fn block_sigpipe() {
    #[cfg(unix)]
    // SAFETY: `sigemptyset` initialises the set, and only this thread's mask changes.
    unsafe {
        let mut set = std::mem::MaybeUninit::uninit();
        libc::sigemptyset(set.as_mut_ptr());
        libc::sigaddset(set.as_mut_ptr(), libc::SIGPIPE);
        libc::pthread_sigmask(libc::SIG_BLOCK, set.as_ptr(), std::ptr::null_mut());
    }
}

/// Whether this process, and so its workers, would be refused a seccomp filter, as under AWS Lambda or an emulator.
#[cfg(target_os = "linux")]
pub(crate) fn forbids_seccomp() -> bool {
    let fails_with = |result: i64, errno| result < 0 && std::io::Error::last_os_error().raw_os_error() == Some(errno);
    // SAFETY: these are the two calls that install a filter, with arguments that the kernel rejects before it acts.
    unsafe {
        !fails_with(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 0_usize, 0_usize, 0_usize, 0_usize).into(), libc::EINVAL)
            || !fails_with(libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, 0, 0_usize), libc::EFAULT)
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn forbids_seccomp() -> bool {
    false
}
