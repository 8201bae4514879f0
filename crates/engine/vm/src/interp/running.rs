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
