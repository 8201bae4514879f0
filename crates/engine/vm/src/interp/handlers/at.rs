//! A handler's view of its operation: reading sources, storing the result, and going on.

use std::hint::cold_path;
use std::mem::{self, ManuallyDrop};
use std::ptr::{self, NonNull};

use super::prelude::*;
use crate::flow::is_paused;
use crate::heap::release;
use crate::interp::op::{Field, Operand, Site};
use crate::object::Header;

/// An operation and the registers of its frame, which travel between handlers in two machine registers.
#[derive(Clone, Copy)]
pub(crate) struct At {
    pub ip: *const Op,
    pub registers: *mut Value,
}

impl At {
    #[inline(always)]
    pub unsafe fn top(vm: &Vm) -> Self {
        let frame = &*vm.stack.frames.top();
        Self { ip: frame.ip, registers: frame.registers }
    }

    /// Makes `dispatch` return `outcome`.
    #[inline(always)]
    pub fn stop(vm: &mut Vm, outcome: Step) -> Self {
        vm.outcome.write(outcome);
        Self { ip: ptr::null(), registers: ptr::null_mut() }
    }

    #[inline(always)]
    pub fn is_stop(self) -> bool {
        self.ip.is_null()
    }

    /// Where to go on after something that may have changed the top frame.
    #[inline(always)]
    pub unsafe fn after(vm: &mut Vm, step: Step) -> Self {
        if is_paused(&step) && vm.pause.is_none() {
            mem::forget(step);
            return Self::top(vm);
        }
        Self::stop(vm, step)
    }

    #[inline(always)]
    pub unsafe fn op(self) -> Op {
        *self.ip
    }

    /// Operations are in cells.
    #[inline(always)]
    pub unsafe fn op_mut<'a>(self) -> &'a mut Op {
        &mut *self.ip.cast_mut()
    }

    #[inline(always)]
    pub unsafe fn install(self, handler: Handler) {
        self.op_mut().handler = handler;
    }

    #[inline(always)]
    pub unsafe fn save(self, vm: &mut Vm) {
        (*vm.stack.frames.top()).ip = self.ip;
    }

    #[inline(always)]
    pub unsafe fn skip(self, count: usize) -> Self {
        Self { ip: self.ip.add(count), ..self }
    }

    #[inline(always)]
    pub unsafe fn next(self) -> Self {
        self.skip(1)
    }

    /// Where a jump goes: `x` is the distance in bytes.
    #[inline(always)]
    pub unsafe fn target(self) -> Self {
        Self { ip: self.ip.byte_offset(self.op().x as isize), ..self }
    }

    #[inline(always)]
    pub unsafe fn register<'a>(self, index: u16) -> &'a mut Value {
        #[cfg(debug_assertions)]
        assert!(usize::from(index) < self.op().register_count);
        &mut *self.registers.add(index.into())
    }

    #[inline(always)]
    unsafe fn is<const MODE: u8>(self, field: Field, mode: u8) -> bool {
        if MODE == ANY { self.op().mode(field) & mode != 0 } else { MODE == mode }
    }

    #[inline(always)]
    pub(in crate::interp) unsafe fn source<'a, const MODE: u8>(self, field: Field) -> &'a Value {
        let index = self.op().index(field);
        if MODE == INTEGER {
            std::hint::assert_unchecked(self.op().y & 1 == 1);
            &*(&raw const (*self.ip).y).cast()
        } else if self.is::<MODE>(field, CONSTANT) {
            &*self.ip.cast::<Value>().add(index.into())
        } else {
            self.register(index)
        }
    }

    #[inline(always)]
    pub(in crate::interp) unsafe fn owned<const MODE: u8>(self, field: Field) -> Value {
        if self.is::<MODE>(field, TAKE) { self.spend::<TAKE>(field) } else { self.source::<MODE>(field).clone() }
    }

    /// What has to be dropped now that a source has been read.
    #[inline(always)]
    pub(in crate::interp) unsafe fn spend<const MODE: u8>(self, field: Field) -> Value {
        if self.is::<MODE>(field, TAKE) { self.register(self.op().index(field)).vacate() } else { Value::none() }
    }

