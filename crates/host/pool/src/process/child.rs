//! A child process of the host.

use crate::os::Origin;
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Mutex, PoisonError};

/// Any thread can end it, and dropping it does.
pub(crate) struct Process {
    pub pid: u32,
    origin: Origin,
    handle: Mutex<Handle>,
}

enum Handle {
    Started(Child),
    #[cfg(target_os = "linux")]
    Forked(rustix::process::Pid),
    Ended(Option<ExitStatus>),
}

impl Process {
    pub fn start(binary: &Path, arguments: &[OsString], input: Stdio, output: Stdio) -> io::Result<Self> {
        let mut command = Command::new(binary);
        command.args(arguments).env_clear().stdin(input).stdout(output).stderr(Stdio::null());
        // In a group of its own, a worker does not get the terminal's Ctrl-C. The host passes that on as an interrupt.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, 0x200);
        let child = command.spawn()?;
        Ok(Self { pid: child.id(), origin: Origin::here(), handle: Mutex::new(Handle::Started(child)) })
    }

    /// Takes charge of a child that a template has made. Fails if the process is no child of this one.
    #[cfg(target_os = "linux")]
    pub fn adopt(pid: u32) -> io::Result<Self> {
        use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
        let child = i32::try_from(pid).ok().and_then(Pid::from_raw).ok_or(io::ErrorKind::InvalidData)?;
        waitid(WaitId::Pid(child), WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT)?;
        Ok(Self { pid, origin: Origin::here(), handle: Mutex::new(Handle::Forked(child)) })
    }

    /// Kills it if it still runs, and tells how it ended.
    pub fn end(&self) -> Option<ExitStatus> {
        if !self.origin.is_here() {
            return None;
        }
        let mut handle = self.handle.lock().unwrap_or_else(PoisonError::into_inner);
        let status = match &mut *handle {
            Handle::Started(child) => {
                _ = child.kill();
                child.wait().ok()
            }
            #[cfg(target_os = "linux")]
            Handle::Forked(pid) => {
                use rustix::process::{Signal, WaitOptions, kill_process, waitpid};
                _ = kill_process(*pid, Signal::KILL);
                let ended = rustix::io::retry_on_intr(|| waitpid(Some(*pid), WaitOptions::empty())).ok().flatten();
                ended.map(|(_, status)| std::os::unix::process::ExitStatusExt::from_raw(status.as_raw()))
            }
            Handle::Ended(status) => *status,
        };
        *handle = Handle::Ended(status);
        status
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}
