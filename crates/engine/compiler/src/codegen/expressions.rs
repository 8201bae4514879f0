//! Expressions that give a value.

use ruff_text_size::TextSize;

use super::*;
use crate::fold;

impl<'a> Generator<'a> {
    /// Evaluates an expression where it is cheapest: as a constant, a local, or a new temporary.
    pub fn operand(&mut self, expr: &'a Expr) -> Res<Src> {
        let mark = self.top;
        let value = self.evaluate(expr, None)?;
        self.top = if let Src::Take(reg) = value { reg.0 + 1 } else { mark };
        Ok(value)
    }

    pub fn operand_or_none(&mut self, expr: Option<&'a Expr>) -> Res<Src> {
        match expr {
            Some(expr) => self.operand(expr),
            None => Ok(self.none()),
        }
    }

    /// Evaluates an expression into `dst`. If that is a local, only the last step writes it.
    pub fn evaluate_into(&mut self, expr: &'a Expr, dst: Reg) -> Res {
        let mark = self.top;
        let value = self.evaluate(expr, Some(dst))?;
        self.move_to(dst, value);
        self.top = mark;
        Ok(())
    }

    pub fn evaluate_to_temporary(&mut self, expr: &'a Expr) -> Res<Reg> {
        let dst = self.temporary();
        // The operands may use the register first.
        self.top -= 1;
        let value = self.evaluate(expr, None)?;
        self.move_to(dst, value);
        self.top = dst.0 + 1;
        Ok(dst)
    }

    pub fn discard(&mut self, expr: &'a Expr) -> Res {
        let mark = self.top;
        let value = self.operand(expr)?;
        self.release(value);
        self.top = mark;
        Ok(())
    }

    /// The register for the result of an instruction.
    pub fn destination(&mut self, hint: Option<Reg>) -> Reg {
        hint.unwrap_or_else(|| self.temporary())
    }

    /// Emits the last instruction of an expression, whose operands are above `mark`.
    pub fn produce(
        &mut self,
        mark: u32,
        hint: Option<Reg>,
        node: impl Ranged,
        instr: impl FnOnce(Reg) -> Instr,
    ) -> Src {
        self.top = mark;
        let dst = self.destination(hint);
        self.emit_at(node, instr(dst));
        Src::Take(dst)
    }

    /// A computed value is left in `hint` if that saves a move, and is `Take` of its register.
    fn evaluate(&mut self, expr: &'a Expr, hint: Option<Reg>) -> Res<Src> {
        let constant = match expr {
            Expr::Name(name) if name.id == "__debug__" => Const::Bool(self.program.options.optimize == 0),
            Expr::Name(name) => return Ok(self.load(&name.id, name.range, hint, false)),
            _ => match literal::constant(expr, self.program.text)? {
                Some(constant) => constant,
                None => return self.nested(expr, |this| this.compound(expr, hint)),
            },
        };
        Ok(self.constant(constant))
    }

    fn compound(&mut self, expr: &'a Expr, hint: Option<Reg>) -> Res<Src> {
        let mark = self.top;
        match expr {
            Expr::BinOp(it) => self.binary(it, hint),
            Expr::UnaryOp(it) => self.unary(it, hint),
            Expr::BoolOp(it) => self.short_circuit(it),
            Expr::Compare(it) => self.comparison(it, hint),
            Expr::If(it) => self.conditional(it, hint),
            Expr::Call(it) => self.call(it, hint),
            Expr::Attribute(it) => {
                let (object, name) = (self.operand(&it.value)?, self.mangled(&it.attr));
                let node = self.attribute_range(it, it.range);
                Ok(self.produce(mark, hint, node, |dst| Instr::GetAttr { dst, object, name }))
            }
            Expr::Subscript(it) => self.subscript(it, hint),
            Expr::Slice(it) => {
                let start = self.operand_or_none(it.lower.as_deref())?;
                let stop = self.operand_or_none(it.upper.as_deref())?;
                let step = self.operand_or_none(it.step.as_deref())?;
                Ok(self.produce(mark, hint, it, |dst| Instr::BuildSlice { dst, start, stop, step }))
            }
            Expr::Tuple(it) => self.tuple(&it.elts, it.range, hint),
            Expr::List(it) => self.list(&it.elts, it.range, hint),
            Expr::Set(it) => self.set(it, hint),
            Expr::Dict(it) => self.dict(it, hint),
            Expr::ListComp(it) => self.comprehension(expr, &it.generators),
            Expr::SetComp(it) => self.comprehension(expr, &it.generators),
            Expr::DictComp(it) => self.comprehension(expr, &it.generators),
            Expr::Generator(it) => self.generator_expression(it, hint),
            Expr::FString(it) => self.f_string(it, hint),
            Expr::TString(it) => self.t_string(it),
            Expr::Lambda(it) => self.lambda(it),
            Expr::Named(it) => self.named(it),
            Expr::Yield(it) => {
                let value = self.operand_or_none(it.value.as_deref())?;
                self.top = mark;
                Ok(self.yield_value(value, hint, it.range))
            }
            Expr::YieldFrom(it) => {
                let iterator = self.evaluate_to_temporary(&it.value)?;
                self.emit_at(it, Instr::GetYieldFromIter { dst: iterator, src: Src::Take(iterator) });
                self.emit(Instr::Delegate { dst: iterator, iterator });
                Ok(Src::Take(iterator))
            }
            Expr::Await(it) => {
                let awaitable = self.evaluate_to_temporary(&it.value)?;
                self.at(it);
                self.await_in_place(awaitable, AwaitSource::Expression);
                Ok(Src::Take(awaitable))
            }
            Expr::Starred(_) => syntax_error("can't use starred expression here", expr),
            _ => syntax_error("invalid syntax", expr),
        }
    }