    /// Releases `b` and `c`, in a heavy handler.
    #[inline(always)]
    pub unsafe fn release_sources(self) {
        drop(self.spend::<ANY>(B));
        drop(self.spend::<ANY>(C));
    }

    /// The list at `x`.
    #[inline(always)]
    pub(in crate::interp) unsafe fn operands<'a>(self, count: usize) -> &'a [Operand] {
        std::slice::from_raw_parts(ptr::with_exposed_provenance(self.op().x as usize), count)
    }

    #[inline(always)]
    pub(in crate::interp) unsafe fn peek<'a>(self, operand: &Operand) -> &'a Value {
        &*operand.place(self.registers)
    }

    #[inline(always)]
    pub(in crate::interp) unsafe fn read(self, operand: &Operand) -> Value {
        let place = operand.place(self.registers);
        if operand.take { (*place).vacate() } else { (*place).clone() }
    }

    #[inline(always)]
    pub(in crate::interp) unsafe fn spend_operand(self, operand: &Operand) -> Value {
        if operand.take { (*self.registers.byte_add(operand.offset)).vacate() } else { Value::none() }
    }

    #[inline(always)]
    pub(in crate::interp) unsafe fn release(self, operands: &[Operand]) {
        for operand in operands {
            drop(self.spend_operand(operand));
        }
    }

    /// The site at `y`.
    #[inline(always)]
    pub(in crate::interp) unsafe fn site<'a>(self) -> &'a Site {
        &*ptr::with_exposed_provenance(self.op().y as usize)
    }

    /// Writes the result, and returns what it replaces.
    #[inline(always)]
    pub unsafe fn store(self, value: Value) -> Value {
        mem::replace(self.register(self.op().a), value)
    }

    /// Ends a light handler by running this operation.
    #[inline(always)]
    pub unsafe fn go(self, vm: &mut Vm) -> Self {
        if cfg!(tail_calls) { (self.op().handler)(self, vm) } else { self }
    }

    /// Drops up to three values and then does `rest`, with no call unless one of them dies.
    #[inline(always)]
    pub unsafe fn dropping<const N: usize>(self, spent: [Value; N], rest: impl FnOnce() -> Self) -> Self {
        const { assert!(N <= 3) };
        let spent = ManuallyDrop::new(spent);
        let take = |index: usize| spent.get(index).map_or_else(Value::none, |value| ptr::read(value));
        for index in 0..N {
            if let Some(dead) = take(index).let_go() {
                return if index + 1 == N {
                    bury(self, dead)
                } else {
                    bury_all(self, dead, take(index + 1), take(index + 2))
                };
            }
        }
        rest()
    }

    #[inline(always)]
    pub unsafe fn go_dropping<const N: usize>(self, vm: &mut Vm, spent: [Value; N]) -> Self {
        self.dropping(
            spent,
            #[inline(always)]
            || self.go(vm),
        )
    }

    /// Ends a light handler with its result.
    #[inline(always)]
    pub unsafe fn give(self, vm: &mut Vm, value: Value) -> Self {
        self.next().go_dropping(vm, [self.store(value)])
    }

    /// Ends a light handler with a result that was read from `b`.
    #[inline(always)]
    pub unsafe fn give_from<const OBJECT: u8>(self, vm: &mut Vm, value: Value) -> Self {
        self.next().go_dropping(vm, [self.spend::<OBJECT>(B), self.store(value)])
    }

    /// Ends a light handler by jumping to this operation, which costs a step.
    #[inline(always)]
    pub unsafe fn land(self, vm: &mut Vm, [first, second]: [Value; 2]) -> Self {
        if vm.burn() {
            cold_path();
            return refuel(self, vm, first, second);
        }
        self.go_dropping(vm, [first, second])
    }

