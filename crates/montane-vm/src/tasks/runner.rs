//! The two ways into the loop: `asyncio.run`, and `await` at the top level.

use super::async_generator::closing_awaitables;
use super::context::Contexts;
use super::drive::start_drive;
use super::future::Future;
use super::scheduler::Scheduler;
use super::{NATIVE, start_embedded};
use crate::prelude::*;

/// Runs the coroutine of a feed that awaits at its top level. Tasks that outlive it go on when the next one awaits.
pub fn start_main(vm: &mut Vm, coroutine: Value) -> Step {
    let scheduler = vm.state::<Scheduler>();
    let task = scheduler.spawn(coroutine, vm.state::<Contexts>().current.get())?;
    scheduler.top_level.set(Some(task.clone()));
    let step = start_drive(vm, task);
    vm.then(step, AfterTopLevel)
}

#[derive(State)]
struct AfterTopLevel;

resumable!(AfterTopLevel, "asyncio.after_top_level");

impl Sequel for AfterTopLevel {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        if let Some(task) = vm.state::<Scheduler>().top_level.take() {
            // The variables that one feed sets are there for the next.
            vm.state::<Contexts>().current.set(task.context.get());
        }
        outcome
    }
}

#[derive(Clone, Copy, State)]
enum Stage {
    Main,
    CancelTasks,
    CloseGenerators,
    CloseLoop,
}

#[derive(State)]
struct Run {
    main: Ref<Future>,
    stage: Stage,
    result: PyResult<Value>,
    /// How many tasks there were before. They belong to the top level, and are left alone.
    older_tasks: u64,
}

resumable!(Run, "asyncio.run");

impl Routine for Run {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        loop {
            let outcome = cx.attempt(vm, |vm| self.start_stage(vm))?.map(Flow::value);
            if outcome.is_err() || matches!(self.stage, Stage::Main) {
                self.result = outcome;
            }
            self.stage = match self.stage {
                Stage::Main if !vm.is_aborting() => Stage::CancelTasks,
                Stage::CancelTasks if !vm.is_aborting() => Stage::CloseGenerators,
                Stage::CloseGenerators if !vm.is_aborting() => Stage::CloseLoop,
                _ => return Ok(self.result.clone()?),
            };
        }
    }
}

impl Run {
    fn start_stage(&self, vm: &mut Vm) -> Step {
        let scheduler = vm.state::<Scheduler>();
        match self.stage {
            Stage::Main => start_drive(vm, self.main.clone()),
            Stage::CancelTasks => start_cancelling(vm, self.older_tasks),
            // Within the top level's run, the generators and the loop are the top level's.
            _ if scheduler.is_running() => Ok(Flow::ready(())),
            Stage::CloseGenerators => {
                // CPython shuts down in two tasks of its own.
                scheduler.take_labels(2);
                start_closing_generators(vm)
            }
            Stage::CloseLoop if scheduler.event_loop.get().is_none() => Ok(Flow::ready(())),
            Stage::CloseLoop => start_embedded(vm, s!("close_current_loop"), &[]),
        }
    }
}

fn start_all(vm: &mut Vm, awaitables: &[Value]) -> Step {
    let scheduler = vm.state::<Scheduler>();
    if awaitables.is_empty() && !scheduler.has_ready_jobs() {
        return Ok(Flow::ready(()));
    }
    let all = scheduler.gather(vm, awaitables, true)?;
    start_drive(vm, all)
}

fn start_cancelling(vm: &mut Vm, older_tasks: u64) -> Step {
    let tasks = vm.state::<Scheduler>().tasks_after(vm, older_tasks)?;
    tasks.iter().try_for_each(|task| Future::request_cancel(vm, task, &Value::none()).map(drop))?;
    start_all(vm, Ref::as_values(&tasks))
}

fn start_closing_generators(vm: &mut Vm) -> Step {
    vm.run_deferred();
    let closing = closing_awaitables(vm)?;
    start_all(vm, &closing)
}

#[members(NATIVE)]
impl RunFunctions {
    /// Run a coroutine to its end, cancel the tasks that it leaves, and return its result.
    fn run(
        vm: &mut Vm,
        #[named] main: &Value,
        #[keyword] debug: Option<&Value>,
        #[keyword] loop_factory: Option<&Value>,
    ) -> Step {
        let scheduler = vm.state::<Scheduler>();
        if !scheduler.can_run() {
            return Err(runtime_error!("asyncio.run() cannot be called from a running event loop"));
        }
        if debug.is_some() || loop_factory.is_some() {
            return start_embedded(vm, s!("run_with_options"), &[main.clone(), debug.into(), loop_factory.into()]);
        }
        let older_tasks = if scheduler.is_running() { scheduler.tasks_made.get() } else { 0 };
        let main = scheduler.ensure_future(vm, main)?;
        vm.run(Run { main, stage: Stage::Main, result: Ok(Value::none()), older_tasks })
    }

    fn _closing_awaitables(vm: &mut Vm) -> PyResult<HeapVec<Value>> {
        closing_awaitables(vm)
    }
}
