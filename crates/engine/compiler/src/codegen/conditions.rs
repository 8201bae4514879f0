//! Expressions that branch.

use ruff_python_ast::{BoolOp, CmpOp};

use super::*;
use crate::fold;

impl<'a> Generator<'a> {
    /// Jumps if the truth of the expression equals `when`.
    pub fn branch(&mut self, test: &'a Expr, when: bool, target: Label) -> Res {
        self.branch_showing(test, when, target, None)
    }

    /// As [`Self::branch`]. If the test is false, `witness` is left with the operand that made it so, or with `False`.
    pub fn branch_showing(&mut self, test: &'a Expr, when: bool, target: Label, witness: Option<Reg>) -> Res {
        self.nested(test, |this| match test {
            Expr::UnaryOp(ast::ExprUnaryOp { op: ast::UnaryOp::Not, .. }) | Expr::Compare(_)
                if let Some(dst) = witness =>
            {
                let src = this.constant(Const::Bool(false));
                this.emit(Instr::Move { dst, src });
                this.branch(test, when, target)
            }
            Expr::UnaryOp(it) if it.op == ast::UnaryOp::Not => this.branch(&it.operand, !when, target),
            Expr::BoolOp(it) => {
                let (decisive, after) = (it.op == BoolOp::Or, this.flow.label());
                let Some((last, others)) = it.values.split_last() else { return Ok(()) };
                for value in others {
                    this.branch_showing(value, decisive, if decisive == when { target } else { after }, witness)?;
                }
                this.branch_showing(last, when, target, witness)?;
                this.flow.bind(after);
                Ok(())
            }
            Expr::If(it) => this
                .either(&it.test, [&it.body, &it.orelse], |this, arm| this.branch_showing(arm, when, target, witness)),
            Expr::Compare(it) if it.ops.len() > 1 => {
                let (result, after) = (this.temporary(), this.flow.label());
                this.chain(it, Src::Take(result), if when { after } else { target })?;
                this.jump_if(Src::Take(result), when, target);
                this.flow.bind(after);
                Ok(())
            }
            _ => {
                let value = match witness {
                    Some(dst) => this.evaluate_into(test, dst).map(|()| Src::Keep(dst))?,
                    None => this.operand(test)?,
                };
                this.at(test);
                this.jump_if(value, when, target);
                Ok(())
            }
        })
    }

    pub fn jump_if(&mut self, test: Src, when: bool, target: Label) {
        match self.as_constant(test).map(fold::truth) {
            None => self.emit(Instr::JumpIf { test, when, target }),
            Some(truth) if truth == when => self.flow.jump(target),
            Some(_) => {}
        }
    }

    /// Compares two values, and jumps if the result equals `when`.
    pub fn jump_on(&mut self, left: Src, op: CmpOp, right: Src, when: bool, target: Label) {
        let result = self.temporary();
        self.emit(compare(result, left, op, right));
        self.jump_if(Src::Take(result), when, target);
        self.top -= 1;
    }

    fn either(&mut self, test: &'a Expr, arms: [&'a Expr; 2], compile: impl Fn(&mut Self, &'a Expr) -> Res) -> Res {
        let (otherwise, end) = (self.flow.label(), self.flow.label());
        self.branch(test, false, otherwise)?;
        compile(self, arms[0])?;
        self.flow.jump(end);
        self.flow.bind(otherwise);
        compile(self, arms[1])?;
        self.flow.bind(end);
        Ok(())
    }

    pub fn conditional(&mut self, expr: &'a ast::ExprIf, hint: Option<Reg>) -> Res<Src> {
        let dst = self.destination(hint);
        self.either(&expr.test, [&expr.body, &expr.orelse], |this, arm| this.evaluate_into(arm, dst))?;
        Ok(Src::Take(dst))
    }

    pub fn short_circuit(&mut self, expr: &'a ast::ExprBoolOp) -> Res<Src> {
        let (dst, end) = (self.temporary(), self.flow.label());
        self.decide(expr, dst, [end; 2])?;
        self.flow.bind(end);
        Ok(Src::Take(dst))
    }

