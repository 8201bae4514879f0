//! One session: the client's commands go to a worker, and its replies come back.
//!
//! The relay takes a command only when the last has been answered, and always sends the answer. So a session that it
//! hands back holds the effects of exactly the commands that the client has seen answered.

use crate::admission::{Server, cause, shutting_down, status};
use crate::worker::Worker;
use bytes::Bytes;
use montane_driver::protocol::{Command, Reply};
use montane_remote::protocol::{Notice, Returned, decode, encode};
use montane_types::Progress;
use std::io::{self, ErrorKind};
use std::pin::pin;
use std::time::{Duration, Instant};
use tokio::sync::mpsc;
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};
use tonic::{Code, Status, Streaming};

/// How far a worker may overrun the cap on a feed's duration before it is killed.
const OVERRUN_GRACE: Duration = Duration::from_secs(2);

/// How long the client has to take the last message, if the session has ended in failure.
const FAREWELL_TIMEOUT: Duration = Duration::from_secs(1);

enum End {
    /// The client ended the session, or is gone.
    Closed,
    /// The client has the session's dump.
    Returned(Occasion),
    /// No dump could be made in time.
    Unsaved(Occasion),
    Worker(io::Error),
    Status(Status),
}

#[derive(Clone, Copy)]
enum Occasion {
    Drain,
    Idle,
}

impl Occasion {
    fn notice(self, dump: Option<Vec<u8>>, paused: bool) -> Notice {
        let reason = match self {
            Self::Drain => "the server is shutting down",
            Self::Idle => "it was idle for too long",
        };
        Notice::Returned(Returned { reason: reason.to_owned(), dump, paused })
    }
}

impl From<io::Error> for End {
    fn from(error: io::Error) -> Self {
        Self::Worker(error)
    }
}

fn violation(message: &str) -> End {
    End::Status(status(Code::InvalidArgument, "protocol", message))
}

fn out_of_turn() -> End {
    End::Worker(io::Error::other("it sent a reply that does not fit the request"))
}

/// The next command and its size. It can be cancelled without loss.
async fn next_command(commands: &mut Streaming<Bytes>) -> Result<(Command, usize), End> {
    match commands.message().await {
        Ok(Some(bytes)) => {
            let command = decode(&bytes).ok_or_else(|| violation("a message is malformed, or has too many parts"))?;
            Ok((command, bytes.len()))
        }
        Err(error) if error.code() == Code::OutOfRange => {
            Err(End::Status(status(error.code(), "size", error.message())))
        }
        Ok(None) | Err(_) => Err(End::Closed),
    }
}

pub struct Relay<'a> {
    server: &'a Server,
    worker: Worker,
    commands: Streaming<Bytes>,
    notices: mpsc::Sender<Result<Bytes, Status>>,
    is_open: bool,
    /// A command has been taken, and the client does not have its answer yet.
    is_busy: bool,
    /// A feed is under way.
    is_paused: bool,
    feeds: u64,
}

impl<'a> Relay<'a> {
    pub fn new(
        server: &'a Server,
        worker: Worker,
        commands: Streaming<Bytes>,
        notices: mpsc::Sender<Result<Bytes, Status>>,
    ) -> Self {
        Self { server, worker, commands, notices, is_open: false, is_busy: false, is_paused: false, feeds: 0 }
    }

    /// Returns once the worker is free or gone, with a log level, the outcome and the number of feeds.
    pub async fn run(mut self) -> (&'static str, String, u64) {
        let server = self.server;
        let overdue = async {
            server.draining().await;
            sleep(server.config.drain_timeout).await;
        };
        let end = tokio::select! {
            biased;
            Err(end) = self.relay() => end,
            () = overdue => End::Unsaved(Occasion::Drain),
        };
        let Self { worker, notices, is_open, is_busy, is_paused, feeds, .. } = self;
        let (level, outcome, farewell) = match &end {
            End::Closed => ("info", "closed", None),
            End::Returned(Occasion::Drain) => ("info", "drained", None),
            End::Returned(Occasion::Idle) => ("info", "idle", None),
            End::Unsaved(occasion) if is_open && !is_busy => {
                ("warn", "unsaved", Some(Ok(encode(occasion.notice(None, is_paused)))))
            }
            End::Unsaved(_) => ("warn", "unsaved", Some(Err(shutting_down()))),
            End::Status(status) => ("warn", cause(status).unwrap_or_default(), Some(Err(status.clone()))),
            End::Worker(_) => ("error", "crashed", None),
        };
        let (outcome, loan) = (outcome.to_owned(), worker.loan);
        // Ending a process waits for it.
        let crash = spawn_blocking(move || {
            match end {
                End::Worker(error) => return Some(loan.autopsy(&error)),
                End::Closed | End::Returned(_) if is_open && !is_busy => loan.give_back(),
                _ => drop(loan),
            }
            None
        });
        let crash = crash.await.ok().flatten().map(|crash| {
            let (timed_out, exit_status) = (crash.timed_out, crash.exit_status);
            Ok(encode(Notice::Crashed { reason: crash.reason, timed_out, exit_status }))
        });
        if let Some(farewell) = farewell.or(crash) {
            _ = notices.send_timeout(farewell, FAREWELL_TIMEOUT).await;
        }
        (level, outcome, feeds)
    }

