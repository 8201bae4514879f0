//! Threads, as a host meets them: its async calls, its limits, its dumps and the ends of feeds.

use std::time::Duration;

use montane::types::{Answer, Feed, Host, Progress, Request, RequestKind, SleepPolicy};
use montane::*;

/// Its clock moves only when the program waits, and it takes every function for an async one that doubles a number.
#[derive(Default)]
struct Simulated {
    now: Duration,
    printed: String,
    most_calls_at_once: usize,
}

impl Host for Simulated {
    fn print(&mut self, _: Stream, text: &str) -> Result<(), MontyException> {
        self.printed += text;
        Ok(())
    }

    fn monotonic(&mut self) -> Duration {
        self.now
    }

    fn wall_clock(&mut self) -> Duration {
        self.now
    }

    fn entropy(&mut self, _: &mut [u8]) {}
}

const PRELUDE: &str = "
import asyncio, queue, sys, threading, time
from concurrent.futures import ThreadPoolExecutor
log = []
def start(target, *args, **options):
    thread = threading.Thread(target=target, args=args, **options)
    thread.start()
    return thread
def spin():
    while True: pass
";

struct Repl {
    session: Session,
    host: Simulated,
    /// The session is dumped and loaded at each pause.
    moves: bool,
}

impl Repl {
    fn new() -> Self {
        Self::with(|_| {})
    }

    fn with(configure: impl FnOnce(&mut SessionConfig)) -> Self {
        let mut config = SessionConfig::default();
        config.limits.max_feed_steps = Some(600_000);
        configure(&mut config);
        let mut repl = Self { session: Session::new(config), host: Simulated::default(), moves: false };
        repl.run(PRELUDE);
        repl
    }

    fn answer(&mut self, request: &Request) -> Answer {
        let RequestKind::Futures { timeout, .. } = request.kind else { return Answer::Future };
        let mut calls = self.session.pending_calls();
        calls.retain(|(_, call)| !call.name.contains("sleep"));
        self.host.most_calls_at_once = self.host.most_calls_at_once.max(calls.len());
        if calls.is_empty() {
            self.host.now += timeout.expect("the program waits for something");
        }
        let double = |call: &types::Call| 2 * call.args.to_object().unwrap().as_items().unwrap()[0].as_int().unwrap();
        Answer::Settled(calls.iter().map(|(id, call)| (*id, Ok(double(call).into()))).collect())
    }

    fn feed(&mut self, code: &str) -> Result<(), MontyException> {
        let mut progress = self.session.feed(Feed::new(code), &mut self.host);
        loop {
            if self.moves {
                self.session = Session::load(&self.session.dump(), self.session.config().clone()).unwrap();
            }
            let answer = match progress {
                Progress::Complete(_) => return Ok(()),
                Progress::Failed(error) => return Err(error),
                Progress::Paused(request) => self.answer(&request),
                Progress::Preempted => Answer::Continue,
            };
            progress = self.session.resume(answer, &mut self.host);
        }
    }

    #[track_caller]
    fn run(&mut self, code: &str) {
        self.feed(code).unwrap_or_else(|error| panic!("{code}\n{error}\n{}", self.host.printed));
    }

    #[track_caller]
    fn fail(&mut self, code: &str, expected: &str) {
        let summary = self.feed(code).expect_err(code).summary();
        assert!(summary.starts_with(expected), "{code}\n{summary}");
    }
}

#[test]
fn async_calls_from_several_threads_overlap() {
    let mut repl = Repl::new();
    repl.moves = true;
    for results in [
        "list(pool.map(lambda n: asyncio.run(fetch(n)), range(4)))",
        "list(pool.map(lambda n: fetch(n), range(4)))",
        "list(pool.map(asyncio.run, [fetch(n) for n in range(4)]))",
        "await asyncio.gather(*[asyncio.to_thread(lambda n: asyncio.run(fetch(n)), n) for n in range(4)])",
    ] {
        repl.host.most_calls_at_once = 0;
        repl.run(&format!("with ThreadPoolExecutor(4) as pool: assert {results} == [0, 2, 4, 6]"));
        assert_eq!(repl.host.most_calls_at_once, 4, "{results}");
    }
    assert_eq!(repl.host.printed, "");
}

