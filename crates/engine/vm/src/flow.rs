//! How native code pauses.
//!
//! A pausable operation, named `start_…`, simply runs. If the program pauses beneath it, the Python
//! frames stay on the VM's stack and the operation returns a paused [`Flow`]. Each native caller that
//! has work left then slips its state, as plain data, in beneath those frames. So a run that does not
//! pause pays nothing, and a paused one has nothing on the Rust stack.
//!
//! A caller does one of four things with a [`Step`]: returns it, hands it to a [`Sequel`], waits for it
//! in a [`Routine`], or blocks on it with [`Vm::finish`], which no dump can interrupt.

use crate::builtins::generator::Generator;
use crate::object::{NativeNext, Payload};
use crate::ops::quick_next;
use crate::prelude::*;
use crate::value::bits;

/// The result of a pausable operation: a value, the end of an iterator, or a pause.
#[must_use = "a paused operation must be returned, waited for or finished"]
#[repr(transparent)]
pub struct Flow(Value);

/// What a `start_…` operation gives. Return it, pass it to [`Vm::then`], or start it through a [`Cx`].
pub type Step = PyResult<Flow>;

impl Flow {
    /// An operation that has finished with `value`.
    #[inline(always)]
    pub fn ready(value: impl Into<Value>) -> Self {
        Self(value.into())
    }

    /// The end of an iterator.
    #[inline(always)]
    pub const fn exhausted() -> Self {
        Self(Value::special(bits::EXHAUSTED))
    }

    #[inline(always)]
    pub(crate) const fn paused() -> Self {
        Self(Value::special(bits::PAUSED))
    }

    /// An iterator's next item, or its end.
    #[inline(always)]
    pub fn next(item: Option<Value>) -> Self {
        item.map_or_else(Self::exhausted, Self)
    }

    /// Whether the program is pausing, in which case the caller must return at once.
    #[inline(always)]
    pub fn is_paused(&self) -> bool {
        self.0.bits() == bits::PAUSED
    }

    #[inline(always)]
    pub(crate) fn is_not_implemented(&self) -> bool {
        self.0.is_not_implemented()
    }

    #[inline(always)]
    pub(crate) fn as_bool(&self) -> Option<bool> {
        self.0.as_bool()
    }

    /// Whether an iterator has ended.
    #[inline(always)]
    pub fn is_exhausted(&self) -> bool {
        self.0.bits() == bits::EXHAUSTED
    }

    /// The value, for a flow that is known not to be paused.
    #[inline(always)]
    pub fn value(self) -> Value {
        self.item().unwrap_or_default()
    }

    /// The item, or `None` at the end, for a flow that is known not to be paused.
    #[inline(always)]
    pub fn item(self) -> Option<Value> {
        (self.0.bits() | 8 != bits::PAUSED).then_some(self.0)
    }
}

const _: () = assert!(bits::EXHAUSTED | 8 == bits::PAUSED);

#[inline(always)]
pub(crate) fn is_paused(step: &Step) -> bool {
    step.as_ref().is_ok_and(Flow::is_paused)
}

/// What to do with the outcome of one pausable operation. Declare it with [`resumable!`](crate::resumable).
pub trait Sequel: Payload {
    /// Goes on from the operation's result or error, at once or after a pause.
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step;
}

/// A native loop that can pause. Declare it with [`resumable!`](crate::resumable).
///
/// After a pause `run` starts again from the top, and the first wait that it reaches gives the outcome
/// instead of starting anything. So all progress lives in `self`, and is recorded before each wait.
pub trait Routine: Payload {
    /// `Value`, or `Option<Value>` for the `__next__` of an iterator.
    type Output: RoutineOutput;

    /// Works until it is done, fails, or a wait on `cx` pauses.
    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Self::Output>;
}

pub trait RoutineOutput {
    fn into_flow(self) -> Flow;
}

impl RoutineOutput for Value {
    #[inline(always)]
    fn into_flow(self) -> Flow {
        Flow(self)
    }
}

impl RoutineOutput for Option<Value> {
    #[inline(always)]
    fn into_flow(self) -> Flow {
        Flow::next(self)
    }
}

impl<R: Routine> Sequel for R {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        vm.run_from(self, Cx(Some(outcome)))
    }
}

/// Why a routine stops early. `?` passes on both.
pub enum Stop {
    /// An exception was raised.
    Error(PyErr),
    /// The program is pausing, and the routine will run again.
    Paused(Pausing),
}

/// Only a [`Cx`] can report a pause.
pub struct Pausing(());

impl From<PyErr> for Stop {
    #[inline]
    fn from(error: PyErr) -> Self {
        Self::Error(error)
    }
}

/// The result of a wait inside a [`Routine`].
pub type Poll<T> = Result<T, Stop>;

/// A routine's means to wait.
pub struct Cx(Option<Step>);

