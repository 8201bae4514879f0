//! The simple statements, and `if`.

use super::blocks::Exit;
use super::*;

impl<'a> Generator<'a> {
    pub fn body(&mut self, body: &'a [Stmt]) -> Res {
        body.iter().try_for_each(|stmt| self.nested(stmt, |this| this.statement(stmt)))
    }

    fn statement(&mut self, stmt: &'a Stmt) -> Res {
        self.at(stmt);
        match stmt {
            Stmt::Expr(it) if self.owner == MODULE && self.program.options.mode == Mode::Single => {
                let value = self.operand(&it.value)?;
                self.run_intrinsic(intrinsics::PRINT_EXPRESSION, &[value]);
                Ok(())
            }
            Stmt::Expr(it) if it.value.is_string_literal_expr() => Ok(()),
            Stmt::Expr(it) => self.discard(&it.value),
            Stmt::Assign(it) => self.assignment(it),
            Stmt::AugAssign(it) => self.augmented_assignment(it),
            Stmt::AnnAssign(it) => self.annotated_assignment(it),
            Stmt::Delete(it) => it.targets.iter().try_for_each(|target| self.delete_target(target)),
            Stmt::If(it) => self.if_statement(it),
            Stmt::For(it) => self.for_statement(it),
            Stmt::While(it) => self.while_statement(it),
            Stmt::Match(it) => self.match_statement(it),
            Stmt::Try(it) => self.try_statement(it),
            Stmt::With(it) => self.with_statement(it, &it.items),
            Stmt::FunctionDef(it) => self.function(it),
            Stmt::ClassDef(it) => self.class(it),
            Stmt::TypeAlias(it) => self.type_alias(it),
            Stmt::Import(it) => it.names.iter().try_for_each(|alias| self.nested(alias, |this| this.import(alias))),
            Stmt::ImportFrom(it) => self.import_from(it),
            Stmt::Return(it) => self.return_statement(it),
            Stmt::Break(_) => self.leave(Exit::Break, stmt.range()),
            Stmt::Continue(_) => self.leave(Exit::Continue, stmt.range()),
            Stmt::Raise(it) => {
                let exception = it.exc.as_ref().map(|exception| self.operand(exception)).transpose()?;
                let cause = it.cause.as_ref().map(|cause| self.operand(cause)).transpose()?;
                self.emit_at(it, Instr::Raise { exception, cause });
                Ok(())
            }
            Stmt::Assert(it) if self.program.options.optimize == 0 => self.assertion(it),
            Stmt::Assert(_) | Stmt::Global(_) | Stmt::Nonlocal(_) | Stmt::Pass(_) => Ok(()),
            Stmt::IpyEscapeCommand(_) => syntax_error("invalid syntax", stmt),
        }
    }

    fn if_statement(&mut self, stmt: &'a ast::StmtIf) -> Res {
        let end = self.flow.label();
        let later = stmt.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), &clause.body));
        for (index, (test, body)) in [(Some(&*stmt.test), &stmt.body)].into_iter().chain(later).enumerate() {
            let next = if index == stmt.elif_else_clauses.len() { end } else { self.flow.label() };
            test.map(|test| self.branch(test, false, next)).transpose()?;
            self.body(body)?;
            if next != end {
                self.flow.jump(end);
                self.flow.bind(next);
            }
        }
        self.flow.bind(end);
        Ok(())
    }

    fn return_statement(&mut self, stmt: &'a ast::StmtReturn) -> Res {
        let scope = self.current();
        if scope.kind == Kind::Class
            || (scope.kind == Kind::Module && !matches!(self.program.options.mode, Mode::Feed | Mode::Script))
        {
            return syntax_error("'return' outside function", stmt);
        } else if scope.is_async && scope.is_generator && stmt.value.is_some() {
            return syntax_error("'return' with value in async generator", stmt);
        }
        let value = self.operand_or_none(stmt.value.as_deref())?;
        self.at(stmt);
        self.leave(Exit::Return(value), stmt.range)
    }

    pub fn return_value(&mut self, value: &'a Expr) -> Res {
        let src = self.operand(value)?;
        self.emit_at(value, Instr::Return { src });
        Ok(())
    }

    pub fn return_none(&mut self) {
        if self.flow.bound.is_some() {
            let src = self.none();
            self.emit(Instr::Return { src });
        }
    }

    /// Keeps the operands of the test, so that a failure can show them.
    fn assertion(&mut self, stmt: &'a ast::StmtAssert) -> Res {
        let passed = self.flow.label();
        let mut args = match &*stmt.test {
            Expr::Compare(test) if test.ops.len() == 1 => {
                let (left, op, right) = (self.operand(&test.left)?, test.ops[0], self.operand(&test.comparators[0])?);
                self.at(test);
                self.jump_on(kept(left), op, kept(right), true, passed);
                vec![self.string(op.as_str()), left, right]
            }
            test => {
                let witness = self.temporary();
                self.branch_showing(test, true, passed, Some(witness))?;
                vec![self.none(), Src::Take(witness), self.none()]
            }
        };
        let operands = [args[1], args[2]];
        args.extend(stmt.msg.as_ref().map(|message| self.operand(message)).transpose()?);
        self.at(&*stmt.test);
        self.raise_through(intrinsics::ASSERT_FAILED, &args);
        self.flow.bind(passed);
        operands.into_iter().for_each(|operand| self.release(operand));
        Ok(())
    }

    /// Calls an intrinsic that always raises.
    pub fn raise_through(&mut self, name: &'static str, args: &[Src]) {
        let dst = self.temporary();
        let src = self.intrinsic(dst, name, args);
        self.emit(Instr::Return { src });
        self.top -= 1;
    }
}