    async fn relay(&mut self) -> Result<std::convert::Infallible, End> {
        let server = self.server;
        loop {
            let mut idle = pin!(sleep(server.config.idle_timeout));
            // A program that waits inside a hook cannot be dumped, and must be let on to its next pause.
            let mut may_dump = true;
            let (command, size) = loop {
                tokio::select! {
                    biased;
                    () = server.draining(), if may_dump => {
                        self.hand_back(Occasion::Drain).await?;
                        may_dump = false;
                    }
                    command = next_command(&mut self.commands) => break command?,
                    reply = self.worker.reply() => return Err(reply.map_or_else(End::Worker, |_| out_of_turn())),
                    () = &mut idle => {
                        self.hand_back(Occasion::Idle).await?;
                        return Err(End::Unsaved(Occasion::Idle));
                    }
                }
            };
            self.carry_out(command, size).await?;
        }
    }

    async fn carry_out(&mut self, command: Command, size: usize) -> Result<(), End> {
        match command {
            Command::Open(mut open) => {
                let limits = open.config.limits.stricter(self.server.config.limits);
                (open.config.limits, self.is_paused) = (limits, false);
                self.worker.send(Command::Open(open), size)?;
                if !std::mem::replace(&mut self.is_open, true) {
                    self.tell(Notice::Accepted { limits, max_message_size: self.server.config.max_message_size })
                        .await?;
                }
                Ok(())
            }
            _ if !self.is_open => Err(violation("the first message must open the session")),
            // It crossed the reply of the turn that it was meant for.
            Command::Interrupt(_) | Command::Preempt => Ok(()),
            Command::Close => Err(End::Closed),
            request => {
                self.feeds += u64::from(matches!(request, Command::Feed(_)));
                self.is_busy = true;
                self.worker.send(request, size)?;
                self.await_answer().await
            }
        }
    }

    /// The client's own limits are for the client to enforce: this is the server's guard against a stuck worker.
    fn allowance(&self) -> Duration {
        self.server.config.limits.max_feed_duration.map_or(Duration::MAX, |cap| cap.saturating_add(OVERRUN_GRACE))
    }

    async fn await_answer(&mut self) -> Result<(), End> {
        let (server, mut allowance) = (self.server, self.allowance());
        let (mut interrupted, mut preempted) = (false, false);
        while self.is_busy {
            let (since, mut reply) = (Instant::now(), None);
            tokio::select! {
                biased;
                () = server.draining(), if !preempted => {
                    preempted = true;
                    self.worker.send(Command::Preempt, 0)?;
                }
                command = next_command(&mut self.commands) => match command? {
                    (interrupt @ Command::Interrupt(_), size) if !std::mem::replace(&mut interrupted, true) => {
                        self.worker.send(interrupt, size)?;
                    }
                    (Command::Interrupt(_), _) => {}
                    _ => return Err(violation("a command came before the last one was answered")),
                },
                next = self.worker.reply() => reply = Some(next?),
                () = sleep(allowance) => {}
            }
            // The time that the client takes to read output is not the worker's.
            allowance = allowance.saturating_sub(since.elapsed());
            match reply {
                None | Some(Reply::Print(..)) if allowance.is_zero() => {
                    return Err(End::Worker(ErrorKind::TimedOut.into()));
                }
                None => {}
                Some(reply) => self.pass_on(reply).await?,
            }
        }
        Ok(())
    }

    async fn pass_on(&mut self, reply: Reply) -> Result<(), End> {
        let is_answer = !matches!(reply, Reply::Print(..));
        self.is_paused = match &reply {
            Reply::Progress(progress, ..) => matches!(progress, Progress::Paused(_) | Progress::Preempted),
            Reply::Loaded { request, .. } => request.is_some(),
            Reply::LoadedPreempted { .. } => true,
            _ => self.is_paused,
        };
        self.tell(Notice::Reply(reply)).await?;
        self.is_busy = !is_answer;
        Ok(())
    }

    async fn tell(&mut self, notice: Notice) -> Result<(), End> {
        let sent = timeout(self.server.config.idle_timeout, self.notices.send(Ok(encode(notice)))).await;
        let stalled = |_| End::Status(status(Code::DeadlineExceeded, "stalled", "the client stopped reading"));
        sent.map_err(stalled)?.map_err(|_| End::Closed)
    }

    /// Ends the session by sending the client its dump, or returns if no dump can be made now.
    async fn hand_back(&mut self, occasion: Occasion) -> Result<(), End> {
        if !self.is_open {
            return Err(match occasion {
                Occasion::Drain => End::Status(shutting_down()),
                Occasion::Idle => violation("no session was opened"),
            });
        }
        self.worker.send(Command::Dump, 0)?;
        let reply = timeout(self.allowance(), self.worker.reply()).await.map_err(io::Error::from)??;
        match reply {
            Reply::Dump(dump) => self.tell(occasion.notice(Some(dump), self.is_paused)).await?,
            Reply::Refused(_) => return Ok(()),
            _ => return Err(out_of_turn()),
        }
        // The client ends its side once it has the dump. Closing a socket before that could discard it on the way.
        let received = async { while let Ok(Some(_)) = self.commands.message().await {} };
        _ = timeout(self.server.config.drain_timeout, received).await;
        Err(End::Returned(occasion))
    }
}