    /// Ends a light test, which stands for `length` instructions.
    #[inline(always)]
    pub unsafe fn branch(self, vm: &mut Vm, jumps: bool, length: usize, spent: [Value; 2]) -> Self {
        if jumps { self.target().land(vm, spent) } else { self.skip(length).go_dropping(vm, spent) }
    }

    /// Ends a heavy handler by jumping to this operation.
    #[inline(always)]
    pub unsafe fn arrive(self, vm: &mut Vm) -> Self {
        if vm.burn() { refuel(self, vm, Value::none(), Value::none()) } else { self }
    }

    /// Ends a heavy test of `b` and `c`, which stands for `length` instructions.
    #[inline(always)]
    pub unsafe fn decide(self, vm: &mut Vm, jumps: bool, length: usize) -> Self {
        self.release_sources();
        if jumps { self.target().arrive(vm) } else { self.skip(length) }
    }

    /// Ends a heavy handler with its result.
    #[inline(always)]
    pub unsafe fn finish(self, value: Value) -> Self {
        drop(self.store(value));
        self.next()
    }

    /// Ends a heavy handler with the result of a step, unless that has pushed a frame, paused or raised.
    #[inline(always)]
    pub unsafe fn conclude(self, vm: &mut Vm, step: Step) -> Self {
        match step {
            Ok(flow) if !flow.is_paused() => self.finish(flow.value()),
            step => Self::after(vm, step),
        }
    }

    /// As [`Self::conclude`], for an instruction that has no result.
    #[inline(always)]
    pub unsafe fn conclude_effect(self, vm: &mut Vm, step: Step) -> Self {
        match step {
            Ok(flow) if !flow.is_paused() => self.next(),
            step => Self::after(vm, step),
        }
    }

    /// The whole of a heavy handler that can raise or run Python code.
    #[inline(always)]
    pub unsafe fn calling(self, vm: &mut Vm, rest: impl FnOnce(&mut Vm) -> Self) -> Self {
        if vm.is_out_of_fuel() {
            return portable(self, vm);
        }
        self.save(vm);
        rest(vm)
    }

    /// As [`Self::calling`], to apply a protocol to `b` and `c`.
    #[inline(always)]
    pub unsafe fn apply(self, vm: &mut Vm, start: impl FnOnce(&mut Vm) -> Step) -> Self {
        self.calling(vm, |vm| {
            let step = start(vm);
            self.release_sources();
            self.conclude(vm, step)
        })
    }

    /// As [`Self::apply`], for a test that stands for `length` instructions.
    #[inline(always)]
    pub unsafe fn test(self, vm: &mut Vm, length: usize, start: impl FnOnce(&mut Vm) -> Step) -> Self {
        self.calling(vm, |vm| match start(vm) {
            Ok(flow) if !flow.is_paused() => {
                self.decide(vm, flow.value().as_bool() == Some(self.op().has(flag::WHEN)), length)
            }
            step => {
                self.release_sources();
                Self::after(vm, step)
            }
        })
    }

    /// As [`Self::apply`], for an instruction that has no result, and may read `a` too.
    #[inline(always)]
    pub unsafe fn perform(self, vm: &mut Vm, start: impl FnOnce(&mut Vm) -> Step) -> Self {
        self.calling(vm, |vm| {
            let step = start(vm);
            drop(self.spend::<ANY>(A));
            self.release_sources();
            self.conclude_effect(vm, step)
        })
    }
}

/// What a light handler passes when it has nothing to drop.
pub(super) const NOTHING: [Value; 2] = [Value::none(), Value::none()];

#[cold]
#[inline(never)]
unsafe fn bury(at: At, dead: NonNull<Header>) -> At {
    release(dead);
    at
}

#[cold]
#[inline(never)]
unsafe fn bury_all(at: At, dead: NonNull<Header>, second: Value, third: Value) -> At {
    release(dead);
    drop((second, third));
    at
}

#[cold]
#[inline(never)]
unsafe fn refuel(at: At, vm: &mut Vm, first: Value, second: Value) -> At {
    drop((first, second));
    at.save(vm);
    let step = vm.safe_point();
    At::after(vm, step)
}
