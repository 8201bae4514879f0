//! One session at a time, in a Web Worker. `lib/wasm/worker.ts` is the other side of these exports and of the imports.

mod feeder;
mod imports;
mod link;

use crate::order::{MALFORMED, Order};
use crate::step;
use feeder::{Feeder, Move};
use link::Link;
use montane_driver::{DumpKey, HostState, type_state};
use montane_stdlib as _;
use montane_types::{Answer, MontyException, MontyObject, Packed, Progress, SessionConfig};
use montane_vm::Session;
use std::cell::RefCell;

thread_local! {
    static SANDBOX: RefCell<Option<Sandbox>> = const { RefCell::new(None) };
}

struct Sandbox {
    session: Session,
    config: SessionConfig,
    link: Link,
    dump_key: DumpKey,
    /// Nothing has been fed or loaded.
    fresh: bool,
}

/// Call it once, first.
#[expect(unsafe_code)]
#[unsafe(no_mangle)]
extern "C" fn initialize() {
    imports::run_constructors();
    std::panic::set_hook(Box::new(|panic| {
        imports::emit(&step::crashed(&format!("the worker failed: {panic}"), false, None));
    }));
}

/// Carries out the order that is waiting, and emits any output and then one step.
#[expect(unsafe_code)]
#[unsafe(no_mangle)]
extern "C" fn serve(size: usize) {
    let step = SANDBOX.with_borrow_mut(|sandbox| match (Order::parse(imports::order(size)), sandbox) {
        (Some(Order::Open(options)), sandbox) => {
            *sandbox = None;
            options.session().map_or_else(
                |reason| step::misconfigured(&reason),
                |config| {
                    let limits = vec![config.limits.max_feed_duration, config.limits.max_turn_duration];
                    let dump_key = match options.0.get("dumpKey") {
                        Some(MontyObject::Bytes(secret)) => DumpKey::new(secret),
                        _ => DumpKey::default(),
                    };
                    let link = Link::new(Feeder::new(&config), options.print_flush_interval());
                    *sandbox =
                        Some(Sandbox { session: Session::new(config.clone()), config, link, dump_key, fresh: true });
                    step::done(limits)
                },
            )
        }
        (Some(order), Some(sandbox)) => sandbox.carry_out(order).unwrap_or_else(|refusal| step::raised(&refusal)),
        _ => step::misuse(MALFORMED),
    });
    imports::emit(&step);
}

impl Sandbox {
    fn carry_out(&mut self, order: Order) -> Result<Packed, MontyException> {
        let feeder = &mut self.link.feeder;
        Ok(match order {
            Order::Start { mut feed, shown } => {
                feeder.start(&mut feed, shown)?;
                self.fresh = false;
                self.link.begin_slice(true);
                let progress = self.session.feed(feed, &mut self.link);
                let next = self.link.conclude(progress);
                self.run(next)
            }
            Order::Dump => step::done(&self.dump_key.sign(feeder.save().wrap(self.session.try_dump()?))[..]),
            Order::Load { .. } if !self.fresh => {
                step::misuse("a dump loads only into a fresh session, before any feed")
            }
            Order::Load { dump, paused } => self.load(&dump, paused)?,
            Order::Variables => step::done(self.session.variables()),
            Order::PendingCalls => step::done(self.session.pending_calls()),
            order => {
                let next = feeder.obey(order);
                self.run(next)
            }
        })
    }

    fn run(&mut self, mut next: Move) -> Packed {
        loop {
            match next {
                Move::Tell(step) => return step,
                Move::Resume(answer) => {
                    self.link.begin_slice(!matches!(answer, Answer::Continue));
                    let progress = self.session.resume(answer, &mut self.link);
                    next = self.link.conclude(progress);
                }
            }
        }
    }

    fn load(&mut self, dump: &[u8], paused: bool) -> Result<Packed, MontyException> {
        let (host_state, dump) = HostState::split(self.dump_key.verify(dump)?)?;
        if type_state::is_in(dump) {
            return Ok(step::misconfigured(
                "the WebAssembly build has no type checker, and the dump's session needs one",
            ));
        }
        let session = Session::load(dump, self.config.clone());
        let session = session.map_err(|error| MontyException::new("ValueError", error.to_string()))?;
        let progress = match (paused, session.is_idle()) {
            (false, false) => return Ok(step::misuse("the dump is of a paused feed: use load_snapshot")),
            (true, true) => return Ok(step::misuse("the dump is of an idle session: use load_session")),
            (false, true) => None,
            (true, false) => Some(session.pending_request().cloned().map_or(Progress::Preempted, Progress::Paused)),
        };
        self.link.feeder.restore(&host_state, session.config(), progress)?;
        (self.session, self.fresh) = (session, false);
        // It checks no types.
        Ok(step::done(false))
    }
}
