//! A handler's place in its code: reading the operation and its sources, and storing the result.

use std::marker::PhantomData;
use std::mem;

use super::prelude::*;
use crate::interp::op::{Field, Operand, Site, Unknown};
use crate::interp::views::{Attribute, Jumps, Lists, OnNumbers};

#[derive(Clone, Copy)]
struct Pointers {
    ip: *const Op,
    registers: *mut Value,
}

/// An operation whose view is `V`, and the registers of its frame. They travel between handlers in two machine registers.
///
/// # Safety
/// Every `unsafe` method needs that to be so still: the frame has not been popped. What a method borrows from a
/// register is good until that register is written, so no function that writes one takes such a borrow as an argument.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct At<V = Unknown>(Pointers, PhantomData<V>);

impl At {
    #[inline(always)]
    pub fn new(ip: *const Op, registers: *mut Value) -> Self {
        Self(Pointers { ip, registers }, PhantomData)
    }

    /// # Safety
    /// The top frame is a Python frame, whose `ip` is up to date.
    #[inline(always)]
    pub unsafe fn top(vm: &Vm) -> Self {
        let frame = &*vm.stack.frames.top();
        Self::new(frame.ip, frame.registers)
    }
}

impl<V: View> At<V> {
    #[inline(always)]
    pub fn ip(self) -> *const Op {
        self.0.ip
    }

    #[inline(always)]
    pub fn registers(self) -> *mut Value {
        self.0.registers
    }

    /// # Safety
    /// The operation was made with the view `W`, or `W` is `Unknown`.
    #[inline(always)]
    pub unsafe fn cast<W>(self) -> At<W> {
        At(self.0, PhantomData)
    }

    /// Operations are in cells, so they can be written through it.
    #[inline(always)]
    fn pointer(self) -> *mut Op<V> {
        self.ip().cast_mut().cast()
    }

    #[inline(always)]
    pub unsafe fn op(self) -> Op<V> {
        *self.pointer()
    }

    #[inline(always)]
    pub unsafe fn view(self) -> V {
        (*self.pointer()).view()
    }

    /// # Safety
    /// The result is used at once, and no `INTEGER` source is borrowed.
    #[inline(always)]
    pub unsafe fn view_mut<'a>(self) -> &'a mut V {
        (*self.pointer()).view_mut()
    }

    /// # Safety
    /// The operation meets whatever that handler asks of it.
    #[inline(always)]
    pub unsafe fn install(self, handler: Handler<V>) {
        (*self.pointer()).handler = handler;
    }

    /// Tells the frame where it is.
    ///
    /// # Safety
    /// It is the top frame.
    #[inline(always)]
    pub unsafe fn save(self, vm: &mut Vm) {
        (*vm.stack.frames.top()).ip = self.ip();
    }

    /// # Safety
    /// The instructions that are skipped fall through.
    #[inline(always)]
    pub unsafe fn skip(self, count: usize) -> At {
        At::new(self.ip().add(count), self.registers())
    }

    /// # Safety
    /// This instruction falls through.
    #[inline(always)]
    pub unsafe fn next(self) -> At {
        self.skip(1)
    }

    /// # Safety
    /// The index comes from the instruction, and so is verified. A debug build checks it again.
    #[inline(always)]
    pub unsafe fn register<'a>(self, index: u16) -> &'a mut Value {
        &mut *self.register_place(index)
    }

    #[inline(always)]
    unsafe fn register_place(self, index: u16) -> *mut Value {
        #[cfg(debug_assertions)]
        assert!(usize::from(index) < self.op().register_count);
        self.registers().add(index.into())
    }

    #[inline(always)]
    unsafe fn is<const MODE: u8>(self, field: Field, mode: u8) -> bool {
        if MODE == ANY { (*self.pointer()).mode(field) & mode != 0 } else { MODE == mode }
    }

    /// # Safety
    /// `MODE` is `ANY` or the source's own, except that `KEEP` and `TAKE` both read any register.
    #[inline(always)]
    pub unsafe fn source<'a, const MODE: u8>(self, field: Field) -> &'a Value {
        let index = (*self.pointer()).index(field).expect("the view has that source");
        if self.is::<MODE>(field, CONSTANT) {
            &*self.ip().cast::<Value>().add(index.into())
        } else {
            &*self.register_place(index)
        }
    }

