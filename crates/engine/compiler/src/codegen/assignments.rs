//! Assignments and `del`.

use super::displays::CHUNK;
use super::expressions::binary_op;
use super::*;

/// An attribute or item whose object and key have been evaluated.
#[derive(Clone, Copy)]
enum Slot {
    Attribute(Src, Name),
    Item(Src, Src),
}

fn elements(target: &Expr) -> Option<&[Expr]> {
    match target {
        Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => Some(elts),
        _ => None,
    }
}

impl<'a> Generator<'a> {
    pub fn assignment(&mut self, assign: &'a ast::StmtAssign) -> Res {
        let Some((last, others)) = assign.targets.split_last() else { return Ok(()) };
        if others.is_empty() {
            return self.assign_expression(last, &assign.value);
        }
        let mut value = self.operand(&assign.value)?;
        if others.iter().any(|target| elements(target).is_some()) {
            value = self.snapshot(value);
        }
        others.iter().try_for_each(|target| self.assign(target, kept(value)))?;
        self.assign(last, value)
    }

    pub fn assign_expression(&mut self, target: &'a Expr, value: &'a Expr) -> Res {
        if let Some(local) = self.local(target) {
            self.evaluate_into(value, local)?;
            self.flow.set_bound(local, true);
            return Ok(());
        }
        if let Some((targets, values)) = elements(target).zip(elements(value))
            && targets.len() == values.len()
            && values.len() <= CHUNK
            && !targets.iter().chain(values).any(Expr::is_starred_expr)
        {
            return self.assign_pairwise(targets, values);
        }
        let value = self.operand(value)?;
        self.assign(target, value)
    }

    /// `a, b = b, a`, without a tuple.
    fn assign_pairwise(&mut self, targets: &'a [Expr], values: &'a [Expr]) -> Res {
        let mut operands = Vec::with_capacity(values.len());
        for (index, value) in values.iter().enumerate() {
            let value = self.operand(value)?;
            let overwrites = |target| elements(target).is_some() || self.local(target).map(Src::Keep) == Some(value);
            operands.push(if targets[..index].iter().any(overwrites) { self.snapshot(value) } else { value });
        }
        targets.iter().zip(operands).try_for_each(|(target, value)| self.assign(target, value))
    }

    pub fn assign(&mut self, target: &'a Expr, value: Src) -> Res {
        self.nested(target, |this| {
            if let Some(targets) = elements(target) {
                return this.unpack(targets, value, target.range());
            } else if let Expr::Name(name) = target {
                this.at(name);
                this.store(&name.id, value);
            } else {
                let slot = this.slot(target)?;
                this.store_slot(slot, value);
            }
            Ok(())
        })
    }

    fn unpack(&mut self, targets: &'a [Expr], src: Src, node: TextRange) -> Res {
        if targets.iter().filter(|target| target.is_starred_expr()).count() > 1 {
            return syntax_error("multiple starred expressions in assignment", node);
        }
        let star = targets.iter().position(Expr::is_starred_expr).map(|star| star as u32);
        let targets = targets.iter().map(|target| target.as_starred_expr().map_or(target, |starred| &starred.value));
        // Only leading locals are stored directly: a later one must wait for the targets before it.
        let mut registers: Vec<Reg> = targets.clone().map_while(|target| self.local(target)).collect();
        let direct = registers.len();
        registers.resize_with(targets.len(), || self.temporary());
        self.emit_at(node, Instr::Unpack { src, targets: registers.as_slice().into(), star });
        registers[..direct].iter().for_each(|&local| self.flow.set_bound(local, true));
        targets.zip(registers).skip(direct).try_for_each(|(target, reg)| self.assign(target, Src::Take(reg)))
    }

    fn slot(&mut self, target: &'a Expr) -> Res<Slot> {
        let (slot, node) = match target {
            Expr::Attribute(it) => {
                (Slot::Attribute(self.operand(&it.value)?, self.mangled(&it.attr)), self.attribute_range(it, it.range))
            }
            Expr::Subscript(it) => (Slot::Item(self.operand(&it.value)?, self.key(&it.slice)?), it.range),
            _ => return syntax_error("starred assignment target must be in a list or tuple", target),
        };
        self.at(node);
        Ok(slot)
    }

    fn store_slot(&mut self, slot: Slot, value: Src) {
        self.emit(match slot {
            Slot::Attribute(object, name) => Instr::SetAttr { object, name, value },
            Slot::Item(object, key) => Instr::SetItem { object, key, value },
        });
    }

    pub fn augmented_assignment(&mut self, assign: &'a ast::StmtAugAssign) -> Res {
        let (mark, op) = (self.top, binary_op(assign.op));
        if let Expr::Name(name) = &*assign.target {
            let (left, right) = (self.load(&name.id, name.range, None, false), self.operand(&assign.value)?);
            let result =
                self.produce(mark, self.local(&assign.target), assign, |dst| Instr::InPlace { op, dst, left, right });
            self.store(&name.id, result);
            return Ok(());
        }
        let slot = self.slot(&assign.target)?;
        let (dst, target_span) = (self.temporary(), self.flow.span);
        self.emit(match slot {
            Slot::Attribute(object, name) => Instr::GetAttr { dst, object: kept(object), name },
            Slot::Item(object, key) => Instr::GetItem { dst, object: kept(object), key: kept(key) },
        });
        let right = self.operand(&assign.value)?;
        self.emit_at(assign, Instr::InPlace { op, dst, left: Src::Take(dst), right });
        self.flow.span = target_span;
        self.store_slot(slot, Src::Take(dst));
        Ok(())
    }

    pub fn delete_target(&mut self, target: &'a Expr) -> Res {
        self.nested(target, |this| {
            if let Some(targets) = elements(target) {
                return targets.iter().try_for_each(|target| this.delete_target(target));
            } else if let Expr::Name(name) = target {
                this.at(name);
                this.delete(&name.id);
            } else {
                let instr = match this.slot(target)? {
                    Slot::Attribute(object, name) => Instr::DeleteAttr { object, name },
                    Slot::Item(object, key) => Instr::DeleteItem { object, key },
                };
                this.emit(instr);
            }
            Ok(())
        })
    }

    /// Evaluates the parts of a target that is annotated but not assigned.
    pub fn touch(&mut self, target: &'a Expr) -> Res {
        match target {
            Expr::Attribute(it) => self.discard(&it.value),
            Expr::Subscript(it) => {
                self.discard(&it.value).and_then(|()| self.key(&it.slice)).map(|key| self.release(key))
            }
            _ => Ok(()),
        }
    }
}