    /// In a chain that spans lines, tracebacks blame the line of the attribute.
    pub fn attribute_range(&self, attribute: &ast::ExprAttribute, whole: TextRange) -> TextRange {
        let lines = &self.program.lines;
        let name = attribute.attr.start();
        if lines.line(whole.start().into()) == lines.line(name.into()) {
            whole
        } else {
            TextRange::new(name, whole.end())
        }
    }

    /// Replaces the operands of a folded operation, which are all the constants from `first` on.
    fn folded(&mut self, first: usize, value: Const) -> Src {
        self.consts.truncate(first);
        self.constant(value)
    }

    fn binary(&mut self, expr: &'a ast::ExprBinOp, hint: Option<Reg>) -> Res<Src> {
        let (mark, first, op) = (self.top, self.consts.len(), binary_op(expr.op));
        let (left, right) = (self.operand(&expr.left)?, self.operand(&expr.right)?);
        let constants = self.as_constant(left).zip(self.as_constant(right));
        Ok(match constants.and_then(|(left, right)| fold::binary(op, left, right)) {
            Some(value) => self.folded(first, value),
            None => self.produce(mark, hint, expr, |dst| Instr::Binary { op, dst, left, right }),
        })
    }

    fn unary(&mut self, expr: &'a ast::ExprUnaryOp, hint: Option<Reg>) -> Res<Src> {
        let op = match expr.op {
            ast::UnaryOp::Invert => UnaryOp::Invert,
            ast::UnaryOp::Not => UnaryOp::Not,
            ast::UnaryOp::UAdd => UnaryOp::Pos,
            ast::UnaryOp::USub => UnaryOp::Neg,
        };
        let (mark, first) = (self.top, self.consts.len());
        let src = self.operand(&expr.operand)?;
        Ok(match self.as_constant(src).and_then(|value| fold::unary(op, value)) {
            Some(value) => self.folded(first, value),
            None => self.produce(mark, hint, expr, |dst| Instr::Unary { op, dst, src }),
        })
    }

    fn subscript(&mut self, expr: &'a ast::ExprSubscript, hint: Option<Reg>) -> Res<Src> {
        let mark = self.top;
        let object = self.operand(&expr.value)?;
        if let Expr::Slice(ast::ExprSlice { lower, upper, step: None, .. }) = &*expr.slice {
            let (start, stop) = (self.operand_or_none(lower.as_deref())?, self.operand_or_none(upper.as_deref())?);
            return Ok(self.produce(mark, hint, expr, |dst| Instr::GetSlice { dst, object, start, stop }));
        }
        let key = self.key(&expr.slice)?;
        Ok(self.produce(mark, hint, expr, |dst| Instr::GetItem { dst, object, key }))
    }

    /// The key of a subscript, where `a[*b]` means a tuple.
    pub fn key(&mut self, key: &'a Expr) -> Res<Src> {
        if key.is_starred_expr() { self.tuple(std::slice::from_ref(key), key.range(), None) } else { self.operand(key) }
    }

    fn named(&mut self, expr: &'a ast::ExprNamed) -> Res<Src> {
        let Expr::Name(target) = &*expr.target else { return syntax_error("invalid syntax", expr) };
        if self.local(&expr.target).is_some() {
            self.assign_expression(&expr.target, &expr.value)?;
            // It is read at the last byte, which is still inside any value that the expression ends.
            return Ok(self.load(&target.id, TextRange::empty(expr.end() - TextSize::new(1)), None, false));
        }
        // Never a constant: folding discards the constants of its operands, and the store needs them.
        let value = self.evaluate_to_temporary(&expr.value)?;
        self.at(target);
        self.store(&target.id, Src::Keep(value));
        Ok(Src::Take(value))
    }

    pub fn yield_value(&mut self, value: Src, hint: Option<Reg>, node: TextRange) -> Src {
        let dst = self.destination(hint);
        self.at(node);
        self.emit(Instr::Yield { dst, value });
        Src::Take(dst)
    }

    pub fn await_in_place(&mut self, reg: Reg, source: AwaitSource) {
        self.emit(Instr::GetAwaitable { dst: reg, src: Src::Take(reg), source });
        self.emit(Instr::Delegate { dst: reg, iterator: reg });
    }
}

pub fn binary_op(op: ast::Operator) -> BinaryOp {
    match op {
        ast::Operator::Add => BinaryOp::Add,
        ast::Operator::Sub => BinaryOp::Sub,
        ast::Operator::Mult => BinaryOp::Mul,
        ast::Operator::MatMult => BinaryOp::MatMul,
        ast::Operator::Div => BinaryOp::TrueDiv,
        ast::Operator::Mod => BinaryOp::Mod,
        ast::Operator::Pow => BinaryOp::Pow,
        ast::Operator::LShift => BinaryOp::LShift,
        ast::Operator::RShift => BinaryOp::RShift,
        ast::Operator::BitOr => BinaryOp::Or,
        ast::Operator::BitXor => BinaryOp::Xor,
        ast::Operator::BitAnd => BinaryOp::And,
        ast::Operator::FloorDiv => BinaryOp::FloorDiv,
    }
}
