//! Starting, resuming and ending feeds.

use std::ops::ControlFlow;
use std::time::Duration;

use montane_bytecode::{CodeKind, Verified};
use montane_compiler::{Mode, Options, compile};
use montane_types::{Answer, Feed, Host, MontyException, Packed, Progress};

use super::Session;
use crate::boundary::{advance_ending, export_exception, offer_names, unpack};
use crate::builtins::compile::{compile_error, reserve_for_compiling};
use crate::interp::Pause;
use crate::prelude::*;
use crate::tasks;

/// What a session remembers of its feeds.
#[derive(State)]
pub struct FeedState {
    /// How many have started.
    pub count: u64,
    /// The working directory: absolute, and without `.` or `..`.
    pub cwd: Ref<Str>,
}

impl Default for FeedState {
    fn default() -> Self {
        Self { count: 0, cwd: s!("/").clone() }
    }
}

fn misuse(message: &str) -> Progress {
    Progress::Failed(MontyException::new("RuntimeError", message))
}

impl Session {
    /// Compiles and starts a feed, which is named `<python-input-N>`.
    pub fn feed(&mut self, feed: Feed, host: &mut dyn Host) -> Progress {
        self.feed_after(Duration::ZERO, feed, host)
    }

    /// As [`Self::feed`], for a feed that has already `spent` some of its time, in being checked.
    pub fn feed_after(&mut self, spent: Duration, mut feed: Feed, host: &mut dyn Host) -> Progress {
        if let Some(grants) = feed.grants.take().filter(|_| self.is_idle()) {
            self.grant(grants);
        }
        self.start(host, |vm| {
            vm.backdate_turn(spent);
            let filename = format!("<python-input-{}>", vm.roots.feed.count - 1);
            let is_first = vm.roots.feed.count == 1;
            if let Some(cwd) = feed.cwd.as_ref().or(feed.initial_cwd.as_ref().filter(|_| is_first)) {
                vm.move_to(cwd).map_err(|exception| vm.abort(exception))?;
            }
            offer_names(vm, &feed.host_names)?;
            reserve_for_compiling(&feed.code)?;
            match compile(&feed.code, &filename, Options::new(Mode::Feed)) {
                Ok(unit) => vm.start_unit(&unit, &feed.inputs).map(Ok),
                Err(error) => Ok(Err(compile_error(vm, error))),
            }
        })
    }

    /// Starts a compiled program. `inputs` is a dict of globals to set first, or `None`.
    ///
    /// ```compile_fail,E0308
    /// # use montane_types::{Host, Packed};
    /// fn unchecked(session: &mut montane_vm::Session, unit: &montane_bytecode::Unit, host: &mut dyn Host) {
    ///     session.run(unit, &Packed::NONE, host);
    /// }
    /// ```
    pub fn run(&mut self, unit: &Verified, inputs: &Packed, host: &mut dyn Host) -> Progress {
        self.start(host, |vm| offer_names(vm, &[]).and_then(|()| vm.start_unit(unit, inputs)).map(Ok))
    }

    /// Moves the working directory of an idle session.
    pub fn set_cwd(&mut self, cwd: &str) -> Result<(), MontyException> {
        self.enter(|vm| vm.move_to(cwd))
    }

    /// The inner error of `begin` is one of compiling.
    fn start(&mut self, host: &mut dyn Host, begin: impl FnOnce(&mut Vm) -> PyResult<Result<Flow, PyErr>>) -> Progress {
        if !self.is_idle() {
            return misuse("the session is paused in an earlier feed");
        }
        let ended = self.enter_with(host, |vm| {
            vm.roots.feed.count = vm.roots.feed.count.saturating_add(1);
            vm.begin_feed();
            vm.begin_turn();
            let begun = begin(vm);
            let at_compile_time = matches!(begun, Ok(Err(_)));
            let mut progress = vm.conclude_turn(begun.and_then(|begun| begun));
            if let Some(Progress::Failed(exception)) = &mut progress {
                exception.at_compile_time = at_compile_time;
            }
            vm.after_writes(progress)
        });
        self.or_request(ended)
    }

    fn or_request(&self, ended: Option<Progress>) -> Progress {
        ended.or_else(|| self.pending_request().cloned().map(Progress::Paused)).unwrap_or(Progress::Preempted)
    }

    /// Answers the paused feed, and runs it on.
    pub fn resume(&mut self, answer: Answer, host: &mut dyn Host) -> Progress {
        let ended = self.resume_to_request(answer, host);
        self.or_request(ended)
    }