    /// Evaluates `and` or `or`. An operand that has been found false or true leaves by that exit, to be tested only once.
    fn decide(&mut self, expr: &'a ast::ExprBoolOp, dst: Reg, exits: [Label; 2]) -> Res {
        let Some((last, others)) = expr.values.split_last() else { return Ok(()) };
        let decisive = expr.op == BoolOp::Or;
        for value in others {
            let (next, exit) = (self.flow.label(), exits[usize::from(decisive)]);
            self.decide_operand(value, dst, if decisive { [next, exit] } else { [exit, next] })?;
            self.at(expr);
            self.jump_if(Src::Keep(dst), decisive, exit);
            self.flow.bind(next);
        }
        self.decide_operand(last, dst, exits)
    }

    fn decide_operand(&mut self, operand: &'a Expr, dst: Reg, exits: [Label; 2]) -> Res {
        match operand {
            Expr::BoolOp(it) => self.nested(operand, |this| this.decide(it, dst, exits)),
            // CPython tests the first arm's value again.
            Expr::If(it) => self.nested(operand, |this| {
                this.either(&it.test, [&it.body, &it.orelse], |this, arm| {
                    if std::ptr::eq(arm, &*it.body) {
                        this.evaluate_into(arm, dst)
                    } else {
                        this.decide_operand(arm, dst, exits)
                    }
                })
            }),
            _ => self.evaluate_into(operand, dst),
        }
    }

    pub fn comparison(&mut self, expr: &'a ast::ExprCompare, hint: Option<Reg>) -> Res<Src> {
        if let ([op], [right]) = (&*expr.ops, &*expr.comparators) {
            let mark = self.top;
            let (left, right) = (self.operand(&expr.left)?, self.comparand(*op, right)?);
            return Ok(self.produce(mark, hint, expr, |dst| compare(dst, left, *op, right)));
        }
        let (dst, end) = (self.temporary(), self.flow.label());
        self.chain(expr, Src::Keep(dst), end)?;
        self.flow.bind(end);
        Ok(Src::Take(dst))
    }

    /// The last operand of a comparison.
    fn comparand(&mut self, op: CmpOp, right: &'a Expr) -> Res<Src> {
        if matches!(op, CmpOp::In | CmpOp::NotIn) { self.read_only(right) } else { self.operand(right) }
    }

    /// Makes each comparison into the register of `result`, and jumps if one before the last is false.
    fn chain(&mut self, expr: &'a ast::ExprCompare, result: Src, failed: Label) -> Res {
        let (Src::Keep(dst) | Src::Take(dst)) = result else { return Ok(()) };
        let mut left = self.operand(&expr.left)?;
        for (index, (&op, right)) in expr.ops.iter().zip(&expr.comparators).enumerate() {
            if index + 1 == expr.ops.len() {
                let right = self.comparand(op, right)?;
                self.emit_at(expr, compare(dst, left, op, right));
                break;
            }
            let right = self.operand(right)?;
            self.emit_at(expr, compare(dst, left, op, kept(right)));
            if let Src::Take(middle) = right {
                let passed = self.flow.label();
                self.jump_if(result, true, passed);
                self.clear(middle);
                self.flow.jump(failed);
                self.flow.bind(passed);
            } else {
                self.jump_if(result, false, failed);
            }
            left = right;
        }
        Ok(())
    }
}

fn compare(dst: Reg, left: Src, op: CmpOp, right: Src) -> Instr {
    let op = match op {
        CmpOp::Eq => CompareOp::Eq,
        CmpOp::NotEq => CompareOp::Ne,
        CmpOp::Lt => CompareOp::Lt,
        CmpOp::LtE => CompareOp::Le,
        CmpOp::Gt => CompareOp::Gt,
        CmpOp::GtE => CompareOp::Ge,
        CmpOp::Is | CmpOp::IsNot => return Instr::Is { dst, left, right, negate: op == CmpOp::IsNot },
        CmpOp::In | CmpOp::NotIn => {
            return Instr::Contains { dst, item: left, container: right, negate: op == CmpOp::NotIn };
        }
    };
    Instr::Compare { op, dst, left, right }
}
