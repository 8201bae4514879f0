//! One session at a time, in a Web Worker. `lib/wasm/worker.ts` is the other side of these exports and of the imports.

mod agents;
mod bundles;
mod imports;
mod link;

use crate::order::{MALFORMED, Order};
use crate::step;
use link::{Link, Next, refused};
use montane_driver::{DumpKey, DumpKind, HostState, Mounts, Pauses, Refusal, type_state};
use montane_stdlib as _;
use montane_types::{Answer, MontyException, Packed, Progress, SessionConfig, WorkspaceFiles};
use montane_vm::Session;
use std::cell::RefCell;
#[cfg(feature = "data")]
use {montane_charts as _, montane_pandas as _};

thread_local! {
    static SANDBOX: RefCell<Option<Sandbox>> = const { RefCell::new(None) };
}

struct Sandbox {
    session: Session,
    config: SessionConfig,
    link: Link,
    dump_key: DumpKey,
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
                    let dump_key = options.dump_key();
                    let link = Link::new(&config, options.print_flush_interval());
                    *sandbox = Some(Sandbox {
                        session: Session::with_packages(config.clone(), bundles::packages(&options)),
                        config,
                        link,
                        dump_key,
                    });
                    step::done(limits)
                },
            )
        }
        (Some(order), Some(sandbox)) => sandbox.carry_out(order).unwrap_or_else(refused),
        _ => step::misuse(MALFORMED),
    });
    imports::emit(&step);
}

impl Sandbox {
    fn carry_out(&mut self, order: Order) -> Result<Packed, Refusal> {
        let driver = &mut self.link.driver;
        Ok(match order {
            Order::Start { mut feed, shown, answerers } => {
                driver.set_answerers(answerers);
                driver.begin_feed(&mut feed, Mounts::default())?;
                driver.set_pauses(if shown { Pauses::Shown } else { Pauses::Automatic });
                self.link.begin_slice(true);
                let progress = self.session.feed(feed, &mut self.link);
                let next = self.link.conclude(progress);
                self.run(next)
            }
            Order::Dump => step::done(
                &self.dump_key.sign(driver.save().wrap(self.session.try_dump().map_err(MontyException::from)?))[..],
            ),
            Order::Load { dump, paused, answerers } => {
                driver.set_answerers(answerers);
                self.load(&dump, paused)?
            }
            Order::Files(request) => step::done(self.session.ask_workspace(request)?),
            Order::TakeChangedFiles if !self.session.has_changed_files() => {
                step::done(Packed::build(|out| out.dict(0)))
            }
            Order::TakeChangedFiles => step::done(self.session.take_changed()?),
            Order::Variables => step::done(self.session.variables()),
            Order::PendingCalls => step::done(self.session.pending_calls()),
            order => {
                let next = self.link.obey(order);
                self.run(next)
            }
        })
    }

    fn run(&mut self, mut next: Next) -> Packed {
        loop {
            match next {
                Next::Tell(step) => return step,
                Next::Resume(answer) => {
                    self.link.begin_slice(!matches!(answer, Answer::Continue));
                    let progress = self.session.resume(answer, &mut self.link);
                    next = self.link.conclude(progress);
                }
            }
        }
    }

    fn load(&mut self, dump: &[u8], paused: bool) -> Result<Packed, Refusal> {
        self.link.driver.require_fresh()?;
        let (host_state, dump) = HostState::split(self.dump_key.verify(dump)?)?;
        if type_state::is_in(dump) {
            return Ok(step::misconfigured(
                "the WebAssembly build has no type checker, and the dump's session needs one",
            ));
        }
        let session = Session::load_with_packages(dump, self.config.clone(), self.session.packages().clone());
        let session = session.map_err(|error| MontyException::new("ValueError", error.to_string()))?;
        let pause = (!session.is_idle())
            .then(|| session.pending_request().cloned().map_or(Progress::Preempted, Progress::Paused));
        let kind = if paused { DumpKind::Paused } else { DumpKind::Idle };
        self.link.driver.restore(kind, pause, &host_state, session.config().limits, Mounts::default())?;
        self.link.script_name = session.config().script_name.clone();
        self.session = session;
        self.session.grant(self.link.driver.grants(&Mounts::default()));
        Ok(step::done(true))
    }
}
