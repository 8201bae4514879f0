//! Ties a worker's life to its host's, and to nothing else.
//!
//! The end of its pipes does not always tell a worker that the host has gone: a child that the host forked holds them too.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

static HOST: AtomicI32 = AtomicI32::new(0);

extern "C" fn end_if_orphaned(_signal: libc::c_int) {
    // SAFETY: both calls are allowed in a signal handler, and take no pointer.
    unsafe {
        if libc::getppid() != HOST.load(Relaxed) {
            libc::_exit(0);
        }
    }
}

/// Call it before the first thread starts, and again after a fork.
pub fn to_host() {
    // A service manager signals every process of a service at once, and the host needs its workers while it drains.
    for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGHUP] {
        // SAFETY: ignoring a signal runs no code.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
    // A forked worker has the host of its template.
    _ = HOST.compare_exchange(0, std::os::unix::process::parent_id() as i32, Relaxed, Relaxed);
    watch();
    end_if_orphaned(0);
}

/// The signal also comes when only the host's thread that started this process ends, so it cannot be SIGKILL.
#[cfg(target_os = "linux")]
fn watch() {
    // SAFETY: the handler is safe at any point, and `sigemptyset` initialises the set.
    unsafe {
        let mut none = std::mem::MaybeUninit::uninit();
        libc::sigemptyset(none.as_mut_ptr());
        libc::sigprocmask(libc::SIG_SETMASK, none.as_ptr(), std::ptr::null_mut());
        libc::signal(libc::SIGUSR1, end_if_orphaned as *const () as libc::sighandler_t);
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGUSR1 as libc::c_ulong);
    }
}

#[cfg(not(target_os = "linux"))]
fn watch() {
    std::thread::spawn(|| {
        loop {
            std::thread::sleep(std::time::Duration::from_millis(500));
            end_if_orphaned(0);
        }
    });
}
