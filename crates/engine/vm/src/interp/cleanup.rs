//! Running `finally` and `__exit__` in the frames of a feed that is ending.
//!
//! Such a frame must not go on once its clean-up has swallowed the exception, returned or left a loop. So the clean-up
//! is executed here, an instruction at a time, for as long as it stays within its handler. What it calls runs as usual.

use std::ops::Range;

use montane_bytecode::{Code as Bytecode, Handler, Instr, Src, intrinsics};

use super::Link;
use crate::builtins::generator::Resume;
use crate::flow::is_paused;
use crate::prelude::*;

/// The instructions of a handler: those during which its exception, or that of a handler within, is being handled.
fn extent(code: &Bytecode, handler: Handler) -> Range<usize> {
    let start = handler.target.0;
    let mut end = start;
    for next in &code.handling[code.handling.partition_point(|it| it.end.0 <= start)..] {
        if next.start.0 > end || next.exception.0 < handler.exception.0 {
            break;
        }
        end = next.end.0;
    }
    start as usize..end as usize
}

/// Only `except` clauses look at their exception. A bare one starts with a move that does nothing else.
fn is_except_clause(code: &Bytecode, handler: Handler, instrs: &[Instr]) -> bool {
    let own = Src::Keep(handler.exception);
    matches!(instrs.first(), Some(&Instr::Move { src, .. }) if src == own)
        || instrs.iter().any(|instr| match instr {
            Instr::JumpUnlessCaught { exception, .. } => *exception == handler.exception,
            Instr::Intrinsic { name, args, .. } => {
                &*code.names[name.0 as usize] == intrinsics::MERGE_EXCEPTION_GROUP && args.first() == Some(&own)
            }
            _ => false,
        })
}

impl Vm {
    /// Runs the handlers of the top frame that clean up after `error`, from the innermost outwards.
    #[cold]
    pub(super) fn clean_up_frame(&mut self, error: &PyErr) {
        let Some(code) = self.stack.frame().body().map(|body| body.bytecode.clone()) else { return };
        let mut position = self.stack.frame().position();
        // The code of a handler comes after all that it covers, except in a forged dump.
        while let Some(handler) = self.stack.frame().handler().filter(|it| it.target.0 as usize > position) {
            position = handler.target.0 as usize;
            self.with_grace(|vm| {
                let extent = extent(&code, handler);
                let instrs = code.instrs.get(extent.clone()).unwrap_or_default();
                if vm.charge_items(instrs.len()).is_ok() && !is_except_clause(&code, handler, instrs) {
                    vm.stack.frame_mut().enter_handler(handler, error.clone());
                    vm.execute_within(&extent);
                }
            });
            self.stack.frame_mut().jump(position);
        }
    }

    /// Runs the top frame until it would leave `extent`, or its share of the grace is spent.
    fn execute_within(&mut self, extent: &Range<usize>) {
        while extent.contains(&self.stack.frame().position()) && !self.is_aborting() {
            match self.charge(1).and_then(|()| self.execute_one()) {
                Ok(true) => {}
                Ok(false) => return,
                Err(error) => {
                    self.reraising = false;
                    let Some(handler) = self.stack.frame().handler() else { return };
                    self.stack.frame_mut().enter_handler(handler, error);
                }
            }
        }
    }

    /// Takes the top frame's instruction to its end. False for one that would pop the frame.
    fn execute_one(&mut self) -> PyResult<bool> {
        let (depth, run) = (self.stack.frames.len(), self.stack.running());
        let flow = match *run.instr {
            Instr::Return { .. } | Instr::Yield { .. } => return Ok(false),
            Instr::Delegate { iterator, .. } => {
                let step = self.start_delegate(&run.get(iterator), Resume::Send(Value::none()));
                let flow = self.finish_flow(step)?;
                if !flow.is_exhausted() {
                    return Ok(false);
                }
                flow
            }
            _ => {
                let step = self.execute(Link::Driver);
                if is_paused(&step) && self.pause.is_none() && self.stack.frames.len() == depth {
                    return Ok(true);
                }
                let step = self.drive(depth, step);
                self.finish_flow(step)?
            }
        };
        self.complete(flow).map(|_| true)
    }
}
