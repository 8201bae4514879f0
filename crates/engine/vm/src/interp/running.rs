//! Checked access to the running frame.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ptr;

use montane_bytecode::{CellRef, Instr, Name, Reg, Src};

use super::Stack;
use super::code::Body;
use crate::builtins::function::ClosureCell;
use crate::prelude::*;

/// The top frame, as an instruction sees it. It stays good while the frames above come and go.
pub(super) struct Running<'a> {
    pub body: &'a Body,
    pub instr: &'a Instr,
    pub position: usize,
    function: &'a Function,
    registers: &'a [Cell<Value>],
}

impl Stack {
    /// The result must not be used once the frame is popped. Only `execute` and `complete` ask, and
    /// popping is the last thing that either does.
    #[inline(always)]
    pub(super) fn running<'a>(&self) -> Running<'a> {
        let frame = self.frame();
        let (position, function) = (frame.position(), frame.function().expect("a Python frame has a function"));
        // SAFETY: none of these lives in the frame itself, and its owner keeps them all alive.
        unsafe {
            let body = &*frame.body;
            let (function, registers) = (&*ptr::from_ref(&**function), &*ptr::from_ref(frame.registers()));
            Running { body, instr: &body.bytecode.instrs[position], position, function, registers }
        }
    }
}

impl<'a> Running<'a> {
    #[inline(always)]
    pub fn get(&self, register: Reg) -> Value {
        // SAFETY: cloning a value runs no other code.
        unsafe { &*self.registers[register.0 as usize].as_ptr() }.clone()
    }

    #[inline(always)]
    pub fn take(&self, register: Reg) -> Value {
        self.registers[register.0 as usize].replace(Value::empty())
    }

    #[inline(always)]
    pub fn set(&self, register: Reg, value: impl Into<Value>) {
        self.registers[register.0 as usize].set(value.into());
    }

    #[inline(always)]
    pub fn read(&self, source: Src) -> Value {
        match source {
            Src::Keep(register) => self.get(register),
            Src::Take(register) => self.take(register),
            Src::Const(index) => self.body.consts[index as usize].clone(),
        }
    }

    #[inline(always)]
    pub fn name(&self, name: Name) -> &'a Ref<Str> {
        &self.body.names[name.0 as usize]
    }

    #[inline]
    pub fn cell(&self, cell: CellRef) -> PyResult<Ref<ClosureCell>> {
        let value = match cell {
            CellRef::Own(register) => Some(self.get(register)),
            CellRef::Free(index) => self.function.closure.as_ref().and_then(|cells| cells.get(index as usize).cloned()),
        };
        value.and_then(|value| value.into_ref().ok()).ok_or_else(|| system_error!("a closure has no such cell"))
    }
}

impl Vm {
    /// For each operand of a binary operator, whether it is a temporary that dies as the operator ends. Nothing can see
    /// such an object again, so the operator may keep its result there.
    #[inline]
    pub fn temporaries(&self, operands: [&Value; 2]) -> [bool; 2] {
        let frame = self.stack.frames.last().filter(|_| operands.iter().any(|operand| operand.is_unique()));
        if frame.is_none_or(|frame| frame.body().is_none()) {
            return [false; 2];
        }
        let run = self.stack.running();
        let &Instr::Binary { left, right, .. } = run.instr else { return [false; 2] };
        let holds = |source: Src, operand: &Value| match source {
            Src::Keep(register) | Src::Take(register) => run.get(register).is(operand),
            Src::Const(_) => run.read(source).is(operand),
        };
        let is_running = holds(left, operands[0]) && holds(right, operands[1]);
        [(left, 0), (right, 1)]
            .map(|(source, at)| is_running && matches!(source, Src::Take(_)) && operands[at].is_unique())
    }
}
