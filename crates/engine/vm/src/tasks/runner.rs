//! The two ways into the loop: `asyncio.run`, and `await` at the top level.

use super::async_generator::unfinished_generators;
use super::context::Contexts;
use super::drive::start_drive;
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

#[derive(State)]
enum AfterRun {
    /// The tasks that were made before the run belong to the top level, and are left alone.
    Main {
        older_tasks: u64,
    },
    Shutdown(PyResult<Value>),
}

resumable!(AfterRun, "asyncio.after_run");

impl Sequel for AfterRun {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        match self {
            Self::Main { .. } if vm.is_aborting() => outcome,
            Self::Main { older_tasks } => {
                let step = start_shutdown(vm, older_tasks);
                vm.then(step, Self::Shutdown(outcome.map(Flow::value)))
            }
            Self::Shutdown(result) => outcome.and(result.map(Flow::ready)),
        }
    }
}

/// Most runs leave nothing behind, and so need none of the embedded code.
fn start_shutdown(vm: &mut Vm, older_tasks: u64) -> Step {
    vm.run_deferred();
    let scheduler = vm.state::<Scheduler>();
    let tasks = scheduler.tasks_after(vm, older_tasks)?;
    let is_unused = scheduler.event_loop.get().is_none() && !scheduler.has_ready_jobs();
    if tasks.is_empty() && is_unused && unfinished_generators(vm)?.is_empty() {
        // CPython shuts down in two tasks, which use up names.
        scheduler.take_labels(2);
        return Ok(Flow::ready(()));
    }
    start_embedded(vm, s!("finish_run"), &[Tuple::from_slice(Ref::as_values(&tasks))?.into()])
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
        let step = start_drive(vm, main);
        vm.then(step, AfterRun::Main { older_tasks })
    }

    /// Return the tasks that are not done, oldest first.
    fn _unfinished_tasks(vm: &mut Vm) -> PyResult<Ref<Tuple>> {
        Tuple::from_slice(Ref::as_values(&vm.state::<Scheduler>().tasks_after(vm, 0)?))
    }

    fn _unfinished_generators(vm: &mut Vm) -> PyResult<HeapVec<Value>> {
        unfinished_generators(vm)
    }
}
