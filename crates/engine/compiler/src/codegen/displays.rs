//! Tuples, lists, sets and dicts. Long ones grow an item at a time, so frames stay small.

use super::pools::all_constant;
use super::*;

/// The most operands that one instruction of a display takes.
pub const CHUNK: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Collection {
    List,
    Set,
}

/// The items of a display.
enum Items {
    Operands(Vec<Src>),
    /// They did not fit one instruction, and are in a new list or set.
    Collected(Reg),
}

impl Collection {
    fn build(self, dst: Reg, items: Vec<Src>) -> Instr {
        let items = items.into();
        if self == Self::List { Instr::BuildList { dst, items } } else { Instr::BuildSet { dst, items } }
    }

    fn add(self, to: Reg, item: Src) -> Instr {
        if self == Self::List { Instr::ListAppend { list: to, item } } else { Instr::SetAdd { set: to, item } }
    }

    fn extend(self, to: Reg, items: Src) -> Instr {
        if self == Self::List { Instr::ListExtend { list: to, items } } else { Instr::SetUpdate { set: to, items } }
    }
}

impl<'a> Generator<'a> {
    fn items(&mut self, kind: Collection, items: &'a [Expr], node: TextRange) -> Res<Items> {
        let mark = self.top;
        let (mut operands, mut constant) = (Vec::with_capacity(items.len()), true);
        for item in items {
            if item.is_starred_expr() || (operands.len() >= CHUNK && !constant) {
                break;
            }
            operands.push(self.operand(item)?);
            constant &= matches!(operands.last(), Some(Src::Const(_)));
        }
        let rest = &items[operands.len()..];
        if rest.is_empty() {
            return Ok(Items::Operands(operands));
        }
        self.produce(mark, None, node, |dst| kind.build(dst, operands));
        let collection = Reg(mark);
        for item in rest {
            let instr = match item {
                Expr::Starred(starred) => kind.extend(collection, self.operand(&starred.value)?),
                _ => kind.add(collection, self.operand(item)?),
            };
            self.emit_at(node, instr);
            self.top = mark + 1;
        }
        Ok(Items::Collected(collection))
    }

    pub fn tuple(&mut self, items: &'a [Expr], node: TextRange, hint: Option<Reg>) -> Res<Src> {
        let mark = self.top;
        Ok(match self.items(Collection::List, items, node)? {
            Items::Collected(list) => {
                self.produce(mark, hint, node, |dst| Instr::ListToTuple { dst, list: Src::Take(list) })
            }
            Items::Operands(items) => self.tuple_of(items, mark, hint, node),
        })
    }

    /// A tuple of operands that are above `mark`.
    pub fn tuple_of(&mut self, items: Vec<Src>, mark: u32, hint: Option<Reg>, node: TextRange) -> Src {
        match all_constant(&items) {
            Some(items) => self.constant(Const::Tuple(items)),
            None => self.produce(mark, hint, node, |dst| Instr::BuildTuple { dst, items: items.into() }),
        }
    }

    pub fn list(&mut self, items: &'a [Expr], node: TextRange, hint: Option<Reg>) -> Res<Src> {
        let mark = self.top;
        let items = self.items(Collection::List, items, node)?;
        Ok(self.collect(Collection::List, items, mark, hint, node))
    }

    pub fn set(&mut self, set: &'a ast::ExprSet, hint: Option<Reg>) -> Res<Src> {
        let mark = self.top;
        let items = self.items(Collection::Set, &set.elts, set.range)?;
        Ok(self.collect(Collection::Set, items, mark, hint, set.range))
    }

    fn collect(&mut self, kind: Collection, items: Items, mark: u32, hint: Option<Reg>, node: TextRange) -> Src {
        let items = match items {
            Items::Collected(collection) => return Src::Take(collection),
            Items::Operands(items) => items,
        };
        // CPython copies a frozenset of three or more constants, which decides the set's order.
        let most_operands = if kind == Collection::Set { 2 } else { 8 };
        let Some(constants) = (items.len() > most_operands).then(|| all_constant(&items)).flatten() else {
            return self.produce(mark, hint, node, |dst| kind.build(dst, items));
        };
        let constants = self.frozen(kind, constants);
        let collection = self.produce(mark, None, node, |dst| kind.build(dst, Vec::new()));
        self.emit(kind.extend(Reg(mark), constants));
        collection
    }

    fn frozen(&mut self, kind: Collection, items: Box<[u32]>) -> Src {
        self.constant(if kind == Collection::Set { Const::FrozenSet(items) } else { Const::Tuple(items) })
    }

    /// An operand that is only searched or iterated, so a display of constants need not be built.
    pub fn read_only(&mut self, expr: &'a Expr) -> Res<Src> {
        let (kind, items) = match expr {
            Expr::List(list) => (Collection::List, &list.elts),
            Expr::Set(set) => (Collection::Set, &set.elts),
            _ => return self.operand(expr),
        };
        let mark = self.top;
        let items = self.items(kind, items, expr.range())?;
        if let Items::Operands(items) = &items
            && let Some(constants) = all_constant(items)
        {
            return Ok(self.frozen(kind, constants));
        }
        Ok(self.collect(kind, items, mark, None, expr.range()))
    }

    pub fn dict(&mut self, display: &'a ast::ExprDict, hint: Option<Reg>) -> Res<Src> {
        let mark = self.top;
        let mut items = Vec::with_capacity(CHUNK.min(display.len() * 2));
        for (key, value) in display.iter().map_while(|item| Some((item.key.as_ref()?, &item.value))).take(CHUNK / 2) {
            items.extend([self.operand(key)?, self.operand(value)?]);
        }
        let rest = &display.items[items.len() / 2..];
        let hint = hint.filter(|_| rest.is_empty());
        let dict = self.produce(mark, hint, display, |dst| Instr::BuildDict { dst, items: items.into() });
        for item in rest {
            let instr = match &item.key {
                Some(key) => {
                    Instr::SetItem { object: kept(dict), key: self.operand(key)?, value: self.operand(&item.value)? }
                }
                None => Instr::DictUpdate { dict: Reg(mark), mapping: self.operand(&item.value)? },
            };
            self.emit_at(display, instr);
            self.top = mark + 1;
        }
        Ok(dict)
    }
}