    /// As [`Self::resume`], but gives `None` in place of a copy of the next [`Self::pending_request`].
    pub fn resume_to_request(&mut self, answer: Answer, host: &mut dyn Host) -> Option<Progress> {
        let Some(pause) = self.vm.pause.take() else { return Some(misuse("the session is not paused")) };
        self.enter_with(host, |vm| {
            let resumed = match vm.before_resuming(pause, answer) {
                ControlFlow::Continue(resumed) => resumed,
                ControlFlow::Break(ended) => return ended,
            };
            vm.begin_turn();
            let outcome = match resumed {
                (Pause::Host(request), answer) => vm.answered(request, answer),
                (_, Answer::Abort(exception)) => Err(vm.abort(exception)),
                _ => Vm::go_on(),
            };
            let outcome = vm.drive(0, outcome);
            let ended = vm.conclude_turn(outcome);
            vm.after_writes(ended)
        })
    }

    /// Ends the paused feed with an exception that it cannot catch.
    pub fn abort(&mut self, exception: MontyException, host: &mut dyn Host) -> Progress {
        self.resume(Answer::Abort(exception), host)
    }

    /// Runs the finalizers that are due when a program ends, as CPython does on exit. Dropping a session runs none.
    pub fn shutdown(&mut self, host: &mut dyn Host) {
        if self.is_idle() {
            self.enter_with(host, Vm::finalize_all);
        }
    }
}

impl Vm {
    /// The count of feeds and the working directory.
    pub fn feed_state(&mut self) -> &mut FeedState {
        &mut self.roots.feed
    }

    fn move_to(&mut self, cwd: &str) -> Result<(), MontyException> {
        if !cwd.starts_with('/') || cwd.contains('\0') {
            return Err(MontyException::new("ValueError", format!("cwd must be an absolute path, not {cwd:?}")));
        }
        self.roots.feed.cwd = Str::from_text(&montane_types::collapse_path(cwd.as_bytes()));
        self.make_working_directory();
        Ok(())
    }

    fn start_unit(&mut self, unit: &Verified, inputs: &Packed) -> Step {
        let globals = self.roots.main.dict.clone();
        if self.roots.feed.count == 1 {
            globals.set_name(s!("__doc__"), ())?;
        }
        let (cwd, script) = (self.roots.feed.cwd.to_str_lossy(), self.config.script_name.rsplit('/').next());
        globals.set_name(s!("__file__"), [cwd.trim_end_matches('/'), script.unwrap_or_default()].join("/"))?;
        if !inputs.is_none() {
            let inputs = unpack(self, inputs)?.into_ref::<Dict>().map_err(|_| type_error!("inputs must be a dict"))?;
            globals.merge(self, &inputs)?;
        }
        let flow = self.start_code(&Code::new(unit), &globals, None)?;
        if unit.code.kind == CodeKind::Coroutine { tasks::start_main(self, flow.value()) } else { Ok(flow) }
    }

    /// `None` at a request.
    #[inline]
    fn conclude_turn(&mut self, mut outcome: Step) -> Option<Progress> {
        let progress = loop {
            self.stack.place_natives();
            match &self.pause {
                Some(Pause::Host(_)) => break None,
                Some(Pause::Preempted) => break Some(Progress::Preempted),
                Some(Pause::Waiting | Pause::GivingWay) => {
                    self.pause = None;
                    let switched = self.switch_threads(0);
                    outcome = self.drive(0, switched);
                }
                None => {
                    outcome = self.start_lingering(outcome);
                    if self.pause.is_none() {
                        match advance_ending(self, outcome.map(Flow::value)) {
                            ControlFlow::Continue(step) => outcome = step,
                            ControlFlow::Break(result) => break Some(self.conclude_feed(result)),
                        }
                    }
                }
            }
        };
        self.end_turn();
        progress
    }

    fn conclude_feed(&mut self, packed: PyResult<Packed>) -> Progress {
        let progress = packed.map_or_else(
            |error| Progress::Failed(self.budget.fatal.clone().unwrap_or_else(|| export_exception(self, &error))),
            Progress::Complete,
        );
        tasks::end_feed(self);
        let fatal = self.finalize_last();
        self.returned = Value::none();
        self.stack.shrink();
        fatal.map_or(progress, Progress::Failed)
    }

    /// Leaves no finalizer for a later feed, and returns the exception if a limit has ended this one.
    fn finalize_last(&mut self) -> Option<MontyException> {
        self.run_deferred();
        if self.is_aborting() {
            self.run_or_drop_deferred();
        }
        self.budget.fatal.take()
    }

    fn finalize_all(&mut self) {
        self.begin_turn();
        crate::heap::heap().defer_all_finalizers();
        self.finalize_last();
        self.end_turn();
        self.ask_in_place(None, "a finalizer");
    }
}