#[test]
fn sleeps_overlap_and_keep_their_order_when_skipped() {
    const CODE: &str = "for t in [start(lambda n: time.sleep(n) or log.append(n), n) for n in (3, 1, 2)]: t.join()
assert log == [1, 2, 3]";
    for (sleep, seconds) in [(SleepPolicy::default(), 3), (SleepPolicy::Zero, 0)] {
        let mut repl = Repl::with(|config| config.os_policy.sleep = sleep);
        repl.run(CODE);
        assert_eq!(repl.host.now.as_secs(), seconds);
    }
}

#[test]
fn timeouts_end_waits() {
    let mut repl = Repl::new();
    repl.run("never = threading.Event()\nwaiter = start(never.wait)\nwaiter.join(2)\nassert not never.wait(3)");
    repl.fail("queue.SimpleQueue().get(timeout=4)", "_queue.Empty");
    repl.fail("await asyncio.wait_for(asyncio.to_thread(never.wait), 5)", "TimeoutError");
    assert_eq!(repl.host.now.as_secs(), 14);
}

#[test]
fn a_deadlock_is_an_error() {
    let mut repl = Repl::new();
    for code in [
        "lock = threading.Lock()\nwith lock, lock: pass",
        "with lock: start(lock.acquire).join()",
        "await asyncio.to_thread(queue.Queue().get)",
    ] {
        repl.fail(code, "RuntimeError: deadlock");
    }
}

#[test]
fn a_feed_waits_for_threads_that_can_go_on_and_keeps_the_others() {
    let mut repl = Repl::new();
    repl.moves = true;
    repl.run("def beat():\n while True: time.sleep(2)\nstart(beat, daemon=True)\npool = ThreadPoolExecutor()");
    repl.run("threading.Timer(5, log.append, ['late']).start()");
    repl.run("assert log == ['late']\npool.submit(log.append, 'unawaited')\nNone");
    repl.run("assert log[1:] == ['unawaited'] and pool.submit(abs, -1).result() == 1");
    repl.fail("start(lambda: time.sleep(60) or log.clear())\n1 / 0", "ZeroDivisionError");
    assert!(repl.host.now < Duration::from_secs(60));
}

#[test]
fn a_limit_stops_every_busy_thread_and_cleans_up_after_it() {
    let mut repl = Repl::new();
    repl.run("idle = ThreadPoolExecutor(1)\nidle.submit(int).result()\nlock = threading.Lock()");
    repl.run("def hold():\n with lock: spin()");
    repl.fail("threads = [start(hold), start(hold), start(spin, daemon=True)]\nthreads[0].join()", "TimeoutError");
    repl.run("assert not lock.locked() and not any(t.is_alive() for t in threads) and threading.active_count() == 2");
    assert!(repl.session.feed_steps() < 1000);
    repl.run("assert idle.submit(abs, -1).result() == 1");
    repl.fail("futures = [idle.submit(spin), idle.submit(spin)]", "TimeoutError");
    for stopped in ["futures[0].result()", "futures[1].result()", "idle.submit(int)"] {
        repl.fail(stopped, "concurrent.futures.thread.BrokenThreadPool: A limit");
    }
}

#[test]
fn threads_count_as_memory() {
    let mut repl = Repl::with(|config| {
        (config.limits.max_memory, config.limits.max_feed_steps) = (Some(8 << 20), None);
    });
    repl.fail("import _thread\nwhile True: _thread.start_new_thread(queue.SimpleQueue().get, ())", "MemoryError");
}

#[test]
fn threads_switch_at_the_same_places_in_every_run() {
    const CODE: &str = "sys.setswitchinterval(1e-4)
def work(name):
    for n in range(6000):
        if log[-1:] != [name]: log.append(name); print(name, n)
for thread in [start(work, name) for name in 'abc']: thread.join()";
    let (mut plain, mut moved) = (Repl::new(), Repl::new());
    moved.session.set_slice_steps(Some(3001));
    moved.moves = true;
    plain.run(CODE);
    moved.run(CODE);
    assert!(plain.host.printed.lines().count() > 6);
    assert_eq!(plain.host.printed, moved.host.printed);
}

#[test]
fn a_thread_that_keeps_retaking_a_lock_does_not_starve_another() {
    Repl::new().run(
        "lock = threading.Lock()
def hog():
    while not log:
        with lock: time.sleep(1)
start(hog)
with lock: log.append('got it')",
    );
}

#[test]
fn a_thread_that_polls_the_host_does_not_starve_another() {
    Repl::new().run(
        "def poll():
    while not log: calls.append(fetch(1))
calls = []
poller = start(poll)
log.append('stop')
poller.join()
assert await asyncio.gather(*calls) in ([2], [2, 2])",
    );
}
