//! `try` and `with`.

use ruff_python_ast::{CmpOp, ExceptHandler, ExceptHandlerExceptHandler as Clause};

use super::blocks::{Block, Leaving};
use super::*;

fn clauses(stmt: &ast::StmtTry) -> impl Iterator<Item = &Clause> {
    stmt.handlers.iter().map(|ExceptHandler::ExceptHandler(clause)| clause)
}

impl<'a> Generator<'a> {
    pub fn try_statement(&mut self, stmt: &'a ast::StmtTry) -> Res {
        if stmt.finalbody.is_empty() {
            return self.try_except(stmt);
        }
        let pending = self.temporary();
        let cleanup = |this: &mut Self, leaving| this.body(&stmt.finalbody).map(|()| this.carry_on(leaving));
        self.guarded(pending, stmt.range, |this| this.try_except(stmt), cleanup)
    }

    fn try_except(&mut self, stmt: &'a ast::StmtTry) -> Res {
        if stmt.handlers.is_empty() {
            return self.body(&stmt.body);
        }
        let (exception, end) = (self.temporary(), self.flow.label());
        let handler = self.catching(exception, |this| this.body(&stmt.body))?;
        self.body(&stmt.orelse)?;
        self.flow.jump(end);
        self.flow.bind(handler);
        let handle = if stmt.is_star { Self::except_star_clauses } else { Self::except_clauses };
        self.handling(exception, |this| handle(this, stmt, exception, end))?;
        self.flow.bind(end);
        Ok(())
    }

    fn except_clauses(&mut self, stmt: &'a ast::StmtTry, exception: Reg, end: Label) -> Res {
        for (index, clause) in clauses(stmt).enumerate() {
            let next = self.flow.label();
            if let Some(class) = &clause.type_ {
                let (node, class) = (class.range(), self.operand(class)?);
                self.emit_at(node, Instr::JumpUnlessCaught { exception, class, target: next });
                self.top = exception.0 + 1;
            } else if index + 1 < stmt.handlers.len() {
                return syntax_error("default 'except:' must be last", clause);
            } else if index == 0 {
                // This tells the clause from a `finally`, which runs even when a limit ends the program.
                self.emit_at(clause.range, Instr::Move { dst: exception, src: Src::Keep(exception) });
            }
            self.within(Block::Holding(exception), clause.range, |this| this.clause_body(clause, exception))?;
            self.clear(exception);
            self.flow.jump(end);
            self.flow.bind(next);
        }
        self.emit(Instr::Reraise { exception: Src::Take(exception) });
        Ok(())
    }

    fn clause_body(&mut self, clause: &'a Clause, exception: Reg) -> Res {
        let Some(name) = &clause.name else { return self.body(&clause.body) };
        self.store(name, Src::Keep(exception));
        self.nested(clause, |this| {
            let pending = this.temporary();
            this.guarded(
                pending,
                clause.range,
                |this| this.body(&clause.body),
                |this, leaving| {
                    this.unbind(name);
                    this.carry_on(leaving);
                    Ok(())
                },
            )
        })
    }

    fn except_star_clauses(&mut self, stmt: &'a ast::StmtTry, original: Reg, end: Label) -> Res {
        let [raised, rest, matched, error] = [(); 4].map(|()| self.temporary());
        let none = self.none();
        self.emit(Instr::BuildList { dst: raised, items: [].into() });
        self.move_to(rest, Src::Keep(original));
        for clause in clauses(stmt) {
            let (class, next) = (self.operand_or_none(clause.type_.as_deref())?, self.flow.label());
            self.top = error.0 + 1;
            self.at(clause.type_.as_deref().map_or(clause.range, Ranged::range));
            let pair = self.intrinsic(matched, intrinsics::SPLIT_EXCEPTION_GROUP, &[Src::Take(rest), class]);
            self.emit(Instr::Unpack { src: pair, targets: [matched, rest].into(), star: None });
            self.jump_on(Src::Keep(matched), CmpOp::Is, none, true, next);
            let body =
                |this: &mut Self| this.within(Block::Sealed, clause.range, |this| this.clause_body(clause, matched));
            let handler = self.catching(error, |this| this.handling(matched, body))?;
            self.flow.jump(next);
            self.flow.bind(handler);
            self.emit(Instr::ListAppend { list: raised, item: Src::Take(error) });
            self.flow.bind(next);
            self.clear(matched);
        }
        self.emit(Instr::ListAppend { list: raised, item: Src::Take(rest) });
        let merged = self.intrinsic(rest, intrinsics::MERGE_EXCEPTION_GROUP, &[Src::Keep(original), Src::Take(raised)]);
        let handled = self.flow.label();
        self.jump_on(kept(merged), CmpOp::Is, none, true, handled);
        self.emit(Instr::Reraise { exception: merged });
        self.flow.bind(handled);
        self.release(merged);
        self.clear(original);
        self.flow.jump(end);
        Ok(())
    }

    pub fn with_statement(&mut self, stmt: &'a ast::StmtWith, items: &'a [ast::WithItem]) -> Res {
        let Some((item, inner)) = items.split_first() else { return self.body(&stmt.body) };
        let node = item.context_expr.range();
        let (enter, exit) = match stmt.is_async {
            true => (ContextMethod::AsyncEnter, ContextMethod::AsyncExit),
            false => (ContextMethod::Enter, ContextMethod::Exit),
        };
        let (method, pending) = (self.method_pair(), self.temporary());
        let manager = self.operand(&item.context_expr)?;
        self.top = pending.0 + 1;
        let entered = self.method_pair();
        self.emit_at(node, Instr::LoadContextMethod { method, object: kept(manager), which: exit });
        self.emit(Instr::LoadContextMethod { method: entered, object: manager, which: enter });
        self.emit(Instr::CallMethod { dst: entered, method: entered, args: CallArgs::default() });
        if stmt.is_async {
            self.await_in_place(entered, AwaitSource::AsyncEnter);
        }
        let body = |this: &mut Self| {
            match &item.optional_vars {
                Some(target) => this.assign(target, Src::Take(entered))?,
                None => this.clear(entered),
            }
            this.top = entered.0;
            this.nested(item, |this| this.with_statement(stmt, inner))
        };
        self.guarded(pending, node, body, |this, leaving| {
            this.at(node);
            this.call_exit(method, entered, stmt.is_async, leaving);
            Ok(())
        })
    }

    fn call_exit(&mut self, method: Reg, dst: Reg, is_async: bool, leaving: Leaving) {
        let call = match leaving {
            Leaving::Raising(exception) => Instr::CallExit { dst, method, exception },
            Leaving::Normally => Instr::CallMethod {
                dst,
                method,
                args: CallArgs { values: [self.none(); 3].into(), ..CallArgs::default() },
            },
        };
        self.emit(call);
        if is_async {
            self.await_in_place(dst, AwaitSource::AsyncExit);
        }
        let Leaving::Raising(exception) = leaving else { return self.clear(dst) };
        let swallowed = self.flow.label();
        self.jump_if(Src::Take(dst), true, swallowed);
        self.carry_on(leaving);
        self.flow.bind(swallowed);
        self.clear(exception);
    }
}
