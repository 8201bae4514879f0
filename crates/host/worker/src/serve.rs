//! The worker's life: confine itself, then serve one session after another.

use crate::arguments::Arguments;
use crate::link::Link;
use crate::sessions::Sessions;
use crate::{CappedAllocator, TypeChecker, Verdict, lock_down};
use montane_driver::protocol::{Command, Reply, VERSION, hard_memory_cap};
use montane_pool::wire::{Receiver, Sender};
use montane_types::{Grants, MontyException, Progress, SessionConfig, WorkspaceFiles};
use montane_vm::{Packages, Session};
use std::error::Error;
use std::io;
#[cfg(unix)]
use std::os::fd::AsFd;
#[cfg(windows)]
use std::os::windows::io::AsHandle;
use std::process::ExitCode;
use std::sync::Mutex;

/// Only the pages that are touched cost memory.
const STACK_SIZE: usize = 64 << 20;

macro_rules! own {
    ($stream:expr) => {{
        #[cfg(unix)]
        let owned = $stream.as_fd().try_clone_to_owned();
        #[cfg(windows)]
        let owned = $stream.as_handle().try_clone_to_owned();
        owned?.into()
    }};
}

/// Serves the host that holds this process's standard input and output, until it closes them.
///
/// Call it first thing in `main`, in a program whose global allocator is [`CappedAllocator`].
pub fn main() -> ExitCode {
    if let Err(error) = start() {
        eprintln!("montane subprocess: {error}");
    }
    ExitCode::FAILURE
}

fn start() -> Result<(), Box<dyn Error>> {
    #[cfg(unix)]
    crate::tether::to_host();
    #[cfg(target_os = "linux")]
    #[expect(unsafe_code)]
    // SAFETY: nothing in this process owns a descriptor above 2 yet, so these are all inherited.
    unsafe {
        libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0)
    };
    let arguments = Arguments::parse();
    #[cfg(target_os = "linux")]
    if arguments.is_template {
        crate::template::fork_workers()?;
        crate::tether::to_host();
    }
    let mut link = Link::new(Receiver::new(own!(io::stdin()))?, Sender::new(own!(io::stdout()))?);
    let last_words = Mutex::new(Sender::new(own!(io::stdout()))?);
    std::panic::set_hook(Box::new(move |panic| {
        if let Ok(mut sender) = last_words.lock() {
            _ = sender.send(Reply::Fatal(panic.to_string()), None);
        }
        std::process::exit(101);
    }));
    let packages = Packages::open(arguments.packages.as_deref()).unwrap_or_else(|error| link.die(error.0));
    if !arguments.stays_unlocked {
        let advice = "To run without that layer, turn off the pool's option lock_down";
        lock_down().unwrap_or_else(|error| link.die(format!("it cannot lock itself down: {error}. {advice}")));
    }
    _ = std::thread::Builder::new().stack_size(STACK_SIZE).spawn(|| serve(link, packages, arguments))?.join();
    Ok(())
}

fn serve(mut link: Link, packages: Packages, Arguments { preload, is_trial, .. }: Arguments) -> ! {
    if is_trial {
        packages.check().unwrap_or_else(|error| link.die(error.0));
    }
    let mut sessions = Sessions::new(packages, preload);
    if is_trial || sessions.preloads() {
        sessions.prepare(&mut link);
    }
    let (mut command, mut checker) = (link.next_command(), TypeChecker::default());
    loop {
        let Command::Open(open) = command else { panic!("it was given a command before a session was opened") };
        assert!(open.version == VERSION, "it is of release {VERSION}, and its host of release {}", open.version);
        link.configure(&open);
        CappedAllocator::set_cap(hard_memory_cap(&open.config.limits));
        checker.open(open.type_check);
        let reopening = serve_session(&mut link, &mut checker, &mut sessions, open.config);
        checker.open(None);
        CappedAllocator::return_free_pages();
        if reopening.is_none() && sessions.preloads() {
            CappedAllocator::set_cap(usize::MAX);
            sessions.prepare(&mut link);
        }
        command = reopening.unwrap_or_else(|| link.next_command());
    }
}

/// Returns when the session is closed, or with the command that opens another in its place.
fn serve_session(
    link: &mut Link,
    checker: &mut TypeChecker,
    sessions: &mut Sessions,
    mut config: SessionConfig,
) -> Option<Command> {
    let mut session = sessions.open(config.clone());
    while !link.closed {
        match link.next_command() {
            Command::Feed(feed) => {
                // No dump can be loaded any more, so the session's copy of the first files is the only one needed.
                config.workspace = None;
                follow(checker.admit(feed, None, &mut session, link), &mut session, checker, link);
            }
            Command::Resume(answer) if checker.pending_request().is_some() => {
                follow(checker.resume(answer, &mut session, link), &mut session, checker, link);
            }
            Command::Resume(answer) => {
                let progress = session.resume(answer, link);
                end_turn(progress, &session, checker, link);
            }
            Command::Dump => link.reply(match session.try_dump() {
                Ok(dump) => Reply::Dump(checker.wrap(dump)),
                Err(error) => Reply::Refused(error.into()),
            }),
            Command::Load(dump) => {
                link.reply(load(&dump, None, &config, &mut session, checker).unwrap_or_else(Reply::Refused))
            }
            Command::LoadGranting(dump, grants) => {
                link.reply(load(&dump, Some(grants), &config, &mut session, checker).unwrap_or_else(Reply::Refused))
            }
            Command::Files(request) => {
                link.reply(session.ask_workspace(request).map_or_else(Reply::Refused, Reply::Files))
            }
            Command::Variables => link.reply(Reply::Variables(session.variables())),
            Command::PendingCalls => link.reply(Reply::PendingCalls(session.pending_calls())),
            open @ Command::Open(_) => return Some(open),
            Command::Close => break,
            Command::Interrupt(_) | Command::Preempt => {}
        }
    }
    None
}

fn follow(verdict: Verdict, session: &mut Session, checker: &mut TypeChecker, link: &mut Link) {
    if checker.is_worn() {
        link.retire();
    }
    let progress = match verdict {
        Verdict::Run(feed, spent) => session.feed_after(spent, feed, link),
        Verdict::Ask(request) => Progress::Paused(request),
        Verdict::Fail(exception) => Progress::Failed(exception),
    };
    end_turn(progress, session, checker, link);
}

fn end_turn(progress: Progress, session: &Session, checker: &mut TypeChecker, link: &mut Link) {
    checker.observe(&progress);
    link.has_changed_files = session.has_changed_files();
    link.end_turn(progress);
}

fn load(
    dump: &[u8],
    grants: Option<Grants>,
    config: &SessionConfig,
    session: &mut Session,
    checker: &mut TypeChecker,
) -> Result<Reply, MontyException> {
    let (state, dump) = TypeChecker::split(dump)?;
    *session = Session::load_with_packages(dump, config.clone(), session.packages().clone())
        .map_err(|error| MontyException::new("ValueError", error.to_string()))?;
    grants.into_iter().for_each(|grants| session.grant(grants));
    checker.restore(state);
    let SessionConfig { script_name, limits, .. } = session.config().clone();
    Ok(match checker.pending_request().or(session.pending_request()).map(|request| Box::new(request.clone())) {
        None if !session.is_idle() => Reply::LoadedPreempted { script_name, limits },
        request => Reply::Loaded { script_name, limits, request },
    })
}
