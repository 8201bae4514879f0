//! Loops run in constant stack, where handlers jump to each other.
//!
//! They do so only in an optimised build. `--profile dependent` is the one that a crate which depends on montane gets.

use std::time::Duration;

use montane_types::{Feed, Host, MontyException, Progress, SessionConfig, Stream};
use montane_vm::Session;

const LOOPS: &str = include_str!("../../../../tests/stack/loops.py");

/// Its checks are made on top of whatever the handlers have left on the stack.
#[derive(Default)]
struct Gauge {
    positions: Vec<usize>,
}

impl Host for Gauge {
    fn print(&mut self, _: Stream, _: &str) -> Result<(), MontyException> {
        Ok(())
    }

    fn monotonic(&mut self) -> Duration {
        Duration::ZERO
    }

    fn wall_clock(&mut self) -> Duration {
        Duration::ZERO
    }

    fn entropy(&mut self, _: &mut [u8]) {}

    fn check_interrupt(&mut self) -> Result<(), MontyException> {
        let marker = 0u8;
        self.positions.push(std::ptr::from_ref(std::hint::black_box(&marker)).addr());
        Ok(())
    }
}

fn run(session: &mut Session, code: &str) -> (Progress, Vec<usize>) {
    let mut gauge = Gauge::default();
    let progress = session.feed(Feed::new(code), &mut gauge);
    assert!(matches!(progress, Progress::Complete(_)), "{code}: {progress:?}");
    (progress, gauge.positions)
}

#[test]
fn no_handler_leaves_a_frame_behind() {
    // A frame left behind at each of the 4,096 steps between two checks would take several times this.
    const MOST_BYTES: usize = if cfg!(debug_assertions) { 64 << 10 } else { 8 << 10 };
    let mut session = Session::new(SessionConfig::default());
    let (Progress::Complete(names), _) = run(&mut session, &format!("{LOOPS}\nSTATEMENTS")) else { return };
    let base = std::ptr::from_ref(&session).addr();
    for statement in names.to_object().unwrap().as_items().unwrap().iter().map(|it| it.as_str().unwrap()) {
        run(&mut session, &format!("repeat = looping({statement:?}, 1)"));
        let lowest = run(&mut session, "repeat(13_000)").1.into_iter().min().expect("there was a check");
        assert!(base.saturating_sub(lowest) < MOST_BYTES, "{statement} took {} bytes", base - lowest);
    }
}
