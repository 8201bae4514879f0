//! One session: the client's commands go to a worker, and its replies come back.
//!
//! The relay takes a command only when the last has been answered, and always sends the answer. So a session that it
//! hands back holds the effects of exactly the commands that the client has seen answered.

use crate::admission::{Server, cause, shutting_down, status};
use crate::worker::Worker;
use bytes::Bytes;
use montane_driver::protocol::{Command, Reply};
use montane_pool::Loan;
use montane_remote::protocol::{Notice, Returned, decode, encode};
use montane_types::Progress;
use std::io::{self, ErrorKind};
use std::pin::pin;
use std::time::{Duration, Instant};
use tokio::sync::{OwnedSemaphorePermit, mpsc};
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};
use tonic::{Code, Status, Streaming};

/// How far a worker may overrun the cap on a feed's duration before it is killed.
const OVERRUN_GRACE: Duration = Duration::from_secs(2);

/// How long the client has to take the last message, if the session has ended in failure.
const FAREWELL_TIMEOUT: Duration = Duration::from_secs(1);

type Notices = mpsc::Sender<Result<Bytes, Status>>;

enum End {
    /// The client ended the session, or is gone.
    Closed,
    /// The client is to have this dump.
    Returned(Occasion, Vec<u8>),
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
    fn outcome(self) -> &'static str {
        match self {
            Self::Drain => "drained",
            Self::Idle => "idle",
        }
    }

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
    notices: Notices,
    is_open: bool,
    /// A command has been taken, and the client does not have its answer yet.
    is_busy: bool,
    /// A feed is under way.
    is_paused: bool,
    feeds: u64,
}

impl<'a> Relay<'a> {
    pub fn new(server: &'a Server, worker: Worker, commands: Streaming<Bytes>, notices: Notices) -> Self {
        Self { server, worker, commands, notices, is_open: false, is_busy: false, is_paused: false, feeds: 0 }
    }

    /// Returns once the client has been told of the end, with a log level, the outcome and the number of feeds.
    pub async fn run(mut self, place: OwnedSemaphorePermit) -> (&'static str, String, u64) {
        let server = self.server;
        let mut overdue = pin!(async {
            server.draining().await;
            sleep(server.config.drain_timeout).await;
        });
        let end = tokio::select! {
            biased;
            Err(end) = self.relay() => end,
            () = &mut overdue => End::Unsaved(Occasion::Drain),
        };
        let Self { worker, mut commands, notices, is_open, is_busy, is_paused, feeds, .. } = self;
        let is_at_rest = is_open && !is_busy;
        let crash = release(worker.loan, &end, is_at_rest).await;
        // A client that is slow to take its last message keeps nobody else waiting.
        drop(place);
        let (level, outcome, farewell) = match end {
            End::Closed => ("info", "closed".into(), None),
            End::Returned(occasion, dump) => {
                let notice = encode(occasion.notice(Some(dump), is_paused));
                let is_sent = tokio::select! {
                    biased;
                    is_sent = deliver(notice, &notices, &mut commands, server) => is_sent,
                    () = overdue => false,
                };
                if is_sent { ("info", occasion.outcome().into(), None) } else { ("warn", "unsaved".into(), None) }
            }
            End::Unsaved(occasion) if is_at_rest => {
                ("warn", "unsaved".into(), Some(Ok(encode(occasion.notice(None, is_paused)))))
            }
            End::Unsaved(_) => ("warn", "unsaved".into(), Some(Err(shutting_down()))),
            End::Status(status) => ("warn", cause(&status).unwrap_or_default().into(), Some(Err(status))),
            End::Worker(_) => ("error", "crashed".into(), crash.map(|crash| Ok(encode(crash)))),
        };
        if let Some(farewell) = farewell {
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

    /// Ends the session with its dump, or returns if no dump can be made now.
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
            Reply::Dump(dump) => Err(End::Returned(occasion, dump)),
            Reply::Refused(_) => Ok(()),
            _ => Err(out_of_turn()),
        }
    }
}

/// Frees or ends the worker, and says how it died if it did.
async fn release(loan: Loan, end: &End, is_at_rest: bool) -> Option<Notice> {
    let is_reusable = is_at_rest && matches!(end, End::Closed | End::Returned(..));
    let error = if let End::Worker(error) = end { Some(io::Error::new(error.kind(), error.to_string())) } else { None };
    // Ending a process waits for it.
    let crash = spawn_blocking(move || {
        match error {
            Some(error) => return Some(loan.autopsy(&error)),
            None if is_reusable => loan.give_back(),
            None => drop(loan),
        }
        None
    });
    let crash = crash.await.ok()??;
    Some(Notice::Crashed { reason: crash.reason, timed_out: crash.timed_out, exit_status: crash.exit_status })
}

/// Sends a session's dump, and says whether it is on its way.
async fn deliver(notice: Bytes, notices: &Notices, commands: &mut Streaming<Bytes>, server: &Server) -> bool {
    let is_sent = notices.send_timeout(Ok(notice), server.config.idle_timeout).await.is_ok();
    // The client ends its side once it has the dump. Closing a socket before that could discard it on the way.
    let received = async { while is_sent && let Ok(Some(_)) = commands.message().await {} };
    _ = timeout(server.config.drain_timeout, received).await;
    is_sent
}
