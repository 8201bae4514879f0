//! A session in a worker.

mod connection;
mod feed;
mod files;
mod inspect;
mod vigil;

pub(crate) use connection::Connection;

use crate::{CheckoutOptions, Interrupter, Question};
use montane_driver::protocol::Command;
use montane_driver::{Answerers, Driver};
use montane_types::{MontyException, Packed, Request, Stream};
use std::time::{Duration, Instant};

/// How long [`Checkout::next`] may keep its caller.
#[derive(Clone, Copy, Debug)]
pub enum Patience {
    /// Some microseconds, and never for a disk or a full pipe: for the thread of an event loop.
    Brief,
    /// Until about then. A mount operation or a large message is finished even so.
    Until(Instant),
    Endless,
}

#[derive(Debug)]
pub enum Event {
    Print(Stream, String),
    /// Give the answer to [`Checkout::reply`].
    Ask(Question),
    /// Go on with [`Checkout::resume`] or [`Checkout::resume_auto`].
    Paused(Request),
    Complete(Packed),
    /// The patience ran out.
    Pending,
}

/// One session, which owns a worker until it is dropped.
///
/// [`feed`](Self::feed) runs code to its end. A binding calls [`start`](Self::start) and then
/// [`next`](Self::next) in a loop of its own, so that it can wait and call back in its own way.
pub struct Checkout {
    connection: Connection,
    options: CheckoutOptions,
    driver: Driver,
    /// The command that starts the next turn. A large one waits here for a caller that has time to write it.
    unsent: Option<Command>,
    /// Unless this is set, the workspace is known to have no changed files to take.
    may_have_changed_files: bool,
    /// Running time that the worker has reported for this feed.
    feed_time: Duration,
    /// Why the host could not take the feed's output. It is the feed's outcome, whatever the program does next.
    print_failure: Option<MontyException>,
}

impl Checkout {
    pub(crate) fn new(connection: Connection, options: CheckoutOptions) -> Self {
        let mut driver = Driver::new(options.session.limits);
        if options.session.workspace.as_ref().is_some_and(|workspace| workspace.keep_overlays) {
            driver.keep_overlays();
        }
        Self {
            connection,
            driver,
            may_have_changed_files: false,
            options,
            unsent: None,
            feed_time: Duration::ZERO,
            print_failure: None,
        }
    }

    /// `None` once the worker has crashed, and for one on another machine.
    pub fn worker_pid(&self) -> Option<u32> {
        self.connection.pid()
    }

    pub fn script_name(&self) -> &str {
        &self.options.session.script_name
    }

    /// Says which questions the host may answer, from the next feed or load on.
    pub fn set_answerers(&mut self, answerers: Answerers) {
        self.driver.set_answerers(answerers);
    }

    pub fn interrupter(&self) -> Interrupter {
        self.connection.interrupter.clone()
    }
}

impl Drop for Checkout {
    fn drop(&mut self) {
        // A worker in the middle of a turn is killed, since waiting for it could take any time.
        if !self.driver.is_running() || self.unsent.is_some() {
            self.connection.give_back();
        }
    }
}