impl Cx {
    /// Waits for an operation, and gives its error as a value, to be handled.
    #[inline(always)]
    pub fn attempt(&mut self, vm: &mut Vm, start: impl FnOnce(&mut Vm) -> Step) -> Poll<Step> {
        match self.0.take() {
            // The routine was preempted here, when it had paid for the operation.
            Some(outcome) if is_paused(&outcome) => {}
            Some(outcome) => return Ok(outcome),
            None => match vm.charge(1) {
                Err(error) => return Ok(Err(error)),
                Ok(()) if vm.preemption_is_due() => {
                    drop(vm.preempt());
                    return Err(Stop::Paused(Pausing(())));
                }
                Ok(()) => {}
            },
        }
        let step = start(vm);
        if is_paused(&step) { Err(Stop::Paused(Pausing(()))) } else { Ok(step) }
    }

    /// The value of the operation that `start` begins. After a pause it gives that outcome, and `start` is not called.
    #[inline(always)]
    pub fn wait(&mut self, vm: &mut Vm, start: impl FnOnce(&mut Vm) -> Step) -> Poll<Value> {
        Ok(self.attempt(vm, start)??.value())
    }

    /// Waits for an operation that can report the end of an iterator.
    #[inline(always)]
    pub fn wait_item(&mut self, vm: &mut Vm, start: impl FnOnce(&mut Vm) -> Step) -> Poll<Option<Value>> {
        Ok(self.attempt(vm, start)??.item())
    }

    /// Waits for `callee(*args)`.
    #[inline(always)]
    pub fn call(&mut self, vm: &mut Vm, callee: &Value, args: &[Value]) -> Poll<Value> {
        self.wait(vm, |vm| vm.start_call(callee, args))
    }

    /// Waits for `object.name(*args)`.
    #[inline]
    pub fn call_method(&mut self, vm: &mut Vm, object: &Value, name: &Ref<Str>, args: &[Value]) -> Poll<Value> {
        self.wait(vm, |vm| vm.start_call_method(object, name, args))
    }

    /// The next item of a list, a tuple or a range, when no outcome is owed and there is no reason to stop.
    #[inline(always)]
    fn at_hand(&mut self, vm: &mut Vm, iterator: &Value) -> Option<Value> {
        let fuel = &vm.heap().fuel;
        if self.0.is_some() || fuel.get() <= 0 || vm.preemption_is_due() {
            return None;
        }
        quick_next(iterator).inspect(|_| fuel.set(fuel.get() - 1))
    }

    /// As [`Self::next`], giving an error as a value.
    #[inline(always)]
    pub fn attempt_next(&mut self, vm: &mut Vm, iterator: &Value) -> Poll<Step> {
        #[inline(never)]
        fn start(vm: &mut Vm, iterator: &Value) -> Step {
            vm.start_next(iterator)
        }
        match self.at_hand(vm, iterator) {
            Some(item) => Ok(Ok(Flow(item))),
            None => self.attempt(vm, |vm| start(vm, iterator)),
        }
    }

    /// Waits for the iterator's next item, which is `None` at its end.
    #[inline(always)]
    pub fn next(&mut self, vm: &mut Vm, iterator: &Value) -> Poll<Option<Value>> {
        Ok(self.attempt_next(vm, iterator)??.item())
    }

    /// As [`Self::next`], in a loop that has asked for [`Vm::builtin_next`] once.
    #[inline(always)]
    fn next_by(&mut self, vm: &mut Vm, iterator: &Value, builtin: Option<NativeNext>) -> Poll<Option<Value>> {
        let Some(next) = builtin else { return self.next(vm, iterator) };
        self.wait_item(vm, |vm| {
            let step = next(vm, iterator);
            vm.settle_next(step)
        })
    }

    /// The next item, with what `function` gives for it, or else with itself. `pending` keeps the item over the call.
    #[inline(always)]
    pub fn next_with(
        &mut self,
        vm: &mut Vm,
        iterator: &Value,
        function: Option<&Value>,
        pending: &mut Option<Value>,
    ) -> Poll<Option<(Value, Value)>> {
        if pending.is_none() {
            *pending = self.next(vm, iterator)?;
        }
        self.apply(vm, function, pending)
    }

    /// The second half of [`Self::next_with`].
    #[inline(always)]
    pub(crate) fn apply(
        &mut self,
        vm: &mut Vm,
        function: Option<&Value>,
        pending: &mut Option<Value>,
    ) -> Poll<Option<(Value, Value)>> {
        let Some(item) = pending else { return Ok(None) };
        let result = match function {
            Some(function) => self.call(vm, function, std::slice::from_ref(item))?,
            None => item.clone(),
        };
        Ok(pending.take().map(|item| (item, result)))
    }

    /// Gives `visit` the items in turn, until it gives something back.
    #[inline(always)]
    pub fn find_map<T>(
        &mut self,
        vm: &mut Vm,
        iterator: &Value,
        mut visit: impl FnMut(&mut Vm, Value) -> PyResult<Option<T>>,
    ) -> Poll<Option<T>> {
        let builtin = vm.builtin_next(iterator);
        loop {
            let Some(item) = self.next_by(vm, iterator, builtin)? else { return Ok(None) };
            if let Some(found) = visit(vm, item)? {
                return Ok(Some(found));
            }
        }
    }

