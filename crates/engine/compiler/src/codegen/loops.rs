//! Loops and comprehensions. The test of a loop is at its bottom, so an iteration takes one jump.

use super::blocks::Block;
use super::*;

/// The head of a `for` statement or clause.
struct Each<'a> {
    target: &'a Expr,
    iterable: &'a Expr,
    is_async: bool,
}

impl<'a> From<&'a ast::Comprehension> for Each<'a> {
    fn from(clause: &'a ast::Comprehension) -> Self {
        Self { target: &clause.target, iterable: &clause.iter, is_async: clause.is_async }
    }
}

impl<'a> Generator<'a> {
    pub fn while_statement(&mut self, stmt: &'a ast::StmtWhile) -> Res {
        let [otherwise, next, after] = [(); 3].map(|()| self.flow.label());
        self.branch(&stmt.test, false, otherwise)?;
        let head = self.flow.reentry_label();
        self.flow.bind(head);
        self.within(Block::Loop { iterator: None, after, next }, stmt.range, |this| this.body(&stmt.body))?;
        self.flow.bind(next);
        self.branch(&stmt.test, true, head)?;
        self.flow.bind(otherwise);
        self.body(&stmt.orelse)?;
        self.flow.bind(after);
        Ok(())
    }

    pub fn for_statement(&mut self, stmt: &'a ast::StmtFor) -> Res {
        let each = Each { target: &stmt.target, iterable: &stmt.iter, is_async: stmt.is_async };
        let (iterator, after) = (self.iterator(&each)?, self.flow.label());
        self.for_each(&each, iterator, |this, next| {
            this.within(Block::Loop { iterator: Some(iterator), after, next }, stmt.range, |this| this.body(&stmt.body))
        })?;
        self.body(&stmt.orelse)?;
        self.flow.bind(after);
        Ok(())
    }

    fn iterator(&mut self, each: &Each<'a>) -> Res<Reg> {
        let mark = self.top;
        let src = if each.is_async { self.operand(each.iterable)? } else { self.read_only(each.iterable)? };
        self.top = mark;
        let dst = self.temporary();
        self.at(each.iterable);
        if each.is_async {
            self.intrinsic(dst, intrinsics::ASYNC_ITER, &[src]);
        } else {
            self.emit(Instr::GetIter { dst, src });
        }
        Ok(dst)
    }

    /// Compiles a loop that ends with `iterator` empty. `body` gets the label that continues it.
    fn for_each(&mut self, each: &Each<'a>, iterator: Reg, body: impl FnOnce(&mut Self, Label) -> Res) -> Res {
        if each.is_async {
            return self.async_for_each(each, iterator, body);
        }
        let (mark, head, next) = (self.top, self.flow.reentry_label(), self.flow.label());
        self.flow.jump(next);
        self.flow.bind(head);
        let dst = self.destination(self.local(each.target));
        self.assign(each.target, Src::Take(dst))?;
        self.top = mark;
        body(self, next)?;
        self.flow.bind(next);
        self.emit_at(each.iterable, Instr::ForIter { dst, iterator, body: head });
        Ok(())
    }

    fn async_for_each(&mut self, each: &Each<'a>, iterator: Reg, body: impl FnOnce(&mut Self, Label) -> Res) -> Res {
        let (head, item) = (self.flow.reentry_label(), self.temporary());
        self.flow.bind(head);
        self.at(each.iterable);
        let handler = self.catching(item, |this| {
            this.intrinsic(item, intrinsics::ASYNC_NEXT, &[Src::Keep(iterator)]);
            this.await_in_place(item, AwaitSource::AsyncNext);
            Ok(())
        })?;
        self.assign(each.target, Src::Take(item))?;
        body(self, head)?;
        self.flow.jump(head);
        self.flow.bind(handler);
        self.at(each.iterable);
        let (verdict, exhausted) = (self.temporary(), self.flow.label());
        let is_stop = self.intrinsic(verdict, intrinsics::IS_STOP_ASYNC_ITERATION, &[Src::Keep(item)]);
        self.jump_if(is_stop, true, exhausted);
        self.emit(Instr::Reraise { exception: Src::Take(item) });
        self.flow.bind(exhausted);
        self.clear(item);
        self.clear(iterator);
        self.top = item.0;
        Ok(())
    }

    /// Nests the loops of a comprehension, whose first one runs over `iterator`.
    fn clauses(&mut self, clauses: &'a [ast::Comprehension], iterator: Reg, item: &impl Fn(&mut Self) -> Res) -> Res {
        let Some((clause, inner)) = clauses.split_first() else { return Ok(()) };
        self.for_each(&clause.into(), iterator, |this, next| {
            clause.ifs.iter().try_for_each(|test| this.branch(test, false, next))?;
            this.nested(clause, |this| {
                let Some(first) = inner.first() else { return item(this) };
                let iterator = this.iterator(&first.into())?;
                this.clauses(inner, iterator, item)
            })
        })
    }

    pub fn comprehension(&mut self, whole: &'a Expr, clauses: &'a [ast::Comprehension]) -> Res<Src> {
        let (dst, items) = (self.temporary(), Box::default());
        let iterator = self.iterator(&(&clauses[0]).into())?;
        self.emit(match whole {
            Expr::ListComp(_) => Instr::BuildList { dst, items },
            Expr::SetComp(_) => Instr::BuildSet { dst, items },
            _ => Instr::BuildDict { dst, items },
        });
        let add = |this: &mut Self| {
            let (node, instr) = match whole {
                Expr::ListComp(it) => (it.elt.range(), Instr::ListAppend { list: dst, item: this.operand(&it.elt)? }),
                Expr::SetComp(it) => (it.elt.range(), Instr::SetAdd { set: dst, item: this.operand(&it.elt)? }),
                Expr::DictComp(ast::ExprDictComp { key: Some(key), value, .. }) => {
                    let node = key.range().cover(value.range());
                    (
                        node,
                        Instr::SetItem { object: Src::Keep(dst), key: this.operand(key)?, value: this.operand(value)? },
                    )
                }
                _ => return syntax_error("dict unpacking cannot be used in dict comprehension", whole),
            };
            this.emit_at(node, instr);
            Ok(())
        };
        let scope = self.program.scopes.of(whole.range(), Kind::Comprehension);
        self.inlined(scope, |this| this.clauses(clauses, iterator, &add))?;
        Ok(Src::Take(dst))
    }

    pub fn generator_expression(&mut self, expr: &'a ast::ExprGenerator, hint: Option<Reg>) -> Res<Src> {
        let iterator = self.iterator(&(&expr.generators[0]).into())?;
        let scope = self.program.scopes.of(expr.range, Kind::Generator);
        let function = self.make_function(scope, "<genexpr>", expr.range, |mut code| {
            code.clauses(&expr.generators, Reg(0), &|code: &mut Self| {
                let value = code.operand(&expr.elt)?;
                let sent = code.yield_value(value, None, expr.elt.range());
                code.release(sent);
                Ok(())
            })?;
            code.return_none();
            code.finish("<genexpr>", Params { positional: 1, ..Params::default() })
        })?;
        Ok(self.call_with(hint.unwrap_or(iterator), Src::Take(function), Src::Take(iterator)))
    }
}