    /// # Safety
    /// As for [`Self::source`].
    #[inline(always)]
    pub unsafe fn owned<const MODE: u8>(self, field: Field) -> Value {
        if self.is::<MODE>(field, TAKE) { self.spend::<TAKE>(field) } else { self.source::<MODE>(field).clone() }
    }

    /// What has to be dropped now that a source has been read.
    ///
    /// # Safety
    /// As for [`Self::source`].
    #[inline(always)]
    pub unsafe fn spend<const MODE: u8>(self, field: Field) -> Value {
        match (*self.pointer()).index(field) {
            Some(index) if self.is::<MODE>(field, TAKE) => self.register(index).vacate(),
            _ => Value::none(),
        }
    }

    /// Releases `b` and `c`, in a heavy handler.
    #[inline(always)]
    pub unsafe fn release_sources(self) {
        drop(self.spend::<ANY>(B));
        drop(self.spend::<ANY>(C));
    }

    /// # Safety
    /// The operand is one of this operation's, as it is for the next three methods.
    #[inline(always)]
    pub unsafe fn peek<'a>(self, operand: &Operand) -> &'a Value {
        &*operand.place(self.registers())
    }

    #[inline(always)]
    pub unsafe fn read(self, operand: &Operand) -> Value {
        let place = operand.place(self.registers());
        if operand.take { (*place).vacate() } else { (*place).clone() }
    }

    #[inline(always)]
    pub unsafe fn spend_operand(self, operand: &Operand) -> Value {
        if operand.take { (*self.registers().byte_add(operand.offset)).vacate() } else { Value::none() }
    }

    #[inline(always)]
    pub unsafe fn release(self, operands: &[Operand]) {
        for operand in operands {
            drop(self.spend_operand(operand));
        }
    }

    /// Writes the result, and returns what it replaces.
    ///
    /// # Safety
    /// `a` is a register: the instruction has a result.
    #[inline(always)]
    pub unsafe fn store(self, value: Value) -> Value {
        mem::replace(self.register((*self.pointer()).a), value)
    }
}

impl<V: Jumps> At<V> {
    #[inline(always)]
    pub unsafe fn target(self) -> At {
        At::new(self.ip().byte_offset(self.view().distance() as isize), self.registers())
    }
}

/// As a count of operands or registers: more than any variant unrolls.
pub(super) const MANY: usize = usize::MAX;

impl<V: Lists> At<V> {
    /// # Safety
    /// `COUNT` is `MANY`, or the view's own count.
    #[inline(always)]
    pub unsafe fn operands<'a, const COUNT: usize>(self) -> &'a [Operand] {
        let (first, count) = self.view().operands();
        debug_assert!(COUNT == MANY || COUNT == count);
        std::slice::from_raw_parts(first, if COUNT == MANY { count } else { COUNT })
    }
}

impl<V: OnNumbers> At<V> {
    /// The source `c`.
    ///
    /// # Safety
    /// As for [`Self::source`]; or `MODE` is `INTEGER`, and [`Op::number_mode`] is too.
    #[inline(always)]
    pub unsafe fn number<'a, const MODE: u8>(self) -> &'a Value {
        if MODE != INTEGER {
            return self.source::<MODE>(C);
        }
        let integer = &*self.ip().byte_add(Op::<V>::VIEW_OFFSET).cast::<Value>();
        debug_assert!(integer.bits() == self.view().integer());
        std::hint::assert_unchecked(integer.bits() & 1 == 1);
        integer
    }
}

impl<V: OnNumbers> Op<V> {
    /// The mode of `c` in an operation on numbers, which have nothing to release.
    pub(super) fn number_mode(&self) -> u8 {
        if self.view().integer() != 0 { INTEGER } else { self.mode(C) }
    }
}

impl At<Attribute> {
    #[inline(always)]
    pub unsafe fn site<'a>(self) -> &'a Site {
        &*self.view().site
    }
}
