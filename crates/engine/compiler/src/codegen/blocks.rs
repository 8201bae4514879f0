//! How `break`, `continue` and `return` leave the statements around them.

use super::flow::Region;
use super::*;

const MAX_BLOCKS: usize = 100;

#[derive(Clone, Copy)]
pub enum Exit {
    Break,
    Continue,
    Return(Src),
}

#[derive(Clone, Copy)]
pub enum Block {
    Loop {
        iterator: Option<Reg>,
        after: Label,
        next: Label,
    },
    /// A register to empty on the way out.
    Holding(Reg),
    /// Cleanup code runs on the way out. Each kind of exit jumps to a copy of its own, and a
    /// returned value waits in `pending`.
    Guarded {
        breaks: Label,
        continues: Label,
        returns: Label,
        pending: Reg,
    },
    /// An `except*` clause, which only an exception may leave early.
    Sealed,
}

/// Why cleanup code is running.
#[derive(Clone, Copy)]
pub enum Leaving {
    Normally,
    /// The register holds the exception, and cleanup ends by raising it again or by emptying it.
    Raising(Reg),
}

impl<'a> Generator<'a> {
    pub fn within(&mut self, block: Block, node: TextRange, compile: impl FnOnce(&mut Self) -> Res) -> Res {
        if self.blocks.len() >= MAX_BLOCKS {
            return syntax_error("too many statically nested blocks", node);
        }
        self.blocks.push(block);
        compile(self)?;
        self.blocks.pop();
        Ok(())
    }

    pub fn leave(&mut self, exit: Exit, node: TextRange) -> Res {
        let is_guarded = self.blocks.iter().any(|block| matches!(block, Block::Guarded { .. }));
        // Errors do not depend on what lies between, so they are found first.
        let is_loop_exit = !matches!(exit, Exit::Return(_));
        let stops =
            |block: &&Block| matches!(block, Block::Sealed) || (is_loop_exit && matches!(block, Block::Loop { .. }));
        match (self.blocks.iter().rev().find(stops), exit) {
            (Some(Block::Sealed), _) => {
                return syntax_error("'break', 'continue' and 'return' cannot appear in an except* block", node);
            }
            (None, Exit::Break) => return syntax_error("'break' outside loop", node),
            (None, Exit::Continue) => return syntax_error("'continue' not properly in loop", node),
            (_, Exit::Return(src)) if !is_guarded => self.emit(Instr::Return { src }),
            _ => self.unwind(exit),
        }
        Ok(())
    }

    fn unwind(&mut self, exit: Exit) {
        for index in (0..self.blocks.len()).rev() {
            let target = match (self.blocks[index], exit) {
                (Block::Loop { next, .. }, Exit::Continue) => next,
                (Block::Loop { iterator, after, .. }, _) => {
                    iterator.inspect(|&iterator| self.clear(iterator));
                    if let Exit::Break = exit { after } else { continue }
                }
                (Block::Holding(reg), _) => {
                    self.clear(reg);
                    continue;
                }
                (Block::Guarded { breaks, .. }, Exit::Break) => breaks,
                (Block::Guarded { continues, .. }, Exit::Continue) => continues,
                (Block::Guarded { returns, pending, .. }, Exit::Return(value)) => {
                    self.move_to(pending, value);
                    returns
                }
                (Block::Sealed, _) => continue,
            };
            return self.flow.jump(target);
        }
    }

    /// Compiles code whose exceptions go to the label that this returns, in `exception`.
    pub fn catching(&mut self, exception: Reg, compile: impl FnOnce(&mut Self) -> Res) -> Res<Label> {
        let owner = &self.program.scopes.scopes[self.owner];
        if self.flow.is_empty() && (owner.is_generator || owner.is_async) {
            // An exception thrown into a generator that has not started is raised at its first instruction.
            self.clear(exception);
        }
        let handler = self.flow.reentry_label();
        self.in_region(Region { handler: Some((handler, exception)), ..self.flow.region() }, compile)?;
        Ok(handler)
    }

    /// Compiles code during which the exception in a register is being handled.
    pub fn handling(&mut self, exception: Reg, compile: impl FnOnce(&mut Self) -> Res) -> Res {
        self.in_region(Region { handling: Some(exception), ..self.flow.region() }, compile)
    }

    fn in_region(&mut self, region: Region, compile: impl FnOnce(&mut Self) -> Res) -> Res {
        let outer = self.flow.region();
        self.flow.set_region(region);
        compile(self)?;
        self.flow.set_region(outer);
        Ok(())
    }

    /// Compiles `body`, and a copy of `cleanup` for each way in which it is left. `pending` is the
    /// highest register in use.
    pub fn guarded(
        &mut self,
        pending: Reg,
        node: TextRange,
        body: impl FnOnce(&mut Self) -> Res,
        cleanup: impl Fn(&mut Self, Leaving) -> Res,
    ) -> Res {
        let [breaks, continues, returns, end] = [(); 4].map(|()| self.flow.label());
        let block = Block::Guarded { breaks, continues, returns, pending };
        let handler = self.catching(pending, |this| this.within(block, node, body))?;
        self.top = pending.0 + 1;
        // Unreachable or not, this copy is compiled, so that its errors are reported.
        cleanup(self, Leaving::Normally)?;
        self.flow.jump(end);
        for (label, exit) in
            [(breaks, Exit::Break), (continues, Exit::Continue), (returns, Exit::Return(Src::Take(pending)))]
        {
            if self.flow.is_reached(label) {
                self.flow.bind(label);
                self.within(Block::Holding(pending), node, |this| cleanup(this, Leaving::Normally))?;
                self.leave(exit, node)?;
            }
        }
        if self.flow.is_reached(handler) {
            self.flow.bind(handler);
            let cleanup = |this: &mut Self| cleanup(this, Leaving::Raising(pending));
            self.handling(pending, |this| this.within(Block::Holding(pending), node, cleanup))?;
        }
        self.flow.bind(end);
        Ok(())
    }

    /// Ends cleanup code that never swallows an exception.
    pub fn carry_on(&mut self, leaving: Leaving) {
        if let Leaving::Raising(exception) = leaving {
            self.emit(Instr::Reraise { exception: Src::Take(exception) });
        }
    }
}