    /// Gives `visit` every item.
    #[inline(always)]
    pub fn each(
        &mut self,
        vm: &mut Vm,
        iterator: &Value,
        mut visit: impl FnMut(&mut Vm, Value) -> PyResult<()>,
    ) -> Poll<()> {
        self.find_map(vm, iterator, |vm, item| visit(vm, item).map(|()| None::<()>)).map(drop)
    }

    /// Appends items that need no waiting for, at most `limit`, and counts them. See [`ClassDef::bulk`].
    #[inline]
    pub fn take_ready(
        &mut self,
        vm: &mut Vm,
        iterator: &Value,
        out: &mut HeapVec<Value>,
        limit: usize,
    ) -> PyResult<usize> {
        const BATCH: usize = 256;
        if self.0.is_some() { Ok(0) } else { vm.take_ready(iterator, out, limit.min(BATCH)) }
    }

    /// Gives items to `take` for as long as it keeps them, and returns the first that it gives back. A generator does
    /// not even stop for those. `take` can run no Python code, and has no effect when it refuses.
    #[inline(always)]
    pub fn next_refused(
        &mut self,
        vm: &mut Vm,
        iterator: &Value,
        mut take: impl FnMut(Value) -> Option<Value>,
    ) -> Poll<Option<Value>> {
        let builtin = vm.builtin_next(iterator);
        loop {
            let item = match iterator.exact::<Generator>() {
                Some(generator) => self.wait_item(vm, |vm| vm.start_draining(generator, &mut take))?,
                None => self.next_by(vm, iterator, builtin)?,
            };
            match item.map(&mut take) {
                Some(None) => {}
                refused => return Ok(refused.flatten()),
            }
        }
    }
}

impl Vm {
    /// Starts a routine.
    #[inline(always)]
    pub fn run<R: Routine>(&mut self, routine: R) -> Step {
        self.run_from(routine, Cx(None))
    }

    #[inline(always)]
    fn run_from<R: Routine>(&mut self, mut routine: R, mut cx: Cx) -> Step {
        match routine.run(self, &mut cx) {
            Ok(output) => Ok(output.into_flow()),
            Err(Stop::Error(error)) => Err(error),
            Err(Stop::Paused(_)) => self.suspend(routine),
        }
    }

    /// Gives the outcome of `step` to `sequel`: now, or after the pause.
    #[inline(always)]
    pub fn then<S: Sequel>(&mut self, step: Step, sequel: S) -> Step {
        if is_paused(&step) { self.suspend(sequel) } else { sequel.resume(self, step) }
    }

    /// Makes `sequel` the receiver of the operation that has just paused.
    #[cold]
    pub(crate) fn suspend<S: Sequel>(&mut self, sequel: S) -> Step {
        self.insert_native_frame(Ref::new(sequel).into());
        Ok(Flow::paused())
    }

    /// Blocks until the operation ends. The host answers its calls in place, and it cannot be dumped meanwhile.
    #[inline(always)]
    pub fn finish(&mut self, step: Step) -> PyResult<Value> {
        self.finish_flow(step).map(Flow::value)
    }

    /// As [`Self::finish`], for an operation that can also end an iterator.
    #[inline(always)]
    pub fn finish_flow(&mut self, step: Step) -> Step {
        if is_paused(&step) { self.block() } else { step }
    }
}

pub(crate) fn resume_saved<S: Sequel>(saved: Value, vm: &mut Vm, outcome: Step) -> Step {
    match saved.into_ref::<S>().ok().and_then(Ref::into_payload) {
        Some(sequel) => sequel.resume(vm, outcome),
        None => Err(system_error!("a paused operation is shared")),
    }
}

/// Registers a [`Routine`] or a [`Sequel`] under the name that dumps know it by.
#[macro_export]
macro_rules! resumable {
    ($state:ty, $name:literal) => {
        const _: () = {
            const SAVED_DEF: $crate::__private::ClassDef =
                $crate::__private::ClassDef::new(concat!("@", $name)).hidden();
    $crate::class!(@class SAVED, Some(&$crate::__private::OBJECT), $state, SAVED_DEF);
    $crate::class!(@payload SAVED, $state, SAVED_DEF, resumable);
        };
    };
}

#[derive(State)]
struct Give(Value);

resumable!(Give, "give");

impl Sequel for Give {
    #[inline]
    fn resume(self, _: &mut Vm, outcome: Step) -> Step {
        outcome.map(|_| Flow(self.0))
    }
}

#[derive(State)]
struct Keeping(Value);

resumable!(Keeping, "keeping");

impl Sequel for Keeping {
    fn resume(self, _: &mut Vm, outcome: Step) -> Step {
        outcome
    }
}

impl Vm {
    /// If `step` has paused, holds a reference to `operand` in place of the caller's. pandas tells a temporary from a
    /// named object by the count, which so must not depend on pauses.
    #[inline]
    pub(crate) fn keeping(&mut self, step: Step, operand: &Value) -> Step {
        if is_paused(&step) { self.suspend(Keeping(operand.clone())) } else { step }
    }

    /// Gives `result` in place of what `step` gives.
    #[inline]
    pub fn then_give(&mut self, step: Step, result: impl Into<Value>) -> Step {
        self.then(step, Give(result.into()))
    }
}
